"""Text that could be read in two ways gives the right numbers, or an error that says what to do."""

import numpy as np
import pytest

import rulec
from rulec.front.pipeline import analyse

ENGINES = ["reference", "bytes"]
TREES = "size 200 x 200\nparam p = 0.7\nstate a black\nstate b red\ninit {}\n"
HILLS = """size 9 x 7
layer h in 0..99
layer out in -99999..99999
state s[0..2] black white
init { fill *
       fill with h = random(0..99) }
"""


def error(source):
    (found,) = (each for each in analyse(source).diagnostics if each.severity == "error")
    return found


def share_changed(changes):
    world = rulec.loads(f"{TREES}rule r {{ [a] {changes} }}").world(seed=1, engine="reference")
    world.step()
    return np.mean(world.cells)


@pytest.mark.parametrize(
    ("weight", "spelling", "share"),
    [
        ("(p / 2)", "chance(p / 2)", 0.35),
        ("(p)", "chance(p)", 0.7),
        ("(5%)", "chance(5%)", 0.05),
        ("(x % 2)", "chance(x % 2)", 0.5),
        ("p", "chance(p)", 0.7),
        ("0.02", "chance(0.02)", 0.02),
        ("30", "chance(30%)", 0.3),
    ],
)
def test_a_lone_relative_weight_is_refused_and_its_fix_works(weight, spelling, share):
    found = error(f"{TREES}rule r {{ [a] -> {weight}: b }}")
    assert found.code == "bad-weight" and f"`{spelling}:`" in found.fix
    assert share_changed(f"-> {spelling}: b") == pytest.approx(share, abs=0.01)


@pytest.mark.parametrize(
    ("weight", "spelling", "chance", "relative"),
    [
        ("p", "chance(p)", 0.7, 0.7 / 1.7),
        ("(1 - p)", "chance(1 - p)", 0.3, 0.3 / 1.3),
        ("(0.5 * (x % 2))", "chance(0.5 * (x % 2))", 0.25, 1 / 6),
    ],
)
def test_an_ambiguous_weight_offers_both_spellings(weight, spelling, chance, relative):
    found = error(f"{TREES}rule r {{ [a] -> {weight}: b -> stay }}")
    assert found.code == "relative-weight" and f"`{spelling}:`" in found.fix and "`1:`" in found.fix
    assert share_changed(f"-> {spelling}: b") == pytest.approx(chance, abs=0.01)
    assert share_changed(f"-> {weight}: b -> 1: stay") == pytest.approx(relative, abs=0.01)


@pytest.mark.parametrize("weight", ["(count(b))", "(1 + p)", "(p * 10)", "2.5", "0", "0.0001"])
def test_a_weight_with_one_reading_is_accepted(weight):
    assert analyse(f"{TREES}rule r {{ [a] -> {weight}: b -> stay }}").program


def test_another_value_of_a_param_can_make_a_weight_ambiguous():
    source = TREES.replace("0.7", "1.0") + "rule r { [a] -> p: b -> stay }"
    assert rulec.loads(source)
    with pytest.raises(rulec.RulesError, match="relative-weight"):
        rulec.loads(source, {"p": 0.5})


def stepped(rule, engine, lets=""):
    """The heights, the states and what the rule works out."""
    world = rulec.loads(f"{HILLS}{lets}\nrule r {{ [*] {rule} }}").world(seed=3, engine=engine)
    world.step()
    return (np.array(each, int) for each in (world.fields["h"], world.cells, world.fields["out"]))


def around(grid):
    steps = [(dy, dx) for dy in (-1, 0, 1) for dx in (-1, 0, 1) if dx or dy]
    return np.array([np.roll(grid, step, (0, 1)) for step in steps])


@pytest.mark.parametrize("engine", ENGINES)
@pytest.mark.parametrize(
    ("rule", "expected"),
    [
        ("let m = level -> out = sum(abs(level - m))", lambda h, s: abs(around(s) - s).sum(0)),
        ("let m = h -> out = most(h - m)", lambda h, s: around(h).max(0) - h),
        ("let m = h -> out = sum(sum(m))", lambda h, s: 64 * h),
        ("let m = h -> out = sum(least(own(m) + own(own(m))))", lambda h, s: 16 * h),
        ("let m = h let n = sum(m) -> out = most(n + m)", lambda h, s: 9 * h),
        ("let m = h -> out = all(m) + all(h)", lambda h, s: 8 * h + around(h).sum(0)),
        ("let m = h > 50 -> out = sum(if m then 1 else 0)", lambda h, s: 8 * (h > 50)),
        ("let m = h -> out = sum(m * dx * dx, moore(4))", lambda h, s: 540 * h),
        (
            "let me = at(0, 0) -> out = sum(count(me))",
            lambda h, s: sum((around(each) == s).sum(0) for each in around(s)),
        ),
        (
            "let me = at(0, 0) -> out = sum(if at(0, 0) is me then 1 else 0)",
            lambda h, s: (around(s) == s).sum(0),
        ),
        ("let r = random(1..999) -> out = sum(sum(r, moore(3)), moore(3)) - 2304 * r", None),
        ("let k = t + 2 -> out = sum(k, region(*)) - 126", None),
    ],
)
def test_a_let_of_a_rule_is_a_value_of_the_own_cell(rule, expected, engine):
    h, states, out = stepped(rule, engine, "let all(v) = sum(v)")
    assert (out == (expected(h, states) if expected else 0)).all()


def test_a_let_at_the_top_level_is_worked_out_at_each_cell():
    h, _, out = stepped("-> out = sum(twice)", "reference", "let twice = 2 * h")
    assert (out == 2 * around(h).sum(0)).all()


@pytest.mark.parametrize(
    "rule", ["let m = h -> out = most(h - m, region(*))", "let d = dx -> out = sum(d)"]
)
def test_a_let_of_a_rule_is_refused_where_it_cannot_be_the_own_cells(rule):
    found = error(f"{HILLS}rule r {{ [*] {rule} }}")
    assert found.code == "not-available" and "out of the rule" in found.fix


@pytest.mark.parametrize(
    ("body", "given"),
    [
        ("abs(h - v)", "h"),
        ("v - h - 1", "h + 2"),
        ("v - v", "h"),
        ("-v + h", "h"),
        ("gap(h, v)", "h"),
        ("max(h, v)", "h"),
        ("h / v", "h"),
        ("if level != v then 1 else 0", "level"),
        ("if h > 0.9 * v + 1 then 1 else 0", "h"),
        ("if h in v - 1..v + 1 then 1 else 0", "h"),
        ("if at(0, 0) is v then 1 else 0", "at(0, 0)"),
    ],
)
def test_an_argument_that_is_compared_with_itself_is_refused(body, given):
    source = f"{HILLS}let gap(a, b) = a - b\nrule r {{ [*] -> out = f({given}) }}\n"
    found = error(f"{source}let f(v) = sum({body})")
    assert found.code == "self-comparison" and "`own(v)`" in found.fix
    assert analyse(
        f"{source}let f(v) = sum({'own(v)'.join(body.rsplit('v', 1))})".replace("in v", "in own(v)")
    ).program


@pytest.mark.parametrize(
    "body", ["h * v", "v - own(v)", "out - v", "v(1, 0) - v", "if 2 * v > v + 3 then 1 else 0"]
)
def test_an_argument_may_be_worked_out_at_each_cell(body):
    assert analyse(f"{HILLS}let f(v) = sum({body})\nrule r {{ [*] -> out = f(h) }}").program


@pytest.mark.parametrize("engine", ENGINES)
@pytest.mark.parametrize("function", ["floor", "round"])
def test_rounding_leaves_a_whole_number_alone(function, engine):
    rule = f"-> out = {function}(h * -5000000000) / {function}(5000000000)"
    h, _, out = stepped(rule, engine)
    assert (out == -h).all()


@pytest.mark.parametrize(
    "text",
    [
        "layer c in 0.0..1e-12",
        "layer c in -1e-13..0.0",
        "layer c in 1e-15..1e-14",
        "layer c in 0.0..1e-50",
        "field (c, d) in -1e-13..1e-13",
        "layer c in 0.0..1.0 = 5e-13",
        "layer c in -1.0..1.0 = -1e-50",
        "layer c in 1e-20..1.0 = 1e-15",
        "field c in 0.0..1.0\nstate b red { c = 1e-13 }",
        "param p = 1e-13\nlayer c in 0.0..1.0\ninit { fill with c = 2 * p }",
    ],
)
def test_what_is_too_small_to_store_is_refused(text):
    found = error(f"state a black\n{text}")
    assert found.code == "bad-range" and "units" in found.fix


@pytest.mark.parametrize(
    ("text", "start"),
    [("0.0..1e-9 = 1e-12", 1e-12), ("1e-20..1.0 = 1e-20", 1e-20), ("0.0..0.0", 0)],
)
def test_what_is_small_but_can_be_stored_is_kept(text, start):
    world = rulec.loads(f"size 1 x 1\nstate a black\nlayer c in {text}").world(engine="reference")
    assert world.fields["c"][0, 0] == np.float32(start)
