"""Handing cells to the kernel that draws them, for engines that the runtime does not hold."""

from collections.abc import Sequence

import numpy as np
from numpy.typing import NDArray

from rulec import ir
from rulec.backends.numba import cache
from rulec.blueprint.colours import palette_fields
from rulec.kernels import colours as kernel
from rulec.kir.language import records
from rulec.world.grid import Block, Cells


class Drawer:
    def __init__(self, states: Sequence[ir.State], seed: int) -> None:
        self._fields = palette_fields(states) | {"seed": ir.wrapped(seed)}
        self._library = cache.load_module(kernel.__name__)

    def draw(
        self,
        block: Block,
        generation: int,
        pixels: NDArray[np.uint8],
        alpha: int,
        grains: Cells | None = None,
    ) -> None:
        assert pixels.flags.c_contiguous and pixels.shape[:2] == block.cells.shape
        height, width, channels = pixels.shape
        fields = self._fields | {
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
        self._library.call("draw", picture)
