"""A finite world. The runtime holds it, and arrays look into its planes."""

import ctypes
from collections.abc import Iterator, Sequence
from functools import partial
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from rulec import ir
from rulec.analysis import reach
from rulec.base.tuning import Tuning
from rulec.blueprint.blueprint import Blueprint
from rulec.blueprint.grids import round_up
from rulec.blueprint.scenes import scene_of
from rulec.engines.protocol import Nan
from rulec.engines.tiled.binding import callback_address
from rulec.engines.tiled.engine import TiledEngine
from rulec.kernels.runtime import drawing, edits, params, scenes, states, waking
from rulec.kernels.tiles import log, waves
from rulec.kir.expressions import BITS
from rulec.lower.plan import Plan
from rulec.world.grid import Block, Box, Cells, Values

_MOST_RUNS = 12  # in a wave
_LEAST_ROWS = {"bytes": 4, "bits": 32}  # of a band; a circuit starts two rows early in each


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
    stride = round_up(program.size[0], layout.vector) + 2 * layout.left
    used = {plane for stage in plan.stages for plane in stage.planes}
    row_bytes = max(stride * sum(BITS[plane.type] for plane in used) // 8, 1)
    least = max(min(_LEAST_ROWS[plan.engine], layout.tile_height // 2), plan.reach[1], 1)
    rows = next(n for n in range(least, layout.tile_height + 1) if layout.tile_height % n == 0)
    runs = min(room // (rows * row_bytes) - 2, _MOST_RUNS)
    worthwhile = row_bytes * program.size[1] > 2 * room and runs >= max(len(program.runs), 2)
    return Wave(rows, runs) if worthwhile else None


class FiniteEngine(TiledEngine):
    def __init__(
        self, program: ir.Program, plan: Plan, seed: int, threads: int | None, tuning: Tuning
    ) -> None:
        super().__init__(program, plan, seed, threads, tuning)
        self._cell = ctypes.c_uint8()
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
        self._copy_states(states.read_states, self._at(box.x, box.y), cells)
        return cells

    def state_at(self, x: int, y: int) -> int:
        self._runtime[states.read_states](
            self._grid_address, self._at(x, y), 1, 1, ctypes.addressof(self._cell), 1
        )
        return self._cell.value

    def _planes(self, box: Box) -> list[Values]:
        """Views of the states, and of each quantity."""
        self._catch_up()
        within = box.within(Box(-self._grid.left, -self._grid.top, 0, 0))
        return [self._values(plane)[within] for plane in self.plan.contents]

    def read_block(self, box: Box) -> Block:
        return self.view_block(box).copy() if self._program.quantities else super().read_block(box)

    def view_block(self, box: Box) -> Block:
        if self._grid.slices:
            return super().read_block(box)
        cells, *values = self._planes(box)
        return Block(box.x, box.y, cells, tuple(values))

    def blocks(self) -> Iterator[Block]:
        return map(self.read_block, Box(0, 0, *self._program.size).bands(1 << 22))

    def write(self, block: Block) -> None:
        at = self._at(block.x, block.y)
        # The tiles wake first, so that Ctrl-C cannot leave a changed one asleep.
        self._runtime[waking.wake_box](self._grid_address, *block.box)
        self._copy_states(states.write_states, at, block.cells)
        for view, values in zip(
            self._planes(block.box)[1:] if block.values else (), block.values, strict=True
        ):
            view[:] = values

    def write_cells(self, block: Block) -> None:
        """A cell whose state changes holds a new particle."""
        self._runtime.call(
            edits.write_cells, self._world_now(), *block.box, np.ascontiguousarray(block.cells)
        )

    def put(self, x: int, y: int, state: int) -> None:
        """As `write_cells`, for one."""
        self._cell.value = state
        self._runtime[edits.write_cells](
            self._world_now(), x, y, 1, 1, ctypes.addressof(self._cell)
        )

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

    def reset(self, scene: ir.Scene) -> tuple[bool, Nan | None]:
        """Whether the runtime could paint it, and the first NaN in it, with a fill for each run."""
        runtime, blueprint = self._runtime, self._runtime.blueprint
        seen = reach.seen(node for fill in scene.fills for node in fill.expressions)
        if reach.extent([blueprint.halo, *seen]) != blueprint.halo:  # as in the scene of a test
            return False, None
        painted = [scene_of(self._program, scene)]
        runtime.attach(partial(blueprint.scenes, scenes=painted, events=("nan",)), scenes.reset)
        if runtime.attempt(scenes.reset, runtime.address, 0):
            return False, None
        return True, self._logged_nan(self._world.fills, 0)

    def draw(self, box: Box, pixels: NDArray[np.uint8], alpha: int) -> bool:
        """Into a C-contiguous array. The result is whether there was the memory for it."""
        if not self._world.picture:
            self._runtime.attach(self._runtime.blueprint.drawing, drawing.draw_box)
        return not self._runtime.attempt(
            drawing.draw_box, self._world_now(), *box, pixels, pixels.shape[2], alpha
        )
