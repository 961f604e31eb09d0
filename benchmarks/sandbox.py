"""The sandbox's opening scene: its steps, its window and its first run."""

import tempfile
from collections.abc import Iterator
from functools import partial
from pathlib import Path

from benchmarks.harness import Result, cost, in_turns, rates, speed
from benchmarks.play import frame_rate
from benchmarks.sand import GENERATIONS, scan_sand
from benchmarks.startup import first_run, import_numba
from benchmarks.worlds import Stepping
from rulec.api.launch import Launch

SIZE = WIDTH, HEIGHT = 640, 360


def stepping() -> Result:
    launch = Launch.open("sandbox", size=SIZE, seed=1, threads=1)
    with scan_sand() as loop:
        ours, theirs = in_turns(Stepping(launch.simulation, GENERATIONS), loop)
    return speed(f"`sandbox`, {WIDTH}x{HEIGHT}", ours, "`scan_sand.c`", theirs, 0.2, rates)


def starting() -> Result:
    with tempfile.TemporaryDirectory() as name:
        run = partial(first_run, Path(name), "sandbox", "--size", f"{WIDTH}x{HEIGHT}")
        ours, numba = in_turns(run, partial(import_numba, Path(name)))
    return cost("First run of `sandbox`, empty cache", ours, "`import numba`", numba, 10)


def measure() -> Iterator[Result]:
    yield stepping()
    yield frame_rate("sandbox", SIZE)
    yield starting()
