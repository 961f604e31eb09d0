"""Building calls and loads, each with its type."""

from collections.abc import Iterable

from rulec.kir import expressions as kir
from rulec.kir.expressions import Expression, Number, Operand, cast, operand, operation
from rulec.kir.operations import Op
from rulec.kir.reader import called

STRIDE = kir.Variable("stride")


def joined(op: Op, values: Iterable[Expression]) -> Expression:
    """At least one value, joined by AND or by OR."""
    first, *others = dict.fromkeys(values)
    return operation(op, first, *others) if others else first


def call(function: object, *values: Operand) -> Expression:
    """Of a generated function, or of anything that a hand-written kernel can call."""
    return called(function, tuple(map(operand, values)))


def where(condition: Expression, then: Operand, otherwise: Operand) -> Expression:
    """Where both are numbers and the condition is a mask, the lanes are bytes."""
    return operation(Op.WHERE, condition, then, otherwise)


def any_lane(mask: Expression) -> Expression:
    return operation(Op.ANY_LANE, mask)


def differs(one: Expression, other: Expression) -> Expression:
    """In any bit, so 0.0 differs from -0.0."""
    if one.type == "f32":
        one, other = (operation(Op.AS_BITS, each) for each in (one, other))
    return one.ne(other)


def load(
    plane: kir.Plane, dx: Operand = 0, dy: Operand = 0, reach: tuple[int, int] | None = None
) -> Expression:
    """An offset that is computed needs a `reach`."""
    dx, dy, address = operand(dx), operand(dy), plane.pointer
    if reach is None:
        assert isinstance(dx, Number) and isinstance(dy, Number)
        reach = abs(dx.value), abs(dy.value)
    steps = [STRIDE * dy] if dy != Number(0) else []
    steps += [dx] if dx != Number(0) else []
    place = operation(Op.ADD, address, *steps) if steps else address
    return cast(plane.type, kir.Load(plane, place, reach))
