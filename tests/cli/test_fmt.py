import codecs
import os
import subprocess
from pathlib import Path

import pytest
from click.testing import CliRunner

from rulec.tools.cli.commands.fmt import command
from tests.commands import needs, rulec

MESSY = "state air '.' black\nstate  été 'é' red   // warm"
TIDY = "state air '.' black\nstate été 'é' red // warm\n"


@pytest.fixture(autouse=True)
def folder(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)


def fmt(*arguments):
    return CliRunner().invoke(command, arguments, catch_exceptions=False)


def write(name, text):
    path = Path(name)
    path.parent.mkdir(exist_ok=True)
    path.write_bytes(text.encode())
    return path


def test_a_folder_is_formatted_and_tidy_files_are_not_rewritten():
    messy, tidy = write("deep/a.rules", MESSY), write("b.rules", TIDY)
    other, inode = write("c.txt", MESSY), tidy.stat().st_ino
    done = fmt()
    assert (done.exit_code, done.stdout) == (0, f"formatted {messy}\n")
    assert done.stderr == "1 file formatted, 1 file already formatted\n"
    assert (messy.read_bytes(), other.read_bytes()) == (TIDY.encode(), MESSY.encode())
    assert tidy.stat().st_ino == inode


@pytest.mark.parametrize("flag", ["--check", "--diff"])
def test_a_dry_run_fails_only_if_something_would_change(flag):
    path = write("a.rules", MESSY)
    done = fmt(flag)
    assert done.exit_code == 1 and "a.rules" in done.stdout
    assert path.read_bytes() == MESSY.encode()
    write("a.rules", TIDY)
    done = fmt(flag)
    assert (done.exit_code, done.stdout) == (0, "")


@needs("git")
@pytest.mark.parametrize(("mark", "end"), [("", "\n"), ("\ufeff", "\r\n")])
def test_the_diff_is_a_patch(mark, end):
    path = write("my world.rules", mark + MESSY.replace("\n", end))
    patch = rulec("fmt", "--diff", path, text=False).stdout
    subprocess.run(["git", "apply", "-p0"], input=patch, check=True, capture_output=True)
    assert path.read_bytes() == (mark + TIDY.replace("\n", end)).encode()


@pytest.mark.parametrize("end", ["\n", "\r\n", "\r"])
@pytest.mark.parametrize(
    ("mark", "encoding"),
    [
        (b"", "utf-8"),
        (codecs.BOM_UTF8, "utf-8"),
        (codecs.BOM_UTF16_LE, "utf-16-le"),
        (codecs.BOM_UTF16_BE, "utf-16-be"),
    ],
)
def test_the_encoding_and_the_line_ends_are_kept(mark, encoding, end):
    path = Path("a.rules")
    path.write_bytes(mark + MESSY.replace("\n", end).encode(encoding))
    assert fmt().exit_code == 0
    assert path.read_bytes() == mark + TIDY.replace("\n", end).encode(encoding)
    assert fmt("--check").exit_code == 0


def test_mixed_line_ends_become_the_commonest():
    path = write("a.rules", "// a\n// b\r\n// c\r\n")
    fmt()
    assert path.read_bytes() == b"// a\r\n// b\r\n// c\r\n"


@pytest.mark.parametrize("data", [b"state   a red\nrule r { [a] }", b"state  caf\xe9 red"])
def test_a_file_that_does_not_parse_is_untouched_and_the_rest_are_formatted(data):
    Path("a.rules").write_bytes(data)
    good = write("b.rules", MESSY)
    done = fmt("a.rules", "absent.rules", "b.rules")
    assert done.exit_code == 1
    assert "a.rules:" in done.stderr and "absent.rules: no such file" in done.stderr
    assert (Path("a.rules").read_bytes(), good.read_bytes()) == (data, TIDY.encode())


def test_the_name_of_a_bundled_ruleset_is_not_a_file_to_format():
    done = fmt("life")
    assert done.exit_code == 1 and "life: no such file" in done.stderr


def test_links_and_permissions_survive():
    target = write("real.txt", MESSY)
    target.chmod(0o640)
    Path("link.rules").symlink_to(target)
    fmt()
    assert Path("link.rules").is_symlink()
    assert (target.read_bytes(), target.stat().st_mode & 0o777) == (TIDY.encode(), 0o640)


def test_a_read_only_file_is_left_alone(monkeypatch):
    path = write("a.rules", MESSY)
    monkeypatch.setattr(os, "access", lambda *_: False)  # root may write anything
    done = fmt()
    assert done.exit_code == 1 and "read-only" in done.stderr
    assert path.read_bytes() == MESSY.encode()


def test_a_failed_write_loses_nothing(monkeypatch):
    path = write("a.rules", MESSY)

    def disk_full(self, data):
        self.write_text("state")
        raise OSError(28, "No space left on device")

    monkeypatch.setattr(Path, "write_bytes", disk_full)
    done = fmt()
    assert done.exit_code == 1 and "No space left" in done.stderr
    assert (os.listdir(), path.read_bytes()) == (["a.rules"], MESSY.encode())
