"""Turning a program into a decision diagram over the 3x3 square, where that is possible."""

from __future__ import annotations

import operator
import struct
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from dataclasses import dataclass, field, replace
from fractions import Fraction
from functools import partial, reduce
from typing import Any, assert_never

from rulec import ir
from rulec.analysis.effects import LEAST_CHANCE, possible_changes
from rulec.formats.golly.diagrams import ORDER, Diagrams, Node, TooComplex

_UNDECIDED = 256  # this plus a rule's index stands for a draw among that rule's images
_FLOATS = ("real", "double")
_CHANGES = {
    "move": "moves a particle",
    "swap": "swaps two cells",
    "set": "sets another cell",
    "picture": "has a picture as its result",
}


class Inexpressible(Exception):
    def __init__(self, reason: str, rule: ir.Rule | ir.Send | None = None) -> None:
        self.reason, self.rule = reason, rule


def transition(program: ir.Program, diagrams: Diagrams) -> Node:
    """A cell's state after one generation. Raises Inexpressible, with the rule to blame."""
    cells = {offset: diagrams.cell(offset) for offset in ORDER}
    for count, (number, repeat, _) in enumerate(program.runs, 1):
        one_pass = program.passes[number]
        at = partial(Evaluator, program, diagrams, cells, repeat=repeat)
        after = {ir.HERE: at(ir.HERE).run(one_pass)}
        for offset in ORDER[:-1] if count < len(program.runs) else ():
            # A neighbour that depends on cells outside the square is missed only if it is read.
            with suppress(Inexpressible):
                after[offset] = at(offset).run(one_pass)
        cells = after
    return cells[ir.HERE]


def _leaf(value: Any, kind: ir.Kind) -> int:
    """A leaf holds a whole number, so a real is stored as the bits of its double."""
    return struct.unpack("q", struct.pack("d", value))[0] if kind in _FLOATS else value


def _number(leaf: int, kind: ir.Kind) -> Any:
    return struct.unpack("d", struct.pack("q", leaf))[0] if kind in _FLOATS else leaf


@contextmanager
def _blaming(rule: ir.Rule) -> Iterator[None]:
    try:
        yield
    except Inexpressible as obstacle:
        raise Inexpressible(obstacle.reason, rule) from None
    except TooComplex:
        raise Inexpressible("makes the tree too large", rule) from None


@dataclass
class Evaluator:
    program: ir.Program
    diagrams: Diagrams
    cells: dict[ir.Offset, Node]
    origin: ir.Offset = ir.HERE
    known: dict[ir.Node, Node] = field(default_factory=dict)
    repeat: int = 0
    asker: Evaluator | None = None  # inside a sum

    def run(self, one_pass: ir.Pass) -> Node:
        """The state of the cell at `origin` after a pass."""
        for send in one_pass.sends:
            raise Inexpressible(f"sends the {send.quantity.kind} `{send.quantity.name}`", send)
        state, rules = self._cell(ir.HERE), one_pass.rules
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
            here = self.value(ir.Apply("and", (*image.conditions, *image.picture[::-1])))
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
        possible = possible_changes(rule, image)
        for change in possible:
            if change.kind != "become":
                raise Inexpressible(_CHANGES[change.kind])
            if change.event is not None:
                raise Inexpressible("emits an event")
            for quantity, _ in change.assignments:
                if quantity.kind != "grain":
                    raise Inexpressible(f"assigns the {quantity.kind} `{quantity.name}`")
        if image.odds:
            outcome = self._cell(ir.HERE)
            for odds, change in zip(image.odds[::-1], image.cases[::-1], strict=True):
                taken = self._surely(odds, "draws its change at random")
                result = self.value(change.result or ir.Read(ir.HERE))
                outcome = self.diagrams.choose(taken, result, outcome)
            return outcome
        outcomes = {self.value(change.result or ir.Read(ir.HERE)) for change in possible}
        if len(outcomes) > 1:
            raise Inexpressible("draws its change at random")
        return outcomes.pop()

    def _surely(self, probability: ir.Node, otherwise: str) -> Node:
        """Where a computed probability is 1. Raises Inexpressible unless it is 0 elsewhere."""
        always = self.value(ir.apply(">=", probability, ir.ONE))
        if always != self.value(ir.apply(">=", probability, ir.real(LEAST_CHANCE))):
            raise Inexpressible(otherwise)
        return always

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

    def _evaluate(self, node: ir.Node) -> Node:
        diagrams, apply, kind = self.diagrams, self.diagrams.apply, ir.kind_of(node)
        match node:
            case ir.Constant() | ir.Real() | ir.Datum():
                return diagrams.constant(_leaf(node.value, kind))
            case ir.Variable("run"):
                return diagrams.constant(self.repeat)
            case ir.Variable("dx" | "dy" as name) if self.asker:
                axis = name == "dy"
                return diagrams.constant(self.origin[axis] - self.asker.origin[axis])
            case ir.Variable(name):
                raise Inexpressible(f"reads `{name}`")
            case ir.Stored(quantity):
                raise Inexpressible(f"reads the {quantity.kind} `{quantity.name}`")
            case ir.Total() | ir.Emitted():
                raise Inexpressible("reads a `total`, or another number of the whole world")
            case ir.Region():
                raise Inexpressible("reads a `region`, which can reach across the world")
            case ir.Inside():
                if (self.program.edges.left_right, self.program.edges.top_bottom) != (None, None):
                    raise Inexpressible("measures a `span`, which stops at a wall")
                return diagrams.true
            case ir.Choice():
                raise Inexpressible("chooses a cell with `best` or `pick`")
            case ir.Roll() | ir.Noise():
                raise Inexpressible("draws a `random` number")
            case ir.Chance(probability=probability):
                if not isinstance(probability, Fraction):
                    return self._surely(probability, "draws a `chance`")
                if 0 < probability < 1:
                    raise Inexpressible("draws a `chance`")
                return diagrams.constant(probability >= 1)
            case ir.Over(name, body, area):
                (x, y), steps = self.origin, sorted(area, key=lambda step: step[::-1])
                others = (
                    replace(self, origin=(x + dx, y + dy), known={}, asker=self) for dx, dy in steps
                )
                return self._joined(name, kind, (other.value(body) for other in others))
            case ir.Own(body):
                assert self.asker
                return self.asker.value(body)
            case ir.Moved():
                return diagrams.false  # a program that moves anything is refused anyway
            case ir.Read(offset):
                return self._cell(offset)
            case ir.Lookup(index=index):
                return apply(lambda place: _leaf(node.at(place), kind), self.value(index))
            case ir.Is(offset, states):
                return apply(lambda state: states >> state & 1, self._cell(offset))
            case ir.Count(states, area):
                return self.value(ir.Apply("+", tuple(ir.Is(offset, states) for offset in area)))
            case ir.CountLike(state, area):
                # Taking one state at a time turns this into plain counts.
                total = diagrams.false
                for sought in set(diagrams.values(self.value(state))) - {-1}:
                    chosen = self.value(ir.apply("==", state, ir.Constant(sought)))
                    total = diagrams.choose(chosen, self.value(ir.Count(1 << sought, area)), total)
                return total
            case ir.Apply(name, operands) if name in ir.ELEMENTARY:
                return apply(partial(_function, name), *map(self.value, operands))
            case ir.Apply(name) if name in ir.DERIVED:
                return self.value(ir.expanded(node))
            case ir.Apply("and", operands):
                return reduce(diagrams.both, map(self.value, operands), diagrams.true)
            case ir.Apply("+" | "or" as name, operands):
                return self._joined(name, kind, map(self.value, operands or [ir.ZERO]))
            case ir.Apply(name, operands):
                kinds = [ir.kind_of(operand) for operand in operands]
                return apply(partial(_operated, name, kind, kinds), *map(self.value, operands))
        assert_never(node)

    def _joined(self, name: str, kind: ir.Kind, terms: Iterator[Node]) -> Node:
        join = partial(_operated, name, kind, [kind, kind])
        return reduce(partial(self.diagrams.apply, join), terms)


def _function(name: str, *leaves: int) -> int:
    result = ir.call(name, *(ir.real(_number(leaf, "real")) for leaf in leaves))
    assert isinstance(result, ir.Real)
    return _leaf(result.value, "real")


def _operated(name: str, kind: ir.Kind, kinds: list[ir.Kind], *leaves: int) -> int:
    return _leaf(ir.operate(name, *map(_number, leaves, kinds), real=kind == "real"), kind)
