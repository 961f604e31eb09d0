"""What the materials do to each other."""

import numpy as np
import pytest

import rulec
from tests.commands import ROOT
from tests.physics.tanks import columns, falls_asleep, rows, sandbox, set_heat, tank, total, within

PROMISED = "air stone metal glass wood ice sand gunpowder salt water oil lava acid steam smoke fire"


def test_there_are_many_materials_each_in_one_class():
    states, classes = sandbox().states, sandbox().classes
    assert len(states) >= 40 and set(PROMISED.split()) <= set(states)
    members = [name for kind in ("solid", "powder", "liquid", "gas") for name in classes[kind]]
    assert sorted([*members, "air"]) == sorted(states)


@pytest.mark.parametrize(
    ("block", "words"),
    [("density = 5", "must be `in` one of"), ("like water; in powder", "only one of")],
)
def test_a_material_in_no_class_or_in_two_is_refused(block, words):
    with pytest.raises(rulec.RulesError, match=words) as caught:
        rulec.loads(f"use physics\nstate goo green {{ {block} }}")
    assert [(each.code, each.line) for each in caught.value.diagnostics] == [("forbidden", 2)]


def test_the_manual_lists_the_members_of_each_class():
    page = (ROOT / "docs/physics.md").read_text("utf-8")
    for kind in ("solid", "powder", "liquid", "gas"):
        names = dict.fromkeys(f"`{name.partition('[')[0]}`" for name in sandbox().classes[kind])
        assert f"| `{kind}` | {' '.join(names)} |" in page


def test_a_new_material_is_one_line():
    rules = rulec.loads("use physics\nstate mercury 'q' silver { like water; density = 13500 }")
    start = np.array([["mercury"] * 4, ["water"] * 4, ["sand"] * 4])
    world = rules.world(init=start, seed=1, engine="reference")
    assert within(world, 60, lambda: world.mask("mercury")[2].all(), every=2)
    red, _, blue = world.rgb()[2, 0].tolist()
    assert red == blue
    set_heat(world, "mercury", 900)
    world.step(3)
    assert world.fields["heat"][world.mask("sand")].min() > 25


def test_values_from_a_table_of_real_materials_keep_the_world_calm():
    rules = rulec.loads(
        "use physics\n"
        "state sterling silver { like copper; conductivity = 429; resistance = 0 }\n"
        "state tar black { in liquid; viscosity = 30000 }"
    )
    start = [["battery"] + ["sterling"] * 5] * 3 + [["bedrock"] * 6] + [["air"] * 6] * 3
    world = rules.world(init=start + [["tar"] * 6] * 4, seed=1, engine="reference")
    world.fields["heat"] = np.where(np.indices((11, 6)).sum(axis=0) == 4, 200, 20)
    for _ in range(8):
        world.step()
        assert np.ptp(world.fields["heat"]) <= 180
        assert np.abs(world.fields["vy"]).max() < 0.5
    assert world.fields["voltage"][1].tolist() == [1000, 999, 998, 997, 996, 995]


def test_the_far_end_of_a_metal_bar_warms_long_before_wood_or_glass():
    world, bars = tank(31, 30), {"metal": 2, "wood": 12, "glass": 22}
    for name, y in bars.items():
        world[0:30, y : y + 4] = name
    counts, hot_end = world.counts(), np.arange(31) < 2
    for _ in range(200):
        world.fields["heat"] = np.where(hot_end, 250, world.fields["heat"])
        world.step(5)
    rises = {name: world.fields["heat"][y + 1, 29] - 20 for name, y in bars.items()}
    assert rises["metal"] > 30
    assert max(rises["wood"], rises["glass"]) < 1
    assert falls_asleep(world, 40_000) and world.counts() == counts


@pytest.mark.parametrize(
    ("name", "heat", "result"),
    [
        ("ice", 60, "water"),
        ("water", 200, "steam"),
        ("steam", 40, "water"),
        ("water", -60, "ice"),
        ("sand", 1400, "lava"),
        ("stone", 1600, "lava"),
        ("lava", 500, "stone"),
        ("metal", 1800, "molten_metal"),
        ("molten_glass", 500, "glass"),
    ],
)
def test_heat_turns_one_material_into_another(name, heat, result):
    world = tank(10, 10)
    world[0:10, 0:10] = name
    set_heat(world, name, heat)
    assert within(world, 150, lambda: total(world, result) >= 95, every=1)


def test_lava_in_water_makes_stone_sand_and_steam():
    world = tank(40, 80)
    world[0:40, 60:80], world[15:25, 45:55] = "water", "lava"
    assert within(world, 200, lambda: total(world, "steam") > 20)
    assert within(world, 900, lambda: total(world, "lava") == 0)
    assert total(world, "stone") + total(world, "sand") == 100
    assert total(world, "stone") > 0 and total(world, "sand") > 0


@pytest.mark.parametrize("name", ["wood", "oil", "plant", "sawdust"])
def test_a_fuel_burns_out_but_only_once_it_is_lit(name):
    world = tank(30, 60)
    world[0:30, 54:60] = name
    assert falls_asleep(world) and total(world, name) == 180
    world[0:4, 53] = "lava"
    lit = world.generation
    assert within(world, lit + 300, lambda: total(world, "fire") > 10 and total(world, "smoke") > 0)
    assert within(world, lit + 4000, lambda: total(world, "gas") == 0)
    assert total(world, name) < 18


def test_wood_needs_air_and_a_fuse_does_not():
    world = tank(60, 9)
    world[0:60, 0:9] = "brick"
    world[0:60, 2], world[0:60, 6] = "wood", "fuse"
    world[0, 2] = world[0, 6] = "lava"
    world.step(150)
    assert (total(world, "wood"), total(world, "fuse")) == (59, 0)


@pytest.mark.parametrize("charge", ["dynamite", "gunpowder"])
def test_an_explosion_throws_debris_and_crushes_some(charge):
    world = tank(200, 120)
    world[85:100, 100:120], world[100:115, 100:120] = "stone", "glass"
    world[94:106, 106:120] = charge
    stone, glass = total(world, "stone"), total(world, "glass")
    set_heat(world, charge, 400)
    assert within(world, 60, lambda: max(rows(world, n).min() for n in ("stone", "glass")) < 85)
    world.step(400)
    assert total(world, charge) == 0
    assert stone / 3 < total(world, "stone") <= stone and glass / 3 < total(world, "glass") <= glass
    assert (columns(world, "stone") < 70).sum() > 20 and (columns(world, "glass") > 130).sum() > 20
    in_mid_air = world.mask("solid")[:-1] & ~world.mask("solid")[1:]
    assert not in_mid_air[:, :80].any() and not in_mid_air[:, 120:].any()


@pytest.mark.parametrize(("link", "conducts"), [("metal", True), ("brine", True), ("wood", False)])
def test_current_runs_through_conductors_until_the_wire_is_cut(link, conducts):
    world = tank(40, 1)
    world[0:40, 0] = "metal"
    world[0, 0], world[20, 0], world[39, 0] = "battery", link, "lamp"
    world.step(30)
    assert (world.fields["voltage"][0, 39] > 0) == conducts
    world[10, 0] = "air"
    assert falls_asleep(world)
    assert not world.fields["voltage"][0, 10:].any()


def test_a_live_coil_boils_water():
    world = tank(10, 30)
    world[0:10, 29], world[0:10, 25:29] = "coil", "water"
    world.step(100)
    assert total(world, "water") == 40
    world[0, 29] = "battery"
    assert within(world, 400, lambda: total(world, "steam") > 10)


def test_salt_dissolves_and_every_grain_comes_back_when_the_brine_boils():
    world = tank(30, 60)
    world[0:30, 50:59], world[0:30, 59], world[10:20, 40] = "water", "bedrock", "salt"
    assert within(world, 1500, lambda: total(world, "salt") == 0)
    assert (total(world, "brine"), total(world, "water")) == (10, 260)
    world[0:30, 59] = "heater"
    for _ in range(40):
        world.step(10)
        world[world.mask("steam")] = "air"
    assert (total(world, "liquid"), total(world, "salt")) == (0, 10)


@pytest.mark.parametrize(
    ("below", "above", "result"),
    [("cement", "water", "concrete"), ("soil", "water", "mud"), ("metal", "brine", "rust")],
)
def test_a_material_turns_where_it_meets_another(below, above, result):
    world = tank(60, 10)
    world[0:60, 5:10], world[0:60, 0:5] = below, above
    assert within(world, 600, lambda: total(world, result) >= 10)
    assert total(world, below) + total(world, result) == 300


def test_thermite_melts_through_a_metal_plate():
    world = tank(60, 40)
    world[0:60, 20:23], world[20:40, 10:20] = "metal", "thermite"
    for _ in range(20):
        world.paint(30, 8, 4, "fire", only="air")
        world.step()
    assert within(world, 700, lambda: (rows(world, "molten_metal") > 30).any())


@pytest.mark.parametrize(("name", "eaten"), [("metal", True), ("wood", True), ("glass", False)])
def test_acid_eats_and_is_used_up_but_glass_holds_it(name, eaten):
    world = tank(20, 60)
    world[0:20, 20:60], world[0:20, 16:20] = name, "acid"
    world.step(600)
    left = total(world, name), total(world, "acid")
    assert left[0] < 720 and left[1] < 40 if eaten else left == (800, 80)


@pytest.mark.parametrize(("ground", "grows"), [("mud", True), ("soil", False), ("stone", False)])
def test_seeds_flower_on_wet_ground(ground, grows):
    world = tank(60, 50)
    world[0:60, 45:50] = ground
    for x in range(5, 60, 10):
        world[x, 40] = "seed"
    assert falls_asleep(world)
    if grows:
        assert total(world, "flower") >= 4 and rows(world, "plant").min() < 35
    else:
        assert total(world, "seed") == 6


def test_an_ant_walks_climbs_a_step_and_turns_at_a_wall():
    world = tank(40, 12)
    world[20:40, 11] = "brick"
    world[3, 11] = "ant[1]"
    assert within(world, 400, lambda: columns(world, "ant").item() == 39, every=1)
    assert within(world, 900, lambda: columns(world, "ant").item() == 0, every=1)


def test_sources_pour_and_a_drain_empties():
    world = tank(60, 60)
    world[10, 5], world[45, 59] = "hopper", "geyser"
    assert within(world, 60, lambda: (rows(world, "water") < 45).any(), every=1)
    world.step(60)
    assert total(world, "sand") > 5
    world[10, 5] = "air"
    world[0:60, 59] = "drain"
    assert falls_asleep(world)
    assert total(world, "sand") == total(world, "water") == 0


def diagonal_wall(size=6):
    world = tank(size, size)
    world[np.eye(size, dtype=bool)] = "bedrock"
    return world


def test_no_blast_heat_or_current_crosses_a_diagonal_wall():
    world = diagonal_wall()
    world[1, 4] = world[4, 1] = "dynamite"
    world.fields["heat"] = np.where(np.indices((6, 6))[0] == 4, 500, 20)
    world.step(20)
    assert (total(world, "dynamite"), world[4, 1]) == (1, "dynamite")

    world = diagonal_wall()
    world[np.triu(np.ones((6, 6), bool), 1)], world[np.eye(6, k=-1, dtype=bool)] = "lava", "wood"
    world.step(600)
    assert total(world, "wood") == 5

    world = diagonal_wall()
    world[3, 2], world[2, 3] = "battery", "lamp"
    world.step(10)
    assert world.fields["voltage"][3, 2] == 0


def test_a_diagonal_wire_conducts():
    world = tank(4, 3)
    world[0, 0], world[1, 0], world[2, 1], world[3, 2] = "battery", "metal", "metal", "lamp"
    world.step(10)
    assert world.fields["voltage"][2, 3] > 0


def test_a_solid_that_holds_stops_a_blast():
    world = tank(19, 1)
    world[0, 0], world[7:17, 0] = "dynamite", "metal"
    set_heat(world, "dynamite", 500)
    world[18, 0] = "dynamite"
    world.step(20)
    assert (total(world, "metal"), total(world, "dynamite")) == (10, 1)


@pytest.mark.parametrize(
    ("room", "name", "heat", "result"),
    [
        (1, "ice", -30, "water"),
        (-1, "water", 20, "ice"),
        (40, "brine", -200, "brine"),
        (20, "copper", 3000, "copper"),
    ],
)
def test_a_material_ends_as_the_room_has_it_and_remembers_what_it_was(room, name, heat, result):
    world = tank(1, 2, room=room)
    world[0, 1] = name
    set_heat(world, name, heat)
    assert within(world, 5000, lambda: total(world, name) == 0)
    assert falls_asleep(world, 8000) and total(world, result) == 1


def test_a_block_of_ice_starts_to_melt_in_a_warm_room():
    world = tank(40, 40)
    world[5:30, 14:40] = "ice"
    assert within(world, 6000, lambda: total(world, "water") > 0, every=100)


@pytest.mark.parametrize("liquid", ["water", "honey"])
def test_a_bucket_of_liquid_puts_out_a_burning_log(liquid):
    world = tank(60, 60)
    world[20:40, 52:54] = "wood"
    set_heat(world, "wood", 900)
    world[20:40, 54:60], world[20:40, 30:38] = "wood", liquid
    assert within(world, 20, lambda: total(world, "fire") > 0, every=1)
    world.step(600)
    assert total(world, "fire") == 0 and total(world, "wood") > 100


def test_the_front_of_a_shock_is_round():
    world = tank(81, 81)
    distance = np.hypot(*(np.indices((81, 81)) - 40))
    world.fields["shock"] = np.where(distance == 0, 240, 0)
    world.step(8)
    reached = world.fields["shock"] > 0
    assert reached[distance < 13].all() and not reached[distance > 19].any()


def test_dynamite_in_rock_leaves_a_round_crater_where_it_was():
    world = tank(80, 80)
    world[0:80, 0:80] = "stone"
    world.paint(40, 40, 4, "dynamite")
    set_heat(world, "dynamite", 300)
    world.step(400)
    hole = ~world.mask("stone")
    radius = np.sqrt(hole.sum() / np.pi)
    distance = np.hypot(*(np.indices((80, 80)) - 40))
    assert radius > 10
    assert hole[distance < 0.8 * radius].all() and not hole[distance > 1.2 * radius].any()
    assert falls_asleep(world, 30_000)


@pytest.mark.parametrize("pressed", [(), (10,), (40,), (10, 40)])
def test_a_half_adder_lights_its_lamps(pressed):
    world = tank(64, 46)
    world[0:2, 8:44] = "battery"
    for y in (10, 40):
        world[2:52, y : y + 2], world[6:12, y : y + 2] = "copper", "switch"
    world[20, 12:23] = world[20:26, 22] = world[20, 28:40] = world[20:26, 28] = "copper"
    world[26:32, 20:31], world[32:38, 25] = "and_gate", "lamp"
    world[52:56, 8:44], world[56:62, 25] = "xor_gate", "lamp"
    for y in pressed:
        world[7:11, y - 7 : y - 3] = "crate"
    assert falls_asleep(world)
    carry, ones = world.fields["voltage"][25, [37, 61]] > 0
    assert 2 * carry + ones == len(pressed)
    world[world.mask("crate")] = "air"
    assert falls_asleep(world) and not world.fields["voltage"][25, 32:].any()


@pytest.mark.parametrize("name", ["water", "sand", "log"])
def test_what_falls_into_water_splashes(name):
    world = tank(40, 60)
    world[0:40, 45:60], world[14:26, 10:20] = "water", name
    world.step(40)
    assert world.event_counts()["splash"] > 0
    assert falls_asleep(world)


def test_blasts_splashes_ignition_and_landings_are_events():
    world = tank(120, 60)
    world[20, 50:60], world[0:20, 52:60], world[8:12, 0:4] = "glass", "water", "sand"
    world[30:36, 10:16], world[50:54, 58:60], world[110, 59] = "boulder", "wood", "dynamite"
    set_heat(world, "wood | dynamite", 400)
    seen = set()
    for _ in range(60):
        world.step()
        seen |= {event.name for event in world.events()}
    assert seen == {"blast", "splash", "ignition", "landing"}
