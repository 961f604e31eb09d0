"""What a game does with one box of a world."""

import numpy as np
import pytest

import rulec

POND = rulec.loads("""
    size 9 x 5
    edges wall stone
    param cold = 4.0
    field heat in 0.0..100.0 = 20
    property weight = 1.5
    property melts_to = air
    state air   '.' black
    state water 'w' blue
    state stone '#' gray
    state ice   'I' white { weight = cold / 8; melts_to = water }
    rule fall { [water]; air -> move (0, 1) }
    init empty {}
    init rain { fill 50% water with heat = x }
    init lakes { fill ice if sum(1, region(water)) > 3 }
""")
engines = pytest.mark.parametrize("engine", ["reference", "bytes"])


def drawn(rows, engine):
    return POND.world(init=[[".w#I".index(c) for c in row] for row in rows.split()], engine=engine)


def shown(world):
    return " ".join("".join(".w#I"[state] for state in row) for row in world.cells)


@engines
def test_cells_outside_the_box_wait_and_refuse_changes(engine):
    world = drawn("www ... ... ...", engine)
    world.step(5, box=(1, 0, 2, 2))
    assert (shown(world), world.generation, world.resting) == ("w.. .ww ... ...", 5, True)
    world.step()
    assert (shown(world), world.resting) == ("... w.. .ww ...", False)
    world.step(4)
    assert world.resting
    world[0, 0] = "water"
    assert not world.resting


@engines
def test_a_sprite_loses_nothing_and_passes_no_wall(engine):
    world = drawn("#.#. #w#. #w#. #w#.", engine)
    world.view((1, 3, 1, 1)).fields["heat"] = 77
    world.place([["ice", "ice", "air"]], (0, 3, 3, 1), displace="water")
    assert shown(world) == "#w#. #w#. #w#. #I#." and world.fields["heat"][0, 1] == 77
    with pytest.raises(rulec.RulecError, match="no room"):
        world.place("ice", (1, 2, 1, 1), displace="water")
    assert shown(world) == "#w#. #w#. #w#. #I#."


@engines
def test_a_sprite_across_a_wall_keeps_the_two_sides_apart(engine):
    world = drawn("####... #ww#w.. #######", engine)
    with pytest.raises(rulec.RulecError, match="no room"):
        world.place("ice", (2, 1, 3, 1), displace="water")
    world = drawn(".ww#w.. #######", engine)
    world.place("ice", (2, 0, 3, 1), displace="water")
    assert shown(world) == "wwI#Iw. #######"


@engines
def test_a_wall_of_the_sprites_own_state_is_still_a_wall(engine):
    world = drawn("#w#..", engine)
    with pytest.raises(rulec.RulecError, match="no room"):
        world.place("stone", (1, 0, 2, 1), displace="water")


@pytest.mark.parametrize("edges", ["wall", "infinite"])
@engines
def test_a_room_is_at_most_1024_steps_away(engine, edges):
    world = POND.world(init="empty", size=(1030, 3), edges=edges, engine=engine)
    world[:1026, :] = "stone"
    world[1:1026, 1] = "water"
    with pytest.raises(rulec.RulecError, match="no room"):
        world.place("ice", (1, 1, 1, 1), displace="water")
    world.view((2, 1, 1, 1)).fields["heat"] = 77
    world.place("ice", (2, 1, 1, 1), displace="water")
    assert (world[2, 1], world[1026, 1], world.fields["heat"][1, 1026]) == ("ice", "water", 77)


@engines
def test_ragged_sprites_keep_the_water_on_each_side_of_a_wall(engine):
    numbers = np.random.default_rng(1)
    for _ in range(20):
        cells = np.ones((12, 15), int)
        cells[:4], cells[:, 7] = 0, 2
        world = POND.world(init=cells, engine=engine)
        sprite = 3 * (numbers.random((5, 9)) < 0.45)
        world.place(sprite, (3, 6, 9, 5), displace="water")
        sprite[:, 4] = 0
        assert np.array_equal(world.mask("ice")[6:11, 3:12], sprite > 0)
        assert world.mask("water")[:, :7].sum() == world.mask("water")[:, 8:].sum() == 56


@engines
def test_two_parts_of_a_sprite_take_a_room_each(engine):
    world = drawn("w.w #.#", engine)
    world.place([["ice", "air", "ice"]], (0, 0, 3, 1), displace="water")
    assert shown(world) == "IwI #w#"


@engines
def test_boxes_of_a_scene_fit_together(engine):
    world, whole = (POND.world(seed=2, init=init, engine=engine) for init in ("empty", "rain"))
    for box in ((4, 0, 5, 5), (0, 2, 4, 3), (0, 0, 4, 2)):
        world.generate("rain", box)
    assert shown(world) == shown(whole)
    assert np.array_equal(world.fields["heat"], whole.fields["heat"])


def test_a_view_of_the_plane():
    world = POND.world(edges="infinite")
    view = world.view((-1000, -7, 3, 1))
    view.cells = ["ice", "air", "ice"]
    view.fields["heat"] = [[1, 2, 3]]
    assert view.fields["heat"].tolist() == [[1, 20, 3]] and world[-998, -7] == "ice"
    assert view.counts() == {"air": 1, "water": 0, "stone": 0, "ice": 2}
    assert view.rgb()[0, :, 0].tolist() == [255, 0, 255]
    assert world.pieces("ice", view.box).tolist() == [[1, 0, 2]]


def test_properties_follow_the_params():
    world = POND.world()
    world.params["cold"] = 2
    assert world.properties["weight"] == {"air": 1.5, "water": 1.5, "stone": 1.5, "ice": 0.25}
    assert world.properties["melts_to"]["ice"] == "water"


def test_a_vast_world_is_copied_and_saved_by_what_was_touched(tmp_path):
    world = POND.world((60_001, 60_001), seed=1)
    world.paint(60_000, 60_000, 2, "ice", values={"heat": 3})
    world.step(box=(59_990, 59_990, 11, 11))
    world.save(tmp_path / "vast.npz")
    for twin in (world.copy(), POND.world(init=tmp_path / "vast.npz")):
        assert (twin.size, twin.generation, twin.counts()["ice"]) == (world.size, 1, 6)
        assert twin.view((60_000, 60_000, 1, 1)).fields["heat"] == 3


def boxed(rules):
    return lambda _: rulec.loads(f"state a red\n{rules}").world().step(box=(0, 0, 1, 1))


@pytest.mark.parametrize(
    ("mistake", "message"),
    [
        (lambda w: w.view((1, 2, 3)), r"a box is \(x, y, width, height\)"),
        (lambda w: w.place((0, 0, 1, 1), "wood"), r"a box is \(x, y, width, height\)"),
        (lambda w: w.view((0.5, 0, 1, 1)), "a box's x must be a whole number"),
        (lambda w: w.step(box=(0, 0, -1, 1)), "a box's width must be at least 0"),
        (lambda w: w.step(box=(5, 0, 5, 5)), r"5x5 cells at \(5, 0\): outside the 9x5 world"),
        (lambda w: w.generate("rian", (0, 0, 1, 1)), "rain"),
        (lambda w: w.generate("lakes", (0, 0, 1, 1)), "line 15 reads a region"),
        (lambda w: w.place([[1, 1]], (0, 0, 3, 3)), r"shape \(1, 2\) does not fit"),
        (lambda w: w.paint(1, 1, 1, "ice", values={"heat": 101}), "from 0.0 to 100.0"),
        (lambda w: w.paint(1, 1, 1, "ice", values={"haet": 1}), "heat"),
        (boxed("edges infinite"), "the plane is infinite"),
        (boxed("pass p order one { rule r { [a] -> stay } }"), "`p` has an `order`"),
        (boxed("rule r { [a] if total(a) > 1 -> stay }"), r"`r` \(line 2\) reads the whole world"),
    ],
)
def test_mistakes(mistake, message):
    world = POND.world(engine="reference")
    with pytest.raises(rulec.RulecError, match=message):
        mistake(world)
    assert not world.cells.any() and world.generation == 0


def test_a_step_that_is_refused_keeps_the_last_events():
    rules = "state air black\nrule r { [air] if total(air) > 0 -> emit ring }"
    world = rulec.loads(rules).world(size=(3, 2), engine="reference")
    world.step()
    with pytest.raises(rulec.RulecError, match="reads the whole world"):
        world.step(box=(0, 0, 1, 1))
    assert world.event_counts() == {"ring": 6}


@pytest.mark.parametrize("flag", [True, False, None])
def test_a_flag_is_no_set_of_states(flag):
    with pytest.raises(rulec.RulecError, match="a set of states is needed"):
        drawn(".w.", "reference").place("ice", (1, 0, 1, 1), displace=flag)


@engines
def test_a_rule_can_ask_which_cells_wait_outside_the_box(engine):
    rules = rulec.loads("""
        size 5 x 3
        edges wall
        layer outside in 0..9
        state air black
        rule tally { [*] -> outside = sum(if waits(0, 0) then 1 else 0, moore) }
    """)
    world = rules.world(engine=engine)
    world.step(1, box=(0, 0, 3, 2))
    assert world.fields["outside"].tolist() == [[0, 0, 2, 0, 0], [2, 3, 5, 0, 0], [0] * 5]
    world.step()
    assert not world.fields["outside"].any()
