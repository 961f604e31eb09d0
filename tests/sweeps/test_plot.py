import numpy as np
import pytest
from PIL import Image

from rulec.sweeps.plot import draw, summarise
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
