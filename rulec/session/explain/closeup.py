"""The next generation as one cell sees it, worked out from no more of the world than it needs.

A patch cut from the world goes wrong at its cut sides, and each run of a pass carries the errors
inward: by a fixed distance, and along any chain of moves. If they come near the cell, the patch
was too small.
"""

from collections.abc import Callable
from dataclasses import dataclass
from typing import TypeVar

import numpy as np

from rulec import ir
from rulec.analysis import effects, reach
from rulec.engines.reference.generation import Stepper
from rulec.engines.reference.propose import MOVE, PICTURE
from rulec.engines.reference.runs import Run
from rulec.engines.reference.view import Numbers, Truths, View
from rulec.session.readings import wrapped
from rulec.session.simulation import Simulation
from rulec.world.grid import Box, Cells

SHOWN = 4  # how far around the cell a Closeup can always be read

Spot = tuple[int, int]  # (row, column) in the arrays of a run
_T = TypeVar("_T")


@dataclass(frozen=True)
class Closeup:
    """A run of a pass on a patch. It is exact for the cell at `here`, its rivals and its chain."""

    run: Run
    here: Spot

    @property
    def program(self) -> ir.Program:
        return self.run.view.program

    def place(self, spot: Spot, offset: ir.Offset = ir.HERE) -> tuple[int, int]:
        """The (x, y) at an offset from a spot."""
        box = self.run.view.box
        return wrapped(self.program, box.x + spot[1] + offset[0], box.y + spot[0] + offset[1])

    def target(self, spot: Spot) -> Spot:
        """Where the proposal made at `spot` aims."""
        asked, (height, width) = self.run.proposals, self.run.view.shape
        return int(spot[0] + asked.dy[spot]) % height, int(spot[1] + asked.dx[spot]) % width

    def needed(self, spot: Spot) -> list[Spot]:
        """The cells that the swap, set or picture of `spot` needs, its own among them."""
        (height, width), (row, column) = self.run.view.shape, spot
        offsets = (each.offset for each, _ in self.run.proposals.writings_of(spot))
        others = (((row + dy) % height, (column + dx) % width) for dx, dy in offsets)
        return list(dict.fromkeys((spot, self.target(spot), *others)))

    def aiming_at(self, spot: Spot) -> list[Spot]:
        """The cells whose moves, swaps, sets and pictures aim at `spot`, in queue order."""
        asked, (height, width) = self.run.proposals, self.run.view.shape
        rows, columns = np.nonzero((asked.kind >= MOVE) & (asked.kind != PICTURE) & ~asked.astray)
        hits = (rows + asked.dy[rows, columns]) % height == spot[0]
        hits &= (columns + asked.dx[rows, columns]) % width == spot[1]
        found = set(zip(rows[hits].tolist(), columns[hits].tolist(), strict=True))
        for dx, dy in {each.offset for each in asked.writings}:
            rival = (spot[0] - dy) % height, (spot[1] - dx) % width
            if asked.kind[rival] == PICTURE and not asked.astray[rival] and rival != spot:
                found |= {rival} if spot in self.needed(rival) else set()
        return sorted(found, key=lambda rival: self.place(rival)[::-1])

    def around(self, across: int, down: int) -> Cells:
        """The cell and its surroundings, as the run found them."""
        view = self.view()
        return view.moment.read(view.box.grown(across, down)).cells

    def view(self, spot: Spot | None = None) -> View:
        """A view of the cell alone, or of another."""
        whole, (row, column) = self.run.view, spot or self.here
        return View(whole.moment, Box(whole.box.x + column, whole.box.y + row, 1, 1))


def closeups(simulation: Simulation, x: int, y: int, look: Callable[[Closeup], _T]) -> list[_T]:
    """Apply `look` to each run of the next generation. The world does not change."""
    program = simulation.program
    stepper = Stepper(program, simulation.seed)
    needed = np.maximum(2 * np.array(reach.aim(program.rules)), SHOWN)
    reads_all = any(isinstance(node, ir.Global) for node in effects.all_nodes(program))
    if reads_all or effects.named_schedule(program):  # no patch will do
        regions = stepper.regions(simulation, Box(x, y, 1, 1).grown(*needed.tolist()))
        whole = next(region for region in regions if region.box.overlap(Box(x, y, 1, 1)))
        runs = stepper.runs(whole, simulation.generation)
        spot = y - whole.y, x - whole.x
        spots = ((run, _spot_in_turn(run, x, y) if run.turn else spot) for run in runs)
        return [look(Closeup(run, here)) for run, here in spots if here]
    creep = {
        each.name: 2 * np.add(reach.dependence(each.rules), reach.sending(each))
        for each in program.passes
    }
    margins = needed + sum(creep[program.passes[run.number].name] for run in program.runs)
    while True:
        box, cut = _patch(program, x, y, margins.tolist())
        patch = simulation.moment().read(box)
        here, trusted, seen = (y - box.y, x - box.x), margins, []
        for run in stepper.runs(patch, simulation.generation):
            trusted = _still_trusted(run, here, trusted, creep[run.one_pass.name], cut)
            if (too_small := cut & (trusted < needed)).any():
                margins = np.where(too_small, 2 * margins + 8, margins)
                break
            seen.append(look(Closeup(run, here)))
        else:
            return seen


def _spot_in_turn(run: Run, x: int, y: int) -> Spot | None:
    """Where the cell is in a turn's arrays, if it takes the turn, is aimed at, or is changed."""
    box, asked = run.view.box, run.proposals
    centre = box.height // 2, box.width // 2
    aimed = centre[0] + int(asked.dy[centre]), centre[1] + int(asked.dx[centre])
    changed = np.any([*map(np.not_equal, run.view.block().planes, run.outcome.block.planes)], 0)
    for row, column in (centre, aimed, *np.argwhere(changed).tolist()):
        if wrapped(run.view.program, box.x + column, box.y + row) == (x, y):
            return row, column
    return None


def _patch(program: ir.Program, x: int, y: int, margins: list[int]) -> tuple[Box, Truths]:
    """The box around a cell, and for each axis whether it leaves some of the world out."""
    walls = (program.edges.left_right, program.edges.top_bottom)
    spans = []
    for centre, margin, size, wall in zip((x, y), margins, program.size, walls, strict=True):
        start, end = centre - margin, centre + margin + 1
        if wall is not None:
            start, end = max(start, 0), min(end, size)
        whole = end - start >= size and not program.edges.infinite
        spans.append((0, size, False) if whole else (start, end - start, True))
    corner, extent, cut = zip(*spans, strict=True)
    return Box(*corner, *extent), np.array(cut)


def _still_trusted(run: Run, here: Spot, trusted: Numbers, creep: Numbers, cut: Truths) -> Numbers:
    """How far across and down from `here` the patch is still exact after the run."""
    left = trusted - creep
    if run.view.program.conflicts not in ("flow", "maxflow") or not cut.any():
        return left
    moving = (run.proposals.kind == MOVE) & ~run.proposals.astray
    if not moving.any():
        return left
    aims = reach.aim(run.one_pass.rules)
    rows, columns = np.indices(run.view.shape)
    labels = _chains(run, moving)
    for axis, distance in enumerate((abs(columns - here[1]), abs(rows - here[0]))):
        if cut[axis]:
            # Within this distance, every move that aims at a cell is known.
            known = left[axis] + 3 * aims[axis]
            doubtful = np.zeros(labels.size, np.bool_)
            doubtful[labels[distance > known]] = True
            nearest = distance[doubtful[labels]].min(initial=known + 1)
            left[axis] = min(left[axis], nearest - 1 - 2 * aims[axis])
    return left


def _chains(run: Run, moving: Truths) -> Numbers:
    """A label for each cell, shared by the cells that moves link."""
    height, width = run.view.shape
    rows, columns = np.indices((height, width))
    targets = (rows + run.proposals.dy) % height * width + (columns + run.proposals.dx) % width
    least = np.arange(height * width)
    ahead = np.where(moving.ravel(), targets.ravel(), least)
    # Doubling the stride each time takes every cell to its chain's head, or round its cycle.
    for _ in range(int(moving.sum()).bit_length()):
        least, ahead = np.minimum(least, least[ahead]), ahead[ahead]
    return least[ahead].reshape(height, width)
