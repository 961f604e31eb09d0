"""Settles long chains of moves as bits, 64 cells at a time, before any is followed link by link.

What is known of a cell floods back along the moves that aim at it. That leaves only the rings, and
whatever leads into one. It is for a finite world, whose moves all go to one of the eight nearest
cells. The plane `waiting` lends the memory.
"""

from rulec.kernels.tiles.chains import Moves
from rulec.kernels.tiles.lanes import first_lanes
from rulec.kernels.tiles.layout import OPEN, STAYS, UNKNOWN, Job, Strip
from rulec.kir.language import (
    Bytes,
    Record,
    Words,
    bit_lanes,
    export,
    fill_bytes,
    inline,
    lane_bits,
    lanes,
    load,
    popcount,
    shift_right,
    store,
    where,
)

FLOODED = 5  # flooding repays while one cell in so many has an unsettled move


class Word(Record):
    """A bit for each of 64 cells in a row."""

    pending: int  # its move is not settled
    open: int  # a mover may enter it
    fresh: int  # it is settled, and those that aim at it have yet to hear
    admitted: int  # its target admits it
    # It is pending, and this is its move. They are in the order of `SIDES`.
    north_west: int
    north: int
    north_east: int
    west: int
    here: int
    east: int
    south_west: int
    south: int
    south_east: int


_FIRST_MOVE = 4  # among those fields


@export
def flood(job: Job) -> None:
    grid, unknown = job.grid, 0
    for index in range(grid.strip_count):
        unknown += grid.strips[index].unknown
    if unknown * FLOODED < grid.due_cells or grid.pane_width < 64 or grid.tile_width % 64:
        return
    for index in range(grid.strip_count):
        _pack(job, grid.strips[index])
    upwards, news = True, True
    while news:
        news = False
        for index in range(grid.strip_count):
            strip = grid.strips[grid.strip_count - 1 - index if upwards else index]
            for row in range(strip.height):
                y = strip.y + (strip.height - 1 - row if upwards else row)
                news |= _spread_row(job, strip, y)
        upwards = not upwards
    for index in range(grid.strip_count):
        _unpack(job, grid.strips[index])


@inline
def _row(job: Job, y: int) -> Word:
    grid, words = job.grid, Word(job.planes[Moves(job.table).waiting])
    return words[(y - grid.pane_y) * (grid.pane_width + 63 >> 6) - (grid.pane_x >> 6)]


def _pack(job: Job, strip: Strip) -> None:
    moves, offsets, stride = Moves(job.table), Words(Moves(job.table)[1]), job.stride
    count, admits = moves.count, moves.admits
    for row in range(strip.height):
        words, at = _row(job, strip.y + row)[strip.x >> 6], strip.at + row * stride
        status, code = Bytes(job.planes[moves.status]) + at, Bytes(job.planes[moves.code]) + at
        pick = Bytes(job.planes[moves.pick]) + at if admits else code
        for column in range(0, strip.width, lanes()):
            word, place = words[column >> 6], column & 63
            if not place:
                fill_bytes(word, 0, 8 * (_FIRST_MOVE + 9))
            within, found = first_lanes(strip.width - column), load(status + column)
            pending = lane_bits(within & (found == UNKNOWN)) << place
            word.open |= lane_bits(within & (found == OPEN)) << place
            word.fresh |= lane_bits(within & (found != UNKNOWN)) << place
            word.pending |= pending
            for move in range(count if pending else 0):
                dx, dy = offsets[2 * move], offsets[2 * move + 1]
                aims = lane_bits(load(code + column) == move + 1) << place & pending
                Words(word)[_FIRST_MOVE + 3 * dy + dx + 4] |= aims
                picked = load(pick + column + (dy * stride + dx) * admits) == move + 1
                word.admitted |= lane_bits(picked) << place & aims


def _spread_row(job: Job, strip: Strip, y: int) -> bool:
    """Against the moves to the east, and then against those to the west."""
    words, first, last = _row(job, y), strip.x >> 6, strip.x + strip.width - 1 >> 6
    news = False
    for column in range(last, first - 1, -1):
        if words[column].fresh:
            news = True
            _spread(job, words[column], column, y)
    for column in range(first, last + 1 if news else 0):
        if words[column].fresh:
            _spread(job, words[column], column, y)
    return news


@inline
def _along(seeds: int, east: int, west: int) -> int:
    """The seeds, and the cells from which an unbroken line of those moves leads to one."""
    for doubling in range(6):
        step = 1 << doubling
        seeds |= shift_right(seeds, step) & east
        east &= shift_right(east, step)
    return seeds | (west + (seeds << 1 & west) ^ west) & west


@inline
def _spread(job: Job, word: Word, column: int, y: int) -> None:
    grid, moves, offsets = job.grid, Moves(job.table), Words(Moves(job.table)[1])
    east, west = word.east & word.pending, word.west & word.pending
    settled = _along(word.fresh, east, west)
    opened = _along(word.fresh & word.open, east & word.admitted, west & word.admitted)
    word.pending, word.open, word.fresh = word.pending & ~settled, word.open | opened, 0
    first, last = grid.pane_x >> 6, grid.pane_x + grid.pane_width - 1 >> 6
    end, top, height = grid.pane_width - 1 & 63, grid.pane_y, grid.pane_height
    for move in range(moves.count):
        dx, dy = offsets[2 * move], offsets[2 * move + 1]
        row = y - dy + where(y - dy < top, height, where(y - dy < top + height, 0, -height))
        movers, side = _row(job, row), 3 * dy + dx + 4
        if dy:
            up, down = dx < 0, dx > 0
            _tell(
                movers[column],
                side,
                shift_right(settled << up, down),
                shift_right(opened << up, down),
            )
        # One of the movers is in the next word, which may be round the torus.
        if dx > 0 and settled & 1:
            place = 63 if column > first else end
            before = movers[column - 1 if column > first else last]
            _tell(before, side, 1 << place, (opened & 1) << place)
        place = 63 if column < last else end
        if dx < 0 and settled >> place & 1:
            _tell(movers[column + 1 if column < last else first], side, 1, opened >> place & 1)


@inline
def _tell(word: Word, side: int, settled: int, opened: int) -> None:
    """The bits are at the cells that would aim at a settled one, and at an open one."""
    movers = Words(word)[_FIRST_MOVE + side] & word.pending
    word.open |= movers & opened & word.admitted
    word.fresh |= movers & settled
    word.pending &= ~(movers & settled)


def _unpack(job: Job, strip: Strip) -> None:
    left = 0
    for row in range(strip.height if strip.unknown else 0):
        words = _row(job, strip.y + row)[strip.x >> 6]
        status = Bytes(job.planes[Moves(job.table).status]) + strip.at + row * job.stride
        for column in range(0, strip.width, lanes()):
            word, place, found = words[column >> 6], column & 63, load(status + column)
            verdict = where(bit_lanes(word.open >> place), OPEN, STAYS)
            settled = (found == UNKNOWN) & ~bit_lanes(word.pending >> place)
            store(
                status + column, where(settled & first_lanes(strip.width - column), verdict, found)
            )
            left += popcount(word.pending) if not place else 0
    strip.unknown = left
