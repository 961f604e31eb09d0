"""Putting ink on a world."""

from collections.abc import Iterable

import numpy as np

from rulec import ir
from rulec.formats.fields import named_quantities
from rulec.ir.materials import materials
from rulec.session.shapes import Mask, Shape, flood
from rulec.session.simulation import Simulation
from rulec.tools.window.playing.brush import Ink
from rulec.world.grid import Block, Box


def apply(simulation: Simulation, ink: Ink, masks: Iterable[tuple[Box, Mask]]) -> None:
    """Does nothing if the rules no longer have the ink's name."""
    program = simulation.program
    names = [state.name for state in program.states]
    if ink.change and (quantity := named_quantities(program).get(ink.name)):
        _add(simulation, quantity, ink.change, list(masks))
    elif not ink.change and ink.name in names:
        for box, mask in masks:
            cells = np.full(mask.shape, names.index(ink.name), np.uint8)
            put(simulation, Block(box.x, box.y, cells), mask)


def _add(
    simulation: Simulation, quantity: ir.Quantity, change: float, masks: list[tuple[Box, Mask]]
) -> None:
    """All is read before any is written, so that a cell under two masks changes once."""
    number = quantity.number
    before = [simulation.read_block(box).values[number][mask] for box, mask in masks]
    for (box, mask), old in zip(masks, before, strict=True):
        there = simulation.read_block(box).copy()
        there.values[number][mask] = np.clip(old + np.float64(change), quantity.low, quantity.high)
        simulation.write(there)


def put(simulation: Simulation, block: Block, mask: Mask) -> None:
    """Place the block's particles under the mask: new ones, unless it has their values."""
    quantities, there = simulation.program.quantities, simulation.read_block(block.box).copy()
    if quantities and not block.values:
        # A cell that keeps its state would keep its values, so it is emptied first.
        emptied = np.where(mask, np.uint8(ir.EMPTY), there.cells)
        simulation.write(Block(block.x, block.y, emptied))
    there.cells[mask] = block.cells[mask]
    for quantity, values in zip(quantities, block.values, strict=False):
        if quantity.kind != "layer":
            there.values[quantity.number][mask] = values[mask]
    simulation.write(there if block.values else there._replace(values=()))


def flooded(simulation: Simulation, cell: tuple[int, int], box: Box) -> Shape:
    """The cells of the box that are joined to this one through edges by its own material."""
    if not Box(*cell, 1, 1).overlap(box):
        return iter(())
    state = simulation.state_at(*cell)
    alike = next(each.states for each in materials(simulation.program) if state in each.numbers)
    # The empty state is unlike the rest of its family.
    return flood(simulation, cell, alike & ~(1 << ir.EMPTY) if state else 1 << ir.EMPTY, box)
