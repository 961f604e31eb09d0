"""Statements and functions, and what they read and write."""

from __future__ import annotations

from collections.abc import Iterator, Sequence
from contextlib import AbstractContextManager, contextmanager
from dataclasses import dataclass, field
from enum import StrEnum
from functools import cached_property
from types import FunctionType
from typing import Literal, TypeAlias, assert_never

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


@dataclass(frozen=True)
class Assign:
    targets: tuple[Variable, ...]  # none, for a call that is made for its effect
    value: Expression


@dataclass(frozen=True)
class Store:
    plane: Plane
    value: Expression


@dataclass(frozen=True)
class If:
    condition: Expression
    then: list[Statement]
    otherwise: list[Statement]


@dataclass(frozen=True)
class For:
    variable: Variable
    range: tuple[Expression, ...]  # a step that is negative is a constant
    body: list[Statement]


@dataclass(frozen=True)
class While:
    condition: Expression
    body: list[Statement]


class Jump(StrEnum):
    BREAK, CONTINUE = "break", "continue"
    RETURN = "return"  # with the function's results


Statement: TypeAlias = Assign | Store | If | For | While | Jump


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
        free = [] if self.source else free_variables(self.body)
        return [each for each in free if each not in self.given]


def _events(body: Sequence[Statement]) -> Iterator[Expression | Assign | Store]:
    """Each expression and its parts as they are worked out, and each write as it happens."""
    for statement in body:
        match statement:
            case Assign(_, value):
                yield from (*_parts(value), statement)
            case Store(plane, value):
                yield from (*_parts(value), plane.pointer, statement)
            case If(condition, then, otherwise):
                yield from (*_parts(condition), *_events(then), *_events(otherwise))
            case For(variable, ends, inner):
                yield from _events([*(Assign((variable,), end) for end in ends), *inner])
            case While(condition, inner):
                yield from (*_parts(condition), *_events(inner))
            case Jump():
                pass
            case _:
                assert_never(statement)


def _parts(value: Expression) -> Iterator[Expression]:
    yield value
    match value:
        case Operation(_, operands) | Call(_, operands):
            for part in operands:
                yield from _parts(part)
            if isinstance(value, Call):
                yield from value.function.inherited
        case Load(_, address):
            yield from _parts(address)
        case Number() | Variable():
            pass
        case _:
            assert_never(value)


def free_variables(body: Sequence[Statement]) -> list[Variable]:
    assigned: set[Variable] = set()
    free: dict[Variable, None] = {}
    for event in _events(body):
        if isinstance(event, Assign):
            assigned.update(event.targets)
        elif isinstance(event, Variable) and event not in assigned:
            free[event] = None
    return list(free)


def accesses(body: Sequence[Statement]) -> set[Load | Store]:
    """The loads and stores of planes, with those in the functions that are called."""
    found: set[Load | Store] = set()
    called: set[Function] = set()
    pending = [body]
    while pending:
        for event in _events(pending.pop()):
            match event:
                case Load() | Store():
                    found.add(event)
                case Call(function) if function not in called and not function.source:
                    called.add(function)
                    pending.append(function.body)
    return found


@dataclass
class Body:
    """Statements in the making."""

    statements: list[Statement] = field(default_factory=list)
    _named: dict[Expression, Variable] = field(default_factory=dict)
    _count: int = 0

    def let(self, value: Expression, name: str = "") -> Expression:
        """A name for a value that does not change. It is worked out once."""
        if isinstance(value, Number | Variable):
            return value
        if value not in self._named:
            self._named[value] = self.new(name or self.fresh_name("v"), value)
        return self._named[value]

    def fresh_name(self, prefix: str) -> str:
        self._count += 1
        return f"{prefix}{self._count}"

    def new(self, name: str, value: Operand) -> Variable:
        self.set(variable := Variable(name, operand(value).type), value)
        return variable

    def set(self, variable: Variable, value: Operand) -> None:
        if operand(value).type != variable.type:
            raise TypeError(f"{variable} cannot hold {value}")
        self.statements.append(Assign((variable,), operand(value)))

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
