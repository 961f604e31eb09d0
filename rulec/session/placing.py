"""Writing a sprite, and moving what was in its way. The runtime's `place` matches this."""

from collections.abc import Container, Iterator, Sequence

import numpy as np

from rulec import ir
from rulec.base.errors import RulecError
from rulec.kernels.runtime.placing import FARTHEST_MOVE
from rulec.kernels.runtime.records import ERRORS, NO_ROOM
from rulec.session.shapes import Cell, holding, table_of, write_changes
from rulec.session.simulation import Simulation
from rulec.world.grid import Block, Box

_SIDES = (0, -1), (-1, 0), (1, 0), (0, 1), (-1, -1), (1, 1)  # the last two are for hexagons


def place(simulation: Simulation, sprite: Block, displaced: ir.StateSet) -> None:
    """Its empty cells are left out, and so are those that hold a particle which cannot move."""
    if finite := simulation.engine.finite:
        finite.place(sprite, table_of(displaced))
        return
    old = simulation.read_block(sprite.box)
    yields = holding(old.cells, displaced | 1 << ir.EMPTY) | (old.cells == sprite.cells)
    covered = yields & (sprite.cells != ir.EMPTY)
    changed = covered & (old.cells != sprite.cells)
    moving = _cells(sprite.box, changed & (old.cells != ir.EMPTY))
    under = set(_cells(sprite.box, covered))
    sides = _SIDES[: 6 if simulation.outline.is_hex else 4]
    moves: dict[Cell, Cell] = {}  # to each room, from where
    for group in _groups(moving, under, sides):
        rooms = _rooms(simulation, group, under, displaced, sides, moves)
        moves.update(zip(rooms, group, strict=True))
    cells = np.where(covered, sprite.cells, old.cells)
    write_changes(simulation, Block(sprite.x, sprite.y, cells), changed)
    for room, source in moves.items():
        particle, there = old.part(Box(*source, 1, 1)), simulation.read_block(Box(*room, 1, 1))
        values = zip(simulation.outline.quantities, particle.values, there.values, strict=True)
        kept = tuple(stays if each.kind == "layer" else goes for each, goes, stays in values)
        simulation.write(Block(*room, particle.cells, kept))


def _cells(box: Box, mask: np.ndarray) -> list[Cell]:
    return [(box.x + x, box.y + y) for y, x in np.argwhere(mask).tolist()]


def _groups(moving: list[Cell], covered: set[Cell], sides: Sequence[Cell]) -> Iterator[list[Cell]]:
    """The particles under each joined part of the sprite, as a wall may lie between two."""
    unseen, particles = set(covered), set(moving)
    for start in moving:
        if start in unseen:
            unseen.remove(start)
            part = [start]
            for x, y in part:
                near = [cell for dx, dy in sides if (cell := (x + dx, y + dy)) in unseen]
                unseen.difference_update(near)
                part.extend(near)
            yield [cell for cell in part if cell in particles]


def _rooms(
    simulation: Simulation,
    moving: list[Cell],
    covered: set[Cell],
    displaced: ir.StateSet,
    sides: Sequence[Cell],
    taken: Container[Cell],
) -> list[Cell]:
    """The empty cells that are fewest steps away, through the sprite and what can be displaced."""
    program, seen, front = simulation.outline, set(moving), moving
    width, height = program.size
    rooms: list[Cell] = []
    for _ in range(FARTHEST_MOVE):
        if len(rooms) >= len(moving):
            break
        near, front = [(x + dx, y + dy) for x, y in front for dx, dy in sides], []
        for x, y in near:
            is_inside = program.edges.infinite or (0 <= x < width and 0 <= y < height)
            if (x, y) in seen or not is_inside:
                continue
            seen.add((x, y))
            state = simulation.state_at(x, y)
            if (x, y) in covered or state == ir.EMPTY or displaced >> state & 1:
                front.append((x, y))
            if (x, y) not in covered and (x, y) not in taken and state == ir.EMPTY:
                rooms.append((x, y))
    if len(rooms) < len(moving):
        raise RulecError(ERRORS[NO_ROOM])
    return rooms[: len(moving)]
