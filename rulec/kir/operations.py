"""Every type and every operation of the kernel IR. `language` says what the operations do."""

from collections.abc import Sequence
from enum import StrEnum
from functools import cache
from typing import Literal, TypeAlias, assert_never

from rulec.kir import language
from rulec.kir.language import Pointer, Record

Scalar: TypeAlias = Literal["none", "bool", "int", "float"]
# These have a lane for each of the cells that the target works on at once.
Lanes: TypeAlias = Literal["mask", "u8", "i8", "u16", "i16", "u32", "i32", "i64", "f32", "f64"]
# `quads` and `slices` are as long as a vector of bytes, in 32 and 64 bits. `words` is 256 bits.
Packed: TypeAlias = Literal["quads", "slices", "words"]
Type: TypeAlias = Scalar | Lanes | Packed | type[Pointer] | type[Record]

LANE_BITS: dict[Type, int] = {
    "mask": 1, "u8": 8, "i8": 8, "u16": 16, "i16": 16, "u32": 32, "i32": 32, "f32": 32,
    "quads": 32, "i64": 64, "f64": 64, "slices": 64, "words": 64,
}  # fmt: skip
SIGNED: tuple[Type, ...] = "int", "i8", "i16", "i32", "i64"
REAL: tuple[Type, ...] = "float", "f32", "f64"
# What `load` gives.
LOADED: dict[Type, Type] = {
    language.Bytes: "u8",
    language.Shorts: "u16",
    language.Ints32: "i32",
    language.Longs: "i64",
    language.Floats: "f32",
    language.Doubles: "f64",
    language.Words: "words",
    language.Slices: "slices",
}
_PAIRS: dict[Type, Type] = {"u8": "u16", "u16": "u32", "u32": "i64"}


class Op(StrEnum):
    """Each value is how a kernel spells the operation, where it has one spelling."""

    ADD, SUBTRACT, MULTIPLY, DIVIDE, QUOTIENT, REMAINDER = "+", "-", "*", "/", "//", "%"
    AND, OR, XOR, SHIFT_LEFT, SHIFT_RIGHT = "&", "|", "^", "<<", ">>"
    EQUAL, UNEQUAL, LESS, AT_MOST, GREATER, AT_LEAST = "==", "!=", "<", "<=", ">", ">="
    NEGATE, INVERT, MIN, MAX, ABS, SQRT, FLOOR = "negate", "~", "min", "max", "abs", "sqrt", "floor"
    SHIFT_IN_ZEROS, POPCOUNT, TRAILING_ZEROS = "shift_right", "popcount", "trailing_zeros"
    WHERE = "where"
    CHOICE = "if"  # as WHERE, but only the operand that is chosen is worked out
    CAST = "cast"  # to the type of the result
    AS_REAL, AS_BITS, AS_BYTES, PAIRED = "as_real", "as_bits", "as_bytes", "paired"
    LANES, LANE_NUMBERS, QUADS = "lanes", "lane_numbers", "quads"
    ANY_LANE, LANE_BITS, BIT_LANES = "any_lane", "lane_bits", "bit_lanes"
    OR_LANES, ADD_LANES, SHUFFLE, LOOKUP = "or_lanes", "add_lanes", "shuffle", "lookup"
    LOOKUP_32, LOOKUP_64, LOOKUP_128 = "lookup_32", "lookup_64", "lookup_128"
    LOOKUP_16, LOOKUP_48, LOOKUP_96, LOOKUP_256 = (
        "lookup_16",
        "lookup_48",
        "lookup_96",
        "lookup_256",
    )
    ITEM, SET_ITEM = "item", "set item"  # (pointer, index[, value])
    FIELD, SET_FIELD = "field", "set field"  # (record, the field's number[, value])
    LOAD, STORE, INTERLEAVE, PREFETCH = "load", "store", "interleave", "prefetch"
    COPY_BYTES, FILL_BYTES = "copy_bytes", "fill_bytes"
    ATOMIC_ADD, ATOMIC_LOAD, PAUSE, CALL = "atomic_add", "atomic_load", "pause", "call"


def annotated(annotation: type) -> Type:
    """The type of a record's field, or of an export's parameter."""
    return "int" if annotation is int else annotation


def shared_type(types: Sequence[Type]) -> Type:
    """Of operands that are worked on together. A number beside a vector is in every lane."""
    vectors = [each for each in dict.fromkeys(types) if each in LANE_BITS]
    if len(vectors) > 1:
        raise TypeError(f"{vectors[0]} and {vectors[1]} do not mix")
    if vectors or len(set(types)) == 1:
        return (vectors or types)[0]
    return "float" if "float" in types else "int"


@cache
def result_type(op: Op, types: tuple[Type, ...]) -> Type:
    match op:
        case Op.AND | Op.OR | Op.XOR | Op.INVERT | Op.MIN | Op.MAX | Op.ABS | Op.SQRT | Op.FLOOR:
            return shared_type(types)
        case Op.ADD | Op.SUBTRACT if isinstance(types[0], type):
            return types[0]
        case Op.EQUAL | Op.UNEQUAL | Op.LESS | Op.AT_MOST | Op.GREATER | Op.AT_LEAST:
            return "mask" if shared_type(types) in LANE_BITS else "bool"
        case Op.WHERE | Op.CHOICE:
            shared = shared_type(types[1:])
            return "u8" if types[0] == "mask" and shared == "int" else shared
        case (
            Op.ADD | Op.SUBTRACT | Op.MULTIPLY | Op.DIVIDE | Op.QUOTIENT | Op.REMAINDER | Op.NEGATE
            | Op.SHIFT_LEFT | Op.SHIFT_RIGHT | Op.SHIFT_IN_ZEROS
        ):  # fmt: skip
            return shared_type([*types, "int"])
        case Op.LOAD:
            return LOADED[types[0]]
        case Op.ITEM:
            pointer = types[0]
            assert isinstance(pointer, type)
            return pointer if issubclass(pointer, Record) else "float" if pointer.real else "int"
        case Op.LOOKUP | Op.LOOKUP_32 | Op.LOOKUP_64 | Op.LOOKUP_128 | Op.LOOKUP_256:
            return "u8"
        case Op.LOOKUP_16 | Op.LOOKUP_48 | Op.LOOKUP_96 | Op.LANE_NUMBERS | Op.AS_BYTES:
            return "u8"
        case Op.LANES | Op.LANE_BITS | Op.OR_LANES | Op.ADD_LANES | Op.POPCOUNT | Op.TRAILING_ZEROS:
            return "int"
        case Op.ATOMIC_ADD | Op.ATOMIC_LOAD | Op.CALL:
            return "int"
        case Op.ANY_LANE:
            return "bool"
        case Op.BIT_LANES:
            return "mask"
        case Op.AS_REAL:
            return "f32"
        case Op.AS_BITS:
            return "i32"
        case Op.PAIRED:
            return _PAIRS[types[0]]
        case Op.QUADS:
            return "quads"
        case Op.SHUFFLE:
            return "words"
        case Op.SET_ITEM | Op.SET_FIELD | Op.STORE | Op.INTERLEAVE | Op.PREFETCH | Op.PAUSE:
            return "none"
        case Op.COPY_BYTES | Op.FILL_BYTES:
            return "none"
        case Op.CAST | Op.FIELD:
            raise TypeError(f"a {op} is given its type")
    assert_never(op)
