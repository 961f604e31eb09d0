"""For `maxflow`: measures the chain behind every mover, in time linear in their number."""

from rulec.kernels.tiles.chains import Moves, each_unknown, follow, set_status, status_at
from rulec.kernels.tiles.layout import CYCLING, STAYS, UNKNOWN, Job
from rulec.kir.language import Ints32, Shorts, export

_MEASURED = 0xFFFF  # in `waiting`; no cell has this many offsets aiming at it


@export
def measure(job: Job) -> None:
    """Find the cycles, and refuse each mover with a longer rival."""
    grid = job.grid
    for index in range(grid.strip_count):
        each_unknown(job, grid.strips[index], _reset)
    for index in range(grid.strip_count):
        each_unknown(job, grid.strips[index], _announce)
    for index in range(grid.strip_count):
        each_unknown(job, grid.strips[index], _peel)
    for index in range(grid.strip_count):
        each_unknown(job, grid.strips[index], _judge)


def _reset(job: Job, tile: int, x: int, y: int, at: int) -> None:
    waiting = Shorts(job.planes[Moves(job.table).waiting])
    behind = Ints32(job.planes[Moves(job.table).behind])
    _, _, _, target = follow(job, tile, x, y, at)
    waiting[at] = waiting[target] = behind[at] = behind[target] = 0


def _announce(job: Job, tile: int, x: int, y: int, at: int) -> None:
    _, _, _, target = follow(job, tile, x, y, at)
    Shorts(job.planes[Moves(job.table).waiting])[target] += 1


def _length(job: Job, at: int) -> int:
    return Ints32(job.planes[Moves(job.table).behind])[at] & 0xFFFFFFFF


def _peel(job: Job, tile: int, x: int, y: int, at: int) -> None:
    """Pass lengths forward from a tail, as far as cells have heard from all behind them."""
    waiting = Shorts(job.planes[Moves(job.table).waiting])
    while status_at(job, at) == UNKNOWN and waiting[at] == 0:
        waiting[at] = _MEASURED
        length = _length(job, at) + 1
        tile, x, y, at = follow(job, tile, x, y, at)
        Ints32(job.planes[Moves(job.table).behind])[at] = max(_length(job, at), length)
        waiting[at] -= 1


def _judge(job: Job, tile: int, x: int, y: int, at: int) -> None:
    _, _, _, target = follow(job, tile, x, y, at)
    if Shorts(job.planes[Moves(job.table).waiting])[at] != _MEASURED:
        set_status(job, at, CYCLING)
    elif _length(job, at) + 1 != _length(job, target):
        set_status(job, at, STAYS)
