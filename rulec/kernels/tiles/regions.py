"""The survey of the regions of one set: its pieces are joined by union and find.

A tile is cut again only if its members changed. If its pieces then add up to something new, the
regions that reach it are joined, and no others. Each piece has a record: its region's values, and
then its own parts of those. A rule reads that, so a new value for a region writes to no cells.
"""

from rulec.kernels.tiles.boxes import is_stepped, listed_tile
from rulec.kernels.tiles.labels import Labels, cut, sew
from rulec.kernels.tiles.layout import Grid, Job, Run, Survey
from rulec.kernels.tiles.surveys import (
    LEAST,
    NINE_TILES,
    Value,
    join_to,
    map_tile,
    neutral,
    next_stale,
    wake_listeners,
    words_of,
)
from rulec.kir.language import Ints32, Longs, export, inline, outline, trailing_zeros, where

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
        _join(grid, run, survey, number, count)
    return 1


@outline
def _add_up(job: Job, run: Run, survey: Survey, index: int) -> int:
    """Bring a tile's pieces and their parts up to date. The result is whether any changed."""
    labels, words = Labels(survey.labels), words_of(survey, index)
    patch, changed = labels.patches[index], map_tile(job, survey.steps, index, words)
    if changed or not patch.version or patch.box_move != job.grid.tiles[index].box_move:
        cut(job, labels, index)
    if words[_VERSION] != patch.version:  # perhaps the survey of another pass has cut it
        words[_VERSION], words[_RECUT], changed = patch.version, 1, 1
        wake_listeners(job.grid, run, index, patch.sides)
    if not patch.sides:
        return changed
    values, count = Value(survey.values), survey.value_count
    fresh, records = Longs(survey.fresh) - patch.first * count, Longs(values.answer[0])
    for piece in range(patch.first, patch.stop):
        for number in range(count):
            fresh[piece * count + number] = neutral(values[number])
    map_tile(job, survey.steps[1], index, fresh)
    for piece in range(patch.first, patch.stop):
        parts = records + (2 * piece + 1) * count
        for number in range(count):
            changed |= parts[number] ^ fresh[piece * count + number]
            parts[number] = fresh[piece * count + number]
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


def _join(grid: Grid, run: Run, survey: Survey, number: int, count: int) -> None:
    labels, value, size = (
        Labels(survey.labels),
        Value(survey.values)[number],
        2 * survey.value_count,
    )
    sums, parents, operator = labels.sums, labels.parents, value.operator
    answers = Longs(value.answer[0]) + number
    parts = answers + survey.value_count
    for place in range(count):
        patch = labels.patches[labels.queue[place]]
        for piece in range(patch.first, patch.stop):
            sums[piece] = parts[piece * size]
    for place in range(count):
        patch = labels.patches[labels.queue[place]]
        for piece in range(patch.first, patch.stop):
            if parents[piece] != piece:
                join_to(sums + parents[piece], operator, parts[piece * size])
    for place in range(count):
        patch, changed = labels.patches[labels.queue[place]], 0
        for piece in range(patch.first, patch.stop):
            answer = sums[parents[piece]] ^ where(operator == LEAST, -1, 0)
            changed |= answers[piece * size] ^ answer
            answers[piece * size] = answer
        if changed:
            wake_listeners(grid, run, labels.queue[place], patch.sides)
