"""WebAssembly's binary format: the instructions that kernels use, and the sections of a module."""

from collections.abc import Iterable, Iterator, Sequence
from functools import cache
from typing import Literal, NamedTuple, TypeAlias

ValueType: TypeAlias = Literal["i32", "i64", "f32", "f64", "v128"]
Signature: TypeAlias = tuple[tuple[ValueType, ...], tuple[ValueType, ...]]  # arguments, results

TYPES: dict[str, int] = {"i32": 0x7F, "i64": 0x7E, "f32": 0x7D, "f64": 0x7C, "v128": 0x7B}
BLOCK, LOOP, IF, ELSE, END, BRANCH = b"\2\x40", b"\3\x40", b"\4\x40", b"\5", b"\x0b", b"\x0c"
DROP, GET, SET = b"\x1a", b"\x20", b"\x21"
PAGE = 1 << 16

_COMPARISONS = "eq ne lt_s lt_u gt_s gt_u le_s le_u ge_s ge_u"
_INTEGERS = "clz ctz popcnt add sub mul div_s div_u rem_s rem_u and or xor shl shr_s shr_u"
_INTEGER_LANES = (
    "abs neg _ all_true bitmask narrow_s narrow_u extend_low_s extend_high_s extend_low_u "
    "extend_high_u shl shr_s shr_u add _ _ sub _ _ _ mul min_s min_u max_s max_u"
)
_REAL_LANES = "abs neg _ sqrt add sub mul div _ _ pmin pmax"
_SHAPES = "i8x16", "i16x8", "i32x4", "i64x2", "f32x4", "f64x2"
# For each prefix: the first opcode of a run of instructions, the type in their names, and the
# rest of their names. A name leaves out the source type where there is only one.
_RUNS: dict[bytes, list[tuple[int, str, str]]] = {
    b"": [
        (0x10, "", "call call_indirect"), (0x1B, "", "select"), (0x28, "i32", "load"),
        (0x29, "i64", "load64"), (0x2A, "f32", "load"), (0x2B, "f64", "load"),
        (0x30, "i64", "load8_s load8_u load16_s load16_u load32_s load32_u"),
        (0x37, "i64", "store64"), (0x38, "f32", "store"), (0x39, "f64", "store"),
        (0x3C, "i64", "store8 store16 store32"), (0x41, "i32", "const"), (0x42, "i64", "const"),
        (0x44, "f64", "const"), (0x45, "i32", f"eqz {_COMPARISONS}"), (0x51, "i64", _COMPARISONS),
        (0x61, "f64", "eq ne lt gt le ge"), (0x67, "i32", _INTEGERS), (0x79, "i64", _INTEGERS),
        (0x99, "f64", "abs neg _ floor _ _ sqrt add sub mul div"), (0xA7, "i32", "wrap"),
        (0xAC, "i64", "extend_s extend_u"), (0xB4, "f32", "convert _ demote"),
        (0xB9, "f64", "convert _ promote"),
    ],
    b"\xfc": [(6, "i64", "trunc_sat"), (10, "memory", "copy fill")],
    b"\xfd": [
        (0, "v128", "load"), (7, "v128", "load8_splat load16_splat load32_splat load64_splat"),
        (11, "v128", "store const"), (13, "i8x16", "shuffle swizzle"),
        *((15 + n, shape, "splat") for n, shape in enumerate(_SHAPES)),
        *((27 + 2 * n, shape, "extract_lane replace_lane") for n, shape in enumerate(_SHAPES[2:])),
        *((35 + 10 * n, shape, _COMPARISONS) for n, shape in enumerate(_SHAPES[:3])),
        *((65 + 6 * n, shape, "eq ne lt gt le ge") for n, shape in enumerate(_SHAPES[4:])),
        (77, "v128", "not and andnot or xor bitselect any_true"), (94, "f32x4", "demote"),
        (95, "f64x2", "promote"), (104, "f32x4", "floor"), (117, "f64x2", "floor"),
        *((96 + 32 * n, shape, _INTEGER_LANES) for n, shape in enumerate(_SHAPES[:4])),
        (214, "i64x2", "eq ne lt_s gt_s"), (224, "f32x4", _REAL_LANES), (236, "f64x2", _REAL_LANES),
        (248, "i32x4", "trunc_sat_f32_s trunc_sat_f32_u _ _ trunc_sat_f64_s trunc_sat_f64_u"),
        (250, "f32x4", "convert_s convert_u"), (254, "f64x2", "convert_s convert_u"),
    ],
}  # fmt: skip


class Instruction(NamedTuple):
    code: bytes
    gives: ValueType


@cache
def of_words(count: int) -> Signature:
    """Of an export, an import, or any other function that is called through the table."""
    word: tuple[ValueType] = ("i64",)
    return word * count, word


def unsigned(number: int) -> bytes:
    """As LEB128."""
    return bytes([number]) if number < 128 else bytes([number & 127 | 128]) + unsigned(number >> 7)


def signed(number: int) -> bytes:
    is_last = -64 <= number < 64
    return bytes([number & 127]) if is_last else bytes([number & 127 | 128]) + signed(number >> 7)


def _instructions() -> Iterator[tuple[str, Instruction]]:
    for prefix, runs in _RUNS.items():
        for first, shape, names in runs:
            for number, name in enumerate(names.split(), first):
                gives = "v128" if shape in _SHAPES else shape
                if name == "extract_lane":
                    gives = shape[:3]
                elif name in ("any_true", "all_true", "bitmask") or (
                    0x45 <= number <= 0x66 and not prefix
                ):
                    gives = "i32"
                code = prefix + unsigned(number) if prefix else bytes([number])
                yield f"{shape}.{name}".lstrip("."), Instruction(code, gives)  # type: ignore[arg-type]


INSTRUCTIONS = dict(_instructions())


def listed(items: Iterable[bytes]) -> bytes:
    items = list(items)
    return unsigned(len(items)) + b"".join(items)


def _sized(content: bytes) -> bytes:
    return unsigned(len(content)) + content


def _types(types: Iterable[ValueType]) -> bytes:
    return listed(bytes([TYPES[each]]) for each in types)


def module_bytes(
    signatures: Sequence[Signature],
    imports: Sequence[tuple[str, int]],
    functions: Sequence[tuple[int, bytes]],
    table: Sequence[int],
    exports: dict[str, int],
    data: bytes,
) -> bytes:
    """A function is the number of its signature and its code, and is numbered after the imports.

    The table starts at 1 and the data at PAGE, so that neither has anything at 0.
    """
    pages = unsigned(2 + len(data) // PAGE)
    named = (_sized(name.encode()) + b"\0" + unsigned(number) for name, number in exports.items())
    sections = {
        1: (b"\x60" + _types(given) + _types(results) for given, results in signatures),
        2: (b"\4host" + _sized(name.encode()) + b"\0" + unsigned(kind) for name, kind in imports),
        3: (unsigned(kind) for kind, _ in functions),
        4: [b"\x70\0" + unsigned(1 + len(table))],
        5: [b"\0" + pages],
        7: [b"\6memory\2\0", *named],
        9: [b"\0\x41\1" + END + listed(map(unsigned, table))],
        10: (_sized(code) for _, code in functions),
        11: [b"\0\x41" + signed(PAGE) + END + _sized(data)],
    }
    parts = (bytes([number]) + _sized(listed(items)) for number, items in sections.items())
    return b"\0asm\1\0\0\0" + b"".join(parts)
