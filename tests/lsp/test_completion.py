import pytest

from rulec.base.files import bundled_rulesets
from rulec.front.check.names import built_ins
from rulec.front.grammar import tables
from rulec.front.syntax.tokens import RESERVED, STATEMENTS
from rulec.tools.lsp import glossary
from rulec.tools.lsp.completion import complete
from tests.lsp.cursor import DECLARATIONS, at_cursor

SETS = "air sand heat loose"


def offered(text):
    return {item.label for item in complete(*at_cursor(text))}


@pytest.mark.parametrize(
    ("typed", "wanted"),
    [
        ("ru‸", " ".join(sorted(STATEMENTS))),
        ("state a red\n‸", " ".join(sorted(STATEMENTS))),
        ("rule r { [a] -> a }\n‸", " ".join(sorted(STATEMENTS))),
        ("state ‸", ""),
        ("rule ‸", ""),
        ("rule r ‸", "mirror flip rotate"),
        ("rule r { [sa‸", SETS),
        ("rule r {\n  [sand]\n  ‸", f"{SETS} if let"),
        ("rule r { [sand] if count(‸) }", f"{SETS} at"),
        ("rule r { [sand] if count(air, ‸", "near moore vonneumann hex disc region world"),
        ("rule r { [sand] if moved(‸", "gravity"),
        ("rule r { [sand] if at(0, 1) is ‸", f"{SETS} at"),
        (
            "rule r { [sand] -> ‸",
            "air sand heat density at stay move swap set new with chance emit",
        ),
        ("rule r { [sand] -> emit boom }\nrule s { [air] -> emit ‸", "boom"),
        ("rule r { [sand] -> set (0, 1) ‸", "air sand heat at new with"),
        ("pass p {\n rule broken { ? }\n rule r { [‸", SETS),
        ("pass p {\n rule r { [sand] if x in {1} -> air }\n ‸", "rule send pass"),
        ("pass p {\n pass q { rule r { [sand] -> air } }\n ‸", "rule send pass"),
        ("field u in 0..9\npass p {\n send ‸", "u"),
        ("field u in 0..9\nrule r { [sand] -> air with ‸", "u"),
        ("field u in 0..9\nstate a red { ‸", "u in like"),
        ("state a red { in ‸", "loose"),
        ("edges ‸", "wrap wall extend infinite"),
        ("grid ‸", "square hex"),
        ("edges wall ‸", "air sand heat"),
        ("conflicts ‸", "overwrite exclusive flow maxflow"),
        ("init { fill ‸", f"{SETS} density at with"),
        ('test "t" {\n size 3 x 3\n given ‸', "dunes"),
        ('test "t" { ‸', "size edges conflicts param given fill after within"),
        ("// [‸", ""),
        ('test "a (‸', ""),
        ("state a '(‸'", ""),
        ("state a #fa‸", ""),
        ("size 12‸", ""),
    ],
)
def test_what_fits_is_offered(typed, wanted):
    assert offered(DECLARATIONS + typed) == set(wanted.split())


def test_colours_are_offered_in_a_state():
    found = offered("state a '💧' ‸")
    assert {"steady", "rebeccapurple"} < found and "rule" not in found


def test_names_below_an_unfinished_rule_are_offered():
    assert offered("rule r {\n [‸\n" + DECLARATIONS) == set(SETS.split())


def test_after_a_mistake_in_the_same_statement_all_is_offered():
    assert {"sand", "count", "density"} < offered(DECLARATIONS + "rule r { [sand] if x = 1 and ‸")


def test_every_word_of_a_real_file_is_offered_where_it_stands():
    text = bundled_rulesets()["sand"].read_text(encoding="utf-8")
    document, _ = at_cursor(text)
    declared = {symbol.span for symbol in document.analysis.symbols}
    words = [t for t in document.file.tokens if t.text.isidentifier() and t.span not in declared]
    assert len(words) > 100
    for word in words:
        items = complete(document, document.position(word.line, word.column + 1))
        assert word.text in {item.label for item in items}, word


def test_every_word_of_the_language_is_explained():
    assert glossary.KEYWORDS.keys() == {word for word in tables().literals if word.isalpha()}
    assert glossary.FUNCTIONS.keys() | glossary.AREAS.keys() == built_ins.NAMES - RESERVED | {
        "world"
    }


def test_the_bundled_libraries_are_offered_after_use():
    assert "shapes" in [item.label for item in complete(*at_cursor("use sh‸"))]
