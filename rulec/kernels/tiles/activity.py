"""Decides which tiles have work, so that cost follows what happens.

A tile is *awake* while something within reach has changed, or might have, since every pass
last acted. It is *due* for a run if that was so, of something that the pass reads, since the
same pass last ran. It is *busy* if the run's proposals involve it. Only due tiles propose, and
only busy ones settle.
"""

from rulec.kernels.tiles.boxes import listed_count, listed_tile, stepped_count
from rulec.kernels.tiles.lanes import first_lanes
from rulec.kernels.tiles.layout import (
    ASKED,
    AWAKE,
    DIRTY,
    DUE,
    HOT,
    HOT_AT_BOTTOM,
    HOT_AT_TOP,
    LISTENING,
    MISSING,
    PUSHING,
    RESTLESS,
    RESTLESS_SHIFT,
    UNEVEN,
    Grid,
    Job,
    Run,
    Strip,
    Tile,
)
from rulec.kir.language import (
    Bytes,
    fill_bytes,
    inline,
    lanes,
    load,
    or_lanes,
    outline,
    trailing_zeros,
    u8,
    where,
)


@inline
def acts(job: Job, run: Run) -> bool:
    return run.period == 1 or job.generation % run.period == run.phase


def list_due(job: Job, run: Run) -> int:
    """Make strips of the tiles that are due. The result is how many are awake."""
    grid = job.grid
    flags, until, stack, stamps = grid.flags, grid.until, grid.stack, grid.stamps
    clock, since, slots = grid.clock, grid.tick - run.lookback, grid.stamp_count
    awake, due, stepped, is_acting = 0, 0, stepped_count(grid), acts(job, run)
    for place in range(listed_count(grid)):
        index = listed_tile(grid, place)
        found = flags[index] & (DIRTY | UNEVEN)
        if until[index] >= clock and place < stepped:
            found, awake = found | AWAKE, awake + 1
            watches = run.watches
            while watches[0] >= 0 and stamps[slots * index + watches[0]] < since:
                watches += 1
            if is_acting and (watches[0] >= 0 or grid.coarse):
                found, stack[due], due = found | DUE, index, due + 1
        else:
            grid.dozed += flags[index] & AWAKE
        flags[index] = found
    if run.upstream and due < stepped:
        _wake_chains(grid, run, due)
    grid.strip_count = grid.due_cells = grid.idle_count = due = 0
    for place in range(listed_count(grid)):
        index = listed_tile(grid, place)
        if flags[index] & DUE:
            flags[index] |= DIRTY
            stack[due], due = index, due + 1
            _enlist(grid, index)
        elif flags[index]:
            _leave_idle(grid, index, run)
            if flags[index] & DIRTY and run.last_step > run.first_step and _beside_due(grid, index):
                _clear(job, index)
    grid.due_count = due
    return awake


def list_busy(grid: Grid, run: Run) -> None:
    """Make strips of the due tiles that are busy."""
    grid.strip_count = grid.due_cells = 0
    for place in range(grid.due_count):
        index = grid.stack[place]
        if grid.stamps[grid.stamp_count * index + ASKED] == grid.tick:
            _enlist(grid, index)
        else:
            _leave_idle(grid, index, run)


def _wake_chains(grid: Grid, run: Run, stacked: int) -> None:
    """A gap runs back along a whole chain at once, so whatever pushes on a due tile is due."""
    while stacked:
        stacked -= 1
        links = grid.links + 9 * grid.stack[stacked]
        sides = run.upstream
        while sides:
            index = links[trailing_zeros(sides)]
            sides &= sides - 1
            if index < 0 or grid.flags[index] & DUE:
                continue
            if grid.tiles[index].pushing >> run.number & 1:
                grid.flags[index] |= DUE
                grid.stack[stacked] = index
                stacked += 1


@outline
def _enlist(grid: Grid, index: int) -> None:
    """Tiles side by side make one strip."""
    tile, strip = grid.tiles[index], grid.strips[max(grid.strip_count - 1, 0)]
    if grid.strip_count == 0 or tile.at != strip.at + strip.width:
        strip = grid.strips[grid.strip_count]
        strip.at, strip.x, strip.y, strip.height = tile.at, tile.x, tile.y, tile.height
        strip.activity, strip.tile, strip.tiles, strip.width = (
            grid.activity + tile.activity,
            index,
            0,
            0,
        )
        grid.strip_count += 1
    strip.width += tile.width
    strip.tiles += 1
    grid.due_cells += tile.width * tile.height


def _leave_idle(grid: Grid, index: int, run: Run) -> None:
    """No stage writes its spare buffers, so they may have to be brought up to date."""
    if grid.flags[index] & UNEVEN and run.flipped:
        grid.idle[grid.idle_count] = index
        grid.idle_count += 1


def _beside_due(grid: Grid, index: int) -> int:
    found = 0
    for side in range(9 * index, 9 * index + 9):
        found |= grid.flags[grid.links[side]] & DUE if grid.links[side] >= 0 else 0
    return found


def _clear(job: Job, index: int) -> None:
    """Its neighbours must find that it proposes nothing and admits nothing."""
    grid = job.grid
    grid.flags[index] &= ~DIRTY
    tile, planes = grid.tiles[index], grid.cleared
    while planes[0] >= 0:
        size = grid.depths[planes[0]] >> 3
        for row in range(tile.height):
            start = Bytes(job.planes[planes[0]]) + (tile.at + row * job.stride) * size
            fill_bytes(start, 0, tile.width * size)
        planes += 1


@outline
def _reports(activity: Bytes, start: int, stop: int) -> int:
    """All that the stages reported for these columns."""
    seen = u8(0)
    while start < stop:
        seen |= where(first_lanes(stop - start), load(activity + start), 0)
        start += lanes()
    return or_lanes(seen)


def _sides(report: int) -> int:
    """The report of one edge as links in the left-hand column of the nine."""
    return (report & HOT) << 3 | (report & HOT_AT_TOP) >> 1 | (report & HOT_AT_BOTTOM) << 4


@outline
def absorb_activity(grid: Grid, run: Run, strip: Strip, proposed: int, hot_means: int) -> None:
    """Stamp every tile within reach of a hot cell, as changed or as ASKED, or of a restless one."""
    shift, reach = _activity_shift(grid), grid.reach_across
    for index in range(strip.tile, strip.tile + strip.tiles):
        tile = grid.tiles[index]
        activity, width = grid.activity + tile.activity, -(-tile.width >> shift)
        report = _reports(activity, 0, width)
        if proposed:
            bit = 1 << run.number
            tile.pushing = tile.pushing & ~bit | where(report & PUSHING != 0, bit, 0)
            tile.listening = tile.listening & ~bit | where(report & LISTENING != 0, bit, 0)
        if hot_means != ASKED:
            _note_buffers(grid, index, run, report & HOT)
        if report & ~LISTENING:
            left = _reports(activity, 0, min(-(-reach >> shift), width))
            right = _reports(activity, max(tile.width - reach, 0) >> shift, width)
            for kind in range(2):
                sides = _sides(left) | _sides(report) << 1 | _sides(right) << 2
                _stamp(grid, tile, index, sides, RESTLESS + run.number if kind else hot_means)
                left, right = left >> RESTLESS_SHIFT, right >> RESTLESS_SHIFT
                report >>= RESTLESS_SHIFT


def forget_activity(grid: Grid, strip: Strip) -> None:
    fill_bytes(strip.activity, 0, -(-strip.width >> _activity_shift(grid)))


def _activity_shift(grid: Grid) -> int:
    """A byte of bit planes reports for eight cells."""
    return 3 if grid.depths[0] == 1 else 0


def _note_buffers(grid: Grid, index: int, run: Run, changed: int) -> None:
    """A run that changes nothing leaves both buffers alike, unless it drops old marks."""
    tile = grid.tiles[index]
    changed |= grid.coarse  # there, a cell may change and not be hot
    tile.uneven = tile.uneven | run.flipped if changed else tile.uneven & ~run.flipped
    if run.flipped & grid.marks_bit:
        tile.uneven |= grid.marks_bit if tile.marks & ~run.marked else 0
        tile.marks = run.marked | run.marks if changed else tile.marks & run.marked
    grid.flags[index] |= UNEVEN if tile.uneven | tile.marks else 0


def _stamp(grid: Grid, tile: Tile, index: int, sides: int, slot: int) -> None:
    while sides:
        neighbour = grid.links[9 * index + trailing_zeros(sides)]
        if neighbour >= 0:
            stamp = grid.stamps + (grid.stamp_count * neighbour + slot)
            stamp[0] = max(stamp[0], grid.tick)
            if slot != ASKED:
                grid.until[neighbour] = grid.clock + grid.vigil
        elif neighbour == MISSING and slot != ASKED:
            tile.wants |= sides & -sides
            grid.starved = 1
        sides &= sides - 1
