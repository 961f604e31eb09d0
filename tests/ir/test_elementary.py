"""exp, log, sin and the like, against the C library's."""

import hashlib
import math
import random
from math import inf, nan

import pytest

from rulec import ir

SMALLEST, LARGEST = 2.0**-126, 3.4028234663852886e38
PI = ir.rounded(math.pi)


def value(name, *numbers):
    return ir.call(name, *map(ir.real, numbers)).value


def reals(count, usual):
    """Half are of any size, denormals included, and half are within the usual range."""
    rng = random.Random(count)
    for _ in range(count // 2):
        yield ir.operate("from_bits", rng.randrange(0x7F800000) + rng.choice((0, 2**31)))
        yield ir.rounded(rng.uniform(-usual, usual))


def assert_close(found, true):
    if abs(true) > LARGEST:
        assert found == math.copysign(inf, true)
    else:
        assert abs(found - true) <= 2e-6 * abs(true) or (found == 0 and abs(true) < SMALLEST)


def test_exp_is_close_and_never_denormal():
    for x in [*reals(600, 90), -87.3365, -87.33654, -87.33655, 88.72283, 88.72284]:
        found = value("exp", x)
        assert_close(found, math.exp(min(ir.rounded(x), 100)))
        assert found == 0 or found >= SMALLEST
        assert found <= 1 if x < 0 else found >= 1


def test_log_is_close():
    for x in [*reals(600, 3), 2.0**-149, 1 - 2.0**-24, 1 + 2.0**-23, LARGEST]:
        assert_close(value("log", abs(x)), math.log(abs(x)))


@pytest.mark.parametrize("name", ["sin", "cos"])
def test_waves_are_close_even_at_their_zeros(name):
    zeros = [ir.rounded(n * math.pi / 2) for n in range(1, 200, 3)]
    nearest_of_all = [16367173 * 2.0**72, 16367173 * 2.0**73]
    for x in [*reals(400, 20), *zeros, *nearest_of_all, LARGEST]:
        assert_close(found := value(name, x), getattr(math, name)(x))
        assert abs(found) <= 1


def test_tanh_is_close():
    for x in [*reals(400, 3), 0.25, 0.25 - 2.0**-26]:
        assert_close(found := value("tanh", x), math.tanh(x))
        assert abs(found) <= 1


def test_atan2_is_close_in_every_direction():
    for rise, run in zip(reals(600, 3), reals(602, 3), strict=False):
        true = pytest.approx(math.atan2(rise, run), rel=2e-6, abs=2.0**-149)
        assert value("atan2", rise, run) == true


def test_pow_is_close():
    for base, size in zip(reals(400, 2), reals(402, 95), strict=False):
        exponent = ir.rounded(math.fmod(size, 95) / math.log(abs(base)))
        assert_close(value("pow", abs(base), exponent), abs(base) ** exponent)


@pytest.mark.parametrize("base", [2, -2, 3, -7, 10, 255, 4095, 0.5])
def test_pow_is_exact_where_a_real_holds_the_result(base):
    for exponent in range(-126, 127):
        true = float(base) ** exponent if abs(exponent * math.log2(abs(base))) < 127 else inf
        if true < inf and ir.rounded(true) == true:
            assert value("pow", base, exponent) == true
            assert ir.raised(ir.real(base), ir.Constant(exponent)).value == true


@pytest.mark.parametrize(
    ("name", "cases"),
    [
        ("exp", {0: 1, 1e-45: 1, inf: inf, -inf: 0, nan: nan, -100: 0, 100: inf}),
        ("log", {1: 0, 0: -inf, inf: inf, -inf: nan, nan: nan, -1: nan, -1e-45: nan}),
        ("sin", {0: 0, inf: nan, -inf: nan, nan: nan, math.pi / 2: 1, 2.0**-149: 2.0**-149}),
        ("cos", {0: 1, inf: nan, nan: nan, math.pi: -1}),
        ("tanh", {0: 0, inf: 1, -inf: -1, nan: nan, 20: 1, 2.0**-149: 2.0**-149}),
        ("atan2", {(0, 0): 0, (0, 5): 0, (0, -5): PI, (-0.0, -4): PI, (-3, 0): -PI / 2}),
        ("atan2", {(inf, inf): PI / 4, (1, inf): 0, (nan, 0): nan, (0, nan): nan, (1, nan): nan}),
        ("pow", {(0, 0): 1, (0, 2): 0, (0, -1): inf, (nan, 0): 1, (1, nan): 1, (2, nan): nan}),
        ("pow", {(nan, 2): nan, (-8, 0.5): nan, (-1, nan): nan, (-1, inf): 1, (-1, 1e30): 1}),
        ("pow", {(inf, -1): 0, (-inf, 3): -inf, (0.5, inf): 0, (2, inf): inf, (49, 0.5): 7}),
    ],
)
def test_special_values(name, cases):
    for given, true in cases.items():
        numbers = given if isinstance(given, tuple) else (given,)
        assert value(name, *numbers).hex() == float(true).hex(), given


def test_a_small_constant_exponent_multiplies():
    x = ir.converted(ir.Variable("x"))
    cube = ir.apply("*", ir.apply("*", x, x), x)
    assert ir.expanded(ir.raised(ir.Variable("x"), ir.Constant(3))) == cube


GOLDEN = {
    "exp": "20b97d4a4527",
    "log": "06cde8d7f858",
    "sin": "e23ed58a5e24",
    "cos": "f48bac93e14c",
    "pow": "bb0587721799",
    "tanh": "51d440e939e0",
    "atan2": "226a6330ee6f",
}


@pytest.mark.parametrize("name", ir.ELEMENTARY)
def test_golden_values(name):
    """Frames depend on these bits."""
    numbers = [(n * n - 900) / 37 for n in range(60)]
    operands = {"pow": lambda x: (abs(x), x / 3), "atan2": lambda x: (x, x % 7 - 3)}
    found = [value(name, *operands.get(name, lambda x: (x,))(x)) for x in numbers]
    digest = hashlib.sha256(" ".join(map(float.hex, found)).encode()).hexdigest()[:12]
    assert digest == GOLDEN[name]
