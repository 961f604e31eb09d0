"""The cells under a stroke of the brush, and putting ink on them."""

from collections.abc import Callable
from functools import partial
from typing import Literal, NamedTuple

import numpy as np

from rulec import ir
from rulec.formats.fields import named_quantities
from rulec.ir.materials import materials
from rulec.render.brushes import SPRAYED, erased_layers
from rulec.session.shapes import Mask, Shape, flood, line
from rulec.session.simulation import Simulation
from rulec.world.grid import Block, Box, Values
from rulec.world.hexagons import Hexagons


class Ink(NamedTuple):
    """What a brush paints. It goes by name, as a reload may renumber states while a dab waits."""

    name: str  # of a state, or of a quantity
    change: float = 0  # what is added to that quantity; 0 for a state
    erases: bool = False  # whether it also resets the layers that `erased_layers` lists


class Dab(NamedTuple):
    """A straight piece of a stroke, or the rectangle between two corners."""

    start: tuple[int, int]
    end: tuple[int, int]
    size: int
    ink: Ink
    shape: Literal["line", "spray", "rectangle"] = "line"
    seed: int = 0  # chooses the cells of a spray
    hexagons: Hexagons | None = None

    @property
    def corners(self) -> Box:
        return Box(*self.start, 1, 1).union(Box(*self.end, 1, 1))

    def masks(self, within: Box | None) -> Shape:
        """A picture of hexagons hides the seam of a torus, so there a dab goes round it."""
        if not (self.hexagons and self.hexagons.wraps):
            yield from self._masks(within)
            return
        around, box = self.hexagons.width, self.corners.grown(self.size, 0)
        for turn in range(box.x // around, (box.x + box.width) // around + 1):
            start, end = ((x - turn * around, y) for x, y in (self.start, self.end))
            yield from self._replace(start=start, end=end)._masks(within)

    def _masks(self, within: Box | None) -> Shape:
        if self.shape == "rectangle":
            shared = self.corners.overlap(within or self.corners)
            for band in shared.bands() if shared else ():
                yield band, np.ones((band.height, band.width), np.bool_)
            return
        pieces = line(self.start, self.end, self.size / 2, within, self.hexagons is not None)
        for number, (box, mask) in enumerate(pieces):
            if self.shape == "spray":
                share = max(SPRAYED, 0.5 / self.size**2)  # a small spray must still give some
                mask &= np.random.default_rng([self.seed, number]).random(mask.shape) < share
            yield box, mask


def under(cell: tuple[int, int], size: int) -> Box:
    """The square that a brush held over this cell covers."""
    return Box(cell[0] - (size - 1) // 2, cell[1] - (size - 1) // 2, size, size)


def apply(simulation: Simulation, ink: Ink, shape: Shape) -> None:
    """Put the ink under the shape. It does nothing if the rules no longer have the ink's name."""
    program, pieces = simulation.program, list(shape)
    names = [state.name for state in program.states]
    if ink.change and (quantity := named_quantities(program).get(ink.name)):
        _change(simulation, quantity, pieces, lambda old: old + np.float64(ink.change))
    elif not ink.change and ink.name in names:
        for box, mask in pieces:
            cells = np.full(mask.shape, names.index(ink.name), np.uint8)
            put(simulation, Block(box.x, box.y, cells), mask)
        for layer in erased_layers(program) if ink.erases else ():
            _change(simulation, layer, pieces, partial(np.full_like, fill_value=layer.starts[0]))


def _change(
    simulation: Simulation,
    quantity: ir.Quantity,
    pieces: list[tuple[Box, Mask]],
    change: Callable[[Values], Values],
) -> None:
    """All values are read before any is written, so that a cell under two masks changes once."""
    before = [simulation.read_values(quantity, box)[mask] for box, mask in pieces]
    for (box, mask), old in zip(pieces, before, strict=True):
        there = simulation.read_block(box).copy()
        there.values[quantity.number][mask] = np.clip(change(old), quantity.low, quantity.high)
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
