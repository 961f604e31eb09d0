"""Choosing the box that is stepped, and telling whether it has come to rest."""

from rulec.kernels.runtime.memory import is_outside
from rulec.kernels.runtime.records import BAD_BOX, World
from rulec.kernels.runtime.waking import wake_tile
from rulec.kernels.tiles.boxes import listed_count, listed_tile, stepped_count
from rulec.kernels.tiles.layout import Grid, Tile
from rulec.kir.language import Words, call, export, shift_right


@export
def set_box(world: World, x: int, y: int, width: int, height: int) -> int:
    """Later steps are of this box, which may be the whole world."""
    grid = world.grid
    if is_outside(grid, x, y, width, height):
        return BAD_BOX
    boxed = width != grid.width or height != grid.height
    error = world.box_error if boxed else 0
    if grid.squares and not error:
        error = call(world.hold, world, x, y, width, height)
    moved = x - grid.box_x | y - grid.box_y | width - grid.box_width | height - grid.box_height
    if error or not moved:
        return error
    # A tile that is out of reach of all but the cells of both boxes goes on as it was.
    across, down = max(grid.reach_across, 1), max(grid.reach_down, 1)
    left, top = max(x, grid.box_x) + across, max(y, grid.box_y) + down
    right = min(x + width, grid.box_x + grid.box_width) - across
    bottom = min(y + height, grid.box_y + grid.box_height) - down
    grid.box_moves += 1
    grid.box_x, grid.box_y, grid.box_width, grid.box_height = x, y, width, height
    grid.boxed, grid.stepped_count, grid.listed_count = +boxed, 0, 0
    if boxed and width * height:
        _list_tiles(grid)
    for place in range(listed_count(grid)):
        tile = grid.tiles[listed_tile(grid, place)]
        beyond = right - tile.x - tile.width | bottom - tile.y - tile.height
        if (tile.x - left | tile.y - top | beyond) < 0:
            wake_tile(grid, listed_tile(grid, place))
            tile.box_move = grid.box_moves
    return 0


def _list_tiles(grid: Grid) -> None:
    columns, rows = grid.tile_columns, grid.tile_rows
    x, y, count = grid.box_x - grid.pane_x, grid.box_y - grid.pane_y, 0
    left, top = min(x // grid.tile_width, columns - 1), min(y // grid.tile_height, rows - 1)
    right = min((x + grid.box_width - 1) // grid.tile_width, columns - 1)
    bottom = min((y + grid.box_height - 1) // grid.tile_height, rows - 1)
    for row in range(top, bottom + 1):
        for column in range(left, right + 1):
            grid.listed[count], count = row * columns + column, count + 1
    grid.stepped_count = count
    for row in range(top - 1, min(bottom + 2, top - 1 + rows)):
        for column in range(left - 1, min(right + 2, left - 1 + columns)):
            if not (top <= row % rows <= bottom and left <= column % columns <= right):
                index = row % rows * columns + column % columns
                grid.listed[count], count = index, count + 1
                grid.tiles[index].pushing = 0  # or a chain would make it due
    grid.listed_count = count


@export
def resting(world: World) -> int:
    """Whether another step, of the same box as the last, could change nothing."""
    grid = world.grid
    if not grid.run_count:
        return 1
    if grid.squares and not grid.boxed:  # no step has looked at these cells
        return 0
    for place in range(stepped_count(grid)):
        index = listed_tile(grid, place)
        if grid.until[index] >= grid.clock or (grid.blinks and _blinks(grid, grid.tiles[index])):
            return 0
    return 1


def _blinks(grid: Grid, tile: Tile) -> bool:
    """Whether the two buffers of a tile of bits differ."""
    for bit in range(grid.slices):
        now, before = Words(grid.jobs.planes[2 * bit]), Words(grid.jobs.planes[2 * bit + 1])
        for row in range(tile.height):
            for column in range(0, tile.width, 64):
                at = tile.at + row * grid.stride + column >> 6
                if (now[at] ^ before[at]) & shift_right(-1, max(column + 64 - tile.width, 0)):
                    return True
    return False
