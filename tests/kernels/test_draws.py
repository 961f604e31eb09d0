"""Compiled draws look at one byte unless it is a close call. These sweep through close calls."""

import numpy as np
import pytest

from rulec.backends.numba import cache
from rulec.ir import wrapped
from rulec.world import draws
from rulec.world.grid import Box

SOURCE = """
from rulec.kernels.draws import below, choose, top_bytes
from rulec.kir.language import Bytes, every, export, lanes, store, u8

@export
def chances(key: int, left: int, y: int, length: int, threshold: int, out: Bytes):
    for x in range(0, length, lanes()):
        top = top_bytes(key, 7, left + x, y)
        store(out + x, u8(below(top, key, 7, left + x, y, threshold, every(True))))

@export
def choices(key: int, left: int, y: int, length: int, count: int, out: Bytes):
    for x in range(0, length, lanes()):
        store(out + x, choose(top_bytes(key, 7, left + x, y), key, 7, left + x, y, u8(count)))
"""
DICE, ROW = draws.Dice.of(5, 2**40, 3), Box(-(2**35), -9, 1 << 16, 1)


def compiled(name, argument):
    out = np.zeros((1, ROW.width), np.uint8)
    cache.load_source("draws", SOURCE).call(name, wrapped(DICE.key), *ROW[:3], argument, out)
    return out


@pytest.mark.parametrize("threshold", [0, 1, 2**23, 2**24, 2**31 + 12345, 2**32 - 2**23, 2**32])
def test_chances(threshold):
    assert np.array_equal(compiled("chances", threshold), DICE.draws(7, ROW) < threshold)


@pytest.mark.parametrize("count", [0, 1, 2, 3, 5, 7, 8, 129, 255])
def test_choices(count):
    assert np.array_equal(compiled("choices", count), draws.choose(DICE.draws(7, ROW), count))
