"""Rules of one shape, which run as one rule with tables, give the reference engine's cells."""

from random import Random

import pytest

from rulec.front.pipeline import compile_source
from rulec.ir import POLICIES
from rulec.lower.merging import Merged, merged
from tests.engines.agreement import SMALL_TILES, assert_agrees

# In a shape, S is any state, P a percentage, W a weight and N a small number.
SHAPES = {
    "reactions": "rotate { [OWN] S if chance(P) -> S set (1, 0) S }",
    "counts": "{ [OWN] if count(S) in N..5 and not chance(P) -> 0%: S -> P: S }",
    "falling": "mirror { [OWN] if not at(1, 0) is S -> W: move (1, 1) -> 1: swap (1, 0) -> W: S }",
    "fields": "{ [OWN] if heat > N * 9 or chance(P) -> S with heat = heat + 7 }",
}
OWN = "abcdef"


def rules_of(rng, shapes):
    choices = {
        "S": ["air", *OWN],
        "P": ["0%", "0.2%", "30%", "50%", "99.9%", "100%"],
        "W": "0137",
        "N": "0123",
    }
    # The rule in the middle is about some of their states, so not all may join the first.
    rules = [shape.replace("OWN", own) for shape in shapes for own in rng.sample(OWN, 5)]
    rules.insert(rng.randint(3, len(rules)), "{ [a | d] S -> S }")
    for number, rule in enumerate(rules):
        words = (rng.choice(choices[each]) if each in choices else each for each in rule)
        yield f"rule r{number} {''.join(words)}"


def program(name, shapes):
    rng = Random(name)
    lines = [
        f"size 45 x 11\nedges {rng.choice(['wrap', 'wall b'])}\nconflicts {rng.choice(POLICIES)}",
        "field heat in 0..300 = 5\nstate air black",
        *(f"state {own} red {{ heat = {9 * number} }}" for number, own in enumerate(OWN)),
        *rules_of(rng, shapes),
    ]
    return "\n".join(lines)


@pytest.mark.parametrize("names", [("reactions", "counts"), ("falling", "fields")], ids=" ".join)
def test_merged_rules(names):
    text = program(" ".join(names), [SHAPES[name] for name in names])
    checked = compile_source(text)
    assert sum(isinstance(rule, Merged) for rule in merged(checked, checked.rules)) >= 2
    for seed in range(4):
        assert_agrees(text, "bytes", seed=seed, tuning=SMALL_TILES)


def test_counts_that_are_answered_without_counting():
    tests = ["> 0", "== 0", "in 0..2", "in 1..8", "in 2..3", "< 1", ">= 3", "!= 0", "<= 8"]
    rules = [
        f"rule r{n} {{ [s] if count(s[{n}] | s[{n + 3}]) {test} and count(s[{n + 1}]) in {n % 2}..1"
        f" and chance(30%) -> s[(level + {n}) % 12] }}"
        for n, test in enumerate(tests)
    ]
    text = "\n".join(["size 70 x 9", "state s[0..11] black white", *rules])
    assert "nearby" in assert_agrees(text, "bytes").engine.plan.source
