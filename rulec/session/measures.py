"""A program's measures, for a world as it is."""

import numpy as np

from rulec import ir
from rulec.engines.protocol import Tallies
from rulec.engines.reference.moment import Moment
from rulec.engines.reference.view import View
from rulec.lower.cells.totals import summed
from rulec.session.simulation import Simulation
from rulec.world.grid import Box, Values

ORIGIN = Box(0, 0, 1, 1)  # the own cell of a measure or a test


def measures(simulation: Simulation) -> dict[str, int | float]:
    with simulation.held:
        program, (width, height) = simulation.program, simulation.outline.size
        repays = (
            any(summed(program))
            and simulation.generation <= ir.HIGHEST
            and simulation.measuring.repays(width * height)
        )
        tallies = simulation.engine.record(0, 1) if repays else None
        view = (
            view_of(simulation, tallies, np.array([simulation.generation]))
            if tallies
            else View(simulation.moment(), ORIGIN)
        )
        return {each.name: plain(view.value(each.value)) for each in program.measures}


def view_of(simulation: Simulation, tallies: Tallies, times: Values) -> View:
    """One in which a measure has a value for each row."""
    program = simulation.program
    wholes, reals = summed(program)
    given: dict[ir.Node, Values] = {ir.TIME: times}
    given.update(zip([*wholes, *reals], tallies.sums, strict=True))
    for node in ir.walk(*(each.value for each in program.measures)):
        if isinstance(node, ir.Total) and node.counted is not None:
            given[node] = tallies.counts[:, ir.members(node.counted)].sum(axis=1)
    return View(Moment(program, simulation, given=given), ORIGIN)


def plain(value: Values | np.generic) -> int | float:
    """One number, as Python's. A real is the shortest decimal that stands for it."""
    return float(str(value.ravel()[0])) if value.dtype == np.float32 else int(value.item())


def plain_column(values: Values) -> Values:
    """As `plain` gives each of them, in 64 bits."""
    if values.dtype != np.float32:
        return values.astype(np.int64)
    distinct, places = np.unique(values.view(np.int32), return_inverse=True)
    return distinct.view(np.float32).astype("S").astype(np.float64)[places]
