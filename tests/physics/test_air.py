"""Air that flows, and air that is shut in."""

import numpy as np

from tests.physics.tanks import (
    columns,
    comes_to_rest_whole,
    falls_asleep,
    rows,
    set_heat,
    surface,
    tank,
    total,
    within,
)


def boiler(wall):
    world = tank(60, 80)
    world[10:50, 40:80], world[12:48, 42:76] = wall, "air"
    world[12:48, 62:76], world[12:48, 76:80] = "water", "heater"
    return world


def test_a_sealed_glass_boiler_bursts_and_a_metal_one_holds():
    for wall, bursts in (("glass", True), ("metal", False)):
        world = boiler(wall)
        world.step(120)
        assert (rows(world, "steam").min() < 35) == bursts
        assert (np.ptp(columns(world, wall)) > 39) == bursts


def test_steam_lifts_a_loose_piston():
    world = boiler("metal")
    world[12:48, 40:42], world[12:48, 56:60] = "air", "steel"
    world[10:12, 0:40] = world[48:50, 0:40] = "metal"
    assert within(world, 150, lambda: rows(world, "steel").max() < 30, every=2)
    assert np.ptp(rows(world, "steel")) == 3


def test_an_upturned_glass_keeps_its_air():
    world = tank(60, 70)
    world[0:60, 15:70], world[15:45, 30:60], world[17:43, 32:60] = "water", "glass", "air"
    assert comes_to_rest_whole(world, world.counts())
    assert 0.75 < world.mask("air")[32:60, 17:43].mean() < 0.95


def test_a_small_pocket_of_air_comes_to_rest():
    world = tank(61, 61)
    world[0:61, 11:61], world[20:37, 25:46], world[21:36, 26:46] = "water", "glass", "air"
    assert falls_asleep(world, 1500) and world.mask("air")[26:38, 21:36].all()


def test_a_piston_rests_on_the_water_below_it():
    world = tank(24, 40)
    world[0:24, 0:40], world[2:22, 0:30], world[2:22, 30:38] = "metal", "air", "water"
    world[2:22, 22:26] = "steel"
    assert comes_to_rest_whole(world, world.counts())
    assert rows(world, "steel").max() == 29


def test_a_primed_siphon_runs_until_the_levels_meet():
    world = tank(60, 70)
    world[0:30, 20:70], world[30:60, 55:70] = "water", "water"
    world[20:40, 8:64], world[22:38, 10:64], world[28:32, 16:70] = "glass", "water", "glass"
    assert comes_to_rest_whole(world, world.counts())
    assert abs(surface(world, 10) - surface(world, 50)) <= 4


def test_a_fire_under_a_chimney_draws_air_in_below():
    world = tank(80, 110)
    world[27:30, 20:98] = world[50:53, 20:98] = "brick"
    world[34:46, 102:110] = "wood"
    set_heat(world, "wood", 900)
    world.step(250)
    across, down = world.fields["draught_x"], world.fields["draught_y"]
    assert across[98:, 28].mean() > 300 and across[98:, 51].mean() < -300
    assert down[60, 30:50].mean() < -600
    assert falls_asleep(world, 8000)


def test_a_fire_in_a_sealed_box_goes_out_with_wood_left():
    for lid, chokes in (("brick", True), ("air", False)):
        world = tank(44, 60)
        world[2:42, 20:60], world[4:40, 22:58], world[4:40, 20:22] = "brick", "air", lid
        world[12:32, 50:58] = "wood"
        set_heat(world, "wood", 900)
        assert within(world, 20, lambda: total(world, "fire") > 10)  # noqa: B023
        assert within(world, 4000, lambda: total(world, "gas") == 0, every=50)  # noqa: B023
        assert (total(world, "wood") > 100) == chokes


def swirl(world):
    across, down = world.fields["draught_x"], world.fields["draught_y"]
    return np.gradient(down, axis=1) - np.gradient(across, axis=0)


def test_smoke_rises_from_a_fire_as_a_plume_that_rolls_over_on_both_sides():
    world = tank(120, 120)
    world[52:68, 112:120] = "wood"
    set_heat(world, "wood", 900)
    world.step(500)
    haze = world.fields["haze"]
    assert haze[60:90, 40:80].sum() > 0.7 * haze[60:90].sum() and haze[:50].sum() > 0
    assert swirl(world)[30:90, 30:60].mean() < 0 < swirl(world)[30:90, 60:90].mean()


def test_smoke_from_a_fan_swings_from_side_to_side_behind_a_post():
    world = tank(240, 90)
    world[16:220, 8:10] = world[16:220, 80:82] = "brick"
    world[16:18, 10:80], world[44, 40], world[44, 48] = "fan", "censer", "censer"
    world.paint(64, 44, 6, "stone")
    world.step(700)
    sways = []
    for _ in range(40):
        world.step(10)
        sways.append(world.fields["draught_y"][44, 100])
    assert min(sways) < -500 and max(sways) > 500
    assert world.fields["haze"][10:80, 110:].sum() > 0
