"""The threads that run the scheduler, and keeping Ctrl-C from breaking them apart."""

import ctypes
import os
import signal
import sys
import threading
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from functools import cache

MOST_THREADS = 256


def usable_cores() -> int:
    cores = len(os.sched_getaffinity(0)) if hasattr(os, "sched_getaffinity") else os.cpu_count()
    return min(cores or 1, MOST_THREADS)


@cache
def give_way_address() -> int:
    """The system's function that lets another thread run."""
    if sys.platform == "win32":
        function = ctypes.windll.kernel32.SwitchToThread
    else:
        function = ctypes.CDLL(None).sched_yield
    return ctypes.cast(function, ctypes.c_void_p).value or 0


def run_together(work: Callable[[int], object], threads: int, hire: Callable[[int], None]) -> None:
    """Call `work` with each thread's number, after telling `hire` how many the system gave.

    Threads last for one call, so a process that forks has none to lose.
    """
    if threads == 1:
        hire(1)
        work(0)
        return
    ready, helpers = threading.Event(), []

    def help_out(number: int) -> None:
        ready.wait()
        work(number)

    for number in range(1, threads):
        helper = threading.Thread(target=help_out, args=(number,), daemon=True)
        try:
            helper.start()
        except RuntimeError:
            break
        helpers.append(helper)
    hire(1 + len(helpers))
    ready.set()
    work(0)
    for helper in helpers:
        helper.join()


@contextmanager
def interrupts_deferred() -> Iterator[None]:
    """Ctrl-C takes effect when the block ends."""
    handler = signal.getsignal(signal.SIGINT)
    if threading.current_thread() is not threading.main_thread() or not callable(handler):
        yield
        return
    pressed = []
    signal.signal(signal.SIGINT, lambda _, frame: pressed.append(frame))
    try:
        yield
    finally:
        signal.signal(signal.SIGINT, handler)
    if pressed:
        handler(signal.SIGINT, pressed[0])
