"""Stopping work that takes too long, by interrupting it as Ctrl-C would."""

import _thread
import signal
import threading
from collections.abc import Iterator
from contextlib import ExitStack, contextmanager
from time import monotonic
from types import FrameType

from rulec.backends.numba import cache

_LOOK_EVERY = 0.05  # seconds


class OutOfTime(KeyboardInterrupt):
    pass


@contextmanager
def time_limit(seconds: float) -> Iterator[None]:
    """Raises OutOfTime in the block, which must run on the main thread.

    Compiling is not counted, so that the outcome does not depend on what the cache holds.
    """
    done, compiling, expired = threading.Event(), [], False
    usual = signal.getsignal(signal.SIGINT)

    @contextmanager
    def uncounted(name: str) -> Iterator[None]:
        compiling.append(name)
        try:
            yield
        finally:
            compiling.pop()

    def watch() -> None:
        nonlocal expired
        spent, then = 0.0, monotonic()
        while not done.wait(_LOOK_EVERY):
            now = monotonic()
            spent, then = spent + (0 if compiling else now - then), now
            if spent > seconds and not compiling:
                expired = True
                _thread.interrupt_main()
                done.wait(1)  # It is sent again, since Python drops what a finaliser raises.

    def interrupted(number: int, frame: FrameType | None) -> None:
        if expired and not done.is_set():
            raise OutOfTime
        if not expired and callable(usual):
            usual(number, frame)

    watcher = threading.Thread(target=watch, daemon=True)
    with ExitStack() as stack:
        stack.callback(signal.signal, signal.SIGINT, signal.signal(signal.SIGINT, interrupted))
        cache.on_compile.append(uncounted)
        stack.callback(cache.on_compile.remove, uncounted)
        watcher.start()
        stack.callback(watcher.join)
        stack.callback(done.set)  # in case the time runs out just as the block ends
        try:
            yield
        finally:
            done.set()
