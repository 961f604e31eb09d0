"""What an expression means: its value at every cell of a box at once."""

from __future__ import annotations

from collections.abc import Callable, Iterator, Sequence
from fractions import Fraction
from functools import partial
from typing import TypeAlias, TypeVar, assert_never

import numpy as np
from numpy.typing import NDArray

from rulec import ir
from rulec.analysis import reach
from rulec.engines.canvas import read_wrapped
from rulec.engines.reference.moment import Moment
from rulec.engines.reference.noise import noise
from rulec.engines.reference.operators import TYPES, below, join, operate, uniform
from rulec.engines.reference.regions import over_regions
from rulec.engines.reference.totals import real_total, whole_total
from rulec.world import draws
from rulec.world.grid import Block, Box, Cells, Values
from rulec.world.values import GRAIN

Numbers: TypeAlias = NDArray[np.int64]
Truths: TypeAlias = NDArray[np.bool_]

_Node = TypeVar("_Node", bound=ir.Node)
_STEP = ir.Variable("dx"), ir.Variable("dy")
_NO_STEP = np.zeros((2, 1, 1), np.int64)


def _shared(root: ir.Node) -> set[int]:
    """The `id` of each part that is used more than once at the own cell, as a `let` may be."""
    seen, shared, pending = set(), set(), [root]
    while pending:
        node = pending.pop()
        if id(node) in seen:
            shared.add(id(node))
            continue
        seen.add(id(node))
        if isinstance(node, ir.Apply) and node.operator in ir.DERIVED:
            pending += ir.expansion(node)
        elif not isinstance(node, ir.Nested):
            pending += ir.children(node)
    return shared


def _weights(body: ir.Node) -> list[ir.Node]:
    """The largest parts of a sum's body that depend on nothing but `dx` and `dy`."""
    parts: dict[int, tuple[ir.Node, bool]] = {}
    found: dict[int, ir.Node] = {}

    def is_weight(node: ir.Node) -> bool:
        if id(node) not in parts:
            verdict = isinstance(node, ir.Constant | ir.Real | ir.Datum) or node in _STEP
            if isinstance(node, ir.Apply):
                weights = [each for each in node.operands if is_weight(each)]
                verdict = len(weights) == len(node.operands)
                if not verdict:
                    found.update({id(each): each for each in weights})
            parts[id(node)] = node, verdict
        return parts[id(node)][1]

    return [body] if is_weight(body) else list(found.values())


class _Surroundings:
    """A box, and as much around it as has been looked at."""

    def __init__(self, moment: Moment, box: Box) -> None:
        self._moment, self._box = moment, box
        self._margins = -1, -1
        self._members: dict[ir.StateSet, Truths] = {}
        self.block: Block

    def index(self, dx: int, dy: int) -> tuple[slice, slice]:
        """Of the box, moved by that much, in `block`."""
        across, down = self._margins
        if abs(dx) > across or abs(dy) > down:
            across, down = self._margins = max(across, abs(dx)), max(down, abs(dy))
            self.block, self._members = self._moment.read(self._box.grown(across, down)), {}
        left, top = across + dx, down + dy
        return slice(top, top + self._box.height), slice(left, left + self._box.width)

    def among(self, states: ir.StateSet) -> Truths:
        if states not in self._members:
            table = np.zeros(256, np.bool_)
            table[ir.members(states)] = True
            self._members[states] = table[self.block.cells]
        return self._members[states]


class View:
    """A box of the world at one moment. It may lie across a torus's seams, or beyond a wall.

    Values are arrays that broadcast to the box's shape. Nothing may write to them.
    """

    def __init__(
        self, moment: Moment, box: Box, asker: View | None = None, step: Numbers = _NO_STEP
    ) -> None:
        """Inside a sum, the box is that of the `asker`, moved by the `step`: `dx` and `dy`."""
        self.moment, self.program, self.box = moment, moment.program, box
        self.shape = box.height, box.width
        self._asker, self._step = asker, step
        self._origin: Box = asker._origin if asker else box
        self._around: _Surroundings = asker._around if asker else _Surroundings(moment, box)
        self._draws: dict[int, draws.Draws] = {}
        # Of the expression in hand. A node is kept beside its value, to keep its `id` taken.
        self._shared: set[int] = set()
        self._known: dict[int, tuple[ir.Node, Values]] = {}
        self._kept: dict[ir.Node, Values] = {}  # what is costly, and is asked for again and again
        self.has_drawn = False  # whether the seed has had a say in anything but grains

    def _moved(self, offset: ir.Offset) -> Box:
        return Box(self.box.x + offset[0], self.box.y + offset[1], self.box.width, self.box.height)

    def _index(self, offset: ir.Offset) -> tuple[slice, slice]:
        dx, dy = self.box.x - self._origin.x, self.box.y - self._origin.y
        return self._around.index(dx + offset[0], dy + offset[1])

    def states(self, offset: ir.Offset = ir.HERE) -> Cells:
        index = self._index(offset)
        return self._around.block.cells[index]

    def stored(self, quantity: ir.Quantity, offset: ir.Offset = ir.HERE) -> Values:
        """In the type in which it is stored."""
        index = self._index(offset)
        return self._around.block.values[quantity.number][index]

    def block(self) -> Block:
        values = tuple(self.stored(quantity) for quantity in self.program.quantities)
        return Block(self.box.x, self.box.y, self.states(), values)

    def among(self, states: ir.StateSet, offset: ir.Offset = ir.HERE) -> Truths:
        index = self._index(offset)
        return self._around.among(states)[index]

    def draws(self, purpose: int) -> draws.Draws:
        self.has_drawn |= purpose != GRAIN
        if purpose not in self._draws:
            dice = self.moment.dice
            roll = dice.ranks if purpose == draws.RANK else partial(dice.draws, purpose)
            self._draws[purpose] = read_wrapped(roll, self.box, self.program)
        return self._draws[purpose]

    def ranks(self) -> Numbers:
        return self.draws(draws.RANK).astype(np.int64)

    def value(self, node: ir.Node) -> Values:
        """In the type that `TYPES` gives for its kind."""
        outer, self._shared, self._known = (self._shared, self._known), _shared(node), {}
        try:
            return self._work_out(node)
        finally:
            self._shared, self._known = outer

    def _part(self, node: ir.Node) -> Values:
        if id(node) not in self._shared:
            return self._work_out(node)
        if id(node) not in self._known:
            self._known[id(node)] = node, self._work_out(node)
        return self._known[id(node)][1]

    def _work_out(self, node: ir.Node) -> Values:
        match node:
            case ir.Apply(name) if name in ir.DERIVED:
                return [*map(self._part, ir.expansion(node))][-1]
            case ir.Apply(name, ()):
                return uniform(ir.JOINS[name], node.kind)
            case ir.Apply(name, operands) if name in ir.JOINS:
                return join(name, map(self._part, operands))
            case ir.Apply(name, operands):
                return operate(name, *map(self._part, operands))
            case ir.Constant() | ir.Real() | ir.Datum():
                return uniform(node.value, ir.kind_of(node))
            case ir.Variable() | ir.Total() if node in self.moment.given:
                return self.moment.given[node]
            case ir.Region() | ir.Total() if self.moment.found:
                return View(self.moment.found, self.box).value(node)
            case ir.Variable(name):
                return self._variable(name)
            case ir.Read(offset):
                return self.states(offset).astype(np.int64)
            case ir.Stored(quantity, offset):
                return self.stored(quantity, offset).astype(TYPES[ir.kind_of(node)], copy=False)
            case ir.Is(offset, states):
                return self.among(states, offset)
            case ir.Inside(offset, of_box=True) if self.moment.stepped:
                among, world = self.moment.taking_part(), self.moment.extent
                in_box = read_wrapped(
                    lambda part: among[part.within(world)], self._moved(offset), self.program
                )
                return ~self.beyond_wall(offset) & in_box
            case ir.Inside(offset):
                return ~self.beyond_wall(offset)
            case ir.Count(states, area):
                return sum((self.among(states, at) for at in area), uniform(0))
            case ir.CountLike(state, area):
                wanted = self._part(state)
                return sum((self.states(at) == wanted for at in area), uniform(0))
            case ir.Over(operator, body, area):
                return join(operator, self._terms(body, sorted(area, key=lambda at: at[::-1])))
            case ir.Own(body):
                assert self._asker, "the checker allows `own` only inside a sum"
                return self._asker._remembered(body, self._asker.value)
            case ir.Choice():
                return self._remembered(node, self._choose)
            case ir.Emitted(event):
                given = self.moment.given
                return given[node] if node in given else uniform(self.moment.emitted[event])
            case ir.Region():
                return self._region(node)
            case ir.Lookup(_, values, _, first):
                table: Values = np.array(values, TYPES[ir.kind_of(node)])
                return table[self._part(node.held_index()) - uniform(first)]
            case ir.Chance(slot, probability):
                drawn = self.draws(draws.CHANCE + slot)
                if isinstance(probability, Fraction):
                    return drawn < ir.threshold(probability)
                return below(drawn, self._part(probability))
            case ir.Roll(slot):
                return self.draws(draws.CHANCE + slot).astype(np.int64)
            case ir.Noise(slot, scale):
                self.has_drawn = True
                heights = partial(self.moment.dice.at, draws.CHANCE + slot)
                x, y = self._variable("x"), self._variable("y")
                return noise(self.program, x, y, self._part(scale), heights)
            case ir.Moved(mark):
                return np.not_equal(self.moment.read_marks(self.box) & 1 << mark, 0)
            case ir.Total():
                if node not in self.moment.totals:
                    self.moment.totals[node] = self._total(node)
                return self.moment.totals[node]
        assert_never(node)

    def _remembered(self, node: _Node, work_out: Callable[[_Node], Values]) -> Values:
        if node not in self._kept:
            self._kept[node] = work_out(node)
        return self._kept[node]

    def _choose(self, node: ir.Choice) -> Values:
        mark = self.value(ir.choice_mark(node))
        chosen, before = uniform(0), uniform(0, ir.kind_of(node.body))
        for place, weight in enumerate(self._terms(node.body, node.area), 1):
            chosen = np.where((weight > 0) & (before <= mark), place, chosen)
            before = before + weight
        return chosen

    def _terms(self, body: ir.Node, steps: Sequence[ir.Offset]) -> Iterator[Values]:
        """Of a sum. Its weights are worked out for the whole area at once, as one row."""
        every_step = View(self.moment, self.box, self, np.transpose(steps)[:, None])
        rows = [(weight, every_step.value(weight)) for weight in _weights(body)]
        shared = _shared(body) | {id(weight) for weight, _ in rows}
        for index, step in enumerate(steps):
            view = View(self.moment, self._moved(step), self, np.reshape(step, (2, 1, 1)))
            view._shared = shared
            view._known = {id(node): (node, row[:, index % row.size, None]) for node, row in rows}
            yield view._part(body)

    def everywhere(self, node: ir.Node) -> Values:
        """Its value, in the box's own shape."""
        return np.broadcast_to(self.value(node), self.shape)

    def _variable(self, name: str) -> Numbers:
        (width, height), (wraps_across, wraps_down) = self.program.size, self.program.edges.wraps
        if name == "x":
            x = uniform(self.box.x) + np.arange(self.box.width)
            return x % width if wraps_across else x
        if name == "y":
            y = uniform(self.box.y) + np.arange(self.box.height)[:, None]
            return y % height if wraps_down else y
        if name in ("dx", "dy"):
            along: Numbers = self._step[int(name == "dy")]
            return along
        times = {"t": self.moment.generation, "run": self.moment.run, "loop_run": self.moment.run}
        return uniform((times | {"width": width, "height": height})[name])

    def _region(self, node: ir.Region) -> Values:
        moment, box = self.moment, self.box
        if not self.program.edges.infinite:
            extent = moment.extent
            rows = (np.arange(box.height)[:, None] + box.y - extent.y) % extent.height
            columns = (np.arange(box.width) + box.x - extent.x) % extent.width
            joined = self._over_regions(node, extent)[rows, columns]
            return np.where(self.beyond_wall(ir.HERE), joined.dtype.type(0), joined)
        result = self._alone(node).copy()
        for island in moment.islands:
            if shared := island.overlap(box):
                result[shared.within(box)] = self._over_regions(node, island)[shared.within(island)]
        return result

    def _alone(self, node: ir.Global) -> Values:
        values = self.everywhere(node.body)
        is_number = (values < 0) | (values > 0)  # neither NaN nor -0.0
        return np.where(is_number, values, values.dtype.type(0))

    def _over_regions(self, node: ir.Region, island: Box) -> Values:
        known = self.moment.regions
        if (node, island) not in known:
            view = View(self.moment, island)
            keys = np.where(view.among(node.states), view.states() * np.int16(node.alike), -1)
            keys = np.where(self.moment.taking_part(), keys, -1)
            if node.key:
                keys = np.where(keys < 0, keys, view.everywhere(node.key) - 1)
            known[node, island] = over_regions(node.operator, view._alone(node), keys, self.program)
        return known[node, island]

    def _total(self, node: ir.Total) -> Values:
        moment, body = self.moment, node.body
        if moment.counts and node.counted is not None:
            counts = moment.counts()
            return uniform(sum(counts[state] for state in ir.members(node.counted)))
        boxes = moment.inhabited(reach.extent(reach.seen([body])))
        if node.operator != "+":
            extreme = np.min if node.operator == "min" else np.max
            found = extreme([extreme(View(moment, box)._alone(node)) for box in boxes])
            return uniform(found.item(), ir.kind_of(node))
        parts = (View(moment, box).everywhere(body) for box in boxes)
        if ir.kind_of(body) == "real":
            return uniform(ir.rounded(real_total(parts)), "real")
        return uniform(whole_total(parts))

    def result(self, node: ir.Node | None, offset: ir.Offset = ir.HERE) -> Cells:
        """The state that a change gives to the cell at the offset."""
        return self.states(offset) if node is None else self.value(node).astype(np.uint8)

    def beyond_wall(self, offset: ir.Offset) -> Truths:
        """Where the cell at `offset` lies outside the world, on a side that does not wrap."""
        edges, extent, box = self.program.edges, self.moment.extent, self._moved(offset)
        beyond = np.full((1, 1), False)
        if edges.left_right is not None:
            x = np.arange(box.width) + (box.x - extent.x)
            beyond = beyond | (x < 0) | (x >= extent.width)
        if edges.top_bottom is not None:
            y = np.arange(box.height)[:, None] + (box.y - extent.y)
            beyond = beyond | (y < 0) | (y >= extent.height)
        return beyond
