"""A beginner's slips in naming commands and files."""

import os
import sys
from pathlib import Path

import pytest
from click.testing import CliRunner

from rulec.tools.cli.main import _arguments, group
from tests.commands import rulec

MINE = "state mine red\n"
QUICK = "-m 1 --size 2x2 --format csv --engine reference"


@pytest.fixture(autouse=True)
def folder(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    Path("world.rules").write_text(MINE)


def invoke(line):
    return CliRunner().invoke(group, line.split())


@pytest.mark.parametrize(
    ("line", "hint"),
    [("chek", "did you mean `check`?"), ("world.rules", "as in `rulec run world.rules`")],
)
def test_a_wrong_command_gets_a_right_one(line, hint):
    result = invoke(line)
    assert result.exit_code == 2
    assert hint in result.stderr


@pytest.mark.parametrize("name", ["world", "World.rules", "wrold.rules"])
def test_a_file_here_is_suggested_before_a_bundled_one(name):
    assert "did you mean `world.rules`?" in str(invoke(f"run {name}").exception)


@pytest.mark.parametrize("line", [f"run life {QUICK}", "check life", "export life"])
def test_a_bundled_name_that_is_also_a_file_here_gets_a_note(line):
    assert "note" not in invoke(line).stderr
    Path("life.rules").write_text(MINE)
    result = invoke(line)
    assert result.exit_code == 0
    assert "for the file here, write life.rules" in result.stderr


def test_a_rules_file_of_comments_is_not_run_as_an_empty_pattern():
    Path("world.rules").write_text("#N my world\n#C to do\n")
    assert "bad-comment" in str(invoke(f"run world.rules {QUICK}").exception)


@pytest.mark.parametrize("line", ["import p.rle -o ./p.rle", "export life -o world.rules"])
def test_a_conversion_writes_over_neither_its_input_nor_a_file_of_the_other_kind(line):
    Path("p.rle").write_text("3o!")
    assert invoke(line).exit_code == 2
    assert (Path("p.rle").read_text(), Path("world.rules").read_text()) == ("3o!", MINE)


def test_closed_streams_are_no_obstacle():
    assert rulec("check", preexec_fn=lambda: os.closerange(0, 3)).returncode == 0


def test_wildcards_are_expanded_only_on_windows(monkeypatch):
    for name in ("a[1].rules", "a1.rules"):
        Path(name).touch()
    given = ["check", "*.rules", "a[1].r?les", "none*", "-D", "p=20%"]
    monkeypatch.setattr(sys, "argv", ["rulec", *given])
    assert _arguments() == given
    monkeypatch.setattr(sys, "platform", "win32")
    every = ["a1.rules", "a[1].rules", "world.rules"]
    assert _arguments() == ["check", *every, "a[1].rules", "none*", "-D", "p=20%"]
