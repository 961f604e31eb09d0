"""Laying a scene out in a box alone. The lines run on planes of their own, a little larger."""

from rulec.kernels.runtime.events import clear_events
from rulec.kernels.runtime.lines import follow_lines, refusal
from rulec.kernels.runtime.memory import allocate, index_of, is_outside, place_of, release
from rulec.kernels.runtime.panes import drop_pane, make_squares, pane_side
from rulec.kernels.runtime.records import BAD_BOX, FILL, NO_MEMORY, SIDE, Scene, Squares, World
from rulec.kernels.runtime.squares import copy_to_world, release_squares
from rulec.kernels.runtime.states import write_states
from rulec.kernels.runtime.waking import wake_box
from rulec.kernels.runtime.walls import build_walls
from rulec.kernels.tiles.layout import Grid
from rulec.kir.language import address, call, export

_PIECE = 512  # cells a side, of a large world's first scene
_AREA = SIDE * SIDE
_SLACK = 1024  # bytes round a plane, for vectors that overhang it


@export
def generate(world: World, number: int, x: int, y: int, width: int, height: int) -> int:
    error = refusal(world, number)
    if error:
        return error
    if is_outside(world.grid, x, y, width, height):
        return BAD_BOX
    scene, grid, own = world.scenes[number], world.fills, world.grid
    if scene.error or not width * height:
        return scene.error
    # Each line goes wrong as far from the pane's sides as it can see.
    grid.pane_x, grid.pane_width = pane_side(x, width, scene.across, own.width, own.wraps_across)
    grid.pane_y, grid.pane_height = pane_side(y, height, scene.down, own.height, own.wraps_down)
    borrowed = _lay_out_apart(world, grid)
    error = 0 if borrowed else NO_MEMORY
    if borrowed:
        generation, world.generation = world.generation, scene.generation
        follow_lines(world, grid, scene)
        world.generation = generation
        if own.slices:
            cells = place_of(grid, 0, index_of(grid, x, y))
            write_states(own, index_of(own, x, y), width, height, cells, grid.stride)
        else:
            error = copy_to_world(world, grid, x, y, width, height)
        wake_box(own, x, y, width, height)
    release(world.release, borrowed)
    release(world.release, grid.memory)
    grid.memory = 0
    return error


def _lay_out_apart(world: World, grid: Grid) -> int:
    """Give the grid memory for the planes that it otherwise borrows. The result is that, or 0."""
    count = depths = 0
    while grid.borrowed[count] >= 0:
        grid.jobs.planes[grid.borrowed[count]] = 0
        count, depths = count + 1, depths + grid.depths[grid.borrowed[count]]
    if call(world.lay_out, world, grid):
        return 0
    cells = grid.plane_rows * grid.stride
    memory = allocate(world.allocate, (cells * depths >> 3) + (count + 1) * _SLACK)
    start = memory + _SLACK
    for place in range(count if memory else 0):
        plane = grid.borrowed[place]
        grid.jobs.planes[plane] = start
        build_walls(grid, plane)
        start += (cells * grid.depths[plane] >> 3) + _SLACK
    return memory


@export
def reset_squares(world: World, number: int) -> int:
    """As `reset`, a piece at a time, so that the squares which stay empty get no memory."""
    grid, scene = world.grid, world.scenes[number]
    old, pane_width = Squares(grid.squares), grid.pane_width
    grid.squares, grid.pane_width = make_squares(world), 0
    error = _generate_all(world, scene, number) if grid.squares else NO_MEMORY
    if error:
        old, grid.squares, grid.pane_width = Squares(grid.squares), address(old), pane_width
    else:
        world.generation = scene.generation
        clear_events(world)
        drop_pane(world)
    release_squares(world, old)
    return error


def _generate_all(world: World, scene: Scene, number: int) -> int:
    grid, has_fills, error = world.grid, False, 0
    for n in range(scene.line_count):
        has_fills |= scene.lines[n].kind == FILL
    if not has_fills:
        for n in range(scene.line_count):
            line = scene.lines[n]
            error |= generate(world, number, line.x, line.y, line.width, line.height)
        return error
    # A fill may touch every cell. If there is no room for that, it is best to know at once.
    trial = allocate(world.allocate, grid.width * grid.height * Squares(grid.squares).size // _AREA)
    if not trial:
        return NO_MEMORY
    release(world.release, trial)
    for y in range(0, grid.height, _PIECE):
        for x in range(0, grid.width, _PIECE):
            width, height = min(grid.width - x, _PIECE), min(grid.height - y, _PIECE)
            if generate(world, number, x, y, width, height):
                return NO_MEMORY
    return 0
