"""Waking tiles after something other than a step has changed the world."""

from rulec.kernels.tiles.layout import CHANGED, UNEVEN, Grid
from rulec.kir.language import export, inline, outline


@inline
def make_due(grid: Grid, tile: int, stamp: int) -> None:
    """For two generations: after an edit, the spare buffer is no true past in the first."""
    grid.until[tile] = grid.clock + 1
    grid.stamps[tile * grid.stamp_count + stamp] = (grid.clock + 1) * grid.run_count


@export
def wake_tile(grid: Grid, tile: int) -> None:
    make_due(grid, tile, CHANGED)
    grid.flags[tile] |= UNEVEN
    grid.tiles[tile].uneven = grid.flipped


@outline
def _tile_at(place: int, side: int, size: int, count: int) -> int:
    """Counted on round the torus, so that a stretch of cells is a stretch of tiles."""
    return place // side * count + min(place % side // size, count - 1)


@export
def wake_box(grid: Grid, x: int, y: int, width: int, height: int) -> None:
    """The tiles of a finite world that are within reach of the box."""
    columns, rows = grid.tile_columns, grid.tile_rows
    left = _tile_at(x - grid.reach_across, grid.width, grid.tile_width, columns)
    right = _tile_at(x + width - 1 + grid.reach_across, grid.width, grid.tile_width, columns)
    top = _tile_at(y - grid.reach_down, grid.height, grid.tile_height, rows)
    bottom = _tile_at(y + height - 1 + grid.reach_down, grid.height, grid.tile_height, rows)
    for row in range(top, min(bottom + 1, top + rows)):
        for column in range(left, min(right + 1, left + columns)):
            wake_tile(grid, row % rows * columns + column % columns)
