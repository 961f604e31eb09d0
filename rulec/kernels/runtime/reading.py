"""What a box of a finite world holds: its states, their counts, and the pieces of a set.

A *set* is a byte for each state, which is not 0 for a member. A null one has every state.
"""

from rulec.kernels.runtime.memory import allocate, index_of, is_outside, release
from rulec.kernels.runtime.records import BAD_BOX, NO_MEMORY, SIDE, TOO_MANY_LABELS, World
from rulec.kernels.runtime.shapes import HEXAGONS
from rulec.kernels.runtime.squares import cell_at, copy_plane, is_blank
from rulec.kernels.runtime.states import read_states
from rulec.kir.language import Bytes, Ints32, Words, address, export, fill_bytes, inline


@inline
def has(states: Bytes, state: int) -> bool:
    return address(states) == 0 or states[state] != 0


@export
def read_cells(world: World, x: int, y: int, width: int, height: int, cells: Bytes) -> int:
    grid = world.grid
    if is_outside(grid, x, y, width, height):
        return BAD_BOX
    if grid.squares:
        copy_plane(grid, 0, x, y, width, height, cells, width, 0)
    else:
        read_states(grid, index_of(grid, x, y), width, height, cells, width)
    return 0


@export
def read_mask(
    world: World, states: Bytes, x: int, y: int, width: int, height: int, mask: Bytes
) -> int:
    error = read_cells(world, x, y, width, height, mask)
    for at in range(0 if error else width * height):
        mask[at] = +has(states, mask[at])
    return error


@export
def read_counts(world: World, x: int, y: int, width: int, height: int, counts: Words) -> int:
    grid = world.grid
    if is_outside(grid, x, y, width, height):
        return BAD_BOX
    fill_bytes(counts, 0, 8 * world.state_count)
    for top in range(y & -SIDE, y + height, SIDE):
        for left in range(x & -SIDE, x + width, SIDE):
            first = max(left, x)
            length = min(left + SIDE, x + width) - first
            rows = 0 if length <= 0 or is_blank(grid, left, top) else SIDE
            for row in range(max(top, y), min(top + rows, y + height)):
                cells = grid.jobs.spare + SIDE if grid.slices else cell_at(grid, 0, first, row)
                if grid.slices:
                    read_states(grid, index_of(grid, first, row), length, 1, cells, length)
                for column in range(length):
                    counts[cells[column]] += 1
    counts[0] = width * height
    for state in range(1, world.state_count):
        counts[0] -= counts[state]
    return 0


@export
def label_pieces(
    world: World,
    states: Bytes,
    x: int,
    y: int,
    width: int,
    height: int,
    labels: Ints32,
    count: Ints32,
) -> int:
    """Number the joined parts of a set from 1, in the order of their first cells. Others get 0."""
    if is_outside(world.grid, x, y, width, height):
        return BAD_BOX
    if width * height >> 31:
        return TOO_MANY_LABELS
    mask = Bytes(allocate(world.allocate, width * height))
    if not address(mask):
        return NO_MEMORY
    read_mask(world, states, x, y, width, height, mask)
    # At first, each member's label is the index of an earlier cell of its piece, or its own.
    for row in range(height):
        for at in range(row * width, (row + 1) * width):
            labels[at], has_left = at, at > row * width
            if mask[at] and has_left and mask[at - 1]:
                _join(labels, at, at - 1)
            if mask[at] and row and mask[at - width]:
                _join(labels, at, at - width)
            if world.lattice & HEXAGONS and mask[at] and row and has_left and mask[at - width - 1]:
                _join(labels, at, at - width - 1)
    found = 0
    for at in range(width * height):
        if mask[at] and labels[at] == at:
            found += 1
            labels[at] = found
        else:
            labels[at] = labels[labels[at]] if mask[at] else 0
    count[0] = found
    release(world.release, address(mask))
    return 0


def _join(labels: Ints32, one: int, other: int) -> None:
    one, other = _first(labels, one), _first(labels, other)
    labels[max(one, other)] = min(one, other)


def _first(labels: Ints32, at: int) -> int:
    while labels[at] != at:
        labels[at] = labels[labels[at]]
        at = labels[at]
    return at
