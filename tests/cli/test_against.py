"""`rulec test --against`, on what students hand in."""

import multiprocessing
import os
from contextlib import closing
from pathlib import Path
from xml.etree import ElementTree

import pytest
from click.testing import CliRunner

from rulec.base.errors import RulecError
from rulec.base.files import bundled_rulesets
from rulec.front.against import Spec
from rulec.front.pipeline import parse_source
from rulec.session.testing.running import run_test
from rulec.tools.cli.commands.test import command
from rulec.tools.marking.worker import Worker

SPEC = """\
use shapes
edges wall
size 5 x 5
class loose
state air '.' black
state sand 's' yellow { in loose }
state rock '#' gray
measure fallen = total(if at(0, 0) is loose and y == height - 1 then 1 else 0)
rule fall { [sand]; air -> move (0, 1) }
init { fill sand if circle(2, 1, 1) }
test "falls" { given "s" "." after 2 "." "s" }
test "rests on rock" { given "s" "#" "." after 1 "s" "#" "." }
test "lands" { after 9 fallen == 3 }
"""
STATES = "state air '_' black\nstate rock 's' gray\nstate sand '#' gold\n"
FALL = "rule down { [sand]; air -> move (0, 1) }\n"
GOOD = STATES + FALL
HANDINS = {
    "ada.rules": (GOOD, "..."),
    "no glyphs.RULES": ("state air black\nstate rock red\nstate sand red\n" + FALL, "..."),
    "notepad.rules.txt": (GOOD.replace("\n", "\r\n").encode("utf-16"), "..."),
    "latin.rules": (f"// Zoë\n{GOOD}".encode("latin-1"), "EEE"),
    "own-tests.rules": (GOOD + 'test "falls" { given "?" after 1 "_" }\ninit { fill rock }', "..."),
    "no-rock.rules": ("state air black\nstate sand red\n" + FALL, ".E."),
    "cheat.rules": (STATES + "measure fallen = 3\nclass loose = *", "F.F"),
    "copies.rules": ('use "../spec.rules"', "EEE"),
    "vast.rules": ("size 60000 x 60000\nedges wrap\n" + GOOD, "..."),
    "long.rules": (GOOD + "//" + "x" * 2**22, "EEE"),
    "typo.rules": (GOOD + "rule {", "EEE"),
    "empty.rules": ("", "EEE"),
    "<b>&\x1b[2J.rules": (GOOD, "..."),
    "bo/week 1/main.rules": ('use "parts/states.rules"\n' + FALL, "..."),
    "bo/week 1/parts/states.rules": (STATES, None),
    "bo/._main.rules": (b"\0\5", None),
    "__MACOSX/ada.rules": (b"\0\5", None),
    "cy.zip": (b"PK", "EEE"),
}


@pytest.fixture(autouse=True)
def scratch(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    Path("spec.rules").write_text(SPEC)


def hand_in(name, content):
    path = Path("in", name)
    path.parent.mkdir(parents=True, exist_ok=True)
    path.write_bytes(content if isinstance(content, bytes) else content.encode())


def mark(*arguments):
    arguments = ["--against", "spec.rules", *arguments]
    return CliRunner().invoke(command, arguments, catch_exceptions=False)


def test_every_hand_in_gets_its_row_and_its_suite():
    for name, (content, _) in HANDINS.items():
        hand_in(name, content)
    hand_in("di/essay.docx", b"PK")
    os.mkfifo("in/pipe.rules")
    os.symlink("gone", "in/link.rules")
    expected = {name: letters for name, (_, letters) in HANDINS.items() if letters}
    expected |= dict.fromkeys(("di", "pipe.rules", "link.rules"), "EEE")
    expected = {f"in/{name}".replace("\x1b", "\\x1b"): each for name, each in expected.items()}
    done = mark("in", "--junit", "marks.xml")
    *lines, last = done.output.splitlines()
    rows = [[part.strip() for part in line.split("  ") if part] for line in lines]
    assert {row[0]: row[2] for row in rows} == expected
    assert (done.exit_code, last) == (1, "7 of 18 hand-ins passed every test")
    causes = {row[0]: row[-1] for row in rows}
    assert causes["in/no-rock.rules"] == "line 12 of spec.rules: no state is named `rock`"
    assert "from the spec itself" in causes["in/copies.rules"]
    suites = ElementTree.parse("marks.xml").getroot()
    passes = {suite.get("name"): [not len(case) for case in suite] for suite in suites}
    assert passes == {name: [c == "." for c in letters] for name, letters in expected.items()}


def test_an_endless_test_stops_neither_the_next_test_nor_the_next_hand_in():
    endless = 'test "waits" { given "s" "." within 100000000 "." "s" }\n'
    Path("spec.rules").write_text(SPEC.replace('test "falls"', endless + 'test "falls"'))
    hand_in("a.rules", STATES)
    hand_in("b.rules", GOOD)
    rows = mark("in", "--timeout", "2", "-s", "0", "--engine", "reference").output.splitlines()
    assert [row.split()[2] for row in rows[:2]] == ["TF.F", "...."]


def test_a_process_that_dies_is_replaced():
    hand_in("a.rules", GOOD)
    path, before = Path("in/a.rules"), set(multiprocessing.active_children())
    with closing(Worker(SPEC.encode(), "spec.rules", [0], None, 60)) as worker:
        assert worker.verdict(path, None).status == "passed"
        (process,) = set(multiprocessing.active_children()) - before
        process.kill()
        assert "crashed" in worker.verdict(path, 0).message
        assert worker.verdict(path, 1).status == "passed"


def test_a_process_that_cannot_start_costs_nobody_their_marks():
    worker = Worker(b"a spec that it cannot read", "spec.rules", [0], None, 60)
    with closing(worker), pytest.raises(RulecError, match="could not start"):
        worker.verdict(Path("spec.rules"), None)


@pytest.mark.parametrize(("ours", "theirs", "cells"), [("hex", "square", 6), ("square", "hex", 8)])
def test_the_grid_is_the_specs(ours, theirs, cells):
    test = f'test "t" {{ given "." after 0 total(count(air)) == {cells} }}'
    spec = Spec(f"grid {ours}\nstate air '.' black\n{test}".encode(), "spec.rules")
    program = spec.put_to(parse_source(f"grid {theirs}\nstate air black", "a.rules"), 0)
    assert run_test(program, program.tests[0], seeds=[0]) is None


def test_a_single_hand_in_gets_the_whole_report():
    hand_in("a.rules", STATES)
    assert "expected   actual     differences" in mark("in/a.rules", "-k", "falls").output


@pytest.mark.parametrize("name", ["life", "wireworld", "wildfire", "highway", "sandpile"])
def test_a_ruleset_passes_against_itself(name):
    path = bundled_rulesets()[name]
    spec, files = Spec(path.read_bytes(), "spec.rules"), parse_source(path.read_bytes(), str(path))
    for number in range(len(spec.program.tests)):
        program = spec.put_to(files, number)
        assert run_test(program, program.tests[0], seeds=[0]) is None


def test_a_layer_may_have_the_name_of_a_function_but_a_hand_in_cannot_replace_one():
    common = "state air '.' black\nlayer log in 0..9 = 2\n"
    spec = Spec(f'{common}test "t" {{ given "." after 1 floor(log) == 2 }}'.encode(), "spec.rules")
    program = spec.put_to(parse_source(common + "let floor(n) = 0", "a.rules"), 0)
    assert run_test(program, program.tests[0]) is None
