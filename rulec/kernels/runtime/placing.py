"""Writing a sprite, and moving what was in its way to the rooms that `rooms` finds."""

from rulec.kernels.runtime.edits import put_cells
from rulec.kernels.runtime.memory import allocate, is_outside, release
from rulec.kernels.runtime.reading import read_cells
from rulec.kernels.runtime.records import (
    BAD_BOX,
    BAD_STATE,
    LAYER,
    NO_MEMORY,
    NO_ROOM,
    Given,
    World,
)
from rulec.kernels.runtime.rooms import (
    FEWEST_STEPS,
    GROWTH,
    MOST_STEPS,
    TOO_NEAR,
    find_rooms,
    scratch_bytes,
)
from rulec.kernels.runtime.shapes import HEXAGONS
from rulec.kernels.runtime.squares import cell_at, touch, touch_box
from rulec.kir.language import Bytes, Ints32, address, copy_bytes, export


@export
def place(
    world: World, x: int, y: int, width: int, height: int, sprite: Bytes, displaced: Bytes
) -> int:
    grid, sides = world.grid, 6 if world.lattice & HEXAGONS else 4
    if is_outside(grid, x, y, width, height):
        return BAD_BOX
    for n in range(width * height):
        if sprite[n] >= world.state_count:
            return BAD_STATE
    steps, count, error = FEWEST_STEPS, TOO_NEAR, NO_ROOM
    while count == TOO_NEAR and steps <= MOST_STEPS:
        left, top = max(x - steps, 0), max(y - steps, 0)
        across = min(x + width + steps, grid.width) - left
        down = min(y + height + steps, grid.height) - top
        area, corner = across * down, (y - top) * across + x - left
        size = 8 * width * height + scratch_bytes(area) + area
        moves = Ints32(0 if area >> 31 else allocate(world.allocate, size))
        if not address(moves):
            return NO_MEMORY
        scratch = Bytes(moves + 2 * width * height)
        cells = scratch + scratch_bytes(area)
        read_cells(world, left, top, across, down, cells)
        count = find_rooms(
            cells,
            across,
            down,
            corner,
            sprite,
            width,
            height,
            displaced,
            sides,
            steps,
            scratch,
            moves,
        )
        if count >= 0:
            error = touch_box(world, x, y, width, height)
            if not error:
                error = _move_all(world, left, top, across, cells, moves, count)
            if not error:
                error = put_cells(world, x, y, width, height, cells + corner, across, Given(0), 0)
        release(world.release, address(moves))
        steps *= GROWTH
    return error


def _move_all(
    world: World, left: int, top: int, across: int, cells: Bytes, moves: Ints32, count: int
) -> int:
    """The particles also go into `cells`, since a room may lie within the sprite's box."""
    grid = world.grid
    for n in range(count):
        if touch(world, left + moves[2 * n + 1] % across, top + moves[2 * n + 1] // across):
            return NO_MEMORY
    for n in range(count):
        at, room = moves[2 * n], moves[2 * n + 1]
        x, y = left + at % across, top + at // across
        to_x, to_y = left + room % across, top + room // across
        read_cells(world, x, y, 1, 1, cells + room)
        put_cells(world, to_x, to_y, 1, 1, cells + room, 1, Given(0), 0)
        for number in range(world.quantity_count):
            plane = world.quantities[number].plane
            if world.quantities[number].kind != LAYER:
                size = grid.depths[plane] >> 3
                copy_bytes(cell_at(grid, plane, to_x, to_y), cell_at(grid, plane, x, y), size)
    return 0
