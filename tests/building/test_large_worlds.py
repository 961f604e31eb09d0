"""What a game asks of a built world that has memory only where it was touched."""

from dataclasses import replace
from random import Random

import pytest

from rulec.api.launch import Launch
from rulec.base.tuning import TUNING
from rulec.tools.building import saves
from tests.building.hosts import MARKS, Script, built, play
from tests.engines.test_boxes import LAND

MORE = """
class wet = water
property weight = 1.5
property dries_to = air
state mud_é brown { weight = warmth / 3; dries_to = sand }
param reach = 2
init bare {}
init blob { fill stone if sum(1, region(air)) > 9 }
"""
hosts = pytest.mark.parametrize("host", [pytest.param(h, marks=MARKS[h]) for h in ("node", "c")])


@hosts
def test_a_game_with_saves(host, tmp_path):
    text = LAND.format(edges="wall").replace("700 x 450", "520 x 330") + MORE
    launch = Launch(text, "land.rules", scene="bare")
    script, rng = Script(launch), Random(4)
    script.new(520, 330, 2**64 - 5)
    script.generate(script.scenes.index("land"), (400, 10, 120, 90))
    script.generate(script.scenes.index("blob"), (0, 0, 9, 9))
    script.step_box(1, (390, 0, 130, 120))
    script.resting()
    script.step_box(3, (5, 200, 60, 60))
    script.resting()
    script.param(0, 33.1)
    script.exchange()
    play(script, rng)
    script.step(2)
    script.exchange()
    script.step(1)
    script.dump()
    script.check(built(launch, host, tmp_path, replace(TUNING, most_whole=0)))


@hosts
def test_saving_and_loading_have_one_limit(host, tmp_path, monkeypatch):
    """The planes of the second world fit, but not with its notes."""
    monkeypatch.setattr(saves, "MOST_BYTES", 1_000_100)
    text = """
        field age in 0..99
        state air black
        state sand yellow
        init { fill 50% sand with age = (x + y) % 100 }
    """
    script = Script(launch := Launch(text, "dunes.rules"))
    for height, exchange in ((498, script.exchange), (500, script.refuse_exchange)):
        script.new(1000, height, 1)
        exchange()
        script.dump()
    script.check(built(launch, host, tmp_path))
