"""The Makefile's targets, with this environment standing in for .venv."""

import os
import shutil
import subprocess
import sys
from pathlib import Path

import pytest

from tests.commands import ROOT, needs

pytestmark = needs("make")


@pytest.fixture
def shell(tmp_path):
    checkout = tmp_path / "Ann's rulec"
    (checkout / ".venv").mkdir(parents=True)
    for name in ("Makefile", "pyproject.toml"):
        shutil.copy(ROOT / name, checkout)
    (checkout / ".venv/bin").symlink_to(Path(sys.executable).parent)
    (checkout / ".venv/run.done").touch()
    (checkout / "my world.rules").write_text("state only red\n")

    def run(line):
        line = f"set -eo pipefail; unset MAKEFLAGS MAKELEVEL; {line}"
        return subprocess.check_output(["bash", "-c", line], cwd=checkout, text=True, timeout=120)

    return run


def test_make_run_gives_a_pipe_the_frame_stream(shell):
    assert (
        shell("make run RULES='my world.rules' WIDTH=2 HEIGHT=1") == "2 1\n" + "#\n255 255 \n" * 300
    )


def test_make_run_opens_the_sandbox(shell):
    assert "run 'sandbox' --size" in shell("make --dry-run run")
    assert "run 'fire' --size" in shell("RULES=fire make --dry-run run")


def test_make_leaves_the_two_commands(shell):
    shell("make RULES='my world.rules' WIDTH=2 HEIGHT=1")
    assert shell("cd .venv; ../project -m 1") == "2 1\n#\n255 255 \n"
    shell("make WIDTH=40 HEIGHT=30")
    flags = "-m 5 -s 156 --engine reference"
    shell(f"./project {flags} | tee frames | ./sdl -f 0")
    assert shell("cat frames") == shell(f".venv/bin/rulec run sand --size 40x30 {flags}")


@pytest.mark.parametrize("ci", ["", "true"])
def test_a_missing_tool_is_skipped_with_a_notice_except_in_ci(ci, tmp_path):
    """No tool is on the path. Python's linters are replaced by programs that succeed."""
    (tmp_path / "test_it.py").write_text(
        "import subprocess\nfrom tests.commands import needs\n"
        "@needs('node')\ndef test_it(): subprocess.run('node')\n"
    )
    lint = [shutil.which("make"), "-f", ROOT / "Makefile", "-o", ".venv/dev.done", "lint"]
    (tmp_path / ".venv/bin").mkdir(parents=True)
    for name in ("ruff", "mypy", "lint-imports"):
        (tmp_path / ".venv/bin" / name).write_text("#!/bin/sh\n")
        (tmp_path / ".venv/bin" / name).chmod(0o755)
    (tmp_path / "echo").symlink_to(shutil.which("echo"))
    tests = [sys.executable, "-m", "pytest", "-rs", "test_it.py"]
    env = {**os.environ, "PATH": str(tmp_path), "PYTHONPATH": str(ROOT), "CI": ci, "MAKEFLAGS": ""}
    for command, tool in ((lint, "npx"), (tests, "node")):
        done = subprocess.run(command, cwd=tmp_path, env=env, capture_output=True, text=True)
        assert tool in done.stdout
        assert (done.returncode != 0) == bool(ci) != (f"{tool} is not installed" in done.stdout)
