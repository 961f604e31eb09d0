"""The limits on writing out `let`s and computed offsets, where little text asks for much."""

from collections.abc import Iterable

from rulec import ir
from rulec.front.syntax import limits

# The parser lets a comparison and one read stand on top of the deepest nest of operations.
_DEPTH = limits.NESTING + 2
_SHORTER = "keep what is worked out in a layer, in a pass of its own, and read that"


class TooLarge(Exception):
    """The cause and the fix."""


class Budget:
    def __init__(self) -> None:
        self.open = False  # an expression is at hand
        self.depth = self.deepest = 0
        self.parts = 0  # of the expression at hand, so far
        self.grown = False  # whether that is more than its text
        self._spent = 0  # by all the expressions that have grown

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
        """Starts measuring how deep what follows goes. `height` ends that."""
        deepest, self.deepest = self.deepest, self.depth
        return deepest

    def height(self, mark: int) -> int:
        height, self.deepest = self.deepest - self.depth, max(mark, self.deepest)
        return height

    def grow(self, parts: int = 0) -> None:
        """Called before the parts are made."""
        self.grown = True
        self.parts += parts
        if self.parts > limits.PARTS:
            cause = f"written out, this has more parts than the limit of {limits.PARTS:,}"
            raise TooLarge(cause, _SHORTER)
        self._afford(self.parts)

    def spend(self, nodes: Iterable[ir.Node]) -> None:
        """Ends the expression at hand. What is in a sum counts once, however wide the area."""
        known: dict[int, int] = {}
        self.grow(max(0, sum(_size(node, known) for node in nodes) - self.parts))
        self._spent += self.parts

    def _afford(self, parts: int) -> None:
        if self._spent + parts > limits.PROGRAM_PARTS:
            self._spent = limits.PROGRAM_PARTS  # so that no time goes on the rest
            cause = (
                "with its `let`s and computed offsets written out, "
                f"the program has more parts than the limit of {limits.PROGRAM_PARTS:,}"
            )
            raise TooLarge(cause, _SHORTER)


def _size(node: ir.Node, known: dict[int, int]) -> int:
    if id(node) not in known:
        known[id(node)] = 1 + sum([_size(child, known) for child in ir.children(node)])
    return known[id(node)]
