"""The window: its layout, and its loop."""

import sys
import time
from contextlib import ExitStack
from dataclasses import dataclass, replace
from fractions import Fraction
from functools import partial
from math import ceil
from pathlib import Path

import pygame
from pygame import Rect

from rulec.api.launch import Launch
from rulec.base.errors import RulecError, printable
from rulec.engines.tiled.threads import usable_cores
from rulec.tools.window.display import open_window, require_display
from rulec.tools.window.playing.pace import FPS
from rulec.tools.window.playing.reloading import FileWatcher
from rulec.tools.window.playing.runner import Runner
from rulec.tools.window.screen import bars, sidebar
from rulec.tools.window.screen.camera import whole_if_near
from rulec.tools.window.screen.controls import Controls
from rulec.tools.window.screen.gestures import Gestures
from rulec.tools.window.screen.panels import Panels
from rulec.tools.window.screen.widgets import Graphics, Hotspot, Widgets
from rulec.tools.window.screen.world_view import draw_world
from rulec.world.grid import Box

_LEAST_AREA, _USUAL_AREA = (672, 600), (1280, 800)
_MANY_MATERIALS = 36  # more need a tall window for their palette
_FPS_WHILE_CHECKING = 10  # unless the user acts. Drawing shares the GIL with checking an edit
_SWITCH_INTERVAL = 0.0005  # seconds that the window waits for the GIL, each time it wants it back


@dataclass(frozen=True)
class Options:
    fps: float | None = None
    every: int = 1
    first: int | None = None
    scale: int | None = None
    origin: tuple[int, int] | None = None
    follow: bool = False
    show: str | None = None


class Window(ExitStack):
    """Call `run`, or `tick` for one frame. Closing it finishes saves and recordings."""

    def __init__(self, launch: Launch, options: Options) -> None:
        super().__init__()
        try:
            self._open(launch, options)
        except BaseException:
            self.close()
            raise

    def _open(self, launch: Launch, options: Options) -> None:
        require_display()
        self.callback(pygame.display.quit)
        # An engine's threads spin while they wait for each other, so the window keeps a core.
        launch = replace(launch, threads=launch.threads or max(1, usable_cores() - 1))
        self.runner = Runner(launch, options.every, options.show)
        self.callback(self.runner.close)
        self.callback(pygame.display.quit)  # first, as closing may wait for a slow generation
        self.callback(sys.setswitchinterval, sys.getswitchinterval())
        sys.setswitchinterval(_SWITCH_INTERVAL)
        self.controls = Controls(self.runner, options.fps, options.follow, options.show)
        frame = self.runner.frame
        if options.first:
            if options.first < frame.generation:
                raise RulecError(
                    f"--from {options.first} has passed: "
                    f"this world starts at generation {frame.generation}"
                )
            self.runner.pace.pending = options.first - frame.generation

        name = Path(launch.pattern.name if launch.pattern else launch.path).name
        size = _first_size(frame.program.size, options.scale, len(self.controls.tools.materials))
        self.screen = self.enter_context(open_window(size, f"{printable(name)} - rulec play"))
        self.ui = Widgets(Graphics(self.screen))
        pygame.key.set_repeat(300, 40)
        self.panels = Panels(self.ui, self.controls)
        self._sidebar = sidebar.Sidebar(self.ui, self.controls)
        self._gestures = Gestures(self.ui, self.controls)
        self._ticked, self._watch = 0.0, None
        if launch.rules_file and launch.rules_file.is_file() and isinstance(launch.source, bytes):
            self._watch = FileWatcher(launch.rules_file, launch.source)

        self.draw()
        home = Box(*(options.origin or launch.origin), *frame.program.size)
        if options.scale:
            self.controls.camera.look_at(home, Fraction(options.scale))
        else:
            self.controls.camera.fit(home)
            if launch.pattern and launch.scene is None and not options.origin:
                self.controls.fit()

    def run(self) -> None:
        due = time.perf_counter()
        while not self.controls.quitting:
            self.tick()
            now = time.perf_counter()
            due = max(due + 1 / FPS, now - 1 / FPS)
            time.sleep(max(0, due - now))

    def tick(self) -> None:
        runner, controls = self.runner, self.controls
        if runner.failure:
            raise runner.failure
        controls.take(runner.frame)
        for event in (events := pygame.event.get()):
            self._gestures.handle(event)
        self._gestures.hold()
        now = time.monotonic()
        if runner.is_checking and not events and now < self._ticked + 1 / _FPS_WHILE_CHECKING:
            return
        self._ticked = now
        watch = None if runner.is_checking else self._watch
        if watch and (source := watch.saved(runner.session.used)) is not None:
            if controls.frame.errors:  # they show again, but warnings that were closed do not
                controls.dismissed = ""
            runner.order(partial(runner.session.reload, source))
        runner.tick(controls.request(self._gestures.cell))  # it works while the window draws
        self.draw()

    def draw(self) -> None:
        ui, controls, graphics = self.ui, self.controls, Graphics(self.screen)
        width, height = graphics.area.size
        buttons = bars.toolbar_layout(width)
        toolbar = Rect(0, 0, width, buttons["keys"].bottom + 8)
        status = Rect(0, height - bars.STATUS, width, bars.STATUS)
        side = Rect(0, toolbar.h, sidebar.WIDTH, max(1, status.y - toolbar.h))
        area = Rect(side.w, side.y, max(1, width - side.w), side.h)
        controls.camera.arrange(area, controls.frame.program)
        cell = self._gestures.cell
        ui.begin(graphics)
        ui.add(Hotspot("world", area))
        draw_world(graphics, controls, cell)
        self._sidebar.draw(side)
        bars.draw_toolbar(ui, controls, toolbar, buttons)
        self.status = bars.draw_status(ui, controls, status, cell)
        self.panels.draw(area, buttons["scenes"])
        self.screen.flip()


def _first_size(
    world: tuple[int, int], scale: Fraction | int | None, materials: int
) -> tuple[int, int]:
    """A size of window that the world fills, and that is no larger than the desktop."""
    frame = sidebar.WIDTH, bars.TOOLBAR + bars.STATUS
    desktop = pygame.display.get_desktop_sizes()[0]
    most = [max(200, side - 80 - taken) for side, taken in zip(desktop, frame, strict=True)]
    least = _LEAST_AREA[0], _USUAL_AREA[1] if materials > _MANY_MATERIALS else _LEAST_AREA[1]
    if not scale:
        most = list(map(min, most, _USUAL_AREA))
        room = min(Fraction(most[0], world[0]), Fraction(most[1], world[1]))
        scale = max(Fraction(1), whole_if_near(room))
    width, height = (
        min(max(ceil(world[axis] * scale), least[axis]), most[axis]) + frame[axis]
        for axis in (0, 1)
    )
    return width, height
