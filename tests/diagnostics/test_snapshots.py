"""Each case in snapshots/ is a file with one mistake, above what rulec says of it.

To add one, write its `=== name` line, its source and a `--- says` line. To fill in or refresh
the messages, run `RULEC_UPDATE_SNAPSHOTS=1 pytest tests/diagnostics`, and read the diff.
"""

import os
import re
from pathlib import Path

import pytest

from rulec.front.diagnostics.codes import SUMMARIES
from rulec.front.diagnostics.text import render
from rulec.front.pipeline import analyse
from tests.commands import ROOT

CASE = re.compile(r"^=== ([^\n]*)\n(.*?)^--- says\n(.*?)(?=^=== |\Z)", re.M | re.S)
CASES = [
    pytest.param(path, *case, id=f"{path.stem}: {case[0]}")
    for path in sorted(Path(__file__).with_name("snapshots").glob("*.txt"))
    for case in CASE.findall(path.read_text("utf-8"))
]


@pytest.mark.parametrize(("path", "name", "source", "recorded"), CASES)
def test_one_mistake_gets_one_message(path, name, source, recorded):
    analysis = analyse(source, "sand.rules")
    said = render(analysis.diagnostics, colour=False) + "\n\n"
    if os.environ.get("RULEC_UPDATE_SNAPSHOTS"):
        case = f"=== {name}\n{source}--- says\n"
        path.write_text(path.read_text("utf-8").replace(case + recorded, case + said), "utf-8")
        recorded = said
    assert said.rstrip() == recorded.rstrip()
    (diagnostic,) = analysis.diagnostics
    assert diagnostic.severity == ("warning" if path.stem == "warnings" else "error")
    assert not re.search(r"\b(NAME|INTEGER|STRING|GLYPHS|END|token)\b", diagnostic.message)


def test_the_docs_have_a_section_for_every_code_and_no_other():
    page = (ROOT / "docs" / "errors.md").read_text("utf-8")
    assert sorted(re.findall(r"^### (\S+)$", page, re.M)) == sorted(SUMMARIES)
