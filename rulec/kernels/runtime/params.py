"""Giving params other values."""

from rulec.kernels.runtime.memory import index_of, place_of
from rulec.kernels.runtime.particles import hold_value, value_at
from rulec.kernels.runtime.records import SIDE, Quantity, Squares, World
from rulec.kernels.runtime.waking import make_due, wake_tile
from rulec.kernels.runtime.walls import build_walls
from rulec.kernels.tiles.layout import RESTLESS, Grid
from rulec.kir.language import Bytes, Doubles, call, copy_bytes, export, outline, trailing_zeros


@export
def set_params(world: World, first: int, count: int, values: Doubles) -> int:
    """Only the passes that read them wake, unless a quantity's bounds or starting values change."""
    grid, now, before = world.grid, world.values, world.values + world.param_count
    passes = quantities = 0
    for n in range(count):
        param = world.params[first + n]
        if not param.bounds[0] <= values[n] <= param.bounds[1]:
            return param.error
        if values[n] != now[first + n]:
            passes, quantities = passes | param.passes, quantities | param.quantities
    copy_bytes(before, now, 8 * world.param_count)
    for n in range(count):
        now[first + n] = values[n] + 0.0  # a rule file has no -0, and this makes it plain
    call(world.work_out, world)
    for n in range(world.demand_count):
        if not world.demands[n].holds:
            copy_bytes(now, before, 8 * world.param_count)
            call(world.work_out, world)
            return world.demands[n].error
    for number in range(world.quantity_count):
        if quantities >> number & 1:
            _hold_again(grid, world.quantities[number])
    for number in range(grid.run_count):
        run = grid.runs[number]
        for place in range(run.survey_count * (passes >> run.number & 1)):
            run.surveys[place].since = 0
    for tile in range(grid.tile_count):
        if quantities:
            wake_tile(grid, tile)
        left = passes
        while left:
            make_due(grid, tile, RESTLESS + trailing_zeros(left))
            left &= left - 1
    return 0


def _hold_again(grid: Grid, quantity: Quantity) -> None:
    for y in range(grid.pane_y, grid.pane_y + grid.pane_height):
        at = index_of(grid, grid.pane_x, y)
        values = place_of(grid, quantity.plane, at)
        _hold_values(grid, quantity, place_of(grid, 0, at), values, grid.pane_width)
    squares = Squares(grid.squares)
    for n in range(-1, squares.columns * -(-grid.height // SIDE) if grid.squares else -1):
        square = squares.table[n] if n >= 0 else squares.blank
        if square:
            values = Bytes(square + squares.offsets[quantity.plane])
            _hold_values(grid, quantity, Bytes(square), values, SIDE * SIDE)
    for plane in range(quantity.plane, quantity.plane + 2):
        if grid.memory and grid.depths[plane]:
            build_walls(grid, plane)


@outline
def _hold_values(grid: Grid, quantity: Quantity, cells: Bytes, values: Bytes, count: int) -> None:
    for n in range(count):
        place = values + n * (grid.depths[quantity.plane] >> 3)
        hold_value(grid, quantity, place, cells[n], value_at(grid, quantity, place))
