"""The state of a walk over expressions, and what is asked of it: a number, a constant, a set.

Sets, numbers and conditions can all hold one another. So each kind of node is checked in a module
of its own, which comes back here for the parts. `dispatch` hands each node to its module.
"""

from __future__ import annotations

from abc import ABC, abstractmethod
from collections.abc import Callable
from math import isfinite
from typing import Any, TypeVar

from rulec import ir
from rulec.base.span import Span
from rulec.front.check.names import places
from rulec.front.check.names.bindings import Argument, Frame
from rulec.front.check.names.budget import TooLarge
from rulec.front.check.names.param_uses import as_data
from rulec.front.check.names.places import Need, Place
from rulec.front.check.names.scope import Scope, line_of
from rulec.front.check.names.values import Other, StateValue, Value, Wanted
from rulec.front.diagnostics.report import quoted
from rulec.front.syntax import tree

_T = TypeVar("_T")


class Checker(ABC):
    """Each pass, scene line and test has its own checker, since each numbers its own draws."""

    def __init__(self, scope: Scope, place: Place | None = None) -> None:
        self.scope = scope
        self.place = place or places.constant()
        self.frame = Frame({})
        self.slots = 0
        self.meanings: dict[str, ir.Node] = {}  # of the variables that have their own in this pass
        self.passes: set[str] = set()  # the names of those that share their marks with this one
        self.needs = 0  # counts the uses of anything that is not a constant
        self.divisions: list[Span] = []  # whole divisions in the current expression
        self.measures: list[ir.Measure] = []  # the measures used, as expanded here
        # What an argument from outside a sum reads inside it, by the `id` of the node.
        self.carried: dict[int, tuple[ir.Node, tree.Name]] = {}
        self.keeps_params = False  # the current constant is data, so real params are not folded
        self.floors = self.branches = 0  # how many `floor`s and `if`s enclose this node

    def error(self, code: str, span: Span, cause: str, fix: str = "") -> None:
        """Reports an error. Inside a `let`, which was checked alone first, the use is to blame."""
        if use := self.frame.use:
            cause += f" (on {line_of(span, use.span)}, as part of {quoted(use.span.text)})"
            span = use.span
        self.scope.error_once(code, span, cause, fix)

    def may_use(self, need: Need, word: str, span: Span) -> bool:
        self.needs += 1
        place = self.place
        if need not in place.offers and not place.is_constant:
            cause = f"{quoted(word)} has no meaning in {place.name}"
            fix = place.fix(need)
            use = self.frame.use
            if need == "asker" and use and self.frame.names.get(use.span.text):
                fix = "a rule's `let` is a value of the own cell, so move this one out of the rule"
            self.error("not-available", span, cause, fix)
        return need in place.offers

    def slot(self) -> int:
        self.slots += 1
        return self.slots - 1

    def resolved(self, node: tree.Argument) -> tuple[tree.Argument | None, Frame]:
        """The text that the node stands for, past brackets and the arguments of `let`s."""
        found: tree.Argument | None = node
        frame = self.frame
        while True:
            if isinstance(found, tree.Group | tree.SetGroup):
                found = found.inner
            elif isinstance(found, tree.Name) and isinstance(
                argument := frame.names.get(found.text), Argument
            ):
                argument.used = True
                found, frame = argument.node, argument.frame
            else:
                return found, frame

    def within(self, where: Frame | Place, check: Callable[..., _T], *arguments: Any) -> _T:
        before = self.frame, self.place
        self.frame, self.place = (
            (where, self.place) if isinstance(where, Frame) else (self.frame, where)
        )
        try:
            return check(*arguments)
        finally:
            self.frame, self.place = before

    def limited(self, span: Span, check: Callable[..., _T], *arguments: Any) -> _T | None:
        """Runs `check` on a whole expression, and refuses it as soon as it outgrows the limits."""
        budget = self.scope.budget
        if budget.open:
            return check(*arguments)
        budget.begin()
        try:
            found = check(*arguments)
            if budget.grown:
                budget.spend(_nodes_in(found) if self.place.known else ())
        except TooLarge as excess:
            self.scope.too_large(span, *excess.args)
            self.floors = self.branches = 0
            return None
        finally:
            budget.open = False
        return found

    @abstractmethod
    def value(self, node: tree.Argument, wanted: Wanted = "value") -> Value | None:
        """The checked value. If it is not of the sort that is wanted, None after an error."""

    @abstractmethod
    def states(self, node: tree.Argument) -> ir.StateSet | None: ...

    def number(self, node: tree.Argument) -> ir.Node | None:
        return _as_node(self.value(node, "number"))

    def condition(self, node: tree.Argument) -> ir.Node | None:
        return _as_node(self.value(node, "condition"))

    def state(self, node: tree.Argument) -> StateValue | None:
        found = self.value(node, "single state")
        return found if isinstance(found, StateValue) else None

    def whole(self, node: tree.Argument, fix: str = "") -> ir.Node | None:
        mark = len(self.divisions)
        number = _as_node(self.value(node, "number"))
        del self.divisions[mark:]
        if number is None or ir.kind_of(number) == "whole":
            return number
        written, frame = self.resolved(node)
        assert written
        text = written.span.text
        cause = f"{quoted(text)} is a real number, but a whole number is needed here"
        rounded = f"write {quoted(f'floor({text})')} or {quoted(f'round({text})')}"
        self.within(frame, self.error, "type-mismatch", written.span, cause, rounded + fix)
        return None

    def constantly(
        self,
        check: Callable[[tree.Argument], _T],
        node: tree.Argument,
        what: str,
        fix: str = "",
        *,
        is_data: bool = False,
    ) -> _T | None:
        """Runs `check` on a node that must be a constant. Messages call the node `what`."""
        needs = self.needs
        place = self.place if self.place.is_constant else places.constant()
        outer, self.keeps_params = self.keeps_params, is_data
        try:
            found = self.within(place, check, node)
        finally:
            self.keeps_params = outer
        if self.needs == needs:
            return found
        self.needs = needs
        fix = fix or "use only numbers and params"
        self.error("not-constant", node.span, f"{what} must be a constant", fix)
        return None

    def constant(self, node: tree.Argument, what: str, fix: str = "") -> int | None:
        number = self.constantly(self.whole, node, what, fix or "use only whole numbers and params")
        return number.value if isinstance(number, ir.Constant) else None

    def real(self, node: tree.Argument) -> ir.Node | None:
        """A number that is to be stored as a real."""
        mark = len(self.divisions)
        if (number := self.number(node)) is None:
            return None
        if isinstance(number, ir.Constant):  # nobody writes `1 / 2` to mean 0
            self.scope.warn_of_divisions(self.divisions[mark:], "for a real number")
        return ir.converted(number)

    def finite_constant(self, node: tree.Argument, what: str) -> ir.Uniform | None:
        number = as_data(self.scope.params, self.constantly(self.number, node, what, is_data=True))
        if number and not isfinite(value := number.value):
            cause = f"{what} must be a finite number, but this comes to {value}"
            self.error("bad-range", node.span, cause, "a real stays within about 3.4e38 of 0")
            return None
        return number

    def constant_state(self, node: tree.Argument, what: str) -> int | None:
        state = self.constantly(self.state, node, what, "name a state")
        return state.result.value if state and isinstance(state.result, ir.Constant) else None

    def varies(self, node: tree.Argument) -> bool:
        """Whether the node is not a constant."""
        needs = self.needs
        self.within(places.constant(), self.value, node, "anything")
        return self.needs > needs


def _as_node(value: Value | None) -> ir.Node | None:
    return None if isinstance(value, (StateValue, Other)) else value


def _nodes_in(found: object) -> list[ir.Node]:
    if isinstance(found, tuple):
        return [node for part in found for node in _nodes_in(part)]
    return [found] if isinstance(found, ir.Node) else []
