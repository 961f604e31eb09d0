import pytest

from rulec.engines.hashlife import limits
from rulec.engines.protocol import Unsupported
from rulec.front.pipeline import compile_source


def check(rules, edges="infinite"):
    states = "state air black\nstate a red\nstate b blue"
    program = compile_source(f"edges {edges}\n{states}\n{rules}", "my.rules")
    limits.check(program)
    return program


@pytest.mark.parametrize(
    ("rules", "cause"),
    [
        ("rule r { [a] if chance(5%) -> b }", "chance"),
        ("rule r { [a] -> b -> air }", "chance"),
        ("rule r mirror { [a] b -> at(2, 0) }", "images"),
        ("rule r { [a] if y > 3 -> b }", "reads `y`"),
        ("rule r { [a] if t % 2 == 0 and t > 3 -> b }", "reads `t`"),
        ("rule r { [a] let n = t\nif n % 2 == 0 and n > 3 -> b }", "reads `t`"),
        ("rule r { [a] if t % 100 == 0 -> b }", "every 100 generations"),
        ("pass p repeat 9 { rule r { [a] if at(8, 0) is b -> b } }", "reach 72 cells"),
        ("rule r { [a] -> move (1, 0) }", "chain of any length"),
        ("rule r { [a] air -> move (1, 0) }\nrule s { air [b] -> move (-1, 0) }", "with `s`"),
        ("rule r { [a] -> swap (1, 0) }", "with itself"),
        ("rule r { [a] b -> set (1, 0) a }\nrule s { [b] -> set (0, 1) a }", "with `s`"),
    ],
)
def test_the_rule_in_the_way_is_named(rules, cause):
    with pytest.raises(Unsupported, match=rf"^my.rules:5:\d+: .* the rule `r`: .*{cause}"):
        check(rules)


def test_a_finite_world_is_refused():
    with pytest.raises(Unsupported, match="edges infinite"):
        check("rule r { [a] -> b }", "wrap")


@pytest.mark.parametrize(
    ("rules", "reach", "period"),
    [
        ("rule r { [a] -> b }", 1, 1),
        ("rule r { [a] if t % 2 == 0 or t % 3 == 0 -> b }", 1, 6),
        ("rule r { [a] air -> move (1, 0) }", 3, 1),
        ("rule r { [a] b -> swap (1, 0) }", 3, 1),
        ("rule r { [a] air air -> move (1, 0) }\nrule s { air [b] -> move (-1, 0) }", 4, 1),
        ("pass p repeat 8 { rule r { [a] if at(8, 0) is b -> b } }", 64, 1),
    ],
)
def test_what_is_within_reach(rules, reach, period):
    program = check(rules)
    assert (limits.reach(program), limits.period(program)) == (reach, period)
