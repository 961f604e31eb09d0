import re

from rulec.api.launch import Launch
from rulec.tools.cli.benchmark import measure
from tests.commands import rulec


def test_it_reports_compile_time_speed_and_memory():
    report = rulec("bench", "life", "--size", "2048x512", "--generations", 20, "-s", 4).stdout
    lines = dict(line.split(None, 1) for line in report.splitlines())
    assert lines["engine"].startswith("bits: ")
    assert lines["world"] == "2048x512, seed 4"
    assert float(lines["compile"].split()[0]) > 0
    assert lines["timed"].startswith("20 generations in ")
    assert re.match(r"[\d,]+ million cells a second", lines["speed"])
    assert 0.25 < float(re.search(r"([\d.]+) bytes a cell", lines["memory"])[1]) < 0.5


def test_a_small_world_is_timed_before_it_has_long_been_at_rest():
    assert measure(Launch.open("life", size=(16, 16), threads=1), None).generations <= 1024


def test_it_tells_the_time_and_the_awake_share_of_each_pass(tmp_path):
    (path := tmp_path / "two.rules").write_text("""
        size 1024 x 512
        state air black
        state a red
        state b blue
        pass never repeat 3 { rule fill_in { [air] if count(a) == 8 -> a } }
        pass corner { rule flicker { [a | b] -> a -> b } }
        init { fill a if x == 64 and y == 16 }
    """)
    report = rulec("bench", path, "--generations", 400, "-s", 1).stdout
    form = r"^pass +(.+?) +(\d+)% of the time, +([\d.]+) ms a generation, +([\d.]+)% of the cells"
    (first, *never), (second, *corner) = re.findall(form, report, re.MULTILINE)
    assert (first, second) == ("never x3", "corner")
    assert abs(int(never[0]) + int(corner[0]) - 100) <= 1
    # One tile in 128 flickers, and the whole world is awake at first.
    assert 0.7 < float(corner[2]) < 2
    assert 0 < float(never[2]) < float(corner[2])
