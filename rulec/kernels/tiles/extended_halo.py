"""As `finite_halo`, for a world with `edges extend`. Its planes have whole bytes for each cell."""

from rulec.kernels.tiles.layout import Halo, Job, Strip
from rulec.kir.language import Bytes, copy_bytes, export


@export
def fill_halo(job: Job, strip: Strip, halo: Halo) -> None:
    grid, size = job.grid, job.grid.depths[halo.plane] >> 3
    width, stride, extends = grid.width, job.stride * size, grid.extends[halo.plane]
    origin = Bytes(job.planes[halo.plane]) + (strip.at - strip.x) * size - strip.y * stride
    left, right = strip.x - halo.across, strip.x + strip.width + halo.across
    start, stop = max(left, 0), min(right, width)
    for y in range(strip.y - halo.down, strip.y + strip.height + halo.down):
        row = _source(y, grid.height, grid.wraps_down, extends & 2)
        if row >= 0:
            line, source = origin + y * stride, origin + row * stride
            if row != y:
                copy_bytes(line + start * size, source + start * size, (stop - start) * size)
            for beyond in range(left - start, right - stop):
                x = beyond if beyond < 0 else width + beyond
                column = _source(x, width, grid.wraps_across, extends & 1)
                cell = source + column * size if column >= 0 else Bytes(grid.walls + halo.plane)
                for byte in range(size):
                    line[x * size + byte] = cell[byte]


def _source(place: int, length: int, wraps: int, extends: int) -> int:
    """The row or the column of the world that this one reads as, or -1 for a wall."""
    if 0 <= place < length:
        return place
    if wraps:
        return place % length
    return min(max(place, 0), length - 1) if extends else -1
