"""exp, log, sin and the like, from primitive operators, so that all machines give the same bits.

Frames depend on every constant here, and on the order of the operations.
"""

import math
from collections.abc import Sequence

from rulec.ir.build import added, apply, converted, negated, real
from rulec.ir.nodes import Constant, Node, Real, kind_of
from rulec.ir.operators import Kind

_LN_2 = 0.6931471805599453
_LN_2_FIRST_BITS = 0.693359375  # it has so few bits that its product with an exponent is exact
_EXPONENT = Constant(2**23)  # the lowest bit of a real's exponent
_SMALLEST = 2.0**-126  # below it, reals are denormal
_ROOT_OF_HALF = 0x3F3504F3  # the bits of sqrt(0.5) as a real
_TURNS = 0x28BE60DB9391054A7F09D5F47D4D377036D8A5664F10E410  # 2^192 / (2 pi)
_PIECE = 29  # this many bits, times a real, fit a double exactly
# For each kind: the lowest power of e that is not denormal, and the lengths of the two series.
_LOWEST_POWER = {"real": -87.33654, "double": -87.33654476}
_EXP_TERMS = {"real": 7, "double": 9}
_LOG_TERMS = {"real": 4, "double": 7}


def _number(value: float, beside: Node) -> Node:
    return real(value, kind_of(beside))


def _times(a: Node, b: Node | float) -> Node:
    return apply("*", a, _number(b, a) if isinstance(b, float | int) else b)


def _plus(a: Node, b: Node | float) -> Node:
    return apply("+", a, _number(b, a) if isinstance(b, float | int) else b)


def _choice(a: Node, comparison: str, b: float, then: Node, otherwise: Node) -> Node:
    return apply("if", apply(comparison, a, _number(b, a)), then, otherwise)


def _polynomial(x: Node, coefficients: Sequence[float]) -> Node:
    """The constant term comes first."""
    value = _number(coefficients[-1], x)
    for coefficient in reversed(coefficients[:-1]):
        value = _plus(_times(value, x), coefficient)
    return value


def _nearest(x: Node) -> Node:
    return apply("down", _plus(x, 0.5))


def exponential(x: Node) -> Node:
    """e^x, as 2^k e^r with a small r. A result that would be denormal is 0."""
    lowest = _LOWEST_POWER[kind_of(x)]
    held = apply("min", apply("max", x, _number(lowest, x)), _number(89, x))
    k = _nearest(_times(held, 1 / _LN_2))
    r = _plus(_plus(held, _times(k, -_LN_2_FIRST_BITS)), _times(k, _LN_2_FIRST_BITS - _LN_2))
    series = _polynomial(r, [1 / math.factorial(n) for n in range(_EXP_TERMS[kind_of(x)])])
    # 2^128 is too large for a real, so the scale is applied as two factors.
    most = apply("min", k, _number(127, x))
    scale = apply("from_bits", apply("*", added((apply("whole", most), Constant(127))), _EXPONENT))
    value = _times(_times(series, _plus(_plus(k, negated(most)), 1)), scale)
    return _choice(x, ">=", lowest, value, apply("max", _number(0, x), x))  # it keeps a NaN


def logarithm(x: Node, kind: Kind = "real") -> Node:
    """log x, for x = 2^k m with m near 1, by the series of atanh((m - 1) / (m + 1))."""
    normal = _times(x, _choice(x, "<", _SMALLEST, real(2**23), real(1)))
    bits = added((apply("bits", apply("max", normal, real(_SMALLEST))), Constant(-_ROOT_OF_HALF)))
    k = added((apply("/", bits, _EXPONENT), _choice(x, "<", _SMALLEST, Constant(-23), Constant(0))))
    m = apply("from_bits", added((apply("%", bits, _EXPONENT), Constant(_ROOT_OF_HALF))))
    z = apply("/", _plus(converted(m, kind), -1), _plus(converted(m, kind), 1))
    series = _polynomial(_times(z, z), [2 / (2 * n + 1) for n in range(_LOG_TERMS[kind])])
    value = _plus(_times(converted(k, kind), _LN_2), _times(series, z))
    return _choice(
        x,
        ">",
        0,
        _choice(x, "<", math.inf, value, real(math.inf, kind)),
        _choice(x, "==", 0, real(-math.inf, kind), real(math.nan, kind)),
    )


def power(base: Node, exponent: Node) -> Node:
    """`pow`, worked out in doubles so that a result which a real can hold is exact."""
    size = apply("abs", base)
    value = converted(exponential(_times(logarithm(size, "double"), exponent)))
    value = _choice(size, "==", 1, real(1), _choice(exponent, "==", 0, real(1), value))
    even = _times(apply("down", _times(exponent, 0.5)), 2)
    is_whole = apply("==", apply("down", exponent), exponent)
    signed = apply("if", apply("==", even, exponent), value, negated(value))
    return _choice(base, "<", 0, apply("if", is_whole, signed, real(math.nan)), value)


def multiplied(base: Node, exponent: Real) -> Node:
    """A power with a constant whole exponent of 1 or more, by squaring."""
    half, odd = divmod(int(exponent.value), 2)
    if not half:
        return base
    root = multiplied(base, real(half))
    return _times(_times(root, root), base) if odd else _times(root, root)


def sine(x: Node, quarters: int = 0) -> Node:
    """The sine of x plus `quarters` quarter turns. Whole turns are dropped without error."""

    def fraction(turns: Node) -> Node:
        return _plus(turns, negated(_nearest(turns)))

    x = converted(x, "double")
    ends = range(192 - _PIECE, _PIECE, -_PIECE)
    pieces = [(_TURNS >> end) % 2**_PIECE / 2 ** (192 - end) for end in ends]
    rest = _times(x, _TURNS % 2 ** ends[-1] / 2**192)
    turns = apply("+", *(fraction(_times(x, piece)) for piece in pieces), rest)
    turns = fraction(_plus(turns, quarters / 4) if quarters else turns)
    back = negated(turns)
    folded = apply("max", apply("min", turns, _plus(back, 0.5)), _plus(back, -0.5))
    angle = _times(folded, math.tau)
    terms = [(-1) ** n / math.factorial(2 * n + 1) for n in range(7)]
    return converted(_times(_polynomial(_times(angle, angle), terms), angle))


def cosine(x: Node) -> Node:
    return sine(x, 1)


def hyperbolic_tangent(x: Node) -> Node:
    """Near 0 it is a series, because 1 - e^(-2x) would lose its digits there."""
    size = apply("abs", x)
    e = exponential(_times(size, -2))
    far = apply("/", _plus(negated(e), 1), _plus(e, 1))
    near = _times(_polynomial(_times(x, x), [1, -1 / 3, 2 / 15, -17 / 315, 62 / 2835]), x)
    return _choice(size, "<", 0.25, near, _choice(x, "<", 0, negated(far), far))


def angle(rise: Node, run: Node) -> Node:
    """`atan2`. The angle is folded to within a sixteenth of a turn, where the series is short."""
    high, wide = apply("abs", rise), apply("abs", run)
    steep = apply(">", high, wide)
    small, large = apply("if", steep, wide, high), apply("if", steep, high, wide)
    slope = apply("if", apply("==", small, large), real(1), apply("/", small, large))
    slope = _choice(large, "==", 0, small, slope)
    is_turned = apply(">", slope, real(math.sqrt(2) - 1))
    z = apply("if", is_turned, apply("/", _plus(slope, -1), _plus(slope, 1)), slope)
    value = _times(_polynomial(_times(z, z), [(-1) ** n / (2 * n + 1) for n in range(8)]), z)
    value = apply("if", is_turned, _plus(value, math.pi / 4), value)
    value = apply("if", steep, _plus(negated(value), math.pi / 2), value)
    value = _choice(run, "<", 0, _plus(negated(value), math.pi), value)
    return _choice(rise, "<", 0, negated(value), value)
