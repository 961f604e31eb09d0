"""Writing the cells of a box so that the world stays sound, and reading and writing quantities."""

from rulec.kernels.runtime.memory import index_of, is_outside, place_of
from rulec.kernels.runtime.particles import put_particle, put_value, value_at
from rulec.kernels.runtime.records import BAD_BOX, BAD_QUANTITY, BAD_STATE, NOT_A_NUMBER, World
from rulec.kernels.runtime.states import write_states
from rulec.kernels.runtime.waking import wake_box
from rulec.kir.language import Bytes, Doubles, export
from rulec.world.draws import COLOUR_OCCASION


@export
def write_cells(world: World, x: int, y: int, width: int, height: int, cells: Bytes) -> int:
    """A cell whose state changes holds a new particle."""
    grid = world.grid
    if is_outside(grid, x, y, width, height):
        return BAD_BOX
    for n in range(width * height):
        if cells[n] >= world.state_count:
            return BAD_STATE
    if not world.quantity_count:
        write_states(grid, index_of(grid, x, y), width, height, cells, width)
    for row in range(height if world.quantity_count else 0):
        old, new = place_of(grid, 0, index_of(grid, x, y + row)), cells + row * width
        for column in range(width):
            if old[column] != new[column]:
                put_particle(world, grid, x + column, y + row, new[column], COLOUR_OCCASION)
    wake_box(grid, x, y, width, height)
    return 0


def _refusal(world: World, quantity: int, x: int, y: int, width: int, height: int) -> int:
    if not 0 <= quantity < world.quantity_count:
        return BAD_QUANTITY
    return BAD_BOX if is_outside(world.grid, x, y, width, height) else 0


@export
def read_quantity(
    world: World, number: int, x: int, y: int, width: int, height: int, values: Doubles
) -> int:
    grid, error = world.grid, _refusal(world, number, x, y, width, height)
    for row in range(0 if error else height):
        quantity, first = world.quantities[number], index_of(grid, x, y + row)
        for column in range(width):
            place = place_of(grid, quantity.plane, first + column)
            values[row * width + column] = value_at(grid, quantity, place)
    return error


@export
def write_quantity(
    world: World, number: int, x: int, y: int, width: int, height: int, values: Doubles
) -> int:
    grid, error = world.grid, _refusal(world, number, x, y, width, height)
    if error:
        return error
    for n in range(width * height):
        if values[n] != values[n]:
            return NOT_A_NUMBER
    for row in range(height):
        first = index_of(grid, x, y + row)
        for column in range(width):
            put_value(grid, world.quantities[number], first + column, values[row * width + column])
    wake_box(grid, x, y, width, height)
    return 0
