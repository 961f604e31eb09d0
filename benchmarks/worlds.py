"""Timing rulec's engines, and `bgolly` on the same cells."""

import re
import tempfile
from collections.abc import Callable, Iterator, Sequence
from contextlib import contextmanager
from math import prod
from pathlib import Path

import numpy as np

from benchmarks.harness import HERE, require, require_same, run, seconds
from rulec.formats.saving import save_world
from rulec.front.pipeline import compile_source, override
from rulec.ir import Program
from rulec.session.simulation import Simulation
from rulec.session.start import Start
from rulec.world.grid import Block


def program(name: str, **settings: object) -> Program:
    path = HERE / "rules" / f"{name}.rules"
    return override(compile_source(path.read_bytes(), path.name), **settings)[0]


def soup(side: int, density: float) -> Start:
    cells = np.random.default_rng(1).random((side, side), np.float32) < density
    return Start([Block(0, 0, cells.astype(np.uint8))])


class Stepping:
    """A side of a row: the seconds that a new world's steps take, for one cell and generation."""

    def __init__(self, make: Callable[[], Simulation], generations: int) -> None:
        self._make, self.generations = make, generations

    def __call__(self) -> float:
        self.world = world = self._make()
        self.updates = prod(world.program.size) * self.generations
        return seconds(lambda: world.step(self.generations)) / self.updates


def population(world: Simulation) -> int:
    return sum(world.counts()[1:])


def threads_text(threads: int) -> str:
    return "1 thread" if threads == 1 else f"{threads} threads"


@contextmanager
def saved(world: Simulation) -> Iterator[Path]:
    """An RLE file of the world, whose header gives its rule in Golly's notation."""
    with tempfile.TemporaryDirectory() as folder:
        save_world(path := Path(folder, "soup.rle"), world)
        yield path


class Golly:
    """A side of a row: the time of `bgolly`, less that of loading the file, over `updates`."""

    def __init__(
        self,
        path: Path,
        flags: Sequence[object],
        generations: int,
        updates: int = 1,
        strides: Sequence[int | None] = (),
    ) -> None:
        """The first round tries all the `strides`, and later ones the quickest."""
        self._command = [require("bgolly", "Debian's golly"), *flags]
        self._path, self._generations, self._updates = path, generations, updates
        self._strides = strides or [generations]

    def __call__(self) -> float:
        loading, _ = run([*self._command, "-m", 0, self._path])
        tried = [(self._run(stride), stride) for stride in self._strides]
        (elapsed, output), stride = min(tried, key=lambda each: each[0])
        self._strides = [stride]
        last = re.findall(r"^([\d,]+): ([\d,]+)", output, re.MULTILINE)[-1]
        reached, self.population = (int(number.replace(",", "")) for number in last)
        require_same("generation", self._generations, reached)
        return (elapsed - loading) / self._updates

    def _run(self, stride: int | None) -> tuple[float, str]:
        steps = ["-i", stride] if stride else []
        return run([*self._command, "-m", self._generations, *steps, self._path])
