"""What a finite grid holds beyond its edges."""

from rulec.kernels.tiles.layout import Grid
from rulec.kir.language import Bytes, Words, outline


def build_walls(grid: Grid, plane: int) -> None:
    """All round the pane. No stage minds them on a side that is not an edge of the world."""
    depth = grid.depths[plane]
    stride, right = grid.stride * depth >> 3, (grid.left + grid.pane_width) * depth + 7 >> 3
    for y in range(-grid.top, grid.pane_height + grid.top):
        line = Bytes(grid.jobs.planes[plane]) + (grid.top + y) * stride
        if grid.wraps_down or 0 <= y < grid.pane_height:
            _fill(line, grid.left * depth >> 3, grid.walls[plane])
            _fill(line + right, stride - right, grid.walls[plane])
        else:
            _fill(line, stride, grid.end_walls[plane])


@outline
def _fill(start: Bytes, count: int, word: int) -> None:
    """At least eight bytes."""
    for at in range(0, count, 8):
        Words(start + min(at, count - 8))[0] = word
