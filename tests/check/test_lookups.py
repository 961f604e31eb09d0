import pytest

import rulec

STATES = "size 4 x 1\nlayer u in -999..999\nstate a black\nstate b red\nstate c blue\n"


@pytest.mark.parametrize("engine", ["reference", "bytes"])
@pytest.mark.parametrize(
    ("value", "expected"),
    [
        ("lookup(x - 1, 7, -300)", [7, 7, -300, -300]),
        ('lookup(x, "5 -6", 3 + 4, "8")', [5, -6, 7, 8]),
        ("lookup(at(0, 0), 10, 20)", [10, 20, 20, 10]),
        ("lookup(c, 1, 2, 3)", [3] * 4),
        ("lookup(lookup(x, c, b, a), 4, 5, 6)", [6, 5, 4, 4]),
    ],
)
def test_a_lookup_gives_the_entry_or_the_nearer_end(value, expected, engine):
    ruleset = rulec.loads(f"{STATES}rule r {{ [*] -> u = {value} }}")
    world = ruleset.world(init=[[0, 1, 2, 0]], engine=engine)
    world.step()
    assert world.fields["u"].tolist() == [expected]


@pytest.mark.parametrize(
    ("value", "message"),
    [
        ("lookup(x)", "`lookup` takes 2 or more arguments, but has 1"),
        ("lookup(0.5, 1)", "a whole number is needed"),
        ("lookup(x > 1, 1)", "a number is needed"),
        ("lookup(x, 0.5)", "a whole number is needed"),
        ("lookup(x, y)", "an entry of a `lookup` must be a constant"),
        ("lookup(x, at(0, 1))", "an entry of a `lookup` must be a constant"),
        ("lookup(x, 1, b)", "all whole numbers, or all states"),
        ('lookup(x, "1, 2")', "whole numbers are needed here, not `1,`"),
        ('lookup(x, "")', "not nothing"),
        ('lookup("1", 1)', "is a quoted text"),
        ('sign("1")', "is a quoted text"),
        ('sum(1, "1")', "neighbourhood|area"),
        ('span("a", (1, 0), 2)', "is a quoted text"),
        ('span(a, "1", 2)', "offset"),
        ('random("1")', "range"),
        ('u("1", 0)', "is a quoted text"),
    ],
)
def test_a_mistake_is_named(value, message):
    with pytest.raises(rulec.RulesError, match=message):
        rulec.loads(f"{STATES}rule r {{ [*] -> u = {value} }}")
