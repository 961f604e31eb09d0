"""The course of a generation that has loops or turns, which is known only as it goes.

The first thread calls `begin_run` and `end_run` round each run of such a generation.
"""

from rulec.ir import REPEATS_A_CELL
from rulec.kernels.tiles.activity import acts
from rulec.kernels.tiles.lanes import first_lanes
from rulec.kernels.tiles.layout import Grid, Job, Loop, Run
from rulec.kir.language import (
    Bytes,
    Words,
    address,
    any_lane,
    call,
    copy_bytes,
    export,
    lanes,
    load,
    outline,
)
from rulec.world.draws import LONG_REPEAT_SHIFT

_PATIENCE = 1 << 24  # cell updates past the budget, between asking the host whether to go on


@export
def begin_run(job: Job, run: Run) -> None:
    grid, progress = job.grid, run.progress
    if progress.clock != grid.clock:
        progress.clock, progress.runs = grid.clock, 0
    run.repeat, run.occasion = progress.runs, occasion(run)
    run.lookback = grid.tick - progress.tick + progress.lag


def occasion(run: Run) -> int:
    """As `world.draws.pass_occasion`."""
    repeat = run.progress.runs
    return 64 * run.number + (repeat & 63) + 1 + (repeat >> 6 << LONG_REPEAT_SHIFT)


@export
def end_run(job: Job, run: Run) -> int:
    """The place of the next run."""
    grid, progress, loop, following = job.grid, run.progress, run.loop, job.place + 1
    progress.runs += 1
    if acts(job, run):
        progress.tick = grid.tick
    pairs = grid.steps[run.first_step + max(progress.compares - 1, 0)].table
    if progress.compares and not loop.changed and _compare(job, pairs):
        note_change(loop)
    while address(loop) and (following == loop.again or following == loop.stop):
        if repeats_again(grid, loop):
            grid.late_ticks += job.place + 1 - loop.again if job.place >= loop.again else 0
            return loop.again
        following, loop.repeats, loop.changed = loop.stop, 0, 0
        loop = loop.outer
    return following


def note_change(loop: Loop) -> None:
    while address(loop):
        loop.changed = 1
        loop = loop.outer


def most_repeats(grid: Grid, loop: Loop) -> int:
    return loop.most if loop.most else REPEATS_A_CELL * grid.width * grid.height


def repeats_again(grid: Grid, loop: Loop) -> bool:
    """At the end of a repeat. If there is to be another, the loop is made ready for it."""
    if grid.budget < -_PATIENCE and grid.is_interrupted and not grid.abandoned:
        grid.budget, grid.abandoned = -1, call(grid.is_interrupted)
    is_still = loop.until_still and not loop.changed
    if grid.abandoned or is_still or loop.repeats + 1 >= most_repeats(grid, loop):
        return False
    loop.repeats, loop.changed = loop.repeats + 1, 0
    return True


@export
def remember(job: Job) -> None:
    """Copy the cells that are due. The table has pairs: a plane, and the one for its copy."""
    if not job.grid.runs[job.place].loop.changed:
        _each_row(job, job.table, True)


def _compare(job: Job, pairs: Words) -> bool:
    """Whether the run has left any cell other than it was remembered."""
    return _each_row(job, pairs, False)


@outline
def _each_row(job: Job, pairs: Words, copies: bool) -> bool:
    grid = job.grid
    while pairs[0] >= 0:
        size = grid.depths[pairs[0]] >> 3
        cells, copy = Bytes(job.planes[pairs[0]]), Bytes(job.planes[pairs[1]])
        for index in range(grid.strip_count):
            strip = grid.strips[index]
            for row in range(strip.height):
                start, count = (strip.at + row * job.stride) * size, strip.width * size
                if copies:
                    copy_bytes(copy + start, cells + start, count)
                elif _differ(cells + start, copy + start, count):
                    return True
        pairs += 2
    return False


def _differ(one: Bytes, other: Bytes, count: int) -> bool:
    at = 0
    while at < count and not any_lane(
        (load(one + at) != load(other + at)) & first_lanes(count - at)
    ):
        at += lanes()
    return at < count
