"""`best` and `pick` against the chances that they promise."""

import numpy as np
import pytest

import rulec

GRID = """
    size 150 x 150
    layer worth in -9.0..9.0
    layer (u, v) in -1..1
    state air black
    state eye red
    init {{
        fill eye if x % 3 == 1 and y % 3 == 1
        fill with worth = lookup(x % 3 + 3 * (y % 3), 3, 3, 0, -2, 9, 3, 1, 0, 2)
    }}
    rule look {symmetry} {{ [eye] let (i, j) = {choice} -> u = i, v = j }}
"""


@pytest.mark.parametrize("symmetry", ["", "rotate mirror"])
@pytest.mark.parametrize(
    ("choice", "weights"),
    [
        ("best(worth)", [1, 1, 0, 0, 0, 1, 0, 0, 0]),
        ("best(-worth)", [0, 0, 0, 1, 0, 0, 0, 0, 0]),
        ("best(floor(worth), moore, worth < 1)", [0, 0, 1, 0, 0, 0, 0, 1, 0]),
        ("best(sqrt(-worth - 1))", [0, 0, 0, 1, 0, 0, 0, 0, 0]),
        ("best(worth, moore, worth > own(worth))", [0, 0, 0, 0, 1, 0, 0, 0, 0]),
        ("pick(worth)", [3, 3, 0, 0, 0, 3, 1, 0, 2]),
        ("pick(sqrt(worth - 2), vonneumann)", [0, 1, 0, 0, 0, 1, 0, 0, 0]),
        ("pick(0)", [0, 0, 0, 0, 1, 0, 0, 0, 0]),
    ],
)
def test_each_cell_is_chosen_as_often_as_it_should_be(choice, weights, symmetry):
    rules = rulec.loads(GRID.format(choice=choice, symmetry=symmetry))
    world = rules.world(seed=1, engine="reference")
    world.step()
    u, v = (world.fields[name][1::3, 1::3].ravel() for name in "uv")
    shares, expected = np.bincount(u + 3 * v + 4, minlength=9) / u.size, np.array(weights)
    assert ((shares > 0) == (expected > 0)).all()
    assert shares == pytest.approx(expected / expected.sum(), abs=0.03)
