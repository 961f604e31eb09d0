"""The rest of what a built world offers. Python has these from its own records and threads."""

from rulec.base.tuning import TUNING
from rulec.ir import HIGHEST
from rulec.kernels.runtime.boxes import set_box
from rulec.kernels.runtime.counting import count
from rulec.kernels.runtime.events import clear_events, forget_events
from rulec.kernels.runtime.memory import index_of, is_outside, release
from rulec.kernels.runtime.records import (
    BACKWARDS,
    BAD_BOX,
    BAD_GENERATION,
    BAD_THREADS,
    NO_MEMORY,
    ROOT,
    Squares,
    World,
)
from rulec.kernels.runtime.squares import content_plane, copy_plane, release_squares
from rulec.kernels.runtime.states import read_states
from rulec.kernels.runtime.stepping import awake_cells, begin_steps, end_steps
from rulec.kernels.runtime.waking import wake_box
from rulec.kernels.tiles.layout import Job
from rulec.kir.language import (
    Bytes,
    Doubles,
    address,
    atomic_add,
    atomic_load,
    call,
    copy_bytes,
    export,
    where,
)

_SHARE_OF_A_RUN, _SHARE_OF_A_BATCH = TUNING.share_of_a_run, TUNING.share_of_a_batch
_BATCH = 1 << 26  # cell updates, after which the threads are counted again
_GATE = 8  # the word of `Grid.arrivals` that lets them start


@export
def free(world: World) -> None:
    host = world.release
    release(host, world.totals.memory if address(world.totals) else 0)
    release(host, world.shades.memory if address(world.shades) else 0)
    release(host, address(world.event_logs.rows) if world.event_count else 0)
    release(host, world.grid.memory)
    release_squares(world, Squares(world.grid.squares))
    release(host, address(world) - 8 * ROOT)


@export
def step(world: World, generations: int, x: int, y: int, width: int, height: int) -> int:
    grid = world.grid
    if generations < 0:
        return BACKWARDS
    if generations > HIGHEST - world.generation:
        return BAD_GENERATION
    if is_outside(grid, x, y, width, height):
        return BAD_BOX
    if world.box_error and width * height != grid.width * grid.height:
        return world.box_error
    if generations and grid.run_count and set_box(world, x, y, width, height):
        return NO_MEMORY
    if world.event_count and forget_events(world):
        return NO_MEMORY
    if not grid.run_count:
        world.generation += generations
    while generations and grid.run_count:
        if world.team.size > 1:
            _step_together(world, generations)
        else:
            begin_steps(world, generations, 1 << 62, 1)
            call(world.advance, grid.jobs)
        generations -= end_steps(world, generations)
    return 0


def _step_together(world: World, generations: int) -> None:
    """One batch, on as many threads as have enough to do. They last only as long as it does."""
    grid, team, threads = world.grid, world.team, 1
    stages = grid.runs[grid.run_count - 1].last_step + 1
    share = max(_SHARE_OF_A_RUN, _SHARE_OF_A_BATCH // generations // stages)
    wanted = min(team.size, awake_cells(grid) // share >> where(grid.slices > 0, 3, 0))
    grid.arrivals[_GATE] = 0
    while threads < wanted:
        team.handles[threads] = call(team.start, grid.jobs[threads])
        if not team.handles[threads]:
            break
        threads += 1
    begin_steps(world, generations, _BATCH, threads)
    atomic_add(grid.arrivals + _GATE, 1)
    call(world.advance, grid.jobs)
    for thread in range(1, threads):
        call(team.join, team.handles[thread])


@export
def take_part(job: Job) -> None:
    """What a thread of the team does. It waits until it is known how many there are."""
    while not atomic_load(job.grid.arrivals + _GATE):
        call(job.grid.give_way)
    call(World(job.grid.world).advance, job)


@export
def set_threads(world: World, size: int, start: int, join: int, give_way: int) -> int:
    if not 1 <= size <= world.grid.job_count:
        return BAD_THREADS
    world.team.size, world.team.start, world.team.join = size, start, join
    world.grid.give_way = give_way
    return 0


@export
def width(world: World) -> int:
    return world.grid.width


@export
def height(world: World) -> int:
    return world.grid.height


@export
def generation(world: World) -> int:
    return world.generation


@export
def seed(world: World) -> int:
    return world.seed


@export
def set_clock(world: World, generation: int, seed: int) -> int:
    if generation < 0:
        return BAD_GENERATION
    world.generation, world.seed = generation, seed
    clear_events(world)
    wake_box(world.grid, 0, 0, world.grid.width, world.grid.height)
    return 0


@export
def params(world: World) -> int:
    """The address of their values."""
    return address(world.values)


@export
def properties(world: World) -> int:
    """The address of their values."""
    return address(world.properties)


@export
def read_stored(
    world: World, number: int, x: int, y: int, width: int, height: int, values: Bytes, pitch: int
) -> None:
    """A quantity in the type that it is stored in or, for -1, the states."""
    grid = world.grid
    if grid.slices:
        read_states(grid, index_of(grid, x, y), width, height, values, pitch)
    else:
        copy_plane(grid, content_plane(world, number), x, y, width, height, values, pitch, 0)


@export
def measures(world: World, values: Doubles) -> int:
    census = world.census
    error = count(world, census.own_row, 1)
    if not error:
        call(census.work_out, world)
        copy_bytes(values, census.results, 8 * census.measure_count)
    return error
