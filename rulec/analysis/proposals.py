"""What an image may propose, with all that is known where it does."""

from collections.abc import Iterator
from functools import cache
from typing import NamedTuple

from rulec import ir
from rulec.analysis.intervals import Bounds, Knowledge


class Proposal(NamedTuple):
    index_: int  # among the image's changes
    change: ir.Change  # for a computed offset, this is one of its cases
    demands: list[ir.Node]
    known: Knowledge

    @property
    def written(self) -> list[tuple[ir.Offset, ir.Node, tuple[ir.Assignment, ...]]]:
        """For each cell that is rewritten: its offset, its new state and its assignments."""
        return [(at, state or ir.Read(at), values) for at, state, values in self.change.written]


def proposals(image: ir.Image, cells: Knowledge) -> Iterator[Proposal]:
    """The changes that the image may propose. Constant weights are data, and rule none out."""
    known = cells.given(image.demands)
    if not known.allows(image.conditions):
        return
    passed = 0.0  # a draw below this has surely taken an earlier change
    for index, change in enumerate(image.changes):
        if image.odds:
            low, high = _odds(known, image.odds[index])
            if high <= passed:
                continue
            passed = max(passed, low)
        if isinstance(change, ir.Change):
            yield Proposal(index, change, list(image.demands), known)
            continue
        for number in range(len(change.cases)):
            case, demands = _aimed(image, change, number)
            if (narrower := known.given(demands)).allows(demands):
                yield Proposal(index, case, demands, narrower)


def _odds(known: Knowledge, odds: ir.Node) -> Bounds:
    match odds:
        case ir.Apply("/", (weight, _)) if known.bounds(weight) == (0, 0):
            return 0.0, 0.0  # it is NaN if all the weights are 0, which is never drawn either
    return known.bounds(odds)


def _aimed(image: ir.Image, change: ir.Aimed, number: int) -> tuple[ir.Change, list[ir.Node]]:
    """One case of a change with a computed offset, and its conditions, with the offset known."""

    @cache
    def settled(node: ir.Node) -> ir.Node:
        if isinstance(node, ir.Apply) and node.operator == "pick":
            index, *options = node.operands
            if index == change.which and len(options) == len(change.cases):
                return settled(options[number])
        return node if isinstance(node, ir.Nested) else ir.with_children(node, settled)

    def assigned(assignments: tuple[ir.Assignment, ...]) -> tuple[ir.Assignment, ...]:
        return tuple(ir.Assignment(quantity, settled(value)) for quantity, value in assignments)

    case = change.cases[number]
    case = ir.Change(
        case.kind,
        case.result and settled(case.result),
        case.offset,
        case.other and settled(case.other),
        assigned(case.assignments),
        assigned(case.other_assignments),
        event=case.event,
    )
    chosen = [
        ir.apply(sign, change.which, ir.Constant(number))
        for sign, end in ((">=", 0), ("<=", len(change.cases) - 1))
        if number != end  # an index is held within the cases
    ]
    return case, [*map(settled, image.demands), *chosen]
