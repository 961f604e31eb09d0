"""Macrocell files, which are HashLife's quadtrees written out. They are never expanded here."""

import re
from array import array

import numpy as np

from rulec.base.errors import RulecError
from rulec.engines import quadtrees
from rulec.formats import saved
from rulec.formats.record import Pattern
from rulec.formats.text import decoded, excerpt, generation_number, numbered_lines
from rulec.world.grid import Cells, Quadtree

MOST_LEVELS = 1024
_LEAF_LEVEL = 3  # a node of level k is 2^k cells wide
_NODE = re.compile(rb"\s+".join([rb"([0-9]{1,18})"] * 5))
_LEAF = re.compile(rb"(?:[.*]{0,8}\$){1,8}")
_BITS = bytes.maketrans(b".*", b"\0\1")


class _Nodes:
    """The file's nodes, renumbered within their levels; an empty one becomes 0."""

    def __init__(self) -> None:
        self.level = array("q", [0])
        self.index = array("q", [0])
        self.squares = {level: bytearray(4**level) for level in (1, 2, _LEAF_LEVEL)}
        self.quads: dict[int, array[int]] = {}

    def add_square(self, level: int, cells: bytes) -> None:
        self.level.append(level)
        live = cells.count(0) < len(cells)
        self.index.append(len(self.squares[level]) // len(cells) if live else 0)
        if live:
            self.squares[level] += cells

    def add_branch(self, level: int, children: list[int]) -> None:
        nw, ne, sw, se = quad = [self.index[child] for child in children]
        if level <= _LEAF_LEVEL:
            side, below = 1 << level - 1, self.squares[level - 1]
            rows = [
                below[(square * side + y) * side : (square * side + y + 1) * side]
                for pair in ((nw, ne), (sw, se))
                for y in range(side)
                for square in pair
            ]
            self.add_square(level, b"".join(rows))
            return
        quads = self.quads.setdefault(level, array("q", [0] * 4))
        self.level.append(level)
        self.index.append(len(quads) // 4 if any(quad) else 0)
        if any(quad):
            quads.extend(quad)

    def tree(self) -> Quadtree | None:
        """The last node, with its south-east quadrant starting at (0, 1)."""
        top, root = self.level[-1], self.index[-1]
        if not root:
            return None
        if top <= _LEAF_LEVEL:
            return _small_tree(self._cells(top)[root])
        levels = [
            np.array(self.quads[level], np.int64).reshape(-1, 4)
            for level in range(_LEAF_LEVEL + 1, top + 1)
        ]
        levels[-1] = levels[-1][[0, root]]
        half = 1 << top - 1
        return Quadtree(self._cells(_LEAF_LEVEL), tuple(levels), -half, 1 - half)

    def _cells(self, level: int) -> Cells:
        return np.frombuffer(self.squares[level], np.uint8).reshape(-1, 1 << level, 1 << level)


def _small_tree(square: Cells) -> Quadtree:
    padded = np.pad(square, 8 - len(square) // 2)
    quarters = padded.reshape(2, 8, 2, 8).swapaxes(1, 2).reshape(4, 8, 8)
    root = np.arange(1, 5) * quarters.any(axis=(1, 2))
    leaves = np.concatenate([np.zeros((1, 8, 8), np.uint8), quarters])
    return Quadtree(leaves, (np.array([[0] * 4, root], np.int64),), -8, -7)


def read_macrocell(data: bytes, name: str) -> Pattern:
    nodes = _Nodes()
    used = bytearray(1)
    comments: list[tuple[int, str]] = []
    rule, generation, embedded, last = None, 0, "", 1
    for number, line in numbered_lines(data):
        place = f"{name}:{number}"
        if line.startswith(b"[M2]"):
            continue
        if line.startswith(b"@RULE"):
            embedded = "\n" * (number - 1) + decoded(data.split(b"\n", number - 1)[-1])
            break
        if line.startswith(b"#R"):
            rule = decoded(line[2:]).strip() or None
        elif line.startswith(b"#G"):
            generation = generation_number(decoded(line[2:]).strip(), place)
        elif line.startswith(b"#FRAMES"):
            raise RulecError(f"{place}: this is a timeline of many frames; save one frame of it")
        elif line.startswith(b"#C rulec:"):
            comments.append((number, decoded(line)))
        elif not line.startswith(b"#"):
            for child in _add_node(nodes, line, place):
                used[child] = 1
            used.append(0)
            last = number
    # Writers list only what the root holds, so any other node without a parent has lost it.
    if 0 in used[1:-1]:
        raise RulecError(
            f"{name}:{last}: the file is cut short: its last node, which must be the whole "
            f"pattern, does not hold node {used.index(0, 1)}"
        )
    tree = nodes.tree()
    return Pattern(
        name,
        tree or (),
        quadtrees.bounds(tree) if tree else None,
        positioned=True,
        rule=rule,
        generation=generation,
        saved=saved.from_comments(comments, name),
        embedded=embedded,
    )


def _add_node(nodes: _Nodes, line: bytes, place: str) -> list[int]:
    """Adds the node on this line, and returns the nodes that it refers to."""
    if line[0] in b".*$":
        if not _LEAF.fullmatch(line if line.endswith(b"$") else line + b"$"):
            raise RulecError(
                f"{place}: a leaf is up to 8 rows of up to 8 `.` and `*`, each ending in `$`, "
                f"not {excerpt(line)}"
            )
        rows = [row.ljust(8, b".") for row in line.split(b"$")[:8]]
        nodes.add_square(_LEAF_LEVEL, b"".join(rows).ljust(64, b".").translate(_BITS))
        return []
    node = _NODE.fullmatch(line)
    if not node:
        raise RulecError(f"{place}: expected a node, `level nw ne sw se`, not {excerpt(line)}")
    level, *children = map(int, node.groups())
    if not 1 <= level <= MOST_LEVELS:
        raise RulecError(f"{place}: a node's level is from 1 to {MOST_LEVELS}, not {level}")
    if level == 1:
        if max(children) > 255:
            raise RulecError(f"{place}: the last state is 255, and here is {max(children)}")
        nodes.add_square(1, bytes(children))
        return []
    own = len(nodes.level)
    for child in children:
        if child >= own:
            other = "itself" if child == own else f"node {child}, which does not come before it"
            raise RulecError(f"{place}: node {own} refers to {other}")
        if child and nodes.level[child] != level - 1:
            raise RulecError(
                f"{place}: node {own} is of level {level}, so it cannot hold node {child}, "
                f"of level {nodes.level[child]}"
            )
    nodes.add_branch(level, children)
    return children
