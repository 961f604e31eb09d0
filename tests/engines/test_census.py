"""What compiled code counts and adds up equals what the reference engine does, bit for bit."""

import signal
import threading
from dataclasses import replace
from itertools import product
from random import Random

import numpy as np
import pytest

from rulec import ir
from rulec.engines.reference.view import View
from rulec.engines.tiled.engine import TiledEngine
from rulec.engines.tiled.finite import _cuts, _near, _touched
from rulec.front.pipeline import compile_source
from rulec.session.measures import ORIGIN
from rulec.session.recording import record
from rulec.session.simulation import Simulation
from rulec.session.start import Start
from rulec.world.grid import Block
from tests.engines.agreement import ALWAYS_THIN, SMALL_TILES, assert_same_world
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


def pair(text, tuning=SMALL_TILES):
    program = compile_source(text)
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
    assert in_kernel == [True, True]


def reals(rng, size, least, most):
    signs = rng.choice([-1.0, 1.0], size)
    return signs * np.ldexp(rng.uniform(0.5, 0.85, size), rng.integers(least, most + 1, size))


def test_reals_are_added_exactly():
    compiled, reference = pair(MEASURED)
    rng, tide = np.random.default_rng(0), ir.Stored(compiled.program.quantities[1], ir.HERE)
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
    bodies = [ir.apply("*", tide, ir.real(scale)) for scale in (1.0, 2.0**65, 2.0**66, 1e-6)]
    for numbers in cases:
        block = reference.read_block()
        block.values[1].flat = np.pad(numbers, (0, block.cells.size - len(numbers)))
        compiled.write(block), reference.write(block)
        sums = compiled.engine.record(1, 1, bodies).sums
        for body in bodies:
            expected = View(reference.moment(), ORIGIN).everywhere(ir.Total(body))
            assert repr(sums[body].item()) == repr(expected.item()), numbers


@pytest.mark.parametrize(
    "measure",
    [
        "total(charge(0, 3))",
        "total(if at(0, 0) is grain then sum(1, region(grain)) else 0)",
    ],
)
def test_what_a_kernel_cannot_add_is_left_to_the_reference_engine(measure, in_kernel):
    assert_same_records(*pair(f"{MEASURED[: MEASURED.index('measure')]}measure m = {measure}"), 16)
    assert in_kernel == [False]


def test_a_thin_world_leaves_its_totals_too(in_kernel):
    assert_same_records(*pair(MEASURED, tuning=ALWAYS_THIN), 16)
    assert in_kernel == [False]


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
    work = TiledEngine._work

    def interrupted(engine, thread):
        if thread == 0:  # a second Ctrl-C might come late, and end the whole test run
            signal.pthread_kill(threading.main_thread().ident, signal.SIGINT)
        work(engine, thread)

    with monkeypatch.context() as patch, pytest.raises(KeyboardInterrupt):
        patch.setattr(TiledEngine, "_is_slow", lambda _: True)
        patch.setattr(TiledEngine, "_work", interrupted)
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


def test_a_put_wakes_the_tiles_that_a_write_does():
    for whole, size in product(range(1, 14), range(1, 6)):
        count = max(whole // size, 1)
        for place, reach in product(range(whole), range(size + 1)):
            touched = _touched(_cuts(whole, size, count), place - reach, 2 * reach + 1)
            assert set(_near(place, reach, whole, size, count)) == set(np.flatnonzero(touched))
