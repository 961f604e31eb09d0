"""What floats over the world: errors, a legend, a cell's explanation, notices, menus and hints."""

import re
import textwrap
from functools import lru_cache, partial
from pathlib import Path

from pygame import Rect

from rulec.tools.window.screen import widgets as w
from rulec.tools.window.screen.bars import scene_title
from rulec.tools.window.screen.controls import Controls
from rulec.tools.window.screen.keys import LISTED
from rulec.tools.window.screen.legend import draw_legend
from rulec.tools.window.screen.widgets import Colour, Hotspot, Widgets

_MARGIN, _PADDING, _LINE, _TITLE, _ITEM = 12, 12, 17, 36, 26
_TONES = {"news": w.GREEN, "warning": w.AMBER, "error": w.RED}
_STYLES = (
    (r"^\S.*: error\[", w.RED),
    (r"^\S.*: warning\[", w.AMBER),
    (r"^ +\| +\^+$", w.AMBER),
    (r"^ += help: ", w.ACCENT),
    (r"^(pass |the rules)", w.ACCENT),
    (r"MATCHES", w.GREEN),
    (r"^ +refused", w.AMBER),
    (r"^  (rule .*:|\d+ rules? not)|^ +(as written|image \d+): .* (is false|, not )", w.DIM),
)


class Panels:
    def __init__(self, ui: Widgets, controls: Controls) -> None:
        self._ui, self._controls = ui, controls
        self._first: dict[str, int] = {}  # of each list that scrolls, the first row in view
        self.lines: dict[str, list[str]] = {}  # the text that each panel has on the screen

    def draw(self, area: Rect, scenes_button: Rect) -> None:
        controls, room = self._controls, area.inflate(-2 * _MARGIN, -2 * _MARGIN)
        self.lines = {}
        if controls.problems:
            taken = self._problems(room).h + _MARGIN
            room = Rect(room.x, room.y + taken, room.w, room.h - taken)
        else:
            self._first.pop("problems", None)
        if legend := controls.frame.legend:
            self.lines["legend"] = draw_legend(self._ui, legend, controls.frame.probe, room)
        if controls.inspected:
            self._explanation(room, controls.camera.pixel_at(*controls.inspected)[0])
        self._notice(room)
        if controls.popup:
            self._ui.add(Hotspot("outside", self._ui.graphics.area, controls.dismiss))
            if controls.popup == "keys":
                self._keys()
            else:
                self._scenes(scenes_button)
        self._hint()

    def _scrolled(self, name: str, rows: int, shown: int, rect: Rect) -> int:
        """Makes `rect` answer to the wheel. Gives the first row in view."""
        first = self._first[name] = max(0, min(self._first.get(name, 0), rows - shown))

        def scroll(notches: int) -> None:
            self._first[name] -= 3 * notches

        self._ui.add(Hotspot(name, rect, scroll=scroll))
        if rows > shown:
            track = rect.inflate(0, -12)
            thumb = (track.y + first * track.h // rows, 3, max(8, shown * track.h // rows))
            self._ui.graphics.fill(w.FAINT, (rect.right - 6, *thumb))
        return first

    def _text_panel(
        self, name: str, title: str, colour: Colour, text: str, room: Rect, **place: tuple[int, int]
    ) -> Rect:
        ui = self._ui
        lines = _wrapped(text, max(20, (room.w - 2 * _PADDING) // ui.column))
        shown = max(1, min(len(lines), (room.h - _TITLE - _PADDING) // _LINE))
        rect = Rect(0, 0, room.w, _TITLE + shown * _LINE + _PADDING).move_to(**place)
        ui.plate(rect, w.PANEL, colour)
        left, middle = rect.x + _PADDING, rect.y + _TITLE // 2
        ui.text(title, colour, "strong", rect.w - 60, midleft=(left, middle))
        first = self._scrolled(name, len(lines), shown, rect)
        for row, (line, style) in enumerate(lines[first : first + shown]):
            ui.text(line, style, "code", topleft=(left, rect.y + _TITLE + row * _LINE))
        self.lines[name] = [title, *(line for line, _ in lines[first : first + shown])]
        return rect

    def _closer(self, name: str, panel: Rect, close: partial[None]) -> None:
        rect = Rect(panel.right - 34, panel.y + 7, 22, 22)
        self._ui.button(Hotspot(f"close {name}", rect, close, hint="Close  (Escape)"), "×")

    def _problems(self, room: Rect) -> Rect:
        """Draw errors or warnings. They go at the top, since what falls gathers on the floor."""
        controls = self._controls
        path, broken = controls.frame.launch.path, bool(controls.frame.errors)
        name = Path(path).name
        title = f"{name} has errors, so the old rules still apply" if broken else f"Check {name}"
        text, colour = controls.problems.replace(path, name), w.RED if broken else w.AMBER
        half = Rect(room.x, 0, room.w, room.h // 2)
        rect = self._text_panel("problems", title, colour, text, half, topleft=room.topleft)
        self._closer("problems", rect, partial(setattr, controls, "dismissed", controls.problems))
        return rect

    def _explanation(self, room: Rect, cell_x: int) -> None:
        """Draw a cell's explanation, on the side that leaves the cell in view."""
        controls = self._controls
        title, _, text = (controls.frame.explanation or "Working it out…").partition("\n\n")
        title = title.rpartition(", seed ")[0] or title  # the status line has it
        clear = max(cell_x - room.left, room.right - cell_x) - 48
        width = min(room.w, max(clear, 340), 640)
        corner = (room.x if cell_x > room.centerx else room.right - width), room.y
        space = Rect(0, 0, width, room.h)
        rect = self._text_panel("explanation", title, w.AMBER, text, space, topleft=corner)
        self._closer("explanation", rect, partial(controls.use, "paint"))

    def _notice(self, room: Rect) -> None:
        ui = self._ui
        if not (notice := self._controls.notice):
            return
        lines = textwrap.wrap(notice.text, max(20, (room.w - 40) // 8), max_lines=6) or [""]
        width = max(map(ui.width_of, lines)) + 2 * _PADDING + 4
        rect = Rect(0, 0, width, 20 * len(lines) + 14).move_to(midtop=room.midtop)
        ui.plate(rect, w.PANEL, _TONES[notice.tone])
        for row, line in enumerate(lines):
            ui.text(line, midleft=(rect.x + _PADDING + 2, rect.y + 17 + 20 * row))
        self.lines["notice"] = lines

    def _keys(self) -> None:
        ui, window = self._ui, self._ui.graphics.area
        columns = 2 if window.w >= 660 else 1
        rows = -(-len(LISTED) // columns)
        shown = max(1, min(rows, (window.h - 80) // 23))
        rect = Rect(0, 0, 310 * columns + 24, 23 * shown + 60).move_to(center=window.center)
        ui.plate(rect, w.PANEL, w.FAINT)
        ui.text("Keys", w.TEXT, "strong", midleft=(rect.x + 20, rect.y + 24))
        first = self._scrolled("keys", rows, shown, rect)
        self.lines["keys"] = []
        for index, (key, meaning) in enumerate(LISTED):
            column, row = divmod(index, rows)
            if first <= row < first + shown:
                x, y = rect.x + 20 + 310 * column, rect.y + 56 + 23 * (row - first)
                ui.text(key, w.ACCENT, midleft=(x, y))
                ui.text(meaning, width=210, midleft=(x + 88, y))
                self.lines["keys"].append(f"{key} {meaning}")
        self._closer("keys", rect, partial(self._controls.dismiss))

    def _scenes(self, button: Rect) -> None:
        ui, controls = self._ui, self._controls
        names = controls.scene_names()
        shown = max(1, min(len(names), (ui.graphics.area.h - button.bottom - 20) // _ITEM))
        rect = Rect(button.x, button.bottom + 4, 220, shown * _ITEM + 8)
        rect = rect.clamp(ui.graphics.area)
        ui.plate(rect, w.PANEL, w.FAINT)
        first = self._scrolled("menu", len(names), shown, rect)
        for row, name in enumerate(names[first : first + shown]):
            item = Rect(rect.x + 4, rect.y + 4 + row * _ITEM, rect.w - 12, _ITEM)
            title = scene_title(controls, name)
            spot = Hotspot(f"scene {title}", item, partial(controls.open_scene, name))
            if name == controls.scene or ui.hovered == spot.name:
                ui.plate(item, w.CHOSEN if name == controls.scene else w.HOVER)
            ui.text(title, width=item.w - 16, midleft=(item.x + 8, item.centery))
            ui.add(spot)

    def _hint(self) -> None:
        ui = self._ui
        if (spot := ui.spot_at(ui.pointer)) and spot.hint:
            rect = Rect(0, 0, ui.width_of(spot.hint, "small") + 16, 24)
            rect = rect.move_to(topleft=(spot.rect.x, spot.rect.bottom + 6))
            rect = rect.clamp(ui.graphics.area)
            ui.plate(rect, w.BACKDROP, w.FAINT)
            ui.text(spot.hint, w.TEXT, "small", center=rect.center)


@lru_cache(maxsize=4)
def _wrapped(text: str, columns: int) -> list[tuple[str, Colour]]:
    lines = []
    for line in text.split("\n"):
        colour = next((colour for style, colour in _STYLES if re.search(style, line)), w.TEXT)
        if len(line) <= columns or re.match(r" *\d* \|", line):
            lines.append((line[:columns], colour))  # quoted source keeps its carets under it
            continue
        indent = " " * min(len(line) - len(line.lstrip()) + 2, columns // 2)
        lines += [(part, colour) for part in textwrap.wrap(line, columns, subsequent_indent=indent)]
    return lines
