"""The keys: one table serves the keyboard, the buttons' hints and the list that `?` shows."""

from collections.abc import Callable
from typing import NamedTuple

import pygame

from rulec.viewer.play.controls import Controls

_PAN = 48  # pixels


class Action(NamedTuple):
    keys: tuple[str, ...]  # the first is the one shown
    meaning: str
    do: Callable[[Controls], object]
    repeats: bool = False  # while the key is held


ACTIONS = {
    "run": Action(("Space",), "Start or stop", Controls.toggle_running),
    "step": Action(("N", "Return"), "One step", Controls.step, True),
    "slower": Action(("<", ","), "Slower", lambda c: c.change_speed(False), True),
    "faster": Action((">", "."), "Faster", lambda c: c.change_speed(True), True),
    "reset": Action(("R",), "Start again", Controls.reset),
    "reseed": Action(("Shift+R",), "Start again with a new seed", lambda c: c.reset(True)),
    "clear": Action(("C",), "Empty the world", Controls.clear),
    "scenes": Action(("M",), "Menu of scenes", lambda c: c.show("scenes")),
    "next scene": Action(("Shift+M",), "Next scene", Controls.next_scene),
    "policy": Action(("P",), "Next conflict policy", Controls.next_policy),
    "undo": Action(("Ctrl+Z", "U"), "Undo", lambda c: c.runner.order(c.session.undo)),
    "redo": Action(("Ctrl+Y", "Ctrl+Shift+Z"), "Redo", lambda c: c.runner.order(c.session.redo)),
    "save": Action(("S", "Ctrl+S"), "Save the world", lambda c: c.runner.insist(c.runner.save)),
    "record": Action(("G",), "Record a GIF, or finish it", Controls.record),
    "keys": Action(("?", "F1"), "List the keys", lambda c: c.show("keys")),
    "dismiss": Action(("Escape",), "Close a panel", Controls.dismiss),
    "quit": Action(("Q", "Ctrl+Q", "Ctrl+W"), "Quit", Controls.quit),
    "paint": Action(("B",), "Paint", lambda c: c.use("paint")),
    "erase": Action(("E",), "Erase", lambda c: c.use("erase")),
    "pan": Action(("H",), "Pan", lambda c: c.use("pan")),
    "inspect": Action(("I",), "Explain a cell", lambda c: c.use("inspect")),
    "smaller": Action(("[",), "Smaller brush", lambda c: c.change_brush(False), True),
    "larger": Action(("]",), "Larger brush", lambda c: c.change_brush(True), True),
    "next state": Action(("Tab",), "Next state", lambda c: c.choose_next(1), True),
    "last state": Action(("Shift+Tab",), "Previous state", lambda c: c.choose_next(-1), True),
    "zoom in": Action(("+", "="), "Zoom in", lambda c: c.camera.zoom(True), True),
    "zoom out": Action(("-",), "Zoom out", lambda c: c.camera.zoom(False), True),
    "fit": Action(("F",), "Fit everything in view", Controls.fit),
}

_UNLISTED = [
    Action(("Left",), "", lambda c: c.pan(-_PAN, 0), True),
    Action(("Right",), "", lambda c: c.pan(_PAN, 0), True),
    Action(("Up",), "", lambda c: c.pan(0, -_PAN), True),
    Action(("Down",), "", lambda c: c.pan(0, _PAN), True),
]

BY_KEY = {key: action for action in (*ACTIONS.values(), *_UNLISTED) for key in action.keys}

LISTED = [
    *((action.keys[0], action.meaning) for action in ACTIONS.values()),
    ("0 to 9", "Choose a state"),
    ("Arrows", "Pan; or drag with Shift"),
    ("Wheel", "Zoom; with Ctrl, brush size"),
    ("Right drag", "Erase"),
    ("Ctrl+click", "Pick up a cell's state"),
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
