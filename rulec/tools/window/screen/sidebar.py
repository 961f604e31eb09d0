"""The column beside the world: tools, the palette, params and the conflict policy."""

from collections.abc import Callable, Sequence
from functools import partial
from typing import TypeVar

from pygame import Rect

from rulec import ir
from rulec.front.check.names.defines import spelt
from rulec.render import brushes
from rulec.tools.window.screen import palette
from rulec.tools.window.screen import widgets as w
from rulec.tools.window.screen.bars import action_spot
from rulec.tools.window.screen.controls import Controls
from rulec.tools.window.screen.toolbox import SHAPES
from rulec.tools.window.screen.widgets import Column, Hotspot, Widgets

WIDTH = 300

_T = TypeVar("_T")
_MARGIN, _NOTCH = 12, 48
_INNER = WIDTH - 2 * _MARGIN
_POLICIES = {
    "overwrite": "The last move wins, and particles can be lost",
    "exclusive": "Each free cell admits one particle",
    "flow": "A whole chain of particles advances at once",
    "maxflow": "As many particles move as possible",
}


class Sidebar:
    def __init__(self, ui: Widgets, controls: Controls) -> None:
        self._ui, self._controls = ui, controls
        self._scrolled = self._overflow = 0

    def draw(self, area: Rect) -> None:
        ui = self._ui
        ui.graphics.clip_to(area)
        ui.graphics.fill(w.PANEL, area)
        ui.graphics.fill(w.LINE, (area.right - 1, area.y, 1, area.h))
        ui.add(Hotspot("sidebar", area, scroll=self._scroll))
        self._scrolled = min(self._scrolled, self._overflow)
        column = Column(ui, area.x + _MARGIN, area.y + _MARGIN - self._scrolled, _INNER)
        self._tools(column)
        self._ink(column)
        self._zoom(column)
        palette.draw_quantities(column, self._controls)
        palette.draw_materials(column, self._controls)
        self._params(column)
        self._policy(column)
        self._overflow = max(0, column.y + self._scrolled + _MARGIN - area.bottom)
        if self._overflow:
            whole = area.h + self._overflow
            top = area.y + self._scrolled * area.h // whole
            ui.graphics.fill(w.FAINT, (area.right - 5, top, 3, area.h * area.h // whole))
        ui.graphics.clip_to(None)

    def _scroll(self, notches: int) -> None:
        self._scrolled = min(max(self._scrolled - _NOTCH * notches, 0), self._overflow)

    def _tools(self, column: Column) -> None:
        controls, tools = self._controls, self._controls.tools
        for names in (SHAPES, ("erase", "pick", "pan", "inspect")):
            for name, rect in zip(names, column.grid(len(names), len(names), 26, 4), strict=True):
                label = "Box" if name == "rectangle" else name.capitalize()
                self._ui.button(action_spot(controls, name, rect), label, tools.tool == name)
        resize, hint = partial(setattr, tools, "brush"), "Size of the brush  ([ and ])"
        _steps(column, "brush", brushes.SIZES, tools.brush, str(tools.brush), resize, hint)

    def _ink(self, column: Column) -> None:
        """The row is there if it may be needed, so that the buttons below it stay in place."""
        tools, program = self._controls.tools, self._controls.frame.program
        if tools.nudge:
            quantity = tools.nudge.quantity
            now = tools.strength(quantity)
            choose = partial(tools.strengths.__setitem__, quantity.name)
            label, hint = f"{tools.nudge.sign * now:+g}", f"What one touch adds to {quantity.name}"
            _steps(column, "strength", brushes.strengths(quantity), now, label, choose, hint)
        elif len(numbers := tools.material.numbers) > 1:
            label = str(program.states[tools.state].level)
            hint = f"Which member of {tools.material.name}  ({{ and }})"
            _steps(column, "level", numbers, tools.state, label, tools.choose, hint)
        elif program.families or program.quantities:
            row = column.row(26)
            self._ui.text("Material", w.DIM, midleft=row.midleft)
            self._ui.swatch([program.states[tools.state]], Rect(row.x + 68, row.y + 5, 16, 16))
            self._ui.text(tools.material.name, width=row.w - 90, midleft=(row.x + 90, row.centery))

    def _zoom(self, column: Column) -> None:
        ui, controls, row = self._ui, self._controls, column.row(28)
        ui.text("Zoom", w.DIM, midleft=row.midleft)
        scale = controls.camera.scale
        digits = 1 if scale < 1 / 9999 else 2 if scale > 1 / 99 else 4
        zoom = f"{float(scale):.3g}×" if scale > 0.5 else f"1:{float(1 / scale):.{digits}g}"
        zoom = zoom.replace("e+0", "e").replace("e+", "e")
        ui.text(zoom, width=60, center=(row.x + 138, row.centery))
        for name, label, x, width in (
            ("zoom out", "−", 68, 28),
            ("zoom in", "+", 180, 28),
            ("fit", "Fit", 216, 60),
        ):
            ui.button(action_spot(controls, name, Rect(row.x + x, row.y + 2, width, 24)), label)

    def _params(self, column: Column) -> None:
        ui, controls = self._ui, self._controls
        if params := controls.settings.params:
            column.heading("params")
        for param in params:
            name, row = param.name, column.row(22)
            track = column.row(20).inflate(-12, 0)
            if not row.union(track).colliderect(ui.graphics.clip):
                continue
            value = controls.held[1] if controls.held and controls.held[0] == name else param.value
            typed = controls.typing[1] if controls.typing and controls.typing[0] == name else None
            box = Rect(row.right - 84, row.y, 84, 22)
            if typed is not None or ui.hovered == f"value {name}":
                ui.plate(box, w.BACKDROP, w.LINE if typed is None else w.ACCENT)
            ui.text(name, width=_INNER - 90, midleft=row.midleft)
            shown = spelt(param.kind, value) if typed is None else f"{typed}|"
            ui.text(shown, w.ACCENT, width=76, midright=(box.right - 5, box.centery))
            start_typing = partial(setattr, controls, "typing", (name, ""))
            ui.add(Hotspot(f"value {name}", box, start_typing, hint="Click to type a value"))
            spot = Hotspot(f"param {name}", track, slide=partial(controls.slide, name))
            ui.slider(spot, controls.scales[name].position(value))

    def _policy(self, column: Column) -> None:
        controls = self._controls
        column.heading("conflicts")
        for policy, rect in zip(ir.POLICIES, column.grid(4, 2, 26, 4), strict=True):
            hint = f"{_POLICIES[policy]}  (P)"
            spot = Hotspot(policy, rect, partial(controls.set_conflicts, policy), hint=hint)
            self._ui.button(spot, policy, controls.settings.conflicts == policy)


def _steps(
    column: Column,
    name: str,
    values: Sequence[_T],
    value: _T,
    label: str,
    choose: Callable[[_T], object],
    hint: str,
) -> None:
    """A slider that stops only at these values."""
    last = len(values) - 1

    def slide(position: float, released: bool) -> None:
        choose(values[round(position * last)])

    spot = Hotspot(name, Rect(), slide=slide, hint=hint)
    column.slider(name.capitalize(), label, values.index(value) / max(last, 1), spot)
