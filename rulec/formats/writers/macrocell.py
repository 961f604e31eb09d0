"""The nodes of a macrocell file, from a quadtree, which is never expanded."""

from collections.abc import Iterator

import numpy as np

from rulec.engines import quadtrees
from rulec.formats.readers.canvas import Integers
from rulec.world.grid import Cells, Quadtree

_ROWS = [f"{bits:08b}".replace("0", ".").replace("1", "*").rstrip(".") + "$" for bits in range(256)]


def node_lines(tree: Quadtree, *, drawn_leaves: bool) -> Iterator[str]:
    """The lines for a tree in Golly's coordinates. Drawn leaves suit only two-state rules."""
    box = quadtrees.bounds(tree)
    if box is None:
        return
    reach = max(-box.x, box.x + box.width, 1 - box.y, box.y + box.height - 1, 8)
    leaves, levels = _recentred(tree, (reach - 1).bit_length() + 1)
    if drawn_leaves:
        rows, numbers, written = _numbered(np.packbits(leaves, axis=2)[:, :, 0], 0)
        yield from ("".join(_ROWS[bits] for bits in row).rstrip("$") + "$" for row in rows)
    else:
        squares: np.ndarray = leaves
        written = 0
        for level in (1, 2, 3):
            side = 8 >> level
            quads = squares.reshape(-1, side, 2, side, 2).swapaxes(2, 3).reshape(-1, 4)
            rows, numbers, written = _numbered(quads, written)
            yield from (f"{level} {nw} {ne} {sw} {se}" for nw, ne, sw, se in rows)
            squares = numbers
    for level, quads in enumerate(levels, 4):
        rows, numbers, written = _numbered(numbers[quads], written)
        yield from (f"{level} {nw} {ne} {sw} {se}" for nw, ne, sw, se in rows)


def _numbered(rows: np.ndarray, written: int) -> tuple[list[list[int]], Integers, int]:
    """The nodes to write, every row's number in the file, and how many are then written."""
    distinct, indices = quadtrees.distinct_rows(rows)
    live = distinct.any(axis=1)
    numbers = (written + np.cumsum(live)) * live
    return distinct[live].tolist(), numbers[indices], written + int(live.sum())


def _recentred(tree: Quadtree, top: int) -> tuple[Cells, list[Integers]]:
    """The tree of the square 2^top wide whose south-east quadrant starts at (0, 1).

    Each new node is a window into two by two old ones, at the same offset throughout a level.
    """
    half = 1 << top - 1
    levels = list(tree.levels)
    root = len(levels[-1]) - 1
    while len(levels) + 3 < top:
        levels.append(np.array([[0, 0, 0, 0], [root, 0, 0, 0]], np.int64))
        root = 1
    side = 8 << len(levels)
    (column, dx), (row, dy) = divmod(-half - tree.x, side), divmod(1 - half - tree.y, side)
    corners = [(column + x, row + y) for y in (0, 1) for x in (0, 1)]
    windows = np.array([[root * (corner == (0, 0)) for corner in corners]], np.int64)
    built: list[Integers] = []
    for level in range(len(levels) + 3, 3, -1):
        old = levels[level - 4][windows].reshape(-1, 2, 2, 2, 2).swapaxes(2, 3).reshape(-1, 4, 4)
        x, y = dx >> level - 1 & 1, dy >> level - 1 & 1
        quarters = [old[:, y + j : y + j + 2, x + i : x + i + 2] for j in (0, 1) for i in (0, 1)]
        if level > top:
            windows = quarters[0].reshape(-1, 4)
        else:
            windows, indices = quadtrees.distinct_rows(np.stack(quarters, axis=1).reshape(-1, 4))
            built.append(indices.reshape(-1, 4))
    cells = tree.leaves[windows].reshape(-1, 2, 2, 8, 8).swapaxes(2, 3).reshape(-1, 16, 16)
    return cells[:, dy % 8 : dy % 8 + 8, dx % 8 : dx % 8 + 8], built[::-1]
