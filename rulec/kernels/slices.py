"""Small helpers that bit-sliced stages call, each for 256 cells at once."""

from collections.abc import Callable
from typing import TypeAlias

from rulec.kernels.tiles.layout import Job
from rulec.native.language import (
    LANES,
    Ints32,
    Vector,
    Words,
    any_lane,
    inline,
    lane_bits,
    load,
    words,
)

Place: TypeAlias = Callable[[int, int, int, int, int], Vector]


def from_right(word: Vector, next_word: Vector, cells: int) -> Vector:
    return word >> cells | next_word << 64 - cells


def from_left(word: Vector, previous_word: Vector, cells: int) -> Vector:
    return word << cells | previous_word >> 64 - cells


@inline
def end_of_zone(row: int, rows: int, reach: int) -> int:
    """Rows fall into zones: above the span, near its top, in its middle, and near its bottom."""
    if row < 0:
        return 0
    if row < reach:
        return min(reach, rows)
    return rows - reach if row < rows - reach else rows


def by_row(holds: Place, job: Job, x: int, y: int) -> Vector:
    return words(-any_lane(holds(x, y, job.generation, job.world.width, job.world.height)))


def by_column(holds: Place, job: Job, x: int, y: int) -> Vector:
    for part in range(8):
        mask = holds(x + LANES * part, y, job.generation, job.world.width, job.world.height)
        Ints32(job.spare)[part] = lane_bits(mask)
    return load(Words(job.spare))
