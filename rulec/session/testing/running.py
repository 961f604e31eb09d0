"""Running `test` blocks."""

from collections.abc import Callable, Sequence
from contextlib import suppress
from dataclasses import dataclass, replace
from math import prod

import numpy as np

from rulec import ir
from rulec.analysis import effects
from rulec.base.tuning import TUNING, Effort, Tuning
from rulec.engines.reference.engine import ReferenceEngine
from rulec.engines.reference.runs import Run
from rulec.engines.reference.view import Truths, View
from rulec.lower.sends import sends_as_rules
from rulec.session.measures import ORIGIN
from rulec.session.nans import FirstNan
from rulec.session.readings import MOST_READINGS, culprit, readings
from rulec.session.scenes import is_random
from rulec.session.simulation import Simulation
from rulec.world.grid import Cells

SEEDS = range(16)
_MOST_TURNS = 4096  # and repeats of loops, past which NumPy takes longer than compiling


@dataclass(frozen=True)
class Failure:
    """The first expectation that did not hold, under the first seed for which one did not."""

    program: ir.Program  # with the test's settings
    expectation: ir.Expectation
    seed: int
    cells: Cells
    readings: list[str]  # the values in its condition


def run_test(
    program: ir.Program,
    test: ir.Test,
    *,
    engine: str | None = "reference",
    seeds: Sequence[int] = SEEDS,
    observer: Callable[[Run], None] | None = None,
    tuning: Tuning = TUNING,
    nans: dict[int, FirstNan] | None = None,
) -> Failure | None:
    """Returns None if the test passes. Only the reference engine tells `observer` of its runs.

    With no `engine`, it is the reference engine unless there is enough to do to repay compiling.
    `nans` is given the first NaN of each seed that has one.
    """
    nans = {} if nans is None else nans
    program = test.program or program
    program = replace(program, size=test.size, edges=test.edges, conflicts=test.conflicts)
    # A scene's turns go unobserved, and NumPy starts afresh for each. Reckon on one a cell.
    loops = any(effects.named_schedule(line.within(program)) for line in test.given.passes)
    cells = prod(program.size)
    # Nor is a repeat of `order one` observed, if no rule matches.
    if engine is None and any(
        (e.most or 0) > _MOST_TURNS and not e.until_still for e in program.loops
    ):
        engine = "auto"
    if engine is None and not Effort(tuning).repays(cells, cells if loops else 1):
        with suppress(_WorthCompiling):
            return _Trial(program, test, seeds, observer, nans, tuning).run("reference")
    return _Trial(program, test, seeds, observer, nans).run(engine or "auto")


class _WorthCompiling(Exception):
    pass


@dataclass
class _Trial:
    """One test, under each seed that can matter."""

    program: ir.Program
    test: ir.Test
    seeds: Sequence[int]
    observer: Callable[[Run], None] | None
    nans: dict[int, FirstNan]
    tuning: Tuning | None = None  # if given, the trial stops once compiling is sure to repay
    turns: int = 0  # and runs, so far

    def run(self, engine: str) -> Failure | None:
        self._random = any(map(is_random, self.test.given.lines))
        self._random |= any(each.order for each in self.program.passes)
        for seed in self.seeds:
            simulation = Simulation(self.program, self.test.given, seed=seed, engine=engine)
            if isinstance(simulation.engine, ReferenceEngine):
                simulation.engine.observer = self._observe
            else:
                self._random |= _may_draw(self.program)
            since = 0
            for expectation in self.test.expectations:
                holds = _comes_true(expectation, simulation, since)
                if nan := simulation.first_nan:
                    self.nans[seed] = nan
                if not holds:
                    found = _readings(expectation, simulation)
                    return Failure(self.program, expectation, seed, simulation.read(), found)
                since = expectation.generation
            if not self._random:
                break  # every seed would do the same
        return None

    def _observe(self, run: Run) -> None:
        self._random |= run.view.has_drawn
        if self.observer:
            self.observer(run)
        # A `within` may come true at any moment, so only an `after` is sure to be reached.
        sure = (each.generation for each in self.test.expectations if not each.within)
        generations = max(run.view.moment.generation, 0, *sure)
        generations *= len(self.seeds) if self._random else 1
        if self.tuning and Effort(self.tuning).repays(prod(self.program.size), generations):
            raise _WorthCompiling
        self.turns += bool(run.turn or self.program.loops)
        if self.tuning and self.turns > _MOST_TURNS:
            raise _WorthCompiling


def _may_draw(program: ir.Program) -> bool:
    """Whether the seed may matter. Any move may, because conflicts are settled by draws."""
    rules = sends_as_rules(program).rules
    return any(effects.is_random(rule) or not effects.in_place(rule) for rule in rules)


def differences(rows: ir.Rows, cells: Cells) -> Truths:
    wanted = np.array([[-1 if state is None else state for state in row] for row in rows])
    return (wanted >= 0) & (wanted != cells)


def _comes_true(expectation: ir.Expectation, simulation: Simulation, since: int) -> bool:
    """Step until the expectation holds or fails. `since` is the previous one's generation."""
    last = expectation.generation
    for generation in range(since if expectation.within else last, last + 1):
        simulation.step(generation - simulation.generation)
        if _holds(expectation, simulation):
            return True
    return False


def _readings(expectation: ir.Expectation, simulation: Simulation) -> list[str]:
    if expectation.condition is None:
        return []
    view = View(simulation.moment(), ORIGIN)
    names = {each.value: each.name for each in expectation.measures}
    found = readings(view, [expectation.condition], names)
    if len(found) > MOST_READINGS:
        return readings(view, [culprit(view, expectation.condition)], names)
    return found


def _holds(expectation: ir.Expectation, simulation: Simulation) -> bool:
    if expectation.condition is None:
        cells = simulation.read()
        return any(not differences(rows, cells).any() for rows in expectation.alternatives)
    return bool(View(simulation.moment(), ORIGIN).value(expectation.condition).item())
