"""Stage 1 of a pass: the first rule that matches a cell proposes one change."""

from collections.abc import Iterator
from dataclasses import dataclass
from functools import reduce
from operator import or_

import numpy as np

from rulec import ir
from rulec.analysis import effects
from rulec.engines.reference.assign import assigned, differing
from rulec.engines.reference.operators import below
from rulec.engines.reference.view import Numbers, Truths, View
from rulec.world import draws
from rulec.world.grid import Cells, Values

STAY, BECOME, MOVE, SWAP, SET, PICTURE = range(6)
KINDS = ("stay", "become", "move", "swap", "set", "picture")


@dataclass(frozen=True)
class Writing:
    """What some cells would write to one other cell of their picture. Each array lists them."""

    askers: Numbers  # numbered by row and then by column
    offset: ir.Offset
    states: Cells
    values: dict[ir.Quantity, Values]  # without the layers that are not assigned


@dataclass(frozen=True)
class Proposals:
    """What each cell of a view asks for, indexed [y, x]."""

    rule: Numbers  # the index in the pass; -1 where no rule matches
    image: Numbers
    change: Numbers  # -1 where percentages leave a `stay` over
    kind: Cells
    dx: Numbers
    dy: Numbers
    result: Cells  # what the occupant turns into
    other: Cells  # what a set writes
    astray: Truths  # aims beyond a wall, or round onto its own cell
    only_layers: Truths  # a change in place that leaves the occupant as it is
    # For each quantity:
    values: tuple[Values, ...]  # the occupant's, and this place's
    other_values: tuple[Values, ...]  # those of a set's target
    other_assigned: tuple[Truths, ...]  # whether the set assigns it
    writings: list[Writing]
    event: Numbers  # -1 where the change emits none

    def writings_of(self, spot: tuple[int, int]) -> Iterator[tuple[Writing, int]]:
        """Those of the picture at (row, column), each with that cell's place in its arrays."""
        cell = spot[0] * self.kind.shape[1] + spot[1]
        for writing in self.writings if self.kind[spot] == PICTURE else ():
            place = int(np.searchsorted(writing.askers, cell))
            if cell in writing.askers[place : place + 1]:
                yield writing, place


def image_matches(view: View, image: ir.Image, candidates: Truths) -> Truths:
    matches = candidates & view.among(image.own)
    for condition in (*image.picture, *image.conditions):
        if not matches.any():
            return matches
        matches = matches & view.value(condition)
    return matches & ~walled_in(view, image) if matches.any() else matches


def walled_in(view: View, image: ir.Image) -> Truths:
    """Where every change aims beyond a wall."""
    walled = np.full((1, 1), True)
    for change in image.changes:
        beyond = np.full((1, 1), False)
        for case, cells in cases(view, change):
            beyond = beyond | cells & _beyond_wall(view, case)
        walled = walled & beyond
    return walled


def _beyond_wall(view: View, change: ir.Change) -> Truths:
    return reduce(or_, map(view.beyond_wall, change.aims))


def is_astray(view: View, change: ir.Change) -> Truths:
    """Where it aims beyond a wall, or two of its cells are one cell of a small torus."""
    wraps = any(effects.wraps_onto_itself(view.program, gap).value for gap in change.gaps)
    return _beyond_wall(view, change) | wraps


def cases(view: View, change: ir.Change | ir.Aimed) -> Iterator[tuple[ir.Change, Truths]]:
    """What the change comes out as, and where."""
    if isinstance(change, ir.Change):
        yield change, np.full((1, 1), True)
        return
    which = view.value(change.which).clip(0, len(change.cases) - 1)
    for number in np.unique(which).tolist():
        yield change.cases[number], which == number


def propose(view: View, one_pass: ir.Pass, among: Truths | None = None) -> Proposals:
    """For every cell of the view, or only for those `among`."""
    shape, values = view.shape, view.block().values
    proposals = Proposals(
        rule=np.full(shape, -1),
        image=np.zeros(shape, np.int64),
        change=np.full(shape, -1),
        kind=np.full(shape, STAY, np.uint8),
        dx=np.zeros(shape, np.int64),
        dy=np.zeros(shape, np.int64),
        result=view.states().copy(),
        other=np.zeros(shape, np.uint8),
        astray=np.full(shape, False),
        only_layers=np.full(shape, False),
        values=tuple(each.copy() for each in values),
        other_values=tuple(np.zeros_like(each) for each in values),
        other_assigned=tuple(np.full(shape, False) for _ in values),
        writings=[],
        event=np.full(shape, -1),
    )
    undecided = np.full(shape, True) if among is None else among.copy()
    for number, rule in enumerate(one_pass.rules):
        if not view.among(rule.images[0].own).any():
            continue
        matches = np.array([image_matches(view, image, undecided) for image in rule.images])
        matched = matches.any(axis=0)
        if not matched.any():
            continue
        undecided &= ~matched
        proposals.rule[matched] = number
        image_drawn = _draw_image(view, matches)
        for image_number, image in enumerate(rule.images):
            if not (chosen := matched & (image_drawn == image_number)).any():
                continue
            proposals.image[chosen] = image_number
            change_drawn = _draw_change(view, rule, image)
            for change_number, change in enumerate(image.changes):
                if (cells := chosen & (change_drawn == change_number)).any():
                    proposals.change[cells] = change_number
                    for case, where in cases(view, change):
                        _record(proposals, view, case, cells & where)
    return proposals


def _draw_image(view: View, matches: Truths) -> Numbers:
    """One of the matching images, uniformly."""
    counts = matches.sum(axis=0)
    nth = draws.choose(view.draws(draws.IMAGE), counts) if counts.max() > 1 else 0
    return np.argmax(matches.cumsum(axis=0) > nth, axis=0)


def _draw_change(view: View, rule: ir.Rule, image: ir.Image) -> Numbers:
    """The number of a change, or one more than the last for `stay`."""
    if not effects.draws_change(rule):
        return np.zeros((1, 1), np.int64)
    drawn = view.draws(draws.CHANGE)
    if not image.odds:
        return np.searchsorted([each.value for each in ir.change_limits(rule)], drawn, side="right")
    holds = [below(drawn, view.value(odds)) for odds in image.odds]
    return np.argmax([*holds, np.full(view.shape, True)], axis=0)


def _writing(view: View, target: ir.Target, cells: Truths) -> Writing:
    states, given = view.result(target.result, target.offset), dict(target.assignments)
    values = assigned(view, states, target.assignments, target.offset)
    written = {
        quantity: np.broadcast_to(value, view.shape)[cells]
        for quantity, value in zip(view.program.quantities, values, strict=True)
        if quantity.kind != "layer" or quantity in given
    }
    states = np.broadcast_to(states, view.shape)[cells]
    return Writing(np.flatnonzero(cells), target.offset, states, written)


def _record(proposals: Proposals, view: View, change: ir.Change, cells: Truths) -> None:
    result = view.result(change.result)
    values = assigned(view, result, change.assignments)
    for plane, value in zip((proposals.result, *proposals.values), (result, *values), strict=True):
        np.copyto(plane, value, where=cells)
    if change.event is not None:
        proposals.event[cells] = change.event
    if change.kind == "become":
        occupant = cells & ((result != view.states()) | differing(view, values, "field"))
        only_layers = cells & ~occupant & differing(view, values, "layer")
        proposals.kind[occupant | only_layers] = BECOME
        proposals.only_layers[only_layers] = True
        return
    proposals.kind[cells] = KINDS.index(change.kind)
    proposals.dx[cells], proposals.dy[cells] = change.offset
    np.copyto(proposals.astray, is_astray(view, change), where=cells)
    proposals.writings.extend(_writing(view, target, cells) for target in change.picture)
    if change.kind == "set":
        other = view.result(change.other, change.offset)
        np.copyto(proposals.other, other, where=cells)
        values = assigned(view, other, change.other_assignments, change.offset)
        for plane, value in zip(proposals.other_values, values, strict=True):
            np.copyto(plane, value, where=cells)
        for quantity, _ in change.other_assignments:
            proposals.other_assigned[quantity.number][cells] = True
