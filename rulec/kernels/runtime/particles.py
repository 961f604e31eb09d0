"""What a cell holds after an edit, as `rulec.world.values` defines it."""

from rulec.ir import TINIEST
from rulec.kernels.draws import fork, one_draw
from rulec.kernels.runtime.memory import index_of, place_of
from rulec.kernels.runtime.records import GRAIN, LAYER, Quantity, World
from rulec.kernels.runtime.squares import cell_at
from rulec.kernels.tiles.layout import Grid
from rulec.kir.language import (
    Bytes,
    Doubles,
    Floats,
    Ints32,
    Shorts,
    copy_bytes,
    floor,
    inline,
    outline,
)
from rulec.world import values

_GRAIN_DRAW = values.GRAIN


@inline
def store_bits(place: Bytes, depth: int, bits: int) -> None:
    if depth == 8:
        place[0] = bits
    elif depth == 16:
        Shorts(place)[0] = bits
    else:
        Ints32(place)[0] = bits


@inline
def value_at(grid: Grid, quantity: Quantity, place: Bytes) -> float:
    if quantity.is_real:
        return Floats(place)[0]
    unused = 64 - grid.depths[quantity.plane]
    number = Ints32(place)[0] if unused == 32 else Shorts(place)[0] if unused == 48 else place[0]
    return float(number << unused >> unused if quantity.is_signed else number)


@inline
def put_value(grid: Grid, quantity: Quantity, x: int, y: int, value: float) -> None:
    """The nearest that the cell can hold."""
    hold_value(
        grid, quantity, cell_at(grid, quantity.plane, x, y), cell_at(grid, 0, x, y)[0], value
    )


@inline
def hold_value(grid: Grid, quantity: Quantity, place: Bytes, state: int, value: float) -> None:
    """As `put_value`, given where the value is kept and the state of its cell."""
    depth = grid.depths[quantity.plane]
    if quantity.kind != LAYER and not state:
        store_bits(place, depth, quantity.starts[0])
    elif quantity.is_real:
        _hold_real(Floats(place), value, quantity.bounds[0], quantity.bounds[1])
    else:
        value = min(max(floor(value + 0.5), quantity.bounds[0]), quantity.bounds[1])
        store_bits(place, depth, int(value))


@inline
def _hold_real(place: Floats, value: float, low: float, high: float) -> None:
    place[0] = value
    value = place[0] if abs(place[0]) >= TINIEST else 0.0
    place[0] = min(max(value, low), high)


@inline
def hold_values(
    grid: Grid, quantity: Quantity, first: Bytes, states: Bytes, values: Doubles, count: int
) -> None:
    """As `hold_value`, for cells side by side. What they share is read only once."""
    low, high, size = quantity.bounds[0], quantity.bounds[1], grid.depths[quantity.plane] >> 3
    is_real, is_layer, empty = quantity.is_real, quantity.kind == LAYER, quantity.starts[0]
    for n in range(count):
        if not is_real:
            hold_value(grid, quantity, first + n * size, states[n], values[n])
        elif is_layer or states[n]:
            _hold_real(Floats(first) + n, values[n], low, high)
        else:
            Ints32(first)[n] = empty


@outline
def put_particle(world: World, grid: Grid, x: int, y: int, state: int, occasion: int) -> None:
    """A new one, in a grid that is not sliced. The occasion chooses its grain."""
    cell_at(grid, 0, x, y)[0] = state
    for number in range(world.quantity_count):
        quantity = world.quantities[number]
        start = quantity.starts[state]
        if quantity.kind == GRAIN and state:
            key = fork(fork(fork(world.seed, 1), world.generation), occasion)
            start = one_draw(key, _GRAIN_DRAW, x, y) >> 24
        if quantity.kind != LAYER:
            store_bits(cell_at(grid, quantity.plane, x, y), grid.depths[quantity.plane], start)


def give_starts(world: World, grid: Grid, is_zero: bool) -> None:
    """In the pane, every quantity becomes what it is in empty space.

    Memory that `is_zero` may stay unused.
    """
    corner, width = index_of(grid, grid.pane_x, grid.pane_y), grid.pane_width
    for number in range(world.quantity_count):
        plane, start = world.quantities[number].plane, world.quantities[number].starts[0]
        if start or not is_zero:
            first, size = place_of(grid, plane, corner), grid.depths[plane] >> 3
            for x in range(width):
                store_bits(first + x * size, 8 * size, start)
            for y in range(1, grid.pane_height):
                copy_bytes(first + y * grid.stride * size, first, width * size)
