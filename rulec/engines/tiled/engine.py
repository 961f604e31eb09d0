"""The engine that runs a plan."""

import ctypes
import os
import threading
import time
import weakref
from collections.abc import Iterator, Mapping, Sequence
from functools import cached_property

import numpy as np

from rulec.base.errors import RulecError
from rulec.base.signals import interrupts_deferred
from rulec.engines.canvas import with_empty_count
from rulec.engines.protocol import Engine, Nan, Tallies
from rulec.engines.tiled import crew
from rulec.engines.tiled.counting import RowCounter
from rulec.engines.tiled.finite import GROUND_MODULE, FiniteSpace
from rulec.engines.tiled.infinite import InfiniteSpace
from rulec.engines.tiled.schedule import Schedule, least_tile, plan_target
from rulec.engines.tiled.space import round_up
from rulec.engines.tiled.thin import ThinSpace, is_thin
from rulec.engines.tiled.waves import wave_for
from rulec.engines.tuning import Tuning
from rulec.ir import HIGHEST, Node, Program, Quantity, wrapped
from rulec.kernels.tiles import log
from rulec.kernels.tiles.layout import AT_REST, Job, Share
from rulec.lower.plan import Plan
from rulec.native import cache
from rulec.native.language import records
from rulec.world import draws
from rulec.world.grid import Block, Box, Cells

_BATCH_SECONDS = 0.05  # between chances for Ctrl-C
_LONGEST_WAIT = 4  # in batches: a generation that would take longer is stepped aside
# In cell updates. A decision tree may take any time over a cell, so it starts with the least.
_LEAST_BUDGET = 1 << 12
_FIRST_BUDGET = 1 << 19
_MOST_BUDGET = 1 << 33
_LEAST_ROOM = 320  # bytes, which a bit-sliced stage uses
_PAGE = 4096  # between the rooms of threads, which prefetching would otherwise pull to and fro
_LONGEST_BATCH = 1 << 32
_LONGEST_GAP = 256  # generations between rows. Past it, a world at rest is better slept through

_under_way: set[threading.Event] = set()  # the generations that have been stepped aside


def _finish_generations() -> None:
    """The child of a fork would inherit half a generation, and no thread to finish it."""
    for done in list(_under_way):
        with interrupts_deferred():
            done.wait()


if hasattr(os, "register_at_fork"):
    os.register_at_fork(before=_finish_generations)


def tile_modules(program: Program, plan: Plan, tuning: Tuning) -> list[str]:
    """The scheduler, the kernel that fills this world's halos, and any for its ground and waves."""
    if program.edges.infinite:
        halos = "infinite_halo"
    elif is_thin(program, plan, plan_target(plan, tuning).lanes, tuning):
        halos = "thin"
    else:
        halos = "ragged_halo" if plan.engine == "bits" and program.size[0] % 64 else "finite_halo"
    ground = [] if program.edges.infinite else [GROUND_MODULE]
    waves = ["rulec.kernels.tiles.waves"] if wave_for(program, plan, tuning) else []
    return ["rulec.kernels.tiles.scheduler", f"rulec.kernels.tiles.{halos}", *ground, *waves]


def thread_room(plan: Plan, stride: int) -> tuple[int, int]:
    """The bytes of a job's `spare`, and with its `sums` that follow."""
    spare = round_up(max(plan.table_room, _LEAST_ROOM), 64)
    return spare, round_up(spare + plan.sum_rows * stride + _PAGE, _PAGE)


class TiledEngine(Engine):
    def __init__(
        self, program: Program, plan: Plan, seed: int, threads: int | None, tuning: Tuning
    ) -> None:
        self.name, self.generation = plan.engine, 0
        self._program, self._plan, self._tuning = program, plan, tuning
        self._target = target = plan_target(plan, tuning)
        self._crew = crew.Crew(threads or crew.usable_cores(), tuning.long_absence)
        finite = ThinSpace if is_thin(program, plan, target.lanes, tuning) else FiniteSpace
        kind = InfiniteSpace if program.edges.infinite else finite
        self.space: FiniteSpace | InfiniteSpace
        self.space = space = kind(program, plan, target.lanes, least_tile(program, plan, tuning))
        modules = tile_modules(program, plan, tuning)
        self._schedule = schedule = Schedule(program, plan, target, modules, self._crew.size > 1)
        self._scheduler, halos, *others = schedule.libraries
        self._advance = self._scheduler.function("advance", 1)
        if isinstance(space, FiniteSpace):
            space.lay_out(others[0])
        self._budget = _LEAST_BUDGET if plan.table_room else _FIRST_BUDGET
        self._aside: threading.Event | None = None  # set when the generation under way is done
        self._failure: BaseException | None = None
        self._torn = False  # whether it failed between two runs of a generation
        self._hired = 0
        self._recorders: dict[tuple[Node, ...], RowCounter | None] = {}
        self._arrivals = np.zeros(32, np.int64)
        # Through a weak reference, so that a world's memory is freed as soon as it is dropped.
        engine = weakref.proxy(self)
        self._grow = ctypes.CFUNCTYPE(ctypes.c_int64, ctypes.c_int64)(
            lambda run: engine._make_tiles(run)
        )

        world = space.world
        space.publish(runs=schedule.runs, steps=schedule.steps, arrivals=self._arrivals[16:])
        world["run_count"] = len(schedule.runs)
        world["seed_key"] = wrapped(draws.fork(seed, 1))
        space.connect(halos, schedule.steps, self._crew.size)
        world["grow"] = ctypes.cast(self._grow, ctypes.c_void_p).value
        world["give_way"] = crew.give_way_address()
        if wave := wave_for(program, plan, tuning):
            world["wave_rows"], world["wave_runs"] = wave
            world["run_wave"] = others[1].address("run_wave")
        self._equip_threads()

    def _equip_threads(self) -> None:
        space, plan, threads = self.space, self._plan, self._crew.size
        spare, room = thread_room(plan, space.stage_stride)
        self._spare = np.zeros((threads, room), np.uint8)
        self._addresses = np.zeros((threads, round_up(len(space.depths), 16)), np.int64)
        self._shares = records(Share, threads)
        space.publish(shares=self._shares)
        self._jobs = jobs = records(Job, threads)
        jobs["thread"] = np.arange(threads)
        jobs["world"], jobs["stride"] = space.record.ctypes.data, space.planes.stride
        jobs["inside"] = space.inside.ctypes.data + space.inside_start
        jobs["spare"] = [row.ctypes.data for row in self._spare]
        jobs["band"] = jobs["spare"] + room - _PAGE
        jobs["sums"] = jobs["spare"] + spare
        # Rows are rounded up and spaced so that no two threads write to one cache line.
        words = round_up(log.HELD + 2 * len(self._program.quantities), 8) + 8
        self._logs = np.zeros((threads, words), np.int64)
        self._logs[:, log.CLOCK] = HIGHEST
        jobs["log"] = [row.ctypes.data for row in self._logs]
        if plan.table_room:
            decision = cache.load_module("rulec.kernels.decision", self._target)
            jobs["decide"] = decision.address("decide")
        jobs["planes"] = [row.ctypes.data for row in self._addresses]
        self._all_addresses = self._addresses[:, : len(space.depths)]
        self._first_addresses = self._all_addresses[0]
        self._job_addresses = [jobs[number:].ctypes.data for number in range(threads)]

    def time_passes(self) -> None:
        """From now on, so that `pass_times` can tell."""
        self._now = ctypes.CFUNCTYPE(ctypes.c_int64)(time.perf_counter_ns)
        self.space.world["now"] = ctypes.cast(self._now, ctypes.c_void_p).value

    def pass_times(self) -> dict[int, tuple[float, int]]:
        """By the number of a pass: its seconds, and the cells that were due in all its runs."""
        steps, times = self._schedule.steps, {}
        for run in self._schedule.runs:
            nanoseconds = steps["nanoseconds"][run["first_step"] : run["last_step"] + 1].sum()
            times[int(run["number"])] = nanoseconds / 1e9, int(steps["cells"][run["proposal_step"]])
        return times

    def step(self, generations: int) -> None:
        end = self.generation + generations
        if not len(self._schedule.runs):
            self.generation = end
        self._catch_up()
        while self.generation < end and not self._failure:
            with interrupts_deferred():
                if isinstance(self.space, InfiniteSpace) and len(self._schedule.runs) > 1:
                    self.space.make_room()
                if self._is_slow():
                    self._step_aside()
                else:
                    self._run_batch(self.generation, end - self.generation)
            self._wait()
        if self._failure:
            raise self._failure

    def _is_slow(self) -> bool:
        most_cells = _LONGEST_WAIT * self._budget // len(self._schedule.runs)
        return self.space.planes.area > most_cells and self.space.awake_cells() > most_cells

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
        space, board = self.space, self.space.board
        clock, started = board.clock, time.perf_counter()
        board.generation = wrapped(start - clock)
        board.stop = clock + min(wanted, _LONGEST_BATCH)
        board.budget, board.halted = self._budget, 0
        self._all_addresses[...] = space.planes.addresses
        self._crew.run(self._work, self._threads_for(wanted), self._hire)
        space.planes.addresses[...] = self._first_addresses
        done = board.clock - clock
        if self._plan.logs and not self.first_nan:
            self._look_for_nan(start - clock)
        if board.halted == AT_REST:
            self._sleep_through(wanted - done)
            done = wanted
        self.generation = start + done
        pace = _BATCH_SECONDS / max(time.perf_counter() - started, 1e-4)
        if board.budget < 0 or pace < 1:
            spent = self._budget - board.budget
            self._budget = min(max(int(spent * min(pace, 16)), _LEAST_BUDGET), _MOST_BUDGET)
        if isinstance(space, InfiniteSpace) and board.dozed and not self._failure:
            space.reclaim()
            space.shrink()

    def _look_for_nan(self, origin: int) -> None:
        """`origin` is the generation at which the clock read 0."""
        clock, culprit = min(self._logs[:, : log.HELD].tolist())
        if clock != HIGHEST:
            run, rest = divmod(culprit, 1 << log.RUN_SHIFT)
            self.first_nan = Nan(origin + clock + 1, run, *divmod(rest, 1 << log.RULE_SHIFT))

    def held(self, quantity: Quantity) -> tuple[int, int]:
        self._catch_up()
        low, high = self._logs[:, log.HELD + 2 * quantity.number :][:, :2].sum(axis=0).tolist()
        return low, high

    def _threads_for(self, generations: int) -> int:
        """As many as have enough to do."""
        tuning, steps = self._tuning, generations * len(self._schedule.steps)
        share = max(tuning.share_of_a_run, tuning.share_of_a_batch // steps)
        share *= 8 if self.space.sliced else 1
        if self.space.planes.area < 2 * share or (threads := self._crew.available()) == 1:
            return 1
        return max(1, min(threads, self.space.awake_cells() // share))

    def _hire(self, threads: int) -> None:
        if threads == self._hired == 1:
            return  # a thread that works alone leaves its counters ready
        self.space.world["threads"] = self._hired = threads
        self._arrivals[:] = self._jobs["barriers"] = 0
        self._shares["taken_even"] = self._shares["taken_odd"] = self._jobs["turn"] = 0

    def _work(self, thread: int) -> None:
        self._advance(self._job_addresses[thread])

    def _sleep_through(self, generations: int) -> None:
        """A world at rest needs no steps, but where it blinks its two buffers take turns."""
        if self._plan.blinks and generations % 2:
            addresses = self.space.planes.addresses
            addresses[:] = addresses.reshape(-1, 2)[:, ::-1].ravel()

    def _make_tiles(self, run: int) -> int:
        """The scheduler calls this while the other threads wait. No error can pass through it."""
        assert isinstance(self.space, InfiniteSpace)
        try:
            self.space.planes.addresses[:] = self._first_addresses
            self.space.grow()
            self._all_addresses[:] = self.space.planes.addresses
            if len(self._schedule.runs) > 1 and self.space.is_crowded:
                self.space.world["budget"] = -1  # to make room once this generation ends
        except BaseException as error:
            self._failure, self._torn = error, run > 0
            return 1
        return 0

    def read(self, box: Box) -> Cells:
        self._catch_up()
        return self.space.read(box)

    def read_block(self, box: Box) -> Block:
        self._catch_up()
        return self.space.read_block(box)

    def view_block(self, box: Box) -> Block:
        self._catch_up()
        space = self.space
        if isinstance(space, FiniteSpace) and not space.sliced:
            return space.view(box)
        return space.read_block(box)

    def write(self, block: Block) -> None:
        self._catch_up()
        self.space.write(block)

    def state_at(self, x: int, y: int) -> int:
        self._catch_up()
        return self.space.state_at(x, y)

    def put(self, x: int, y: int, state: int, values: Mapping[int, float]) -> None:
        self._catch_up()
        with interrupts_deferred():
            self.space.put(x, y, state, values)

    def blocks(self) -> Iterator[Block]:
        self._catch_up()
        return self.space.blocks()

    def counts(self) -> list[int]:
        self._catch_up()
        self._first_addresses[...] = self.space.planes.addresses
        return with_empty_count(self._counter.counts(), self._program)

    @cached_property
    def _counter(self) -> RowCounter:
        return RowCounter(self.space, self._target, self._job_addresses[0])

    def record(self, rows: int, every: int, summed: Sequence[Node]) -> Tallies | None:
        if every > _LONGEST_GAP or not len(self._schedule.runs):
            return None
        self._catch_up()
        if (key := tuple(summed)) not in self._recorders:
            new = RowCounter(self.space, self._target, self._job_addresses[0])
            self._recorders[key] = new if not summed or new.add_up(summed) else None
        if not (counter := self._recorders[key]):
            return None
        try:
            counter.begin(rows, every)
            self.step(rows * every)
        finally:
            self.space.world["count_at"] = -1
        return counter.tallies()
