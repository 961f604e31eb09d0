"""Every compiled engine gives the reference engine's frames, on any number of threads."""

from dataclasses import replace
from random import Random

import pytest
from hypothesis import Phase, assume, given, settings
from hypothesis import strategies as st

from rulec.base.files import bundled_rulesets
from rulec.engines.choice import make_plan
from rulec.front.pipeline import compile_source
from rulec.ir import POLICIES
from tests.engines.agreement import SMALL_TILES, assert_agrees
from tests.programs import program
from tests.sampling import either

SEEDS = st.integers(0, 2**32)
THREADS = st.sampled_from((1, 2, 3))
UNTIL_ASLEEP = (1, 25, 4, 1, 8)


def examples(count):
    """Each example compiles, and a smaller seed is no simpler a program, so nothing shrinks."""
    return settings(max_examples=count, phases=[Phase.generate])


@pytest.mark.parametrize("conflicts", POLICIES)
@examples(either(2, 4))
@given(SEEDS, THREADS)
def test_bytes(conflicts, seed, threads):
    text = program(Random(f"{seed}{conflicts}"), conflicts=conflicts)
    assert_agrees(text, "bytes", seed=seed, threads=threads, tuning=SMALL_TILES)


@pytest.mark.parametrize("movers", [False, True])
@examples(either(2, 4))
@given(SEEDS, THREADS)
def test_bytes_while_tiles_sleep_and_wake(movers, seed, threads):
    text = program(Random(seed), quiet=True, movers=movers, size=(131, 20))
    assert_agrees(text, "bytes", seed=seed, threads=threads, steps=UNTIL_ASLEEP, tuning=SMALL_TILES)


@examples(either(3, 5))
@given(SEEDS, THREADS)
def test_bytes_on_the_infinite_plane(seed, threads):
    text = program(Random(seed), infinite=True, size=(33, 9))
    assert_agrees(text, "bytes", seed=seed, threads=threads, tuning=SMALL_TILES)


@examples(either(4, 8))
@given(SEEDS, THREADS, st.booleans())
def test_decision_trees(seed, threads, infinite):
    rng, tuning = Random(seed), replace(SMALL_TILES, most_inline=0)
    texts = (program(rng, infinite=infinite, size=(37, 11), rules=9) for _ in range(200))
    # No pass of some programs can become a tree.
    text = next(t for t in texts if make_plan("bytes", compile_source(t), tuning)[0].table_room)
    engine = assert_agrees(text, "bytes", seed=seed, threads=threads, tuning=tuning).engine
    assert engine.plan.table_room


@pytest.mark.parametrize("lanes", [16, 64])
@examples(2)
@given(SEEDS, st.booleans())
def test_other_numbers_of_lanes(lanes, seed, infinite):
    text = program(Random(f"{seed}{lanes}"), infinite=infinite, size=(131, 9))
    assert_agrees(text, "bytes", seed=seed, tuning=replace(SMALL_TILES, lanes=lanes))


@pytest.mark.parametrize("width", [1, 63, 257, 512, None, *either([], [64, 575])])
@examples(2)
@given(SEEDS, THREADS, st.booleans())
def test_bits(width, seed, threads, quiet):
    options = {"size": (width, 11)} if width else {"size": (40, 9), "infinite": True}
    text = program(Random(f"{seed}{width}"), bitwise=True, quiet=quiet, rules=2, **options)
    assume(make_plan("bits", compile_source(text))[0].gates < 600)
    assert_agrees(
        text, "bits", seed=seed, threads=threads, steps=(1, 2, 9, 1, 4), tuning=SMALL_TILES
    )


@pytest.mark.parametrize("name", ["alchemy", "sand", "life", "wireworld", "ising"])
def test_bundled_rulesets(name):
    assert_agrees(bundled_rulesets()[name].read_text("utf-8"), "auto", steps=(1, 6, 3))


@pytest.mark.parametrize("conflicts", ["overwrite", "maxflow"])
def test_more_offsets_than_a_byte_can_number(conflicts):
    offsets = [(dx, dy) for dx in range(-8, 9) for dy in range(-8, 9) if dx or dy]
    moves = " ".join(f"-> move {offset}" for offset in offsets)
    trades = " ".join(f"-> swap {offset} -> set {offset} a" for offset in offsets[::9])
    text = f"""
        size 70 x 21
        conflicts {conflicts}
        state air black
        state a red
        state b blue
        rule scatter {{ [a] {moves} }}
        rule trade {{ [b] {trades} }}
    """
    assert_agrees(text, "bytes", threads=2, steps=(1, 2), tuning=SMALL_TILES)


@pytest.mark.parametrize(
    ("area", "edges", "middle"),
    [("moore(5)", "wrap", 60), ("vonneumann(13)", "wall on", 182), ("hex(9)", "infinite", 120)],
)
def test_running_sums(area, edges, middle):
    text = f"""
        size 75 x 47
        edges {edges}
        state off black
        state on white
        rule rise {{ [off] if count(on, {area}) in {middle - 5}..{middle} -> on }}
        rule fall {{ [on] if count(on, {area}) > {middle + 2} -> off }}
    """
    world = assert_agrees(text, "bytes", threads=2, steps=(1, 1, 2), tuning=SMALL_TILES)
    assert world.engine.plan.sum_rows


@pytest.mark.parametrize(
    ("name", "condition"),
    [
        ("bytes", f"({' + '.join(['level'] * 4000)}) % 7 > 2"),
        ("bits", f"({' + '.join(['y'] * 4000)}) % 7 > 2"),
        ("bytes", " and ".join(["level > 0"] * 4000)),
        ("bytes", " if ".join(["level > 0"] * 4000)),
        ("bytes", f"{'count(h[' * 30}level{' - 1])' * 30} > 0"),
    ],
    ids=["sum", "sum of places", "and", "ifs", "indices"],
)
def test_long_and_deep_expressions(name, condition):
    text = f"size 9 x 5\nstate h[0..3] red blue\nrule r {{ [h] if {condition} -> h[level + 1] }}"
    assert_agrees(text, name, steps=(2,))


def test_thousands_of_rules_and_hundreds_of_states():
    rng = Random(1)
    rules = [
        "rule r{} rotate {{ s[{}] [s[{}]] s[{}..255] -> s[{}] }}".format(
            number, *(rng.randrange(256) for _ in range(4))
        )
        for number in range(2000)
    ]
    text = "\n".join(["size 33 x 17", "state s[0..255] black white", *rules])
    world = assert_agrees(text, "auto", steps=(2,))
    assert world.engine.plan.source.count("\n") < 60
