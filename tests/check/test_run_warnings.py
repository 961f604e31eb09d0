"""A warning that means wrong results shows wherever the file is used."""

import warnings

import pytest

import rulec
from tests import commands

STATES = "size 4 x 4\nstate air '.' black\nstate sand 's' gold\nclass idle = sand\n"
OF_ANY_FILE = {
    "whole-division": "rule r { [sand] if chance(x / width) -> air }",
    "sure-chance": "param p = 30\nrule r { [sand] if chance(p) -> air }",
    "turned-hex": "rule r mirror { [air] if count(sand, hex) > 0 -> sand }",
}
RULES = {
    **OF_ANY_FILE,
    "shadowed-rule": "rule r { [sand] -> 1%: air }\nrule s { [sand] -> move (0, 1) }",
    "never-true": "rule r { [air] if count(sand) > 8 -> sand }",
    "no-effect": "rule r { [sand] -> sand }",
    "blocked-move": "state mud brown\nrule r { [sand]; mud -> move (0, 1) }",
}


def said(load, *arguments):
    with warnings.catch_warnings(record=True) as caught:
        warnings.simplefilter("always")
        load(*arguments).world(engine="reference")
    assert all(each.filename == __file__ for each in caught)
    return [str(each.message).split("warning[")[1].split("]")[0] for each in caught]


@pytest.mark.parametrize("code", RULES)
def test_python_warns_once_and_not_of_what_is_merely_unused(code):
    assert said(rulec.loads, STATES + RULES[code]) == [code]


@pytest.mark.parametrize("code", OF_ANY_FILE)
def test_a_used_file_is_warned_of_unless_it_allows_it(code, tmp_path):
    (tmp_path / "main.rules").write_text('use "part.rules"')
    (tmp_path / "part.rules").write_text(STATES + RULES[code])
    assert said(rulec.load, tmp_path / "main.rules") == [code]
    (tmp_path / "part.rules").write_text(f"{STATES}{RULES[code]} // allow: {code}")
    assert said(rulec.load, tmp_path / "main.rules") == []


def test_the_params_that_are_given_count():
    source = STATES + "param p = 0.3\nparam q = 1\nrule r { [sand] if chance(p) -> air }"
    assert said(rulec.loads, source) == []
    assert said(rulec.loads, source, {"p": 30}) == ["sure-chance"]
    assert said(rulec.loads, source, {"q": 2}) == ["unused-param"]


@pytest.mark.parametrize(
    "command",
    [
        "run -m 1 --engine reference --format none",
        "sweep --generations 1 --engine reference --workers 1 -o table.csv",
        "explain --at 0,0",
        "bench --engine reference --generations 1",
        "compile",
        "export",
        "build -o world.mjs",
        "test",
    ],
)
def test_every_command_says_it_once(command, tmp_path):
    test = '\ntest "rests" { given "s" after 1 "s" }'
    (tmp_path / "w.rules").write_text(STATES + RULES["never-true"] + test)
    name, *flags = command.split()
    done = commands.rulec(name, "w.rules", *flags, cwd=tmp_path)
    assert done.returncode == 0, done.stderr
    assert (done.stdout + done.stderr).count("warning[never-true]") == 1


def test_a_sweep_warns_once_of_what_its_values_bring(tmp_path):
    path = tmp_path / "w.rules"
    path.write_text(STATES + "param p = 0.3\nrule r { [sand] if chance(p) -> air }")
    with pytest.warns(UserWarning, match="sure-chance") as caught:
        rulec.sweep(path, {"p": [10, 20]}, generations=1, engine="reference", workers=1)
    assert len(caught) == 1
    done = commands.rulec(
        "sweep", path, *["-D", "p=10,20", "--generations", "1", "--engine", "reference"]
    )
    assert done.stderr.count("warning[sure-chance]") == 1
