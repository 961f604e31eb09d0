"""A quick sample of what benchmarks/crosscheck.py does at length."""

import subprocess

import pytest

from benchmarks import crosscheck
from benchmarks.slips import SLIPS
from rulec.formats.patterns import read_pattern
from rulec.formats.rules import imported
from rulec.formats.saving import save_world
from rulec.front.pipeline import compile_source
from rulec.session.simulation import Simulation
from tests.commands import ROOT, needs
from tests.formats.worlds import LIFE, live

CORPUS = ROOT.parent / "shared" / "corpus"
SLOW = ("Ed-rep", "four-primers", "modern-art", "Tempesti", "wire-construction", "Perrier")
ROWS = crosscheck.corpus_rows(CORPUS) if CORPUS.is_dir() else []


@pytest.mark.parametrize("row", ROWS, ids=lambda row: row["file"])
def test_corpus_populations(row):
    if any(word in row["file"] for word in SLOW):
        row = {**row, "pop_after_32": ""}
    assert crosscheck.check_corpus_row(CORPUS, row, "reference") is None


@pytest.mark.parametrize("name", ["bml", "Display256", "Life", "RockPaperScissors", "XHistory"])
@pytest.mark.skipif(not ROWS, reason="the corpus is absent")
def test_corpus_rules_that_no_pattern_uses(name):
    program = compile_source(imported(str(CORPUS / "rules" / f"{name}.rule")))
    assert bool(program.rules) == (name != "Display256")


@needs("bgolly")
@pytest.mark.parametrize("kind", crosscheck.KINDS)
def test_random_rules(kind, tmp_path):
    assert [crosscheck.check(kind, seed, tmp_path, "reference") for seed in range(3)] == [None] * 3


@needs("bgolly")
@pytest.mark.parametrize("name", SLIPS)
def test_slips_that_golly_passes_over(name, tmp_path):
    assert crosscheck.check(SLIPS[name].kind, 0, tmp_path, "reference", SLIPS[name]) is None


@needs("bgolly")
@pytest.mark.parametrize(
    ("name", "algorithm", "text"),
    [
        ("a.cells", "QuickLife", LIFE),
        ("a.rle", "QuickLife", "edges wall alive" + LIFE),
        ("a.mc", "HashLife", "edges wall alive" + LIFE),
        ("a.rle", "Generations", "state s[0..40] red\nrule r { [s[1]] -> move (0, 1) }"),
        ("a.mc", "Generations", "state s[0..40] red\nrule r { [s[1]] -> move (0, 1) }"),
    ],
    ids=range(5),
)
def test_golly_opens_what_it_cannot_run(name, algorithm, text, tmp_path):
    world = Simulation(compile_source(text), seed=1, engine="reference")
    save_world(tmp_path / name, world)
    command = ["bgolly", "-a", algorithm, "-m", "0", "-o", "out.rle", name]
    subprocess.run(command, cwd=tmp_path, check=True, capture_output=True)
    assert live(read_pattern(tmp_path / "out.rle").content) == live(world.blocks())
