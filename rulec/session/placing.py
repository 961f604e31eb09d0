"""Writing a sprite, and moving what was in its way, as the runtime's search says, on any engine."""

import numpy as np

from rulec import ir
from rulec.base.errors import RulecError
from rulec.base.memory import require_memory
from rulec.kernels.runtime import rooms
from rulec.kernels.runtime.records import ERRORS, NO_ROOM
from rulec.session.shapes import table_of, write_changes
from rulec.session.simulation import Simulation
from rulec.world.grid import Block, Box


def place(simulation: Simulation, sprite: Block, displaced: ir.StateSet) -> None:
    """Its empty cells are left out, and so are those that hold a particle which cannot move."""
    if finite := simulation.engine.finite:
        finite.place(sprite, table_of(displaced))
        return
    old = simulation.read_block(sprite.box)
    covered, moves = _search(simulation, sprite, displaced)
    write_changes(simulation, covered, covered.cells != old.cells)
    for source, room in moves:
        particle, there = old.part(source), simulation.read_block(room)
        values = zip(simulation.outline.quantities, particle.values, there.values, strict=True)
        kept = tuple(stays if each.kind == "layer" else goes for each, goes, stays in values)
        simulation.write(Block(room.x, room.y, particle.cells, kept))


def _search(
    simulation: Simulation, sprite: Block, displaced: ir.StateSet
) -> tuple[Block, list[list[Box]]]:
    """The sprite's box once it is written, and the cell and the room of each moving particle."""
    from rulec.backends.numba.cache import load_module  # brings in LLVM

    program, steps, count = simulation.outline, rooms.FEWEST_STEPS, rooms.TOO_NEAR
    while count == rooms.TOO_NEAR and steps <= rooms.MOST_STEPS:
        box = sprite.box.grown(steps, steps)
        box = box if program.edges.infinite else box.overlap(simulation.window) or box
        size = rooms.scratch_bytes(box.width * box.height)
        require_memory(size + 8 * sprite.cells.size, "placing this sprite")
        cells, moves = simulation.read(box), np.empty((sprite.cells.size, 2), np.int32)
        count = load_module(rooms.__name__).call(
            "find_rooms",
            *(cells, box.width, box.height, (sprite.y - box.y) * box.width + sprite.x - box.x),
            *(np.ascontiguousarray(sprite.cells), *sprite.box[2:], table_of(displaced)),
            *(6 if program.is_hex else 4, steps, np.zeros(size, np.uint8), moves),
        )
        steps *= rooms.GROWTH
    if count < 0:
        raise RulecError(ERRORS[NO_ROOM])
    return Block(box.x, box.y, cells).part(sprite.box), [
        [Box(box.x + at % box.width, box.y + at // box.width, 1, 1) for at in move]
        for move in moves[:count].tolist()
    ]
