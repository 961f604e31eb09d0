"""The reference engine."""

from collections import Counter
from collections.abc import Callable, Iterator

from rulec.analysis.watches import Mishap, mishaps_for
from rulec.base.tuning import TUNING, Tuning
from rulec.engines.canvas import blank_canvas, count_states
from rulec.engines.protocol import Engine, Nan
from rulec.engines.reference.events import EventLog, rows_of
from rulec.engines.reference.generation import Stepper, require_room
from rulec.engines.reference.runs import Run
from rulec.engines.reference.watch import watched
from rulec.ir import Program, Quantity
from rulec.world.events import Events
from rulec.world.grid import Block, Box, Cells


class ReferenceEngine(Engine):
    name, compiled = "reference", False

    def __init__(self, program: Program, seed: int, tuning: Tuning = TUNING) -> None:
        if not program.edges.infinite:
            require_room(program, Box(0, 0, *program.size))
        self.generation = 0
        self.observer: Callable[[Run], None] | None = None  # sees every run of a pass
        self._program, self._mishaps = program, mishaps_for(tuning) if program.quantities else ()
        self._held: Counter[tuple[int, Mishap]] = Counter()
        self._stepper = Stepper(program, seed)
        self._canvas = blank_canvas(program)
        self._log = EventLog(len(program.events))

    def step(self, generations: int) -> None:
        self.step_box(generations, None)

    def step_box(self, generations: int, box: Box | None) -> None:
        for _ in range(generations):
            following, held, nans = blank_canvas(self._program), self._held.copy(), []
            happened = []
            for region in self._stepper.regions(self._canvas):
                block = region
                for run in self._stepper.runs(region, self.generation, box):
                    block = run.world
                    found = watched(run.view, run.one_pass, run.proposals, self._mishaps)
                    for rule, (mishap, quantity, _), count in found if self._mishaps else ():
                        held[quantity.number, mishap] += count
                        if mishap == "nan":
                            nans.append(Nan(self.generation + 1, run.place, rule, quantity.number))
                    if self._program.events:
                        happened.append(rows_of(run))
                    if self.observer:
                        self.observer(run)
                following.write(block)
            self._canvas, self.generation = following, self.generation + 1
            if self._program.events:
                self._log.add(happened)
            self._held, self.first_nan = held, self.first_nan or min(nans, default=None)

    def emitted(self) -> list[int]:
        return self._log.last

    def events(self) -> Events:
        return self._log.events()

    def forget_events(self) -> None:
        self._log.forget()

    def held(self, quantity: Quantity) -> tuple[int, int]:
        return self._held[quantity.number, "low"], self._held[quantity.number, "high"]

    def read(self, box: Box) -> Cells:
        return self._canvas.read(box)

    def read_block(self, box: Box) -> Block:
        return self._canvas.read_block(box)

    def write(self, block: Block) -> None:
        self._canvas.write(block)

    def blocks(self) -> Iterator[Block]:
        return self._canvas.blocks()

    def counts(self) -> list[int]:
        return count_states(self.blocks(), self._program)
