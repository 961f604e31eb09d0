import gzip
import io

import numpy as np
import pytest
from PIL import Image

from rulec.base.errors import RulecError
from rulec.base.files import bundled_rulesets
from rulec.engines import quadtrees
from rulec.formats.patterns import looks_like_pattern, read_pattern
from rulec.front.pipeline import compile_source
from rulec.world.grid import Box
from tests.formats.worlds import GLIDER, LIFE, cells_of, live, parsed, shifted

GLIDERS = {
    "rle": "#N Glider\n#C Wow! (Conway's)\nx = 3, y = 3, rule = B3/S23\nbo$2bo$\n3o!\n",
    "bare rle": "bo$2bo$3o!",
    "no !": "x=3,y=3\nbo$2bo$3o\n",
    "letters": ".A$2.A$3A!",
    "body past the header": "x = 1, y = 1\nbo$2bo$3o!",
    "comment in the body": "x = 3, y = 3\nbo$\n#C half way!\n2bo$3o! 5o state of the art",
    "spaces": "  x = 3 , y = 3 ,\n  b o $ 2\nb o $ 3 o !",
    "cells": "!Name: Glider\n!\n.O\n..O\nOOO\n",
    "stars": "\n.*.\n..*\n***\n\n\n",
    "1.05": "#Life 1.05\n#D A glider\n#N\n#P 1 0\n*\n\n.*\n#P 0 2\n***\n",
    "1.05, bare #P": "#P\n.*\n..*\n***\n",
    "1.06": "#Life 1.06\n2 2\n1 0\n2 1\n0 2\n1 2\n2 2\n",
    "macrocell": "[M2] (x)\n#R B3/S23\n$$$$$$$.*$\n..*$***$\n4 0 1 0 2\n",
    "state leaves": "[M2]\n1 0 0 0 1\n1 0 0 1 1\n1 1 0 1 0\n2 0 0 1 0\n2 2 3 0 0\n3 0 4 0 5",
    "mcell": "#MCell 4.20\n#GAME Life\n#RULE 23/3\n#L .A$..\n#L A$3A\n",
}
SAVINGS = {
    "as it is": lambda text: text.encode(),
    "CRLF": lambda text: text.replace("\n", "\r\n").encode(),
    "CR": lambda text: text.replace("\n", "\r").encode(),
    "BOM": lambda text: text.encode("utf-8-sig"),
    "UTF-16": lambda text: text.encode("utf-16"),
    "Latin-1": lambda text: text.replace("lider", "l\xefder").encode("latin-1"),
    "pasted": lambda text: text.replace(" ", "\xa0").replace("\n", " \n").encode(),
    "gzip": lambda text: gzip.compress(text.encode()),
    "gzip twice over": lambda text: b"".join(
        gzip.compress(p.encode()) for p in (text[:5], text[5:])
    ),
}


@pytest.mark.parametrize("spelling", GLIDERS)
def test_every_spelling_of_a_glider_however_it_was_saved(spelling):
    for saving, save in SAVINGS.items():
        data = save(GLIDERS[spelling])
        assert looks_like_pattern(data), saving
        assert cells_of(data) == GLIDER, saving
        assert parsed(data).box == Box(0, 0, 3, 3), saving


@pytest.mark.parametrize(
    ("text", "cells"),
    [
        ("o3$o!", {(0, 0): 1, (0, 3): 1}),
        ("3o!", {(0, 0): 1, (1, 0): 1, (2, 0): 1}),
        ("XpA2yO!", {(0, 0): 24, (1, 0): 25, (2, 0): 255, (3, 0): 255}),
        ("x = 4, y = 1\npbxq\nA!", {(0, 0): 1, (2, 0): 1, (3, 0): 49}),
        ("x = 0, y = 0\n!", {}),
        ("o999999999999b1000000000000$5bo!", {(0, 0): 1, (5, 10**12): 1}),
        ("#CXRLE Pos = -5, 6\nx = 1, y = 1\no!", {(-5, 6): 1}),
        ("#C first\n#CXRLE Pos=-5,6\nx = 1, y = 1\no!", {(0, 0): 1}),
        ("O\n\n!aside\n.O", {(0, 0): 1, (1, 2): 1}),
        ("#Life 1.06\n-4000000000 7\n", {(-4000000000, 7): 1}),
        ("#MCell\n#L aA.B", {(0, 0): 25, (2, 0): 2}),
        ("[M2]\n1 1 0 0 255\n", {(-1, 0): 1, (0, 1): 255}),
        ("[M2]\n#R B3/S23\n", {}),
    ],
)
def test_cells(text, cells):
    assert cells_of(text) == cells


@pytest.mark.parametrize(
    ("text", "rule"),
    [
        ("x = 1, y = 1\no!", None),
        ("x = 1, y = 1, rule = R4,C2,S40-80,B41-80,NM:T18,18\no!", "R4,C2,S40-80,B41-80,NM:T18,18"),
        ("x=1,y=1,rule=b36/s23, gen = 4\no!", "b36/s23"),
        ("#r 23/36\nx = 1, y = 1\no!", "23/36"),
        ("x = 1, y = 1\no$\n#r 23/36\no!", "23/36"),
        ("#Life 1.05\n#R 23/36\n*", "23/36"),
        ("#Life 1.05\n#N\n*", "B3/S23"),
        ("#MCell\n#GAME Generations\n#RULE /2/3\n#BOARD 9x8\n#WRAP 1\n#L A", "/2/3:T9,8"),
        ("#MCell\n#GAME Rules table\n#GOLLY WireWorld\n#BOARD 9x8\n#L A", "WireWorld:P9,8"),
    ],
)
def test_rule(text, rule):
    assert parsed(text).rule == rule


def test_a_generation_of_any_size():
    assert parsed(f"#CXRLE Gen={2**200}\no!").generation == 2**200
    assert parsed(f"[M2]\n#G {2**200}\n*$").generation == 2**200


@pytest.mark.parametrize("row_end", ["$", ""])
def test_the_pieces_that_rle_is_read_in_do_not_show(row_end):
    header, piece = "x = 9, y = 9\n", 2**17
    body = f"2A300.pB12yO   q\nA{row_end}" * 2 + f"70{row_end}b3ob3o{row_end}pppppppppppA!"
    whole = cells_of(header + body)
    assert len(whole) == 2 * 16 + 6 + 11
    for cut in range(1, len(body)):
        for gap in (piece - cut, 3 * piece):  # a piece ends at the cut, or holds nothing
            assert cells_of(header + body[:cut] + " " * gap + body[cut:]) == whole


def test_memory_follows_the_live_cells():
    pattern = parsed("2o200000bo180000$100o!")
    assert pattern.box == Box(0, 0, 200003, 180001)
    assert sum(block.cells.size for block in pattern.content) == 103


def test_a_macrocell_file_is_measured_and_not_expanded():
    nodes = "".join(f"{level} {' '.join([str(level - 3)] * 4)}\n" for level in range(4, 101))
    pattern = parsed("[M2]\n*$\n" + nodes)
    assert quadtrees.populations(pattern.content) == [0, 4**97]
    assert pattern.box.width == 2**100 - 7


@pytest.mark.parametrize(
    ("text", "message"),
    [
        ("", "in:1: there is no pattern"),
        ("\nDear reader,", "in:2: `Dear reader,` starts no pattern"),
        ("x = 3, y = 3, B36/S23\no!", "in:1: expected a header"),
        ("x = 3, y = 1, rule = B3/S23 3o!", "in:1: expected a header"),
        ("#C\nx = 3, y = 3\nbo$\n2b?o!", r"in:4: `\?` has no meaning"),
        ("x = 3, y = 3\nboé!", "in:2: `é` has no meaning"),
        ("x = 3, y = 1\nbo\n2", "in:3: the cells end with a count"),
        ("x = 1, y = 1\n\nyP!", "in:3: the last state is `yO`"),
        ("99999999999o!", "in:1: a run of 99,999,999,999 cells"),
        ("60000o$" * 60000, "too large to hold in memory"),
        ("9" * 400_000 + "o!", "more than 18 digits"),
        ("999999999999999999b" * 20 + "o!", "past 2\\^61"),
        ("#CXRLE Pos=1\no!", "in:1: expected two whole numbers"),
        ("#CXRLE Gen=-1\no!", "in:1: the generation must be a whole number"),
        ("!c\n.O\n.X", "in:3: `X` has no meaning"),
        ("#Life 1.06\n1 2\n3", "in:3: expected a cell's `x y`"),
        ("#Life 1.05\n#P 1\n*", "in:2: expected `#P x y`"),
        ("#MCell\n#L A\n\n#L A?", "in:4: "),
        ("[M2]\n*$\n4 1 2 0 0", "in:3: node 2 refers to itself"),
        ("[M2]\n*$\n4 1 3 0 0\n*$", "in:3: node 2 refers to node 3"),
        ("[M2]\n*$\n5 1 0 0 0", "in:3: node 2 is of level 5"),
        ("[M2]\n*$\n4 1 0", "in:3: expected a node"),
        ("[M2]\n*********$", "in:2: a leaf is up to 8 rows"),
        ("[M2]\n*$\n.*$\n4 2 0 0 0\n", "in:4: the file is cut short"),
        ("[M2]\n99999 0 0 0 0", "in:2: a node's level"),
        ("@RULE Foo\n@TABLE", "rulec import"),
        (LIFE, "this is a .rules file"),
        (gzip.compress(b"3o$\n" * 99)[:-9], "cut short"),
        (b"\x1f\x8bnot gzip at all", "damaged"),
        (b"\x89PNG\r\n\x1a\n....", "this PNG is damaged"),
    ],
    ids=lambda value: repr(value[:24]),
)
def test_damage_gets_its_line_and_cause(text, message):
    with pytest.raises(RulecError, match=message):
        parsed(text)


def test_a_gzip_bomb_is_refused():
    with pytest.raises(RulecError, match="unpacks to more than"):
        parsed(gzip.compress(bytes(1 << 20)) * 100)


@pytest.mark.parametrize(
    "text", ["", "size 3", "stat a", "# Sand\nstate a red", "#C x\nrule a { }", "!\nstate a", "x"]
)
def test_a_broken_rules_file_is_left_to_the_front_end(text):
    assert not looks_like_pattern(text.encode())


def test_no_bundled_ruleset_looks_like_a_pattern():
    assert not any(looks_like_pattern(path.read_bytes()) for path in bundled_rulesets().values())


def test_an_absent_file(tmp_path):
    with pytest.raises(RulecError, match=r"cannot read .*gone\.rle"):
        read_pattern(tmp_path / "gone.rle")


def png(pixels, dtype=np.uint8):
    Image.fromarray(np.array(pixels, dtype)).save(file := io.BytesIO(), "PNG")
    return file.getvalue()


def test_a_pixel_takes_the_state_with_the_nearest_colour():
    program = compile_source("state air white\nstate sand yellow #884400\nstate water blue")
    row = [(255, 255, 0, 255), (130, 70, 9, 255), (9, 9, 200, 255), (0, 0, 255, 0), (250,) * 4]
    assert live(parsed(png([row]), program).content) == {(0, 0): 1, (1, 0): 1, (2, 0): 2}


def test_sixteen_bit_grey():
    picture = png([[300, 60000]], np.uint16)
    assert live(parsed(picture, compile_source(LIFE)).content) == {(1, 0): 1}


@pytest.mark.parametrize(("paper", "ink"), [(0, 255), (255, 0)])
def test_with_no_palette_the_commonest_colour_is_dead(paper, ink):
    assert cells_of(png([[paper, ink, paper]])) == shifted({(0, 0): 1}, 1, 0)


@pytest.mark.parametrize("dtype", [np.uint8, ">i8", bool, float])
def test_npy(dtype, tmp_path):
    np.save(tmp_path / "a.npy", np.array([[0, 1, 1], [1, 0, 0]], dtype).T)
    assert read_pattern(tmp_path / "a.npy").content[0].cells.tolist() == [[0, 1], [1, 0], [1, 0]]


@pytest.mark.parametrize(
    ("array", "cut", "message"),
    [
        (np.array([[{}]]), None, "never unpickles"),
        (np.zeros(3), None, r"has \(3,\)"),
        (np.zeros((0, 3)), None, r"has \(0, 3\)"),
        (np.array([[0, 256]]), None, r"\(1, 0\) is 256"),
        (np.array([[-1]]), None, "is -1"),
        (np.array([[np.nan]]), None, "is nan"),
        (np.zeros((9, 9)), -1, "cut short"),
        (np.zeros((9, 9)), 20, "header"),
        (np.zeros((9, 9)), 0, "there is no pattern"),
    ],
)
def test_bad_npy(array, cut, message, tmp_path):
    np.save(path := tmp_path / "a.npy", array)
    path.write_bytes(path.read_bytes()[:cut])
    with pytest.raises(RulecError, match=message):
        read_pattern(path)
