"""Worlds kept for later: to undo to, or to carry over to other rules."""

from __future__ import annotations

from dataclasses import dataclass, replace

import numpy as np

from rulec import ir
from rulec.formats.carrying import carried
from rulec.formats.fields import label, named_quantities
from rulec.session.simulation import Simulation
from rulec.session.start import Start
from rulec.tools.window.playing.viewport import cut_from
from rulec.world.grid import Block, Box, Quadtree

_MOST_SNAPSHOTS, _MOST_BYTES = 500, 256 << 20


@dataclass(frozen=True)
class Snapshot:
    start: Start
    program: ir.Program  # which gives the numbers of the states their meaning
    counts: list[int]

    @classmethod
    def of(cls, simulation: Simulation) -> Snapshot:
        return cls(simulation.snapshot(), simulation.program, simulation.counts())

    @property
    def bytes(self) -> int:
        content = self.start.content
        if isinstance(content, Quadtree):
            return content.leaves.nbytes + sum(level.nbytes for level in content.levels)
        return sum(plane.nbytes for block in content for plane in block.planes)

    def missing_from(self, program: ir.Program) -> list[str]:
        """The particles here, and the quantities, that the program has no name for."""
        known = {state.name for state in program.states}
        held = zip(self.program.states[1:], self.counts[1:], strict=True)
        states = [state.name for state, count in held if count and state.name not in known]
        kept = named_quantities(program)
        return states + [name for name in named_quantities(self.program) if name not in kept]

    def carried_to(self, program: ir.Program) -> Start:
        """States and quantities are matched by name, and states that are gone become empty."""
        known = {state.name: number for number, state in enumerate(program.states)}
        numbers = np.array([known.get(s.name, ir.EMPTY) for s in self.program.states], np.uint8)
        start = replace(self.start, size=program.size)
        if program.edges.infinite:
            numbers[ir.EMPTY] = ir.EMPTY  # the plane cannot be filled with anything else
        else:
            start = replace(start, content=self._fitted(program))
        return carried(start, numbers, [label(q) for q in self.program.quantities], program)

    def _fitted(self, program: ir.Program) -> list[Block]:
        """In a world of another size it is centred, or stays on the floor if there is one."""
        content, old, world = self.start.content, self.program, Box(0, 0, *program.size)
        dx, dy = program.size[0] - old.size[0], program.size[1] - old.size[1]
        dx, dy = dx // 2, dy // 2 if program.edges.top_bottom is None else dy
        if isinstance(content, Quadtree):
            content = [cut_from(content, Box(-dx, -dy, *program.size))]
        moved = (block._replace(x=block.x + dx, y=block.y + dy) for block in content)
        return [block.part(kept) for block in moved if (kept := block.box.overlap(world))]


class History:
    def __init__(self) -> None:
        self.past: list[Snapshot] = []
        self.undone: list[Snapshot] = []

    def remember(self, snapshot: Snapshot) -> None:
        self.undone.clear()
        self.past.append(snapshot)
        del self.past[:-_MOST_SNAPSHOTS]
        size = sum(each.bytes for each in self.past)
        while size > _MOST_BYTES and len(self.past) > 1:
            size -= self.past.pop(0).bytes
