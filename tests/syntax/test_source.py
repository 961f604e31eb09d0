import codecs

import pytest

from rulec.front.pipeline import analyse, compile_source
from rulec.front.syntax.colours import COLOUR_NAMES, colour_value

CLEAN = """state air '.' black
state été 'é' #fa0 // a comment
rule slide {
 air [été]
 air *
 -> move (-1, 1)
}
init { draw "é ." }
"""


def meaning(source):
    program = compile_source(source)
    return program.states, program.rules[0].images, program.scenes[0].lines[0].rows


@pytest.mark.parametrize(
    "saved",
    [
        CLEAN.replace("\n", "\r\n").encode(),
        CLEAN.replace("\n", "\r").encode(),
        CLEAN.replace(" ", "\t"),
        CLEAN.replace(" ", "\u00a0"),
        CLEAN.replace("é", "e\u0301"),
        CLEAN.rstrip(),
        "\ufeff" + CLEAN,
        CLEAN.encode("utf-8-sig"),
        codecs.BOM_UTF16_LE + CLEAN.replace("\n", "\r\n").encode("utf-16-le"),
        codecs.BOM_UTF16_BE + CLEAN.encode("utf-16-be"),
    ],
    ids=range(10),
)
def test_a_file_as_people_save_it_means_the_same(saved):
    assert meaning(saved) == meaning(CLEAN)


@pytest.mark.parametrize(
    ("saved", "place", "cause"),
    [
        (CLEAN.encode("latin-1"), (2, 7), "0xE9 is not valid UTF-8"),
        ("state air red".encode("utf-16-le"), (1, 2), "UTF-16 without a byte-order mark"),
        (CLEAN.encode("utf-32"), (1, 1), "UTF-32"),
        (CLEAN.encode("utf-16")[:-1], (8, 20), "not valid UTF-16"),
        (b"GIF89a\n\0\0\0", (2, 1), "binary"),
        ("// \ud800", (1, 4), "surrogate"),
    ],
    ids=range(6),
)
def test_what_is_not_text_is_named_with_its_place(saved, place, cause):
    (error,) = analyse(saved).diagnostics
    assert (error.code, (error.line, error.column)) == ("encoding", place)
    assert cause in error.message


def test_names_may_hold_marks_that_do_not_compose():
    assert compile_source("state हवा black").states[0].name == "हवा"


def test_an_emoji_with_a_variation_selector_is_one_glyph():
    program = compile_source(
        "state air black\nstate ice '❄\ufe0f' white\ninit { draw \"❄\ufe0f❄\" }"
    )
    assert program.scenes[0].lines[0].rows == ((1, 1),)


def test_colour_names_agree_with_pillow():
    from PIL import ImageColor

    assert COLOUR_NAMES.keys() == ImageColor.colormap.keys()
    for name in COLOUR_NAMES:
        red, green, blue = ImageColor.getrgb(name)
        assert colour_value(name) == red + 256 * green + 65536 * blue
