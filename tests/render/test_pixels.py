import numpy as np
import pytest

from rulec import ir
from rulec.render.pixels import Palette, unpack
from rulec.world.grid import Block

STATES = [
    ir.State("plain", None, (0x030201,), False, 0),
    ir.State("steady", None, (10, 11, 12), True, 0),
    ir.State("flicker", None, (20, 20, 21), False, 0),
    ir.State("many", None, tuple(range(1000, 1256)), False, 0),
]


def filled(state, side=200):
    return Block(0, 0, np.full((side, side), state, np.uint8))


def mixed(x=0, y=0):
    return Block(x, y, np.random.default_rng(1).integers(0, 4, (300, 131), np.uint8))


def test_red_is_the_low_byte():
    assert unpack(Palette(STATES, 1).packed(filled(0, 1), 0)).tolist() == [[[1, 2, 3]]]


@pytest.mark.parametrize(
    ("state", "shares"), [(1, [1 / 3] * 3), (2, [2 / 3, 1 / 3]), (3, [1 / 256] * 256)]
)
def test_each_listed_colour_has_an_equal_share(state, shares):
    counts = np.unique(Palette(STATES, 1).packed(filled(state), 5), return_counts=True)[1]
    expected = 40_000 * np.array(shares)
    assert (abs(counts - expected) < 4.5 * np.sqrt(expected)).all()


def test_only_a_steady_state_keeps_its_colours():
    block, palette = mixed(), Palette(STATES, 1)
    changed = palette.packed(block, 1) != palette.packed(block, 2)
    assert set(block.cells[changed]) == {2, 3}
    assert (Palette(STATES, 2).packed(filled(1), 1) != palette.packed(filled(1), 1)).mean() > 0.6


def test_a_colour_depends_on_neither_the_view_nor_the_other_states():
    block, palette = mixed(-50, -7), Palette(STATES, 1)
    part = Block(-45, 260, block.cells[267:, 5:])
    assert np.array_equal(palette.packed(part, 3), palette.packed(block, 3)[267:, 5:])
    for state in (1, 2):
        alone = Palette([STATES[state]], 1).packed(filled(0), 3)
        assert np.array_equal(alone, palette.packed(filled(state), 3))


@pytest.mark.parametrize("corner", [(0, 0), (-50, -7), (2**70 + 3, -(2**65))])
def test_the_kernel_gives_the_same_colours(corner):
    palette = Palette(STATES + STATES[3:] * 252, 2**64 - 1)  # so that indices need all 16 bits
    block = Block(*corner, mixed().cells * np.uint8(85) | mixed().cells)
    for cells in (block, mixed(*corner)):
        pixels = np.empty((*cells.cells.shape, 3), np.uint8)
        palette.draw(cells, 2**80, pixels, 255)
        assert np.array_equal(pixels, unpack(palette.packed(cells, 2**80)))


def test_a_seed_keeps_its_colours_in_every_release():
    block = Block(-2, 3, np.array([[1] * 8, [2] * 8, [3] * 8], np.uint8))
    assert Palette(STATES, 156).packed(block, 7).tolist() == [
        [11, 10, 11, 11, 11, 10, 12, 10],
        [20, 21, 20, 20, 20, 20, 20, 20],
        [1028, 1154, 1210, 1022, 1095, 1012, 1115, 1112],
    ]
