"""What the limits let through runs, and gives the same numbers on every engine."""

import numpy as np
import pytest

import rulec

POND = "size 24 x 20\nlayer a in 0.0..1.0\nstate pond black\ninit { fill with a = random() }\n"
RINGS = """
let q = 4.0 * sqrt(dx * dx + dy * dy) / 64
let r = q - floor(q)
let peak = if q < 1 then 1.0 else if q < 2 then 0.7 else if q < 3 then 0.3 else 0.7
let weight = peak * pow(4 * r * (1 - r), 4)
rule grow { [pond] -> a = sum(a * weight, disc(64)) / sum(weight, disc(64)) }
"""
BELLS = """
let bell(v, m, s) = exp(-pow((v - m) / s, 2) / 2)
let ring(q, b) = if q >= 2 then 0 else (if q < 1 then 1 else b) * bell(q % 1, 0.5, 0.15)
let K(b) = ring(2 * sqrt(dx * dx + dy * dy) / 12, b)
let G(v, b) = bell(sum(v * K(b), disc(12)) / sum(K(b), disc(12)), 0.4, 0.2)
rule grow { [pond] -> a = 0.5 * (G(a, 0.2) + G(a, 1)) }
"""


def mean(a, radius, kernel):
    side = range(-radius, radius + 1)
    area = [(dy, dx) for dy in side for dx in side if 0 < np.hypot(dx, dy) <= radius]
    weights = [kernel(np.hypot(*step) / radius) for step in area]
    return np.average([np.roll(a, step, (0, 1)) for step in area], 0, weights)


def rings(a):
    peaks = [1, 0.7, 0.3, 0.7, 0.7]
    return mean(a, 64, lambda d: peaks[int(4 * d)] * (4 * (4 * d % 1) * (1 - 4 * d % 1)) ** 4)


def bells(a):
    def bell(v, m, s):
        return np.exp(-(((v - m) / s) ** 2) / 2)

    def growth(b):
        blurred = mean(a, 12, lambda d: [1, b, 0][int(2 * d)] * bell(2 * d % 1, 0.5, 0.15))
        return bell(blurred, 0.4, 0.2)

    return 0.5 * (growth(0.2) + growth(1))


def sines(a):
    for _ in range(100):
        a = np.sin(a)
    return a


@pytest.mark.parametrize(
    ("rules", "expected"),
    [
        (RINGS, rings),
        (BELLS, bells),
        (f"rule r {{ [*] -> a = {'sin(' * 100}a{')' * 100} }}", sines),
    ],
    ids=["rings", "bells", "sines"],
)
def test_a_large_formula_gives_its_value(rules, expected):
    worlds = [rulec.loads(POND + rules).world(seed=1, engine=e) for e in ("reference", "bytes")]
    before = np.array(worlds[0].fields["a"], float)
    for world in worlds:
        world.step()
    assert np.array_equal(worlds[0].fields["a"], worlds[1].fields["a"])
    assert np.allclose(worlds[0].fields["a"], expected(before), atol=1e-4)


@pytest.mark.parametrize("function", ["sin", "sign"])
def test_the_deepest_nest_of_functions_is_run_by_the_engine_that_auto_picks(function):
    nest = f"{function}(" * 99 + "count(b)" + ")" * 99
    source = f"size 8 x 8\nstate a black\nstate b red\nrule r {{ [a] if {nest} > 0 -> b }}"
    worlds = [rulec.loads(source).world(seed=1, engine=e) for e in ("reference", "auto")]
    for world in worlds:
        world.step()
    assert np.array_equal(worlds[0].cells, worlds[1].cells)
