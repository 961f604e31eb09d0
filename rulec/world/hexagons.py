"""Where the hexagons of `grid hex` lie in a picture. The page has the same in `hexagons.js`.

Lengths are in widths of a hexagon. Each row lies half a hexagon to the left of the one above, so
a world is a parallelogram. One that wraps from left to right is wrapped into a rectangle.
"""

from __future__ import annotations

from fractions import Fraction
from math import ceil, floor
from typing import Any, NamedTuple, TypeAlias

import numpy as np
from numpy.typing import NDArray

from rulec import ir
from rulec.world.grid import Box, Cells

Point: TypeAlias = tuple[Fraction, Fraction]  # exact, since the plane is wider than a float
Indices: TypeAlias = NDArray[np.intp]

ROW = Fraction(181, 209)  # from one row to the next: half the root of 3, to five digits
OUTSIDE = -1  # in place of the index of a cell
_HALF = Fraction(1, 2)
_BAND = 1 << 13  # pixels at a time, which stay in the cache
_FAR = 1 << 40  # cells; anything further off is outside, and might not fit in an index


class Hexagons(NamedTuple):
    width: int  # in cells
    height: int
    wraps: bool = False
    backdrop: int = 0  # the colour round a parallelogram

    @classmethod
    def of(cls, program: ir.Program, size: tuple[int, int]) -> Hexagons | None:
        """For a picture of so many cells, which spans the world's width. None if it has squares."""
        backdrop = program.states[ir.EMPTY].colours[0]
        return cls(*size, program.edges.wraps[0], backdrop) if program.is_hex else None

    @property
    def extent(self) -> Point:
        """The picture's size. A rectangle leaves out the tips of its first and last rows."""
        if self.wraps:
            return Fraction(self.width), (self.height - Fraction(1, 3)) * ROW
        return self.width + (self.height - 1) * _HALF, (self.height + Fraction(1, 3)) * ROW

    def size(self, scale: Fraction | int) -> tuple[int, int]:
        """In pixels, where a hexagon is `scale` of them wide."""
        return ceil(self.extent[0] * scale), max(1, floor(self.extent[1] * scale))

    def centre(self, x: int, y: int) -> Point:
        """Before any wrapping. The middle of the world is at the middle of the picture."""
        if self.wraps:
            return x + (1 + self.height // 2 - y) * _HALF, (y + Fraction(1, 3)) * ROW
        return x + (self.height - y) * _HALF, (y + Fraction(2, 3)) * ROW

    def cell_at(self, point: Point) -> tuple[int, int]:
        """Before any wrapping, so that points that are close have cells that are close."""
        (column, row), rest = self._split(point, 1)
        x, y = _nearest(*rest)
        return column + int(x), row + int(y)

    def indices(
        self, corner: Point, pixel: Fraction, size: tuple[int, int], cells: Box, factor: int = 1
    ) -> Indices:
        """For each pixel of a picture, the index of its cell among `cells`, or `OUTSIDE`.

        `pixel` is the side of a pixel. With a `factor`, each of `cells` stands for so many a side.
        """
        (column, row), (left, top) = self._split(corner, factor)
        column, row = (min(max(n, -_FAR), _FAR) for n in (column - cells.x, row - cells.y))
        across, down = ((np.arange(side) + 0.5) * float(pixel / factor) for side in size)
        found = np.empty(size[::-1], np.intp)
        for band in Box(0, 0, *size).bands(_BAND):
            rows = slice(band.y, band.y + band.height)
            x, y = _nearest(left + across, top + down[rows, None])
            x, y = x + column, y + row
            if self.wraps:
                x = (x + cells.x) % ceil(self.width / factor) - cells.x
            within = (x >= 0) & (x < cells.width) & (y >= 0) & (y < cells.height)
            found[rows] = np.where(within, y * cells.width + x, OUTSIDE)
        return found

    def _split(self, point: Point, factor: int) -> tuple[tuple[int, int], tuple[float, float]]:
        """A cell near the point, and the short way from its centre to the point."""
        across, down = ((at - to) / factor for at, to in zip(point, self.centre(0, 0), strict=True))
        row = floor(down / ROW)
        column = floor(across + row * _HALF)
        return (column, row), (float(across - column + row * _HALF), float(down - row * ROW))

    def whole(self, scale: Fraction | int, shift: tuple[int, int] = (0, 0)) -> Indices:
        """The `indices` of the whole picture, moved by so many eighths of a pixel."""
        pixel = 1 / Fraction(scale)
        corner = shift[0] * pixel / 8, shift[1] * pixel / 8
        return self.indices(corner, pixel, self.size(scale), Box(0, 0, self.width, self.height))

    def drawn(self, packed: NDArray[np.uint32], indices: Indices) -> NDArray[np.uint32]:
        return np.append(packed, np.uint32(self.backdrop)).take(indices)

    def scale_of(self, size: tuple[int, int]) -> int | None:
        """The scale at which the picture has so many pixels, if there is one."""
        scale = floor(size[0] / self.extent[0])
        return scale if scale and self.size(scale) == size else None

    def middles(self, pixels: Cells, scale: int) -> Cells:
        """The pixel at the centre of each cell of such a picture."""
        (left, top), (y, x) = map(float, self.centre(0, 0)), np.ogrid[: self.height, : self.width]
        across, down = (left + x - y / 2) * scale, (top + y * float(ROW)) * scale
        rows = np.minimum(down.astype(np.intp), len(pixels) - 1)
        found: Cells = pixels[rows, np.floor(across).astype(np.intp) % pixels.shape[1]]
        return found


def _nearest(across: Any, down: Any) -> tuple[Any, Any]:
    """The cell whose centre is nearest to each point, where that of (0, 0) is the origin."""
    rows = down / float(ROW)
    y = np.floor(rows)
    along = across + y / 2
    x = np.floor(along)
    # The point lies below and between the centres of (x, y) and (x + 1, y). The tip of
    # (x + 1, y + 1) rises between those two, from two thirds of a row down to one third.
    off_tip = along - x - 0.5
    is_lower = 3 * (rows - y) > 1 + 2 * abs(off_tip)
    return x.astype(np.intp) + (is_lower | (off_tip >= 0)), y.astype(np.intp) + is_lower
