"""Filling the kernel cache from another process, which has its own GIL and can be stopped."""

import os
import pickle
import subprocess
import sys
import tempfile
from contextlib import suppress
from dataclasses import replace

from rulec.api.launch import Launch
from rulec.backends.numba import cache
from rulec.base.tuning import TUNING
from rulec.blueprint.blueprint import Blueprint
from rulec.engines.choice import make_plan, tiled_engine
from rulec.engines.hashlife import limits
from rulec.engines.hashlife.base_case import base_case_units
from rulec.engines.hashlife.switching import beyond_tiles
from rulec.engines.tiled.binding import world_units
from rulec.engines.tiled.engine import target_of
from rulec.kernels import colours
from rulec.kernels.hashlife import advance, table
from rulec.kernels.runtime import counting, drawing, edits, shapes
from rulec.session.start import Start


def units_of(launch: Launch) -> list[cache.Unit]:
    """The kernels that playing it needs."""
    program, start, engine = launch.program, launch.start, launch.engine
    if engine == "reference":
        return []
    if isinstance(start, Start):
        program = replace(program, size=start.size or program.size)
        far = program.edges.infinite and beyond_tiles(start.content, start.generation)
        engine = "hashlife" if far and engine == "auto" and limits.allows(program) else engine
    modules = [colours, shapes, *((table, advance) if engine == "hashlife" else ())]
    units = [cache.module_unit(each.__name__) for each in modules]
    if engine == "hashlife":
        limits.check(program)
        return [*base_case_units(program, TUNING), *units]
    plan, _ = make_plan(engine, program)
    blueprint = Blueprint(program, plan, (target := target_of(plan, TUNING)).lanes, TUNING)
    needs = [*tiled_engine(program).needs(blueprint), counting.count]
    if program.edges.infinite:
        return [*world_units(blueprint, target, needs), *units]
    needs += [drawing.draw_box, edits.write_cells]
    return [*world_units(blueprint, target, needs, blueprint.drawing), *units]


class Precompiler:
    """Its errors are ignored, since they come up again and are reported when a kernel is used."""

    def __init__(self, units: list[cache.Unit]) -> None:
        self.units = units
        self._process: subprocess.Popen[bytes] | None = None
        with suppress(OSError), tempfile.TemporaryFile() as file:
            pickle.dump(units, file)
            file.seek(0)
            self._process = subprocess.Popen(
                [sys.executable, "-P", "-m", __name__],  # -P: never import from the user's folder
                stdin=file,
                stdout=subprocess.DEVNULL,
                stderr=subprocess.DEVNULL,
            )

    @property
    def finished(self) -> bool:
        return self._process is None or self._process.poll() is not None

    def wait(self) -> None:
        if self._process:
            self._process.wait()

    def cancel(self) -> None:
        if self._process:
            self._process.kill()
        self.wait()


if __name__ == "__main__":
    if hasattr(os, "nice"):
        os.nice(2)  # the window comes first
    cache.load(pickle.load(sys.stdin.buffer))
