"""Reasoning from conditions that are taken to hold, to find those that then never can."""

from copy import copy
from itertools import islice
from typing import TypeAlias

from rulec import ir
from rulec.analysis.intervals import Bounds, Knowledge, Truth
from rulec.ir import HIGHEST, LOWEST

Values: TypeAlias = list[Bounds]  # sorted ranges that do not overlap

_MOST_RANGES = 16  # a fact with more ranges is dropped, to keep the work linear
_MIRRORED = {"<": ">", "<=": ">=", ">": "<", ">=": "<=", "==": "==", "!=": "!="}
_MOST_RECALLED = 12  # a new condition is compared with only this many, to keep work linear
_ORDERS = {"<": "<", "<=": "<=", "==": "=", "!=": "<>", ">=": "=>", ">": ">"}


class Certainty(Knowledge):
    """Knowledge that lets a whole property have any value, since `-D` can change its type."""

    def bounds(self, node: ir.Node) -> Bounds:
        if isinstance(node, ir.Lookup) and node.is_data and ir.kind_of(node) == "whole":
            return LOWEST, HIGHEST
        return super().bounds(node)


class Assumptions:
    """What the cells may hold, what values some numbers may take, and conditions taken as true."""

    def __init__(self, cells: Knowledge) -> None:
        self.cells = cells
        self._values: dict[ir.Node, Values] = {}
        self._assumed: set[ir.Node] = set()

    def assume(self, condition: ir.Node) -> None:
        self._assumed.add(condition)
        match condition:
            case ir.Is() | ir.Apply("not", (ir.Is(),)):
                self.cells = self.cells.given([condition])
            case ir.Apply("not", (ir.Apply("not", (inner,)),)):
                self.assume(inner)
            case _:
                if test := _as_values(condition):
                    values = _intersection(self._possible(test[0]), test[1])
                    if len(values) <= _MOST_RANGES:
                        self._values[test[0]] = values

    def truth(self, condition: ir.Node) -> Truth:
        truth = self.cells.truth(condition)
        if truth is not None:
            return truth
        if condition in self._assumed:
            return True
        if ir.opposite(condition) in self._assumed:
            return False
        if test := _as_values(condition):
            possible = self._possible(test[0])
            if not _intersection(possible, test[1]):
                return False
            if not _intersection(possible, _others(test[1])):
                return True
        return None

    def _possible(self, number: ir.Node) -> Values:
        return _intersection(
            self._values.get(number, [(LOWEST, HIGHEST)]), [self.cells.bounds(number)]
        )


def _as_values(condition: ir.Node) -> tuple[ir.Node, Values] | None:
    """The number and the values that pass, if the condition tests one against constants."""
    match condition:
        case ir.Apply(operator, (number, ir.Constant(value))) if operator in _MIRRORED:
            return number, _passing(operator, value)
        case ir.Apply(operator, (ir.Constant(value), number)) if operator in _MIRRORED:
            return number, _passing(_MIRRORED[operator], value)
        case ir.Apply("in", (number, *ends)):
            known = [end.value for end in ends if isinstance(end, ir.Constant)]
            if len(known) == len(ends):
                return number, _merged(list(zip(known[::2], known[1::2], strict=True)))
        case ir.Apply("not", (operand,)):
            inner = _as_values(operand)
            return (inner[0], _others(inner[1])) if inner else None
        case ir.Apply("or", operands) if operands:
            tests = [test for operand in operands if (test := _as_values(operand))]
            if len(tests) == len(operands) and all(test[0] == tests[0][0] for test in tests):
                return tests[0][0], _merged([ends for _, values in tests for ends in values])
    return None


def _passing(operator: str, value: int) -> Values:
    below, equal, above = (LOWEST, value - 1), (value, value), (value + 1, HIGHEST)
    if operator == "!=":
        return _merged([below, above])
    return _merged(
        [ends for sign, ends in zip("<=>", (below, equal, above), strict=True) if sign in operator]
    )


def _merged(ranges: list[Bounds]) -> Values:
    merged: Values = []
    for low, high in sorted(ends for ends in ranges if ends[0] <= ends[1]):
        if merged and low <= merged[-1][1] + 1:
            merged[-1] = (merged[-1][0], max(high, merged[-1][1]))
        else:
            merged.append((low, high))
    return merged


def _others(values: Values) -> Values:
    starts = [LOWEST, *(high + 1 for _, high in values)]
    ends = [*(low - 1 for low, _ in values), HIGHEST]
    return _merged(list(zip(starts, ends, strict=True)))


def _intersection(first: Values, second: Values) -> Values:
    return _others(_merged(_others(first) + _others(second)))


class Conjunction(Assumptions):
    """Assumptions that are also combined with each other. This is slow, so it is for one rule."""

    def truth(self, condition: ir.Node) -> Truth:
        truth = super().truth(condition)
        return False if truth is None and self._is_ruled_out(condition) else truth

    def _is_ruled_out(self, condition: ir.Node) -> bool:
        match condition:
            case ir.Is() | ir.Apply("not", (ir.Is(),)):
                supposed = copy(self)
                supposed.cells = self.cells.given([condition])
                return not all(map(supposed._possible, self._recalled()))
            case ir.Apply("or", options):
                return all(self.truth(option) is False for option in options)
            case ir.Apply(operator, (left, right)) if operator in _ORDERS:
                return not self._orders(left, right) & set(_ORDERS[operator])
        return False

    def _recalled(self) -> list[ir.Node]:
        return list(islice(reversed(self._values), _MOST_RECALLED))

    def _orders(self, left: ir.Node, right: ir.Node) -> set[str]:
        """Which of `<`, `=` and `>` earlier comparisons of the two numbers leave open."""
        orders = set("<=>")
        for operator, allowed in _ORDERS.items():
            if ir.Apply(operator, (left, right)) in self._assumed:
                orders &= set(allowed)
            if ir.Apply(operator, (right, left)) in self._assumed:
                orders &= set(allowed.translate(str.maketrans("<>", "><")))
        return orders

    def _possible(self, number: ir.Node) -> Values:
        values = super()._possible(number)
        if count := _as_count(number):
            most = len(count.area) - self._at_least(~count.states, count.area)
            least = self._at_least(count.states, count.area)
            return _intersection(values, [(least, most)]) if least <= most else []
        return values

    def _at_least(self, states: ir.StateSet, area: ir.Area) -> int:
        """How many cells of the area must hold one of the states.

        Counts of sets that share no state are counts of different cells, so they add up.
        """
        held, present = [self.cells.held(offset) for offset in area], 0
        for cell in held:
            present |= cell
        claims = []
        for number in self._recalled():
            if (other := _as_count(number)) and (values := self._values[number]):
                elsewhere = len(set(other.area).difference(area))
                claims.append((values[0][0] - elsewhere, other.states & present))
                claims.append(
                    (len(other.area) - values[-1][1] - elsewhere, present & ~other.states)
                )
        total = claimed = 0
        for cells, among in sorted(claims, key=lambda claim: (-claim[0], claim[1].bit_count())):
            if cells > 0 and not among & (claimed | ~states):
                total, claimed = total + cells, claimed | among
        return total + sum(not cell & (claimed | ~states) for cell in held)


def _as_count(number: ir.Node) -> ir.Count | None:
    """The number as one count, if it adds up counts of different states in one area."""
    terms = ir.parts("+", [number])
    counts = [term for term in terms if isinstance(term, ir.Count)]
    if len(counts) != len(terms) or len({count.area for count in counts}) != 1:
        return None
    states = 0
    for count in counts:
        if states & count.states:
            return None
        states |= count.states
    return ir.Count(states, counts[0].area)
