"""Functions of a cell and its eight neighbours, as shared decision diagrams.

Golly's rule trees are such diagrams. Equal functions are one node, so comparing two rules over
all their 256^9 inputs is comparing two integers.
"""

from collections.abc import Callable, Iterable, Sequence
from functools import cache
from typing import TypeAlias

from rulec import ir

NW, N, NE, W, E, SW, S, SE = ((x, y) for y in (-1, 0, 1) for x in (-1, 0, 1) if x or y)
ORDER = (NW, NE, SW, SE, N, W, E, S, ir.HERE)  # the order in which a tree tests the cells
LEAF = len(ORDER)

Node: TypeAlias = int
Cube: TypeAlias = tuple[ir.StateSet, ...]  # the states allowed in each cell of ORDER


class TooComplex(Exception):
    """The diagrams have taken more work than any rule should."""


class Diagrams:
    def __init__(self, states: int, budget: int = 30_000_000) -> None:
        self.states = states
        self.depth: list[int] = []  # of each node: an index into ORDER, or LEAF
        self.branches: list[tuple[int, ...]] = []  # a node for each state; a leaf has its value
        self._known: dict[tuple[int, tuple[int, ...]], Node] = {}
        self.budget = budget  # the work that may still be done, counted in branches
        self.false, self.true = self.constant(0), self.constant(1)

    def spend(self, work: int) -> None:
        self.budget -= work
        if self.budget < 0:
            raise TooComplex

    def constant(self, value: int) -> Node:
        return self._shared(LEAF, (int(value),))

    def branch(self, depth: int, branches: Iterable[Node]) -> Node:
        """The node that asks about a cell; `branches` may only ask about later ones."""
        row = tuple(branches)
        self.spend(len(row) + 16)
        return row[0] if row.count(row[0]) == len(row) else self._shared(depth, row)

    def _shared(self, depth: int, row: tuple[int, ...]) -> Node:
        node = self._known.setdefault((depth, row), len(self.depth))
        if node == len(self.depth):
            self.depth.append(depth)
            self.branches.append(row)
        return node

    def cell(self, offset: ir.Offset) -> Node:
        return self.branch(ORDER.index(offset), map(self.constant, range(self.states)))

    def cube(self, cube: Cube) -> Node:
        node = self.true
        for depth in reversed(range(LEAF)):
            choices = (self.false, node)
            node = self.branch(depth, [choices[cube[depth] >> s & 1] for s in range(self.states)])
        return node

    def row(self, node: Node, depth: int) -> tuple[Node, ...]:
        """The next node for each state of the cell at `depth`, even if `node` does not test it."""
        return self.branches[node] if self.depth[node] == depth else (node,) * self.states

    def apply(self, function: Callable[..., int], *operands: Node) -> Node:
        """The diagram of `function` of the operands' values."""

        @cache
        def visit(*nodes: Node) -> Node:
            depth = min(self.depth[node] for node in nodes)
            if depth == LEAF:
                return self.constant(function(*(self.branches[node][0] for node in nodes)))
            return self.branch(depth, map(visit, *(self.row(node, depth) for node in nodes)))

        return visit(*operands)

    def choose(self, condition: Node, then: Node, otherwise: Node) -> Node:
        """`then` where the condition holds. Only that part of the diagrams is visited."""

        @cache
        def visit(test: Node, yes: Node, no: Node) -> Node:
            if test == self.false or yes == no:
                return no
            if test == self.true:
                return yes
            depth = min(self.depth[test], self.depth[yes], self.depth[no])
            rows = self.row(test, depth), self.row(yes, depth), self.row(no, depth)
            return self.branch(depth, map(visit, *rows))

        return visit(condition, then, otherwise)

    def both(self, first: Node, second: Node) -> Node:
        return self.choose(first, second, self.false)

    def value(self, node: Node, cells: Sequence[int]) -> int:
        """The function's value, where `cells` are the states of the cells in ORDER."""
        while self.depth[node] != LEAF:
            node = self.branches[node][cells[self.depth[node]]]
        return self.branches[node][0]

    def reachable(self, root: Node) -> set[Node]:
        found, pending = {root}, [root]
        while pending:
            node = pending.pop()
            if self.depth[node] != LEAF:
                fresh = set(self.branches[node]) - found
                found |= fresh
                pending += fresh
        return found

    def values(self, root: Node) -> set[int]:
        return {self.branches[n][0] for n in self.reachable(root) if self.depth[n] == LEAF}

    def cells_read(self, root: Node) -> set[ir.Offset]:
        return {ORDER[self.depth[n]] for n in self.reachable(root) if self.depth[n] != LEAF}
