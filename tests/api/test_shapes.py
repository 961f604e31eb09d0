"""Discs, lines and floods, against plain NumPy."""

import numpy as np
import pytest

import rulec
from tests.worlds import LIFE

HEAVY = "field heat in 0..9 = 1\nstate dead black\nstate alive white { heat = 5 }\n"
WORLDS = [
    pytest.param(LIFE, "wall", (70, 11), id="sliced"),
    pytest.param(LIFE, "wrap", (1, 9), id="one wide"),
    pytest.param(LIFE, "wrap", (1, 1), id="one cell"),
    pytest.param(HEAVY, "wrap", (70, 11), id="wrapping"),
    pytest.param(HEAVY, "wrap, wall", (9, 7), id="cylinder"),
    pytest.param(LIFE, "infinite", (70, 11), id="infinite"),
]


def empty(text=LIFE, edges="wall", size=(20, 20)):
    return rulec.loads(text).world(size, init=np.zeros(size[::-1], int), edges=edges, seed=1)


def under_line(x, y, to_x, to_y, radius, xs, ys):
    steps = max(abs(to_x - x), abs(to_y - y), 1)
    columns, rows = (
        np.floor(a + (b - a) * np.arange(steps + 1) / steps + 0.5)
        for a, b in ((x, to_x), (y, to_y))
    )
    squares = (xs[:, None] - columns) ** 2 + (ys[:, None, None] - rows) ** 2
    return (squares <= radius**2).any(axis=2)


@pytest.mark.parametrize(("radius", "cells"), [(0, 1), (1, 5), (1.5, 9), (2, 13), (3, 29)])
def test_the_size_of_a_disc(radius, cells):
    (world := empty()).paint(9, 9, radius, "alive")
    assert world.counts()["alive"] == cells


@pytest.mark.parametrize(("text", "edges", "size"), WORLDS)
def test_a_line_is_a_disc_at_each_of_its_cells(text, edges, size):
    world, rng = empty(text, edges, size), np.random.default_rng(0)
    left, top, right, bottom = (-90, -30, 160, 40) if edges == "infinite" else (0, 0, *size)
    xs, ys = np.arange(left, right), np.arange(top, bottom)
    expected = np.zeros((len(ys), len(xs)), int)
    for turn in range(24):
        ends = rng.integers([-80, -20] * 2, [150, 30] * 2).tolist()
        radius, state = rng.choice([0, 1, 2.5, 7]), int(turn % 3 > 0)
        world.paint_line(*ends, radius, state)
        expected[under_line(*ends, radius, xs, ys)] = state
        assert np.array_equal(world[left:right, top:bottom], expected), (ends, radius)
    if text is HEAVY:
        assert np.array_equal(world.fields["heat"], 1 + 4 * expected)


@pytest.mark.parametrize(("text", "edges", "size"), WORLDS)
def test_a_flood_reaches_what_is_joined_through_edges(text, edges, size):
    world, rng = empty(text, edges, size), np.random.default_rng(0)
    modes = {"wrap": ("wrap", "wrap"), "wrap, wall": ("constant", "wrap")}
    down, across = modes.get(edges, ("constant", "constant"))
    for _ in range(8):
        world[:, :] = cells = (rng.random(size[::-1]) < 0.4).astype(int)
        x, y = rng.integers(size).tolist()
        reached, before = np.zeros(cells.shape, bool), None
        reached[y, x] = True
        while not np.array_equal(reached, before):
            near = np.pad(np.pad(reached, ((1, 1), (0, 0)), down), ((0, 0), (1, 1)), across)
            near = near[:-2, 1:-1] | near[2:, 1:-1] | near[1:-1, :-2] | near[1:-1, 2:]
            before, reached = reached, reached | near & (cells == cells[y, x])
        world.flood(x, y, 1 - cells[y, x])
        assert np.array_equal(world.cells, cells ^ reached)


def test_shapes_from_far_away():
    world, far = empty(), 2**30
    world.paint_line(-far, 3, far, 3, 0, "alive")
    world.paint(5, far + 18, far, "alive")
    world.paint(2**80, 0, far, "alive")
    assert world.cells.sum(axis=1).tolist() == [0, 0, 0, 20, *[0] * 14, 1, 20]
    plane = empty(edges="infinite")
    plane.paint_line(2**70, 0, 2**70 + 9, 0, 1, "alive")
    assert plane.counts() == {"alive": 32}


def test_a_line_that_would_take_hours_is_refused():
    with pytest.raises(rulec.RulecError, match="length or its radius is at most 1,024"):
        empty().paint_line(-(2**30), 0, 2**30, 0, 2**30, "alive")
