"""The instructions for each operation of the kernel IR."""

from collections.abc import Callable
from functools import partial, reduce
from typing import Any, assert_never

from rulec.backends.wasm.encoding import Signature, of_words, unsigned
from rulec.backends.wasm.graph import Graph, Node
from rulec.backends.wasm.numbers import Numbers
from rulec.backends.wasm.vectors import LANES, Value, Vectors, registers
from rulec.kir.language import Record, fields
from rulec.kir.operations import LANE_BITS, LOADED, Op, Type, shared_type


def _item_size(pointer: Any) -> int:
    return 8 * len(fields(pointer)) if issubclass(pointer, Record) else pointer.bits // 8


class Operations:
    def __init__(self, graph: Graph, signature_number: Callable[[Signature], int]) -> None:
        self._graph, self._signature_number = graph, signature_number
        self.numbers = Numbers(graph)
        self.vectors = Vectors(graph, self.numbers)

    def constant(self, value: Any, type: Type) -> Value:
        if type == "float":
            return Value(type, [self._graph.constant("f64", value)])
        return Value(type, [(self.numbers.whole if type == "int" else self.numbers.small)(+value)])

    def cast(self, value: Value, type: Type) -> Value:
        if type in LANE_BITS:
            return self.vectors.cast(value, type)
        return Value(type, [self._number(value, type)])

    def _number(self, value: Value, type: Type = "int") -> Node:
        return self.numbers.cast(value.parts[0], value.type, type)

    def apply(self, op: Op, values: list[Value], type: Type) -> Value:
        found = self._apply(op, values, type)
        return found if isinstance(found, Value) else Value(type, [found] if found else [])

    def _apply(self, op: Op, values: list[Value], type: Type) -> Value | Node | None:
        numbers, vectors, graph = self.numbers, self.vectors, self._graph
        match op:
            case (
                Op.AND | Op.ADD | Op.MULTIPLY | Op.OR | Op.XOR | Op.SUBTRACT | Op.SHIFT_RIGHT
                | Op.SHIFT_IN_ZEROS | Op.SHIFT_LEFT | Op.MIN | Op.MAX | Op.DIVIDE | Op.QUOTIENT
                | Op.REMAINDER
            ):  # fmt: skip
                return reduce(partial(self._binary, op), values)
            case Op.CAST:
                return self.cast(values[0], type)
            case Op.LOAD:
                return Value(type, self._registers_at(values[0], registers(type)))
            case Op.WHERE | Op.CHOICE:
                return vectors.where(values[0], *(self.cast(each, type) for each in values[1:]))
            case Op.EQUAL | Op.UNEQUAL | Op.LESS | Op.AT_MOST | Op.GREATER | Op.AT_LEAST:
                shared = shared_type([*(each.type for each in values), "int"])
                if type == "mask":
                    return vectors.compare(op, shared, *values)
                return numbers.binary(op, *(self._number(each, shared) for each in values))
            case Op.ITEM | Op.SET_ITEM:
                return self._item(*values)
            case Op.FIELD | Op.SET_FIELD:
                record, offset = values[0].parts[0], 8 * values[1].parts[0].constant
                if op == Op.FIELD:
                    return numbers.load(
                        "i64.load64" if type == "int" else "i32.load", record, offset
                    )
                numbers.store("i64.store64", record, self._number(values[2]), offset)
            case Op.INVERT if type in LANE_BITS:
                return Value(type, [*map(vectors.invert, values[0].parts)])
            case Op.INVERT:
                return self._binary(
                    Op.XOR, values[0], self.constant(1 if type == "bool" else -1, type)
                )
            case Op.NEGATE | Op.ABS | Op.SQRT | Op.FLOOR:
                return self._unary(op, self.cast(values[0], type))
            case Op.AS_REAL | Op.AS_BITS | Op.AS_BYTES:
                return Value(type, values[0].parts)
            case Op.STORE:
                self._store(values[0], self.cast(values[1], LOADED[values[0].type]).parts)
            case Op.INTERLEAVE:
                self._store(values[0], vectors.woven([each.parts for each in values[1:]], 1))
            case Op.PAIRED:
                return Value(type, vectors.woven([v.parts for v in values], LANE_BITS[type] // 16))
            case Op.LOOKUP:
                halves = [self._number(each) for each in values[:2]]
                if None in (known := [half.constant for half in halves]):
                    return vectors.looked_up(vectors.from_lanes(halves, "i64x2"), values[2])
                return vectors.looked_up(vectors.constant(known, 64), values[2])
            case (
                Op.LOOKUP_16 | Op.LOOKUP_32 | Op.LOOKUP_48 | Op.LOOKUP_64 | Op.LOOKUP_96
                | Op.LOOKUP_128 | Op.LOOKUP_256
            ):  # fmt: skip
                table = self._registers_at(values[0], int(op.removeprefix("lookup_")) // 16)
                return vectors.looked_up(table, values[1])
            case Op.SHUFFLE:
                places = [4 * pick.parts[0].constant + n for pick in values[2:] for n in range(4)]
                return Value(type, vectors.gathered([*values[0].parts, *values[1].parts], places))
            case Op.ANY_LANE | Op.LANE_BITS | Op.BIT_LANES | Op.OR_LANES | Op.ADD_LANES:
                return getattr(vectors, op)(*values)
            case Op.LANES:
                return numbers.whole(LANES)
            case Op.LANE_NUMBERS:
                return Value(type, vectors.constant(range(LANES), 8))
            case Op.QUADS:
                return self._binary(
                    Op.ADD, Value(type, vectors.constant(range(LANES // 4), 32)), *values
                )
            case Op.POPCOUNT | Op.TRAILING_ZEROS:
                name = "i64.popcnt" if op == Op.POPCOUNT else "i64.ctz"
                return graph.pure(name, self._number(values[0]))
            case Op.COPY_BYTES | Op.FILL_BYTES:
                name, memories = ("copy", b"\0\0") if op == Op.COPY_BYTES else ("fill", b"\0")
                operands = (numbers.low_half(self._number(each)) for each in values)
                graph.effect(f"memory.{name}", *operands, immediate=memories)
            case Op.ATOMIC_LOAD | Op.ATOMIC_ADD:  # a module has only one thread
                before = numbers.load("i64.load64", place := values[0].parts[0])
                for amount in map(self._number, values[1:]):
                    numbers.store("i64.store64", place, numbers.binary(Op.ADD, before, amount))
                return before
            case Op.CALL:
                index, *arguments = map(self._number, values)
                kind = unsigned(self._signature_number(of_words(len(arguments))))
                arguments.append(numbers.low_half(index))
                return graph.effect(
                    "call_indirect", *arguments, immediate=kind + b"\0", gives=["i64"]
                )[0]
            case Op.PREFETCH | Op.PAUSE:
                pass
            case _:
                assert_never(op)
        return None

    def _binary(self, op: Op, a: Value, b: Value) -> Value:
        type = a.type if a.type in LANE_BITS else b.type
        if type in LANE_BITS:
            return self.vectors.binary(op, type, a, b)
        if not isinstance(a.type, str):
            items = self._number(b if op == Op.ADD else self._unary(Op.NEGATE, self.cast(b, "int")))
            return Value(a.type, [self.numbers.advanced(a.parts[0], items, _item_size(a.type))])
        if a.type != b.type or op not in (Op.AND, Op.OR, Op.XOR, Op.MIN, Op.MAX):
            type = "float" if "float" in (a.type, b.type) else "int"
        return Value(type, [self.numbers.binary(op, self._number(a, type), self._number(b, type))])

    def _unary(self, op: Op, value: Value) -> Value:
        name = "neg" if op == Op.NEGATE else op
        if value.type in LANE_BITS:
            return self.vectors.unary(name, value)
        if value.type == "float":
            return Value("float", [self._graph.pure(f"f64.{name}", *value.parts)])
        negated = self._binary(Op.SUBTRACT, self.constant(0, "int"), value)
        return negated if op == Op.NEGATE else self._binary(Op.MAX, value, negated)

    def _item(self, pointer: Value, index: Value, new: Value | None = None) -> Node | None:
        kind: Any = pointer.type
        numbers, pure = self.numbers, self._graph.pure
        (place,) = self._binary(Op.ADD, pointer, index).parts
        if issubclass(kind, Record):
            return place
        if new and kind.real:
            value = self._number(new, "float")
            value = pure("f32.demote", value) if kind.bits == 32 else value
            numbers.store(f"f{kind.bits}.store", place, value)
        elif new:
            numbers.store(f"i64.store{kind.bits}", place, self._number(new))
        elif kind.real:
            value = numbers.load(f"f{kind.bits}.load", place)
            return pure("f64.promote", value) if kind.bits == 32 else value
        else:
            sign = "" if kind.bits == 64 else "_s" if kind.signed else "_u"
            return numbers.load(f"i64.load{kind.bits}{sign}", place)
        return None

    def _registers_at(self, pointer: Value, count: int) -> list[Node]:
        return [self.numbers.load("v128.load", pointer.parts[0], 16 * n) for n in range(count)]

    def _store(self, pointer: Value, parts: Any) -> None:
        for number, part in enumerate(parts):
            self.numbers.store("v128.store", pointer.parts[0], part, 16 * number)
