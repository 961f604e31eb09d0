"""Turns and loops in compiled code: their frames, their sleep, and Ctrl-C."""

import os
import signal
import threading
from dataclasses import replace
from random import Random

import numpy as np
import pytest

import rulec
from rulec.front.pipeline import compile_source
from rulec.session.simulation import Simulation
from tests import programs, quantity_programs
from tests.engines.agreement import SMALL_TILES, assert_agrees

# Each pass comes to rest, and the edits between the steps stir them up again.
SETTLING = """
size 70 x 9
edges wall, wrap
layer wet in 0..3
state air black
state sand gold
state moss green
pass drift order shuffled { rule left { air [sand] -> 70%: move (-1, 0) } }
pass soak order sampled { rule soak { [moss] -> wet = wet + 1 } }
pass creep order one repeat 200 { rule creep mirror { [moss] sand -> set (1, 0) moss } }
pass slide until still { rule right { [moss] air -> move (1, 0) } }
init { fill 3% sand | moss }
"""


def test_sleeping_tiles_change_nothing():
    assert_agrees(SETTLING, "bytes", threads=2, steps=(1, 1, 6, 2, 1, 6, 2), tuning=SMALL_TILES)


def test_a_world_at_rest_sleeps():
    world = Simulation(compile_source(SETTLING), seed=1)
    world.step(300)
    assert world.engine.awake_cells() == 0
    world.step(10**15)


def test_a_snapshot_goes_on_with_the_same_frames():
    """The sets of `order one` are built anew, and must choose as those that were kept up."""
    program = compile_source(SETTLING)
    first = Simulation(program, seed=2)
    first.step(3)
    second = Simulation(program, first.snapshot())
    for world in (first, second):
        world.step(5)
    assert np.array_equal(first.read_block().planes, second.read_block().planes)


@pytest.mark.parametrize(("writer", "seed"), [(programs, 1), (quantity_programs, 2)])
def test_generated_programs(writer, seed):
    text = writer.program(Random(seed), turns=True, size=(37, 4), rules=2)
    tuning = replace(SMALL_TILES, counts_held=True)
    assert_agrees(text, "bytes", threads=2, steps=(1, 2), tuning=tuning)


ENDLESS = """
size 300 x 300
state off black
state on white
measure ticks = total(tick)
measure lights = total(lit)
pass clock { rule strike { [*] if x + y == 0 -> emit tick } }
pass blink order one repeat 2147483648 until still {
    rule on { [off] if t > 1 -> on emit lit }
    rule off { [on] -> off }
}
init {}
"""


def interrupt(work):
    timer = threading.Timer(0.2, os.kill, (os.getpid(), signal.SIGINT))
    timer.start()
    with pytest.raises(KeyboardInterrupt):
        work()
    timer.join()


def test_ctrl_c_leaves_an_endless_loop_at_a_whole_generation():
    world = rulec.loads(ENDLESS).world(seed=1)
    world.step(2)
    interrupt(world.step)
    assert world.generation == 2 and not world.cells.any()
    assert (world.events(), world.event_counts()) == ([], {"tick": 0, "lit": 0})
    assert world.measures() == {"ticks": 1, "lights": 0}


def test_ctrl_c_stops_short_loops_in_each_other_whose_turns_try_every_cell():
    text = "pass turns order one repeat 60 { rule flip { [*] if chance(50%) -> n = 1 - n } }"
    for name in "abc":
        text = f"pass {name} repeat 60 until still {{ {text} }}"
    world = rulec.loads(f"size 300 x 300\nlayer n in 0..1\nstate air black\n{text}").world()
    interrupt(world.step)
    assert world.generation == 0 and not world.fields["n"].any()


def test_ctrl_c_stops_an_endless_scene():
    text = "param n = 9\nstate a black\nstate b red\ninit { pass p repeat n until still {\n"
    text += "rule on { [a] -> b }\nrule off { [b] -> a } } }"
    assert rulec.loads(text).world().cells.all()
    interrupt(rulec.loads(text, {"n": 2**31}).world)
