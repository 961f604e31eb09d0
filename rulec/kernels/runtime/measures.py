"""The totals of a world's measures."""

from rulec.kernels.runtime.aside import perform, share_cells
from rulec.kernels.runtime.records import NO_MEMORY, TOO_MANY_REALS, World
from rulec.kernels.tiles.totals import MOST_CELLS, REAL_WORDS, rounded_sum
from rulec.kir.language import Doubles, Words, copy_bytes, export, fill_bytes


@export
def add_totals(world: World, row: Words) -> int:
    census, grid = world.census, world.totals
    if census.reals and world.grid.width * world.grid.height > MOST_CELLS:
        return TOO_MANY_REALS
    if share_cells(world, grid):
        return NO_MEMORY
    sums, wholes = grid.steps[grid.runs.last_step].table, census.wholes
    fill_bytes(sums, 0, 8 * (wholes + census.reals * REAL_WORDS))
    perform(world, grid, grid.runs, world.grid.jobs.generation, 0, grid.height)
    copy_bytes(row, sums, 8 * wholes)
    for number in range(census.reals):
        Doubles(row)[wholes + number] = rounded_sum(sums + (wholes + number * REAL_WORDS))
    return 0
