"""The deterministic rulesets against their known results."""

from itertools import product
from math import comb

import numpy as np
import pytest

from tests.rulesets.bundled import history, where, world


def returns(life, limit):
    """The first generation that shows the start again, and how far it has moved."""

    def shape():
        cells = np.argwhere(life.cells)[:, ::-1]
        return cells.min(axis=0), (cells - cells.min(axis=0)).tolist()

    origin, start = shape()
    while life.generation < limit:
        life.step()
        corner, now = shape()
        if now == start:
            return life.generation, tuple(corner - origin)
    return None


@pytest.mark.parametrize(
    ("scene", "period", "shift"),
    [
        ("still_lifes", 1, (0, 0)),
        ("oscillators", 30, (0, 0)),  # the least common multiple of 2, 3 and 15
        ("glider", 4, (1, 1)),
        ("spaceship", 4, (2, 0)),
    ],
)
def test_life_periods_and_speeds(scene, period, shift):
    assert returns(world("life", init=scene, size=(50, 24)), 30) == (period, shift)


def test_the_gosper_gun_fires_a_glider_every_30_generations():
    alive = history(world("life", init="gosper_gun"), 120)["alive"]
    assert alive[29::30].tolist() == [41, 46, 51, 56]


@pytest.mark.parametrize(
    ("scene", "lifespan", "population"), [("r_pentomino", 1103, 116), ("acorn", 5206, 633)]
)
def test_methuselahs_settle_on_time(scene, lifespan, population):
    life = world("life", init=scene, edges="infinite", engine="auto")
    life.step(lifespan - 2)
    before, *after = history(life, 12)["alive"]
    assert before != population and set(after) == {population}


def test_sierpinski_is_pascals_triangle_modulo_2():
    triangle = world("sierpinski", size=(63, 32))
    triangle.step(40)
    odd = {(n, 31 - n + 2 * k) for n in range(32) for k in range(n + 1) if comb(n, k) % 2}
    assert {tuple(cell) for cell in np.argwhere(triangle.cells)} == odd


def test_all_256_elementary_rules_follow_their_definition():
    row = np.array([0, 0, 0, 1, 0, 1, 1, 1])  # round the ring, each neighbourhood occurs once
    neighbourhoods = 4 * np.roll(row, 1) + 2 * row + np.roll(row, -1)
    for code in range(256):
        automaton = world("elementary", {"code": code}, init=[0 * row, row])
        automaton.step()
        assert automaton.cells.tolist() == [row.tolist(), (code >> neighbourhoods & 1).tolist()]


def test_the_ant_builds_a_highway_of_period_104():
    ant = world("langtons-ant", engine="auto")
    ant.step(9_900)
    path = []
    for _ in range(500):
        path.append(np.argwhere(ant.cells > 1)[0])
        ant.step()
    strides = np.array(path[104:]) - path[:-104]
    on_the_highway = (strides == strides[-1]).all(axis=1)
    assert np.abs(strides[-1]).tolist() == [2, 2]
    assert not on_the_highway[:70].all() and on_the_highway[77:].all()  # from step 9,977


def pulses(circuit, generations):
    """The generations at which an electron reaches the end of the output wire."""
    y, x = max(np.argwhere(circuit.cells), key=lambda cell: cell[1])
    times = []
    while circuit.generation < generations:
        circuit.step()
        if circuit[x, y] == "head":
            times.append(circuit.generation)
    return times


def test_the_wireworld_clock_has_period_12():
    assert np.diff(pulses(world("wireworld", init="clock"), 80)).tolist() == [12] * 4


def test_the_wireworld_gate_is_an_exclusive_or():
    def output(upper, lower):
        circuit = world("wireworld")
        for running, (y, x) in zip(
            (upper, lower), np.argwhere(where(circuit, "head")), strict=True
        ):
            if not running:
                circuit[x, y] = "wire"
        return set(pulses(circuit, 150))

    upper, lower = output(True, False), output(False, True)
    assert upper & lower and upper - lower and lower - upper  # every row of the table occurs
    assert output(True, True) == upper ^ lower
    assert output(False, False) == set()


def test_a_spark_in_brians_brain_grows_at_the_speed_of_light():
    brain = world("brians-brain", init="spark", size=(50, 50))
    brain.step(20)
    assert np.ptp(np.argwhere(where(brain, "firing")), axis=0).tolist() == [41, 41]


def test_a_cyclic_spiral_takes_over_and_turns_with_period_12():
    spiral = world("cyclic", init="spiral", size=(24, 24))
    spiral.step(80)
    before = spiral.cells
    spiral.step()
    assert (spiral.cells == (before + 1) % 12).all()


def settled(grains):
    pile = world("sandpile", init=grains)
    while pile.cells.max() > 3:
        pile.step(4)
    return pile.cells


def test_the_sandpile_ends_the_same_in_any_order_of_toppling():
    random = np.random.default_rng(1)
    start = random.integers(0, 8, (7, 9))
    grains = np.pad(start, 1)
    while len(unstable := np.argwhere(grains[1:-1, 1:-1] > 3)):
        y, x = random.choice(unstable)
        grains[y : y + 3, x : x + 3] += [[0, 1, 0], [1, -4, 1], [0, 1, 0]]
    assert (settled(start) == grains[1:-1, 1:-1]).all()


def test_the_sandpile_group_has_its_known_identity():
    identity = settled(6 - settled(np.full((3, 3), 6)))
    assert identity.tolist() == [[2, 1, 2], [1, 0, 1], [2, 1, 2]]
    assert (settled(identity + 3) == 3).all()


def test_a_2x2_sandpile_has_as_many_recurrent_states_as_spanning_trees():
    """Dhar's test: a recurrent pile returns after each cell gets a grain for each outer side."""
    piles = [np.reshape(grains, (2, 2)) for grains in product(range(4), repeat=4)]
    assert sum((settled(pile + 2) == pile).all() for pile in piles) == 192


def test_caves_settle_with_moss_on_every_floor():
    caves = world("caves", size=(64, 48))
    caves.step(60)
    before, solid = caves.cells, where(caves, "rock", "moss")
    caves.step(2)
    assert (caves.cells == before).all() and 0.3 < solid.mean() < 0.8
    assert (where(caves, "moss")[1:] == solid[1:] & ~solid[:-1]).all()
