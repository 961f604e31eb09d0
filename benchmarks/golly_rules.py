"""Other rules against the algorithms that Golly has for them."""

from collections.abc import Iterator

from benchmarks.harness import Result, require_same
from benchmarks.worlds import best_time, bgolly, population, rate, saved, soup
from rulec.formats.rules import imported
from rulec.pipeline import compile_source, override
from rulec.runtime.simulation import Simulation

BOSCO = "R5,C0,M1,S34..58,B34..45,NM"
# Name, rule, edges, side and density of the soup, generations, Golly's algorithm, target.
CASES = [
    ("Brian's Brain", "/2/3", "infinite", 2048, 0.35, 50, "Generations", 300),
    ("Bosco's rule", BOSCO, "wrap", 1024, 0.5, 200, "Larger than Life", 4),
]


def measure() -> Iterator[Result]:
    for name, rule, edges, side, density, generations, algorithm, target in CASES:
        program, _ = override(compile_source(imported(rule)), size=(side, side), edges=edges)
        start, cells = soup(side, density), side * side * generations

        def make(program=program, start=start) -> Simulation:
            return Simulation(program, start, threads=1)

        ours, world = best_time(make, generations)
        with saved(make()) as path:
            theirs, their_population = bgolly(path, algorithm, generations, tries=1)
        require_same("population", population(world), their_population)
        peer = f"{algorithm}, {rate(cells, theirs)}"
        yield Result(f"{name}, {side}² soup", rate(cells, ours), peer, theirs / ours, target)
