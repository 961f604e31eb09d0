"""The window of `sdl`, which plays a frame stream as it arrives."""

import time
from collections.abc import Iterator
from typing import Literal, TypeAlias

import pygame

from rulec.base.tuning import TUNING, Tuning
from rulec.render.pixels import Packed
from rulec.tools.window.display import open_window, require_display, surface_of
from rulec.tools.window.stream_reel import Reel

Control: TypeAlias = Literal["never", "at end", "always"]  # when the keyboard turns the frames

_NEXT = (pygame.K_RIGHT, pygame.K_l, pygame.K_n)
_PREVIOUS = (pygame.K_LEFT, pygame.K_h, pygame.K_p)
_QUIT = (pygame.K_q, pygame.K_ESCAPE)
_REDRAW = (pygame.WINDOWSIZECHANGED, pygame.WINDOWEXPOSED)
_BREATH = 0.01  # the longest wait, in seconds, between looks at the keyboard


def play(
    frames: Iterator[Packed], delay: float, width: int, control: Control, tuning: Tuning = TUNING
) -> int:
    """Show each frame for `delay` seconds. Gives the number of the last one shown."""
    require_display()
    reel = Reel(frames, 0 if control == "never" else tuning.rewind_bytes)
    try:
        _Player(reel, delay, width, control).run()
    finally:
        pygame.display.quit()
    if reel.failure:
        raise reel.failure
    return reel.number


class _Player:
    def __init__(self, reel: Reel, delay: float, width: int, control: Control) -> None:
        self._reel, self._delay, self._width, self._control = reel, delay, width, control
        self._due = 0.0
        self._turns: list[int] = []  # key presses that wait for a frame to arrive

    @property
    def _manual(self) -> bool:
        ended = self._reel.total is not None
        return self._control == "always" or (self._control == "at end" and ended)

    def run(self) -> None:
        reel = self._reel
        while not reel.forward(_BREATH):
            if reel.total is not None or pygame.event.peek(pygame.QUIT):
                return
        assert reel.frame is not None
        rows, columns = reel.frame.shape
        tallest = max(pygame.display.get_desktop_sizes()[0][1], self._width)
        with open_window(_fitted((columns, rows), (self._width, tallest)), "sdl") as self._window:
            pygame.key.set_repeat(300, 30)
            self._play()

    def _play(self) -> None:
        reel = self._reel
        self._draw()
        self._due = time.monotonic() + self._delay
        while self._listen() and not reel.failure:
            if self._manual:
                self._turn()
            elif reel.total is not None:
                return
            elif (wait := self._due - time.monotonic()) > 0:
                time.sleep(min(wait, _BREATH))
            elif reel.forward(_BREATH):
                self._due = max(self._due, time.monotonic() - self._delay / 2) + self._delay
                self._draw()
            elif self._manual:
                self._name_window()

    def _listen(self) -> bool:
        """False when it is time to quit."""
        for event in pygame.event.get():
            key = event.key if event.type == pygame.KEYDOWN else None
            if event.type == pygame.QUIT or key in _QUIT:
                return False
            if event.type in _REDRAW:
                self._draw()
            elif self._manual and key in _NEXT + _PREVIOUS:
                self._turns.append(1 if key in _NEXT else -1)
                self._turn()
        return True

    def _turn(self) -> None:
        reel = self._reel
        if not self._turns:
            time.sleep(_BREATH)
        elif reel.forward(_BREATH) if self._turns[0] > 0 else reel.back():
            del self._turns[0]
            self._draw()
        elif self._turns[-1] < 0 or self._turns[0] < 0 or reel.total is not None:
            del self._turns[0]  # there is no such frame, or it is no longer wanted
            self._name_window()

    def _draw(self) -> None:
        window, frame = self._window.get_surface(), self._reel.frame
        assert frame is not None
        cells = surface_of(frame)
        size = _fitted(cells.size, window.size)
        # Blending keeps a lone cell visible when there are more cells than pixels.
        resize = pygame.transform.scale if size >= cells.size else pygame.transform.smoothscale
        picture = resize(cells, size)
        window.fill("black")
        window.blit(picture, picture.get_rect(center=window.get_rect().center))
        self._name_window()
        self._window.flip()

    def _name_window(self) -> None:
        reel = self._reel
        title = f"sdl: frame {reel.number}" + (f" of {reel.total}" if reel.total else "")
        self._window.title = title + " (arrows turn, q quits)" * self._manual


def _fitted(size: tuple[int, int], room: tuple[int, int]) -> tuple[int, int]:
    """The largest rectangle of that shape, give or take the rounding of a window's size."""
    width, height = max(1, round(room[1] * size[0] / size[1])), round(room[0] * size[1] / size[0])
    return (room[0], max(1, height)) if height <= room[1] and width != room[0] else (width, room[1])
