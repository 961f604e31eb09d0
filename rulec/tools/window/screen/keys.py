"""The keys: one table serves the keyboard, the buttons' hints and the list that `?` shows."""

from collections.abc import Callable
from typing import NamedTuple

import pygame

from rulec.tools.window.screen.controls import Controls

_PAN = 48  # pixels


class Shortcut(NamedTuple):
    keys: tuple[str, ...]  # the first is the one shown
    meaning: str
    do: Callable[[Controls], object]
    repeats: bool = False  # while the key is held


ACTIONS = {
    "run": Shortcut(("Space",), "Start or stop", Controls.toggle_running),
    "step": Shortcut(("N", "Return"), "One step", Controls.step, True),
    "slower": Shortcut(("<", ","), "Slower", lambda c: c.change_speed(False), True),
    "faster": Shortcut((">", "."), "Faster", lambda c: c.change_speed(True), True),
    "reset": Shortcut(("R",), "Start again", Controls.reset),
    "reseed": Shortcut(("Shift+R",), "Start again with a new seed", lambda c: c.reset(True)),
    "clear": Shortcut(("C",), "Empty the world", Controls.clear),
    "scenes": Shortcut(("M",), "Menu of scenes", lambda c: c.show("scenes")),
    "next scene": Shortcut(("Shift+M",), "Next scene", Controls.next_scene),
    "policy": Shortcut(("P",), "Next conflict policy", Controls.next_policy),
    "undo": Shortcut(("Ctrl+Z", "U"), "Undo", lambda c: c.runner.order(c.session.undo)),
    "redo": Shortcut(("Ctrl+Y", "Ctrl+Shift+Z"), "Redo", lambda c: c.runner.order(c.session.redo)),
    "save": Shortcut(
        ("S", "Ctrl+S"), "Save the world", lambda c: c.runner.guarantee(c.runner.save)
    ),
    "record": Shortcut(("G",), "Record a GIF, or finish it", Controls.record),
    "keys": Shortcut(("?", "F1"), "List the keys", lambda c: c.show("keys")),
    "dismiss": Shortcut(("Escape",), "Close a panel", Controls.dismiss),
    "quit": Shortcut(("Q", "Ctrl+Q", "Ctrl+W"), "Quit", Controls.quit),
    "paint": Shortcut(("B",), "Paint", lambda c: c.use("paint")),
    "line": Shortcut(("L",), "Draw a line", lambda c: c.use("line")),
    "rectangle": Shortcut(("X",), "Draw a rectangle", lambda c: c.use("rectangle")),
    "fill": Shortcut(("K",), "Fill an area", lambda c: c.use("fill")),
    "spray": Shortcut(("A",), "Spray", lambda c: c.use("spray")),
    "erase": Shortcut(("E",), "Erase", lambda c: c.use("erase")),
    "pick": Shortcut(("D",), "Pick up a cell's material", lambda c: c.use("pick")),
    "pan": Shortcut(("H",), "Pan", lambda c: c.use("pan")),
    "inspect": Shortcut(("I",), "Explain a cell", lambda c: c.use("inspect")),
    "smaller": Shortcut(("[",), "Smaller brush", lambda c: c.tools.change_brush(False), True),
    "larger": Shortcut(("]",), "Larger brush", lambda c: c.tools.change_brush(True), True),
    "next": Shortcut(("Tab",), "Next material", lambda c: c.tools.choose_next(1), True),
    "last": Shortcut(("Shift+Tab",), "Previous material", lambda c: c.tools.choose_next(-1), True),
    "lower": Shortcut(("{",), "Lower level of a family", lambda c: c.tools.change_level(-1), True),
    "higher": Shortcut(("}",), "Higher level", lambda c: c.tools.change_level(1), True),
    "next view": Shortcut(("V",), "View the next quantity", lambda c: c.next_view(1)),
    "last view": Shortcut(("Shift+V",), "View the previous quantity", lambda c: c.next_view(-1)),
    "zoom in": Shortcut(("+", "="), "Zoom in", lambda c: c.camera.zoom(True), True),
    "zoom out": Shortcut(("-",), "Zoom out", lambda c: c.camera.zoom(False), True),
    "fit": Shortcut(("F",), "Fit everything in view", Controls.fit),
}

_UNLISTED = [
    Shortcut(("Left",), "", lambda c: c.pan(-_PAN, 0), True),
    Shortcut(("Right",), "", lambda c: c.pan(_PAN, 0), True),
    Shortcut(("Up",), "", lambda c: c.pan(0, -_PAN), True),
    Shortcut(("Down",), "", lambda c: c.pan(0, _PAN), True),
]

BY_KEY = {key: action for action in (*ACTIONS.values(), *_UNLISTED) for key in action.keys}

LISTED = [
    *((action.keys[0], action.meaning) for action in ACTIONS.values()),
    ("0 to 9", "Choose a state"),
    ("Arrows", "Pan; or drag with Shift"),
    ("Wheel", "Zoom; with Ctrl, brush size"),
    ("Right drag", "Erase; or lower, and not raise"),
    ("Ctrl+click", "Pick up a cell's material"),
    ("Drop a file", "Place a pattern"),
]


def key_name(event: pygame.Event) -> str:
    """Signs go by the character typed, so that they work on every keyboard layout."""
    typed, modifiers = getattr(event, "unicode", ""), getattr(event, "mod", 0)
    if typed.isascii() and typed.isprintable() and typed.strip() and not typed.isalpha():
        return typed
    control = "Ctrl+" * bool(modifiers & (pygame.KMOD_CTRL | pygame.KMOD_GUI))
    shift = "Shift+" * bool(modifiers & pygame.KMOD_SHIFT)
    return control + shift + pygame.key.name(event.key).capitalize()
