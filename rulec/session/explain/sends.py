"""What a cell sent, and what it was sent."""

from collections.abc import Iterator
from itertools import groupby

from rulec import ir
from rulec.engines.reference.send import Transfer
from rulec.session.explain.closeup import Closeup
from rulec.session.measures import plain
from rulec.session.readings import holding, line_of, readings


def explain_sends(closeup: Closeup) -> Iterator[str]:
    run, view = closeup.run, closeup.view()
    for send, images in groupby(run.sent, lambda transfer: transfer.send):
        transfers = list(images)
        yield f"send {send.quantity.name} ({line_of(closeup.program, send.span)})"
        if found := readings(view, (amount for _, amount in send.images)):
            yield f"  here {', '.join(found)}"
        yield from (f"  {_going(closeup, transfer)}" for transfer in transfers)
        yield from (f"  {text}" for transfer in transfers for text in _coming(closeup, transfer))
    for quantity in dict.fromkeys(send.quantity for send in run.one_pass.sends):
        before = plain(view.stored(quantity))
        after = plain(run.outcome.block.values[quantity.number][closeup.here])
        change = f"stays at {before}" if before == after else f"goes from {before} to {after}"
        yield f"{quantity.name} {change}"


def _going(closeup: Closeup, transfer: Transfer) -> str:
    here, target = closeup.here, closeup.place(closeup.here, transfer.offset)
    if not transfer.allowed[here]:
        return f"nothing goes to {target}: {_obstacle(closeup, transfer.offset)}"
    wanted, amount = plain(transfer.wanted[here]), plain(transfer.amount[here])
    if not wanted > 0:
        return f"nothing goes to {target}: the amount is {wanted}"
    cut = f", and not {wanted}: more could take either cell out of range" * (amount != wanted)
    return f"{amount} goes to {target}{cut}"


def _obstacle(closeup: Closeup, offset: ir.Offset) -> str:
    view = closeup.view()
    if view.beyond_wall(offset).item():
        return "that is beyond the wall"
    if closeup.place(closeup.here, offset) == closeup.place(closeup.here):
        return "that wraps round onto itself"
    empty = ir.HERE if view.states().item() == ir.EMPTY else offset
    return f"{holding(view, empty)}, which has no fields"


def _coming(closeup: Closeup, transfer: Transfer) -> Iterator[str]:
    (row, column), (dx, dy) = closeup.here, transfer.offset
    height, width = transfer.amount.shape
    if amount := plain(transfer.amount[(row - dy) % height, (column - dx) % width]):
        yield f"{amount} comes from {closeup.place(closeup.here, (-dx, -dy))}"
