"""Going from cell to cell, for the stages that cannot work on vectors."""

from collections.abc import Callable

from rulec.kernels.tiles.layout import Job, Strip
from rulec.kir.language import Bytes, Shorts, inline, lane_bits, lanes, load, trailing_zeros


@inline
def read(job: Job, plane: int, at: int) -> int:
    if job.grid.depths[plane] == 8:
        return Bytes(job.planes[plane])[at]
    return Shorts(job.planes[plane])[at]


def _holding(job: Job, plane: int, at: int, value: int) -> int:
    if job.grid.depths[plane] == 8:
        return lane_bits(load(Bytes(job.planes[plane]) + at) == value)
    return lane_bits(load(Shorts(job.planes[plane]) + at) == value)


def each_holding(
    job: Job, strip: Strip, plane: int, value: int, visit: Callable[[Job, int, int, int, int], None]
) -> None:
    """Visit the cells at which a plane holds a value: with their tile, x, y and index."""
    for row in range(strip.height):
        start = strip.at + row * job.stride
        for first in range(0, strip.width, lanes()):
            left = _holding(job, plane, start + first, value)
            while left:
                column = first + trailing_zeros(left)
                left &= left - 1
                if column < strip.width and read(job, plane, start + column) == value:
                    visit(job, strip.tile, strip.x + column, strip.y + row, start + column)


def locate(job: Job, tile: int, x: int, y: int) -> tuple[int, int, int, int]:
    """A cell near the tile, round any seam. In a finite world any tile serves to find any cell."""
    grid = job.grid
    home = grid.tiles[tile]
    if grid.infinite:
        across = (x >= home.x) + (x >= home.x + home.width)
        down = (y >= home.y) + (y >= home.y + home.height)
        tile = grid.links[9 * tile + 3 * down + across]
        home = grid.tiles[tile]
    elif x < 0 or x >= grid.width or y < 0 or y >= grid.height:
        x, y = x % grid.width, y % grid.height
    return tile, x, y, home.at + (y - home.y) * job.stride + x - home.x
