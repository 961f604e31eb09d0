import numpy as np
import pytest
from PIL import Image

from rulec.tools.sweeps.plot import draw, follow, summarise
from tests.sweeps.studies import study

RULES = "param p = 0.5\nparam n = 1\nstate cold black\nstate heat[0..1] red\n"


def test_the_last_row_of_each_run_is_summarised_and_a_family_is_summed():
    one = study(RULES, {"p": "0.1,0.2"}, seeds=3, until="still")
    lines = b"""0.1,0,1,99,99,99  0.1,0,2,7,1,1  0.1,1,4,5,2,2  0.1,2,6,3,3,3
                0.2,0,1,9,0,0     0.2,1,1,9,0,0  0.2,2,1,0,9,0"""
    cold, heat, end = summarise(one, (line.split(b",") for line in lines.split()))
    assert (cold.mean.tolist(), end.mean.tolist(), heat.mean.tolist()) == ([5, 6], [4, 1], [4, 3])
    assert heat.low.tolist() == [2, 0]
    assert heat.high == pytest.approx([6, 3 + 27**0.5])


def test_a_heat_map_has_the_first_param_across_and_the_second_up(tmp_path):
    one = study(RULES, {"p": "0.2,0.1", "n": "1,2"})
    lines = b"0.2,1,0,1,9,0,0  0.2,2,0,1,0,0,0  0.1,1,0,1,0,0,0  0.1,2,0,1,0,0,0"
    draw(one, (line.split(b",") for line in lines.split()), str(tmp_path / "map.png"))
    pixels = np.asarray(Image.open(tmp_path / "map.png").convert("RGB"))
    first_panel = pixels[:, : pixels.shape[1] // 2]
    bright, dark = (
        np.argwhere((first_panel == colour).all(axis=2)).mean(axis=0)
        for colour in ([253, 231, 36], [68, 1, 84])
    )
    assert (bright > dark + 30).all()  # lower, and further right


def test_with_no_swept_param_the_seeds_are_followed_through_time(tmp_path):
    rules = RULES + "measure m = 1"
    one = study(rules, seeds=3, generations=11, every=3, until="still")
    lines = b"""0,3,9,0,0,1  0,6,7,1,1,2  0,7,3,3,3,3
                1,2,6,2,1,4
                2,3,3,3,3,1  2,6,2,7,0,3"""
    records = [line.split(b",") for line in lines.split()]
    times, (cold, heat, measure) = follow(one, records)
    assert times.tolist() == [3, 6, 9]
    assert heat.mean == pytest.approx([3, 4, 16 / 3])
    assert (cold.low[0], cold.high[0], measure.title) == (3, 9, "m")
    assert measure.high == pytest.approx([2 + 3**0.5, 4, 10 / 3 + 3**-0.5])
    draw(one, records, str(tmp_path / "time.svg"))
    assert "generation" in (tmp_path / "time.svg").read_text()
