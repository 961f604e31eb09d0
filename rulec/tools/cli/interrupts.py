"""Handling Ctrl-C and `kill`, so that a command can finish a write before it stops."""

import signal
import threading
from collections.abc import Iterator
from contextlib import ExitStack, contextmanager
from typing import Self

import click

_SIGNALS = [getattr(signal, n) for n in ("SIGINT", "SIGTERM", "SIGHUP") if hasattr(signal, n)]


class Interrupts:
    """While entered, each of these signals raises KeyboardInterrupt, and sets the exit status."""

    def __init__(self) -> None:
        self.received: int | None = None  # the last signal
        self._holding = self._held = False
        self._undo = ExitStack()

    def __enter__(self) -> Self:
        if threading.current_thread() is threading.main_thread():
            for number in _SIGNALS:
                if signal.getsignal(number) not in (signal.SIG_IGN, None):  # as under nohup
                    self._undo.callback(signal.signal, number, signal.signal(number, self._handle))
        return self

    def __exit__(self, kind: object, error: BaseException | None, trace: object) -> None:
        self._undo.close()
        if isinstance(error, KeyboardInterrupt):
            raise click.exceptions.Exit(128 + (self.received or signal.SIGINT)) from None

    def _handle(self, number: int, frame: object) -> None:
        self.received = number
        if self._holding and not self._held:
            self._held = True
        else:
            raise KeyboardInterrupt

    @contextmanager
    def postponed(self) -> Iterator[None]:
        """One signal waits for the end of the block. A second does not."""
        self._holding, self._held = True, False
        try:
            yield
        finally:
            self._holding = False
        if self._held:
            raise KeyboardInterrupt
