"""Statements and functions, and what they read and write."""

from __future__ import annotations

from collections.abc import Iterator, Sequence
from contextlib import AbstractContextManager, contextmanager
from dataclasses import dataclass, field
from enum import StrEnum
from functools import cached_property
from types import FunctionType
from typing import Literal, TypeAlias, assert_never

from rulec.base.immutable import immutable
from rulec.kir.expressions import (
    Call,
    Expression,
    Load,
    Number,
    Operand,
    Operation,
    Plane,
    Variable,
    operand,
)
from rulec.kir.operations import shared_type


@immutable
class Assign:
    targets: tuple[Variable, ...]  # none, for a call that is made for its effect
    value: Expression


@immutable
class Store:
    plane: Plane
    value: Expression


@immutable
class If:
    condition: Expression
    then: list[Statement]
    otherwise: list[Statement]


@immutable
class For:
    variable: Variable
    range: tuple[Expression, ...]  # a step that is negative is a constant
    body: list[Statement]


@immutable
class While:
    condition: Expression
    body: list[Statement]


class Jump(StrEnum):
    BREAK, CONTINUE = "break", "continue"
    RETURN = "return"  # with the function's results


Statement: TypeAlias = Assign | Store | If | For | While | Jump
_Event: TypeAlias = Variable | Call | Load | Assign | Store


@dataclass(eq=False)
class Function:
    name: str
    body: list[Statement]
    given: Sequence[Variable] = ()  # the parameters that a call names
    results: Sequence[Variable] = ()
    comment: str = ""
    linkage: Literal["inline", "outline", "export"] = "inline"  # as `language` describes them
    source: FunctionType | None = None  # that it was read from, if it is hand-written

    @cached_property
    def inherited(self) -> list[Variable]:
        """The other parameters: the caller's variables that it reads before it assigns them."""
        return [each for each in _free(self._events) if each not in self.given]

    @cached_property
    def accesses(self) -> set[Load | Store]:
        return _accesses(self._events)

    @cached_property
    def _events(self) -> list[_Event]:
        return [] if self.source else _events(self.body)


def _events(body: Sequence[Statement]) -> list[_Event]:
    """Each variable, call and load as it is worked out, and each write as it happens."""
    events: list[_Event] = []

    def read(value: Expression) -> None:
        if isinstance(value, Operation):
            for part in value.operands:
                read(part)
        elif not isinstance(value, Number):
            events.append(value)
            if isinstance(value, Load):
                read(value.address)
            elif isinstance(value, Call):
                for part in value.operands:
                    read(part)
                events.extend(value.function.inherited)

    for statement in body:
        match statement:
            case Assign():
                read(statement.value)
                events.append(statement)
            case Store(plane, value):
                read(value)
                events += plane.pointer, statement
            case If(condition, then, otherwise):
                read(condition)
                events += _events([*then, *otherwise])
            case For(variable, ends, inner):
                events += _events([*(Assign((variable,), end) for end in ends), *inner])
            case While(condition, inner):
                read(condition)
                events += _events(inner)
            case Jump():
                pass
            case _:
                assert_never(statement)
    return events


def free_variables(body: Sequence[Statement]) -> list[Variable]:
    return _free(_events(body))


def _free(events: Sequence[_Event]) -> list[Variable]:
    assigned: set[str] = set()
    free: dict[str, Variable] = {}
    for event in events:
        if isinstance(event, Variable):
            if event.name not in assigned:
                free[event.name] = event
        elif isinstance(event, Assign):
            for target in event.targets:
                assigned.add(target.name)
    return list(free.values())


def accesses(body: Sequence[Statement]) -> set[Load | Store]:
    """The loads and stores of planes, with those in the functions that are called."""
    return _accesses(_events(body))


def _accesses(events: Sequence[_Event]) -> set[Load | Store]:
    found = {event for event in events if isinstance(event, (Load, Store))}
    called = {event.function for event in events if isinstance(event, Call)}
    return found.union(*(function.accesses for function in called))


@dataclass
class Body:
    """Statements in the making."""

    statements: list[Statement] = field(default_factory=list)
    _named: dict[Expression, Variable] = field(default_factory=dict)
    _count: int = 0

    def let(self, value: Expression, name: str = "") -> Expression:
        """A name for a value that does not change. It is worked out once."""
        if isinstance(value, (Number, Variable)):
            return value
        if (named := self._named.get(value)) is None:
            named = self._named[value] = self.new(name or self.fresh_name("v"), value)
        return named

    def fresh_name(self, prefix: str) -> str:
        self._count += 1
        return f"{prefix}{self._count}"

    def new(self, name: str, value: Operand) -> Variable:
        value = operand(value)
        self.statements.append(Assign((variable := Variable(name, value.type),), value))
        return variable

    def set(self, variable: Variable, value: Operand) -> None:
        if (value := operand(value)).type != variable.type:
            raise TypeError(f"{variable} cannot hold {value}")
        self.statements.append(Assign((variable,), value))

    def do(self, call: Expression, *results: Variable) -> None:
        self.statements.append(Assign(results, call))

    def store(self, plane: Plane, value: Expression) -> None:
        shared_type((plane.type, value.type))
        self.statements.append(Store(plane, value))

    def when(self, condition: Expression) -> AbstractContextManager[None]:
        self.statements.append(branch := If(condition, [], []))
        return self.inside(branch.then)

    def otherwise(self) -> AbstractContextManager[None]:
        branch = self.statements[-1]
        assert isinstance(branch, If)
        return self.inside(branch.otherwise)

    def loop(self, variable: Variable, *ends: Operand) -> AbstractContextManager[None]:
        self.statements.append(loop := For(variable, tuple(map(operand, ends)), []))
        return self.inside(loop.body)

    @contextmanager
    def inside(self, block: list[Statement]) -> Iterator[None]:
        outer, self.statements, self._named = (self.statements, self._named), block, {**self._named}
        yield
        self.statements, self._named = outer
