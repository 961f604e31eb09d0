"""What falls, floats and sinks in one piece."""

import numpy as np
import pytest

from tests.physics.tanks import (
    columns,
    comes_to_rest_whole,
    falls_asleep,
    rows,
    surface,
    tank,
    total,
    within,
)


def tree():
    world = tank(60, 130)
    world[0:60, 120:130], world[28:33, 20:120] = "soil", "wood"
    world.paint(30, 15, 12, "plant")
    return world, np.s_[20:40, 85:120]


def bridge():
    world = tank(60, 130)
    world[5:55, 10:14] = world[5:9, 14:20] = world[51:55, 14:20] = "brick"
    world[0:12, 20:130] = world[48:60, 20:130] = "stone"
    return world, np.s_[0:60, 20:130]


@pytest.mark.parametrize("built", [tree, bridge])
def test_what_is_cut_off_falls_faster_and_faster_and_lands_with_its_shape(built):
    world, cut = built()
    assert falls_asleep(world)
    world[cut] = "air"
    shape, counts, drops = np.argwhere(world.mask("solid")), world.counts(), []
    for _ in range(8):
        world.step(8)
        moved = np.unique(np.argwhere(world.mask("solid")) - shape, axis=0)
        assert len(moved) == 1 and moved[0, 1] == 0
        drops.append(moved[0, 0])
    assert 0 < drops[0] < drops[1] - drops[0] < drops[2] - drops[1]
    assert comes_to_rest_whole(world, counts)
    assert rows(world, "solid").max() == (119 if built is tree else 129)


def test_what_is_put_in_mid_air_stays_there_under_a_load():
    world = tank(60, 60)
    world[10:50, 30:32] = "stone"
    world[14:20, 10:16], world[28:32, 10:14], world[40:44, 28:30] = "boulder", "sand", "lava"
    world.step(300)
    assert world.mask("stone")[30:32, 10:50].all() and rows(world, "boulder").max() == 29


@pytest.mark.parametrize(("name", "under"), [("log", 0.7), ("floe", 0.9), ("steel", 1)])
def test_a_loose_block_floats_as_deep_as_it_is_dense(name, under):
    world = tank(100, 80, room=0)
    world[0:100, 40:80], world[30:70, 18:38] = "water", name
    world.fields["heat"] = 0
    assert comes_to_rest_whole(world, world.counts())
    level = np.median([surface(world, x) for x in np.setdiff1d(range(100), columns(world, name))])
    assert (rows(world, name) >= level).mean() == pytest.approx(under, abs=0.08)
    assert level == pytest.approx(40 - 8 * under, abs=1.5)
    assert (np.ptp(rows(world, name)), np.ptp(columns(world, name))) == (19, 39)
    assert (rows(world, name).max() == 79) == (name == "steel")


def test_a_log_comes_up_from_the_bottom_and_so_does_wood_that_is_thrown_in():
    world = tank(80, 50)
    world[0:80, 25:50], world[10:30, 44:50], world[50:70, 10:13] = "water", "log", "wood"
    world.fields["vy"] = np.where(world.mask("wood"), 2, 0)
    assert comes_to_rest_whole(world, world.counts())
    assert rows(world, "log | wood").max() < 30


def test_a_steel_hull_floats_and_sinks_when_it_is_filled():
    world = tank(140, 80)
    world[0:140, 40:80], world[40:100, 16:40], world[41:99, 16:39] = "water", "steel", "air"
    assert comes_to_rest_whole(world, world.counts())
    ys, xs = np.nonzero(world.mask("steel"))
    assert ys.min() < surface(world, 0) - 5 and ys.max() > surface(world, 0) + 8
    assert world.mask("water")[: ys.max(), xs.min() : xs.max()].sum() < 58
    world[xs.min() + 1 : xs.max(), ys.min() : ys.max()] = "water"
    assert within(world, world.generation + 1000, lambda: rows(world, "steel").max() == 79)
    assert total(world, "steel") == len(ys)


def test_a_hull_sinks_under_sand_and_lets_none_through():
    world = tank(70, 60)
    world[0:70, 30:60], world[15:55, 14:30], world[16:54, 14:29] = "water", "steel", "air"
    world[16:54, 17:29] = "sand"
    assert within(world, 1500, lambda: rows(world, "steel").max() == 59)
    assert world.mask("sand")[44:59].sum() > 0.9 * total(world, "sand")


@pytest.mark.parametrize(
    ("load", "depth", "floats"), [("boulder", 3, True), ("sand", 3, True), ("boulder", 16, False)]
)
def test_a_raft_carries_a_light_load_and_sinks_under_a_heavy_one(load, depth, floats):
    world = tank(70, 60)
    world[0:70, 20:60], world[20:50, 40:48], world[29:41, 40 - depth : 40] = "water", "crate", load
    assert comes_to_rest_whole(world, world.counts())
    assert rows(world, "crate").min() < 22 if floats else rows(world, "crate").max() == 59
    assert (rows(world, load) < rows(world, "crate").min()).mean() > 0.5


def test_a_crate_comes_up_fifty_cells_in_five_seconds():
    world = tank(50, 70)
    world[0:50, 10:70], world[20:30, 60:70] = "water", "crate"
    assert within(world, 300, lambda: rows(world, "crate").min() <= 10)


def test_a_plank_that_nearly_fills_its_pool_stops_bobbing():
    world = tank(81, 40)
    world[0:81, 20:40], world[9:72, 12:16] = "water", "log"
    assert comes_to_rest_whole(world, world.counts())


def test_a_floating_log_drifts_to_neither_side():
    middles = []
    for seed in range(6):
        world = tank(100, 50, seed)
        world[0:100, 25:50], world[38:62, 10:18] = "water", "log"
        world.step(400)
        middles.append(columns(world, "log").mean() - 49.5)
    assert abs(np.mean(middles)) < 3


def test_a_ledge_stays_up_when_its_support_lies_outside_the_stepped_box():
    world = tank(160, 100)
    world[0:10, 10:100] = world[10:120, 10:16] = "stone"
    world.step(5)
    ledge = world.mask("stone")
    world.step(60, box=(50, 0, 100, 100))
    assert (world.mask("stone") == ledge).all()
    world[80:82, 10:16] = "air"
    world.step(200, box=(50, 0, 100, 100))
    assert world.mask("stone")[10:16, 50:80].all() and world.mask("stone")[94:, 82:120].all()


@pytest.mark.parametrize("box", [(0, 0, 60, 100), (50, 0, 20, 100), (0, 0, 160, 40)])
def test_the_side_of_a_stepped_box_does_not_break_a_body(box):
    world = tank(160, 100)
    world[40:80, 10:16] = world[44:48, 16:22] = "log"
    shape = np.argwhere(world.mask("log"))
    world.step(60, box=box)
    world.step(200)
    assert np.unique(np.argwhere(world.mask("log")) - shape, axis=0).tolist() == [[78, 0]]


@pytest.mark.parametrize("material", ["wood", "stone"])
def test_a_scrolling_box_does_not_take_the_end_of_a_felled_beam_for_a_crumb(material):
    world = tank(100, 60)
    world[40:80, 10:13], world[58:62, 13:60] = material, "brick"
    world.step(5)
    world[58:62, 13:60] = "air"
    world.step(3)
    shape = np.argwhere(world.mask(material))
    for width in range(38, 100):
        world.step(2, box=(0, 0, width, 60))
    world.step(100)
    assert len(np.unique(np.argwhere(world.mask(material)) - shape, axis=0)) == 1
    assert world.mask(material)[57:, 40:80].all()


def test_an_island_that_the_box_has_crossed_stays_in_mid_air():
    world = tank(160, 100)
    world[40:80, 10:16] = "stone"
    world.step(10, box=(0, 0, 60, 100))
    world.step(30)
    assert world.mask("stone")[10:16, 40:80].all()
