import pickle

import pytest

from rulec.front.diagnostics.text import RulesError
from rulec.front.pipeline import compile_source


def failure(source, path="w.rules"):
    with pytest.raises(RulesError) as caught:
        compile_source(source, path)
    return caught.value


def test_the_error_survives_pickling():
    error = failure("state air blak")
    copy = pickle.loads(pickle.dumps(error))
    assert copy.diagnostics == error.diagnostics
    assert str(copy) == str(error) == error.render(colour=False)
    assert copy.diagnostics[0].message == "`blak` is not a colour; did you mean `black`?"


def test_carets_line_up_under_tabs_and_wide_characters():
    lines = str(failure("state\t水 '💧' blak")).split("\n")
    assert lines[1:3] == ["   1 | state    水 '💧' blak", "     |                  ^^^^"]


def test_a_long_line_is_cut_down_to_the_mistake():
    _, source, carets, _ = str(failure("state air " + "red " * 200 + "blak " + "red " * 50)).split(
        "\n"
    )
    assert len(source) < 140
    assert source[carets.index("^") :].startswith("blak")


def test_nothing_from_the_file_can_command_a_terminal():
    error = failure("state air \x1b[2J // \x1b]0;title\x07", path="a\x1b[1m\nb.rules")
    assert "\x1b" not in str(error)
    assert "\x07" not in str(error)
    assert str(error).startswith("a\\x1b[1m\\nb.rules:1:11")
    assert "\x1b[1;31merror" in error.render(colour=True)
