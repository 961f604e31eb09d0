"""Measuring a world, for `rulec bench`."""

import time
import tracemalloc
from collections import Counter
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import dataclass

from rulec.api.launch import Launch
from rulec.backends.numba import cache
from rulec.engines.tiled.engine import TiledEngine

_LONG_ENOUGH = 0.6  # seconds
# Most worlds come to rest, and then take no time at all: a longer run would time that.
_MOST_GENERATIONS = 1 << 10


@dataclass(frozen=True)
class PassTime:
    name: str
    repeats: int  # how often it runs in a generation
    seconds: float  # its time in a generation
    awake_cells: float  # in one repeat, on average


@dataclass(frozen=True)
class Measurement:
    engine: str
    reason: str
    seed: int
    compile_seconds: float
    generations: int
    step_seconds: float
    memory: int  # bytes that the world holds after those generations
    passes: list[PassTime]  # none, if the engine does not run them one by one


def measure(launch: Launch, generations: int | None) -> Measurement:
    compiles: list[float] = []

    @contextmanager
    def timed(_: str) -> Iterator[None]:
        started = time.perf_counter()
        yield
        compiles.append(time.perf_counter() - started)

    cache.on_compile.append(timed)
    try:
        with cache.bypassed():
            simulation = launch.simulation()
            before, started, done = sum(compiles), time.perf_counter(), 0
            while done < (generations or _MOST_GENERATIONS):
                simulation.step(batch := generations or max(done, 1))
                done += batch
                # A step may move to another engine, and compile that.
                elapsed = time.perf_counter() - started - (sum(compiles) - before)
                if elapsed > _LONG_ENOUGH:
                    break
    finally:
        cache.on_compile.remove(timed)
    name, reason, seed = simulation.engine.name, simulation.reason, simulation.seed
    del simulation
    memory = _memory(launch, seed, done)
    passes = _passes(launch, seed, done) if name in ("bytes", "bits") else []
    return Measurement(name, reason, seed, sum(compiles), done, elapsed, memory, passes)


def _passes(launch: Launch, seed: int, generations: int) -> list[PassTime]:
    """Time each pass. This takes a run of its own, since reading the clock slows a small world."""
    engine, program = launch.simulation(seed).engine, launch.program
    if not isinstance(engine, TiledEngine):
        return []
    engine.time_passes()
    engine.step(generations)
    passes, repeats = [], Counter(run.number for run in program.runs)
    for number, (spent, cells) in engine.pass_times().items():
        name, runs = program.passes[number].name or "(top level)", repeats[number]
        passes.append(PassTime(name, runs, spent / generations, cells / runs / generations))
    return passes


def _memory(launch: Launch, seed: int, generations: int) -> int:
    """This takes a run of its own, since tracing is slow. Only the plane grows as it runs."""
    tracemalloc.start()
    try:
        simulation = launch.simulation(seed)
        simulation.step(generations if launch.program.edges.infinite else 0)
        finite = simulation.engine.finite
        return tracemalloc.get_traced_memory()[0] + (finite.mapped_bytes if finite else 0)
    finally:
        tracemalloc.stop()
