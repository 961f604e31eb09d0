"""Models against NumPy versions that are written from their equations, and share no code."""

from pathlib import Path

import numpy as np
import pytest

from rulec.base.files import bundled_rulesets
from rulec.front.pipeline import compile_source
from rulec.session.measures import measures
from rulec.session.simulation import Simulation
from rulec.session.start import Start
from rulec.world.grid import Block
from tests.engines.agreement import assert_same_world

FILES = {**bundled_rulesets(), "liquid": Path(__file__).parent.parent / "examples/liquid.rules"}

on_both = pytest.mark.parametrize("engine", ["reference", "bytes"])


def example(name, **params):
    text = FILES[name].read_text("utf-8")
    return compile_source(text, defines={name: str(value) for name, value in params.items()})


def started(program, engine, cells, *values):
    start = Start([Block(0, 0, cells.astype(np.uint8), values)], size=cells.shape[::-1])
    return Simulation(program, start, seed=1, engine=engine)


def laplacian(a):
    return np.roll(a, 1, 0) + np.roll(a, -1, 0) + np.roll(a, 1, 1) + np.roll(a, -1, 1) - 4 * a


@on_both
def test_gray_scott_follows_its_equations(engine):
    u, v = np.ones((40, 56)), np.zeros((40, 56))
    u[:9, 20:32], v[:9, 20:32] = 0.5, 0.25  # against a seam
    world = started(example("gray-scott"), engine, 0 * u, u, v)
    world.step(400)
    for _ in range(400):
        reaction = u * v**2
        du = 0.16 * laplacian(u) - reaction + 0.037 * (1 - u)
        dv = 0.08 * laplacian(v) + reaction - (0.037 + 0.060) * v
        u, v = u + du, v + dv
    assert v.max() > 0.3 and v[-1].max() > 0.1
    np.testing.assert_allclose(world.read_block().values, (u, v), atol=5e-5)


BAR = """
edges wall
field heat in 0.0..1000.0
state air black
state metal gray
pass conduct { send heat to (1, 0) mirror: (heat - heat(1, 0)) / 4 }
"""


@on_both
def test_heat_in_an_insulated_bar_follows_its_fourier_series(engine):
    length, steps = 50, 300
    waves = np.cos(np.pi * np.outer(np.arange(length), np.arange(length) + 0.5) / length)
    heat = np.where(np.arange(length) < 15, 400.0, 20.0)
    world = started(compile_source(BAR), engine, np.ones((1, length)), heat[None])
    world.step(steps)
    # With a diffusivity of 1/4, a step scales the k-th cosine by cos(k pi / 2L) squared.
    decay = np.cos(np.pi * np.arange(length) / (2 * length)) ** (2 * steps)
    amplitudes = waves @ heat / (waves**2).sum(axis=1)
    np.testing.assert_allclose(
        world.read_block().values[0][0], amplitudes * decay @ waves, atol=2e-3
    )


def nagel_schreckenberg(places, speeds, length, dawdling):
    gaps = (np.roll(places, -1, -1) - places - 1) % length
    speeds = np.maximum(np.minimum(np.minimum(speeds + 1, 5), gaps) - dawdling, 0)
    return (places + speeds) % length, speeds


def roads(count, length, cars):
    rng = np.random.default_rng(3)
    places = np.sort([rng.choice(length, cars, replace=False) for _ in range(count)])
    return places, np.zeros_like(places)


def as_cells(places, speeds, length):
    planes = np.zeros((2, len(places), length), np.uint8)
    np.put_along_axis(planes[0], places, 1, 1)
    np.put_along_axis(planes[1], places, speeds, 1)
    return planes


@on_both
@pytest.mark.parametrize("dawdle", [0, 100])
def test_traffic_without_chance_is_the_same_car_for_car(engine, dawdle):
    places, _ = roads(6, 90, 20)
    speeds = np.full_like(places, 4)
    world = started(example("highway", dawdle=f"{dawdle}%"), engine, *as_cells(places, speeds, 90))
    for _ in range(30):
        world.step()
        places, speeds = nagel_schreckenberg(places, speeds, 90, dawdle // 100)
        np.testing.assert_array_equal(world.read_block().planes, as_cells(places, speeds, 90))


@on_both
@pytest.mark.parametrize("cars", [15, 60])
def test_traffic_with_chance_has_the_same_flow(engine, cars):
    places, speeds = roads(30, 200, cars)
    world = started(example("highway"), engine, *as_cells(places, speeds, 200))
    rng, flows = np.random.default_rng(4), []
    for _ in range(200):
        world.step()
        places, speeds = nagel_schreckenberg(places, speeds, 200, rng.random(places.shape) < 0.5)
        flows.append((measures(world)["flow"], speeds.sum() / (30 * 200)))
    ours, theirs = np.mean(flows[50:], axis=0)
    assert ours == pytest.approx(theirs, rel=0.03)


MODELS = "clusters gray-scott highway lattice-gas lenia potts schelling turmite wator wildfire"


@pytest.mark.parametrize("name", ["liquid", *MODELS.split()])
def test_an_example_runs_alike_on_both_engines(name):
    program = example(name)
    compiled, reference = (Simulation(program, seed=2, engine=e) for e in ("bytes", "reference"))
    before = reference.read_block()
    for world in (compiled, reference):
        world.step(3)
    assert_same_world(compiled, reference)
    assert measures(compiled) == measures(reference)
    assert not all(map(np.array_equal, before.planes, reference.read_block().planes))
