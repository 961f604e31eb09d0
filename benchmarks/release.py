"""This checkout against an earlier release, which is unpacked from git beside it."""

import json
import shutil
import sys
from collections.abc import Iterator
from functools import partial
from pathlib import Path

from benchmarks.harness import HERE, Result, in_turns, require, require_same, run, speed
from rulec.backends.numba.machine import host

COMMIT, GENERATIONS = "a6304e9", 300
CHECKOUT, BEFORE = HERE.parent, HERE.parent / "build" / COMMIT
SCENES = "soup", "dam", "mix"
SQUARE = {"size": (1024, 1024)}
NO_SLOWER = 0.9
# Each file, the options of its world, and how many times as fast it is to be.
OTHERS = [
    (HERE / "rules" / "busy-alchemy.rules", {}, 2),
    (HERE / "rules" / "busy-sand.rules", {}, 1.5),
    (HERE / "rules" / "crowd.rules", {}, 1.5),
    ("highway", SQUARE, 1.5),
    ("gray-scott", SQUARE, NO_SLOWER),
    ("life", {"size": (4096, 4096), "edges": "wrap"}, NO_SLOWER),
]
AVX2 = {
    "NUMBA_CPU_NAME": "x86-64-v3",
    "NUMBA_CPU_FEATURES": "+ssse3,+sse4.2,+popcnt,+avx2,+bmi,+bmi2,+lzcnt,+fma",
}


def unpacked() -> Path:
    """The physics benchmark, in a folder where `use physics` finds that release's library."""
    file = BEFORE / "libraries" / "busy-physics.rules"
    if not file.exists():
        BEFORE.mkdir(parents=True, exist_ok=True)
        archive = BEFORE.with_suffix(".tar")
        run([require("git", "git"), "-C", CHECKOUT, "archive", "-o", archive, COMMIT])
        shutil.unpack_archive(archive, BEFORE)
        text = (HERE / "rules" / file.name).read_text("utf-8")
        file.write_text(text.replace("use physics", 'use "physics.rules"'), "utf-8")
    return file


def python(tree: Path, *arguments: object, **environment: str) -> str:
    return run([sys.executable, "-P", *arguments], PYTHONPATH=str(tree), **environment)[1]


class Side:
    """A command that prints the seconds of its steps and the digest of its cells."""

    def __init__(self, command: partial[str]) -> None:
        self._command = command

    def __call__(self) -> float:
        elapsed, self.digest = self._command().split()
        return float(elapsed) / GENERATIONS


def native(tree: Path, file: object, options: dict, threads: int = 1, **environment: str) -> Side:
    arguments = file, GENERATIONS, json.dumps({**options, "threads": threads})
    return Side(partial(python, tree, HERE / "stepped.py", *arguments, **environment))


def under_node(tree: Path, file: Path, scene: str) -> Side:
    module = BEFORE / f"{'before' if tree == BEFORE else 'now'}.mjs"
    python(tree, "-m", "rulec", "build", file, "--init", scene, "-s", 1, "-o", module)
    command = require("node", "nodejs"), HERE / "built.mjs", module, GENERATIONS
    return Side(partial(lambda: run(command)[1]))


def compared(work: str, ours: Side, theirs: Side, least: float, peer: str = COMMIT) -> Result:
    now, before = in_turns(ours, theirs)
    require_same(f"the cells of {work}", ours.digest, theirs.digest)
    return speed(work, now, peer, before, least)


def measure() -> Iterator[Result]:
    physics, trees = unpacked(), (CHECKOUT, BEFORE)
    processors = {"": {}, ", AVX2 alone": AVX2} if "+avx512f" in host().features else {"": {}}
    for scene in SCENES:
        work, options = f"`busy-physics`, {scene}", {"init": scene}
        for name, processor in processors.items():
            sides = (native(tree, physics, options, **processor) for tree in trees)
            yield compared(work + name, *sides, 2.7)
        yield compared(f"{work}, Node", *(under_node(tree, physics, scene) for tree in trees), 2.7)
        sides = (native(CHECKOUT, physics, options, threads) for threads in (2, 1))
        yield compared(f"{work}, 2 threads", *sides, 1.7, "1 thread")
        ours = native(CHECKOUT, HERE / "rules" / physics.name, options)
        now, before = in_turns(ours, native(BEFORE, physics, options))
        yield speed(f"{work}, with today's library", now, COMMIT, before, 1.5)
    for file, options, least in OTHERS:
        for name, processor in processors.items():
            sides = (native(tree, file, options, **processor) for tree in trees)
            yield compared(f"`{Path(file).stem}`{name}", *sides, least)
