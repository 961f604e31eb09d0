"""Tiles that sit out a pass or a stage must come to the same cells as if they had taken part."""

import pytest

from rulec.front.pipeline import compile_source
from rulec.kernels.tiles.layout import Step
from rulec.kir.language import layout
from rulec.session.simulation import Simulation
from tests.engines.agreement import SMALL_TILES, assert_agrees

STATES = """
    size 130 x 19
    state air black
    state sand gold
    state water blue
    state stone gray
    init {
        fill 12% stone
        fill 50% sand | water if x in 25..36 and y < 9
        fill 1% sand | water
    }
"""
PROGRAMS = {
    "marks that are cleared": """
        edges wall stone
        pass gravity { rule fall { [sand | water] -> move (0, 1) } }
        pass settle {
            rule sink { [sand]; water if not moved(gravity) -> swap (0, 1) }
            rule slide mirror { air [sand]; air * if not moved(gravity) -> move (-1, 1) }
        }
        pass spread repeat 3 {
            rule falling { [water] if moved(gravity) -> stay }
            rule drop { [water]; air -> move (0, 1) }
            rule shove mirror { water [water] if count(stone) < 3 -> move (1, 0) }
        }
    """,
    "marks of inner passes, and run": """
        edges wrap, wall stone
        conflicts exclusive
        field age in 0..3
        layer wear in 0..2
        pass outer repeat 2 {
            pass rest { rule age { [sand] if not moved(outer) and run == 1 -> age = age + 1 } }
            pass drop repeat 2 {
                rule drop { [sand | water]; air if not moved(drop)
                            -> move (0, 1) with wear = wear + 1 }
            }
            pass roll { rule roll { [sand] air if age == 3 and not moved(drop)
                                    -> swap (1, 0) with age = 0 } }
        }
    """,
    "passes that read different quantities": """
        edges wall stone
        layer heat in 0..40
        layer wear in 0..9
        field wet in 0..3
        pass warm repeat 2 { rule warm { [*] -> heat = max(most(heat, vonneumann) - 3, heat) } }
        pass crack { rule crack { [stone] if heat(-1, 0) > 4 and wear < 9 -> wear = wear + 1 } }
        pass dry { rule dry { [sand | water] -> wet = 3 } }
        pass drop {
            rule drop { [sand | water]; air -> move (0, 1) with wet = 0 }
            rule crumble { [stone] if wear(0, 1) == 9 or wear == 9 and x % 9 == 0 -> sand }
        }
        pass light { rule light { [sand] stone if x == 30 and wet == 3 -> heat = 40 } }
    """,
    "the plane": """
        edges infinite
        conflicts maxflow
        pass fall { rule fall { [sand] if count(stone, moore(2)) > 0 -> move (0, 1) } }
        pass shove repeat 2 {
            rule shove mirror { [sand | water] if not moved(fall) and at(-1, 0) is water
                                -> move (1, 0) }
        }
        pass dry { rule dry { [water] stone if moved(shove) -> 30%: air } }
    """,
}


@pytest.mark.parametrize("rules", PROGRAMS.values(), ids=PROGRAMS)
def test_sparse_worlds_that_settle_and_are_stirred(rules):
    for seed in range(6):
        options = {"seed": seed, "threads": 1 + seed % 2, "tuning": SMALL_TILES}
        assert_agrees(STATES + rules, "bytes", steps=(1, 2, 14, 1, 1, 5, 1, 1), **options)


PERIODS = """
    edges wall stone
    layer wet in 0..9
    pass gravity { rule fall { [sand]; air -> move (0, 1) } }
    pass drip repeat 2 {
        rule drip { [water] if t % 3 == 1 and y < 17 -> move (0, 1) }
        rule soak { [sand] if count(water, region(water | sand)) > 2 if t % 3 == 1 -> wet = 9 }
    }
    pass dry { rule dry { [!sand] if t % 5 == 0 -> wet = max(most(wet) - 4, 0) } }
"""


@pytest.mark.parametrize(
    "loop", ["", "pass l until still { rule r { [*] if wet == 2 -> wet = 0 } }"]
)
def test_passes_that_act_now_and_then_let_the_world_sleep(loop):
    text, steps = STATES + PERIODS + loop, (1, 1, 2, 7, 1, 4, 9, 1, 3, 60)
    world = assert_agrees(text, "bytes", threads=2, steps=steps, tuning=SMALL_TILES)
    assert [each.length for each in world.engine.plan.periods[:3]] == [1, 3, 5]
    world.step(90)
    assert world.engine.is_resting()


def test_a_change_waits_for_its_pass_though_the_generation_jumps():
    text = "size 9 x 9\nstate air black\nstate a red\ninit { fill a }\n"
    world = Simulation(compile_source(text + "rule r { [a] if t % 5 == 4 -> air }"), engine="bytes")
    for _ in range(3):
        world.step(3)
        world.engine.generation = 0
    world.step(5)
    assert world.counts() == [81, 0]


def test_a_repeat_stops_where_nothing_is_left_to_do():
    text = """
        size 512 x 128
        edges wall
        state air '.' black
        state sand 's' gold
        state fire 'f' red
        pass flicker { rule flicker { [fire] -> 0.00001%: air } }
        pass fall repeat 8 { rule fall { [sand]; air -> move (0, 1) } }
        init { fill fire if y % 32 == 16 and x % 128 == 0
               draw at (200, 2) "s" }
    """
    world = Simulation(compile_source(text), seed=1, engine="bytes", threads=1)
    world.step(2)
    world.engine.time_passes()
    world.step(1)
    engine = world.engine
    steps = engine._runtime.heap.array(engine._grid.steps, layout(Step), len(engine.plan.stages))
    flicker, propose, *settle = steps["cells"] // (128 * 32)
    assert (flicker, propose) == (16, 8)
    assert set(settle) == {8}
    assert world.read()[26, 200] == 1


def test_a_gap_runs_back_along_a_chain_that_pushes_only_in_some_repeats():
    text = """
        size 8 x 40
        edges wall
        state air black
        state sand gold
        state plug red
        pass fall repeat 2 { rule fall { [sand] if run == 0 -> move (0, 1) } }
        pass open { rule open { [plug] if t == 5 -> air } }
        init { fill sand if y < 30
               fill plug if y == 30 }
    """
    world = assert_agrees(text, "bytes", steps=(7,), tuning=SMALL_TILES)
    assert not world.read()[0].any()
