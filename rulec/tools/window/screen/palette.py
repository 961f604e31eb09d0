"""The part of the sidebar that chooses the ink: materials, and quantities to change or to view."""

from functools import partial

from pygame import Rect

from rulec.ir.materials import Material
from rulec.tools.window.screen import widgets as w
from rulec.tools.window.screen.bars import brief
from rulec.tools.window.screen.controls import Controls
from rulec.tools.window.screen.toolbox import SHAPES, QuantityBrush
from rulec.tools.window.screen.widgets import Column, Hotspot, Widgets
from rulec.world.values import visible

_COLUMNS = ((8, 1), (20, 2), (256, 3))  # the most materials for each number of columns
_FACES: dict[int, w.Face] = {1: "plain", 2: "plain", 3: "small"}  # by the number of columns


def draw_materials(column: Column, controls: Controls) -> None:
    tools = controls.tools
    columns = next(columns for most, columns in _COLUMNS if len(tools.materials) <= most)
    chosen = tools.material if tools.tool in SHAPES and not tools.nudge else None
    for name, members in tools.groups:
        column.heading(name or ("other" if len(tools.groups) > 1 else "states"))
        rects = column.grid(len(members), columns, 19 if columns == 3 else 24, 1)
        for material, rect in zip(members, rects, strict=True):
            if rect.colliderect(column.ui.graphics.clip):
                _material(column.ui, controls, material, rect, columns, material == chosen)


def _material(
    ui: Widgets, controls: Controls, material: Material, rect: Rect, columns: int, chosen: bool
) -> None:
    numbers, name = material.numbers, f"material {material.name}"
    hovered, hint, count = ui.hovered == name, "", ""
    if (hovered or columns == 1) and (numbers[-1] or controls.world):
        count = brief(controls.tools.count_of(material))
    if hovered:
        hint = material.name + (count and f": {count}")
        hint += f"  ({numbers[0]})" if len(numbers) == 1 and numbers[0] < 10 else ""
    if chosen or hovered:
        ui.plate(rect, w.CHOSEN if chosen else w.BUTTON)
    side = rect.h - 8
    states = controls.frame.program.states[numbers.start : numbers.stop]
    ui.swatch(states, Rect(rect.x + 4, rect.y + 4, side, side))
    left, right = rect.x + side + 9, rect.right
    if columns == 1 and count:
        right = ui.text(count, w.DIM, "small", midright=(right - 6, rect.centery)).x - 4
    ui.text(material.name, w.TEXT, _FACES[columns], right - left, midleft=(left, rect.centery))
    ui.add(Hotspot(name, rect, partial(controls.tools.choose_material, material), hint=hint))


def draw_quantities(column: Column, controls: Controls) -> None:
    ui, tools, quantities = column.ui, controls.tools, visible(controls.frame.program.quantities)
    if quantities:
        column.heading("view, lower or raise")
    columns = 3 if len(quantities) > 4 else min(2, len(quantities) or 1)
    side, face = 17 if columns == 3 else 24, _FACES[columns]
    rects = column.grid(len(quantities), columns, 22, 4)
    for quantity, rect in zip(quantities, rects, strict=True):
        name, place = quantity.name, Rect(rect.x, rect.y, rect.w - 2 * side, rect.h)
        spot = Hotspot(
            f"view {name}", place, partial(controls.view, name), hint=f"View {name}  (V)"
        )
        ui.button(spot, name, controls.shown == name, face=face)
        for verb, label, sign, x in (("lower", "−", -1, 2 * side), ("raise", "+", 1, side)):
            place = Rect(rect.right - x + 1, rect.y, side - 1, rect.h)
            press, hint = partial(tools.choose_nudge, quantity, sign), f"A brush to {verb} {name}"
            chosen = tools.tool in SHAPES and tools.nudge == QuantityBrush(quantity, sign)
            ui.button(Hotspot(f"{verb} {name}", place, press, hint=hint), label, chosen, face=face)
