"""Built worlds, under Node and as a library, against the same world in rulec on one thread."""

import ctypes
import sys
import tempfile
from collections.abc import Iterator
from hashlib import sha256
from math import prod
from pathlib import Path

from benchmarks.harness import (
    HERE,
    Result,
    in_turns,
    rates,
    require,
    require_same,
    run,
    seconds,
    speed,
)
from benchmarks.worlds import Stepping
from rulec.api.launch import Launch

GENERATIONS, SEED = 300, 1
WORLDS = {"busy-sand": HERE / "rules" / "busy-sand.rules", "sandbox": "sandbox"}
LIBRARY = {"darwin": "libw.dylib", "win32": "w.dll"}.get(sys.platform, "libw.so")


def measure() -> Iterator[Result]:
    node = require("node", "nodejs")
    for name, file in WORLDS.items():
        with tempfile.TemporaryDirectory(ignore_cleanup_errors=True) as folder:
            yield from compared(name, str(file), Path(folder), node)


def compared(name: str, file: str, folder: Path, node: str) -> Iterator[Result]:
    for output in ("w.mjs", LIBRARY):
        run([sys.executable, "-m", "rulec", "build", file, "-s", SEED, "-o", folder / output])
    launch = Launch.open(file, seed=SEED, threads=1)
    native, digests = Stepping(launch.simulation, GENERATIONS), {}
    size, library = launch.program.size, ctypes.CDLL(str(folder / LIBRARY))
    library.w_new.restype, updates = ctypes.c_void_p, prod(size) * GENERATIONS

    def under_node() -> float:
        _, printed = run([node, HERE / "built.mjs", folder / "w.mjs", GENERATIONS])
        elapsed, digests["Node"] = printed.split()
        return float(elapsed) / updates

    def as_a_library() -> float:
        world = ctypes.c_void_p(library.w_new(*size, ctypes.c_uint64(SEED)))
        elapsed = seconds(lambda: library.w_step(world, ctypes.c_int64(GENERATIONS)))
        library.w_cells(world, cells := ctypes.create_string_buffer(prod(size)))
        library.w_free(world)
        digests["the library"] = sha256(cells).hexdigest()
        return elapsed / updates

    own, scripted, linked = in_turns(native, under_node, as_a_library)
    for host, digest in digests.items():
        require_same(f"cells under {host}", sha256(native.world.read()).hexdigest(), digest)
    yield speed(f"`{name}` under Node", scripted, "rulec on 1 thread", own, 0.4, rates)
    yield speed(f"`{name}` as a library", linked, "rulec on 1 thread", own, 0.9, rates)
