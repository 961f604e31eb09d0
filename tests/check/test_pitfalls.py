import operator
from itertools import product
from random import Random

import pytest

from tests.check.test_lints import rules, warnings

SINK = "{ [a]; b -> move (0, 1) }"


@pytest.mark.parametrize(
    ("code", "source"),
    [
        (None, rules("{ [a] -> 0.7: b -> 1: stay }")),
        (None, rules("{ [a] -> 0.7: b -> 0.3: air }")),
        (None, rules("{ [a] -> 2.5: b -> air }")),
        (None, rules("{ [a] -> 0: b -> air }")),
        ("turned-hex", rules("mirror { [air] if count(a, hex) > 0 -> a }")),
        ("turned-hex", rules("flip { [air] -> heat[count(heat[level], hex(2))] }")),
        ("turned-hex", rules("rotate { [air] b if count(a, hex) > 0 -> a }")),
        (None, rules("{ [air] if count(a, hex) > 0 -> a }")),
        (None, rules("rotate { [air] b if count(a, vonneumann(2)) > 0 -> a }")),
        ("blocked-move", rules(SINK)),
        ("blocked-move", rules("rotate { [a] if at(0, 1) is b | heat -> move (0, 1) }")),
        ("blocked-move", rules(SINK, "{ [b] -> swap (1, 0) -> heat[0] -> set (0, 1) air }")),
        ("blocked-move", f"pass p {{ {rules(SINK)} }}\npass q {{ rule s {{ [b] -> air }} }}"),
        (None, rules(SINK, "{ [b] -> move (1, 0) }")),
        (None, rules(SINK, "{ [b] -> 1%: air }")),
        (None, rules(SINK, "{ [b] -> at(1, 0) }")),
        (None, rules("{ [a]; b | air -> move (0, 1) }")),
        (None, "conflicts overwrite\n" + rules(SINK)),
        (None, rules(SINK) + 'test "t" { conflicts overwrite given "a" after 1 "a" }'),
        (None, "param k = 1\n" + rules("{ [a]; heat[2] -> move (0, 1) }", "{ [heat[k]] -> air }")),
    ],
)
def test_a_pitfall_is_found_only_where_it_is_certain(code, source):
    assert warnings(source) == ([code] if code else [])


@pytest.mark.parametrize(
    ("condition", "contradictory", "satisfiable"),
    [
        ("count(a) > 4 and count(b) >= {}", 4, 3),
        ("count(a) == 3 and count(b) == 3 and count(air) == {}", 3, 2),
        ("count(a) >= {} and count(b, vonneumann) == 4", 5, 4),
        ("count(a | b) < {} and count(a) == 3", 3, 4),
        ("count(a) < 4 and count(!a) <= {}", 4, 5),
        ("count(a) + count(b) > {}", 8, 7),
        ("count(a) == {} and at(1, 0) is b", 8, 7),
        ("at(1, 0) is air and count(a) == 4 and count(b) == {}", 4, 3),
        ("count(a) == 6 and (count(b) == 3 or count(air) == {})", 3, 2),
        ("level(1, 0) == 2 and at(1, 0) is heat[{}]", 1, 2),
        ("x < y and y {} x", "<=", ">="),
    ],
)
def test_conditions_that_cannot_hold_together(condition, contradictory, satisfiable):
    rule = rules(f"{{ [air] if {condition} -> a }}").replace("{ [", "{{ [").replace("a }", "a }}")
    assert warnings(rule.format(contradictory)) == ["never-true"]
    assert warnings(rule.format(satisfiable)) == []


def test_counts_that_some_cells_can_meet_are_never_called_impossible():
    states = "state air black\nstate a red\nstate b blue\ninit { fill * }\n"
    areas = {"p": [1, 2, 3], "q": [2, 3, 4], "r": [1, 2, 3, 4]}
    for name, area in areas.items():
        offsets = " ".join(f"({dx}, 0)" for dx in area)
        states += f"neighbourhood {name} = {offsets} // allow: unused-neighbourhood\n"
    comparisons = {"<=": operator.le, "==": operator.eq, "!=": operator.ne, ">=": operator.ge}
    random, names, refuted = Random(1), ["air", "a", "b"], 0

    def some_test():
        among = random.sample(names, random.randint(1, 2))
        if random.random() < 0.2:
            dx = random.randint(1, 4)
            return f"at({dx}, 0) is {' | '.join(among)}", lambda row: row[dx - 1] in among
        area, sign = random.choice(list(areas)), random.choice(list(comparisons))
        number = random.randint(0, 3)
        return f"count({' | '.join(among)}, {area}) {sign} {number}", lambda row: comparisons[sign](
            sum(row[dx - 1] in among for dx in areas[area]), number
        )

    for _ in range(400):
        texts, tests = zip(*(some_test() for _ in range(4)), strict=True)
        if warnings(rules(f"{{ [air] if {' if '.join(texts)} -> a }}"), states):
            refuted += 1
            assert not any(all(t(row) for t in tests) for row in product(names, repeat=4)), texts
    assert refuted > 80
