import json
import os
import subprocess
import sys
from pathlib import Path

import pytest
from click.testing import CliRunner

from rulec.base.errors import RulecError
from rulec.front.grammar import tables
from rulec.tools.cli.commands.check import command
from tests.commands import rulec

GOOD = "state air black\nstate sand gold\nrule fall { [sand] -> move (0, 1) }\n"
BAD = GOOD.replace("[sand]", "[snad]")
UNTIDY = GOOD + "param spare = 1\n"


@pytest.fixture(autouse=True)
def folder(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    for name, text in {"good": GOOD, "bad": BAD, "untidy": UNTIDY}.items():
        Path(f"{name}.rules").write_text(text)


def check(*arguments):
    return CliRunner().invoke(command, arguments)


@pytest.mark.parametrize(
    ("arguments", "status", "last_line"),
    [
        (["good.rules", "./good.rules"], 0, "checked 1 file: no problems"),
        (["life", "sand.rules"], 0, "checked 2 files: no problems"),
        (["untidy.rules"], 0, "checked 1 file: 1 warning"),
        (["untidy.rules", "--strict"], 1, "checked 1 file: 1 warning"),
        (["absent.rules", "bad.rules"], 1, "checked 2 files: 2 errors"),
        ([], 1, "checked 3 files: 1 error and 1 warning"),
    ],
)
def test_exit_code_and_summary(arguments, status, last_line):
    result = check(*arguments)
    assert (result.exit_code, result.output.splitlines()[-1]) == (status, last_line)


def test_wrong_usage_is_exit_code_2():
    assert check("good.rules", "--format", "xml").exit_code == 2


def test_a_folder_is_searched_in_depth_but_not_its_hidden_parts_or_pipes():
    for name in ("w/deep/a.rules", "w/.venv/b.rules", "w/notes.txt"):
        Path(name).parent.mkdir(parents=True, exist_ok=True)
        Path(name).write_text(BAD)
    os.mkfifo("w/pipe.rules")
    found = json.loads(check("w", "--format", "json").output)
    assert [entry["file"] for entry in found] == ["w/deep/a.rules"]


def test_a_folder_without_rule_files_does_not_pass_for_clean():
    Path("life").mkdir()
    error = check("life").exception
    assert isinstance(error, RulecError)
    assert "no .rules file" in str(error)


def test_json():
    assert json.loads(check("good.rules", "--format", "json").output) == []
    assert json.loads(check("bad.rules", "--format", "json").output) == [
        {
            "file": "bad.rules",
            "line": 3,
            "column": 14,
            "end_line": 3,
            "end_column": 18,
            "severity": "error",
            "code": "unknown-name",
            "message": "no state is named `snad`; did you mean `sand`?",
        }
    ]


def test_github_commands_are_escaped():
    name = "a,b:c%\n::stop.rules"
    Path(name).write_text(GOOD + "init { fill 30 sand }")
    assert check(name, "--format", "github").output == (
        "::error file=a%2Cb%3Ac%25%0A%3A%3Astop.rules,line=4,endLine=4,col=13,endColumn=15,"
        "title=bad-probability::a,b:c%25%0A::stop.rules:4:13: "
        "a probability lies between 0 and 100%25, but this is 30; "
        "did you mean `30%25`?\n"
    )


def test_sarif():
    Path("bad.rules").rename("my world#1.rules")
    log = json.loads(check("--format", "sarif").output)
    (run,) = log["runs"]
    assert log["version"] == "2.1.0"
    assert [result["level"] for result in run["results"]] == ["error", "warning"]
    for result in run["results"]:
        assert run["tool"]["driver"]["rules"][result["ruleIndex"]]["id"] == result["ruleId"]
    assert run["results"][0]["locations"][0]["physicalLocation"] == {
        "artifactLocation": {"uri": "my%20world%231.rules"},
        "region": {"startLine": 3, "startColumn": 14, "endLine": 3, "endColumn": 18},
    }


def test_files_that_cannot_be_read_are_diagnostics_like_any_other():
    found = json.loads(check("lief", "/dev/zero", "good.rules/x", "--format", "json").output)
    assert [entry["code"] for entry in found] == ["unreadable-file", "limit", "unreadable-file"]
    assert "`life`" in found[0]["message"]


def test_a_terminal_that_knows_only_ascii_still_gets_the_message():
    Path("bad.rules").write_text(BAD.replace("snad", "水"), "utf-8")
    done = rulec("check", "bad.rules", env=os.environ | {"PYTHONIOENCODING": "ascii"})
    assert done.returncode == 1
    assert "no state is named `\\u6c34`" in done.stdout


def test_checking_imports_nothing_heavy():
    tables.__wrapped__()  # which fills the cache
    line = [sys.executable, "-X", "importtime", "-m", "rulec", "check", "good.rules"]
    done = subprocess.run(line, capture_output=True, text=True, check=True)
    imported = {row.rpartition("|")[2].strip() for row in done.stderr.splitlines()}
    assert "rulec.front.pipeline" in imported
    assert not imported & {"numpy", "numba", "rich", "lark"}
