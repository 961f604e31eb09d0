"""Keeping Ctrl-C out of work that must not be left half done."""

import signal
from types import FrameType
from typing import TYPE_CHECKING, Any

if TYPE_CHECKING:
    import signal as _signal
else:
    import _signal  # `signal` wraps each result in an enum, which takes longer than a small step

_INTERRUPTS = [
    int(getattr(signal, name))
    for name in ("SIGINT", "SIGTERM", "SIGHUP", "SIGALRM")
    if hasattr(signal, name)
]


class interrupts_deferred:
    """Ctrl-C and other signals take effect when the `with` block ends.

    A handler that raised inside it could strand a kernel's other threads, be lost in a callback,
    or leave a package half imported.
    """

    __slots__ = ("_handlers", "_received")

    def __enter__(self) -> None:
        self._handlers: dict[int, Any] = {}
        self._received: list[tuple[int, FrameType | None]] = []
        for number in _INTERRUPTS:
            if callable(_signal.getsignal(number)):
                try:
                    self._handlers[number] = _signal.signal(number, self._note)
                except ValueError:  # only the main thread may, and only it is interrupted
                    return

    def _note(self, number: int, frame: FrameType | None) -> None:
        self._received.append((number, frame))

    def __exit__(self, failure: object, *_: object) -> None:
        for number, handler in self._handlers.items():
            _signal.signal(number, handler)
        if not failure:
            for number, frame in self._received:
                self._handlers[number](number, frame)
