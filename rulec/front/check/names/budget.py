"""The limits on expanding `let`s and computed offsets, where little text can become huge."""

from collections.abc import Iterable

from rulec import ir
from rulec.front.syntax import limits

# The parser lets a comparison and one read stand on top of the deepest nest of operations.
_DEPTH = limits.NESTING + 2
_SHORTER = "keep what is worked out in a layer, in a pass of its own, and read that"


class TooLarge(Exception):
    """An expression has passed a limit. The arguments are the cause and the fix."""


class Budget:
    def __init__(self) -> None:
        self.open = False  # an expression is being checked
        self.depth = self.deepest = 0
        self.parts = 0  # the size of that expression so far
        self.grown = False  # whether expansion has made it larger than its text
        self._spent = 0  # the total size of all expressions that have grown

    def begin(self) -> None:
        self.open, self.grown = True, False
        self.depth = self.deepest = self.parts = 0

    def descend(self, levels: int = 1) -> None:
        self.depth += levels
        self.reach(self.depth)

    def reach(self, depth: int) -> None:
        self.deepest = max(self.deepest, depth)
        if depth > _DEPTH:
            cause = f"written out, this is nested deeper than the limit of {limits.NESTING}"
            raise TooLarge(cause, _SHORTER)

    def mark(self) -> int:
        """Starts measuring the depth of what follows. Pass the result to `height` at its end."""
        deepest, self.deepest = self.deepest, self.depth
        return deepest

    def height(self, mark: int) -> int:
        height, self.deepest = self.deepest - self.depth, max(mark, self.deepest)
        return height

    def grow(self, parts: int = 0) -> None:
        """Accounts for parts that are about to be made, so that too many never are."""
        self.grown = True
        self.parts += parts
        if self.parts > limits.PARTS:
            cause = f"written out, this has more parts than the limit of {limits.PARTS:,}"
            raise TooLarge(cause, _SHORTER)
        self._afford(self.parts)

    def spend(self, nodes: Iterable[ir.Node]) -> None:
        """Ends the current expression. The body of a sum counts once, however wide its area."""
        known: dict[int, int] = {}
        self.grow(max(0, sum(_size(node, known) for node in nodes) - self.parts))
        self._spent += self.parts

    def _afford(self, parts: int) -> None:
        if self._spent + parts > limits.PROGRAM_PARTS:
            self._spent = limits.PROGRAM_PARTS  # later expressions then fail at once
            cause = (
                "with its `let`s and computed offsets written out, "
                f"the program has more parts than the limit of {limits.PROGRAM_PARTS:,}"
            )
            raise TooLarge(cause, _SHORTER)


def _size(node: ir.Node, known: dict[int, int]) -> int:
    if id(node) not in known:
        known[id(node)] = 1 + sum([_size(child, known) for child in ir.children(node)])
    return known[id(node)]
