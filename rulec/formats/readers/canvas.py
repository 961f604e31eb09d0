"""Runs of cells gathered into blocks, so that memory follows the live cells."""

from __future__ import annotations

from typing import NamedTuple, TypeAlias

import numpy as np
from numpy.typing import NDArray

from rulec.world.grid import Block, Box, Cells

Integers: TypeAlias = NDArray[np.int64]

_TILE = 64
_LONGEST_RUN = 1 << 22  # tiles are square, so a thin line costs an engine far more than its cells
MOST_BLOCKS = 1 << 20


class Runs(NamedTuple):
    """Horizontal runs of live cells, by row and then column, which do not overlap."""

    x: Integers
    y: Integers
    length: Integers
    state: Cells

    def part(self, start: int, stop: int) -> Runs:
        cut = slice(start, stop)
        return Runs(self.x[cut], self.y[cut], self.length[cut], self.state[cut])


class TooLarge(Exception):
    """The cells would take more memory than a file of this size is allowed."""


class Canvas:
    def __init__(self, file_size: int, world: tuple[int, int] = (0, 0)) -> None:
        """A few bytes can describe more cells than any memory holds, so the room is limited.

        A saved world may fill its own size.
        """
        self.blocks: list[Block] = []
        self.box: Box | None = None
        self._room = min((1 << 28) + 256 * file_size, 1 << 32) + world[0] * world[1]
        self._longest = max(_LONGEST_RUN, world[0])

    def add_points(self, x: Integers, y: Integers) -> None:
        """All the cells of a two-state pattern, in any order and with any repeats."""
        order = np.lexsort((x, y))
        x, y = x[order], y[order]
        new = _changes(x, y)
        self.add(Runs(x[new], y[new], np.ones(len(new), np.int64), np.ones(len(new), np.uint8)))

    def add(self, runs: Runs) -> None:
        """Adds runs. The bounding boxes of different calls must not overlap."""
        if not len(runs.x):
            return
        x, y = int(runs.x.min()), int(runs.y[0])
        box = Box(x, y, int((runs.x + runs.length).max()) - x, int(runs.y[-1]) + 1 - y)
        self.box = box.union(self.box) if self.box else box
        area, live = box.width * box.height, int(runs.length.sum())
        if live > self._room or int(runs.length.max()) > self._longest:
            raise TooLarge
        if area <= max(_TILE * _TILE, 32 * live):
            cells = self._painted(area, (runs.y - y) * box.width + (runs.x - x), runs)
            self.blocks.append(Block(x, y, cells.reshape(box.height, box.width)))
        else:
            self._add_tiles(_cut_at_tiles(runs))

    def _painted(self, area: int, starts: Integers, runs: Runs) -> Cells:
        self._room -= area
        if self._room < 0:
            raise TooLarge
        steps = np.zeros(area + 1, np.uint8)
        steps[starts] = runs.state
        steps[starts + runs.length] -= runs.state
        return np.cumsum(steps, dtype=np.uint8, out=steps)[:area]

    def _add_tiles(self, runs: Runs) -> None:
        """One block for each tile, as small as its cells allow, all painted in one buffer."""
        order = np.lexsort((runs.x // _TILE, runs.y // _TILE))
        runs = Runs(runs.x[order], runs.y[order], runs.length[order], runs.state[order])
        firsts = _changes(runs.x // _TILE, runs.y // _TILE)
        if len(self.blocks) + len(firsts) > MOST_BLOCKS:
            raise TooLarge
        left, top = np.minimum.reduceat(runs.x, firsts), runs.y[firsts]
        width = np.maximum.reduceat(runs.x + runs.length, firsts) - left
        height = np.maximum.reduceat(runs.y, firsts) + 1 - top
        ends = np.cumsum(width * height)
        begins = ends - width * height
        tile = np.repeat(np.arange(len(firsts)), np.diff(firsts, append=len(order)))
        starts = begins[tile] + (runs.y - top[tile]) * width[tile] + runs.x - left[tile]
        cells = self._painted(int(ends[-1]), starts, runs)
        for x, y, across, begin, end in np.stack([left, top, width, begins, ends], 1).tolist():
            self.blocks.append(Block(x, y, cells[begin:end].reshape(-1, across)))


def _changes(x: Integers, y: Integers) -> Integers:
    """The indices at which (x, y) differs from the pair before."""
    new = np.ones(len(x), bool)
    new[1:] = (x[1:] != x[:-1]) | (y[1:] != y[:-1])
    return np.flatnonzero(new)


def _cut_at_tiles(runs: Runs) -> Runs:
    end = runs.x + runs.length
    pieces = (end - 1) // _TILE - runs.x // _TILE + 1
    if int(pieces.sum()) - len(pieces) > MOST_BLOCKS:
        raise TooLarge
    run = np.repeat(np.arange(len(pieces)), pieces)
    nth = np.arange(len(run)) - (np.cumsum(pieces) - pieces)[run]
    edge = (runs.x[run] // _TILE + nth) * _TILE
    x = np.maximum(runs.x[run], edge)
    return Runs(x, runs.y[run], np.minimum(end[run], edge + _TILE) - x, runs.state[run])
