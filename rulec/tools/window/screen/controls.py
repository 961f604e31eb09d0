"""What the player has chosen, and what each button, key and stroke does about it."""

import time
from dataclasses import dataclass
from fractions import Fraction
from functools import partial
from typing import Literal, TypeAlias

from rulec import ir
from rulec.api.launch import Define
from rulec.formats.fields import named_quantities
from rulec.render import brushes
from rulec.render.sliders import Scale
from rulec.tools.window.playing.pace import SPEEDS
from rulec.tools.window.playing.runner import Frame, FrameRequest, Runner
from rulec.tools.window.playing.session import Tone
from rulec.tools.window.playing.viewport import Viewport
from rulec.tools.window.screen.camera import Camera, Point
from rulec.tools.window.screen.toolbox import Tool, Toolbox
from rulec.world.grid import Box

Popup: TypeAlias = Literal["keys", "scenes"]

_FARTHEST_BRUSH = Fraction(1, 16)  # pixels a cell; from farther off, a stroke is too long to make


@dataclass(frozen=True)
class Notice:
    tone: Tone
    text: str
    until: float


class Controls:
    def __init__(
        self, runner: Runner, speed: float | None, follow: bool, shown: str | None
    ) -> None:
        self.runner, self.session, self.frame = runner, runner.session, runner.frame
        program = self.frame.program
        self.pours = brushes.pours(program)
        self.camera = Camera()
        self.running, self.follow, self.quitting = True, follow, False
        self.speed = speed or brushes.first_speed(program)
        self.tools = Toolbox(runner)
        self.shown = shown  # the quantity to draw as a heat map
        self.popup: Popup | None = None
        self.inspected: Point | None = None
        self.notice: Notice | None = None
        self.dismissed = ""  # errors or warnings that the player has closed
        self.scales: dict[str, Scale] = {}
        self.held: tuple[str, Fraction] | None = None  # a slider's value, ahead of the world's
        self.typing: tuple[str, str] | None = None  # a param, and the text so far
        self._held_until: int | None = None
        self._heard = time.monotonic()  # when the last frame came
        self._adopt(program)

    def take(self, frame: Frame) -> None:
        """Catch up with the world."""
        before, self.frame = self.frame, frame
        if frame is not before:
            self._heard = time.monotonic()
        if frame.program is not before.program or frame.coming is not before.coming:
            self._adopt(self.settings)
        if frame is not before and self.follow and frame.moved != (0, 0):
            box, there = self.camera.view().squares, frame.view.squares
            self.camera.pan_by_cells(there.x - box.x, there.y - box.y)
        self.tools.take(frame)
        if self._held_until is not None and frame.orders_done >= self._held_until:
            self.held = self._held_until = None
        runner = self.runner
        while runner.messages:
            self.say(*runner.messages.popleft())
        if self.notice and self.notice.until < time.monotonic():
            self.notice = None
        if runner.halted:
            self.running = False
        if found := runner.found:
            runner.found = None
            self.camera.fit(found.grown(found.width // 8 + 8, found.height // 8 + 8))

    def _adopt(self, new: ir.Program) -> None:
        for param in new.params:
            if param.name not in self.scales or not self.scales[param.name].suits(param):
                self.scales[param.name] = Scale.around(param)

    def request(self, pointer: Point | None) -> FrameRequest:
        view, speed = self.camera.view(), self.speed if self.running else 0
        return FrameRequest(view, speed, self.follow, self.inspected, self.shown, pointer)

    def say(self, tone: Tone, text: str) -> None:
        seconds = 3 + len(text) / 20 if tone == "news" else 6 + len(text) / 12
        self.notice = Notice(tone, text, time.monotonic() + seconds)

    @property
    def world(self) -> Box | None:
        program = self.frame.program
        return None if program.edges.infinite else Box(0, 0, *program.size)

    @property
    def settings(self) -> ir.Program:
        """The program whose params and policy to show. A change shows before it is compiled."""
        return self.frame.coming or self.frame.program

    @property
    def busy(self) -> bool:
        """Whether the world has been at one thing for long enough to seem stuck."""
        return time.monotonic() > self._heard + 1

    @property
    def problems(self) -> str:
        text = self.frame.errors or self.frame.warnings
        return "" if text == self.dismissed else text

    def holds(self, cell: Point) -> bool:
        return not self.world or self.world.overlap(Box(*cell, 1, 1)) is not None

    # Time.

    def toggle_running(self) -> None:
        self.running, self.runner.halted = not self.running, False
        if not self.running:
            self.runner.order(self.runner.cancel_steps)

    def step(self) -> None:
        self.running = self.runner.halted = False
        self.runner.order(partial(self.runner.owe, 1))

    def change_speed(self, faster: bool) -> None:
        further = [s for s in SPEEDS if (s > self.speed if faster else s < self.speed)]
        self.speed = (min if faster else max)(further, default=self.speed)

    def reset(self, new_seed: bool = False) -> None:
        self.runner.order(self.runner.cancel_steps)
        self.runner.order(partial(self.session.reset, new_seed))

    def clear(self) -> None:
        self.runner.order(self.runner.cancel_steps)
        self.runner.order(self.session.clear)

    def open_scene(self, name: str | None) -> None:
        self.popup = None
        self.runner.order(partial(self.session.open_scene, name))
        if not self.world:
            self.fit()

    def next_scene(self) -> None:
        names, now = self.scene_names(), self.scene
        self.open_scene(names[(names.index(now) + 1) % len(names)])

    def scene_names(self) -> list[str | None]:
        """None stands for the pattern that the session began with."""
        names: list[str | None] = [None] if self.frame.launch.pattern else []
        return names + [scene.name for scene in self.frame.program.scenes]

    @property
    def scene(self) -> str | None:
        chosen = self.frame.launch.scene
        return self.scene_names()[0] if chosen is None else chosen

    # Painting.

    def use(self, tool: Tool) -> None:
        self.tools.use(tool)
        if tool not in ("pan", "inspect"):
            self.inspected = None

    def begin_stroke(self, cell: Point, opposite: bool) -> None:
        if self.camera.scale < _FARTHEST_BRUSH:
            self.say("news", "Zoom in to paint")
        else:
            self.inspected = None
            self.tools.begin(cell, opposite, self.camera.visible())

    def extend_stroke(self, cell: Point) -> None:
        if self.camera.scale < _FARTHEST_BRUSH:
            self.tools.cancel()
        self.tools.extend(cell, self.running)

    # Looking.

    def view(self, quantity: str) -> None:
        """Show the quantity as a heat map, or the states again if it is already shown."""
        self.shown = None if self.shown == quantity else quantity

    def next_view(self, by: int) -> None:
        views = [None, *named_quantities(self.frame.program)]
        index = views.index(self.shown) if self.shown in views else 0
        self.shown = views[(index + by) % len(views)]

    def inspect(self, cell: Point | None) -> None:
        self.tools.use("inspect")
        if cell and self.holds(cell):
            self.inspected, self.running = cell, False

    # Settings.

    def slide(self, name: str, position: float, release: bool) -> None:
        scale = self.scales[name]
        value, before = scale.value(position), self.held
        self.held, self._held_until = (name, value), None
        # Each value of an integer may need kernels of its own, so only the last is sent.
        if release or (scale.kind != "integer" and self.held != before):
            order = self.set_param(name, value)
            self._held_until = order if release else None

    def set_param(self, name: str, value: Define) -> int:
        self.runner.params[name] = value
        return self.runner.order(self.runner.apply_params)

    def set_conflicts(self, policy: ir.Policy) -> None:
        self.runner.order(partial(self.session.set_conflicts, policy))

    def next_policy(self) -> None:
        index = ir.POLICIES.index(self.settings.conflicts) + 1
        policy = ir.POLICIES[index % len(ir.POLICIES)]
        self.say("news", f"conflicts {policy}")
        self.set_conflicts(policy)

    # The rest.

    def pan(self, across: int, down: int) -> None:
        self.follow = False
        self.tools.cancel()
        self.camera.pan(across, down)

    def fit(self) -> None:
        if self.world:
            self.camera.fit(self.world)
        else:
            self.runner.order(self.runner.find)

    def record(self) -> None:
        view = Viewport.covering(self.camera.visible(), self.camera.view().factor)
        self.runner.guarantee(partial(self.runner.record, view, self.speed))

    def show(self, popup: Popup) -> None:
        self.popup = None if self.popup == popup else popup

    def dismiss(self) -> None:
        """Close the topmost thing."""
        if self.tools.preview:
            self.tools.cancel()
        elif self.popup:
            self.popup = None
        elif self.problems:
            self.dismissed = self.problems
        elif self.tools.tool == "inspect" or self.inspected:
            self.use("paint")
        else:
            self.notice = None

    def quit(self) -> None:
        self.quitting = True
