"""As `finite_halo`, for bit planes whose rows end inside a word."""

from rulec.kernels.tiles.finite_halo import wrap_rows
from rulec.kernels.tiles.layout import Halo, Job, Strip
from rulec.kir.language import Bytes, Words, export


def _bit(line: Words, x: int) -> int:
    return line[x >> 6] >> (x & 63) & 1


@export
def fill_halo(job: Job, strip: Strip, halo: Halo) -> None:
    """Two cells on each side, which is as far as a bit-sliced stage looks."""
    grid, stride = job.grid, job.stride >> 3
    width, height = grid.width, grid.height
    origin = Bytes(job.planes[halo.plane]) + (strip.at - strip.x - strip.y * job.stride >> 3)
    last, used = width >> 6, width & 63
    top, bottom = strip.y - halo.down, strip.y + strip.height + halo.down
    if grid.wraps_down:
        # Not the last word: another thread may already have mended its copy.
        start, stop = max((strip.x >> 6) - 1, 0), min((strip.x + strip.width >> 6) + 1, last)
        wrap_rows(job, origin + 8 * start, stride, 8 * (stop - start), top, bottom)
    else:
        top, bottom = max(top, 0), min(bottom, height)
    if strip.x > 0 and strip.x + strip.width < 64 * last:
        return
    second, last_but_one = 1 % width, (width - 2) % width
    for y in range(top, bottom):
        line = Words(origin + y * stride)
        source = Words(origin + y % height * stride) if y < 0 or y >= height else line
        beyond = grid.walls[halo.plane] & 3
        if grid.wraps_across:
            beyond = _bit(source, 0) | _bit(source, second) << 1
            line[-1] = _bit(source, width - 1) << 63 | _bit(source, last_but_one) << 62
        line[last] = source[last] & (1 << used) - 1 | beyond << used
        line[last + 1] = beyond >> 1
