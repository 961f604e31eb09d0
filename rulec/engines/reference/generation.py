"""One generation, with everything that happened in it."""

from collections.abc import Iterator
from dataclasses import dataclass, replace
from functools import reduce

import numpy as np

from rulec import ir
from rulec.analysis import effects, reach
from rulec.base.memory import require_memory
from rulec.engines.canvas import islands, occupied_boxes
from rulec.engines.reference.moment import Moment, Patch, Store
from rulec.engines.reference.propose import Proposals, propose
from rulec.engines.reference.send import Transfer, delivered, transfers
from rulec.engines.reference.settle import Outcome, settle
from rulec.engines.reference.view import View
from rulec.world import draws
from rulec.world.grid import Block, Box

_BYTES_A_CELL, _BYTES_A_VALUE = 160, 40


@dataclass(frozen=True)
class Run:
    """One run of a pass."""

    one_pass: ir.Pass
    repeat: int
    view: View
    proposals: Proposals
    sent: list[Transfer]
    outcome: Outcome


def require_room(program: ir.Program, box: Box) -> None:
    work = f"the reference engine, for {box.width}x{box.height} cells,"
    each = _BYTES_A_CELL + _BYTES_A_VALUE * len(program.quantities)
    require_memory(each * box.width * box.height, work)


class Stepper:
    def __init__(self, program: ir.Program, seed: int) -> None:
        self._program, self._seed = program, seed
        self._spread = max(1, *reach.spread(program))  # at least 1, so that no region is cut
        self._has_totals = any(isinstance(node, ir.Total) for node in effects.all_nodes(program))

    def runs(self, block: Block, generation: int) -> Iterator[Run]:
        """The runs that take a whole finite world, or one island, to the next generation."""
        program, marks = self._program, np.zeros_like(block.cells)
        require_room(program, block.box)
        for number, repeat, cleared in program.runs:
            one_pass, marks = program.passes[number], marks & ~np.uint8(cleared)
            dice = draws.Dice.of(self._seed, generation, draws.pass_occasion(number, repeat))
            view = View(Moment(program, Patch(block), generation, dice, repeat, marks), block.box)
            proposals, sent = propose(view, one_pass), transfers(view, one_pass)
            outcome = settle(view, one_pass, proposals, marks)
            if sent:
                outcome = replace(outcome, block=block._replace(values=delivered(view, sent)))
            yield Run(one_pass, repeat, view, proposals, sent, outcome)
            block, marks = outcome.block, outcome.marks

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
