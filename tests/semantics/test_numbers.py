"""The reference engine's operators, totals, regions and noise, each against a plainer version."""

import math
from fractions import Fraction
from itertools import product

import numpy as np
import pytest

from rulec import ir
from rulec.engines.reference.operators import TYPES, below, operate
from rulec.engines.reference.regions import over_regions
from rulec.engines.reference.totals import real_total
from tests.small_worlds import world

WHOLES = [0, 1, -1, 7, -7, 63, 64, 2**31, -(2**31) - 1, 2**53 + 2**29 + 1, ir.LOWEST, ir.HIGHEST]
REALS = [0.0, -0.0, 0.1, -0.5, 2.5, -7.0, 1e-42, 2.0**31, -3e38, math.inf, -math.inf, math.nan]
SAMPLES = {"whole": WHOLES, "real": [*map(ir.rounded, REALS)], "double": REALS}
OF_EVERY_KIND = {"abs": 1, "-": 1, "+": 2, "*": 2, "/": 2, "min": 2, "max": 2, "<": 2, "!=": 2}
OPERATORS = [
    *((name, kind, count) for name, count in OF_EVERY_KIND.items() for kind in SAMPLES),
    *((name, kind, 1) for name in ("sqrt", "down", "whole") for kind in ("real", "double")),
    *((name, kind, 1) for name in ("real", "double") for kind in SAMPLES),
    *((name, "whole", 2) for name in ("%", "bit")),
    ("from_bits", "whole", 1),
    ("bits", "real", 1),
]


@pytest.mark.parametrize(("name", "kind", "count"), OPERATORS)
def test_an_operator_on_arrays_is_the_one_that_folds_constants(name, kind, count):
    cases = list(product(SAMPLES[kind], repeat=count))
    result_kind = ir.KINDS.get(name, kind)
    expected = [ir.operate(name, *case, real=result_kind == "real") for case in cases]
    found = operate(name, *np.array(cases, TYPES[kind]).T.copy())
    assert found.dtype == TYPES[result_kind]
    assert [repr(+each) for each in found.tolist()] == [repr(each) for each in expected]


@pytest.mark.parametrize(
    ("probability", "least_that_fails"),
    [(math.nan, 0), (-1, 0), (2.0**-34, 0), (2.0**-33, 1), (5 * 2.0**-33, 3), (0.5, 2**31)],
)
def test_a_computed_chance_rounds_half_up(probability, least_that_fails):
    drawn = np.array([0, 1, 2, 3, 2**31 - 1, 2**31, 2**32 - 1], np.uint32)
    assert (below(drawn, np.float32([probability])) == (drawn < least_that_fails)).all()
    assert below(drawn, np.float32([1])).all()


def test_a_total_is_exact_however_the_world_is_cut():
    rng = np.random.default_rng(0)
    reals = (rng.normal(size=3000) * 10.0 ** rng.integers(-20, 20, 3000)).astype(np.float32)
    reals = np.concatenate((reals, -reals[abs(reals) > 1]))
    exact = float(sum(map(Fraction, reals.tolist())))
    assert {real_total(np.array_split(rng.permutation(reals), n)) for n in (1, 7, 500)} == {exact}
    assert math.isnan(real_total([np.float32([np.inf]), np.float32([-np.inf])]))


def flooded(members, start, wraps):
    (height, width), region, pending = members.shape, {start}, [start] * int(members[start])
    while pending:
        row, column = pending.pop()
        for y, x in ((row + 1, column), (row - 1, column), (row, column + 1), (row, column - 1)):
            y, x = y % height if wraps[1] else y, x % width if wraps[0] else x
            if 0 <= y < height and 0 <= x < width and members[y, x] and (y, x) not in region:
                region.add((y, x))
                pending.append((y, x))
    return region


@pytest.mark.parametrize("wraps", [*product([False, True], repeat=2)])
@pytest.mark.parametrize("shape", [(1, 1), (1, 9), (9, 1), (2, 2), (13, 17)])
def test_regions_are_those_that_a_flood_finds(shape, wraps):
    rng = np.random.default_rng(1)
    members, values = rng.random(shape) < 0.6, rng.integers(-99, 99, shape)
    regions = [[values[cell] for cell in flooded(members, at, wraps)] for at in np.ndindex(shape)]
    edges = ", ".join("wrap" if each else "wall" for each in wraps)
    program = world(f"edges {edges}\nstate air black").program
    for operator, join in {"+": sum, "min": min, "max": max}.items():
        found = over_regions(operator, values, np.where(members, 0, -1), program)
        assert found.ravel().tolist() == [*map(join, regions)]


def hills(edges, scale, seed=0):
    text = f"size 200 x 150\nedges {edges}\nlayer h in -1.0..2.0\nstate air black\n"
    return (
        world(text + f"init {{ fill with h = noise({scale}) }}", seed=seed).read_block().values[0]
    )


@pytest.mark.parametrize("edges", ["wall", "wrap"])
def test_noise_is_smooth_and_has_hills_of_about_its_scale(edges):
    heights = hills(edges, 16)
    assert 0 <= heights.min() < 0.1 and 0.9 < heights.max() <= 1
    steps = [abs(heights - np.roll(heights, 1, axis)) for axis in (0, 1)]
    assert max(step[1:, 1:].max() for step in steps) < 0.1
    assert (max(step.max() for step in steps) < 0.1) == (edges == "wrap")  # no seam
    near, far = (
        np.corrcoef(heights[:, d:].ravel(), heights[:, :-d].ravel())[0, 1] for d in (3, 32)
    )
    assert near > 0.9 and abs(far) < 0.2
    assert not np.array_equal(heights, hills(edges, 16, seed=1))


@pytest.mark.parametrize(
    ("edges", "heights"),
    [("wall", [0.24482279, 0.7143664, 0.74466985]), ("wrap", [0.24499124, 0.88011813, 0.24394509])],
)
def test_the_noise_of_a_seed_never_changes(edges, heights):
    assert (hills(edges, 16)[[0, 70, 149], [0, 33, 199]] == np.float32(heights)).all()
