"""What comes before and after the threads run the scheduler."""

from rulec.kernels.draws import fork
from rulec.kernels.runtime.events import sleep_through
from rulec.kernels.runtime.records import World
from rulec.kernels.runtime.waking import wake_tile
from rulec.kernels.tiles.boxes import listed_tile, stepped_count
from rulec.kernels.tiles.buffers import exchange
from rulec.kernels.tiles.layout import AT_REST, Grid
from rulec.kir.language import copy_bytes, export, trailing_zeros

_LONGEST_BATCH = 1 << 32


@export
def begin_steps(world: World, generations: int, budget: int, threads: int) -> None:
    """Each of the threads is then to call `advance`, which stops early after `budget` cells."""
    grid = world.grid
    if grid.vigil > 1 and grid.generation != world.generation - grid.clock:
        _keep_awake(grid)
    grid.generation, grid.seed_key = world.generation - grid.clock, fork(world.seed, 1)
    grid.stop, grid.budget = grid.clock + min(generations, _LONGEST_BATCH), budget
    grid.halted, grid.threads, grid.arrivals[0] = 0, threads, 0
    for thread in range(threads):
        job, share = grid.jobs[thread], grid.shares[thread]
        job.barriers = job.turn = share.taken_even = share.taken_odd = 0
    share_planes(grid)
    grid.order = _order(grid) if grid.boxed else 0


def _keep_awake(grid: Grid) -> None:
    """The generation has jumped, so a pass with a period may act later than it would have."""
    for place in range(stepped_count(grid)):
        if grid.until[listed_tile(grid, place)] >= grid.clock:
            wake_tile(grid, listed_tile(grid, place))


@export
def share_planes(grid: Grid) -> None:
    """Each thread flips its own list of the planes. Between steps, the first one's counts."""
    for thread in range(1, grid.threads):
        copy_bytes(grid.jobs[thread].planes, grid.jobs.planes, 8 * grid.plane_count)


@export
def end_steps(world: World, generations: int) -> int:
    """The generations that were done. A world at rest has done them all."""
    grid = world.grid
    done, planes = grid.generation + grid.clock - world.generation, grid.jobs.planes
    if grid.halted == AT_REST:
        # Where it blinks, its two buffers would have taken turns.
        for plane in range(0, grid.plane_count * (grid.blinks & generations - done), 2):
            planes[plane], planes[plane + 1] = planes[plane + 1], planes[plane]
        sleep_through(world)
        done = generations
    if grid.boxed:
        _flip_back(grid)
    world.generation += done
    return done


def _order(grid: Grid) -> int:
    planes, order, pairs = grid.jobs.planes, 0, grid.flipped
    while pairs:
        pair = trailing_zeros(pairs)
        order |= (planes[2 * pair] > planes[2 * pair + 1]) << pair
        pairs &= pairs - 1
    return order


def _flip_back(grid: Grid) -> None:
    """The tiles outside a box took no part, so their cells are in the buffers that they were in."""
    planes, pairs = grid.jobs.planes, _order(grid) ^ grid.order
    while pairs:
        pair = trailing_zeros(pairs)
        for place in range(grid.stepped_count):
            tile = grid.tiles[grid.listed[place]]
            if grid.blinks or tile.uneven >> pair & 1:
                exchange(grid, tile, 2 * pair)
        planes[2 * pair], planes[2 * pair + 1] = planes[2 * pair + 1], planes[2 * pair]
        pairs &= pairs - 1


@export
def awake_cells(grid: Grid) -> int:
    cells = 0
    for place in range(stepped_count(grid)):
        index = listed_tile(grid, place)
        tile = grid.tiles[index]
        cells += tile.width * tile.height * (grid.until[index] >= grid.clock)
    return cells
