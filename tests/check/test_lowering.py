from fractions import Fraction

import pytest

from rulec import ir
from rulec.base.errors import RulecError
from rulec.front.pipeline import compile_source, override

STATES = "state air '.' black\nstate sand 's' gold\nstate heat[3..5] red blue\nparam n = 2\n"
X = ir.Variable("x")


def rule(body, symmetry=""):
    return compile_source(f"{STATES}rule r {symmetry} {{ {body} }}").rules[0]


def number(text):
    return rule(f"[sand] if {text} == y -> air").images[0].conditions[0].operands[0]


@pytest.mark.parametrize(
    ("text", "expected"),
    [
        ("-7 / n", ir.Constant(-4)),
        ("7 % -n", ir.Constant(-1)),
        ("9223372036854775807 + 1", ir.Constant(-(2**63))),
        ("abs(-9223372036854775807 - 1)", ir.Constant(-(2**63))),
        ("4294967296 * 4294967296", ir.Constant(0)),
        ("1 + x - (x - n)", ir.Apply("+", (X, ir.Apply("-", (X,)), ir.Constant(3)))),
        ("count(heat[n + 2], vonneumann)", ir.Count(0b1000, ((-1, 0), (0, -1), (0, 1), (1, 0)))),
        ("count(heat[9], moore(0))", ir.Count(0, ())),
    ],
)
def test_constants_are_folded_as_the_engines_would_compute_them(text, expected):
    assert number(text) == expected


def test_a_constant_result_is_clamped_and_a_varying_one_is_kept():
    changes = rule("[sand] -> heat[99] -> heat[0] -> heat[x]").images[0].changes
    assert [change.result for change in changes] == [
        ir.Constant(4),
        ir.Constant(2),
        ir.Lookup("heat", (2, 3, 4), X, 3),
    ]


def test_a_gradient_runs_through_its_stops():
    states = compile_source("state g[0..4] #000 #ff0000 #ff00ff").states
    assert [state.colours for state in states] == [(0,), (128,), (255,), (0x8000FF,), (0xFF00FF,)]


def test_chances_are_numbered_by_pass_and_shared_by_images():
    program = compile_source(
        STATES + "pass p { rule a { [sand] if chance(0%) or chance(1) -> air }\n"
        "rule b mirror { [sand] air if chance(5%) -> air } }\n"
        "pass q { rule c { [sand] if chance(.5) -> air } }"
    )
    slots = [
        [node.slot for node in image.nodes() if isinstance(node, ir.Chance)]
        for one in program.rules
        for image in one.images
    ]
    assert slots == [[0, 1], [2], [2], [0]]


@pytest.mark.parametrize(
    ("symmetry", "offsets"),
    [
        ("mirror", [(2, 1), (-2, 1)]),
        ("flip", [(2, 1), (2, -1)]),
        ("flip mirror", [(2, 1), (-2, 1), (2, -1), (-2, -1)]),
        ("rotate", [(2, 1), (-2, -1), (-1, 2), (1, -2)]),
        ("rotate flip", [(2, 1), (-2, 1), (2, -1), (-2, -1), (-1, 2), (1, -2), (1, 2), (-1, -2)]),
    ],
)
def test_the_order_of_images_never_changes(symmetry, offsets):
    images = rule("[sand] -> move (2, 1)", symmetry).images
    assert [image.changes[0].offset for image in images] == offsets


@pytest.mark.parametrize(
    ("body", "images"),
    [
        ("air [sand] air if count(sand) > 1 -> air", 1),
        ("[sand] if at(1, 0) is air or at(-1, 0) is air -> air", 1),
        ("[sand] if at(1, 0) is air if at(-1, 0) is air -> air", 1),
        ("[sand] -> heat[level(1, 0) + level(-1, 0)]", 1),
        ("[sand] -> heat[level(1, 0) - level(-1, 0)]", 2),
        ("[sand] if level(1, 0) < level(-1, 0) -> air", 2),
        ("[sand] if count(sand, hex) > 1 -> air", 2),
        ("[sand] if chance(5%) and at(1, 0) is air or chance(5%) and at(-1, 0) is air -> air", 2),
        ("[sand] -> move (1, 0) -> move (-1, 0)", 2),
    ],
)
def test_identical_images_count_once(body, images):
    assert len(rule(body, "mirror").images) == images


def test_a_test_has_its_own_settings_and_may_start_from_the_default_scene():
    program = compile_source(
        STATES + "size 9 x n\nedges wall heat[4]\ninit { fill sand }\n"
        'test "a" { conflicts maxflow given "s.s" after 0 "s.*" }\n'
        'test "b" { edges wrap, wall after 3 total(sand) == width * height + t }'
    )
    first, second = program.tests
    assert (first.size, first.edges, first.conflicts) == ((3, 1), ir.Edges(3, 3), "maxflow")
    assert first.expectations[0].alternatives == (((1, 0, None),),)
    assert (second.size, second.edges, second.given) == (
        (9, 2),
        ir.Edges(None, 0),
        program.scenes[0],
    )
    assert second.expectations[0].condition.operands[1] == ir.Constant(21)


PARAMS = "state air black\nparam i = 1\nparam d = 0.5\nparam p = 35%\n"


@pytest.mark.parametrize(
    ("name", "given", "value"),
    [
        ("p", "0.2", Fraction(1, 5)),
        ("p", "20%", Fraction(1, 5)),
        ("p", 0.2, Fraction(1, 5)),
        ("d", "1e-3", Fraction(1, 1000)),
        ("d", 3, 3),
        ("i", "-3", -3),
        ("i", Fraction(4), 4),
    ],
)
def test_a_define_changes_the_value_and_keeps_the_kind(name, given, value):
    (param,) = (p for p in compile_source(PARAMS, defines={name: given}).params if p.name == name)
    assert (param.kind[0], param.value) == (name, value)


@pytest.mark.parametrize(
    ("name", "given"),
    [
        *(("i", value) for value in ("2.5", "100%", True, 2**63, 10**5000, "9" * 5000, None)),
        *(("d", value) for value in ("", "0,5", float("nan"), "inf", "1e39", "1e999999999")),
        ("p", "20"),
        ("q", 1),
    ],
    ids=range(15),
)
def test_a_bad_define_is_refused_by_name(name, given):
    with pytest.raises(RulecError, match=f"`{name}`"):
        compile_source(PARAMS, defines={name: given})


@pytest.mark.parametrize(
    ("value", "defines", "fix"),
    [("0.5", {"p": "1.5"}, "give one from 0 to 1"), ("30", {}, "did you mean `param p = 30%`?")],
)
def test_a_param_that_is_no_probability_is_mended_where_its_value_is(value, defines, fix):
    with pytest.raises(RulecError) as raised:
        compile_source(f"param p = {value}\nstate a red\ninit {{ fill p a }}", defines=defines)
    assert raised.value.diagnostics[0].message.endswith(fix)


def test_overrides_replace_settings_and_warn_of_a_broken_promise():
    program = compile_source(STATES + "conserve sand\nrule fall { [sand] -> move (0, 1) }")
    changed, warnings = override(
        program, size=(3, 4), edges="wrap, wall heat[4]", conflicts="overwrite"
    )
    assert (changed.size, changed.edges, changed.conflicts) == (
        (3, 4),
        ir.Edges(None, 3),
        "overwrite",
    )
    assert [(found.severity, found.code) for found in warnings] == [("warning", "not-conserved")]
    assert override(program, conflicts="maxflow", edges="infinite")[1] == []


@pytest.mark.parametrize(
    ("settings", "cause"),
    [
        ({"size": (0, 4)}, "no cells"),
        ({"size": (65537, 65536)}, "2\\^32"),
        ({"size": (2.5, 4)}, "whole numbers"),
        ({"conflicts": "flwo"}, "did you mean `flow`"),
        ({"edges": "wall snad"}, "did you mean `sand`"),
        ({"edges": "wrap, wrap, wrap"}, "not a kind of edge"),
        ({"edges": ""}, "not a kind of edge"),
        ({"edges": "infinite"}, "`rain` can change a wholly empty region"),
    ],
)
def test_a_bad_override_is_refused(settings, cause):
    program = compile_source(STATES + "rule rain { [air] if y == 0 -> sand }")
    with pytest.raises(RulecError, match=cause):
        override(program, **settings)
