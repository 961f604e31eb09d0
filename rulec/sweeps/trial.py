"""One run of a sweep: its rows, up to the generation at which it ends."""

from collections.abc import Callable, Iterator
from typing import NamedTuple

import numpy as np

from rulec.engines import quadtrees
from rulec.engines.canvas import InfiniteCanvas
from rulec.engines.hashlife.expansion import require_room_to_expand
from rulec.grid import Block, Quadtree
from rulec.runtime.simulation import Simulation
from rulec.runtime.start import Start
from rulec.sweeps.stillness import cannot_change
from rulec.sweeps.study import EXTINCT, STILL, Study, states_named

_LEAST_STRIDE = 32  # generations between looks at whether a world is still


class Row(NamedTuple):
    generation: int
    counts: list[int]


def rows_of(
    study: Study, simulation: Simulation, restart: Callable[[Start], Simulation]
) -> list[Row]:
    """`restart` makes a simulation like this one from a snapshot."""
    trial = _Trial(study, simulation)
    if study.until == STILL:
        return trial.until_still(restart)
    if study.until:
        return trial.until_extinct(study.until.removeprefix(EXTINCT))
    trial.advance(trial.last)
    return trial.ended_at(trial.last, simulation.counts())


class _Trial:
    def __init__(self, study: Study, simulation: Simulation) -> None:
        self._simulation, self._every = simulation, study.every
        self._first = simulation.generation
        self.last = self._first + study.generations
        self._rows: list[Row] = []

    def advance(self, goal: int) -> None:
        """Step to `goal`, with a row at every multiple of `every` on the way."""
        simulation, every = self._simulation, self._every
        if every:
            due = self._first + (len(self._rows) + 1) * every
            for generation in range(due, goal + 1, every):
                simulation.step(generation - simulation.generation)
                self._rows.append(Row(generation, simulation.counts()))
        if goal > simulation.generation:
            simulation.step(goal - simulation.generation)

    def ended_at(self, generation: int, counts: list[int]) -> list[Row]:
        return [
            *(row for row in self._rows if row.generation < generation),
            Row(generation, counts),
        ]

    def until_extinct(self, name: str) -> list[Row]:
        """Looks at every generation, because a state can be gone for just one."""
        simulation, program = self._simulation, self._simulation.program
        watched = states_named(name, (state.name for state in program.states))
        endless = program.edges.infinite and 0 in watched
        while simulation.generation < self.last:
            self.advance(self.last if endless else simulation.generation + 1)
            counts = simulation.counts()
            if not any(counts[state] for state in watched):
                break
        return self.ended_at(simulation.generation, simulation.counts())

    def until_still(self, restart: Callable[[Start], Simulation]) -> list[Row]:
        """A still world stays still, so it is enough to look now and then, and search back."""
        simulation = self._simulation
        earlier = restless = simulation.snapshot()
        paused: Start | None = None  # the last world that was unchanged, and yet not still
        while True:
            stride = max(_LEAST_STRIDE, (simulation.generation - self._first) // 4)
            self.advance(min(simulation.generation + stride, self.last))
            now = simulation.snapshot()
            counts = simulation.counts()
            self.advance(now.generation + 1)
            known = paused is not None and _same(paused, now)
            if not known and counts == simulation.counts() and _same(now, simulation.snapshot()):
                if cannot_change(simulation):
                    break
                paused = now
            if now.generation == self.last:
                return self.ended_at(self.last, counts)
            restless = now
        if restless is earlier and _same(earlier, now):
            return self.ended_at(self._first, counts)
        return self.ended_at(self._last_change(restless, now, restart), counts)

    def _last_change(
        self, restless: Start, still: Start, restart: Callable[[Start], Simulation]
    ) -> int:
        """By bisection, the first generation that equals `still`."""
        simulation, known = self._simulation, still.generation
        while known - restless.generation > 1:
            if simulation.generation != restless.generation:
                simulation = _rewound(simulation, restless, restart)
            simulation.step((known - restless.generation) // 2)
            middle = simulation.snapshot()
            if _same(middle, still):
                known = middle.generation
            else:
                restless = middle
        return known


def _rewound(
    simulation: Simulation, to: Start, restart: Callable[[Start], Simulation]
) -> Simulation:
    if simulation.program.edges.infinite or isinstance(to.content, Quadtree):
        return restart(to)
    for block in to.content:
        simulation.write(block)
    simulation.engine.generation = to.generation
    return simulation


def _same(one: Start, other: Start) -> bool:
    """Whether two snapshots of one run hold the same cells."""
    first, second = one.content, other.content
    if (
        isinstance(first, Quadtree)
        or isinstance(second, Quadtree)
        or ([block.box for block in first] != [block.box for block in second])
    ):
        first, second = list(squares(one)), list(squares(other))
    return len(first) == len(second) and all(
        a.box == b.box and np.array_equal(a.cells, b.cells)
        for a, b in zip(first, second, strict=True)
    )


def squares(start: Start) -> Iterator[Block]:
    """The particles, cut and ordered in one way whatever blocks or tree held them."""
    canvas, content = InfiniteCanvas(), start.content
    if isinstance(content, Quadtree):
        require_room_to_expand(content)
    for block in quadtrees.expand(content) if isinstance(content, Quadtree) else content:
        canvas.write(block)
    return iter(sorted(canvas.blocks(), key=lambda block: (block.y, block.x)))
