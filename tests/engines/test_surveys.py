"""Regions and totals give the reference engine's values, and wake only what they can affect."""

from dataclasses import replace

import numpy as np
import pytest

import rulec
from rulec.front.pipeline import compile_source
from rulec.session.simulation import Simulation
from rulec.world.grid import Block
from tests.building.hosts import assert_node_agrees
from tests.commands import needs
from tests.engines.agreement import SMALL_TILES, assert_agrees, assert_same_world

# A few cells change and then stop, so that regions split and join while most tiles sleep.
_SURVEYED = """
    size 101 x 23
    {settings}
    field cells in 0..9999
    field low   in -50.0..50.0
    field high  in -200..200
    field fuse  in 0..9
    state air  black
    state rock gray
    state clay red
    state ant  white
    pass dig {{
        rule walk rotate {{ [ant] * if fuse > 0 -> swap (1, 0) with fuse = fuse - 1 }}
    }}
    pass first {{
        rule count_up {{
            [rock | clay]
            -> cells = count(!air, region(at(0, 0))) + 10 * sum(fuse, region(!air)) % 999,
               low = least(0.5 * high + fuse, region(!air))
        }}
    }}
    pass second {{
        rule rank {{
            [rock] -> high = most(x % 64 - y % 16 + sum(count(ant, region(!air)) % 3), region(!air))
        }}
        rule tally {{ [clay] -> high = total(fuse) % 7 + floor(total(0.1 * fuse)) {extremes} }}
    }}
    init {{
        fill 0.62 rock | clay
        fill ant with fuse = random(2..9) if chance(0.4%)
    }}
"""


@pytest.mark.parametrize(
    ("settings", "lanes"),
    [("edges wrap", None), ("edges wall\ngrid hex", 16), ("edges infinite\ngrid hex", None)],
)
def test_while_regions_split_and_join(settings, lanes):
    extremes = (
        "" if "infinite" in settings else "+ most(fuse, world) + floor(least(-0.5 * fuse, world))"
    )
    text = _SURVEYED.format(settings=settings, extremes=extremes)
    tuning = replace(SMALL_TILES, lanes=lanes)
    assert_agrees(text, "bytes", steps=(1, 2, 3, 12, 1, 1, 9, 2, 1), threads=2, tuning=tuning)


_LAMPS = """
    size 640 x 64
    param needed = 1.0 in 0..9
    state air     black
    state wire    gray
    state battery red
    state lamp    olive
    state lit     yellow
    state bell    blue
    let power = sum(if at(0, 0) is battery and needed < 2 then 1 else 0, region(!air))
    rule light { [lamp] if power > 0 -> lit }
    rule fade  { [lit] if power == 0 -> lamp }
    rule ring  { [bell] if total(lit) > 0 -> air }
    init {
        fill wire if y == 10 and x in 10..600
        fill lamp if y == 10 and x == 601
        fill bell if y == 40 and x == 300
    }
"""


@pytest.mark.parametrize("edges", ["wall", "infinite"])
def test_a_change_wakes_those_who_ask_and_no_others(edges):
    program = compile_source(f"edges {edges}\n{_LAMPS}")
    worlds = [
        Simulation(program, seed=0, engine=name, tuning=SMALL_TILES)
        for name in ("bytes", "reference")
    ]
    for world in worlds:
        world.step(4)
    assert worlds[0].engine.awake_cells() == 0
    for world in worlds:
        world.write(Block(9, 10, np.array([[2]], np.uint8)))
    for lit, bells in ((1, 1), (1, 0)):
        for world in worlds:
            world.step(1)
        assert_same_world(*worlds)
        assert worlds[0].counts()[4:] == [lit, bells]
        assert 0 < worlds[0].engine.awake_cells() < 640 * 64 / 20
    worlds[0].step(3)
    assert worlds[0].engine.awake_cells() == 0


def test_a_param_inside_a_region_wakes_a_world_at_rest():
    rules = rulec.loads(f"edges wall\n{_LAMPS}")
    world = rules.world()
    world.paint(9, 10, 0, "battery")
    for needed, lit in ((1.0, 1), (3.0, 0), (0.5, 1)):
        world.params["needed"] = needed
        world.step(5)
        assert world.counts()["lit"] == lit


@needs("node")
def test_what_counts_the_runs_of_a_loop_is_added_up_in_sleeping_tiles_too():
    text = """
        size 200 x 40
        layer v in 0..9999999
        state air  black
        state post red
        pass p repeat 9 until still {
            rule r { [post] if run < 3 -> v = v + 1 + total(run) + sum(run, region(*)) }
        }
        init { fill post if x == 0 and y == 0 }
    """
    assert_node_agrees(text, 0)
