"""What happened in a run of a pass, and the order of a generation's runs."""

from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass
from math import prod

import numpy as np

from rulec import ir
from rulec.engines.reference.propose import Proposals
from rulec.engines.reference.send import Transfer
from rulec.engines.reference.settle import Outcome
from rulec.engines.reference.view import View
from rulec.world.grid import Block, Cells


@dataclass(frozen=True)
class Run:
    """One run of a pass, or one turn of a run. A turn's view has only the cells near it."""

    one_pass: ir.Pass
    place: int  # in `Program.runs`
    view: View
    proposals: Proposals
    sent: list[Transfer]
    outcome: Outcome
    world: Block  # all that is being stepped, afterwards
    marks: Cells
    turn: tuple[int, int] | None = None  # the (x, y) of the cell whose turn it is

    @property
    def repeat(self) -> int:
        return self.view.moment.run

    @property
    def has_changed(self) -> bool:
        return not all(map(np.array_equal, self.view.block().planes, self.outcome.block.planes))


def places(program: ir.Program, changes: Callable[[], int]) -> Iterator[int]:
    """The places in `program.runs`, in turn. `changes` counts the runs that changed anything."""

    def between(place: int, stop: int, loops: Sequence[ir.Loop]) -> Iterator[int]:
        while place < stop:
            loop = next((each for each in loops if each.start == place), None)
            yield from repeated(loop, loops) if loop else [place]
            place = loop.stop if loop else place + 1

    def repeated(loop: ir.Loop, loops: Sequence[ir.Loop]) -> Iterator[int]:
        inner = [each for each in loops if loop.start <= each.start < loop.stop and each != loop]
        for repeat in range(loop.most or ir.REPEATS_A_CELL * prod(program.size)):
            before = changes()
            start, stop = (loop.again, loop.stop) if repeat else (loop.start, loop.again)
            yield from between(start, stop, inner)
            if loop.until_still and changes() == before:
                return

    return between(0, len(program.runs), program.loops)
