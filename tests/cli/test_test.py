import shlex
import signal
import time
from contextlib import ExitStack
from pathlib import Path
from xml.etree import ElementTree

import pytest
from click.testing import CliRunner

from rulec.backends.numba import cache
from rulec.tools.cli.commands.test import command
from rulec.tools.cli.time_limit import OutOfTime, time_limit
from tests.commands import rulec

FALL = """\
edges wall
state air '.' black
state sand 's' yellow
rule fall { [sand] -> move (0, 1) }
"""
PASSES = 'test "it falls" { given "s" "." after 1 "." "s" }\n'
FAILS = 'test "it floats" { given "s." ".."\nafter 1 "s*" ".." }\n'
RARE = """\
state air '.' black
state sand 's' yellow
rule r { [air] -> 3%: sand }
test "it's calm" { given "." after 1 "." }
"""


@pytest.fixture(autouse=True)
def scratch(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)


def run(source, *arguments):
    Path("a.rules").write_text(source, encoding="utf-8")
    return CliRunner().invoke(command, arguments, catch_exceptions=False)


def test_a_failure_shows_both_grids_and_how_to_repeat_it():
    done = run(FALL + PASSES + FAILS, "a.rules")
    assert done.exit_code == 1
    assert (
        done.output
        == """\
FAILED a.rules:7: "it floats"
  after 1 generation with seed 0, 2 cells differ: (0, 0) is air, not sand

    expected   actual     differences
    s*         ..         X-
    ..         s.         X-

    . air   s sand

  to repeat it: rulec test a.rules -k 'it floats' -s 0

a.rules: 1 passed, 1 failed
"""
    )


def test_more_seeds_find_a_rare_failure_and_the_advice_repeats_it():
    failed = run(RARE, "--seeds", "500")
    again = shlex.split(failed.output.partition("to repeat it: rulec test")[2].split("\n")[0])
    seed = int(again[-1])
    assert failed.exit_code == 1 and seed > 0
    assert run(RARE, *again).output == failed.output
    assert run(RARE, "--seeds", str(seed)).exit_code == 0


RIVALS = "rule r {{ [sand] if x == 0 -> {0} (1, 0) }}\nrule q {{ [sand] -> {0} (-1, 0) }}"


@pytest.mark.parametrize(
    ("rules", "start", "end"),
    [
        ("rule r { [sand] -> stay }\ninit s { fill 50% sand }", "size 1x1 given s", "?"),
        ("rule r mirror { [sand] -> move (1, 0) }", 'given "s.."', "*?*"),
        (RIVALS.format("move"), 'given "s.s"', "?**"),
        (RIVALS.format("swap"), 'given "s.s"', "?**"),
    ],
    ids=["fill", "image", "admission", "rank"],
)
def test_every_seed_is_tried_whatever_the_draw_is_for(rules, start, end):
    states = "state air '.' black\nstate sand 's' yellow\n"
    for glyph in ".s":
        test = f'test "t" {{ {start} after 1 "{end.replace("?", glyph)}" }}'
        assert "FAILED" in run(f"{states}{rules}\n{test}").output


@pytest.mark.parametrize(
    ("test", "said"),
    [
        ('given "s" after 0 total(sand) + total(*) == 9', "total(sand) is 1 and total(*) is 1"),
        ('given "s." after 0 ".s" or ".."', "1 cell differs from the closest of 2 alternatives"),
        (f'given "{"." * 99}s" after 0 "{"." * 100}"', "only x in 70..99 and y in 0..0 are shown"),
    ],
)
def test_other_failures(test, said):
    done = run(f'{FALL}test "t" {{ {test} }}')
    assert done.exit_code == 1 and said in done.output


def test_a_world_too_large_for_its_engine():
    test = 'test "t" { size 60000 x 60000 given i after 0 total(sand) == 0 }'
    done = run(f"{FALL}init i {{ fill sand }}\n{test}", "--engine", "reference")
    assert done.exit_code == 1 and "1 could not run" in done.output


def test_a_state_without_a_glyph_gets_a_spare_one():
    source = "state air 'a' black\nstate ash gray\nrule r { [air] -> ash }\n"
    assert "a air   A ash" in run(source + 'test "t" { given "a" after 1 "a" }').output


def test_k_picks_tests_by_name():
    assert run(FALL + PASSES + FAILS, "-k", "FALLS").output == "a.rules: 1 passed\n"
    done = rulec("test", "-k", "sinks")
    assert (done.returncode, done.stderr) == (1, "error: no test has `sinks` in its name\n")


def test_one_bad_file_does_not_stop_the_others():
    Path("broken.rules").write_text("state air black\nrule r { [sadn] -> air }")
    done = run(FALL + PASSES, "broken.rules", "absent.rules", "a.rules", "life")
    assert done.exit_code == 1
    for said in (
        "broken.rules:2",
        "absent.rules: no such file",
        "a.rules: 1 passed",
        "2 could not",
    ):
        assert said in done.output


def test_junit_holds_every_result_and_users_text_stays_text():
    Path("b.rules").write_text("state")
    odd = FAILS.replace("it floats", "<a & b> ]]> \u202e")
    done = run(FALL + PASSES + odd, "--junit", "out.xml")
    root = ElementTree.parse("out.xml").getroot()
    assert [root.get(key) for key in ("tests", "failures", "errors")] == ["3", "1", "1"]
    passed, failed, broken = root.iter("testcase")
    assert (passed.get("name"), passed.get("file"), len(passed)) == ("it falls", "a.rules", 0)
    assert failed.get("name") == "<a & b> ]]> \\u202e" and "\u202e" not in done.output
    assert failed.find("failure").get("message").startswith("after 1 generation with seed 0")
    assert "b.rules:1" in broken.find("error").text


def test_coverage_names_what_never_fired():
    source = """\
state air '.' black
state sand 's' yellow
state stone '#' gray
rule blocked { [sand] -> move (1, 0) }
rule idle { [stone] -> stay
                    -> 0: air }
rule unused { [air] -> sand }
test "t" { given "s#" after 1 "s#" }
"""
    done = run(source, "--coverage")
    assert done.exit_code == 0
    assert done.output.splitlines()[1:] == [
        "a.rules: 2 of 3 rules matched, 1 of 4 changes fired",
        "a.rules:4: `-> move (1, 0)` of rule `blocked` was always refused",
        "a.rules:6: `-> 0: air` of rule `idle` was never drawn",
        "a.rules:7: rule `unused` never matched",
    ]


@pytest.mark.parametrize(
    "arguments",
    ["--seeds 0", "-s -1", "-s 1 --seeds 2", "--coverage --engine bytes", "--junit a.rules"],
)
def test_wrong_usage(arguments):
    assert run(FALL + PASSES, *arguments.split()).exit_code == 2
    assert Path("a.rules").read_text() == FALL + PASSES


ENDLESS = """\
state off '.' black
state on 'o' white
rule light { [off] -> 50%: on }
rule dim { [on] -> 50%: off }
test "one long step" { given "o" after 2000000000 total(on) < 2 }
test "many short steps" { given "o" within 2000000000 total(on) == 2 }
"""
GROWING = """\
edges infinite
state off '.' black
state on 'o' white
rule born { [off] if count(on) == 2 -> on }
rule dies { [on] -> off }
test "it fills the plane" { given "oo.o" "o.oo" after 2000000000 total(on) > 0 }
"""


@pytest.mark.parametrize(
    ("source", "flags"),
    [
        (ENDLESS, []),
        (ENDLESS, ["--coverage"]),
        (ENDLESS, ["--engine", "bytes"]),
        (GROWING, ["--engine", "hashlife"]),
        (GROWING, ["--engine", "auto"]),
    ],
    ids=["default", "reference", "bytes", "hashlife", "auto"],
)
def test_an_endless_test_is_stopped_and_the_others_are_reported(source, flags):
    Path("a.rules").write_text(source + 'test "later" { given "o" after 0 "o" }')
    Path("b.rules").write_text(source.partition("test")[0] + 'test "other" { after 0 1 > 0 }')
    done = rulec("test", "--timeout", 2, "--junit", "out.xml", "--seeds", 2, *flags)
    endless = source.count("test ")
    assert done.returncode == 1 and done.stdout.count("TIMEOUT a.rules:") == endless
    assert done.stdout.endswith(f"in all: 2 passed, {endless} timed out\n")
    report = ElementTree.parse("out.xml").getroot()
    assert (report.get("tests"), report.get("errors")) == (str(endless + 2), str(endless))
    assert [error.get("type") for error in report.iter("error")] == ["timeout"] * endless


def test_a_limit_is_a_number_of_seconds_and_0_is_none():
    assert run(FALL + PASSES, "--timeout", "0").exit_code == 0
    for wrong in ("-1", "nan", "1m"):
        assert "expected a number of seconds" in run(FALL, "--timeout", wrong).output


def test_compiling_takes_none_of_the_time_allowed():
    compiled = False
    with pytest.raises(OutOfTime), time_limit(0.5):
        with ExitStack() as stack:
            for announce in cache.on_compile:
                stack.enter_context(announce("a pass"))
            time.sleep(1)
        compiled = True
        while True:
            pass
    assert compiled


def test_ctrl_c_is_not_taken_for_the_end_of_the_time():
    with pytest.raises(KeyboardInterrupt) as caught, time_limit(60):
        signal.raise_signal(signal.SIGINT)
    assert caught.type is KeyboardInterrupt


def test_the_limit_holds_in_a_job_that_ignores_ctrl_c():
    Path("a.rules").write_text(ENDLESS)
    deaf = {"preexec_fn": lambda: signal.signal(signal.SIGINT, signal.SIG_IGN)}
    assert "2 timed out" in rulec("test", "--timeout", 0.1, **deaf).stdout
