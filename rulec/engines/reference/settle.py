"""Stages 2 and 3 of a pass: which proposals go ahead, and the world that they leave.

Cells are numbered by row and then by column.
"""

from dataclasses import dataclass

import numpy as np

from rulec import ir
from rulec.engines.reference.propose import BECOME, MOVE, PICTURE, SET, STAY, SWAP, Proposals
from rulec.engines.reference.view import Numbers, Truths, View
from rulec.world import draws
from rulec.world.grid import Block, Cells, Values
from rulec.world.values import starts


@dataclass(frozen=True)
class Outcome:
    """Indexed [y, x]."""

    block: Block
    marks: Cells
    granted: Truths  # the cell's proposal was carried out
    touched: Truths  # stage 2 changed the cell's occupant, or moved a particle from or to it

    @property
    def cells(self) -> Cells:
        return self.block.cells


def settle(view: View, one_pass: ir.Pass, proposals: Proposals, marks: Cells) -> Outcome:
    if not proposals.kind.any():
        nowhere = np.full(view.shape, False)
        return Outcome(view.block(), marks, nowhere, nowhere)
    run = _Settlement(view, one_pass, proposals, marks)
    if view.program.conflicts == "overwrite":
        run.overwrite()
    else:
        run.admit(view.program.conflicts)
    run.trade()
    return run.outcome()


def emitted(proposals: Proposals, outcome: Outcome) -> Numbers:
    """The event that happened at each cell, or -1. What changes nothing is never refused."""
    return np.where(outcome.granted | (proposals.kind == STAY), proposals.event, -1)


def _standing(rank: Numbers, dx: Numbers | int, dy: Numbers | int) -> Numbers:
    """Of a claim on the cell at that offset. Of equal ranks, the later offset wins."""
    return rank << 17 | (dy + 64) << 9 | (dx + 64) << 1


class _Settlement:
    def __init__(self, view: View, one_pass: ir.Pass, proposals: Proposals, marks: Cells) -> None:
        self.view, self.proposals, self.size = view, proposals, proposals.kind.size
        self.kind = np.where(proposals.astray | proposals.only_layers, STAY, proposals.kind).ravel()
        self.dx, self.dy = proposals.dx.ravel(), proposals.dy.ravel()
        self.target = self._beside(np.arange(self.size), self.dx, self.dy)
        # Occupants are numbered: as the run found them, as they are proposed, those that sets
        # would write, and last that of an empty cell.
        self.proposed, self.written, self.nobody = self.size, 2 * self.size, 3 * self.size
        self.occupant = np.arange(self.size)
        self.marks, self.mark = marks.flatten(), one_pass.marks
        self.granted = proposals.only_layers.flatten()
        self.touched = np.full(self.size, False)

    def _beside(self, cells: Numbers, dx: Numbers | int, dy: Numbers | int) -> Numbers:
        height, width = self.view.shape
        return (cells // width + dy) % height * width + (cells % width + dx) % width

    def outcome(self) -> Outcome:
        view = self.view
        values = tuple(map(self._quantity, view.program.quantities))
        block = Block(view.box.x, view.box.y, self._states().reshape(view.shape), values)
        for writing in self.proposals.writings:
            won = self.granted[writing.askers]
            cells = self._beside(writing.askers[won], *writing.offset)
            block.cells.flat[cells] = writing.states[won]
            for quantity, written in writing.values.items():
                values[quantity.number].flat[cells] = written[won]
        granted, touched = (each.reshape(view.shape) for each in (self.granted, self.touched))
        return Outcome(block, self.marks.reshape(view.shape), granted, touched)

    def _carried(self, found: Values, proposed: Values, written: Values, empty: Values) -> Values:
        return np.concatenate((found, proposed, written, empty), axis=None)[self.occupant]

    def _states(self) -> Cells:
        asked, empty = self.proposals, np.full(1, ir.EMPTY, np.uint8)
        return self._carried(self.view.states(), asked.result, asked.other, empty)

    def _quantity(self, quantity: ir.Quantity) -> Values:
        asked, number, found = self.proposals, quantity.number, self.view.stored(quantity)
        proposed, written = asked.values[number].ravel(), asked.other_values[number].ravel()
        if quantity.kind == "layer":
            values = np.where(self.granted, proposed, found.ravel())
            setters = self.granted & asked.other_assigned[number].ravel()
            values[self.target[setters]] = written[setters]
        else:
            values = self._carried(found, proposed, written, starts(quantity)[ir.EMPTY])
        return values.reshape(self.view.shape)

    def overwrite(self) -> None:
        marks = self.marks.copy()
        x, y = (self.view.everywhere(ir.Variable(name)) for name in ("x", "y"))
        queue = np.lexsort((x.ravel(), y.ravel()))
        for cell in queue[(self.kind[queue] == BECOME) | (self.kind[queue] == MOVE)]:
            target = self.target[cell]
            self.occupant[cell], self.marks[cell] = self.nobody, 0
            self.occupant[target] = self.proposed + cell
            self.marks[target] = marks[cell] | (self.mark if self.kind[cell] == MOVE else 0)
            self.granted[cell] = self.touched[cell] = self.touched[target] = True

    def admit(self, policy: ir.Policy) -> None:
        changing = self.kind == BECOME
        self.occupant[changing] += self.proposed
        self.granted |= changing
        self.touched |= changing
        movers = np.flatnonzero(self.kind == MOVE)
        if not movers.size:
            return
        free = np.flatnonzero(self._states() == ir.EMPTY)
        if policy == "exclusive":
            moving = self._choose_entrants(movers)[free]
            self._move(moving[moving >= 0])
            return
        behind, on_cycle = self._measure_chains(movers)
        if policy == "maxflow":
            movers = movers[behind[movers] + 1 == behind[self.target[movers]]]
        entrant = self._choose_entrants(movers)
        advancing = [np.flatnonzero(on_cycle)]
        while free.size:
            free = entrant[free]
            free = free[free >= 0]
            advancing.append(free)
        self._move(np.concatenate(advancing))

    def _choose_entrants(self, movers: Numbers) -> Numbers:
        """For each cell, one of the movers that aim at it, or -1. They line up by their offset."""
        lined_up = movers[np.lexsort((self.dx[movers], self.dy[movers], self.target[movers]))]
        targets, first, count = np.unique(
            self.target[lined_up], return_index=True, return_counts=True
        )
        if len(targets) < len(movers):
            first += draws.choose(self.view.draws(draws.ADMIT).ravel()[targets], count)
        entrant = np.full(self.size, -1)
        entrant[targets] = lined_up[first]
        return entrant

    def _measure_chains(self, movers: Numbers) -> tuple[Numbers, Truths]:
        """The longest chain behind each cell, by peeling off tails. Cycles are what is left."""
        waiting = np.bincount(self.target[movers], minlength=self.size)
        behind = np.zeros(self.size, np.int64)
        tails, length = movers[waiting[movers] == 0], 0
        while tails.size:
            length += 1
            targets, count = np.unique(self.target[tails], return_counts=True)
            behind[targets] = length
            waiting[targets] -= count
            tails = targets[(waiting[targets] == 0) & (self.kind[targets] == MOVE)]
        return behind, waiting > 0

    def _move(self, movers: Numbers) -> None:
        targets = self.target[movers]
        carried = self.marks[movers] | self.mark
        self.occupant[movers], self.marks[movers] = self.nobody, 0
        self.occupant[targets], self.marks[targets] = self.proposed + movers, carried
        self.granted[movers] = self.touched[movers] = self.touched[targets] = True

    def trade(self) -> None:
        """Each swap, set or picture claims its cells, and happens if its claims are the best."""
        pairs = np.flatnonzero((self.kind == SWAP) | (self.kind == SET))
        pictures = np.flatnonzero(self.kind == PICTURE)
        # Each claim has the cells that ask, those that they ask for, and the offset between them.
        claims: list[tuple[Numbers, Numbers, Numbers | int, Numbers | int]] = [
            (pairs, pairs, self.dx[pairs], self.dy[pairs]),
            (pairs, self.target[pairs], self.dx[pairs], self.dy[pairs]),
            (pictures, pictures, 64, 64),
        ]
        for each in self.proposals.writings:
            claims.append((each.askers, self._beside(each.askers, *each.offset), *each.offset))
        hopeful = self.kind >= SWAP
        for askers, cells, _, _ in claims:
            hopeful[askers[self.touched[cells]]] = False
        if not hopeful.any():
            return
        rank, best = self.view.ranks().ravel(), np.full(self.size, -1, np.int64)
        # If the offsets are equal too, a cell's own proposal wins.
        standings = [_standing(rank[a], dx, dy) + (a == cells) for a, cells, dx, dy in claims]
        for (askers, cells, _, _), standing in zip(claims, standings, strict=True):
            np.maximum.at(best, cells[hopeful[askers]], standing[hopeful[askers]])
        for (askers, cells, _, _), standing in zip(claims, standings, strict=True):
            hopeful[askers[best[cells] != standing]] = False
        winners = np.flatnonzero(hopeful)
        self.granted[winners] = True

        here = winners[self.kind[winners] == PICTURE]
        self.occupant[here] = self.proposed + here
        here = winners[self.kind[winners] == SET]
        self.occupant[here] = self.proposed + here
        self.occupant[self.target[here]] = self.written + here
        here = winners[self.kind[winners] == SWAP]
        there = self.target[here]
        self.occupant[here], self.occupant[there] = there, self.proposed + here
        going, coming = self.marks[here] | self.mark, self.marks[there] | self.mark
        self.marks[here], self.marks[there] = coming, going
