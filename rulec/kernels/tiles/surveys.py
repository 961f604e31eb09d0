"""What regions and totals share: looking again at the tiles that changed, and waking those who ask.

A *survey* works out some totals, or some values over the regions of one set. It runs on one thread
before each run of its pass, and keeps each tile's part from one run to the next. A tile *listens*
if it has a cell whose picture fits a rule that reads a survey.
"""

from rulec.ir import LOWEST
from rulec.kernels.tiles.boxes import listed_count, listed_tile
from rulec.kernels.tiles.layout import RESTLESS, Grid, Job, Run, Step, Survey
from rulec.kernels.tiles.teamwork import map_strip
from rulec.kir.language import (
    Bytes,
    Longs,
    Record,
    Vector,
    Words,
    call,
    inline,
    lane_bits,
    outline,
    store,
    trailing_zeros,
)

ADD, ADD_REALS, LEAST, MOST = range(4)
OWN_TILE, NINE_TILES = 1 << 4, (1 << 9) - 1  # as bits for a tile's links


class Value(Record):
    """One number of a survey. The least is found as the most of the inverted numbers."""

    operator: int
    is_real: int  # if so, LEAST and MOST work on whole numbers that have the reals' order
    answer: Words  # among the pass's numbers: a total, or the address of the pieces' records
    place: int  # of a total, among each tile's words


def take_surveys(job: Job, run: Run, everywhere: int) -> None:
    """A survey comes after those that it reads."""
    job.marked, job.repeat, job.numbers = run.marked, run.repeat, run.numbers
    grid, changed = job.grid, 0
    for number in range(run.survey_count):
        survey, started = run.surveys[number], call(grid.now) if grid.now else 0
        is_new = not survey.tiles[0]  # the plane lays out its memory anew as it grows
        if is_new or everywhere | survey.is_volatile | changed & survey.is_nested:
            survey.since, survey.tiles[0] = 0, 1
        changed |= call(survey.function, job, run, survey)
        survey.since = grid.tick
        if grid.now:
            survey.steps.nanoseconds += call(grid.now) - started


@inline
def words_of(survey: Survey, index: int) -> Longs:
    return Longs(survey.tiles) + (1 + index * survey.words)


@inline
def next_stale(grid: Grid, survey: Survey, first: int) -> int:
    """The place of the next listed tile to look at, or -1. Unless boxed, that is its index.

    A changed tile is awake, and a free one's `until` is -1.
    """
    until, awake = grid.until, grid.clock if survey.since else 0
    for place in range(first, listed_count(grid)):
        index = listed_tile(grid, place)
        if until[index] >= awake:
            stamps, watches = grid.stamps + grid.stamp_count * index, survey.watches
            while watches[0] >= 0 and stamps[watches[0]] < survey.since:
                watches += 1
            if watches[0] >= 0:
                return place
    return -1


@outline
def map_tile(job: Job, step: Step, index: int, table: Longs) -> int:
    tile, strip = job.grid.tiles[index], job.band
    strip.at, strip.x, strip.y, strip.tile = tile.at, tile.x, tile.y, index
    strip.width, strip.height, job.table = tile.width, tile.height, Words(table)
    job.grid.budget -= tile.width * tile.height
    return map_strip(job, step, strip)


@inline
def neutral(value: Value) -> int:
    return LOWEST if value.operator >= LEAST else 0


@inline
def combined(operator: int, one: int, other: int) -> int:
    return max(one, other) if operator >= LEAST else one + other


@inline
def join_to(total: Longs, operator: int, number: int) -> None:
    total[0] = combined(operator, total[0], number)


def raise_to(most: Longs, spare: Bytes, numbers: Vector, among: Vector) -> None:
    """The numbers have 64 bits."""
    left = lane_bits(among & (numbers > most[0]))
    if left:
        store(Longs(spare), numbers)
        best = Longs(spare)[trailing_zeros(left)]
        left &= lane_bits(numbers > best)  # often they are all the same
        while left:
            best, left = max(best, Longs(spare)[trailing_zeros(left)]), left & left - 1
        most[0] = best


@outline
def wake_listeners(grid: Grid, run: Run, index: int, sides: int) -> None:
    """Make these neighbours of a tile due, if any of them listens."""
    links, listening = grid.links + 9 * index, 0
    for side in range(9):
        if sides >> side & 1 and links[side] >= 0:
            listening |= grid.tiles[links[side]].listening >> run.number & 1
    for side in range(9 * listening):
        if sides >> side & 1 and links[side] >= 0:
            stamp = grid.stamps + (grid.stamp_count * links[side] + RESTLESS + run.number)
            stamp[0], grid.until[links[side]] = max(stamp[0], grid.tick), grid.clock + grid.vigil
