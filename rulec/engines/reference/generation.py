"""One generation, with everything that happened in it."""

from collections import Counter
from collections.abc import Iterable, Iterator
from dataclasses import replace
from functools import reduce

import numpy as np

from rulec import ir
from rulec.analysis import effects, reach
from rulec.base.memory import require_memory
from rulec.engines.canvas import islands, occupied_boxes
from rulec.engines.reference.moment import Moment, Patch, Store
from rulec.engines.reference.propose import Proposals, propose
from rulec.engines.reference.runs import Run, places
from rulec.engines.reference.send import delivered, transfers
from rulec.engines.reference.settle import settle
from rulec.engines.reference.turns import turns
from rulec.engines.reference.view import Truths, View
from rulec.world import draws
from rulec.world.grid import Block, Box

_BYTES_A_CELL, _BYTES_A_VALUE = 160, 40


def require_room(program: ir.Program, box: Box) -> None:
    work = f"the reference engine, for {box.width}x{box.height} cells,"
    each = _BYTES_A_CELL + _BYTES_A_VALUE * len(program.quantities)
    require_memory(each * box.width * box.height, work)


def _keep_to_box(proposals: Proposals, inside: Truths) -> None:
    """A change that aims at a cell outside the box is refused, as one beyond a wall is."""
    (height, width), (y, x) = inside.shape, np.indices(inside.shape)
    proposals.astray[~inside[(y + proposals.dy) % height, (x + proposals.dx) % width]] = True
    for writing in proposals.writings:
        (rows, columns), (dx, dy) = np.divmod(writing.askers, width), writing.offset
        proposals.astray[rows, columns] |= ~inside[(rows + dy) % height, (columns + dx) % width]


def _together(moment: Moment, one_pass: ir.Pass, place: int) -> Iterable[Run]:
    """A run in which all cells go at once."""
    assert moment.marks is not None
    view = View(moment, moment.extent)
    among = moment.stepped and moment.taking_part()
    proposals, sent = propose(view, one_pass, among), transfers(view, one_pass)
    if among is not None:
        _keep_to_box(proposals, among)
    outcome = settle(view, one_pass, proposals, moment.marks)
    if sent:
        outcome = replace(outcome, block=view.block()._replace(values=delivered(view, sent)))
    return [Run(one_pass, place, view, proposals, sent, outcome, outcome.block, outcome.marks)]


class Stepper:
    def __init__(self, program: ir.Program, seed: int) -> None:
        self._program, self._seed = program, seed
        self._spread = max(1, *reach.spread(program))  # at least 1, so that no region is cut
        self._has_totals = any(isinstance(node, ir.Total) for node in effects.all_nodes(program))

    def runs(self, block: Block, generation: int, box: Box | None = None) -> Iterator[Run]:
        """The runs that take a whole finite world, or one island, to the next generation.

        With a box, only the cells in it take part.
        """
        program, marks = self._program, np.zeros_like(block.cells)
        require_room(program, block.box)
        repeats, changes = Counter[int](), 0
        for place in places(program, lambda: changes):  # noqa: B023
            number, _, cleared = program.runs[place]
            repeat = repeats[number]
            repeats[number] += 1
            one_pass, marks = program.passes[number], marks & ~np.uint8(cleared)
            dice = draws.Dice.of(self._seed, generation, draws.pass_occasion(number, repeat))
            moment = Moment(program, Patch(block), generation, dice, repeat, marks, stepped=box)
            for run in (turns if one_pass.order else _together)(moment, one_pass, place):
                yield run
                block, marks = run.world, run.marks
                changes += bool(program.loops) and run.has_changed

    def regions(self, world: Store, also: Box | None = None) -> Iterator[Block]:
        """Copies of the parts of the world that cannot affect each other in one generation."""
        program, boxes = self._program, [Box(0, 0, *self._program.size)]
        if program.edges.infinite:
            boxes = occupied_boxes(world.blocks(), program.quantities)
            boxes = islands([*boxes, also] if also else boxes, self._spread)
            if self._has_totals and boxes:
                boxes = [reduce(Box.union, boxes)]
        for box in boxes:
            require_room(program, box)
            yield world.read_block(box)
