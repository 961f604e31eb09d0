import os
from pathlib import Path

import pytest

from rulec.base.files import read_used
from rulec.base.span import Source
from rulec.front.diagnostics.report import Report
from rulec.front.diagnostics.text import render
from rulec.front.grammar import tables
from rulec.front.syntax import limits
from rulec.front.syntax.loading import load


@pytest.fixture(autouse=True)
def folder(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    Path("lib").mkdir()


def loaded(text, read=read_used, **others):
    for name, content in {"main": text, **others}.items():
        Path(name.replace("_", "/") + ".rules").write_text(content)
    report = Report()
    return load(Source("main.rules", text), tables(), read, report), report.diagnostics


def test_a_file_stands_once_where_it_is_first_used():
    os.symlink("lib/b.rules", "link.rules")
    files, errors = loaded(
        'param one = 1\nuse "lib/a.rules"\nuse "lib/./b.rules"\nuse "link.rules"\nstate m red',
        lib_a='use "b.rules"\nstate a red',
        lib_b="state b red",
    )
    assert not errors
    assert [node.name.text for node in files.statements] == ["one", "b", "a", "m"]
    b, a, main = (file.source for file in files.parsed)
    assert [b.path, a.path, main.path] == ["lib/b.rules", "lib/a.rules", "main.rules"]
    assert files.uses == {main: {a, b}, a: {b}, b: set()}


def test_a_library_is_bundled():
    files, _ = loaded("use shapes")
    assert [node.name.text for node in files.statements] == ["box", "circle", "line"]


def test_all_reading_goes_through_the_reader():
    files, errors = loaded('use "a.rules"', lambda user, name, most: (name, b"state far red"))
    assert (files.statements[0].name.text, errors) == ("far", [])


def test_a_used_file_may_be_saved_in_any_way():
    Path("a.rules").write_text("state été red\r\n", "utf-16")
    assert loaded('use "a.rules"')[0].statements[0].name.text == "été"


def test_a_mistake_is_shown_in_its_own_file():
    _, errors = loaded('use "a.rules"', a="\nstate a red,")
    assert render(errors, colour=False).startswith("a.rules:2:12")
    assert "   2 | state a red," in render(errors, colour=False)


@pytest.mark.parametrize(
    ("text", "used", "said"),
    [
        ('use "a.rules"', '\nuse "main.rules"', "a.rules:2:5: error[bad-use]: this makes a circle"),
        ('use "main.rules"', "", "main.rules:1:5: error[bad-use]: this makes a circle"),
        ('use "a.rules"', 'use "mian.rules"', "a.rules:1:5: error[unreadable-file]: there is no"),
        ('use "mian.rules"', "", "did you mean `main.rules`?"),
        ('use "pipe.rules"', "", "`pipe.rules` is not a regular file"),
        ('use "folder.rules"', "", "`folder.rules` is not a regular file"),
        (f'use "{"long" * 2000}.rules"', "", "there is no file"),
        ("use a", "", 'write `use "a.rules"`'),
        ('state s red\nuse "a.rules"', "", "main.rules:2:1: error[bad-use]: `use` comes before"),
        ('use "a.rules"\nuse "a.rules"', "\0", "a.rules:1:1: error[encoding]"),
    ],
    ids=range(10),
)
def test_a_use_that_cannot_be_followed_is_one_error(text, used, said):
    os.mkfifo("pipe.rules")
    os.mkdir("folder.rules")
    files, (error,) = loaded(text, a=used)
    assert said in str(error)
    assert not files.complete


def test_the_limit_on_size_counts_all_files():
    text = 'use "a.rules"\nuse "b.rules"\nuse "a.rules"'
    half = "//".ljust(limits.SOURCE_BYTES // 2)
    assert not loaded(text, a=half, b=half[: -len(text)])[1]
    (error,) = loaded(text, a=half, b=half[: 1 - len(text)])[1]
    assert (error.file, error.line, error.code) == ("main.rules", 2, "limit")


def test_an_endless_chain_of_files_ends_at_the_limit():
    _, (error,) = loaded('use "a.rules"', lambda user, name, most: (f"x{user}", b'use "a.rules"'))
    assert f"the limit of {limits.FILES}" in error.message
