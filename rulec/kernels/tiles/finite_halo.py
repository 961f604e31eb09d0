"""Fills the halo of a finite world, as far as one strip is about to read it.

Walls are written when the world is laid out. Two threads may fill the same cells, but then they
write the same values.
"""

from rulec.kernels.tiles.layout import Halo, Job, Strip
from rulec.kir.language import Bytes, Words, copy_bytes, export, lanes


@export
def fill_halo(job: Job, strip: Strip, halo: Halo) -> None:
    """For a plane whose rows are whole bytes."""
    grid, depth = job.grid, job.grid.depths[halo.plane]
    stride, width = job.stride * depth >> 3, grid.width * depth >> 3
    origin = Bytes(job.planes[halo.plane]) + (
        (strip.at - strip.x - strip.y * job.stride) * depth >> 3
    )
    margin = halo.across * depth + 7 >> 3
    top, bottom = strip.y - halo.down, strip.y + strip.height + halo.down
    if grid.wraps_down and (top < 0 or bottom > grid.height):
        start = max((strip.x * depth >> 3) - margin, 0)
        stop = min(((strip.x + strip.width) * depth >> 3) + margin, width)
        wrap_rows(job, origin + start, stride, stop - start, top, bottom)
    else:
        top, bottom = max(top, 0), min(bottom, grid.height)
    first, rows = origin + top * stride, bottom - top
    at_right = strip.x + strip.width == grid.width
    if not grid.wraps_across:
        # A stage writes whole vectors, so a ragged last one spills into the right-hand wall.
        if at_right and width % (lanes() * max(depth >> 3, 1)):
            for column in range(width, width + margin, 8):
                for row in range(rows):
                    Words(first + row * stride + column)[0] = grid.walls[halo.plane]
    elif width < margin + 8:
        for y in range(top, bottom):
            line = origin + y * stride
            for column in range(margin):
                line[-1 - column], line[width + column] = line[width - 1 - column], line[column]
    else:
        for column in range(0, margin, 8):
            if strip.x == 0:
                _wrap_column(job, origin, stride, top, bottom, -8 - column, width - 8 - column)
            if at_right:
                _wrap_column(job, origin, stride, top, bottom, width + column, column)


def wrap_rows(job: Job, origin: Bytes, stride: int, count: int, top: int, bottom: int) -> None:
    """Copy `count` bytes into each of these rows that lies beyond the top or the bottom."""
    height = job.grid.height
    for y in range(top, bottom):
        if y < 0 or y >= height:
            copy_bytes(origin + y * stride, origin + y % height * stride, count)


def _wrap_column(
    job: Job, origin: Bytes, stride: int, top: int, bottom: int, to: int, source: int
) -> None:
    height = job.grid.height
    for y in range(top, bottom):
        inside = y % height if y < 0 or y >= height else y
        Words(origin + y * stride + to)[0] = Words(origin + inside * stride + source)[0]
