"""Drawing the world, and the marks on it."""

from fractions import Fraction
from functools import lru_cache

import numpy as np
import pygame
from pygame import Rect

from rulec.render.pixels import Packed
from rulec.tools.window.display import surface_of
from rulec.tools.window.playing.brush import Dab, under
from rulec.tools.window.playing.viewport import Viewport
from rulec.tools.window.screen import widgets as w
from rulec.tools.window.screen.camera import Camera, Point
from rulec.tools.window.screen.controls import Controls
from rulec.tools.window.screen.widgets import Graphics
from rulec.world.grid import Box
from rulec.world.hexagons import OUTSIDE, Hexagons, Indices

_GRID_FROM, _GRID_ON_SAND_FROM = 12, 24  # pixels a cell


def draw_world(graphics: Graphics, controls: Controls, cell: Point | None) -> None:
    """`cell` is the one under the pointer."""
    camera, world = controls.camera, controls.world
    graphics.clip_to(camera.area)
    empty = w.rgb(controls.frame.program.states[0].colours[0])
    graphics.fill(w.BACKDROP if world else empty, camera.area)
    visible, line = camera.visible(), pygame.Color(empty).lerp((128, 128, 128), 0.22)
    is_gridded = camera.scale >= (_GRID_ON_SAND_FROM if controls.pours else _GRID_FROM)
    if world:
        graphics.outline(w.LINE, camera.shown().inflate(2, 2))
        graphics.clip_to(camera.shown())
    if camera.hexagons:
        _hexagons(graphics, controls, camera.hexagons, line if is_gridded else None)
    else:
        _cells(graphics, controls, visible)
        if is_gridded:
            _grid(graphics, camera, visible, line)
    graphics.clip_to(camera.area)
    if controls.inspected and visible.overlap(marked := Box(*controls.inspected, 1, 1)):
        _outline(graphics, camera.rect_of(marked).inflate(6, 6), w.AMBER, round_=False)
    tools = controls.tools
    if preview := tools.preview:  # an outline shows at any zoom, and queued dabs do not
        _draw_preview(graphics, camera, preview, visible)
    if cell and controls.holds(cell) and tools.tool != "pan":
        size = tools.brush if tools.tool in ("paint", "line", "spray", "erase") else 1
        rect = camera.rect_of(Box(*cell, 1, 1) if camera.hexagons else under(cell, size))
        more = round((size - 1) * camera.scale) + 2 if camera.hexagons else 2
        _outline(graphics, rect.inflate(more, more), w.TEXT, size > 3 or bool(camera.hexagons))
    graphics.clip_to(None)


def _cells(graphics: Graphics, controls: Controls, visible: Box) -> None:
    """The frame may be of an earlier view, so it is placed by the camera as it is now."""
    view, camera = controls.frame.view, controls.camera
    shown = Viewport.covering(visible, view.factor).squares.overlap(view.squares)
    if not shown or view.factor * camera.scale > 1024:
        return
    surface, cells = graphics.surface, Viewport(shown, view.factor).cells
    target = graphics.in_pixels(camera.rect_of(cells))
    picture = surface_of(_with_queued_dabs(controls)[shown.within(view.squares)]).convert(surface)
    if target.w < shown.width and picture.get_bitsize() >= 24:
        picture = pygame.transform.smoothscale(picture, target.size)
    elif target.size != picture.size:
        picture = pygame.transform.scale(picture, target.size)
    surface.blit(picture, target)


def _hexagons(
    graphics: Graphics, controls: Controls, hexagons: Hexagons, line: pygame.Color | None
) -> None:
    camera, view = controls.camera, controls.frame.view
    target = graphics.in_pixels(shown := camera.shown())
    if target.w <= 0 or target.h <= 0:
        return
    corner, pixel = camera.point_at(shown.topleft), shown.w / camera.scale / target.w
    indices = _indices(hexagons, corner, pixel, target.size, view, line is not None)
    around = w.BACKDROP if controls.world else w.rgb(hexagons.backdrop)
    extras = [int.from_bytes(bytes(each[:3]), "little") for each in (line or around, around)]
    colours = np.append(_with_queued_dabs(controls), np.array(extras, np.uint32))
    graphics.surface.blit(surface_of(colours.take(indices)), target)


@lru_cache(maxsize=1)
def _indices(
    hexagons: Hexagons,
    corner: tuple[Fraction, Fraction],
    pixel: Fraction,
    size: Point,
    view: Viewport,
    is_gridded: bool,
) -> Indices:
    """They last until the view moves. A line between cells has the index before `OUTSIDE`."""
    indices = hexagons.indices(corner, pixel, size, view.squares, view.factor)
    if is_gridded:
        inner = indices[:-1, :-1]
        inner[(inner != indices[1:, :-1]) | (inner != indices[:-1, 1:])] = OUTSIDE - 1
    return indices


def _with_queued_dabs(controls: Controls) -> Packed:
    """Strokes show at once, even while the world is in the middle of a slow generation."""
    frame, tools = controls.frame, controls.tools
    dabs = [*(dab for _, dab in tools.queued), *filter(None, [tools.preview])]
    if not dabs or frame.view.factor > 1 or frame.legend:
        return frame.colours
    colours = frame.colours.copy()
    for dab in dabs:
        if (state := tools.state_of(dab.ink)) is None:
            continue
        colour = frame.program.states[state].colours[0]
        for box, mask in dab.masks(frame.view.squares):
            colours[box.within(frame.view.squares)][mask] = colour
    return colours


def _draw_preview(graphics: Graphics, camera: Camera, dab: Dab, visible: Box) -> None:
    if dab.shape == "rectangle" and not camera.hexagons:
        if box := dab.corners.overlap(visible):
            _outline(graphics, camera.rect_of(box).inflate(2, 2), w.TEXT, round_=False)
    elif dab.corners.overlap(visible.grown(*visible[2:])) == dab.corners:
        (x, y), (to_x, to_y), is_box = dab.start, dab.end, dab.shape == "rectangle"
        cells = [(x, y), (to_x, y), (to_x, to_y), (x, to_y)] if is_box else [dab.start, dab.end]
        points = [graphics.in_pixels(camera.rect_of(Box(*cell, 1, 1))).center for cell in cells]
        pygame.draw.aalines(graphics.surface, w.TEXT, is_box, points)


def _grid(graphics: Graphics, camera: Camera, visible: Box, colour: pygame.Color) -> None:
    surface, rect = graphics.surface, graphics.in_pixels(camera.rect_of(visible))
    for column in range(visible.width):
        x = rect.x + -(-column * rect.w // visible.width)
        pygame.draw.line(surface, colour, (x, rect.top), (x, rect.bottom))
    for row in range(visible.height):
        y = rect.y + -(-row * rect.h // visible.height)
        pygame.draw.line(surface, colour, (rect.left, y), (rect.right, y))


def _outline(graphics: Graphics, rect: Rect, colour: w.Colour, round_: bool) -> None:
    """Draw a light line inside a dark one, so that it shows on any colour."""
    graphics.outline(w.BACKDROP, rect.inflate(2, 2), round_=round_)
    graphics.outline(colour, rect, round_=round_)
