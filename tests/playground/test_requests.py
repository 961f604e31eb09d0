"""The Python of the playground, where it needs no browser."""

import pytest
from lsprotocol import types

from rulec.tools.lsp import edits
from rulec.tools.lsp.document import Document
from rulec.tools.playground import worlds
from rulec.tools.playground.tutorial import steps
from tests.commands import ROOT

STATES = "state air '.' black\nstate sand 's' gold\n"


@pytest.mark.parametrize(
    ("line", "mended"),
    [
        ("rule r { [snad] -> air }", "rule r { [sand] -> air }"),
        ("rlue r { [sand] -> air }", "rule r { [sand] -> air }"),
        ("rule r { [sand] if 30% -> air }", "rule r { [sand] if chance(30%) -> air }"),
        ("state mud ff8800", "state mud #ff8800"),
        ("let a = x > 1 ? 2 : 3", None),  # its help is a form to fill in
    ],
)
def test_a_fix_is_offered_only_where_it_mends_the_text(line, mended):
    document = Document(STATES + line)
    assert document.analysis.program is None

    def applied(edit: types.TextEdit):
        return line[: edit.range.start.character] + edit.new_text + line[edit.range.end.character :]

    found = [applied(edit) for _, edit in edits.fixes(document, range(3))]
    assert found == ([mended] if mended else [])


def test_functions_kept_from_other_builds_change_nothing(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)

    def built(rules):
        (tmp_path / "a.rules").write_text(STATES + rules)
        return worlds.build("a.rules")["module"]

    falling = "rule r { [sand]; air if count(sand) < 3 -> move (0, 1) }"
    monkeypatch.setattr(worlds, "_kept", {})
    fresh = built(falling)
    worlds._kept.clear()
    for other in (falling.replace("3", "4"), f"field heat in 0..9\n{falling}"):
        assert built(other) != fresh
    assert built(falling) == fresh


def test_each_step_of_the_tutorial_builds_on_the_last():
    found = steps((ROOT / "docs/tutorial.md").read_text("utf-8"))
    blocks = [block for step in found for block in step["blocks"]]
    assert len(found) > 4 and not any("$ rulec" in step["html"] for step in found)
    for block in blocks:
        assert Document(f"{block['before'] or ''}\n{block['text']}").analysis.program
