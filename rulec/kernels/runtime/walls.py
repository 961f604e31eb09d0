"""What a finite grid holds beyond its edges."""

from rulec.kernels.tiles.layout import Grid
from rulec.kir.language import Bytes, Words, outline


def build_walls(grid: Grid, plane: int) -> None:
    depth = grid.depths[plane]
    stride, right = grid.stride * depth >> 3, (grid.left + grid.width) * depth + 7 >> 3
    for y in range(-grid.top, grid.height + grid.top):
        line = Bytes(grid.jobs.planes[plane]) + (grid.top + y) * stride
        if grid.wraps_down or 0 <= y < grid.height:
            _fill(line, grid.left * depth >> 3, grid.walls[plane])
            _fill(line + right, stride - right, grid.walls[plane])
        else:
            _fill(line, stride, grid.end_walls[plane])


@outline
def _fill(start: Bytes, count: int, word: int) -> None:
    """At least eight bytes."""
    for at in range(0, count, 8):
        Words(start + min(at, count - 8))[0] = word
