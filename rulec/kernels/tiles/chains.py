"""Follows moves from cell to cell, for the chains and cycles that sweeps leave unsettled.

Each cell is visited a fixed number of times. `job.table` holds (dx, dy) for each move's code, and
in place of code 0 whether there is a PICK plane to consult.
"""

from collections.abc import Callable

from rulec.kernels.tiles.layout import (
    CODE,
    CYCLING,
    OPEN,
    PICK,
    STATUS,
    STAYS,
    UNKNOWN,
    VISITED,
    Job,
    Span,
)
from rulec.native.language import (
    LANES,
    Bytes,
    Shorts,
    export,
    inline,
    lane_bits,
    load,
    trailing_zeros,
)


@inline
def read(job: Job, plane: int, at: int) -> int:
    if job.world.depths[plane] == 8:
        return Bytes(job.planes[plane])[at]
    return Shorts(job.planes[plane])[at]


@inline
def set_status(job: Job, at: int, status: int) -> None:
    if job.world.depths[STATUS] == 8:
        Bytes(job.planes[STATUS])[at] = status
    else:
        Shorts(job.planes[STATUS])[at] = status


def _unknown_lanes(job: Job, at: int) -> int:
    if job.world.depths[STATUS] == 8:
        return lane_bits(load(Bytes(job.planes[STATUS]) + at) == UNKNOWN)
    return lane_bits(load(Shorts(job.planes[STATUS]) + at) == UNKNOWN)


def follow(job: Job, tile: int, x: int, y: int, at: int) -> tuple[int, int, int, int]:
    """Where the cell's move aims. In a finite world any tile serves to find any cell."""
    world, code = job.world, read(job, CODE, at)
    x, y = x + job.table[2 * code], y + job.table[2 * code + 1]
    home = world.tiles[tile]
    if world.infinite:
        across = (x >= home.x) + (x >= home.x + home.width)
        down = (y >= home.y) + (y >= home.y + home.height)
        tile = world.links[9 * tile + 3 * down + across]
        home = world.tiles[tile]
    elif x < 0 or x >= world.width or y < 0 or y >= world.height:
        x, y = x % world.width, y % world.height
    return tile, x, y, home.at + (y - home.y) * job.stride + x - home.x


def each_unknown(job: Job, span: Span, visit: Callable[[Job, int, int, int, int], None]) -> None:
    for row in range(span.height):
        start = span.at + row * job.stride
        for first in range(0, span.width, LANES):
            lanes = _unknown_lanes(job, start + first)
            while lanes:
                column = first + trailing_zeros(lanes)
                lanes &= lanes - 1
                if column < span.width and read(job, STATUS, start + column) == UNKNOWN:
                    visit(job, span.tile, span.x + column, span.y + row, start + column)


@export
def walk(job: Job) -> None:
    for index in range(job.world.span_count):
        if job.world.spans[index].unknown:
            each_unknown(job, job.world.spans[index], _settle_chain)


def _settle_chain(job: Job, tile: int, x: int, y: int, at: int) -> None:
    """Walk to a settled cell or round a cycle, then walk again to write the verdicts."""
    tile_ahead, x_ahead, y_ahead, end = tile, x, y, at
    length, refused = 0, 0
    while read(job, STATUS, end) == UNKNOWN:
        set_status(job, end, VISITED)
        code = read(job, CODE, end)
        tile_ahead, x_ahead, y_ahead, end = follow(job, tile_ahead, x_ahead, y_ahead, end)
        length += 1
        if job.table[1] and read(job, PICK, end) != code:
            refused = length  # and so is everything behind it
    if read(job, STATUS, end) != OPEN:
        refused = length
    verdict = STAYS
    for link in range(length):
        if at == end:
            verdict = CYCLING
        set_status(job, at, verdict if link < refused else OPEN)
        tile, x, y, at = follow(job, tile, x, y, at)
