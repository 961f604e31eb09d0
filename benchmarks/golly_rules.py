"""Other rules against the algorithms that Golly has for them."""

from collections.abc import Iterator
from functools import partial

from benchmarks.harness import Result, in_turns, rates, require_same, speed
from benchmarks.worlds import Golly, Stepping, population, saved, soup
from rulec.formats.rules import imported
from rulec.front.pipeline import compile_source, override
from rulec.session.simulation import Simulation

BOSCO = "R5,C0,M1,S34..58,B34..45,NM"
# Name, rule, edges, side and density of the soup, generations, Golly's algorithm, target.
CASES = [
    ("Brian's Brain", "/2/3", "infinite", 2048, 0.35, 50, "Generations", 300),
    ("Bosco's rule", BOSCO, "wrap", 1024, 0.5, 200, "Larger than Life", 4),
]


def measure() -> Iterator[Result]:
    for name, rule, edges, side, density, generations, algorithm, target in CASES:
        program, _ = override(compile_source(imported(rule)), size=(side, side), edges=edges)
        make = partial(Simulation, program, soup(side, density), threads=1)
        mine = Stepping(make, generations)
        with saved(make()) as path:
            golly = Golly(path, ["-a", algorithm], generations, side * side * generations)
            ours, theirs = in_turns(mine, golly)
        require_same("population", population(mine.world), golly.population)
        yield speed(f"{name}, {side}² soup", ours, algorithm, theirs, target, rates)
