"""Stepping a world, and noting its counts and measures on the way."""

from typing import NamedTuple

import numpy as np

from rulec import ir
from rulec.base.memory import require_memory
from rulec.session.measures import measures, plain_column, step_and_tally
from rulec.session.simulation import Simulation
from rulec.world.grid import Values


class Series(NamedTuple):
    """Each array has a row for each generation that was noted."""

    generations: Values
    counts: Values  # with a column for each state
    measures: list[Values]

    def rows(self, kept: slice) -> "Series":
        measured = [column[kept].copy() for column in self.measures]
        return Series(self.generations[kept].copy(), self.counts[kept].copy(), measured)


def record(simulation: Simulation, generations: int, every: int) -> Series:
    """Step, and note a row after every so many generations, and one at the end."""
    rows, rest = divmod(generations, every)
    with simulation.lock:
        columns = 1 + len(simulation.program.states) + len(simulation.program.measures)
        require_memory(24 * rows * columns, f"a record of {rows:,} rows")
        parts = []
        if rows:
            parts.append(_by_engine(simulation, rows, every) or _by_steps(simulation, rows, every))
        if rest or not rows:
            parts.append(_by_steps(simulation, 1, rest))
    return joined(parts)


def joined(parts: list[Series]) -> Series:
    times, counts, measured = zip(*parts, strict=True)
    columns = [np.concatenate(pieces) for pieces in zip(*measured, strict=True)]
    return Series(np.concatenate(times), np.concatenate(counts), columns)


def _by_steps(simulation: Simulation, rows: int, every: int) -> Series:
    noted = []
    for _ in range(rows):
        simulation.step(every)
        noted.append((simulation.generation, simulation.counts(), *measures(simulation).values()))
    times, counts, *measured = zip(*noted, strict=True)
    return Series(_wholes(times), _wholes(counts), [np.array(column) for column in measured])


def _wholes(numbers: object) -> Values:
    """An array of whole numbers. Past 64 bits, which HashLife reaches, it holds Python's own."""
    try:
        return np.array(numbers, np.int64)
    except OverflowError:
        return np.array(numbers, object)


def _by_engine(simulation: Simulation, rows: int, every: int) -> Series | None:
    """The engine gives the totals, and the measures are worked out from them for all rows."""
    program, first = simulation.program, simulation.generation
    if not (found := step_and_tally(simulation, rows, every)):
        return None
    (tallies, view), times = found, first + every * np.arange(1, rows + 1)
    values = (np.broadcast_to(view.value(each.value), (1, rows))[0] for each in program.measures)
    return Series(times, tallies.counts, [plain_column(column) for column in values])


def table(program: ir.Program, series: Series) -> dict[str, Values]:
    """The columns by name: the generation, the states, the families and the measures."""
    counts = series.counts
    states = [(state.name, counts[:, number].copy()) for number, state in enumerate(program.states)]
    families = [
        (family.name, counts[:, ir.members(family.states())].sum(axis=1))
        for family in program.families
        if not (program.edges.infinite and family.first == ir.EMPTY)
    ]
    measured = zip((each.name for each in program.measures), series.measures, strict=True)
    columns = {"generation": series.generations}
    counted = states[program.edges.infinite :] + families
    for kind, named in (("state", counted), ("measure", measured)):
        columns |= {f"{kind}." * (name == "generation") + name: values for name, values in named}
    return columns
