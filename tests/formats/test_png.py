"""Pictures of every depth, as fields and as starts. Pillow cannot write most of them."""

import struct
import zlib

import numpy as np
import pytest

from rulec import RulecError
from rulec.formats.patterns import parse_pattern
from rulec.formats.readers.pictures import read_greys
from rulec.front.pipeline import compile_source

LAND = "state bare tan\nstate grass green\nstate lake blue"
HEIGHTS = np.array([[0, 1, 255, 256], [257, 40000, 65534, 65535]])


def png(samples, bits=8, clear=()):
    """Of 1 to 4 channels. Each row but the first is stored as its difference from the one above."""
    samples = np.atleast_3d(samples)
    height, width, channels = samples.shape
    digits = samples.reshape(height, -1, 1) >> np.arange(bits)[::-1] & 1
    rows = np.packbits(digits.reshape(height, -1), axis=1)
    rows[1:] = rows[1:] - rows[:-1]
    kind = {1: 0, 2: 4, 3: 2, 4: 6}[channels]
    chunks = [
        b"IHDR" + struct.pack(">IIBBxxx", width, height, bits, kind),
        *[b"tRNS" + np.array(clear, ">u2").tobytes()] * bool(clear),
        b"IDAT" + zlib.compress(b"".join(b"\2" + row.tobytes() for row in rows)),
        b"IEND",
    ]
    framed = (struct.pack(f">I{len(c)}sI", len(c) - 4, c, zlib.crc32(c)) for c in chunks)
    return b"\x89PNG\r\n\x1a\n" + b"".join(framed)


def in_channels(greys, channels, bits):
    opaque = [np.full_like(greys, 2**bits - 1)] * (channels % 2 == 0)
    return np.dstack([greys] * (channels - len(opaque)) + opaque)


def started(data, rules=LAND):
    return parse_pattern(data, "p.png", rules and compile_source(rules)).content[0].cells.tolist()


@pytest.mark.parametrize("channels", [1, 2, 3, 4])
def test_a_field_keeps_all_16_bits(channels):
    greys, white = read_greys(png(in_channels(HEIGHTS, channels, 16), 16), "p.png")
    assert (greys.tolist(), white) == (HEIGHTS.tolist(), 65535)


@pytest.mark.parametrize(
    ("pixel", "fault"),
    [((9, 9, 8), "in colour"), ((9, 65534), "transparent"), ((9, 9, 9, 65534), "transparent")],
)
def test_a_fault_in_a_low_byte_is_seen(pixel, fault):
    samples = in_channels(HEIGHTS, len(pixel), 16)
    samples[1, 2] = pixel
    with pytest.raises(RulecError, match=rf"p.png: .* \(2, 1\) is {fault}"):
        read_greys(png(samples, 16), "p.png")


@pytest.mark.parametrize(
    ("bits", "channels"), [(1, 1), (2, 1), (4, 1), (8, 1), (16, 1), (8, 3), (16, 3)]
)
def test_the_value_marked_transparent_is_no_height_and_no_particle(bits, channels):
    top = 2**bits - 1
    samples = in_channels(np.array([[top - 1, top]]), channels, bits)
    data = png(samples, bits, [top] * channels)
    with pytest.raises(RulecError, match=r"\(1, 0\) is transparent"):
        read_greys(data, "p.png")
    assert started(data, "state air red\nstate rock black white") == [[1, 0]]


@pytest.mark.parametrize("bits", [2, 4])
def test_any_grey_of_a_few_bits_can_be_the_transparent_one(bits):
    greys = list(range(2**bits))
    for clear in greys:
        with pytest.raises(RulecError, match=rf"\({clear}, 0\) is transparent"):
            read_greys(png([greys], bits, [clear]), "p.png")


@pytest.mark.parametrize("bits", [8, 16])
@pytest.mark.parametrize("channels", [1, 2, 3, 4])
def test_greys_that_are_state_numbers_are_those_states(bits, channels):
    for classes in ([[0, 1, 2, 1]], [[2, 2]]):
        assert started(png(in_channels(np.array(classes), channels, bits), bits)) == classes


def test_classes_may_have_a_transparent_value_and_need_no_rules():
    assert started(png([[1, 2, 255]], clear=[255])) == [[1, 2, 0]]
    assert started(png([[0, 1, 0]], 16), None) == [[0, 1, 0]]


def test_a_state_s_own_colour_is_not_taken_for_a_number():
    assert started(png([[0, 0]]), "state paper white\nstate ink black") == [[1, 1]]


@pytest.mark.parametrize(
    ("greys", "bits"),
    [([1, 2, 3], 8), ([10, 20, 30], 8), ([0, 1, 2, 255], 8), (range(9), 8), (range(300, 309), 16)],
)
def test_other_classes_are_not_merged(greys, bits):
    with pytest.raises(RulecError, match=f"p.png: the greys {greys[0]} and {greys[1]} would be"):
        started(png([list(greys)], bits))


def test_shades_and_grid_lines_still_take_the_nearest_colour():
    rules = "state off black\nstate on white\nstate dying blue"
    assert started(png([[0, 60, 120, 180, 240]]), rules) == [[0, 0, 0, 1, 1]]
    lined = np.kron(255 * np.eye(3, dtype=int), np.ones((4, 4), int))[:-1, :-1]
    lined[3::4] = lined[:, 3::4] = 40
    assert started(png(lined), rules) == (lined == 255).tolist()
