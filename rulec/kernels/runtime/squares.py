"""Where the cells of a large world are kept, so that its memory follows what has been touched.

The grid's planes hold only one rectangle, the *pane*, in which the world can be stepped and drawn.
Every other cell is in a square of 64x64, which has just its state and its quantities. A square
gets memory when something is written to it. Until then it reads as the `blank` one.

A world whose pane is all of it has no squares.
"""

from rulec.kernels.runtime.memory import allocate, index_of, place_of, release
from rulec.kernels.runtime.records import NO_MEMORY, SIDE, Squares, World
from rulec.kernels.tiles.layout import Grid
from rulec.kir.language import Bytes, Words, address, copy_bytes, export, inline, outline

_SHIFT = 6  # from a cell to its square
_SLAB = 32  # squares that are allocated together
_PAGE = SIDE * SIDE  # bytes. Each plane of a square has pages of its own


@inline
def content_plane(world: World, number: int) -> int:
    """The plane of a quantity or, for -1, that of the states."""
    return world.quantities[number].plane if number >= 0 else 0


@inline
def in_pane(grid: Grid, x: int, y: int, width: int, height: int) -> bool:
    left, top = x - grid.pane_x, y - grid.pane_y
    return (left | top | grid.pane_width - width - left | grid.pane_height - height - top) >= 0


@inline
def entry_of(grid: Grid, x: int, y: int) -> Words:
    """Where the table has the address of the cell's square, or 0."""
    squares = Squares(grid.squares)
    return squares.table + ((y >> _SHIFT) * squares.columns + (x >> _SHIFT))


@inline
def is_blank(grid: Grid, x: int, y: int) -> bool:
    """Whether the cell has no memory of its own, so that it must not be written."""
    return grid.squares != 0 and not in_pane(grid, x, y, 1, 1) and entry_of(grid, x, y)[0] == 0


@inline
def cell_at(grid: Grid, plane: int, x: int, y: int) -> Bytes:
    """The first byte of any cell of the world, in a plane that is not sliced."""
    if not grid.squares or in_pane(grid, x, y, 1, 1):
        return place_of(grid, plane, index_of(grid, x, y))
    squares, square = Squares(grid.squares), entry_of(grid, x, y)[0]
    within = ((y & SIDE - 1) * SIDE + (x & SIDE - 1)) * (grid.depths[plane] >> 3)
    return Bytes(square if square else squares.blank) + (squares.offsets[plane] + within)


@inline
def run_from(grid: Grid, x: int, end: int) -> int:
    """How many cells of a row, from x and before `end`, lie side by side in memory."""
    return (min(end, (x | SIDE - 1) + 1) if grid.squares else end) - x


@outline
def touch(world: World, x: int, y: int) -> int:
    """Give the cell memory of its own. That changes nothing that can be read."""
    grid, squares = world.grid, Squares(world.grid.squares)
    if not is_blank(grid, x, y):
        return 0
    if not squares.left:
        slab = allocate(world.allocate, _PAGE + _SLAB * squares.size)
        if not slab:
            return NO_MEMORY
        Words(slab)[0], squares.slab, squares.left = squares.slab, slab, _SLAB
    squares.left -= 1
    square = (squares.slab + _PAGE & -_PAGE) + squares.left * squares.size
    for page in range(0, squares.size, _PAGE):
        if Words(squares.blank + page)[0]:  # a page that is left as zeros takes no memory
            copy_bytes(Bytes(square + page), Bytes(squares.blank + page), _PAGE)
    entry_of(grid, x, y)[0] = square
    return 0


@outline
def touch_box(world: World, x: int, y: int, width: int, height: int) -> int:
    for row in range(y & -SIDE, y + height if world.grid.squares and width * height else 0, SIDE):
        for column in range(x & -SIDE, x + width, SIDE):
            if touch(world, column, row):
                return NO_MEMORY
    return 0


@export
def touch_for(
    world: World, plane: int, x: int, y: int, width: int, height: int, values: Bytes, pitch: int
) -> int:
    """Touch the squares that `copy_plane` would change if it wrote these values."""
    grid, size = world.grid, world.grid.depths[plane] >> 3
    for row in range(height if grid.squares else 0):
        column = x
        while column < x + width:
            count, new = run_from(grid, column, x + width), values + row * pitch
            if is_blank(grid, column, y + row):
                old = cell_at(grid, plane, column, y + row)
                differs = _differ(old, new + (column - x) * size, count * size)
                if differs and touch(world, column, y + row):
                    return NO_MEMORY
            column += count
    return 0


def _differ(one: Bytes, other: Bytes, count: int) -> bool:
    differences = 0
    for at in range(count >> 3):
        differences |= Words(one)[at] ^ Words(other)[at]
    for at in range(count & -8, count):
        differences |= one[at] ^ other[at]
    return differences != 0


@export
def copy_plane(
    grid: Grid,
    plane: int,
    x: int,
    y: int,
    width: int,
    height: int,
    values: Bytes,
    pitch: int,
    writes: int,
) -> None:
    """Read a box of a plane into rows that are `pitch` bytes apart, or else write it from them."""
    size = grid.depths[plane] >> 3
    for row in range(height):
        column = x
        while column < x + width:
            count, own = run_from(grid, column, x + width), cell_at(grid, plane, column, y + row)
            other = values + (row * pitch + (column - x) * size)
            if not writes:
                copy_bytes(other, own, count * size)
            elif _differ(own, other, count * size):  # or it might be the blank square
                copy_bytes(own, other, count * size)
            column += count


def copy_to_world(world: World, source: Grid, x: int, y: int, width: int, height: int) -> int:
    """The states and the quantities of a box, from the planes of a grid."""
    for writes in range(2):
        for number in range(-1, world.quantity_count):
            plane = content_plane(world, number)
            values = place_of(source, plane, index_of(source, x, y))
            pitch = source.stride * source.depths[plane] >> 3
            if writes:
                copy_plane(world.grid, plane, x, y, width, height, values, pitch, 1)
            elif touch_for(world, plane, x, y, width, height, values, pitch):
                return NO_MEMORY
    return 0


@outline
def release_squares(world: World, squares: Squares) -> None:
    slab = squares.slab if address(squares) else 0
    while slab:
        earlier = Words(slab)[0]
        release(world.release, slab)
        slab = earlier
    release(world.release, address(squares))
