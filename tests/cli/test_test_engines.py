"""`rulec test` compiles a test only if that pays."""

from functools import partial
from pathlib import Path

import pytest
from click.testing import CliRunner

from rulec.base.tuning import Tuning
from rulec.session.simulation import Simulation
from rulec.session.testing import running as testing
from rulec.tools.cli.commands.test import command

LIFE = """
state dead '.' black
state alive 'o' white
rule birth { [dead] if count(alive) == 3 -> alive }
rule death { [alive] if not count(alive) in 2..3 -> dead }
init blinker { fill alive if y == 2 and x in 1..3 }
init soup { fill 30% alive }
"""
HASTY = partial(testing.run_test, tuning=Tuning(worth_compiling=0))


@pytest.fixture
def run(tmp_path, monkeypatch):
    """Gives the output, and the engine of each world that was made."""
    engines = []

    def spy(*arguments, engine, **options):
        engines.append(engine)
        return Simulation(*arguments, engine=engine, **options)

    def run(test, *flags):
        Path("a.rules").write_text(f'{LIFE} test "it" {{\n{test}\n}}')
        done = CliRunner().invoke(command, ["a.rules", *flags], catch_exceptions=False)
        return done.output, engines

    monkeypatch.chdir(tmp_path)
    monkeypatch.setattr(testing, "Simulation", spy)
    return run


@pytest.mark.parametrize("line", ["after 2", "within 1000000"])
def test_a_small_test_compiles_nothing(run, line):
    output, engines = run(f"size 8 x 8 given blinker {line} total(alive) == 3")
    assert (output, engines) == ("a.rules: 1 passed\n", ["reference"])


def test_a_long_test_starts_again_compiled_and_needs_one_seed_if_nothing_draws(run):
    output, engines = run("size 8 x 8 given blinker after 1000000 total(alive) == 3")
    assert (output, engines) == ("a.rules: 1 passed\n", ["reference", "auto"])


def test_a_large_world_is_compiled_at_once_under_every_seed(run):
    output, engines = run("size 2048 x 1100 given soup after 1 total(alive) > 0", "--seeds=2")
    assert (output, engines) == ("a.rules: 1 passed\n", ["auto", "auto"])


@pytest.mark.parametrize("flags", [["--engine", "reference"], ["--coverage"]])
def test_the_reference_engine_can_be_insisted_on(run, monkeypatch, flags):
    monkeypatch.setattr("rulec.tools.cli.testing.run_test", HASTY)
    _, engines = run("size 8 x 8 given blinker after 3 total(alive) == 3", *flags)
    assert engines == ["reference"]


def test_a_failure_reads_the_same_when_compiled(run, monkeypatch):
    failing = "size 8 x 8 given soup after 3 total(alive) > 64"
    expected, _ = run(failing, "--engine", "reference")
    monkeypatch.setattr("rulec.tools.cli.testing.run_test", HASTY)
    output, engines = run(failing)
    assert "FAILED" in output
    assert (output, engines[-1]) == (expected, "auto")
