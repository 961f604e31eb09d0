"""Cuts the cells of a set into numbered pieces, tile by tile, and lists the pieces that touch.

A *piece* is a connected part of one region within one tile. Each run of cells in a row takes the
number of a piece that it touches, to its left or above, or else starts a new one. Any other
piece that it touches makes a *link*. Cells belong together if they have the same *key*.
"""

from rulec.kernels.tiles.lanes import first_lanes
from rulec.kernels.tiles.layout import Grid, Job, Tile
from rulec.kir.language import (
    Bytes,
    Ints32,
    Longs,
    Record,
    any_lane,
    bit_lanes,
    i32,
    inline,
    lane_bits,
    lanes,
    load,
    outline,
    shift_right,
    store,
    trailing_zeros,
    where,
)

SPARE_PIECES = 8  # for each tile, beyond one for each cell. They also stagger the cache sets
_EAST, _SOUTH = 5, 7  # among a tile's links


class Patch(Record):
    """What one tile holds of a set."""

    version: int  # the reading of `Labels.clock` when it was cut into pieces, or 0
    box_move: int  # the tile's, at that time
    first: int  # the number of its first piece, and the place of its first link
    stop: int  # after its last piece
    inner_stop: int  # after the links within it. Those to the east and the south follow
    link_stop: int
    sewn: int  # the clock's reading when those were found
    sides: int  # a bit for each neighbouring tile that a member is within reach of
    listed: int  # the clock's reading when it was last put in `Labels.queue`


class Labels(Record):
    """Every value over one set shares these, in all passes."""

    keys: int  # a plane
    pieces: int  # a plane, which is 0 outside the set
    outsider: int  # the key of the cells outside the set, or -1
    hexagonal: int
    clock: int
    patches: Patch
    links: Longs  # each has two pieces, of 32 bits
    # Room to work in.
    queue: Ints32
    parents: Ints32
    sums: Longs


@outline
def cut(job: Job, labels: Labels, index: int) -> None:
    grid, stride, outsider = job.grid, job.stride, labels.outsider
    tile, patch = grid.tiles[index], labels.patches[index]
    keys, pieces = Bytes(job.planes[labels.keys]), Ints32(job.planes[labels.pieces])
    labels.clock += 1
    patch.version, patch.sides, patch.box_move = labels.clock, 0, tile.box_move
    patch.first = tile.at + tile.at % stride * (tile.height - 1) + SPARE_PIECES * index + 1
    patch.stop = patch.inner_stop = patch.first
    width = tile.width
    for row in range(tile.height):
        west, east = width, -1  # the outermost members
        for column in range(0, width, lanes()):
            at = tile.at + row * stride + column
            cells = load(keys + at)
            members = first_lanes(width - column)
            if outsider >= 0:
                members &= cells != outsider
            if any_lane(members):
                bits = lane_bits(members)
                _number_runs(labels, patch, keys + at, pieces + at, stride, bits, row, column)
                west, east = min(west, column + trailing_zeros(bits)), column
            else:
                store(pieces + at, i32(0))
        if east >= 0:
            patch.sides |= _sides(grid, tile, pieces + (tile.at + row * stride), row, west, east)


@inline
def _number_runs(
    labels: Labels,
    patch: Patch,
    keys: Bytes,
    pieces: Ints32,
    stride: int,
    members: int,
    row: int,
    column: int,
) -> None:
    """In one vector of cells. Each of the masks here has a bit for each cell."""
    cells, in_tile = load(keys), where(column > 0, members, members & ~1)
    left, above, slanted = lane_bits(cells == load(keys - 1)) & in_tile, 0, 0
    if row:
        above = lane_bits(cells == load(keys - stride)) & members
        corner = lane_bits(cells == load(keys - stride - 1)) & in_tile
        slanted = corner & ~left & ~above if labels.hexagonal else 0
        above &= ~(left & corner)  # the cell to the left has that contact already
    numbers, going_on, led = i32(0), left & ~1, left & 1 | slanted
    while led:
        start, led = led & -led, led & led - 1
        run = _runs_from(start, going_on)
        piece = pieces[-1] if left & start else pieces[trailing_zeros(start) - stride - 1]
        numbers, members = where(bit_lanes(run), piece, numbers), members ^ run
    while above:  # all the runs that touch one piece are taken at once
        piece = pieces[trailing_zeros(above) - stride]
        contacts = above & lane_bits(load(pieces - stride) == piece)
        above, clashes = above ^ contacts, contacts & ~members & lane_bits(numbers != piece)
        while clashes:
            store(pieces, numbers)
            other = pieces[trailing_zeros(clashes)]
            labels.links[patch.inner_stop] = piece << 32 | other
            patch.inner_stop += 1
            clashes &= lane_bits(numbers != other)
        runs = _runs_from(_starts_of(contacts & members, going_on), going_on)
        numbers, members = where(bit_lanes(runs), piece, numbers), members ^ runs
    while members:
        run = _runs_from(members & -members, going_on)
        numbers, members = where(bit_lanes(run), patch.stop, numbers), members ^ run
        patch.stop += 1
    store(pieces, numbers)


@inline
def _runs_from(starts: int, going_on: int) -> int:
    """A carry ripples along each run. `going_on` has the cells of runs that are not their first."""
    return starts | going_on & ~(going_on + (starts << 1))


@inline
def _starts_of(cells: int, going_on: int) -> int:
    """The first cell of each run that holds one of these."""
    joined = shift_right(going_on, 1)
    for step in range(6):
        cells |= joined & shift_right(cells, 1 << step)
        joined &= shift_right(joined, 1 << step)
    return cells & ~going_on


@inline
def _sides(grid: Grid, tile: Tile, pieces: Ints32, row: int, west: int, east: int) -> int:
    """For one row. `east` is the start of the last vector with a member."""
    across, down = max(grid.reach_across, 1), max(grid.reach_down, 1)
    sides = 16 | where(row < down, 2, 0) | where(row >= tile.height - down, 128, 0)
    beyond = first_lanes(max(tile.width - across - east, 0))
    is_east = any_lane((load(pieces + east) != 0) & ~beyond)
    return sides | where(west < across, sides >> 1, 0) | where(is_east, sides << 1, 0)


@outline
def sew(job: Job, labels: Labels, index: int) -> None:
    """Find a tile's links to the east and the south, unless they are known."""
    grid, patch, latest = job.grid, labels.patches[index], 0
    tile, links = grid.tiles[index], grid.links + 9 * index
    for side in range(4, 9):
        latest = max(latest, labels.patches[links[side]].version if links[side] >= 0 else 0)
    if latest <= patch.sewn:
        return
    patch.sewn, patch.link_stop = labels.clock, patch.inner_stop
    for row in range(tile.height if patch.sides >> _EAST & 1 else 0):
        if not _link(job, labels, index, tile.width - 1, row, 1, 0) and labels.hexagonal:
            _link(job, labels, index, tile.width - 1, row, 1, 1)
    for column in range(tile.width if patch.sides >> _SOUTH & 1 else 0):
        is_linked = _link(job, labels, index, column, tile.height - 1, 0, 1)
        if labels.hexagonal and not is_linked and column < tile.width - 1:
            _link(job, labels, index, column, tile.height - 1, 1, 1)


@inline
def _link(job: Job, labels: Labels, index: int, column: int, row: int, dx: int, dy: int) -> bool:
    """Whether a cell at the edge of a tile belongs with one in the next. If so, they are linked."""
    grid, patch = job.grid, labels.patches[index]
    tile = grid.tiles[index]
    across, down = +(column + dx == tile.width), +(row + dy == tile.height)
    neighbour = grid.links[9 * index + 4 + across + 3 * down]
    if neighbour < 0:
        return False
    keys, pieces = Bytes(job.planes[labels.keys]), Ints32(job.planes[labels.pieces])
    here = tile.at + row * job.stride + column
    there = grid.tiles[neighbour].at + (1 - down) * (row + dy) * job.stride
    there += (1 - across) * (column + dx)
    if keys[here] != keys[there] or not pieces[here]:
        return False
    link = pieces[here] << 32 | pieces[there]
    if patch.link_stop == patch.inner_stop or labels.links[patch.link_stop - 1] != link:
        labels.links[patch.link_stop] = link
        patch.link_stop += 1
    return True
