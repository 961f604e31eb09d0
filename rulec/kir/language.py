"""The words that kernels are written in. Each is an operation of the IR, or a cast.

Kernels have `if`, `while`, `for ... in range`, tuples as results, integer constants as globals,
and calls to other plain functions, without recursion, keywords, defaults or `:=`. They allocate
nothing.

A whole number is a signed 64-bit integer that wraps: loading a narrower one widens it, storing
one truncates it. `//` and `%` round down, and `>>` keeps the sign. A float is a double, and
`int` and `float` convert. A variable keeps the type of its first value.

A Vector is `lanes()` cells, or four 64-bit words, side by side. It has the same operators, lane by
lane, and keeps its lane width. A number beside it is repeated in every lane. Comparing gives a
mask, which has `& | ^ ~`. Lanes of `f32` and `f64` are IEEE floats, with `/`, and nothing is
fused or reordered. A float constant may stand beside them.
"""

from collections.abc import Callable
from functools import cache
from typing import TYPE_CHECKING, Any, Generic, Self, TypeAlias, TypeVar, get_type_hints

import numpy as np
from numpy.typing import NDArray

MOST_LANES = 64
_CACHE_LINE = 64

Vector: TypeAlias = Any
_Function = TypeVar("_Function", bound=Callable[..., Any])
_Item = TypeVar("_Item")


def export(function: _Function) -> _Function:
    """An entry point. It takes numbers and pointers, as annotated, and gives a number or None."""
    function.__dict__["linkage"] = "export"
    return function


def inline(function: _Function) -> _Function:
    """Always copied into its callers, as every function that handles vectors is."""
    function.__dict__["linkage"] = "inline"
    return function


def outline(function: _Function) -> _Function:
    """Never copied into its callers: for code that is seldom run, or large and called often."""
    function.__dict__["linkage"] = "outline"
    return function


class Pointer:
    """`p[i]` reads or writes an item, `p + i` moves by items, and `Bytes(p)` is a cast."""

    bits: int
    signed, real = True, False

    if TYPE_CHECKING:

        def __init__(self, address: "int | Pointer | Record") -> None: ...
        def __getitem__(self, index: int) -> int: ...
        def __setitem__(self, index: int, value: int) -> None: ...
        def __add__(self, items: int) -> Self: ...
        def __sub__(self, items: int) -> Self: ...


class Bytes(Pointer):
    bits, signed = 8, False


class Shorts(Pointer):
    bits, signed = 16, False


class Ints32(Pointer):
    bits = 32


class Longs(Pointer):
    bits = 64


class Floats(Pointer):
    bits, real = 32, True

    if TYPE_CHECKING:

        def __getitem__(self, index: int) -> Any: ...
        def __setitem__(self, index: int, value: float) -> None: ...


class Doubles(Floats):
    bits = 64


class Words(Pointer):
    """Loads as a vector of unsigned lanes."""

    bits, signed = 64, False


class Slices(Words):
    """Loads as words too, but with a byte for each of the target's lanes."""


class Record:
    """A pointer to a struct of annotated fields, each a number or a pointer of eight bytes.

    `record[i]` is the i-th record from there on. Python keeps them in an array from `records`.
    """

    if TYPE_CHECKING:

        def __init__(self, address: "int | Pointer | Record") -> None: ...
        def __getitem__(self, index: int) -> Self: ...


fields: Callable[[type], dict[str, type]] = cache(get_type_hints)


@cache
def layout(record: Any) -> np.dtype[Any]:
    return np.dtype([(name, np.int64) for name in fields(record)])


def records(record: Any, count: int) -> NDArray[Any]:
    """Zeroed records. A pointer field takes `array.ctypes.data`; keep that array alive."""
    size = count * layout(record).itemsize
    memory = np.zeros(size + _CACHE_LINE, np.uint8)
    return memory[-memory.ctypes.data % _CACHE_LINE :][:size].view(layout(record))


@cache
def _structure(record: Any) -> Any:
    return np.ctypeslib.as_ctypes_type(layout(record))


def record_at(record: Any, address: int) -> Any:
    """With its fields as attributes. It does not keep its memory alive."""
    return _structure(record).from_address(address)


class Primitive(Generic[_Item]):
    def __init__(self, name: str, is_cast: bool = False) -> None:
        self.__name__, self.is_cast = name, is_cast

    def __call__(self, *arguments: Any) -> _Item:
        raise TypeError(f"{self.__name__} exists only inside a compiled kernel")


# Vectors.
lanes = Primitive[int]("lanes")  # (): the target's, a power of two
load = Primitive[Vector]("load")  # (pointer): a vector of items, or four Words; need not be aligned
store = Primitive[None]("store")  # (pointer, vector)
# (Bytes, vectors of u8...): stores the first lane of each, then the second of each, and so on.
interleave = Primitive[None]("interleave")
where = Primitive[Vector]("where")  # (mask or truth, if_true, if_false), without a branch
any_lane = Primitive[bool]("any_lane")  # (mask)
lane_bits = Primitive[int]("lane_bits")  # (mask): bit i is lane i
bit_lanes = Primitive[Vector]("bit_lanes")  # and back
or_lanes = Primitive[int]("or_lanes")  # (vector): the bitwise or of its lanes
add_lanes = Primitive[int]("add_lanes")  # (vector of whole numbers): their sum, in 64 bits
lane_numbers = Primitive[Vector]("lane_numbers")  # (): from 0, as u8
every = Primitive[Vector]("every", is_cast=True)  # (truth): a mask of equal lanes
# (vector, mask or number) as lanes of this type. A mask gives 0 and 1.
# A float that is cast to an integer has to fit in it.
u8, i8, u16, i16, u32, i32, i64, f32, f64 = (
    Primitive[Vector](name, is_cast=True)
    for name in ("u8", "i8", "u16", "i16", "u32", "i32", "i64", "f32", "f64")
)
as_real = Primitive[Vector]("as_real")  # (i32 lanes): the f32 lanes with those bits
as_bits = Primitive[Vector]("as_bits")  # and back
sqrt = Primitive[Vector]("sqrt")
floor = Primitive[Vector]("floor")
words = Primitive[Vector]("words", is_cast=True)  # (number) as four u64 lanes
slices = Primitive[Vector]("slices", is_cast=True)  # (number) in as many u64 lanes as Slices load
quads = Primitive[Vector]("quads")  # (first): a u32 for every four lanes, counting up from `first`
as_bytes = Primitive[Vector]("as_bytes")  # (quads or slices) as u8 lanes, low byte first
paired = Primitive[Vector]("paired")  # (low, high): as halves of u16, u32 or i64 lanes
# (a, b, 8 constants): as words, those of the sixteen 32-bit pieces of two vectors of 256 bits.
shuffle = Primitive[Vector]("shuffle")
lookup = Primitive[Vector]("lookup")  # (low, high, u8 lanes below 16): bytes of a 128-bit table
# (pointer, u8 lanes): bytes of a table of that size, which no kernel writes. Any byte past its end.
lookup_16 = Primitive[Vector]("lookup_16")
lookup_32 = Primitive[Vector]("lookup_32")
lookup_48 = Primitive[Vector]("lookup_48")
lookup_64 = Primitive[Vector]("lookup_64")
lookup_96 = Primitive[Vector]("lookup_96")
lookup_128 = Primitive[Vector]("lookup_128")
lookup_256 = Primitive[Vector]("lookup_256")
LOOKUPS = {
    int(each.__name__.removeprefix("lookup_")): each
    for each in (lookup_16, lookup_32, lookup_48, lookup_64, lookup_96, lookup_128, lookup_256)
}

# Numbers and vectors alike. `min`, `max` and `abs` work too.
shift_right = Primitive[Vector]("shift_right")  # (value, count), filling with zeros

# Whole numbers only.
popcount = Primitive[int]("popcount")
trailing_zeros = Primitive[int]("trailing_zeros")

# Memory and threads.
address = Primitive[int]("address", is_cast=True)  # (pointer or record)
copy_bytes = Primitive[None]("copy_bytes")  # (to, from, count); they must not overlap
fill_bytes = Primitive[None]("fill_bytes")  # (to, value, count)
prefetch = Primitive[None]("prefetch")  # (pointer or record)
atomic_add = Primitive[int]("atomic_add")  # (Words, amount): the value before
atomic_load = Primitive[int]("atomic_load")  # (Words)
pause = Primitive[None]("pause")  # (): inside a loop that waits for another thread
call = Primitive[int]("call")  # (address of an export, its arguments...)
