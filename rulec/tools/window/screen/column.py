"""Laying out the sidebar, one row after another."""

from collections.abc import Iterator

from pygame import Rect

from rulec.tools.window.screen import widgets as w
from rulec.tools.window.screen.widgets import Spot, Widgets


class Column:
    def __init__(self, ui: Widgets, x: int, y: int, width: int) -> None:
        self.ui, self._x, self.y, self._width = ui, x, y, width

    def row(self, height: int) -> Rect:
        self.y += height
        return Rect(self._x, self.y - height, self._width, height)

    def grid(self, count: int, columns: int, height: int, gap: int) -> Iterator[Rect]:
        top = self.row(-(-count // columns) * (height + gap)).y
        width = (self._width + gap) // columns
        for index in range(count):
            row, column = divmod(index, columns)
            yield Rect(self._x + column * width, top + row * (height + gap), width - gap, height)

    def heading(self, title: str) -> None:
        self.y += 5
        row = self.row(20)
        right = self.ui.text(title.upper(), w.DIM, "small", row.w, midleft=row.midleft).right + 8
        self.ui.easel.fill(w.LINE, (right, row.centery, max(0, row.right - right), 1))

    def slider(self, title: str, value: str, position: float, spot: Spot) -> None:
        """The spot is given its place here."""
        row = self.row(26)
        self.ui.text(title, w.DIM, midleft=row.midleft)
        self.ui.text(value, width=52, midright=row.midright)
        spot.rect.update(row.x + 72, row.y + 3, row.w - 134, 20)
        self.ui.slider(spot, position)
