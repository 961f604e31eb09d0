"""The infinite plane: a pool of tiles, each with a halo, made and freed as a pattern moves."""

import ctypes
import weakref
from collections.abc import Iterator, Sequence
from typing import Any

import numpy as np

from rulec.base.signals import interrupts_deferred
from rulec.base.tuning import Tuning
from rulec.blueprint.blueprint import Blueprint
from rulec.engines.canvas import require_in_range
from rulec.engines.tiled.binding import callback_address
from rulec.engines.tiled.engine import TiledEngine
from rulec.ir import EMPTY, Program
from rulec.kernels.runtime import setup, states, stepping, waking
from rulec.kernels.tiles.layout import AWAKE, DUE, MISSING, SIDES, Tile
from rulec.kir.expressions import Plane
from rulec.kir.language import layout
from rulec.lower.plan import Plan
from rulec.world.grid import Block, Box, Cells, Values
from rulec.world.values import empty_space

_LEAST_CAPACITY = 16
_LONG_REACH = 256  # past this, tiles and their halos are large enough to explain a lack of memory
_FREE = -1  # the `until` of a tile that is not in use


class InfiniteEngine(TiledEngine):
    def __init__(
        self, program: Program, plan: Plan, seed: int, threads: int | None, tuning: Tuning
    ) -> None:
        super().__init__(program, plan, seed, threads, tuning)
        grid = self._grid
        # A tile's cells within its slot of the pool.
        self._inner = Box(grid.left, grid.top, grid.tile_width, grid.tile_height)
        self._slot_rows = grid.tile_height + 2 * grid.top
        grid.stride, grid.tile_columns = grid.tile_width + 2 * grid.left, 1
        self._numbers: dict[tuple[int, int], int] = {}  # of the tile at each (x, y)
        self._rebuild(_LEAST_CAPACITY)
        # Through a weak reference, so that a world's memory is freed as soon as it is dropped.
        engine = weakref.proxy(self)
        self._grow = ctypes.CFUNCTYPE(ctypes.c_int64, ctypes.c_int64)(
            lambda run: engine._make_tiles(run)
        )
        grid.grow = callback_address(self._grow)

    @classmethod
    def needs(cls, blueprint: Blueprint) -> Sequence[Any]:
        return *super().needs(blueprint), waking.wake_tile

    @property
    def tile_count(self) -> int:
        return len(self._numbers)

    def _slots(self, plane: Plane) -> Values:
        return self._values(plane).reshape(len(self.tiles), self._slot_rows, -1)

    def _empty(self, plane: Plane) -> Any:
        """What it holds in empty space."""
        if plane.role != "quantity":
            return 0
        place = [each.number for each in self.plan.contents].index(plane.number & -2)
        return self._program.quantities[place - 1].starts[EMPTY]

    def _rebuild(self, capacity: int) -> None:
        """Move to a pool of another size, with the tiles in reading order, if memory allows."""
        runtime, grid, inner = self._runtime, self._grid, self._inner
        places = sorted(self._numbers, key=lambda place: place[::-1])
        kept, count = [self._numbers[place] for place in places], len(places)
        old = [self._slots(plane) for plane in self.plan.planes] if kept else []
        tables = [each[kept] for each in self._tables()] if kept else []
        renumbered = np.zeros(grid.tile_rows, np.int32)
        renumbered[kept] = np.arange(count)
        before = grid.tile_rows, grid.plane_rows, grid.memory
        grid.tile_rows, grid.plane_rows = capacity, capacity * self._slot_rows
        runtime.heap.what = self._described()
        try:
            runtime.require(setup.make_rooms, runtime.address, self._grid_address)
        except BaseException:
            grid.tile_rows, grid.plane_rows = before[:2]
            raise
        self._views.clear()
        self._area = grid.plane_rows * grid.stride
        self.tiles, self.until, self.flags, _, self.links = new_tables = self._tables()
        self.until[:] = _FREE
        for plane in filter(self._empty, self.plan.planes):
            self._values(plane)[:] = self._empty(plane)
        for plane, slots in zip(self.plan.planes, old, strict=False):
            np.take(slots, kept, axis=0, out=self._slots(plane)[:count], mode="clip")
        for table, rows in zip(new_tables, tables, strict=False):
            table[:count] = rows
        links, slot = self.links[:count], np.arange(capacity)
        links[:] = np.where(links < 0, links, renumbered[links])
        self.tiles["at"] = (slot * self._slot_rows + inner.y) * grid.stride + inner.x
        self.tiles["activity"] = slot * grid.stride
        self.tiles["width"], self.tiles["height"] = inner.width, inner.height
        self._numbers = {place: number for number, place in enumerate(places)}
        self._free = list(range(capacity - 1, count - 1, -1))
        self._found_full = np.full(capacity, _FREE)  # the `until` at which a sleeper was not empty
        grid.tile_count = count
        if before[2]:
            runtime.heap.release(runtime.heap.block_of(before[2]))

    def _tables(self) -> list[Values]:
        """Those that have a row for each tile."""
        array, grid, count = self._runtime.heap.array, self._grid, self._grid.tile_rows
        return [
            array(grid.tiles, layout(Tile), count),
            array(grid.until, np.int64, count),
            array(grid.flags, np.uint8, count),
            array(grid.stamps, np.int64, count * grid.stamp_count).reshape(count, -1),
            array(grid.links, np.int32, 9 * count).reshape(count, 9),
        ]

    def _described(self) -> str:
        """What needs the memory."""
        cells, reach = (
            self.tile_count * self._inner.width * self._inner.height,
            max(self.plan.reach),
        )
        what = f"a pattern that covers {cells:,} cells of the plane" if cells else "the plane"
        if reach <= _LONG_REACH:
            return what
        return (
            f"a change can be felt {reach:,} cells away in one generation (the reach of the rules "
            f"times their `repeat`, and more where they conflict), so {what}"
        )

    @property
    def _is_crowded(self) -> bool:
        return 4 * len(self._free) < len(self.tiles)

    def _before_batch(self) -> None:
        """Grow between generations, where running out of memory leaves a whole one."""
        if self._grid.run_count > 1 and self._is_crowded:
            self._reclaim()
            if 3 * len(self._free) < len(self.tiles):
                self._rebuild(2 * self.tile_count)

    def _neighbours(self, x: int, y: int) -> list[tuple[int, int]]:
        return [(x + dx * self._inner.width, y + dy * self._inner.height) for dx, dy in SIDES]

    def _wake(self, places: list[tuple[int, int]]) -> None:
        """Wake the tiles at these places, making any that do not exist."""
        if sum(place not in self._numbers for place in places) > len(self._free):
            self._reclaim()
            needed = len(self._numbers) + len(places)
            if 4 * needed > 3 * len(self.tiles):
                self._rebuild(2 * needed)
        for place in places:
            if place not in self._numbers:
                self._make(*place)
            self._runtime[waking.wake_tile](self._grid_address, self._numbers[place])

    def _make(self, x: int, y: int) -> None:
        self._numbers[x, y] = number = self._free.pop()
        tile = self.tiles[number]
        tile["x"], tile["y"], tile["pushing"], tile["listening"] = x, y, 0, 0
        self._grid.tile_count = max(self._grid.tile_count, number + 1)
        for side, place in enumerate(self._neighbours(x, y)):
            self.links[number, side] = neighbour = self._numbers.get(place, MISSING)
            if neighbour >= 0:
                self.links[neighbour, 8 - side] = number

    def _make_tiles(self, run: int) -> int:
        """The scheduler calls this while the other threads wait. No error can pass through it."""
        try:
            self._make_wanted()
            self._runtime[stepping.share_planes](self._grid_address)
            if self._grid.run_count > 1 and self._is_crowded:
                self._grid.budget = -1  # to make room once this generation ends
        except BaseException as error:
            self._failure, self._torn = error, run > 0
            return 1
        return 0

    def _make_wanted(self) -> None:
        """The neighbours that tiles asked for during the last run of a pass."""
        wanting = np.flatnonzero(self.tiles["wants"])
        places = {
            place: None
            for x, y, wants in self.tiles[["x", "y", "wants"]][wanting].tolist()
            for side, place in enumerate(self._neighbours(x, y))
            if wants >> side & 1
        }
        self.tiles["wants"][wanting] = self._grid.starved = 0
        self._wake(list(places))

    def _are_empty(self, numbers: Values) -> Values:
        inner, found = self._inner, np.ones(len(numbers), np.bool_)
        left, right = (x // 8 if self._grid.slices else x for x in (inner.x, inner.x + inner.width))
        for plane in self.plan.contents:
            cells = self._slots(plane)[numbers[found], inner.y : inner.y + inner.height, left:right]
            found[found] = ~(cells != self._empty(plane)).any(axis=(1, 2))
        return found

    def _reclaim(self) -> None:
        """Free the tiles that are asleep and empty."""
        until = self.until
        asleep = (until < self._grid.clock) & (self.flags & (AWAKE | DUE) == 0)
        numbers = np.flatnonzero(asleep & (until != _FREE) & (until != self._found_full))
        self._found_full[numbers] = until[numbers]
        numbers = numbers[self._are_empty(numbers)]
        if any(each.surveys for each in self.plan.passes):
            # A survey makes no tiles, so it needs all those from which a particle can be seen.
            self._found_full[numbers], around = _FREE, self.links[numbers]
            others = np.unique(around[around >= 0])
            numbers = numbers[~np.isin(around, others[~self._are_empty(others)]).any(axis=1)]
        for number in numbers.tolist():
            del self._numbers[self.tiles[["x", "y"]][number].item()]
            for side, neighbour in enumerate(self.links[number].tolist()):
                if neighbour >= 0:
                    self.links[neighbour, 8 - side] = MISSING
            self._free.append(number)
        until[numbers] = self._found_full[numbers] = _FREE
        self._grid.dozed = 0

    def _after_batch(self) -> None:
        """Give memory back once most of the pool is free."""
        if not self._grid.dozed or self._failure:
            return
        self._reclaim()
        capacity = max(2 * len(self._numbers), _LEAST_CAPACITY)
        if 4 * capacity <= len(self.tiles):
            self._rebuild(capacity)

    def _stored(self, square: Box, part: Box) -> Box:
        top = self._numbers[square.x, square.y] * self._slot_rows + self._inner.y
        return part._replace(x=part.x - square.x + self._inner.x, y=part.y - square.y + top)

    def _squares(self, box: Box) -> Iterator[Box]:
        return box.tiles(self._inner.width, self._inner.height)

    def _copy(self, export: Any, stored: Box, cells: Cells) -> None:
        self._copy_states(export, stored.y * self._grid.stride + stored.x, cells)

    def _quantities(self, stored: Box) -> list[Values]:
        within = stored.within(Box(0, 0, 0, 0))
        return [self._values(p)[within] for p in self.plan.contents if p.role == "quantity"]

    def _read_into(self, block: Block) -> Block:
        self._catch_up()
        for square in self._squares(box := block.box):
            if square[:2] in self._numbers and (part := square.overlap(box)):
                stored, there = self._stored(square, part), block.part(part)
                self._copy(states.read_states, stored, there.cells)
                for values, view in zip(there.values, self._quantities(stored), strict=False):
                    values[:] = view
        return block

    def read(self, box: Box) -> Cells:
        return self._read_into(empty_space((), box)).cells

    def read_block(self, box: Box) -> Block:
        return self._read_into(empty_space(self._program.quantities, box))

    def write(self, block: Block) -> None:
        require_in_range(block)
        for square in self._squares(block.box):
            part = square.overlap(block.box) or square
            new, old = block.part(part), self.read_block(part)
            differs = np.any([a != b for a, b in zip(new.planes, old.planes, strict=True)], axis=0)
            if edited := Block(part.x, part.y, differs).trimmed():
                with interrupts_deferred():  # the pool may be rebuilt
                    reached = edited.box.grown(*self.plan.reach)
                    self._wake([near[:2] for near in self._squares(reached)])
                    self._copy(states.write_states, stored := self._stored(square, part), new.cells)
                    for view, values in zip(self._quantities(stored), new.values, strict=True):
                        view[:] = values

    def put(self, x: int, y: int, state: int) -> None:
        self._catch_up()
        with interrupts_deferred():
            cell = Box(x, y, 1, 1)
            self._wake([near[:2] for near in self._squares(cell.grown(*self.plan.reach))])
            stored = self._stored(next(self._squares(cell)), cell)
            self._copy(states.write_states, stored, np.full((1, 1), state, np.uint8))

    def blocks(self) -> Iterator[Block]:
        self._catch_up()
        return (self.read_block(self._inner._replace(x=x, y=y)) for x, y in list(self._numbers))
