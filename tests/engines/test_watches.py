"""Every engine reports the same first NaN, and holds the same number of values at their bounds."""

from dataclasses import replace

import pytest

from rulec.base.tuning import TUNING
from rulec.engines.choice import make_plan
from rulec.front.pipeline import compile_source
from rulec.session.simulation import Simulation
from tests.engines.agreement import SMALL_TILES, assert_agrees

HEAD = """size 70 x 9
    layer u in 0.0..1.0
    field n in 0..9
    state air black
    state a red
    state b blue
    state c gold
    init { fill a if x == 40 and y == 4 }
"""
COUNTING = replace(SMALL_TILES, counts_held=True)


def both(text, generations, tuning=COUNTING):
    for engine in ("reference", "bytes"):
        world = Simulation(compile_source(text), seed=1, engine=engine, threads=2, tuning=tuning)
        world.step(generations)
        yield world


@pytest.mark.parametrize(
    ("rules", "expected"),
    [
        ("rule r { [a] -> u = sqrt(2.5 - t) }", (4, "r", "u")),
        ("rule r { [a] -> u = clamp(u / u, 0, 1) }", (1, "r", "u")),
        ("rule r { [a] -> u = 0.5 * max(log(u - 1), 0) }", (1, "r", "u")),
        ("rule r { [a] -> n = 1 + round(u / u) }", (1, "r", "n")),
        ("rule r { [a] -> set (1, 0) with u = u / u }", (1, "r", "u")),
        ("rule r { [a] -> move (0, 1) with u = u / u }", (1, "r", "u")),
        ("pass p { send u to (1, 0): u / u }", (1, None, "u")),
        # Rules of one shape run as one, which must still name the right one.
        (
            """rule rb { [b] -> u = u / u }
            rule ra { [a] -> u = u / u }
            rule rc { [c] -> u = u / u }""",
            (1, "ra", "u"),
        ),
        # The second repeat of a pass comes after the first repeat of the next.
        (
            """pass all repeat 2 {
                pass p { rule late { [a] if run == 1 -> u = u / u } }
                pass q { rule early { [a] -> n = round(u / u) } }
            }""",
            (1, "early", "n"),
        ),
        ("rule r { [a] -> u = if u > 0 then max(u / u, 0) else 0 }", None),
        ("rule r { [a] if u > 0 -> u = u / u }", None),
        ("rule r { [a] -> u = 1 / u }", None),
        ("rule r { [air] -> n = round(u / u) }", None),
        ("rule r { [*] -> u = sqrt(69.5 - x) }", None),  # but in the lanes beyond the world
    ],
)
def test_the_first_nan(rules, expected):
    for world in both(HEAD + rules, 6, SMALL_TILES):
        assert (world.first_nan and world.first_nan[:3]) == expected


@pytest.mark.parametrize(
    ("rules", "u", "n"),
    [
        ("rule r { [a] -> u = u + 0.3, n = n - 1 }", (0, 47), (50, 0)),  # in a world at rest
        ("rule r { [*] -> u = x - 67 }", (50 * 9 * 67, 50 * 9), (0, 0)),
        ("rule r { [*] -> u = -0.00000000000001, n = 10 }", (0, 0), (0, 50)),
        ("pass p repeat 3 { rule r { [a] if run > 0 -> n = 10 } }", (0, 0), (0, 100)),
        (
            "edges wall\nrule r { [a] -> move (0, 1) with n = 10 -> move (0, 1) with n = 11 }",
            (0, 0),
            (0, 4),
        ),
        # Only the particle and the eight cells that see it: the rest of the plane has no end.
        ("edges infinite\nrule r { [*] -> u = -1 - count(a) }", (50 * 9, 0), (0, 0)),
    ],
)
def test_values_held_at_their_bounds(rules, u, n):
    for world in both(HEAD + rules, 50):
        assert world.held_counts() == {"u": u, "n": n}


def test_with_conflicts_and_draws():
    rules = """
        rule r rotate { [a] if chance(50%) -> move (0, 1) with n = n + 2, u = sqrt(7.5 - n) }
    """
    text = HEAD.replace("x == 40 and y == 4", "chance(30%)") + rules
    world = assert_agrees(text, "bytes", threads=3, tuning=COUNTING)
    assert world.first_nan.generation > 1 and world.held_counts()["n"][1]


@pytest.mark.parametrize("threads", [1, 2])
def test_in_waves_a_later_generation_may_come_first(threads):
    text = """size 64 x 192
        layer u in 0.0..1.0
        state s black
        rule r { [*] -> u = sqrt(if y == 170 then 20.5 - t else 21.5 - t) }
    """
    tuning = replace(COUNTING, wave_bytes=20_000)
    world = assert_agrees(text, "bytes", threads=threads, steps=(40,), tuning=tuning)
    assert world.engine._grid.run_wave
    assert world.first_nan.generation == 22


def test_a_scene_reports_its_nan_however_it_is_painted():
    program = compile_source(
        HEAD + "init s {\n fill with u = sqrt(x - 9.0) if x > 8\n fill a with n = round(u / u) }"
    )
    scene = program.scenes[1]
    compiled = Simulation(program, scene, tuning=replace(TUNING, worth_compiling=0))
    assert compiled.engine._world.fills, "the runtime has not painted it"
    nan = Simulation(program, scene, engine="reference").first_nan
    assert nan == compiled.first_nan and nan[:3] == (0, None, "n") and nan.place.endswith(":11")


def test_no_code_watches_for_what_cannot_happen():
    def logs(value, tuning):
        text = f"{HEAD} param k = 0.5 in 0..1\n rule r {{ [*] -> u = {value} }}"
        return make_plan("bytes", compile_source(text), tuning)[0].logs

    assert logs("u / u", TUNING) and logs("u + k", COUNTING)
    assert not logs("u + k * sum(u, vonneumann) / (1 + u)", TUNING) and not logs("u * k", COUNTING)
