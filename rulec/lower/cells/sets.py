"""The cheapest test for a set of states, and the functions that count one over an area."""

from collections.abc import Callable, Iterable, Iterator
from functools import lru_cache, reduce
from operator import add
from typing import Any, NamedTuple

from rulec import ir
from rulec.analysis.reach import Reach, extent
from rulec.kernels.tiles import lanes
from rulec.kir import language
from rulec.kir.build import STRIDE, call, load
from rulec.kir.expressions import BITS, POINTERS, Expression, Number, Variable, cast, operation
from rulec.kir.operations import Op, Type
from rulec.kir.statements import Body, Function
from rulec.lower.cells.lowering import Lowering
from rulec.lower.data import byte_words
from rulec.lower.loops import COLUMN, NUMBERS, ROW, SUMS

_MOST_UNROLLED = 24
_LINE = 8  # cells of a larger area that share one turn of a loop; less than 16
_MOST_TALLIED = 8  # counts at once, so that they stay in registers


class Test(NamedTuple):
    """A comparison, or a function of `kernels.tiles.lanes`, and its operands after the cells."""

    function: Op | Callable[..., Any]
    operands: tuple[Expression, ...]

    def of(self, cells: Expression) -> Expression:
        if isinstance(self.function, Op):
            return operation(self.function, cells, *self.operands)
        return call(self.function, cells, *self.operands)

    def ones(self, cells: Expression) -> Expression:
        """1 where they pass, and otherwise 0."""
        if self.function is language.lookup:
            return call(language.lookup, *self.operands, cells)
        return cast("u8", self.of(cells))


def table_halves(entries: list[int]) -> tuple[Expression, ...]:
    return tuple(map(Number, byte_words(entries)))


def _table(lowering: Lowering, entries: list[int]) -> Expression:
    words = byte_words(entries, len(entries))
    return lowering.shared(("set", *words), lambda: NUMBERS + lowering.reserve(*words))


@lru_cache(maxsize=1024)
def _columns(states: ir.StateSet) -> list[int]:
    """As `among_lower` reads them."""
    return [sum((states >> 16 * row + s & 1) << row for row in range(8)) for s in range(16)]


def _grid_of(lowering: Lowering, states: ir.StateSet) -> Expression:
    return _table(lowering, _columns(states))


def sets_are_data(lowering: Lowering) -> bool:
    """A library of materials has so many states. As data, its sets take a new one."""
    return 32 < len(lowering.program.states) <= 128


def open_test(lowering: Lowering, states: ir.StateSet) -> Test:
    """One whose code stays the same when a lone state, or one of two equal sets, grows."""
    return Test(lanes.among_lower, (NUMBERS + lowering.reserve(*byte_words(_columns(states))),))


def tests_for(lowering: Lowering, states: ir.StateSet) -> list[Test]:
    """Tests that no state passes twice, and that exactly the set's members pass."""
    name, program = lowering.state, lowering.program
    inside, outside = ir.members(states), ir.members(program.every_state & ~states)
    for sign, lone in ((Op.EQUAL, inside), (Op.UNEQUAL, outside)):
        if len(lone) == 1:
            return [Test(sign, (name(lone[0]),))]
    if len(program.states) <= 16:
        return [Test(lanes.among_few, table_halves([-(states >> s & 1) for s in range(16)]))]
    if sets_are_data(lowering):
        return [Test(lanes.among_lower, (_grid_of(lowering, states),))]
    for function, run in ((lanes.in_run, inside), (lanes.outside_run, outside)):
        if run and run[-1] - run[0] + 1 == len(run):
            return [Test(function, (name(run[0]), name(run[-1])))]
    if len(program.states) <= 32:
        return [Test(lanes.among_32, (_table(lowering, [-(states >> s & 1) for s in range(32)]),))]
    halves = (lanes.among_lower, states % 2**128), (lanes.among_upper, states >> 128)
    return [Test(test, (_grid_of(lowering, half),)) for test, half in halves if half or not states]


def counting_tests(lowering: Lowering, states: ir.StateSet) -> list[Test]:
    """As `tests_for`, but only for `Test.ones`: a look-up needs no mask made into numbers."""
    if len(lowering.program.states) <= 16:
        return [Test(language.lookup, table_halves([states >> s & 1 for s in range(16)]))]
    return tests_for(lowering, states)


def _count_type(area: ir.Area) -> Type:
    return "u8" if len(area) < 256 else "i16" if len(area) < 2**15 else "i32"


def _lines(
    lowering: Lowering, body: Body, area: ir.Area, unrolled: int, reach: Reach
) -> Iterator[list[Expression]]:
    """The cells of an area, a few at a time and in any order. As `Lowering.rows`, it may loop.

    Fetching an offset costs as much as counting a cell, so a loop takes a line of cells at a turn.
    """
    left, length, plane = set(area), min(_LINE, unrolled), lowering.storage.cells
    for across, down in ((1, 0), (1, 1), (1, -1)) if len(area) > unrolled else ():
        steps, starts = [(n * across, n * down) for n in range(length)], []
        for x, y in sorted(left):
            if (line := {(x + dx, y + dy) for dx, dy in steps}) <= left:
                left -= line
                starts.append((x, y))
        starts.sort(key=lambda start: start[::-1])
        for first_dx, first_dy in lowering.rows(body, starts, "dx", "dy", unrolled=0):
            yield [body.let(load(plane, first_dx + dx, first_dy + dy, reach)) for dx, dy in steps]
    rest = [offset for offset in area if offset in left]
    if len(rest) > unrolled:
        for x_step, y_step in lowering.rows(body, rest, "dx", "dy", unrolled=0):
            yield [body.let(load(plane, x_step, y_step, reach))]
    else:
        for first in range(0, len(rest), _LINE):
            yield [body.let(load(plane, *at, reach)) for at in rest[first : first + _LINE]]


def _counter(lowering: Lowering, area: ir.Area, test: Test) -> Function:
    """One function serves all tests of a kind, which saves compiling."""
    given = tuple(Variable(f"wanted_{n}", each.type) for n, each in enumerate(test.operands))
    if (key := (area, test.function, given)) not in lowering.counters:
        body, passes = Body(), Test(test.function, given).ones
        total = body.new("total", cast(_count_type(area), 0))
        for line in _lines(lowering, body, area, _MOST_UNROLLED, extent(area)):
            body.set(total, total + cast(total.type, _summed(map(passes, line))))
        name = f"count_{lowering.number}_{len(lowering.counters)}"
        lowering.counters[key] = Function(name, body.statements, given, [total])
    return lowering.counters[key]


def _summed(terms: Iterable[Expression]) -> Expression:
    return reduce(add, terms)


def count_of(lowering: Lowering, area: ir.Area, tests: list[Test]) -> Expression:
    counts = [call(_counter(lowering, area, t), *t.operands) for t in tests]
    return counts[0] + counts[1] if len(counts) > 1 else counts[0]


def _rims(area: ir.Area) -> tuple[ir.Area, ir.Area]:
    """The offsets that enter and that leave the area when it moves down a row."""
    now, before = set(area), {(dx, dy - 1) for dx, dy in area}
    return tuple(sorted(now - before)), tuple(sorted(before - now))


def wants_running_sum(area: ir.Area) -> bool:
    return len(area) > _MOST_UNROLLED and 3 * len(_rims(area)[0]) < len(area)


def counts_needed(lowering: Lowering, node: ir.Node) -> list[ir.Count]:
    """A wide count of a computed state is best picked from running sums of all that it may be."""
    if isinstance(node, ir.CountLike) and wants_running_sum(node.area):
        states = ir.members(lowering.known.outcomes(node.state) & lowering.program.every_state)
        if 2 * len(states) * len(_rims(node.area)[0]) < 3 * len(node.area):
            return [ir.Count(1 << state, node.area) for state in states]
    return [node] if isinstance(node, ir.Count) else []


def _counts_in(
    lowering: Lowering, body: Body, line: list[Expression], sets: list[ir.StateSet]
) -> Iterator[Expression]:
    """With few states, one look-up counts two sets, each in half a byte."""
    few = len(lowering.program.states) <= 16
    for pair in zip(sets[::2], sets[1::2], strict=False) if few else ():
        table = table_halves([(pair[0] >> s & 1) + (pair[1] >> s & 1) * 16 for s in range(16)])
        both = body.let(_summed(call(language.lookup, *table, each) for each in line))
        yield from (both & 15, both >> 4)
    for states in sets[len(sets) & -2 if few else 0 :]:
        yield _summed(test.ones(each) for test in counting_tests(lowering, states) for each in line)


def _tally(
    lowering: Lowering, body: Body, area: ir.Area, sets: list[ir.StateSet], reach: Reach
) -> list[Variable]:
    """Several counts in one trip round the area."""
    inner, type = Body(), _count_type(area)
    totals = [inner.new(f"total_{number}", cast(type, 0)) for number in range(len(sets))]
    for line in _lines(lowering, inner, area, _LINE, reach):
        for total, count in zip(totals, _counts_in(lowering, inner, line, sets), strict=True):
            inner.set(total, total + cast(type, count))
    name = f"tally_{lowering.number}_{len(lowering.counters)}"
    lowering.counters[name] = function = Function(name, inner.statements, results=totals)
    results = [Variable(body.fresh_name("count"), type) for _ in sets]
    body.do(call(function), *results)
    return results


def running_sums(
    lowering: Lowering, body: Body, sets: list[ir.StateSet], area: ir.Area
) -> list[Expression]:
    """Counts from those of the row above, at a cost that follows the area's width."""
    if len(sets) > _MOST_TALLIED:
        parts = sets[:_MOST_TALLIED], sets[_MOST_TALLIED:]
        return [total for part in parts for total in running_sums(lowering, body, part, area)]
    type, totals, places = _count_type(area), [], []
    for _ in sets:
        totals.append(Variable(f"sum_{lowering.sum_rows}", type))
        room = call(POINTERS[type], SUMS + STRIDE * lowering.sum_rows)
        places.append(body.new(f"{totals[-1].name}_above", room + COLUMN))
        lowering.sum_rows += BITS[type] // 8
    with body.when(ROW.eq(0)):
        for total, count in zip(
            totals, _tally(lowering, body, area, sets, extent(area)), strict=True
        ):
            body.set(total, count)
    with body.otherwise():
        # What leaves is a row beyond the area, but the top row of a strip never reads it.
        rims = [_tally(lowering, body, rim, sets, extent(area)) for rim in _rims(area)]
        for total, place, entering, leaving in zip(totals, places, *rims, strict=True):
            above = cast(type, call(language.load, place))
            body.set(total, above + cast(type, entering) - cast(type, leaving))
    for total, place in zip(totals, places, strict=True):
        body.do(call(language.store, place, total))
    return [*totals]
