"""Operations on single numbers and on memory. A truth and a pointer are i32, and an int is i64."""

import operator
from collections.abc import Callable

from rulec.backends.wasm.encoding import PAGE, unsigned
from rulec.backends.wasm.graph import Graph, Node
from rulec.kir.operations import Op, Type

# For each operator: its instruction, and what it does to constants.
OPERATORS: dict[Op, tuple[str, Callable[[int, int], int]]] = {
    Op.ADD: ("add", operator.add),
    Op.SUBTRACT: ("sub", operator.sub),
    Op.MULTIPLY: ("mul", operator.mul),
    Op.DIVIDE: ("div", operator.floordiv),
    Op.AND: ("and", operator.and_),
    Op.OR: ("or", operator.or_),
    Op.XOR: ("xor", operator.xor),
    Op.SHIFT_LEFT: ("shl", lambda a, b: a << (b & 63)),
    Op.SHIFT_RIGHT: ("shr_s", lambda a, b: a >> (b & 63)),
    Op.SHIFT_IN_ZEROS: ("shr_u", lambda a, b: a % 2**64 >> (b & 63)),
    Op.EQUAL: ("eq", operator.eq),
    Op.UNEQUAL: ("ne", operator.ne),
    Op.LESS: ("lt_s", operator.lt),
    Op.AT_MOST: ("le_s", operator.le),
    Op.GREATER: ("gt_s", operator.gt),
    Op.AT_LEAST: ("ge_s", operator.ge),
}
COMPARISONS = frozenset(list(OPERATORS)[-6:])


class Numbers:
    def __init__(self, graph: Graph) -> None:
        self._graph, self._pure = graph, graph.pure
        self.loads: dict[Node, tuple[Node, int]] = {}  # the address and the epoch of each

    def whole(self, value: int) -> Node:
        return self._graph.constant("i64", (value + 2**63) % 2**64 - 2**63)

    def small(self, value: int) -> Node:
        return self._graph.constant("i32", (value + 2**31) % 2**32 - 2**31)

    def cast(self, node: Node, source: Type, wanted: Type) -> Node:
        known = node.constant
        if wanted == source or (isinstance(wanted, type) and isinstance(source, type)):
            return node
        if wanted == "bool":
            wide: Type = "float" if source == "float" else "int"
            zero = self.cast(self.whole(0), "int", wide)
            return self.binary(Op.UNEQUAL, self.cast(node, source, wide), zero)
        if wanted == "float":
            if known is not None:
                return self._graph.constant("f64", float(known))
            return self._pure("f64.convert", self.cast(node, source, "int"))
        if wanted != "int":
            return self.low_half(self.cast(node, source, "int"))
        if known is not None:
            return self.whole(int(known))
        return self._pure("i64.trunc_sat" if source == "float" else "i64.extend_u", node)

    def low_half(self, node: Node) -> Node:
        if node.constant is not None:
            return self.small(node.constant)
        return node.operands[0] if node.name == "i64.extend_u" else self._pure("i32.wrap", node)

    def binary(self, op: Op, a: Node, b: Node) -> Node:
        if op in (Op.QUOTIENT, Op.REMAINDER):
            return self._divided(op, a, b)
        if op in (Op.MIN, Op.MAX):
            return self.select(self.binary(Op.LESS if op == Op.MIN else Op.GREATER, a, b), a, b)
        name, fold = OPERATORS[op]
        if a.type == "f64":
            return self._pure(f"f64.{name.removesuffix('_s')}", a, b)
        if a.constant is not None and b.constant is not None:
            is_small = a.type == "i32" or op in COMPARISONS
            return (self.small if is_small else self.whole)(fold(a.constant, b.constant))
        if a.constant is not None and op in (Op.ADD, Op.MULTIPLY, Op.AND, Op.OR, Op.XOR):
            a, b = b, a
        if b.constant == 0 and op not in COMPARISONS:
            return b if op in (Op.MULTIPLY, Op.AND) else a
        if b.constant == 0 and op in (Op.EQUAL, Op.UNEQUAL) and a.name == "i64.extend_u":
            a, b = a.operands[0], self.small(0)
        if b.constant == 1 and op == Op.MULTIPLY:
            return a
        return self._pure(f"{a.type}.{name}", a, b)

    def _divided(self, op: Op, a: Node, b: Node) -> Node:
        """Rounding down, where the instructions round towards zero."""
        binary, zero, divisor = self.binary, self.whole(0), b.constant or 0
        if divisor > 0 and divisor.bit_count() == 1:
            if op == Op.REMAINDER:
                return binary(Op.AND, a, self.whole(divisor - 1))
            return binary(Op.SHIFT_RIGHT, a, self.whole(divisor.bit_length() - 1))
        epoch = 0 if divisor > 0 else self._graph.epoch + 1  # any other may trap
        rest = self._pure("i64.rem_s", a, b, epoch=epoch)
        signs_differ = binary(Op.LESS, binary(Op.XOR, rest, b), zero)
        rounded_up = binary(Op.AND, binary(Op.UNEQUAL, rest, zero), signs_differ)
        if op == Op.REMAINDER:
            return self.select(rounded_up, binary(Op.ADD, rest, b), rest)
        quotient = self._pure("i64.div_s", a, b, epoch=epoch)
        return binary(Op.SUBTRACT, quotient, self.cast(rounded_up, "bool", "int"))

    def select(self, condition: Node, then: Node, otherwise: Node) -> Node:
        if condition.constant is not None or then is otherwise:
            return then if condition.constant else otherwise
        return self._pure("select", then, otherwise, condition)

    def advanced(self, pointer: Node, items: Node, size: int) -> Node:
        """Constants are added last, so that a load can take them as its offset."""
        (base, offset), (index, more) = _split(pointer), _split(items)
        base = base or self.small(0)
        if index:
            step = self.binary(Op.MULTIPLY, self.low_half(index), self.small(size))
            base = self.binary(Op.ADD, base, step)
        return self.binary(Op.ADD, base, self.small(offset + more * size))

    def _place(self, address: Node, more: int) -> tuple[Node, bytes]:
        """A base, and the alignment and offset. Nothing lies in the first page, so none wraps."""
        base, offset = _split(address)
        if not (base and 0 <= offset < PAGE):
            base, offset = address, 0
        return base, b"\0" + unsigned(offset + more)

    def load(self, name: str, address: Node, more: int = 0) -> Node:
        (base, immediate), epoch = self._place(address, more), self._graph.epoch
        node = self._pure(name, base, immediate=immediate, epoch=epoch + 1)
        if name in ("i64.load64", "f32.load") and not more:
            self.loads[node] = address, epoch
        return node

    def store(self, name: str, address: Node, value: Node, more: int = 0) -> None:
        base, immediate = self._place(address, more)
        self._graph.effect(name, base, value, immediate=immediate)


def _split(node: Node) -> tuple[Node | None, int]:
    """As a part that varies, if there is one, plus a constant."""
    if node.constant is not None:
        return None, node.constant
    if node.name in ("i32.add", "i64.add") and node.operands[1].constant is not None:
        return node.operands[0], node.operands[1].constant
    return node, 0
