"""Stepping one box, and large worlds that have memory only where they were touched."""

from dataclasses import replace
from random import Random

import numpy as np
import pytest

from rulec.analysis.boxes import obstacle_to_stepping
from rulec.front.pipeline import compile_source
from rulec.session import shapes
from rulec.session.placing import place
from rulec.session.simulation import Simulation
from rulec.session.start import Start
from rulec.world.grid import Block, Box
from tests import programs, quantity_programs
from tests.engines.agreement import SMALL_TILES, assert_same_world
from tests.sampling import either

IN_SQUARES = replace(SMALL_TILES, most_whole=0)

# Chains, swaps, a picture, sends, marks, events, regions, a loop and a scene that looks round.
LAND = """
size 700 x 450
edges {edges}
param warmth = 20.0
field heat in 0.0..100.0 = warmth
layer damp in 0..200 = 7
state air black
state sand grainy yellow orange
state water blue
state stone gray
pass fall {{
    rule fall {{ [sand | water] if at(0, 1) is !stone -> move (0, 1) emit fell }}
}}
pass flow {{
    rule sink {{ [sand]; water if not moved(fall) -> swap (0, 1) }}
    rule hop mirror {{ [water] air air -> 50%: {{ air air at(0, 0) }} }}
}}
pass spread {{ send damp to (1, 0) rotate: (damp - damp(1, 0)) / 6 }}
pass weigh {{
    rule weigh {{ [stone] -> heat = sum(1 + damp % 2, region(stone)) % 100 }}
    rule pool {{ [water] -> heat = most(x, region(at(0, 0))) % 100 }}
}}
pass sift repeat 3 until still {{ rule sift {{ [sand]; air if heat > 70 -> swap (0, 1) }} }}
shade stone by damp(1, 1) in 0..200: own white
init land {{
    fill stone if noise(9) > 0.6
    fill 30% sand with heat = x % 100 if at(0, 3) is stone and at(0, 0) is air
    fill 10% water with damp = 200 if count(stone) == 0 and at(-2, 0) is air
}}
init plain {{ fill 20% water if y > 300 }}
"""
BLINKERS = """
size 600 x 40
state dead black
state alive white
rule birth { [dead] if count(alive) == 3 -> alive }
rule death { [alive] if not count(alive) in 2..3 -> dead }
init { fill alive if x % 8 < 3 and y % 8 == 3 }
"""


def pair(program, start=None, name="bytes", tuning=IN_SQUARES, threads=1):
    return [
        Simulation(program, start, seed=3, engine=engine, threads=threads, tuning=tuning)
        for engine in (name, "reference")
    ]


def roam(worlds, rng, rounds, most=(90, 30)):
    """Boxes that stay, creep, jump and touch the edges, with edits in and out of them."""
    (width, height), box = worlds[0].outline.size, None
    for _ in range(rounds):
        if not box or rng.random() < 0.3:
            across, down = rng.randint(1, min(width, most[0])), rng.randint(1, min(height, most[1]))
            box = Box(rng.randint(-20, width), rng.randint(-9, height), across, down)
        x, y = box.x + rng.choice((0, 0, 1, -33)), box.y + rng.choice((0, 0, 2))
        x, y = max(min(x, width - box.width), 0), max(min(y, height - box.height), 0)
        box, generations = box._replace(x=x, y=y), rng.choice((1, 1, 2, 5))
        cell = rng.choice(((rng.randrange(width), rng.randrange(height)), (max(x - 1, 0), y)))
        state = rng.randrange(len(worlds[0].outline.states))
        for world in worlds:
            world.step(generations, box)
            world.put(*cell, state)
        assert_same_world(*worlds)


def steppable(make, seed, **options):
    for attempt in range(100):
        program = compile_source(make(Random(f"boxes {seed} {attempt}"), **options))
        if not obstacle_to_stepping(program):
            return program
    raise AssertionError("no program can be stepped in a box")


@pytest.mark.parametrize("seed", range(either(4, 40)))
def test_generated_programs(seed):
    make = quantity_programs.program if seed % 4 == 3 else programs.program
    options = {"rules": 2} if seed % 4 == 3 else {"movers": seed % 4 == 1, "size": (131, 20)}
    tuning = replace(IN_SQUARES, most_inline=0) if seed % 4 == 2 else IN_SQUARES
    worlds = pair(steppable(make, seed, **options), tuning=tuning, threads=1 + seed % 3)
    roam(worlds, Random(seed), 12)
    for world in worlds:
        world.step(3)
    assert_same_world(*worlds)


@pytest.mark.parametrize("edges", ["wall", "wrap"])
def test_rules_that_ask_which_cells_wait(edges):
    program = compile_source(f"""
        size 300 x 40
        edges {edges}
        layer near in 0..9999
        layer far in 0..9999
        state air black
        state rock gray
        state moss green
        let rim = if waits(-1, 0) or waits(0, 1) then 1 else 0
        init {{ fill 55% rock }}
        pass plain {{ rule grow rotate {{ [rock] if waits(2, 0) -> 5%: moss }} }}
        pass sums {{
            rule tally {{
                [!air] -> near = sum(rim, disc(3)) + (if waits(x % 3 - 1, 0) then 50 else 0),
                          far = sum(rim, region(!air)) + sum(1, region(rim))
            }}
        }}
    """)
    roam(pair(program, tuning=replace(IN_SQUARES, most_inline=0)), Random(edges), 25, (300, 40))


@pytest.mark.parametrize("name", ["bits", "bytes"])
def test_blinkers_keep_their_phase(name):
    worlds = pair(compile_source(BLINKERS), name=name)
    for box in (None, Box(0, 0, 300, 24), Box(296, 8, 304, 32), None):
        for world in worlds:
            world.step(7, box)
            world.step(4, box)
        assert_same_world(*worlds)
        assert not worlds[0].engine.is_resting()
    roam(worlds, Random(1), 12, (400, 30))


@pytest.mark.parametrize("edges", either(["wall"], ["wall", "wrap", "extend", "wrap, wall stone"]))
def test_a_world_in_squares(edges):
    program, rng = compile_source(LAND.format(edges=edges)), Random(edges)
    land, whole = program.scenes[0], Box(0, 0, *program.size)
    compiled, reference = worlds = pair(program, Start([]))
    for box in (Box(0, 0, 333, 200), Box(333, 0, 367, 450), Box(100, 190, 240, 260)):
        for world in worlds:
            world.generate(land, box)
    assert_same_world(*worlds)
    roam(worlds, rng, 6, (150, 60))
    heat, sprite = program.quantities[0], Block(440, 62, np.full((5, 9), 3, np.uint8))
    for world in worlds:
        shapes.paint_line(world, ((5, 440), (80, 380)), 2, 1, 1, [(heat, 99.0)])
        world.write_values(heat, np.array(5.0), Box(60, 370, 9, 20))
        place(world, sprite, 0b110)
    assert_same_world(*worlds)
    box = Box(37, 101, 300, 77)
    assert compiled.counts(box) == reference.counts(box)
    assert np.array_equal(*(shapes.pieces(world, 0b1010, box) for world in worlds))
    assert "wrap" in edges or not compiled.engine.is_whole
    for world in worlds:
        world.step(1, whole)
    assert compiled.engine.is_whole
    assert_same_world(*worlds)


def test_a_first_scene_in_squares():
    program = compile_source(LAND.format(edges="wall"))
    compiled, reference = pair(program, program.scenes[1])
    assert_same_world(compiled, reference)
    assert min(box.y for box in compiled.engine.touched()) == 256
