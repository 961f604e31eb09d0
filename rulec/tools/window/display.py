"""Opening a window, or saying that there is nowhere to open one."""

import os
import sys
from collections.abc import Iterator
from contextlib import contextmanager

import numpy as np
import pygame

from rulec.base.errors import RulecError
from rulec.render.pixels import Packed

_UNSEEN = ("dummy", "offscreen", "evdev")  # SDL falls back on these, and nobody sees the window
_SESSION = ("DISPLAY", "WAYLAND_DISPLAY", "XDG_RUNTIME_DIR", "SDL_VIDEODRIVER")
_INSTEAD = (
    "`rulec run FILE` with no pipe animates in this terminal, "
    "and `rulec run FILE -o out.gif` writes an animation"
)


def require_display(instead: str = _INSTEAD) -> None:
    """Start SDL's video. An unseen driver will do only if SDL_VIDEODRIVER asks for it."""
    if sys.platform == "linux" and not any(map(os.environ.get, _SESSION)):
        # Asked anyway, Wayland's library would print a complaint of its own.
        raise RulecError(f"there is no display for a window; {instead}")
    os.environ.setdefault("SDL_WINDOWS_DPI_SCALING", "1")  # or Windows stretches and blurs
    try:
        pygame.display.init()
    except pygame.error as error:
        raise RulecError(f"there is no display for a window ({error}); {instead}") from None
    if pygame.display.get_driver() in _UNSEEN and not os.environ.get("SDL_VIDEODRIVER"):
        pygame.display.quit()
        raise RulecError(f"there is no display for a window; {instead}")


@contextmanager
def open_window(size: tuple[int, int], title: str) -> Iterator[pygame.Window]:
    """Its size and the mouse are in points. On a HiDPI screen its surface has more pixels."""
    try:
        window = pygame.Window(title, size, resizable=True, allow_high_dpi=True)
        window.get_surface()
    except pygame.error as error:
        raise RulecError(f"cannot open a {size[0]}x{size[1]} window: {error}") from None
    try:
        yield window
    finally:
        window.destroy()


def surface_of(packed: Packed) -> pygame.Surface:
    """A pixel for each cell."""
    pixels = np.ascontiguousarray(packed, "<u4")
    return pygame.image.frombuffer(pixels.data, (pixels.shape[1], pixels.shape[0]), "RGBX")
