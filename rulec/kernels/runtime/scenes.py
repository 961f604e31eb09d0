"""Starting a world again from a scene."""

from rulec.kernels.runtime.aside import perform, share_cells
from rulec.kernels.runtime.events import clear_events
from rulec.kernels.runtime.memory import index_of, is_outside, place_of, release
from rulec.kernels.runtime.particles import give_starts, put_particle, put_value, value_at
from rulec.kernels.runtime.records import BAD_SCENE, FILL, VALUES, Line, World
from rulec.kernels.runtime.states import write_states
from rulec.kernels.runtime.waking import wake_tile
from rulec.kernels.tiles.layout import Grid
from rulec.kir.language import Shorts, copy_bytes, export, fill_bytes


@export
def reset(world: World, number: int) -> int:
    if not 0 <= number < world.scene_count:
        return BAD_SCENE
    scene, grid = world.scenes[number], world.fills
    for n in range(scene.line_count):
        line = scene.lines[n]
        if is_outside(world.grid, line.x, line.y, line.width, line.height):
            return line.error
    error = share_cells(world, grid)
    if error:
        return error
    if world.grid.slices and not grid.reach_across | grid.reach_down:
        # Fills that read only their own cell can write in place, which halves the memory in use.
        grid.jobs.planes[1] = grid.jobs.planes[0]
    world.generation = scene.generation
    clear_events(world)
    for y in range(grid.height):
        fill_bytes(place_of(grid, 0, index_of(grid, 0, y)), 0, grid.width)
    give_starts(world, grid, False)
    for n in range(scene.line_count):
        line = scene.lines[n]
        if line.kind == FILL:
            perform(world, grid, grid.runs[line.number], 0, 0, grid.height)
        else:
            _place(world, grid, line)
    _hand_back(world, grid)
    release(world.release, grid.memory)
    grid.memory = 0
    return 0


def _place(world: World, grid: Grid, line: Line) -> None:
    for n in range(line.width * line.height):
        x, y = line.x + n % line.width, line.y + n // line.width
        if line.kind == VALUES:
            quantity = world.quantities[line.number]
            value = value_at(grid, quantity, line.cells + n * (grid.depths[quantity.plane] >> 3))
            put_value(grid, quantity, index_of(grid, x, y), value)
        elif Shorts(line.cells)[n]:
            put_particle(world, grid, x, y, Shorts(line.cells)[n] - 1, line.number)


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
