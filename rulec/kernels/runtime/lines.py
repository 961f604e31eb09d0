"""Following the lines of a scene, in the pane of the grid that runs its fills."""

from rulec.kernels.draws import fork
from rulec.kernels.runtime.aside import perform
from rulec.kernels.runtime.memory import index_of, is_outside, place_of, release
from rulec.kernels.runtime.particles import give_starts, put_particle, put_value, value_at
from rulec.kernels.runtime.records import BAD_SCENE, FILL, PASS, VALUES, Line, Scene, World
from rulec.kernels.tiles.layout import Grid
from rulec.kir.language import Shorts, call, copy_bytes, fill_bytes


def refusal(world: World, number: int) -> int:
    """The error, if there is no such scene or it does not fit the world."""
    if not 0 <= number < world.scene_count:
        return BAD_SCENE
    scene = world.scenes[number]
    for n in range(scene.line_count):
        line = scene.lines[n]
        if is_outside(world.grid, line.x, line.y, line.width, line.height):
            return line.error
    return 0


def follow_lines(world: World, grid: Grid, scene: Scene) -> int:
    """The result is the error, if there was no memory for a pass."""
    error = 0
    for y in range(grid.pane_y, grid.pane_y + grid.pane_height):
        fill_bytes(place_of(grid, 0, index_of(grid, grid.pane_x, y)), 0, grid.pane_width)
    give_starts(world, grid, False)
    for n in range(scene.line_count):
        line = scene.lines[n]
        if line.kind == FILL:
            perform(world, grid, grid.runs[line.number], 0)
        elif line.kind == PASS:
            error |= _run_pass(world, grid, line)
        else:
            _place(world, grid, line)
    return error


def _run_pass(world: World, fills: Grid, line: Line) -> int:
    """As a generation of a grid of its own, whose tiles make a loop cost only what changes."""
    grid = line.grid
    grid.pane_width, grid.pane_height = fills.width, fills.height
    error = call(world.lay_out, world, grid)
    if error:
        return error
    _copy_cells(world, grid, fills)
    grid.generation, grid.seed_key = -grid.clock, fork(fork(world.seed, line.number), 1)
    grid.stop, grid.budget, grid.halted, grid.abandoned = grid.clock + 1, 0, 0, 0
    grid.is_interrupted = world.grid.is_interrupted
    call(world.advance, grid.jobs)
    _copy_cells(world, fills, grid)
    release(world.release, grid.memory)
    grid.memory = 0
    return 0


def _copy_cells(world: World, to: Grid, source: Grid) -> None:
    for number in range(-1, world.quantity_count):
        plane = world.quantities[number].plane if number >= 0 else 0
        for y in range(to.height):
            row = place_of(source, plane, index_of(source, 0, y))
            size = to.width * to.depths[plane] >> 3
            copy_bytes(place_of(to, plane, index_of(to, 0, y)), row, size)


def _place(world: World, grid: Grid, line: Line) -> None:
    top, bottom = (
        max(line.y, grid.pane_y),
        min(line.y + line.height, grid.pane_y + grid.pane_height),
    )
    left, right = max(line.x, grid.pane_x), min(line.x + line.width, grid.pane_x + grid.pane_width)
    for y in range(top, bottom):
        for x in range(left, right):
            n = (y - line.y) * line.width + x - line.x
            if line.kind == VALUES:
                quantity = world.quantities[line.number]
                place = line.cells + n * (grid.depths[quantity.plane] >> 3)
                put_value(grid, quantity, x, y, value_at(grid, quantity, place))
            elif Shorts(line.cells)[n]:
                put_particle(world, grid, x, y, Shorts(line.cells)[n] - 1, line.number)
