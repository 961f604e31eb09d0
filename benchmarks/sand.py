"""Moving particles against a hand-written C loop, and a world at rest against one in motion."""

import tempfile
from collections.abc import Iterator
from pathlib import Path

from benchmarks.harness import HERE, Result, require, require_same, run
from benchmarks.worlds import TRIES, best_time, program, rate, threads_text
from rulec.runtime.scenes import find_scene
from rulec.runtime.simulation import Simulation

GENERATIONS = 300
CELLS = 1024 * 1024 * GENERATIONS
CASES = [("pour", 1, 6), ("pour", 2, 10), ("chains", 1, 2.5), ("chains", 2, 4), ("crowd", 1, 0.5)]


def scan_sand() -> float:
    """Its seconds for as many cells and generations, from the same shares of sand and water."""
    with tempfile.TemporaryDirectory() as folder:
        binary = Path(folder, "scan_sand")
        run([require("cc", "gcc"), "-O3", "-march=native", HERE / "scan_sand.c", "-o", binary])
        return CELLS / max(float(run([binary, GENERATIONS])[1]) for _ in range(TRIES))


def measure() -> Iterator[Result]:
    theirs = scan_sand()
    for name, threads, target in CASES:

        def make(name=name, threads=threads) -> Simulation:
            return Simulation(program(name), seed=1, threads=threads)

        ours, world = best_time(make, GENERATIONS)
        require_same("grains", world.counts(), make().counts())
        work = f"`{name}.rules`, {threads_text(threads)}"
        peer = f"`scan_sand.c`, {rate(CELLS, theirs)}"
        yield Result(work, rate(CELLS, ours), peer, theirs / ours, target)
    yield resting()


def resting() -> Result:
    rest, times, generations = program("rest"), {}, 100
    for scene in ("resting", "moving"):

        def make(scene=scene) -> Simulation:
            world = Simulation(rest, find_scene(rest, scene), seed=1, threads=1)
            world.step(3)  # a new world is all awake
            return world

        times[scene], _ = best_time(make, generations)
    ours, peer = (f"{1000 * elapsed / generations:.3g} ms a step" for elapsed in times.values())
    ratio = times["moving"] / times["resting"]
    return Result("Sand, 2048², 99% at rest", ours, f"all moving, {peer}", ratio, 20)
