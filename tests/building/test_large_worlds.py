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
DUNES = Launch(
    """
    param damp = 50%
    field age in 0..99
    state air black
    state sand yellow
    rule dry { [sand] -> damp: air }
    init { fill 50% sand with age = (x + y) % 100 }
    """,
    "dunes.rules",
)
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
    script = Script(DUNES)
    script.new(1000, 498, 1)
    script.exchange()
    script.dump()
    script.new(1000, 500, 1)
    script.refuse_save()
    script.refuse_load()
    script.dump()
    script.check(built(DUNES, host, tmp_path))


@hosts
def test_a_save_that_was_edited_with_numpy(host, tmp_path):
    script = Script(DUNES)
    script.new(7, 3, 1)
    script.param(0, 0.25)
    script.refuse_load(lambda old: {"cells": old["cells"].T.copy()})
    script.refuse_load(lambda old: {"field.age": old["field.age"].T.copy()})
    script.refuse_load(lambda old: {"cells": old["cells"] / 2})
    script.exchange(
        lambda old: {"notes": str(old["notes"]).replace(" ", "\t ").replace("\n", "\r\n ")}
    )
    script.dump()
    script.check(built(DUNES, host, tmp_path))
