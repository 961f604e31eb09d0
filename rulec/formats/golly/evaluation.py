"""A program as one function of the 3x3 square, where it is one."""

from __future__ import annotations

import operator
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from dataclasses import dataclass, field
from functools import partial, reduce
from typing import assert_never

from rulec import ir
from rulec.formats.golly.diagrams import ORDER, Diagrams, Node, TooIntricate
from rulec.operators import OPERATIONS

_UNDECIDED = 256  # plus a rule's index: no state, but a draw among that rule's images
_CHANGES = {"move": "moves a particle", "swap": "swaps two cells", "set": "sets another cell"}


class Inexpressible(Exception):
    def __init__(self, reason: str, rule: ir.Rule | None = None) -> None:
        self.reason, self.rule = reason, rule


def transition(program: ir.Program, diagrams: Diagrams) -> Node:
    """A cell's state after one generation. Raises Inexpressible, with the rule in the way."""
    cells = {offset: diagrams.cell(offset) for offset in ORDER}
    runs = [one_pass for one_pass in program.passes for _ in range(one_pass.repeat)]
    for number, one_pass in enumerate(runs, 1):
        after = {ir.HERE: Evaluator(program, diagrams, cells).run(one_pass.rules)}
        for offset in ORDER[:-1] if number < len(runs) else ():
            # A neighbour that depends on cells outside the square is missed only if it is read.
            with suppress(Inexpressible):
                after[offset] = Evaluator(program, diagrams, cells, offset).run(one_pass.rules)
        cells = after
    return cells[ir.HERE]


@contextmanager
def _blaming(rule: ir.Rule) -> Iterator[None]:
    try:
        yield
    except Inexpressible as obstacle:
        raise Inexpressible(obstacle.reason, rule) from None
    except TooIntricate:
        raise Inexpressible("makes the tree too large", rule) from None


@dataclass
class Evaluator:
    program: ir.Program
    diagrams: Diagrams
    cells: dict[ir.Offset, Node]
    origin: ir.Offset = ir.HERE
    known: dict[ir.Node, Node] = field(default_factory=dict)

    def run(self, rules: tuple[ir.Rule, ...]) -> Node:
        """The state of the cell at `origin` after a pass."""
        state = self._cell(ir.HERE)
        proposals = []
        for index, rule in enumerate(rules):
            with _blaming(rule):
                proposals.append(self._proposal(rule, index))
        for rule, (matches, result) in zip(rules[::-1], proposals[::-1], strict=True):
            with _blaming(rule):
                state = self.diagrams.choose(matches, result, state)
        if (highest := max(self.diagrams.values(state))) >= _UNDECIDED:
            raise Inexpressible("chooses at random among its images", rules[highest - _UNDECIDED])
        return state

    def _proposal(self, rule: ir.Rule, index: int) -> tuple[Node, Node]:
        """Where the rule matches, and what the cell then becomes."""
        diagrams = self.diagrams
        matches = result = diagrams.false
        for image in rule.images:
            outcome = self._outcome(rule, image)
            here = self.value(ir.All((*image.conditions, *image.picture[::-1])))
            here = diagrams.both(here, self.value(ir.Is(ir.HERE, image.own)))
            if matches == diagrams.false:
                result = outcome
            elif outcome != result:
                same = diagrams.apply(operator.eq, result, outcome)
                agreed = diagrams.choose(same, result, diagrams.constant(_UNDECIDED + index))
                result = diagrams.choose(here, diagrams.choose(matches, agreed, outcome), result)
            matches = diagrams.choose(here, diagrams.true, matches)
        return matches, result

    def _outcome(self, rule: ir.Rule, image: ir.Image) -> Node:
        possible = [change for change, w in zip(image.changes, rule.weights, strict=True) if w]
        if rule.percentages and sum(rule.weights) < 1:
            possible.append(ir.Change("become"))
        for change in possible:
            if change.kind != "become":
                raise Inexpressible(_CHANGES[change.kind])
        outcomes = {self.value(change.result or ir.Copy(ir.HERE)) for change in possible}
        if len(outcomes) > 1:
            raise Inexpressible("draws its change at random")
        return outcomes.pop()

    def value(self, node: ir.Node) -> Node:
        if node not in self.known:
            self.known[node] = self._evaluate(node)
        return self.known[node]

    def _cell(self, offset: ir.Offset) -> Node:
        at = self.origin[0] + offset[0], self.origin[1] + offset[1]
        if at in self.cells:
            return self.cells[at]
        if at in ORDER:
            raise Inexpressible("reads neighbours that an earlier pass changed from farther away")
        raise Inexpressible(f"reads the cell at {offset}, beyond the eight neighbours")

    def _operate(self, name: str, *operands: Node) -> Node:
        function = OPERATIONS[name]
        return self.diagrams.apply(lambda *v: ir.wrapped(function(*v)), *operands)

    def _sum(self, terms: tuple[ir.Node, ...]) -> Node:
        return reduce(partial(self._operate, "+"), map(self.value, terms), self.diagrams.false)

    def _evaluate(self, node: ir.Node) -> Node:
        diagrams, apply = self.diagrams, self.diagrams.apply
        match node:
            case ir.Constant(number) | ir.Fixed(number):
                return diagrams.constant(number)
            case ir.Variable(name):
                raise Inexpressible(f"reads `{name}`")
            case ir.Total():
                raise Inexpressible("reads `total`")
            case ir.Chance(probability=probability):
                if 0 < probability < 1:
                    raise Inexpressible("draws a `chance`")
                return diagrams.constant(probability >= 1)
            case ir.Moved():
                return diagrams.false  # or the move would be in the way
            case ir.Copy(offset):
                return self._cell(offset)
            case ir.Level(offset):
                return apply(lambda state: self.program.states[state].level, self._cell(offset))
            case ir.Is(offset, states):
                return apply(lambda state: states >> state & 1, self._cell(offset))
            case ir.IsMember(offset, family, index):
                return apply(partial(_is_member, family), self._cell(offset), self.value(index))
            case ir.Member(family, index):
                return apply(partial(_member, family), self.value(index))
            case ir.Count(states, area):
                return self._sum(tuple(ir.Is(offset, states) for offset in area))
            case ir.CountMember(family, index, area):
                # An index at a time: what the neighbours hold is then only a count.
                total = diagrams.false
                for level in diagrams.values(self.value(index)):
                    if family.low <= level <= family.high:
                        chosen = self.value(ir.Compare("==", index, ir.Constant(level)))
                        count = self.value(ir.Count(1 << _member(family, level), area))
                        total = diagrams.choose(chosen, count, total)
                return total
            case ir.Sum(terms):
                return self._sum(terms)
            case ir.Unary(name, operand):
                return self._operate(name, self.value(operand))
            case ir.Binary(name, left, right) | ir.Compare(name, left, right):
                return self._operate(name, self.value(left), self.value(right))
            case ir.Within(value, ranges):
                ends = (self.value(end) for pair in ranges for end in pair)
                return apply(_is_within, self.value(value), *ends)
            case ir.Not(operand):
                return apply(operator.not_, self.value(operand))
            case ir.All(operands):
                return reduce(diagrams.both, map(self.value, operands), diagrams.true)
            case ir.AnyOf(operands):
                return self.value(ir.Not(ir.All(tuple(map(ir.Not, operands)))))
            case _:
                assert_never(node)


def _member(family: ir.Family, level: int) -> int:
    return family.first + min(max(level, family.low), family.high) - family.low


def _is_member(family: ir.Family, state: int, level: int) -> bool:
    return family.low <= level <= family.high and state == _member(family, level)


def _is_within(value: int, *ends: int) -> bool:
    return any(low <= value <= high for low, high in zip(ends[::2], ends[1::2], strict=True))
