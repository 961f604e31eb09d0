"""No damage to any file may cause anything but a RulecError, or text that does not compile."""

import gzip
import io
from contextlib import suppress
from pathlib import Path

import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from PIL import Image

from rulec.base.errors import RulecError
from rulec.formats.golly import rulefiles
from rulec.formats.golly.grids import Grid
from rulec.formats.golly.source import source
from rulec.formats.patterns import looks_like_pattern, parse_pattern
from rulec.formats.rules import rules_for
from rulec.formats.starts import saved_settings, start_from
from rulec.front.pipeline import compile_source
from tests.formats.worlds import LIFE, live, parsed


def _written(save):
    save(file := io.BytesIO())
    return file.getvalue()


PATTERNS = {
    "rle": b"#CXRLE Pos=-1,2 Gen=3\n#C x\nx = 3, y = 3, rule = B3/S23:T9,9\nbo$2.pA$\n3o!",
    "saved": (Path(__file__).parent / "data" / "format-1.rle").read_bytes(),
    "cells": b"!Name\n.O\n\n..*\nOOO\n",
    "1.05": b"#Life 1.05\n#R 23/3\n#P -1 2\n.*\n**\n",
    "1.06": b"#Life 1.06\n0 -1\n12 3\n",
    "macrocell": b"[M2]\n#R 23/3\n#G 4\n$.*$\n4 0 1 1 0\n5 2 0 0 2\n",
    "multi-state macrocell": b"[M2]\n1 0 1 2 0\n2 1 0 0 1\n3 2 2 0 0\n4 0 3 3 0\n",
    "mcell": b"#MCell 4\n#GAME Life\n#RULE 23/3\n#BOARD 9x9\n#WRAP 1\n#L .A$2aB\n",
    "gzip": gzip.compress(b"bo$2bo$3o!", mtime=0),
    "png": _written(lambda f: Image.fromarray(np.eye(4, dtype=np.uint8) * 255).save(f, "PNG")),
    "npy": _written(lambda f: np.save(f, np.eye(3, dtype=np.uint8))),
}
RULE_FILES = {
    "table": b"@RULE T\n@TABLE\nn_states:3\nneighborhood:vonNeumann\nsymmetries:rotate4\n"
    b"var a={1,2}\nvar b=a,0\n0,a,b,0,a,a\n120001\n@NAMES\n1 x\n2 on\n@COLORS\n1 2 3 4\n",
    "tree": b"@RULE T\n@TREE\nnum_states=2\nnum_neighbors=4\nnum_nodes=6\n"
    b"1 0 1\n1 1 0\n2 0 1\n3 2 2\n4 3 3\n5 4 4\n@COLORS\n0 0 0 9 9 9\n",
}
RULES = [b"B2-a3ce/S12:T9,8", b"345/2/4V", b"R2,C3,M1,S4..7,B4,6-8,NC:P0,9", b"W30", b"MAPV79aKA"]
_SCRAPS = st.binary(max_size=2) | st.sampled_from(
    [*(bytes([code]) for code in b"0123459 \n$!#-,.*:/=oAp"), b"9" * 12, b"9" * 5000, "²".encode()]
)


@st.composite
def damaged(draw, sample):
    for _ in range(draw(st.integers(1, 3))):
        at, gone = draw(st.integers(0, len(sample))), draw(st.sampled_from([0, 1, 1, 2, 9999]))
        sample = sample[:at] + draw(_SCRAPS) + sample[at + gone :]
    return sample


PROGRAM = compile_source(LIFE)


@pytest.mark.parametrize("kind", PATTERNS)
@settings(max_examples=120)
@given(data=st.data())
def test_patterns(kind, data):
    content = data.draw(damaged(PATTERNS[kind]))
    try:
        pattern = parse_pattern(content, "in")
    except RulecError as error:
        assert str(error).startswith("in:")
        return
    assert looks_like_pattern(content)
    with suppress(RulecError):
        if pattern.saved:
            saved_settings(pattern, PROGRAM)
        cells = live(start_from(pattern, PROGRAM, size_given=True).content)
        assert all(0 <= x < 40 and 0 <= y < 30 and state == 1 for (x, y), state in cells.items())


@pytest.mark.parametrize("kind", RULE_FILES)
@settings(max_examples=120)
@given(data=st.data())
def test_rule_files(kind, data):
    content = data.draw(damaged(RULE_FILES[kind]))
    try:
        file = rulefiles.parse_rule_file(content, Path("T.rule"))
        text = source(rulefiles.automaton(file, lambda name: None), Grid())
    except RulecError:
        return
    assert compile_source(text).edges.infinite


@settings(max_examples=200)
@given(st.sampled_from(RULES).flatmap(damaged))
def test_rule_strings(rule):
    try:
        text = rules_for(parsed(b"x = 1, y = 1, rule = " + rule + b"\no!"), None).text
    except RulecError:
        return
    assert len(compile_source(text).states) >= 2
