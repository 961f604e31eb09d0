"""The totals of a world's measures."""

from rulec.kernels.runtime.aside import perform, share_cells
from rulec.kernels.runtime.records import NO_MEMORY, TOO_MANY_REALS, World
from rulec.kernels.tiles.totals import MOST_CELLS
from rulec.kir.language import Words, call, copy_bytes, export


@export
def add_totals(world: World, row: Words) -> int:
    census, grid = world.census, world.totals
    if census.reals and world.grid.width * world.grid.height > MOST_CELLS:
        return TOO_MANY_REALS
    if world.grid.squares and call(world.hold, world, 0, 0, world.grid.width, world.grid.height):
        return NO_MEMORY
    if share_cells(world, grid):
        return NO_MEMORY
    perform(world, grid, grid.runs, world.grid.jobs.generation)
    copy_bytes(row, grid.runs.numbers, 8 * (census.wholes + census.reals))
    return 0
