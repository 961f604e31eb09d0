"""Finding a *room*, an empty cell to go to, for each particle that is in a sprite's way.

The search needs no world, so every engine moves the same particles to the same cells. It works
on a copy of the sprite's surroundings, and knows a cell by its index in that copy.
"""

from rulec.kernels.runtime.reading import has
from rulec.kir.language import Bytes, Ints32, Record, address, export

# The surroundings reach so many steps from the sprite. While that is too near, they grow.
FEWEST_STEPS, GROWTH, MOST_STEPS = 16, 4, 1024
TOO_NEAR, SHUT_IN = -1, -2  # in place of the number of moves
_COVERED, _WAITING, _SEEN, _TAKEN = 1, 2, 4, 8  # what the search notes of a cell
_RECORD = 128  # bytes, for the `Search` itself


class Search(Record):
    width: int
    height: int
    sides: int  # of a cell
    cells: Bytes
    notes: Bytes
    queue: Ints32
    moving: int  # particles, so far
    moves: Ints32


def scratch_bytes(area: int) -> int:
    return _RECORD + 5 * area


@export
def find_rooms(
    cells: Bytes,
    across: int,
    down: int,
    corner: int,
    sprite: Bytes,
    width: int,
    height: int,
    displaced: Bytes,
    sides: int,
    steps: int,
    scratch: Bytes,
    moves: Ints32,
) -> int:
    """Write the sprite into `cells` at `corner`, and give the number of particles that must move.

    `moves` gets the cell and the room of each. `scratch` holds `scratch_bytes` zeros.
    """
    search = Search(address(scratch))
    search.width, search.height, search.sides = across, down, sides
    search.cells, search.moves, search.queue = cells, moves, Ints32(scratch + _RECORD)
    search.notes = Bytes(search.queue + across * down)
    _cover(search, corner, sprite, width, height, displaced)
    # Each joined part of the sprite has its own search, as a wall may lie between two.
    for row in range(corner, corner + height * across, across):
        for at in range(row, row + width):
            if search.notes[at] & _WAITING:
                found = search.moving
                _gather(search, at)
                failure = _take_rooms(search, found, steps, displaced)
                if failure:
                    return failure
    return search.moving


def _cover(
    search: Search, corner: int, sprite: Bytes, width: int, height: int, displaced: Bytes
) -> None:
    """A particle that cannot be displaced stays a wall, even if the sprite has its state there."""
    for row in range(height):
        for column in range(width):
            at, new = corner + row * search.width + column, sprite[row * width + column]
            old = search.cells[at]
            if new and (old == 0 or has(displaced, old)):
                search.cells[at], search.notes[at] = new, _COVERED
                if old != 0 and old != new:
                    search.notes[at] = _COVERED + _WAITING


def _beside(search: Search, at: int, side: int) -> int:
    """The cell itself, where the surroundings end."""
    x = at % search.width + (side == 2) + (side == 5) - (side == 1) - (side == 4)
    y = at // search.width + (side == 3) + (side == 5) - (side == 0) - (side == 4)
    return y * search.width + x if 0 <= x < search.width and 0 <= y < search.height else at


def _enter(search: Search, last: int, at: int) -> int:
    """Queue a cell. A particle that waits there joins the search."""
    if search.notes[at] & _WAITING:
        search.moves[2 * search.moving], search.notes[at] = at, _COVERED
        search.moving += 1
    search.queue[last], search.notes[at] = at, search.notes[at] | _SEEN
    return last + 1


def _forget(search: Search, last: int) -> None:
    for n in range(last):
        search.notes[search.queue[n]] = search.notes[search.queue[n]] - _SEEN


def _gather(search: Search, start: int) -> None:
    """List the particles that wait under one joined part of the sprite."""
    first, last = 0, _enter(search, 0, start)
    while first < last:
        here, first = search.queue[first], first + 1
        for side in range(search.sides):
            at = _beside(search, here, side)
            if search.notes[at] & (_COVERED + _SEEN) == _COVERED:
                last = _enter(search, last, at)
    _forget(search, last)


def _take_rooms(search: Search, found: int, steps: int, displaced: Bytes) -> int:
    """A search that meets other parts starts again with them, or each would cross the same lake."""
    wanted, failure = found, 0
    while wanted < search.moving:
        wanted = search.moving
        failure = _spread(search, found, wanted, steps, displaced)
    for n in range(found, found if failure else wanted):
        search.notes[search.moves[2 * n + 1]] = _TAKEN
    return failure


def _spread(search: Search, found: int, wanted: int, steps: int, displaced: Bytes) -> int:
    """Go outwards from the particles between `found` and `wanted`, a step at a time."""
    first, last = 0, 0
    for n in range(found, wanted):
        last = _enter(search, last, search.moves[2 * n])
    for _ in range(steps):
        start, first = first, last
        for n in range(start, first):
            for side in range(search.sides):
                at = _beside(search, search.queue[n], side)
                state, note = search.cells[at], search.notes[at]
                if note & _SEEN == 0 and (state == 0 or note & _COVERED or has(displaced, state)):
                    last = _enter(search, last, at)
                    if state == 0 and note == 0:
                        search.moves[2 * found + 1], found = at, found + 1
                        if found == wanted:
                            _forget(search, last)
                            return 0
    _forget(search, last)
    return SHUT_IN if first == last else TOO_NEAR
