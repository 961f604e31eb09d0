import io

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from rulec.base.errors import RulecError
from rulec.base.tuning import Tuning
from rulec.formats.stream import StreamWriter, read_frames

SAMPLE = b"4 2\n#\n0 255 0 0 \n0 0 16777215 0 \n"
FRAME = [[0, 255, 0, 0], [0, 0, 16777215, 0]]


def outcome(data, step=1 << 20):
    """The frames, and the error that followed them."""
    frames = []
    try:
        for frame in read_frames((data[i : i + step] for i in range(0, len(data), step)), "in"):
            frames.append(frame.tolist())
    except RulecError as error:
        return frames, str(error)
    return frames, None


@pytest.mark.parametrize("worth_compiling", [0, 2**60])
def test_the_writer_spells_numbers_of_every_length(worth_compiling):
    rng = np.random.default_rng(0)
    edges = [0, *(10**n - less for n in range(1, 8) for less in (0, 1)), 16777215]
    # There are more colours than the kernel has slots for, so some must share one.
    colours = rng.choice(np.uint32([*edges * 300, *rng.integers(0, 2**24, 6000)]), (400, 37))
    file = io.BytesIO()
    writer = StreamWriter(file, (37, 400), Tuning(worth_compiling=worth_compiling))
    writer.begin_frame()
    palette, states = np.unique(colours[:3], return_inverse=True)
    writer.write_rows(states.reshape(3, 37).astype(np.uint8), palette)
    writer.write_rows(colours[3:])
    rows = ("".join(f"{colour} " for colour in row) + "\n" for row in colours)
    assert file.getvalue().decode() == "37 400\n#\n" + "".join(rows)


@pytest.mark.parametrize("step", [1, 3, 100])
@pytest.mark.parametrize(
    "data",
    [
        SAMPLE,
        SAMPLE.replace(b"\n", b"\r\n"),
        SAMPLE.replace(b"#\n", b"").replace(b" \n", b"\n").strip(),
        SAMPLE.replace(b"\n", b"\t"),
        SAMPLE.replace(b"16777215", b"4294967295"),
        SAMPLE.replace(b"16777215", b"-1"),
        SAMPLE.decode().encode("utf-8-sig"),
        SAMPLE.decode().encode("utf-16"),
    ],
)
def test_the_reader_goes_by_white_space(data, step):
    assert outcome(data, step) == ([FRAME], None)


def test_a_frame_is_given_before_more_is_read():
    def chunks():
        yield SAMPLE
        pytest.fail("the reader waited for the next frame")

    assert next(read_frames(chunks(), "in")).tolist() == FRAME


@pytest.mark.parametrize("step", [1, 7, 1000])
@pytest.mark.parametrize(
    ("data", "frames", "message"),
    [
        (b"", 0, "in:1:1: there is no frame stream"),
        (b"generation,air\n", 0, "in:1:1: expected the `W H`"),
        (b"4 0\n", 0, "in:1:3: expected the `W H`"),
        (b"#\n4 2", 0, "in:1:1: expected the `W H`"),
        (b"99999 99999\n", 0, "in:1:7: a frame of 99999x99999 is past the limit"),
        (SAMPLE + b"#\n1 2 3", 1, "in:6:6: the stream is cut short: frame 2 has only 3 of its 8"),
        (SAMPLE + b"#\n", 1, "in:6:1: the stream is cut short"),
        (SAMPLE + b"#\n1 2\n#\n", 1, "in:7:1: a new frame starts here, but frame 2 has only 2"),
        (SAMPLE + b"#\n1 2x 3", 1, "in:6:3: expected a colour from 0 to 4294967295, not `2x`"),
        (SAMPLE + b"1 2#3 ", 1, "in:5:3: expected a colour"),
        (SAMPLE + b"## ", 1, "in:5:1: expected a colour"),
        (SAMPLE + b"1 -2 ", 1, "in:5:3: expected a colour"),
        (SAMPLE + b"4294967296 ", 1, "in:5:1: expected a colour"),
        (SAMPLE + b"18446744073709551617 ", 1, "in:5:1: expected a colour"),
        (SAMPLE + b"9" * 9000, 1, "in:5:1: expected a colour"),
    ],
)
def test_damage_is_placed_and_the_frames_before_it_survive(data, frames, message, step):
    read, error = outcome(data, step)
    assert len(read) == frames
    assert error.startswith(message)


def test_an_endless_word_is_refused():
    with pytest.raises(RulecError, match="in:1:1"):
        next(read_frames(iter(lambda: bytes(100), None), "in"))


@given(st.lists(st.sampled_from([b"0", b"7", b"1 ", b"2\n", b" ", b"#", b"#\n", b"-", b"\xff"])))
def test_how_the_input_is_cut_makes_no_difference(words):
    data = b"2 1\n" + b"".join(words)
    assert outcome(data, 1) == outcome(data)
