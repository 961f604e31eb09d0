"""A world in motion: a program, a seed and an engine."""

import os
from collections.abc import Iterator, Sequence
from dataclasses import replace
from functools import cache, cached_property, partial
from math import prod
from typing import Self

import numpy as np

from rulec import ir
from rulec.analysis import boxes, effects
from rulec.base.errors import RulecError
from rulec.base.signals import interrupts_deferred
from rulec.base.tuning import TUNING, Effort, Tuning
from rulec.engines import quadtrees
from rulec.engines.canvas import blank_canvas, histogram
from rulec.engines.choice import make_engine
from rulec.engines.protocol import Engine
from rulec.engines.quadtrees import require_room_to_expand
from rulec.engines.reference.generation import Stepper
from rulec.engines.reference.moment import Moment
from rulec.engines.reference.runs import Run
from rulec.session.nans import FirstNan, of_line, of_rules
from rulec.session.scenes import paint
from rulec.session.sharing import Shared
from rulec.session.start import Start
from rulec.world import draws
from rulec.world.events import Events
from rulec.world.grid import Block, Box, Cells, Quadtree, Values
from rulec.world.values import repainted, stored, visible

_NEAR = 1 << 60  # every engine can hold a cell that is closer than this to (0, 0)


def _is_dense(start: ir.Scene | Start, program: ir.Program) -> bool:
    """Whether it covers so much of a finite world that every cell may as well have memory."""
    if isinstance(start, ir.Scene) or isinstance(start.content, Quadtree):
        return True
    return 2 * sum(block.cells.size for block in start.content) > prod(program.size)


class Simulation(Shared):
    """Each method sees one whole generation. To see the same one in several, hold `lock`."""

    def __init__(
        self,
        program: ir.Program,
        start: ir.Scene | Start | None = None,
        *,
        seed: int | None = None,
        engine: str = "auto",
        threads: int | None = None,
        memory: int | None = None,
        tuning: Tuning = TUNING,
    ) -> None:
        """`start` defaults to the first scene. `memory` caps HashLife's node table, in bytes."""
        start = start or program.scenes[0]
        if isinstance(start, Start):
            program = replace(program, size=start.size or program.size)
            seed = start.seed if seed is None else seed
        if seed is None:
            seed = int.from_bytes(os.urandom(4)) % 1_000_000  # short enough to retype
        if not 0 <= seed < 2**64:
            raise RulecError(f"a seed is a whole number from 0 to 2^64 - 1, not {seed}")
        self.outline, self.seed, self._is_stale = program, seed, False
        super().__init__()
        self._choices = engine, threads, memory, tuning
        self.measuring = Effort(tuning)
        self._nans: list[FirstNan] = []  # those of the scene, or of an earlier engine
        self._told_nan = False
        self._inherited: tuple[int, list[int], Events] | None = None  # from an earlier engine
        self.stepped: Box | None = None  # the box of the last step
        self._switch = None
        self._fixed: tuple[Engine, str]
        if engine == "hashlife":
            from rulec.engines.hashlife.engine import HashLifeEngine

            self._fixed = HashLifeEngine(program, memory, tuning), "it was asked for"
        elif engine == "auto" and program.edges.infinite:
            from rulec.engines.hashlife.switching import Switch

            start = self._painted(start)
            tiles = partial(make_engine, engine, program, seed, threads, tuning)
            self._switch = Switch(program, start.content, start.generation, tiles, memory)
        else:
            self._fixed = make_engine(engine, program, seed, threads, tuning)
        # The start is painted last, so that the engine can first refuse a world that is too large.
        if isinstance(start, Start) or not self._reset(start, Effort(tuning)):
            if (finite := self.engine.finite) and _is_dense(start, program):
                finite.set_box(None)
            start = self._painted(start)
            self.engine.generation = start.generation
            self._fill(start.content)

    @property
    def program(self) -> ir.Program:
        """The program, with every number worked out from the current params.

        That takes time after `set_params`. So code that needs only names and sizes reads `outline`,
        which is the same program with numbers that may be out of date.
        """
        with self.lock:
            if self._is_stale:
                self.outline, self._is_stale = ir.retuned(self.outline), False
            return self.outline

    def set_params(self, params: tuple[ir.Param, ...]) -> bool:
        """Give real params other values. Returns whether the running world took them."""
        with self.lock, interrupts_deferred():
            finite = self.engine.finite
            if not (finite and finite.set_params([float(each.value) for each in params])):
                return False
            self.outline, self._is_stale = replace(self.outline, params=params), True
            self._nans, self._told_nan = [], False
            return True

    def _reset(self, scene: ir.Scene, effort: Effort) -> bool:
        """Have the runtime paint the scene, if that repays. Returns whether it did."""
        finite, (width, height) = self.engine.finite, self.outline.size
        if not finite:
            return False
        if not scene.lines:
            return True
        # NumPy takes long over each turn and each repeat, however small the world.
        loops = any(effects.named_schedule(line.within(self.outline)) for line in scene.passes)
        repays = loops or ((scene.fills or scene.passes) and effort.repays(width * height))
        if finite.is_whole and not repays:
            return False
        is_painted, nans = finite.reset(scene)
        if nans:
            self._nans.append(of_line(self.outline, scene.lines[min(nans)], nans[min(nans)]))
        return is_painted

    def _fill(self, content: Sequence[Block] | Quadtree) -> None:
        if self.outline.quantities:
            if isinstance(content, Quadtree):
                require_room_to_expand(content)
            for block in quadtrees.expand(content) if isinstance(content, Quadtree) else content:
                self.write(block)
        elif isinstance(content, Quadtree):
            self.engine.plant(content)
        else:
            for block in content:
                self.checked(block.box)
            self.engine.fill(content)

    def become(self, other: Self) -> None:
        """Take over the other's program and cells, but keep the lock, which threads may await."""
        with self.lock:
            if other.outline.events and other.outline.events == self.outline.events:
                other._inherited = self.generation, self.emitted(), self.events()
            vars(self).update({k: v for k, v in vars(other).items() if k not in ("lock", "_mutex")})

    def _painted(self, start: ir.Scene | Start) -> Start:
        if isinstance(start, Start):
            return start
        nans = self._nans if self.outline.quantities else None
        return Start(paint(self.program, start, self.seed, nans=nans))

    @property
    def first_nan(self) -> FirstNan | None:
        if self._nans:
            return self._nans[0]
        nan = self.engine.first_nan
        return nan and of_rules(self.outline, nan)

    def untold_nan(self) -> FirstNan | None:
        """The first NaN, which is returned only once, so that it gets only one warning."""
        if self._told_nan or not (nan := self.first_nan):
            return None
        self._told_nan = True
        return nan

    def count_held(self, counts: bool) -> None:
        """Start or stop counting for `held_counts`. Counting needs a new and slower engine."""
        with self.lock:
            engine, threads, memory, tuning = self._choices
            if tuning.counts_held == counts or not visible(self.outline.quantities):
                return
            tuning, start = replace(tuning, counts_held=counts), self.snapshot()
            other = type(self)(
                self.program, start, engine=engine, threads=threads, memory=memory, tuning=tuning
            )
            other._nans, other._told_nan = [*filter(None, [self.first_nan])], self._told_nan
            with interrupts_deferred():
                self.become(other)

    def emitted(self) -> list[int]:
        """How often each event happened in the last generation."""
        with self.lock:
            if self._inherited and self._inherited[0] == self.generation:
                return self._inherited[1]
            return self.engine.emitted()

    def events(self) -> Events:
        """Those since `forget_events`."""
        with self.lock:
            if self._inherited and self._inherited[0] == self.generation:
                return self._inherited[2]
            return self.engine.events()

    def forget_events(self) -> None:
        if self.outline.events:
            with self.lock:
                self.engine.forget_events()
                if self._inherited:
                    self._inherited = *self._inherited[:2], self.engine.events()

    def held_counts(self) -> dict[str, tuple[int, int]]:
        """How often each quantity was held at its low bound, and at its high bound."""
        with self.lock:
            return {each.name: self.engine.held(each) for each in visible(self.outline.quantities)}

    @property
    def engine(self) -> Engine:
        """The engine that has the world now. Under `auto`, a step may change it."""
        return (self._switch.current if self._switch else self._fixed)[0]

    @property
    def reason(self) -> str:
        """Why that engine was chosen."""
        return (self._switch.current if self._switch else self._fixed)[1]

    @property
    def generation(self) -> int:
        return self.engine.generation

    @property
    def window(self) -> Box:
        """The whole of a finite world; on the infinite plane, what is shown by default."""
        return Box(0, 0, *self.outline.size)

    def step(self, generations: int = 1, box: Box | None = None) -> None:
        """Advance. If Ctrl-C interrupts, the world is left whole, at `generation`."""
        if generations < 0:
            raise RulecError(f"a world cannot step backwards ({generations} generations)")
        with self.lock:
            if part := self.part_to_step(box):
                self.engine.step_box(generations, part)
            else:
                (self._switch or self.engine).step(generations)
            self.stepped = box if generations else self.stepped

    def part_to_step(self, box: Box | None) -> Box | None:
        """The box, or None for the whole world. Raises RulecError if it cannot be stepped alone."""
        if not box or (not self.outline.edges.infinite and self.checked(box) == self.window):
            return None
        if self._box_error:
            raise RulecError(self._box_error)
        return box

    @cached_property
    def _box_error(self) -> str | None:
        return boxes.obstacle_to_stepping(self.outline)

    def generate(self, scene: ir.Scene, box: Box) -> None:
        """Give the box the cells and the values that it has in a new world of that scene."""
        if cause := boxes.obstacle_to_cutting(scene):
            raise RulecError(cause)
        with self.lock:
            number = [each.name for each in self.outline.scenes].index(scene.name)
            if finite := self.engine.finite:
                finite.generate(number, self.checked(box))
            else:
                program = self.program
                canvas = blank_canvas(program)
                for block in paint(program, program.scenes[number], self.seed):
                    canvas.write(block)
                self.write(canvas.read_block(self.checked(box)))

    def read(self, box: Box | None = None) -> Cells:
        """A copy of the cells of `box`, or of the window."""
        with self.lock:
            return self.engine.read(self.checked(box or self.window))

    def read_block(self, box: Box | None = None) -> Block:
        """A copy of the cells of `box` or of the window, with the values of every quantity."""
        with self.lock:
            return self.engine.read_block(self.checked(box or self.window))

    def read_values(self, quantity: ir.Quantity, box: Box | None = None) -> Values:
        """A copy of the values of one quantity."""
        with self.lock:
            box = self.checked(box or self.window)
            if finite := self.engine.finite:
                return finite.read_values(quantity.number, box)
            return self.engine.view_block(box).values[quantity.number].copy()

    def write(self, block: Block) -> None:
        """If the block has no values, a cell whose state it changes gets a new particle."""
        self.checked(block.box)
        if not block.cells.size:
            return
        with self.lock:
            if (finite := self.engine.finite) and self.outline.quantities and not block.values:
                finite.write_cells(block)
                return
            for band in block.box.bands() if self.outline.quantities else [block.box]:
                (self._switch or self.engine).write(self._completed(block.part(band)))

    def write_values(self, quantity: ir.Quantity, values: Values, box: Box | None = None) -> None:
        """Set a quantity in the box or the window. Each value becomes the nearest that fits."""
        with self.lock:
            box = self.checked(box or self.window)
            for band in box.bands() if box.width else ():
                part = values[band.within(box)] if values.ndim else np.full(band[:1:-1], values)
                if finite := self.engine.finite:
                    finite.write_quantity(quantity.number, band, part)
                else:
                    block = self.read_block(band).copy()
                    block.values[quantity.number][...] = part
                    self.write(block)

    def state_at(self, x: int, y: int) -> int:
        with self.lock:
            self._check_cell(x, y)
            return self.engine.state_at(x, y)

    def put(self, x: int, y: int, state: int) -> None:
        """Write the state of one cell, more quickly than `write` does."""
        with self.lock:
            self._check_cell(x, y)
            is_near = -_NEAR < x < _NEAR and -_NEAR < y < _NEAR  # a far cell may need HashLife
            if not is_near or (self.outline.quantities and not self.engine.finite):
                self.write(Block(x, y, np.full((1, 1), state, np.uint8)))
            elif (engine := self.engine).state_at(x, y) != state:
                engine.put(x, y, state)

    def _check_cell(self, x: int, y: int) -> None:
        width, height = self.outline.size
        if not (0 <= x < width and 0 <= y < height):
            self.checked(Box(x, y, 1, 1))

    def _completed(self, block: Block) -> Block:
        quantities = self.program.quantities
        if block.values or not quantities:
            return stored(quantities, block)
        dice = draws.Dice.of(self.seed, self.generation, draws.COLOUR_OCCASION)
        return repainted(quantities, self.engine.read_block(block.box), block.cells, dice)

    def checked(self, box: Box) -> Box:
        """The box, which has to lie within a finite world."""
        width, height = self.outline.size
        outside = min(box.x, box.y, width - box.x - box.width, height - box.y - box.height) < 0
        if outside and not self.outline.edges.infinite:
            size = "" if box[2:] == (1, 1) else f"{box.width}x{box.height} cells at "
            raise RulecError(f"{size}({box.x}, {box.y}): outside the {width}x{height} world")
        return box

    def counts(self, box: Box | None = None) -> list[int]:
        """How many cells hold each state. On the whole infinite plane the empty state counts 0."""
        with self.lock:
            if not box:
                return self.engine.counts()
            if finite := self.engine.finite:
                return finite.counts_in(self.checked(box))
            counts = np.zeros(len(self.outline.states), np.int64)
            for band in box.bands() if box.width else ():
                counts += histogram(self.read(band), len(counts))
            return counts.tolist()

    def blocks(self) -> Iterator[Block]:
        """Disjoint blocks that hold every particle. They are valid only while `lock` is held."""
        return self.engine.blocks()

    def bounds(self) -> Box | None:
        """The least box that holds every particle."""
        with self.lock:
            return self.engine.bounds()

    def quadtree(self) -> Quadtree:
        with self.lock:
            return self.engine.quadtree()

    def snapshot(self) -> Start:
        """All that another Simulation needs to carry on from here."""
        with self.lock:
            return Start(self.engine.content(), self.generation, self.outline.size, self.seed)

    def moment(self) -> Moment:
        """The world as expressions read it. It is valid until the world changes."""
        counts, emitted = cache(self.counts), self.emitted()
        return Moment(self.program, self, self.generation, counts=counts, emitted=emitted)

    def preview(self, around: Box | None = None, box: Box | None = None) -> Iterator[Run]:
        """The runs of the next generation, worked out by the reference engine, on a copy.

        On the infinite plane each island of particles has runs of its own, and `around` is made
        part of one even if it is empty. With a `box`, only that is stepped.
        """
        stepper = Stepper(self.program, self.seed)
        with self.lock:
            generation, regions = self.generation, list(stepper.regions(self, around))
        for region in regions:
            yield from stepper.runs(region, generation, box)
