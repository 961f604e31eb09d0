"""Follows moves from cell to cell, for the chains and cycles that sweeps leave unsettled.

Each cell is visited a fixed number of times. `job.table` holds `Moves`, then each move's offset.
"""

from collections.abc import Callable

from rulec.kernels.tiles.layout import CYCLING, OPEN, STAYS, UNKNOWN, VISITED, Job, Strip
from rulec.kernels.tiles.walking import each_holding, locate, read
from rulec.kir.language import Bytes, Record, Shorts, Words, export, inline, outline, trailing_zeros


class Moves(Record):
    """The numbers of the planes."""

    code: int
    pick: int
    status: int
    waiting: int
    behind: int
    admits: int  # whether `pick` is to be consulted
    count: int  # of the moves


@inline
def status_at(job: Job, at: int) -> int:
    return read(job, Moves(job.table).status, at)


@inline
def set_status(job: Job, at: int, status: int) -> None:
    if job.grid.depths[Moves(job.table).status] == 8:
        Bytes(job.planes[Moves(job.table).status])[at] = status
    else:
        Shorts(job.planes[Moves(job.table).status])[at] = status


def follow(job: Job, tile: int, x: int, y: int, at: int) -> tuple[int, int, int, int]:
    """Where the cell's move aims."""
    offset = Words(Moves(job.table)[1]) + 2 * (read(job, Moves(job.table).code, at) - 1)
    return locate(job, tile, x + offset[0], y + offset[1])


def each_unknown(job: Job, strip: Strip, visit: Callable[[Job, int, int, int, int], None]) -> None:
    each_holding(job, strip, Moves(job.table).status, UNKNOWN, visit)


@outline
def pull(job: Job, tile: int, left: int, y: int, heads: int) -> None:
    """Let the movers behind some open cells go. Chains are apart, so threads may work at once."""
    while heads:
        _pull_chain(job, tile, left + trailing_zeros(heads), y)
        heads &= heads - 1


def _pull_chain(job: Job, tile: int, x: int, y: int) -> None:
    moves = Moves(job.table)
    tile, x, y, at = locate(job, tile, x, y)
    while read(job, moves.pick, at):
        offset = Words(moves[1]) + 2 * (read(job, moves.pick, at) - 1)
        tile, x, y, at = locate(job, tile, x - offset[0], y - offset[1])
        if status_at(job, at) != UNKNOWN:
            return
        set_status(job, at, OPEN)


@export
def walk(job: Job) -> None:
    for index in range(job.grid.strip_count):
        if job.grid.strips[index].unknown:
            each_unknown(job, job.grid.strips[index], _settle_chain)


def _settle_chain(job: Job, tile: int, x: int, y: int, at: int) -> None:
    """Walk to a settled cell or round a cycle, then walk again to write the verdicts."""
    tile_ahead, x_ahead, y_ahead, end = tile, x, y, at
    length, refused = 0, 0
    while status_at(job, end) == UNKNOWN:
        set_status(job, end, VISITED)
        code = read(job, Moves(job.table).code, end)
        tile_ahead, x_ahead, y_ahead, end = follow(job, tile_ahead, x_ahead, y_ahead, end)
        length += 1
        if Moves(job.table).admits and read(job, Moves(job.table).pick, end) != code:
            refused = length  # and so is everything behind it
    if status_at(job, end) != OPEN:
        refused = length
    verdict = STAYS
    for link in range(length):
        if at == end:
            verdict = CYCLING
        set_status(job, at, verdict if link < refused else OPEN)
        tile, x, y, at = follow(job, tile, x, y, at)
