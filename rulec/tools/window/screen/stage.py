"""Drawing the world, and the marks on it."""

import pygame
from pygame import Rect

from rulec.render.pixels import Packed
from rulec.tools.window.display import surface_of
from rulec.tools.window.playing.brush import Dab, under
from rulec.tools.window.playing.sight import Viewport
from rulec.tools.window.screen import widgets as w
from rulec.tools.window.screen.camera import Camera, Point
from rulec.tools.window.screen.controls import Controls
from rulec.tools.window.screen.easel import Easel
from rulec.world.grid import Box

_GRID_FROM, _GRID_ON_SAND_FROM = 12, 24  # pixels a cell


def draw_stage(easel: Easel, controls: Controls, cell: Point | None) -> None:
    """`cell` is the one under the pointer."""
    camera, world = controls.camera, controls.world
    easel.clip_to(camera.stage)
    empty = w.rgb(controls.frame.program.states[0].colours[0])
    easel.fill(w.BACKDROP if world else empty, camera.stage)
    visible = camera.visible()
    if world:
        easel.outline(w.LINE, camera.rect_of(visible).inflate(2, 2))
        easel.clip_to(camera.rect_of(visible).clip(camera.stage))
    _cells(easel, controls, visible)
    if camera.scale >= (_GRID_ON_SAND_FROM if controls.pours else _GRID_FROM):
        _grid(easel, camera, visible, pygame.Color(empty).lerp((128, 128, 128), 0.22))
    easel.clip_to(camera.stage)
    if controls.inspected and visible.overlap(marked := Box(*controls.inspected, 1, 1)):
        _outline(easel, camera.rect_of(marked).inflate(6, 6), w.AMBER, round_=False)
    tools = controls.tools
    if sketch := tools.sketch:  # it shows in any view, which wet paint does not
        _sketch(easel, camera, sketch, visible)
    if cell and controls.holds(cell) and tools.tool != "pan":
        size = tools.brush if tools.tool in ("paint", "line", "spray", "erase") else 1
        _outline(easel, camera.rect_of(under(cell, size)).inflate(2, 2), w.TEXT, size > 3)
    easel.clip_to(None)


def _cells(easel: Easel, controls: Controls, visible: Box) -> None:
    """The frame may be of an earlier view, so it is placed by the camera as it is now."""
    view, camera = controls.frame.view, controls.camera
    shown = Viewport.covering(visible, view.factor).squares.overlap(view.squares)
    if not shown or view.factor * camera.scale > 1024:
        return
    surface, target = (
        easel.surface,
        easel.in_pixels(camera.rect_of(Viewport(shown, view.factor).cells)),
    )
    picture = surface_of(_with_wet_paint(controls)[shown.within(view.squares)]).convert(surface)
    if target.w < shown.width and picture.get_bitsize() >= 24:
        picture = pygame.transform.smoothscale(picture, target.size)
    elif target.size != picture.size:
        picture = pygame.transform.scale(picture, target.size)
    surface.blit(picture, target)


def _with_wet_paint(controls: Controls) -> Packed:
    """Strokes show at once, even while the world is in the middle of a slow generation."""
    frame, tools = controls.frame, controls.tools
    dabs = [*(dab for _, dab in tools.wet), *filter(None, [tools.sketch])]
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


def _sketch(easel: Easel, camera: Camera, dab: Dab, visible: Box) -> None:
    if dab.shape == "rectangle":
        if box := dab.corners.overlap(visible):
            _outline(easel, camera.rect_of(box).inflate(2, 2), w.TEXT, round_=False)
    elif dab.corners.overlap(visible.grown(*visible[2:])) == dab.corners:
        ends = (camera.rect_of(Box(*end, 1, 1)) for end in (dab.start, dab.end))
        pygame.draw.aalines(easel.surface, w.TEXT, False, [easel.in_pixels(e).center for e in ends])


def _grid(easel: Easel, camera: Camera, visible: Box, colour: pygame.Color) -> None:
    surface, rect = easel.surface, easel.in_pixels(camera.rect_of(visible))
    for column in range(visible.width):
        x = rect.x + -(-column * rect.w // visible.width)
        pygame.draw.line(surface, colour, (x, rect.top), (x, rect.bottom))
    for row in range(visible.height):
        y = rect.y + -(-row * rect.h // visible.height)
        pygame.draw.line(surface, colour, (rect.left, y), (rect.right, y))


def _outline(easel: Easel, rect: Rect, colour: w.Colour, round_: bool) -> None:
    """Light inside dark, so that it shows on any colour."""
    easel.outline(w.BACKDROP, rect.inflate(2, 2), round_=round_)
    easel.outline(colour, rect, round_=round_)
