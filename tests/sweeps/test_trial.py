from dataclasses import replace
from random import Random

import numpy as np
import pytest

from rulec.api.launch import Launch
from rulec.session.stillness import cannot_change
from rulec.tools.sweeps.trial import stays_extinct
from tests import quantity_programs
from tests.programs import program
from tests.sweeps.studies import records, study

LIMIT = 70
STATES = "state air '.' black\nstate a 'a' red\nstate b 'b' blue\n"


def ending(rules, row, until="still", settings="edges wall"):
    source = f'{STATES}size {len(row)} x 1\n{settings}\n{rules}\ninit {{ draw "{row}" }}\n'
    return int(records(study(source, generations=LIMIT, until=until))[0][1])


@pytest.mark.parametrize(
    ("rules", "row", "generation"),
    [
        ("rule r { [b] -> a }", "aa", 0),
        ("rule r { [b] -> a }", "ab", 1),
        ("rule r { [a] -> move (1, 0) }", "aa" + "." * 40, 40),
        ("rule r { [a] -> move (1, 0) }", "a" + "." * 32, 32),
        ("rule r { [a] -> move (1, 0) }", "a" + "." * 33, 33),
        ("rule r { [a] -> b }\nrule s { [b] -> a }", "ab", LIMIT),
        ("pass p { rule r { [a] -> b } }\npass q { rule s { [b] -> a } }", "a.", 0),
        # A pause is no end.
        ("rule r { [a] if chance(0.0001%) -> b }", "a", LIMIT),
        ("rule r { [a] if not chance(99.9999%) -> b }", "a", LIMIT),
        ("rule r { [a] -> 0.0001%: b }", "a", LIMIT),
        ("rule r { [a] -> 0.0001%: move (1, 0) }", "a.", LIMIT),
        ("rule r { [a] -> 0.0001%: swap (1, 0) }", "ab", LIMIT),
        ("rule r { [a] -> 0.0001%: set (1, 0) a }", "ab", LIMIT),
        ("rule r { [a] if chance(99.9999%) -> stay }\nrule s { [a] -> b }", "a", LIMIT),
        ("rule r { [a] if t == 50 -> b }", "a", 51),
        # What cannot happen does not keep a run going.
        ("param p = 0%\nrule r { [a] if chance(p) -> b }", "a", 0),
        ("param p = 0%\nrule r { [a] -> p: b }", "a", 0),
        ("rule r { [a] if chance(50%) and count(b) > 0 -> b }", "a.b", 0),
        ("rule r { [a] -> stay }\nrule s { [a] -> 50%: b }", "a", 0),
        ("rule r { [a] -> 50%: move (1, 0) }", "aab.", 0),
        ("rule r { [a] -> 50%: swap (1, 0) }", "aaa", 0),
        ("rule r { [a] -> 50%: set (1, 0) b }", "ab", 0),
    ],
)
def test_until_still(rules, row, generation):
    assert ending(rules, row) == generation


@pytest.mark.parametrize(
    ("rules", "row", "generation"),
    [
        ("rule r { [a] -> n = n - 1 }", "a", 9),
        ("rule r { [a] -> soil = soil + 2 }", "a", 5),
        ("rule r { [a] -> 0.0001%: n = 0 }", "a", LIMIT),
        ("rule r { [a] -> 50%: n = 9 }", "a", 0),
        ("rule r { [a] -> n = if random() < 1e-6 then 0 else n }", "a", LIMIT),
        ("rule r { [a] -> chance(1e-6 * n): b }", "a", LIMIT),
        ("rule r { [a] -> chance(0.5 * count(b)): b }", "a.b", 0),
        ("rule r { [a] -> 50%: move (soil, 0) }", "a.", 0),
        ("rule r { [a] -> move (floor(random() + 1e-6), 0) }", "a.", LIMIT),
        ("rule r { [a] -> 0.0001%: swap (1, 0) with soil = 1 }", "aa", LIMIT),
        ("rule r { [a] -> 0.0001%: set (1, 0) with n = 0 }", "ab", LIMIT),
        ("rule r { [a] -> 50%: set (1, 0) with n = 9 }", "ab", 0),
        ("pass p { send n to (1, 0): 1 }", "aa", 9),
        ("pass p { send n to (1, 0): 1 if chance(0.0001%) }", "aa", LIMIT),
        ("pass p { send n to (1, 0): 1 if chance(50%) and n > 9 }", "aa", 0),
        ("pass p { send n to (1, 0): random(0..1) }", "a.a", 0),
        ("pass p { send soil to (1, 0): random(0..1) }", "aa", 0),
    ],
)
def test_until_still_with_quantities(rules, row, generation):
    rules = "field n in 0..99 = 9\nlayer soil in 0..9\n" + rules
    assert ending(rules, row) == generation


@pytest.mark.parametrize(("policy", "generation"), [("flow", LIMIT), ("exclusive", 0)])
def test_a_full_ring_may_turn(policy, generation):
    rules = "rule r { [a | b] -> 1%: move (1, 0) }"
    assert ending(rules, "aaaab", settings=f"conflicts {policy}") == generation


@pytest.mark.parametrize(
    ("rules", "row", "generation"),
    [
        ("rule r { [a] if t == 40 -> b }", "a", 41),
        ("rule r { [a] -> stay }", "a", LIMIT),
        ("rule r { [a] -> b }", "b", 1),
        ("rule r { [a] if t == 4 -> b }\nrule s { [b] -> a }", "a", 5),
        ("rule r { [b] if t == 0 -> a }\nrule s { [a] if t == 7 -> b }", "b", 8),
    ],
)
def test_until_extinct(rules, row, generation):
    assert ending(rules, row, "extinct:a") == generation


@pytest.mark.parametrize(
    ("every", "until", "generations"),
    [(4, None, [4, 8, 10]), (5, None, [5, 10]), (99, None, [10]), (2, "still", [2, 4, 5])],
)
def test_rows_come_every_so_often_and_at_the_end(every, until, generations):
    source = STATES + 'size 6x1\nedges wall\nrule r { [a] -> move (1, 0) }\ninit { draw "a....." }'
    assert [int(row[1]) for row in records(study(source, every=every, until=until))] == generations


def history(simulation, generations):
    worlds = [simulation.read()]
    for _ in range(generations):
        simulation.step(1)
        worlds.append(simulation.read())
    return worlds


def test_what_is_proved_of_random_programs_holds_for_every_seed():
    still = extinct = 0
    for number in range(90):
        launch = Launch(program(Random(number), size=(5, 4), rules=2), "x", engine="reference")
        simulation = launch.simulation(0)
        *_, before, world = history(simulation, 8)
        states = range(len(launch.program.states))
        gone = [s for s in states if s not in world and stays_extinct(launch.program, 1 << s)]
        is_still = np.array_equal(before, world) and cannot_change(simulation)
        for seed in (1, 2) if is_still or gone else ():
            for later in history(replace(launch, cells=simulation.snapshot()).simulation(seed), 6):
                assert not np.isin(later, gone).any(), number
                assert not is_still or np.array_equal(later, world), number
        still, extinct = still + is_still, extinct + len(gone)
    assert still > 10 and extinct > 10


def test_a_world_with_quantities_that_is_called_still_is_still_for_every_seed():
    def values(simulation):
        return [plane.tobytes() for plane in simulation.read_block().planes]

    still = 0
    for number in range(30):
        text = quantity_programs.program(Random(number), size=(3, 2), rules=1)
        launch = Launch(text, "x", engine="reference")
        (simulation := launch.simulation(0)).step(5)
        before = values(simulation)
        simulation.step()
        if values(simulation) == before and cannot_change(simulation):
            still += 1
            other = replace(launch, cells=simulation.snapshot()).simulation(1)
            for _ in range(6):
                other.step()
                assert values(other) == before, number
    assert still > 3


@pytest.mark.parametrize(
    ("rules", "params", "until", "engine"),
    [
        ("percolation", {"p": "0.6,0.7"}, "still", "bits"),
        ("epidemic", {"recovery": "10%,40%"}, "still", "bytes"),
        ("epidemic", {"recovery": "10%,40%"}, "extinct:infected", "bytes"),
    ],
)
def test_compiled_engines_end_where_stepping_one_at_a_time_does(rules, params, until, engine):
    one = study(rules, params, 2, 150, until=until, engine=engine, size=(24, 24))
    for run, row in enumerate(records(one)):
        simulation = one.launch_at(one.point(run // 2)).simulation(run % 2)
        worlds = history(simulation, 150)
        if until == "still":
            end = next(g for g, world in enumerate(worlds) if np.array_equal(world, worlds[-1]))
        else:
            end = next(
                g for g, world in enumerate(worlds) if one.states.index("infected") not in world
            )
        counts = np.bincount(worlds[end].ravel(), minlength=len(one.states))
        assert 0 < end < 150
        assert list(map(int, row[2:])) == [end, *counts]


@pytest.mark.parametrize("until", ["still", "extinct:alive"])
def test_diehard_vanishes_from_the_infinite_plane_after_130_generations(until, tmp_path):
    (path := tmp_path / "diehard.rle").write_text("x = 8, y = 3, rule = B3/S23\n6bo$2o$bo3b3o!\n")
    one = study(
        "life", generations=2**40, until=until, init=str(path), edges="infinite", engine="auto"
    )
    assert records(one) == [["0", "130", "", "0"]]


def test_a_saved_world_counts_on_from_its_generation(tmp_path):
    (path := tmp_path / "late.rle").write_text("#CXRLE Gen=500\nx = 3, y = 1\n3o!\n")
    rows = records(study("life", generations=5, every=2, init=str(path), size=(8, 8)))
    assert [row[1] for row in rows] == ["502", "504", "505"]
