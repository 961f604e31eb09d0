import signal
from random import Random

import numpy as np
import pytest

from rulec.backends.numba.machine import Library
from rulec.base.errors import RulecError
from rulec.base.tuning import Tuning
from rulec.engines import quadtrees
from rulec.engines.choice import make_plan
from rulec.engines.hashlife.engine import HashLifeEngine
from rulec.engines.hashlife.leaves import BitLeaves, ByteLeaves
from rulec.world.grid import Block, Box
from tests.engines.hashlife.samples import (
    ACORN,
    BLINKER,
    GLIDER,
    LIFE,
    R_PENTOMINO,
    compiled,
    drawn,
    hashlife,
    lattice,
    particles,
    reference,
    soup,
)
from tests.programs import program
from tests.sampling import either

HEAD = "edges infinite\nstate air black\nstate a red\nstate b blue\n"


def _table_rules():
    """So many that they are run from a decision tree."""
    rng, names = Random(0), ("air", "a", "b")
    for number in range(600):
        north, west, own, east, south, result = rng.choices(names, k=6)
        corner = rng.choice(names[1:])
        picture = f"{corner} {north} *; {west} [{own}] {east}; * {south} *"
        yield f"rule r{number} {{ {picture} -> {result} }}"


# One for each kind of leaf, and each thing that a base case has to do.
PROGRAMS = {
    "256 states": """edges infinite
        state s[0..255] black white
        rule add { [*] -> s[(level(-1, 0) + 3 * level(0, 1) + level(1, -1)) % 256] }""",
    "wide": HEAD
    + """rule born { [air] if count(a, moore(5)) in 34..45 -> a }
         rule age { [a] if count(a, moore(5)) not in 33..57 -> b }
         rule die { [b] -> air }""",
    "clock": HEAD
    + """rule grow { [air] if t % 3 == 1 and count(a) == 2 -> a }
         rule age { [a] if t % 2 == 0 -> b }
         rule die { [b] if count(b) > width / 20 -> air }""",
    "strobe": HEAD
    + """rule even { [air] if t % 2 == 0 and count(a) in {2, 4} -> a }
         rule odd { [a] if t % 2 == 1 and count(a) not in 1..2 -> air }""",
    "marks": HEAD
    + """conflicts exclusive
         pass fall { rule fall { [a] -> move (0, 1) } }
         pass slip repeat 2 { rule slip { [a] b if not moved(fall) -> b swap (1, 0) } }""",
    "table": HEAD + "\n".join(_table_rules()),
    "overwrite": HEAD
    + """conflicts overwrite
         rule east { [a] -> b move (1, 0) }
         rule north { [b] if count(a) < 3 -> a move (0, -1) }""",
}


def test_the_samples_cover_each_base_case():
    leaves = {name: HashLifeEngine(compiled(PROGRAMS[name]))._base.leaves for name in PROGRAMS}
    assert leaves["strobe"] == leaves["clock"] == BitLeaves(2)
    assert (leaves["table"], leaves["wide"]) == (ByteLeaves(4), ByteLeaves(16))
    assert make_plan("bytes", compiled(PROGRAMS["table"]))[0].table_room


def assert_same(engine, expected):
    assert particles(engine) == particles(expected)
    assert (engine.generation, engine.counts()) == (expected.generation, expected.counts())


@pytest.mark.parametrize("source", PROGRAMS.values(), ids=PROGRAMS)
def test_odd_steps_match_the_reference(source):
    start = soup(23, len(compiled(source).states), x=-30, y=5)
    if source == PROGRAMS["wide"]:
        start = soup(23)
    engine, expected = hashlife(start, source), reference(start, source)
    for generations in (1, 1, 2, 7, 0, 13, 7, 38):
        engine.step(generations)
        expected.step(generations)
        assert_same(engine, expected)
    assert any(engine.counts())


@pytest.mark.parametrize("seed", range(either(2, 5)))
def test_random_programs_match_the_reference(seed):
    source = program(Random(seed), bitwise=True, infinite=True, coordinates=False, rules=2)
    start = soup(14, len(compiled(source).states), seed)
    engine, expected = hashlife(start, source), reference(start, source)
    for generations in (1, 3, 11):
        engine.step(generations)
        expected.step(generations)
        assert_same(engine, expected)


@pytest.mark.parametrize(
    ("rows", "generation", "population"), [(R_PENTOMINO, 1103, 116), (ACORN, 5206, 633)]
)
def test_known_populations(rows, generation, population):
    engine = hashlife(drawn(rows))
    engine.step(generation)
    assert engine.counts() == [0, population]


def test_how_a_run_is_cut_makes_no_difference():
    whole, cut = hashlife(drawn(ACORN)), hashlife(drawn(ACORN))
    whole.step(3000)
    for generations in (1, 999, 1000, 37, 512, 451):
        cut.step(generations)
    assert_same(cut, whole)


def test_a_glider_goes_past_64_bits():
    engine, far = hashlife(drawn(GLIDER, -5, 7)), 2**200 + 3
    engine.step(4 * far)
    assert engine.bounds() == Box(far - 5, far + 7, 3, 3)
    assert particles(engine) == particles(reference(drawn(GLIDER, far - 5, far + 7)))
    assert engine.read(Box(far - 5, far + 7, 3, 3)).tolist() == drawn(GLIDER).cells.tolist()
    with pytest.raises(RulecError, match=r"less than 2\^4096"):
        engine.step(2**4096)


def test_a_population_past_64_bits_is_exact():
    engine, side = HashLifeEngine(compiled(LIFE)), 8 << 40
    engine.plant(lattice(BLINKER, 40, x=3, y=-(10**30)))
    engine.step(2**40 + 1)
    assert engine.bounds() == Box(6, 1 - 10**30, side - 7, side - 5)
    engine.write(drawn("o", 8, 5 - 10**30))
    assert engine.counts() == quadtrees.populations(engine.quadtree()) == [0, 3 * 4**40 + 1]
    assert next(engine.blocks()).cells.any()
    with pytest.raises(RulecError, match="too large to list"):
        list(engine.blocks())


@pytest.mark.parametrize("name", ["256 states", "wide", "marks", "strobe"])
def test_cells_come_back_as_they_went_in(name):
    source, rng = PROGRAMS[name], Random(name)
    engine, expected = hashlife(drawn("o"), source), reference(drawn("o"), source)
    for seed in range(8):
        x, y = (rng.randint(-90, 90) + (seed == 7) * 10**20 for _ in "xy")
        block = soup(rng.randint(1, 70), 3 if seed % 3 else 1, seed, x, y)
        engine.write(block)
        expected.write(block)
        assert np.array_equal(
            engine.read(block.box.grown(9, 2)), expected.read(block.box.grown(9, 2))
        )
        planted = HashLifeEngine(compiled(source))
        planted.plant(engine.quadtree())
        assert_same(planted, expected)
        assert engine.bounds() == quadtrees.bounds(quadtrees.build(expected.blocks()))
    planted.plant(lattice(GLIDER, 1, 5, 5))
    assert planted.bounds() == Box(7, 7, 11, 11)


def test_an_empty_world():
    engine = hashlife(drawn("o"))
    engine.step(2**70)
    assert (engine.generation, engine.counts(), engine.bounds()) == (2**70, [0, 0], None)
    assert not list(engine.blocks())
    assert not engine.read(Box(10**30, 0, 2, 2)).any()


def test_collection_under_a_tiny_cap_changes_nothing():
    tight, roomy = hashlife(drawn(ACORN), memory=96 << 10), hashlife(drawn(ACORN))
    for engine in (tight, roomy):
        engine.step(5206)
        for seed in range(40):
            engine.write(soup(100, seed=seed, x=9000))
        engine.step(3)
    assert tight._store.crowdings > 10
    assert_same(tight, roomy)


def test_a_jump_that_crowds_the_table_is_cut_into_shorter_ones():
    engine = hashlife(drawn(ACORN), memory=96 << 10, tuning=Tuning(most_crowdings=4))
    engine._stride = 8192
    engine.step(5206)
    assert (engine.counts(), engine._stride < 4096) == ([0, 633], True)


def test_short_steps_do_not_hoard_memory():
    engine = hashlife(drawn(R_PENTOMINO), tuning=Tuning(tidy_bytes=64 << 10))
    for _ in range(1103):
        engine.step(1)
    assert engine.counts() == [0, 116]
    assert engine._store.used < 128 << 10


def test_a_pattern_that_outgrows_the_cap_is_refused_and_left_whole():
    source, start = PROGRAMS["256 states"], soup(20, 256)
    engine, roomy = hashlife(start, source, memory=64 << 10), hashlife(start, source)
    with pytest.raises(RulecError, match=r"does not fit in the 64 KiB .* --memory"):
        engine.step(10**6)
    with pytest.raises(RulecError, match="does not fit"):
        engine.write(soup(400, 256))
    roomy.step(engine.generation)
    assert_same(engine, roomy)
    with pytest.raises(RulecError, match="needs at least"):
        HashLifeEngine(compiled(LIFE), 100)


def test_ctrl_c_after_any_kernel_leaves_the_world_whole(monkeypatch):
    engine, whole = hashlife(drawn(ACORN), memory=96 << 10), hashlife(drawn(ACORN))
    call, rng = Library.call, Random(0)

    def interrupted(library, *arguments):
        result = call(library, *arguments)
        if rng.random() < 0.03:
            signal.raise_signal(signal.SIGINT)
        return result

    stops = 0
    while engine.generation < 3000:
        with monkeypatch.context() as patch:
            patch.setattr(Library, "call", interrupted)
            try:
                engine.step(min(200, 3000 - engine.generation))
            except KeyboardInterrupt:
                stops += 1
        whole.step(engine.generation - whole.generation)
        assert_same(engine, whole)
    assert stops > 5


def test_a_block_wider_than_one_band():
    cells = np.zeros((3000, 2000), np.uint8)
    cells[::7, ::13] = 1
    engine = hashlife(Block(-3, 1, cells))
    assert np.array_equal(engine.read(Box(-3, 1, 2000, 3000)), cells)
