"""Every example in the README and the manual works, and every relative link resolves.

A page's examples run in order, in one scratch folder. The words after a fence say how:

rules               a whole file, which has no errors and passes its tests
rules failing       the same, but one of its tests fails
rules error=CODE    gives that diagnostic
rules fragment      is not run
ANY file=NAME       is also written to NAME
rules append=NAME   is added to NAME, and the whole is then checked
python              is executed, in one namespace for the page. A game is closed after one frame
console             each `$ ` line succeeds, unless it ends in `# fails`, and prints what is shown
                    under it, if anything is; `...` skips any lines, and `seed: N` may be left out
sh                  each line succeeds. In a window, S is pressed and it is closed. A run that goes
                    on `--forever` is cut off
sh given=NAME       the same, for a reader who has a `.rules` or `.rle` file of that name
sh unrun            installs something, needs a cluster or takes minutes; so the flags, extras and
                    `make` targets are only checked to exist
"""

import os
import re
import shlex
import subprocess
import sys
import tomllib
from itertools import cycle, takewhile
from pathlib import Path
from textwrap import dedent
from typing import NamedTuple
from urllib.parse import unquote

import pygame
import pytest

from rulec.base.files import bundled_rulesets
from rulec.front.pipeline import analyse
from rulec.session.testing.report import describe
from rulec.session.testing.running import run_test
from tests.building.hosts import MARKS
from tests.commands import ROOT, needs
from tests.sampling import sampled
from tests.worlds import GLIDER_RLE

PAGES = [ROOT / name for name in ("README.md", "CHANGELOG.md", "CONTRIBUTING.md")]
PAGES += sorted((ROOT / "docs").glob("*.md"))
FENCED = re.compile(r"^ *(`{3,})([^`\n]*)\n(.*?)^ *\1 *$", re.MULTILINE | re.DOTALL)
CLOSED_PIPE = 141
SAVE_AND_CLOSE = """
import pygame
from rulec.tools.cli.main import main
save = pygame.Event(pygame.KEYDOWN, key=pygame.K_s, mod=0, unicode="s")
pygame.event.get = lambda: [save, pygame.Event(pygame.QUIT)]
main()
"""
NEEDS = {"build.md": [*MARKS["node"], *MARKS["c"]]}
NEEDS |= {page.name: [needs("make")] for page in PAGES if "\nmake " in page.read_text("utf-8")}

each_page = pytest.mark.parametrize("page", PAGES, ids=lambda page: page.name)


class Example(NamedTuple):
    place: str
    language: str
    options: dict
    text: str


def examples(markdown, name):
    for found in FENCED.finditer(markdown):
        language, *words = found[2].split() or [""]
        line = markdown.count("\n", 0, found.start()) + 1
        options = dict(word.partition("=")[::2] for word in words)
        yield Example(f"{name}:{line}", language, options, dedent(found[3]))


def run_examples(markdown, name):
    namespace = {"__name__": "__main__"}
    # One script writes all of the gallery's commands, and each of them compiles a ruleset.
    for example in sampled(examples(markdown, name), 6 if name == "gallery.md" else 1):
        if "file" in example.options:
            Path(example.options["file"]).write_text(example.text, encoding="utf-8")
        if "fragment" in example.options:
            continue
        if example.language == "rules":
            check_rules(example)
        elif example.language == "python":
            exec(compile(example.text, example.place, "exec"), namespace)
        elif example.language == "console":
            run_console(example)
        elif example.language == "sh":
            run_shell(example)


def check_rules(example):
    place, _, options, text = example
    assert options.keys() <= {"file", "append", "error", "failing"}, f"{place}: unknown option"
    if "append" in options:
        path = Path(options["append"])
        text = f"{path.read_text(encoding='utf-8')}\n{text}"
        path.write_text(text, encoding="utf-8")
    analysis = analyse(text, place)
    said = "\n".join([place, *map(str, analysis.diagnostics)])
    if "error" in options:
        assert options["error"] in [each.code for each in analysis.diagnostics], said
        return
    assert analysis.program, said
    results = [run_test(analysis.program, test) for test in analysis.program.tests]
    failures = [describe(failure) for failure in results if failure]
    assert bool(failures) == ("failing" in options), "\n".join([place, *failures])


def run_console(example):
    before, *sessions = re.split(r"^\$ ", example.text, flags=re.MULTILINE)
    assert sessions and not before.strip(), f"{example.place}: must start with `$ `"
    for session in sessions:
        command, shown = re.split(r"(?<!\\)\n", session, maxsplit=1)
        run_command(example.place, command, shown)


def run_shell(example):
    place, _, options, text = example
    assert options.keys() <= {"given", "unrun"}, f"{place}: unknown option"
    if name := options.get("given"):
        sample = bundled_rulesets()["sand"].read_text("utf-8")
        Path(name).write_text(GLIDER_RLE if name.endswith(".rle") else sample, encoding="utf-8")
    for line in filter(None, text.replace("\\\n", "").splitlines()):
        words = shlex.split(line, comments=True)
        if "unrun" in options:
            check_unrun(place, words)
        elif words[:2] == ["rulec", "play"]:
            run_command(place, shlex.join(["python", "-c", SAVE_AND_CLOSE, *words[1:]]))
        elif "--forever" in words:
            run_command(place, f"{shlex.join(words)} | head -c 1000000 | grep -c '#'")
        else:
            run_command(place, line)


def check_unrun(place, words):
    match words:
        case ["rulec" | "dask", *_]:  # an unknown flag is refused before the help is shown
            run_command(place, shlex.join([*words, "--help"]))
        case ["make", *rest]:
            own = takewhile(lambda word: word != "&&", rest)
            run_command(place, shlex.join(["make", "--dry-run", "-C", str(ROOT), *own]))
        case ["pip", "install", "."]:
            pass
        case ["pip", "install", wanted]:
            project = tomllib.loads((ROOT / "pyproject.toml").read_text("utf-8"))["project"]
            assert wanted in [f".[{extra}]" for extra in project["optional-dependencies"]], place
        case ["cp", "-r", folder, _]:
            assert (ROOT / folder).is_dir(), place
        case _:
            assert words[0] in ("cd", "npm", "npx", "code"), f"{place}: no check for `{words[0]}`"


def run_command(place, command, shown=""):
    path = os.pathsep.join([os.path.dirname(sys.executable), os.environ["PATH"]])
    done = subprocess.run(
        ["bash", "-o", "pipefail", "-c", command],
        stdin=subprocess.DEVNULL,
        stdout=subprocess.PIPE,
        stderr=subprocess.STDOUT,
        encoding="utf-8",
        errors="replace",
        env={**os.environ, "PATH": path, "PYTHONUNBUFFERED": "1", "COLUMNS": "80"},
        timeout=300,
    )
    said = f"{place}: $ {command}\n{done.stdout[:4000]}"
    assert "Traceback" not in done.stdout, said
    assert (done.returncode not in (0, CLOSED_PIPE)) == command.endswith("# fails"), said
    assert not shown.strip() or is_shown(done.stdout, shown), said


def is_shown(printed, shown):
    if not re.search(r"^seed: ", shown, re.MULTILINE):
        printed = re.sub(r"^seed: \d+\n", "", printed, flags=re.MULTILINE)
    wanted = [line.rstrip() for line in shown.strip("\n").split("\n")]
    pattern = "".join(r"(?:.*\n)*?" if line == "..." else re.escape(f"{line}\n") for line in wanted)
    found = "".join(f"{line.rstrip()}\n" for line in printed.strip("\n").split("\n"))
    return re.fullmatch(pattern, found)


def anchors(page):
    """As GitHub makes them from headings."""
    prose = FENCED.sub("", page.read_text(encoding="utf-8"))
    headings = re.findall(r"^#+ +(.*?) *$", prose, re.MULTILINE)
    return {re.sub(r"[^\w -]", "", heading.lower()).replace(" ", "-") for heading in headings}


def broken_links(page):
    prose = re.sub(r"`[^`\n]*`", "", FENCED.sub("", page.read_text(encoding="utf-8")))
    links = re.findall(r"""(?:\]\(|\b(?:src|href)="|^\[[^\]]+\]: +)([^)"\s]+)""", prose, re.M)
    for link in links:
        if not re.match(r"[a-z]+:", link):
            name, _, anchor = unquote(link).partition("#")
            target = page.parent / name if name else page
            if not target.exists() or (
                anchor and target.suffix == ".md" and anchor not in anchors(target)
            ):
                yield link


@pytest.mark.parametrize(
    "page", [pytest.param(page, id=page.name, marks=NEEDS.get(page.name, ())) for page in PAGES]
)
def test_examples(page, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    turns = cycle([[], [pygame.Event(pygame.QUIT)]])
    monkeypatch.setattr(pygame.event, "get", lambda: next(turns))
    run_examples(page.read_text(encoding="utf-8"), page.name)


@each_page
def test_links(page):
    assert not list(broken_links(page))


@pytest.mark.parametrize("name", ["docs/architecture.md", "CONTRIBUTING.md"])
def test_the_source_files_that_a_page_names_exist(name):
    paths = re.findall(r"`(\w+/[\w/]+\.\w+)`", (ROOT / name).read_text("utf-8"))
    missing = [p for p in paths if not (ROOT / p).exists() and not (ROOT / "rulec" / p).exists()]
    assert paths and not missing


FINE = "state a 'a' red\nstate b 'b' blue\nrule r { [a] -> b }\n"


@pytest.mark.parametrize(
    "example",
    [
        "rules\nstate",
        f'rules\n{FINE}test "t" {{ given "a" after 1 "a" }}',
        f"rules failing\n{FINE}",
        f"rules error=X1\n{FINE}",
        f"rules flie=a.rules\n{FINE}",
        "python\nassert 1 == 2",
        "console\n$ false",
        "console\n$ false | cat",
        "console\n$ true  # fails",
        "console\n$ seq 3\n1\n3",
        "console\n$ seq 3\n1\n...\n2",
        "sh\ntrue\nfalse",
        "sh\nrulec play nothing.rules",
        "sh\nrulec run nothing.rules --forever",
        "sh unrun\nrulec sweep fire --sedes 3",
        "sh unrun\nmake nothing",
        "sh unrun\npip install '.[nothing]'",
    ],
)
def test_a_wrong_example_is_caught(example, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    with pytest.raises(AssertionError):
        run_examples(f"```{example}\n```\n", "page.md")


def test_a_broken_link_is_caught(tmp_path):
    page = tmp_path / "page.md"
    page.write_text(
        "# A `b`, c\n[1](page.md#a-b-c) [2](#d) ![3](gone.png) [4](https://example.org)"
    )
    assert list(broken_links(page)) == ["#d", "gone.png"]
