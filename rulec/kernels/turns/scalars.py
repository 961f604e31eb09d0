"""Numbers and draws at one cell. A real is held as the double that equals it."""

from rulec.kernels.draws import fork
from rulec.kir.language import Bytes, Floats, Ints32, inline, popcount, shift_right, trailing_zeros

_MOST = 2147483647.0


@inline
def single(spare: Bytes, number: float) -> float:
    """The nearest real. Rounding twice does no harm to a sum, product, quotient or root."""
    Floats(spare)[0] = number
    return Floats(spare)[0]


@inline
def bits_of(spare: Bytes, real: float) -> int:
    Floats(spare)[0] = real
    return Ints32(spare)[0]


@inline
def from_bits(spare: Bytes, bits: int) -> float:
    Ints32(spare)[0] = bits
    return Floats(spare)[0]


@inline
def saturated(real: float) -> int:
    """Rounded towards 0, within 32 bits. NaN gives 0."""
    return int(min(max(real, -_MOST - 1.0), _MOST)) if real == real else 0


@inline
def draw(key: int, purpose: int) -> int:
    """As `world.draws.TurnDice`."""
    return shift_right(fork(key, purpose), 32)


@inline
def choose(drawn: int, count: int) -> int:
    """A uniform choice from 0 to count - 1."""
    return shift_right(drawn * count, 32)


@inline
def drawn_bit(bits: int, drawn: int) -> int:
    """The place of one of the bits that are set, or 0 if none is."""
    for _ in range(choose(drawn, popcount(bits))):
        bits &= bits - 1
    return trailing_zeros(bits) & 63


@inline
def wrapped(place: int, side: int) -> int:
    return place if 0 <= place < side else place % side
