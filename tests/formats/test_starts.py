import io
from dataclasses import replace

import numpy as np
import pytest
from PIL import Image

from rulec.base.errors import RulecError
from rulec.formats.starts import start_from, window_origin
from rulec.front.pipeline import compile_source
from tests.formats.worlds import GLIDER, LIFE, live, parsed, running, shifted


def placed(text, settings=""):
    program = compile_source(settings + LIFE)
    return live(start_from(parsed(text, program), program, size_given=False).content)


@pytest.mark.parametrize(
    ("text", "settings", "corner"),
    [
        ("bo$2bo$3o!", "size 10 x 9", (3, 3)),
        ("bo$2bo$3o!", "size 3 x 3", (0, 0)),
        ("bo$2bo$3o!", "size 10 x 9\nedges infinite", (3, 3)),
        ("#CXRLE Pos=-70,5\nbo$2bo$3o!", "size 10 x 9", (3, 3)),
        ("#CXRLE Pos=-70,5\nbo$2bo$3o!", "edges infinite", (-70, 5)),
        (".O...\n..O..\nOOO..\n.....", "size 5 x 4", (0, 0)),
        (".O.......\n..O\nOOO", "size 3 x 3", (0, 0)),
        ("x = 3, y = 3, rule = 23/3:T10,9\nbo$2bo$3o!", "size 10 x 9", (4, 3)),
        ("#CXRLE Pos=-5,-4\nx = 3, y = 3, rule = 23/3:T10,9\nbo$2bo$3o!", "size 10 x 9", (0, 0)),
        ("[M2]\n#R 23/3:T10,9\n$$$$$$$.*$\n..*$***$\n4 0 1 0 2", "size 10 x 9", (5, 4)),
    ],
)
def test_where_a_pattern_goes(text, settings, corner):
    assert placed(text, settings) == shifted(GLIDER, *corner)


@pytest.mark.parametrize(
    ("text", "settings", "message"),
    [
        ("o999bo!", "", "1001x1, and does not fit the 40x30 world"),
        ("#CXRLE Pos=4,0\nx = 2, y = 1, rule = 23/3:T9,9\n2o!", "size 9 x 9", "outside its 9x9"),
        ("AC!", "", "holds state 3"),
    ],
)
def test_what_does_not_fit(text, settings, message):
    with pytest.raises(RulecError, match=message):
        placed(text, settings)


def test_the_window_finds_a_pattern_that_keeps_its_position():
    program = compile_source("size 11 x 11\nedges infinite" + LIFE)
    assert window_origin(parsed("#CXRLE Pos=-70,5\no!"), program) == (-75, 0)
    assert window_origin(parsed("#CXRLE Pos=7,5\no!"), program) == (0, 0)


def test_an_array_sets_the_size_unless_one_is_given():
    np.save(file := io.BytesIO(), np.ones((2, 3), int))
    pattern, program = parsed(file.getvalue()), compile_source(LIFE)
    assert start_from(pattern, program, size_given=False).size == (3, 2)
    assert start_from(pattern, program, size_given=True).size is None


@pytest.mark.parametrize(("side", "gap", "border"), [(4, 0, 0), (5, 1, 0), (3, 1, 1)])
def test_an_enlarged_picture_of_the_world(side, gap, border):
    pixels = np.zeros([n * (side + gap) - gap + 2 * border for n in (4, 5)], np.uint8)
    for x, y in GLIDER:
        left, top = (border + n * (side + gap) for n in (x, y))
        pixels[top : top + side, left : left + side] = 255
    Image.fromarray(pixels).save(file := io.BytesIO(), "PNG")
    assert placed(file.getvalue(), "size 5 x 4") == GLIDER
    assert len(placed(file.getvalue(), "size 50 x 40")) == 5 * side * side
    assert live(running(file.getvalue()).blocks()) == GLIDER


def test_a_picture_keeps_its_extent():
    pixels = np.zeros((100, 101), np.uint8)
    pixels[7:10, 80:85] = 255
    Image.fromarray(pixels).save(file := io.BytesIO(), "PNG")
    program = compile_source("size 40 x 30\nstate dead black\nstate alive white")
    pattern = parsed(file.getvalue(), program)
    start = start_from(pattern, program, size_given=False)
    assert start.size == (101, 100)
    assert live(start.content) == {(x, y): 1 for x in range(80, 85) for y in range(7, 10)}
    with pytest.raises(RulecError, match="this is 101x100, and does not fit the 4x4 world"):
        start_from(pattern, replace(program, size=(4, 4)), size_given=True)


def test_golly_stores_an_odd_generation_of_b0_inverted():
    world = running("#CXRLE Gen=1\nx = 1, y = 1, rule = B0/S:T4,4\no!")
    assert (world.generation, world.counts()) == (1, [1, 15])
