"""The threads that run the scheduler."""

import ctypes
import os
import sys
import threading
import time
from collections.abc import Callable
from functools import cache

from rulec.base.cgroups import cgroup_limits

MOST_THREADS = 256
_FIRST_PATIENCE, _LAST_PATIENCE = 0.02, 2.0  # seconds to go on with fewer threads


def usable_cores() -> int:
    """The default number of threads, and of a sweep's workers."""
    cores = len(os.sched_getaffinity(0)) if hasattr(os, "sched_getaffinity") else os.cpu_count()
    return min(cores or 1, _cores_in_quota())


@cache
def _cores_in_quota() -> int:
    versions = (("cpu.max",), ("cpu.cfs_quota_us", "cpu.cfs_period_us"))
    quotas = (quota for files in versions for quota in cgroup_limits("cpu", *files))
    return min([MOST_THREADS, *(-(-allowed // period) for allowed, period in quotas)])


@cache
def give_way_address() -> int:
    """The system's function that lets another thread run."""
    if sys.platform == "win32":
        function = ctypes.windll.kernel32.SwitchToThread
    else:
        function = ctypes.CDLL(None).sched_yield
    return ctypes.cast(function, ctypes.c_void_p).value or 0


@cache
def _thread_clock_tick() -> float:
    """Measured, since Windows claims 100 ns and counts in steps of 15.6 ms."""
    start = time.thread_time()
    while (now := time.thread_time()) == start:
        pass
    return now - start


class ThreadPool:
    """Threads that wait for each other by spinning, which pays only while each has a core."""

    def __init__(self, size: int, long_absence: float) -> None:
        self.size, self._long_absence = size, long_absence
        self._limit, self._limited_until = size, 0.0
        self._patience = _FIRST_PATIENCE

    def available(self) -> int:
        """Fewer than all for a while after other work has crowded them off their cores."""
        return self._limit if time.perf_counter() < self._limited_until else self.size

    def run(
        self, work: Callable[[int], object], threads: int, hire: Callable[[int], object]
    ) -> None:
        """Call `work` with each thread's number, after telling `hire` how many the system gave.

        Threads last for one call, so a process that forks has none to lose.
        """
        if threads == 1:
            hire(1)
            work(0)
            return
        ready, helpers, busy = threading.Event(), [], []

        def take_part(number: int) -> None:
            ready.wait()
            started = time.thread_time()
            work(number)
            busy.append(time.thread_time() - started)

        for number in range(1, threads):
            helper = threading.Thread(target=take_part, args=(number,), daemon=True)
            try:
                helper.start()
            except RuntimeError:
                break
            helpers.append(helper)
        hire(1 + len(helpers))
        started = time.perf_counter()
        ready.set()
        take_part(0)
        for helper in helpers:
            helper.join()
        self._judge(busy, time.perf_counter() - started)

    def _judge(self, busy: list[float], elapsed: float) -> None:
        absence = elapsed - min(busy) - _thread_clock_tick()  # the least that the clock proves
        if absence > max(elapsed / 3, self._long_absence):
            self._limit = max(len(busy) // 2, 1)
            self._limited_until = time.perf_counter() + self._patience
            self._patience = min(2 * self._patience, _LAST_PATIENCE)
        elif elapsed > self._long_absence:
            self._patience = _FIRST_PATIENCE
