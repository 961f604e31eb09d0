"""Expressions at one cell, as code without vectors. Whole numbers all have 64 bits."""

from __future__ import annotations

from collections.abc import Iterator, Mapping, Sequence
from contextlib import AbstractContextManager, contextmanager
from dataclasses import dataclass, field
from fractions import Fraction
from math import inf, isfinite
from typing import assert_never

from rulec import ir
from rulec.analysis.intervals import Knowledge
from rulec.analysis.reach import Reach, extent
from rulec.analysis.uniform import is_uniform
from rulec.kernels import numbers
from rulec.kernels.turns import scalars
from rulec.kir import language
from rulec.kir.build import STRIDE, call, where
from rulec.kir.expressions import (
    BITS,
    Expression,
    Number,
    Plane,
    Variable,
    cast,
    operand,
    operation,
)
from rulec.kir.operations import Op
from rulec.kir.statements import Body
from rulec.lower.cells.arithmetic import Arithmetic
from rulec.lower.cells.expressions import Shift, asked
from rulec.lower.cells.lowering import Lowering
from rulec.lower.loops import HEIGHT, NUMBERS, SPARE, WIDTH, X, Y
from rulec.world.draws import CHANCE

AT, TURN_KEY = Variable("at"), Variable("turn_key")  # the own cell's index, from that of (0, 0)

_MOST_UNROLLED = 1500  # nodes of a body, times the cells of its area
_POINTERS = {"real": language.Floats, "double": language.Doubles}


@dataclass
class Access:
    """What the code of one pass reads and writes."""

    lowering: Lowering
    found: dict[ir.Node, Plane]  # the planes that hold regions, as the run found them
    planes: dict[Plane, Reach] = field(default_factory=dict)  # and how far from a turn it reads

    def use(self, plane: Plane, reach: Reach = (0, 0)) -> Variable:
        self.planes[plane] = extent((reach, self.planes.get(plane, (0, 0))))
        return plane.pointer

    def read(self, plane: Plane, at: Expression, reach: Reach = (0, 0)) -> Expression:
        item, sign = self.use(plane, reach)[at], 1 << BITS[plane.type] - 1
        return (item ^ sign) - sign if plane.type in ("i8", "i16") else item


class Values(Arithmetic):
    def __init__(
        self,
        access: Access,
        body: Body,
        given: Mapping[ir.Node, Expression],
        within: tuple[Values, Shift, Knowledge] | None = None,
    ) -> None:
        """Inside a sum, `within` has the cell that asks, this cell, and what is known here."""
        self._access, self._lowering = access, access.lowering
        self._asker: Values | None
        self._asker, self._origin, known = within or (None, Shift(), self._lowering.known)
        super().__init__(body, known, given)

    @contextmanager
    def inside(self, block: AbstractContextManager[None]) -> Iterator[None]:
        """What is worked out in a branch or a loop is not known after it."""
        with self._asker.inside(block) if self._asker else block:
            known, self._values = self._values, dict(self._values)
            yield
            self._values = known

    def when(self, condition: Expression) -> AbstractContextManager[None]:
        return self.inside(self.body.when(condition))

    def give(self, node: ir.Node, value: Expression) -> None:
        self._values[node] = self.body.let(value)

    def draw(self, purpose: int) -> Expression:
        return self.body.let(call(scalars.draw, TURN_KEY, purpose))

    def below(self, purpose: int, probability: ir.Node) -> Expression:
        """Whether the draw holds for a computed probability."""
        return cast("float", self.draw(purpose)) + 0.5 <= self.value(probability) * 2.0**32

    def _work_out(self, node: ir.Node) -> Expression:
        storage = self._lowering.storage
        match node:
            case ir.Constant(value):
                return operand(value)
            case ir.Real() if isfinite(node.value) and node.text != (-0.0).hex():
                return operand(node.value)
            case ir.Real() | ir.Datum():
                return self._datum(node)
            case ir.Variable(name):
                return self._place(name == "y") if name in ("x", "y") else Variable(name)
            case ir.Read(offset):
                return self._read(storage.cells, self._origin.to(offset))
            case ir.Stored(quantity, offset):
                return self._read(storage.of(quantity), self._origin.to(offset))
            case ir.Is(offset, states):
                return self._among(self.value(ir.Read(offset)), states)
            case ir.Inside(offset):
                return self._inside(self._origin.to(offset))
            case ir.Count(states, area):
                return self._counted(ir.Is(ir.HERE, states), area)
            case ir.CountLike(state, area):
                return self._counted(ir.apply("==", ir.Read(ir.HERE), ir.Own(state)), area)
            case ir.Over():
                return self._over(node)
            case ir.Choice():
                return self._choose(node)
            case ir.Own(body):
                assert self._asker
                return self._asker.value(body)
            case ir.Region():
                return self._read(self._access.found[node], self._origin)
            case ir.Total():
                answer = self._lowering.answer(node)
                if ir.kind_of(node) == "whole":
                    return NUMBERS[answer]
                return _rounded(cast(language.Doubles, NUMBERS)[answer], "real")
            case ir.Lookup():
                return self._look_up(node)
            case ir.Chance(slot, probability):
                if isinstance(probability, Fraction):
                    return self.draw(CHANCE + slot) < self._datum(ir.chance_limit(node))
                return self.below(CHANCE + slot, probability)
            case ir.Roll(slot):
                return self.draw(CHANCE + slot)
            case ir.Moved(mark):
                return (self._read(storage.marks, self._origin) & 1 << mark).ne(0)
            case ir.Noise() | ir.Emitted():
                raise AssertionError(f"{node} belongs in no rule")
            case ir.Apply():
                is_data = node.kind == "real" and not self._asker and is_uniform(node)
                return self._datum(node) if is_data else self._operate(node)
        assert_never(node)

    def _datum(self, node: ir.Node) -> Expression:
        lowering = self._lowering
        return _item(lowering.shared(("turns", node), lambda: lowering.reserve(node)), node)

    def _look_up(self, node: ir.Lookup) -> Expression:
        index, lowering = node.held_index(), self._lowering
        low, high = self.known.bounds(index)
        entries = tuple(ir.entry(node, at) for at in range(low, high + 1))
        first = lowering.shared((node.name, entries), lambda: lowering.reserve(*entries))
        return _item(self.value(index) + ir.wrapped(first - low), node)

    def _read(self, plane: Plane, cell: Shift) -> Expression:
        return self._access.read(plane, AT + (STRIDE * cell.dy + cell.dx), cell.reach)

    def _among(self, state: Expression, states: ir.StateSet) -> Expression:
        members = ir.members(states & self._lowering.program.every_state)
        if len(members) == 1:
            return state.eq(self._lowering.state(members[0]))
        if len(self._lowering.program.states) < 64:
            return (operand(sum(1 << each for each in members)) >> state & 1).ne(0)
        words = [ir.wrapped(states >> shift) for shift in range(0, 256, 64)]
        first = self._lowering.shared(("set", states), lambda: self._lowering.reserve(*words))
        return (NUMBERS[(state >> 6) + first] >> (state & 63) & 1).ne(0)

    def _place(self, axis: int) -> Expression:
        place, step = (X, Y)[axis], self._origin[axis]
        assert not isinstance(step, tuple)
        if step == Number(0):
            return place
        wraps = self._lowering.program.edges.wraps[axis]
        return call(scalars.wrapped, place + step, (WIDTH, HEIGHT)[axis]) if wraps else place + step

    def _inside(self, cell: Shift) -> Expression:
        tests, wraps = list[Expression](), self._lowering.program.edges.wraps
        for place, step, side, is_round in zip(
            (X, Y), (cell.dx, cell.dy), (WIDTH, HEIGHT), wraps, strict=True
        ):
            ways = [step.value] if isinstance(step, Number) else [-1, 1]
            ends = (place + step < side if way > 0 else place + step >= 0 for way in ways if way)
            tests += () if is_round else map(self.body.let, ends)
        return self.joined(Op.AND, tests)

    def _counted(self, truth: ir.Node, area: ir.Area) -> Expression:
        return self.value(ir.Over("+", ir.apply("if", truth, ir.ONE, ir.ZERO), area))

    def _over(self, node: ir.Over) -> Expression:
        kind = ir.kind_of(node)
        ends = (ir.LOWEST, ir.HIGHEST) if kind == "whole" else (-inf, inf)
        start = {"+": -0.0, "max": ends[0], "min": ends[1]}[node.operator]
        total = self.body.new(self.body.fresh_name("total"), self.value(ir.constant(start, kind)))
        for _, term in self._terms(node.body, sorted(node.area, key=lambda at: at[::-1])):
            self.body.set(total, self._of_two(node.operator, kind, total, term))
        return total

    def _choose(self, node: ir.Choice) -> Expression:
        match node.body:
            case ir.Apply("if", (qualifies, ir.ONE, ir.ZERO)) if len(node.area) < 64:
                return self._choose_evenly(node, qualifies)
        body, kind, mark = self.body, ir.kind_of(node.body), self.value(ir.choice_mark(node))
        zero = self.value(ir.constant(0, kind))
        chosen, before = (
            body.new(body.fresh_name("chosen"), 0),
            body.new(body.fresh_name("sum"), zero),
        )
        for place, weight in self._terms(node.body, node.area):
            body.set(chosen, where((weight > zero) & (before <= mark), place, chosen))
            body.set(before, self._of_two("+", kind, before, weight))
        return chosen

    def _choose_evenly(self, node: ir.Choice, qualifies: ir.Node) -> Expression:
        """As among the ties of `best`. The cells that qualify are the bits of one word."""
        bits = self.body.new(self.body.fresh_name("ties"), 0)
        for place, truth in self._terms(qualifies, node.area):
            self.body.set(bits, bits | cast("int", truth) << place)
        return call(scalars.drawn_bit, bits, self.draw(CHANCE + node.slot))

    def _terms(
        self, node: ir.Node, area: Sequence[ir.Offset]
    ) -> Iterator[tuple[Expression, Expression]]:
        """Each place in the area, from 1, and the value there. A long list becomes a loop."""
        for part in asked(node):
            self.value(part)
        if len(area) * _size(node) <= _MOST_UNROLLED:
            for place, offset in enumerate(area, 1):
                within = self, self._origin.to(offset), self.known.over((offset,))
                yield Number(place), Values(self._access, self.body, {}, within).value(node)
            return
        steps = self._lowering.reserve(*(step for offset in area for step in offset)) - 2
        count = Variable(self.body.fresh_name("place"))
        with self.inside(self.body.loop(count, 1, len(area) + 1)):
            dx, dy = (self.body.let(NUMBERS[count * 2 + (steps + axis)]) for axis in range(2))
            within = self, self._origin.by(dx, dy, extent(area)), self.known.over(tuple(area))
            yield count, Values(self._access, self.body, {ir.DX: dx, ir.DY: dy}, within).value(node)

    def _operate(self, node: ir.Apply) -> Expression:
        name, kind = node.operator, node.kind
        if name in ir.DERIVED:
            return self.value(ir.expanded(node))
        if name == "if" and (truth := self.known.truth(node.operands[0])) is not None:
            return self.value(node.operands[2 - truth])
        values = [self.value(each) for each in node.operands]
        match name, values:
            case (("and" | "or"), _):
                return self.joined(Op.AND if name == "and" else Op.OR, values)
            case "not", [truth_]:
                return operand(not truth_.value) if isinstance(truth_, Number) else ~truth_
            case "if", [test, then, otherwise]:
                return then if then == otherwise else where(test, then, otherwise)
            case _, [only] if name != "+":
                return self._of_one(name, kind, only)
        result, *others = values
        for other in others:
            result = self.body.let(self._of_two(name, kind, result, other))
        return result

    def _of_one(self, name: str, kind: ir.Kind, value: Expression) -> Expression:
        match name:
            case "-":
                return operation(Op.NEGATE, value)
            case "abs" | "down":
                return call(abs if name == "abs" else language.floor, value)
            case "sqrt":
                return _rounded(call(language.sqrt, value), kind)
            case "real" | "double":
                return _rounded(cast("float", value), kind)
            case "whole":
                return call(scalars.saturated, value)
        return call(scalars.bits_of if name == "bits" else scalars.from_bits, SPARE, value)

    def _of_two(self, name: str, kind: ir.Kind, a: Expression, b: Expression) -> Expression:
        match name:
            case "min" | "max":
                return where(a < b if name == "min" else a > b, a, b)
            case "bit":
                return where((b >> 6).eq(0), a >> (b & 63) & 1, 0)
            case "/" if kind == "whole":
                return call(numbers.quotient, a, b)
            case "%":
                return where(b.eq(0), 0, a - call(numbers.quotient, a, b) * b)
        return _rounded(operation(Op(name), a, b), kind)


def _rounded(value: Expression, kind: ir.Kind) -> Expression:
    return call(scalars.single, SPARE, value) if kind == "real" else value


def _item(place: Expression | int, node: ir.Node) -> Expression:
    """A number of the node's kind, from the pass's data."""
    pointer = _POINTERS.get(ir.kind_of(node))
    return cast(pointer, NUMBERS + place)[0] if pointer else NUMBERS[place]


def _size(node: ir.Node) -> int:
    """Roughly, the operations at each cell of a sum. What the asker gives is worked out once."""
    if isinstance(node, ir.Own):
        return 1
    if isinstance(node, ir.Apply) and node.operator in ir.DERIVED:
        return len(node.operands) + 20 + sum(map(_size, node.operands))
    return (1 + sum(map(_size, ir.children(node)))) * max(len(ir.offsets_read(node)), 1)
