"""From adding a material to a file that uses `physics`, to the first frame that has it."""

import os
import tempfile
import time
from collections.abc import Iterator
from functools import partial
from itertools import count
from pathlib import Path

from benchmarks.harness import Result, cost, in_turns
from benchmarks.startup import RULEC, import_numba, timed
from rulec.api.launch import Launch

_CLASSES = "liquid", "powder, fuel", "gas", "solid, conductor"


def write_with_material(file: Path, numbers: Iterator[int]) -> str:
    """The result is the name of the material, which no earlier version of the file had."""
    number = next(numbers)
    name, block = f"goo{number}", f"in {_CLASSES[number % 4]}; density = {900 + number}"
    scene = "init { fill 30% sand | water }"
    file.write_text(f"use physics\nsize 320 x 180\nstate {name} green {{ {block} }}\n{scene}\n")
    return name


def in_run(file: Path, numbers: Iterator[int]) -> float:
    write_with_material(file, numbers)
    return timed(file.with_name("cache"), *RULEC, "run", file, "-m", 1)


def measure() -> Iterator[Result]:
    os.environ["SDL_VIDEODRIVER"] = "dummy"
    from rulec.tools.window.screen.window import Options, Window

    with tempfile.TemporaryDirectory() as folder:
        file, numbers = Path(folder, "goo.rules"), count()
        importing = partial(import_numba, file.with_name("cache"))
        in_run(file, numbers)  # which compiles the library
        ours, numba = in_turns(partial(in_run, file, numbers), importing)
        yield cost("A new material, in `run`", ours, "`import numba`", numba, 3)
        with Window(Launch.open(str(file), seed=1), Options(fps=60)) as window:

            def in_play() -> float:
                started, name = time.perf_counter(), write_with_material(file, numbers)
                while (frame := window.runner.frame).waiting or all(
                    state.name != name for state in frame.program.states
                ):
                    window.tick()
                    time.sleep(0.005)
                return time.perf_counter() - started

            in_play()  # which waits for the first kernels
            ours, numba = in_turns(in_play, importing)
        yield cost("A new material, in `play`", ours, "`import numba`", numba, 3)
