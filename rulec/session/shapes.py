"""The cells under a brush or a flood, as the runtime's kernels find them, on any engine."""

from collections.abc import Iterator, Sequence
from dataclasses import replace
from functools import lru_cache
from math import floor
from typing import TypeAlias

import numpy as np
from numpy.typing import NDArray

from rulec import ir
from rulec.base.errors import RulecError
from rulec.base.memory import require_memory
from rulec.blueprint.lattice import lattice_of
from rulec.engines.reference.regions import over_regions
from rulec.kernels.runtime import shapes
from rulec.kernels.runtime.records import ERRORS, TOO_THICK
from rulec.session.simulation import Simulation
from rulec.world.grid import Block, Box, Cells

Mask: TypeAlias = NDArray[np.bool_]
Shape: TypeAlias = Iterator[tuple[Box, Mask]]  # the pieces of a shape, which may overlap
Cell: TypeAlias = tuple[int, int]
Given: TypeAlias = Sequence[tuple[ir.Quantity, float]]  # the values that a brush gives

_PIECE = 64  # cells of a line at a time, so that a long diagonal never needs a large square


def _covered(export: str, box: Box, cell: Cell, *arguments: int | NDArray[np.generic]) -> Mask:
    """The mask that a kernel makes of a shape which starts at `cell`."""
    from rulec.backends.numba.cache import load_module  # brings in LLVM

    require_memory(4 * box.width * box.height, f"a brush of {box.width}x{box.height} cells")
    mask = np.zeros((box.height, box.width), np.bool_)
    x, y = cell[0] - box.x, cell[1] - box.y
    load_module(shapes.__name__).call(export, mask, box.width, box.height, x, y, *arguments)
    return mask


def line(start: Cell, end: Cell, radius: float, within: Box | None, is_hex: bool) -> Shape:
    """A disc at each cell from one to the other, as far as they lie `within` a box."""
    (x, y), across, down = start, end[0] - start[0], end[1] - start[1]
    steps, reach = max(abs(across), abs(down)), floor(radius * (1.16 if is_hex else 1))  # 2 / √3
    disc = floor(radius * radius), shapes.HEXAGONS * is_hex
    if steps > 2 * shapes.FARTHEST:
        raise RulecError(f"a line is at most 2^31 cells long, and this one is {steps:,}")
    if min(steps, radius) > shapes.THICKEST:
        raise RulecError(ERRORS[TOO_THICK])
    pieces = [(0, steps)]
    while pieces:
        first, last = pieces.pop()
        ends = (
            Box(x + across * n // (steps or 1), y + down * n // (steps or 1), 1, 1)
            for n in (first, last)
        )
        whole = Box.union(*ends).grown(reach + bool(steps), reach + bool(steps))
        if box := whole.overlap(within or whole):
            if last - first > max(_PIECE, reach):
                pieces += ((first + last) // 2, last), (first, (first + last) // 2)
            else:
                yield box, _covered("cover_line", box, start, across, down, *disc)


def flood(simulation: Simulation, cell: Cell, alike: ir.StateSet, box: Box) -> Shape:
    """The cells of the box that are joined to this one through edges, by states that are alike."""
    lattice = lattice_of(simulation.outline) & (~0 if box == simulation.window else shapes.HEXAGONS)
    yield box, _covered("cover_flood", box, cell, simulation.read(box), table_of(alike), lattice)


@lru_cache
def table_of(states: ir.StateSet) -> Cells:
    """A set as the runtime takes it: a byte for each possible state."""
    return np.unpackbits(np.frombuffer(states.to_bytes(32, "little"), np.uint8), bitorder="little")


def holding(cells: Cells, states: ir.StateSet) -> Mask:
    # `translate` is several times faster than NumPy's look-up, which widens each index.
    truths = bytearray(cells.data).translate(table_of(states).data)
    return np.frombuffer(truths, np.bool_).reshape(cells.shape)


def paint_line(
    simulation: Simulation,
    ends: tuple[Cell, Cell],
    radius: float,
    state: int,
    only: ir.StateSet,
    given: Given,
) -> None:
    program, finite = simulation.outline, simulation.engine.finite
    if finite and max(map(abs, (*ends[0], *ends[1]))) <= shapes.FARTHEST:
        finite.paint_line(
            (*ends[0], *ends[1]), floor(radius * radius), state, table_of(only), given
        )
    else:
        within = None if program.edges.infinite else simulation.window
        paint(simulation, line(*ends, radius, within, program.is_hex), state, only, given)


def paint(
    simulation: Simulation, shape: Shape, state: int, only: ir.StateSet, given: Given = ()
) -> None:
    """Under the shape, each cell that holds one of `only` gets the state, and the given values."""
    for box, mask in shape:
        cells = simulation.read(box)
        changed = mask & holding(cells, only & ~(1 << state))
        cells[changed] = state
        write_changes(simulation, Block(box.x, box.y, cells), changed)
        for quantity, value in given if changed.any() else ():
            values = np.where(changed, value, simulation.read_values(quantity, box))
            simulation.write_values(quantity, values, box)


def pieces(simulation: Simulation, states: ir.StateSet, box: Box) -> NDArray[np.int32]:
    """The joined parts of a set within the box, numbered from 1 by their first cells."""
    require_memory(5 * box.width * box.height, f"the pieces of {box.width}x{box.height} cells")
    found = np.zeros((box.height, box.width), np.int32)
    if finite := simulation.engine.finite:
        finite.label_pieces(table_of(states), box, found)
    elif (members := holding(simulation.read(box), states)).any():
        walled = replace(simulation.outline, edges=ir.Edges(ir.EMPTY, ir.EMPTY))
        firsts = over_regions("min", np.arange(members.size), members, walled)
        found[members] = 1 + np.unique(firsts[members], return_inverse=True)[1]
    return found


def write_changes(simulation: Simulation, block: Block, changed: Mask) -> None:
    """Write only the box round the changed cells, so that the rest of the world is not woken."""
    if part := block.trimmed(changed):
        simulation.write(part)
