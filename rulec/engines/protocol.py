"""What every engine offers."""

from abc import ABC, abstractmethod
from collections.abc import Iterable, Iterator, Sequence
from typing import TYPE_CHECKING, NamedTuple

import numpy as np

from rulec import ir
from rulec.base.errors import RulecError
from rulec.engines import quadtrees
from rulec.engines.canvas import bounding_box
from rulec.engines.quadtrees import require_room_to_expand
from rulec.world.events import Events
from rulec.world.grid import Block, Box, Cells, Quadtree, Values

if TYPE_CHECKING:
    from rulec.engines.tiled.finite import FiniteEngine


class Unsupported(RulecError):
    """An engine cannot run a program. The message names the rule, or the setting, in the way."""


class Tallies(NamedTuple):
    """Arrays with a row for each generation that was noted."""

    counts: Values  # with a column for each state
    sums: list[Values]  # of the totals that `lower.bytes.totals.summed` lists

    emitted: Values  # with a column for each event


class Nan(NamedTuple):
    """Where a NaN was worked out, by numbers. Of several, the least is the first."""

    generation: int  # that was being made
    run: int
    rule: int  # within the run's pass
    quantity: int


class Engine(ABC):
    """A world and the means to step it. It starts as empty space, at generation 0."""

    name: str
    generation: int
    compiled = True
    holds_tree = False  # its quadtree is cheap, and its blocks may be too many to list
    first_nan: Nan | None = None

    @property
    def finite(self) -> "FiniteEngine | None":
        """Itself, if its world is the runtime's. On any other engine, NumPy does those jobs."""
        return None

    @abstractmethod
    def step(self, generations: int) -> None:
        """Advance. If Ctrl-C interrupts, the world is left whole, at `generation`."""

    def step_box(self, generations: int, box: Box) -> None:
        """As `step`, for one box of a finite world."""
        raise Unsupported(f"the `{self.name}` engine cannot step a box alone")

    def is_resting(self) -> bool | None:
        """Whether another step like the last could change nothing, or None if it cannot tell."""
        return None

    @abstractmethod
    def read(self, box: Box) -> Cells:
        """A copy of the cells in `box`, which lies inside a finite world."""

    def read_block(self, box: Box) -> Block:
        """The same, with the values of every quantity."""
        return Block(box.x, box.y, self.read(box))

    def view_block(self, box: Box) -> Block:
        """As `read_block`, but perhaps no copy: only to be read, and before the world changes."""
        return self.read_block(box)

    @abstractmethod
    def write(self, block: Block) -> None:
        """Replace what is under `block`, which has all values and lies inside a finite world."""

    def state_at(self, x: int, y: int) -> int:
        return int(self.read(Box(x, y, 1, 1))[0, 0])

    def put(self, x: int, y: int, state: int) -> None:
        """As `write`, for one cell of a world without quantities."""
        self.write(Block(x, y, np.full((1, 1), state, np.uint8)))

    @abstractmethod
    def blocks(self) -> Iterator[Block]:
        """Disjoint blocks that hold every particle, and every value but those of empty space."""

    @abstractmethod
    def counts(self) -> list[int]:
        """How many cells hold each state. On the infinite plane the empty state counts 0."""

    def held(self, quantity: ir.Quantity) -> tuple[int, int]:
        """The values held at its low end, and at its high end, if the tuning counts them."""
        return 0, 0

    def emitted(self) -> list[int]:
        """How often each event happened in the last generation."""
        return []

    def events(self) -> Events:
        """Those since they were last forgotten."""
        return Events(np.zeros((0, 4), np.int64), [])

    def forget_events(self) -> None:  # noqa: B027
        """Start the list of `events` anew. What `emitted` gives is kept."""

    def record(self, rows: int, every: int) -> Tallies | None:
        """Step, with a row after every so many generations. With no rows, give one for now.

        An engine that has no quicker way than to step and look does nothing, and gives None.
        """
        return None

    def plant(self, tree: Quadtree) -> None:
        """Fill the empty world."""
        require_room_to_expand(tree)
        self.fill(quadtrees.expand(tree))

    def fill(self, blocks: Iterable[Block]) -> None:
        """Fill the empty world. Later blocks cover earlier ones."""
        for block in blocks:
            if block.cells.size:
                self.write(block)

    def content(self) -> Sequence[Block] | Quadtree:
        """A copy of the world, in the form that suits the engine."""
        return [block.copy() for block in self.blocks()]

    def bounds(self) -> Box | None:
        """The least box that holds every particle."""
        return bounding_box(self.blocks())

    def quadtree(self) -> Quadtree:
        return quadtrees.build(self.blocks())
