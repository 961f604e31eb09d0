"""Rules of one shape as one rule, whose states, numbers and chances are looked up by own state.

So the reactions of two hundred materials cost about as much as those of five. A rule can join an
earlier one if no rule from there on is about any of its states.
"""

from bisect import bisect_right
from collections.abc import Hashable, Sequence
from dataclasses import dataclass, replace
from fractions import Fraction
from typing import TypeVar

from rulec import ir

_FEWEST = 3  # rules for which looking up is quicker than trying each
_WIDEST = 24  # cells of an area; a wider count keeps its own running sum
_T = TypeVar("_T")


@dataclass(frozen=True, slots=True)
class Merged(ir.Rule):
    members: tuple[ir.Rule, ...] = ()
    thresholds: tuple[tuple[ir.Uniform, ...], ...] = ()  # for each change, and each state


def merged(program: ir.Program, rules: Sequence[ir.Rule]) -> list[ir.Rule]:
    groups: list[list[ir.Rule]] = []
    places: dict[Hashable, list[int]] = {}  # of the groups of each shape
    latest = [-1] * len(program.states)  # the last group that is about each state
    for rule in rules:
        states, alike = ir.members(rule.images[0].own), places.setdefault(_shape(rule), [])
        index = bisect_right(alike, max((latest[state] for state in states), default=-1))
        if index == len(alike):
            alike.append(len(groups))
            groups.append([])
        groups[alike[index]].append(rule)
        for state in states:
            latest[state] = alike[index]
    return [
        rule
        for group in groups
        for rule in (group if len(group) < _FEWEST else [_Merger(program, group).rule()])
    ]


def _shape(rule: ir.Rule) -> Hashable:
    def of_change(change: ir.Change | ir.Aimed) -> Hashable:
        if isinstance(change, ir.Aimed):
            return change
        results = (each and _outline(each, varies=True) for each in (change.result, change.other))
        return replace(change, result=None, other=None), *results

    images = (
        (*map(_outline, image.demands[1:]), *map(of_change, image.changes), image.odds)
        for image in rule.images
    )
    return rule.percentages, *images


def _outline(node: ir.Node, varies: bool = False) -> Hashable:
    """The node, without what a table can supply. If it is a constant, `varies` says so."""
    match node:
        case ir.Constant() if varies:
            return "constant"
        case ir.Is(offset, states) if states.bit_count() == 1:
            return "is", offset
        case ir.Count(states, area) if states.bit_count() == 1 and len(area) <= _WIDEST:
            return "count", area
        case ir.Chance(_, Fraction()):
            return "chance"
        case ir.Apply(operator, operands) if node.kind == "truth":
            return operator, *(_outline(operand, varies=True) for operand in operands)
    return node


class _Merger:
    def __init__(self, program: ir.Program, rules: list[ir.Rule]) -> None:
        self._rules = rules
        owners = {s: n for n, rule in enumerate(rules) for s in ir.members(rule.images[0].own)}
        self._owners = [owners.get(state, 0) for state in range(len(program.states))]
        self._own = sum(1 << state for state in owners)

    def _by_state(self, of_rules: Sequence[_T]) -> tuple[_T, ...]:
        return tuple(of_rules[owner] for owner in self._owners)

    def rule(self) -> Merged:
        first, rules = self._rules[0], self._rules
        images = tuple(map(self._image, zip(*(rule.images for rule in rules), strict=True)))
        thresholds = tuple(map(self._by_state, zip(*map(ir.change_limits, rules), strict=True)))
        spans = first.condition_spans, first.change_spans
        parts = first.name, first.span, images, first.weights, first.percentages, *spans
        return Merged(*parts, members=tuple(rules), thresholds=thresholds)

    def _image(self, images: Sequence[ir.Image]) -> ir.Image:
        demands = map(self._node, zip(*(image.demands[1:] for image in images), strict=True))
        changes = map(self._change, zip(*(image.changes for image in images), strict=True))
        return ir.Image(self._own, (), tuple(demands), tuple(changes), images[0].odds)

    def _change(self, changes: Sequence[ir.Change | ir.Aimed]) -> ir.Change | ir.Aimed:
        if isinstance(first := changes[0], ir.Aimed):
            return first
        cases = [change.cases[0] for change in changes]
        result = first.result and self._node([case.result for case in cases if case.result])
        other = first.other and self._node([case.other for case in cases if case.other])
        return replace(first, result=result, other=other)

    def _node(self, nodes: Sequence[ir.Node]) -> ir.Node:
        if all(node == nodes[0] for node in nodes):
            return nodes[0]
        match first := nodes[0]:
            case ir.Chance(slot, probability):
                chances = [node for node in nodes if isinstance(node, ir.Chance)]
                return ir.Chance(slot, probability, self._by_state(chances))
            case ir.Apply(operator):
                operands = zip(*map(ir.children, nodes), strict=True)
                return ir.Apply(operator, tuple(map(self._node, operands)))
        table = ir.by_own_state(
            self._by_state([ir.Constant(_supplied(n)) for n in nodes]), "merged"
        )
        if isinstance(first, ir.Is):
            return ir.apply("==", ir.Read(first.offset), table)
        return ir.CountLike(table, first.area) if isinstance(first, ir.Count) else table


def _supplied(node: ir.Node) -> int:
    if isinstance(node, ir.Constant):
        return node.value
    assert isinstance(node, ir.Is | ir.Count)
    return node.states.bit_length() - 1
