"""Life against QuickLife and lifelib: which run the same soup on their unbounded planes."""

import sys
from collections.abc import Iterator
from functools import partial
from importlib.util import find_spec
from pathlib import Path

import numpy as np

from benchmarks.harness import HERE, PeerMissing, Result, require, require_same, run
from benchmarks.worlds import (
    TRIES,
    best_time,
    bgolly,
    population,
    program,
    rate,
    saved,
    soup,
    threads_text,
)
from rulec.runtime.simulation import Simulation

GENERATIONS = 1000
# Seconds, about as long as QuickLife's tries take. Three of ours fit in one busy spell of a host.
PATIENCE = 8
# Side of the soup, edges, engine, threads, and the target against each peer.
CASES = [
    (1024, "wrap", "bytes", 1, {"QuickLife": 0.7}),
    (2048, "infinite", "auto", 1, {"QuickLife": 2}),
    (4096, "wrap", "auto", 1, {"QuickLife": 10, "lifelib": 2.5}),
    (4096, "wrap", "auto", 2, {"QuickLife": 17, "lifelib": 4}),
]


def lifelib(path: Path) -> tuple[float, int]:
    if not (spec := find_spec("lifelib")) or not spec.origin:
        raise PeerMissing("lifelib is not installed; it comes with the extra `bench`")
    run([sys.executable, "-c", "import lifelib; lifelib.load_rules('b3s23')"])
    binary, headers = path.with_name("lifelib_tiles"), Path(spec.origin).parent
    flags = ["-O3", "-march=native", "-std=c++11", f"-I{headers}", "-o", binary]
    run([require("c++", "g++"), HERE / "lifelib_tiles.cpp", *flags])
    runs = [run([binary, path, GENERATIONS])[1].split() for _ in range(TRIES)]
    return min((float(elapsed), int(cells)) for elapsed, cells in runs)


def measure() -> Iterator[Result]:
    peers = {}
    for side, edges, engine, threads, targets in CASES:
        start, cells = soup(side, 0.35), side * side * GENERATIONS
        life, unbounded = (program("life", size=(side, side), edges=e) for e in (edges, "infinite"))
        make = partial(Simulation, life, start, engine=engine, threads=threads)
        ours, world = best_time(make, GENERATIONS, PATIENCE)
        check_against_plane(world, plane := Simulation(unbounded, start))
        for peer, target in targets.items():
            if (peer, side) not in peers:
                with saved(Simulation(unbounded, start)) as path:
                    timed = lifelib(path) if peer == "lifelib" else bgolly(path, peer, GENERATIONS)
                peers[peer, side] = timed
            theirs, their_population = peers[peer, side]
            require_same("population", population(plane), their_population)
            where = "torus" if edges == "wrap" else "soup on the plane"
            work = f"Life, {side}² {where}, `{world.engine.name}`, {threads_text(threads)}"
            against = f"{peer}, {rate(cells, theirs)}"
            yield Result(work, rate(cells, ours), against, theirs / ours, target)


def check_against_plane(world: Simulation, plane: Simulation) -> None:
    """Step the plane too. A torus equals it wherever the edges have not been felt.

    In these soups, that is all but a border of 0.35 cells a generation.
    """
    plane.step(GENERATIONS)
    border = round(0.35 * GENERATIONS)
    middle = world.window.grown(-border, -border)
    require_same(
        "the middles are equal", np.array_equal(world.read(middle), plane.read(middle)), True
    )
