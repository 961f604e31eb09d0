"""What compiled code counts and adds up equals what the reference engine does, bit for bit."""

import signal
import threading
from dataclasses import replace
from random import Random

import numpy as np
import pytest

from rulec import ir
from rulec.engines.reference.view import View
from rulec.engines.tiled.engine import TiledEngine
from rulec.engines.tiled.threads import ThreadPool
from rulec.front.pipeline import compile_source
from rulec.lower.cells.totals import summed
from rulec.session.measures import ORIGIN
from rulec.session.recording import record
from rulec.session.simulation import Simulation
from rulec.session.start import Start
from rulec.world.grid import Block
from tests.engines.agreement import SMALL_TILES, assert_same_world
from tests.worlds import LIFE

MEASURED = """
size 67 x 7
edges wall grain[3], wrap
param gain = 0.3
field charge in -300..300 = -7
layer tide in -9e18..9e18 = 0.0
state air black
state grain[1..20] grainy red blue
rule drift {
    [grain] air if count(grain) < 5 and chance(70%)
    -> move (1, 0) with charge = charge + random(-9..9)
}
init { fill 40% grain }
measure dense = 1.0 * total(grain[1..9]) / total(air) + t
measure contacts = total(count(at(0, 0), vonneumann) * (x - y + t))
measure wrapped = total(charge * 9000000000000000 + 1) + total(charge) + total(3)
measure energy = total(gain * charge(1, 0) / 7) * gain
measure sea = total(tide) + total(gain)
"""


def pair(text):
    program, tuning = compile_source(text), replace(SMALL_TILES, worth_compiling=0)
    compiled = Simulation(program, seed=5, engine="bytes", threads=2, tuning=tuning)
    return compiled, Simulation(program, seed=5, engine="reference")


@pytest.fixture
def in_kernel(monkeypatch):
    """For each record so far, whether the engine made it."""
    made, original = [], TiledEngine.record

    def spy(*arguments):
        made.append(bool(tallies := original(*arguments)))
        return tallies

    monkeypatch.setattr(TiledEngine, "record", spy)
    return made


def assert_same_records(compiled, reference, generations, every=1):
    found, expected = (record(each, generations, every) for each in (compiled, reference))
    for ours, theirs in zip(
        (*found[:2], *found.measures), (*expected[:2], *expected.measures), strict=True
    ):
        assert (ours.dtype, repr(ours.tolist())) == (theirs.dtype, repr(theirs.tolist()))
    assert_same_world(compiled, reference)


def test_measures_of_every_kind(in_kernel):
    worlds = pair(MEASURED)
    assert_same_records(*worlds, 35, every=2)
    assert_same_records(*worlds, 16)
    assert in_kernel == [True] * 3  # the odd generation at the end of the first is one too


def reals(rng, size, least, most):
    signs = rng.choice([-1.0, 1.0], size)
    return signs * np.ldexp(rng.uniform(0.5, 0.85, size), rng.integers(least, most + 1, size))


def test_reals_are_added_exactly():
    scales = ("1.0", *(f"{2.0**n:.0f}.0" for n in (65, 66)), "0.000001")
    compiled, reference = pair(
        MEASURED[: MEASURED.index("measure")]
        + "".join(f"measure m{n} = total(tide * {scale})\n" for n, scale in enumerate(scales))
    )
    rng, (_, totals) = np.random.default_rng(0), summed(compiled.program)
    assert len(totals) == len(scales)
    halves = [reals(rng, 230, *ends) for ends in ((-125, 63), (-125, -120), (-3, 3), (55, 63))]
    cases = [
        *(np.concatenate([half, reals(rng, 230, -30, 0)]) for half in halves),
        *(np.concatenate([half, -half, [2e-38, -1.9e-38]]) for half in halves),
        *([sign * 2.0**24, sign, sign * nudge] for sign in (1, -1) for nudge in (0, 1e-6, 1e-30)),
        [8e18, 8e18],
        [-8e18, 1],
        [8e18, -8e18],
        [],
    ]
    for numbers in cases:
        block = reference.read_block()
        block.values[1].flat = np.pad(numbers, (0, block.cells.size - len(numbers)))
        compiled.write(block), reference.write(block)
        for total, found in zip(totals, compiled.engine.record(0, 1).sums, strict=True):
            expected = View(reference.moment(), ORIGIN).everywhere(total)
            assert repr(found.item()) == repr(expected.item()), numbers


@pytest.mark.parametrize(
    "measure",
    ["total(charge(0, 3))", "total(if at(0, 0) is grain then sum(1, region(grain)) else 0)"],
)
def test_totals_that_look_further_than_the_rules(measure, in_kernel):
    assert_same_records(*pair(f"{MEASURED[: MEASURED.index('measure')]}measure m = {measure}"), 16)
    assert in_kernel == [True]


@pytest.mark.parametrize("edges", ["wrap", "infinite"])
def test_a_world_that_blinks_in_its_sleep(edges, in_kernel):
    program = compile_source(LIFE + "\nmeasure twice = 2 * total(alive)")
    program = replace(program, size=(70, 9), edges=ir.Edges(infinite=edges == "infinite"))
    beacon = np.array([[1, 1, 0, 0], [1, 0, 0, 0], [0, 0, 0, 1], [0, 0, 1, 1]], np.uint8)
    worlds = [
        Simulation(program, Start([Block(62, 2, beacon)]), engine=e) for e in ("bits", "reference")
    ]
    assert_same_records(*worlds, 17)
    assert_same_records(*worlds, 50, every=3)
    assert in_kernel == [True, True]


def test_ctrl_c_in_a_record_leaves_the_world_whole_and_ready_for_another(monkeypatch):
    compiled, reference = pair(MEASURED)
    run = ThreadPool.run

    def interrupted(*arguments):
        signal.pthread_kill(threading.main_thread().ident, signal.SIGINT)
        run(*arguments)

    with monkeypatch.context() as patch, pytest.raises(KeyboardInterrupt):
        patch.setattr(TiledEngine, "_is_slow", lambda _: True)
        patch.setattr(ThreadPool, "run", interrupted)
        record(compiled, 1000, 1)
    reference.step(compiled.generation)
    assert_same_world(compiled, reference)
    assert_same_records(compiled, reference, 16)


@pytest.mark.parametrize(
    ("text", "engine"), [(MEASURED, "bytes"), (LIFE, "bits")], ids=["bytes", "bits"]
)
@pytest.mark.parametrize("infinite", [False, True])
def test_putting_a_cell_equals_writing_it(text, engine, infinite):
    program, rng = compile_source(text), Random(1)
    program = replace(program, edges=ir.Edges(infinite=True) if infinite else program.edges)
    compiled = Simulation(program, Start([]), seed=5, engine=engine, tuning=SMALL_TILES)
    reference = Simulation(program, Start([]), seed=5, engine="reference")
    width, height = program.size
    for _ in range(8):
        compiled.step(3), reference.step(3)
        left, top = rng.randrange(width) - 40 * infinite, rng.randrange(height) - 4 * infinite
        for _ in range(9):
            x, y, state = left + rng.randrange(3), top + rng.randrange(3), rng.choice([0, 1, 1])
            x, y = (x, y) if infinite else (x % width, y % height)
            compiled.put(x, y, state)
            reference.write(Block(x, y, np.full((1, 1), state, np.uint8)))
            assert compiled.state_at(x, y) == state
        assert_same_world(compiled, reference)
