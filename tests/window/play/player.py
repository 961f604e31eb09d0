"""Someone at the window, who posts real events and reads back pixels and the world."""

import threading
import time

import pygame

from rulec.api.launch import Launch
from rulec.tools.window.screen.window import Options, Window

SAND = """\
size 40 x 30
edges wall
param slip = 100%
state air   '.' #101010
state sand  's' #ffcc00
state stone '#' #8080ff
rule fall { [sand]; air if chance(slip) -> move (0, 1) }
init empty {}
init floor { fill stone if y == height - 1 }
"""

_MODIFIERS = {"Ctrl": pygame.KMOD_CTRL, "Shift": pygame.KMOD_SHIFT}


class Player:
    def __init__(self, file, options=None, **flags):
        launch = Launch.open(str(file), **{"engine": "reference", "seed": 1, "threads": 1, **flags})
        self.window = Window(launch, options or Options())
        self.controls = self.window.controls
        self.controls.running = False  # so that a test decides when the world moves
        self.settle()

    def until(self, condition):
        deadline = time.monotonic() + 120
        while not condition():
            assert time.monotonic() < deadline, "the window never got there"
            self.window.tick()
            time.sleep(0.002)

    def settle(self):
        """Until the screen shows all that was asked for, and whatever that led to."""
        for _ in range(2):
            self.window.tick()
            last = self.window.runner.order(lambda: None)
            self.until(lambda last=last: self.frame.orders_done >= last)

    def stall(self):
        """Keep the world's thread busy until the event that this returns is set."""
        release = threading.Event()
        self.window.runner.order(lambda: release.wait(60))
        return release

    @property
    def frame(self):
        return self.controls.frame

    @property
    def simulation(self):
        return self.window.runner.session.simulation

    def cells_of(self, name):
        state = [state.name for state in self.simulation.program.states].index(name)
        return {
            (block.x + int(x), block.y + int(y))
            for block in self.simulation.blocks()
            for y, x in zip(*(block.cells == state).nonzero(), strict=True)
        }

    def pixel(self, x, y):
        """The middle of a cell."""
        (left, top), half = self.controls.camera.pixel_at(x, y), self.controls.camera.scale // 2
        return left + half, top + half

    def colour(self, x, y):
        return "#" + bytes(self.window.screen.get_surface().get_at(self.pixel(x, y))[:3]).hex()

    def shown(self, panel):
        return " ".join(" ".join(self.window.panels.lines.get(panel, [])).split())

    def spot(self, name):
        return next(spot.rect for spot in self.window.ui.spots if spot.name == name)

    def post(self, kind, **fields):
        pygame.event.post(pygame.Event(kind, fields))

    def press(self, *keys):
        for key in keys:
            *modifiers, name = key.split("+") if len(key) > 1 else [key]
            code = ord(name.lower()) if len(name) == 1 else pygame.key.key_code(name)
            mod = sum(_MODIFIERS[modifier] for modifier in modifiers)
            typed = name if len(name) == 1 and not mod else ""
            self.post(pygame.KEYDOWN, key=code, mod=mod, unicode=typed)
            self.post(pygame.KEYUP, key=code, mod=mod)
            self.settle()

    def point(self, pixel):
        self.post(pygame.MOUSEMOTION, pos=pixel)
        self.window.tick()

    def drag(self, *pixels, button=pygame.BUTTON_LEFT, settle=True):
        self.point(pixels[0])
        self.post(pygame.MOUSEBUTTONDOWN, pos=pixels[0], button=button)
        for pixel in pixels[1:]:
            self.post(pygame.MOUSEMOTION, pos=pixel)
        self.post(pygame.MOUSEBUTTONUP, pos=pixels[-1], button=button)
        self.settle() if settle else self.window.tick()

    def stroke(self, *cells, **options):
        self.drag(*(self.pixel(*cell) for cell in cells), **options)

    def click(self, *names):
        for name in names:
            self.drag(self.spot(name).center)

    def scroll(self, pixel, notches):
        self.point(pixel)
        self.post(pygame.MOUSEWHEEL, x=0, y=notches, precise_y=float(notches))
        self.settle()

    def drop(self, path, cell):
        self.point(self.pixel(*cell))
        self.post(pygame.DROPFILE, file=str(path))
        self.settle()
