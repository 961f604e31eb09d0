"""Palettes and gradients, as the tables of `kernels.colours`."""

from collections.abc import Sequence
from functools import lru_cache

import numpy as np
from numpy.typing import NDArray

from rulec import ir
from rulec.kernels import colours as kernel
from rulec.lower.shades import STEPS
from rulec.world.grid import Values

PAIR = np.uint32(0xFF00FF)  # red and blue or, a byte higher, green and transparency


def palette_fields(states: Sequence[ir.State]) -> dict[str, Values | int]:
    """The fields of a `Picture` that follow from the states."""
    colours = np.array([colour for state in states for colour in state.palette], "<u4")
    sizes, manners = np.ones(256, np.uint16), np.zeros(256, np.uint8)
    for number, state in enumerate(states):
        sizes[number] = len(state.palette)
        if state.grainy and number != ir.EMPTY:  # which has no grain
            manners[number] = kernel.GRAINY
        else:
            manners[number] = kernel.STEADY if state.steady or state.grainy else kernel.FLICKERS
    firsts = sizes.cumsum(dtype=np.uint16) - sizes
    firsts[len(states) :] = 0
    return {
        "sixteens": -(-len(states) // 16),
        "manners": manners * (sizes > 1),
        "others": (sizes - 1).astype(np.uint8),
        "firsts": firsts.astype(np.uint8),
        "far_firsts": firsts,
        "colours": colours,
        "count": len(colours),
        "by_channel": np.resize(colours, 256).view(np.uint8).reshape(256, 4).T.copy(),
    }


def gradient_table(shades: Sequence[ir.Shade]) -> NDArray[np.uint32]:
    """A row for each step of each, as `kernels.colours` takes them."""
    tables = [np.stack(gradient_steps(each.stops), axis=1) for each in shades]
    return np.concatenate([np.zeros((0, 3), np.uint32), *tables], dtype=np.uint32)


@lru_cache(maxsize=64)
def gradient_steps(
    stops: tuple[int | None, ...],
) -> tuple[NDArray[np.uint32], NDArray[np.uint32], NDArray[np.uint32]]:
    """For each step, in 256ths: the fixed stops' part of the channels, and the share of `own`.

    Red and blue are far enough apart to be worked out in one word, as are green and transparency.
    Each includes half a unit, so that dropping the fraction rounds to the nearest.
    """
    stop, onward = np.divmod(np.arange((len(stops) - 1) * STEPS + 1, dtype=np.uint32), STEPS)

    def mixed(amounts: NDArray[np.uint32]) -> NDArray[np.uint32]:
        return amounts[stop] * (STEPS - onward) + amounts.take(stop + 1, mode="clip") * onward

    colours = np.array([colour or 0 for colour in stops], np.uint32)
    is_own = np.array([colour is None for colour in stops], np.uint32)
    return (
        mixed(colours & PAIR) + 0x800080,
        mixed(colours >> np.uint32(8) & PAIR) + 0x800080,
        mixed(is_own),
    )
