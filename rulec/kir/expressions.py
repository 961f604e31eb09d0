"""Typed expressions. Python's operators build them, and refuse types that do not mix."""

from __future__ import annotations

from collections.abc import Callable
from operator import attrgetter
from typing import Any, Literal, TypeAlias

from rulec.base.immutable import immutable
from rulec.kir import language
from rulec.kir.operations import LANE_BITS, LOADED, Op, Type, annotated, result_type

BITS = LANE_BITS | {"slices": 1}  # that a cell takes in a plane of each type
POINTERS: dict[Type, Type] = {type: pointer for pointer, type in LOADED.items()}
POINTERS |= {"i8": language.Bytes, "i16": language.Shorts}


@immutable
class Plane:
    """A grid with a value for each cell. A stage that writes `next` makes the two change places."""

    number: int  # even, and that of `next` is one more
    name: str
    type: Type
    # The world's own planes last. A cleared one reads as zero wherever nothing is proposed.
    # An array has room for an item a cell, but is not laid out as the cells are.
    role: Literal["state", "quantity", "marks", "cleared", "temporary", "array"] = "temporary"

    def __hash__(self) -> int:
        return self.number

    @property
    def next(self) -> Plane:
        return Plane(self.number + 1, f"next_{self.name}", self.type, self.role)

    @property
    def pointer(self) -> Variable:
        """To the cells at hand."""
        return Variable(self.name, POINTERS[self.type])


def _operator(op: Op) -> Callable[[Any, Operand], Expression]:
    return lambda left, right: operation(op, left, right)


class _Operators:
    __slots__ = ()
    __add__, __sub__, __mul__ = map(_operator, (Op.ADD, Op.SUBTRACT, Op.MULTIPLY))
    __and__, __or__, __xor__ = map(_operator, (Op.AND, Op.OR, Op.XOR))
    __lshift__, __rshift__, __mod__ = map(_operator, (Op.SHIFT_LEFT, Op.SHIFT_RIGHT, Op.REMAINDER))
    __lt__, __le__, __gt__, __ge__ = map(_operator, (Op.LESS, Op.AT_MOST, Op.GREATER, Op.AT_LEAST))
    eq, ne, __getitem__ = map(_operator, (Op.EQUAL, Op.UNEQUAL, Op.ITEM))

    def __invert__(self: Any) -> Expression:
        return operation(Op.INVERT, self)

    def __neg__(self: Any) -> Expression:
        if isinstance(self, Number):
            return operand(-self.value)
        return operation(Op.NEGATE, self)

    def dot(self: Any, name: str) -> Operation:
        """A field of a record."""
        fields = language.fields(self.type)
        number = Number(list(fields).index(name), name)
        return Operation(Op.FIELD, (self, number), annotated(fields[name]))


@immutable
class Number(_Operators):
    value: Any
    name: str = ""  # to print it by
    type: Type = "int"


@immutable
class Variable(_Operators):
    name: str
    type: Type = "int"


@immutable
class Operation(_Operators):
    """An operator of two operands may have more, which it takes from the left."""

    op: Op
    operands: tuple[Expression, ...]
    type: Type


@immutable
class Call(_Operators):
    function: Any  # a `statements.Function`
    operands: tuple[Expression, ...]
    type: Type  # "none", unless it has exactly one result


@immutable
class Load(_Operators):
    plane: Plane
    address: Expression
    reach: tuple[int, int]  # how far from the cells at hand it may be, across and up or down

    @property
    def type(self) -> Type:
        return LOADED[self.address.type]


Expression: TypeAlias = Number | Variable | Operation | Call | Load
Operand: TypeAlias = Expression | float

_OF_PYTHON: dict[type, Type] = {bool: "bool", float: "float"}
_type_of = attrgetter("type")


def operand(value: Operand) -> Expression:
    if isinstance(value, (int, float)):
        return Number(value, "", _OF_PYTHON.get(type(value), "int"))
    return value


def is_vector(value: Expression) -> bool:
    return value.type in LANE_BITS


def operation(op: Op, *values: Operand) -> Expression:
    operands = tuple(map(operand, values))
    return Operation(op, operands, result_type(op, tuple(map(_type_of, operands))))


def cast(type: Type, value: Operand) -> Expression:
    value = operand(value)
    return value if value.type == type else Operation(Op.CAST, (value,), type)
