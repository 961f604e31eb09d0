"""Reals that kernels work out by a quicker road are the reference engine's, bit for bit."""

from dataclasses import replace

import pytest

from tests.engines.agreement import SMALL_TILES, assert_agrees

WEIGHED = """
size 70 x 23
edges {edges}
state air black
state rock gray
layer a in 0.0..1.0
field mass in 0..300
layer sign in -1.0..1.0
init {{
    fill 3% rock with mass = random(0..300)
    fill with a = random() if x > 20 and y < 15
}}
rule weigh {{
    [rock] if (y + t) % 4 != 1
    let negative = sum(a * -(1.0 + dx * dx), disc(4))
    -> a = sum((dx - 0.3 * dy) * mass, vonneumann(5)) / 999 + 0.5, sign = 1 / negative
}}
"""


@pytest.mark.parametrize("edges", ["wrap", "wall rock", "infinite"])
def test_weighted_sums_two_rows_at_a_time(edges):
    world = assert_agrees(WEIGHED.format(edges=edges), "bytes", threads=2, tuning=SMALL_TILES)
    assert world.engine.plan.sum_rows == 18


def test_costly_functions_of_small_whole_numbers_are_tables():
    text = """
        size 70 x 9
        param T = 0.7
        property mass = 1.5
        state air black
        state s[1..20] red { mass = 0.25 }
        layer a in -9.0..9.0
        rule r {
            [*] if chance(exp((count(air) - 5) / T))
            -> s[random(1..20)] with a = log(count(s) - 2) + sum(sin(mass * T), vonneumann)
                                         + cos(level) + pow(T, x % 5)
        }
    """
    assert "floor" not in assert_agrees(text, "bytes").engine.plan.source


@pytest.mark.parametrize("edges", ["wall rock", "wrap"])
def test_simplified_conditions_among_many_states(edges):
    text = f"""
        size 70 x 12
        edges {edges}
        param limit = 2.5
        property mass = 1.0
        property cost = 0
        property drag = 0.0
        field push in -2.0..2.0
        state air black
        state rock gray {{ mass = 9; cost = 900; drag = limit }}
        state dust[0..39] white {{ mass = 2.5; cost = 300; drag = 2 }}
        class light = air | dust[3] | dust[17..30]
        init {{ fill 70% rock | dust[0..39] with push = random(-2..2) / 2.0 }}
        rule sink {{ [*] if mass > mass(0, 1) and cost >= cost(0, 1) -> swap (0, 1) }}
        rule slip {{ [!air] if drag < drag(1, 0) or mass == limit and cost > 299 -> swap (1, 0) }}
        rule drift {{
            [!air] if span(light, (sign(push), 0), 1) > 0 or span(rock, (0, -1), 1) == 1
            -> push = -push / 4
        }}
    """
    assert_agrees(text, "bytes")


@pytest.mark.parametrize(
    ("size", "edges", "moves"),
    [
        ("150 x 14", "wrap", "9: move (1, 0) -> 2: move (0, 1) -> move (0, -1) -> move (-1, 0)"),
        ("128 x 9", "wall", "9: move (-1, 0) -> 3: move (1, -1) -> move (-1, 1) -> move (0, 1)"),
        ("67 x 3", "wrap", "move (-1, 0)"),
    ],
)
def test_long_chains_are_flooded(size, edges, moves):
    text = f"""
        size {size}
        edges {edges}
        conflicts flow
        state air black
        state walker[0..3] white
        init {{ fill 97% walker[0..3] }}
        rule walk {{ [!air] -> {moves} }}
    """
    tuning = replace(SMALL_TILES, byte_tiles=((64, 3), (64, 4)))
    for threads in (1, 2):
        engine = assert_agrees(text, "bytes", tuning=tuning, threads=threads).engine
        (lent,) = (plane for plane in engine.plan.planes if plane.name == "waiting")
        assert engine._values(lent).any()


@pytest.mark.parametrize(("edges", "threads"), [("wall rock", 2), ("extend", 1)])
def test_planes_with_one_buffer_are_read_as_they_were(edges, threads):
    text = f"""
        size 70 x 23
        edges {edges}
        state air black
        state rock gray
        field heat in 0.0..99.0
        layer trail in 0..999
        init {{ fill 30% rock with heat = random(0..99) if x > 20 }}
        pass spread repeat 2 {{
            rule warm {{ [rock] -> heat = (heat(0, -2) + heat(1, 1)) / 1.9, trail = trail(0, 1) }}
            rule fade {{ [air] if y > 9 -> trail = trail(-1, -1) / 2 }}
        }}
        pass fall {{
            rule fall {{ [rock] if heat > 30 -> move (0, 1) with trail = 7 }}
            rule cool {{ [rock] -> 1: heat = heat(0, 1) -> 1: swap (1, -1) }}
        }}
    """
    tuning = replace(SMALL_TILES, byte_tiles=((32, 5), (32, 4)))
    world = assert_agrees(text, "bytes", threads=threads, tuning=tuning)
    assert {stage.amendments.down for stage in world.engine.plan.stages} == {0, 1, 2}


@pytest.mark.parametrize("edges", ["wall rock", "wrap"])
def test_regions_a_piece_at_a_time_and_costly_conditions_last(edges):
    text = f"""
        size 70 x 12
        edges {edges}
        property mass = 1.0
        state air black
        state rock gray {{ mass = 9.5 }}
        state dust[0..69] white {{ mass = level % 3 + 0.25 }}
        field team in 0..3
        layer share in -99.0..99.0
        init {{ fill 60% rock | dust[0..2] | dust[69] with team = random(0..3), share = normal() }}
        rule member {{
            [rock] if team > 0 and least(share, region(team)) < -0.5
            -> share = sum(x, region(team)) / (1.0 + count(rock, region(team))) + t
        }}
        rule beside {{
            [dust] if not (team == 1 or most(mass, region(team)) > 2) and chance(50%)
            -> share = mass + sum(count(dust, region(dust)) * 2 + 1, vonneumann)
        }}
        rule fall {{ [!air] if share > mass or mass(0, 1) < 1 and x > 9 -> swap (0, 1) }}
    """
    assert_agrees(text, "bytes", threads=2, tuning=SMALL_TILES)
