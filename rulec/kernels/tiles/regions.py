"""Joins the values of each region's cells, by union and find. Every member is in an awake tile."""

from collections.abc import Callable

from rulec.kernels.tiles.layout import Job
from rulec.kernels.tiles.walking import each_holding, locate
from rulec.kir.language import Bytes, Longs, Record, export

ADD, LEAST, MOST = range(3)


class Regions(Record):
    """What `job.table` holds: the numbers of three planes, and how values are joined."""

    members: int  # 1 at each cell of the set
    parents: int
    values: int  # each member's own, and afterwards its region's
    operator: int
    is_hex: int


@export
def join(job: Job) -> None:
    _each_member(job, _plant)
    _each_member(job, _unite)
    _each_member(job, _spread)


def _each_member(job: Job, visit: Callable[[Job, int, int, int, int], None]) -> None:
    for index in range(job.grid.strip_count):
        each_holding(job, job.grid.strips[index], Regions(job.table).members, 1, visit)


def _root(job: Job, at: int) -> int:
    parents = Longs(job.planes[Regions(job.table).parents])
    while parents[at] != at:
        parents[at] = parents[parents[at]]
        at = parents[at]
    return at


def _plant(job: Job, tile: int, x: int, y: int, at: int) -> None:
    Longs(job.planes[Regions(job.table).parents])[at] = at


def _unite(job: Job, tile: int, x: int, y: int, at: int) -> None:
    grid = job.grid
    has_right = (x + 1 < grid.width) | (grid.wraps_across + grid.infinite > 0)
    if has_right:
        _unite_with(job, tile, x + 1, y, at)
    if y + 1 < grid.height or grid.wraps_down or grid.infinite:
        _unite_with(job, tile, x, y + 1, at)
        if has_right and Regions(job.table).is_hex:
            _unite_with(job, tile, x + 1, y + 1, at)


def _unite_with(job: Job, tile: int, x: int, y: int, at: int) -> None:
    regions = Regions(job.table)
    _, _, _, there = locate(job, tile, x, y)
    if not Bytes(job.planes[regions.members])[there]:
        return
    one, other = _root(job, at), _root(job, there)
    if one != other:
        values, root = Longs(job.planes[regions.values]), min(one, other)
        Longs(job.planes[regions.parents])[max(one, other)] = root
        a, b = values[one], values[other]
        least = regions.operator == LEAST
        values[root] = a + b if regions.operator == ADD else min(a, b) if least else max(a, b)


def _spread(job: Job, tile: int, x: int, y: int, at: int) -> None:
    values = Longs(job.planes[Regions(job.table).values])
    values[at] = values[_root(job, at)]
