"""When a pool does without some of its threads, by clocks that the test moves."""

import threading
from types import SimpleNamespace

import pytest

from rulec.engines.tiled import threads

WINDOWS, LINUX = 1 / 64, 1e-6  # seconds in a tick of a thread's clock


@pytest.mark.parametrize(
    ("tick", "elapsed", "busy", "left"),
    [
        (WINDOWS, 0.005, 0.005, 2),
        (WINDOWS, 0.030, 0.030, 2),
        (WINDOWS, 0.100, 0.040, 1),
        (LINUX, 0.005, 0.005, 2),
        (LINUX, 0.006, 0.002, 1),
    ],
)
def test_only_a_true_absence_costs_a_thread(tick, elapsed, busy, left, monkeypatch):
    own, wall = threading.local(), [0.0]

    def thread_time():
        own.time = getattr(own, "time", 0) + 1e-7
        return own.time // tick * tick

    def work(number):
        own.time += busy
        wall[0] = elapsed

    clocks = SimpleNamespace(thread_time=thread_time, perf_counter=lambda: wall[0])
    monkeypatch.setattr(threads, "time", clocks)
    monkeypatch.setattr(threads, "_thread_clock_tick", threads._thread_clock_tick.__wrapped__)
    both = threads.ThreadPool(2, long_absence=0.003)
    both.run(work, 2, hire=lambda _: None)
    assert both.available() == left
