"""What the colours of a heat map stand for."""

from functools import cache

import numpy as np
import pygame
from pygame import Rect, Surface

from rulec import ir
from rulec.render.shades import HEAT_MAP
from rulec.tools.window.display import surface_of
from rulec.tools.window.playing.runner import Legend
from rulec.tools.window.screen import widgets as w
from rulec.tools.window.screen.widgets import Widgets
from rulec.world.grid import Block


def reading(quantity: ir.Quantity, probe: Block) -> str | None:
    """The quantity's value in the one cell of `probe`. An empty cell has no fields."""
    if quantity.kind != "layer" and probe.cells.item() == ir.EMPTY:
        return None
    return _spelt(quantity, probe.values[quantity.number].item())


def _spelt(quantity: ir.Quantity, value: float) -> str:
    return f"{value:.5g}" if quantity.is_real else str(round(value))


def draw_legend(ui: Widgets, legend: Legend, probe: Block | None, room: Rect) -> list[str]:
    """Draw the legend, and return the text that it shows."""
    quantity, low, high = legend
    rect = Rect(0, 0, 220, 64).move_to(topright=room.topright)
    bar = Rect(rect.x + 12, rect.y + 30, rect.w - 24, 10)
    ui.plate(rect, w.PANEL, w.FAINT)
    ui.graphics.blit(_gradient(ui.graphics.in_pixels(bar).size), bar)
    ends = _spelt(quantity, low), _spelt(quantity, high)
    ui.text(quantity.name, w.TEXT, "strong", 110, midleft=(bar.x, rect.y + 16))
    ui.text(ends[0], w.DIM, "small", midleft=(bar.x, bar.bottom + 11))
    ui.text(ends[1], w.DIM, "small", midright=(bar.right, bar.bottom + 11))
    if not (probe and (value := reading(quantity, probe))):
        return [quantity.name, *ends]
    ui.text(value, midright=(bar.right, rect.y + 16))
    along = (probe.values[quantity.number].item() - low) / (high - low or 1)
    x = bar.x + round(min(max(along, 0), 1) * (bar.w - 1))
    ui.graphics.fill(w.BACKDROP, (x - 2, bar.y - 3, 5, bar.h + 6))
    ui.graphics.fill(w.TEXT, (x - 1, bar.y - 3, 3, bar.h + 6))
    return [quantity.name, value, *ends]


@cache
def _gradient(size: tuple[int, int]) -> Surface:
    return pygame.transform.smoothscale(surface_of(np.array([HEAT_MAP] * 2, np.uint32)), size)
