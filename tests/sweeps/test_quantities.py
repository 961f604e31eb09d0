"""Measures, fields, ranges and used files in sweeps."""

import shutil
from pathlib import Path

import numpy as np
import pytest

import rulec
from rulec import RulecError
from rulec.formats.fields import FieldFile
from rulec.tools.sweeps.journal import Journal
from rulec.tools.sweeps.plot import summarise
from rulec.tools.sweeps.settings import settings_of
from tests.sweeps.studies import records, serial, study

COOLING = """\
size 2 x 1
param rate = 2 in 2..10
field heat in 0..200 = 100
state air black
state metal gray
rule cool { [metal] -> heat = heat - rate }
measure warmth = total(heat)
measure seed = 0.5 * t
"""


@pytest.fixture
def files(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    Path("in").mkdir()
    Path("in/cooling.rules").write_text(COOLING)
    Path("in/main.rules").write_text('use "cooling.rules"\ninit { fill metal }\n')
    np.save("in/heat.npy", [[10, 150]])


def cooling(**options):
    fields = (FieldFile.read("heat", "in/heat.npy"),)
    return study("in/main.rules", {"rate": "2..3"}, fields=fields, **options)


@pytest.mark.usefixtures("files")
def test_a_worker_needs_none_of_the_files():
    one = cooling(generations=4)
    shutil.rmtree("in")
    assert serial(one).split() == [
        "rate,seed,generation,air,metal,warmth,measure.seed",
        "2,0,4,0,2,144,2.0",
        "3,0,4,0,2,138,2.0",
    ]


@pytest.mark.usefixtures("files")
@pytest.mark.parametrize("edges", ["wrap", "infinite"])
def test_a_world_is_still_only_once_its_quantities_are(edges):
    ends = records(cooling(generations=500, until="still", edges=edges))
    assert [(row[2], *row[-2:]) for row in ends] == [("75", "0", "37.5"), ("50", "0", "25.0")]


def test_a_world_that_is_still_from_the_start_is_measured_there():
    assert records(study(COOLING + "init {}", generations=99, until="still")) == [
        ["0", "0", "2", "0", "0", "0.0"]
    ]


@pytest.mark.usefixtures("files")
@pytest.mark.parametrize(
    ("change", "message"),
    [
        (lambda: Path("in/cooling.rules").write_text(COOLING + "\n"), "a file that they use"),
        (lambda: np.save("in/heat.npy", [[10, 151]]), "other values for --field heat"),
    ],
)
def test_a_journal_notices_a_change_in_any_file(change, message):
    journal = Journal(Path("out.resume"), settings_of(cooling()))
    journal.add(0, 1, "row\n")
    journal.close(keep=True)
    Journal(Path("out.resume"), settings_of(cooling())).close(keep=True)
    change()
    with pytest.raises(RulecError, match=message):
        Journal(Path("out.resume"), settings_of(cooling()))


@pytest.mark.usefixtures("files")
def test_a_journal_notices_other_values_in_a_saved_start():
    world, starts = rulec.load("in/main.rules").world(engine="reference"), set()
    for heat in (1, 2):
        world.fields["heat"] = heat
        world.save("w.npz")
        starts.add(settings_of(study("in/main.rules", init="w.npz"))["start"])
    assert len(starts) == 2


@pytest.mark.parametrize("values", ["1..5", "2,11", 11])
def test_a_params_range_holds(values):
    with pytest.raises(RulecError, match=r"`rate`.*2.*10"):
        study(COOLING, {"rate": values})


def test_a_params_range_holds_in_the_api():
    with pytest.raises(RulecError, match=r"`rate`.*2.*10"):
        rulec.loads(COOLING, {"rate": 1})


@pytest.mark.usefixtures("files")
def test_measures_are_typed_and_plotted():
    options = {"generations": 2, "engine": "reference", "workers": 1, "plot": "p.png"}
    table = rulec.sweep("in/main.rules", {"rate": [2, 3]}, **options)
    assert (table["warmth"].tolist(), table["warmth"].dtype) == ([192, 188], np.int64)
    assert table["measure.seed"].dtype == np.float64
    panels = summarise(cooling(), [b"2,0,1,0,2,5,inf".split(b","), b"3,0,1,0,2,7,1".split(b",")])
    assert (panels[2].title, panels[2].mean.tolist()) == ("warmth", [5, 7])
