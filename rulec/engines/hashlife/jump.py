"""One run of the kernel's recursion, which takes a tree any number of generations ahead."""

from itertools import count
from typing import TYPE_CHECKING, Any

import numpy as np
from numpy.typing import NDArray

from rulec.backends.numba import cache
from rulec.engines.hashlife.store import SquareStore
from rulec.engines.hashlife.trees import Tree
from rulec.kernels.hashlife import advance
from rulec.kernels.hashlife.table import CENTRE, FULL, PARTIAL
from rulec.kir.language import records

if TYPE_CHECKING:
    from rulec.engines.hashlife.base_case import BaseCase

_BUDGET = 1 << 16  # steps of the recursion between looks for Ctrl-C: some tens of milliseconds
_MOST_LABELS = 1 << 16


class Jumper:
    """The squares that a jump is working on are kept in `SquareStore.held`, from level 2 on."""

    def __init__(self, store: SquareStore, base: "BaseCase") -> None:
        self._kernels = cache.load_module("rulec.kernels.hashlife.advance")
        self._store, self._base = store, base
        self._labels: dict[tuple[int, int], int] = {}
        self._unused_labels = count(1)
        self._frames: NDArray[Any] = records(advance.Frame, 0)
        self._scratch = np.zeros(9 * (base.leaves.size // 8 + 1), np.int64)
        self._jump = records(advance.Jump, 1)
        self._jump["base_case"], self._jump["context"] = base.address, base.context
        self._jump["base_cost"], self._jump["full_generations"] = base.cost, base.generations
        self._jump["hashes"] = self._scratch.ctypes.data
        self._jump["results"] = self._scratch[9:].ctypes.data

    def horizon(self, level: int) -> int:
        """For how many generations a square decides its middle half."""
        return self._base.generations << level - 1

    def _label(self, generations: int, phase: int) -> int:
        if (generations, phase) not in self._labels:
            if len(self._labels) == _MOST_LABELS:
                self._labels.clear()  # their results are no longer found, and no harm is done
            self._labels[generations, phase] = next(self._unused_labels)
        return self._labels[generations, phase]

    def begin(self, tree: Tree, generations: int, phase: int) -> None:
        """`tree` is of level 2 or more, and `generations` is within its horizon."""
        frames = self._frames = records(advance.Frame, tree.level + 2)
        wanted, left = FULL if generations == self.horizon(tree.level) else PARTIAL, generations
        frames[tree.level] = (wanted, advance.FRESH, 0, 0, 0)
        # The first round goes all the way or nowhere, so each level has one kind of PARTIAL.
        for level in range(tree.level, 1, -1):
            half, label = self.horizon(level - 1), self._label(left, phase)
            first, left = (FULL, left - half) if left > half else (CENTRE, left)
            frames["first"][level], frames["label"][level] = first, label
            frames["second"][level] = FULL if left == half else PARTIAL
        frames["label"][1] = self._label(left, phase)
        self._store.hold(len(frames) * advance.HELD)
        self._store.held[tree.level * advance.HELD + advance.OWN] = tree.root
        jump = self._jump
        jump["frames"], jump["held"] = frames.ctypes.data, self._store.held.ctypes.data
        jump["level"] = jump["top"] = tree.level
        jump["partial_generations"], jump["t"] = left, phase

    def work(self) -> int | None:
        """Work for a moment. Returns the middle half of the tree once that is known."""
        store = self._store
        if not store.ready():
            store.held[2 * advance.HELD : int(self._jump["level"][0]) * advance.HELD] = 0
            store.make_room()
        if self._kernels.call("advance", store.table, self._jump, _BUDGET):
            return int(store.held[(len(self._frames) - 1) * advance.HELD])
        return None

    def release(self) -> None:
        self._store.held[2 * advance.HELD :] = 0
