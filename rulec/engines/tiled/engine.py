"""What the engines of a finite world and of the plane share: stepping in batches, on threads."""

import ctypes
import os
import threading
import time
from collections.abc import Sequence
from functools import cached_property, partial
from typing import Any

import numpy as np

from rulec.backends.numba.machine import Target, host
from rulec.base.errors import RulecError
from rulec.base.signals import interrupts_deferred
from rulec.base.tuning import Tuning
from rulec.blueprint.blueprint import Blueprint
from rulec.engines.protocol import Engine, Nan, Tallies
from rulec.engines.tiled.binding import Binding, callback_address
from rulec.engines.tiled.threads import ThreadPool, give_way_address, usable_cores
from rulec.ir import HIGHEST, Program, Quantity, wrapped
from rulec.kernels.runtime import boxes, counting, events, states, stepping
from rulec.kernels.runtime.records import Census
from rulec.kernels.tiles import log, scheduler
from rulec.kernels.tiles.layout import Grid, Job, Run, Step
from rulec.kir.expressions import Plane
from rulec.kir.language import layout, record_at
from rulec.lower.cells.totals import summed
from rulec.lower.plan import Plan
from rulec.world.events import MOST_LISTED, Events
from rulec.world.grid import DTYPES, Cells, Values

_BATCH_SECONDS = 0.05  # between chances for Ctrl-C
_LONGEST_WAIT = 4  # in batches: a generation that would take longer is stepped aside
# In cell updates. A decision tree may take any time over a cell, so it starts with the least.
_LEAST_BUDGET = 1 << 12
_FIRST_BUDGET = 1 << 19
_MOST_BUDGET = 1 << 33
_LONGEST_GAP = 256  # generations between rows. Past it, a world at rest is better slept through

_under_way: set[threading.Event] = set()  # the generations that have been stepped aside


def _finish_generations() -> None:
    """The child of a fork would inherit half a generation, and no thread to finish it."""
    for done in list(_under_way):
        with interrupts_deferred():
            done.wait()


if hasattr(os, "register_at_fork"):
    os.register_at_fork(before=_finish_generations)


def target_of(plan: Plan, tuning: Tuning) -> Target:
    return host()._replace(lanes=plan.lanes_within(tuning.lanes or host().lanes))


class TiledEngine(Engine):
    def __init__(
        self, program: Program, plan: Plan, seed: int, threads: int | None, tuning: Tuning
    ) -> None:
        self.name, self.generation = plan.engine, 0
        self._program, self.plan, self._tuning = program, plan, tuning
        self._pool = ThreadPool(threads or usable_cores(), tuning.long_absence)
        target = target_of(plan, tuning)
        blueprint = Blueprint(program, plan, target.lanes, tuning)
        self._runtime = runtime = Binding(
            blueprint, target, seed, self._pool.size, self.needs(blueprint)
        )
        self._world, self._grid, self._grid_address = (
            runtime.world,
            runtime.grid,
            runtime.world.grid,
        )
        self._grid.give_way = give_way_address()
        self._jobs = runtime.heap.array(self._grid.jobs, layout(Job), self._pool.size)
        self._addresses = runtime.heap.array(
            int(self._jobs["planes"][0]), np.int64, self._grid.plane_count
        )
        self._begin, self._end = runtime[stepping.begin_steps], runtime[stepping.end_steps]
        advance, first, size = runtime[scheduler.advance], self._grid.jobs, self._jobs.itemsize
        self._advance = lambda thread: advance(first + thread * size)
        # Copies of what the grid has, since a small step would notice the time to read it.
        self._run_count, self._area = (
            self._grid.run_count,
            self._grid.plane_rows * self._grid.stride,
        )
        self._views: dict[int, Values] = {}  # of planes, by address
        self._budget = _LEAST_BUDGET if plan.table_room else _FIRST_BUDGET
        self._aside: threading.Event | None = None  # set when the generation under way is done
        self._table: Values | None = None  # of a record, to which that generation may yet write
        self._failure: BaseException | None = None
        self._torn = False  # whether it failed between two runs of a generation
        if program.events:  # the first time, this finds the memory
            runtime.require(events.forget_events, runtime.address)

    @classmethod
    def needs(cls, blueprint: Blueprint) -> Sequence[Any]:
        """The exports that it calls from the start, besides those of the segment."""
        return scheduler.advance, stepping.begin_steps, states.read_states

    def _values(self, plane: Plane) -> Values:
        """The rows of a plane, halo included. Bit planes come as bytes."""
        address, grid = self._addresses.item(plane.number), self._grid
        if address not in self._views:
            type, width = (
                ("u8", grid.stride // 8) if grid.slices else (str(plane.type), grid.stride)
            )
            cells = self._runtime.heap.array(address, DTYPES[type], grid.plane_rows * width)
            self._views[address] = cells.reshape(grid.plane_rows, width)
        return self._views[address]

    def _copy_states(self, export: Any, at: int, cells: Cells) -> None:
        """Between the array and the cells from index `at`, by `read_states` or `write_states`."""
        if cells.strides[1] != 1:
            cells = np.ascontiguousarray(cells)
        height, width = cells.shape
        self._runtime[export](
            self._grid_address, at, width, height, cells.ctypes.data, cells.strides[0]
        )

    def awake_cells(self) -> int:
        return self._runtime[stepping.awake_cells](self._grid_address)

    def time_passes(self) -> None:
        """From now on, so that `pass_times` can tell."""
        self._now = ctypes.CFUNCTYPE(ctypes.c_int64)(time.perf_counter_ns)
        self._grid.now = callback_address(self._now)

    def pass_times(self) -> dict[int, tuple[float, int]]:
        """By the number of a pass: its seconds, and the cells that were due in all its runs."""
        heap, grid, times = self._runtime.heap, self._grid, {}
        steps = heap.array(grid.steps, layout(Step), len(self.plan.stages))
        for run in heap.array(grid.runs, layout(Run), grid.run_count):
            number, stop = int(run["number"]), run["last_step"] + 1
            spent = steps["nanoseconds"][stop - len(self.plan.passes[number].stages) : stop].sum()
            times[number] = spent / 1e9, int(steps["cells"][run["proposal_step"]])
        return times

    def is_resting(self) -> bool:
        self._catch_up()
        return bool(self._runtime[boxes.resting](self._runtime.address))

    def step(self, generations: int) -> None:
        end = self.generation + generations
        if not self._run_count:
            self.generation = end
        self._catch_up()
        while self.generation < end and not self._failure:
            with interrupts_deferred():
                self._before_batch()
                if self._is_slow():
                    self._step_aside()
                else:
                    self._run_batch(self.generation, end - self.generation)
            self._wait()
        if self._failure:
            raise self._failure

    def _before_batch(self) -> None:
        pass

    def _after_batch(self) -> None:
        pass

    def _is_slow(self) -> bool:
        most_cells = _LONGEST_WAIT * self._budget // self._run_count
        return self._area > most_cells and self.awake_cells() > most_cells

    def _step_aside(self) -> None:
        """One generation, on another thread, so that Ctrl-C need not wait for the end of it."""
        start, done = self.generation, threading.Event()

        def run() -> None:
            try:
                self._run_batch(start, 1)
            except BaseException as error:
                self._failure = error
            finally:
                done.set()
                _under_way.discard(done)

        _under_way.add(done)
        self._aside, self.generation = done, start + 1
        try:
            threading.Thread(target=run, daemon=True).start()
        except RuntimeError:
            run()

    def _wait(self) -> None:
        while self._aside:
            if self._aside.wait(_BATCH_SECONDS):  # a signal does not always end a wait
                self._aside = None

    def _catch_up(self) -> None:
        """Whatever touches the cells calls this first."""
        self._wait()
        if self._torn:
            raise RulecError(
                f"the world is lost, since it could not grow in the middle of generation "
                f"{self.generation + 1}"
            ) from self._failure

    def _run_batch(self, start: int, wanted: int) -> None:
        grid, world, started = self._grid, self._runtime.address, time.perf_counter()
        clock, asked = grid.clock, wanted if wanted < HIGHEST else HIGHEST
        self._world.generation = start  # which keeps the low 64 bits
        hire = partial(self._begin, world, asked, self._budget)
        self._pool.run(self._advance, self._threads_for(wanted), hire)
        self.generation = start + self._end(world, asked)
        if self.plan.logs and not self.first_nan:
            self.first_nan = self._logged_nan(self._grid_address, start - clock)
        elapsed = time.perf_counter() - started
        if grid.budget < 0 or elapsed > _BATCH_SECONDS:
            pace = _BATCH_SECONDS / max(elapsed, 1e-4)
            spent = self._budget - grid.budget
            self._budget = min(max(int(spent * min(pace, 16)), _LEAST_BUDGET), _MOST_BUDGET)
        self._after_batch()

    def _logs(self, address: int) -> list[Values]:
        """Of each thread of a grid."""
        heap, grid = self._runtime.heap, record_at(Grid, address)
        places = heap.array(grid.jobs, layout(Job), grid.job_count)["log"].tolist()
        return [
            heap.array(at, np.int64, log.HELD + 2 * len(self._program.quantities)) for at in places
        ]

    def _logged_nan(self, grid: int, origin: int) -> Nan | None:
        """`origin` is the generation at which the grid's clock read 0."""
        clock, culprit = min(each[: log.HELD].tolist() for each in self._logs(grid))
        if clock == HIGHEST:
            return None
        run, rest = divmod(culprit, 1 << log.RUN_SHIFT)
        return Nan(origin + clock + 1, run, *divmod(rest, 1 << log.RULE_SHIFT))

    def held(self, quantity: Quantity) -> tuple[int, int]:
        self._catch_up()
        low, high = np.sum(self._logs(self._grid_address), 0)[log.HELD + 2 * quantity.number :][
            :2
        ].tolist()
        return low, high

    def _event_counts(self, export: Any) -> list[int]:
        counts = np.zeros(len(self._program.events), np.int64)
        if counts.size:
            self._catch_up()
            self._runtime.call(export, self._runtime.address, counts)
        return counts.tolist()

    def emitted(self) -> list[int]:
        return self._event_counts(events.count_emitted)

    def events(self) -> Events:
        if not any(counts := self._event_counts(events.count_events)):
            return super().events()._replace(counts=counts)
        runtime = self._runtime
        rows = np.empty((min(sum(counts), MOST_LISTED), 4), np.int64)
        runtime.call(events.read_events, runtime.address, rows, len(rows))
        rows[:, 0] = wrapped(self.generation) - rows[:, 0]
        return Events(rows, counts)

    def forget_events(self) -> None:
        self._catch_up()
        self._runtime[events.forget_events](self._runtime.address)

    def _threads_for(self, generations: int) -> int:
        """As many as have enough to do."""
        if self._area < 2 * (tuning := self._tuning).share_of_a_run:
            return 1
        steps = generations * self._stage_count
        share = max(tuning.share_of_a_run, tuning.share_of_a_batch // steps)
        share *= 8 if self._grid.slices else 1
        if self._area < 2 * share or (threads := self._pool.available()) == 1:
            return 1
        return max(1, min(threads, self.awake_cells() // share))

    @cached_property
    def _stage_count(self) -> int:
        return len(self.plan.stages)

    @cached_property
    def _counts(self) -> Any:
        return (ctypes.c_int64 * len(self._program.states))()

    def counts(self) -> list[int]:
        self._catch_up()
        self._runtime[counting.count](self._runtime.address, ctypes.addressof(self._counts), 0)
        return self._counts[:]

    @cached_property
    def _census(self) -> Any:
        """Its first use compiles the totals."""
        self._runtime.attach(self._runtime.blueprint.totals, counting.count)
        return record_at(Census, self._world.census)

    def record(self, rows: int, every: int) -> Tallies | None:
        if rows and (every > _LONGEST_GAP or not self._grid.run_count):
            return None
        if self._program.edges.infinite and any(summed(self._program)):
            return None
        self._catch_up()
        runtime, grid, census, states = (
            self._runtime,
            self._grid,
            self._census,
            len(self._program.states),
        )
        end = states + census.wholes + census.reals
        table = np.zeros((max(rows, 1), end + len(self._program.events)), np.int64)
        self._world.generation = wrapped(self.generation)
        if runtime.attempt(counting.count, runtime.address, table, 1):  # which also finds memory
            return None
        census.row, census.rows_left, census.every = table.ctypes.data, rows, every
        grid.count_row, grid.count_at = (
            callback_address(runtime[counting.take_row]),
            grid.clock + every,
        )
        try:
            self.step(rows * every)
        finally:
            grid.count_at, census.rows_left = -1, 0
            self._table = table if self._aside else None
        with np.errstate(over="ignore"):
            reals = table[:, states + census.wholes : end].view(np.float64).astype(np.float32)
        sums = [*table.T[states : states + census.wholes], *reals.T]
        return Tallies(table[:, :states], sums, table[:, end:])
