"""Cells to pixels, as `render.pixels` and `render.shades` define them."""

from rulec.kernels.draws import fork, ranks
from rulec.kir.language import (
    MOST_LANES,
    Bytes,
    Ints32,
    Record,
    Shorts,
    Vector,
    Words,
    address,
    any_lane,
    copy_bytes,
    export,
    inline,
    interleave,
    lane_numbers,
    lanes,
    load,
    lookup_32,
    lookup_64,
    lookup_128,
    lookup_256,
    store,
    u8,
    u32,
    where,
)
from rulec.world.draws import COLOUR_OCCASION

FLICKERS, STEADY, GRAINY = 1, 2, 3  # how a state with several colours chooses

# The parts of `Picture.spare`.
_CHOICES, _CELLS, _GRAINS, _PIXELS, SPARE = (MOST_LANES * bytes for bytes in (0, 1, 2, 3, 8))


class Picture(Record):
    """What to draw, and how. `grains` and `steps` are null if the world has none."""

    sixteens: int  # the number of states, divided by 16 and rounded up
    manners: Words  # a byte a state: how it chooses its colour, or 0 if it has only one
    others: Words  # a byte a state: how many colours it has besides its first
    firsts: Words  # a byte a state: the low byte of its first colour's index in `colours`
    far_firsts: Shorts  # the same indices in full, for more than 256 colours
    colours: Ints32
    count: int  # of colours
    by_channel: Words  # 256 reds, greens, blues and transparencies, if there are no more colours
    gradients: Ints32  # for each step: red and blue, green and transparency, and the share of `own`
    seed: int
    generation: int
    x: int
    y: int
    width: int
    height: int
    cells: Bytes
    grains: Bytes
    stride: int  # the bytes from one row to the next, in both `cells` and `grains`
    steps: Ints32  # see `lower.shades`
    steps_stride: int
    steps_plane: int  # the number of the plane of `steps`, in the grid of the shades
    pixels: Bytes
    channels: int  # 3 or 4
    alpha: int  # 255 if a fourth channel is to hold the alpha, and 0 if it is to hold 0
    spare: Bytes


@export
def draw(picture: Picture) -> None:
    seed_key, width, channels = fork(picture.seed, 1), picture.width, picture.channels
    first = fork(fork(seed_key, 0), COLOUR_OCCASION)
    now = fork(fork(seed_key, picture.generation), COLOUR_OCCASION)
    spare, has_grains = picture.spare, address(picture.grains) != 0
    for row in range(picture.height):
        line = picture.pixels + row * width * channels
        for column in range(0, width, lanes()):
            at, left = row * picture.stride + column, width - column
            cells, grains, pixels = (
                picture.cells + at,
                picture.grains + at,
                line + column * channels,
            )
            if left <= lanes():  # nothing beyond the caller's rows is touched
                copy_bytes(spare + _CELLS, cells, left)
                if has_grains:
                    copy_bytes(spare + _GRAINS, grains, left)
                cells, grains, pixels = spare + _CELLS, spare + _GRAINS, spare + _PIXELS
            states = load(cells)
            nth = _choose(picture, states, grains, first, now, picture.x + column, picture.y + row)
            if picture.count <= 256:
                firsts = _entries(picture.firsts, picture.sixteens, states)
                _look_up(picture, firsts + nth, pixels)
            else:
                store(spare + _CHOICES, nth)
                _look_up_one_by_one(picture, cells, spare + _CHOICES, pixels)
            if left <= lanes():
                copy_bytes(line + column * channels, pixels, left * channels)
        if address(picture.steps):
            _shade(picture, picture.steps + row * picture.steps_stride, line)


def _entries(table: Words, sixteens: int, index: Vector) -> Vector:
    if sixteens <= 2:
        return lookup_32(table, index)
    if sixteens <= 4:
        return lookup_64(table, index)
    return lookup_128(table, index) if sixteens <= 8 else lookup_256(table, index)


def _choose(
    picture: Picture, states: Vector, grains: Bytes, first: int, now: int, x: int, y: int
) -> Vector:
    """Which of its state's colours each cell has."""
    manner = _entries(picture.manners, picture.sixteens, states)
    if not any_lane(manner != 0):
        return u8(0)
    draws, columns = u32(0), u32(lane_numbers()) + x
    if any_lane(manner == STEADY):
        draws = ranks(first, columns, y) >> 8
    if any_lane(manner == FLICKERS):
        draws = where(manner == FLICKERS, ranks(now, columns, y) >> 8, draws)
    if any_lane(manner == GRAINY):
        draws = where(manner == GRAINY, u32(load(grains)) << 16, draws)
    return u8(draws * (u32(_entries(picture.others, picture.sixteens, states)) + 1) >> 24)


def _look_up(picture: Picture, entries: Vector, pixels: Bytes) -> None:
    table, sixteens = picture.by_channel, picture.count + 15 >> 4
    red, green = _entries(table, sixteens, entries), _entries(table + 32, sixteens, entries)
    blue = _entries(table + 64, sixteens, entries)
    if picture.channels == 3:
        interleave(pixels, red, green, blue)
    else:
        alpha = (_entries(table + 96, sixteens, entries) ^ 255) & u8(picture.alpha)
        interleave(pixels, red, green, blue, alpha)


def _look_up_one_by_one(picture: Picture, cells: Bytes, choices: Bytes, pixels: Bytes) -> None:
    """Writes four bytes a cell. With three channels, the next cell overwrites the fourth."""
    firsts, colours = picture.far_firsts, picture.colours
    size, kept = picture.channels, picture.alpha << 24 | 0xFFFFFF
    for lane in range(lanes()):
        colour = colours[firsts[cells[lane]] + choices[lane]]
        Ints32(pixels + lane * size)[0] = (colour ^ 255 << 24) & kept


@inline
def _shade(picture: Picture, steps: Ints32, line: Bytes) -> None:
    gradients, size = picture.gradients, picture.channels
    for column in range(picture.width):
        if steps[column]:
            step, pixel = gradients + 3 * (steps[column] - 1), line + column * size
            red_blue = step[0] + (pixel[0] | pixel[2] << 16) * step[2]
            green = step[1] + pixel[1] * step[2]
            pixel[0], pixel[1], pixel[2] = red_blue >> 8, green >> 8, red_blue >> 24
            if size == 4:
                clear = green + (255 - pixel[3] << 16) * step[2] >> 24
                pixel[3] = (clear ^ 255) & picture.alpha
