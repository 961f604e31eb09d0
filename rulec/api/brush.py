"""The arguments of a brush, and writing cells through a mask."""

from math import floor
from typing import Any

import numpy as np
from numpy.typing import NDArray

from rulec.api.arguments import array_of, real, shown, states_of
from rulec.base.errors import RulecError
from rulec.kernels.runtime.shapes import FARTHEST
from rulec.session.shapes import Cell, Mask, write_changes
from rulec.session.simulation import Simulation
from rulec.world.grid import Block


def cell_of(x: Any, y: Any) -> Cell:
    return floor(real(x, "x")), floor(real(y, "y"))


def radius_of(given: Any) -> float:
    if not 0 <= (radius := real(given, "the radius")) <= FARTHEST:
        raise RulecError(f"the radius must be from 0 to 2^30, not {shown(radius)}")
    return radius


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
    states, before = states_of(value, simulation.outline), simulation.read()
    if states.ndim and states.shape != ((count := np.count_nonzero(mask)),):
        raise RulecError(
            f"the mask picks {count:,} cells, so it takes one state or a list of {count:,}, "
            f"not an array of shape {states.shape}"
        )
    cells = before.copy()
    cells[mask] = states
    write_changes(simulation, Block(0, 0, cells), cells != before)
