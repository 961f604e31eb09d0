"""A run of a pass with an `order`: cells take turns, and each change happens at once."""

from collections.abc import Iterator
from dataclasses import replace

import numpy as np

from rulec import ir
from rulec.analysis import reach
from rulec.analysis.matches import owners
from rulec.engines.reference.moment import Moment, Patch
from rulec.engines.reference.propose import cases, image_matches, propose
from rulec.engines.reference.runs import Run
from rulec.engines.reference.settle import settle
from rulec.engines.reference.view import Truths, View
from rulec.world import draws
from rulec.world.grid import Box

Cell = tuple[int, int]  # (x, y)


def turns(found: Moment, one_pass: ir.Pass, place: int) -> Iterator[Run]:
    """Each turn at a cell that some rule is about. `found` is the world at the start of the run."""
    run = _Turns(found, one_pass, place)
    return {"shuffled": run.shuffled, "sampled": run.sampled, "one": run.one}[str(one_pass.order)]()


class _Turns:
    def __init__(self, found: Moment, one_pass: ir.Pass, place: int) -> None:
        self._found, self._pass, self._place = found, one_pass, place
        self._now = replace(found, found=found)
        self._width, self._height = found.program.size
        self._aim = reach.aim(one_pass.rules)
        self._owners = owners(one_pass)
        self._keys = draws.turn_keys(found.dice.key, self._width * self._height)

    def shuffled(self) -> Iterator[Run]:
        """Each occupant has the key of the cell where the run found it, and the least is first."""
        order = np.argsort(self._keys).tolist()
        waiting = {(n % self._width, n // self._width): n for n in order}
        cells = {number: cell for cell, number in waiting.items()}
        for number in order:
            if waiting.get(cell := cells[number]) != number:
                continue
            del waiting[cell]
            for run in self._turn(cell, number):
                yield run
                for target, is_swap in self._displaced(run, cell):
                    if (other := waiting.pop(target, None)) is not None and is_swap:
                        waiting[cell], cells[other] = other, cell

    def _displaced(self, run: Run, cell: Cell) -> Iterator[tuple[Cell, bool]]:
        """The other cells that lose their occupants, and whether each goes to the turn's cell."""
        asked, centre = run.proposals, self._aim[::-1]
        if asked.change[centre] < 0 or not run.outcome.granted[centre]:
            return
        image = self._pass.rules[asked.rule[centre]].images[asked.image[centre]]
        drawn = cases(run.view, image.changes[asked.change[centre]])
        case = next(case for case, at in drawn if np.broadcast_to(at, run.view.shape)[centre])
        for dx, dy in [case.offset] if case.kind in ("move", "swap") else case.renewed:
            yield self._wrapped(cell[0] + dx, cell[1] + dy), case.kind == "swap"

    def sampled(self) -> Iterator[Run]:
        """The low half of a turn's key chooses its column, and the high half its row."""
        for number, key in enumerate(self._keys.tolist()):
            cell = (key & 0xFFFFFFFF) * self._width >> 32, (key >> 32) * self._height >> 32
            yield from self._turn(cell, number)

    def one(self) -> Iterator[Run]:
        """Each cell has its own key, and the run's first key chooses among those that match."""
        dice = draws.TurnDice(self._found.dice.key, self._keys.reshape(self._height, self._width))
        view = View(replace(self._now, dice=dice), self._found.extent)
        everywhere = np.full(view.shape, True)
        for rule in self._pass.rules:
            matches = np.any([image_matches(view, i, everywhere) for i in rule.images], axis=0)
            if numbers := np.flatnonzero(matches).tolist():
                number = numbers[(draws.fork(dice.key, 0) >> 32) * len(numbers) >> 32]
                yield from self._turn((number % self._width, number // self._width), number)
                return

    def _wrapped(self, x: int, y: int) -> Cell:
        return x % self._width, y % self._height

    def _turn(self, cell: Cell, number: int) -> Iterator[Run]:
        """A run in which only this cell proposes, seen as far round it as rules aim."""
        here = Box(*cell, 1, 1)
        state = self._now.read(here).cells.item()
        if not self._owners >> state & 1:
            return
        dice = draws.TurnDice(self._found.dice.key, self._keys[number, None, None])
        view = View(replace(self._now, dice=dice), here.grown(*self._aim))
        alone = np.full(view.shape, False)
        alone[self._aim[::-1]] = True
        proposals = propose(view, self._pass, alone)
        marks = np.broadcast_to(view.moment.read_marks(view.box), view.shape)
        outcome = settle(view, self._pass, proposals, marks)
        world, all_marks = self._now.read(self._found.extent), self._now.marks
        assert all_marks is not None
        if outcome.granted.any():
            world, all_marks = world.copy(), all_marks.copy()
            before, after = (*view.block().planes, marks), (*outcome.block.planes, outcome.marks)
            for plane, old, new in zip((*world.planes, all_marks), before, after, strict=True):
                self._copy(new, old != new, view.box, plane)
            self._now = replace(self._now, store=Patch(world), marks=all_marks)
        yield Run(self._pass, self._place, view, proposals, [], outcome, world, all_marks, cell)

    def _copy(self, values: np.ndarray, changed: Truths, box: Box, plane: np.ndarray) -> None:
        rows, columns = np.nonzero(changed)
        plane[(rows + box.y) % self._height, (columns + box.x) % self._width] = values[changed]
