"""Writing a sprite, and moving what was in its way, as `session.placing` defines it."""

from rulec.kernels.runtime.edits import put_cells
from rulec.kernels.runtime.memory import allocate, is_outside, release
from rulec.kernels.runtime.reading import has, read_cells
from rulec.kernels.runtime.records import (
    BAD_BOX,
    BAD_STATE,
    LAYER,
    NO_MEMORY,
    NO_ROOM,
    Given,
    World,
)
from rulec.kernels.runtime.shapes import HEXAGONS
from rulec.kernels.runtime.squares import cell_at, touch, touch_box
from rulec.kir.language import Bytes, Ints32, Record, address, copy_bytes, export

FARTHEST_MOVE = 1024  # steps from the sprite
_COVERED, _WAITING, _SEEN, _TAKEN = 1, 2, 4, 8  # what the search notes of a cell
_TOO_NEAR = -1  # in place of an error: the search has to go further


class Search(Record):
    """The surroundings of a sprite. A cell is known by its index in them."""

    x: int
    y: int
    width: int
    height: int
    cells: Bytes
    notes: Bytes
    queue: Ints32
    moving: int
    sources: Ints32  # the particles that have to move
    rooms: Ints32  # the empty cell that each of those goes to


_RECORD = 128  # bytes, for the `Search` itself


@export
def place(
    world: World, x: int, y: int, width: int, height: int, sprite: Bytes, displaced: Bytes
) -> int:
    grid = world.grid
    if is_outside(grid, x, y, width, height):
        return BAD_BOX
    for n in range(width * height):
        if sprite[n] >= world.state_count:
            return BAD_STATE
    steps, error = FARTHEST_MOVE >> 8, _TOO_NEAR
    while error == _TOO_NEAR and steps < FARTHEST_MOVE:
        steps *= 4
        left, top = max(x - steps, 0), max(y - steps, 0)
        right, bottom = min(x + width + steps, grid.width), min(y + height + steps, grid.height)
        search = _surroundings(world, left, top, right - left, bottom - top, width * height)
        if not address(search):
            return NO_MEMORY
        _cover(search, (y - top) * search.width + x - left, width, height, sprite, displaced)
        error = _find_rooms(search, steps, displaced, 6 if world.lattice & HEXAGONS else 4)
        if not error:
            error = _write(world, search, x, y, width, height)
        release(world.release, address(search))
    return NO_ROOM if error == _TOO_NEAR else error


def _surroundings(world: World, x: int, y: int, width: int, height: int, most: int) -> Search:
    area = width * height
    search = Search(0 if area >> 31 else allocate(world.allocate, _RECORD + 6 * area + 8 * most))
    if address(search):
        search.x, search.y, search.width, search.height = x, y, width, height
        search.queue = Ints32(address(search) + _RECORD)
        search.sources = search.queue + area
        search.rooms = search.sources + most
        search.cells = Bytes(search.rooms + most)
        search.notes = search.cells + area
        read_cells(world, x, y, width, height, search.cells)
    return search


def _cover(
    search: Search, corner: int, width: int, height: int, sprite: Bytes, displaced: Bytes
) -> None:
    for row in range(height):
        for column in range(width):
            at, new = corner + row * search.width + column, sprite[row * width + column]
            old = search.cells[at]
            if new and (old == 0 or old == new or has(displaced, old)):
                search.cells[at], search.notes[at] = new, _COVERED
                if old != 0 and old != new:
                    search.notes[at] = _COVERED + _WAITING


def _find_rooms(search: Search, steps: int, displaced: Bytes, sides: int) -> int:
    """Each joined part of the sprite has its own search, as a wall may lie between two."""
    for at in range(search.width * search.height):
        if search.notes[at] & _WAITING:
            found = search.moving
            _gather(search, at, sides)
            error = _spread(search, found, steps, displaced, sides)
            if error:
                return error
    return 0


def _beside(search: Search, at: int, side: int) -> int:
    """The cell itself, where the surroundings end."""
    x = at % search.width + (side == 2) + (side == 5) - (side == 1) - (side == 4)
    y = at // search.width + (side == 3) + (side == 5) - (side == 0) - (side == 4)
    return y * search.width + x if 0 <= x < search.width and 0 <= y < search.height else at


def _enter(search: Search, last: int, at: int) -> int:
    search.queue[last], search.notes[at] = at, search.notes[at] | _SEEN
    return last + 1


def _forget(search: Search, last: int) -> None:
    for n in range(last):
        search.notes[search.queue[n]] = search.notes[search.queue[n]] - _SEEN


def _gather(search: Search, start: int, sides: int) -> None:
    first, last = 0, _enter(search, 0, start)
    while first < last:
        here, first = search.queue[first], first + 1
        if search.notes[here] & _WAITING:
            search.sources[search.moving], search.notes[here] = here, _COVERED + _SEEN
            search.moving += 1
        for side in range(sides):
            at = _beside(search, here, side)
            if search.notes[at] & (_COVERED + _SEEN) == _COVERED:
                last = _enter(search, last, at)
    _forget(search, last)


def _spread(search: Search, found: int, steps: int, displaced: Bytes, sides: int) -> int:
    """Go outwards from all the particles that have no room yet, a step at a time."""
    first, last = 0, 0
    for n in range(found, search.moving):
        last = _enter(search, last, search.sources[n])
    for _ in range(steps):
        start, first = first, last
        for n in range(start, first):
            for side in range(sides):
                at = _beside(search, search.queue[n], side)
                state, note = search.cells[at], search.notes[at]
                if note & _SEEN == 0 and (state == 0 or note & _COVERED or has(displaced, state)):
                    last = _enter(search, last, at)
                    if state == 0 and note == 0:
                        search.rooms[found], search.notes[at], found = at, _SEEN + _TAKEN, found + 1
                        if found == search.moving:
                            _forget(search, last)
                            return 0
        if first == last:
            return NO_ROOM
    return _TOO_NEAR


def _write(world: World, search: Search, x: int, y: int, width: int, height: int) -> int:
    across = search.width
    if touch_box(world, x, y, width, height):
        return NO_MEMORY
    for n in range(search.moving):
        if touch(world, search.x + search.rooms[n] % across, search.y + search.rooms[n] // across):
            return NO_MEMORY
    for n in range(search.moving):
        _move(world, search, search.sources[n], search.rooms[n])
    cells = search.cells + ((y - search.y) * across + x - search.x)
    return put_cells(world, x, y, width, height, cells, across, Given(0), 0)


def _move(world: World, search: Search, at: int, to: int) -> None:
    """The particle's old cell is left for the sprite to write."""
    grid = world.grid
    x, y = search.x + at % search.width, search.y + at // search.width
    to_x, to_y = search.x + to % search.width, search.y + to // search.width
    read_cells(world, x, y, 1, 1, search.cells + to)
    put_cells(world, to_x, to_y, 1, 1, search.cells + to, 1, Given(0), 0)
    for number in range(world.quantity_count):
        plane = world.quantities[number].plane
        if world.quantities[number].kind != LAYER:
            size = grid.depths[plane] >> 3
            copy_bytes(cell_at(grid, plane, to_x, to_y), cell_at(grid, plane, x, y), size)
