"""Life against QuickLife and lifelib: which run the same soup on their unbounded planes."""

import sys
from collections.abc import Iterator
from functools import partial
from importlib.util import find_spec
from pathlib import Path

import numpy as np

from benchmarks.harness import (
    HERE,
    PeerMissing,
    Result,
    in_turns,
    rates,
    require,
    require_same,
    run,
    speed,
)
from benchmarks.worlds import Golly, Stepping, population, program, saved, soup, threads_text
from rulec.session.simulation import Simulation

GENERATIONS = 1000
# By the side of the soup: edges, engine, threads, and the target against each peer.
CASES = {
    1024: [("wrap", "bytes", 1, {"QuickLife": 0.7})],
    2048: [("infinite", "auto", 1, {"QuickLife": 2})],
    4096: [
        ("wrap", "auto", 1, {"QuickLife": 15, "lifelib": 2.5}),
        ("wrap", "auto", 2, {"QuickLife": 17, "lifelib": 4}),
    ],
}


class Lifelib:
    def __init__(self, path: Path, updates: int) -> None:
        if not (spec := find_spec("lifelib")) or not spec.origin:
            raise PeerMissing("lifelib is not installed; it comes with the extra `bench`")
        run([sys.executable, "-c", "import lifelib; lifelib.load_rules('b3s23')"])
        binary, headers = path.with_name("lifelib_tiles"), Path(spec.origin).parent
        flags = ["-O3", "-march=native", "-std=c++11", f"-I{headers}", "-o", binary]
        run([require("c++", "g++"), HERE / "lifelib_tiles.cpp", *flags])
        self._command, self._updates = [binary, path, GENERATIONS], updates

    def __call__(self) -> float:
        elapsed, cells = run(self._command)[1].split()
        self.population = int(cells)
        return float(elapsed) / self._updates


def measure() -> Iterator[Result]:
    for side, cases in CASES.items():
        start, updates = soup(side, 0.35), side * side * GENERATIONS
        plane = Simulation(program("life", size=(side, side), edges="infinite"), start)
        ours = []
        for edges, engine, threads, _ in cases:
            life = program("life", size=(side, side), edges=edges)
            make = partial(Simulation, life, start, engine=engine, threads=threads)
            ours.append(Stepping(make, GENERATIONS))
        with saved(plane) as path:
            peers = {"QuickLife": Golly(path, ["-a", "QuickLife"], GENERATIONS, updates)}
            if any("lifelib" in targets for *_, targets in cases):
                peers["lifelib"] = Lifelib(path, updates)
            sides = [*ours, *peers.values()]
            runs = dict(zip(sides, in_turns(*sides), strict=True))
        plane.step(GENERATIONS)
        for peer in peers.values():
            require_same("population", population(plane), peer.population)
        for mine, (edges, _, threads, targets) in zip(ours, cases, strict=True):
            check_against_plane(mine.world, plane)
            where = "torus" if edges == "wrap" else "soup on the plane"
            work = f"Life, {side}² {where}, `{mine.world.engine.name}`, {threads_text(threads)}"
            for name, target in targets.items():
                yield speed(work, runs[mine], name, runs[peers[name]], target, rates)
            if threads > 1:
                yield speed(work, runs[mine], "1 thread", runs[ours[0]], 1.7, rates)


def check_against_plane(world: Simulation, plane: Simulation) -> None:
    """A torus equals the plane wherever the edges have not been felt.

    In these soups, that is all but a border of 0.35 cells a generation.
    """
    border = round(0.35 * GENERATIONS)
    middle = world.window.grown(-border, -border)
    require_same(
        "the middles are equal", np.array_equal(world.read(middle), plane.read(middle)), True
    )
