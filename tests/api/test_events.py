"""`world.events()`, and `total` of an event, on each engine."""

from dataclasses import replace

import pytest

import rulec
from rulec.front.pipeline import compile_source
from rulec.session.simulation import Simulation
from rulec.world.events import MOST_LISTED
from tests.engines.agreement import SMALL_TILES, assert_agrees

BELLS = """
    size 300 x 90
    edges wall
    param rings = 1
    state air  black
    state bell gold
    state ball red
    measure dings = total(ding)
    measure both  = total(ding) + total(roll)
    rule ring { [bell] if rings > 0 -> emit ding }
    rule roll { [ball] -> move (1, 0) emit roll }
    init { fill bell if x == 299 and y == 80  fill ball if x == 296 and y in {2, 80} }
"""
engines = pytest.mark.parametrize("engine", ["reference", "auto"])


@engines
def test_a_step_lists_what_was_not_refused_and_a_lone_bell_never_sleeps(engine):
    world = rulec.loads(BELLS).world(engine=engine)
    assert (world.events(), world.measures()["dings"]) == ([], 0)
    world.step(2)
    world.step(2)
    assert world.events() == [("roll", 3, 298, 2), ("ding", 3, 299, 80), ("ding", 4, 299, 80)]
    world.step(30)
    assert world.event_counts() == {"ding": 30, "roll": 0}
    assert world.events()[-1] == ("ding", 34, 299, 80)
    world.step(0)
    assert (world.events(), world.measures()["dings"]) == ([], 1)
    assert world.copy().measures()["dings"] == 0
    world[299, 80] = "air"
    world.step(10**6 if engine == "auto" else 5)
    assert (world.event_counts(), world.measures()["both"]) == ({"ding": 0, "roll": 1}, 0)


@engines
def test_a_generation_that_steps_no_cell_has_no_events(engine):
    world = rulec.loads(BELLS).world(engine=engine)
    world.step()
    world.step(box=(5, 5, 0, 0))
    assert (world.generation, world.measures()["dings"]) == (2, 0)
    world.step()
    assert world.measures()["dings"] == 1


@engines
def test_a_record_counts_each_generation_and_a_new_param_keeps_the_last(engine):
    world = rulec.loads(BELLS).world(engine=engine)
    assert world.record(5)["both"].tolist() == [3, 3, 2, 1, 1]
    assert world.event_counts() == {"ding": 5, "roll": 5}
    world.params["rings"] = 0
    assert (len(world.events()), world.measures()["dings"]) == (10, 1)
    world.step()
    assert (world.events(), world.measures()["dings"]) == ([], 0)


RAIN = """
    size 256 x 120
    state air black
    rule drip { [*] -> 45%: emit drip -> 45%: emit drop }
    init {}
"""


@pytest.mark.parametrize("threads", [1, 3])
def test_past_the_limit_the_same_events_are_listed_on_any_number_of_threads(threads):
    tuning = replace(SMALL_TILES, wave_bytes=10_000)  # so that generations overlap
    compiled = assert_agrees(RAIN, "bytes", threads=threads, steps=(4, 1), tuning=tuning)
    rows, counts = compiled.events()
    assert len(rows) == MOST_LISTED < sum(counts)


def test_pictures_choices_and_events_on_the_plane():
    rules = """
        edges infinite
        state air black
        state p   blue
        state c   brown
        rule push rotate { [p] c air -> { air p c } emit push }
        rule walk { [p] let (i, j) = best(count(c), disc(2)) -> move (i, j) emit step }
        rule hear { [air] if count(c) > 2 -> emit hum }
        rule idle { [air] air air -> { air air air } }
        init { fill 40% p | c }
    """
    assert all(assert_agrees(rules, "bytes", threads=2, tuning=SMALL_TILES).events().counts)


def test_events_change_no_cell_and_cost_nothing_unless_emitted():
    loud = "state air black\nstate ant red\n"
    loud += "rule walk rotate { [ant] -> 9: move (1, 0) emit a -> emit b }"
    quiet = loud.replace(" emit a", "").replace("emit b", "stay")
    worlds = [Simulation(compile_source(text), seed=3) for text in (loud, quiet)]
    for world in worlds:
        world.step(9)
    assert (worlds[0].read() == worlds[1].read()).all()
    assert ["event" in world.engine.plan.source for world in worlds] == [True, False]
