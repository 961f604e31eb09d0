"""Whether a world that did not change in one generation can never change.

Rules that draw, or read `t`, may pause and go on. So each run of a pass is examined for anything
else that it could have done, with every draw and every `t` left open.
"""

from collections.abc import Iterator, Sequence
from dataclasses import replace
from functools import reduce
from itertools import compress
from operator import or_

import numpy as np

from rulec import ir
from rulec.analysis import effects
from rulec.analysis.matches import within_walls
from rulec.analysis.periods import without_periods
from rulec.engines.reference.assign import assigned
from rulec.engines.reference.generation import Stepper
from rulec.engines.reference.propose import cases, is_astray
from rulec.engines.reference.runs import Run
from rulec.engines.reference.view import Truths, View
from rulec.session.simulation import Simulation
from rulec.world.grid import Values

_NO, _YES = np.full((1, 1), False), np.full((1, 1), True)


def is_resting(simulation: Simulation) -> bool:
    """Whether another step, of the same box as the last, could change nothing."""
    runs = simulation.preview(box=simulation.stepped)
    return not any(run.has_changed for run in runs) and cannot_change(simulation)


def cannot_change(simulation: Simulation) -> bool:
    """For a world that is known to equal the generation before it."""
    program = simulation.program
    if effects.named_schedule(program):
        return _no_turn_can_change(simulation)
    amounts = (wish for each in program.passes for send in each.sends for _, wish in send.images)
    if not effects.varies(*amounts) and all(
        effects.in_place(rule) and not effects.is_uncertain(rule) for rule in program.rules
    ):
        return True
    return all(
        _sends_are_certain(run) if run.sent else _Examination(run).is_certain()
        for run in simulation.preview(box=simulation.stepped)
    )


def _no_turn_can_change(simulation: Simulation) -> bool:
    """If nothing changes when all cells go together, nor can it in any order, repeat or period."""
    program, _ = without_periods(simulation.program)
    passes = tuple(replace(each, order=None) for each in program.passes)
    stepper = Stepper(replace(program, passes=passes, loops=()), simulation.seed)
    return all(
        not run.has_changed
        and (_sends_are_certain(run) if run.sent else _Examination(run).is_certain())
        for run in stepper.runs(simulation.read_block(), simulation.generation, simulation.stepped)
    )


def _may_match(view: View, image: ir.Image, *, best: bool) -> Truths:
    return view.value(
        effects.without_draws(ir.joined("and", (*image.demands, within_walls(image))), best)
    )


def _sends_are_certain(run: Run) -> bool:
    """Whether each amount that draws or the time have a say in is sure to be 0."""
    view = run.view
    amounts = (amount for send in run.one_pass.sends for _, amount in send.images)
    for transfer, amount in zip(run.sent, amounts, strict=True):
        if effects.varies(amount):
            quantity = transfer.send.quantity
            shares = sum(other.send.quantity == quantity for other in run.sent)
            here, there = (view.value(ir.Stored(quantity, at)) for at in (ir.HERE, transfer.offset))
            least = 0 if quantity.is_real else shares - 1  # a whole limit is rounded down
            has_room = (here > quantity.low + least) & (there < quantity.high - least)
            if (
                transfer.allowed & has_room & view.value(effects.without_draws(_positive(amount)))
            ).any():
                return False
    return True


def _positive(amount: ir.Node) -> ir.Node:
    if isinstance(amount, ir.Apply) and amount.operator == "if":
        test, *options = amount.operands
        ways = zip((test, ir.opposite(test)), map(_positive, options), strict=True)
        return ir.joined("or", (ir.Apply("and", way) for way in ways))
    return ir.apply(">", amount, ir.ZERO)


def _possible_changes(
    view: View, rule: ir.Rule, image: ir.Image
) -> Iterator[tuple[ir.Change, Truths]]:
    """Each with the cells at which some draw gives it."""
    drawn = [_YES if weight else _NO for weight in rule.weights]
    left_over = _YES if image.odds or (rule.percentages and sum(rule.weights) < 1) else _NO
    if image.odds and not effects.varies(*image.odds):
        passed: Values = np.zeros((1, 1))
        for number, odds in enumerate(map(view.value, image.odds)):
            drawn[number], passed = (odds > passed) & (passed < 1), np.fmax(passed, odds)
        left_over = passed < 1
    for change, cells in zip(image.changes, drawn, strict=True):
        if effects.varies(change.which):
            yield from ((case, cells) for case in change.cases)
        else:
            yield from ((case, cells & where) for case, where in cases(view, change))
    yield ir.STAY, left_over


class _Examination:
    """A cell is compared as planes: its state, and then its quantities."""

    def __init__(self, run: Run) -> None:
        self._run, self._view = run, run.view
        self._before, self._after = run.view.block().planes, run.outcome.block.planes
        self._changed = _differ(self._before, self._after)
        self._waiting: dict[ir.Offset, Truths] = {}  # the moves that aim at a particle

    def is_certain(self) -> bool:
        """Whether the run had to leave the cells that it did, and could move nothing."""
        undecided = np.full(self._view.shape, True) & self._view.moment.taking_part()
        for rule in self._run.one_pass.rules:
            for image in rule.images:
                if (cells := undecided & _may_match(self._view, image, best=True)).any() and any(
                    self._makes_a_difference(change, cells & where)
                    for change, where in _possible_changes(self._view, rule, image)
                ):
                    return False
            for image in rule.images:
                undecided &= ~_may_match(self._view, image, best=False)
        if self._makes_a_difference(ir.STAY, undecided):
            return False
        return not self._ring_may_turn()

    def _makes_a_difference(self, change: ir.Change, cells: Truths) -> bool:
        view, before, offset = self._view, self._before, change.offset
        if not cells.any():
            return False
        # Measures may count an event, so one makes a difference even where no cell changes.
        is_open = change.event is not None or effects.varies(*change.values)
        if change.kind == "become":
            return is_open or bool(
                (
                    cells & _differ(self._written(change.result, change.assignments), self._after)
                ).any()
            )
        if (cells & self._changed).any():
            return True
        cells = cells & ~is_astray(view, change)
        for aim in change.aims:
            cells = cells & view.moment.taking_part(aim)
        if change.kind == "move":
            self._waiting[offset] = self._waiting.get(offset, _NO) | cells
            free = _at(self._after[0], offset) == ir.EMPTY
            return bool((cells & (free | (view.program.conflicts == "overwrite"))).any())
        if is_open:
            return bool(cells.any())
        differs = _differ(self._written(change.result, change.assignments), before)
        if change.kind == "swap":
            there = [_at(plane, offset) for plane in before]
            travels = [True, *(each.kind != "layer" for each in view.program.quantities)]
            differs = differs | _differ([*compress(there, travels)], [*compress(before, travels)])
            # Even a swap of like with like leaves a mark for `moved`.
            differs = differs | bool(self._run.one_pass.marks)
        for target in change.targets:
            written = self._written(target.result, target.assignments, target.offset)
            differs = differs | _differ(written, [_at(plane, target.offset) for plane in before])
            if any(quantity.kind == "layer" for quantity, _ in target.assignments):
                differs = differs | _at(self._changed, target.offset)  # it may undo that change
        return bool((cells & differs).any())

    def _written(
        self, state: ir.Node | None, assignments: Sequence[ir.Assignment], at: ir.Offset = ir.HERE
    ) -> list[Values]:
        states = self._view.result(state, at)
        return [states, *assigned(self._view, states, assignments, at)]

    def _ring_may_turn(self) -> bool:
        """With no free cell to move into, particles can still advance as a cycle."""
        if not self._waiting or self._view.program.conflicts == "exclusive":
            return False
        ring = reduce(or_, self._waiting.values())
        while ring.any():
            kept = reduce(or_, (cells & _at(ring, at) for at, cells in self._waiting.items()))
            if np.array_equal(kept, ring):
                return True
            ring = kept
        return False


def _differ(one: Sequence[Values], other: Sequence[Values]) -> Truths:
    return reduce(or_, map(np.not_equal, one, other))


def _at(cells: np.ndarray, offset: ir.Offset) -> np.ndarray:
    return np.roll(cells, (-offset[1], -offset[0]), (0, 1))
