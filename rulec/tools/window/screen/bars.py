"""The row of buttons above the world, and the status line below it."""

from functools import partial
from math import inf, log10
from pathlib import Path

from pygame import Rect

from rulec.tools.window.screen import widgets as w
from rulec.tools.window.screen.camera import Point
from rulec.tools.window.screen.controls import Controls
from rulec.tools.window.screen.keys import ACTIONS
from rulec.tools.window.screen.legend import reading
from rulec.tools.window.screen.widgets import Hotspot, Widgets
from rulec.world.values import visible

TOOLBAR, STATUS = 44, 28  # heights; a narrow window has more than one row of buttons

# The widths of the buttons, in groups that stay on one row.
_GROUPS = (
    {"run": 66, "step": 52, "reset": 58, "clear": 54},
    {"slower": 28, "speed": 72, "faster": 28},
    {"undo": 54, "redo": 54},
    {"scenes": 160},
    {"save": 54, "record": 70, "keys": 28},
)
_MARGIN, _GAP, _GROUP_GAP, _BUTTON = 8, 4, 16, 28


def action_spot(controls: Controls, name: str, rect: Rect) -> Hotspot:
    action = ACTIONS[name]
    hint = f"{action.meaning}  ({action.keys[0]})"
    return Hotspot(name, rect, partial(action.do, controls), hint=hint)


def toolbar_layout(width: int) -> dict[str, Rect]:
    places, x, y = {}, _MARGIN, _MARGIN
    for group in _GROUPS:
        needed = sum(group.values()) + _GAP * (len(group) - 1)
        if x > _MARGIN and x + needed > width - _MARGIN:
            x, y = _MARGIN, y + _BUTTON + _GAP
        if group is _GROUPS[-1]:
            x = max(x, width - _MARGIN - needed)
        for name, size in group.items():
            places[name] = Rect(x, y, size, _BUTTON)
            x += size + _GAP
        x += _GROUP_GAP - _GAP
    return places


def scene_title(controls: Controls, name: str | None) -> str:
    pattern = controls.frame.launch.pattern
    return Path(pattern.name).name if name is None and pattern else name or "start"


def draw_toolbar(ui: Widgets, controls: Controls, area: Rect, places: dict[str, Rect]) -> None:
    frame = controls.frame
    ui.graphics.fill(w.PANEL, area)
    ui.graphics.fill(w.LINE, (area.x, area.bottom - 1, area.w, 1))
    recording = frame.recorded is not None
    labels = {
        "run": "Pause" if controls.running else "Play",
        "slower": "−",
        "faster": "+",
        "scenes": "",
        "record": "Finish" if recording else "Record",
        "keys": "?",
    }
    colours = {
        "undo": w.TEXT if frame.can_undo else w.FAINT,
        "redo": w.TEXT if frame.can_redo else w.FAINT,
        "record": w.RED if recording else w.TEXT,
    }
    for name, rect in places.items():
        if name == "speed":
            speed = controls.speed * controls.runner.pace.every if controls.speed < inf else inf
            label = "full speed" if speed == inf else f"{brief(speed)} / s"
            ui.text(label, w.DIM, width=rect.w, center=rect.center)
            continue
        chosen = name == controls.popup or (name == "run" and not controls.running)
        spot = action_spot(controls, name, rect)
        ui.button(spot, labels.get(name, name.capitalize()), chosen, colours.get(name, w.TEXT))
    rect = places["scenes"]
    left = ui.text("Scene", w.DIM, midleft=(rect.x + 9, rect.centery)).right + 7
    title = scene_title(controls, controls.scene)
    ui.text(title, width=rect.right - 22 - left, midleft=(left, rect.centery))
    x, y = rect.right - 13, rect.centery
    ui.graphics.polygon(w.DIM, [(x - 4, y - 2), (x + 4, y - 2), (x, y + 2)])


def brief(number: float) -> str:
    """Spell a number in full while that is readable, and with an exponent after that."""
    if abs(number) >= 10**15:
        power = int(log10(abs(number)))
        return f"{number / 10**power:.2f}e{power}"
    return f"{number:,.0f}" if abs(number) >= 10 else f"{round(number, 2):g}"


def draw_status(ui: Widgets, controls: Controls, area: Rect, cell: Point | None) -> list[str]:
    """Draw the status line, and return the text that it shows."""
    frame, y = controls.frame, area.centery
    drawn: list[str] = []
    ui.graphics.fill(w.PANEL, area)
    ui.graphics.fill(w.LINE, (area.x, area.y, area.w, 1))

    def field(text: str, colour: w.Colour, x: int, least: int = 0) -> int:
        """Widths go in steps, so that the line does not jitter as numbers change."""
        drawn.append(text)
        width = ui.text(text, colour, "small", midleft=(x, y)).w
        return x + max(least, -(-(width + 10) // 14) * 14)

    x = field(f"generation {brief(frame.generation)}", w.TEXT, area.x + 10, 112)
    x = field(_pace(controls), w.DIM, x, 56)
    if frame.recorded is not None:
        x = field(f"recording: {frame.recorded:,} frames", w.RED, x)
    if frame.errors:
        x = field("errors in the file: old rules", w.RED, x)

    delay = _delay(controls)
    engine, colour = (delay, w.AMBER) if delay else (frame.engine, w.DIM)
    right = area.right - 10
    if area.w > 600 or delay:
        right = ui.text(engine, colour, "small", midright=(right, y)).left - 14
    if area.w > 600:
        place = _under_pointer(controls, cell) if cell and controls.holds(cell) else ""
        text, colour = (place, w.TEXT) if place else (f"seed {frame.seed}", w.DIM)
        width = ui.text(text, colour, "small", max(130, right - x), midright=(right, y)).w
        right -= max(130, width)

    # The chosen material comes first, so that any count can be brought into view.
    tools, chosen = controls.tools, controls.tools.material
    others = (each for each in tools.materials if each != chosen and each.numbers[-1])
    infinite_empty = not chosen.numbers[-1] and not controls.world
    for material in (*[chosen] * (not infinite_empty), *filter(tools.count_of, others)):
        text, numbers = f"{material.name} {brief(tools.count_of(material))}", material.numbers
        if x + 24 + ui.width_of(text, "small") > right:
            break
        ui.swatch(frame.program.states[numbers.start : numbers.stop], Rect(x, y - 5, 10, 10))
        x = field(text, w.DIM, x + 15)
    return [*drawn, engine, place if area.w > 600 else ""]


def _pace(controls: Controls) -> str:
    rate = controls.frame.rate
    if not controls.running:
        return "paused"
    if controls.frame.waiting or controls.busy:
        return "waiting"
    return f"{brief(round(rate, 1 if rate < 10 else 0))} / s"


def _delay(controls: Controls) -> str:
    frame = controls.frame
    if frame.coming:
        return "compiling… the old rules still apply"
    if frame.compiling:
        return "compiling…" if frame.waiting else "compiling… slow until then"
    return "working…" if controls.busy else ""


def _under_pointer(controls: Controls, cell: Point) -> str:
    program, probe = controls.frame.program, controls.frame.probe
    parts = [f"({brief(cell[0]).replace(',', '')}, {brief(cell[1]).replace(',', '')})"]
    if (state := controls.tools.state_at(cell)) is not None:
        parts.append(program.states[state].name)
    for quantity in visible(program.quantities):
        if probe and (value := reading(quantity, probe)):
            parts.append(f"{quantity.name} {value}")
    return "  ".join(parts)
