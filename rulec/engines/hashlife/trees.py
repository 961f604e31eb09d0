"""Reading, writing and measuring a tree of squares, a whole level at a time."""

from collections.abc import Iterator
from dataclasses import dataclass
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from rulec.engines.hashlife.leaves import Leaves
from rulec.engines.hashlife.store import Squares, SquareStore
from rulec.engines.quadtrees import cut, distinct_rows, paste
from rulec.world.grid import Block, Box, Cells, Quadtree

_CELLS_AT_ONCE = 1 << 22
_INNER = (np.arange(4), np.arange(4)[::-1])  # picks the central four of 16 sub-quarters


class Tree(NamedTuple):
    """A square of level 1 or more, with its top-left corner at (x, y). All outside it is empty."""

    root: int
    level: int
    x: int
    y: int


def _distinct(squares: NDArray[Any]) -> tuple[Squares, NDArray[np.int64]]:
    """The distinct squares, the empty one first, and each square's index among them."""
    signed = -1 if squares.min(initial=0) < 0 else 1
    distinct, indices = np.unique(np.append(signed * squares, 0), return_inverse=True)
    return signed * distinct, indices[:-1].reshape(squares.shape)


@dataclass(frozen=True)
class Forest:
    """The trees of one store. Call a method that makes a Tree inside `SquareStore.building`."""

    store: SquareStore
    leaves: Leaves

    def box(self, tree: Tree) -> Box:
        side = self.leaves.side << tree.level
        return Box(tree.x, tree.y, side, side)

    def widened(self, tree: Tree) -> Tree:
        """The same cells in the middle of a square twice as wide."""
        quarters = np.zeros((4, 4), np.int32)
        quarters[_INNER] = self.store.nodes[tree.root]
        root = self.store.add_nodes(self.store.add_nodes(quarters))
        margin = self.box(tree).width // 2
        return Tree(int(root), tree.level + 1, tree.x - margin, tree.y - margin)

    def narrowed(self, tree: Tree) -> Tree:
        """The same cells, with as much of the empty border removed as possible."""
        nodes, margin, level = self.store.nodes, 0, tree.level
        four = nodes[tree.root]
        while level > 1:
            sixteen = nodes[four]
            if np.count_nonzero(sixteen) > np.count_nonzero(sixteen[_INNER]):
                break
            four, margin = sixteen[_INNER], margin + (self.leaves.side << level) // 4
            level -= 1
        return Tree(int(self.store.add_nodes(four)), level, tree.x + margin, tree.y + margin)

    def _descend(self, tree: Tree, box: Box) -> Iterator[tuple[Squares, tuple[slice, slice]]]:
        """For each level, the quarters of the squares under `box`, and the slices under it."""
        nodes, touched, left, top = self.store.nodes, np.array([[tree.root]]), 0, 0
        for level in range(tree.level - 1, -1, -1):
            quarters = paste(nodes[touched].reshape(*touched.shape, 2, 2))
            side, x, y = self.leaves.side << level, box.x - tree.x, box.y - tree.y
            columns = slice(x // side - 2 * left, (x + box.width - 1) // side - 2 * left + 1)
            rows = slice(y // side - 2 * top, (y + box.height - 1) // side - 2 * top + 1)
            yield quarters, (rows, columns)
            touched, left, top = quarters[rows, columns], x // side, y // side

    def _cells(self, tree: Tree, box: Box, leaves: Squares) -> Block:
        """The cells of the leaves that `box` touches."""
        side = self.leaves.side
        cells = self.leaves.unpack(self.store.leaves(leaves.ravel()))
        x, y = box.x - (box.x - tree.x) % side, box.y - (box.y - tree.y) % side
        return Block(x, y, paste(cells.reshape(*leaves.shape, side, side)))

    def read(self, tree: Tree, box: Box) -> Cells:
        cells = np.zeros((box.height, box.width), np.uint8)
        inside = box.overlap(self.box(tree))
        for band in inside.bands(_CELLS_AT_ONCE) if inside else ():
            *_, (quarters, touched) = self._descend(tree, band)
            block = self._cells(tree, band, quarters[touched])
            cells[band.within(box)] = block.cells[band.within(block.box)]
        return cells

    def written(self, tree: Tree, block: Block) -> Tree:
        while self.box(tree).overlap(block.box) != block.box:
            tree = self.widened(tree)
        for band in block.box.bands(_CELLS_AT_ONCE):
            path = list(self._descend(tree, band))
            quarters, touched = path[-1]
            patch = self._cells(tree, band, quarters[touched])
            patch.cells[band.within(patch.box)] = block.cells[band.within(block.box)]
            squares = self._add_leaves(cut(patch.cells, self.leaves.side))
            for quarters, touched in reversed(path):
                quarters[touched] = squares
                squares = self._add_nodes(cut(quarters, 2))
            tree = tree._replace(root=squares.item())
        return tree

    def _add_leaves(self, cells: Cells) -> Squares:
        return self.store.add_leaves(self.leaves.pack(cells)).reshape(cells.shape[:-2])

    def _add_nodes(self, quarters: Squares) -> Squares:
        return self.store.add_nodes(quarters.reshape(*quarters.shape[:-2], 4))

    def planted(self, source: Quadtree) -> Tree:
        """A Quadtree's leaves are 8 wide, so ours are made by cutting them or by joining them."""
        side, levels = self.leaves.side, list(source.levels)
        while 8 << len(levels) < 2 * side:
            levels.append(np.array([[0, 0, 0, 0], [len(levels[-1]) - 1, 0, 0, 0]]))
        joined = max(0, side.bit_length() - 4)
        total = len(levels[joined - 1]) if joined else len(source.leaves)
        count, parts = max(1, _CELLS_AT_ONCE // max(side, 8) ** 2), []
        for first in range(0, total, count):
            grids = np.arange(first, min(first + count, total)).reshape(-1, 1, 1)
            for level in reversed(levels[:joined]):
                grids = paste(level[grids].reshape(*grids.shape, 2, 2))
            squares = self._add_leaves(cut(paste(source.leaves[grids]), side))
            while squares.shape[-1] > 1:
                squares = self._add_nodes(cut(squares, 2))
            parts.append(squares.ravel())
        squares = np.concatenate(parts)
        for level in levels[joined:]:
            squares = self.store.add_nodes(squares[level])
        height = ((8 << len(levels)) // side).bit_length() - 1
        return Tree(int(squares[-1]), height, source.x, source.y)

    def _levels(self, tree: Tree) -> Iterator[tuple[Squares, NDArray[np.int64]]]:
        """From the top down, a level's distinct squares, and its parents as indices into them."""
        nodes, squares = self.store.nodes, np.array([0, tree.root], np.int32)
        for _ in range(tree.level):
            squares, parents = _distinct(nodes[squares])
            yield squares, parents

    def quadtree(self, tree: Tree) -> Quadtree:
        """`tree` is 16 cells wide or more."""
        found = list(self._levels(tree))
        levels = [parents for _, parents in reversed(found)]
        cells = self.leaves.unpack(self.store.leaves(found[-1][0]))
        while cells.shape[-1] < 8:
            cells = paste(cells[levels.pop(0).reshape(-1, 2, 2)])
        while (half := cells.shape[-1] // 2) >= 8:
            cells, parents = distinct_rows(cut(cells, half).reshape(-1, half * half))
            cells = cells.reshape(-1, half, half)  # the empty square sorts first
            levels.insert(0, parents.reshape(-1, 4))
        return Quadtree(cells, tuple(levels), tree.x, tree.y)

    def _uses(self, tree: Tree) -> Iterator[tuple[Squares, NDArray[Any]]]:
        """From the top down, a level's distinct squares and their counts. The empty one has 0."""
        uses: NDArray[Any] = np.array([0, 1], np.int64)
        for squares, parents in self._levels(tree):
            if uses.dtype != object and int(uses.sum()) * 4 * self.leaves.side**2 >= 2**63:
                uses = uses.astype(object)
            shared, uses = np.repeat(uses, 4), np.zeros(len(squares), uses.dtype)
            np.add.at(uses, parents.ravel(), shared)
            uses[0] = 0
            yield squares, uses

    def counts(self, tree: Tree, states: int) -> list[int]:
        *_, (leaves, uses) = self._uses(tree)
        counts, some = np.zeros(states, uses.dtype), max(1, (1 << 20) // max(self.leaves.size, 256))
        for first in range(0, len(leaves), some):
            packed = self.store.leaves(leaves[first : first + some])
            state_counts = self.leaves.state_counts(packed, states)
            counts += uses[first : first + some] @ state_counts.astype(uses.dtype)
        return [0, *map(int, counts[1:])]

    def occupied(self, tree: Tree, side: int) -> int:
        """How many squares of `side`, or leaves if they are wider, hold a particle."""
        count, width = int(tree.root != 0), self.box(tree).width
        for _, uses in self._uses(tree):
            if width <= side:
                break
            count, width = int(uses.sum()), width // 2
        return count

    def bounds(self, tree: Tree) -> Box | None:
        if not tree.root:
            return None
        left, right = self._margin(tree, 1, 1), self._margin(tree, 1, -1)
        top, bottom = self._margin(tree, 0, 1), self._margin(tree, 0, -1)
        side = self.box(tree).width
        return Box(tree.x + left, tree.y + top, side - left - right, side - top - bottom)

    def _margin(self, tree: Tree, axis: int, direction: int) -> int:
        """The number of empty rows (axis 0) or columns (1) that come first in a direction."""
        nodes, front, margin = self.store.nodes, np.array([tree.root]), 0
        for level in range(tree.level - 1, -1, -1):
            near, far = np.moveaxis(nodes[front].reshape(-1, 2, 2), 1 + axis, 0)[::direction]
            if not near.any():
                near, margin = far, margin + (self.leaves.side << level)
            front = np.unique(near)
        lines = self.leaves.unpack(self.store.leaves(front)).max(axis=(0, 2 - axis)) > 0
        return margin + int(lines[::direction].argmax())
