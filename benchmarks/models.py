"""Bundled models against stencil compilers, and against NumPy as a modeller would write it."""

from collections.abc import Iterator
from functools import partial

import numpy as np

from benchmarks import stencils
from benchmarks.harness import Result, in_turns, rates, require_close, seconds, speed
from benchmarks.worlds import Stepping
from rulec.base.files import locate
from rulec.front.pipeline import compile_source, override
from rulec.session.simulation import Simulation
from rulec.session.start import Start
from rulec.world.grid import Block


def stepping(
    name: str, generations: int, cells: np.ndarray, *values: np.ndarray, **params: object
) -> Stepping:
    """The bundled ruleset, from these cells and quantities."""
    rules = compile_source(locate(name).read_bytes(), name, {k: str(v) for k, v in params.items()})
    rules, _ = override(rules, size=cells.shape[::-1])
    start = Start([Block(0, 0, cells.astype(np.uint8), values)])
    return Stepping(partial(Simulation, rules, start, seed=1, threads=1), generations)


def against_numpy(work: str, mine: Stepping, model, target: float) -> tuple[Result, object]:
    """The row, and what the model returned."""
    ends = []

    def side() -> float:
        return seconds(lambda: ends.append(model(mine.generations))) / mine.updates

    ours, theirs = in_turns(mine, side)
    return speed(work, ours, "NumPy", theirs, target, rates), ends[-1]


def gray_scott(side: int = 1024, generations: int = 400) -> Result:
    # Splashes all over, so that no tile sleeps and no number gets small enough to be slow.
    splashes = np.random.default_rng(1).random((side // 16, side // 16)) < 0.5
    splashes = splashes.repeat(16, 0).repeat(16, 1)
    start = [np.where(splashes, *pair).astype(np.float32) for pair in ((0.5, 1), (0.25, 0.01))]
    params = {"feed": stencils.FEED, "kill": stencils.KILL}
    mine = stepping("gray-scott", generations, np.zeros((side, side)), *start, **params)
    dishes = {"Halide": stencils.in_halide(side), "pystencils": stencils.in_pystencils(side)}

    def peer(dish: stencils.Dish) -> float:
        for layer, values in zip(dish.layers, start, strict=True):
            layer[:] = values
        return seconds(lambda: dish.step(generations)) / mine.updates

    ours, *theirs = in_turns(mine, *(partial(peer, dish) for dish in dishes.values()))
    for name, dish in dishes.items():
        difference = np.abs(np.subtract(mine.world.read_block().values, dish.layers)).max()
        require_close(f"the largest difference from {name}", difference, 0, 1e-3)
    name, runs = min(zip(dishes, theirs, strict=True), key=lambda each: min(each[1]))
    return speed(f"`gray-scott`, {side}²", ours, name, runs, 1.25, rates)


def potts(side: int = 512, generations: int = 100, q: int = 3, heat: float = 1.2) -> Result:
    start = np.random.default_rng(1).integers(q, size=(side, side), dtype=np.uint8)
    black = np.indices(start.shape).sum(0) % 2 == 0
    chances = np.exp(np.arange(-4, 5) / heat).astype(np.float32)  # by the gain in like neighbours

    def around(spins: np.ndarray) -> list[np.ndarray]:
        return [np.roll(spins, way, axis) for way in (-1, 1) for axis in (0, 1)]

    def model(generations: int) -> np.ndarray:
        rng, spins = np.random.default_rng(2), start
        for _ in range(generations):
            for turn in (black, ~black):
                other = rng.integers(q, size=spins.shape, dtype=np.uint8)
                gain = sum((n == other).astype(np.int8) - (n == spins) for n in around(spins))
                lucky = rng.random(spins.shape, np.float32) < chances[gain + 4]
                spins = np.where(turn & lucky, other, spins)
        return spins

    mine = stepping("potts", generations, start, q=q, T=heat)
    result, spins = against_numpy(f"`potts`, {side}²", mine, model, 10)
    alike = (np.mean(around(each) == each) for each in (mine.world.read(), spins))
    require_close("the share of like neighbours", *alike, 0.005)
    return result


def lenia(side: int = 512, generations: int = 20, radius: int = 13) -> Result:
    mu, sigma, pace = 0.15, 0.016, 10.0
    start = np.random.default_rng(1).random((side, side), np.float32) * np.float32(2 * mu)
    offsets = np.fft.fftfreq(side, 1 / side)
    r = np.hypot(*np.meshgrid(offsets, offsets)) / radius
    weights = np.exp(4 - 1 / np.maximum(r * (1 - r), 1e-9))
    ring = np.fft.rfft2((weights / weights.sum()).astype(np.float32))

    def model(generations: int) -> np.ndarray:
        a = start
        for _ in range(generations):
            mean = np.fft.irfft2(np.fft.rfft2(a) * ring)
            growth = 2 * np.exp(-((mean - mu) ** 2) / (2 * sigma**2)) - 1
            a = np.clip(a + growth / pace, 0, 1)
        return a

    params = {"R": radius, "T": pace, "mu": mu, "sigma": sigma}
    mine = stepping("lenia", generations, np.zeros((side, side)), start, **params)
    result, a = against_numpy(f"`lenia`, {side}²", mine, model, 1)
    difference = np.abs(mine.world.read_block().values[0] - a).mean()
    require_close("the mean difference", difference, 0, a.mean() / 100)
    return result


def highway(side: int = 1024, generations: int = 200, limit: int = 5) -> Result:
    """NumPy keeps a list of the cars on each road, so it does no work for the empty cells."""
    roads = np.random.default_rng(1).permuted(np.indices((side, side))[1] < side // 5, axis=1)
    start = roads.nonzero()[1].reshape(side, -1)

    def model(generations: int) -> np.ndarray:
        rng, places, speeds = np.random.default_rng(2), start, np.zeros_like(start)
        for _ in range(generations):
            gaps = (np.roll(places, -1, axis=1) - places - 1) % side
            speeds = np.minimum(np.minimum(speeds + 1, limit), gaps)
            speeds = np.maximum(speeds - (rng.random(speeds.shape) < 0.5), 0)
            places = (places + speeds) % side
        return speeds

    mine = stepping("highway", generations, roads, limit=limit, dawdle="50%")
    result, speeds = against_numpy(f"`highway`, {side}², a fifth full", mine, model, 10)
    our_mean = mine.world.read_block().values[0].sum() / speeds.size
    require_close("the mean speed", our_mean, speeds.mean(), 0.03)
    return result


def measure() -> Iterator[Result]:
    yield from (model() for model in (gray_scott, potts, lenia, highway))
