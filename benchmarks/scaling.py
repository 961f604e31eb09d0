"""Time and memory as worlds grow."""

import sys
from collections.abc import Iterator
from functools import partial

from benchmarks.harness import HERE, Result, Runs, cost, in_turns, rates, run, span
from benchmarks.release import COMMIT, unpacked
from benchmarks.worlds import Stepping, program
from rulec.base.files import locate
from rulec.session.simulation import Simulation

# Rules, the side of the smaller world, generations.
GROWN = [("life", 2048, 200), ("pour", 1024, 50), ("crowd", 1024, 50)]
# Name, file and flags, size, the most bytes a cell.
WEIGHED = [
    ("Life", [HERE / "rules" / "life.rules"], (8192, 8192), 1.5),
    ("`sand`", [locate("sand")], (8192, 8192), 8),
    ("`physics`", [HERE / "rules" / "busy-physics.rules", "--init=mix"], (2048, 2048), 40),
    (
        "`crowd.rules` under `maxflow`",
        [HERE / "rules" / "crowd.rules", "--conflicts=maxflow"],
        (4096, 4096),
        16,
    ),
]
# Run from a fresh process, because a child's peak starts at the size of its parent.
PEAK = """
import resource, subprocess, sys
subprocess.run(sys.argv[1:], check=True)
peak = resource.getrusage(resource.RUSAGE_CHILDREN).ru_maxrss
print(peak if sys.platform == "darwin" else 1024 * peak)
"""


def peak_memory(arguments: list[object], size: tuple[int, int]) -> int:
    command = [sys.executable, "-m", "rulec", "run", *arguments, "--size={}x{}".format(*size)]
    return int(run([sys.executable, "-c", PEAK, *command, "-m", 5, "--format", "none"])[1])


def mebibytes(runs: Runs) -> str:
    return span([each / 2**20 for each in runs], " MiB")


def time_a_cell(name: str, side: int, generations: int) -> Result:
    sides = side, round(side * 10**0.5)
    makers = [partial(Simulation, program(name, size=(n, n)), seed=1, threads=1) for n in sides]
    small, large = in_turns(*(Stepping(make, generations) for make in makers))
    work = f"Time a cell, `{name}.rules` at {sides[1]}²"
    return cost(work, large, f"at {side}²", small, 1.5, rates)


def memory(name: str, arguments: list[object], size: tuple[int, int], most: float) -> Result:
    sides = [partial(peak_memory, arguments, each) for each in ((64, 64), size)]
    for side in sides:
        side()  # so that no round holds the compiler
    small, large = in_turns(*sides)
    cells = size[0] * size[1]
    rounds = [(b - a) / cells for a, b in zip(small, large, strict=True)]
    work, peer = "Peak memory, {}, {}x{}".format(name, *size), f"at 64x64, {mebibytes(small)}"
    best = (min(large) - min(small)) / cells
    return Result(work, mebibytes(large), peer, best, most, " B/cell", True, rounds)


def measure() -> Iterator[Result]:
    yield from (time_a_cell(*case) for case in GROWN)
    yield from (memory(*case) for case in WEIGHED)
    yield memory(f"the `physics` of {COMMIT}", [unpacked(), "--init=mix"], (2048, 2048), 40)
