"""Waking tiles after something other than a step has changed the world."""

from rulec.kernels.tiles.layout import CHANGED, UNEVEN, Grid
from rulec.kir.language import export, inline, outline


@inline
def make_due(grid: Grid, tile: int, stamp: int) -> None:
    """For two generations or more: after an edit, the spare buffer is no true past at first."""
    grid.until[tile] = grid.clock + grid.vigil
    tick = (grid.clock + 1) * grid.run_count + grid.late_ticks
    grid.stamps[tile * grid.stamp_count + stamp] = tick


@export
def wake_tile(grid: Grid, tile: int) -> None:
    make_due(grid, tile, CHANGED)
    grid.flags[tile] |= UNEVEN
    grid.tiles[tile].uneven = grid.flipped


@outline
def tile_at(place: int, side: int, size: int, count: int) -> int:
    """Counted on round the torus, so that a stretch of cells is a stretch of tiles."""
    if 0 <= place < side:
        return min(place // size, count - 1)
    return place // side * count + min(place % side // size, count - 1)


@export
def wake_box(grid: Grid, x: int, y: int, width: int, height: int) -> None:
    """The tiles of a finite world that are within reach of the box's part of the pane."""
    columns, rows = grid.tile_columns, grid.tile_rows
    across, down = grid.pane_width, grid.pane_height
    x, y = x - grid.pane_x, y - grid.pane_y
    left, right = max(x, 0), min(x + width, across) - 1
    top, bottom = max(y, 0), min(y + height, down) - 1
    if left > right or top > bottom:
        return
    left = tile_at(left - grid.reach_across, across, grid.tile_width, columns)
    right = tile_at(right + grid.reach_across, across, grid.tile_width, columns)
    top = tile_at(top - grid.reach_down, down, grid.tile_height, rows)
    bottom = tile_at(bottom + grid.reach_down, down, grid.tile_height, rows)
    for row in range(top, min(bottom + 1, top + rows)):
        for column in range(left, min(right + 1, left + columns)):
            wake_tile(grid, row % rows * columns + column % columns)
