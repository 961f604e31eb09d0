"""A finite world. The runtime holds it, and arrays look into its planes."""

import ctypes
from collections.abc import Iterator, Sequence
from functools import partial
from math import inf, prod
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from rulec import ir
from rulec.analysis import reach
from rulec.base.memory import require_memory
from rulec.base.signals import is_interrupted
from rulec.base.tuning import Tuning
from rulec.blueprint.blueprint import Blueprint
from rulec.blueprint.grids import round_up
from rulec.blueprint.scenes import scene_of
from rulec.engines.protocol import Nan, Tallies
from rulec.engines.tiled.binding import callback_address
from rulec.engines.tiled.engine import TiledEngine
from rulec.kernels.runtime import (
    boxes,
    drawing,
    edits,
    generating,
    painting,
    panes,
    params,
    placing,
    reading,
    scenes,
    squares,
    states,
    waking,
)
from rulec.kernels.runtime.events import ROW
from rulec.kernels.runtime.records import SIDE, EventLog, Line, Scene
from rulec.kernels.tiles import log, waves
from rulec.kir.expressions import BITS
from rulec.kir.language import layout as record_layout
from rulec.kir.language import record_at
from rulec.lower.plan import Plan
from rulec.world.grid import DTYPES, Block, Box, Cells, Values

_MOST_RUNS = 12  # in a wave
_LEAST_ROWS = {"bytes": 4, "bits": 32}  # of a band; a circuit starts two rows early in each
_SHORT_LOOP = 64  # repeats, for which Ctrl-C can wait
_IS_INTERRUPTED = ctypes.CFUNCTYPE(ctypes.c_int64)(is_interrupted)


class Wave(NamedTuple):
    rows: int  # in a band
    runs: int


def wave_for(blueprint: Blueprint) -> Wave | None:
    """Whether the world is worth running as `kernels.tiles.waves` does, and in what size."""
    program, plan, layout, room = (
        blueprint.program,
        blueprint.plan,
        blueprint.layout,
        blueprint.tuning.wave_bytes,
    )
    if plan.sum_rows or len(plan.stages) != len(plan.passes):  # sums start anew in each band
        return None
    if plan.vigil > 1:
        return None
    stride = round_up(program.size[0], layout.vector) + 2 * layout.left
    used = {plane for stage in plan.stages for plane in stage.planes}
    row_bytes = max(stride * sum(BITS[plane.type] for plane in used) // 8, 1)
    least = max(min(_LEAST_ROWS[plan.engine], layout.tile_height // 2), plan.reach[1], 1)
    rows = next(n for n in range(least, layout.tile_height + 1) if layout.tile_height % n == 0)
    runs = min(room // (rows * row_bytes) - 2, _MOST_RUNS)
    worthwhile = row_bytes * program.size[1] > 2 * room and runs >= max(len(program.runs), 2)
    return Wave(rows, runs) if worthwhile else None


def _most_repeats(loops: Sequence[ir.Loop]) -> float:
    """Of any one run, with all the loops round it."""
    nests = ([each for each in loops if each.start <= loop.start < each.stop] for loop in loops)
    return max((prod(each.most or inf for each in nest) for nest in nests), default=1)


class FiniteEngine(TiledEngine):
    def __init__(
        self, program: ir.Program, plan: Plan, seed: int, threads: int | None, tuning: Tuning
    ) -> None:
        super().__init__(program, plan, seed, threads, tuning)
        self._cell, self._whole = ctypes.c_uint8(), Box(0, 0, *program.size)
        self._runtime.heap.is_sparse = not self.is_whole
        self._steps_all = self.is_whole  # the runtime is set to step the whole world
        self._scenes: dict[int, tuple[int, int]] = {}  # the grid and the record of each generated
        self._has_long_loops = _most_repeats(program.loops) > _SHORT_LOOP
        if wave := wave_for(self._runtime.blueprint):
            self._grid.wave_rows, self._grid.wave_runs = wave
            self._grid.run_wave = callback_address(self._runtime[waves.run_wave])

    @classmethod
    def needs(cls, blueprint: Blueprint) -> Sequence[Any]:
        return (
            *super().needs(blueprint),
            waking.wake_box,
            *[waves.run_wave] * bool(wave_for(blueprint)),
        )

    @property
    def finite(self) -> "FiniteEngine":
        return self

    @property
    def is_whole(self) -> bool:
        """Whether every cell has memory. In a large world, only those that were touched do."""
        return not self._grid.squares

    def set_box(self, box: Box | None) -> None:
        """Later steps are of this box, or else of the whole world."""
        if box or not self._steps_all:
            self._steps_all, self._runtime.heap.is_sparse = False, bool(box) and not self.is_whole
            self._runtime.require(boxes.set_box, self._world_now(), *box or self._whole)
            self._steps_all, self._area = not box, self._grid.plane_rows * self._grid.stride

    def step(self, generations: int) -> None:
        if not self._steps_all and generations and self._run_count:
            self.set_box(None)
        super().step(generations)

    def step_box(self, generations: int, box: Box) -> None:
        if generations and self._run_count:
            self.set_box(box)
        super().step(generations)

    def _is_slow(self) -> bool:
        return not self._has_long_loops and super()._is_slow()

    def _run_batch(self, start: int, wanted: int) -> None:
        """Ctrl-C cuts a long loop short, and then the world goes back to the start of the batch."""
        if not (self._has_long_loops and self.awake_cells()):
            super()._run_batch(start, wanted)
            return
        grid = self._grid
        before = self.read_block(Box(grid.box_x, grid.box_y, grid.box_width, grid.box_height))
        logs = [*self._logs(self._grid_address), *self._event_logs()]
        logged, first_nan, clock = [each.copy() for each in logs], self.first_nan, grid.clock
        self._grid.is_interrupted = callback_address(_IS_INTERRUPTED)
        super()._run_batch(start, wanted)
        if self._grid.abandoned:
            self._grid.abandoned, self.generation, self.first_nan = 0, start, first_nan
            self.write(before)
            for each, words in zip(logs, logged, strict=True):
                each[:] = words
            if self._program.events:  # the grid's clock has gone on, and they must keep up
                logs[-1]["clock"] += grid.clock - clock

    def _event_logs(self) -> list[NDArray[Any]]:
        """Views of each thread's listed rows and its counts, and last of the logs themselves."""
        if not (kinds := len(self._program.events)):
            return []
        array = self._runtime.heap.array
        logs = array(self._world.event_logs, record_layout(EventLog), self._grid.job_count)
        rows = (array(int(each["rows"]), np.int64, ROW * each["listed"]) for each in logs)
        return [*rows, *(array(at, np.int64, 2 * kinds) for at in logs["counts"].tolist()), logs]

    @property
    def mapped_bytes(self) -> int:
        """Those that it has from the system and not from NumPy, whether touched or not."""
        return sum(b.size for b in self._runtime.heap.blocks.values() if not b.flags.owndata)

    def _at(self, x: int, y: int) -> int:
        """The index of a cell, once the world may be touched."""
        self._catch_up()
        return self._grid.origin + y * self._grid.stride + x

    def _world_now(self) -> int:
        """Its address, for a call that may draw or read the time."""
        self._catch_up()
        self._world.generation = self.generation % 2**64
        return self._runtime.address

    def read(self, box: Box) -> Cells:
        cells = np.empty((box.height, box.width), np.uint8)
        self._read_into(box, cells.ctypes.data)
        return cells

    def state_at(self, x: int, y: int) -> int:
        self._read_into((x, y, 1, 1), ctypes.addressof(self._cell))
        return self._cell.value

    def _read_into(self, box: tuple[int, int, int, int], address: int) -> None:
        x, y, width, height = box
        at = self._at(x, y)
        if self.is_whole:  # so that a first run compiles none of the kernels for large worlds
            self._runtime[states.read_states](self._grid_address, at, width, height, address, width)
        else:
            self._runtime[reading.read_cells](self._runtime.address, *box, address)

    def _planes(self, box: Box) -> list[Values]:
        """Views of the states, and of each quantity."""
        self._catch_up()
        within = box.within(Box(-self._grid.left, -self._grid.top, 0, 0))
        return [self._values(plane)[within] for plane in self.plan.contents]

    def read_values(self, number: int, box: Box) -> Values:
        if self.is_whole:  # which needs no kernel
            return self._planes(box)[1 + number].copy()
        self._catch_up()
        plane = self.plan.contents[1 + number]
        values = np.empty((box.height, box.width), DTYPES[self._program.quantities[number].type])
        rows = values.ctypes.data, values.itemsize * box.width
        self._runtime[squares.copy_plane](self._grid_address, plane.number, *box, *rows, 0)
        return values

    def read_block(self, box: Box) -> Block:
        quantities = self._program.quantities
        if self.is_whole and quantities:
            return self.view_block(box).copy()
        each = 1 + sum(DTYPES[quantity.type].itemsize for quantity in quantities)
        require_memory(each * box.width * box.height, f"a copy of {box.width}x{box.height} cells")
        values = (self.read_values(number, box) for number in range(len(quantities)))
        return Block(box.x, box.y, self.read(box), tuple(values))

    def view_block(self, box: Box) -> Block:
        if self._grid.slices or not self.is_whole:
            return self.read_block(box)
        cells, *values = self._planes(box)
        return Block(box.x, box.y, cells, tuple(values))

    def touched(self) -> list[Box] | None:
        """The squares that may hold more than empty space, if the world is worth listing so."""
        if self.is_whole:
            return None
        listing = partial(self._runtime.call, panes.list_squares, self._world_now())
        if (count := listing(0)) < 0:
            return None
        listing(places := np.empty((count, 2), np.int32))
        found = (Box(SIDE * x, SIDE * y, SIDE, SIDE) for x, y in places.tolist())
        return [self._whole.overlap(each) or each for each in found]

    def blocks(self) -> Iterator[Block]:
        touched = self.touched()
        return map(self.read_block, self._whole.bands(1 << 22) if touched is None else touched)

    def write(self, block: Block) -> None:
        at = self._at(block.x, block.y)
        # The tiles wake first, so that Ctrl-C cannot leave a changed one asleep.
        self._runtime[waking.wake_box](self._grid_address, *block.box)
        if not self.is_whole:
            self._write_squares(block)
            return
        self._copy_states(states.write_states, at, block.cells)
        for view, values in zip(
            self._planes(block.box)[1:] if block.values else (), block.values, strict=True
        ):
            view[:] = values

    def _write_squares(self, block: Block) -> None:
        runtime, copies = self._runtime, []
        for plane, values in zip(self.plan.contents, block.planes, strict=False):
            values = np.ascontiguousarray(values, DTYPES[str(plane.type)])
            copies.append((plane.number, *block.box, values, values.itemsize * block.box.width))
            runtime.require(squares.touch_for, runtime.address, *copies[-1])
        for each in copies:
            runtime.call(squares.copy_plane, self._grid_address, *each, 1)

    def counts_in(self, box: Box) -> list[int]:
        self._runtime[reading.read_counts](self._world_now(), *box, ctypes.addressof(self._counts))
        return self._counts[:]

    def record(self, rows: int, every: int) -> Tallies | None:
        if rows:
            self.set_box(None)
        return super().record(rows, every)

    def write_cells(self, block: Block) -> None:
        """A cell whose state changes holds a new particle."""
        self._runtime.require(
            edits.write_cells, self._world_now(), *block.box, np.ascontiguousarray(block.cells)
        )

    def put(self, x: int, y: int, state: int) -> None:
        """As `write_cells`, for one."""
        self._cell.value = state
        arguments = self._world_now(), x, y, 1, 1, ctypes.addressof(self._cell)
        if self._grid.squares:  # which may need memory
            self._runtime.require(edits.write_cells, *arguments)
        else:
            self._runtime[edits.write_cells](*arguments)

    def paint_line(
        self,
        ends: Sequence[int],
        squared: int,
        state: int,
        only: Cells,
        given: Sequence[tuple[ir.Quantity, float]],
    ) -> None:
        pairs = np.array([(quantity.number, value) for quantity, value in given], "i8, f8")
        self._runtime.require(
            painting.paint_line, self._world_now(), *ends, squared, state, only, pairs, len(pairs)
        )

    def place(self, sprite: Block, displaced: Cells) -> None:
        cells = np.ascontiguousarray(sprite.cells)
        self._runtime.require(placing.place, self._world_now(), *sprite.box, cells, displaced)

    def label_pieces(self, members: Cells, box: Box, labels: NDArray[np.int32]) -> None:
        count = np.zeros(1, np.int32)
        self._runtime.require(reading.label_pieces, self._world_now(), members, *box, labels, count)

    def write_quantity(self, number: int, box: Box, values: Values) -> None:
        """Each becomes the nearest that its cell can hold."""
        doubles = np.ascontiguousarray(values, np.float64)
        self._runtime.require(edits.write_quantity, self._world_now(), number, *box, doubles)

    def set_params(self, values: Sequence[float]) -> bool:
        """All of them, in order. The result is whether the world took them."""
        arguments = self._world_now(), 0, len(values), np.array(values)
        if self.plan.wires_params or self._runtime.attempt(params.set_params, *arguments):
            return False
        if self.first_nan:  # the next is news again
            self.first_nan = None
            for each in self._logs(self._grid_address):
                each[log.CLOCK] = ir.HIGHEST
        return True

    def reset(self, scene: ir.Scene) -> tuple[bool, dict[int, Nan]]:
        """Whether the runtime could paint it, and NaNs by their lines, among them the first."""
        runtime, blueprint = self._runtime, self._runtime.blueprint
        seen = reach.seen(node for fill in scene.fills for node in fill.expressions)
        if reach.extent([blueprint.halo, *seen]) != blueprint.halo:  # as in the scene of a test
            return False, {}
        painted = [scene_of(self._program, scene)]
        runtime.attach(partial(blueprint.scenes, scenes=painted, mishaps=("nan",)), scenes.reset)
        self._grid.is_interrupted = callback_address(_IS_INTERRUPTED)
        failed = runtime.attempt(scenes.reset, runtime.address, 0)
        self._grid.is_interrupted = 0
        if failed:
            return False, {}
        first = record_at(Scene, self._world.scenes).lines
        grids = runtime.heap.array(first, record_layout(Line), len(scene.lines))["grid"].tolist()
        nans = {n: nan for n, at in enumerate(grids) if at and (nan := self._logged_nan(at, -1))}
        if nan := self._logged_nan(self._world.fills, 0):
            fills = [n for n, line in enumerate(scene.lines) if isinstance(line, ir.Fill)]
            nans[fills[nan.run]] = nan
        return True, nans

    def generate(self, scene: int, box: Box) -> None:
        """`scene` is its place in the program's."""
        runtime = self._runtime
        if scene not in self._scenes:
            lines = [scene_of(self._program, self._program.scenes[scene])]
            runtime.attach(partial(runtime.blueprint.scenes, scenes=lines), generating.generate)
            self._scenes[scene] = self._world.fills, self._world.scenes
        self._world.fills, self._world.scenes = self._scenes[scene]
        runtime.require(generating.generate, self._world_now(), 0, *box)

    def draw(self, box: Box, pixels: NDArray[np.uint8], alpha: int) -> bool:
        """Into a C-contiguous array. The result is whether there was the memory for it."""
        if not self._world.picture:
            self._runtime.attach(self._runtime.blueprint.drawing, drawing.draw_box)
        return not self._runtime.attempt(
            drawing.draw_box, self._world_now(), *box, pixels, pixels.shape[2], alpha
        )
