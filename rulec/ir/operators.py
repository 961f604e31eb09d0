"""The primitive operators, on Python's numbers. A truth is 0 or 1.

A real is an IEEE float of 32 bits. A double has 64, and exists only inside `functions`.
"""

import math
import operator
import struct
from collections.abc import Callable
from fractions import Fraction
from typing import Any, Literal, TypeAlias

Kind: TypeAlias = Literal["truth", "whole", "real", "double"]
WholeType: TypeAlias = Literal["u8", "i8", "i16", "u16", "i32", "i64"]

LOWEST, HIGHEST = -(2**63), 2**63 - 1
LARGEST_REAL = float(2**128 - 2**104)
# The types in which whole numbers are stored and computed, the narrowest first.
RANGES: dict[WholeType, tuple[int, int]] = {
    "u8": (0, 255),
    "i8": (-128, 127),
    "i16": (-(2**15), 2**15 - 1),
    "u16": (0, 2**16 - 1),
    "i32": (-(2**31), 2**31 - 1),
    "i64": (LOWEST, HIGHEST),
}


def narrowest(*values: float) -> WholeType:
    low, high = min(values), max(values)
    return next(name for name, (a, b) in RANGES.items() if a <= low and high <= b)


def wrapped(value: int) -> int:
    """The value wrapped round to a signed 64-bit integer."""
    return (value + 2**63) % 2**64 - 2**63


def rounded(value: float | Fraction) -> float:
    """The nearest real. A whole number past 2^53 is rounded to a double first."""
    try:
        return struct.unpack("<f", struct.pack("<f", value))[0]
    except OverflowError:
        return math.copysign(math.inf, value)


def _divided(a: float, b: float) -> float:
    if isinstance(a, int):
        return a // b if b else 0
    return a / b if b else math.copysign(math.inf, b) * a


# These work on NumPy's arrays too.
COMPARISONS: dict[str, Callable[[Any, Any], Any]] = {
    "==": operator.eq,
    "!=": operator.ne,
    "<": operator.lt,
    "<=": operator.le,
    ">": operator.gt,
    ">=": operator.ge,
}
# These take any number of operands, from the left. Each is listed with its identity.
JOINS = {"+": 0, "and": 1, "or": 0}
# The numbers among an operator's operands are all of one kind.
OPERATORS: dict[str, Callable[..., Any]] = {
    "+": operator.add,
    "and": operator.and_,
    "or": operator.or_,
    "not": operator.not_,
    "if": lambda condition, then, otherwise: then if condition else otherwise,
    "-": operator.neg,
    "abs": abs,
    "*": operator.mul,
    "/": _divided,
    "min": lambda a, b: a if a < b else b,
    "max": lambda a, b: a if a > b else b,
    **COMPARISONS,
    # Of whole numbers.
    "%": lambda a, b: a % b if b else 0,
    "bit": lambda number, place: number >> place & 1 if 0 <= place < 64 else 0,
    # Of reals and doubles. `down` rounds down, and keeps the kind and the sign of a zero.
    "sqrt": lambda a: math.sqrt(a) if a >= 0 else math.nan,
    "down": lambda a: math.copysign(math.floor(a), a) if math.isfinite(a) else a,
    # From one kind to another. `whole` rounds towards 0, saturates at 32 bits, and makes NaN 0.
    "real": float,
    "double": float,
    "whole": lambda a: int(min(max(a, -(2**31)), 2**31 - 1)) if a == a else 0,
    "bits": lambda real: struct.unpack("<i", struct.pack("<f", real))[0],  # never of a NaN
    "from_bits": lambda number: struct.unpack("<f", struct.pack("<I", number % 2**32))[0],
}
# What an operator gives, derived ones included, where that is not its last operand's kind.
KINDS: dict[str, Kind] = {
    **dict.fromkeys((*COMPARISONS, "and", "or", "not", "in"), "truth"),
    **dict.fromkeys(("whole", "bits", "floor", "round", "sign", "streak"), "whole"),
    "real": "real",
    "from_bits": "real",
    "normal": "real",
    "double": "double",
}


def operate(name: str, *values: Any, real: bool = False) -> Any:
    """Applies a primitive operator. With `real`, the result is rounded to 32 bits."""
    if name in JOINS and len(values) != 2:
        result = values[0] if values else JOINS[name]
        for value in values[1:]:
            result = operate(name, result, value, real=real)
        return result
    result = OPERATORS[name](*values)
    result = wrapped(result) if isinstance(result, int) else result
    return rounded(result) if real else result
