"""Operations on vectors, each of which is one or more registers of 128 bits.

A mask stays as wide as the lanes that were compared, until it meets lanes of another width.
"""

from collections.abc import Callable, Iterable, Sequence
from functools import partial, reduce

import numpy as np

from rulec.backends.wasm.graph import Graph, Node
from rulec.backends.wasm.numbers import OPERATORS, Numbers
from rulec.base.immutable import immutable
from rulec.kir.operations import LANE_BITS, REAL, SIGNED, Op, Type

LANES = 16
_ONES = 2**128 - 1
_SHAPES = {8: "i8x16", 16: "i16x8", 32: "i32x4", 64: "i64x2"}
_REAL_SHAPES: dict[Type, str] = {"f32": "f32x4", "f64": "f64x2"}
_BYTES: dict[Type, int] = {"mask": LANES, "quads": LANES, "slices": LANES, "words": 32}
_SHIFTS = Op.SHIFT_LEFT, Op.SHIFT_RIGHT, Op.SHIFT_IN_ZEROS
_OPPOSITES = {Op.UNEQUAL: Op.EQUAL, Op.AT_MOST: Op.GREATER, Op.AT_LEAST: Op.LESS}
_OPPOSITES_UNSIGNED = {Op.UNEQUAL: Op.EQUAL, Op.GREATER: Op.AT_MOST, Op.LESS: Op.AT_LEAST}


@immutable
class Value:
    type: Type
    parts: Sequence[Node]  # one, unless it is a vector


def registers(type: Type) -> int:
    return (_BYTES.get(type) or LANES * LANE_BITS[type] // 8) // 16


def shape_of(type: Type) -> str:
    return _REAL_SHAPES.get(type) or _SHAPES[LANE_BITS[type]]


def _width(mask: Sequence[Node]) -> int:
    return 128 * len(mask) // LANES


class Vectors:
    def __init__(self, graph: Graph, numbers: Numbers) -> None:
        self._graph, self._pure, self._numbers = graph, graph.pure, numbers
        self._narrower: dict[Node, Sequence[Node]] = {}  # the mask that a wider one came from

    def constant(self, lanes: Iterable[int], bits: int) -> list[Node]:
        data = b"".join((each % 2**bits).to_bytes(bits // 8, "little") for each in lanes)
        words = (int.from_bytes(data[at : at + 16], "little") for at in range(0, len(data), 16))
        return [self._graph.constant("v128", word) for word in words]

    def _repeated(self, lane: int, bits: int) -> Node:
        return self._graph.constant("v128", lane % 2**bits * (_ONES // (2**bits - 1)))

    def _known(self, value: Value) -> list[int] | None:
        """Its lanes, if they are constant whole numbers."""
        if value.type in REAL or any(part.constant is None for part in value.parts):
            return None
        bits = LANE_BITS[value.type]
        sign = 1 << bits - 1 if value.type in SIGNED else 0
        lanes = (part.constant >> at for part in value.parts for at in range(0, 128, bits))
        return [(lane + sign) % 2**bits - sign for lane in lanes]

    # Logic. A `not` is kept outermost, where the next operation can often absorb it.

    def invert(self, a: Node) -> Node:
        if a.constant is not None:
            return self._graph.constant("v128", a.constant ^ _ONES)
        return a.operands[0] if a.name == "v128.not" else self._pure("v128.not", a)

    def _and(self, a: Node, b: Node) -> Node:
        if a.constant == 0 or b.constant == _ONES or a is b:
            return a
        if b.constant == 0 or a.constant == _ONES:
            return b
        if a.name == "v128.not":
            a, b = b, a
        if a.name == "v128.not":
            return self.invert(self._or(a.operands[0], b.operands[0]))
        if b.name == "v128.not":
            return self._pure("v128.andnot", a, b.operands[0])
        return self._pure("v128.and", a, b)

    def _or(self, a: Node, b: Node) -> Node:
        if a.constant == _ONES or b.constant == 0 or a is b:
            return a
        if b.constant == _ONES or a.constant == 0:
            return b
        if "v128.not" in (a.name, b.name):
            return self.invert(self._and(self.invert(a), self.invert(b)))
        return self._pure("v128.or", a, b)

    def _select(self, mask: Node, then: Node, otherwise: Node) -> Node:
        if mask.name == "v128.not":
            mask, then, otherwise = mask.operands[0], otherwise, then
        if then is otherwise or mask.constant in (0, _ONES):
            return then if mask.constant else otherwise
        if otherwise.constant == 0 or then.constant == 0:
            return self._or(self._and(mask, then), self._and(self.invert(mask), otherwise))
        return self._pure("v128.bitselect", then, otherwise, mask)

    def where(self, mask: Value, then: Value, otherwise: Value) -> Value:
        branches = self.alike(then, otherwise)
        if mask.type != "mask":
            return Value(then.type, [*map(partial(self._numbers.select, *mask.parts), *branches)])
        chosen = self.mask_of_width(mask.parts, _width(branches[0]))
        return Value(then.type, [*map(self._select, chosen, *branches)])

    def alike(self, *values: Value) -> list[Sequence[Node]]:
        """The registers of values of one type. Masks take the width of the narrowest."""
        if values[0].type != "mask":
            return [each.parts for each in values]
        bits = min((_width(m.parts) for m in values if not _is_uniform(m.parts)), default=8)
        return [self.mask_of_width(each.parts, bits) for each in values]

    # Moving lanes.

    def gathered(self, parts: Sequence[Node], places: Sequence[int]) -> list[Node]:
        """Registers of the bytes at these places in the parts."""
        found = []
        for start in range(0, len(places), 16):
            wanted = places[start : start + 16]
            first, *others = dict.fromkeys(place // 16 for place in wanted)
            node, picks = parts[first], [place % 16 for place in wanted]
            for other in others or [first]:
                brought = (16 * (at // 16 == other != first) for at in wanted)
                order = bytes(
                    at % 16 + far if far else pick
                    for at, far, pick in zip(wanted, brought, picks, strict=True)
                )
                node = self._pure("i8x16.shuffle", node, parts[other], immediate=order)
                picks = [*range(16)]
            found.append(node)
        return found

    def woven(self, vectors: Sequence[Sequence[Node]], size: int) -> list[Node]:
        """The first lane of each, then the second of each. A lane has `size` bytes."""
        if len(vectors) == 4:
            return self.woven(
                [self.woven(vectors[:2], size), self.woven(vectors[2:], size)], 2 * size
            )
        length = 16 * len(vectors[0])
        starts = (length * n + at for at in range(0, length, size) for n in range(len(vectors)))
        parts = [part for vector in vectors for part in vector]
        return self.gathered(parts, [start + byte for start in starts for byte in range(size)])

    def _halved(self, parts: Sequence[Node], bits: int, sign: str) -> list[Node]:
        """Lanes of half as many bits. Below 64, the values must fit them."""
        if bits == 64:
            return self.gathered(parts, [at for at in range(16 * len(parts)) if at % 8 < 4])
        narrow = partial(self._pure, f"{_SHAPES[bits // 2]}.narrow_{sign}")
        return [*map(narrow, parts[::2], parts[1::2])]

    def mask_of_width(self, parts: Sequence[Node], bits: int) -> Sequence[Node]:
        if (width := _width(parts)) == bits:
            return parts
        if _is_uniform(parts):
            return [parts[0]] * (LANES * bits // 128)
        if all(part.name == "v128.not" for part in parts):
            return [*map(self.invert, self.mask_of_width([*map(self.invert, parts)], bits))]
        if width > bits:
            narrower = self._narrower.get(parts[0]) or self._halved(parts, width, "s")
            return self.mask_of_width(narrower, bits)
        size = width // 8
        doubled = [
            bytes(at + byte for at in range(half, half + 8, size) for byte in [*range(size)] * 2)
            for half in (0, 8)
        ]
        wider = [
            self._pure("i8x16.shuffle", p, p, immediate=half) for p in parts for half in doubled
        ]
        self._narrower[wider[0]] = parts
        return self.mask_of_width(wider, bits)

    def _resized(self, value: Value, bits: int) -> Sequence[Node]:
        parts, width = value.parts, LANE_BITS[value.type]
        if width != bits and (known := self._known(value)):
            return self.constant(known, bits)
        sign = "s" if value.type in SIGNED else "u"
        while width < bits:
            width *= 2
            names = [f"{_SHAPES[width]}.extend_{half}_{sign}" for half in ("low", "high")]
            parts = [self._pure(name, part) for part in parts for name in names]
        if width == 64 > bits:
            parts, width = self._halved(parts, 64, ""), 32
        if width > bits:
            parts = [self._and(part, self._repeated(2**bits - 1, width)) for part in parts]
        while width > bits:
            parts, width = self._halved(parts, width, "u"), width // 2
        return parts

    def lanes_of(self, parts: Sequence[Node], shape: str) -> list[Node]:
        places = [bytes([n]) for n in range(int(shape[-1]))]
        return [self._pure(f"{shape}.extract_lane", p, immediate=n) for p in parts for n in places]

    def from_lanes(self, numbers: Sequence[Node], shape: str) -> list[Node]:
        """Registers that have these numbers as their lanes."""
        parts, count = [], int(shape[-1])
        for first in range(0, len(numbers), count):
            part = self._pure(f"{shape}.splat", numbers[first])
            for lane, number in enumerate(numbers[first + 1 : first + count], 1):
                part = self._pure(f"{shape}.replace_lane", part, number, immediate=bytes([lane]))
            parts.append(part)
        return parts

    # Casts.

    def cast(self, value: Value, type: Type) -> Value:
        source = value.type
        if source == type:
            return value
        if source not in LANE_BITS:
            return Value(type, [self._spread(value, type)] * registers(type))
        if source == "mask" and type not in REAL:
            ones = self.mask_of_width(value.parts, LANE_BITS[type])
            return Value(type, [self._pure(f"{shape_of(type)}.neg", part) for part in ones])
        if source in REAL or type in REAL:
            return self._converted(value, type)
        return Value(type, self._resized(value, LANE_BITS[type]))

    def _spread(self, value: Value, type: Type) -> Node:
        numbers, (node,), bits = self._numbers, value.parts, LANE_BITS[type]
        if type == "mask":
            truth = numbers.cast(node, value.type, "bool")
            if truth.constant is not None:
                return self._repeated(-truth.constant, 32)
            return self._pure("i32x4.splat", numbers.binary(Op.SUBTRACT, numbers.small(0), truth))
        is_exact = node.constant is not None and abs(node.constant) < 2**53  # as a double
        if type == "f32" and value.type == "int" and not is_exact:
            return self._pure("f32x4.splat", self._pure("f32.convert", node))
        if type == "f32" and node.name == "f64.promote":  # as when it has been read from memory
            node = node.operands[0]
        else:
            node = numbers.cast(node, value.type, "float" if type in REAL else "int")
        if (known := node.constant) is not None:
            if type in REAL:
                with np.errstate(over="ignore"):  # what is too large becomes infinite
                    known = int(np.array(known, f"f{bits // 8}").view(f"u{bits // 8}"))
            return self._repeated(known, bits)
        address, epoch = numbers.loads.get(node, (None, None))
        if address and epoch == self._graph.epoch:
            return numbers.load(f"v128.load{bits}_splat", address)
        if bits < 64 and node.type != "f32":
            node = self._pure("f32.demote", node) if type == "f32" else numbers.low_half(node)
        return self._pure(f"{shape_of(type)}.splat", node)

    def _converted(self, value: Value, type: Type) -> Value:
        """To or from reals, by way of the types that an instruction goes between."""
        source, parts, pure = value.type, value.parts, self._pure
        sign = "u" if "u32" in (source, type) else "s"
        match source, type:
            case ("i64", "f32" | "f64") | (
                "f64",
                "i64",
            ):  # by way of a double, it would round twice
                name = f"{type}.convert" if type in REAL else "i64.trunc_sat"
                lanes = [pure(name, lane) for lane in self.lanes_of(parts, shape_of(source))]
                return Value(type, self.from_lanes(lanes, shape_of(type)))
            case "i32" | "u32", "f32":
                return Value(type, [pure(f"f32x4.convert_{sign}", part) for part in parts])
            case "f32", "i32" | "u32":
                return Value(type, [pure(f"i32x4.trunc_sat_f32_{sign}", part) for part in parts])
            case "i32" | "u32" | "f32", "f64":
                name = "f64x2.promote" if source == "f32" else f"f64x2.convert_{sign}"
                halves = ((p, *self.gathered([p], [*range(8, 16)] * 2)) for p in parts)
                return Value(type, [pure(name, half) for both in halves for half in both])
            case "f64", "i32" | "u32" | "f32":
                name = "f32x4.demote" if type == "f32" else f"i32x4.trunc_sat_f64_{sign}"
                lower = [at for at in range(16 * len(parts)) if at % 16 < 8]
                return Value(type, self.gathered([pure(name, part) for part in parts], lower))
        return self.cast(self.cast(value, "f64" if "i64" in (source, type) else "i32"), type)

    # Arithmetic.

    def binary(self, op: Op, type: Type, a: Value, b: Value) -> Value:
        """The operands are vectors of that type, or numbers."""
        if op in _SHIFTS:
            return Value(type, self._shifted(op, self.cast(a, type), b))
        a, b = self.cast(a, type), self.cast(b, type)
        if op in (Op.AND, Op.OR, Op.XOR):
            exclusive = partial(self._pure, "v128.xor")
            join = self._and if op == Op.AND else self._or if op == Op.OR else exclusive
            return Value(type, [*map(join, *self.alike(a, b))])
        if op in (Op.QUOTIENT, Op.REMAINDER):
            return self._divided(op, a, b)
        if op in (Op.MIN, Op.MAX) and type == "i64":
            return self.where(
                self.compare(Op.LESS if op == Op.MIN else Op.GREATER, type, a, b), a, b
            )
        if op in OPERATORS and (left := self._known(a)) and (right := self._known(b)):
            return Value(type, self.constant(map(OPERATORS[op][1], left, right), LANE_BITS[type]))
        return Value(type, [*map(self._arithmetic(op, type), a.parts, b.parts)])

    def _arithmetic(self, op: Op, type: Type) -> Callable[[Node, Node], Node]:
        shape, pure = shape_of(type), self._pure
        if op in (Op.MIN, Op.MAX) and type in REAL:  # this order gives the second beside a NaN
            return lambda a, b: pure(f"{shape}.p{op}", b, a)
        if op in (Op.MIN, Op.MAX):
            return partial(pure, f"{shape}.{op}_{'s' if type in SIGNED else 'u'}")
        if op in (Op.ADD, Op.SUBTRACT):
            return partial(self._sum, shape, op == Op.ADD)
        if shape == "i8x16":
            return self._product_of_bytes
        return partial(pure, f"{shape}.{OPERATORS[op][0]}")

    def _sum(self, shape: str, adds: bool, a: Node, b: Node) -> Node:
        """A mask counts as its negation, so counting subtracts the mask itself."""
        if b.name == f"{shape}.neg":
            adds, b = not adds, b.operands[0]
        if shape[0] == "i" and (b.constant == 0 or (adds and a.constant == 0)):
            return a if b.constant == 0 else b
        return self._pure(f"{shape}.{'add' if adds else 'sub'}", a, b)

    def _product_of_bytes(self, a: Node, b: Node) -> Node:
        low, pure = self._repeated(255, 16), self._pure
        odd = pure("i16x8.shr_u", a, self._numbers.small(8)), self._and(b, self.invert(low))
        return self._or(self._and(pure("i16x8.mul", a, b), low), pure("i16x8.mul", *odd))

    def _shifted(self, op: Op, value: Value, count: Value) -> Sequence[Node]:
        type, bits, numbers = value.type, LANE_BITS[value.type], self._numbers
        if count.type in LANE_BITS:  # no instruction has a count for each lane, so bit by bit
            for step in (1 << n for n in range(bits.bit_length() - 1)):
                amount = Value("int", [numbers.whole(step)])
                wanted = self.compare(
                    Op.EQUAL, type, self.binary(Op.AND, type, count, amount), amount
                )
                value = self.where(wanted, self.binary(op, type, value, amount), value)
            return value.parts
        keeps_sign = op == Op.SHIFT_RIGHT and type in SIGNED
        name = "shl" if op == Op.SHIFT_LEFT else "shr_s" if keeps_sign else "shr_u"
        by = numbers.low_half(numbers.cast(count.parts[0], count.type, "int"))
        if bits == 8 and by.constant is not None and not keeps_sign:  # as processors do it
            kept = self._repeated(255 << by.constant if name == "shl" else 255 >> by.constant, 8)
            return [self._and(self._pure(f"i16x8.{name}", p, by), kept) for p in value.parts]
        return [self._pure(f"{_SHAPES[bits]}.{name}", part, by) for part in value.parts]

    def _divided(self, op: Op, a: Value, b: Value) -> Value:
        """No instruction divides lanes of integers. Floats are exact for all but the widest."""
        type = a.type
        if LANE_BITS[type] == 64:
            lanes = (self.lanes_of(each.parts, "i64x2") for each in (a, b))
            return Value(
                type, self.from_lanes([*map(partial(self._numbers.binary, op), *lanes)], "i64x2")
            )
        real: Type = "f64" if LANE_BITS[type] == 32 else "f32"
        exact = self.binary(Op.DIVIDE, real, a, b)
        quotient = self.cast(self.unary("floor", exact), type)
        if op == Op.QUOTIENT:
            return quotient
        return self.binary(Op.SUBTRACT, type, a, self.binary(Op.MULTIPLY, type, quotient, b))

    def unary(self, name: str, value: Value) -> Value:
        if name == "abs" and value.type not in (*SIGNED, *REAL):
            return value
        name = f"{shape_of(value.type)}.{name}"
        return Value(value.type, [self._pure(name, part) for part in value.parts])

    def compare(self, op: Op, type: Type, a: Value, b: Value) -> Value:
        """By the comparisons that processors have, and their opposites."""
        opposites = _OPPOSITES if type in SIGNED else _OPPOSITES_UNSIGNED
        if op in opposites and (type not in REAL or op == Op.UNEQUAL):
            return Value("mask", [*map(self.invert, self.compare(opposites[op], type, a, b).parts)])
        name = OPERATORS[op][0].replace(
            "_s", "" if type in REAL else "_s" if type in SIGNED else "_u"
        )
        test = partial(self._pure, f"{shape_of(type)}.{name}")
        return Value("mask", [*map(test, self.cast(a, type).parts, self.cast(b, type).parts)])

    # Across the lanes.

    def any_lane(self, mask: Value) -> Node:
        joined = reduce(self._or, mask.parts)
        if joined.constant is not None:
            return self._numbers.small(joined.constant != 0)
        return self._pure("v128.any_true", joined)

    def lane_bits(self, mask: Value) -> Node:
        (part,) = self.mask_of_width(mask.parts, 8)
        return self._pure("i64.extend_u", self._pure("i8x16.bitmask", part))

    def bit_lanes(self, bits: Value) -> Value:
        (both,) = self.cast(bits, "u16").parts[:1]
        spread = self.gathered([both], [lane // 8 for lane in range(LANES)])
        powers = Value("u8", self.constant((1 << lane % 8 for lane in range(LANES)), 8))
        return self.compare(
            Op.EQUAL, "u8", self.binary(Op.AND, "u8", Value("u8", spread), powers), powers
        )

    def or_lanes(self, vector: Value) -> Node:
        binary, whole, bits = self._numbers.binary, self._numbers.whole, LANE_BITS[vector.type]
        word = binary(Op.OR, *self.lanes_of([reduce(self._or, vector.parts)], "i64x2"))
        for half in (each for each in (32, 16, 8) if each >= bits):
            word = binary(Op.OR, word, binary(Op.SHIFT_IN_ZEROS, word, whole(half)))
        return binary(Op.AND, word, whole(2**bits - 1))

    def add_lanes(self, vector: Value) -> Node:
        total = reduce(partial(self._pure, "i64x2.add"), self._resized(vector, 64))
        return self._numbers.binary(Op.ADD, *self.lanes_of([total], "i64x2"))

    def looked_up(self, table: Sequence[Node], index: Value) -> Value:
        """A swizzle gives 0 for an index that is outside its sixteen bytes."""
        (rest,), found = index.parts, []
        for part in table:
            found.append(self._pure("i8x16.swizzle", part, rest))
            rest = self._pure("i8x16.sub", rest, self._repeated(16, 8))
        return Value("u8", [reduce(self._or, found)])


def _is_uniform(mask: Sequence[Node]) -> bool:
    """Whether it is the same at any width."""
    first = mask[0]
    is_splat = first.constant in (0, _ONES) or first.name == "i32x4.splat"
    return is_splat and all(part is first for part in mask)
