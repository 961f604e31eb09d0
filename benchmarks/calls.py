"""What a call from Python costs, apart from the work that it asks for."""

from collections.abc import Callable, Iterator
from itertools import cycle
from timeit import timeit

import numpy as np

import rulec
from benchmarks.harness import Result, cost, durations, in_turns, require_same
from rulec.base.files import locate

SIZE, GENERATIONS = (64, 64), 1000
ENERGY = "\nmeasure energy = 2 - 1.0 * total(count(at(0, 0), vonneumann)) / (width * height)\n"


def each(work: Callable[[], object], calls: int, units: int = 1) -> Callable[[], float]:
    """A side of a row: the seconds for one call, or for one of the units that a call does."""
    work()  # which may compile
    return lambda: timeit(work, number=calls) / calls / units


def recording(work: str, text: str) -> Result:
    recorded = rulec.loads(text).world(SIZE, seed=1, threads=1)
    stepped = recorded.copy()
    ours, theirs = in_turns(
        each(lambda: recorded.record(GENERATIONS), 10, GENERATIONS),
        each(lambda: stepped.step(GENERATIONS), 10, GENERATIONS),
    )
    require_same(work, recorded.counts(), stepped.counts())
    return cost(work, ours, "stepping", theirs, 2)


def measure() -> Iterator[Result]:
    ising = locate("ising").read_text()
    yield recording("64² Ising, recording every generation against stepping", ising)
    yield recording("The same, with its energy as a measure", ising + ENERGY)
    yield from small_calls("sand")
    yield from small_calls("sandbox")
    yield setting_params()


def setting_params() -> Result:
    """The slowest of them, in a world of the usual size."""
    params, values = rulec.load("sandbox").world(seed=1, threads=1).params, cycle([0.5, 0.75])

    def setting(name: str) -> Callable[[], float]:
        usual = params[name] or 0.1
        return each(lambda: params.update({name: usual * next(values)}), 100)

    runs = max(in_turns(*map(setting, ("gravity", "wind", "room"))), key=min)
    work, millis = "Setting a real param of `sandbox`", [1e3 * run for run in runs]
    return Result(work, durations(runs), "", min(millis), 1, " ms", at_most=True, rounds=millis)


def small_calls(rules: str) -> Iterator[Result]:
    """An empty world sleeps, so a step has no work to do."""
    world = rulec.load(rules).world(init=np.zeros(SIZE, int), threads=1)
    states = cycle(["sand", "air"])
    calls = {
        "`world.step(1)`": world.step,
        "`world.counts()`": world.counts,
        "Changing a cell": lambda: world.__setitem__((3, 4), next(states)),
    }
    for name, runs in zip(calls, in_turns(*(each(c, 10_000) for c in calls.values())), strict=True):
        work, micros = f"{name}, in an empty 64² `{rules}`", [1e6 * run for run in runs]
        yield Result(work, durations(runs), "", min(micros), 10, " µs", at_most=True, rounds=micros)
