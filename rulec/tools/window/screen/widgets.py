"""Text and buttons. Drawing a widget also makes it the thing that a click there will find."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass
from functools import lru_cache
from itertools import accumulate
from math import ceil
from typing import Literal, TypeAlias
from unicodedata import east_asian_width

import pygame
from pygame import Rect, Surface

from rulec import ir
from rulec.base.errors import printable
from rulec.tools.window.screen.camera import Point
from rulec.tools.window.screen.easel import Easel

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
class Spot:
    """A part of the window that answers to the mouse."""

    name: str
    rect: Rect
    press: Callable[[], object] | None = None
    slide: Callable[[float, bool], object] | None = None  # how far along, and whether released
    scroll: Callable[[int], object] | None = None
    hint: str = ""


def rgb(colour: int) -> Colour:
    return colour & 255, colour >> 8 & 255, colour >> 16


class Widgets:
    def __init__(self, easel: Easel) -> None:
        pygame.font.init()
        self.easel = easel
        self.pointer: Point = (-1, -1)
        self.spots: list[Spot] = []
        self.hovered = ""  # the name of the spot under the pointer
        self._wide_font = lru_cache(_wide_font)
        self._plate = lru_cache(maxsize=256)(_plate)
        self._load_fonts()

    def _load_fonts(self) -> None:
        self._fonts = {
            face: _font(names, self.easel.pixels(size), bold)
            for face, (names, size, bold) in _FACES.items()
        }
        self._column_pixels = self._fonts["code"].size("M" * 10)[0] // 10
        self.column = ceil(self._column_pixels / self.easel.density)
        self.label = lru_cache(maxsize=2048)(self._label)

    def begin(self, easel: Easel) -> None:
        under, before = self.spot_at(self.pointer), self.easel
        self.easel, self.spots, self.hovered = easel, [], under.name if under else ""
        if easel.density != before.density:  # the window has moved to another screen
            self._load_fonts()

    def spot_at(self, point: Point) -> Spot | None:
        return next((s for s in reversed(self.spots) if s.rect.collidepoint(point)), None)

    def add(self, spot: Spot) -> None:
        """Only the part of it that is not scrolled out of sight."""
        shown = spot.rect.clip(self.easel.clip)
        if shown == spot.rect or spot.slide:
            self.spots.extend([spot] * bool(shown))
        elif shown:
            self.spots.append(Spot(spot.name, shown, spot.press, None, spot.scroll, spot.hint))

    def _label(self, text: str, colour: Colour, face: Face, width: int | None = None) -> Surface:
        font, text = self._fonts[face], printable(text[:400]).replace("\n", " ")
        if any(east_asian_width(c) == "W" for c in text):
            font = self._wide_font(self.easel.pixels(_FACES[face][1])) or font
        if face == "code":  # on a grid, so that carets line up whatever font the system has
            widths = [self._column_pixels * (1 + (east_asian_width(c) in "WF")) for c in text]
            line = Surface((sum(widths) + 8, font.get_linesize()), pygame.SRCALPHA)
            for character, x in zip(text, accumulate(widths, initial=0), strict=False):
                if font.size(character)[0]:
                    line.blit(font.render(character, True, colour), (x, 0))
            return line
        if width is not None and font.size(text)[0] > self.easel.pixels(width):
            while text and font.size(text + "…")[0] > self.easel.pixels(width):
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
        rect = Rect((0, 0), self.easel.size_of(label)).move_to(**place)
        self.easel.blit(label, rect)
        return rect

    def width_of(self, text: str, face: Face = "plain") -> int:
        return self.easel.size_of(self.label(text, TEXT, face, None))[0]

    def plate(self, rect: Rect, colour: Colour, edge: Colour | None = None) -> None:
        if rect.w > 0 and rect.h > 0:
            size = self.easel.in_pixels(rect).size
            self.easel.blit(self._plate(size, self.easel.pixels(1), colour, edge), rect)

    def button(
        self,
        spot: Spot,
        label: str,
        chosen: bool = False,
        colour: Colour = TEXT,
        face: Face = "plain",
    ) -> None:
        hovered = self.hovered == spot.name
        self.plate(spot.rect, CHOSEN if chosen else HOVER if hovered else BUTTON)
        self.text(label, colour, face, spot.rect.w - 4, center=spot.rect.center)
        self.add(spot)

    def slider(self, spot: Spot, position: float) -> None:
        rect = spot.rect
        knob = rect.x + round(position * (rect.w - 1))
        self.easel.fill(LINE, (rect.x, rect.centery - 2, rect.w, 4))
        self.easel.fill(ACCENT, (rect.x, rect.centery - 2, knob - rect.x, 4))
        colour = TEXT if self.hovered == spot.name else ACCENT
        self.easel.disc(colour, (knob, rect.centery), 6)
        self.add(spot)

    def swatch(self, states: Sequence[ir.State], rect: Rect) -> None:
        """Stripes of a state's or a family's colours, in a frame that shows even the darkest."""
        self.easel.fill(LINE, rect)
        inner, colours = rect.inflate(-2, -2), states[0].colours[:4]
        if len(states) > 1:
            spread = dict.fromkeys(part * (len(states) - 1) // 3 for part in range(4))
            colours = tuple(states[index].colours[0] for index in spread)
        for index, colour in enumerate(colours):
            left = index * inner.w // len(colours)
            self.easel.fill(rgb(colour), (inner.x + left, inner.y, inner.w - left, inner.h))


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
