"""Operators that are defined by others, and so need no code in any engine."""

import math
from collections.abc import Callable
from functools import lru_cache
from itertools import accumulate

from rulec.ir import elementary
from rulec.ir.build import added, alike, apply, converted, joined, negated, real
from rulec.ir.nodes import (
    Apply,
    Choice,
    Constant,
    Lookup,
    Node,
    Over,
    Quantity,
    Real,
    Roll,
    kind_of,
)

ZERO, ONE = Constant(0), Constant(1)
SMALL_POWERS = range(1, 9)
TINIEST = 2.0**-40  # a real nearer to 0 is stored as 0, since denormal floats are slow


def _within(value: Node, *ends: Node) -> Node:
    """`value in {a..b, c}` has the ends a, b, c, c."""

    def between(low: Node, high: Node) -> Node:
        if low == high:
            return apply("==", value, low)
        tests = (">=", value, low), ("<=", value, high), ("<=", low, high)
        return joined("and", (apply(*test) for test in tests))

    return joined("or", map(between, ends[::2], ends[1::2]))


def _pick(index: Node, *options: Node, first: int = 0) -> Node:
    """The option at the index, counting from 0."""
    if (half := len(options) // 2) == 0:
        return options[0]
    lower = _pick(index, *options[:half], first=first)
    upper = _pick(index, *options[half:], first=first + half)
    return apply("if", apply("<", index, Constant(first + half)), lower, upper)


def _streak(*truths: Node) -> Node:
    """How many hold before the first that does not."""
    so_far = accumulate(truths, lambda before, truth: Apply("and", (before, truth)))
    return added(apply("if", truth, ONE, ZERO) for truth in so_far)


def _clamp(number: Node, low: Node, high: Node) -> Node:
    return apply("min", apply("max", number, low), high)


def _floor(number: Node) -> Node:
    return number if kind_of(number) == "whole" else apply("whole", apply("down", number))


def _round(number: Node) -> Node:
    return number if kind_of(number) == "whole" else _floor(apply("+", number, real(0.5)))


def _sign(number: Node) -> Node:
    negative = apply("if", apply("<", number, ZERO), Constant(-1), ZERO)
    return apply("if", apply(">", number, ZERO), ONE, negative)


def _modulo(a: Node, b: Node) -> Node:
    """`%` of reals."""
    return apply("+", a, negated(apply("*", b, apply("down", apply("/", a, b)))))


def _normal(first: Node, second: Node) -> Node:
    """`normal()` from two draws, by the method of Box and Muller."""
    share = apply("*", apply("+", first, real(0.5)), real(2.0**-32))  # never 0
    # The square is always within these bounds, which are there to tell the analysis so.
    square = _clamp(apply("*", call("log", share), real(-2)), real(0), real(46))
    wave = call("cos", apply("*", second, real(math.tau / 2**32)))
    return apply("*", apply("sqrt", square), wave)


ELEMENTARY: dict[str, Callable[..., Node]] = {
    "exp": elementary.exponential,
    "log": elementary.logarithm,
    "sin": elementary.sine,
    "cos": elementary.cosine,
    "pow": elementary.power,
    "tanh": elementary.hyperbolic_tangent,
    "atan2": elementary.angle,
}
DERIVED: dict[str, Callable[..., Node]] = {
    **ELEMENTARY,
    "multiplied": elementary.multiplied,
    "normal": _normal,
    "in": _within,
    "pick": _pick,
    "streak": _streak,
    "clamp": _clamp,
    "floor": _floor,
    "round": _round,
    "sign": _sign,
    "modulo": _modulo,
    # These divide a real by a whole number, so a divisor of 0 gives 0, as for whole numbers.
    "quotient": lambda a, b: apply("if", apply("==", b, ZERO), ZERO, apply("/", a, b)),
    "remainder": lambda a, b: apply("if", apply("==", b, ZERO), ZERO, _modulo(a, b)),
}


@lru_cache(maxsize=4096)
def expansion(node: Apply) -> tuple[Node, ...]:
    """A derived operator's operands, and then its definition, which shares those objects.

    Whatever works them out in this order, and remembers them, needs no deep recursion.
    """
    return *node.operands, DERIVED[node.operator](*node.operands)


def expanded(node: Apply) -> Node:
    return expansion(node)[-1]


def call(name: str, *operands: Node) -> Node:
    """A derived operator, folded if it is a number that is constant."""
    if name in ELEMENTARY:
        operands = tuple(map(converted, operands))
    kept = 1 if name == "pick" else 0  # an index stays whole
    node = Apply(name, (*operands[:kept], *alike(*operands[kept:])))
    if node.kind != "truth" and all(isinstance(each, Constant | Real) for each in operands):
        return expanded(node)
    return node


def raised(base: Node, exponent: Node) -> Node:
    """`pow`. A small constant exponent becomes multiplications, which may round differently.

    So this is chosen once, by the checker, and never by an engine that finds a constant later.
    """
    if isinstance(exponent, Constant | Real) and exponent.value in SMALL_POWERS:
        return call("multiplied", converted(base), converted(exponent))
    return call("pow", base, exponent)


def uniform_real(slot: int) -> Node:
    """`random()`."""
    return apply("*", apply("/", Roll(slot), Constant(2**8)), real(2.0**-24))


def uniform_whole(slot: int, low: Node, high: Node) -> Node:
    """`random(low..high)`. In halves, so that nothing overflows for a range of up to 2^47."""
    count, half = apply("max", added((high, negated(low), ONE)), ONE), Constant(2**16)
    upper, lower = (apply("*", apply(part, Roll(slot), half), count) for part in ("/", "%"))
    if isinstance(count, Constant) and count.value < 2**31:
        return added((low, apply("/", apply("*", Roll(slot), count), Constant(2**32))))
    return added((low, apply("/", added((upper, apply("/", lower, half))), half)))


def choice_mark(choice: Choice) -> Node:
    """A draw from 0 up to the sum of the weights. Whole weights add up to less than 2^31."""
    total = Over("+", choice.body, tuple(sorted(choice.area)))
    if kind_of(total) == "real":
        return apply("*", uniform_real(choice.slot), total)
    return apply("/", apply("*", Roll(choice.slot), total), Constant(2**32))


def start_of(quantity: Quantity, state: Node) -> Lookup:
    """The quantity's starting value, for a state that is given as an expression."""
    return Lookup(
        quantity.name, quantity.starts, state, is_data=True, formulas=quantity.formulas[2:]
    )


def held(quantity: Quantity, value: Node, low: Node, high: Node) -> Node:
    """What is stored when the value is assigned. `low` and `high` are the quantity's bounds."""
    if quantity.is_real:
        value = converted(value)
        value = apply("if", apply(">=", apply("abs", value), real(TINIEST)), value, ZERO)
    return _clamp(value, low, high)
