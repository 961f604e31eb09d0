"""Worlds held as a dense rectangle, which may be enlarged, and NumPy's `.npy`."""

from __future__ import annotations

import io
import math
import tokenize
import warnings
from typing import Any

import numpy as np
from numpy.typing import NDArray

from rulec.base.errors import RulecError
from rulec.formats.record import Pattern
from rulec.world.grid import Block, Cells

NPY = b"\x93NUMPY"


def dense_pattern(
    cells: Cells, name: str, *, whole_world: bool = False, colours: tuple[int, ...] = ()
) -> Pattern:
    block = Block(0, 0, cells)
    live = block.trimmed()
    box = live.box if live else None
    return Pattern(name, [block], box, block.box, whole_world=whole_world, colours=colours)


def array_in(data: bytes, name: str) -> NDArray[Any]:
    """The array in a `.npy` file. Its header is checked first, so it cannot exhaust memory."""
    file = io.BytesIO(data)
    try:
        with warnings.catch_warnings(action="ignore"):
            if np.lib.format.read_magic(file) == (1, 0):
                shape, by_column, dtype = np.lib.format.read_array_header_1_0(file)
            else:
                shape, by_column, dtype = np.lib.format.read_array_header_2_0(file)
    except (ValueError, TypeError, SyntaxError, tokenize.TokenError) as error:
        raise RulecError(f"{name}: the header of this .npy file is damaged") from error
    if dtype.hasobject:
        raise RulecError(f"{name}: this holds Python objects, which rulec never unpickles")
    if min(shape, default=0) < 0 or max(shape, default=0) > 2**32 or not dtype.itemsize:
        raise RulecError(f"{name}: the header of this .npy file is damaged: its shape is {shape}")
    if math.prod(shape) * dtype.itemsize > len(data) - file.tell():
        raise RulecError(f"{name}: the file is cut short: it is too small for the shape {shape}")
    try:
        values = np.frombuffer(data, dtype, math.prod(shape), file.tell())
        return values.reshape(shape, order="F" if by_column else "C")
    except (ValueError, TypeError) as error:
        raise RulecError(f"{name}: the header of this .npy file is damaged") from error


def read_rows(data: bytes, name: str, whole: str, parts: str) -> NDArray[Any]:
    """The numbers in a `.npy` file, indexed [y, x]. Messages call them `parts` of a `whole`."""
    values = array_in(data, name)
    if values.dtype.kind not in "buif":
        raise RulecError(f"{name}: {whole} is an array of {parts}, and this holds {values.dtype}")
    if values.ndim != 2 or not values.size:
        raise RulecError(
            f"{name}: {whole} has the shape (height, width), and this has {values.shape}"
        )
    return values


def read_npy(data: bytes, name: str) -> Cells:
    values = read_rows(data, name, "a world", "state numbers")
    with np.errstate(invalid="ignore"):
        cells = values.astype(np.uint8, order="C")
        wrong = cells != values
    if wrong.any():
        y, x = np.unravel_index(np.argmax(wrong), wrong.shape)
        raise RulecError(
            f"{name}: the cell at ({x}, {y}) is {values[y, x]}, "
            "and a state is a whole number from 0 to 255"
        )
    return cells


def shrunk(cells: NDArray[Any], width: int, height: int) -> NDArray[Any] | None:
    """The world of this size that `cells` shows enlarged, with or without lines between cells."""
    rows, columns = cells.shape
    for gap, border in ((0, 0), (1, 0), (1, 1)):
        pitch, spare = divmod(columns + gap - 2 * border, width)
        side = pitch - gap
        if spare or side < 2 or rows + gap - 2 * border != pitch * height:
            continue
        squares = np.pad(cells[border:, border:], (0, gap - border))
        squares = squares.reshape(height, pitch, width, pitch)[:, :side, :, :side]
        if (squares == squares[:, :1, :, :1]).all():
            return squares[:, 0, :, 0].copy()
    return None


def smallest_world(cells: NDArray[Any]) -> tuple[int, int]:
    """The size of the smallest world that `cells` is an enlargement of."""
    rows, columns = cells.shape
    for pitch in range(min(rows, columns, 64), 1, -1):
        for extra in (0, 1, -1):
            if (columns + extra) % pitch == 0 == (rows + extra) % pitch:
                width, height = (columns + extra) // pitch, (rows + extra) // pitch
                if min(width, height) >= 3 and shrunk(cells, width, height) is not None:
                    return width, height
    return columns, rows
