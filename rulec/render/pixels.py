"""Cells to colours. This file fixes which colour a seed gives a cell: never change that.

A cell draws the 32-bit hash of its position under the colour dice of its generation, or of
generation 0 if its state is `steady`. The top 24 bits choose among the state's colours.
A `grainy` particle has its grain in place of those: as 8 bits, out of 256.
"""

from collections.abc import Sequence
from typing import TypeAlias

import numpy as np
from numpy.typing import NDArray

from rulec import ir
from rulec.blueprint.colours import palette_fields
from rulec.kernels import colours as kernel
from rulec.kir.language import records
from rulec.world.draws import COLOUR_OCCASION, Dice
from rulec.world.grid import Block, Cells

Packed: TypeAlias = NDArray[np.uint32]  # R + 256*G + 65536*B, indexed [y, x]
CLEAR = np.uint32(0xFF000000)  # where transparency is kept, it is in this byte, as 255 - alpha
Rgb: TypeAlias = NDArray[np.uint8]  # indexed [y, x, channel]


def channels_of(packed: Packed) -> NDArray[np.uint8]:
    """The pixels as four bytes each. This is a view if the array is contiguous."""
    return np.ascontiguousarray(packed, "<u4").view(np.uint8).reshape(*packed.shape, 4)


def unpack(packed: Packed) -> Rgb:
    channels = channels_of(packed)
    return np.stack([channels[..., channel] for channel in range(3)], axis=-1)


def enlarged(packed: Packed, scale: int) -> Packed:
    return packed.repeat(scale, axis=1).repeat(scale, axis=0)


class Palette:
    """The colours of states. They depend on a cell's position, so a view pans without flicker."""

    def __init__(self, states: Sequence[ir.State], seed: int) -> None:
        self._states, self._seed, self._tables = states, seed, palette_fields(states)

    def packed(self, block: Block, generation: int, grains: Cells | None = None) -> Packed:
        """The colours with their transparency, from NumPy. The kernel matches this definition."""
        states, cells = self._states, block.cells
        colours = np.array([colour for state in states for colour in state.palette], np.uint32)
        if len(colours) == len(states):
            return colours.take(cells)
        sizes = np.array([len(state.palette) for state in states], np.uint32)
        is_steady = np.array([state.steady or state.grainy for state in states])
        steady, flickering = (
            Dice.of(self._seed, when, COLOUR_OCCASION).ranks(block.box) for when in (0, generation)
        )
        draws = np.where(is_steady.take(cells), steady, flickering) >> 8
        if grains is not None:  # the empty state has no grain, so there `grainy` is `steady`
            is_grainy = np.array([False, *(state.grainy for state in states[1:])])
            draws = np.where(is_grainy.take(cells), grains.astype(np.uint32) << 16, draws)
        firsts = sizes.cumsum(dtype=np.uint32) - sizes
        return colours.take(firsts.take(cells) + (draws * sizes.take(cells) >> 24))

    def draw(
        self, block: Block, generation: int, pixels: Rgb, alpha: int, grains: Cells | None = None
    ) -> None:
        """Write the same colours with the runtime's kernel, which its first use compiles."""
        from rulec.backends.numba.cache import load_module  # brings in LLVM

        assert pixels.flags.c_contiguous and pixels.shape[:2] == block.cells.shape
        height, width, channels = pixels.shape
        fields = self._tables | {
            "seed": ir.wrapped(self._seed),
            "generation": ir.wrapped(generation),
            "x": ir.wrapped(block.x),
            "y": ir.wrapped(block.y),
            "width": width,
            "height": height,
            "cells": np.ascontiguousarray(block.cells),
            "grains": 0 if grains is None else np.ascontiguousarray(grains),
            "stride": width,
            "pixels": pixels,
            "channels": channels,
            "alpha": alpha,
            "spare": np.zeros(kernel.SPARE, np.uint8),
        }
        picture = records(kernel.Picture, 1)
        for name, value in fields.items():
            picture[name] = value.ctypes.data if isinstance(value, np.ndarray) else value
        load_module(kernel.__name__).call("draw", picture)
