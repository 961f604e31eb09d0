"""Life against QuickLife and lifelib: all on the unbounded plane, from the same soup."""

import sys
from collections.abc import Iterator
from importlib.util import find_spec
from pathlib import Path

from benchmarks.harness import HERE, PeerMissing, Result, require, require_same, run
from benchmarks.worlds import TRIES, best_time, bgolly, population, program, rate, saved, soup
from rulec.runtime.simulation import Simulation

GENERATIONS = 1000
# Side of the soup, engine, threads, and the target against each peer.
CASES = [
    (1024, "bytes", 1, {"QuickLife": 0.7}),
    (2048, "auto", 1, {"QuickLife": 2}),
    (4096, "auto", 1, {"QuickLife": 10, "lifelib": 2.5}),
    (4096, "auto", 2, {"QuickLife": 17, "lifelib": 4}),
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
    life, peers = program("life", edges="infinite"), {}
    for side, engine, threads, targets in CASES:
        start, cells = soup(side, 0.35), side * side * GENERATIONS

        def make(start=start, engine=engine, threads=threads) -> Simulation:
            return Simulation(life, start, engine=engine, threads=threads)

        ours, world = best_time(make, GENERATIONS)
        for peer, target in targets.items():
            if (peer, side) not in peers:
                with saved(make()) as path:
                    timed = lifelib(path) if peer == "lifelib" else bgolly(path, peer, GENERATIONS)
                peers[peer, side] = timed
            theirs, their_population = peers[peer, side]
            require_same("population", population(world), their_population)
            work = (
                f"Life, {side}² soup, `{world.engine.name}`, {threads} thread{'s' * (threads > 1)}"
            )
            yield Result(
                work, rate(cells, ours), f"{peer}, {rate(cells, theirs)}", theirs / ours, target
            )
