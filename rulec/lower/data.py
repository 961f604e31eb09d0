"""Tables of numbers that kernels read as they run, with the formulas of those that may change."""

import struct
from collections import defaultdict
from collections.abc import Iterable, Mapping, Sequence
from typing import Any, NamedTuple, TypeAlias

from rulec import ir

_PACKING = {"real": "<f", "double": "<d"}


class Entry(NamedTuple):
    """A number as a word holds it. A formula that many share tells them apart by its `inputs`."""

    bits: int
    formula: ir.Node | None = None
    inputs: tuple[tuple[ir.Node, int], ...] = ()


Item: TypeAlias = int | ir.Node | Entry


class Formula(NamedTuple):
    """It gives `size` bytes, from the lowest, which lie `step` bytes apart."""

    node: ir.Node
    inputs: tuple[ir.Node, ...]
    size: int = 8
    step: int = 1


# For each formula, a row for each place that it fills: its first byte, and the inputs there.
Formulas: TypeAlias = dict[Formula, list[tuple[int, ...]]]


def packed(value: float, kind: ir.Kind) -> int:
    if kind in _PACKING:
        return int.from_bytes(struct.pack(_PACKING[kind], value), "little", signed=True)
    return int(value)


def entry(item: Item, inputs: Mapping[ir.Node, int] | None = None) -> Entry:
    """A node is one that is the same at every cell, once it has its inputs."""
    if isinstance(item, int | Entry):
        return Entry(item) if isinstance(item, int) else item
    if isinstance(item, ir.Constant | ir.Real):  # most are, in a table of properties
        return Entry(packed(item.value, ir.kind_of(item)))
    bits = packed(ir.worked_out(item, inputs or {}), ir.kind_of(item))
    return Entry(bits, item, tuple((inputs or {}).items())) if ir.givens(item) else Entry(bits)


class Table:
    def __init__(self, items: Iterable[Item] = ()) -> None:
        self.words: list[int] = []
        self.formulas: Formulas = defaultdict(list)
        self.add(items)

    def __len__(self) -> int:
        return len(self.words)

    def add(self, items: Iterable[Item]) -> int:
        """A word for each. The result is the index of the first."""
        listed: list[Any] = list(items)
        first = len(self.words)
        self.words += listed
        for index, item in enumerate(listed, first):
            if not isinstance(item, int):
                self.put(index, item)
        return first

    def put(self, index: int, item: Item) -> None:
        if not isinstance(item, int):
            self._note(item := entry(item), 8 * index, 8, 1)
            item = item.bits
        self.words[index] = item

    def extend(self, other: "Table") -> int:
        first = len(self.words)
        self.words += other.words
        for formula, rows in other.formulas.items():
            self.formulas[formula] += [(8 * first + place, *inputs) for place, *inputs in rows]
        return first

    def add_bytes(self, items: Sequence[Item], length: int, size: int) -> int:
        """`size` tables of `length` bytes: the lowest byte of each item, then the next one."""
        entries, first = [*map(entry, items)], len(self.words)
        for place, each in enumerate(entries, 8 * first):
            self._note(each, place, size, length)
        for shift in range(0, 8 * size, 8):
            self.words += byte_words([each.bits >> shift for each in entries], length)
        return first

    def _note(self, found: Entry, place: int, size: int, step: int) -> None:
        if found.formula:
            inputs = dict(found.inputs)
            self.formulas[Formula(found.formula, (*inputs,), size, step)].append(
                (place, *inputs.values())
            )


def byte_words(numbers: Sequence[int], length: int = 16) -> list[int]:
    """Their low bytes, eight to a word, and then zeros up to `length` bytes."""
    data = bytes(each % 256 for each in numbers).ljust(length, b"\0")
    return list(struct.unpack(f"<{length // 8}q", data))
