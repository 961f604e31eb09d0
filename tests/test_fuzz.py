"""The fuzzer finds a fault, shrinks it, and repeats it."""

from random import Random

import pytest
from click.testing import CliRunner

import rulec
from tests import fuzz


def test_every_program_that_it_invents_is_valid():
    rng = Random(0)
    trials = [fuzz.invented(rng) for _ in range(120)]
    assert all(rulec.loads(text).rules for text, _ in trials)
    assert {trial.engine for _, trial in trials} == {"bytes", "bits", "hashlife", "node"}


@pytest.fixture
def faulty_swaps(monkeypatch):
    def assert_agrees(text, engine, **options):
        changes = (change for rule in rulec.loads(text).rules for change in rule.changes)
        assert all(change.kind != "swap" for change in changes), "a swap went wrong"

    monkeypatch.setattr(fuzz, "assert_agrees", assert_agrees)
    monkeypatch.setattr(fuzz, "assert_node_agrees", lambda text, *_: assert_agrees(text, "node"))


def test_a_fault_is_shrunk_and_can_be_repeated(faulty_swaps, tmp_path):
    done = CliRunner().invoke(fuzz.command, ["--seed", "1", "--folder", tmp_path])
    [path] = tmp_path.iterdir()
    assert (done.exit_code, done.output.split()[-1]) == (1, f"REPLAY={path}")
    assert len(rulec.load(path).rules) == 1
    assert path.read_text().count("\n") < 20
    again = CliRunner().invoke(fuzz.command, [str(path)])
    assert again.exit_code == 1
    assert "a swap went wrong" in again.output


def test_a_file_whose_fault_is_mended_passes(tmp_path):
    text = "state a red\nstate b blue\nrule r { [a] -> swap (1, 0) }"
    fuzz.keep(path := tmp_path / "found.rules", text, fuzz.Trial("reference"))
    assert CliRunner().invoke(fuzz.command, [str(path)]).output == "the engines agree\n"
