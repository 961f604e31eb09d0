"""Writing the frame stream, and reading a large pattern."""

import io
import os
import subprocess
import tempfile
from collections.abc import Iterator
from functools import partial
from pathlib import Path
from typing import IO

from benchmarks.harness import (
    HERE,
    Result,
    cost,
    in_turns,
    rates,
    require,
    require_same,
    run,
    seconds,
    span,
    speed,
)
from benchmarks.worlds import program, saved
from rulec.formats.patterns import read_pattern
from rulec.render.outputs import Stream
from rulec.render.painter import Painter
from rulec.session.simulation import Simulation

SIDE, FRAMES = 1024, 20


def frame_stream() -> Result:
    world = Simulation(program("life", size=(SIDE, SIDE)), seed=1)

    def write(file: IO[bytes], frames: int) -> None:
        stream = Stream(file, Painter(world))
        for _ in range(frames):
            stream.write(world.window)

    with tempfile.TemporaryDirectory() as folder, open(os.devnull, "wb") as nowhere:
        binary, data = Path(folder, "printf_stream"), Path(folder, "cells")
        run([require("cc", "gcc"), "-O3", "-march=native", HERE / "printf_stream.c", "-o", binary])
        world.read().tofile(data)
        write(sample := io.BytesIO(), 1)
        same = sample.getvalue().decode() == run([binary, data, SIDE, 1])[1]
        require_same("the streams are equal", same, True)
        command, cells = [binary, data, str(SIDE), str(FRAMES)], SIDE * SIDE * FRAMES

        def printf() -> float:
            done = subprocess.run(command, stdout=nowhere, stderr=subprocess.PIPE, check=True)
            return float(done.stderr) / cells

        ours, theirs = in_turns(lambda: seconds(lambda: write(nowhere, FRAMES)) / cells, printf)
    return speed("Writing the frame stream", ours, "C `printf`", theirs, 5, rates)


def large_pattern() -> Result:
    def time_a_byte(path: Path) -> float:
        return seconds(lambda: read_pattern(path)) / path.stat().st_size

    def show(runs: list[float]) -> str:
        return span([1e-6 / each for each in runs], " MB/s")

    worlds = [Simulation(program("life", size=(side, side)), seed=1) for side in (2700, 8540)]
    with saved(worlds[0]) as small, saved(worlds[1]) as large:
        theirs, ours = in_turns(partial(time_a_byte, small), partial(time_a_byte, large))
        less, more = (f"{path.stat().st_size / 1e6:.0f} MB" for path in (small, large))
    return cost(f"Time a byte, reading {more} of RLE", ours, less, theirs, 1.5, show)


def measure() -> Iterator[Result]:
    yield frame_stream()
    yield large_pattern()
