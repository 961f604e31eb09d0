"""Writing the cells of a box so that the world stays sound, and reading and writing quantities."""

from rulec.kernels.runtime.memory import index_of, is_outside
from rulec.kernels.runtime.particles import hold_values, put_particle, put_value, value_at
from rulec.kernels.runtime.records import (
    BAD_BOX,
    BAD_QUANTITY,
    BAD_STATE,
    NO_MEMORY,
    NOT_A_NUMBER,
    Given,
    World,
)
from rulec.kernels.runtime.squares import cell_at, in_pane, run_from, touch, touch_box
from rulec.kernels.runtime.states import write_states
from rulec.kernels.runtime.waking import wake_box
from rulec.kir.language import Bytes, Doubles, export, outline
from rulec.world.draws import COLOUR_OCCASION

_BAND = 32  # rows whose changes are woken together


@export
def write_cells(world: World, x: int, y: int, width: int, height: int, cells: Bytes) -> int:
    """A cell whose state changes holds a new particle."""
    if is_outside(world.grid, x, y, width, height):
        return BAD_BOX
    for n in range(width * height):
        if cells[n] >= world.state_count:
            return BAD_STATE
    return put_cells(world, x, y, width, height, cells, width, Given(0), 0)


@outline
def put_cells(
    world: World,
    x: int,
    y: int,
    width: int,
    height: int,
    cells: Bytes,
    pitch: int,
    given: Given,
    count: int,
) -> int:
    """As `write_cells`, from rows `pitch` bytes apart. Each cell that changes gets the `given`."""
    grid = world.grid
    if grid.slices:
        write_states(grid, index_of(grid, x, y), width, height, cells, pitch)
        wake_box(grid, x, y, width, height)
        return 0
    for row in range(0 if in_pane(grid, x, y, width, height) else height):
        for column in range(width):
            changes = cell_at(grid, 0, x + column, y + row)[0] != cells[row * pitch + column]
            if changes and touch(world, x + column, y + row):
                return NO_MEMORY
    for top in range(y, y + height, _BAND):
        left, right, bottom = x + width, x, min(top + _BAND, y + height)
        for row in range(top, bottom):
            for column in range(x, x + width):
                state = cells[(row - y) * pitch + column - x]
                if cell_at(grid, 0, column, row)[0] != state:
                    left, right = min(left, column), max(right, column + 1)
                    put_particle(world, grid, column, row, state, COLOUR_OCCASION)
                    for n in range(count):
                        quantity = world.quantities[given[n].quantity]
                        put_value(grid, quantity, column, row, Doubles(given[n])[1])
        wake_box(grid, left, top, right - left, bottom - top)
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
        quantity, column = world.quantities[number], x
        while column < x + width:
            count, size = run_from(grid, column, x + width), grid.depths[quantity.plane] >> 3
            first = cell_at(grid, quantity.plane, column, y + row)
            for n in range(count):
                values[row * width + column - x + n] = value_at(grid, quantity, first + n * size)
            column += count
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
    if touch_box(world, x, y, width, height):
        return NO_MEMORY
    quantity = world.quantities[number]
    for row in range(y, y + height):
        column = x
        while column < x + width:
            count, place = (
                run_from(grid, column, x + width),
                cell_at(grid, quantity.plane, column, row),
            )
            hold_values(grid, quantity, place, cell_at(grid, 0, column, row), values, count)
            column, values = column + count, values + count
    wake_box(grid, x, y, width, height)
    return 0
