"""Arithmetic that takes more than one instruction, and never traps, whatever a lane holds."""

from rulec.kir.language import Bytes, Vector, i32, outline, where

_MOST = 2**31 - 1


def quotient(number: Vector, divisor: Vector) -> Vector:
    """Rounded down, and 0 for a divisor of 0. Dividing by -1 could overflow."""
    awkward = (divisor == 0) | (divisor == -1)
    return where(awkward, number * divisor, number // where(awkward, 1, divisor))


def saturated(real: Vector) -> Vector:
    """Rounded towards 0, within 32 bits. NaN gives 0."""
    whole = i32(where(abs(real) < 2147483648.0, real, 0.0))
    return where(real >= 2147483648.0, _MOST, where(real <= -2147483648.0, -_MOST - 1, whole))


@outline
def put_bytes(place: Bytes, size: int, step: int, number: int) -> None:
    """The lowest `size` bytes of the number, `step` bytes apart."""
    for byte in range(size):
        place[byte * step] = number >> 8 * byte
