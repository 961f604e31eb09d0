"""The survey of totals. They are exact, so the order of the cells makes no difference.

A sum of reals is one long whole number, in units of 2^-150. Word n of it counts units of
256^n, and takes the reals whose exponents are 8n to 8n + 7. A last word notes infinities.
"""

from rulec.kernels.tiles.layout import Grid, Job, Run, Survey
from rulec.kernels.tiles.surveys import (
    ADD_REALS,
    LEAST,
    NINE_TILES,
    OWN_TILE,
    Value,
    combined,
    map_tile,
    neutral,
    next_stale,
    wake_listeners,
    words_of,
)
from rulec.kir.language import (
    Bytes,
    Doubles,
    Floats,
    Longs,
    Vector,
    Words,
    add_lanes,
    any_lane,
    as_bits,
    export,
    fill_bytes,
    i32,
    lane_bits,
    store,
    trailing_zeros,
    u8,
    where,
)

_LEAST_UNIT, _ENDLESS = 2.0**-150, float("inf")
MOST_CELLS = 1 << 31  # no word overflows with this many
_RISES, _FALLS = 1, 2  # to infinity. With both, the sum is NaN
_DIGITS = 32
REAL_WORDS = _DIGITS + 1


def add_wholes(total: Longs, numbers: Vector, inside: Vector) -> None:
    total[0] += add_lanes(where(inside, numbers, 0))


def add_reals(total: Longs, spare: Bytes, reals: Vector, inside: Vector) -> None:
    bits = where(inside, as_bits(reals), 0)
    exponents, fractions = bits >> 23 & 255, bits & 0x7FFFFF
    sizes = where(exponents != 0, fractions | 0x800000, fractions) << (max(exponents, 1) & 7)
    terms, left = where(bits < 0, -sizes, sizes), sizes != 0
    endless = exponents == 255
    if any_lane(endless):
        total[_DIGITS] |= where(any_lane(endless & ((bits > 0) | (fractions != 0))), _RISES, 0)
        total[_DIGITS] |= where(any_lane(endless & ((bits < 0) | (fractions != 0))), _FALLS, 0)
    digits = u8(exponents >> 3)
    store(spare, digits)
    while any_lane(left):
        digit = spare[trailing_zeros(lane_bits(left))]
        total[digit] += add_lanes(where(digits == digit, terms, i32(0)))
        left &= digits != digit


def rounded_sum(total: Words) -> float:
    """The double that is nearest to the sum."""
    number = 0
    for place in range(_DIGITS):
        number += total[place]
        total[place] = number & 255
        number >>= 8
    kept = _DIGITS
    while kept > 0 and abs(number) < 1 << 55:
        kept -= 1
        number = number << 8 | total[kept]
    # The number keeps more bits than a double, and is made odd if any were lost. So it rounds to
    # the same double as the whole sum does.
    unit = _LEAST_UNIT
    for place in range(kept):
        number |= total[place] != 0
        unit *= 256.0
    if total[_DIGITS]:
        return (_ENDLESS if total[_DIGITS] & _RISES else 0.0) - (
            _ENDLESS if total[_DIGITS] & _FALLS else 0.0
        )
    return float(number) * unit


@export
def survey_totals(job: Job, run: Run, survey: Survey) -> int:
    """Its one step adds a tile's cells to the tile's words. The result is whether any changed."""
    grid, values, changed = job.grid, Value(survey.values), 0
    index = next_stale(grid, survey, 0)
    if index < 0:
        return 0
    while index >= 0:
        words = words_of(survey, index)
        fill_bytes(words, 0, 8 * survey.words)
        for number in range(survey.value_count):
            words[values[number].place] = neutral(values[number])
        map_tile(job, survey.steps, index, words)
        index = next_stale(grid, survey, index + 1)
    for number in range(survey.value_count):
        value, before = values[number], values[number].answer[0]
        if value.operator == ADD_REALS:
            Doubles(value.answer)[0] = _sum_of_reals(job, survey, value)
        else:
            _join_wholes(job.grid, survey, value)
        changed |= +(value.answer[0] != before)
    sides = NINE_TILES if run.last_step > run.proposal_step else OWN_TILE
    for index in range(grid.tile_count * changed):
        if grid.tiles[index].listening >> run.number & 1:
            wake_listeners(grid, run, index, sides)
    return changed


def _sum_of_reals(job: Job, survey: Survey, value: Value) -> float:
    total = Words(job.spare)
    fill_bytes(total, 0, 8 * REAL_WORDS)
    for index in range(job.grid.tile_count):
        words = words_of(survey, index) + value.place
        for place in range(_DIGITS):
            total[place] += words[place]
        total[_DIGITS] |= words[_DIGITS]
    return rounded_sum(total)


def _join_wholes(grid: Grid, survey: Survey, value: Value) -> None:
    total = neutral(value)
    for index in range(grid.tile_count):
        total = combined(value.operator, total, words_of(survey, index)[value.place])
    total = ~total if value.operator == LEAST else total
    value.answer[0] = total
    if value.is_real:  # the bits of its size, with its sign
        value.answer[0] = abs(total)
        size = float(Floats(value.answer)[0])
        Doubles(value.answer)[0] = -size if total < 0 else size
