"""The states of a rectangle of any grid, as a byte a cell. Rows are `pitch` bytes apart there."""

from rulec.kernels.tiles.layout import Grid
from rulec.kir.language import (
    Bytes,
    Words,
    bit_lanes,
    copy_bytes,
    export,
    lane_bits,
    lanes,
    load,
    shift_right,
    store,
    u8,
    where,
)


@export
def read_states(grid: Grid, at: int, width: int, height: int, cells: Bytes, pitch: int) -> None:
    planes, spare, slices = grid.jobs.planes, grid.jobs.spare, grid.slices
    for row in range(height):
        first, line = at + row * grid.stride, cells + row * pitch
        if not slices:
            copy_bytes(line, Bytes(planes[0]) + first, width)
        for column in range(0, width if slices else 0, lanes()):
            states, skipped = u8(0), first + column & 63
            for bit in range(slices):
                words = Words(planes[2 * bit]) + (first + column >> 6)
                bits = shift_right(words[0], skipped) | words[1] << 1 << 63 - skipped
                states |= where(bit_lanes(bits), 1 << bit, 0)
            if width - column >= lanes():
                store(line + column, states)
            else:  # nothing beyond the caller's row is touched
                store(spare, states)
                copy_bytes(line + column, spare, width - column)


@export
def write_states(grid: Grid, at: int, width: int, height: int, cells: Bytes, pitch: int) -> None:
    """It wakes nothing, and leaves the quantities as they are."""
    planes, spare, slices = grid.jobs.planes, grid.jobs.spare, grid.slices
    for row in range(height):
        first, line = at + row * grid.stride, cells + row * pitch
        if not slices:
            copy_bytes(Bytes(planes[0]) + first, line, width)
        for column in range(0, width if slices else 0, lanes()):
            source, count, skipped = (
                line + column,
                min(width - column, lanes()),
                first + column & 63,
            )
            if count < lanes():
                copy_bytes(spare, source, count)
                source = spare
            for bit in range(slices):
                words = Words(planes[2 * bit]) + (first + column >> 6)
                old = shift_right(words[0], skipped) | words[1] << 1 << 63 - skipped
                new = lane_bits(load(source) & 1 << bit != 0)
                changes = (old ^ new) & shift_right(-1, 64 - count)
                words[0] ^= changes << skipped
                words[1] ^= shift_right(shift_right(changes, 1), 63 - skipped)
