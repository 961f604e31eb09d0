"""A pass of sends."""

from typing import NamedTuple

import numpy as np

from rulec import ir
from rulec.analysis import effects
from rulec.engines.reference.operators import join, operate, uniform
from rulec.engines.reference.view import Truths, View
from rulec.world.grid import Values
from rulec.world.values import held


class Transfer(NamedTuple):
    """What each cell sends by one image of one send, indexed [y, x]."""

    send: ir.Send
    offset: ir.Offset
    wanted: Values  # the amount as it is written
    allowed: Truths  # both ends can hold the quantity, and they are two cells
    amount: Values


def transfers(view: View, one_pass: ir.Pass) -> list[Transfer]:
    """In the order of the sends and their images."""
    images = [(send, *image) for send in one_pass.sends for image in send.images]
    quantities = [send.quantity for send, _, _ in images]
    return [
        _transfer(view, send, offset, amount, quantities.count(send.quantity))
        for send, offset, amount in images
    ]


def _transfer(view: View, send: ir.Send, offset: ir.Offset, node: ir.Node, shares: int) -> Transfer:
    quantity = send.quantity
    here, there = (view.value(ir.Stored(quantity, at)) for at in (ir.HERE, offset))
    kind = ir.kind_of(ir.Stored(quantity, offset))
    zero, low, high, n = (uniform(each, kind) for each in (0, quantity.low, quantity.high, shares))
    allowed = ~view.beyond_wall(offset) & (
        not effects.wraps_onto_itself(view.program, offset).value
    )
    allowed = allowed & view.moment.taking_part() & view.moment.taking_part(offset)
    if quantity.kind == "field":
        allowed = allowed & (view.states() != ir.EMPTY) & (view.states(offset) != ir.EMPTY)
    wanted = view.everywhere(node)
    with np.errstate(all="ignore"):
        limits = operate("/", here - low, n), operate("/", high - there, n)
    amount = join("min", (operate("max", wanted, zero), *limits))
    allowed = np.broadcast_to(allowed, view.shape)
    return Transfer(send, offset, wanted, allowed, np.where(allowed, amount, zero))


def delivered(view: View, sent: list[Transfer]) -> tuple[Values, ...]:
    """Every quantity, once each cell has lost all that it sends, and then gained the rest."""
    values = list(view.block().values)
    for quantity in {transfer.send.quantity for transfer in sent}:
        own = [transfer for transfer in sent if transfer.send.quantity == quantity]
        losses = (-transfer.amount for transfer in own)
        gains = (np.roll(transfer.amount, transfer.offset, (1, 0)) for transfer in own)
        before = view.value(ir.Stored(quantity, ir.HERE))
        values[quantity.number] = held(quantity, join("+", (before, *losses, *gains)))
    return tuple(values)
