"""Counts the states of a whole world into one row, which the totals of its measures may follow.

The scheduler calls `take_row` between generations, so a record of many needs no trip to the host.
"""

from rulec.kernels.runtime.events import count_emitted
from rulec.kernels.runtime.reading import read_counts
from rulec.kernels.runtime.records import World
from rulec.kernels.tiles.lanes import count_lanes, first_lanes
from rulec.kernels.tiles.layout import Job, Tile
from rulec.kir.language import (
    Bytes,
    Words,
    any_lane,
    call,
    export,
    fill_bytes,
    lanes,
    load,
    popcount,
    shift_right,
    where,
)

_FEW_STATES = 16  # up to here, a sweep for each state beats going from cell to cell


@export
def count(world: World, row: Words, with_totals: int) -> int:
    world.grid.jobs.generation = world.generation
    return _fill_row(world, row, with_totals)


@export
def take_row(world: World) -> None:
    grid, census = world.grid, world.census
    _fill_row(world, census.row, 1)
    census.row += world.state_count + census.wholes + census.reals + world.event_count
    census.rows_left -= 1
    grid.count_at = grid.clock + census.every if census.rows_left > 0 else -1
    grid.budget -= grid.plane_rows * grid.stride >> where(grid.slices > 0, 3, 0)


def _fill_row(world: World, row: Words, with_totals: int) -> int:
    """On the infinite plane the empty state counts 0."""
    grid, states = world.grid, world.state_count
    fill_bytes(row, 0, 8 * states)
    for index in range(0 if grid.squares else grid.tile_count):
        if grid.slices:
            _count_bits(grid.jobs, states, grid.tiles[index], row)
        else:
            _count_bytes(grid.jobs, states, grid.tiles[index], row)
    row[0] = 0 if grid.infinite else grid.width * grid.height
    for state in range(1, 0 if grid.infinite else states):
        row[0] -= row[state]
    if grid.squares:
        read_counts(world, 0, 0, grid.width, grid.height, row)
    census, adder = world.census, world.census.add_totals
    if with_totals:
        count_emitted(world, row + (states + census.wholes + census.reals))
    return call(adder, world, row + states) if with_totals and adder else 0


def _count_bytes(job: Job, states: int, tile: Tile, counts: Words) -> None:
    stride, width, height = job.stride, tile.width, tile.height
    for column in range(0, width, lanes()):
        top, inside = Bytes(job.planes[0]) + (tile.at + column), first_lanes(width - column)
        for state in range(1, states if states <= _FEW_STATES else 0):
            found = 0
            for row in range(height):
                found += count_lanes((load(top + row * stride) == state) & inside)
            counts[state] += found
        length = min(width - column, lanes())
        for row in range(0 if states <= _FEW_STATES else height):
            cells = top + row * stride
            if any_lane((load(cells) != cells[0]) & inside):
                for place in range(length):
                    counts[cells[place]] += 1
            else:
                counts[cells[0]] += length


def _count_bits(job: Job, states: int, tile: Tile, counts: Words) -> None:
    stride, height = job.stride >> 6, tile.height
    last = tile.width - 1 >> 6
    for state in range(1, states):
        found = 0
        for row in range(height):
            for column in range(last + 1):
                members = where(column == last, shift_right(-1, -tile.width & 63), -1)
                at = (tile.at >> 6) + row * stride + column
                for bit in range(job.grid.slices):
                    members &= Words(job.planes[2 * bit])[at] ^ (state >> bit & 1) - 1
                found += popcount(members)
        counts[state] += found
