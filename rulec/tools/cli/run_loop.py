"""The loop of `rulec run`: step, write a frame, and end cleanly whatever ends it."""

import io
import os
import sys
import time
from collections.abc import Iterator
from contextlib import AbstractContextManager, ExitStack, nullcontext, suppress
from dataclasses import dataclass
from itertools import count
from typing import IO

import click

from rulec.api.launch import Launch
from rulec.base.errors import RulecError
from rulec.base.files import replacing
from rulec.formats.fields import quantity_named
from rulec.render.chart import Chart
from rulec.render.following import following
from rulec.render.outputs import Counts, Output, Stream, Text
from rulec.render.painter import Painter
from rulec.session.recording import record
from rulec.session.simulation import Simulation
from rulec.tools.cli.interrupts import Interrupts
from rulec.tools.cli.messages import say, say_file_warnings
from rulec.tools.cli.options import check_view
from rulec.tools.cli.progress import Progress
from rulec.world.grid import Box

_RECORDING_SECONDS = 0.1
_MOST_RECORDED = 1 << 14  # rows at a time


@dataclass
class RunOptions:
    frames: int | None  # None means for ever
    every: int
    first: int | None
    form: str
    output: str | None
    plot: str | None
    spacetime: bool
    save: str | None
    fps: float
    scale: int | None
    show: str | None
    origin: tuple[int, int] | None
    follow: bool
    verbose: bool


def run(launch: Launch, plan: RunOptions) -> None:
    check_view(launch, plan.origin, plan.follow)
    if plan.show is not None:
        quantity_named(plan.show, launch.program)  # before the wait for a compile
    if plan.spacetime and launch.world_size[1] != 1:
        width, height = launch.world_size
        raise click.UsageError(
            f"--spacetime needs a world that is one cell high, and this is {width}x{height}; "
            f"if its rules suit one row, give --size {width}x1"
        )
    if plan.save:
        _check_savable(plan.save, launch)
    with Interrupts() as interrupts, Progress() as progress:
        job = _Job(launch, plan, interrupts, progress)
        try:
            job.write_frames()
        except (KeyboardInterrupt, BrokenPipeError) as ending:
            job.finish()
            if isinstance(ending, BrokenPipeError):
                raise
            raise click.exceptions.Exit(128 + (interrupts.received or 2)) from None
        except (MemoryError, RulecError, OSError):
            job.salvage()
            raise
        job.finish()


def _check_savable(path: str, launch: Launch) -> None:
    from rulec.formats.saving import check_savable

    say_file_warnings(check_savable(path, launch.program, launch.place))
    target = os.path.realpath(path)
    if not os.access(os.path.dirname(target), os.W_OK) and not os.access(target, os.W_OK):
        raise RulecError(f"cannot write {path}: Permission denied")


class _Job:
    def __init__(
        self, launch: Launch, plan: RunOptions, interrupts: Interrupts, progress: Progress
    ) -> None:
        self._place = launch.place
        self._plan, self._interrupts, self._progress = plan, interrupts, progress
        self._simulation = simulation = launch.simulation()
        simulation.count_held(plan.verbose)
        self._window = Box(*(plan.origin or launch.origin), *simulation.program.size)
        self._first = _first_generation(plan, simulation.generation)
        self._last = None if plan.frames is None else self._first + (plan.frames - 1) * plan.every
        self._start = simulation.generation
        self._chart = Chart(simulation.program, simulation.seed) if plan.plot else None
        self._engine_told = ""
        self._whole = False  # whether the output so far is one frame or more, and no part of one
        self._on_terminal = not plan.output and plan.form != "none" and sys.stdout.isatty()

    def write_frames(self) -> None:
        plan, simulation = self._plan, self._simulation
        # Half a run never takes the place of a file, but --forever has no other way to end.
        keeps_part = plan.output and (plan.frames is None or not os.path.exists(plan.output))
        with ExitStack() as stack:
            output = _open(plan, simulation, stack)
            self._say(f"seed: {simulation.seed}")
            self._progress.follow(lambda: simulation.generation, self._last)
            try:
                if self._chart and plan.first is None:
                    self._chart.add(record(simulation, 0, 1))
                if self._chart and not output.every_frame:
                    self._record_unseen_frames(self._chart)
                for generation in self._generations(output):
                    self._step(generation - simulation.generation)
                    if self._chart and output.every_frame:
                        self._chart.add(record(simulation, 0, 1))
                    self._write(output)
            except KeyboardInterrupt:
                if keeps_part and plan.frames is None and not output.every_frame:
                    self._write(output)
                if keeps_part and self._whole:
                    with self._interrupts.postponed():
                        stack.close()
                    self._say(f"stopped; {plan.output} holds the frames so far")
                elif plan.output:
                    self._say(f"stopped; {plan.output} was not written")
                raise

    def _generations(self, output: Output) -> Iterator[int]:
        if self._last is None:
            return count(self._first, self._plan.every)
        first = self._first if output.every_frame else max(self._first, self._last)
        return iter(range(first, self._last + 1, self._plan.every))

    def _record_unseen_frames(self, chart: Chart) -> None:
        """Record many rows at a time, but few enough that Ctrl-C loses little of the plot."""
        simulation, every, rows = self._simulation, self._plan.every, 1
        self._step(self._first - simulation.generation)
        chart.add(record(simulation, 0, 1))
        while simulation.generation != self._last:
            started, goal = time.monotonic(), simulation.generation + rows * every
            goal = goal if self._last is None else min(goal, self._last)
            chart.add(record(simulation, goal - simulation.generation, every))
            if time.monotonic() - started < _RECORDING_SECONDS:
                rows = min(4 * rows, _MOST_RECORDED)

    def _step(self, generations: int) -> None:
        simulation = self._simulation
        if generations:
            simulation.step(generations)
        if self._plan.verbose:
            engine = f"engine: {simulation.engine.name} ({simulation.reason})"
            if engine != self._engine_told:
                self._say(engine)
                self._engine_told = engine
        self._warn_of_nan()

    def _warn_of_nan(self) -> None:
        if nan := self._simulation.untold_nan():
            self._say(f"warning: {nan}")

    def finish(self) -> None:
        self._warn_of_nan()
        if self._plan.verbose:
            for name, (low, high) in self._simulation.held_counts().items():
                self._say(f"held: `{name}` {low:,} times at its low end, {high:,} at its high end")
        self._save()
        if self._plan.plot and self._chart and not self._chart.is_empty:
            self._progress.stop()
            with self._interrupts.postponed():
                self._chart.save(self._plan.plot)

    def _write(self, output: Output) -> None:
        plan = self._plan
        if plan.follow and plan.form not in ("csv", "none"):
            self._window = following(self._window, self._simulation)
        if plan.frames is None and not output.every_frame and not self._interrupts.received:
            return  # only the last frame matters, and it is yet to come
        guard: AbstractContextManager[None] = nullcontext()
        if plan.output:
            guard = self._interrupts.postponed()
        elif self._on_terminal:
            guard = self._progress.hidden()
        with guard:
            self._whole = False
            output.write(self._window)
            self._whole = True

    def _save(self) -> None:
        if path := self._plan.save:
            from rulec.formats.saving import save_world

            self._progress.stop()
            with self._interrupts.postponed():
                if self._plan.follow and ".npy" in path.lower():  # the others hold every cell
                    self._window = following(self._window, self._simulation)
                save_world(path, self._simulation, self._window, self._place)
                if self._simulation.generation != self._last and self._plan.frames != 0:
                    self._say(f"saved generation {self._simulation.generation} as {path}")

    def salvage(self) -> None:
        """After a failure, save how far the run got. That failure stays the one to report."""
        if self._simulation.generation == self._start:
            return
        self._last = None  # so that the generation is named
        try:
            self._save()
        except RulecError as error:
            self._say(f"error: {error}")
        except MemoryError:
            self._say(f"error: cannot save {self._plan.save}: there is too little memory left")

    def _say(self, message: str) -> None:
        with suppress(OSError), self._progress.hidden():  # the terminal may be gone
            say(message)


def _first_generation(plan: RunOptions, start: int) -> int:
    if plan.first is None:
        return start + plan.every
    if 0 < plan.first < start:
        raise click.UsageError(
            f"--from {plan.first} has passed: this world starts at generation {start}"
        )
    return plan.first or start


def _open(plan: RunOptions, simulation: Simulation, stack: ExitStack) -> Output:
    if plan.form == "none":
        return Output()
    output = _output(plan, painter := Painter(simulation, plan.show), stack)
    if plan.frames and output.every_frame:
        painter.expect(plan.frames)
    return output


def _output(plan: RunOptions, painter: Painter, stack: ExitStack) -> Output:
    simulation = painter.simulation
    if plan.output and plan.form == "picture":
        from rulec.render.pictures import Pictures, Spacetime, recording
        from rulec.world.hexagons import Hexagons

        width, height = simulation.program.size
        size = width, plan.frames if plan.spacetime and plan.frames else height
        hexagons = None if plan.spacetime else Hexagons.of(simulation.program, size)
        film = stack.enter_context(recording(plan.output, size, plan.scale, plan.fps, hexagons))
        return Spacetime(film, painter, size) if plan.spacetime else Pictures(film, painter)
    file: IO[bytes] = sys.stdout.buffer
    if plan.output:
        file = stack.enter_context(stack.enter_context(replacing(plan.output)).open("wb"))
    elif isinstance(file, io.RawIOBase):  # under PYTHONUNBUFFERED, where a write may stop halfway
        file = stack.enter_context(os.fdopen(file.fileno(), "wb", closefd=False))
    if plan.form == "term":
        from rulec.render.terminal import Terminal

        return stack.enter_context(Terminal(file, painter, None if plan.output else plan.fps))
    if plan.form == "stream":
        return Stream(file, painter)
    return {"text": Text, "csv": Counts}[plan.form](file, simulation)
