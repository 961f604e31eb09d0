"""What the checker makes of numbers, `let`s, quantities and their images."""

from fractions import Fraction

import pytest

import rulec
from rulec import ir
from rulec.front.pipeline import analyse, compile_source

HEAD = """
param p = 0.25
param n = 2
property density = 0
field (vx, vy) in -3..3
layer r in -99.0..99.0
state air '.' black
state sand 's' gold { density = 2 }
state fire 'f' red { vx = 1; vy = 2; density = 3 }
"""


def rule(body, symmetry="", more=""):
    return compile_source(f"{HEAD}{more}\nrule it {symmetry} {{ {body} }}").rules[0]


def value(text, more=""):
    return rule(f"[sand] -> r = {text}", more=more).images[0].changes[0].assignments[0].value


def slots(node):
    return [each.slot for each in ir.walk(node) if isinstance(each, ir.Roll)]


@pytest.mark.parametrize(
    ("text", "expected"),
    [
        ("7 / 2", 3),
        ("7 / 2.0", 3.5),
        ("-7.5 % 2", 0.5),
        ("1.5 / zero(1)", 0),
        ("1.5 % zero(1)", 0),
        ("if n == 2 then 1 else 5 / (n - 2)", 1),
        ("if n in {1, 4..5} or not 0.5 < 1 then 1 else 50%", 0.5),
        ("round(-2.5) + sign(-0.1) + bit(6, 1) + clamp(9, 0, n)", 0),
        ("sum(x, moore(0))", 0),
    ],
)
def test_constants_fold(text, expected):
    assert value(text, "let zero(a) = a - a") == ir.real(expected)


def test_a_real_divided_by_a_whole_zero_is_zero_as_it_runs():
    text = f"{HEAD}size 2 x 1\nrule it {{ [*] -> r = 1.5 / x + 1.5 % x }}"
    world = rulec.loads(text).world(engine="reference")
    world.step()
    assert world.fields["r"].tolist() == [[0, 2]]


def test_a_real_param_is_data_except_where_a_constant_is_needed():
    assert isinstance(found := value("p"), ir.Datum) and found.value == 0.25
    assert [each.name for each in ir.givens(found)] == ["p"]
    program = compile_source(HEAD + "layer q in 0..4 * p = p", defines={"p": 0.5})
    assert (program.quantities[-1].high, program.quantities[-1].starts[0]) == (2.0, 0.5)


def test_a_whole_param_with_a_real_bound_is_real():
    (param,) = compile_source("param T = 2 in -0.1..5\nstate air black").params
    assert param == ir.Param("T", "decimal", 2, (Fraction(-1, 10), 5))


def test_only_a_let_at_the_top_level_draws_for_each_use():
    more = "let roll = random()\nlet twice(v) = v + v"
    assert slots(value("roll + roll", more)) == [0, 1]
    assert set(slots(value("twice(random())", more))) == {0}
    image = rule("[sand] let one = roll if one > 0 -> r = one", more=more).images[0]
    assert [slots(node) for node in image.expressions] == [[0], [0]]


@pytest.mark.parametrize(
    ("short", "long"),
    [
        ("around(r)", "sum(r, vonneumann)"),
        ("around(dx * r)", "sum(dx * r, vonneumann)"),
        ("below(density)", "density(0, 1)"),
        ("tally(sand | fire, disc(2))", "count(sand | fire, disc(2))"),
        ("tally(hot, moore)", "count(fire)"),
        ("hide(3)", "3"),
    ],
)
def test_an_argument_means_its_text_where_it_is_used(short, long):
    more = """let around(q) = sum(q, vonneumann)
        let below(q) = q(0, 1)
        let tally(s, area) = count(s, area)
        let hot = fire
        let hide(sand) = sand"""
    assert value(short, more) == value(long)


@pytest.mark.parametrize(
    ("own", "offset", "offsets"),
    [
        ("sand", "(sign(vx), 1)", [(-1, 1), (0, 1), (1, 1)]),
        ("sand | fire", "(density, 0)", [(2, 0), (3, 0)]),
        ("fire", "(density, floor(4 * p))", [(3, 1)]),
    ],
)
def test_a_computed_offset_has_the_cases_that_the_picture_allows(own, offset, offsets):
    (change,) = rule(f"[{own}] -> move {offset}").images[0].changes
    assert [case.offset for case in change.cases] == offsets


def test_at_no_distance_a_move_is_in_place_and_a_set_is_refused():
    move, put = rule("[sand] -> fire move (x % 2, 0) -> fire set (x % 2, 0) air").images[0].changes
    assert (move.cases[0], put.cases[0]) == (ir.Change("become", ir.Constant(2)), ir.STAY)


@pytest.mark.parametrize(
    ("changes", "weights", "percentages"),
    [
        ("-> chance(p): air -> chance(2): fire -> 5%: stay", ("1/4", "3/4", "0"), True),
        ("-> (p): air -> 3: fire", ("1/4", "3"), False),
        ("-> (0): air -> (0): fire", ("0", "0"), True),
    ],
)
def test_weights_that_are_literals_or_params_stay_exact(changes, weights, percentages):
    found = rule("[sand] " + changes)
    assert (found.weights, found.percentages) == (tuple(map(Fraction, weights)), percentages)
    assert not found.images[0].odds


def test_a_vector_turns_with_the_image_and_starting_values_do_not():
    images = rule("[sand] air -> new fire with vx = 3", "rotate").images
    for image in images:
        ((dx, dy),) = [cell.offset for cell in image.picture]
        assigned = [
            node.at(node.index.value) if isinstance(node, ir.Lookup) else node.value
            for _, node in image.changes[0].assignments
        ]
        assert assigned == ([3 * dx, 2] if dx else [1, 3 * dy])
    assert len(images) == 4


@pytest.mark.parametrize(
    ("body", "count"),
    [
        ("[sand] -> vx = -vx, vy = -vy", 1),
        ("[sand] -> at(0, 0)", 1),
        ("[sand] -> new fire", 1),
        ("[sand] -> r = sum(r)", 1),
        ("[sand] -> r = sum(dx * r)", 4),
        ("[sand] -> vx = 0", 2),
    ],
)
def test_images_that_repeat_are_dropped(body, count):
    assert len(rule(body, "mirror rotate").images) == count


def test_a_send_has_an_image_for_each_distinct_offset_and_amount():
    text = HEAD + "pass q { send r to (1, 0) rotate mirror: r\nsend r to (0, 1) mirror: vx }"
    plain, turning = compile_source(text).passes[0].sends
    assert [offset for offset, _ in plain.images] == [(1, 0), (-1, 0), (0, 1), (0, -1)]
    assert [offset for offset, _ in turning.images] == [(0, 1), (0, 1)]


def test_an_inner_mark_is_cleared_when_a_pass_around_it_repeats():
    program = compile_source(
        HEAD
        + """pass outer repeat 2 {
            pass a { rule a { [sand] if moved(outer) or moved(b) -> air } }
            pass b repeat 2 { }
        }"""
    )
    assert [each.marks for each in program.passes] == [0b01, 0b11]
    assert program.runs == ((0, 0, 0), (1, 0, 0), (1, 1, 0), (0, 1, 0b10), (1, 2, 0), (1, 3, 0))


def test_what_needs_an_empty_open_class_is_dropped_without_a_word():
    analysis = analyse(
        """class gas
        class light = gas & *
        state air black
        state sand gold
        rule a { [light] -> air }
        rule b { [sand] if count(gas) > 0 -> air }
        rule c { [sand] !gas -> air }
        init { fill gas }"""
    )
    assert not analysis.diagnostics
    assert [each.name for each in analysis.program.rules] == ["c"]


def test_a_grain_is_the_last_quantity_and_is_never_assigned():
    program = compile_source(HEAD + "state g grainy red blue\nrule it { [sand] -> new g }")
    assert [each.kind for each in program.quantities] == ["field", "field", "layer", "grain"]
    (change,) = program.rules[0].images[0].changes
    assert [quantity.name for quantity, _ in change.assignments] == ["vx", "vy"]


def test_a_param_before_with_is_the_probability_of_a_fill():
    (line,) = compile_source(HEAD + "init { fill p with r = 1 }").scenes[0].lines
    assert (line.states, line.probability, len(line.assignments)) == (0, Fraction(1, 4), 1)


def test_the_params_of_a_test_win_over_defines_for_that_test_alone():
    tests = 'test "a" { param n = 5\nafter 1 n > 0 }\ntest "b" { after 1 n > 0 }'
    own, plain = compile_source(HEAD + tests, defines={"n": 3, "p": 1}).tests
    assert [param.value for param in own.program.params] == [1, 5]
    assert plain.program is None
    assert [t.expectations[0].condition.operands[0].value for t in (own, plain)] == [5, 3]


@pytest.mark.parametrize(
    ("text", "warns"),
    [
        ("0.5 * (x / 8 + 1)", True),
        ("x / 8 * 0.5", True),
        ("sqrt(x / 8)", True),
        ("r + sum(x / 8)", True),
        ("0.5 * eighth", True),
        ("1.0 * x / 8", False),
        ("x / 8", False),
        ("0.5 * floor(x / 8)", False),
        ("floor(0.5 * (x / 8))", False),
        ("0.5 * (x / 8 % 2)", False),
        ("0.5 * r(x % 4 / 2, 0)", False),
        ("if x / 8 > r then 0.5 else 1", False),
    ],
)
def test_a_whole_division_is_doubted_among_reals(text, warns):
    found = analyse(f"{HEAD}let eighth = x / 8\nrule it {{ [sand] -> r = {text} }}").diagnostics
    assert [each.code for each in found].count("whole-division") == warns


@pytest.mark.parametrize("name", ["x", "y", "t", "width", "height", "level"])
def test_an_argument_hides_a_variable_in_its_own_let_alone(name):
    lets = f"let ramp(k, {name}) =\n k * {name}\nlet here = {name}"
    assert rule("[sand] -> r = ramp(vx, vy) + here", more=lets).images == (
        rule(f"[sand] -> r = vx * vy + {name}", more="\n\n").images
    )
