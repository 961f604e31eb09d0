"""On Windows, a pipe or a file has an encoding that lacks most characters."""

import os

import pytest

from tests.commands import rulec

RULES = """\
size 2 x 2
state   air '.' black
state 砂  '█' gold
state mur 'é' gray
state 余  '余' red
rule 落下 { [砂]; air -> move (0, 1) }
rule idle { [余] -> mur }
init { fill 砂 if y == 0 }
test "浮く" { given "█é" ".é" after 1 "█é" ".é" }
"""


def narrow(line, folder):
    (folder / "砂.rules").write_text(RULES, "utf-8")
    env = os.environ | {"PYTHONIOENCODING": "cp1252"}
    return rulec(*line.split(), cwd=folder, env=env, encoding="cp1252", errors="replace")


@pytest.mark.parametrize(
    ("line", "status", "shown"),
    [
        ("test 砂.rules --coverage", 1, r'"\u6d6e\u304f"'),
        ("explain 砂.rules --at 0,0", 0, r"rule \u843d\u4e0b"),
        ("compile 砂.rules", 0, r"# \u7802.rules"),
        ("fmt --check 砂.rules", 1, r"would format \u7802.rules"),
        ("new 新.rules", 0, r"wrote \u65b0.rules"),
        ("bench 砂.rules --engine reference", 0, "reference"),
        ("run 砂.rules -m 1 --format csv --engine reference", 0, "1,2,2,0,0"),
    ],
)
def test_what_the_encoding_lacks_is_spelt_out(line, status, shown, tmp_path):
    done = narrow(line, tmp_path)
    assert done.returncode == status and shown in done.stdout


def test_a_picture_borrows_a_symbol_and_stays_in_line(tmp_path):
    picture = "    aé         .é         X-\n    .é         aé         X-\n"
    assert picture in narrow("test 砂.rules", tmp_path).stdout
