"""Expressions that read cells or draw, as vector code."""

from __future__ import annotations

from collections.abc import Iterator, Mapping, Sequence
from copy import copy
from fractions import Fraction
from math import inf
from typing import NamedTuple, assert_never

from rulec import ir
from rulec.analysis.intervals import Knowledge
from rulec.analysis.reach import Reach, extent
from rulec.analysis.uniform import is_uniform, uniform_reals
from rulec.kernels import draws
from rulec.kernels.noise import noise
from rulec.kernels.tiles import lanes
from rulec.kir import language
from rulec.kir.build import any_lane, call, load, where
from rulec.kir.expressions import Expression, Load, Number, Plane, Variable, cast, operand
from rulec.kir.operations import Op, Type
from rulec.kir.statements import Body
from rulec.lower.cells import pieces, sets
from rulec.lower.cells.arithmetic import Arithmetic, real_constant
from rulec.lower.cells.boxes import taking_part
from rulec.lower.cells.lookups import look_up, tabulated
from rulec.lower.cells.lowering import Lowering
from rulec.lower.cells.simplify import simplified
from rulec.lower.cells.weighing import weighed_sum
from rulec.lower.data import entry
from rulec.lower.loops import HEIGHT, INSIDE, JOB, KEY, MARKED, NUMBERS, X, Y
from rulec.world.draws import CHANCE

POSSIBLE = Variable("possible", "mask")  # must cover every cell for which a chance matters

_MOST_UNROLLED = 200  # nodes of a body, times the cells of its area


def _is_unrolled(node: ir.Over | ir.Choice) -> bool:
    return len(node.area) == 1 or len(node.area) * _size(node.body) <= _MOST_UNROLLED


def _size(body: ir.Node) -> int:
    """What the asking cell gives is worked out once, and so counts as one node."""
    return 1 + (0 if isinstance(body, ir.Own) else sum(map(_size, ir.children(body))))


def _plus(a: Expression, b: Expression) -> Expression:
    if isinstance(a, Number) and isinstance(b, Number):
        return Number(a.value + b.value)
    return a if b == Number(0) else b if a == Number(0) else a + b


class Shift(NamedTuple):
    """From the cell at hand to another. In a loop over an area it is computed, within `reach`."""

    dx: Expression = Number(0)
    dy: Expression = Number(0)
    reach: Reach = (0, 0)

    def by(self, dx: Expression, dy: Expression, reach: Reach) -> Shift:
        dx, dy = _plus(self.dx, dx), _plus(self.dy, dy)
        if isinstance(dx, Number) and isinstance(dy, Number):
            return Shift(dx, dy, (abs(dx.value), abs(dy.value)))
        return Shift(dx, dy, (self.reach[0] + reach[0], self.reach[1] + reach[1]))

    def to(self, offset: ir.Offset) -> Shift:
        return self.by(Number(offset[0]), Number(offset[1]), extent([offset]))

    def load(self, plane: Plane) -> Expression:
        return load(plane, *self)

    @property
    def name(self) -> str:
        """Such as `cell_n1_e2`, if it is constant."""
        if not (isinstance(self.dx, Number) and isinstance(self.dy, Number)):
            return ""
        steps = ((self.dy.value, "ns"), (self.dx.value, "we"))
        return "cell" + "".join(f"_{ways[step > 0]}{abs(step)}" for step, ways in steps if step)


class Expressions(Arithmetic):
    def __init__(
        self,
        lowering: Lowering,
        body: Body,
        given: Mapping[ir.Node, Expression],
        within: tuple[Expressions, Shift, Knowledge] | None = None,
    ) -> None:
        """Inside a sum, `within` has the cell that asks, this cell, and what is known here."""
        self._asker: Expressions | None
        self._asker, self._origin, known = within or (None, Shift(), lowering.known)
        super().__init__(body, known, given)
        self._lowering, self._shifted = lowering, self._origin != Shift()
        # From now on, a value has to be right only at these cells, which hold one of `own`.
        self.wanted: Expression = self._asker.wanted if self._asker else cast("mask", True)
        self.own = lowering.program.every_state
        self._facts: set[ir.Node] = set()

    def assume(self, images: Sequence[ir.Image]) -> None:
        """Values matter only where one of these matches."""
        self.own = images[0].own
        self._facts = set.intersection(*({*ir.parts("and", each.demands)} for each in images))

    def _branch(self, given: Mapping[ir.Node, Expression]) -> Expressions:
        """For code that may not run, whose values therefore cannot be used after it."""
        branch = copy(self)
        branch._values, branch._low_bits = {**self._values, **given}, {}
        return branch

    def stored(self, node: ir.Node, plane: Plane) -> Expression:
        """In the plane's type, which holds it."""
        if isinstance(node, ir.Constant) and plane == self._lowering.storage.cells:
            return self._lowering.state(node.value)
        return self.fitted(node, plane.type)

    def fitted(self, node: ir.Node, type: Type) -> Expression:
        if node == ir.Variable("x") and not self._shifted:
            return self.body.let(cast(type, call(language.lane_numbers)) + X)
        return super().fitted(node, type)

    def _work_out(self, node: ir.Node) -> Expression:
        lowering, storage = self._lowering, self._lowering.storage
        if (regions := pieces.regions_in(node)) and not any(each in self for each in regions):
            return self._of_regions(node, regions)
        match node:
            case ir.Constant(value):
                return operand(value)
            case ir.Real():
                return real_constant(node)
            case ir.Datum():
                return lowering.shared(node, lambda: lowering.datum(node))
            case ir.Variable():
                return self._variable(node)
            case ir.Read(offset):
                cell = self._origin.to(offset)
                return self.body.let(cell.load(storage.cells), cell.name)
            case ir.Stored(quantity, offset):
                return self._origin.to(offset).load(storage.of(quantity))
            case ir.Is(offset, states):
                state = self.value(ir.Read(offset))
                return self.joined(
                    Op.OR, (test.of(state) for test in sets.tests_for(lowering, states))
                )
            case ir.Inside(offset, of_box=True):
                dx, dy, _ = self._origin.to(offset)
                in_box = taking_part(self.body, self.body.fresh_name("in_box"), dx, dy)
                return self.joined(Op.AND, [self.value(ir.Inside(offset)), in_box])
            case ir.Inside(offset):
                return self._inside(self._origin.to(offset))
            case ir.Count(states, area) if self._shifted:
                return self._counted(ir.Is(ir.HERE, states), area)
            case ir.Count(states, area):
                return sets.count_of(lowering, area, sets.counting_tests(lowering, states))
            case ir.CountLike(state, area) if self._shifted:
                return self._counted(ir.apply("==", ir.Read(ir.HERE), ir.Own(state)), area)
            case ir.CountLike(state) if not self._asker and (
                counts := sets.counts_needed(lowering, node)
            ):
                total, sought = cast(self.type_for(node), 0), self.value(state)
                for count in counts:
                    chosen = sought.eq(count.states.bit_length() - 1)
                    total = self.body.let(where(chosen, cast(total.type, self.value(count)), total))
                return total
            case ir.CountLike(state, area):
                test = sets.Test(Op.EQUAL, (self.stored(state, storage.cells),))
                exists = self.value(ir.apply(">=", state, ir.ZERO))
                return where(exists, sets.count_of(lowering, area, [test]), 0)
            case ir.Over() if is_uniform(node):
                return lowering.datum(node)
            case ir.Over() if node in lowering.weighed and not self._asker:
                return weighed_sum(lowering, self.body, node)
            case ir.Over():
                return self._over(node)
            case ir.Choice():
                return self._choose(node)
            case ir.Emitted() | ir.Region():
                raise AssertionError(f"{node} has no place here")
            case ir.Own(body):
                assert self._asker
                return self._asker.value(body)
            case ir.Lookup():
                return look_up(lowering, self, node, self.own)
            case ir.Chance():
                return self._chance(node)
            case ir.Roll(slot) if self._shifted:
                place = _plus(X, self._origin.dx), _plus(Y, self._origin.dy)
                return call(lanes.draws_at, JOB, CHANCE + slot, *place)
            case ir.Roll(slot):
                return call(draws.whole_draws, KEY, CHANCE + slot, X, Y)
            case ir.Moved(mark):
                return (self._origin.load(storage.marks) & (MARKED & 1 << mark)).ne(0)
            case ir.Noise(slot, scale):
                size = cast("f32", self.value(scale))
                return call(noise, JOB, CHANCE + slot, X, Y, size)
            case ir.Total():
                if ir.kind_of(node) == "real":
                    return cast("f32", cast(language.Doubles, NUMBERS)[lowering.answer(node)])
                return NUMBERS[lowering.answer(node)]
            case ir.Apply():
                return self._shortcut(node) or self._apply(node)
        assert_never(node)

    def _shortcut(self, node: ir.Apply) -> Expression | None:
        """Ways round the work: before the kernels run, or with a draw's top byte."""
        if node.kind == "real" and is_uniform(node) and not self._asker:
            return self._lowering.datum(node)
        if (simpler := simplified(self._lowering.program.edges, node)) != node:
            return self.value(simpler)
        if found := tabulated(self._lowering, self, node):
            return found
        match node.operator, node.operands, self._shifted:
            case "/", (ir.Roll(slot), ir.Constant(0x1000000)), False:
                return self._lowering.draw(self.body, CHANCE + slot)[0]
            case "/", (ir.Apply("*", (ir.Roll(slot), count)), ir.Constant(0x100000000)), False:
                if self.type_for(count) == "u8":
                    draw = self._lowering.draw(self.body, CHANCE + slot)
                    return call(draws.choose, *draw, cast("u8", self.value(count)))
        return None

    def _variable(self, node: ir.Variable) -> Expression:
        if node.name == "x" and self._shifted:
            return call(lanes.columns_at, JOB, _plus(X, self._origin.dx))
        if node.name == "y" and self._shifted:
            return call(lanes.true_row, JOB, _plus(Y, self._origin.dy))
        return self.fitted(node, "i64") if node.name == "x" else Variable(node.name)

    def _inside(self, cell: Shift) -> Expression:
        edges, tests, y = self._lowering.program.edges, [], _plus(Y, cell.dy)
        if cell.dx != Number(0) and edges.left_right is not None:
            tests.append(call(lanes.inside_at, INSIDE, X + cell.dx))
        if edges.top_bottom is not None:
            ways = [cell.dy.value] if isinstance(cell.dy, Number) else [-1, 1]
            tests += [y < HEIGHT if way > 0 else y >= 0 for way in ways if way]
        return self.joined(Op.AND, tests)

    def _chance(self, node: ir.Chance) -> Expression:
        if node.by_state:
            of_states = ((CHANCE + each.slot, ir.chance_limit(each)) for each in node.by_state)
            return self._lowering.below_by_state(of_states, POSSIBLE)
        if isinstance(node.probability, Fraction):
            threshold = self._lowering.datum(ir.chance_limit(node))
            if self._shifted:
                return cast("i64", self.value(ir.Roll(node.slot))) < threshold
            draw = self._lowering.draw(self.body, CHANCE + node.slot)
            return call(draws.below, *draw, threshold, POSSIBLE)
        probability = cast("f32", self.value(node.probability))
        if self._shifted:
            return call(draws.within_chance, self.value(ir.Roll(node.slot)), probability)
        draw = self._lowering.draw(self.body, CHANCE + node.slot)
        return call(draws.below_each, *draw, probability, POSSIBLE)

    def _counted(self, truth: ir.Node, area: ir.Area) -> Expression:
        return self.value(ir.Over("+", ir.apply("if", truth, ir.ONE, ir.ZERO), area))

    def _over(self, node: ir.Over) -> Expression:
        type, body, area = (
            self.type_for(node),
            self.body,
            sorted(node.area, key=lambda at: at[::-1]),
        )
        join = {"min": min, "max": max}.get(node.operator)
        if _is_unrolled(node):
            total, *terms = (
                cast(type, self._at(offset).fitted(node.body, type)) for offset in area
            )
            for term in terms:
                total = body.let(call(join, total, term) if join else total + term)
            return total
        low, high = next((ends for t, ends in ir.RANGES.items() if t == type), (-inf, inf))
        neutral = {"+": -0.0, "min": high, "max": low}[node.operator]
        start = real_constant(ir.real(neutral)) if type == "f32" else int(neutral)
        total = body.new(body.fresh_name("total"), cast(type, start))
        for term in self._looped(node, area, type):
            body.set(total, call(join, total, term) if join else total + term)
        return total

    def _choose(self, node: ir.Choice) -> Expression:
        body, type = self.body, self.type_for(ir.Over("+", node.body, node.area))
        mark = body.let(cast(type, self.value(ir.choice_mark(node))))
        before = body.new(body.fresh_name("before"), cast(type, 0))
        chosen, place = (body.new(body.fresh_name(n), cast("u8", 0)) for n in ("chosen", "place"))
        unrolled = (self._at(offset).fitted(node.body, type) for offset in node.area)
        for term in unrolled if _is_unrolled(node) else self._looped(node, node.area, type):
            weight = body.let(cast(type, term))
            body.set(place, place + 1)
            body.set(chosen, where(weight.ne(0) & (before <= mark), place, chosen))
            body.set(before, before + weight)
        return chosen

    def _looped(
        self, node: ir.Over | ir.Choice, area: Sequence[ir.Offset], type: Type
    ) -> Iterator[Expression]:
        """The node's body, once, inside a loop over the area."""
        # What depends only on the offset is worked out beforehand, as is what the asker gives.
        columns = list(dict.fromkeys(uniform_reals(node.body)))
        table = [
            (dx, dy, *(entry(each, {ir.DX: dx, ir.DY: dy}) for each in columns)) for dx, dy in area
        ]
        for part in asked(node.body):
            self.value(part)
        body, name = self.body, self.body.fresh_name("step")
        names = [f"{name}_{each}" for each in ("dx", "dy", *range(len(columns)))]
        for dx, dy, *row in self._lowering.rows(body, table, *names, unrolled=0):
            given = {
                each: self._lowering.unpacked(n, True) for each, n in zip(columns, row, strict=True)
            }
            within = self, self._origin.by(dx, dy, extent(area)), self.known.over(node.area)
            inner = Expressions(self._lowering, body, {ir.DX: dx, ir.DY: dy, **given}, within)
            yield inner.fitted(node.body, type)

    def _at(self, offset: ir.Offset) -> Expressions:
        within = self, self._origin.to(offset), self.known.over((offset,))
        return Expressions(self._lowering, self.body, {}, within)

    def _of_regions(self, node: ir.Node, regions: Sequence[ir.Region]) -> Expression:
        """A cell outside the set is a region by itself, and one beyond a wall gives 0."""
        lowering, body, type = self._lowering, self.body, self.type_for(node)
        numbers = self._origin.load(lowering.membership(regions[0]).pieces)
        assert isinstance(numbers, Load)
        found = body.new(body.fresh_name("found"), cast(type, 0))
        members = body.let(numbers.ne(0) & self._inside(self._origin))
        with pieces.each_piece(body, numbers, self.wanted & members) as (piece, cells):
            answers = self._branch({r: pieces.answer(lowering, body, r, piece) for r in regions})
            body.set(found, where(cells & members, cast(type, answers.value(node)), found))
        if not pieces.is_member(regions[0], self.own, self._facts) or self._asker:
            with body.when(any_lane(self.wanted & ~members)):
                alone = self._branch({})
                for each in regions:
                    own_type = self.type_for(each)
                    value = cast(own_type, alone.fitted(plain_value(each.body), own_type))
                    alone._values[each] = body.let(where(self._inside(self._origin), value, 0))
                body.set(found, where(members, found, cast(type, alone.value(node))))
        return found


def plain_value(node: ir.Node) -> ir.Node:
    """With NaN and -0.0 as 0.0."""
    if ir.kind_of(node) != "real":
        return node
    return ir.apply("if", ir.apply(">", ir.apply("abs", node), ir.ZERO), node, ir.ZERO)


def asked(node: ir.Node) -> list[ir.Node]:
    """What a sum's body reads at the cell that asks, outside any further sum."""
    if isinstance(node, ir.Nested):
        return [node.body] if isinstance(node, ir.Own) else []
    return [part for child in ir.children(node) for part in asked(child)]
