"""The instructions of one function, as values that are each assigned once.

An instruction that was already made is used again, one that does not change in a loop goes before
the loop, and one whose value nothing needs is left out.
"""

import struct
from collections import defaultdict
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from dataclasses import dataclass, field
from typing import Any, TypeAlias

from rulec.backends.wasm import encoding
from rulec.backends.wasm.encoding import INSTRUCTIONS, ValueType, signed, unsigned


@dataclass(eq=False, slots=True)
class Node:
    name: str  # of its instruction. One without a name is set from elsewhere, and is a local
    type: ValueType | None
    code: bytes = b""
    operands: Sequence["Node"] = ()
    block: "Block | None" = None
    depth: int = 0  # the loops that it is in
    constant: Any = None
    uses: int = 0
    local: bytes = b""
    is_effect: bool = False


@dataclass(eq=False, slots=True)
class Block:
    items: list["Item"] = field(default_factory=list)
    is_open: bool = True  # its values reach the instruction that is being made


@dataclass(eq=False, slots=True)
class Label:
    """A branch to it goes to the end of its block, or to the start of its loop."""

    is_loop: bool = False
    body: Block = field(default_factory=Block)


@dataclass(eq=False, slots=True)
class Conditional:
    condition: Node
    then: Block
    otherwise: Block


@dataclass(eq=False, slots=True)
class Edge:
    """A way into a place where paths join. Each local there takes a value from it."""

    depth: int
    target: Label | None  # None falls through
    block: Block = field(default_factory=Block)  # for work that only this way needs
    moves: list[tuple[Node, Node]] = field(default_factory=list)


@dataclass(eq=False, slots=True)
class Results:
    """The locals that take what the call before it gives."""

    nodes: list[Node]


Item: TypeAlias = Node | Label | Conditional | Edge | Results


class Graph:
    def __init__(self, parameters: Sequence[ValueType]) -> None:
        self.block, self._constants = Block(), Block()
        self.parameters = [Node("", each, local=unsigned(n)) for n, each in enumerate(parameters)]
        self.epoch = 0  # it changes whenever memory may have
        self._before_loops: list[Block] = []
        self._made: dict[object, Node] = {}
        self._needed: list[Node] = [*self.parameters]
        self._on_edge = False

    @property
    def depth(self) -> int:
        return len(self._before_loops)

    def constant(self, type: ValueType, value: Any) -> Node:
        key = type, value.hex() if type == "f64" else value
        if not (node := self._made.get(key)):
            node = self._made[key] = Node("const", type, constant=value)
            if type == "v128":  # which is long, so it gets a local
                node.code = INSTRUCTIONS["v128.const"].code + value.to_bytes(16, "little")
                self._constants.items.append(node)
            else:
                spelt = struct.pack("<d", value) if type == "f64" else signed(value)
                node.code = INSTRUCTIONS[f"{type}.const"].code + spelt
        return node

    def pure(self, name: str, *operands: Node, immediate: bytes = b"", epoch: int = 0) -> Node:
        """With an `epoch`, it reads memory or may trap, and so stays where it is."""
        key = name, operands, immediate, epoch
        node = self._made.get(key)
        if node and node.block and node.block.is_open and not self._on_edge:
            return node
        code, type = INSTRUCTIONS[name]
        block, depth, loops = self.block, 0, len(self._before_loops)
        for operand in operands:
            if operand.depth > depth:
                depth = operand.depth
        if epoch or self._on_edge or depth >= loops:
            depth = loops
        else:
            block = self._before_loops[depth]
        gives = operands[0].type if name == "select" else type
        node = self._made[key] = Node(name, gives, code + immediate, operands, block, depth)
        block.items.append(node)
        return node

    def effect(
        self, name: str, *operands: Node, immediate: bytes = b"", gives: Sequence[ValueType] = ()
    ) -> list[Node]:
        code = INSTRUCTIONS[name].code + immediate if name else b""
        self.block.items.append(Node(name, None, code, operands, is_effect=True))
        self._needed += operands
        self.epoch += 1
        results = [self.local(each) for each in gives]
        self.block.items += [Results(results)] if results else []
        return results

    def local(self, type: ValueType | None) -> Node:
        return Node("", type, operands=[], depth=self.depth)

    @contextmanager
    def inside(self, block: Block) -> Iterator[None]:
        outer, self.block = self.block, block
        yield
        self.block, block.is_open = outer, False

    def add_conditional(self, condition: Node, then: Block, otherwise: Block) -> None:
        self._needed.append(condition)
        self.block.items.append(Conditional(condition, then, otherwise))

    @contextmanager
    def loop(self, label: Label) -> Iterator[None]:
        self._before_loops.append(self.block)
        self.epoch += 1
        with self.inside(label.body):
            yield
        self._before_loops.pop().items.append(label)

    def enclose(self, start: int, label: Label) -> None:
        """The items from `start` on become the label's block."""
        items, label.body.is_open = self.block.items, False
        label.body.items = items[start:]
        for item in label.body.items:
            if isinstance(item, Node):
                item.block = label.body
        items[start:] = [label]

    def edge(self, target: Label | None = None) -> Edge:
        self.block.items.append(edge := Edge(self.depth, target))
        return edge

    @contextmanager
    def on(self, edge: Edge) -> Iterator[None]:
        """For adding to an edge that was made earlier."""
        loops, self._before_loops = self._before_loops, [self.block] * edge.depth
        edge.block.is_open = self._on_edge = True
        with self.inside(edge.block):
            yield
        self._before_loops, self._on_edge = loops, False

    def move(self, edge: Edge, local: Node, value: Node) -> None:
        assert isinstance(local.operands, list)
        local.operands.append(value)
        edge.moves.append((local, value))

    def code(self) -> bytes:
        """The function's locals and its body."""
        pending = self._needed
        while pending:
            node = pending.pop()
            node.uses += 1
            if node.uses == 1:
                pending += node.operands
        writer = _Writer(len(self.parameters))
        writer.block(self._constants)
        writer.block(self.block)
        declared = (b"\1" + bytes([encoding.TYPES[each]]) for each in writer.locals)
        return encoding.listed(declared) + b"".join(writer.parts) + encoding.END


class _Writer:
    """A local is used again once its value is dead, since engines take time over each."""

    def __init__(self, parameters: int) -> None:
        self.parts: list[bytes] = []
        self.locals: list[Any] = []
        self._first = parameters
        self._free: dict[object, list[bytes]] = defaultdict(list)
        self._labels: list[Label | None] = []
        self._free_after: list[list[Node]] = []  # each loop

    def _get(self, node: Node) -> None:
        if not node.local:
            self.parts.append(node.code)
            return
        self.parts.append(encoding.GET + node.local)
        node.uses -= 1
        if not node.uses:
            # A value from before a loop is needed again in its next round, as is the loop's own.
            outer = node.depth - (not node.name and node.block is not None)
            if outer < len(self._free_after):
                self._free_after[outer].append(node)
            else:
                self._free[node.type].append(node.local)

    def _set(self, node: Node) -> None:
        if not node.local:
            if free := self._free[node.type]:
                node.local = free.pop()
            else:
                node.local = unsigned(self._first + len(self.locals))
                self.locals.append(node.type)
        self.parts.append(encoding.SET + node.local)

    def block(self, block: Block) -> None:
        parts = self.parts
        for item in block.items:
            if isinstance(item, Node):
                if item.uses or item.is_effect:
                    for operand in item.operands:
                        self._get(operand)
                    parts.append(item.code)
                    if item.uses:
                        self._set(item)
            elif isinstance(item, Edge):
                self._edge(item)
            elif isinstance(item, Results):
                for node in reversed(item.nodes):
                    self._set(node) if node.uses else parts.append(encoding.DROP)
            elif isinstance(item, Conditional):
                self._get(item.condition)
                self._nested(encoding.IF, None, item.then)
                parts[-1] = b""
                self._nested(encoding.ELSE, None, item.otherwise)
            elif item.is_loop:
                self._free_after.append([])
                self._nested(encoding.LOOP, item, item.body)
                for node in self._free_after.pop():
                    self._free[node.type].append(node.local)
            else:
                self._nested(encoding.BLOCK, item, item.body)

    def _nested(self, start: bytes, label: Label | None, block: Block) -> None:
        self.parts.append(start)
        self._labels.append(label)
        self.block(block)
        self._labels.pop()
        self.parts.append(encoding.END)

    def _edge(self, edge: Edge) -> None:
        self.block(edge.block)
        moves = [(local, value) for local, value in edge.moves if local.uses or local.local]
        for _, value in moves:
            self._get(value)
        for local, _ in reversed(moves):
            self._set(local)
        if edge.target:
            self.parts.append(encoding.BRANCH + unsigned(self._labels[::-1].index(edge.target)))
