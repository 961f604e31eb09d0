"""Stage 3: each cell elects a swap, a set or a picture. One that all its cells elect happens."""

from collections import defaultdict
from typing import TypeAlias

from rulec.analysis.effects import TRADES
from rulec.kernels.tiles import lanes
from rulec.kir.build import any_lane, call, joined, load, where
from rulec.kir.expressions import Expression, Operand, Variable, cast
from rulec.kir.operations import Op
from rulec.kir.statements import Body
from rulec.lower.cells import pictures
from rulec.lower.cells.emitting import emit
from rulec.lower.cells.lowering import Aim, Lowering
from rulec.lower.cells.moves import TOUCHED
from rulec.lower.cells.shape import PassShape
from rulec.lower.cells.transport import Cargo, amended, cargoes, rewriting
from rulec.lower.loops import HOT, JOB, CellWork, X, Y, report
from rulec.lower.plan import Stage

# For a plane's variable and a value that it may take, the masks of the cells where it does.
_Offers: TypeAlias = dict[tuple[Variable, Expression], list[Expression]]


def trade_stages(lowering: Lowering, shape: PassShape) -> list[Stage]:
    stages = [pictures.withdraw(lowering, shape)] if shape.pictures and shape.applies else []
    stages.append(_elect(lowering, shape))
    stages += [pictures.confirm(lowering, shape)] if shape.pictures else []
    return [*stages, _trade(lowering, shape)]


def _elect(lowering: Lowering, shape: PassShape) -> Stage:
    body, code = Body(), lowering.storage.code
    standing, vote = shape.verdict_planes(lowering.storage)

    def calls(aim: Aim) -> Expression:
        aims = aim.behind(code).eq(aim.code)
        return aims & free & aim.behind(standing).ne(TOUCHED) if shape.applies else aims

    def rank_at(dx: Operand, dy: Operand) -> Expression:
        return body.new("rank", call(lanes.ranks_at, JOB, X, Y, dx, dy))

    mine = body.new("mine", load(code))
    asks = body.new("asks", mine > len(shape.moves))
    if shape.applies:
        body.set(asks, asks & (free := body.new("free", load(standing).ne(TOUCHED))))
        for aim in lowering.each(body, shape.pairs):
            body.set(asks, asks & (mine.ne(aim.code) | aim.ahead(standing).ne(TOUCHED)))
    # The top bytes of the ranks nearly always settle it. They count from 1 here, and 0 is nobody.
    elected = body.new("elected", where(asks, shape.own_code, cast(code.type, 0)))
    highest = body.new("highest", where(asks, load(standing) + 1, 0))
    runner_up = body.new("runner_up", cast(code.type, 0))
    for aim, ballot in pictures.tagged(lowering, body, shape.claims):
        rival = body.new("rival", where(calls(aim), aim.behind(standing) + 1, 0))
        body.set(elected, where(rival <= highest, elected, ballot))
        body.set(runner_up, call(max, runner_up, call(min, rival, highest)))
        body.set(highest, call(max, highest, rival))
    with body.when(any_lane(runner_up.eq(highest) & highest.ne(0))):
        body.set(elected, cast(code.type, 0))
        best = body.new("best", cast("u32", 0))
        for aim, ballot in pictures.tagged(lowering, body, shape.claims, unrolled=1):
            rank = rank_at(-aim.dx, -aim.dy)
            leads = body.new("leads", calls(aim) & (rank >= best))
            body.set(elected, where(leads, ballot, elected))
            body.set(best, where(leads, rank, best))
        rank = rank_at(0, 0)
        wins = (rank > best) | rank.eq(best) & (mine | shape.per_offset - 1 >= elected)
        body.set(elected, where(asks & wins, shape.own_code, elected))
    body.store(vote, elected)
    summary = "Each cell elects the highest-ranked swap, set or picture that needs it."
    return Stage(CellWork(shape.named("elect"), summary, body))


def _trade(lowering: Lowering, shape: PassShape) -> Stage:
    body, own, (_, vote) = Body(), shape.own_code, shape.verdict_planes(lowering.storage)
    marked = shape.one_pass.marks if shape.moves else 0
    rewritten, emits = shape.holds | shape.others | shape.pictured, shape.emitting & {*TRADES}
    carried = cargoes(lowering, shape, rewritten, carries=bool(shape.swaps), marked=marked)
    elected = body.new("elected", load(vote))
    with rewriting(body, {cargo: cargo.found() for cargo in carried}, elected.ne(0)) as values:
        mine = body.new("mine", where(elected.eq(own), load(lowering.storage.code), 0))
        granted = body.new("granted", mine >= shape.first_picture)
        if shape.pictures:
            for cargo, value in values.items():
                body.set(value, where(granted, cargo.offered(), value))
            pictures.receive(lowering, shape, body, {c.plane: v for c, v in values.items()})
        offers: _Offers = defaultdict(list)
        for new_values, actions in ((_swapped, shape.swaps), (_set, shape.sets)):
            for aim in lowering.each(body, actions):
                gives = body.let(mine.eq(aim.code) & aim.ahead(vote).eq(aim.code))
                takes = body.let(elected.eq(aim.code) & aim.behind(vote).eq(own))
                if emits:
                    body.set(granted, granted | gives)
                for cargo, value in values.items():
                    for mask, new in zip((gives, takes), new_values(cargo, aim), strict=True):
                        if new != cargo.found():
                            offers[value, new].append(mask)
                if aim.reach:  # its offset is a loop's variable, which will not last
                    _accept(body, offers)
            _accept(body, offers)
        if emits:
            emit(body, load(lowering.storage.event), granted)
        filled = [value.ne(cargo.empty) for cargo, value in values.items() if cargo.valid is None]
        if not lowering.busy_void or filled:
            report(body, (joined(Op.OR, filled) if lowering.busy_void else elected.ne(0), HOT))
    summary = "A swap, set or picture that all its cells elected goes ahead."
    return Stage(CellWork(shape.named("trade"), summary, body, amends=amended(carried)))


def _accept(body: Body, offers: _Offers) -> None:
    """A swap to the left and one from the left bring the same value, which is then chosen once."""
    by_mask = defaultdict(list)
    for offer, masks in offers.items():
        by_mask[joined(Op.OR, masks)].append(offer)
    for mask, alike in by_mask.items():
        for value, new in alike:
            body.set(value, where(body.let(mask), new, value))
    offers.clear()


# What a cell gets if its own proposal goes ahead, and if one that aims at it does.


def _swapped(cargo: Cargo, aim: Aim) -> tuple[Expression, Expression]:
    if not cargo.travels:
        return cargo.offered(), cargo.found()
    return cargo.carried(cargo.found(aim.ahead)), cargo.carried(cargo.offered(aim.behind))


def _set(cargo: Cargo, aim: Aim) -> tuple[Expression, Expression]:
    written = aim.behind(cargo.other) if cargo.other else cargo.found()
    if cargo.assigns:
        written = where(aim.behind(cargo.assigns).ne(0), written, cargo.found())
    return cargo.offered(), written
