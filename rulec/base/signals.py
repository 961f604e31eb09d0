"""Keeping Ctrl-C out of work that must not be left half done."""

import signal
import threading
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


_waiting: list["interrupts_deferred"] = []  # the blocks that have received a signal


def is_interrupted() -> bool:
    """Run the handlers of deferred signals, for work that can be given up part of the way.

    The result is whether one has raised an exception, which the end of its block raises again.
    """
    if threading.current_thread() is not threading.main_thread():
        return False
    for block in _waiting:
        try:
            block.deliver()
        except BaseException as raised:
            block.raised = raised
    return any(block.raised for block in _waiting)


class interrupts_deferred:
    """Ctrl-C and other signals take effect when the `with` block ends.

    A handler that raised inside it could strand a kernel's other threads, be lost in a callback,
    or leave a package half imported.
    """

    __slots__ = ("_handlers", "_received", "raised")

    def __enter__(self) -> None:
        self._handlers: dict[int, Any] = {}
        self._received: list[tuple[int, FrameType | None]] = []
        self.raised: BaseException | None = None
        for number in _INTERRUPTS:
            if callable(_signal.getsignal(number)):
                try:
                    self._handlers[number] = _signal.signal(number, self._note)
                except ValueError:  # only the main thread may, and only it is interrupted
                    return

    def _note(self, number: int, frame: FrameType | None) -> None:
        self._received.append((number, frame))
        if self not in _waiting:
            _waiting.append(self)

    def deliver(self) -> None:
        while self._received:
            number, frame = self._received.pop(0)
            self._handlers[number](number, frame)

    def __exit__(self, failure: object, *_: object) -> None:
        for number, handler in self._handlers.items():
            _signal.signal(number, handler)
        if self in _waiting:
            _waiting.remove(self)
            if self.raised and not failure:
                raise self.raised
            if not failure:
                self.deliver()
