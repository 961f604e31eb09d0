"""Plain NumPy stores of cells, for scenes and for the reference engine."""

from collections.abc import Callable, Iterable, Iterator
from dataclasses import replace
from typing import Any

import numpy as np
from numpy.typing import NDArray

from rulec.base.errors import RulecError
from rulec.ir import EXTEND, Edges, Program
from rulec.world.grid import Block, Box, Cells
from rulec.world.values import Quantities, empty_space, occupied, starts

# Coordinates are 64-bit numbers, and no pattern lives long enough to spread as far again.
_FARTHEST = 2**62


class FiniteCanvas:
    def __init__(self, size: tuple[int, int], quantities: Quantities = ()) -> None:
        self._block = empty_space(quantities, Box(0, 0, *size))

    def read_block(self, box: Box) -> Block:
        return self._block.part(box).copy()

    def read(self, box: Box) -> Cells:
        return self.read_block(box).cells

    def write(self, block: Block) -> None:
        self._block.put(block)

    def blocks(self) -> Iterator[Block]:
        yield self._block


class InfiniteCanvas:
    SIDE = 64

    def __init__(self, quantities: Quantities = ()) -> None:
        self._quantities = quantities
        self._patches: dict[Box, Block] = {}

    def read_block(self, box: Box) -> Block:
        block = empty_space(self._quantities, box)
        for square in box.tiles(self.SIDE, self.SIDE):
            if square in self._patches:
                block.put(self._patches[square])
        return block

    def read(self, box: Box) -> Cells:
        return self.read_block(box).cells

    def write(self, block: Block) -> None:
        for square in block.box.tiles(self.SIDE, self.SIDE):
            if square not in self._patches:
                self._patches[square] = empty_space(self._quantities, square)
            self._patches[square].put(block)
            if not occupied(self._quantities, self._patches[square]).any():
                del self._patches[square]

    def blocks(self) -> Iterator[Block]:
        return iter(self._patches.values())


def read_beyond(
    read: Callable[[Box], Block], box: Box, world: Box, edges: Edges, quantities: Quantities = ()
) -> Block:
    """What `read` gives inside `world`, with what the edges put beyond it."""
    if world.overlap(box) == box:
        return read(box)
    if any(edges.extends):
        return _read_extended(read, box, world, edges, quantities)
    # What is wider or taller than the world repeats itself.
    once = Box(box.x, box.y, min(box.width, world.width), min(box.height, world.height))
    block = empty_space(quantities, once)
    for shift in once._replace(x=box.x - world.x, y=box.y - world.y).tiles(*world[2:]):
        if part := once._replace(x=box.x - shift.x, y=box.y - shift.y).overlap(world):
            block.put(read(part)._replace(x=part.x + shift.x, y=part.y + shift.y))
    xs, ys = np.arange(box.width), np.arange(box.height)
    cells, *values = (
        plane.take(ys, axis=0, mode="wrap").take(xs, axis=1, mode="wrap") for plane in block.planes
    )
    xs, ys = xs + (box.x - world.x), ys + (box.y - world.y)
    sides = (
        (edges.left_right, np.s_[:, (xs < 0) | (xs >= world.width)]),
        (edges.top_bottom, np.s_[(ys < 0) | (ys >= world.height), :]),
    )
    for wall, beyond in sides:
        if wall is not None:
            cells[beyond] = wall
            for quantity, plane in zip(quantities, values, strict=True):
                plane[beyond] = starts(quantity)[wall]
    return Block(box.x, box.y, cells, tuple(values))


def _read_extended(
    read: Callable[[Box], Block], box: Box, world: Box, edges: Edges, quantities: Quantities
) -> Block:
    """Along an axis that extends, each cell of the box is the nearest one of the world."""
    xs, ys = np.arange(box.x, box.x + box.width), np.arange(box.y, box.y + box.height)
    if edges.left_right == EXTEND:
        xs, edges = xs.clip(world.x, world.x + world.width - 1), replace(edges, left_right=None)
    if edges.top_bottom == EXTEND:
        ys, edges = ys.clip(world.y, world.y + world.height - 1), replace(edges, top_bottom=None)
    nearest = Box(int(xs[0]), int(ys[0]), int(xs[-1] - xs[0]) + 1, int(ys[-1] - ys[0]) + 1)
    planes = read_beyond(read, nearest, world, edges, quantities).planes
    cells, *values = (plane[np.ix_(ys - nearest.y, xs - nearest.x)] for plane in planes)
    return Block(box.x, box.y, cells, tuple(values))


def read_wrapped(read: Callable[[Box], NDArray[Any]], box: Box, program: Program) -> NDArray[Any]:
    """What `read` gives for a box that may lie across the seams of a torus."""
    world = Box(0, 0, *program.size)
    if program.edges.infinite or world.overlap(box) == box:
        return read(box)
    rows: dict[int, list[NDArray[Any]]] = {}
    for copy in box.tiles(*program.size):
        if part := copy.overlap(box):
            inside = part._replace(x=part.x - copy.x, y=part.y - copy.y)
            rows.setdefault(copy.y, []).append(read(inside))
    return np.block(list(rows.values()))


def is_in_range(box: Box) -> bool:
    """Whether the tiled engines can hold particles there."""
    ends = box.x, box.y, box.x + box.width - 1, box.y + box.height - 1
    return max(map(abs, ends)) <= _FARTHEST


def require_in_range(block: Block) -> None:
    if is_in_range(block.box):
        return
    for row, column in np.argwhere(block.cells).tolist():
        if not is_in_range(cell := Box(block.x + column, block.y + row, 1, 1)):
            raise RulecError(
                f"({cell.x}, {cell.y}) is further out than 2^62; only HashLife goes so far"
            )


def blank_canvas(program: Program) -> FiniteCanvas | InfiniteCanvas:
    if program.edges.infinite:
        return InfiniteCanvas(program.quantities)
    return FiniteCanvas(program.size, program.quantities)


def count_states(blocks: Iterable[Block], program: Program) -> list[int]:
    """The `counts` of an engine that holds these blocks."""
    counts = np.zeros(len(program.states), np.int64)
    for block in blocks:
        for band in block.box.bands():
            counts += histogram(block.cells[band.within(block.box)], len(counts))
    return with_empty_count(counts[1:].tolist(), program)


def histogram(cells: Cells, states: int) -> NDArray[np.int64]:
    """Give it a band at a time, since it needs up to eight more bytes a cell."""
    if states > 16:
        return np.bincount(cells.ravel(), minlength=states)
    return np.array([np.count_nonzero(cells == state) for state in range(states)])


def with_empty_count(particles: list[int], program: Program) -> list[int]:
    area = program.size[0] * program.size[1]
    return [0 if program.edges.infinite else area - sum(particles), *particles]


def occupied_boxes(blocks: Iterable[Block], quantities: Quantities = ()) -> list[Box]:
    """Boxes that hold every particle, and every value that empty space does not have."""
    return [tight.box for block in blocks if (tight := block.trimmed(occupied(quantities, block)))]


def islands(boxes: Iterable[Box], margin: int) -> list[Box]:
    """Disjoint boxes that cover the given ones with a margin, joining any that overlap."""
    found: list[Box] = []
    for box in boxes:
        box = box.grown(margin, margin)
        while touching := [island for island in found if island.overlap(box)]:
            for island in touching:
                found.remove(island)
                box = box.union(island)
        found.append(box)
    return found


def bounding_box(blocks: Iterable[Block]) -> Box | None:
    """The least box that holds every particle."""
    bounds = None
    for block in blocks:
        if tight := block.trimmed():
            bounds = bounds.union(tight.box) if bounds else tight.box
    return bounds
