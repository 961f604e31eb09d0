"""A colour animation on a terminal, two cells to a character."""

import os
import shutil
import signal
import threading
import time
from contextlib import ExitStack
from itertools import groupby, zip_longest
from typing import IO, Self

from rulec.render.outputs import Output
from rulec.render.painter import Painter
from rulec.render.pixels import Packed, enlarged
from rulec.world.grid import Box
from rulec.world.hexagons import Hexagons

# Use the alternate screen, which spares the scrollback. Hide the cursor, and do not wrap lines.
_ENTER, _LEAVE = "\x1b[?1049h\x1b[?25l\x1b[?7l", "\x1b[0m\x1b[?7h\x1b[?25h\x1b[?1049l"
_CUBE = (0, 95, 135, 175, 215, 255)  # the levels of xterm's 256 colours


class Terminal(Output):
    """As a context manager, it restores the terminal and leaves the last frame in view."""

    every_frame = True

    def __init__(self, file: IO[bytes], painter: Painter, fps: float | None) -> None:
        """Without `fps`, frames are written as fast as they come."""
        self._file, self._painter = file, painter
        self._interval, self._due = 1 / fps if fps else 0, 0.0
        self._true_colour = os.environ.get("TERM_PROGRAM") != "Apple_Terminal"
        self._lines: list[str] = []
        self._screen: os.terminal_size | None = None  # None until the alternate screen is entered
        self._undo = ExitStack()

    def __enter__(self) -> Self:
        on_main_thread = threading.current_thread() is threading.main_thread()
        if self._file.isatty() and hasattr(signal, "SIGTSTP") and on_main_thread:
            previous = signal.signal(signal.SIGTSTP, self._suspend)
            self._undo.callback(signal.signal, signal.SIGTSTP, previous)
        return self

    def __exit__(self, *_: object) -> None:
        self._undo.close()
        if self._screen:
            self._send(_LEAVE + "\r" + "".join(f"{line}\x1b[K\n" for line in self._lines))

    def _suspend(self, *_: object) -> None:
        """Handle Ctrl-Z. It bypasses the file, which the signal may have found in mid-write."""
        if self._screen:
            os.write(self._file.fileno(), _LEAVE.encode())
        os.kill(os.getpid(), signal.SIGSTOP)
        if self._screen:
            os.write(self._file.fileno(), _ENTER.encode())
            self._screen = os.terminal_size((0, 0))  # so that everything is drawn again

    def write(self, window: Box) -> None:
        screen = shutil.get_terminal_size()
        lines = self._draw(window, screen.columns, max(screen.lines - 2, 1))
        time.sleep(max(self._due - time.monotonic(), 0))
        self._due = max(self._due, time.monotonic() - self._interval / 2) + self._interval
        start = "" if self._screen else _ENTER
        if screen != self._screen or len(lines) != len(self._lines):
            start, self._lines = start + "\x1b[2J", []
        rows = enumerate(zip_longest(lines, self._lines), 1)
        changed = "".join(f"\x1b[{row}H{new}" for row, (new, old) in rows if new != old)
        self._screen, self._lines = screen, lines
        self._send(start + changed)

    def _send(self, text: str) -> None:
        self._file.write(text.encode())
        self._file.flush()

    def _draw(self, window: Box, columns: int, rows: int) -> list[str]:
        simulation = self._painter.simulation
        hexagons = Hexagons.of(simulation.outline, window[2:])
        width, height = hexagons.size(1) if hexagons else window[2:]
        factor = max(-(-width // columns), -(-height // (2 * rows)))
        scale = max(1, min(columns // width, 2 * rows // height, 4))
        pixels = self._painter.shrunk(window, factor)
        if hexagons:
            hexagons = hexagons._replace(width=pixels.shape[1], height=pixels.shape[0])
            pixels = hexagons.drawn(pixels, hexagons.whole(scale))[: 2 * rows, :columns]
        else:
            pixels = enlarged(pixels, scale)
        status = f"generation {simulation.generation:,}   seed {simulation.seed}"
        if simulation.program.edges.infinite:
            status += f"   origin {window.x},{window.y}"
        if shown := self._painter.shown:
            status += "   {} {:.6g} to {:.6g}".format(shown.name, *self._painter.ends)
        if factor > 1:
            status += f"   shrunk 1:{factor} (--size {columns}x{2 * rows} fits)"
        picture = [self._line(pixels[y : y + 2]) for y in range(0, len(pixels), 2)]
        return [*picture, "\x1b[2K" + status[:columns]]

    def _line(self, pair: Packed) -> str:
        """Two rows as half blocks, with the upper as foreground and the lower as background."""
        parts, ink, paper = [], None, None
        for (upper, *lower), run in groupby(pair.T.tolist()):
            if lower and lower[0] != paper:
                parts.append(f"\x1b[48;{self._colour(paper := lower[0])}m")
            if upper not in (paper, ink):
                parts.append(f"\x1b[38;{self._colour(ink := upper)}m")
            parts.append((" " if upper == paper else "▀") * len(list(run)))
        return "".join(parts) + "\x1b[0m"

    def _colour(self, packed: int) -> str:
        channels = packed & 255, packed >> 8 & 255, packed >> 16
        if self._true_colour:
            return "2;{};{};{}".format(*channels)
        red, green, blue = (_nearest_level(value) for value in channels)
        return f"5;{16 + 36 * red + 6 * green + blue}"


def _nearest_level(value: int) -> int:
    return min(range(len(_CUBE)), key=lambda level: abs(_CUBE[level] - value))
