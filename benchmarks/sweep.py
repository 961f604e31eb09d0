"""A sweep of a minute on one local worker, and the same on two, start-up included."""

import sys
from math import ceil

import rulec
from benchmarks.harness import PeerMissing, Result, in_turns, require_same, run, seconds, speed
from rulec.engines.tiled.threads import usable_cores

SECONDS = 60

_SIDE, _GENERATIONS = 256, 1000
_GROWTH = ("1%", "2%", "3%", "4%")


def _seconds_a_seed() -> float:
    """Also compiles the rules, so that neither side pays for that."""
    total = 0.0
    for growth in _GROWTH:
        rules = rulec.load("forest-fire", {"growth": growth})
        world = rules.world((_SIDE, _SIDE), seed=0, threads=1)
        total += min(seconds(lambda world=world: world.step(_GENERATIONS)) for _ in range(3))
    return total


def measure() -> list[Result]:
    if usable_cores() < 2:
        raise PeerMissing("two workers need two cores, and this machine has one")
    seeds = ceil(SECONDS / _seconds_a_seed())
    command = [sys.executable, "-m", "rulec", "sweep", "forest-fire", "--size", f"{_SIDE}x{_SIDE}"]
    command += ["-D", f"growth={','.join(_GROWTH)}", "--seeds", str(seeds)]
    command += ["--generations", str(_GENERATIONS)]
    outputs = set()

    def sweep(workers: int) -> float:
        elapsed, output = run([*command, "--workers", workers])
        outputs.add(output)
        return elapsed

    alone, paired = in_turns(lambda: sweep(1), lambda: sweep(2))
    require_same("kinds of output from two workers and from one", len(outputs), 1)
    work = f"sweep of {seeds * len(_GROWTH):,} forest fires, {_SIDE}², two workers"
    return [speed(work, paired, "one worker", alone, 1.7)]
