"""Reading the part of a world that is on the screen, from however far away."""

from __future__ import annotations

from typing import NamedTuple

import numpy as np

from rulec.render.painter import Painter
from rulec.render.pixels import Packed
from rulec.session.simulation import Simulation
from rulec.world.grid import Block, Box, Cells, Quadtree, Values

_LEAF = 8
_FEW, _BAND = 1 << 11, 1 << 22  # cells


class Viewport(NamedTuple):
    """A box of squares, each `factor` cells wide. The factor is a power of two."""

    squares: Box
    factor: int

    @classmethod
    def covering(cls, cells: Box, factor: int) -> Viewport:
        x, y = cells.x // factor, cells.y // factor
        right = -(-(cells.x + cells.width) // factor)
        bottom = -(-(cells.y + cells.height) // factor)
        return cls(Box(x, y, right - x, bottom - y), factor)

    @property
    def cells(self) -> Box:
        return Box(*(number * self.factor for number in self.squares))


def look(simulation: Simulation, view: Viewport) -> Block:
    """The highest state in each square, so that a lone glider shows from any distance."""
    seen = Block(*view.squares[:2], np.zeros((view.squares.height, view.squares.width), np.uint8))
    if (boxes := _bands(simulation, view)) is not None:
        for box in boxes:
            _merge(seen, Block(box.x, box.y, simulation.read(box)), view.factor)
    elif simulation.engine.holds_tree:
        _merge_tree(seen, simulation.quadtree(), view)
    else:
        for block in simulation.blocks():
            if block.box.overlap(view.cells):
                _merge(seen, block, view.factor)
    return seen


def _bands(simulation: Simulation, view: Viewport) -> list[Box] | None:
    """The boxes to read. It is None if so much of the plane is in view that only blocks will do."""
    if simulation.program.edges.infinite:
        return [view.cells] if view.factor < _LEAF // 2 else None
    inside = view.cells.overlap(simulation.window)
    return list(inside.bands(_BAND)) if inside else []


def painted(painter: Painter, view: Viewport, seen: Block) -> Packed:
    """The colours of what `look` saw. A square takes that of a cell with its highest state."""
    simulation, boxes = painter.simulation, _bands(painter.simulation, view)
    if painter.is_plain or (boxes is None and simulation.engine.holds_tree):
        return painter.colours_of(seen)  # a tree may hold too many cells to shade them all
    if view.factor == 1 and boxes == [view.cells]:
        return painter.packed(view.cells)
    if boxes is None:
        boxes = [box for block in simulation.blocks() if (box := block.box.overlap(view.cells))]
    ranked: Values = np.full(seen.cells.shape, -1, np.int64)
    for box, packed in painter.pieces(boxes):
        ranks: Values = simulation.read(box).astype(np.int64) << 24 | packed
        _merge(Block(seen.x, seen.y, ranked), Block(box.x, box.y, ranks), view.factor)
    return np.where(ranked < 0, painter.colours_of(seen), ranked & 0xFFFFFF).astype(np.uint32)


def cut_from(tree: Quadtree, box: Box) -> Block:
    """The cells of a box, however many the tree holds elsewhere."""
    seen = Block(box.x, box.y, np.zeros((box.height, box.width), np.uint8))
    _merge_tree(seen, tree, Viewport(box, 1))
    return seen


def _merge(seen: Block, block: Block, factor: int) -> None:
    """Raise `seen` to the block's maxima. A square of `factor` cells a side makes one of `seen`."""
    if factor > 1:
        rows = _pooled(block.cells, block.y, factor)
        block = Block(block.x // factor, block.y // factor, _pooled(rows.T, block.x, factor).T)
    if shared := block.box.overlap(seen.box):
        target = seen.cells[shared.within(seen.box)]
        np.maximum(target, block.cells[shared.within(block.box)], out=target)


def _pooled(rows: Cells, first: int, factor: int) -> Cells:
    """The maximum over each run of rows that share a square. `first` numbers the top row."""
    if rows.size <= _FEW:  # this is a single call, but slow for each cell
        starts = [0, *range(-first % factor or factor, len(rows), factor)]
        return np.maximum.reduceat(rows, starts, axis=0)
    skipped = first % factor
    pooled = np.zeros_like(rows, shape=(-(-(skipped + len(rows)) // factor), rows.shape[1]))
    for offset in range(min(factor, len(rows))):
        some = rows[offset::factor]
        target = pooled[(skipped + offset) // factor :][: len(some)]
        np.maximum(target, some, out=target)
    return pooled


def _merge_tree(seen: Block, tree: Quadtree, view: Viewport) -> None:
    """Opens only the nodes in view, and only down to the size of a square."""
    highest = [tree.leaves.max(axis=(1, 2))]
    for level in tree.levels:
        highest.append(highest[-1][level].max(axis=1))
    depth, wanted = len(tree.levels), view.cells
    nodes, x, y = np.array([[len(tree.levels[-1]) - 1]]), tree.x, tree.y
    while depth and _LEAF << depth > view.factor:
        depth -= 1
        side, (height, width) = _LEAF << depth, nodes.shape
        nodes = tree.levels[depth][nodes].reshape(height, width, 2, 2).swapaxes(1, 2)
        near = Viewport.covering(wanted._replace(x=wanted.x - x, y=wanted.y - y), side).squares
        if not (kept := near.overlap(Box(0, 0, 2 * width, 2 * height))):
            return
        nodes = nodes.reshape(2 * height, 2 * width)[kept.within(Box(0, 0, 0, 0))]
        x, y = x + kept.x * side, y + kept.y * side
    if (side := _LEAF << depth) > view.factor:
        cells = tree.leaves[nodes].swapaxes(1, 2).reshape(_LEAF * len(nodes), -1)
        _merge(seen, Block(x, y, cells), view.factor)
    else:
        _merge(seen, Block(x // side, y // side, highest[depth][nodes]), view.factor // side)
