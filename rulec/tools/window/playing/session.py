"""The world being played with, and all that can be done to it. Nothing here knows of windows.

An operation that raises RulecError leaves the world and its rules as they were.
"""

from collections.abc import Callable, Mapping
from dataclasses import replace
from pathlib import Path
from typing import Literal, Protocol, TypeAlias, TypeVar

import numpy as np

from rulec import ir
from rulec.api.launch import Define, Launch, checked
from rulec.backends.numba import cache
from rulec.base.errors import RulecError
from rulec.engines import quadtrees
from rulec.engines.canvas import bounding_box
from rulec.engines.hashlife import limits
from rulec.formats.patterns import read_pattern
from rulec.formats.starts import start_from
from rulec.front.diagnostics.text import render
from rulec.front.pipeline import misfits, run_warnings
from rulec.front.used_files import UsedFiles
from rulec.session.start import Start
from rulec.tools.window.playing import brush, reloading
from rulec.tools.window.playing.brush import Dab, Ink
from rulec.tools.window.playing.compiling import Precompiler, units_of
from rulec.tools.window.playing.history import History, Snapshot
from rulec.world.grid import Box, Quadtree

_T = TypeVar("_T")
Tone: TypeAlias = Literal["news", "warning", "error"]

# While the first kernels compile, the reference engine steps a world of up to so many cells times
# runs of a pass, in some tenths of a second. A larger one it only holds, up to the second limit.
_STEPPED_MEANWHILE, _HELD_MEANWHILE = 600_000, 1 << 22
_MOST_PLACED = 1 << 24  # particles


class Offload(Protocol):
    def __call__(self, work: Callable[[], _T]) -> _T: ...


class Session:
    def __init__(self, launch: Launch, say: Callable[[Tone, str], None], offload: Offload) -> None:
        """`offload` works something out while the world goes on, and so may step it."""
        self.history = History()
        self.errors = ""  # these and the warnings are about the file as it was last saved
        self.warnings = render(run_warnings(launch.program), colour=False)
        self.changes = 0  # how often anything but stepping has changed the world
        self.compilation: Precompiler | None = None
        self.coming: Launch | None = None  # what is being compiled, while the old rules run
        self.used = launch.used  # as last read, even if that gave errors
        self._say, self._offload = say, offload
        self._redrawn = -1  # `changes`, when a param last started the scene again
        self._adopt(launch, None)

    @property
    def program(self) -> ir.Program:
        return self.simulation.program

    @property
    def wanted(self) -> Launch:
        """What the next change of the rules starts from."""
        return self.coming or self.launch

    @property
    def _awaits_kernels(self) -> bool:
        """Whether the reference engine has the world, for want of kernels."""
        return bool(self.compilation) and not self.coming

    @property
    def can_step(self) -> bool:
        """False while a generation without kernels would be slow enough to delay them."""
        if not self._awaits_kernels:
            return True
        cells = sum(block.cells.size for block in self.simulation.blocks())
        return cells * len(self.program.runs) <= _STEPPED_MEANWHILE

    @property
    def can_leap(self) -> bool:
        """Whether HashLife would take a huge step, which it must be given whole."""
        wanted = not self._awaits_kernels and self.launch.engine in ("auto", "hashlife")
        return wanted and limits.allows(self.program)

    def _adopt(self, launch: Launch, start: Start | None) -> None:
        """Go on under `launch`, from `start` or else from its own beginning."""
        begun = launch.resumed(start) if start else launch
        units = units_of(begun)
        # Under rules that are about to go, the rare lack of a kernel is simply waited for.
        if self.coming or self._is_compiled(units):
            simulation = begun.simulation()
            if self._awaits_kernels:
                self.stop_compiling()
        elif _extent(begun) <= _HELD_MEANWHILE:
            simulation = replace(begun, engine="reference").simulation()
            self._compile(units)
        else:
            self._compile(units).wait()
            self.stop_compiling()
            simulation = begun.simulation()
        self.launch, self.simulation = launch, simulation
        self.changes += 1

    def _is_compiled(self, units: list[cache.Unit]) -> bool:
        """True too if the helper failed to fill the cache, since loading then compiles them."""
        done = self.compilation and self.compilation.finished and self.compilation.units == units
        return done or cache.holds(units)

    def _compile(self, units: list[cache.Unit]) -> Precompiler:
        # A slider that is dragged must not start the same compilation again and again.
        if not self.compilation or self.compilation.units != units:
            self.stop_compiling()
            self.compilation = Precompiler(units)
        return self.compilation

    def take_up_kernels(self) -> None:
        """Hand the world over to the kernels that were being compiled, if they are ready."""
        if not self.compilation or not self.compilation.finished:
            return
        try:
            self._change_rules(self.wanted)
        except RulecError:
            self.coming = None
            self.stop_compiling()
            raise

    def stop_compiling(self) -> None:
        if compilation := self.compilation:
            self.compilation = None
            compilation.cancel()

    def _change_rules(self, launch: Launch) -> None:
        """Put the same world under other rules: at once, or as soon as they are compiled."""
        self._offload(lambda: units_of(launch.resumed(Start([]))))  # fills the caches
        snapshot, program, before = Snapshot.of(self.simulation), launch.program, self.launch
        if program.size == before.program.size:
            program = replace(program, size=self.program.size)  # which a pattern may have set
        start = snapshot.carried_to(program)
        if not self._awaits_kernels:
            begun = launch.resumed(start)
            if not self._is_compiled(units := units_of(begun)):
                self._compile(units)
                self.coming = launch
                return
            self.launch, self.simulation, self.coming = launch, begun.simulation(), None
            self.stop_compiling()
            self.changes += 1
        else:
            self._adopt(launch, start)
        lost = snapshot.missing_from(program)
        if lost or (program.size, program.edges) != (snapshot.program.size, snapshot.program.edges):
            self.history.remember(snapshot)
        if (launch.source, launch.used) != (before.source, before.used):
            self._announce_reload(before, lost)

    def _announce_reload(self, before: Launch, lost: list[str]) -> None:
        news = f"Reloaded {Path(before.path).name}"
        if lost:
            self._say("warning", f"{news}. Now gone from the world: {', '.join(lost)}")
        elif reloading.scene_text(before) != reloading.scene_text(self.launch):
            self._say("news", f"{news}. Press R to see the changed scene")
        else:
            self._say("news", news)

    def reload(self, source: bytes) -> None:
        used = UsedFiles()
        try:
            self._change_rules(self._offload(lambda: reloading.edited(self.wanted, source, used)))
        except RulecError as error:
            self.errors = str(error)
            return
        finally:
            self.used = used
        found = *checked(source, self.launch.path, used).diagnostics, *misfits(self.wanted.program)
        self.errors, self.warnings = "", render(found, colour=False)

    def set_params(self, values: Mapping[str, Define]) -> None:
        """A param that only the scene uses would seem to do nothing, so it starts that again."""
        launch = replace(self.wanted, defines={**self.wanted.defines, **values})
        if self._offload(lambda: launch.program).params == self.wanted.program.params:
            return
        same_rules = not self.coming and launch.program.passes == self.program.passes
        if same_rules and reloading.scene_of(launch) != reloading.scene_of(self.launch):
            sliding_on = self._redrawn == self.changes  # one undo takes back the whole drag
            self._restart(replace(launch, seed=self.simulation.seed), remember=not sliding_on)
            self._redrawn = self.changes
        else:
            self._change_rules(launch)

    def set_conflicts(self, policy: ir.Policy) -> None:
        self._change_rules(replace(self.wanted, conflicts=policy))
        for warning in self.wanted.warnings:
            self._say("warning", warning.message)

    def reset(self, new_seed: bool = False) -> None:
        launch = replace(self.launch, seed=self.simulation.seed)
        if new_seed:
            launch = replace(launch, seed=int(np.random.default_rng().integers(1_000_000)))
        self._restart(launch)

    def open_scene(self, name: str | None) -> None:
        """Start from a scene, or with None from the pattern that the session began with."""
        self._restart(replace(self.launch, scene=name, seed=self.simulation.seed))

    def clear(self) -> None:
        self._restart(self.launch, Start([], 0, self.program.size, self.simulation.seed))

    def _restart(self, launch: Launch, start: Start | None = None, remember: bool = True) -> None:
        snapshot = Snapshot.of(self.simulation)
        self._adopt(launch, start)
        if self.coming:
            self.coming = reloading.with_scene(self.coming, launch.scene)
        if remember:
            self.history.remember(snapshot)

    def remember(self) -> None:
        """Make this the world that the next undo goes back to."""
        self.history.remember(Snapshot.of(self.simulation))

    def undo(self) -> None:
        self._travel(self.history.past, self.history.undone)

    def redo(self) -> None:
        self._travel(self.history.undone, self.history.past)

    def _travel(self, towards: list[Snapshot], away: list[Snapshot]) -> None:
        if towards:
            now = Snapshot.of(self.simulation)
            self._adopt(self.launch, towards[-1].carried_to(self.program))
            towards.pop()
            away.append(now)

    def paint(self, dab: Dab) -> None:
        world = None if self.program.edges.infinite else self.simulation.window
        brush.apply(self.simulation, dab.ink, dab.masks(world))
        self.changes += 1

    def fill(self, cell: tuple[int, int], box: Box, ink: Ink) -> None:
        """Flood from the cell, going no farther than the box."""
        world = box if self.program.edges.infinite else self.simulation.window
        if inside := box.overlap(world):
            brush.apply(self.simulation, ink, brush.flooded(self.simulation, cell, inside))
            self.changes += 1

    def place(self, path: str, middle: tuple[int, int]) -> None:
        """Add a pattern's particles to the world. A saved world of this size replaces it."""
        program = self.program
        pattern = read_pattern(path, program)
        start = start_from(pattern, program, size_given=True)
        if pattern.saved and pattern.saved.size == program.size and not program.edges.infinite:
            self._restart(self.launch, start)
            return self._say("news", f"Loaded {Path(path).name}")
        content = start.content
        if isinstance(content, Quadtree):
            if sum(quadtrees.populations(content)) > _MOST_PLACED:
                raise RulecError(f"{path}: too many cells to place; open it with `rulec play`")
            content = list(quadtrees.expand(content))
        blocks = [live for block in content if (live := block.trimmed())]
        if not (box := bounding_box(blocks)):
            raise RulecError(f"{path}: this pattern has no cells to place")
        x, y = middle[0] - box.width // 2, middle[1] - box.height // 2
        if not program.edges.infinite:
            x = max(0, min(x, program.size[0] - box.width))
            y = max(0, min(y, program.size[1] - box.height))
        self.remember()
        for block in blocks:
            moved = block._replace(x=block.x - box.x + x, y=block.y - box.y + y)
            brush.put(self.simulation, moved, block.cells != ir.EMPTY)
        self.changes += 1
        return self._say("news", f"Placed {Path(path).name}")


def _extent(launch: Launch) -> int:
    """About how many cells the reference engine would have to store."""
    source = launch.cells or (launch.pattern if launch.scene is None else None)
    content = source.content if source else []
    if isinstance(content, Quadtree):
        held = 16 * sum(quadtrees.populations(content))
    else:
        held = sum(block.cells.size for block in content)
    return max(held, launch.program.size[0] * launch.program.size[1])
