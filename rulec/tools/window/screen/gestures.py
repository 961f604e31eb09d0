"""From the mouse's and the keyboard's events to the controls."""

from functools import partial

import pygame

from rulec.tools.window.screen.camera import Point
from rulec.tools.window.screen.controls import Controls
from rulec.tools.window.screen.keys import ACTIONS, BY_KEY, key_name
from rulec.tools.window.screen.widgets import Hotspot, Widgets

_COMMAND = pygame.KMOD_CTRL | pygame.KMOD_GUI


class Gestures:
    def __init__(self, ui: Widgets, controls: Controls) -> None:
        self._ui, self._controls = ui, controls
        self._sliding: Hotspot | None = None
        self._panning = False
        self._shift = 0  # a stroke's cells are all moved as far as its first was wrapped
        self._down: set[int] = set()  # keys, to tell a repeat from a press
        self._wheel = 0.0  # a touchpad scrolls by parts of a notch

    @property
    def cell(self) -> Point | None:
        """The cell under the pointer, unless something covers it."""
        spot = self._ui.spot_at(self._ui.pointer)
        on_world = spot and spot.name == "world" and not self._sliding
        camera, pointer = self._controls.camera, self._ui.pointer
        is_shown = on_world and camera.shows(pointer)
        return camera.wrapped(camera.cell_at(pointer)) if is_shown else None

    @property
    def _painting(self) -> bool:
        return bool(self._controls.tools.stroke or self._controls.tools.preview)

    def handle(self, event: pygame.Event) -> None:
        controls = self._controls
        match event.type:
            case pygame.QUIT:
                controls.quit()
            case pygame.KEYDOWN:
                self._key(event)
            case pygame.KEYUP:
                self._down.discard(event.key)
            case pygame.MOUSEMOTION:
                self._move(event.pos)
            case pygame.MOUSEBUTTONDOWN if event.button <= pygame.BUTTON_RIGHT:
                self._ui.pointer = event.pos
                self._press(event.button)
            case pygame.MOUSEBUTTONUP if event.button <= pygame.BUTTON_RIGHT:
                self._move(event.pos)
                self._release()
            case pygame.MOUSEWHEEL:
                self._wheel += getattr(event, "precise_y", event.y)
                notches = int(self._wheel)
                self._wheel -= notches
                self._scroll(notches)
            case pygame.WINDOWLEAVE if not (self._painting or self._sliding or self._panning):
                self._ui.pointer = (-1, -1)
            case pygame.WINDOWFOCUSLOST:
                self._down.clear()
                self._release()
            case pygame.DROPFILE:
                camera = controls.camera
                middle = self.cell or camera.wrapped(camera.cell_at(camera.area.center))
                controls.runner.order(partial(controls.session.place, event.file, middle))

    def hold(self) -> None:
        """Called every frame."""
        camera = self._controls.camera
        if self._painting and camera.shows(self._ui.pointer):
            x, y = camera.cell_at(self._ui.pointer)
            self._controls.extend_stroke((x + self._shift, y))

    def _key(self, event: pygame.Event) -> None:
        controls, name = self._controls, key_name(event)
        repeated = event.key in self._down
        self._down.add(event.key)
        if controls.typing:
            self._type(name, *controls.typing)
        elif name.isdecimal():
            controls.tools.choose(int(name))
        elif (action := BY_KEY.get(name)) is ACTIONS["inspect"]:
            controls.inspect(self.cell)
        elif action and (action.repeats or not repeated):
            action.do(controls)

    def _type(self, key: str, param: str, text: str) -> None:
        controls = self._controls
        if key in ("Return", "Enter", "Tab", "Escape"):
            controls.typing = None
            if text and key != "Escape":
                controls.set_param(param, text)
        elif key == "Backspace":
            controls.typing = param, text[:-1]
        elif len(key) == 1 and len(text) < 30:
            controls.typing = param, text + key.lower()

    def _press(self, button: int) -> None:
        controls, modifiers = self._controls, pygame.key.get_mods()
        if controls.typing:
            self._type("Return", *controls.typing)
        if cell := self.cell:
            dragged = controls.tools.tool == "pan" or modifiers & pygame.KMOD_SHIFT
            if button == pygame.BUTTON_MIDDLE or (button == pygame.BUTTON_LEFT and dragged):
                self._panning = True
            elif modifiers & _COMMAND or controls.tools.tool == "pick":
                controls.tools.pick(cell)
            elif controls.tools.tool == "inspect":
                controls.inspect(cell)
            else:
                self._shift = cell[0] - controls.camera.cell_at(self._ui.pointer)[0]
                controls.begin_stroke(cell, opposite=button == pygame.BUTTON_RIGHT)
        elif button == pygame.BUTTON_LEFT and (spot := self._ui.spot_at(self._ui.pointer)):
            if spot.slide:
                self._sliding = spot
                self._slide(released=False)
            elif spot.press:
                spot.press()

    def _move(self, to: Point) -> None:
        (x, y), self._ui.pointer = self._ui.pointer, to
        if self._panning:
            self._controls.pan(x - to[0], y - to[1])
        elif self._sliding:
            self._slide(released=False)
        elif to != (x, y):
            self.hold()

    def _release(self) -> None:
        self._slide(released=True)
        self._sliding, self._panning = None, False
        self._controls.tools.finish()

    def _slide(self, released: bool) -> None:
        if (spot := self._sliding) and spot.slide:
            position = (self._ui.pointer[0] - spot.rect.x) / (spot.rect.w - 1)
            spot.slide(min(max(position, 0), 1), released)

    def _scroll(self, notches: int) -> None:
        controls, pointer = self._controls, self._ui.pointer
        if self.cell:
            for _ in range(abs(notches)):
                if pygame.key.get_mods() & _COMMAND:
                    controls.tools.change_brush(notches > 0)
                else:
                    controls.camera.zoom(notches > 0, pointer)
            return
        for spot in reversed(self._ui.spots):
            if spot.scroll and spot.rect.collidepoint(pointer):
                spot.scroll(notches)
                return
