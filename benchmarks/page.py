"""The page that `rulec build` makes of the sandbox: how long that takes, and its size."""

import tempfile
from functools import partial
from pathlib import Path

from benchmarks.harness import Result, cost, in_turns
from benchmarks.startup import RULEC, import_numba, timed


def measure() -> list[Result]:
    with tempfile.TemporaryDirectory() as folder:
        cache, page = Path(folder, "cache"), Path(folder, "sandbox.html")
        timed(cache, *RULEC, "check", "life")  # which stores the parser's tables
        build = partial(timed, cache, *RULEC, "build", "sandbox", "-o", page)
        ours, numba = in_turns(build, partial(import_numba, cache))
        size = page.stat().st_size
    work = "`sandbox.html`, its size"
    return [
        cost("Building `sandbox.html`", ours, "`import numba`", numba, 6),
        Result(work, f"{size:,} bytes", "a fixed limit", size / 1e6, 1, " MB", at_most=True),
    ]
