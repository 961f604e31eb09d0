"""Colouring cells by a number. This file fixes the rounding: docs/formats.md states it."""

from collections.abc import Sequence
from functools import lru_cache
from typing import Any

import numpy as np
from numpy.typing import NDArray

from rulec import ir
from rulec.blueprint.colours import PAIR, gradient_steps
from rulec.engines.reference.view import View
from rulec.render.pixels import Packed
from rulec.world.grid import Block

# Each colour is lighter than the last, so the order shows in grey and to the colour-blind.
HEAT_MAP = (0x50140A, 0x961E6E, 0x503CD2, 0x1E96FA, 0xC8FAFF)


def shade(packed: Packed, block: Block, shades: Sequence[ir.Shade], view: View) -> Packed:
    """`packed` holds the colours that the cells of the block would have had."""
    waiting = None  # the cells that no shade has taken, once one has taken any
    for each in shades:
        taken = _membership(each.states).take(block.cells)
        if waiting is not None:
            taken &= waiting
        if each.condition is not None and taken.any():
            taken &= view.everywhere(each.condition)
        if not taken.any():
            continue
        values = view.everywhere(each.value)
        if taken.all():
            return gradient(each, values, packed)
        packed[taken] = gradient(each, values[taken], packed[taken])
        waiting = ~taken if waiting is None else waiting & ~taken
    return packed


def gradient(shade: ir.Shade, values: NDArray[Any], own: Packed) -> Packed:
    red_blue, green, share = gradient_steps(shade.stops)
    last = len(share) - 1
    with np.errstate(all="ignore"):
        along = (values.astype(np.float64) - shade.low) / (shade.high - shade.low) * last + 0.5
    steps = np.fmin(np.fmax(along, 0, out=along), last, out=along).astype(np.intp)  # NaN is 0
    if None not in shade.stops:
        return _joined(red_blue, green).take(steps)
    share = share.take(steps)
    return _joined(
        red_blue.take(steps) + (own & PAIR) * share, green.take(steps) + (own >> 8 & PAIR) * share
    )


def _joined(red_blue: Packed, green: Packed) -> Packed:
    return (red_blue >> 8 & PAIR | green & ~PAIR).astype(np.uint32, copy=False)


@lru_cache(maxsize=64)
def _membership(states: ir.StateSet) -> NDArray[np.bool_]:
    return np.array([states >> state & 1 for state in range(256)], np.bool_)
