"""Drawing in points, the unit of the layout and of the mouse, at the screen's own resolution."""

from collections.abc import Iterable

import pygame
from pygame import Rect, Surface
from pygame.typing import ColorLike, RectLike

from rulec.tools.window.screen.camera import Point


class Easel:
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
