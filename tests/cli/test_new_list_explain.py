from pathlib import Path

import pytest
from click.testing import CliRunner

from rulec.base.errors import RulecError
from rulec.base.files import bundled_rulesets
from rulec.tools.cli.main import group


@pytest.fixture(autouse=True)
def scratch(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)


def run(*arguments):
    return CliRunner().invoke(group, arguments, catch_exceptions=False)


@pytest.mark.parametrize("name", ["dunes", "dunes.rules"])
def test_a_new_file_is_clean_and_tested(name):
    assert run("new", name).exit_code == 0
    assert run("check", "--strict", "dunes.rules").exit_code == 0
    report = run("test", "dunes.rules", "--coverage").output
    assert "1 passed" in report and "2 of 2 changes fired" in report


def test_new_overwrites_nothing():
    Path("mine.rules").write_text("precious")
    Path("link.rules").symlink_to("elsewhere")
    for name in ("mine", "link"):
        with pytest.raises(RulecError, match="already exists"):
            run("new", name)
    assert Path("mine.rules").read_text() == "precious" and not Path("elsewhere").exists()


def test_new_needs_a_place_to_write():
    assert run("new", "").exit_code == run("new", "folder/").exit_code == 2
    with pytest.raises(RulecError, match=r"cannot write absent/a\.rules"):
        run("new", "absent/a")


def test_list_gives_every_ruleset_a_summary():
    lines = [line.split(maxsplit=1) for line in run("list").output.splitlines()]
    assert [name for name, summary in lines] == list(bundled_rulesets())


def test_explain_describes_the_generation_asked_for():
    Path("a.rules").write_text("""
        size 3 x 9
        state air '.' black
        state sand 's' yellow
        rule fall { [sand] -> move (0, 1) }
        init { draw at (1, 0) "s" }
    """)
    flags = ("explain", "a.rules", "-s", "4", "--generation", "5")
    assert run(*flags, "--at", "1,5").output.startswith("(1, 5) is sand in generation 5, seed 4\n")
    assert run(*flags).output.endswith("  (1, 5)  fall  move to (1, 6) as sand\n")
    assert run(*flags, "--at", "1").exit_code == 2
    with pytest.raises(RulecError, match="outside the 3x9 world"):
        run(*flags, "--at", "3,0")
