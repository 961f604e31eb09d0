"""The rest of what a built world offers. Python has these from its own records and threads."""

from rulec.ir import HIGHEST
from rulec.kernels.runtime.counting import count
from rulec.kernels.runtime.events import clear_events, forget_events
from rulec.kernels.runtime.memory import index_of, is_outside, release
from rulec.kernels.runtime.records import BACKWARDS, BAD_BOX, BAD_GENERATION, NO_MEMORY, ROOT, World
from rulec.kernels.runtime.states import read_states
from rulec.kernels.runtime.stepping import begin_steps, end_steps
from rulec.kernels.runtime.waking import wake_box
from rulec.kir.language import Bytes, Doubles, address, call, copy_bytes, export


@export
def free(world: World) -> None:
    host = world.release
    release(host, world.totals.memory if address(world.totals) else 0)
    release(host, world.shades.memory if address(world.shades) else 0)
    release(host, address(world.event_logs.rows) if world.event_count else 0)
    release(host, world.grid.memory)
    release(host, address(world) - 8 * ROOT)


@export
def step(world: World, generations: int) -> int:
    if generations < 0:
        return BACKWARDS
    if generations > HIGHEST - world.generation:
        return BAD_GENERATION
    if world.event_count and forget_events(world):
        return NO_MEMORY
    if not world.grid.run_count:
        world.generation += generations
    while generations and world.grid.run_count:
        begin_steps(world, generations, 1 << 62, 1)
        call(world.advance, world.grid.jobs)
        generations -= end_steps(world, generations)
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
def read_cells(world: World, x: int, y: int, width: int, height: int, cells: Bytes) -> int:
    if is_outside(world.grid, x, y, width, height):
        return BAD_BOX
    read_states(world.grid, index_of(world.grid, x, y), width, height, cells, width)
    return 0


@export
def measures(world: World, values: Doubles) -> int:
    census = world.census
    error = count(world, census.own_row, 1)
    if not error:
        call(census.work_out, world)
        copy_bytes(values, census.results, 8 * census.measure_count)
    return error
