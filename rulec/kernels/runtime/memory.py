"""Memory from the host, and places in a grid's planes."""

from rulec.kernels.tiles.layout import Grid
from rulec.kir.language import Bytes, Words, call, inline

_CACHE_LINE = 64


def allocate(host: int, size: int) -> int:
    """Zeros that start at a cache line, or 0. The word before them has what the host gave."""
    given = call(host, size + _CACHE_LINE)
    if not given:
        return 0
    start = given + _CACHE_LINE & -_CACHE_LINE
    Words(start)[-1] = given
    return start


def release(host: int, start: int) -> None:
    if start:
        call(host, Words(start)[-1])


@inline
def index_of(grid: Grid, x: int, y: int) -> int:
    return grid.origin + y * grid.stride + x


@inline
def place_of(grid: Grid, plane: int, at: int) -> Bytes:
    """The first byte of a cell of a plane that is not sliced."""
    return Bytes(grid.jobs.planes[plane]) + at * (grid.depths[plane] >> 3)


@inline
def is_outside(grid: Grid, x: int, y: int, width: int, height: int) -> bool:
    return (x | y | width | height | grid.width - width - x | grid.height - height - y) < 0
