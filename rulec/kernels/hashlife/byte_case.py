"""The base case for leaves of bytes: the bytes engine's stages, run on a tiny world.

Four leaves are laid out as one grid with no halo. Each stage spoils a border as wide as it reads,
so the next one works on less, and only the middle is left at the end.
"""

from rulec.kernels.tiles.layout import CELLS, MARKS, Job, Span, Step
from rulec.native.language import LANES, Ints32, Record, call, export, inline


class Patch(Record):
    job: Job
    span: Span
    steps: Step  # of a whole generation
    step_count: int
    side: int  # of a leaf; a multiple of 4


@inline
def _copy_square(to: Ints32, to_stride: int, source: Ints32, stride: int, side: int) -> None:
    """Strides are in fours of cells."""
    for column in range(side >> 2):
        for row in range(side):
            to[row * to_stride + column] = source[row * stride + column]


@inline
def _aim(span: Span, width: int, across: int, down: int) -> None:
    """At the grid without a border. Short rows go as one, so that a vector takes in several."""
    span.at, span.width, span.height = down * width + across, width - 2 * across, width - 2 * down
    if width < LANES:
        span.width, span.height = width * width - 2 * span.at, 1


@export
def base_case(
    patch: Patch,
    nw: Ints32,
    ne: Ints32,
    sw: Ints32,
    se: Ints32,
    result: Ints32,
    generations: int,
    t: int,
) -> None:
    job, side = patch.job, patch.side
    planes, fours = job.planes, side >> 2
    north = Ints32(planes[CELLS])
    south = north + 2 * fours * side
    _copy_square(north, 2 * fours, nw, fours, side)
    _copy_square(north + fours, 2 * fours, ne, fours, side)
    _copy_square(south, 2 * fours, sw, fours, side)
    _copy_square(south + fours, 2 * fours, se, fours, side)
    across = down = 0
    for generation in range(t, t + generations):
        job.generation, job.marked = generation, 0
        for number in range(patch.step_count):
            step = patch.steps[number]
            across, down = across + step.across, down + step.down
            _aim(patch.span, 2 * side, across, down)
            job.table = step.table
            call(step.function, job, patch.span)
            if step.flips >> CELLS & 1:
                planes[CELLS], planes[CELLS + 1] = planes[CELLS + 1], planes[CELLS]
            if step.flips >> MARKS & 1:
                planes[MARKS], planes[MARKS + 1] = planes[MARKS + 1], planes[MARKS]
                job.marked = -1
    middle = Ints32(planes[CELLS] + side * side + (side >> 1))
    _copy_square(result, fours, middle, 2 * fours, side)
