"""The window of `sdl`, which plays a frame stream as it arrives."""

import queue
import threading
import time
import zlib
from collections import deque
from collections.abc import Iterator
from typing import Literal, TypeAlias

import numpy as np
import pygame

from rulec.base.tuning import TUNING, Tuning
from rulec.render.pixels import Packed
from rulec.tools.window.display import open_window, require_display, surface_of

Control: TypeAlias = Literal["never", "at end", "always"]  # when the keyboard turns the frames

_NEXT = (pygame.K_RIGHT, pygame.K_l, pygame.K_n)
_PREVIOUS = (pygame.K_LEFT, pygame.K_h, pygame.K_p)
_QUIT = (pygame.K_q, pygame.K_ESCAPE)
_REDRAW = (pygame.WINDOWSIZECHANGED, pygame.WINDOWEXPOSED)
_POLL_SECONDS = 0.01  # the longest wait, in seconds, between looks at the keyboard


def play(
    frames: Iterator[Packed], delay: float, width: int, control: Control, tuning: Tuning = TUNING
) -> int:
    """Show each frame for `delay` seconds. Returns the number of the last one shown."""
    require_display()
    buffer = FrameBuffer(frames, 0 if control == "never" else tuning.rewind_bytes)
    try:
        _Player(buffer, delay, width, control).run()
    finally:
        pygame.display.quit()
    if buffer.failure:
        raise buffer.failure
    return buffer.number


class FrameBuffer:
    """Reads frames on a thread, and keeps as many past ones, compressed, as fit in `room` bytes."""

    def __init__(self, frames: Iterator[Packed], room: int) -> None:
        self.frame: Packed | None = None
        self.number = 0  # of `frame`, from 1
        self.total: int | None = None  # known once the stream has ended
        self.failure: Exception | None = None  # what ended it, if not its end
        self._room = room
        self._past: deque[bytes] = deque()
        self._past_bytes = self._taken = 0
        # Short, so that a writer that is faster than the window waits, and memory stays flat.
        self._arriving: queue.Queue[Packed | Exception | None] = queue.Queue(2)
        threading.Thread(target=self._read, args=(frames,), daemon=True).start()

    def _read(self, frames: Iterator[Packed]) -> None:
        try:
            for frame in frames:
                self._arriving.put(frame)
            self._arriving.put(None)
        except Exception as error:  # raised again on the window's thread
            self._arriving.put(error)

    def forward(self, patience: float) -> bool:
        """Move to the next frame, if it is there within so many seconds."""
        if self.number < self._taken:
            self._recall(self.number + 1)
            return True
        if self.total is not None:
            return False
        try:
            arrival = self._arriving.get(timeout=patience)
        except queue.Empty:
            return False
        if arrival is None or isinstance(arrival, Exception):
            self.total, self.failure = self._taken, arrival
            return False
        self.frame = arrival
        self.number = self._taken = self._taken + 1
        if self._room:
            self._keep(arrival)
        return True

    def back(self) -> bool:
        if self.number - 1 <= self._taken - len(self._past):
            return False
        self._recall(self.number - 1)
        return True

    def _keep(self, frame: Packed) -> None:
        self._past.append(zlib.compress(frame.data, 1))
        self._past_bytes += len(self._past[-1]) + 64
        while self._past_bytes > self._room and len(self._past) > 1:
            self._past_bytes -= len(self._past.popleft()) + 64

    def _recall(self, number: int) -> None:
        assert self.frame is not None
        pixels = zlib.decompress(self._past[number - self._taken - 1])
        self.frame, self.number = np.frombuffer(pixels, np.uint32).reshape(self.frame.shape), number


class _Player:
    def __init__(self, buffer: FrameBuffer, delay: float, width: int, control: Control) -> None:
        self._buffer, self._delay, self._width, self._control = buffer, delay, width, control
        self._due = 0.0
        self._turns: list[int] = []  # key presses that wait for a frame to arrive

    @property
    def _manual(self) -> bool:
        ended = self._buffer.total is not None
        return self._control == "always" or (self._control == "at end" and ended)

    def run(self) -> None:
        buffer = self._buffer
        while not buffer.forward(_POLL_SECONDS):
            if buffer.total is not None or pygame.event.peek(pygame.QUIT):
                return
        assert buffer.frame is not None
        rows, columns = buffer.frame.shape
        tallest = max(pygame.display.get_desktop_sizes()[0][1], self._width)
        with open_window(_fitted((columns, rows), (self._width, tallest)), "sdl") as self._window:
            pygame.key.set_repeat(300, 30)
            self._play()

    def _play(self) -> None:
        buffer = self._buffer
        self._draw()
        self._due = time.monotonic() + self._delay
        while self._listen() and not buffer.failure:
            if self._manual:
                self._turn()
            elif buffer.total is not None:
                return
            elif (wait := self._due - time.monotonic()) > 0:
                time.sleep(min(wait, _POLL_SECONDS))
            elif buffer.forward(_POLL_SECONDS):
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
        buffer = self._buffer
        if not self._turns:
            time.sleep(_POLL_SECONDS)
        elif buffer.forward(_POLL_SECONDS) if self._turns[0] > 0 else buffer.back():
            del self._turns[0]
            self._draw()
        elif self._turns[-1] < 0 or self._turns[0] < 0 or buffer.total is not None:
            del self._turns[0]  # there is no such frame, or it is no longer wanted
            self._name_window()

    def _draw(self) -> None:
        window, frame = self._window.get_surface(), self._buffer.frame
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
        buffer = self._buffer
        title = f"sdl: frame {buffer.number}" + (f" of {buffer.total}" if buffer.total else "")
        self._window.title = title + " (arrows turn, q quits)" * self._manual


def _fitted(size: tuple[int, int], room: tuple[int, int]) -> tuple[int, int]:
    """The largest rectangle of that shape, give or take the rounding of a window's size."""
    width, height = max(1, round(room[1] * size[0] / size[1])), round(room[0] * size[1] / size[0])
    return (room[0], max(1, height)) if height <= room[1] and width != room[0] else (width, room[1])
