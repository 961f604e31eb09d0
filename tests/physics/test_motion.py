"""How liquids and grains move: the experiments that docs/physics.md promises."""

import numpy as np
import pytest

from tests.physics.tanks import (
    columns,
    comes_to_rest_whole,
    falls_asleep,
    rows,
    tank,
    total,
    within,
)

each_seed = pytest.mark.parametrize("seed", [1, 2])


@pytest.mark.parametrize("mirrored", [False, True])
def test_a_dam_runs_to_the_far_wall_sloshes_back_and_levels(mirrored):
    world = tank(200, 100)
    world[slice(150, 200) if mirrored else slice(0, 50), 20:100] = "water"
    counts = world.counts()

    def depths():
        return world.mask("water").sum(axis=0)[:: -1 if mirrored else 1]

    def share_near():
        return depths()[:100].sum() / counts["water"]

    assert within(world, 150, lambda: depths()[-1] >= 5)
    assert within(world, 350, lambda: share_near() < 0.42)
    assert within(world, 600, lambda: share_near() > 0.53)
    world.step(1500 - world.generation)
    assert np.ptp(depths()) <= 2
    assert np.ptp(world.mask("water").argmax(axis=0)) <= 2
    assert comes_to_rest_whole(world, counts)


@each_seed
def test_a_u_tube_levels(seed):
    world = tank(50, 100, seed)
    world[15:35, 0:90] = "glass"
    world[0:15, 10:90] = world[0:50, 90:100] = "water"
    counts = world.counts()
    world.step(1000)
    surface = world.mask("water").argmax(axis=0)
    assert abs(surface[:15].mean() - surface[35:].mean()) <= 2
    assert abs(surface[35:].mean() - 50) <= 2
    assert comes_to_rest_whole(world, counts)


@each_seed
def test_a_hole_in_a_tank_makes_a_jet(seed):
    world = tank(160, 100, seed)
    world[40:42, 0:100] = "glass"
    world[0:40, 8:100] = "water"
    world[40:42, 58:61] = "air"
    counts = world.counts()
    world.step(60)
    reaches = []
    for _ in range(60):
        world.step()
        landing = world.mask("water") & (world.fields["vy"] > 1.5)
        reaches += list(np.nonzero(landing[92:97, 42:])[1])
    assert len(reaches) > 100
    assert np.percentile(reaches, 10) >= 25
    assert comes_to_rest_whole(world, counts)


@each_seed
def test_a_grain_speeds_up_and_lands_on_a_thin_floor(seed):
    world = tank(64, 420, seed)
    world[0:64, 401] = "glass"
    world[32, 0] = "sand"
    counts, depths = world.counts(), [0]
    for _ in range(130):
        world.step()
        depths.append(rows(world, "sand").item())
    assert depths[15] < depths[30] - depths[15] < depths[60] - depths[45]
    assert depths[-1] == max(depths) == 400
    assert comes_to_rest_whole(world, counts)


@pytest.mark.parametrize("name", ["sand", "water"])
def test_nothing_passes_a_floor_one_cell_thick(name):
    world = tank(40, 200)
    world[0:40, 180] = "glass"
    world[5:35, 0:30] = name
    world.step(300)
    assert total(world, name) == 900
    assert rows(world, name).max() == 179


@each_seed
def test_sand_water_and_oil_settle_in_three_layers(seed):
    world, names = tank(60, 100, seed), ("sand", "water", "oil")
    shaken = np.random.default_rng(seed).permutation(np.repeat(names, 1500))
    world[0:60, 25:100] = shaken.reshape(75, 60)
    counts = world.counts()
    world.step(2000)
    for name, top in zip(names, (75, 50, 25), strict=True):
        in_place = world.mask(name)[top : top + 25].sum()
        assert in_place >= 0.98 * 1500, name
    assert comes_to_rest_whole(world, counts)


@pytest.mark.parametrize("name", ["sand", "water", "smoke"])
def test_nothing_drifts_to_one_side(name):
    middles = []
    for seed in range(6):
        world = tank(128, 64, seed)
        world[54:74, 20:50] = name
        world.step(70)
        middles.append(columns(world, name).mean() - 63.5)
    assert abs(np.mean(middles)) < 1


def test_sand_heaps_up_where_honey_creeps_and_water_runs():
    widths = []
    for name in ("sand", "honey", "water"):
        world = tank(200, 40)
        world[90:110, 10:40] = name
        world.step(90)
        widths.append(np.ptp(columns(world, name)))
        if name == "sand":
            assert falls_asleep(world) and rows(world, name).min() < 25
    assert max(widths[:2]) < 100 < 190 < widths[2]


def test_still_water_wakes_when_its_wall_is_taken_away():
    world = tank(100, 40)
    world[30:32, 0:40] = "glass"
    world[0:30, 10:40] = "water"
    assert falls_asleep(world)
    world[30:32, 0:40] = "air"
    world.step(600)
    assert abs(columns(world, "water").mean() - 49.5) < 3


def test_without_gravity_nothing_falls():
    world = tank(60, 60, gravity=0)
    world[10:20, 10:20], world[40:50, 10:20] = "water", "sand"
    world.step(60)
    assert rows(world, "water").mean() < 20
    assert rows(world, "sand").mean() < 20


@pytest.mark.parametrize("wind", [-1, 1])
def test_wind_carries_smoke_as_it_rises(wind):
    world = tank(200, 100, wind=wind)
    world[95:105, 85:95] = "smoke"
    world.step(60)
    assert wind * (columns(world, "smoke").mean() - 100) > 25
    assert rows(world, "smoke").mean() < 75


def test_a_still_pool_stays_still():
    world = tank(60, 50)
    world[0:60, 20:50] = "water"
    assert not within(world, 300, lambda: rows(world, "water").min() < 20, every=5)


def test_a_wide_lake_comes_to_rest():
    world = tank(612, 200)
    world[0:201, 0:200] = "water"
    assert comes_to_rest_whole(world, world.counts())
    assert np.ptp(world.mask("water").sum(axis=0)) <= 4


def test_oil_spreads_evenly_over_water():
    world = tank(200, 70)
    world[0:200, 40:70], world[0:40, 10:40] = "water", "oil"
    world.step(1600)
    depths = world.mask("oil").sum(axis=0).reshape(10, 20).mean(axis=1)
    assert np.ptp(depths) < 3


def test_a_sandcastle_stands_under_calm_water():
    world = tank(80, 50)
    y, x = np.indices((50, 80))
    world[0:80, 10:50], world[y > 30 + abs(x - 40)] = "water", "sand"
    assert falls_asleep(world) and rows(world, "sand").min() <= 35
