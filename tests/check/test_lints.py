import pytest

from rulec.front.pipeline import analyse
from tests.commands import ROOT

STATES = """state air '.' black
state a 'a' red
state b 'b' blue
state heat[0..3] red yellow
init { fill * }
"""


def warnings(source, states=STATES):
    analysis = analyse(states + source)
    assert analysis.program, analysis.diagnostics
    return [found.code for found in analysis.diagnostics]


def rules(*bodies):
    return "".join(f"rule r{n} {body}\n" for n, body in enumerate(bodies))


@pytest.mark.parametrize(
    "source",
    [
        rules("{ [a] -> 5%: b }", "{ [a] -> air }"),
        rules("{ [a] -> air }", "{ [b] -> air }", "{ [a | b] air -> stay }"),
        rules("{ [a] if count(b) >= 2 -> air }", "{ [a] if count(b) in {3, 5} -> b }"),
        rules("{ [a] if x < y -> air }", "{ [a] b if x < y and chance(5%) -> b }"),
        rules("{ [a] if count(b) > 0 -> air }", "{ [a] b -> b }"),
        rules("mirror { [a] b -> air }", "{ b [a] -> b }"),
        rules("{ [a] -> move (0, 1) }", "{ [a] -> move (1, 0) }"),
        "edges wall\n" + rules("{ [a] -> move (0, 1) }", "mirror { [a] -> move (1, 2) }"),
    ],
)
def test_a_shadowed_rule_is_found(source):
    assert warnings(source) == ["shadowed-rule"]


@pytest.mark.parametrize(
    "source",
    [
        rules("{ [a] if chance(5%) -> b }", "{ [a] if chance(5%) -> air }"),
        rules("{ [a] b -> air }", "mirror { [a] b -> b }"),
        rules("{ [a] if count(b) == 2 -> air }", "{ [a] if count(b) in 2..3 -> b }"),
        # On the floor, the first rule does not match.
        "edges wall\n" + rules("{ [a] -> move (0, 1) }", "{ [a] -> move (1, 0) }"),
        rules("{ [a] -> move (0, 1) }", "{ [a] -> b }")
        + 'test "t" { edges wall given "a" after 1 "b" }',
        "pass p { rule one { [a] -> b } }\npass q { rule two { [a] -> air } }",
        # What `-D` can change is not certain.
        "param on = 0\n"
        + rules("{ [a] if on == 1 -> b }", "{ [a] if on == 0 -> air }", "{ [a] -> b }"),
        "param r = 1\n" + rules("{ [a] if count(b, moore(r)) > 20 -> b }"),
        "param p = 0%\n" + rules("{ [a] if chance(p) -> b }"),
        "param n = 1\nstate f[0..n] red\n" + rules("{ [!air & !heat] if level > 3 -> air }"),
        # Sizes and edges can be overridden, and numbers wrap round.
        rules("{ [a] if x == 5000 or x < 0 or t * t < 0 -> b }"),
        "neighbourhood me = (0, 0)\n" + rules("{ [a] if count(a, me) == 1 -> b }"),
        rules("{ [a | b] -> a }", "{ [heat] -> heat[level + 1] }"),
        "pass p { rule r { [a] a -> swap (1, 0) } }\npass q { rule s { [a] if moved(p) -> b } }",
    ],
)
def test_there_is_no_false_alarm(source):
    assert warnings(source) == []


@pytest.mark.parametrize(
    ("body", "code"),
    [
        ("[heat] if level > 3 -> air", "never-true"),
        ("[a] if level > 0 -> air", "never-true"),
        ("[a] b if count(b) == 0 -> air", "never-true"),
        ("[a] if x % 2 == 2 -> air", "never-true"),
        ("[a] if x > 5 if x < 3 -> air", "never-true"),
        ("[a] if count(heat[4]) > 0 -> air", "never-true"),
        ("[heat] -> heat[level]", "no-effect"),
        ("[heat[3]] -> heat[level + 1]", "no-effect"),
        ("[a] a -> at(1, 0)", "no-effect"),
        ("[a] b -> set (1, 0) b", "no-effect"),
    ],
)
def test_a_pointless_rule_is_found(body, code):
    assert warnings(f"rule r {{ {body} }}") == [code]


@pytest.mark.parametrize(
    ("source", "unused"),
    [
        ('init { draw "a" }', 1),
        ('init { draw "a" }\ntest "t" { given "b" after 1 "*" }', 0),
        ("init { fill !air }", 0),
        ("edges wall b\ninit { fill a }", 0),
        ("rule r { [!air] -> move (0, 1) }", 0),
        ("rule r { [a] -> air }", 1),
        ("init { fill a }\nrule r { [a] -> air }", 1),
        ("init { fill a }\nrule r { [!air] -> air }", 0),
        ("init { fill a }\nrule r { [a] -> move (0, 1) }", 0),  # painted, it is an obstacle
    ],
)
def test_a_state_may_be_used_without_being_named(source, unused):
    states = "state air '.' black\nstate a 'a' red\nstate b 'b' blue\n"
    assert warnings(source, states) == ["unused-state"] * unused


def test_a_material_that_is_only_painted_is_in_use():
    assert (
        warnings("state mercury silver { like water }\ninit { fill sand }", "use physics\n") == []
    )


@pytest.mark.parametrize(
    ("source", "left"),
    [
        ("param n = 1 // allow: unused-param\nparam m = 1", ["unused-param"]),
        ("// allow: unused-param (for sweeps)\n// more words\nparam n = 1", []),
        ("// allow: unused-class\nparam n = 1", ["unused-param"]),
        ("// allow: never-true, no-effect\nrule r {\n [a]\n -> a\n}", []),
        ("rule r {\n [a]\n -> a // allow: no-effect\n -> a\n}", ["no-effect"]),
        (
            "pass p {\n// allow: no-effect\nrule r {\n[a] -> a }\nrule s { [b] -> b }\n}",
            ["no-effect"],
        ),
        (
            "pass p {\n// allow: no-effect\nrule r {\n[a] -> a } rule s { [b] -> b }\n}",
            ["no-effect"],
        ),
    ],
)
def test_an_allow_comment_silences_only_its_own_warning(source, left):
    assert warnings(source) == left


@pytest.mark.parametrize("path", sorted(ROOT.glob("rulesets/*.rules")), ids=lambda path: path.stem)
def test_the_bundled_rulesets_are_clean(path):
    assert analyse(path.read_bytes()).diagnostics == []


QUANTITIES = "field life in 0..9\nlayer soil in 0..9\nrule use { [b] -> life = soil }\n"


@pytest.mark.parametrize(
    ("source", "codes"),
    [
        (rules("{ [a] if life > 9 -> b }"), ["never-true"]),
        (rules("{ [a] let ok = life > 3 and soil > 2 if ok and life < 2 -> b }"), ["never-true"]),
        (rules("{ [a] -> life = life }"), ["no-effect"]),
        (rules("{ [a] if life > 2 -> b }", "{ [a] if life > 3 -> air }"), ["shadowed-rule"]),
        ("property p = 0\nfield f in 0..1\n", ["unused-property", "unused-field"]),
        ("layer l in 0..1\nlet n = 3\nmeasure m = total(a)\n", ["unused-layer", "unused-let"]),
        (rules("{ [a] -> a with life = 1 }"), []),
        (rules("{ [a] -> new a }"), []),
        (rules("{ [a] a -> swap (1, 0) }"), []),
        (rules("{ [a] a -> set (1, 0) with soil = 1 }"), []),
        (rules("{ [a] -> move (life % 2, 0) }"), []),
        (rules("{ [a] if random(0..3) > 0 -> b }", "{ [a] if random(0..3) > 0 -> air }"), []),
        (rules("{ [a] if log(x - 3) >= 1 or log(x - 3) < 1 -> b }", "{ [a] -> air }"), []),
        ("edges wall\n" + rules("{ [a] -> set (x % 2 + 1, 0) b }", "{ [a] -> set (1, 0) b }"), []),
        ("class none\n" + rules("{ [none] -> b }", "{ [a] if count(none) > 0 -> b }"), []),
        ("param top = 9\nfield f in 0..top\n" + rules("{ [a] if f > 9 -> b }"), []),
        ("param d = 1\nproperty p = d\n" + rules("{ [a] if p > 300 -> b }"), []),
        ("param d = 1\nproperty p = 0\nstate c red { p = d }\nrule r { [c] if p > 300 -> b }", []),
        ("param d = 9\nlet big = life > d\n" + rules("{ [a] if big -> b }"), []),
    ],
)  # fmt: skip
def test_warnings_with_quantities(source, codes):
    assert warnings(QUANTITIES + source) == codes


def test_a_used_file_gets_no_warnings_and_its_names_count_as_used(tmp_path):
    library = "param p = 1\nlet n = 2\nproperty q = 0\nstate air black\nstate spare red\n"
    (tmp_path / "lib.rules").write_text(library + "pass p { rule old { [air] if x > p -> spare } }")
    source = 'use "lib.rules"\nparam p = 2\nclass own = air\npass p { rule mine { [*] -> spare } }'
    found = analyse(source, str(tmp_path / "main.rules")).diagnostics
    assert [(each.code, each.line) for each in found] == [("unused-class", 3)]
