"""A world, as Python programs and notebooks see it."""

from __future__ import annotations

import os
import warnings
from dataclasses import replace
from typing import TYPE_CHECKING, Any, NamedTuple

import numpy as np

from rulec import ir
from rulec.api import arguments
from rulec.api.arguments import StateNames, cell_of, mask_of, path_of, shown, states_of, whole
from rulec.api.fields import Fields, given_values
from rulec.api.launch import Launch
from rulec.api.params import Params
from rulec.api.view import View
from rulec.base.errors import RulecError
from rulec.base.memory import require_memory
from rulec.render.painter import Painter
from rulec.render.pixels import Rgb
from rulec.session import shapes
from rulec.session.measures import measures
from rulec.session.nans import FirstNan
from rulec.session.placing import place
from rulec.session.queue import Proposal, queue
from rulec.session.recording import record, table
from rulec.session.scenes import find_scene
from rulec.session.stillness import is_resting
from rulec.world.grid import Block, Box, Cells, Values

if TYPE_CHECKING:
    from rulec.api.notebook import Animation

_WHOLE = int, np.integer


class Event(NamedTuple):
    name: str
    generation: int  # that the world had reached once it had happened
    x: int
    y: int


class World:
    """Cells that a ruleset steps. Made by `Ruleset.world`.

    `world[x, y]` is the name of a cell's state, and can be assigned. Slices give and take
    arrays, indexed [y, x]. `world[mask]` is the cells that an array of booleans picks.
    """

    __slots__ = ("_known_names", "_painter", "_params", "_simulation")
    __iter__ = None  # or Python would iterate by calling world[0]

    def __init__(self, launch: Launch) -> None:
        if not isinstance(launch, Launch):
            raise RulecError("a World is made by ruleset.world()")
        self._simulation = simulation = launch.simulation()
        self._params = Params(launch, simulation)
        self._known_names = StateNames(simulation.outline)
        self._painter: Painter | None = None
        self._warn_of_nan(stacklevel=4)

    def _warn_of_nan(self, stacklevel: int = 3) -> None:
        if nan := self._simulation.untold_nan():
            warnings.warn(str(nan), RuntimeWarning, stacklevel)

    @property
    def _names(self) -> StateNames:
        """A param may change the states, and then the names are looked up afresh."""
        if self._known_names.program.states is not self._simulation.outline.states:
            self._known_names = StateNames(self._simulation.outline)
        return self._known_names

    @property
    def generation(self) -> int:
        return self._simulation.generation

    @property
    def seed(self) -> int:
        """The seed in use, which repeats this run."""
        return self._simulation.seed

    @property
    def size(self) -> tuple[int, int]:
        """(width, height); on the infinite plane, that of the window at (0, 0)."""
        return self._simulation.outline.size

    @property
    def cells(self) -> Cells:
        """The state numbers, indexed [y, x]. A read-only copy: assign to `world[x, y]` instead."""
        return self._read(self._simulation.window)

    @property
    def fields(self) -> Fields:
        """`fields["heat"]` is a read-only array, indexed [y, x]. Assign an array or a number."""
        return Fields(self._simulation, self._simulation.window)

    @property
    def params(self) -> Params:
        """`params["T"]` is a number. Assigning one keeps the cells, the generation and the seed."""
        return self._params

    @property
    def first_nan(self) -> FirstNan | None:
        """The first NaN since the params last changed: its generation, rule, quantity and place."""
        return self._simulation.first_nan

    @property
    def properties(self) -> dict[str, dict[str, float | str]]:
        """`properties["density"]["sand"]` is a number, or the name of a state."""
        program, found = self._simulation.program, {}
        names = [state.name for state in program.states]
        for name, holds_states, lookup in program.properties:
            values = (names[int(each)] if holds_states else each for each in lookup.values)
            found[name] = dict(zip(names, values, strict=True))
        return found

    @property
    def resting(self) -> bool:
        """Whether another step, of the same box as the last, could change nothing."""
        with (simulation := self._simulation).lock:
            known = simulation.engine.is_resting()
            return is_resting(simulation) if known is None else known

    def step(self, generations: int = 1, *, box: Any = None) -> None:
        """With a box, (x, y, width, height), only the cells in it take part."""
        generations = whole(generations, "the number of generations", 0)
        box = None if box is None else self._simulation.part_to_step(self._box(box))
        self._simulation.forget_events()
        self._simulation.step(generations, box)
        self._warn_of_nan()

    def _box(self, given: Any) -> Box:
        return self._simulation.checked(arguments.box_of(given))

    def view(self, box: Any) -> View:
        """The cells, fields, colours, masks and counts of one box, (x, y, width, height)."""
        return View(self, self._box(box))

    def generate(self, scene: str, box: Any) -> None:
        """Lay a scene out in one box, just as it would be there in a whole new world."""
        if not isinstance(scene, str):
            raise RulecError(f"generate takes the name of a scene, not {shown(scene)}")
        program = self._simulation.outline
        unnamed = next((each for each in program.scenes if not scene and not each.name), None)
        self._simulation.generate(unnamed or find_scene(program, scene), self._box(box))

    def place(self, cells: Any, box: Any, *, displace: Any = "*") -> None:
        """Write a sprite, and move the particles in its way to the nearest empty cells.

        Its empty cells are left out. A particle that is not in the set `displace` stays.
        """
        with (simulation := self._simulation).lock:
            box = self._box(box)
            sprite = self._filled(box, ..., cells)
            if sprite.size:
                place(simulation, Block(box.x, box.y, sprite), self._names.set(displace))

    def pieces(self, states: Any, box: Any = None) -> Values:
        """For each cell, the number of its joined part of the set, from 1, or else 0."""
        with (simulation := self._simulation).lock:
            box = simulation.window if box is None else self._box(box)
            return shapes.pieces(simulation, self._names.set(states), box)

    def events(self) -> list[Event]:
        """What the rules emitted in the last `step`, by generation, then by row and by column.

        Only the first 65,536 are listed.
        """
        with (simulation := self._simulation).lock:
            names, now = simulation.outline.events, simulation.generation
            rows = simulation.events().rows.tolist()
        return [Event(names[number], now - ago, x, y) for ago, y, x, number in rows]

    def event_counts(self) -> dict[str, int]:
        """How often each event happened in the last `step`, whether or not it is listed."""
        with (simulation := self._simulation).lock:
            return dict(zip(simulation.outline.events, simulation.events().counts, strict=True))

    def count_held(self, generations: int) -> dict[str, tuple[int, int]]:
        """Step, and give how often each quantity was held at its low end and at its high end."""
        generations = whole(generations, "the number of generations", 0)
        with (simulation := self._simulation).lock:
            simulation.count_held(True)
            simulation.forget_events()
            try:
                simulation.step(generations)
                counts = simulation.held_counts()
            finally:
                simulation.count_held(False)
        self._warn_of_nan()
        return counts

    def counts(self) -> dict[str, int]:
        """The number of cells in each state. The infinite plane has no count for the empty one."""
        with self._simulation.lock:
            program = self._simulation.outline
            counts = dict(zip(self._names.numbers, self._simulation.counts(), strict=True))
        if program.edges.infinite:
            del counts[program.states[ir.EMPTY].name]
        return counts

    def measures(self) -> dict[str, int | float]:
        """The value of each `measure` of the rules."""
        return measures(self._simulation)

    def record(self, generations: int, every: int = 1) -> dict[str, Values]:
        """Step, and give arrays with a row after every so many generations, and one at the end.

        They are `generation`, each state's count, each family's total, and each measure.
        """
        generations = whole(generations, "the number of generations", 0)
        with self._simulation.lock:
            every = whole(every, "every", 1)
            self._simulation.forget_events()
            series = record(self._simulation, generations, every)
            self._warn_of_nan()
            return table(self._simulation.outline, series)

    def copy(self, *, seed: int | None = None) -> World:
        """A world that goes on exactly as this one does or, with another seed, branches from it."""
        launch = self._resumed()
        return World(launch if seed is None else replace(launch, seed=whole(seed, "the seed", 0)))

    def rgb(self, out: Any = None) -> Rgb:
        """The colours, indexed [y, x, channel].

        They go into `out` if it is given: an array or a bytearray with three bytes a cell, or with
        four for RGBA.
        """
        return self._draw(self._simulation.window, out)

    def _draw(self, box: Box, out: Any) -> Rgb:
        pixels = None if out is None else arguments.pixels_in(out, box[2:])
        if pixels is None:
            require_memory(3 * box.width * box.height, f"a picture of {box.width}x{box.height}")
        if not box.width * box.height:
            return np.empty((box.height, box.width, 3), np.uint8) if pixels is None else pixels
        with self._simulation.lock:
            if not self._painter or self._painter.states is not self._simulation.outline.states:
                self._painter = Painter(self._simulation)
            painter = self._painter
            if pixels is None or pixels.flags.c_contiguous:
                return painter.pixels(box, pixels)
            pixels[...] = painter.pixels(box, np.empty(pixels.shape, np.uint8))
            return pixels

    def mask(self, states: Any) -> shapes.Mask:
        """Which cells hold one of a set of states, such as "solid" or "!air", indexed [y, x]."""
        with self._simulation.lock:
            return shapes.holding(self.cells, self._names.set(states))

    def paint(
        self,
        x: float,
        y: float,
        radius: float,
        state: str | int,
        *,
        only: Any = "*",
        values: Any = None,
    ) -> None:
        """Put a disc of `state` round (x, y), on the cells that hold one of the set `only`.

        `values`, such as {"vx": 2}, are given to the new particles. What lies outside the world is
        left out.
        """
        self.paint_line(x, y, x, y, radius, state, only=only, values=values)

    def paint_line(
        self,
        x: float,
        y: float,
        to_x: float,
        to_y: float,
        radius: float,
        state: str | int,
        *,
        only: Any = "*",
        values: Any = None,
    ) -> None:
        """As `paint`, at every cell from (x, y) to (to_x, to_y)."""
        ends, radius = (cell_of(x, y), cell_of(to_x, to_y)), arguments.radius_of(radius)
        with (simulation := self._simulation).lock:
            given = () if values is None else given_values(values, simulation.program)
            brush = self._names.state(state), self._names.set(only), given
            shapes.paint_line(simulation, ends, radius, *brush)

    def flood(self, x: float, y: float, state: str | int) -> None:
        """Put `state` on a cell, and on all that are joined to it through edges by its own state.

        On the infinite plane, the flood stays within the window.
        """
        cell = cell_of(x, y)
        with (simulation := self._simulation).lock:
            number, alike = self._names.state(state), 1 << simulation.state_at(*cell)
            if not simulation.window.overlap(Box(*cell, 1, 1)):
                raise RulecError(
                    "({}, {}): a flood starts within the {}x{} window".format(*cell, *self.size)
                )
            flooded = shapes.flood(simulation, cell, alike, simulation.window)
            shapes.paint(simulation, flooded, number, alike)

    def queue(self) -> list[Proposal]:
        """The changes that the next step will propose, in order. Changes nothing."""
        return queue(self._simulation)

    def save(self, path: str | os.PathLike[str]) -> None:
        """Write a `.npz`, `.rle`, `.mc`, `.cells`, `.npy` or `.tif` file, which `init=` reads."""
        from rulec.formats.saving import check_savable, save_world

        path, place = path_of(path, "save"), self._params._launch.place
        for loss in check_savable(path, self._simulation.outline, place):
            warnings.warn(loss, stacklevel=2)
        save_world(path, self._simulation, place=place)

    def animate(
        self, frames: int, *, every: int = 1, fps: float = 20, scale: int | None = None
    ) -> Animation:
        """Step `frames` times, by `every` generations, and return a GIF that notebooks play."""
        from rulec.api.notebook import animate

        self._simulation.forget_events()
        animation = animate(self._simulation, frames, every, fps, scale)
        self._warn_of_nan()
        return animation

    def __getitem__(self, position: Any) -> Any:
        if cell := _one_cell(position):
            with self._simulation.lock:
                return self._simulation.outline.states[self._simulation.state_at(*cell)].name
        if isinstance(position, np.ndarray) and position.ndim > 1:
            return self.cells[mask_of(position, self.size)]
        box, kept = self._locate(position)
        cells = self._read(box)[kept]
        return cells if cells.ndim else self._simulation.outline.states[cells].name

    def __setitem__(self, position: Any, value: Any) -> None:
        with self._simulation.lock:
            if (cell := _one_cell(position)) and isinstance(value, (str, _WHOLE)):
                self._simulation.put(*cell, self._names.state(value))
            elif isinstance(position, np.ndarray) and position.ndim > 1:
                self._assign_mask(mask_of(position, self.size), value)
            else:
                self._assign(*self._locate(position), value)

    def _assign_mask(self, mask: shapes.Mask, value: Any) -> None:
        states, before = states_of(value, self._simulation.outline), self._simulation.read()
        if states.ndim and states.shape != ((count := np.count_nonzero(mask)),):
            raise RulecError(
                f"the mask picks {count:,} cells, so it takes one state or a list of {count:,}, "
                f"not an array of shape {states.shape}"
            )
        cells = before.copy()
        cells[mask] = states
        shapes.write_changes(self._simulation, Block(0, 0, cells), cells != before)

    def _assign(self, box: Box, kept: Any, value: Any) -> None:
        with self._simulation.lock:
            if (cells := self._filled(box, kept, value)).size:
                self._simulation.write(Block(box.x, box.y, cells))

    def _filled(self, box: Box, kept: Any, value: Any) -> Cells:
        """The cells of the box, with the value in place of those that `kept` indexes."""
        states, cells = states_of(value, self._simulation.outline), self._read(box).copy()
        try:
            cells[kept] = states
        except ValueError:
            raise RulecError(
                f"an array of shape {states.shape} does not fit cells of shape "
                f"{cells[kept].shape}; positions are [x, y], and arrays are indexed [y, x]"
            ) from None
        return cells

    def _read(self, box: Box) -> Cells:
        area = box.width * box.height
        require_memory(area, f"an array of {box.width}x{box.height} cells")
        cells = self._simulation.read(box) if area else np.zeros((box.height, box.width), np.uint8)
        cells.flags.writeable = False
        return cells

    def _locate(self, position: Any) -> tuple[Box, tuple[int | slice, int | slice]]:
        """The box around the cells meant, and their index in it."""
        if not isinstance(position, tuple) or len(position) != 2:
            raise RulecError(f"a position is two numbers, as in world[x, y], not {shown(position)}")
        x, width, across = _extent(position[0], "x", self.size[0])
        y, height, down = _extent(position[1], "y", self.size[1])
        return Box(x, y, width, height), (down, across)

    def _resumed(self) -> Launch:
        with self._simulation.lock:
            return self._params._launch.resumed(self._simulation.snapshot())

    def __reduce__(self) -> tuple[type[World], tuple[Launch]]:
        return World, (self._resumed(),)

    def __deepcopy__(self, _: object) -> World:
        return self.copy()

    def __array__(self, dtype: Any = None, copy: bool | None = None) -> Values:
        if copy is False:
            raise ValueError("the cells of a world can only be had as a copy")
        return np.array(self.cells, dtype, copy=copy)

    def __repr__(self) -> str:
        program = self._simulation.outline
        extent = "infinite" if program.edges.infinite else "{}x{}".format(*self.size)
        return (
            f"<World of {program.path}: {extent}, generation {self.generation}, seed {self.seed}>"
        )

    def _repr_png_(self) -> bytes:
        from rulec.api.notebook import still

        return still(self._simulation)


def _one_cell(position: Any) -> tuple[int, int] | None:
    if isinstance(position, tuple) and len(position) == 2:
        x, y = position
        if isinstance(x, _WHOLE) and isinstance(y, _WHOLE):
            return int(x), int(y)
    return None


def _extent(index: Any, axis: str, side: int) -> tuple[int, int, int | slice]:
    """The first coordinate, the length, and the index within that length."""
    if not isinstance(index, slice):
        return whole(index, axis), 1, 0
    start = 0 if index.start is None else whole(index.start, axis)
    stop = side if index.stop is None else whole(index.stop, axis)
    step = 1 if index.step is None else whole(index.step, f"the step of {axis}", 1)
    if stop < min(start, 0):
        raise RulecError(f"{axis} = {stop}: a negative coordinate does not count from the end")
    return start, max(stop - start, 0), slice(None, None, step)
