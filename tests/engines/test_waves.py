"""A busy world whose runs are single stages does several generations in one trip through it."""

from dataclasses import replace

import pytest

from tests.engines.agreement import SMALL_TILES, assert_agrees

LIFE = """
size 600 x 131
edges {edges}
state off black
state on white
rule birth {{ [off] if count(on) == 3 or (x + y + t) % 29 == 0 -> on }}
rule death {{ [on] if count(on) < 2 or count(on) > 3 -> off }}
"""
WARMING = """
size 70 x 131
edges {edges}
state off black
state on white
layer heat in 0.0..1.0
pass spread repeat 2 {{ rule mix {{ [*] -> heat = (heat(0, -2) + heat(1, 2) + run + t % 2) / 3 }} }}
pass flip {{ rule flip {{ [*] if chance(heat(-1, 1)) -> 30%: on -> 30%: off }} }}
"""


@pytest.mark.parametrize("threads", [1, 3])
@pytest.mark.parametrize("edges", ["wrap", "wall on"])
@pytest.mark.parametrize(
    ("text", "name", "room"),
    [(LIFE, "bits", 6000), (WARMING, "bytes", 40_000)],
    ids=["bits", "bytes"],
)
def test_waves_change_no_cell(text, name, room, edges, threads):
    tiles = {"byte_tiles": ((32, 4), (32, 4)), "bit_tiles": ((256, 4), (256, 4))}
    tuning = replace(SMALL_TILES, wave_bytes=room, **tiles)
    steps = (1, 2, 9, 20, 3)
    world = assert_agrees(
        text.format(edges=edges), name, threads=threads, steps=steps, tuning=tuning
    )
    assert world.engine._grid.wave_runs >= 3
