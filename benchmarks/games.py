"""A game's world, far larger than its screen, through each host.

Each program in `hosts` does the same work, and prints figures. With `time`, they are the
seconds for a frame of a 640x360 world, and then four for each large world: for a frame of a box
with the same cells, an empty step, reading the states of 8x8 cells, and writing a field there. With
`visit`, it goes through a twentieth of a 16384x4096 world, and prints its status from /proc.
"""

import re
import sys
import tempfile
from collections.abc import Iterator, Sequence
from pathlib import Path

from benchmarks.harness import HERE, TRIES, PeerMissing, Result, cost, require, run

RULES, HOSTS = HERE / "rules" / "cave.rules", HERE / "hosts"


def measure() -> Iterator[Result]:
    if sys.platform != "linux":
        raise PeerMissing("it reads the peak of memory from Linux's /proc")
    node, compiler = require("node", "nodejs"), require("cc", "gcc")
    with tempfile.TemporaryDirectory() as name:
        folder = Path(name)
        for output in ("w.mjs", "libw.so"):
            run([sys.executable, "-m", "rulec", "build", RULES, "-o", folder / output])
        flags = "-O2", f"-I{folder}", f"-L{folder}", "-lw", f"-Wl,-rpath,{folder}"
        run([compiler, HOSTS / "cave.c", *flags, "-o", folder / "cave"])
        yield from rows("Python", [sys.executable, HOSTS / "cave.py", RULES])
        yield from rows("Node", [node, HOSTS / "cave.mjs", folder / "w.mjs"])
        yield from rows("C", [folder / "cave"])


def rows(host: str, command: Sequence[object]) -> Iterator[Result]:
    rounds = [map(float, run([*command, "time"])[1].split()) for _ in range(TRIES)]
    small, *figures = zip(*rounds, strict=True)
    for size, (frame, empty, read, write) in (
        ("4096x2048", figures[:4]),
        ("13056x6528", figures[4:]),
    ):
        where = f"of a {size} cave, in {host}"
        yield cost(f"A frame of a 640x360 box {where}", frame, "a 640x360 world", small, 1.3)
        yield cost(f"Reading 8x8 cells {where}", read, "a step of 0", empty, 20)
        yield cost(f"Writing a field in 8x8 cells {where}", write, "a step of 0", empty, 20)
    peak = re.search(r"VmHWM:\s*(\d+)", run([*command, "visit"])[1])
    assert peak
    work, size = f"A twentieth of a 16384x4096 cave, in {host}", int(peak[1]) * 1024 / 1e6
    yield Result(work, f"{size:.0f} MB", "", size, 300, " MB", at_most=True)
