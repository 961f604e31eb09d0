import re

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from lark import Lark

from rulec.base.span import Source
from rulec.front import grammar as tables_module
from rulec.front.diagnostics.report import Report
from rulec.front.diagnostics.text import render
from rulec.front.grammar import tables
from rulec.front.pipeline import analyse
from rulec.front.syntax.parser import parse
from rulec.front.syntax.tokens import RESERVED
from tests.commands import ROOT

SAMPLES = [path.read_text("utf-8") for path in sorted(ROOT.glob("tests/conformance/*.rules"))]
STATES = "state air '.' black\nstate sand 's' gold\n"


def test_the_reserved_words_are_those_of_the_manual():
    page = (ROOT / "docs" / "language.md").read_text("utf-8")
    assert set(re.search(r"reserved:\s+`([^`]*)`", page)[1].split()) == RESERVED


def test_lark_itself_finds_the_same_statements_with_the_grammar():
    grammar = (ROOT / "grammars" / "rules.lark").read_text("utf-8")
    lark = Lark(grammar, parser="lalr", propagate_positions=True)
    files = [parse(Source("", text), tables(), Report()) for text in SAMPLES]
    # lark gives each token one reading, so it cannot read files that rely on another.
    plain = [file for file in files if not any(map(has_another_reading, file.tokens))]
    assert len(plain) > len(files) / 3
    for file in plain:
        theirs = [node.meta.line for node in lark.parse(file.source.text).children]
        assert [node.span.line for node in file.statements] == theirs


def has_another_reading(token):
    keyword = token.text in tables().literals and token.text not in RESERVED
    return (keyword and token.kind == "NAME") or token.kind in ("PERCENT_SIGN", "_JOINS")


def test_every_mistake_is_reported_once_in_one_run():
    source = """stat air '.' black
state sand 's' gold,
state water 'w' bleu
pass gravity {
    rule a { [sand] -> move (0, 1 }
    rule b { [watr] -> air }
    rule c { [water] if x = 1 -> air }
    rule d { [water] -> air
    rule e { [water] air; air -> air }
}
init {
    fill 30% | sand
    fill snad
    draw at "s"
}
test "t" {
    given "s" "w
    after 1 total(sand) === 1
    after 2 total(ice) == 0
}
conflicts flows
"""
    found = [diagnostic.line for diagnostic in analyse(source).diagnostics]
    assert found == [1, 2, 3, 5, 6, 7, 8, 9, 12, 13, 14, 17, 18, 19, 21]


@pytest.mark.parametrize(
    "source",
    [
        "state mud\n  red\n  #fff\nrule r { [mud] -> air }",
        "edges wall\n  sand",
        "pass pass { rule rule { [sand] if moved(pass) -> air } }",
        "rule mirror mirror { [sand] -> move (1, 0) }",
        "rule\nif\n{ [sand] -> air }",
        "rule r { [sand]; if x%2==0and y in{1,2..3}->air}",
        "param x1 = 2\nsize 8x8\nrule r { [sand] if x1 == x -> air }",
    ],
)
def test_unusual_layouts_are_accepted(source):
    assert analyse(STATES + source).program


def test_a_reserved_name_is_an_error_even_where_its_statement_breaks():
    assert [found.code for found in analyse(STATES + "state set set").diagnostics] == [
        "reserved-name"
    ]


WORDS = st.sampled_from([*sorted(RESERVED), *"{}()[]|&!*,;:=<>%-+'\"#./@\n‘é", "->", "..", "1", ""])


@settings(max_examples=120)
@given(st.sampled_from(SAMPLES), st.lists(st.tuples(st.integers(0, 999), WORDS), max_size=6))
def test_a_damaged_file_gives_a_program_or_errors_inside_it(sample, edits):
    parts = re.findall(r"\w+|\W", re.sub("//.*", "", sample))[:1000]
    for place, word in edits:
        parts[place % len(parts)] = word
    analysis = analyse("".join(parts))
    errors = [found for found in analysis.diagnostics if found.severity == "error"]
    assert (analysis.program is None) == bool(errors)
    assert all(found.end_line <= "".join(parts).count("\n") + 1 for found in errors)
    assert render(errors, colour=False).count("error[") == len(errors)


def test_the_cached_tables_survive_damage_and_an_unwritable_folder(tmp_path, monkeypatch):
    expected = tables()
    builds = []
    monkeypatch.setattr(tables_module, "build", lambda grammar: builds.append(1) or expected)
    monkeypatch.setenv("RULEC_CACHE_DIR", str(tmp_path))
    load = tables.__wrapped__
    assert load() == load() == expected
    assert len(builds) == 1

    (stored,) = (tmp_path / "parser").iterdir()
    whole = stored.read_bytes()
    for damaged in (b"", whole[:100], whole.replace(b":1", b":2")):
        stored.write_bytes(damaged)
        assert load() == expected
        assert stored.read_bytes() == whole

    monkeypatch.setenv("RULEC_CACHE_DIR", str(stored))
    assert load() == expected
