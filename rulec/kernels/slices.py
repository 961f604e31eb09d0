"""Small helpers that bit-sliced stages call, each for a vector of words."""

from rulec.kernels.tiles.layout import HOT, HOT_AT_BOTTOM, HOT_AT_TOP, Job
from rulec.kir.language import Vector, Words, as_bytes, lane_bits, lanes, where


def from_right(word: Vector, next_word: Vector, cells: int) -> Vector:
    return word >> cells | next_word << 64 - cells


def from_left(word: Vector, previous_word: Vector, cells: int) -> Vector:
    return word << cells | previous_word >> 64 - cells


def activity_of_words(inside: Vector, changed: Vector, at_top: Vector, at_bottom: Vector) -> Vector:
    """The report for a column of words: a byte for every eight cells."""
    return (
        where(as_bytes(changed & inside) != 0, HOT, 0)
        | where(as_bytes(at_top & inside) != 0, HOT_AT_TOP, 0)
        | where(as_bytes(at_bottom & inside) != 0, HOT_AT_BOTTOM, 0)
    )


def keep_part(job: Job, part: int, mask: Vector) -> None:
    """Eight masks, kept in the thread's own room, make a vector of words. The last may spill."""
    Words(job.spare + part * (lanes() >> 3))[0] = lane_bits(mask)
