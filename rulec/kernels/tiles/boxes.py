"""Stepping only a box of a finite world.

The tiles that the box touches take part. They and the ring of tiles round them are *listed*, and
the scheduler looks at no others. Within a tile, `lower.cells.boxes` keeps to the box's own cells.
"""

from rulec.kernels.tiles.lanes import true_row
from rulec.kernels.tiles.layout import Grid, Job, Step, Strip, Tile
from rulec.kir.language import Words, inline, lanes, outline


@inline
def listed_count(grid: Grid) -> int:
    return grid.listed_count if grid.boxed else grid.tile_count


@inline
def stepped_count(grid: Grid) -> int:
    """The tiles that take part, which are listed first."""
    return grid.stepped_count if grid.boxed else grid.tile_count


@inline
def listed_tile(grid: Grid, place: int) -> int:
    return grid.listed[place] if grid.boxed else place


@inline
def is_stepped(grid: Grid, tile: Tile) -> bool:
    left, top = tile.x - grid.box_x, tile.y - grid.box_y
    is_within = -tile.width < left < grid.box_width and -tile.height < top < grid.box_height
    return is_within or not grid.boxed


@inline
def at_rim(boxed: int, job: Job, x: int, y: int) -> bool:
    """Whether the vector at (x, y) has a cell outside the box, or can reach one."""
    if not boxed:
        return False
    grid = job.grid
    left, top = x - grid.reach_across - grid.box_x, y - grid.reach_down - grid.box_y
    right = grid.box_width - left - lanes() - 2 * grid.reach_across
    return (left | top | right | grid.box_height - top - 1 - 2 * grid.reach_down) < 0


@outline
def box_bits(job: Job, x: int, y: int) -> int:
    """A bit for each of the 64 cells from (x, y) on, which is set if the cell is in the box."""
    grid = job.grid
    if not 0 <= true_row(job, y) - grid.box_y < grid.box_height:
        return 0
    if not grid.wraps_across:
        return _ones(grid.box_x - x, grid.box_width)
    left = grid.box_x - x % grid.width
    return _ones(left, grid.box_width) | _ones(left + grid.width, grid.box_width)


def _ones(first: int, count: int) -> int:
    return _ones_below(first + count) & ~_ones_below(first)


def _ones_below(bit: int) -> int:
    return -1 if bit >= 64 else (1 << max(bit, 0)) - 1


@outline
def undo_outside(job: Job, step: Step, strip: Strip) -> None:
    """A circuit steps whole tiles, so the cells outside the box get their old bits back."""
    for row in range(strip.height):
        for column in range(0, strip.width, 64):
            inside, flips = box_bits(job, strip.x + column, strip.y + row), step.flips
            at = strip.at + row * job.stride + column >> 6
            while inside != -1 and flips[0] >= 0:
                old, new = Words(job.planes[flips[0]]), Words(job.planes[flips[0] + 1])
                new[at] = new[at] & inside | old[at] & ~inside
                flips += 1
