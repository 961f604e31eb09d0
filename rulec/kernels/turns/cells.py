"""Turns write in place, so they see to the halos, the marks and the tiles themselves."""

from rulec.kernels.runtime.waking import tile_at
from rulec.kernels.tiles.layout import CHANGED, UNEVEN, Grid, Job, Run
from rulec.kernels.tiles.loops import note_change
from rulec.kir.language import Bytes, address, call, export, outline, where

# What a turn has done. It is `STIRRED` if it has only moved marks, and `ALTERED` has that bit too.
STIRRED, ALTERED = 1, 3
COST = 32  # of a turn, in the cell updates of a budget


@export
def prepare(job: Job) -> None:
    """Decide whether the run has anything to do, and make the planes ready. See `Progress.turns`.

    The table has the number of the plane of marks or -1, and whether surveys are to wake the pass.
    """
    grid, strip = job.grid, job.band
    run = grid.runs[job.place]
    is_due = grid.due_count > 0 or run.progress.restless != 0
    run.progress.turns = grid.width * grid.height * is_due
    if job.table[0] >= 0:
        _drop_old_marks(job, Bytes(job.planes[job.table[0]]))
    for index in range(grid.tile_count * job.table[1]):
        grid.tiles[index].listening |= 1 << run.number
    strip.at, strip.x, strip.y = grid.origin, 0, 0
    strip.width, strip.height, step = grid.width, grid.height, grid.steps[run.last_step]
    for number in range(step.halo_count * is_due):
        call(grid.fill_halo, job, strip, step.halos[number])


def _drop_old_marks(job: Job, marks: Bytes) -> None:
    grid = job.grid
    for index in range(grid.tile_count):
        tile = grid.tiles[index]
        if tile.marks & ~job.marked:
            for row in range(tile.at, tile.at + tile.height * job.stride, job.stride):
                for at in range(row, row + tile.width):
                    marks[at] &= job.marked
            tile.marks &= job.marked
            tile.uneven |= grid.marks_bit & grid.flipped
            grid.flags[index] |= UNEVEN


@outline
def copy_to_halos(job: Job, x: int, y: int) -> None:
    """A cell has been written. Copy it to wherever it is read as lying beyond an edge."""
    grid = job.grid
    step = grid.steps[grid.runs[job.place].last_step]
    for number in range(step.halo_count):
        halo = step.halos[number]
        size, extends = grid.depths[halo.plane] >> 3, 0
        if address(grid.extends):
            extends = grid.extends[halo.plane]
        left, right, across = _copies(x, grid.width, halo.across, grid.wraps_across, extends & 1)
        top, bottom, down = _copies(y, grid.height, halo.down, grid.wraps_down, extends & 2)
        origin = Bytes(job.planes[halo.plane]) + grid.origin * size
        cell = origin + (y * job.stride + x) * size
        for row in range(top, bottom, down):
            for column in range(left, right, across):
                for byte in range(size):
                    origin[(row * job.stride + column) * size + byte] = cell[byte]


def _copies(place: int, side: int, halo: int, wraps: int, extends: int) -> tuple[int, int, int]:
    """Along one axis, the range of the places that read as this one."""
    if wraps:
        first = place
        while first - side >= -halo:
            first -= side
        return first, side + halo, side
    beyond = where(extends != 0, halo, 0)
    return place - beyond * (place == 0), place + 1 + beyond * (place == side - 1), 1


@outline
def note_turns(job: Job, news: int, x: int, y: int, width: int, height: int) -> None:
    """Turns at the cells of this box have done something, so wake all that they can affect."""
    grid = job.grid
    run, columns, rows = grid.runs[job.place], grid.tile_columns, grid.tile_rows
    if news == ALTERED:
        note_change(run.loop)
    across, down = 2 * grid.reach_across, 2 * grid.reach_down  # to a target, and on from there
    left = tile_at(x - across, grid.width, grid.tile_width, columns)
    right = tile_at(x + width - 1 + across, grid.width, grid.tile_width, columns)
    top = tile_at(y - down, grid.height, grid.tile_height, rows)
    bottom = tile_at(y + height - 1 + down, grid.height, grid.tile_height, rows)
    for row in range(top, min(bottom + 1, top + rows)):
        for column in range(left, min(right + 1, left + columns)):
            _stamp(grid, run, row % rows * columns + column % columns)


def _stamp(grid: Grid, run: Run, index: int) -> None:
    tile, stamp = grid.tiles[index], grid.stamps + (grid.stamp_count * index + CHANGED)
    stamp[0], grid.until[index] = max(stamp[0], grid.tick), grid.clock + grid.vigil
    tile.uneven, tile.marks = grid.flipped, tile.marks | run.marked | run.marks
    grid.flags[index] |= UNEVEN


def note_rest(job: Job, is_restless: bool) -> None:
    """A restless pass may change something next time, so one tile keeps the world awake for it."""
    grid = job.grid
    grid.runs[job.place].progress.restless = +is_restless
    if is_restless:
        grid.until[0] = grid.clock + 1
