import re

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from lsprotocol import types

from rulec.front.pipeline import format_source
from rulec.tools.lsp import colours, completion, edits, names
from rulec.tools.lsp.document import Document
from tests.lsp.cursor import DECLARATIONS


@pytest.mark.parametrize(("encoding", "character"), [("utf-8", 9), ("utf-16", 4), ("utf-32", 3)])
def test_columns_are_counted_in_the_editors_units(encoding, character):
    document = Document("\ufeffé💧x\r// \u2028\f\r\n💧", encoding)
    assert document.position(1, 3) == types.Position(0, character)
    assert document.place(types.Position(0, character)) == (1, 3)
    assert document.place(types.Position(1, 99)) == (2, 6)
    assert document.place(types.Position(99, 0)) == (3, 2)


@given(st.lists(st.sampled_from(["size 1 x 1", "size  1x1", "", " ", "// c"]), max_size=6))
def test_the_formatting_edit_gives_the_formatted_text(lines):
    text = "\r\n".join(lines)
    starts = [0, *(found.end() for found in re.finditer("\n", text))]
    result = text
    for edit in edits.formatting(Document(text)):
        start, end = (starts[p.line] + p.character for p in (edit.range.start, edit.range.end))
        result = text[:start] + edit.new_text + text[end:]
    assert result == format_source(text).replace("\n", "\r\n" if "\r" in text else "\n")


@settings(max_examples=300)
@given(
    st.integers(0, len(DECLARATIONS)),
    st.integers(0, 12),
    st.text("{}[](),;'\"#/*\n\r\0\ud800💧 a1", max_size=4),
)
def test_a_file_in_the_middle_of_an_edit_gets_answers_inside_it(place, cut, typed):
    before = DECLARATIONS[:place] + typed
    document = Document(before + DECLARATIONS[place + cut :])
    cursor = Document(before).position(len(Document(before).lines), 999)
    completion.complete(document, cursor)
    assert min(colours.highlights(document).data, default=0) >= 0
    answers = [
        *(edits.diagnostic(document, each) for each in document.analysis.diagnostics),
        *edits.formatting(document),
        *colours.swatches(document),
        names.hover(document, cursor),
    ]
    for answer in filter(None, answers):
        assert answer.range.start <= answer.range.end
        assert answer.range.end.line < len(document.lines)
