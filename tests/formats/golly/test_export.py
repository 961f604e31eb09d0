import pytest

from rulec.base.errors import RulecError
from rulec.formats.golly.export import exported
from rulec.front.pipeline import compile_source
from tests.formats.worlds import LIFE

STATES = "state a black\nstate b white\nstate c red\n"


def tree_of(rules):
    return exported(compile_source(STATES + rules, "f.rules"), "T").split("@")[2]


def test_life_is_the_smallest_tree():
    assert "num_neighbors=8\nnum_nodes=32\n" in exported(compile_source(LIFE), "T")


@pytest.mark.parametrize(
    ("rules", "same"),
    [
        ("rule r { [b] -> 100%: c }", "rule r { [b] -> c }"),
        ("rule r { [b] -> 0: a -> 2: c }", "rule r { [b] -> c }"),
        ("rule r mirror { b [a] -> at(-1, 0) }", "rule r { b [a] -> b }\nrule s { [a] b -> b }"),
        (
            "property mass = 0.5\nproperty fate = c\nlet heavy = exp(mass) * count(b) > 3\n"
            "rule r { [b] if heavy -> fate }",
            "rule r { [b] if count(b) >= 2 -> c }",
        ),
        (
            "rule r { [b] if sum(if at(0, 0) is b then dx else own(0), vonneumann) > 0 -> c }",
            "rule r { !b [b] b -> c }",
        ),
        ("rule r { [b] if span(c, (1, 0), 1) == 1 -> c }", "rule r { [b] c -> c }"),
        ("rule r { [b] -> chance(count(c)): c }", "rule r { [b] if count(c) > 0 -> c }"),
        ("pass p repeat 2 { rule r { [b] if run == 1 -> c } }", "rule r { [b] -> c }"),
        (
            "pass p { rule r { b [a] -> c } }\npass q { rule s { [c] -> b } }",
            "rule r { b [a] -> b }\nrule s { [c] -> b }",
        ),
        (
            "pass p { rule s { [c] -> b } }\npass q { rule r { b [a] -> c } }",
            "rule r { !a [a] -> c }\nrule s { [c] -> b }",
        ),
    ],
)
def test_what_matters_is_the_meaning(rules, same):
    assert tree_of(rules) == tree_of(same) != tree_of("")


@pytest.mark.parametrize(
    ("rule", "reason"),
    [
        ("{ [b] -> move (0, 1) }", "moves a particle"),
        ("{ [b] -> swap (0, 1) }", "swaps two cells"),
        ("{ [b] if chance(5%) -> a }", "draws a `chance`"),
        ("{ [b] -> 5%: a }", "draws its change at random"),
        ("mirror { !a [a] -> at(-1, 0) }", "chooses at random among its images"),
        ("{ [b] if t == 3 -> a }", "reads `t`"),
        ("{ [b] * b -> a }", r"reads the cell at \(2, 0\)"),
        ("{ [b] if heat > 0 -> a }\nfield heat in 0..9", "reads the field `heat`"),
        ("{ [b] -> soil = 1 }\nlayer soil in 0..9", "assigns the layer `soil`"),
        ("{ [b] if random() < 0.5 -> a }", "draws a `random` number"),
        ("{ [b] if chance(0.1 * count(b)) -> a }", "draws a `chance`"),
        ("{ [b] -> (count(b)): a -> c }", "draws its change at random"),
        ("{ [b] if count(c, region(b)) > 0 -> a }", "reads a `region`"),
        ("{ [b] -> move (count(b) % 2, 0) }", "moves a particle"),
        ("{ [a] -> b }", "changes a wholly empty region"),
    ],
)
def test_the_rule_in_the_way_is_named(rule, reason):
    with pytest.raises(RulecError, match=f"f.rules:5:1: cannot export rule `bad`: it {reason}"):
        tree_of(f"rule fine {{ [c] -> a }}\nrule bad {rule}")


def test_a_send_is_in_the_way():
    with pytest.raises(RulecError, match="5:10: cannot export this: it sends the layer `soil`"):
        tree_of("layer soil in 0..9\npass p { send soil to (1, 0): 1 }")


def test_two_passes_may_reach_too_far_together():
    with pytest.raises(RulecError, match="rule `r`: it reads neighbours that an earlier pass"):
        tree_of("pass p repeat 2 { rule r { b [a] -> b } }")


def test_a_wide_rule_is_offered_its_rule_string():
    with pytest.raises(RulecError, match=r"`R2,C0,M1,S3..4,B3..3,NM`"):
        exported(compile_source(LIFE.replace("(alive)", "(alive, moore(2))")), "T")
