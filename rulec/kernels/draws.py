"""The draws of `rulec.world.draws`, for a vector of cells. `x` is a multiple of 4.

Most functions take the draws' `top_bytes`, which nearly always settle the matter.
"""

from rulec.kir.language import (
    Bytes,
    Vector,
    Words,
    any_lane,
    as_bytes,
    bit_lanes,
    f64,
    i32,
    inline,
    lane_bits,
    outline,
    quads,
    shift_right,
    trailing_zeros,
    u8,
    u16,
    u32,
)
from rulec.world.draws import COLUMN_STEP, GOLDEN, MIX, RANK, SCRAMBLE

_MIX_A, _MIX_B = MIX
_SCRAMBLE_A, _SCRAMBLE_B = SCRAMBLE
_LOW_HALF = 0xFFFFFFFF


@inline
def fork(key: int, branch: int) -> int:
    value = key + branch * GOLDEN
    value = (value ^ shift_right(value, 30)) * _MIX_A
    value = (value ^ shift_right(value, 27)) * _MIX_B
    return value ^ shift_right(value, 31)


def _hash(row_key: int, steps: Vector) -> Vector:
    """`steps` is the column times COLUMN_STEP, in 32-bit lanes."""
    return mixed(steps + row_key, row_key >> 32)


def mixed(value: Vector, high_half: Vector) -> Vector:
    value = (value ^ value >> 16) * _SCRAMBLE_A
    value = (value ^ value >> 15 ^ high_half) * _SCRAMBLE_B
    return value ^ value >> 15


def _digits(key: int, stream: int, x: int, y: int) -> Vector:
    steps = quads(0) * COLUMN_STEP + (x >> 2) * COLUMN_STEP
    return as_bytes(_hash(fork(fork(key, stream), y), steps))


def top_bytes(key: int, purpose: int, x: int, y: int) -> Vector:
    return _digits(key, 4 * purpose, x, y)


@outline
def whole_draws(key: int, purpose: int, x: int, y: int) -> Vector:
    draws = u32(0)
    for byte in range(4):
        draws = draws << 8 | u32(_digits(key, 4 * purpose + byte, x, y))
    return draws


@inline
def _one_digit(key: int, stream: int, x: int, y: int) -> int:
    row_key = fork(fork(key, stream), y)
    value = (x >> 2) * COLUMN_STEP + row_key & _LOW_HALF
    value = (value ^ value >> 16) * _SCRAMBLE_A & _LOW_HALF
    value = (value ^ value >> 15 ^ row_key >> 32) * _SCRAMBLE_B & _LOW_HALF
    return (value ^ value >> 15) >> 8 * (x & 3) & 255


@outline
def one_draw(key: int, purpose: int, x: int, y: int) -> int:
    """The draw of a single cell, at any x."""
    draw = 0
    for byte in range(4):
        draw = draw << 8 | _one_digit(key, 4 * purpose + byte, x, y)
    return draw


@outline
def _close_calls(key: int, purpose: int, x: int, y: int, threshold: int, close: int) -> int:
    """Which of the lanes are below it. They are so few that they are best taken one by one."""
    found = 0
    while close:
        draw = one_draw(key, purpose, x + trailing_zeros(close), y)
        found |= close & -close if draw < threshold else 0
        close &= close - 1
    return found


def below(
    top: Vector, key: int, purpose: int, x: int, y: int, threshold: int, wanted: Vector
) -> Vector:
    """Whether each draw is below the threshold. Right in the `wanted` lanes."""
    limit = min(threshold >> 24, 255)
    close = lane_bits(wanted & (top == limit))
    if (threshold != limit << 24) & (close != 0):
        return (top < limit) | bit_lanes(_close_calls(key, purpose, x, y, threshold, close))
    return top < limit


def within_chance(draws: Vector, probability: Vector) -> Vector:
    """Whether each whole draw is below a real probability's threshold."""
    return f64(draws) + 0.5 <= f64(probability) * 4294967296.0


@outline
def _close_chances(key: int, purpose: int, x: int, y: int, probability: Vector, close: int) -> int:
    found = 0
    while close:
        draw = one_draw(key, purpose, x + trailing_zeros(close), y)
        found |= close & -close & lane_bits(within_chance(u32(draw), probability))
        close &= close - 1
    return found


def below_each(
    top: Vector, key: int, purpose: int, x: int, y: int, probability: Vector, wanted: Vector
) -> Vector:
    """As `below`, with a real probability for each lane."""
    limit = u8(i32(min(max(probability * 256.0, 0.0), 255.0)))
    close = lane_bits(wanted & (top == limit))
    if close:
        return (top < limit) | bit_lanes(_close_chances(key, purpose, x, y, probability, close))
    return top < limit


@outline
def scattered_draws(key: int, purpose: int, columns: Vector, quarters: Vector, y: int) -> Vector:
    """The whole draws of any columns of a row. `quarters` are the columns divided by 4."""
    draws = u32(0)
    for byte in range(4):
        hashes = _hash(fork(fork(key, 4 * purpose + byte), y), quarters * COLUMN_STEP)
        draws = draws << 8 | hashes >> (columns & 3) * 8 & 255
    return draws


@outline
def choose_among_many(key: int, purpose: int, x: int, y: int, count: Vector) -> Vector:
    """As `choose`, in 16-bit lanes."""
    draws, wide = whole_draws(key, purpose, x, y), u32(count)
    return u16((draws >> 16) * wide + ((draws & 0xFFFF) * wide >> 16) >> 16)


def choose(top: Vector, key: int, purpose: int, x: int, y: int, count: Vector) -> Vector:
    """A uniform choice from 0 to count - 1."""
    product = u16(top) * u16(count)
    # The lower bytes add less than `count` to the product, which seldom carries.
    if any_lane(u8(product) > -max(count, 1)):
        rest = u16(_digits(key, 4 * purpose + 1, x, y)) * u16(count)
        product += rest >> 8
        if any_lane((u8(product) == 255) & (u8(rest) > -max(count, 1))):
            return u8(choose_among_many(key, purpose, x, y, u16(count)))
    return u8(product >> 8)


def heads(top: Vector) -> Vector:
    """Whether a choice between two is the second."""
    return top > 127


def ranks(key: int, columns: Vector, y: int) -> Vector:
    return _hash(fork(fork(key, 4 * RANK), y), columns * COLUMN_STEP)


@outline
def _below_one_by_one(key: int, table: Words, states: Bytes, x: int, y: int, wanted: int) -> int:
    found = 0
    while wanted:
        lane = trailing_zeros(wanted)
        wanted &= wanted - 1
        purpose, threshold = table[2 * states[lane]], table[2 * states[lane] + 1]
        top = _one_digit(key, 4 * purpose, x + lane, y)
        found |= (top < threshold >> 24) << lane
        if top == threshold >> 24:
            found |= (one_draw(key, purpose, x + lane, y) < threshold) << lane
    return found


def below_by_state(key: int, table: Words, states: Bytes, x: int, y: int, wanted: Vector) -> Vector:
    """As `below`, where the table has a purpose and a threshold for each state."""
    bits = lane_bits(wanted)
    return bit_lanes(_below_one_by_one(key, table, states, x, y, bits) if bits else 0)
