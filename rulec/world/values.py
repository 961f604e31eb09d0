"""The values of quantities: how they start, and what is stored."""

from collections.abc import Callable, Sequence
from functools import lru_cache
from typing import TypeAlias

import numpy as np
from numpy.typing import NDArray

from rulec import ir
from rulec.world import draws
from rulec.world.grid import DTYPES, Block, Box, Cells, Values

Quantities: TypeAlias = Sequence[ir.Quantity]

GRAIN = draws.CHANCE + ir.GRAIN_SLOT  # the purpose of the draw whose top byte is a new grain


@lru_cache(maxsize=256)
def starts(quantity: ir.Quantity) -> Values:
    """The quantity's starting value for each state."""
    return np.array(quantity.starts, DTYPES[quantity.type])


def visible(quantities: Quantities) -> list[ir.Quantity]:
    """The fields and layers, without the grain."""
    return [quantity for quantity in quantities if quantity.kind != "grain"]


def empty_space(quantities: Quantities, box: Box) -> Block:
    shape = box.height, box.width
    values = tuple(np.full(shape, starts(quantity)[ir.EMPTY]) for quantity in quantities)
    return Block(box.x, box.y, np.zeros(shape, np.uint8), values)


def occupied(quantities: Quantities, block: Block) -> NDArray[np.bool_]:
    """Where the block differs from empty space."""
    found: NDArray[np.bool_] = block.cells != ir.EMPTY
    for quantity in quantities:
        if quantity.kind == "layer":
            found |= block.values[quantity.number] != starts(quantity)[ir.EMPTY]
    return found


def held(quantity: ir.Quantity, values: Values) -> Values:
    """The values as they are stored when assigned: within the bounds, and with tiny reals as 0."""
    wide = np.float32 if quantity.is_real else np.int64
    values, low, high = values.astype(wide, copy=False), wide(quantity.low), wide(quantity.high)
    if quantity.is_real:
        values = np.where(abs(values) >= ir.TINIEST, values, wide(0))
    values = np.where(values > low, values, low)
    return np.where(values < high, values, high).astype(DTYPES[quantity.type], copy=False)


def of_new_particles(quantity: ir.Quantity, states: Cells, draw: Callable[[], Values]) -> Values:
    """The starting values of a field, or new grains, which are taken from `draw`."""
    return (draw() >> 24).astype(np.uint8) if quantity.kind == "grain" else starts(quantity)[states]


def emptied(quantity: ir.Quantity, states: Cells, values: Values) -> Values:
    """Reset the values of empty cells, which have no fields. A layer keeps its values."""
    if quantity.kind == "layer":
        return values
    return np.where(states == ir.EMPTY, starts(quantity)[ir.EMPTY], values)


def stored(quantities: Quantities, block: Block) -> Block:
    """The block with its values changed to those that a world can hold."""
    pairs = zip(quantities, block.values, strict=True)
    return block._replace(values=tuple(emptied(q, block.cells, held(q, v)) for q, v in pairs))


def repainted(quantities: Quantities, old: Block, cells: Cells, dice: draws.Dice) -> Block:
    """Give a block other states. A cell whose state changes has a new particle, and layers stay."""
    values = list(old.values)
    for quantity in quantities:
        if quantity.kind != "layer":
            new = of_new_particles(quantity, cells, lambda: dice.draws(GRAIN, old.box))
            kept = np.where(cells == old.cells, values[quantity.number], new)
            values[quantity.number] = emptied(quantity, cells, kept)
    return Block(old.x, old.y, cells, tuple(values))
