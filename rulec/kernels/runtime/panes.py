"""Moving the pane of a large world to where it is needed. See `squares`."""

from rulec.kernels.runtime.memory import allocate, index_of, place_of, release
from rulec.kernels.runtime.particles import store_bits
from rulec.kernels.runtime.records import LAYER, NO_MEMORY, SIDE, Squares, World
from rulec.kernels.runtime.squares import (
    content_plane,
    copy_plane,
    copy_to_world,
    entry_of,
    in_pane,
    release_squares,
)
from rulec.kernels.tiles.layout import Grid
from rulec.kir.language import Bytes, Ints32, Words, address, call, export

_SLACK = 96  # cells that a box may move in any direction before the pane has to follow
_RECORD = 64  # bytes, for the `Squares` itself


@export
def make_squares(world: World) -> int:
    """The address of new `Squares` in which all is empty space, or 0."""
    grid, size = world.grid, 0
    for number in range(-1, world.quantity_count):
        size += SIDE * SIDE * grid.depths[content_plane(world, number)] >> 3
    columns, rows = -(-grid.width // SIDE), -(-grid.height // SIDE)
    start = allocate(world.allocate, _RECORD + size + 8 * (grid.plane_count + columns * rows))
    if not start:
        return 0
    squares = Squares(start)
    squares.blank, squares.size, squares.columns = start + _RECORD, size, columns
    squares.offsets = Words(squares.blank + size)
    squares.table, offset = squares.offsets + grid.plane_count, SIDE * SIDE
    for number in range(world.quantity_count):
        quantity = world.quantities[number]
        squares.offsets[quantity.plane], depth = offset, grid.depths[quantity.plane]
        for _ in range(SIDE * SIDE):
            store_bits(Bytes(squares.blank + offset), depth, quantity.starts[0])
            offset += depth >> 3
    return start


def pane_side(start: int, length: int, margin: int, side: int, wraps: int) -> tuple[int, int]:
    """Where a pane starts along one axis, and its length, which is the same for most starts."""
    first = max(start - margin & -SIDE, 0)
    size = min(length + 2 * margin + 2 * SIDE - 2 & -SIDE, side - first)
    if wraps and margin and (first < margin or first + size + margin > side):
        return 0, side  # a stage would read across the seam
    return first, size


@export
def hold(world: World, x: int, y: int, width: int, height: int) -> int:
    """Make sure that the pane has the box, and all that can be seen from it."""
    grid = world.grid
    left, top = max(x - grid.left, 0), max(y - grid.top, 0)
    right, bottom = min(x + width + grid.left, grid.width), min(y + height + grid.top, grid.height)
    if not grid.squares or (grid.memory and in_pane(grid, left, top, right - left, bottom - top)):
        return 0
    x, width = pane_side(x, width, grid.left + _SLACK, grid.width, grid.wraps_across)
    y, height = pane_side(y, height, grid.top + _SLACK, grid.height, grid.wraps_down)
    old_width, old_height = grid.pane_width, grid.pane_height
    grid.pane_width = 0  # so that every cell is looked for in its square
    if copy_to_world(world, grid, grid.pane_x, grid.pane_y, old_width, old_height):
        grid.pane_width = old_width
        return NO_MEMORY
    if width != old_width or height != old_height:
        drop_pane(world)
    _release_memory(world, world.shades)
    is_zero = not grid.memory
    grid.pane_x, grid.pane_y, grid.pane_width, grid.pane_height = x, y, width, height
    if call(world.lay_out, world, grid):
        drop_pane(world)
        return NO_MEMORY
    grid.pane_width = 0
    for number in range(-1, world.quantity_count):
        _load(grid, content_plane(world, number), width, is_zero)
    grid.pane_width = width
    if width == grid.width and height == grid.height:
        release_squares(world, Squares(grid.squares))
        grid.squares = 0
    return 0


def _load(grid: Grid, plane: int, width: int, is_zero: bool) -> None:
    """Memory that `is_zero` stays unused where it would be given zeros."""
    squares, pitch = Squares(grid.squares), grid.stride * grid.depths[plane] >> 3
    skips = is_zero and Words(squares.blank + squares.offsets[plane])[0] == 0
    right, bottom = grid.pane_x + width, grid.pane_y + grid.pane_height
    for y in range(grid.pane_y, bottom, SIDE):
        for x in range(grid.pane_x, right, SIDE):
            if entry_of(grid, x, y)[0] or not skips:
                values = place_of(grid, plane, index_of(grid, x, y))
                across, down = min(right - x, SIDE), min(bottom - y, SIDE)
                copy_plane(grid, plane, x, y, across, down, values, pitch, 0)


def drop_pane(world: World) -> None:
    """Whatever it held that the squares do not is lost."""
    grid = world.grid
    _release_memory(world, grid)
    grid.pane_width = grid.pane_height = grid.tile_count = grid.boxed = 0


def _release_memory(world: World, grid: Grid) -> None:
    if address(grid):
        release(world.release, grid.memory)
        grid.memory = 0


@export
def list_squares(world: World, places: Ints32) -> int:
    """How many squares may hold more than empty space, or -1 if it is best taken as a whole.

    Unless `places` is null, it gets the column and the row of each.
    """
    grid, count = world.grid, 0
    if not grid.squares or grid.width * grid.height <= 4 * world.most_whole:
        return -1
    if _has_old_layers(world):
        return -1
    for y in range(0, grid.height, SIDE):
        for x in range(0, grid.width, SIDE):
            if entry_of(grid, x, y)[0] or in_pane(grid, x, y, 1, 1):
                if address(places):
                    places[2 * count], places[2 * count + 1] = x // SIDE, y // SIDE
                count += 1
    return count


def _has_old_layers(world: World) -> bool:
    """A layer keeps its values when a param gives it another start, in blank squares too."""
    squares = Squares(world.grid.squares)
    for number in range(world.quantity_count):
        quantity = world.quantities[number]
        blank = Words(squares.blank + squares.offsets[quantity.plane])[0]
        unused = 64 - world.grid.depths[quantity.plane]
        if quantity.kind == LAYER and (blank ^ quantity.starts[0]) << unused:
            return True
    return False
