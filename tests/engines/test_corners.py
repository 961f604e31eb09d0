"""The compiled engines agree with the reference at the ends of lanes, and where draws tie."""

from random import Random

import pytest

from rulec.world import draws
from rulec.world.grid import Box
from tests import boundaries, ties
from tests.engines.agreement import assert_agrees
from tests.expressions import ENDS, WAYS, Number, reaching

PARTS = 5  # few enough rules in each that they are compiled, and not made into bytecode


@pytest.mark.parametrize("way", [way for way in WAYS if way not in ("*", "abs")])
def test_the_generator_reaches_each_end_exactly(way):
    for end in (end for end in ENDS if abs(end) < 2**62):
        samples = reaching(end, way, Number("level", list(range(3, 15)))).samples
        assert (max if end > 0 else min)(samples) == end


@pytest.mark.parametrize("part", range(PARTS))
def test_arithmetic(part):
    text = boundaries.arithmetic(Random(part), boundaries.EVERY_AIM[part::PARTS])
    assert_agrees(text, "bytes", steps=(1,))


def test_arithmetic_in_bytecode():
    text = boundaries.arithmetic(Random(0), boundaries.EVERY_AIM * 2)
    assert_agrees(text, "bytes", steps=(1,))


def test_arithmetic_in_circuits():
    text = boundaries.arithmetic(Random(0), boundaries.EVERY_AIM[::7], members=3)
    assert_agrees(text, "bits", steps=(1,))


def test_a_product_of_a_wide_family():
    text = boundaries.arithmetic(Random(0), [(end, "*") for end in ENDS], members=255)
    assert_agrees(text, "bytes", steps=(1,))


@pytest.mark.parametrize(
    ("end", "members"), [(128, 9), (256, 9), (-129, 9), (-1, 9), (255, 255), (2**15, 40)]
)
def test_levels(end, members):
    assert_agrees(boundaries.levels_at(Random(0), end, members), "bytes", steps=(1,))


@pytest.mark.parametrize("cells", boundaries.AREA_SIZES)
def test_counts(cells):
    assert_agrees(boundaries.counts(Random(0), cells), "bytes", steps=(1,))


@pytest.mark.parametrize("tie", ties.TIES, ids=str)
def test_the_ranks_really_tie(tie):
    x, _, dx, dy = tie
    dice = draws.Dice.of(ties.seed_of(tie, 3), 0, draws.pass_occasion(0, 0))
    ranks = dice.ranks(Box(0, 0, 70, 9))
    assert ranks[3, x] == ranks[3 + dy, x + dx]


@pytest.mark.parametrize(
    ("reach", "kinds", "edges", "every"),
    [
        (1, ["swap"], "wrap", 1),
        (1, ["set", "swap"], "infinite", 2),
        (2, ["swap", "set"], "wall", 9),
        (1, ["picture", "swap", "picture", "set", "picture"], "wrap", 3),
    ],
)
def test_rivals_of_the_same_rank(reach, kinds, edges, every):
    fights = [(tie, clash) for tie in ties.TIES for clash in ties.clashes(tie, reach)]
    for tie, clash in fights[::every]:
        text, seed = ties.rivals(tie, clash, reach, kinds, edges)
        assert_agrees(text, "bytes", seed=seed, steps=(1,))


def test_draws_that_equal_their_thresholds():
    for seed in range(4):
        assert_agrees(ties.thresholds(Random(seed), seed), "bytes", seed=seed, steps=(1,))


@pytest.mark.parametrize("members", [15, 16, 200])  # with the empty state, 16 fit in one table
def test_sets_of_states(members):
    last = members - 1
    sets = [f"h[2..{last - 1}]", f"!h[3..{last}]", f"h[1] | h[4] | h[{last}]"]
    rules = (
        f"rule r{n} {{ [*] if y % 3 == {n} and at(1, 0) is {states} -> air }}"
        for n, states in enumerate(sets)
    )
    head = f"size 200 x 30\nstate air black\nstate h[0..{last}] red\ninit {{ fill h }}"
    assert_agrees("\n".join([head, *rules]), "bytes", steps=(1,))


@pytest.mark.parametrize("entries", [16, 17])  # one shuffle holds 16
def test_tables_of_levels(entries):
    low = entries // 2
    text = f"""
        state a[3..{low + 2}] red
        state b[1..{entries - low}] blue
        rule copy {{ [a | b] -> b[level(1, 0)] }}
        init {{ fill a | b }}
    """
    assert_agrees(text, "bytes", steps=(1,))


@pytest.mark.parametrize("rules", [1, 8], ids=["alone", "merged"])
def test_a_certain_chance_never_fails(rules):
    text = "size 200 x 30\nparam p = 100%\nstate a[0..8] red\ninit { fill a }\n"
    for n in range(1, rules + 1):
        text += f"rule r{n} {{ [a[{n}]] if not chance({'p' if n % 2 else '50%'}) -> a[0] }}\n"
    assert_agrees(text, "bytes", steps=(2,))
