"""The values that an expression can take, given partial knowledge of the cells.

Every answer errs on the side of "anything is possible". No answer depends on a literal probability,
on the size or on the edges, so all hold however a program is run.
"""

from __future__ import annotations

from collections.abc import Collection, Iterable, Mapping, Sequence
from copy import copy
from fractions import Fraction
from functools import reduce
from itertools import product
from math import inf, isnan, pi
from typing import Any, TypeAlias, assert_never

from rulec import ir

# The lowest and the highest value. A truth is 0 or 1. A real may be NaN only if it may be anything,
# and an end of 0.0 may also stand for -0.0.
Bounds: TypeAlias = tuple[Any, Any]
Truth: TypeAlias = bool | None  # None is "perhaps"

_ANY_NUMBER: Bounds = (ir.LOWEST, ir.HIGHEST)
ANY_REAL: Bounds = (-inf, inf)
_FINITE: Bounds = (-ir.LARGEST_REAL, ir.LARGEST_REAL)
_PERHAPS: Bounds = (0, 1)
_MOST_TERMS = 500_000  # nested sums with more terms than this are not bounded term by term
_VARIABLES = {
    "t": (0, ir.HIGHEST),
    "width": (1, ir.MAX_CELLS),
    "height": (1, ir.MAX_CELLS),
    "run": (0, 63),
    "loop_run": (0, ir.HIGHEST),
}


class Knowledge:
    """For each cell around a rule's own, the states that it may hold.

    Code must not depend on data: on real params, and on the values of properties. So only with
    `sees_data` are those looked at, and with `any_params` as well, a param may then have any value
    in its range. With `pristine`, every quantity has its starting value.
    """

    def __init__(
        self,
        elsewhere: ir.StateSet,
        marks: Collection[int] | None = None,
        variables: Mapping[str, Bounds] | None = None,
        *,
        sees_data: bool = False,
        any_params: bool = False,
        pristine: bool = False,
    ) -> None:
        self._sees_data, self._any_params, self._pristine = sees_data, any_params, pristine
        self.asker: Knowledge | None = None  # inside a sum over an area
        self.cells: dict[ir.Offset, ir.StateSet] = {}
        self._elsewhere = elsewhere
        self._marks = marks  # the marks that may be set, or None if any may be
        self._variables = {**_VARIABLES, **(variables or {})}
        self._bounds: dict[ir.Node, Bounds] = {}

    def held(self, offset: ir.Offset) -> ir.StateSet:
        return self.cells.get(offset, self._elsewhere)

    def narrowed(self, facts: Iterable[tuple[ir.Offset, ir.StateSet]]) -> Knowledge:
        narrower = copy(self)
        narrower.cells, narrower._bounds = dict(self.cells), {}
        for offset, states in facts:
            narrower.cells[offset] = narrower.held(offset) & states
        return narrower

    def over(self, area: ir.Area) -> Knowledge:
        """What is known at any cell of the area, as if that were the own cell."""
        inner = self.narrowed(())
        inner.cells, inner.asker, inner._variables = {}, self, dict(self._variables)
        for axis, steps in zip("xy", zip(*area, strict=True), strict=True):
            inner._variables[f"d{axis}"] = min(steps), max(steps)
            if ends := self._variables.get(axis):
                inner._variables[axis] = ends[0] + min(*steps, 0), ends[1] + max(*steps, 0)
        return inner

    def given(self, conditions: Iterable[ir.Node]) -> Knowledge:
        """What is known once the conditions hold, from their plain tests of cells."""
        facts = []
        for part in ir.parts("and", conditions):
            match part:
                case ir.Is(offset, states):
                    facts.append((offset, states))
                case ir.Apply("not", (ir.Is(offset, states),)):
                    facts.append((offset, ~states))
        return self.narrowed(facts)

    def allows(self, conditions: Iterable[ir.Node]) -> bool:
        """False only if no cells can fit this knowledge and meet the conditions."""
        return all(self.cells.values()) and all(self.bounds(part)[1] for part in conditions)

    def matches(self, image: ir.Image) -> Truth:
        return self.truth(ir.joined("and", image.demands))

    def truth(self, condition: ir.Node) -> Truth:
        low, high = self.bounds(condition)
        return bool(low) if low == high else None

    def bounds(self, node: ir.Node) -> Bounds:
        if (known := self._bounds.get(node)) is None:
            known = self._bounds[node] = self._work_out(node)
        return known

    def _work_out(self, node: ir.Node) -> Bounds:
        match node:
            case ir.Apply():
                return self._applied(node)
            case ir.Constant():
                return node.value, node.value
            case ir.Is():
                return _membership(self.held(node.offset), node.states, node.states)
            case ir.Inside():
                return _PERHAPS
            case ir.Real():
                return _spanned([node.value])
            case ir.Given(bounds=(low, high)) if self._any_params:
                return max(low, _FINITE[0]), min(high, _FINITE[1])
            case ir.Datum(_, float(), formula) if formula and self._any_params:
                return self.bounds(formula)
            case ir.Lookup(formulas=formulas) if formulas and self._any_params:
                return _spanned([end for each in formulas for end in self.bounds(each)])
            case ir.Stored(quantity) if quantity.formulas and self._any_params:
                return self.bounds(quantity.formulas[0])[0], self.bounds(quantity.formulas[1])[1]
            case ir.Datum(_, float() as value):
                return _spanned([value]) if self._sees_data else ANY_REAL
            case ir.Datum():
                return _ANY_NUMBER
            case ir.Stored(quantity, offset):
                if quantity.is_real and not self._sees_data:
                    return _FINITE
                is_empty = quantity.kind == "field" and self.held(offset) == ir.ONLY_EMPTY
                if self._sees_data and (self._pristine or is_empty):
                    return self.bounds(ir.start_of(quantity, ir.Read(offset)))
                return quantity.low, quantity.high
            case ir.Lookup(is_data=True) if not self._sees_data:
                real = ir.kind_of(node) == "real"
                return ANY_REAL if real else ir.RANGES[ir.narrowest(*node.values)]
            case ir.Over(operator, body, area) if self._pristine and _terms(node) <= _MOST_TERMS:
                # Going cell by cell gives a convolution's weights exactly, so 0 times them is 0.
                kind, steps = ir.kind_of(node), sorted(area, key=lambda step: step[::-1])
                terms = (self.over((step,)).bounds(body) for step in steps)
                return reduce(lambda *pair: _operated(operator, [*pair], kind), terms)
            case ir.Over(operator, body, area):
                each = self.over(area).bounds(body)
                if operator == "+":
                    return _operated("+", [each] * len(area), ir.kind_of(node))
                return each
            case ir.Own(body):
                assert self.asker
                return self.asker.bounds(body)
            case ir.Region(operator, body):
                low, high = self.over((ir.HERE,)).bounds(body)
                if operator == "+":
                    low, high = _fitted(
                        min(low, low * ir.MAX_CELLS), max(high, high * ir.MAX_CELLS)
                    )
                return (
                    (min(low, type(low)()), max(high, type(low)())) if self.asker else (low, high)
                )
            case ir.Choice(_, body, area):
                return 0, len(area) * (self.over(area).bounds(body)[1] > 0)
            case ir.Emitted():
                return 0, ir.HIGHEST
            case ir.Roll():
                return 0, 2**32 - 1
            case ir.Noise():
                return 0.0, 1.0
            case ir.Variable(name):
                return self._variables.get(name, _ANY_NUMBER)
            case ir.Read() | ir.Lookup():
                return _spanned(self.values(node) or [0])
            case ir.Chance(_, probability):
                if isinstance(probability, Fraction):
                    return _PERHAPS
                low, high = self.bounds(probability)
                return int(low >= 1), int(high > 0)
            case ir.Moved(mark):
                return _PERHAPS if self._marks is None or mark in self._marks else (0, 0)
            case ir.Count(states, area):
                return self._count(area, states, states)
            case ir.CountLike(state, area):
                return self._count(area, *self._sought(state))
            case ir.Total(body):
                kinds = {"truth": (0, ir.HIGHEST), "whole": _ANY_NUMBER}
                return kinds.get(ir.kind_of(body), ANY_REAL)
        assert_never(node)

    def _applied(self, node: ir.Apply) -> Bounds:
        operator, operands = node.operator, node.operands
        if operator == "==":
            match operands:
                case ir.Read(offset), state:
                    return _membership(self.held(offset), *self._sought(state))
                case ir.Lookup() as table, ir.Constant(value) if (
                    self._sees_data or not table.is_data
                ) and value not in self.values(table):
                    return 0, 0
        elif operator == "*" and operands[:1] == operands[1:]:
            if (size := self.bounds(ir.Apply("abs", operands[:1])))[0] >= 0:
                return _operated("*", [size, size], node.kind)
        elif operator in ir.ELEMENTARY:
            return _of_function(operator, [*map(self.bounds, operands)])
        elif operator in ir.DERIVED:
            return [*map(self.bounds, ir.expansion(node))][-1]
        return _operated(operator, [*map(self.bounds, operands)], node.kind)

    def values(self, node: ir.Node) -> Sequence[Any]:
        """The values that a state or a table look-up may have. They are few enough to list."""
        if isinstance(node, ir.Read):
            return ir.members(self.held(node.offset))
        if isinstance(node, ir.Apply) and node.operator in ("if", "pick"):
            truth = self.truth(node.operands[0]) if node.operator == "if" else None
            options = node.operands[1:] if truth is None else node.operands[2 - truth : 3 - truth]
            return [value for option in options for value in self.values(option)]
        if not isinstance(node, ir.Lookup) or (node.is_data and not self._sees_data):
            low, high = self.bounds(node)
            return range(max(low, -1), min(high, 255) + 1)
        if isinstance(node.index, ir.Read):
            return [node.at(state) for state in self.values(node.index)]
        last = len(node.values) - 1
        low, high = (min(max(end - node.first, 0), last) for end in self.bounds(node.index))
        return node.values[low : high + 1]

    def outcomes(self, result: ir.Node | None) -> ir.StateSet:
        """The states that a result may be. No result leaves the rule's own cell as it is."""
        return self._sought(result or ir.Read(ir.HERE))[1]

    def _sought(self, state: ir.Node) -> tuple[ir.StateSet, ir.StateSet]:
        """Two sets: the state that the expression surely is, if known, and those it may be."""
        values = set(self.values(state))
        possible = sum(1 << value for value in values if value >= 0)
        return possible if len(values) == 1 else 0, possible

    def _count(self, area: ir.Area, sure: ir.StateSet, possible: ir.StateSet) -> Bounds:
        known = self.cells.keys() & area
        low, high = _membership(self._elsewhere, sure, possible)
        others = len(area) - len(known)
        truths = [_membership(self.cells[at], sure, possible) for at in known]
        return _operated("+", [(low * others, high * others), *truths], "whole")


def _terms(node: ir.Node) -> int:
    inner = max(map(_terms, ir.children(node)), default=1)
    return inner * len(node.area) if isinstance(node, ir.Over) else inner


def _membership(held: ir.StateSet, sure: ir.StateSet, possible: ir.StateSet) -> Bounds:
    if not held & possible:
        return 0, 0
    return _PERHAPS if held & ~sure else (1, 1)


def _fitted(low: int, high: int) -> Bounds:
    """The bounds, or those of any number if a value between them may overflow."""
    if low == high:
        return ir.wrapped(low), ir.wrapped(low)
    return (low, high) if low >= ir.LOWEST and high <= ir.HIGHEST else _ANY_NUMBER


def _spanned(values: Sequence[Any]) -> Bounds:
    return ANY_REAL if any(map(isnan, values)) else (min(values), max(values))


def _of_function(name: str, operands: list[Bounds]) -> Bounds:
    if all(low == high for low, high in operands):
        return Knowledge(0).bounds(ir.call(name, *(ir.real(low) for low, _ in operands)))
    if name == "exp" and operands[0] != ANY_REAL:
        return 0.0, ir.rounded(1.001 * _of_function(name, [operands[0][1:] * 2])[1])
    if name in ("tanh", "atan2") and ANY_REAL not in operands:
        most = 1.0 if name == "tanh" else ir.rounded(pi)
        return 0.0 if operands[0][0] >= 0 else -most, most
    finite = all(abs(end) < inf for end in operands[0])
    return (-1.0, 1.0) if name in ("sin", "cos") and finite else ANY_REAL


def _operated(operator: str, operands: list[Bounds], kind: ir.Kind) -> Bounds:
    """Most operators have their extremes at the corners of their operands' ranges."""
    whole = kind == "whole"
    match operator, operands:
        case "+", _ if whole:
            return _fitted(sum(low for low, _ in operands), sum(high for _, high in operands))
        case "+", [first, *others] if len(others) != 1:
            return reduce(lambda *pair: _operated("+", [*pair], kind), others, first)
        case (("and" | "or"), _):
            holds = all if operator == "and" else any
            return int(holds(low for low, _ in operands)), int(holds(high for _, high in operands))
        case (("min" | "max"), [_, second]) if second != ANY_REAL:
            pass  # it gives the second where the first is NaN
        case "whole", _:
            pass
        case "bits", [(low, _)] if low > 0:
            pass
        case "bits", _:
            return ir.RANGES["i32"]
        case "from_bits", _:
            return ANY_REAL
        case _ if operator != "if" and ANY_REAL in operands:
            return _PERHAPS if kind == "truth" else ANY_REAL
        case "abs", [(low, high)] if low < 0 < high:
            return _fitted(0, max(-low, high)) if whole else (0.0, max(-low, high))
        case "/", [(low, high), (a, b)] if a <= 0 <= b:
            return _fitted(min(low, -high, 0), max(-low, high, 0)) if whole else ANY_REAL
        case "%", [(low, high), (a, b)] if a != b or not a or low // a != high // a:
            return min(a + 1, 0), max(b - 1, 0)
        case "bit", [(low, high), (a, b)] if low != high or a != b:
            return _PERHAPS
        case (("==" | "!="), [(a, b), (c, d)]) if a <= d and c <= b and not a == b == c == d:
            return _PERHAPS
    corners = [ir.OPERATORS[operator](*corner) for corner in product(*operands)]
    if kind in ("real", "double"):
        return _spanned(list(map(ir.rounded, corners)) if kind == "real" else corners)
    return _fitted(int(min(corners)), int(max(corners)))
