"""Every way of running a file tells of its first NaN, and of no NaN where there is none."""

import pickle
import warnings

import pytest

import rulec as api
from tests.commands import rulec

TEXT = """size 4 x 1
param last = 2.5
layer u in 0.0..1.0
state s black
rule root { [s] -> u = sqrt(last - t) }
init { fill s }
init broken { fill with u = u / u }
"""
SAID = ":5: rule `root` worked out NaN for `u` in generation 4"


@pytest.fixture
def file(tmp_path):
    (path := tmp_path / "root.rules").write_text(TEXT)
    return path


@pytest.mark.parametrize("flags", [["--format", "csv"], ["--format", "none"], ["--plot", "u.svg"]])
def test_run_warns_once(file, flags):
    done = rulec("run", file, "-m", 40, *flags, cwd=file.parent)
    assert done.returncode == 0
    assert done.stderr.count("worked out NaN") == 1 and f"warning: {file}{SAID}" in done.stderr
    assert "held:" not in done.stderr


@pytest.mark.parametrize("engine", ["reference", "bytes"])
def test_a_test_that_passes_still_warns(file, engine):
    tests = 'test "short" { given "s" after 3 u > 0 }\ntest "long" { given "s" after 9 u == 0 }'
    file.write_text(TEXT.replace("s black", "s 's' black") + tests)
    done = rulec("test", file, "--engine", engine)
    assert done.returncode == 0 and done.stdout.count("warning") == 1
    assert f'warning: in "long", with seed 0: {file}{SAID}' in done.stdout


def test_verbose_counts_what_was_held(file):
    done = rulec("run", file, "-m", 3, "--format", "none", "-v")
    assert "held: `u` 0 times at its low end, 8 at its high end" in done.stderr
    assert "NaN" not in done.stderr


@pytest.mark.parametrize("method", ["step", "record", "count_held", "animate"])
def test_python_warns_once_at_the_callers_line(method):
    world = api.loads(TEXT).world()
    with warnings.catch_warnings(record=True, action="always") as caught:
        getattr(world, method)(3)
        assert not caught and world.first_nan is None
        getattr(world, method)(20)
        getattr(world, method)(20)
    (warning,) = caught
    assert SAID in str(warning.message) and warning.filename == __file__
    assert world.first_nan == (4, "root", "u", "<string>:5")


def test_python_warns_of_a_scene():
    with pytest.warns(RuntimeWarning, match=":7: this line worked out NaN for `u` in the scene"):
        api.loads(TEXT).world(init="broken")


def test_counting_changes_no_cell_and_counts_only_its_own_steps():
    world = api.load("lenia").world(size=(64, 48), seed=1, engine="reference")
    twin = pickle.loads(pickle.dumps(world))
    assert any(map(any, world.count_held(4).values()))
    assert not any(map(any, world.count_held(0).values()))
    world.step(2)
    twin.step(6)
    assert world.generation == 6 and (world.rgb() == twin.rgb()).all()
    assert all((world.fields[name] == twin.fields[name]).all() for name in world.fields)
