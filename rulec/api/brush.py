"""Writing cells here and there: under a round brush, or through a mask."""

from math import floor
from typing import Any

import numpy as np
from numpy.typing import NDArray

from rulec import ir
from rulec.api.arguments import array_of, shown, states_of
from rulec.base.errors import RulecError
from rulec.base.memory import require_memory
from rulec.runtime.simulation import Simulation
from rulec.world.grid import Block, Box, Cells

Mask = NDArray[np.bool_]

_LARGEST_RADIUS = 1 << 30  # so that a sum of two squares fits 64 bits


def holding(cells: Cells, states: ir.StateSet) -> Mask:
    table = np.frombuffer(states.to_bytes(32, "little"), np.uint8)
    # `translate` is several times faster than NumPy's look-up, which widens each index.
    truths = bytearray(cells.data).translate(np.unpackbits(table, bitorder="little").data)
    return np.frombuffer(truths, np.bool_).reshape(cells.shape)


def paint(
    simulation: Simulation, x: int, y: int, radius: float, state: int, only: ir.StateSet
) -> None:
    if not 0 <= radius <= _LARGEST_RADIUS:
        raise RulecError(f"the radius must be from 0 to 2^30, not {shown(radius)}")
    box: Box | None = Box(x, y, 1, 1).grown(floor(radius), floor(radius))
    if not simulation.program.edges.infinite:
        box = box and box.overlap(simulation.window)
    if not box:
        return
    require_memory(12 * box.width * box.height, f"a brush of {box.width}x{box.height} cells")
    across = (np.arange(box.width) + (box.x - x)) ** 2
    down = (np.arange(box.height) + (box.y - y)) ** 2
    cells = simulation.read(box)
    covered = across <= floor(radius * radius) - down[:, None]
    changed = covered & holding(cells, only & ~(1 << state))
    cells[changed] = state
    _write(simulation, Block(box.x, box.y, cells), changed)


def mask_of(index: NDArray[Any], size: tuple[int, int]) -> Mask:
    if index.dtype != np.bool_:
        raise RulecError(
            f"a mask holds True and False, and this holds {index.dtype}; "
            "compare it with something, as in `array > 0`"
        )
    if index.shape != size[::-1]:
        raise RulecError(
            f"a mask must have the shape {size[::-1]}, not {index.shape}; arrays are indexed [y, x]"
        )
    return array_of(index, "a mask")


def assign_through(simulation: Simulation, mask: Mask, value: Any) -> None:
    states, before = states_of(value, simulation.program), simulation.read()
    if states.ndim and states.shape != ((count := np.count_nonzero(mask)),):
        raise RulecError(
            f"the mask picks {count:,} cells, so it takes one state or a list of {count:,}, "
            f"not an array of shape {states.shape}"
        )
    cells = before.copy()
    cells[mask] = states
    _write(simulation, Block(0, 0, cells), cells != before)


def _write(simulation: Simulation, block: Block, changed: Mask) -> None:
    """Only the box round the changes, so that the rest of the world sleeps on."""
    ys, xs = (np.flatnonzero(changed.any(axis)).tolist() for axis in (1, 0))
    if ys:
        box = Box(block.x + xs[0], block.y + ys[0], xs[-1] - xs[0] + 1, ys[-1] - ys[0] + 1)
        simulation.write(block.part(box))
