"""The base case for leaves of bytes: the bytes engine's stages, run on a tiny world.

Four leaves are laid out as one grid with no halo. Each stage spoils a border as wide as it reads,
so the next one works on less, and only the middle is left at the end.
"""

from rulec.kernels.tiles.buffers import flip
from rulec.kernels.tiles.layout import Job, Strip
from rulec.kir.language import Ints32, call, export, inline, lanes


@inline
def _copy_square(to: Ints32, to_stride: int, source: Ints32, stride: int, side: int) -> None:
    """Strides are in fours of cells."""
    for column in range(side >> 2):
        for row in range(side):
            to[row * to_stride + column] = source[row * stride + column]


@inline
def _aim(strip: Strip, width: int, across: int, down: int) -> None:
    """At the grid without a border. Short rows go as one, so that a vector takes in several."""
    strip.at = down * width + across
    strip.width, strip.height = width - 2 * across, width - 2 * down
    if width < lanes():
        strip.width, strip.height = width * width - 2 * strip.at, 1


@export
def base_case(
    job: Job,
    nw: Ints32,
    ne: Ints32,
    sw: Ints32,
    se: Ints32,
    result: Ints32,
    generations: int,
    t: int,
) -> None:
    grid, strip, side = job.grid, job.band, job.stride >> 1  # of a leaf; a multiple of 4
    planes, fours = job.planes, side >> 2
    north = Ints32(planes[0])
    south = north + 2 * fours * side
    _copy_square(north, 2 * fours, nw, fours, side)
    _copy_square(north + fours, 2 * fours, ne, fours, side)
    _copy_square(south, 2 * fours, sw, fours, side)
    _copy_square(south + fours, 2 * fours, se, fours, side)
    across = down = 0
    for generation in range(t, t + generations):
        for number in range(grid.run_count):
            run = grid.runs[number]
            job.generation, job.marked, job.repeat = generation, run.marked, run.repeat
            job.numbers = run.numbers
            for index in range(run.first_step, run.last_step + 1):
                step = grid.steps[index]
                across, down = across + step.across, down + step.down
                _aim(strip, 2 * side, across, down)
                job.table = step.table
                call(step.function, job, strip)
                flip(job, step)
    middle = Ints32(planes[0] + side * side + (side >> 1))
    _copy_square(result, fours, middle, 2 * fours, side)
