"""The memory of HashLife: a table of squares that grows to a cap, and is then collected.

Ctrl-C may land between any two lines, so each change either is one kernel call or leaves work
that `ready` will finish.
"""

from collections.abc import Callable
from typing import Any, TypeAlias, TypeVar

import numpy as np
from numpy.typing import NDArray

from rulec.backends.numba import cache
from rulec.base.errors import RulecError
from rulec.base.memory import memory_limit
from rulec.kernels.hashlife.advance import MOST_ADDED
from rulec.kernels.hashlife.table import CENTRE, LABEL, NODE_INTS, Table
from rulec.kir.language import records

Squares: TypeAlias = NDArray[np.int32]
_Result = TypeVar("_Result")

_NODE_BYTES, _SLOT_BYTES = 4 * NODE_INTS, 4
_FIRST_SLOT_BITS, _MOST_SLOT_BITS = 16, 30
_FIRST_ARENA = 16 << 20
_LEAST_MEMORY = 16 << 10
_SLICE = 1 << 20  # steps of indexing or collecting between looks for Ctrl-C


class TableFull(RulecError):
    """The cap is too low for the pattern."""


class _CollectionNeededError(Exception):
    pass


def _size(count: int) -> str:
    unit = min(3, max(1, (count.bit_length() - 1) // 10))
    return f"{count / 1024**unit:,.4g} {' KMG'[unit]}iB"


class SquareStore:
    def __init__(self, leaf_bytes: int, memory: int | None) -> None:
        most = memory_limit() * 2 // 3
        self._at_most = memory is not None and memory >= most
        self.cap = memory_limit() // 4 if memory is None else min(memory, most)
        if self.cap < (least := max(_LEAST_MEMORY, 8 * MOST_ADDED * leaf_bytes)):
            raise TableFull(
                f"HashLife needs at least {_size(least)} of memory for these rules, "
                f"and may use {self.cap:,} bytes; give it more with --memory"
            )
        self._kernels = cache.load_module("rulec.kernels.hashlife.table")
        self._leaf_bytes, self._square_bytes = leaf_bytes, max(leaf_bytes, _NODE_BYTES)
        # The index is at most half full. It gets the size that lets the most squares fit.
        self._most_slot_bits = max(range(8, _MOST_SLOT_BITS + 1), key=self._fitting)
        self._most_arena = self._arena_beside(self._most_slot_bits)
        self.table = records(Table, 1)
        self.table["leaf_words"] = leaf_bytes // 8
        self.held: Squares = np.zeros(0, np.int32)  # what a collection keeps, and renumbers
        self.crowdings = 0  # how often a jump has filled the table
        self._arena = np.zeros(_NODE_BYTES + leaf_bytes, np.uint8)
        self._slots = np.zeros(0, np.int32)
        self._move_to_arena(_FIRST_ARENA if self.cap > 8 * _FIRST_ARENA else self._most_arena)

    def _arena_beside(self, slot_bits: int) -> int:
        # A collection takes a bit for each square, and as much again to count the bits.
        return (self.cap - (_SLOT_BYTES << slot_bits)) * 63 // 64 // 64 * 64

    def _fitting(self, slot_bits: int) -> int:
        return min(1 << slot_bits - 1, self._arena_beside(slot_bits) // _NODE_BYTES)

    def _field(self, name: str) -> int:
        return int(self.table[name][0])

    @property
    def nodes(self) -> Squares:
        """The quarters of each node, by its number. They are valid until a square is added."""
        size = (self._field("node_count") + 1) * _NODE_BYTES
        return self._arena[:size].view(np.int32).reshape(-1, NODE_INTS)[:, :4]

    def leaves(self, squares: Squares) -> NDArray[np.uint8]:
        size = (self._field("leaf_count") + 1) * self._leaf_bytes
        return self._arena[-size:].reshape(-1, self._leaf_bytes)[squares - 1]

    def __len__(self) -> int:
        return self._field("node_count") + self._field("leaf_count")

    @property
    def used(self) -> int:
        """How many bytes of the arena are in use."""
        nodes, leaves = self._field("node_count") + 1, self._field("leaf_count") + 1
        return nodes * _NODE_BYTES + leaves * self._leaf_bytes

    def hold(self, count: int) -> None:
        """Lengthen `held` to at least `count`."""
        if count > len(self.held):
            self.held = np.pad(self.held, (0, count - len(self.held)))

    def _spare(self, arena: int, slot_bits: int) -> int:
        return min((arena - self.used) // self._square_bytes, (1 << slot_bits - 1) - 1 - len(self))

    def ready(self) -> bool:
        """Prepare the table for more squares, growing it if need be. False if it is at its cap."""
        if self._spare(self._most_arena, self._most_slot_bits) < MOST_ADDED:
            return False
        if self._spare(len(self._arena), _MOST_SLOT_BITS) < MOST_ADDED:
            self._move_to_arena(self._most_arena)  # pages cost nothing until they are touched
        bits = min(max(_FIRST_SLOT_BITS, len(self._slots).bit_length() - 1), self._most_slot_bits)
        while self._spare(len(self._arena), bits) < MOST_ADDED:
            bits = min(bits + (2 if bits < 24 else 1), self._most_slot_bits)
        if bits != self._field("slot_bits"):
            self.table["slot_bits"] = 0
            self._slots = np.zeros(0, np.int32)  # freed first, to stay under the cap
            self._slots = np.zeros(1 << bits, np.int32)
            self.table["nodes_indexed"] = self.table["leaves_indexed"] = 0
            self.table["slots"], self.table["slot_bits"] = self._slots.ctypes.data, bits
        self._point_at_arena()
        if self._field("nodes_indexed") + self._field("leaves_indexed") < len(self):
            while self._kernels.call("index_more", self.table, _SLICE, np.empty(64, np.int64)):
                pass
        self.table["spare"] = self._spare(len(self._arena), bits)
        return True

    def _point_at_arena(self) -> None:
        self.table["nodes"] = self._arena.ctypes.data
        self.table["leaves"] = self._arena.ctypes.data + len(self._arena) - self._leaf_bytes

    def _move_to_arena(self, size: int) -> None:
        nodes = (self._field("node_count") + 1) * _NODE_BYTES
        leaves = (self._field("leaf_count") + 1) * self._leaf_bytes
        try:
            memory = np.empty(size + 64, np.uint8)
        except MemoryError:
            raise TableFull(
                f"the system refused HashLife {_size(size)} of memory; lower its cap with --memory"
            ) from None
        arena = memory[-memory.ctypes.data % 64 :][:size]  # so that no node spans two cache lines
        arena[:nodes], arena[-leaves:] = self._arena[:nodes], self._arena[-leaves:]
        self._arena = arena

    def add_nodes(self, fours: NDArray[Any]) -> Squares:
        """The squares with these quarters, which lie along the last axis. See `building`."""
        rows = np.ascontiguousarray(fours, np.int32).reshape(-1, 4)
        return self._add("add_nodes", rows).reshape(fours.shape[:-1])

    def add_leaves(self, packed: NDArray[np.uint8]) -> Squares:
        return self._add("add_leaves", np.ascontiguousarray(packed))

    def _add(self, kernel: str, rows: NDArray[Any]) -> Squares:
        found, done = np.empty(len(rows), np.int32), 0
        while done < len(rows):
            count = len(rows) - done
            if count > self._field("spare") and not self.ready():
                raise _CollectionNeededError
            count = min(count, self._field("spare"), _SLICE)
            self._kernels.call(kernel, self.table, rows[done:], found[done:], count)
            done += count
        return found

    def building(self, build: Callable[[], _Result]) -> _Result:
        """Run something that adds squares. If they do not fit, collect, and run it afresh."""
        for attempt in range(2):
            if attempt:
                self.collect(keep_results=False)
            try:
                if self.ready():
                    return build()
            except _CollectionNeededError:
                continue
        raise self.full()

    def make_room(self) -> None:
        """Collect, keeping recent work and known futures unless they crowd the table."""
        self.crowdings += 1
        self.collect(keep_results=True, share=0.5)
        if self._fullness() > 0.7:
            self.collect(keep_results=False)
        if self._fullness() > 0.9 or not self.ready():
            raise self.full()

    def _fullness(self) -> float:
        return max(self.used / self._most_arena, len(self) / (1 << self._most_slot_bits - 1))

    def collect(self, keep_results: bool, share: float = 0) -> None:
        """Keep what is held, and then the newest nodes, until that is `share` of all squares."""
        kernels = cache.load_module("rulec.kernels.hashlife.collect")
        self.table["spare"] = 0
        self._point_at_arena()
        marks = np.zeros(len(self) // 64 + 1, np.uint64)
        roots, newest = self.held, self._field("node_count")
        batch, links = newest // 128 + 1, LABEL if keep_results else CENTRE
        while len(roots):
            # A walk stacks fewer squares on each level than `held` has room for.
            stack, depth = np.pad(roots, (0, len(self.held) + NODE_INTS)), len(roots) + 1
            while depth:
                depth = kernels.call("mark", self.table, marks, stack, depth, links, _SLICE)
            if np.bitwise_count(marks).sum() >= share * len(self):
                break
            roots = np.arange(max(newest - batch, 0), newest, dtype=np.int32) + 1
            newest -= batch
        before = np.zeros(len(marks), np.int64)
        np.cumsum(np.bitwise_count(marks[:-1]), dtype=np.int64, out=before[1:])
        kernels.call("compact", self.table, marks, before, self.held, len(self.held))

    def full(self) -> TableFull:
        remedy = "" if self._at_most else "; give it more with --memory"
        cause = f"the pattern does not fit in the {_size(self.cap)} of memory that HashLife may use"
        return TableFull(cause + remedy)
