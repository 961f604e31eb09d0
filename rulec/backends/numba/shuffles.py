"""Looking bytes up in a table, with the best instructions that the target has."""

from functools import reduce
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


def looked_up(builder: Any, table: Any, index: Any) -> Any:
    """The table has 16 bytes, or a power of two times that."""
    target, entries, lanes = builder.module.target, table.type.count, index.type.count
    usable = (
        each
        for each in _SHUFFLES
        if (each.needs in target.features.split(",") or target.triple.startswith(each.needs))
        and each.lanes <= lanes
        and each.entries <= (max(entries, 64) if entries > 16 else 16)
    )
    if not (shuffle := next(usable, None)):
        return _one_by_one(builder, table, index)
    parts = pieces(builder, index, shuffle.lanes)
    return joined(builder, [_in_parts(builder, shuffle, table, part) for part in parts])


def _in_parts(builder: Any, shuffle: _Shuffle, table: Any, index: Any) -> Any:
    """For a table that may be larger than the instruction's."""
    entries = table.type.count

    def part(first: int, size: int) -> Any:
        return lanes_of(builder, table, (first + lane % size for lane in range(shuffle.lanes)))

    def run(*operands: Any) -> Any:
        return llvm_call(builder, shuffle.name, index.type, *operands)

    if entries <= shuffle.entries:
        if entries > 64:
            return run(part(0, 64), index, part(64, 64))
        return run(part(0, entries), index)
    if entries > 128:
        low, high = (lanes_of(builder, table, range(at, at + 128)) for at in (0, 128))
        within = builder.and_(index, splat(index, 127))
        halves = (_in_parts(builder, shuffle, half, within) for half in (high, low))
        return builder.select(builder.icmp_signed("<", index, splat(index, 0)), *halves)
    parts = [part(first, 16) for first in range(0, entries, 16)]
    if "x86" in shuffle.name:  # which gives 0 only below the table, so earlier parts must cancel
        parts[1:] = map(builder.xor, parts, parts[1:])
    found = (run(each, builder.sub(index, splat(index, 16 * n))) for n, each in enumerate(parts))
    return reduce(builder.xor, found)


def _one_by_one(builder: Any, table: Any, index: Any) -> Any:
    result = index.type(None)
    for lane in range(index.type.count):
        entry = builder.extract_element(index, I32(lane))
        entry = builder.and_(builder.zext(entry, I32), I32(table.type.count - 1))
        result = builder.insert_element(result, builder.extract_element(table, entry), I32(lane))
    return result
