"""The thread that owns the world: it carries out orders, steps, and publishes frames."""

import threading
import time
from collections import deque
from collections.abc import Callable
from concurrent.futures import ThreadPoolExecutor, wait
from dataclasses import dataclass, replace
from functools import lru_cache, partial
from pathlib import Path
from typing import NamedTuple, TypeVar

from rulec import ir
from rulec.api.launch import Define, Launch
from rulec.base.collector import without_collections
from rulec.base.errors import RulecError
from rulec.base.tuning import Tuning
from rulec.engines.hashlife.switching import HUGE_STEP
from rulec.formats.fields import named_quantities
from rulec.front.diagnostics.text import RulesError
from rulec.render.following import following
from rulec.render.painter import Painter
from rulec.render.pixels import Packed
from rulec.session.explain.cells import explain_cell
from rulec.tools.window.playing import saving
from rulec.tools.window.playing.pace import FPS, Pace
from rulec.tools.window.playing.session import Session, Tone
from rulec.tools.window.playing.viewport import Viewport, look, painted
from rulec.world.grid import Block, Box

_T = TypeVar("_T")
_KERNELS_AT_ONCE = Tuning(worth_compiling=0)  # those for drawing were compiled with the rules
_PATIENCE = 2  # seconds that closing waits for a step to end
_RECOUNT = 0.1  # seconds between counts of a running world, which nobody could read faster


class FrameRequest(NamedTuple):
    """What the window wants the next frame to show."""

    view: Viewport
    speed: float = 0  # steps a second; 0 is paused
    follow: bool = False
    inspected: tuple[int, int] | None = None
    shown: str | None = None  # a quantity, to draw as a heat map
    pointer: tuple[int, int] | None = None  # the cell under it


class Legend(NamedTuple):
    """The quantity of a heat map, and the values at its two ends."""

    quantity: ir.Quantity
    low: float
    high: float


@dataclass(frozen=True)
class Frame:
    """All that the window knows of the world."""

    launch: Launch
    program: ir.Program
    seed: int
    engine: str
    generation: int
    counts: list[int]
    view: Viewport
    seen: Block  # in the view's squares
    colours: Packed
    orders_done: int = 0
    moved: tuple[int, int] = (0, 0)  # cells by which following shifted the view
    rate: float = 0  # generations a second
    can_undo: bool = False
    can_redo: bool = False
    recorded: int | None = None  # frames so far, while recording
    errors: str = ""
    warnings: str = ""
    explanation: str = ""
    legend: Legend | None = None
    probe: Block | None = None  # the cell under the pointer, with its values
    coming: ir.Program | None = None  # what is being compiled, while the old rules run
    compiling: bool = False
    waiting: bool = False  # the world cannot step until the compiling is done


class Runner:
    """The window calls the methods up to `close`. The others are for use in orders."""

    def __init__(self, launch: Launch, every: int = 1, show: str | None = None) -> None:
        self.messages: deque[tuple[Tone, str]] = deque()
        self.session = Session(launch, self.say, self._offload)
        self.pace = Pace(every)
        self.written: list[Path] = []
        self.failure: BaseException | None = None  # an internal error, for the window to raise
        self.halted = False  # stepping failed; the window should pause, and clear this
        self.is_checking = False  # new rules, in Python, which competes with drawing the window
        self.found: Box | None = None  # the answer to `find`, for the window to take
        self.params: dict[str, Define] = {}  # values yet to be set; a slider's last one wins
        self._orders: deque[Callable[[], object]] = deque()
        self._given = self._done = self._must_finish = 0
        self._request = FrameRequest(Viewport(Box(0, 0, 1, 1), 1), shown=show)
        self._awake, self._closing = threading.Event(), False
        self._recorder: saving.Recorder | None = None
        self._painter = lru_cache(1)(Painter)
        self._drawn = self._counted = self._recorded = self._explained = object()
        self._recount_at, self._changes = 0.0, self.session.changes
        self.frame = self._next_frame(None, self._request)
        self._thread = threading.Thread(target=self._run, daemon=True)
        self._thread.start()

    def order(self, action: Callable[[], object]) -> int:
        """Queue an action. Returns the `orders_done` of the first frame to show its effect."""
        self._orders.append(action)
        self._given += 1
        return self._given

    def guarantee(self, action: Callable[[], object]) -> None:
        """Queue an action that is carried out even if the window closes first."""
        self._must_finish = self.order(action)

    def tick(self, request: FrameRequest) -> None:
        """Ask for another frame."""
        self._request = request
        self._awake.set()

    def close(self) -> None:
        """Waits for saves and recordings, but not for the end of a long step."""
        self.order(self.stop_recording)
        self._closing = True
        self._awake.set()
        try:
            self._thread.join(_PATIENCE)
            if self._recorder or self._done < self._must_finish:
                self._thread.join()
        finally:
            self.session.stop_compiling()

    def say(self, tone: Tone, message: str) -> None:
        self.messages.append((tone, message))

    def owe(self, steps: int) -> None:
        self.pace.pending += steps * self.pace.every

    def cancel_steps(self) -> None:
        self.pace.pending = 0

    def find(self) -> None:
        self.found = self.session.simulation.bounds() or self.session.simulation.window

    def apply_params(self) -> None:
        if values := {name: self.params.pop(name) for name in list(self.params)}:
            self.session.set_params(values)

    def save(self) -> None:
        self._wrote(saving.save(self.session.simulation))

    def record(self, view: Viewport, fps: float) -> None:
        """Start recording, or stop if a recording is under way."""
        if self._recorder:
            self.stop_recording()
        else:
            self._recorder = saving.Recorder(self.session.simulation, view, fps)
            self._record_frame(self._recorder)

    def stop_recording(self) -> None:
        if recorder := self._recorder:
            if self._recorded != self._version:
                self._record_frame(recorder)
            try:
                recorder.finish()
            finally:
                self._recorder = None
            self._wrote(recorder.path)

    def _wrote(self, path: Path) -> None:
        self.written.append(path)
        self.say("news", f"Saved {path}")

    def _run(self) -> None:
        shown = False  # whether the start has been shown, which does not wait for a step
        try:
            while True:
                self._awake.wait()
                self._awake.clear()
                # Read first: whatever was ordered before this request is then in the queue.
                request, closing = self._request, self._closing
                for _ in range(len(self._orders)):
                    self._attempt(self._orders.popleft())
                    self._done += 1
                if closing:
                    return
                self._attempt(self.session.take_up_kernels)
                self._publish(request, stepped=shown)
                shown = True
        except BaseException as error:
            self.failure = error

    def _publish(self, request: FrameRequest, stepped: bool = True) -> None:
        if stepped and not self._attempt(partial(self._advance, request.speed)):
            self.halted, self.pace.pending = True, 0
        if nan := self.session.simulation.untold_nan():
            self.say("warning", nan.summary)
        self.frame = self._next_frame(self.frame, request)
        self._attempt(self._keep_recording)

    def _offload(self, work: Callable[[], _T]) -> _T:
        """Checking a large file takes a second. The world goes on meanwhile, and orders wait."""
        self.is_checking = True
        try:
            with without_collections(), ThreadPoolExecutor(1) as helper:
                result, served = helper.submit(work), self._request
                while not wait([result], 1 / FPS).done:
                    if (request := self._request) is not served and request.speed:
                        self._publish(served := request)
        finally:
            self.is_checking = False
        return result.result()

    def _attempt(self, action: Callable[[], object]) -> bool:
        try:
            action()
        except RulesError as error:
            first = error.diagnostics[0]
            self.say("error", f"Line {first.line}: {first.message}")
        except RulecError as error:
            self.say("error", str(error))
        except MemoryError:
            self.say("error", "This needs more memory than the machine has")
        else:
            return True
        return False

    def _advance(self, speed: float) -> None:
        session, pace, began = self.session, self.pace, time.perf_counter()
        if self._changes != session.changes:
            self._changes = session.changes
            pace.disturbed()
        if self.halted or not session.can_step:
            return
        if generations := pace.due(speed, began):
            if pace.pending >= HUGE_STEP and session.can_leap:
                generations = pace.pending
            session.simulation.step(generations)
            pace.stepped(generations, time.perf_counter() - began)

    @property
    def _version(self) -> tuple[int, int]:
        return self.session.changes, self.session.simulation.generation

    def _picture(self, view: Viewport, shown: str | None) -> tuple[Block, Packed, Legend | None]:
        simulation = self.session.simulation
        seen = look(simulation, view)
        # An edit may have taken the quantity away.
        show = shown if shown in named_quantities(simulation.program) else None
        painter = self._painter(simulation, show, tuning=_KERNELS_AT_ONCE)
        colours = painted(painter, view, seen)
        return seen, colours, Legend(painter.shown, *painter.ends) if painter.shown else None

    def _record_frame(self, recorder: saving.Recorder) -> None:
        drawn = recorder.view, self._request.shown
        same = self._drawn == (self._version, *drawn)
        recorder.add(self.frame.colours if same else self._picture(*drawn)[1])
        self._recorded = self._version

    def _keep_recording(self) -> None:
        if recorder := self._recorder:
            if recorder.failure:
                self.stop_recording()
            elif recorder.ready and self._recorded != self._version:
                self._record_frame(recorder)

    def _next_frame(self, last: Frame | None, request: FrameRequest) -> Frame:
        session, simulation, now = self.session, self.session.simulation, time.perf_counter()
        view, version, moved = request.view, self._version, (0, 0)
        if request.follow and view.factor == 1 and simulation.program.edges.infinite:
            box = following(view.squares, simulation)
            view, moved = Viewport(box, 1), (box.x - view.squares.x, box.y - view.squares.y)
        if last and self._drawn == (version, view, request.shown):
            seen, colours, legend = last.seen, last.colours, last.legend
        else:
            seen, colours, legend = self._picture(view, request.shown)
            self._drawn = version, view, request.shown
        recent = request.speed and now < self._recount_at
        if last and last.program is simulation.program and (recent or self._counted == version):
            counts = last.counts
        else:
            counts, self._counted, self._recount_at = simulation.counts(), version, now + _RECOUNT
        waiting = not session.can_step
        if waiting or not request.speed:
            self.pace.rest()
        frame = Frame(
            session.launch,
            simulation.program,
            simulation.seed,
            simulation.engine.name,
            simulation.generation,
            counts,
            view,
            seen,
            colours,
            orders_done=self._done,
            moved=moved,
            rate=self.pace.measured(now),
            can_undo=bool(session.history.past),
            can_redo=bool(session.history.undone),
            recorded=self._recorder.frames if self._recorder else None,
            legend=legend,
            probe=self._probe(request.pointer),
            coming=session.coming.program if session.coming else None,
            compiling=bool(session.compilation),
            waiting=waiting,
            errors=session.errors,
            warnings=session.warnings,
            explanation=last.explanation if last and request.inspected else "",
        )
        asked = version, request.inspected
        if request.inspected and not request.speed and self._explained != asked:
            self.frame = replace(frame, orders_done=self.frame.orders_done)  # this may take a while
            frame = replace(frame, explanation=self._explanation(*request.inspected))
            self._explained = asked
        elif not request.inspected:
            self._explained = None
        return frame

    def _probe(self, cell: tuple[int, int] | None) -> Block | None:
        simulation, box = self.session.simulation, cell and Box(*cell, 1, 1)
        if not box or not (simulation.program.edges.infinite or box.overlap(simulation.window)):
            return None
        return simulation.read_block(box).copy()

    def _explanation(self, x: int, y: int) -> str:
        try:
            return explain_cell(self.session.simulation, x, y)
        except RulecError as error:
            return str(error)
