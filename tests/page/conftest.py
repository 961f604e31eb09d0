import shutil
from functools import cache

import pytest
from playwright.sync_api import sync_playwright

from tests.commands import rulec
from tests.page.visitor import DESKTOP, MATERIALS, NAME, RULES, Visitor

QUIET = ["--disable-gpu", "--disable-quic", "--disable-background-networking"]


@pytest.fixture(scope="session")
def built(tmp_path_factory):
    """The page, beside its rules."""
    folder = tmp_path_factory.mktemp("page")
    (folder / "materials.rules").write_text(MATERIALS)
    (folder / f"{NAME}.rules").write_text(RULES, "utf-8")
    done = rulec("build", folder / f"{NAME}.rules", "-s", 7, "-o", folder / "tank.html")
    assert done.returncode == 0, done.stderr
    return folder / "tank.html"


@pytest.fixture(scope="session")
def page_of(tmp_path_factory):
    """Builds the page of a rule file's text, once, beside its `own.rules`."""

    @cache
    def build(text, *flags):
        rules = tmp_path_factory.mktemp("page") / "own.rules"
        rules.write_text(text)
        done = rulec("build", rules, "-s", 7, *flags, "-o", rules.with_suffix(".html"))
        assert done.returncode == 0, done.stderr
        return rules.with_suffix(".html")

    return build


# For a module only: while Playwright lives, no other test could start an event loop.
@pytest.fixture(scope="module")
def browser():
    with sync_playwright() as playwright:
        yield playwright.chromium.launch(executable_path=shutil.which("chromium"), args=QUIET)


@pytest.fixture
def tab(browser):
    """Opens a file from the disk. No page may log an error, or ask for anything but a file."""
    contexts, faults = [], []

    def open_file(path, **device):
        # A page starts paused for those who ask for less motion, so the test decides when it moves.
        options = {**DESKTOP, "reduced_motion": "reduce", "offline": True, **device}
        contexts.append(browser.new_context(**options))
        page = contexts[-1].new_page()
        page.on("pageerror", faults.append)
        page.on("console", lambda line: line.type == "error" and faults.append(line.text))
        page.on("request", lambda asked: asked.url.startswith("file:") or faults.append(asked.url))
        page.goto(path.as_uri())
        return page

    yield open_file
    for context in contexts:
        context.close()
    assert not faults


@pytest.fixture
def visit(tab, built):
    return lambda **device: Visitor(tab(built, **device))
