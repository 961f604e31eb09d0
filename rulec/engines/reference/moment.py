"""The whole world, as one run of a pass, one line of a scene or one measure finds it."""

from __future__ import annotations

from collections.abc import Callable, Iterable, Iterator, Mapping, Sequence
from dataclasses import dataclass, field
from functools import cached_property
from typing import Protocol

import numpy as np

from rulec import ir
from rulec.analysis.reach import Reach
from rulec.engines.canvas import InfiniteCanvas, islands, occupied_boxes, read_beyond
from rulec.world import draws
from rulec.world.grid import Block, Box, Cells, Values


class Store(Protocol):
    """A canvas, an engine or a simulation."""

    def read_block(self, box: Box, /) -> Block: ...

    def blocks(self) -> Iterable[Block]: ...


@dataclass(frozen=True)
class Patch:
    """A store that is one block."""

    block: Block

    def read_block(self, box: Box) -> Block:
        return self.block.part(box)

    def blocks(self) -> Iterable[Block]:
        return (self.block,)


@dataclass
class Moment:
    """The edges of a `Patch` are at its own sides, and on the infinite plane it is all there is."""

    program: ir.Program
    store: Store
    generation: int = 0
    dice: draws.Dice = field(default_factory=lambda: draws.Dice(0))
    run: int = 0  # how often the pass has run before
    marks: Cells | None = None  # for a patch: bit n is set where `moved` holds for mark n
    counts: Callable[[], Sequence[int]] | None = None  # a quick way to count the states
    emitted: Sequence[int] = ()  # how often each event happened in the last generation
    regions: dict[tuple[ir.Region, Box], Values] = field(default_factory=dict)  # by island
    totals: dict[ir.Total, Values] = field(default_factory=dict)
    # For `t` and totals: their values at many generations, to work out a measure at them all.
    given: Mapping[ir.Node, Values] = field(default_factory=dict)
    stepped: Box | None = None  # the only cells of a finite world that take part
    found: Moment | None = None  # in a turn: the start of the run, for regions and totals

    @cached_property
    def extent(self) -> Box:
        """The box at whose sides the edges apply."""
        return (
            self.store.block.box if isinstance(self.store, Patch) else Box(0, 0, *self.program.size)
        )

    def taking_part(self, offset: ir.Offset = ir.HERE) -> Values:
        """For each cell of the world: whether the one at the offset is in the `stepped` box."""
        if self.stepped is None:
            return np.full((1, 1), True)
        inside = np.full(self.program.size[::-1], False)
        inside[self.stepped.within(self.extent)] = True
        return np.roll(inside, (-offset[0], -offset[1]), (1, 0))

    def read(self, box: Box) -> Block:
        """Any box, with what the edges put beyond the world. Do not write to it."""
        edges = self.program.edges
        if edges.infinite and not isinstance(self.store, Patch):
            return self.store.read_block(box)
        edges = ir.Edges(ir.EMPTY, ir.EMPTY) if edges.infinite else edges
        return read_beyond(self.store.read_block, box, self.extent, edges, self.program.quantities)

    def read_marks(self, box: Box) -> Cells:
        if self.marks is None:
            return np.zeros((1, 1), np.uint8)
        across, down = self.program.edges.wraps
        unmarked = ir.Edges(None if across else 0, None if down else 0)
        marks = Block(self.extent.x, self.extent.y, self.marks)
        return read_beyond(marks.part, box, self.extent, unmarked).cells

    @cached_property
    def islands(self) -> list[Box]:
        """Disjoint boxes that hold every particle, and that no region leaves."""
        if not self.program.edges.infinite:
            return [self.extent]
        return islands(occupied_boxes(self.store.blocks()), 1)

    def inhabited(self, sight: Reach) -> Iterator[Box]:
        """Small disjoint boxes that hold every cell from which more than empty space is seen."""
        if not self.program.edges.infinite:
            return self.extent.bands()
        boxes, side = (
            occupied_boxes(self.store.blocks(), self.program.quantities),
            InfiniteCanvas.SIDE,
        )
        return iter({square for box in boxes for square in box.grown(*sight).tiles(side, side)})
