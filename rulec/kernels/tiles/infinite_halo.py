"""On the infinite plane each tile has a halo of its own, which it fills from its neighbours."""

from rulec.kernels.tiles.layout import Halo, Job, Strip
from rulec.kir.language import Bytes, Words, export, load, store, where, words


@export
def fill_halo(job: Job, strip: Strip, halo: Halo) -> None:
    grid, depth = job.grid, job.grid.depths[halo.plane]
    empty = grid.walls[halo.plane]
    cells, stride = Bytes(job.planes[halo.plane]), job.stride * depth >> 3
    width, margin = strip.width * depth >> 3, halo.across * depth + 63 >> 6 << 3
    for down in range(-1, 2):
        top = 0 if down == 0 else -halo.down if down < 0 else strip.height
        rows = halo.down if down else strip.height
        for across in range(-1, 2):
            if across == 0 and down == 0:
                continue
            left = 0 if across == 0 else -margin if across < 0 else width
            to = cells + (strip.at * depth >> 3) + top * stride + left
            neighbour = grid.links[9 * strip.tile + 3 * down + across + 4]
            source = cells + (grid.tiles[max(neighbour, 0)].at * depth >> 3)
            source += (top - down * strip.height) * stride + left - across * width
            absent = neighbour < 0
            for column in range(0, margin if across else width, 8 if across else 32):
                for at in range(column, column + rows * stride, stride):
                    if across:
                        Words(to + at)[0] = where(absent, empty, Words(source + at)[0])
                    else:
                        store(Words(to + at), where(absent, words(empty), load(Words(source + at))))
