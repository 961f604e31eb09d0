from dataclasses import replace
from pathlib import Path

import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from rulec import ir
from rulec.base.errors import RulecError
from rulec.base.files import bundled_rulesets
from rulec.formats.patterns import read_pattern
from rulec.formats.saved import Saved
from rulec.formats.saving import save_world
from rulec.formats.starts import saved_settings, start_from
from rulec.formats.writers import rle
from rulec.front.pipeline import compile_source, override
from rulec.session.simulation import Simulation
from rulec.session.start import Start
from rulec.world.grid import Block
from tests.formats.worlds import GLIDER, LIFE, live, parsed, running, shifted

STORED = Path(__file__).parent / "data" / "format-1.rle"
RAIN = """
param wet = 10%
state air black
state drop blue
state stone gray
rule rain { [air] if y == 0 and chance(wet) -> drop }
rule fall mirror { [drop] -> move (1, 1) }
init { fill 20% stone }
"""


def world_of(text, blocks=None, **options):
    start = None if blocks is None else Start(blocks)
    return Simulation(compile_source(text, "w.rules"), start, engine="reference", **options)


def resumed(path, text):
    pattern = read_pattern(path)
    kept = saved_settings(pattern, compile_source(text))
    program = compile_source(text, "w.rules", kept.params)
    program = replace(program, edges=kept.edges, conflicts=kept.conflicts or program.conflicts)
    return Simulation(program, start_from(pattern, program, False), engine="reference")


@pytest.mark.parametrize("name", ["a.rle", "a.mc", "a.RLE.gz"])
def test_a_random_run_continues_exactly(name, tmp_path):
    program = compile_source(RAIN, "w.rules", {"wet": "62.5%"})
    program, _ = override(program, size=(13, 8), edges="wrap, wall stone", conflicts="overwrite")
    world = Simulation(program, engine="reference")
    world.step(5)
    save_world(tmp_path / name, world)
    again = resumed(tmp_path / name, RAIN)
    world.step(7)
    again.step(7)
    assert (again.generation, again.seed, again.program) == (12, world.seed, program)
    assert np.array_equal(again.read(), world.read())


def test_a_param_that_the_run_left_alone_follows_the_file(tmp_path):
    save_world(tmp_path / "a.rle", world_of(RAIN))
    assert resumed(tmp_path / "a.rle", RAIN.replace("10%", "100%")).program.params[0].value == 1


def test_the_first_format_stays_readable():
    pattern = read_pattern(STORED)
    states = ("air", "drop", "stone")
    assert pattern.saved == Saved(
        (5, 3), 7, ir.Edges(None, 2), states, None, "rain.rules", None, "exclusive", {"wet": "25%"}
    )
    world = resumed(STORED, RAIN)
    assert (world.generation, world.seed) == (40, 7)
    assert world.read().tolist() == [[0, 1, 0, 0, 0], [0, 0, 0, 0, 0], [2, 2, 0, 1, 2]]


def test_states_are_matched_by_name():
    world = resumed(STORED, "state stone gray\nstate mud red\nstate drop blue\nstate air black")
    assert world.read()[2].tolist() == [0, 0, 3, 2, 0]
    assert world.program.edges == ir.Edges(None, 0)
    with pytest.raises(RulecError, match="saved with the state `drop`"):
        resumed(STORED, "state air black\nstate water blue\nstate stone gray")


@pytest.mark.parametrize(
    ("old", "new", "message"),
    [
        ("format 1", "format 2", "in:2: .*upgrade rulec"),
        ("seed 7", "seed seven", "in:4: the saved `seed` is damaged"),
        ("#C rulec:size 5x3\n", "", "lost its `rulec:size`"),
        ("AB!", "A", "cut short"),
    ],
)
def test_a_damaged_record(old, new, message):
    with pytest.raises(RulecError, match=message):
        parsed(STORED.read_text().replace(old, new))


def test_a_saved_world_finds_its_rules_or_says_that_it_cannot(tmp_path):
    save_world(path := tmp_path / "a.rle", world_of(RAIN))
    with pytest.raises(RulecError, match=r"rulec run w\.rules --init"):
        running(path)
    (tmp_path / "w.rules").write_text(RAIN)
    assert running(path).program.text == RAIN
    save_world(path, world_of(sand := bundled_rulesets()["sand"].read_text("utf-8")))
    assert running(path).program.text == sand


def test_life_under_other_names_needs_no_file(tmp_path):
    world = world_of(LIFE.replace("alive", "on"))
    save_world(tmp_path / "a.rle", world)
    assert np.array_equal(running(tmp_path / "a.rle").read(), world.read())


@pytest.mark.parametrize(
    ("text", "rule"),
    [
        (LIFE, "B3/S23:T40,30"),
        ("edges wall" + LIFE, "B3/S23:P40,30"),
        ("edges infinite" + LIFE.replace("== 3", "in {3, 6}"), "B36/S23"),
        (
            "edges infinite" + LIFE.replace("(alive)", "(alive, moore(2))"),
            "R2,C0,M1,S3..4,B3..3,NM",
        ),
        ("edges wall alive" + LIFE, "B/S012345678:P40,30"),
        (LIFE.replace("== 3", "== 3 and chance(50%)"), "B/S012345678:T40,30"),
        (RAIN, "012345678//3:T40,30"),
    ],
    ids=range(7),
)
def test_the_header_has_the_real_rule_only_if_there_is_one(text, rule, tmp_path):
    save_world(tmp_path / "a.rle", world_of(text))
    assert read_pattern(tmp_path / "a.rle").rule == rule


@pytest.mark.parametrize("rule", ["B03/S2", "B03/S2:T9,9", "B03/S28:P9,9", "23/3:T0,9", "/2/30"])
def test_an_imported_rule_continues_from_an_odd_generation(rule, tmp_path):
    world = running(f"x = 3, y = 3, rule = {rule}\nbo$2bo$3o!")
    world.step(3)
    save_world(tmp_path / "a.rle", world)
    again = running(tmp_path / "a.rle")
    world.step(3)
    again.step(3)
    assert live(again.blocks()) == live(world.blocks()) != {}


def test_an_embedded_rule_is_carried_along(tmp_path):
    table = "n_states:3\nneighborhood:oneDimensional\nsymmetries:none\n0102\n0201"
    world = running(f"x = 1, y = 1, rule = Grow\nA!\n@RULE Grow\n@TABLE\n{table}")
    save_world(tmp_path / "a.rle", world)
    again = running(tmp_path / "a.rle")
    world.step(4)
    again.step(4)
    assert live(again.blocks()) == live(world.blocks())
    assert again.counts() == [0, 3, 2]


_CORNERS = st.sampled_from([0, -3, 5, 60, -200, 10**12])


@settings(max_examples=40)
@given(
    st.sampled_from([2, 256]),
    st.lists(st.tuples(_CORNERS, _CORNERS, st.integers(1, 90), st.integers(1, 9)), max_size=4),
)
def test_any_cells_come_back(tmp_path_factory, states, boxes):
    rng = np.random.default_rng(len(boxes))
    values = np.array([0, 1, states // 10, states - 1], np.uint8)
    blocks = [Block(x, y, rng.choice(values, (h, w)).repeat(2, 1)) for x, y, w, h in boxes]
    world = world_of(f"edges infinite\nstate s[1..{states}] red", blocks)
    for name in ("any.rle", "any.mc"):
        save_world(path := tmp_path_factory.getbasetemp() / name, world)
        assert live(read_pattern(path).content) == live(world.blocks())
        assert all(len(line) <= 70 for line in path.read_text().split("\n") if line[:1] != "#")


def test_rle_is_written_as_golly_writes_it():
    ones, wide = np.ones((1, 64), np.uint8), np.eye(2, 2**20, dtype=np.uint8)  # a band for each row
    blocks = [Block(64, 0, ones), Block(0, 0, ones), Block(1, 3, wide)]
    assert b"".join(rle.body(blocks, 2)) == b"128o3$bo$2bo!\n"
    assert (
        b"".join(rle.body([Block(0, 0, np.array([[25, 25, 0, 1]], np.uint8))], 26)) == b"2pA.A!\n"
    )


def test_plaintext_and_npy_hold_the_whole_world(tmp_path):
    glider = parsed("bo$2bo$3o!").content
    world = world_of("size 5 x 4" + LIFE, glider)
    save_world(tmp_path / "a.cells", world)
    save_world(tmp_path / "a.npy", world)
    assert (tmp_path / "a.cells").read_text() == "!Generation 0\n.O...\n..O..\nOOO..\n.....\n"
    assert np.array_equal(np.load(tmp_path / "a.npy"), world.read())
    assert live([Block(1, 1, np.load(tmp_path / "a.npy"))]) == shifted(GLIDER, 1, 1)


@pytest.mark.parametrize(
    ("name", "text", "message"),
    [
        ("a.txt", LIFE, "must end in .npz, .rle"),
        ("a.cells", RAIN, "holds two states"),
        ("a.cells", "edges infinite" + LIFE, "too large to draw"),
    ],
    ids=range(3),
)
def test_a_refusal_leaves_the_old_file(name, text, message, tmp_path):
    (tmp_path / name).write_text("precious")
    dot = np.ones((1, 1), np.uint8)
    far = 10**6 * ("infinite" in text)
    with pytest.raises(RulecError, match=message):
        save_world(tmp_path / name, world_of(text, [Block(0, 0, dot), Block(far, far, dot)]))
    assert [path.read_text() for path in tmp_path.iterdir()] == ["precious"]
