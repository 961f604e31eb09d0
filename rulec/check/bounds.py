"""What can be told about numbers, conditions and results from partial knowledge of the cells.

Every answer errs on the side of "anything is possible". No answer depends on a probability, on
the size or on the edges, so all hold however a program is run.
"""

from __future__ import annotations

from bisect import bisect_left
from collections.abc import Collection, Iterable, Mapping, Sequence
from copy import copy
from typing import TypeAlias, assert_never

from rulec import ir
from rulec.check.arithmetic import HIGHEST, LOWEST
from rulec.check.scope import family_states
from rulec.ir import wrapped
from rulec.operators import OPERATIONS

Bounds: TypeAlias = tuple[int, int]  # the lowest and the highest value
Truth: TypeAlias = bool | None  # None is "perhaps"

_ANY_NUMBER: Bounds = (LOWEST, HIGHEST)
_VARIABLES = {"t": (0, HIGHEST), "width": (1, ir.MAX_CELLS), "height": (1, ir.MAX_CELLS)}


def conjuncts(conditions: Iterable[ir.Condition]) -> list[ir.Condition]:
    """The conditions, with each `and` taken apart."""
    return [
        part
        for condition in conditions
        for part in (condition.operands if isinstance(condition, ir.All) else (condition,))
    ]


class Knowledge:
    """For each cell around a rule's own, the states that it may hold."""

    def __init__(
        self,
        states: Sequence[ir.State],
        elsewhere: ir.StateSet | None = None,
        marks: Collection[int] | None = None,
        variables: Mapping[str, int] | None = None,
    ) -> None:
        self._states = states
        self.cells: dict[ir.Offset, ir.StateSet] = {}
        self._levels: dict[ir.StateSet, Bounds] = {}  # a cache, shared with narrower copies
        self._elsewhere = (1 << len(states)) - 1 if elsewhere is None else elsewhere
        self._marks = marks  # those that may be set, if that is known
        self._variables = variables or {}

    def held(self, offset: ir.Offset) -> ir.StateSet:
        return self.cells.get(offset, self._elsewhere)

    def narrowed(self, facts: Iterable[tuple[ir.Offset, ir.StateSet]]) -> Knowledge:
        narrower = copy(self)
        narrower.cells = cells = dict(self.cells)
        for offset, states in facts:
            cells[offset] = cells.get(offset, self._elsewhere) & states
        return narrower

    def where_matched(self, image: ir.Image) -> Knowledge:
        """What is known once `image` has matched, from its picture and its plain `is` tests."""
        facts = [(ir.HERE, image.own)]
        for part in (*image.picture, *conjuncts(image.conditions)):
            match part:
                case ir.Is(offset, states):
                    facts.append((offset, states))
                case ir.Not(ir.Is(offset, states)):
                    facts.append((offset, ~states))
        return self.narrowed(facts)

    def allows(self, conditions: Iterable[ir.Condition]) -> bool:
        """False only if no cells can fit this knowledge and meet the conditions."""
        return all(self.cells.values()) and self.all_hold(conditions) is not False

    def matches(self, image: ir.Image) -> Truth:
        return self.all_hold((ir.Is(ir.HERE, image.own), *image.picture, *image.conditions))

    def all_hold(self, conditions: Iterable[ir.Condition]) -> Truth:
        verdict: Truth = True
        for condition in conditions:
            truth = self.truth(condition)
            if truth is False:
                return False
            verdict = verdict and truth
        return verdict

    def truth(self, condition: ir.Condition) -> Truth:
        match condition:
            case ir.Is(offset, states):
                return _membership(self.held(offset), states, states)
            case ir.IsMember(offset, family, index):
                return _membership(self.held(offset), *self._member(family, index))
            case ir.Chance():
                return None
            case ir.Moved(mark):
                return None if self._marks is None or mark in self._marks else False
            case ir.Compare(operator, left, right):
                return _compared(operator, self.bounds(left), self.bounds(right))
            case ir.Within(number, ranges):
                value = self.bounds(number)
                return _any([_between(value, self.bounds(a), self.bounds(b)) for a, b in ranges])
            case ir.Not(operand):
                return _not(self.truth(operand))
            case ir.All(operands):
                return self.all_hold(operands)
            case ir.AnyOf(operands):
                return _any([self.truth(operand) for operand in operands])
        assert_never(condition)

    def bounds(self, number: ir.Number) -> Bounds:
        match number:
            case ir.Constant(value):
                return value, value
            case ir.Variable(name):
                known = self._variables.get(name)
                return _VARIABLES.get(name, _ANY_NUMBER) if known is None else (known, known)
            case ir.Level(offset):
                return self._level_bounds(self.held(offset))
            case ir.Count(states, area):
                return self._count(area, states, states)
            case ir.CountMember(family, index, area):
                return self._count(area, *self._member(family, index))
            case ir.Total():
                return 0, HIGHEST
            case ir.Sum(terms):
                lows, highs = zip(*[self.bounds(term) for term in terms], strict=True)
                return _fitted(sum(lows), sum(highs))
            case ir.Unary(operator, operand):
                low, high = self.bounds(operand)
                if operator == "-":
                    return _fitted(-high, -low)
                return _fitted(max(low, -high, 0), max(-low, high))
            case ir.Binary(operation, left, right):
                return _operated(operation, self.bounds(left), self.bounds(right))
        assert_never(number)

    def outcomes(self, result: ir.Result | None) -> ir.StateSet:
        """The states that a result may be. No result leaves the rule's own cell as it is."""
        match result:
            case None:
                return self.held(ir.HERE)
            case ir.Fixed(state):
                return 1 << state
            case ir.Copy(offset):
                return self.held(offset)
            case ir.Member(family, index):
                low, high = (min(max(end, family.low), family.high) for end in self.bounds(index))
                return family_states(family, low, high)
        assert_never(result)

    def _level_bounds(self, held: ir.StateSet) -> Bounds:
        if held not in self._levels:
            levels = [self._states[state].level for state in ir.members(held)]
            self._levels[held] = min(levels, default=0), max(levels, default=0)
        return self._levels[held]

    def _member(self, family: ir.Family, index: ir.Number) -> tuple[ir.StateSet, ir.StateSet]:
        """The states that surely are this member, and those that may be."""
        low, high = self.bounds(index)
        possible = family_states(family, low, high)
        return possible if low == high else 0, possible

    def _count(self, area: ir.Area, sure: ir.StateSet, possible: ir.StateSet) -> Bounds:
        cells = self.cells
        if len(area) > 8 * len(cells):
            known = [at for at in cells if area[bisect_left(area, at) % len(area)] == at]
        else:
            known = [at for at in area if at in cells]
        truths = [_membership(cells[at], sure, possible) for at in known]
        rest, others = _membership(self._elsewhere, sure, possible), len(area) - len(truths)
        low = truths.count(True) + (others if rest else 0)
        return low, len(area) - truths.count(False) - (others if rest is False else 0)


def _membership(held: ir.StateSet, sure: ir.StateSet, possible: ir.StateSet) -> Truth:
    if not held & possible:
        return False
    return None if held & ~sure else True


def _not(truth: Truth) -> Truth:
    return None if truth is None else not truth


def _any(truths: list[Truth]) -> Truth:
    if True in truths:
        return True
    return None if None in truths else False


def _below(left: Bounds, right: Bounds) -> Truth:
    if left[1] < right[0]:
        return True
    return False if left[0] >= right[1] else None


def _between(value: Bounds, low: Bounds, high: Bounds) -> Truth:
    return _not(_any([_below(value, low), _below(high, value), _below(high, low)]))


def _compared(operator: str, left: Bounds, right: Bounds) -> Truth:
    less, greater = _below(left, right), _below(right, left)
    truth = {"<": less, ">=": less, ">": greater, "<=": greater}.get(
        operator, _any([less, greater])
    )
    return truth if operator in ("<", ">", "!=") else _not(truth)


def _fitted(low: int, high: int) -> Bounds:
    """Once a value may wrap round, it may be anything."""
    if low == high:
        return wrapped(low), wrapped(low)
    return (low, high) if low >= LOWEST and high <= HIGHEST else _ANY_NUMBER


def _operated(operation: str, left: Bounds, right: Bounds) -> Bounds:
    if operation == "%" and left[0] // right[0] != left[1] // right[0]:
        return (0, right[0] - 1) if right[0] > 0 else (right[0] + 1, 0)
    corners = [OPERATIONS[operation](a, b) for a in left for b in right]
    return _fitted(min(corners), max(corners))
