"""Adding a number over many cells, exactly, so that the order makes no difference.

A sum of reals is one long whole number, in units of 2^-150. Word n of it counts units of
256^n, and takes the reals whose exponents are 8n to 8n + 7. A last word notes infinities.
"""

from rulec.kir.language import (
    Bytes,
    Vector,
    Words,
    add_lanes,
    any_lane,
    as_bits,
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


def add_wholes(total: Words, numbers: Vector, inside: Vector) -> None:
    total[0] += add_lanes(where(inside, numbers, 0))


def add_reals(total: Words, spare: Bytes, reals: Vector, inside: Vector) -> None:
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
