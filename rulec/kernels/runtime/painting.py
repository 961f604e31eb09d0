"""Putting a state under a line or a flood."""

from rulec.kernels.runtime.edits import put_cells
from rulec.kernels.runtime.memory import allocate, is_outside, release
from rulec.kernels.runtime.reading import has, read_cells
from rulec.kernels.runtime.records import (
    BAD_BOX,
    BAD_QUANTITY,
    BAD_RADIUS,
    BAD_STATE,
    NO_MEMORY,
    NOT_A_NUMBER,
    TOO_FAR,
    TOO_THICK,
    Given,
    World,
)
from rulec.kernels.runtime.shapes import FARTHEST, HEXAGONS, cover_flood, cover_line, is_too_thick
from rulec.kir.language import Bytes, Doubles, address, export, outline


@export
def paint_line(
    world: World,
    x: int,
    y: int,
    to_x: int,
    to_y: int,
    squared: int,
    state: int,
    only: Bytes,
    given: Given,
    count: int,
) -> int:
    """As `cover_line`, on the cells that hold one of the set `only`, and within the world."""
    grid = world.grid
    if not 0 <= state < world.state_count:
        return BAD_STATE
    for n in range(count):
        if not 0 <= given[n].quantity < world.quantity_count:
            return BAD_QUANTITY
        if Doubles(given[n])[1] != Doubles(given[n])[1]:
            return NOT_A_NUMBER
    if squared < 0:
        return BAD_RADIUS
    if (x != to_x or y != to_y) and max(max(abs(x), abs(y)), max(abs(to_x), abs(to_y))) > FARTHEST:
        return TOO_FAR
    if is_too_thick(to_x - x, to_y - y, squared):
        return TOO_THICK
    reach = 1
    while reach * reach < squared:
        reach *= 2
    if world.lattice & HEXAGONS:  # whose rows are closer together
        reach += reach // 4 + 1
    left, top = max(min(x, to_x) - reach, 0), max(min(y, to_y) - reach, 0)
    width = min(max(x, to_x) + reach + 1, grid.width) - left
    height = min(max(y, to_y) + reach + 1, grid.height) - top
    if width <= 0 or height <= 0:
        return 0
    cells = _cells_and_mask(world, left, top, width, height)
    if not address(cells):
        return NO_MEMORY
    mask = cells + width * height
    cover_line(mask, width, height, x - left, y - top, to_x - x, to_y - y, squared, world.lattice)
    return _paint(world, left, top, width, height, cells, state, only, given, count)


@export
def flood(world: World, x: int, y: int, state: int) -> int:
    """The cell, and all that are joined to it through edges by cells of its state."""
    grid = world.grid
    if not 0 <= state < world.state_count:
        return BAD_STATE
    if is_outside(grid, x, y, 1, 1):
        return BAD_BOX
    width, height = grid.width, grid.height
    cells = _cells_and_mask(world, 0, 0, width, height)
    if not address(cells):
        return NO_MEMORY
    mask, alike = cells + width * height, cells + 2 * width * height
    alike[cells[y * width + x]] = 1
    cover_flood(mask, width, height, x, y, cells, alike, world.lattice)
    return _paint(world, 0, 0, width, height, cells, state, Bytes(0), Given(0), 0)


@outline
def _cells_and_mask(world: World, x: int, y: int, width: int, height: int) -> Bytes:
    """The states of a box, then as many zeros, and then a zero for each possible state."""
    cells = Bytes(allocate(world.allocate, 2 * width * height + 256))
    if address(cells):
        read_cells(world, x, y, width, height, cells)
    return cells


@outline
def _paint(
    world: World,
    x: int,
    y: int,
    width: int,
    height: int,
    cells: Bytes,
    state: int,
    only: Bytes,
    given: Given,
    count: int,
) -> int:
    for n in range(width * height):
        cells[n] = state if cells[width * height + n] and has(only, cells[n]) else cells[n]
    error = put_cells(world, x, y, width, height, cells, width, given, count)
    release(world.release, address(cells))
    return error
