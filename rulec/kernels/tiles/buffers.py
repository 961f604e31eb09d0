"""The two buffers of a plane that stages rewrite."""

from rulec.kernels.tiles.layout import UNEVEN, Grid, Job, Step, Tile
from rulec.kir.language import Bytes, lanes, load, store


def flip(job: Job, step: Step) -> None:
    planes, flips = job.planes, step.flips
    while flips[0] >= 0:
        planes[flips[0]], planes[flips[0] + 1] = planes[flips[0] + 1], planes[flips[0]]
        flips += 1


def even_out(job: Job, step: Step, index: int) -> None:
    """What the step would do to a tile in which nothing happens: copy it, without old marks."""
    grid, flips = job.grid, step.flips
    tile = grid.tiles[index]
    while flips[0] >= 0:
        bit = 1 << (flips[0] >> 1)
        drops = (bit == grid.marks_bit) & (tile.marks & ~job.marked != 0)
        if drops or tile.uneven & bit:
            _copy(job, tile, flips[0], job.marked if drops else -1)
        tile.uneven &= ~bit
        tile.marks &= job.marked if drops else -1
        flips += 1
    if not tile.uneven | tile.marks:
        grid.flags[index] &= ~UNEVEN


def _copy(job: Job, tile: Tile, plane: int, kept_bits: int) -> None:
    """A ragged tile's last vector spills into the halo, as a stage's does."""
    depth = job.grid.depths[plane]
    now, spare = Bytes(job.planes[plane]), Bytes(job.planes[plane + 1])
    start, stride, width = (
        tile.at * depth >> 3,
        job.stride * depth >> 3,
        tile.width * depth + 7 >> 3,
    )
    stop = start + tile.height * stride
    for row in range(start, stop, stride):
        for at in range(row, row + width, lanes()):
            cells = load(now + at) & kept_bits
            store(spare + at, cells)
            if kept_bits >= 0:
                store(now + at, cells)


def exchange(grid: Grid, tile: Tile, plane: int) -> None:
    """What `flip` does to a whole plane, for one tile alone."""
    depth = grid.depths[plane]
    now, spare = Bytes(grid.jobs.planes[plane]), Bytes(grid.jobs.planes[plane + 1])
    for row in range(tile.height):
        start = (tile.at + row * grid.stride) * depth >> 3
        for at in range(start, start + (tile.width * depth + 7 >> 3), lanes()):
            cells = load(now + at)
            store(now + at, load(spare + at))
            store(spare + at, cells)
