"""Whole rulesets against a hand-written C loop, and against each other."""

import tempfile
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from functools import partial
from pathlib import Path

import numpy as np

from benchmarks.harness import HERE, Result, in_turns, rates, require, require_same, run, speed
from benchmarks.worlds import Stepping, program
from rulec.session.scenes import find_scene
from rulec.session.simulation import Simulation

GENERATIONS = 300
AGAINST_C = {
    "busy-sand": 3,
    "pour": 6,
    "chains": 2.5,
    "crowd": 2,
    "wide-counts": 0.5,
    "cyclic-far": 0.5,
}
ON_TWO_THREADS = {"busy-sand": 1.6, "busy-alchemy": 1.6}
AGAINST_TEN_MATERIALS = {"materials-50": 0.7, "materials-250": 0.5}
KEEP_THEIR_GRAINS = ("busy-sand", "pour", "chains", "crowd")


@contextmanager
def scan_sand() -> Iterator[Callable[[], float]]:
    """A side of a row: the C loop's seconds for one cell and generation."""
    with tempfile.TemporaryDirectory() as folder:
        binary = Path(folder, "scan_sand")
        run([require("cc", "gcc"), "-O3", "-march=native", HERE / "scan_sand.c", "-o", binary])
        yield lambda: 1 / float(run([binary, GENERATIONS])[1])


def stepping(name: str, threads: int = 1) -> Stepping:
    return Stepping(partial(Simulation, program(name), seed=1, threads=threads), GENERATIONS)


def against_c() -> Iterator[Result]:
    alone = {name: stepping(name) for name in AGAINST_C | ON_TWO_THREADS}
    paired = {name: stepping(name, 2) for name in ON_TWO_THREADS}
    with scan_sand() as loop:
        sides = [loop, *alone.values(), *paired.values()]
        runs = dict(zip(sides, in_turns(*sides), strict=True))
    for name in KEEP_THEIR_GRAINS:
        at_first = Simulation(program(name), seed=1).counts()
        require_same("grains", alone[name].world.counts(), at_first)
    for name, target in AGAINST_C.items():
        yield speed(
            f"`{name}.rules`", runs[alone[name]], "`scan_sand.c`", runs[loop], target, rates
        )
    for name, target in ON_TWO_THREADS.items():
        one, two = alone[name], paired[name]
        require_same("equal cells", np.array_equal(two.world.read(), one.world.read()), True)
        yield speed(f"`{name}.rules`, 2 threads", runs[two], "1 thread", runs[one], target, rates)


def materials() -> Iterator[Result]:
    ten, *more = in_turns(*map(stepping, ("materials-10", *AGAINST_TEN_MATERIALS)))
    for runs, (name, target) in zip(more, AGAINST_TEN_MATERIALS.items(), strict=True):
        yield speed(f"`{name}.rules`", runs, "`materials-10.rules`", ten, target, rates)


def resting() -> Result:
    rest = program("rest")

    def make(scene: str) -> Simulation:
        world = Simulation(rest, find_scene(rest, scene), seed=1, threads=1)
        world.step(3)  # a new world is all awake
        return world

    still, moving = in_turns(*(Stepping(partial(make, s), 100) for s in ("resting", "moving")))
    return speed("Sand, 2048², 99% at rest", still, "all moving", moving, 20, rates)


def measure() -> Iterator[Result]:
    yield from against_c()
    yield from materials()
    yield resting()
