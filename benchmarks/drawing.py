"""Colouring a frame against NumPy, and painting a scene against generations of the C loop."""

from collections.abc import Iterator

import numpy as np

import rulec
from benchmarks.harness import Result, cost, in_turns, require_same, seconds, speed
from benchmarks.sand import scan_sand
from rulec.api.launch import Launch
from rulec.session.scenes import paint
from rulec.session.simulation import Simulation

FRAMES, SIDE = 20, 2048


def measure() -> Iterator[Result]:
    yield colours()
    yield scene()


def colours() -> Result:
    world = rulec.load("alchemy").world(size=(1920, 1080), seed=1, threads=1)
    world.step(100)
    cells, first = world.cells, world.rgb()
    palette = np.zeros((len(world.counts()), 3), np.uint8)
    palette[cells] = first

    def frame(draw):
        return lambda: min(seconds(draw) for _ in range(FRAMES))

    ours, theirs = in_turns(frame(world.rgb), frame(lambda: palette.take(cells, axis=0)))
    require_same("pixels that change", 0, np.count_nonzero(world.rgb() != first))
    return speed("`world.rgb()` of `alchemy`, 1920x1080", ours, "NumPy's `take`", theirs, 4)


def scene() -> Result:
    program = Launch.open("alchemy", size=(SIDE, SIDE)).program

    def painted():
        return Simulation(program, seed=1, threads=1).read()

    expected = paint(program, program.scenes[0], 1)[0].cells
    require_same("cells that differ", 0, np.count_nonzero(painted() != expected))
    with scan_sand() as loop:
        ours, theirs = in_turns(lambda: seconds(painted), lambda: loop() * SIDE * SIDE)
    return cost("`alchemy`'s scene, 2048², once cached", ours, "a generation of C", theirs, 10)
