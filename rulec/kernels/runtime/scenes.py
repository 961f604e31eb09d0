"""Starting a world again from a scene."""

from rulec.kernels.runtime.aside import share_cells
from rulec.kernels.runtime.events import clear_events
from rulec.kernels.runtime.lines import follow_lines, refusal
from rulec.kernels.runtime.memory import place_of, release
from rulec.kernels.runtime.records import NO_MEMORY, World
from rulec.kernels.runtime.states import write_states
from rulec.kernels.runtime.waking import wake_tile
from rulec.kernels.tiles.layout import Grid
from rulec.kir.language import call, copy_bytes, export


@export
def reset(world: World, number: int) -> int:
    error = refusal(world, number)
    if error:
        return error
    scene, grid, own = world.scenes[number], world.fills, world.grid
    if own.squares and not scene.error | scene.across | scene.down:
        return call(world.reset_squares, world, number)
    if own.squares and call(world.hold, world, 0, 0, own.width, own.height):
        return NO_MEMORY
    error = share_cells(world, grid)
    if error:
        return error
    if world.grid.slices and not grid.reach_across | grid.reach_down:
        # Fills that read only their own cell can write in place, which halves the memory in use.
        grid.jobs.planes[1] = grid.jobs.planes[0]
    world.generation = scene.generation
    clear_events(world)
    error = follow_lines(world, grid, scene)
    _hand_back(world, grid)
    release(world.release, grid.memory)
    grid.memory = 0
    return error


def _hand_back(world: World, grid: Grid) -> None:
    """A plane that the fills have flipped is no longer where the world has it."""
    own = world.grid
    if own.slices:
        cells = place_of(grid, 0, grid.origin)
        write_states(own, own.origin, own.width, own.height, cells, grid.stride)
    for number in range(0 if own.slices else -1, world.quantity_count):
        plane = world.quantities[number].plane if number >= 0 else 0
        if own.jobs.planes[plane] != grid.jobs.planes[plane]:
            size = grid.plane_rows * grid.stride * grid.depths[plane] >> 3
            copy_bytes(place_of(own, plane, 0), place_of(grid, plane, 0), size)
    for tile in range(own.tile_count):
        wake_tile(own, tile)
