"""Running the passes of scenes, shades and totals: at once, with no tiles and on one thread."""

from rulec.kernels.draws import fork
from rulec.kernels.runtime.memory import index_of, place_of
from rulec.kernels.runtime.records import World
from rulec.kernels.runtime.states import read_states
from rulec.kernels.tiles.buffers import flip
from rulec.kernels.tiles.layout import SERIAL, Grid, Run
from rulec.kernels.tiles.surveys import take_surveys
from rulec.kernels.tiles.teamwork import map_strip
from rulec.kir.language import call, outline


def share_cells(world: World, grid: Grid) -> int:
    """Point the grid at the world's cells as they are now. Sliced ones have to be copied."""
    own, planes = world.grid, grid.borrowed
    while planes[0] >= 0:
        grid.jobs.planes[planes[0]] = own.jobs.planes[planes[0]]
        planes += 1
    grid.pane_x, grid.pane_y = own.pane_x, own.pane_y
    grid.pane_width, grid.pane_height = own.pane_width, own.pane_height
    error = 0 if grid.memory else call(world.lay_out, world, grid)
    if own.slices and not error:
        cells = place_of(grid, 0, grid.origin)
        read_states(own, own.origin, own.width, own.height, cells, grid.stride)
    return error


def perform(world: World, grid: Grid, run: Run, generation: int) -> None:
    """All over the grid's pane."""
    perform_in(
        world, grid, run, generation, grid.pane_x, grid.pane_y, grid.pane_width, grid.pane_height
    )


@outline
def perform_in(
    world: World, grid: Grid, run: Run, generation: int, x: int, y: int, width: int, height: int
) -> None:
    """In a box, and a little beside it. Its regions and totals take in the whole world."""
    job, strip = grid.jobs, grid.strips
    strip.x, strip.y, strip.height = x & -grid.vector, y, height
    strip.width = min(x + width + grid.vector - 1 & -grid.vector, grid.width) - strip.x
    strip.at, strip.activity = index_of(grid, strip.x, y), grid.activity
    grid.strip_count, grid.generation, job.generation = 1, generation, generation
    job.key, job.numbers = fork(fork(fork(world.seed, 1), generation), run.occasion), run.numbers
    job.place = run.number
    take_surveys(job, run, 1)
    for number in range(run.first_step, run.last_step + 1):
        step = grid.steps[number]
        job.table = step.table
        if step.kind == SERIAL:
            call(step.function, job)
        else:
            map_strip(job, step, strip)
        flip(job, step)
