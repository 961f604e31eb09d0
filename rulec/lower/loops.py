"""What a stage does at a cell, the variables that it may read there, and the loops round it."""

from collections.abc import Iterable, Mapping
from contextlib import ExitStack
from dataclasses import dataclass
from functools import cached_property

from rulec.analysis.reach import Reach, extent
from rulec.kernels.tiles import amending, lanes
from rulec.kernels.tiles.layout import Job, Strip
from rulec.kir import language
from rulec.kir.build import STRIDE, call, joined, where
from rulec.kir.expressions import Expression, Load, Number, Operand, Plane, Variable
from rulec.kir.operations import Op
from rulec.kir.statements import (
    Assign,
    Body,
    Function,
    If,
    Statement,
    Store,
    accesses,
    free_variables,
)
from rulec.lower.amending import AMENDED, ENTRY, Amendments

JOB, STRIP = Variable("job", Job), Variable("strip", Strip)
ROW, COLUMN, X, Y, HOT = map(Variable, ("row", "column", "x", "y", "hot"))
T, WIDTH, HEIGHT, KEY, MARKED = map(Variable, ("t", "width", "height", "key", "marked"))
BOXED = Variable("boxed")
NUMBERS = Variable("numbers", language.Words)
INSIDE, SPARE, SUMS = (Variable(name, language.Bytes) for name in ("inside", "spare", "sums"))
LENGTH, ROWS, _LEFT, _TOP, _REACH = map(Variable, ("length", "rows", "left", "top", "reach"))
_ACTIVITY, _GRID = Variable("activity", language.Bytes), JOB.dot("grid")
LANES = call(language.lanes)

# Read before the loops, because LLVM must assume that storing a byte can change any of them.
INVARIANTS = {
    **{v: JOB.dot(v.name) for v in (STRIDE, KEY, MARKED, NUMBERS, SPARE, SUMS)},
    **{v: _GRID.dot(v.name) for v in (WIDTH, HEIGHT, INSIDE, BOXED)},
    T: JOB.dot("generation"),
    **dict.fromkeys(map(Variable, ("run", "loop_run")), JOB.dot("repeat")),
    _REACH: _GRID.dot("reach_down"),
    _LEFT: STRIP.dot("x"),
    _TOP: STRIP.dot("y"),
    LENGTH: STRIP.dot("width"),
    ROWS: STRIP.dot("height"),
    _ACTIVITY: STRIP.dot("activity"),
}


def report(body: Body, *news: tuple[Expression, Operand]) -> None:
    """Tell the scheduler: each piece of news holds where its mask does."""
    if news:
        bits = joined(Op.OR, (where(mask, bits, 0) for mask, bits in news))
        body.do(call(lanes.report, _ACTIVITY + COLUMN, bits))


def defined(definitions: Mapping[Variable, Expression], uses: list[Statement]) -> list[Statement]:
    """The statements, after those of the definitions that they need."""
    body = Body()
    for variable in free_variables(uses):
        if variable in definitions:
            body.set(variable, definitions[variable])
    return body.statements + uses


def origin(plane: Plane, start: Expression) -> Expression:
    address = JOB.dot("planes")[Number(plane.number, plane.name.upper())]
    return call(plane.pointer.type, address) + start


@dataclass(frozen=True, eq=False)
class CellWork:
    """Statements for a vector of neighbouring cells. A loop chooses which, and in what order."""

    name: str
    summary: str
    body: Body
    # A stage that reads what it writes is quicker in some orders than in others.
    upwards: bool = False
    interlaced: bool = False  # every other vector of a row, and then the rest
    has_unboxed_copy: bool = False  # for a whole world, from which the tests of a box drop out
    counts: Variable | None = None  # starts at 0, and is the result
    amends: tuple[Plane, ...] = ()  # those that it writes through `amending`

    @cached_property
    def accesses(self) -> set[Load | Store]:
        return accesses(self.body.statements)

    @cached_property
    def amendments(self) -> Amendments:
        return Amendments(self.amends, halos_of(self.accesses))


def halos_of(found: Iterable[Load | Store]) -> dict[Plane, Reach]:
    """The planes that are read beyond the cells at hand, and how far."""
    halos: dict[Plane, Reach] = {}
    for load in found:
        if isinstance(load, Load) and any(load.reach):
            halos[load.plane] = extent((load.reach, halos.get(load.plane, (0, 0))))
    return halos


def row_by_row(work: CellWork) -> Function:
    """An export that does the work all over a strip."""
    vector, counts, interlaced = work.body, work.counts, work.interlaced
    planes, lists = {access.plane for access in work.accesses} | {*work.amends}, work.amendments
    starts = {plane: Variable(f"{plane.name}_plane", plane.pointer.type) for plane in planes}
    place, across, down = Variable("place"), Body(), Body()
    with ExitStack() as loops:
        if interlaced:
            loops.enter_context(across.loop(first := Variable("first"), 0, LANES * 2, LANES))
        loops.enter_context(
            across.loop(COLUMN, *((first, LENGTH, LANES * 2) if interlaced else (0, LENGTH, LANES)))
        )
        across.set(place, ROW * STRIDE + COLUMN)
        pointers = {plane.pointer: start + place for plane, start in starts.items()}
        statements = defined({AMENDED: Number(0), **lists.slots}, vector.statements)
        across.statements += defined({X: _LEFT + COLUMN, **pointers}, statements)
        if lists.offsets:
            lists.add(across, place)
    if counts:
        down.set(counts, 0)
    of_row = {Y: _TOP + ROW, HOT: call(lanes.hot_bits_of_row, ROW, ROWS, _REACH)}
    row = defined(of_row, across.statements)
    if lists.offsets:
        _amending_rows(down, row, lists, starts)
    else:
        with down.loop(ROW, *((ROWS - 1, -1, -1) if work.upwards else (ROWS,))):
            down.statements += row
    if work.has_unboxed_copy:
        unboxed = [Assign((BOXED,), Number(0)), *down.statements]
        down.statements = [If(BOXED.ne(0), down.statements, unboxed)]
    origins = {start: origin(plane, STRIP.dot("at")) for plane, start in starts.items()}
    body = defined(INVARIANTS | origins, down.statements)
    return Function(
        work.name, body, (JOB, STRIP), [counts] if counts else [], work.summary, "export"
    )


def _amending_rows(
    body: Body, row: list[Statement], lists: Amendments, starts: Mapping[Plane, Expression]
) -> None:
    down, size = lists.down, lists.size
    with body.loop(ROW, ROWS + down):
        with body.when((ROW < ROWS) & JOB.dot("finishing").eq(0)):
            body.set(ENTRY, call(amending.list_of, JOB, STRIP, ROW, down, size))
            body.statements += row
            lists.end(body)
        with body.when(call(amending.is_ripe, JOB, STRIP, ROW - down, down)):
            body.set(ENTRY, call(amending.list_of, JOB, STRIP, ROW - down, down, size))
            lists.carry_out(body, starts)
