"""The machine code of each operator and each primitive of `language`.

An emitter takes an LLVM builder and Values, and gives a Value or None.
"""

import operator
from collections.abc import Callable
from functools import partial
from typing import Any, TypeAlias

from llvmlite import ir

from rulec.backends.numba.intrinsics import lanes_of, llvm_call
from rulec.backends.numba.shuffles import looked_up
from rulec.backends.numba.values import (
    FLOAT,
    I32,
    I64,
    NUMBER,
    TRUTH,
    PointerType,
    Value,
    VectorType,
    annotated,
    convert,
    is_real,
    is_signed,
    llvm_suffix,
    llvm_type,
    number,
    unify,
)
from rulec.kir import language
from rulec.kir.language import Record, Slices, Words

Emitter: TypeAlias = Callable[..., Value | None]
_I1, _I8, _VOID = ir.IntType(1), ir.IntType(8), ir.VoidType()
_WORDS, _PIECES = VectorType(64, 4), VectorType(32, 8)


def _vector(builder: Any, bits: int, signed: bool = False, real: bool = False) -> VectorType:
    return VectorType(bits, builder.module.target.lanes, signed and not real, real)


def _slices(builder: Any) -> VectorType:
    return VectorType(64, builder.module.target.lanes // 8)


def _binary(instruction: str, builder: Any, left: Value, right: Value) -> Value:
    if isinstance(left.type, PointerType):
        items = convert(builder, right, NUMBER)
        return _advance(builder, left, items if instruction == "add" else builder.neg(items))
    if instruction not in ("and_", "or_", "xor") and left.type == TRUTH:
        left = Value(NUMBER, convert(builder, left, NUMBER))
    kind, a, b = unify(builder, left, right)
    if instruction == "ashr" and not is_signed(kind):
        instruction = "lshr"
    elif is_real(kind):
        instruction = f"f{instruction}"
    return Value(kind, getattr(builder, instruction)(a, b))


def _divide(wanted: int, builder: Any, left: Value, right: Value) -> Value:
    """The quotient (0) or the remainder (1), rounding down."""
    kind, a, b = unify(builder, left, right)
    if not is_signed(kind):
        return Value(kind, (builder.udiv, builder.urem)[wanted](a, b))
    rest, zero = builder.srem(a, b), a.type(None)
    signs_differ = builder.icmp_signed("<", builder.xor(rest, b), zero)
    rounded_up = builder.and_(builder.icmp_signed("!=", rest, zero), signs_differ)
    if wanted:
        return Value(kind, builder.select(rounded_up, builder.add(rest, b), rest))
    return Value(kind, builder.add(builder.sdiv(a, b), builder.sext(rounded_up, a.type)))


def _truth(sign: str, builder: Any, kind: Any, a: Any, b: Any) -> Any:
    if is_real(kind):
        return (builder.fcmp_unordered if sign == "!=" else builder.fcmp_ordered)(sign, a, b)
    return (builder.icmp_signed if is_signed(kind) else builder.icmp_unsigned)(sign, a, b)


def _compare(sign: str, builder: Any, left: Value, right: Value) -> Value:
    kind, a, b = unify(builder, left, right)
    truth = _truth(sign, builder, kind, a, b)
    if not isinstance(kind, VectorType):
        return Value(TRUTH, truth)
    return Value(VectorType(1, kind.lanes), truth)


def _where(builder: Any, condition: Value, left: Value, right: Value) -> Value:
    if isinstance(condition.type, VectorType) and left.type == right.type == NUMBER:
        left = _spread("u8", builder, left)
    kind, a, b = unify(builder, left, right)
    return Value(kind, builder.select(condition.llvm, a, b))


def _extreme(sign: str, builder: Any, left: Value, right: Value) -> Value:
    kind, a, b = unify(builder, left, right)
    return Value(kind, builder.select(_truth(sign, builder, kind, a, b), a, b))


def _negate(builder: Any, value: Value) -> Value:
    if is_real(value.type):
        return Value(value.type, builder.fneg(value.llvm))
    return _binary("sub", builder, number(0), value)


def _of_reals(name: str, builder: Any, value: Value) -> Value:
    function = f"llvm.{name}.{llvm_suffix(value.type)}"
    return Value(value.type, llvm_call(builder, function, value.llvm.type, value.llvm))


def _absolute(builder: Any, value: Value) -> Value:
    if is_real(value.type):
        return _of_reals("fabs", builder, value)
    return _where(builder, _compare("<", builder, value, number(0)), _negate(builder, value), value)


def _count_bits(name: str, builder: Any, value: Value) -> Value:
    flag = () if name == "ctpop" else (_I1(0),)
    function = f"llvm.{name}.{llvm_suffix(value.type)}"
    return Value(value.type, llvm_call(builder, function, value.llvm.type, value.llvm, *flag))


def _cast(kind: Any, builder: Any, value: Value) -> Value:
    return Value(kind, convert(builder, value, kind))


def _spread(name: str, builder: Any, value: Value) -> Value:
    return _cast(_vector(builder, int(name[1:]), name[0] == "i", name[0] == "f"), builder, value)


def _reinterpret(real: bool, builder: Any, value: Value) -> Value:
    kind = _vector(builder, 32, signed=True, real=real)
    return Value(kind, builder.bitcast(value.llvm, llvm_type(kind)))


def _quads(builder: Any, first: Value) -> Value:
    kind = VectorType(32, builder.module.target.lanes // 4)
    return _binary("add", builder, _counting(kind), first)


def _as_bytes(builder: Any, value: Value) -> Value:
    kind = VectorType(8, value.type.bits * value.type.lanes // 8)
    return Value(kind, builder.bitcast(value.llvm, llvm_type(kind)))


def _paired(builder: Any, low: Value, high: Value) -> Value:
    lanes, kind = low.type.lanes, _vector(builder, 2 * low.type.bits, low.type.bits == 32)
    order = [lane + half for lane in range(lanes) for half in (0, lanes)]
    woven = builder.shuffle_vector(low.llvm, high.llvm, ir.VectorType(I32, 2 * lanes)(order))
    return Value(kind, builder.bitcast(woven, llvm_type(kind)))


def _lane_bits(builder: Any, mask: Value) -> Value:
    return Value(NUMBER, builder.zext(builder.bitcast(mask.llvm, ir.IntType(mask.type.lanes)), I64))


def _bit_lanes(builder: Any, bits: Value) -> Value:
    kind, target = _vector(builder, 1), builder.module.target
    if target.triple.startswith("x86") and "+avx512bw" not in target.features.split(","):
        # With no mask registers, LLVM would fill the lanes one by one. Here each tests its own bit.
        octets, lanes = builder.bitcast(bits.llvm, ir.VectorType(_I8, 8)), range(kind.lanes)
        spread = lanes_of(builder, octets, (lane // 8 for lane in lanes))
        own = builder.and_(spread, spread.type([1 << lane % 8 for lane in lanes]))
        return Value(kind, builder.icmp_unsigned("!=", own, own.type(None)))
    narrow = builder.trunc(bits.llvm, ir.IntType(kind.lanes))
    return Value(kind, builder.bitcast(narrow, llvm_type(kind)))


def _or_lanes(builder: Any, vector: Value) -> Value:
    name = f"llvm.vector.reduce.or.{llvm_suffix(vector.type)}"
    lane = llvm_call(builder, name, vector.llvm.type.element, vector.llvm)
    return Value(NUMBER, builder.zext(lane, I64))


def _add_lanes(builder: Any, vector: Value) -> Value:
    kind = VectorType(32 if vector.type.bits < 32 else 64, vector.type.lanes, signed=True)
    wide, name = convert(builder, vector, kind), f"llvm.vector.reduce.add.{llvm_suffix(kind)}"
    return Value(NUMBER, builder.sext(llvm_call(builder, name, wide.type.element, wide), I64))


def _counting(kind: VectorType) -> Value:
    return Value(kind, llvm_type(kind)(list(range(kind.lanes))))


def _lookup(builder: Any, low: Value, high: Value, index: Value) -> Value:
    table = ir.VectorType(I64, 2)(ir.Undefined)
    for lane, half in enumerate((low, high)):
        table = builder.insert_element(table, half.llvm, I32(lane))
    table = builder.bitcast(table, ir.VectorType(_I8, 16))
    return Value(index.type, looked_up(builder, 16, lambda *_: table, index.llvm))


def _lookup_in(entries: int, builder: Any, table: Value, index: Value) -> Value:
    def part(first: int, size: int) -> Any:
        address = builder.gep(table.llvm, [I64(first)], source_etype=_I8)
        found = builder.load(address, typ=ir.VectorType(_I8, size), align=1)
        found.set_metadata("invariant.load", builder.module.add_metadata([]))
        return found

    return Value(index.type, looked_up(builder, entries, part, index.llvm))


def _shuffle(builder: Any, first: Value, second: Value, *picks: Value) -> Value:
    """Piece by piece, which LLVM makes one shuffle once it sees that the picks are constant."""
    half = llvm_type(_PIECES)
    halves = (builder.bitcast(vector.llvm, half) for vector in (first, second))
    pieces = builder.shuffle_vector(*halves, ir.VectorType(I32, 16)(list(range(16))))
    result = half(None)
    for lane, pick in enumerate(picks):
        piece = builder.extract_element(pieces, pick.llvm)
        result = builder.insert_element(result, piece, I32(lane))
    return Value(_WORDS, builder.bitcast(result, llvm_type(_WORDS)))


def _advance(builder: Any, pointer: Value, items: Any) -> Value:
    target = pointer.type.target
    is_record = issubclass(target, Record)
    item = ir.ArrayType(I64, len(language.fields(target))) if is_record else ir.IntType(target.bits)
    return Value(pointer.type, builder.gep(pointer.llvm, [items], source_etype=item))


def _get_item(builder: Any, pointer: Value, index: Value) -> Value:
    place, target = _binary("add", builder, pointer, index), pointer.type.target
    if issubclass(target, Record):
        return place
    item = builder.load(place.llvm, typ=_item_type(target), align=1)
    if target.real:
        return Value(FLOAT, builder.fpext(item, llvm_type(FLOAT)))
    return Value(NUMBER, (builder.sext if target.signed else builder.zext)(item, I64))


def _item_type(pointer: Any) -> Any:
    return llvm_type(VectorType(pointer.bits, 1, real=pointer.real)).element


def _set_item(builder: Any, pointer: Value, index: Value, value: Value) -> None:
    target = pointer.type.target
    narrowed, kind = (builder.fptrunc, FLOAT) if target.real else (builder.trunc, NUMBER)
    item = narrowed(convert(builder, value, kind), _item_type(target))
    builder.store(item, _binary("add", builder, pointer, index).llvm, align=1)


def _field(builder: Any, record: Value, name: str) -> tuple[Any, Any]:
    fields = language.fields(record.type.target)
    place = builder.gep(record.llvm, [I64(list(fields).index(name))], source_etype=I64)
    return annotated(fields[name]), place


def get_field(builder: Any, record: Value, name: str) -> Value:
    kind, place = _field(builder, record, name)
    return Value(kind, builder.load(place, typ=llvm_type(kind)))


def set_field(builder: Any, record: Value, name: str, value: Value) -> None:
    kind, place = _field(builder, record, name)
    builder.store(convert(builder, value, kind), place)


def _vector_at(builder: Any, pointer: Value) -> VectorType:
    target = pointer.type.target
    if target is Slices:
        return _slices(builder)
    return _WORDS if target is Words else _vector(builder, target.bits, target.signed, target.real)


def _load(builder: Any, pointer: Value) -> Value:
    kind = _vector_at(builder, pointer)
    return Value(kind, builder.load(pointer.llvm, typ=llvm_type(kind), align=1))


def _store(builder: Any, pointer: Value, value: Value) -> None:
    builder.store(convert(builder, value, _vector_at(builder, pointer)), pointer.llvm, align=1)


def _interleave(builder: Any, pointer: Value, *vectors: Value) -> None:
    """Of three or four, as the one shuffle that LLVM knows for an interleaved store."""
    lanes, parts = vectors[0].type.lanes, [vector.llvm for vector in (*vectors, vectors[-1])]
    both = ir.VectorType(I32, 2 * lanes)(list(range(2 * lanes)))
    halves = [builder.shuffle_vector(*parts[first : first + 2], both) for first in (0, 2)]
    order = [lane + lanes * part for lane in range(lanes) for part in range(len(vectors))]
    woven = builder.shuffle_vector(*halves, ir.VectorType(I32, len(order))(order))
    builder.store(woven, pointer.llvm, align=1)


def _copy_bytes(builder: Any, to: Value, source: Value, count: Value) -> None:
    llvm_call(builder, "llvm.memcpy.p0.p0.i64", _VOID, to.llvm, source.llvm, count.llvm, _I1(0))


def _fill_bytes(builder: Any, to: Value, value: Value, count: Value) -> None:
    byte = builder.trunc(value.llvm, _I8)
    llvm_call(builder, "llvm.memset.p0.i64", _VOID, to.llvm, byte, count.llvm, _I1(0))


def _prefetch(builder: Any, pointer: Value) -> None:
    llvm_call(builder, "llvm.prefetch.p0", _VOID, pointer.llvm, I32(0), I32(3), I32(1))


def _pause(builder: Any) -> None:
    if builder.module.target.triple.startswith("x86_64"):
        llvm_call(builder, "llvm.x86.sse2.pause", _VOID)


def _call(builder: Any, function: Value, *arguments: Value) -> Value:
    signature = ir.FunctionType(I64, [I64] * len(arguments))
    callee = builder.inttoptr(function.llvm, signature.as_pointer())
    return Value(NUMBER, builder.call(callee, [convert(builder, a, NUMBER) for a in arguments]))


def cast_to(target: type) -> Emitter:
    return partial(_cast, PointerType(target))


EMITTERS: dict[object, Emitter] = {
    operator.floordiv: partial(_divide, 0),
    operator.ifloordiv: partial(_divide, 0),
    operator.mod: partial(_divide, 1),
    operator.imod: partial(_divide, 1),
    operator.truediv: partial(_binary, "div"),
    operator.pos: partial(_cast, NUMBER),
    int: partial(_cast, NUMBER),
    float: partial(_cast, FLOAT),
    operator.neg: _negate,
    operator.invert: lambda builder, value: _binary("xor", builder, value, _ones(value)),
    operator.not_: lambda builder, value: _compare("==", builder, value, number(0)),
    operator.getitem: _get_item,
    operator.setitem: _set_item,
    bool: lambda builder, value: _compare("!=", builder, value, number(0)),
    min: partial(_extreme, "<"),
    max: partial(_extreme, ">"),
    abs: _absolute,
    language.load: _load,
    language.store: _store,
    language.interleave: _interleave,
    language.where: _where,
    language.any_lane: lambda b, mask: _compare("!=", b, _lane_bits(b, mask), number(0)),
    language.lane_bits: _lane_bits,
    language.bit_lanes: _bit_lanes,
    language.or_lanes: _or_lanes,
    language.add_lanes: _add_lanes,
    language.lanes: lambda builder: number(builder.module.target.lanes),
    language.lane_numbers: lambda builder: _counting(_vector(builder, 8)),
    language.every: partial(_spread, "u1"),
    **{
        getattr(language, name): partial(_spread, name)
        for name in ("u8", "i8", "u16", "i16", "u32", "i32", "i64", "f32", "f64")
    },
    language.as_real: partial(_reinterpret, True),
    language.as_bits: partial(_reinterpret, False),
    language.sqrt: partial(_of_reals, "sqrt"),
    language.floor: partial(_of_reals, "floor"),
    language.words: partial(_cast, _WORDS),
    language.slices: lambda builder, value: _cast(_slices(builder), builder, value),
    language.quads: _quads,
    language.paired: _paired,
    language.as_bytes: _as_bytes,
    language.lookup: _lookup,
    **{each: partial(_lookup_in, entries) for entries, each in language.LOOKUPS.items()},
    language.shuffle: _shuffle,
    language.shift_right: partial(_binary, "lshr"),
    language.popcount: partial(_count_bits, "ctpop"),
    language.trailing_zeros: partial(_count_bits, "cttz"),
    language.address: partial(_cast, NUMBER),
    language.copy_bytes: _copy_bytes,
    language.fill_bytes: _fill_bytes,
    language.prefetch: _prefetch,
    language.atomic_add: lambda b, p, n: Value(
        NUMBER, b.atomic_rmw("add", p.llvm, n.llvm, "seq_cst")
    ),
    language.atomic_load: lambda b, p: Value(NUMBER, b.load_atomic(p.llvm, "acquire", 8, typ=I64)),
    language.pause: _pause,
    language.call: _call,
}


def _ones(like: Value) -> Value:
    return Value(TRUTH, _I1(1)) if like.type == TRUTH else number(-1)


_INSTRUCTIONS = {"lshift": "shl", "rshift": "ashr"}
for _name in ("add", "sub", "mul", "and_", "or_", "xor", "lshift", "rshift"):
    for _spelling in (_name, "i" + _name.rstrip("_")):
        EMITTERS[getattr(operator, _spelling)] = partial(_binary, _INSTRUCTIONS.get(_name, _name))
for _name, _sign in {"eq": "==", "ne": "!=", "lt": "<", "le": "<=", "gt": ">", "ge": ">="}.items():
    EMITTERS[getattr(operator, _name)] = partial(_compare, _sign)
