"""The TextMate grammar. Its patterns keep to what Python and Oniguruma read alike."""

import json
import re

import pytest

from rulec.base.files import bundled
from rulec.front.syntax.tokens import RESERVED

FOLDER = bundled("grammars")
GRAMMAR = json.loads((FOLDER / "rules.tmLanguage.json").read_text())


def scopes(line):
    """As TextMate does: the pattern that matches earliest, and of those the first."""
    found, place = [], 0
    while True:
        tries = [(re.compile(p["match"]).search(line, place), p) for p in GRAMMAR["patterns"]]
        matches = [(match, pattern) for match, pattern in tries if match]
        if not matches:
            return found
        match, pattern = min(matches, key=lambda pair: pair[0].start())
        for group, capture in pattern.get("captures", {"0": pattern}).items():
            if match[int(group)]:
                found.append((match[int(group)], capture["name"].split(".")[0]))
        place = match.end()


def test_the_keywords_are_the_reserved_words():
    lists = [re.fullmatch(r"\\b\(([a-z|]+)\)\\b", p["match"]) for p in GRAMMAR["patterns"]]
    words = [word for found in lists if found for word in found[1].split("|")]
    assert sorted(words) == sorted({*RESERVED, "moore", "vonneumann", "hex"})


@pytest.mark.parametrize(
    ("line", "wanted"),
    [
        ("state wall '#' #888 // if", "state:storage wall:entity '#':string #888:constant"),
        ('given "//\\" "\'"', 'given:keyword "//\\":string "\'":string'),
        ("rule flip mirror", "rule:storage flip:entity mirror:storage"),
        ("size 160x120", "size:storage 160:constant x:variable 120:constant"),
        ("in 1..5", "in:keyword 1:constant ..:keyword 5:constant"),
        ("-> 2.5%: ifs x2 été", "->:keyword 2.5%:constant"),
        ("use shapes", "use:keyword"),
        ("let f(v) = exp(1e-5)", "let:storage f:entity =:keyword exp:support 1e-5:constant"),
        ("field (u, v) in a", "field:storage in:keyword"),
        ("property d = a", "property:storage d:variable =:keyword"),
        ("shade a by v in b..c", "shade:storage by:keyword in:keyword ..:keyword"),
        ("send v to (a, b)", "send:keyword to:keyword"),
        ("-> new a with v = b", "->:keyword new:storage with:keyword =:keyword"),
        ("if a then b else c", "if:keyword then:keyword else:keyword"),
        ("within n a", "within:keyword"),
        ("field let [with] -> new set (a, b) then }", "->:keyword set:keyword"),
        ("edges wall wall, wrap", "edges:storage wall:support wrap:support"),
    ],
)
def test_scopes(line, wanted):
    found = [f"{text}:{scope}" for text, scope in scopes(line) if scope != "comment"]
    assert " ".join(found) == wanted


def test_the_extension_names_files_that_exist():
    package = json.loads((FOLDER / "package.json").read_text())
    (language,), (grammar,) = (package["contributes"][key] for key in ("languages", "grammars"))
    assert (grammar["language"], grammar["scopeName"]) == (language["id"], GRAMMAR["scopeName"])
    for name in (package["main"], language["configuration"], grammar["path"]):
        assert (FOLDER / name).is_file()
