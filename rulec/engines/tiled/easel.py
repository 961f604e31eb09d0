"""A finite world whose passes are run one at a time, as scenes and shades need."""

from rulec import ir
from rulec.analysis.watches import Event
from rulec.engines.tiled.engine import TiledEngine
from rulec.engines.tuning import TUNING
from rulec.lower.bytes.module import plan_bytes
from rulec.lower.plan import Plan
from rulec.world.grid import Block, Box

# An easel takes a few bytes a cell besides the world's, and pads a narrow row.
_MOST_CELLS, _NARROWEST = 1 << 28, 64


def fits_an_easel(program: ir.Program) -> bool:
    width, height = program.size
    return not program.edges.infinite and width >= _NARROWEST and width * height <= _MOST_CELLS


def easel_plan(program: ir.Program, events: tuple[Event, ...] = ()) -> Plan:
    """Every pass is written out, as none is big enough to gain from a decision tree."""
    return plan_bytes(program, ir.HIGHEST, events)


class Easel(TiledEngine):
    def __init__(self, program: ir.Program, plan: Plan, seed: int) -> None:
        super().__init__(program, plan, seed, 1, TUNING)
        self._rounds = self._schedule.runs.copy()
        self._rounds["number"] = 0  # tiles keep a bit for each pass, and these may be many
        self.space.world["run_count"] = 1

    def perform(self, number: int, generation: int, occasion: int) -> None:
        """Run one pass at every cell."""
        self._rounds["occasion"] = occasion
        self._schedule.runs[0] = self._rounds[number]
        self.space.rouse(slice(None))
        self.generation = generation
        self.step(1)

    def view(self) -> Block:
        """The planes themselves, until the next pass."""
        return self.view_block(Box(0, 0, *self._program.size))
