"""The sandbox's opening scene: its window and its first run."""

import tempfile
from collections.abc import Iterator
from functools import partial
from pathlib import Path

from benchmarks.harness import Result, cost, in_turns
from benchmarks.play import frame_rate
from benchmarks.startup import first_run, import_numba

SIZE = WIDTH, HEIGHT = 640, 360


def starting() -> Result:
    with tempfile.TemporaryDirectory() as name:
        run = partial(first_run, Path(name), "sandbox", "--size", f"{WIDTH}x{HEIGHT}")
        ours, numba = in_turns(run, partial(import_numba, Path(name)))
    return cost("First run of `sandbox`, empty cache", ours, "`import numba`", numba, 10)


def measure() -> Iterator[Result]:
    yield frame_rate("sandbox", SIZE)
    yield starting()
