"""Which cells are where on the screen. Exact, since the plane is wider than a float."""

from fractions import Fraction
from math import ceil, floor

from pygame import Rect

from rulec.tools.window.playing.viewport import Viewport
from rulec.world.grid import Box

Point = tuple[int, int]

_CLOSE = (1, 2, 3, 4, 6, 8, 12, 16, 24, 32, 48, 64)
_SCALES = (*(Fraction(1, 2**power) for power in range(60, 0, -1)), *map(Fraction, _CLOSE))
_SMALL = 1 << 18  # cells; such a world is always read whole, so a pan never waits for it


def whole_if_near(scale: Fraction) -> Fraction:
    """Round a scale down to whole pixels, for even cells, unless that leaves a wide margin."""
    return Fraction(floor(scale)) if floor(scale) >= scale * 3 / 4 else scale


class Camera:
    def __init__(self) -> None:
        self.area = Rect(0, 0, 1, 1)
        self.world: Box | None = None  # None is the infinite plane
        self.scale = Fraction(1)  # pixels a cell
        self.x = self.y = Fraction(0)  # the point at the middle of the area
        self._framed: Box | None = None  # kept in view through resizes, until the user moves

    def arrange(self, area: Rect, world: Box | None) -> None:
        resized, replaced = area != self.area, world != self.world
        self.area, self.world = area, world
        if replaced and world:
            self.fit(world)
        elif resized and self._framed:
            self.fit(self._framed)

    def fit(self, box: Box) -> None:
        room = min(Fraction(self.area.w, box.width), Fraction(self.area.h, box.height))
        self.look_at(box, whole_if_near(room))
        self._framed = box

    def look_at(self, box: Box, scale: Fraction) -> None:
        self.scale, self._framed = min(max(scale, _SCALES[0]), _SCALES[-1]), None
        self.x, self.y = box.x + Fraction(box.width, 2), box.y + Fraction(box.height, 2)

    def pan(self, across: Fraction | int, down: Fraction | int) -> None:
        """Move by so many pixels. Some of a finite world always stays in view."""
        self.x, self.y = self.x + across / self.scale, self.y + down / self.scale
        self._framed = None
        if world := self.world:
            self.x = min(max(self.x, Fraction(0)), Fraction(world.width))
            self.y = min(max(self.y, Fraction(0)), Fraction(world.height))

    def zoom(self, inward: bool, about: Point | None = None) -> None:
        """One step, which leaves the cell at the pixel `about` where it is."""
        if inward:
            scale = next((s for s in _SCALES if s > self.scale), self.scale)
        else:
            scale = next((s for s in reversed(_SCALES) if s < self.scale), self.scale)
            if self.world and max(self.world[2:]) * scale < min(self.area.size) // 4:
                return
        x, y = about or self.area.center
        growth, self.scale = scale / self.scale - 1, scale
        self.pan((x - self.area.centerx) * growth, (y - self.area.centery) * growth)

    def _origin(self) -> Point:
        """The pixel at the corner of the cell (0, 0)."""
        x, y = self.area.center
        return x - floor(self.x * self.scale), y - floor(self.y * self.scale)

    def cell_at(self, pixel: Point) -> Point:
        (left, top), (pixels, cells) = self._origin(), self.scale.as_integer_ratio()
        return (pixel[0] - left) * cells // pixels, (pixel[1] - top) * cells // pixels

    def pixel_at(self, x: int, y: int) -> Point:
        """The top-left pixel of a cell."""
        left, top = self._origin()
        return left + ceil(x * self.scale), top + ceil(y * self.scale)

    def rect_of(self, box: Box) -> Rect:
        """The pixels of a box. It must be near the screen, since a Rect holds 32 bits."""
        left, top = self.pixel_at(box.x, box.y)
        right, bottom = self.pixel_at(box.x + box.width, box.y + box.height)
        return Rect(left, top, right - left, bottom - top)

    def visible(self) -> Box:
        left, top = self.cell_at(self.area.topleft)
        right, bottom = self.cell_at((self.area.right - 1, self.area.bottom - 1))
        box = Box(left, top, right - left + 1, bottom - top + 1)
        return (box.overlap(self.world) or self.world) if self.world else box

    def view(self) -> Viewport:
        """What must be read to fill the area."""
        factor = 1 << max(0, floor(1 / self.scale).bit_length() - 1)
        whole = self.world and self.world.width * self.world.height <= _SMALL
        return Viewport.covering(self.world if self.world and whole else self.visible(), factor)
