"""Looking bytes up in a table, with the best instructions that the target has."""

from collections.abc import Callable
from typing import Any, NamedTuple

from rulec.backends.numba.intrinsics import joined, lanes_of, llvm_call, pieces, splat
from rulec.backends.numba.values import I32


class _Shuffle(NamedTuple):
    """An instruction. `needs` is a feature, or the start of a triple."""

    needs: str
    name: str
    lanes: int
    entries: int = 16


_SHUFFLES = (
    _Shuffle("+avx512vbmi", "llvm.x86.avx512.vpermi2var.qi.512", 64, 128),
    _Shuffle("+avx512vbmi", "llvm.x86.avx512.permvar.qi.512", 64, 64),
    _Shuffle("+avx512bw", "llvm.x86.avx512.pshuf.b.512", 64),
    _Shuffle("+avx2", "llvm.x86.avx2.pshuf.b", 32),
    _Shuffle("+ssse3", "llvm.x86.ssse3.pshuf.b.128", 16),
    _Shuffle("aarch64", "llvm.aarch64.neon.tbl1.v16i8", 16),
    _Shuffle("arm64", "llvm.aarch64.neon.tbl1.v16i8", 16),
)


def looked_up(builder: Any, entries: int, table: Callable[[int, int], Any], index: Any) -> Any:
    """`table` gives so many bytes from a place on. It has a multiple of 16."""
    target, padded = builder.module.target, 1 << (entries - 1).bit_length()
    usable = (
        each
        for each in _SHUFFLES
        if (each.needs in target.features.split(",") or target.triple.startswith(each.needs))
        and each.lanes <= index.type.count
        and each.entries <= (max(padded, 64) if entries > 16 else 16)
    )
    if not (shuffle := next(usable, None)):
        return _one_by_one(builder, table(0, entries), index)

    def repeated(first: int, size: int) -> Any:
        size = min(size, entries - first)
        return lanes_of(builder, table(first, size), (n % size for n in range(shuffle.lanes)))

    def among(first: int, size: int, index: Any, low_bits: Any) -> Any:
        """A table that is larger than the instruction's is halved, by a bit of the index."""
        if size > shuffle.entries and first + size // 2 >= entries:
            return among(first, size // 2, index, low_bits)
        if size > shuffle.entries:
            halves = [among(first + n, size // 2, index, low_bits) for n in (size // 2, 0)]
            sign = builder.mul(index, splat(index, 256 // size))
            return builder.select(builder.icmp_signed("<", sign, splat(index, 0)), *halves)
        if size > 64:
            operands = repeated(first, 64), low_bits, repeated(first + 64, 64)
            return llvm_call(builder, shuffle.name, index.type, *operands)
        return llvm_call(builder, shuffle.name, index.type, repeated(first, size), low_bits)

    found = []
    for part in pieces(builder, index, shuffle.lanes):
        is_halved = entries > shuffle.entries
        low_bits = builder.and_(part, splat(part, shuffle.entries - 1)) if is_halved else part
        found.append(among(0, padded, part, low_bits))
    return joined(builder, found)


def _one_by_one(builder: Any, table: Any, index: Any) -> Any:
    result = index.type(None)
    for lane in range(index.type.count):
        entry = builder.extract_element(index, I32(lane))
        entry = builder.urem(builder.zext(entry, I32), I32(table.type.count))
        result = builder.insert_element(result, builder.extract_element(table, entry), I32(lane))
    return result
