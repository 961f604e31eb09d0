"""Text and buttons. Drawing a widget also makes it the thing that a click there will find."""

from collections.abc import Callable, Iterable, Iterator, Sequence
from dataclasses import dataclass, replace
from functools import lru_cache
from itertools import accumulate
from math import ceil
from typing import Literal, TypeAlias
from unicodedata import east_asian_width

import pygame
from pygame import Rect, Surface
from pygame.typing import ColorLike, RectLike

from rulec import ir
from rulec.base.errors import printable
from rulec.tools.window.screen.camera import Point

Colour: TypeAlias = tuple[int, int, int]
Face: TypeAlias = Literal["plain", "small", "strong", "code"]

BACKDROP, PANEL, LINE = (16, 17, 22), (29, 31, 39), (50, 53, 66)
BUTTON, HOVER, CHOSEN = (44, 47, 59), (60, 64, 80), (52, 88, 160)
TEXT, DIM, FAINT = (228, 230, 238), (152, 157, 175), (96, 100, 117)
ACCENT, GREEN, AMBER, RED = (112, 164, 255), (120, 208, 140), (240, 190, 90), (255, 116, 108)

_SANS = "segoeui,helveticaneue,inter,notosans,liberationsans,dejavusans,arial"
_MONO = "menlo,consolas,dejavusansmono,liberationmono,notosansmono,couriernew"
# For Chinese, Japanese and Korean, which the fonts above lack.
_WIDE = "notosanscjksc,microsoftyahei,pingfangsc,hiraginosansgb,wenquanyimicrohei,arialunicodems"
_FACES: dict[Face, tuple[str, int, bool]] = {
    "plain": (_SANS, 14, False),
    "small": (_SANS, 12, False),
    "strong": (_SANS, 14, True),
    "code": (_MONO, 13, False),
}


@dataclass(frozen=True)
class Hotspot:
    """A part of the window that answers to the mouse."""

    name: str
    rect: Rect
    press: Callable[[], object] | None = None
    slide: Callable[[float, bool], object] | None = None  # how far along, and whether released
    scroll: Callable[[int], object] | None = None
    hint: str = ""


def rgb(colour: int) -> Colour:
    return colour & 255, colour >> 8 & 255, colour >> 16


class Graphics:
    """Draws in points, the unit of the layout and the mouse, at the screen's own resolution."""

    def __init__(self, window: pygame.Window) -> None:
        self.surface = window.get_surface()
        self.area = Rect((0, 0), window.size)
        self.density = self.surface.width / self.area.w  # pixels a point: 2 on a Retina screen
        self.clip_to(None)

    def pixels(self, length: float) -> int:
        return round(length * self.density)

    def in_pixels(self, rect: RectLike) -> Rect:
        """Each side is rounded, so rectangles that touch still touch."""
        x, y, width, height = Rect(rect)
        left, top, right, bottom = map(self.pixels, (x, y, x + width, y + height))
        return Rect(left, top, right - left, bottom - top)

    def size_of(self, sprite: Surface) -> Point:
        return round(sprite.width / self.density), round(sprite.height / self.density)

    def clip_to(self, rect: Rect | None) -> None:
        self.clip = self.area if rect is None else rect.clip(self.area)
        self.surface.set_clip(self.in_pixels(self.clip))

    def fill(self, colour: ColorLike, rect: RectLike) -> None:
        self.surface.fill(colour, self.in_pixels(rect))

    def blit(self, sprite: Surface, rect: Rect) -> None:
        self.surface.blit(sprite, self.in_pixels(rect))

    def outline(self, colour: ColorLike, rect: Rect, width: int = 1, round_: bool = False) -> None:
        draw = pygame.draw.ellipse if round_ else pygame.draw.rect
        draw(self.surface, colour, self.in_pixels(rect), max(1, self.pixels(width)))

    def disc(self, colour: ColorLike, centre: Point, radius: int) -> None:
        pygame.draw.aacircle(self.surface, colour, [*map(self.pixels, centre)], self.pixels(radius))

    def polygon(self, colour: ColorLike, corners: Iterable[Point]) -> None:
        pygame.draw.polygon(self.surface, colour, [[*map(self.pixels, each)] for each in corners])


class Widgets:
    def __init__(self, graphics: Graphics) -> None:
        pygame.font.init()
        self.graphics = graphics
        self.pointer: Point = (-1, -1)
        self.spots: list[Hotspot] = []
        self.hovered = ""  # the name of the spot under the pointer
        self._wide_font = lru_cache(_wide_font)
        self._plate = lru_cache(maxsize=256)(_plate)
        self._load_fonts()

    def _load_fonts(self) -> None:
        self._fonts = {
            face: _font(names, self.graphics.pixels(size), bold)
            for face, (names, size, bold) in _FACES.items()
        }
        self._column_pixels = self._fonts["code"].size("M" * 10)[0] // 10
        self.column = ceil(self._column_pixels / self.graphics.density)
        self.label = lru_cache(maxsize=2048)(self._label)

    def begin(self, graphics: Graphics) -> None:
        under, before = self.spot_at(self.pointer), self.graphics
        self.graphics, self.spots, self.hovered = graphics, [], under.name if under else ""
        if graphics.density != before.density:  # the window has moved to another screen
            self._load_fonts()

    def spot_at(self, point: Point) -> Hotspot | None:
        return next((s for s in reversed(self.spots) if s.rect.collidepoint(point)), None)

    def add(self, spot: Hotspot) -> None:
        """Register the part of a hotspot that is not scrolled out of sight."""
        if shown := spot.rect.clip(self.graphics.clip):
            self.spots.append(spot if spot.slide else replace(spot, rect=shown))

    def _label(self, text: str, colour: Colour, face: Face, width: int | None = None) -> Surface:
        font, text = self._fonts[face], printable(text[:400]).replace("\n", " ")
        if any(east_asian_width(c) == "W" for c in text):
            font = self._wide_font(self.graphics.pixels(_FACES[face][1])) or font
        if face == "code":  # on a grid, so that carets line up whatever font the system has
            widths = [self._column_pixels * (1 + (east_asian_width(c) in "WF")) for c in text]
            line = Surface((sum(widths) + 8, font.get_linesize()), pygame.SRCALPHA)
            for character, x in zip(text, accumulate(widths, initial=0), strict=False):
                if font.size(character)[0]:
                    line.blit(font.render(character, True, colour), (x, 0))
            return line
        if width is not None and font.size(text)[0] > self.graphics.pixels(width):
            while text and font.size(text + "…")[0] > self.graphics.pixels(width):
                text = text[:-1]
            text += "…"
        return font.render(text if font.size(text)[0] else " ", True, colour)

    def text(
        self,
        text: str,
        colour: Colour = TEXT,
        face: Face = "plain",
        width: int | None = None,
        **place: Point,
    ) -> Rect:
        """`place` is an attribute of a Rect, such as `midleft`. Cut short to `width`."""
        label = self.label(text, colour, face, width)
        rect = Rect((0, 0), self.graphics.size_of(label)).move_to(**place)
        self.graphics.blit(label, rect)
        return rect

    def width_of(self, text: str, face: Face = "plain") -> int:
        return self.graphics.size_of(self.label(text, TEXT, face, None))[0]

    def plate(self, rect: Rect, colour: Colour, edge: Colour | None = None) -> None:
        if rect.w > 0 and rect.h > 0:
            size = self.graphics.in_pixels(rect).size
            self.graphics.blit(self._plate(size, self.graphics.pixels(1), colour, edge), rect)

    def button(
        self,
        spot: Hotspot,
        label: str,
        chosen: bool = False,
        colour: Colour = TEXT,
        face: Face = "plain",
    ) -> None:
        hovered = self.hovered == spot.name
        self.plate(spot.rect, CHOSEN if chosen else HOVER if hovered else BUTTON)
        self.text(label, colour, face, spot.rect.w - 4, center=spot.rect.center)
        self.add(spot)

    def slider(self, spot: Hotspot, position: float) -> None:
        rect = spot.rect
        knob = rect.x + round(position * (rect.w - 1))
        self.graphics.fill(LINE, (rect.x, rect.centery - 2, rect.w, 4))
        self.graphics.fill(ACCENT, (rect.x, rect.centery - 2, knob - rect.x, 4))
        colour = TEXT if self.hovered == spot.name else ACCENT
        self.graphics.disc(colour, (knob, rect.centery), 6)
        self.add(spot)

    def swatch(self, states: Sequence[ir.State], rect: Rect) -> None:
        """Stripes of a state's or a family's colours, in a frame that shows even the darkest."""
        self.graphics.fill(LINE, rect)
        inner, colours = rect.inflate(-2, -2), states[0].colours[:4]
        if len(states) > 1:
            spread = dict.fromkeys(part * (len(states) - 1) // 3 for part in range(4))
            colours = tuple(states[index].colours[0] for index in spread)
        for index, colour in enumerate(colours):
            left = index * inner.w // len(colours)
            self.graphics.fill(rgb(colour), (inner.x + left, inner.y, inner.w - left, inner.h))


class Column:
    """Lays out widgets one row after another."""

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
        right = self.ui.text(title.upper(), DIM, "small", row.w, midleft=row.midleft).right + 8
        self.ui.graphics.fill(LINE, (right, row.centery, max(0, row.right - right), 1))

    def slider(self, title: str, value: str, position: float, spot: Hotspot) -> None:
        """Add a row with a slider, and move the hotspot onto its track."""
        row = self.row(26)
        self.ui.text(title, DIM, midleft=row.midleft)
        self.ui.text(value, width=52, midright=row.midright)
        spot.rect.update(row.x + 72, row.y + 3, row.w - 134, 20)
        self.ui.slider(spot, position)


def _font(names: str, size: int, bold: bool) -> pygame.Font:
    if path := pygame.font.match_font(names, bold):
        return pygame.Font(path, size)
    return pygame.Font(None, size * 7 // 5)  # pygame shrinks its own font


def _wide_font(size: int) -> pygame.Font | None:
    path = pygame.font.match_font(_WIDE)
    return pygame.Font(path, size) if path else None


def _plate(size: Point, point: int, colour: Colour, edge: Colour | None) -> Surface:
    """A rounded rectangle, drawn large and shrunk for smooth corners. `point` is in pixels."""
    fine = 3 if size[0] * size[1] < 30_000 * point**2 else 1
    thin = fine * point
    plate = Surface((size[0] * fine, size[1] * fine), pygame.SRCALPHA)
    plate.fill((*(edge or colour), 0))
    pygame.draw.rect(plate, colour, plate.get_rect(), border_radius=5 * thin)
    if edge:
        pygame.draw.rect(plate, edge, plate.get_rect(), thin, border_radius=5 * thin)
    return pygame.transform.smoothscale(plate, size) if fine > 1 else plate
