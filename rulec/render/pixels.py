"""Cells to colours. This file fixes which colour a seed gives a cell: never change that.

A cell draws the 32-bit hash of its position under the colour dice of its generation, or of
generation 0 if its state is `steady`. The top 24 bits choose among the state's colours.
A `grainy` particle has its grain in place of those: as 8 bits, out of 256.
"""

from collections.abc import Sequence
from functools import cached_property
from typing import TYPE_CHECKING, TypeAlias

import numpy as np
from numpy.typing import NDArray

from rulec import ir
from rulec.world.draws import COLOUR_OCCASION, GOLDEN, RANK, Dice, fork
from rulec.world.grid import Block, Box, Cells

if TYPE_CHECKING:
    from rulec.render.drawing import Drawer

Entries: TypeAlias = NDArray[np.uint8] | NDArray[np.uint16]  # indices into `Palette.colours`
Packed: TypeAlias = NDArray[np.uint32]  # R + 256*G + 65536*B, indexed [y, x]
Rgb: TypeAlias = NDArray[np.uint8]  # indexed [y, x, channel]

_BAND = 1 << 15  # cells; small enough that the intermediate arrays stay in the processor's cache


def channels_of(packed: Packed) -> NDArray[np.uint8]:
    """Four bytes a pixel. A view, if the array is contiguous."""
    return np.ascontiguousarray(packed, "<u4").view(np.uint8).reshape(*packed.shape, 4)


def unpack(packed: Packed) -> Rgb:
    channels = channels_of(packed)
    return np.stack([channels[..., channel] for channel in range(3)], axis=-1)


def enlarged(packed: Packed, scale: int) -> Packed:
    return packed.repeat(scale, axis=1).repeat(scale, axis=0)


class Palette:
    """Draws blocks of one world. A block's position counts, so a view can pan without flicker."""

    def __init__(self, states: Sequence[ir.State], seed: int, *, compiled: bool = False) -> None:
        """`compiled` gives the same colours faster, from a kernel that its first use compiles."""
        self._states, self._seed, self.compiled = states, seed, compiled
        self.colours: Packed = np.array([c for state in states for c in state.colours], np.uint32)
        sizes = np.array([len(state.colours) for state in states], np.uint32)
        steady = np.array([state.steady or state.grainy for state in states], np.uint32)
        # For each state: its first entry, then 9 bits for its number of colours, then `steady`.
        self._layout: Packed = sizes.cumsum(dtype=np.uint32) - sizes << 16 | sizes << 1 | steady
        self._kinds = {s.steady or s.grainy for s in states if len(s.colours) > 1}
        # The empty state has no grain, so there `grainy` is `steady`.
        self._grainy = np.array([False, *(state.grainy for state in states[1:])])

    @cached_property
    def drawer(self) -> "Drawer":
        from rulec.render.drawing import Drawer  # brings in LLVM

        return Drawer(self._states, self._seed)

    def _dice(self, generation: int) -> Dice:
        return Dice.of(self._seed, generation, COLOUR_OCCASION)

    def entries(self, block: Block, generation: int) -> Entries:
        if not self._kinds:
            return block.cells  # every state has one colour
        entries = np.empty(block.cells.shape, np.uint16)
        if self.compiled:
            self._choose_compiled(block, generation, entries)
            return entries
        for band in block.box.bands(_BAND):
            rows = band.within(block.box)
            entries[rows] = self._choose(block.cells[rows], band, generation)
        return entries

    def _choose(self, cells: Cells, box: Box, generation: int) -> Packed:
        layout = self._layout.take(cells)
        hashes = self._dice(0 if True in self._kinds else generation).ranks(box)
        if len(self._kinds) == 2:
            hashes ^= (hashes ^ self._dice(generation).ranks(box)) & (layout & 1) - 1
        return (layout >> 16) + ((hashes >> 8) * (layout >> 1 & 511) >> 24)

    def _choose_compiled(self, block: Block, generation: int, entries: Entries) -> None:
        from rulec.backends.numba.cache import load_module

        x, y, width, height = block.box
        keys = [(fork(self._dice(g).key, 4 * RANK) + y * GOLDEN) % 2**64 for g in (0, generation)]
        cells = np.ascontiguousarray(block.cells)
        load_module("rulec.kernels.frames").call(
            "choose_entries", cells, width, height, x % 2**32, *keys, self._layout, entries
        )

    def packed(self, block: Block, generation: int, grains: Cells | None = None) -> Packed:
        """The quickest form: its bytes are what pygame and Pillow call RGBX."""
        packed = np.empty(block.cells.shape, np.uint32)
        if self.compiled:
            self.drawer.draw(block, generation, channels_of(packed), 0, grains)
            return packed
        for band in block.box.bands(_BAND):
            rows = band.within(block.box)
            entries = self.entries(Block(band.x, band.y, block.cells[rows]), generation)
            if grains is not None:
                layout = self._layout.take(block.cells[rows])
                by_grain = (layout >> 16) + (grains[rows] * (layout >> 1 & 511) >> 8)
                entries = np.where(self._grainy.take(block.cells[rows]), by_grain, entries)
            self.colours.take(entries, out=packed[rows], mode="wrap")
        return packed
