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
    if not simulation.program.edges.infinite:
        inside = view.cells.overlap(simulation.window)
        for band in inside.bands(_BAND) if inside else ():
            _merge(seen, Block(band.x, band.y, simulation.read(band)), view.factor)
    elif view.factor < _LEAF // 2:
        _merge(seen, Block(*view.cells[:2], simulation.read(view.cells)), view.factor)
    elif simulation.engine.holds_tree:
        _merge_tree(seen, simulation.quadtree(), view)
    else:
        for block in simulation.blocks():
            if block.box.overlap(view.cells):
                _merge(seen, block, view.factor)
    return seen


def painted(painter: Painter, view: Viewport, seen: Block) -> Packed:
    """The colours of what `look` saw. A square takes that of a cell with its highest state."""
    simulation = painter.simulation
    whole = simulation.program.edges.infinite or view.cells.overlap(simulation.window) == view.cells
    if view.factor == 1 and whole and not painter.is_plain:
        return painter.packed(view.cells)
    colours = painter.colours_of(seen)
    if painter.is_plain:
        return colours
    if not simulation.program.edges.infinite:
        inside = view.cells.overlap(simulation.window)
        boxes = list(inside.bands(_BAND)) if inside else []
    elif view.factor < _LEAF // 2:
        boxes = [view.cells]
    elif simulation.engine.holds_tree:  # it may hold too many cells to visit
        return colours
    else:
        boxes = [box for block in simulation.blocks() if (box := block.box.overlap(view.cells))]
    ranked: Values = np.full(colours.shape, -1, np.int64)
    for box, packed in painter.pieces(boxes):
        ranks: Values = simulation.read(box).astype(np.int64) << 24 | packed
        _merge(Block(seen.x, seen.y, ranked), Block(box.x, box.y, ranks), view.factor)
    return np.where(ranked < 0, colours, ranked & 0xFFFFFF).astype(np.uint32)


def cut_from(tree: Quadtree, box: Box) -> Block:
    """The cells of a box, however many the tree holds elsewhere."""
    seen = Block(box.x, box.y, np.zeros((box.height, box.width), np.uint8))
    _merge_tree(seen, tree, Viewport(box, 1))
    return seen


def _merge(seen: Block, block: Block, factor: int) -> None:
    """`factor` cells of the block make one of `seen`."""
    if factor > 1:
        rows = _pooled(block.cells, block.y, factor)
        block = Block(block.x // factor, block.y // factor, _pooled(rows.T, block.x, factor).T)
    if shared := block.box.overlap(seen.box):
        target = seen.cells[shared.within(seen.box)]
        np.maximum(target, block.cells[shared.within(block.box)], out=target)


def _pooled(rows: Cells, first: int, factor: int) -> Cells:
    """The maximum over each run of rows that share a square. `first` numbers the top row."""
    head = -first % factor
    if rows.size <= _FEW:  # one call, but slow for each cell
        return np.maximum.reduceat(rows, [0, *range(head or factor, len(rows), factor)], axis=0)
    parts = [rows[:head].max(axis=0, keepdims=True)] if head else []
    rest = rows[head:]
    if len(rest) > factor * factor:
        pooled = rest[::factor].copy(order="K")
        for offset in range(1, factor):
            others = rest[offset::factor]
            np.maximum(pooled[: len(others)], others, out=pooled[: len(others)])
        parts.append(pooled)
    else:
        tops = range(0, len(rest), factor)
        parts += [rest[top : top + factor].max(axis=0, keepdims=True) for top in tops]
    return np.concatenate(parts) if len(parts) > 1 else parts[0]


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
