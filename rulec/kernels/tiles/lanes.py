"""Small helpers that generated stages call, each for a vector of cells."""

from rulec.kernels.draws import ranks, scattered_draws
from rulec.kernels.tiles.layout import HOT, HOT_AT_BOTTOM, HOT_AT_TOP, TOUCHED, Job
from rulec.kir.language import (
    Bytes,
    Vector,
    Words,
    i8,
    i64,
    inline,
    lane_bits,
    lane_numbers,
    lanes,
    load,
    lookup,
    lookup_16,
    lookup_32,
    popcount,
    store,
    u8,
    u32,
    where,
)

_POWERS = 0x8040201008040201


def first_lanes(count: int) -> Vector:
    return lane_numbers() < min(count, lanes())


def count_lanes(mask: Vector) -> int:
    return popcount(lane_bits(mask))


def in_run(states: Vector, first: int, last: int) -> Vector:
    return states - first <= last - first


def outside_run(states: Vector, first: int, last: int) -> Vector:
    return states - first > last - first


def among_few(states: Vector, low: int, high: int) -> Vector:
    """Membership, for states below 16: the table has a byte of ones for each member."""
    return i8(lookup(low, high, states)) < 0


def among_32(states: Vector, table: Words) -> Vector:
    return i8(lookup_32(table, states)) < 0


def among_lower(states: Vector, table: Words) -> Vector:
    """Membership in a set of states below 128: bit s >> 4 of the table's byte s & 15."""
    return lookup_16(table, states & 15) & lookup(_POWERS, 0, states >> 4) != 0


def among_upper(states: Vector, table: Words) -> Vector:
    return among_lower(states ^ 128, table)


def inside_at(inside: Bytes, x: int) -> Vector:
    return i8(load(inside + x)) < 0


@inline
def hot_bits_of_row(row: int, rows: int, reach: int) -> int:
    return HOT | where(row < reach, HOT_AT_TOP, 0) | where(row >= rows - reach, HOT_AT_BOTTOM, 0)


def report(activity: Bytes, news: Vector) -> None:
    store(activity, load(activity) | news)


def keep(place: Words, word: int) -> None:
    place[0] = word


def _true_columns(job: Job, x: int) -> Vector:
    """The columns of the cells from x on, perhaps round the torus."""
    width, steps = job.grid.width, u32(lane_numbers())
    if not job.grid.wraps_across:
        return steps + x
    if x < 0 or x >= width:
        x %= width
    return where(steps > width - 1 - x, steps + (x - width), steps + x)


@inline
def true_row(job: Job, y: int) -> int:
    height = job.grid.height
    return y % height if job.grid.wraps_down and (y < 0 or y >= height) else y


def columns_at(job: Job, x: int) -> Vector:
    """As `_true_columns`, in 64 bits."""
    width, wraps = job.grid.width, job.grid.wraps_across != 0
    columns = i64(lane_numbers()) + (x % width if wraps else x)
    return where((columns >= width) & wraps, columns - width, columns)


def draws_at(job: Job, purpose: int, x: int, y: int) -> Vector:
    columns = columns_at(job, x)
    return scattered_draws(job.key, purpose, u32(columns), u32(columns >> 2), true_row(job, y))


def rough_ranks(key: int, x: int, y: int) -> Vector:
    return min(u8(ranks(key, u32(lane_numbers()) + x, y) >> 24), TOUCHED - 1)


def ranks_at(job: Job, x: int, y: int, dx: int, dy: int) -> Vector:
    return ranks(job.key, _true_columns(job, x + dx), true_row(job, y + dy))


def place_in_queue(job: Job, x: int, y: int, dx: int, dy: int) -> Vector:
    """Numbers that put the cells at different offsets from one cell in queue order."""
    if job.grid.infinite:
        return u32(dy + 64 << 8 | dx + 64)
    return _true_columns(job, x + dx) + true_row(job, y + dy) * job.grid.width
