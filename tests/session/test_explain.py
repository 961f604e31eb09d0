import re
from random import Random

import pytest
from hypothesis import given, settings

from rulec.base.errors import RulecError
from rulec.session.explain.cells import _account, explain_cell, explain_queue
from rulec.session.explain.closeup import Closeup, closeups
from tests.programs import programs
from tests.small_worlds import world

STATES = """\
state air '.' black
state sand 's' yellow
state stone '#' gray
state east '>' red
state west '<' red
state heat[1..3] '123' red yellow
"""
WALK = "rule e { [east] -> move (1, 0) }\nrule w { [west] -> move (-1, 0) }\n"
SWAP = WALK.replace("move", "swap")


def test_rival_pictures_a_choice_and_an_event():
    rules = """edges wall
        rule push mirror { [stone] sand air -> { air stone sand } emit scrape }
        rule seek { [east] let (i, j) = best(level, vonneumann(2)) -> swap (i, j) }
        rule glow { [heat] -> emit glow }
    """
    simulation = world(STATES + rules, "#s.s#.>13")
    story = explain_cell(simulation, 2, 0)
    assert "become air, and set (1, 0) to stone, and set (2, 0) to sand, and emit scrape" in story
    assert story.count("granted: it outranked") == story.count("drew a higher rank") == 1
    assert "`best` chose (2, 0)" in explain_cell(simulation, 6, 0)
    assert "it stays as it is, and emits glow" in explain_cell(simulation, 7, 0)
    assert "  (7, 0)  glow  emit glow" in explain_queue(simulation)


def test_the_whole_story_of_a_cell():
    rules = """edges wall stone
        rule melt { [stone] -> air }
        rule fall { [sand]; air -> move (0, 1) }
        rule lonely { [sand] if y >= 0 and count(sand) + x > 1 -> air }
        rule slide mirror { air [sand]; air * -> 3: move (-1, 1) -> 0: stay }
    """
    assert (
        explain_cell(world(STATES + rules, "s..", "s.."), 0, 0)
        == """\
(0, 0) is sand in generation 0, seed 0

the rules
      -1   0   1
  -1   #   #   #     . air   s sand   # stone
   0   #  [s]  .
   1   #   s   .

  rule melt (line 8): this cell is sand, not stone
  rule fall (line 9): (0, 1) is sand, not air
  rule lonely (line 10): `y >= 0 and count(sand) + x > 1` is false: count(sand) is 1, x is 0
  rule slide (line 11): MATCHES
    image 2, the only one to match
    drew `-> 3: move (-1, 1)`, which has a chance of 100%
  it asks to move to (1, 1)
    granted

(0, 0) is air in generation 1"""
    )


@pytest.mark.parametrize(
    ("rules", "row", "x", "said"),
    [
        (WALK, ">#", 0, "refused: the stone at (1, 0) is in the way, and asks for no move"),
        (WALK, ">>#", 0, "the east at (1, 0) is in the way, and its own move is refused"),
        (WALK, ">>.", 0, "granted: the east at (1, 0) moves on"),
        (WALK, ">>", 0, "granted: it is part of a cycle"),
        (WALK, ">><", 0, "refused: the west at (2, 0) gets there, as part of a cycle"),
        (WALK, ">", 0, "refused: that wraps round onto itself"),
        (WALK, "<..", 0, "it asks to move to (2, 0)"),
        (WALK + "edges wall", "<.", 0, "rule w (line 8): every change in it aims beyond the wall"),
        (WALK + "conflicts exclusive", ">>.", 0, "under `exclusive` nothing follows"),
        (
            WALK + "conflicts maxflow",
            ">>.<#",
            3,
            "the east at (1, 0) won the draw among the longest",
        ),
        (WALK + "conflicts overwrite", ">.<", 0, "the west at (2, 0) comes later in the queue"),
        (WALK + "conflicts overwrite", ">.<", 2, "granted, overwriting what came from (0, 0)"),
        (WALK + "conflicts overwrite", ">#", 0, "granted, overwriting the stone at (1, 0)"),
        (WALK + "rule r { [air] -> sand }", ">.", 0, "the air at (1, 0) becomes sand first"),
        (SWAP + "rule r { [air] -> sand }", ">.", 0, "a change in place came first at (1, 0)"),
        (SWAP + "rule r { [sand] -> move (1, 0) }", ">s.", 0, "a move came first at (1, 0)"),
        (
            "edges wall\nrule r { [sand] -> move (0, 1) -> 0: stay }",
            "s",
            0,
            "that is beyond the wall",
        ),
        (
            "rule r { [sand] -> air set (1, 0) stone }",
            "s.",
            1,
            "set (1, 0) to stone and become air",
        ),
        ("rule r { [sand] -> 0%: air }", "s", 0, "drew stay, which has the 100% left over"),
        ("rule r { [sand] if chance(0%) -> air }", "s", 0, "the 0% chance did not come up"),
        (
            "rule r { [heat] if level(1, 0) > level -> air }",
            "31",
            0,
            "level(1, 0) is 1, level is 3",
        ),
        ("rule r { [heat] if count(heat[level + 1]) > 0 -> air }", "1", 0, "count(heat[2]) is 0"),
        ("rule r { [heat[2..3] | sand] -> air }", "1", 0, "is heat[1], not sand | heat[2..3]"),
        ("rule r { [!heat] -> air }", "1", 0, "this cell is heat[1], not !heat"),
        ("edges wall stone\nrule r { [sand] air -> air }", "s", 0, "wall at (1, 0) reads as stone"),
        ("pass p repeat 3 { rule r { [sand] -> stay } }", "s", 0, "pass p, runs 1 to 3 of 3"),
        ("pass p { rule r { [*] if moved(p) -> air } }", "s", 0, "it has not moved in pass p"),
        (
            "".join(f"rule r{n} {{ [sand] -> air }}\n" for n in range(20)),
            ".",
            0,
            "20 rules not about",
        ),
        (WALK + "edges infinite", "<", -1, "the west at (0, 0) asks to move to (-1, 0), by rule w"),
    ],
)
def test_each_cause_is_named(rules, row, x, said):
    assert said in explain_cell(world(STATES + rules, row), x, 0)


@pytest.mark.parametrize(
    ("rules", "loss"), [(WALK, "won the draw"), (SWAP, "wants one of the same")]
)
def test_the_winner_named_is_the_one_that_arrives(rules, loss):
    winners = set()
    for seed in range(8):
        simulation = world(STATES + rules, ">.<#", seed=seed)
        text = explain_cell(simulation, 1, 0)
        simulation.step()
        winner = simulation.program.states[simulation.read()[0, 1]].name
        assert f"refused: the {winner} at ({0 if winner == 'east' else 2}, 0) {loss}" in text
        winners.add(winner)
    assert winners == {"east", "west"}


def assert_closeups_agree_with_the_whole(simulation, cells):
    runs = list(simulation.preview())
    for x, y in cells:
        whole = [_account(Closeup(run, (y, x))) for run in runs]
        assert closeups(simulation, x, y, _account) == whole


@settings(max_examples=15)
@given(programs(size=(150, 110)))
def test_a_patch_tells_the_same_story_as_the_whole_world(source):
    assert_closeups_agree_with_the_whole(world(source), [(0, 0), (149, 108), (70, 50)])


@pytest.mark.parametrize("policy", ["flow", "maxflow", "overwrite"])
@pytest.mark.parametrize("edges", ["wrap", "wall"])
def test_chains_are_followed_out_of_the_patch(policy, edges):
    simulation = world(f"""{STATES}
        size 200 x 40
        edges {edges}
        conflicts {policy}
        rule r {{ [east] -> 30: move (1, 0) -> move (1, 1) -> move (1, -1) }}
        init {{ fill east
                fill 1% air | stone }}
    """)
    rng = Random(0)
    cells = [(rng.choice((0, 199, rng.randrange(200))), rng.randrange(40)) for _ in range(12)]
    assert_closeups_agree_with_the_whole(simulation, cells)


def test_little_of_a_big_world_is_read(monkeypatch):
    simulation = world(f"{STATES}{WALK}size 1000 x 1000\ninit {{ fill east if y == 5 }}")
    boxes, read = [], simulation.read_block
    monkeypatch.setattr(simulation, "read_block", lambda box: boxes.append(box) or read(box))
    assert "part of a cycle" in explain_cell(simulation, 0, 5)
    assert sum(box.width * box.height for box in boxes) < 30_000


def test_a_cell_outside_the_world_is_refused():
    with pytest.raises(RulecError, match=r"\(2, 0\): outside the 2x1 world"):
        explain_cell(world(STATES + WALK, ".."), 2, 0)


def test_the_queue():
    assert list(explain_queue(world(STATES + WALK, "<>#."))) == [
        "generation 0, seed 0: 2 proposals, 1 refused",
        "",
        "the rules",
        "  (0, 0)  w  move to (3, 0) as west",
        "  (1, 0)  e  move to (2, 0) as east  (refused)",
    ]


def test_a_borrowed_letter_means_one_state_in_a_whole_report():
    rules = """state air '.' black\nstate ice blue\nstate water blue\nstate wind gray
        pass p { rule freeze { [air] -> ice } }
        pass q { rule melt { [ice] -> water } }
        pass r { rule boil { [water] -> wind } }
        pass s { rule rest { [wind] -> air } }
    """
    legends = re.findall(r"    (\S [a-z]+)\n", explain_cell(world(rules, "."), 0, 0))
    assert legends == [". air", "i ice", "w water", "W wind"]
