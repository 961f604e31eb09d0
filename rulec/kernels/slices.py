"""Small helpers that bit-sliced stages call, each for 256 cells at once."""

from collections.abc import Callable
from typing import TypeAlias

from rulec.kernels.tiles.layout import HOT, HOT_AT_BOTTOM, HOT_AT_TOP, Job
from rulec.native.language import (
    LANES,
    Ints32,
    Vector,
    Words,
    any_lane,
    as_bytes,
    lane_bits,
    load,
    where,
    words,
)

Place: TypeAlias = Callable[[int, int, int, int, int], Vector]


def from_right(word: Vector, next_word: Vector, cells: int) -> Vector:
    return word >> cells | next_word << 64 - cells


def from_left(word: Vector, previous_word: Vector, cells: int) -> Vector:
    return word << cells | previous_word >> 64 - cells


def heat_of_words(inside: Vector, changed: Vector, at_top: Vector, at_bottom: Vector) -> Vector:
    """The report for a column of words: a byte for every eight cells."""
    return (
        where(as_bytes(changed & inside) != 0, HOT, 0)
        | where(as_bytes(at_top & inside) != 0, HOT_AT_TOP, 0)
        | where(as_bytes(at_bottom & inside) != 0, HOT_AT_BOTTOM, 0)
    )


def by_row(holds: Place, job: Job, x: int, y: int) -> Vector:
    return words(-any_lane(holds(x, y, job.generation, job.world.width, job.world.height)))


def by_column(holds: Place, job: Job, x: int, y: int) -> Vector:
    for part in range(8):
        mask = holds(x + LANES * part, y, job.generation, job.world.width, job.world.height)
        Ints32(job.spare)[part] = lane_bits(mask)
    return load(Words(job.spare))
