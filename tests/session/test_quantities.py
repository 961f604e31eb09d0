"""Quantities in explanations, test reports, coverage, the queue and edits."""

import numpy as np
import pytest

import rulec
from rulec.front.pipeline import compile_source
from rulec.session.explain.cells import _account, explain_cell, explain_queue
from rulec.session.explain.closeup import Closeup, closeups
from rulec.session.measures import measures
from rulec.session.testing.coverage import Coverage
from rulec.session.testing.report import describe
from rulec.session.testing.running import run_test
from rulec.world.grid import Block
from tests.small_worlds import world

STATES = """\
edges wall
property weight = 1
field heat in 0..100 = 20
layer gas in 0.0..1.0
state air '.' black
state sand 's' yellow { weight = 5; heat = 30 }
state stone '#' gray
"""


@pytest.mark.parametrize(
    ("rules", "row", "said"),
    [
        ("rule r { [sand] if heat(1, 0) > heat -> air }", "s#", "heat(1, 0) is 20, heat is 30"),
        ("rule r { [sand] if weight < 2 -> air }", "s", "is false: weight is 5"),
        ("rule r { [sand] -> gas = 0.1 }", "s", "it asks to assign gas = 0.1\n    granted"),
        ("rule r { [sand] -> heat = 9 * heat }", "s", "comes out as 270, and is held at 100"),
        ("rule r { [sand] -> new stone }", "s", "become stone with heat = 20"),
        ("rule r { [sand] -> set (1, 0) with heat = 2 }", "s#", "(1, 0) to stone with heat = 2"),
        ("rule r { [sand] -> move (heat / 15, 0) }", "s..", "its offset comes out as (2, 0)"),
        ("rule r { [sand] -> set (heat / 50, 0) air }", "s.", "(0, 0), so the set is refused"),
        ("rule r { [sand] -> move (-heat / 30, 0) }", "s.", "aims beyond the wall"),
        ("rule r { [sand] -> (heat): air -> (0 * heat): stay }", "s", "has a chance of 100%"),
        ("rule r { [sand] -> chance(gas): air }", "s", "the 100% left over\n    here gas is 0.0"),
        ("rule r { [sand] if chance(gas) -> air }", "s", "the 0% chance did not come up, gas is"),
        ("rule r { [sand] if random() > 1 -> air }", "s", "`random` drew "),
        ("rule r { [sand] if sum(heat) < 0 -> air }", "ss", "sum(heat) is 170"),
        ("rule r { [sand] if span(air, (1, 0), 3) > 2 -> air }", "s.#", "span(...) is 1"),
        ("rule r { [sand] if count(at(0, 0)) > 2 -> air }", "ss", "count(sand) is 1"),
        ("rule r { [sand] if heat(heat / 15, 0) > 50 -> air }", "ss#", "30, heat(2, 0) is 20"),
        (
            "rule r { [sand] if count(stone, region(!air)) == 0 -> air }",
            "s" * 200 + "#",
            "count(stone, region(!air)) is 1",
        ),
        (
            "pass a repeat 2 { pass b repeat 3 { rule r { [sand] -> stay } } }",
            "s",
            "pass b, runs 1 to 6 of 6",
        ),
        ("pass p { send heat to (1, 0): 5 }", "s#", "5 goes to (1, 0)\n  heat goes from 30 to 25"),
        ("pass p { send heat to (1, 0): 50 }", "s#", "30 goes to (1, 0), and not 50"),
        ("pass p { send heat to (1, 0): 5 }", "s.", "(1, 0) is air, which has no fields"),
        ("pass p { send heat to (-1, 0): 5 }", "s#", "the wall\n    5 comes from (1, 0)"),
        ("pass p { send heat to (1, 0): 0 - heat }", "s#", "the amount is -30"),
    ],
)
def test_explain_names_the_values(rules, row, said):
    assert said in explain_cell(world(STATES + rules, row), 0, 0)


@pytest.mark.parametrize("edges", ["wall", "wrap"])
def test_a_patch_tells_the_same_story_as_the_whole_world(edges):
    simulation = world(f"""{STATES.replace("wall", edges)}
        size 120 x 90
        pass both repeat 2 {{
            pass spread {{ send heat to (2, 0) rotate: (heat - heat(2, 0)) / 8 }}
            pass drift {{ rule r {{ [sand] -> move (random(-1..1), 1) with gas = sum(gas) / 9 }} }}
        }}
        init {{ fill 70% sand with heat = random(0..100), gas = random() }}
    """)
    runs = list(simulation.preview())
    for x, y in [(0, 0), (119, 88), (60, 40)]:
        whole = [_account(Closeup(run, (y, x))) for run in runs]
        assert closeups(simulation, x, y, _account) == whole


def test_the_queue_lists_runs_in_their_order_with_values_and_sends():
    rules = """pass both repeat 2 {
        pass p { send heat to (1, 0): 4 }
        pass q { rule r { [sand] -> heat = heat + 1 } }
    }"""
    assert [
        " ".join(line.split()) for line in explain_queue(world(STATES + rules, "s#")) if line
    ] == [
        "generation 0, seed 0: 4 proposals, 0 refused",
        "pass p, run 1 of 2",
        "(0, 0) send 4 of heat to (1, 0)",
        "pass q, run 1 of 2",
        "(0, 0) r become sand with heat = 27",
        "pass p, run 2 of 2",
        "(0, 0) send 4 of heat to (1, 0)",
        "pass q, run 2 of 2",
        "(0, 0) r become sand with heat = 24",
    ]


def outcome(lines, rules="rule r { [sand] -> heat = heat + 1 }", **options):
    program = compile_source(f'{STATES}{rules}\ntest "t" {{ given "s#"\n{lines} }}')
    failure = run_test(program, program.tests[0], **options)
    return failure and describe(failure).split("\n")[0]


@pytest.mark.parametrize(
    ("lines", "said"),
    [
        (
            "after 1 heat == heat(1, 0)",
            "after 1 generation with seed 0, heat is 31 and heat(1, 0) is 20",
        ),
        ("after 0 total(heat) == 0", "after 0 generations with seed 0, total(heat) is 50"),
        ("within 5 heat == 30", None),
        ("within 5 heat == 35", None),
        ("within 5 heat == 36", "never within 5 generations with seed 0; at the end, heat is 35"),
        ("within 5 heat == 31\nwithin 9 heat == 34", "never within 9 generations"),
        ("within 5 heat == 31\nwithin 9 heat == 35", None),
    ],
)
def test_what_a_test_reports(lines, said):
    found = outcome(lines)
    assert found is None if said is None else found.startswith(said)


def test_a_report_names_a_measure():
    assert outcome("after 0 mean > 30", "measure mean = total(heat) / 2.0").endswith("mean is 25.0")


def test_a_report_names_a_measure_that_uses_the_size_and_the_time():
    measure = "measure mean = total(heat) / (t + 2.0 * width / width)"
    assert outcome("after 0 mean > 30", measure).endswith("mean is 25.0")


@pytest.mark.parametrize(
    ("fill", "runs"),
    [
        ("with heat = 3", 1),
        ("with gas = noise(4)", 16),
        ("with gas = random()", 16),
        ("5% sand", 16),
    ],
)
def test_other_seeds_are_skipped_only_if_nothing_drew(fill, runs):
    seen = []
    assert outcome(f"fill {fill}\nafter 1 t == 1", observer=seen.append) is None
    assert len(seen) == runs


def test_coverage_of_sends_and_computed_changes():
    program = compile_source(
        f"""{STATES}\
        pass p {{ send heat to (1, 0): 1
                  send gas to (1, 0): 0.5 }}
        pass q {{ rule a {{ [sand] -> set (heat / 50, 0) air }}
                  rule b {{ [stone] -> move (heat / 50, 0) }} }}
        test "t" {{ given "s#" after 1 "s#" }}""",
        "a.rules",
    )
    coverage = Coverage(program)
    assert run_test(program, program.tests[0], observer=coverage.observe) is None
    assert coverage.report() == [
        "a.rules: 2 of 2 rules matched, 1 of 2 changes fired, 1 of 2 sends fired",
        "a.rules:10: `-> set (heat / 50, 0) air` of rule `a` was always refused",
        "a.rules:9: this send never sent any `gas`",
    ]


def test_an_edit_makes_new_particles_only_where_it_changes_the_state():
    simulation = world(STATES + "size 3 x 1\ninit { fill stone with heat = 77, gas = 0.5 }")
    simulation.write(Block(0, 0, np.uint8([[2, 1, 0]])))
    heat, gas = simulation.read_block().values
    assert heat.tolist() == [[77, 30, 20]] and (gas == 0.5).all()


def test_a_grain_travels_and_is_drawn_for_what_a_rule_makes():
    simulation = world("""size 60 x 2
        edges wall
        state air black
        state sand grainy yellow orange
        rule fall { [sand]; air -> move (0, 1) }
        rule pour { [air] if t == 1 -> sand }
        init { fill sand if y == 0 }
    """)
    grains = [simulation.read_block().values[0]]
    for _ in range(2):
        simulation.step()
        grains.append(simulation.read_block().values[0])
    assert (grains[1] == grains[0][::-1]).all() and not grains[1][0].any()
    assert (grains[2][1] == grains[0][0]).all()
    assert len(set(grains[0][0])) > 40 and len(set(grains[2][0])) > 40


def test_measures_are_plain_numbers():
    text = STATES + "measure n = total(sand)\nmeasure tenth = total(sand) / 10.0"
    assert repr(measures(world(text, "s."))) == "{'n': 1, 'tenth': 0.1}"


def test_a_rule_describes_computed_changes_and_matches_by_values():
    ruleset = rulec.loads(f"""{STATES}size 2 x 2
        rule r {{ [sand] if heat > 40 -> (heat): move (heat / 50, 1) with gas = 1 -> stay }}
        init {{ fill sand with heat = 90 * x }}""")
    rule, grid = ruleset.rules[0], ruleset.world(engine="reference")
    change = rule.changes[0]
    assert (change.weight, change.kind, change.dx, change.dy) == (None, "move", None, 1)
    assert change.assigns == ("gas",)
    assert [rule.matches(grid, x, 0) for x in (0, 1)] == [False, True]


def test_a_move_matches_between_walls_unless_it_aims_beyond_one():
    ruleset = rulec.loads(
        STATES + "size 1 x 2\nrule r { [sand] -> move (0, 1) }\ninit { fill sand }"
    )
    grid = ruleset.world(engine="reference")
    assert [ruleset.rules[0].matches(grid, 0, y) for y in (0, 1)] == [True, False]
