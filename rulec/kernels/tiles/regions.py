"""The survey of the regions of one set: its pieces are joined by union and find.

A tile is cut again only if its members changed, and its pieces are added up again only if their
values did. Then the regions that reach such a tile are joined, and no others. A rule finds a cell's
value through the number of its piece, so a new value for a region writes to no cells.
"""

from rulec.kernels.tiles.boxes import is_stepped, listed_tile
from rulec.kernels.tiles.labels import Labels, cut, sew
from rulec.kernels.tiles.layout import Grid, Job, Run, Survey
from rulec.kernels.tiles.surveys import (
    LEAST,
    NINE_TILES,
    Value,
    combined,
    map_tile,
    neutral,
    next_stale,
    raise_to,
    wake_listeners,
    words_of,
)
from rulec.kir.language import (
    Bytes,
    Ints32,
    Longs,
    Vector,
    add_lanes,
    any_lane,
    export,
    inline,
    lane_bits,
    load,
    outline,
    trailing_zeros,
    where,
)

# The survey's first step reports what changed in a tile: the keys in bit 0, and then a bit for each
# value, the last of which stands for all that follow. The other steps add up one value each.
KEYS_CHANGED, LAST_BIT = 1, 62
# A tile's words: the version of its patch that was added up, and whether that was just now.
_VERSION, _RECUT, TILE_WORDS = range(3)


@export
def survey_regions(job: Job, run: Run, survey: Survey) -> int:
    """The result is whether any value may have changed."""
    grid, labels, count = job.grid, Labels(survey.labels), 0
    place = next_stale(grid, survey, 0)
    while place >= 0:
        index = listed_tile(grid, place)
        if _add_up(job, run, survey, index):
            labels.queue[count] = index
            count += 1
        place = next_stale(grid, survey, place + 1)
    if not count:
        return 0
    count = _list_joined(grid, survey, count)
    _unite(job, labels, count)
    for number in range(survey.value_count):
        _join(grid, run, labels, Value(survey.values)[number], count)
    return 1


@outline
def _add_up(job: Job, run: Run, survey: Survey, index: int) -> int:
    """Bring a tile's pieces and their parts up to date. The result is whether any changed."""
    labels, words = Labels(survey.labels), words_of(survey, index)
    patch, changed = labels.patches[index], map_tile(job, survey.steps, index, words)
    if (
        changed & KEYS_CHANGED
        or not patch.version
        or patch.box_move != job.grid.tiles[index].box_move
    ):
        cut(job, labels, index)
    if words[_VERSION] != patch.version:  # perhaps the survey of another pass has cut it
        words[_VERSION], words[_RECUT], changed = patch.version, 1, -1
        wake_listeners(job.grid, run, index, patch.sides)
    for number in range(survey.value_count if patch.sides else 0):
        if changed >> min(1 + number, LAST_BIT) & 1:
            value = Value(survey.values)[number]
            for piece in range(patch.first, patch.stop):
                value.parts[piece] = neutral(value)
            map_tile(job, survey.steps[1 + number], index, value.parts)
    return changed


def _list_joined(grid: Grid, survey: Survey, count: int) -> int:
    """Add to the queue every tile that a region may lead to from those in it, or did lead to."""
    labels, place = Labels(survey.labels), 0
    labels.clock += 1
    for first in range(count):
        labels.patches[labels.queue[first]].listed = labels.clock
    while place < count:
        index, place = labels.queue[place], place + 1
        words = words_of(survey, index)
        sides, words[_RECUT] = NINE_TILES if words[_RECUT] else labels.patches[index].sides, 0
        while sides:
            side, sides = trailing_zeros(sides), sides & sides - 1
            neighbour = grid.links[9 * index + side]
            patch = labels.patches[max(neighbour, 0)]
            is_new = neighbour >= 0 and patch.listed != labels.clock
            if is_new and patch.sides >> 8 - side & 1 and is_stepped(grid, grid.tiles[neighbour]):
                patch.listed, labels.queue[count] = labels.clock, neighbour
                count += 1
    return count


def _unite(job: Job, labels: Labels, count: int) -> None:
    """Afterwards, each piece's parent is the one that stands for its region."""
    parents = labels.parents
    for place in range(count):
        sew(job, labels, labels.queue[place])
        patch = labels.patches[labels.queue[place]]
        for piece in range(patch.first, patch.stop):
            parents[piece] = piece
    for place in range(count):
        patch = labels.patches[labels.queue[place]]
        for link in range(patch.first, patch.link_stop):
            pair = labels.links[link]
            one, other = _root(parents, pair >> 32), _root(parents, pair & 0xFFFFFFFF)
            parents[max(one, other)] = min(one, other)
    for place in range(count):
        patch = labels.patches[labels.queue[place]]
        for piece in range(patch.first, patch.stop):
            parents[piece] = _root(parents, piece)


@inline
def _root(parents: Ints32, piece: int) -> int:
    while parents[piece] != piece:
        parents[piece] = parents[parents[piece]]
        piece = parents[piece]
    return piece


def _join(grid: Grid, run: Run, labels: Labels, value: Value, count: int) -> None:
    sums, parents, answers = labels.sums, labels.parents, Longs(value.answer[0])
    operator, parts = value.operator, value.parts
    for place in range(count):
        patch = labels.patches[labels.queue[place]]
        for piece in range(patch.first, patch.stop):
            sums[piece] = parts[piece]
    for place in range(count):
        patch = labels.patches[labels.queue[place]]
        for piece in range(patch.first, patch.stop):
            if parents[piece] != piece:
                sums[parents[piece]] = combined(operator, sums[parents[piece]], parts[piece])
    for place in range(count):
        patch, changed = labels.patches[labels.queue[place]], 0
        for piece in range(patch.first, patch.stop):
            answer = sums[parents[piece]] ^ where(operator == LEAST, -1, 0)
            changed, answers[piece] = changed | answers[piece] ^ answer, answer
        if changed:
            wake_listeners(grid, run, labels.queue[place], patch.sides)


def add_to_pieces(parts: Longs, place: Ints32, numbers: Vector, members: Vector) -> None:
    left = members & (numbers != 0)
    while any_lane(left):
        piece = place[trailing_zeros(lane_bits(left))]
        same = left & (load(place) == piece)
        parts[piece] += add_lanes(where(same, numbers, 0))
        left &= ~same


def raise_pieces(
    parts: Longs, spare: Bytes, place: Ints32, numbers: Vector, members: Vector
) -> None:
    while any_lane(members):
        piece = place[trailing_zeros(lane_bits(members))]
        same = members & (load(place) == piece)
        raise_to(parts + piece, spare, numbers, same)
        members &= ~same
