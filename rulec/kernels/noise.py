"""The noise of `rulec.engines.reference.noise`, for a vector of cells."""

from rulec.kernels.draws import fork, mixed
from rulec.kernels.tiles.layout import Job
from rulec.kir.language import Vector, f32, f64, floor, i64, lane_numbers, outline, u32, where
from rulec.world.draws import COLUMN_STEP

_PER_DRAW = 2.0**-32


@outline
def noise(job: Job, purpose: int, x: int, y: int, scale: Vector) -> Vector:
    grid, key = job.grid, fork(job.key, 4 * purpose)
    size, columns = f64(where(scale > 1.0, scale, 1.0)), f64(lane_numbers()) + x
    left, right, across = _between(columns, size, grid.width * grid.wraps_across)
    top, bottom, down = _between(f64(y), size, grid.height * grid.wraps_down)
    upper = _along(fork(key, top), left, right, across)
    lower = _along(fork(key, bottom), left, right, across)
    return f32((upper * (1.0 - down) + lower * down) * _PER_DRAW)


def _between(cell: Vector, size: Vector, round_at: int) -> tuple[Vector, Vector, Vector]:
    """The lines of the lattice on either side, and the share of the second."""
    lines, position = f64(0), (cell + 0.5) / size
    if round_at:
        lines = max(floor(f64(round_at) / size + 0.5), 2.0)
        position = (cell + 0.5) * lines / round_at
    before = floor(position)
    after, part = where(before + 1.0 == lines, 0.0, before + 1.0), position - before
    return i64(before), i64(after), part * part * (3.0 - 2.0 * part)


def _along(row_keys: Vector, left: Vector, right: Vector, across: Vector) -> Vector:
    return _height(row_keys, left) * (1.0 - across) + _height(row_keys, right) * across


def _height(row_keys: Vector, columns: Vector) -> Vector:
    return f64(mixed(u32(columns) * COLUMN_STEP + u32(row_keys), u32(row_keys >> 32)))
