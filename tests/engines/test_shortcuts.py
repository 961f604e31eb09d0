"""Reals that kernels work out by a quicker road are the reference engine's, bit for bit."""

import pytest

from tests.engines.agreement import SMALL_TILES, assert_agrees

WEIGHED = """
size 70 x 23
edges {edges}
state air black
state rock gray
layer a in 0.0..1.0
field mass in 0..300
layer sign in -1.0..1.0
init {{
    fill 3% rock with mass = random(0..300)
    fill with a = random() if x > 20 and y < 15
}}
rule weigh {{
    [rock] if (y + t) % 4 != 1
    let negative = sum(a * -(1.0 + dx * dx), disc(4))
    -> a = sum((dx - 0.3 * dy) * mass, vonneumann(5)) / 999 + 0.5, sign = 1 / negative
}}
"""


@pytest.mark.parametrize("edges", ["wrap", "wall rock", "infinite"])
def test_weighted_sums_three_rows_at_a_time(edges):
    world = assert_agrees(WEIGHED.format(edges=edges), "bytes", threads=2, tuning=SMALL_TILES)
    assert world.engine.plan.sum_rows == 26


def test_costly_functions_of_small_whole_numbers_are_tables():
    text = """
        size 70 x 9
        param T = 0.7
        property mass = 1.5
        state air black
        state s[1..20] red { mass = 0.25 }
        layer a in -9.0..9.0
        rule r {
            [*] if chance(exp((count(air) - 5) / T))
            -> s[random(1..20)] with a = log(count(s) - 2) + sum(sin(mass * T), vonneumann)
                                         + cos(level) + pow(T, x % 5)
        }
    """
    assert "floor" not in assert_agrees(text, "bytes").engine.plan.source
