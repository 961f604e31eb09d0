"""Which cells are where on the screen. Exact, since the plane is wider than a float."""

from fractions import Fraction
from math import ceil, floor

from pygame import Rect

from rulec import ir
from rulec.tools.window.playing.viewport import Viewport
from rulec.world.grid import Box
from rulec.world.hexagons import ROW, Hexagons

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
        self.hexagons: Hexagons | None = None
        self.scale = Fraction(1)  # pixels a cell
        self.x = self.y = Fraction(0)  # the point at the middle of the area
        self._framed: Box | None = None  # kept in view through resizes, until the user moves

    def arrange(self, area: Rect, program: ir.Program) -> None:
        world = None if program.edges.infinite else Box(0, 0, *program.size)
        hexagons = Hexagons.of(program, program.size if world else (1, 1))
        resized, before = area != self.area, self.world and self._bounds(self.world)
        self.area, self.world, self.hexagons = area, world, hexagons
        replaced = before != (world and self._bounds(world))
        if replaced and world:
            self.fit(world)
        elif resized and self._framed:
            self.fit(self._framed)

    def fit(self, box: Box) -> None:
        _, _, width, height = self._bounds(box)
        room = min(self.area.w / width, self.area.h / height)
        self.look_at(box, whole_if_near(room))
        self._framed = box

    def look_at(self, box: Box, scale: Fraction) -> None:
        self.scale, self._framed = min(max(scale, _SCALES[0]), _SCALES[-1]), None
        x, y, width, height = self._bounds(box)
        self.x, self.y = x + width / 2, y + height / 2

    def _bounds(self, box: Box) -> tuple[Fraction, ...]:
        """The corner and the size of a box of cells as it is drawn, in widths of a cell."""
        if not (hexagons := self.hexagons):
            return tuple(map(Fraction, box))
        if box == self.world:
            return Fraction(0), Fraction(0), *hexagons.extent
        x, y = hexagons.centre(box.x, box.y)
        width, height = Hexagons(box.width, box.height).extent
        x += Fraction(2 * box.width - box.height - 1, 4)  # to the middle
        x = x % hexagons.width if hexagons.wraps else x
        return x - width / 2, y - ROW * 2 / 3, width, height

    def pan_by_cells(self, across: int, down: int) -> None:
        x, y = (across - Fraction(down, 2), down * ROW) if self.hexagons else (across, down)
        self.pan(x * self.scale, y * self.scale)

    def pan(self, across: Fraction | int, down: Fraction | int) -> None:
        """Move by so many pixels. Some of a finite world always stays in view."""
        self.x, self.y = self.x + across / self.scale, self.y + down / self.scale
        self._framed = None
        if world := self.world:
            _, _, width, height = self._bounds(world)
            self.x = min(max(self.x, Fraction(0)), width)
            self.y = min(max(self.y, Fraction(0)), height)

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

    def point_at(self, pixel: Point) -> tuple[Fraction, Fraction]:
        """The top-left corner of a pixel, in widths of a cell."""
        left, top = self._origin()
        return (pixel[0] - left) / self.scale, (pixel[1] - top) / self.scale

    def shows(self, pixel: Point) -> bool:
        """False beside a picture that is wrapped, where no cell is."""
        hexagons = self.hexagons
        return not (hexagons and hexagons.wraps) or 0 <= self.point_at(pixel)[0] < hexagons.width

    def wrapped(self, cell: Point) -> Point:
        hexagons = self.hexagons
        return (cell[0] % hexagons.width, cell[1]) if hexagons and hexagons.wraps else cell

    def cell_at(self, pixel: Point) -> Point:
        """On hexagons it is not yet `wrapped`."""
        if self.hexagons:
            (x, y), half = self.point_at(pixel), 1 / (2 * self.scale)
            return self.hexagons.cell_at((x + half, y + half))
        (left, top), (pixels, cells) = self._origin(), self.scale.as_integer_ratio()
        return (pixel[0] - left) * cells // pixels, (pixel[1] - top) * cells // pixels

    def pixel_at(self, x: int, y: int) -> Point:
        """The top-left pixel of a cell."""
        left, top = self._origin()
        across, down = self._bounds(Box(x, y, 1, 1))[:2]
        return left + ceil(across * self.scale), top + ceil(down * self.scale)

    def rect_of(self, box: Box) -> Rect:
        """The pixels of a box. It must be near the screen, since a Rect holds 32 bits."""
        (left, top), (x, y, width, height) = self._origin(), self._bounds(box)
        ends = [ceil(n * self.scale) for n in (x, y, x + width, y + height)]
        return Rect(left + ends[0], top + ends[1], ends[2] - ends[0], ends[3] - ends[1])

    def shown(self) -> Rect:
        """The part of the area that the picture of the world covers."""
        if not self.world:
            return self.area
        (left, top), (_, _, width, height) = self._origin(), self._bounds(self.world)
        right, bottom = left + ceil(width * self.scale), top + ceil(height * self.scale)
        left, top = max(left, self.area.left), max(top, self.area.top)
        return Rect(
            left, top, min(right, self.area.right) - left, min(bottom, self.area.bottom) - top
        )

    def visible(self) -> Box:
        left, top = self.cell_at(self.area.topleft)
        right, bottom = self.cell_at((self.area.right - 1, self.area.bottom - 1))
        box = Box(left, top, right - left + 1, bottom - top + 1)
        if hexagons := self.hexagons:
            box = box.grown(1, 1)
            if hexagons.wraps and not 0 <= box.x <= hexagons.width - box.width:
                box = box._replace(x=0, width=hexagons.width)
        return (box.overlap(self.world) or self.world) if self.world else box

    def view(self) -> Viewport:
        """What must be read to fill the area."""
        factor = 1 << max(0, floor(1 / self.scale).bit_length() - 1)
        whole = self.world and self.world.width * self.world.height <= _SMALL
        return Viewport.covering(self.world if self.world and whole else self.visible(), factor)
