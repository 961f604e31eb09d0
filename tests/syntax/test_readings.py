"""The words that are not reserved: keywords where they must be, and names everywhere else."""

import re
from fractions import Fraction
from random import Random

import pytest

from rulec.base.span import Source, Span
from rulec.front.diagnostics.report import Report
from rulec.front.grammar import tables
from rulec.front.syntax import tree
from rulec.front.syntax.parser import parse
from rulec.front.syntax.tokens import RESERVED

KEYWORDS = sorted({word for word in tables().literals if word.isalpha()} - RESERVED)
BUILT_IN = ["sum", "own", "run", "dx", "random", "span", "region", "disc", "e2", "noise"]

# Release 0.1.0's language. S is a state, F a family, P a param, C a class, N a neighbourhood,
# and R has a namespace of its own. A line may break at any space, but not at a `~`.
PLAIN = """\
edges wall S1 , wall S2
size 70 % P1 x 7 % P2
param P1 = 9
param P2 = 8
param P3 = 5%
state void black
state S1 'a' red
state S2 blue
state S3 'c' steady red
state F1[0..7 % P1] gold
class C1 = S1 | S2 & ! S3
neighbourhood N1 = (1, 0) (0, P1)
conserve S1 | ! S1 , *
pass R1 repeat 7 % P1 {
rule R1 mirror { S1~[S2]~(S3~|~C1) ; S3~S1~S2
if 7 % P1 == 7% -2 if moved( R1 ) -> S1 set (1, 0) S2 }
rule R2 { [S1]~S2~S3 if count( C1 , N1 ) in 0..3 % P2 -> P1 : S2 move (0, 1) -> P2 : S3 -> 1 : S1 }
rule R3 { [S3] if at(0, 1) is S1 if chance( P3 ) -> set (1, 0) S1 -> S2 -> F1[ P1 - 8 ] }
}
init R1 { fill P3 S1 fill P3 ( S2 | S3 ) fill S3 if x < 7 % P2 fill 30% S2 fill 0.5 S1 fill S2 }
test "t" { edges wall S3 given R1 after P1 ( total( S1 ) >= 7 % P1 ) after P1 P2 > 1 }"""
SLOTS = sorted(set(re.findall(r"[SFPCN]\d", PLAIN)))


def parsed(text):
    report = Report()
    file = parse(Source("", text), tables(), report)
    assert [str(found) for found in report.diagnostics] == [], text
    return file.statements


def shape(node, rename=str):
    if isinstance(node, tree.Name):
        return rename(node.text)
    if isinstance(node, tuple):
        parts = [shape(part, rename) for part in node if not isinstance(part, Span)]
        return (type(node).__name__, *parts) if hasattr(node, "span") else parts
    return node


def named_and_split(seed):
    """A layout of PLAIN, the same with other names, and those names."""
    random = Random(seed)
    names = dict(zip(SLOTS, random.sample(KEYWORDS + BUILT_IN, len(SLOTS)), strict=True))
    names |= dict(zip(("R1", "R2", "R3"), random.sample(KEYWORDS, 3), strict=True))
    breaks = random.random()
    plain = re.sub(" ", lambda _: " \n"[random.random() < breaks], PLAIN).replace("~", " ")
    return plain, re.sub(r"[SFPCNR]\d", lambda slot: names[slot[0]], plain), names


def test_a_file_means_the_same_whatever_its_names_are():
    for seed in range(120):
        plain, named, names = named_and_split(seed)
        expected = shape(parsed(plain), lambda name: names.get(name, name))  # noqa: B023
        assert shape(parsed(named)) == expected, named


@pytest.mark.parametrize("word", KEYWORDS)
@pytest.mark.parametrize(
    "text",
    [
        "state a red\nuse shapes",
        "edges wall\nfield heat in 0..9",
        "state a red\nshade a by heat in 0..9: own red\nlayer (u, v) in -1..1",
        "let p = 5%\nlet q = if p < 5% then 6% else 7%\nmeasure m = 1",
        "state a grainy red { density = 5%\n like b }\nproperty d = 1",
        "rule r { [a]\n let v = 1 -> new b with v = 1 set (1, 0) with v = 2 }",
        "pass p { send heat to (1, 0): 1 }",
        'test "t" { given "a" fill a\n within 3 x == 1 fill with v = 1 }',
    ],
    ids=range(8),
)
def test_a_keyword_works_beside_a_state_of_its_name(text, word):
    assert shape(parsed(f"state {word} red\n{text}")[1:]) == shape(parsed(text))


def value(text):
    return shape(parsed(f"let v = {text}")[0].value)


@pytest.mark.parametrize(
    ("text", "bracketed"),
    [
        ("1 + if a then 2 else 3 * 4 + 5", "1 + (if a then 2 else 3 * 4 + 5)"),
        ("if a then b else c > 1 or d", "if a then b else (c > 1 or d)"),
        ("if a then if b then 1 else 2 else 3", "if a then (if b then 1 else 2) else 3"),
        ("7% -2", "(7) % (-2)"),
        ("7% * 2", "(7%) * 2"),
        ("if a then 7% else -2", "if a then (7%) else -2"),
    ],
)
def test_how_far_things_reach(text, bracketed):
    def bare(node):
        if isinstance(node, tuple | list):
            return bare(node[1]) if node[:1] == ("Group",) else [bare(part) for part in node]
        return node

    assert bare(value(text)) == bare(value(bracketed))


@pytest.mark.parametrize(
    ("text", "number"),
    [("1e-5", Fraction(1, 10**5)), ("2.5E+2", 250), (".5e1", 5), ("0.1", Fraction(1, 10))],
)
def test_a_decimal_is_exact(text, number):
    assert value(text) == ("Number", "decimal", number)


def test_an_exponent_belongs_to_its_number_whatever_is_declared():
    _, scene = parsed("state e2 red\ninit { fill 0.005e2 e2 }")
    assert shape(scene.lines[0])[1:3] == (("Number", "decimal", Fraction(1, 2)), "e2")


def test_an_argument_may_be_a_set_an_offset_a_range_or_an_area():
    _, _, arguments = value("f((a) | !b & c[1..2], *, (1, 0), 1..6, disc(2), (a))")
    kinds = [argument[0] for argument in arguments]
    assert kinds == ["Combined", "AnyState", "Offset", "Range", "Call", "Group"]
    assert arguments[0][2][0] == ("SetGroup", "a")


def test_each_with_belongs_to_what_it_follows():
    (rule,) = parsed(
        "rule r { [a] -> b with u = 1 set (1, 0) with v = 2 -> move (0, 1) with w = 3 }"
    )
    setting, moving = rule.changes
    assigned = [setting.assignments, setting.action.assignments, moving.assignments]
    assert [[each.name.text for each in part] for part in assigned] == [["u"], ["v"], ["w"]]
    assert (setting.action.other, moving.action.assignments) == (None, ())


def test_an_in_that_starts_a_line_of_a_block_joins_classes():
    (state,) = parsed("state a red {\n d = if level > 1 then 2 else 3\n in liquid, wet\n}")
    assert shape(state.items[1]) == ("Joins", ["liquid", "wet"])


def test_passes_nest_no_deeper_than_the_limit():
    report = Report()
    parse(Source("", "pass p { " * 5000 + "}" * 5000), tables(), report)
    assert [found.code for found in report.diagnostics] == ["limit"]
