"""A line on a terminal's stderr that says what a command is busy with."""

import shutil
import sys
import threading
import time
from collections.abc import Callable, Iterator
from contextlib import contextmanager, suppress
from itertools import cycle
from typing import Self

_PATIENCE = 1.0  # seconds of running before the line appears
_TICK = 0.1
_BAR = 20


class Progress:
    """Shows compiling, and what `follow` names. Does nothing unless stderr is a terminal."""

    def __init__(self) -> None:
        self._compiling = 0
        self._describe: Callable[[], str] | None = None
        self._quiet_until, self._showing = 0.0, False
        self._lock, self._done = threading.RLock(), threading.Event()
        self._thread = threading.Thread(target=self._tick, daemon=True)

    def __enter__(self) -> Self:
        if sys.stderr.isatty():
            from rulec.backends.numba import cache

            cache.on_compile.append(self._announce)
            self._thread.start()
        return self

    def __exit__(self, *_: object) -> None:
        self.stop()

    def stop(self) -> None:
        if self._thread.is_alive():
            from rulec.backends.numba import cache

            self._done.set()
            self._thread.join()
            cache.on_compile.remove(self._announce)
            self._show("")

    def follow(self, generation: Callable[[], int], last: int | None) -> None:
        """Show a run that is now starting, and ends at generation `last`."""
        first, began = generation(), time.monotonic()
        self._quiet_until = began + _PATIENCE
        self._describe = lambda: describe(generation(), first, last, time.monotonic() - began)

    @contextmanager
    def hidden(self) -> Iterator[None]:
        """Hide the line while something else writes to the terminal."""
        with self._lock:
            self._show("")
            yield
            self._quiet_until = time.monotonic() + _PATIENCE

    @contextmanager
    def _announce(self, name: str) -> Iterator[None]:
        self._compiling += 1
        try:
            yield
        finally:
            self._compiling -= 1

    def _tick(self) -> None:
        spinner = cycle("|/-\\")
        while not self._done.wait(_TICK):
            with self._lock:
                if self._compiling:
                    self._show(f"{next(spinner)} compiling (the next run will not need to)")
                elif self._describe and time.monotonic() > self._quiet_until:
                    self._show(f"{next(spinner)} {self._describe()}")
                else:
                    self._show("")

    def _show(self, text: str) -> None:
        if text or self._showing:
            self._showing = bool(text)
            with suppress(OSError):  # the terminal may be gone
                sys.stderr.write(f"\r{text[: shutil.get_terminal_size().columns - 1]}\x1b[K\r")
                sys.stderr.flush()


def describe(generation: int, first: int, last: int | None, seconds: float) -> str:
    if last is None or last <= first:
        return f"generation {generation:,}"
    done = (generation - first) / (last - first)
    bar = ("#" * int(done * _BAR)).ljust(_BAR, ".")
    text = f"[{bar}] generation {generation:,} of {last:,}"
    if done < 1e-6:
        return text
    minutes, left = divmod(round(seconds * (1 - done) / done), 60)
    return f"{text}, {minutes // 60}:{minutes % 60:02}:{left:02} left"
