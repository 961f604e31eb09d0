"""Pictures as results. Each claims all its cells, in the election that swaps and sets have.

A picture's code stays in the plane only while it has hope. So once two stages have taken out those
that were refused, a cell that finds a picture's code beside it knows that it is written.
"""

from collections import Counter
from collections.abc import Iterator, Sequence
from typing import NamedTuple

from rulec import ir
from rulec.analysis.reach import extent
from rulec.kir.build import any_lane, load, where
from rulec.kir.expressions import Expression, Number, Plane, Variable, cast
from rulec.kir.statements import Body
from rulec.lower.cells.lowering import Aim, Lowering
from rulec.lower.cells.moves import TOUCHED
from rulec.lower.cells.shape import MOST_UNROLLED, Action, PassShape, Picture
from rulec.lower.cells.storage import Storage
from rulec.lower.loops import CellWork
from rulec.lower.plan import Stage


class Write(NamedTuple):
    offset: ir.Offset
    plane: Plane
    value: ir.Node
    carrier: Plane | None  # holds the value at the cell that asks. A constant state needs none


def writes(storage: Storage, picture: Picture) -> Iterator[Write]:
    used: Counter[Plane] = Counter()
    for offset, written in picture.writes.items():
        for quantity, value in written.items():
            plane, carrier = storage.of(quantity), None
            if quantity or not isinstance(value, ir.Constant):
                carrier = storage.carrier(plane, used[plane])
                used[plane] += 1
            yield Write(offset, plane, value, carrier)


def carriers(storage: Storage, shape: PassShape) -> list[Plane]:
    found = (each.carrier for one in shape.pictures.values() for each in writes(storage, one))
    return list(dict.fromkeys(filter(None, found)))


def tagged(
    lowering: Lowering,
    body: Body,
    actions: Sequence[tuple[Action, int]],
    unrolled: int = MOST_UNROLLED,
) -> Iterator[tuple[Aim, Expression]]:
    """As `Lowering.each`, with one more number for each action."""
    table = [(action.code, *action.offset, tag) for action, tag in actions]
    reach = extent(action.offset for action, _ in actions)
    names = "action", "dx", "dy", "tag"
    for code, dx, dy, tag in lowering.rows(body, table, *names, unrolled=unrolled):
        yield Aim(code, dx, dy, None if isinstance(dx, Number) else reach), tag


def withdraw(lowering: Lowering, shape: PassShape) -> Stage:
    summary = "A picture is refused if stage 2 has changed one of its cells."
    return _refusing(lowering, shape, "withdraw", summary, by_votes=False)


def confirm(lowering: Lowering, shape: PassShape) -> Stage:
    summary = "A picture is refused unless all its cells elected it."
    return _refusing(lowering, shape, "confirm", summary, by_votes=True)


def _refusing(
    lowering: Lowering, shape: PassShape, verb: str, summary: str, *, by_votes: bool
) -> Stage:
    body, code = Body(), lowering.storage.code
    standing, vote = shape.verdict_planes(lowering.storage)
    mine = body.new("mine", load(code))
    asks = body.new("asks", mine >= shape.first_picture)
    with body.when(any_lane(asks)):
        outvoted = load(vote).ne(shape.own_code) if by_votes else cast("mask", False)
        refused = body.new("refused", asks & outvoted)
        claims = [claim for claim in shape.claims if claim[0].kind == "picture"]
        for aim, ballot in tagged(lowering, body, claims):
            fails = aim.ahead(vote).ne(ballot) if by_votes else aim.ahead(standing).eq(TOUCHED)
            body.set(refused, refused | mine.eq(aim.code) & fails)
        body.store(code, where(refused, 0, mine))
    return Stage(CellWork(shape.named(verb), summary, body))


def receive(
    lowering: Lowering, shape: PassShape, body: Body, values: dict[Plane, Variable]
) -> None:
    """Give each cell what the picture of another cell writes to it."""
    groups: dict[tuple[Plane, Plane | None], list[tuple[Action, int]]] = {}
    for picture in shape.pictures.values():
        for offset, plane, value, carrier in writes(lowering.storage, picture):
            state = value.value if isinstance(value, ir.Constant) and not carrier else 0
            action = Action(picture.code, "picture", offset)
            groups.setdefault((plane, carrier), []).append((action, state))
    for (plane, carrier), actions in groups.items():
        for aim, constant in tagged(lowering, body, actions):
            takes = aim.behind(lowering.storage.code).eq(aim.code)
            written = aim.behind(carrier) if carrier else constant
            body.set(values[plane], where(takes, written, values[plane]))
