"""One run of a sweep: its rows, up to the generation at which it ends."""

from collections.abc import Callable, Sequence
from math import fsum, isfinite
from typing import NamedTuple, TypeAlias

import numpy as np

from rulec import ir
from rulec.analysis.intervals import Knowledge
from rulec.analysis.proposals import proposals
from rulec.base.errors import RulecError
from rulec.session.measures import measures
from rulec.session.recording import record
from rulec.session.simulation import Simulation
from rulec.session.start import Start, squares
from rulec.session.stillness import cannot_change
from rulec.tools.sweeps.study import EXTINCT, STILL, Study, states_named
from rulec.world.grid import Quadtree

_LEAST_STRIDE = 32  # generations between looks at whether a run has ended


class Row(NamedTuple):
    generation: int
    counts: Sequence[int | float]
    measures: Sequence[int | float]


Restart: TypeAlias = Callable[[Start], Simulation]  # a simulation like the first, from a snapshot


def rows_of(study: Study, simulation: Simulation, restart: Restart) -> list[Row]:
    trial = _Trial(study, simulation, restart)
    if study.until == STILL:
        rows = trial.until_still()
    elif study.until:
        rows = trial.until_extinct(study.until.removeprefix(EXTINCT))
    else:
        rows = trial.to_the_end()
    if study.average_from is None:
        return rows
    generations, counts, measured = zip(*rows, strict=True)
    return [Row(generations[-1], _means(counts), _means(measured))]


def _means(rows: Sequence[Sequence[int | float]]) -> list[float]:
    """The mean of each column. The sums are exact, so they are the same on every machine."""
    columns = zip(*rows, strict=True)
    try:
        return [(fsum if all(map(isfinite, each)) else sum)(each) / len(rows) for each in columns]
    except OverflowError:
        raise RulecError("a count is past 10^308, which is too large to average") from None


def stays_extinct(program: ir.Program, states: ir.StateSet) -> bool:
    """Whether the states can never come back, as every rule that makes one needs one there."""
    if any(states >> state & 1 for state in (ir.EMPTY, *program.edges.states)):
        return False
    without = Knowledge(program.every_state & ~states, sees_data=True)
    return not any(
        proposal.known.outcomes(state) & states
        for rule in program.rules
        for image in rule.images
        for proposal in proposals(image, without)
        for _, state, _ in proposal.written
    )


class _Trial:
    def __init__(self, study: Study, simulation: Simulation, restart: Restart) -> None:
        self._simulation, self._restart, self._every = simulation, restart, study.every
        self._first = simulation.generation
        self._last = self._first + study.generations
        self._rows: list[Row] = []
        self._due = self._first + (study.every or 0)  # the generation of the next row
        if study.average_from is not None:
            self._every = every = study.every or 1
            self._due = self._first + -(-max(study.average_from - self._first, 0) // every) * every

    def to_the_end(self) -> list[Row]:
        self._advance(self._last)
        return self._ending_in(self._row())

    def until_extinct(self, name: str) -> list[Row]:
        program = self._simulation.program
        watched = states_named(name, (state.name for state in program.states))
        if self._first == self._last or (program.edges.infinite and ir.EMPTY in watched):
            return self.to_the_end()

        def is_gone() -> bool:
            counts = self._simulation.counts()
            return not any(counts[state] for state in watched)

        # A state that can come back may be gone for a single generation.
        for_good = stays_extinct(program, sum(1 << state for state in watched))
        while self._simulation.generation < self._last:
            earlier = self._simulation.snapshot() if for_good else None
            self._advance(self._next_look() if for_good else self._simulation.generation + 1)
            if is_gone():
                last = self._first_row(earlier, is_gone) if earlier else self._row()
                return self._ending_in(last)
        return self._ending_in(self._row())

    def until_still(self) -> list[Row]:
        """A still world stays still, so it is enough to look now and then, and search back."""
        simulation = self._simulation
        earlier, at_start = simulation.snapshot(), self._row()
        paused: Start | None = None  # the last world that was unchanged, and yet not still
        while True:
            self._advance(self._next_look())
            now, row = simulation.snapshot(), self._row()
            self._advance(now.generation + 1)
            known = paused is not None and self._same(paused, now)
            if not known and row.counts == simulation.counts() and self._equals(now):
                if cannot_change(simulation):
                    break
                paused = now
            if now.generation == self._last:
                return self._ending_in(row)
            earlier = now
        if earlier.generation == self._first and self._same(earlier, now):
            return self._ending_in(at_start)
        return self._ending_in(self._first_row(earlier, lambda: self._equals(now)))

    def _row(self) -> Row:
        simulation = self._simulation
        return Row(simulation.generation, simulation.counts(), list(measures(simulation).values()))

    def _equals(self, snapshot: Start) -> bool:
        return self._same(snapshot, self._simulation.snapshot())

    def _ending_in(self, last: Row) -> list[Row]:
        return [*(row for row in self._rows if row.generation < last.generation), last]

    def _next_look(self) -> int:
        now = self._simulation.generation
        return min(now + max(_LEAST_STRIDE, (now - self._first) // 4), self._last)

    def _advance(self, goal: int) -> None:
        """Step to `goal`, with a row at every multiple of `every` on the way."""
        simulation, every = self._simulation, self._every
        if every and self._due <= goal:
            simulation.step(self._due - simulation.generation)
            self._rows.append(self._row())
            if further := (goal - self._due) // every * every:
                times, counts, measured = record(simulation, further, every)
                columns = (each.tolist() for each in (times, counts, *measured))
                self._rows += (Row(row[0], row[1], row[2:]) for row in zip(*columns, strict=True))
            self._due += further + every
        if goal > simulation.generation:
            simulation.step(goal - simulation.generation)

    def _first_row(self, earlier: Start, has_ended: Callable[[], bool]) -> Row:
        """By bisection, the first generation after `earlier` that has ended, as this one has."""
        ended = self._row()
        while ended.generation - earlier.generation > 1:
            if self._simulation.generation != earlier.generation:
                self._rewind(earlier)
            self._simulation.step((ended.generation - earlier.generation) // 2)
            if has_ended():
                ended = self._row()
            else:
                earlier = self._simulation.snapshot()
        return ended

    def _rewind(self, to: Start) -> None:
        if self._simulation.program.edges.infinite or isinstance(to.content, Quadtree):
            self._simulation = self._restart(to)
            return
        for block in to.content:
            self._simulation.write(block)
        self._simulation.engine.generation = to.generation

    def _same(self, one: Start, other: Start) -> bool:
        """Whether two snapshots hold the same cells and values, apart from their grains."""
        first, second, program = one.content, other.content, self._simulation.program
        if (
            isinstance(first, Quadtree)
            or isinstance(second, Quadtree)
            or ([block.box for block in first] != [block.box for block in second])
        ):
            first, second = squares(first, program), squares(second, program)
        planes = range(1 + sum(quantity.kind != "grain" for quantity in program.quantities))
        return len(first) == len(second) and all(
            a.box == b.box and all(np.array_equal(a.planes[n], b.planes[n]) for n in planes)
            for a, b in zip(first, second, strict=True)
        )
