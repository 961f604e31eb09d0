"""Stage 2 as a gather: each cell picks among those aiming at it, then reads its own result."""

from contextlib import nullcontext

from rulec.analysis.reach import extent
from rulec.kernels import draws
from rulec.kernels.tiles import chains, flooding, lanes, layout, longest
from rulec.kir import language
from rulec.kir.build import any_lane, call, differs, joined, load, where
from rulec.kir.expressions import BITS, Expression, Number, Variable, cast
from rulec.kir.operations import Op
from rulec.kir.statements import Body
from rulec.lower.cells.emitting import emit
from rulec.lower.cells.lowering import Aim, Lowering
from rulec.lower.cells.shape import PassShape
from rulec.lower.cells.transport import Cargo, amended, cargo_of, cargoes, rewriting
from rulec.lower.data import Table
from rulec.lower.loops import COLUMN, HOT, JOB, KEY, LENGTH, STRIP, CellWork, X, Y, report
from rulec.lower.plan import Stage
from rulec.world.draws import ADMIT

STAYS, OPEN, CYCLING, UNKNOWN, PUSHING, TOUCHED = (
    Number(getattr(layout, name), name)
    for name in ("STAYS", "OPEN", "CYCLING", "UNKNOWN", "PUSHING", "TOUCHED")
)
_WORTH_SKIPPING = 24  # bytes that a cell may take from its neighbours, in all


def move_stages(lowering: Lowering, shape: PassShape) -> list[Stage]:
    storage, stages = lowering.storage, []
    # A `chains.Moves`, and then the offsets.
    planes = storage.code, storage.pick, storage.status, storage.waiting, storage.behind
    offsets = (distance for move in shape.moves for distance in move.offset)
    table = Table((*(plane.number for plane in planes), shape.admits, len(shape.moves), *offsets))
    if shape.longest_first:
        uses = dict.fromkeys((storage.waiting, storage.behind), (0, 0))
        stages.append(Stage(longest.measure, layout.SERIAL, table, uses))
    if shape.admits:
        stages.append(_admit(lowering, shape))
    if shape.pulls:
        stages += [_sweep(lowering, shape), _pull(lowering, shape, table)]
    elif shape.chains:
        stages.append(_sweep(lowering, shape))
        if _floods(shape) and storage.code.type == "u8":
            stages.append(Stage(flooding.flood, layout.SERIAL, table, {storage.waiting: (0, 0)}))
        stages.append(Stage(chains.walk, layout.SERIAL, table))
    return [*stages, _apply(lowering, shape)]


def _floods(shape: PassShape) -> bool:
    """One sweep settles the chains of a single move, unless they run along a row."""
    offsets = [move.offset for move in shape.moves]
    may_wind = len(offsets) > 1 or not offsets[0][1]
    return may_wind and max(extent(offsets)) == 1 and not shape.program.edges.infinite


def is_move(shape: PassShape, code: Expression) -> Expression:
    return code - 1 < len(shape.moves) if shape.trades else code.ne(0)


def write_standing(
    lowering: Lowering, shape: PassShape, body: Body, code: Expression, touched: Expression
) -> None:
    """For stage 3: TOUCHED, or else the top byte of the cell's rank, held below that."""
    standing = body.new("standing", cast("u8", 0))
    with body.when(any_lane(code > len(shape.moves))):
        body.set(standing, call(lanes.rough_ranks, KEY, X, Y))
    plane = shape.verdict_planes(lowering.storage)[0]
    body.store(plane, cast(plane.type, where(touched, TOUCHED, standing)))


def _admit(lowering: Lowering, shape: PassShape) -> Stage:
    body, storage = Body(), lowering.storage
    codes = storage.code.type

    def contends(aim: Aim) -> Expression:
        aims = aim.behind(storage.code).eq(aim.code)
        eligible = aim.behind(storage.status).eq(UNKNOWN)
        return body.new("aims", aims & eligible if shape.longest_first else aims)

    admitted, rivals = body.new("admitted", cast(codes, 0)), body.new("rivals", cast(codes, 0))
    for aim in lowering.each(body, shape.moves):
        body.set(rivals, rivals + cast(codes, aims := contends(aim)))
        body.set(admitted, where(aims, aim.code, admitted))
    if len(shape.moves) > 1:
        with body.when(any_lane(rivals > 1)):
            if codes == "u8":
                chosen = call(draws.choose, *lowering.draw(body, ADMIT), rivals)
            else:
                chosen = call(draws.choose_among_many, KEY, ADMIT, X, Y, rivals)
            nth = body.new("nth", chosen)
            for aim in lowering.each(body, shape.moves[:-1]):
                body.set(admitted, where((aims := contends(aim)) & nth.eq(0), aim.code, admitted))
                body.set(nth, nth - cast(codes, aims))
    if not shape.chains:
        states = cargo_of(lowering, shape, None)
        state = (
            states.after_changes_in_place(load(storage.code)) if shape.in_place else states.found()
        )
        body.set(admitted, where(state.eq(0), admitted, 0))
    body.store(storage.pick, admitted)
    summary = "Each cell admits one of the particles that aim at it."
    return Stage(CellWork(shape.named("admit"), summary, body))


def _sweep(lowering: Lowering, shape: PassShape) -> Stage:
    """In place, and against the moves, so that one sweep settles every chain that runs one way."""
    body, storage, unknown = Body(), lowering.storage, Variable("unknown")
    upwards = sum(move.offset[1] for move in shape.moves) >= 0
    opposites: dict[Expression, int] = {
        Number(move.code): opposite
        for move in shape.moves
        if (opposite := shape.codes.get(("move", (-move.offset[0], -move.offset[1]))))
    }
    before = body.new("before", cast("u8", load(storage.status)))
    within = call(lanes.first_lanes, LENGTH - COLUMN)
    waiting = body.new("pending", before.eq(UNKNOWN) & within)
    # Only where sweeps are many is it worth a branch to skip what is settled.
    many = len(shape.moves) > 1 and not shape.pulls
    with body.when(any_lane(waiting)) if many else nullcontext():
        mine, ahead = body.new("mine", load(storage.code)), body.new("ahead", before)
        mutual, admitted = body.new("mutual", cast("mask", False)), body.new("admitted", mine)
        for aim in lowering.each(body, shape.moves):
            aims = body.new("aims", mine.eq(aim.code))
            body.set(ahead, where(aims, cast("u8", aim.ahead(storage.status)), ahead))
            if shape.admits:
                body.set(admitted, where(aims, aim.ahead(storage.pick), admitted))
            if aim.code in opposites:
                body.set(mutual, mutual | aims & aim.ahead(storage.code).eq(opposites[aim.code]))
        goes = ahead.eq(OPEN) & admitted.eq(mine)
        after = body.new("after", where(ahead.eq(UNKNOWN), UNKNOWN, where(goes, OPEN, STAYS)))
        body.set(after, where(mutual, CYCLING, after))
        body.store(storage.status, cast(storage.status.type, where(waiting, after, before)))
        left = call(lanes.count_lanes, waiting & after.eq(UNKNOWN))
        body.set(unknown, unknown + left)
    summary = "A mover whose target is settled is settled too."
    # A load that overlaps the store just made has to wait for it.
    interlaced = any(move.offset[0] and not move.offset[1] for move in shape.moves)
    work = CellWork(
        shape.named("sweep"), summary, body, upwards=upwards, interlaced=interlaced, counts=unknown
    )
    return Stage(work, layout.SWEEP, Table((upwards, not shape.pulls, _floods(shape))))


def _pull(lowering: Lowering, shape: PassShape, table: Table) -> Stage:
    """Where there are no rings, only the chains behind open cells need to be followed."""
    body, storage = Body(), lowering.storage
    entrant = body.new("entrant", load(storage.pick))
    heads = body.new("heads", cast("mask", False))
    for aim in lowering.each(body, shape.moves):
        body.set(heads, heads | entrant.eq(aim.code) & aim.behind(storage.status).eq(UNKNOWN))
    within = call(lanes.first_lanes, LENGTH - COLUMN)
    body.set(heads, heads & load(storage.status).eq(OPEN) & within)
    with body.when(any_lane(heads)):
        bits = call(language.lane_bits, heads)
        body.do(call(chains.pull, JOB, STRIP.dot("tile"), X, Y, bits))
    summary = "An open cell draws the chain behind it forward."
    return Stage(CellWork(shape.named("pull"), summary, body), table=table)


def _apply(lowering: Lowering, shape: PassShape) -> Stage:
    body, storage = Body(), lowering.storage
    mine = body.new("mine", load(storage.code))
    rewritten = shape.holds if shape.moves else shape.in_place
    starts = {
        cargo: cargo.after_changes_in_place(mine) if shape.in_place else cargo.found()
        for cargo in cargoes(lowering, shape, rewritten, carries=bool(shape.moves))
    }

    def changed(cargoes: list[Cargo]) -> Expression:
        changes = [differs(starts[cargo], cargo.found()) for cargo in cargoes if cargo.held]
        return joined(Op.OR, changes) if changes and shape.in_place else cast("mask", False)

    travelling = [cargo for cargo in starts if cargo.travels]
    touched = body.new("touched", changed(travelling))
    relaid = body.new("relaid", changed([cargo for cargo in starts if not cargo.travels]))
    skips = not shape.moves and bool(amended([*starts]))
    if shape.moves:
        leaves = body.new("leaves", _leaves(lowering, shape, body, mine))
        body.set(touched, touched | leaves)
        if "move" in shape.emitting:
            emit(body, load(storage.event), leaves)
        load_of_moves = len(shape.moves) * sum(BITS[cargo.plane.type] // 8 for cargo in travelling)
        skips = load_of_moves >= _WORTH_SKIPPING and not shape.overwrites
        for aim in lowering.each(body, shape.moves) if skips else ():
            body.set(touched, touched | _arrives(lowering, shape, body, aim, touched))
    with rewriting(body, starts, touched | relaid if skips else None) as values:
        if shape.moves:
            _carry(lowering, shape, body, values, leaves, touched)
    if shape.trades:
        write_standing(lowering, shape, body, mine, touched)
    report(body, (touched | relaid, HOT))
    summary = "Each cell works out what it holds after stage 2."
    return Stage(CellWork(shape.named("apply"), summary, body, amends=amended([*starts])))


def _carry(
    lowering: Lowering,
    shape: PassShape,
    body: Body,
    values: dict[Cargo, Variable],
    leaves: Expression,
    touched: Variable,
) -> None:
    for cargo, value in values.items():
        body.set(value, where(leaves, cargo.empty if cargo.travels else cargo.offered(), value))
    if shape.overwrites:
        body.new("latest", call(lanes.place_in_queue, JOB, X, Y, 0, 0))
    for aim in lowering.each(body, shape.moves):
        arrives = _arrives(lowering, shape, body, aim, touched)
        body.set(touched, touched | arrives)
        for cargo, value in values.items():
            if cargo.travels:
                body.set(value, where(arrives, cargo.carried(cargo.offered(aim.behind)), value))


def _goes(shape: PassShape, status: Expression) -> Expression:
    """A mover that is not pulled is left unsettled, and stays."""
    return status - OPEN <= CYCLING - OPEN if shape.pulls else status.ne(STAYS)


def _leaves(lowering: Lowering, shape: PassShape, body: Body, mine: Expression) -> Expression:
    storage = lowering.storage
    if shape.overwrites:
        return is_move(shape, mine)
    if shape.chains:
        return is_move(shape, mine) & _goes(shape, load(storage.status))
    admitted = body.new("admitted", mine ^ 1)
    for aim in lowering.each(body, shape.moves):
        body.set(admitted, where(mine.eq(aim.code), aim.ahead(storage.pick), admitted))
    return admitted.eq(mine)


def _arrives(
    lowering: Lowering, shape: PassShape, body: Body, aim: Aim, touched: Expression
) -> Expression:
    storage = lowering.storage
    aims = aim.behind(storage.code).eq(aim.code)
    if shape.chains:
        return body.new("arrives", aims & _goes(shape, aim.behind(storage.status)))
    if not shape.overwrites:
        return body.new("arrives", load(storage.pick).eq(aim.code))
    # The last write wins. Each write takes the turn of the cell that asks for it.
    latest = Variable("latest", "u32")
    turn = body.new("turn", call(lanes.place_in_queue, JOB, X, Y, -aim.dx, -aim.dy))
    arrives = body.new("arrives", aims & (~touched | (turn > latest)))
    body.set(latest, where(arrives, turn, latest))
    return arrives
