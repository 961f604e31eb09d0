from random import Random
from textwrap import dedent

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from rulec.base.errors import RulecError
from rulec.base.span import Source, Span
from rulec.front.diagnostics.codes import WARNINGS
from rulec.front.diagnostics.report import Report
from rulec.front.diagnostics.text import RulesError
from rulec.front.grammar import tables
from rulec.front.pipeline import analyse, format_source
from rulec.front.syntax import tree
from rulec.front.syntax.formatting import formatter
from rulec.front.syntax.parser import parse
from tests.commands import ROOT
from tests.programs import programs

ALLOW_ALL = "// allow: " + ", ".join(WARNINGS)

# Each is what was written, `=>`, and what it becomes.
CHANGES = {
    "results": """
        rule r{[a]b let(i,j)=best( x )->{b  [a with v=1]}emit e}
        rule s { [a] b; b b
          -> { b  a;
          at(0,0) * } emit e }
        =>
        rule r { [a] b let (i, j) = best(x) -> { b [a with v = 1] } emit e }
        rule s {
            [a]  b
            b    b
            -> {
                b         a
                at(0, 0)  *
            } emit e
        }
    """,
    "spaces": """
        size 160x120
        edges wrap ,wall  heat[ 3 ]
        param p=- 35 %
        class c=! a&( b|* )
        rule r{[ a ]b;* *if count (a,moore (2))not in{ 1,2 .. 3 }->2 :at (0,- 1)move(1,0)}
        init{fill 5 % (a)if x%2==-1- -y*level (0,1) draw at(1,2)"a" "b"}
        =>
        size 160 x 120
        edges wrap, wall heat[3]
        param p = -35%
        class c = !a & (b | *)
        rule r { [a] b; * * if count(a, moore(2)) not in {1, 2..3} -> 2: at(0, -1) move (1, 0) }
        init { fill 5% (a) if x % 2 == -1 - -y * level(0, 1) draw at (1, 2) "a" "b" }
    """,
    "a rule of several lines has a line for each row, condition and change": """
        rule slide
        mirror
        { air [sand]; !air|stone * ; if x>1 if y>1

        -> 3:
        move (-1, 1) -> stay }
        =>
        rule slide mirror {
            air           [sand]
            !air | stone  *
            if x > 1
            if y > 1

            -> 3: move (-1, 1)
            -> stay
        }
    """,
    "rows stand under each other": """
        test "t" { given ".s" ".#"
        after 10 ".." "s#" or
        ".." "#s" after 200 total(s)==1 }
        init { draw at (0,0) "ab"
        "cd" }
        =>
        test "t" {
            given     ".s"
                      ".#"
            after 10  ".."
                      "s#"
                   or ".."
                      "#s"
            after 200 total(s) == 1
        }
        init {
            draw at (0, 0) "ab"
                           "cd"
        }
    """,
    "columns, by their width on the screen": """
        state air '.' black // empty
        state 水 '💧' blue // wet
        state stone '#' gray

        rule a { [air] -> stone }
        rule long { [stone] if x > 1 -> air }
        =>
        state air   '.' black // empty
        state 水    '💧' blue // wet
        state stone '#' gray

        rule a    { [air] -> stone }
        rule long { [stone] if x > 1 -> air }
    """,
    "a second space asks for a column": """
        rule a { [air]  -> stone }
        rule b { [stone] if x > 1 -> air }
        =>
        rule a { [air]            -> stone }
        rule b { [stone] if x > 1 -> air }
    """,
    "quantities": """
        use   "a.rules"
        param T=2.5 in .1 .. .5
        let bell (v,m)=exp (-v*5 %)
        field(vx,vy)in -1.0 .. 1.0=0
        shade a|b by heat in 0 .. 9 if x>1 :own red
        rule r{[a]let v=span (!a,(1,0),3)->(v):new b set(v,0)with u=1e-3}
        pass p{send u to(1,0)rotate :u/8 if u>1}
        =>
        use "a.rules"
        param T = 2.5 in .1 .. .5
        let bell(v, m) = exp(-v * 5%)
        field (vx, vy) in -1.0..1.0 = 0
        shade a | b by heat in 0..9 if x > 1: own red
        rule r { [a] let v = span(!a, (1, 0), 3) -> (v): new b set (v, 0) with u = 1e-3 }
        pass p { send u to (1, 0) rotate: u / 8 if u > 1 }
    """,
    "the blocks of states line up, and one of several lines has a line for each item": """
        state air '.' black {heat=1;in gas}
        state water 'w' blue {like air}
        state ice white { in solid,cold; heat=-20;
        density=9 }
        =>
        state air   '.' black { heat = 1; in gas }
        state water 'w' blue  { like air }
        state ice white {
            in solid, cold
            heat    = -20
            density = 9
        }
    """,
    "assignments stand under each other, and inner passes are indented": """
        pass p { pass q { rule r { [a] let v = if x > 1 then 2
        else 3 -> b with u = 1,
        w = 2 } } }
        test "t" { given "a" fill with u = 1
        within 10 "b" }
        =>
        pass p {
            pass q {
                rule r {
                    [a]
                    let v = if x > 1 then 2
                        else 3
                    -> b with u = 1,
                              w = 2
                }
            }
        }
        test "t" {
            given     "a"
            fill with u = 1
            within 10 "b"
        }
    """,
    "long lines wrap where the author wrapped them": """
        neighbourhood n = (0, 1) (1, 0)
        (2, 2)
        rule r {
        [a]
        if x > 1
        and y > 1
        -> b
        }
        =>
        neighbourhood n = (0, 1) (1, 0)
                          (2, 2)
        rule r {
            [a]
            if x > 1
                and y > 1
            -> b
        }
    """,
    "comments and blank lines": """
           //top



        pass p {     // opens

        // above
        rule r { [a] -> // inside
        b }

              // below

        }// closes
             // last
        =>
        //top

        pass p { // opens
            // above
            rule r {
                [a]
                -> // inside
                    b
            }

            // below
        } // closes
        // last
    """,
    "a line with an allow comment is not split": """
        rule r {
        [a];b if x<0 -> a // allow: never-true
        // allow: no-effect
        -> a -> c
        -> b -> c }
        =>
        rule r {
            [a]; b if x < 0 -> a // allow: never-true
            // allow: no-effect
            -> a -> c
            -> b
            -> c
        }
    """,
}

HOUSE_STYLE = """\
state air   '.' black
state stone '#' gray
state a 'a' red
state heat[0..7] '01234567' black red

rule fall          { [a]; air     -> move (0, 1) }
rule slide  mirror { * [a]; air * -> move (-1, 1) }
rule spread mirror { air [a]      -> move (-1, 0) }

init {}
init dunes {
    fill a     if x in 1..width - 2
    fill stone if x in width / 8 .. width / 3
}
"""


@pytest.mark.parametrize("case", CHANGES)
def test_layout(case):
    written, wanted = dedent(CHANGES[case]).split("=>\n")
    assert format_source(written) == wanted
    assert format_source(wanted) == wanted


@pytest.mark.parametrize("text", [HOUSE_STYLE, "", "// only this\n"])
def test_what_is_tidy_stays(text):
    assert format_source(text) == text


def test_one_huge_name_does_not_pad_every_other_line():
    text = f"state {'n' * 500} red\nstate a  red\nstate bb red\n"
    assert format_source(text) == text


@pytest.mark.parametrize("text", ["rule r { [a] }", "# comment\n", "state a ‘a’ red", "} " * 9000])
def test_what_does_not_parse_is_refused(text):
    with pytest.raises(RulesError):
        format_source(text)


@pytest.mark.parametrize("wrong", ["rule r { [a] b -> c } // c\n", "rule r { [a]; b -> c }\n", "}"])
def test_a_result_that_says_something_else_is_never_handed_out(monkeypatch, wrong):
    monkeypatch.setattr(formatter._Printer, "text", lambda self: wrong)
    with pytest.raises(RulecError, match="left as it is"):
        format_source("rule r { [a]; b -> c } // c\n")


def scrambled(text, rng):
    """The same program with other white space, and comments wherever a line may end."""
    file = parse(Source("", text), tables(), Report())
    nodes = list(file.statements)
    for node in nodes:
        nodes += getattr(node, "lines", ())
    items = [item for node in nodes for item in getattr(node, "items", None) or ()]
    starts = {(node.span.line, node.span.column) for node in (*file.statements, *items)}
    rules = [node for node in nodes if isinstance(node, tree.Rule)]
    pictures = (
        each for r in rules for each in (r.picture, *(c.rewrite for c in r.changes)) if each
    )
    rows = [row for picture in pictures for row in picture.rows]
    in_row = {(cell.span.line, cell.span.column) for row in rows for cell in row[1:]}
    row_starts = {(row[0].span.line, row[0].span.column) for row in rows}
    breaking, spacing = rng.choice((0, 0.03, 0.5)), rng.choice((0.05, 0.3, 1))
    pieces = []

    def line_break():
        comment = rng.choice(("", "", ALLOW_ALL, f"//{len(pieces)} }} ' \"  "))
        least = 1 if pieces[-1:] == ["/"] else 0
        return " " * rng.randint(least, 2) + comment + "\n"

    for before, token in zip([None, *file.tokens], file.tokens, strict=False):
        place, kind = (token.line, token.column), before.kind if before else ""
        glued = kind in ("INDEXED_NAME", "_BY") or token.kind == "_BY"
        fixed = place in in_row or kind in ("rule", "pass") or token.kind == "," or glued
        needed = place in starts or (place in row_starts and kind not in ("{", ";"))
        if needed or (not fixed and rng.random() < breaking):
            pieces += [line_break() for _ in range(rng.choice((1, 1, 1, 2, 3)))]
        if not glued:
            pieces.append(
                rng.choice(("  ", "\t", "\xa0", "     ")) if rng.random() < spacing else " "
            )
        pieces.append(token.text)
    return "".join(pieces)


def meaning(node):
    """A checked program without its places, its text and the warnings that quote it."""
    if isinstance(node, tuple):
        return [meaning(part) for part in node]
    if isinstance(node, Span):
        return None
    fields = getattr(node, "__dataclass_fields__", None)
    if fields is None:
        return node
    return type(node), [
        meaning(getattr(node, name)) for name in fields if name not in ("text", "pitfalls")
    ]


def assert_faithful(text, rng):
    messy = scrambled(text, rng)
    tidy = format_source(messy)
    assert format_source(tidy) == tidy
    assert all(line == line.rstrip() for line in tidy.split("\n"))
    before, after = analyse(messy), analyse(tidy)
    assert after.program is not None
    assert [d.code for d in after.diagnostics] == [d.code for d in before.diagnostics]
    assert meaning(after.program) == meaning(analyse(text).program)
    assert [c.text for c in after.tree.comments] == [c.text.rstrip() for c in before.tree.comments]


@settings(max_examples=60)
@given(programs(), st.integers(0, 2**32))
def test_generated_programs_keep_their_meaning_and_settle_at_once(text, seed):
    assert_faithful(text, Random(seed))


@pytest.mark.parametrize(
    "path", sorted(ROOT.glob("tests/conformance/*.rules")), ids=lambda p: p.stem
)
def test_written_programs_keep_their_meaning_and_settle_at_once(path):
    for seed in range(2):
        assert_faithful(path.read_text(encoding="utf-8"), Random(f"{path.stem}{seed}"))


@pytest.mark.parametrize("case", CHANGES)
def test_any_layout_settles_at_once(case):
    text = dedent(CHANGES[case]).split("=>\n")[1]
    for seed in range(10):
        tidy = format_source(scrambled(text, Random(seed)))
        assert format_source(tidy) == tidy
