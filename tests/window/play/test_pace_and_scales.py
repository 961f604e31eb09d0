from fractions import Fraction
from math import inf

import pytest

from rulec.front.check.names.defines import spelt
from rulec.ir import Param
from rulec.render.sliders import Scale
from rulec.tools.window.playing.pace import Pace


def frames(speed, cost, count=120, every=1):
    """The generations of each frame, on a clock that jitters."""
    pace, stepped = Pace(every), []
    for frame in range(count):
        stepped.append(pace.due(speed, frame / 60 + frame % 3 * 0.002))
        if stepped[-1]:
            pace.stepped(stepped[-1], stepped[-1] * cost)
    return stepped


def test_speeds_are_even():
    assert frames(60, 1e-5) == [1] * 120
    assert frames(15, 1e-5) == [0, 0, 0, 1] * 30
    assert frames(600, 1e-5)[10:] == [10] * 110
    assert frames(30, 1e-5, every=7)[20:] == [0, 7] * 50


def test_speed_gives_way_to_the_frame_rate():
    assert set(frames(inf, 0.001)[10:]) <= {11, 12}
    assert frames(600, 0.5) == [1] * 120
    assert max(frames(inf, 0)) == 2**20


@pytest.mark.parametrize(
    ("kind", "value", "ends"),
    [
        ("percentage", "0.35", ("0%", "100%")),
        ("percentage", "0.00001", ("0%", "100%")),
        ("decimal", "0.15", ("0", "1")),
        ("decimal", "2.5", ("0", "10")),
        ("integer", "30", ("0", "255")),
        ("integer", "-3", ("-20", "20")),
    ],
)
def test_a_slider_has_room_on_both_sides_of_its_value(kind, value, ends):
    value = Fraction(value)
    scale = Scale.around(Param("p", kind, value))
    assert (spelt(kind, scale.value(0)), spelt(kind, scale.value(1))) == ends
    assert 0.1 < scale.position(value) < 0.9
    assert scale.value(scale.position(value)) == value


def test_late_frames_do_not_make_the_world_run_fast():
    pace, total = Pace(1), 0
    for frame in range(600):
        due = pace.due(60, (frame + 0.9 * (frame % 4 == 1)) / 60)
        pace.stepped(due, 1e-4)
        total += due
    assert total == 600
