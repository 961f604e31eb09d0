"""`rulec run --plot` and `--spacetime`."""

import sys
from functools import partial
from pathlib import Path

import numpy as np
import pytest
from click.testing import CliRunner
from matplotlib.figure import Figure
from PIL import Image

import rulec
from rulec.base.tuning import Tuning
from rulec.render.chart import Chart
from rulec.session.simulation import Simulation
from rulec.tools.cli.commands.run import command
from rulec.tools.cli.main import group

EMBERS = """
size 9 x 1
state air black
state fire[1..2] red orange
rule spread { fire [air] -> fire[1] }
rule age { [fire[1]] -> fire[2] }
rule die { [fire[2]] -> 50%: air }
init { fill fire[1] if x == 0 }
"""


@pytest.fixture(autouse=True)
def folder(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    Path("e.rules").write_text(EMBERS)
    Path("m.rules").write_text(EMBERS + "measure old = total(fire[2])\nmeasure pace = 1.0 / t")


@pytest.fixture
def drawn(monkeypatch):
    """For each panel of the plot, the generations and the values of each line."""
    panels = []

    def note(figure, *_, **__):
        panels.extend([line.get_xydata().T.tolist() for line in each.lines] for each in figure.axes)

    monkeypatch.setattr(Figure, "savefig", note)
    return panels


def invoke(line):
    return CliRunner().invoke(command, ["--engine", "reference", "-s", "1", *line.split()])


def history(generations, name="e.rules"):
    world = rulec.load(name).world(seed=1, engine="reference")
    start, rest = world.record(0), world.record(generations)
    return {name: [*start[name], *rest[name]] for name in start}


@pytest.mark.parametrize("output", ["", "-o a.png", "-o a.csv"])
def test_counts_are_drawn_with_families_added_up_whatever_else_is_written(output, drawn):
    assert invoke(f"e.rules -m 12 --every 2 --plot p.png {output}").stdout == ""
    series = {name: column[::2] for name, column in history(24).items()}
    assert drawn == [[[series["generation"], series[name]] for name in ("air", "fire")]]


def test_each_measure_has_a_panel(drawn):
    invoke("m.rules -m 5 --from 3 --plot p.png")
    series = {name: column[3:] for name, column in history(7, "m.rules").items()}
    assert drawn == [[[series["generation"], series[name]]] for name in ("old", "pace")]


def test_a_long_run_is_thinned_evenly(drawn, monkeypatch):
    monkeypatch.setattr(
        "rulec.tools.cli.run_loop.Chart", partial(Chart, tuning=Tuning(chart_points=10))
    )
    invoke("e.rules -m 50 --plot p.png")
    assert drawn[0][0] == [list(range(0, 51, 8)), history(50)["air"][::8]]


def test_ctrl_c_draws_the_plot_so_far(monkeypatch):
    step = Simulation.step

    def interrupted(simulation, generations):
        if simulation.generation > 30:
            raise KeyboardInterrupt
        step(simulation, generations)

    monkeypatch.setattr(Simulation, "step", interrupted)
    assert invoke("m.rules --forever --plot p.png").exit_code == 130
    assert Image.open("p.png").size == (880, 374)


def test_spacetime_stacks_the_frames_from_the_start():
    invoke("e.rules -m 6 --every 2 --spacetime --scale 1 -o s.png")
    world, rows = rulec.load("e.rules").world(seed=1, engine="reference"), []
    for _ in range(6):
        rows.append(world.rgb()[0])
        world.step(2)
    assert np.array_equal(Image.open("s.png").convert("RGB"), rows)


@pytest.mark.parametrize(
    ("flags", "message"),
    [
        ("--plot p.gif", "ends in .png, .svg, .pdf"),
        ("--plot nowhere/p.png", "no such folder"),
        ("--plot e.rules", "in place of rules"),
        ("--plot p.png -o p.png", "both name p.png"),
        ("--plot p.png -m 0", "needs a frame"),
        ("--spacetime", "give -o NAME.png"),
        ("--spacetime -o s.gif", "give -o NAME.png"),
        ("--spacetime -o s.png --forever", "leave --forever out"),
        ("--spacetime -o s.png --size 9x2", "one cell high, and this is 9x2"),
        ("--spacetime -o s.png -m 2^40", "at most"),
    ],
)
def test_mistakes_leave_no_file(flags, message):
    result = invoke(f"e.rules {flags}")
    assert message in result.stderr + str(result.exception)
    assert {path.suffix for path in Path().iterdir()} == {".rules"}


def test_a_missing_extra(monkeypatch):
    monkeypatch.setitem(sys.modules, "matplotlib", None)
    assert 'pip install ".[plot]"' in str(invoke("e.rules --plot p.png").exception)


@pytest.mark.parametrize(
    "line", ["run s.rules --plot s.png", "sweep s.rules --generations 1 --workers 1"]
)
def test_a_slip_in_a_measure_is_named_before_its_numbers(line, drawn):
    Path("s.rules").write_text(EMBERS + "measure share = total(fire) / width")
    result = CliRunner().invoke(group, [*line.split(), "--engine", "reference"])
    assert result.exit_code == 0 and "s.rules:9:17: warning[whole-division]" in result.stderr
