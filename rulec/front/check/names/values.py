"""What an expression can stand for besides a number or a truth, and the table of states."""

from __future__ import annotations

from collections.abc import Callable
from typing import Literal, NamedTuple, TypeAlias

from rulec import ir


class Aim(NamedTuple):
    """The offsets that a written one may come out as."""

    offsets: tuple[ir.Offset, ...]
    which: ir.Node | None = None  # the index among them; None if it is written as a constant

    def read(self, at: Callable[[ir.Offset], ir.Node]) -> ir.Node:
        if self.which is None or len(self.offsets) == 1:
            return at(self.offsets[0])
        return ir.call("pick", self.which, *map(at, self.offsets))


class StateValue(NamedTuple):
    """A state, or a state expression. The two nodes differ for an index outside its family."""

    result: ir.Node  # for such an index, the nearest member
    sought: ir.Node  # for such an index, -1, which no cell holds
    cell: Aim | None = None  # if it is `at(dx, dy)`, which has fields too


class Other(NamedTuple):
    """A value that is only allowed as an argument of certain functions."""

    noun: str  # class, family, neighbourhood, set of states, range, offset


Value: TypeAlias = ir.Node | StateValue | Other
Wanted: TypeAlias = Literal["number", "condition", "single state", "value", "anything"]

OWN_CELL = Aim((ir.HERE,))


def state(number: int) -> StateValue:
    return StateValue(ir.Constant(number), ir.Constant(number))


def sort_of(value: Value) -> str:
    if isinstance(value, StateValue):
        return "single state"
    if isinstance(value, Other):
        return value.noun
    return "condition" if value.kind == "truth" else "number"


class StateTable(list[ir.State]):
    def __init__(self) -> None:
        self.glyphs: dict[str, int] = {}
        self.models: dict[int, ir.StateSet] = {}  # those that a state is `like`, at any remove
        self.incomplete = False  # a declaration failed, so sets and glyphs may lack some

    @property
    def every(self) -> ir.StateSet:
        return (1 << len(self)) - 1
