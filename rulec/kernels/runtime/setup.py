"""Making a world of a segment, and laying out its grids: their memory, tiles and walls."""

from rulec.ir import MAX_CELLS
from rulec.kernels.runtime.memory import allocate, release
from rulec.kernels.runtime.particles import give_starts
from rulec.kernels.runtime.records import NO_MEMORY, ROOT, SIDE, TOO_LARGE, TOO_SMALL, Header, World
from rulec.kernels.runtime.waking import wake_tile
from rulec.kernels.runtime.walls import build_walls
from rulec.kernels.tiles.labels import SPARE_PIECES
from rulec.kernels.tiles.layout import WALL, Grid, Room
from rulec.kir.language import Words, address, call, copy_bytes, export, fill_bytes, outline, where

_SLACK = 256  # bytes round each room, for vectors that overhang it
_PAGE = 4096
_STAGGER = 576  # keeps the same cell of different planes in different cache sets
_NEVER = -1 << 62


@export
def create(
    segment: Header, kernels: Words, width: int, height: int, seed: int, result: Words
) -> int:
    """An empty world. The infinite plane is left for its host to lay out."""
    if min(width, height) < 1:
        return TOO_SMALL
    if width * height > MAX_CELLS:
        return TOO_LARGE
    world = World(load_segment(segment, kernels))
    if not address(world):
        return NO_MEMORY
    grid = world.grid
    grid.width, grid.height, world.seed = width, height, seed
    call(world.work_out, world)
    if world.make_squares and width * height > world.most_whole and min(width, height) >= SIDE:
        grid.squares = call(world.make_squares, world)
    elif not grid.infinite:
        grid.pane_width, grid.pane_height = width, height
        if not lay_out(world, grid):
            give_starts(world, grid, True)
    if not grid.infinite | grid.squares | grid.memory:
        release(world.release, address(world) - 8 * ROOT)
        return NO_MEMORY
    result[0] = address(world)
    return 0


@export
def load_segment(segment: Header, kernels: Words) -> int:
    """The address of the first record of a copy that is ready for use, or 0.

    `kernels` has the address of each that the segment names. The first is the host's `allocate`.
    """
    start = allocate(kernels[0], 8 * segment.size)
    if not start:
        return 0
    words, places = Words(start), Words(segment) + segment.size
    copy_bytes(words, Words(segment), 8 * segment.size)
    for n in range(segment.pointers + segment.kernels):
        word = words[places[n]]
        words[places[n]] = word + start if n < segment.pointers else kernels[word]
    return start + 8 * ROOT


@outline
def _size_of(grid: Grid, room: Room) -> int:
    cells = grid.plane_rows * grid.stride * room.bits_a_cell >> 3
    size = cells + _SLACK + _PAGE - 1 & -_PAGE if cells else _SLACK
    size += room.bytes + room.bytes_a_tile * grid.tile_rows * grid.tile_columns
    size += (room.bytes_a_column + room.bytes_a_tile_row * grid.tile_rows) * grid.stride
    return size + where(cells > 0, _STAGGER, 63) & -64


@export
def make_rooms(world: World, grid: Grid) -> int:
    """For the grid's `stride`, `plane_rows` and numbers of tiles."""
    # A bit-sliced stage reads, and ignores, a few rows above the first as it warms up.
    room, first = grid.rooms, grid.stride + _SLACK & -64
    end, tiles = first, grid.tile_rows * grid.tile_columns
    while address(room.place):
        end, room = end + _size_of(grid, room), room[1]
    fits = grid.plane_rows * grid.stride + SPARE_PIECES * tiles < 1 << 31 or not grid.has_regions
    start = allocate(world.allocate, end) if fits else 0
    if not start:
        return NO_MEMORY
    grid.memory, grid.world, room, end = start, address(world), grid.rooms, start + first
    while address(room.place):
        room.place[0] = end
        end, room = end + _size_of(grid, room), room[1]
    for thread in range(grid.job_count):
        grid.jobs[thread].stride = grid.stride
    for stamp in range(tiles * grid.stamp_count):
        grid.stamps[stamp] = _NEVER
    return 0


@export
def lay_out(world: World, grid: Grid) -> int:
    """A finite grid for its pane, with every tile awake and nothing in its cells.

    A grid that has memory already keeps it, so its pane may only have moved.
    """
    width, height, shift = grid.pane_width, grid.pane_height, where(grid.slices > 0, 3, 0)
    grid.width, grid.height = world.grid.width, world.grid.height
    grid.boxed, grid.box_x, grid.box_y, grid.box_moves = 0, 0, 0, grid.box_moves + 1
    grid.box_width, grid.box_height = grid.width, grid.height
    grid.stride = (width + grid.vector - 1 & -grid.vector) + 2 * grid.left
    grid.plane_rows = height + 2 * grid.top
    grid.origin = (grid.top - grid.pane_y) * grid.stride + grid.left - grid.pane_x
    grid.tile_columns = max(width // grid.tile_width, 1)
    grid.tile_rows = max(height // grid.tile_height, 1)
    grid.tile_count = grid.tile_columns * grid.tile_rows
    if grid.memory:
        grid.inside += grid.tiles.x - grid.left
    elif make_rooms(world, grid):
        return NO_MEMORY
    if shift and width % 64:
        grid.fill_halo = grid.fill_ragged_halo
    fill_bytes(grid.inside, 0, grid.stride >> shift)
    grid.inside += grid.left - grid.pane_x >> shift
    first = max(grid.pane_x - grid.left, 0)
    end = min(grid.pane_x + width + grid.left, grid.width)
    fill_bytes(grid.inside + first, 255, end - first >> shift)
    grid.inside[end >> shift] = (1 << end - (end >> shift << shift)) - 1
    for index in range(grid.tile_count):
        _cut(grid, index, shift)
        wake_tile(grid, index)
    for plane in range(grid.plane_count):
        if grid.jobs.planes[plane] and grid.walls[plane] | grid.end_walls[plane]:
            build_walls(grid, plane)
    return 0


def _cut(grid: Grid, index: int, shift: int) -> None:
    columns, rows, tile = grid.tile_columns, grid.tile_rows, grid.tiles[index]
    column, row = index % columns, index // columns
    x, y = column * grid.tile_width, row * grid.tile_height
    tile.x, tile.y = grid.pane_x + x, grid.pane_y + y
    tile.width = where(column == columns - 1, grid.pane_width - x, grid.tile_width)
    tile.height = where(row == rows - 1, grid.pane_height - y, grid.tile_height)
    tile.at = grid.origin + tile.y * grid.stride + tile.x
    tile.activity, tile.box_move = row * grid.stride + x >> shift, grid.box_moves
    for side in range(9):
        x, y = column + side % 3 - 1, row + side // 3 - 1
        walled = (x % columns != x) & (grid.wraps_across == 0)
        walled |= (y % rows != y) & (grid.wraps_down == 0)
        grid.links[9 * index + side] = where(walled, WALL, y % rows * columns + x % columns)
