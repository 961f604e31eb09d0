"""A program's measures, for a world as it is."""

from math import prod

import numpy as np

from rulec import ir
from rulec.engines.protocol import Tallies
from rulec.engines.reference.moment import Moment
from rulec.engines.reference.view import View
from rulec.lower.cells.totals import summed
from rulec.session.simulation import Simulation
from rulec.world.grid import Box, Values

ORIGIN = Box(0, 0, 1, 1)  # the cell at which a measure or a test's condition is worked out


def measures(simulation: Simulation) -> dict[str, int | float]:
    with simulation.lock:
        program = simulation.program
        found = step_and_tally(simulation, 0, 1) if any(summed(program)) else None
        view = found[1] if found else View(simulation.moment(), ORIGIN)
        return {each.name: plain(view.value(each.value)) for each in program.measures}


def step_and_tally(simulation: Simulation, rows: int, every: int) -> tuple[Tallies, View] | None:
    """Have the engine record rows, as `Engine.record` does, if it can and that repays.

    In the view, each measure has a value for every row.
    """
    program, first = simulation.program, simulation.generation
    wholes, reals = summed(program)
    if first + rows * every > ir.HIGHEST:
        return None
    if (wholes or reals) and not simulation.measuring.repays(prod(program.size), rows or 1):
        return None
    if not (tallies := simulation.engine.record(rows, every)):
        return None
    given: dict[ir.Node, Values] = {ir.TIME: first + every * np.arange(min(rows, 1), rows + 1)}
    given.update(zip([*wholes, *reals], tallies.sums, strict=True))
    for node in ir.walk(*(each.value for each in program.measures)):
        if isinstance(node, ir.Total) and node.counted is not None:
            given[node] = tallies.counts[:, ir.members(node.counted)].sum(axis=1)
    for event, column in enumerate(tallies.emitted.T if rows else ()):
        given[ir.Emitted(event)] = column
    moment = Moment(program, simulation, given=given, emitted=simulation.emitted())
    return tallies, View(moment, ORIGIN)


def plain(value: Values | np.generic) -> int | float:
    """One value as a Python number. A real becomes the shortest decimal that stands for it."""
    return float(str(value.ravel()[0])) if value.dtype == np.float32 else int(value.item())


def plain_column(values: Values) -> Values:
    """Convert every value as `plain` does, into an array of 64-bit numbers."""
    if values.dtype != np.float32:
        return values.astype(np.int64)
    distinct, places = np.unique(values.view(np.int32), return_inverse=True)
    return distinct.view(np.float32).astype("S").astype(np.float64)[places]
