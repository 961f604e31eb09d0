import shutil
import subprocess
import sys
import threading
from functools import partial
from http.server import SimpleHTTPRequestHandler, ThreadingHTTPServer

import pytest
from playwright.sync_api import sync_playwright

from tests.commands import ROOT
from tests.page.conftest import QUIET
from tests.playground.author import Author


class _Files(SimpleHTTPRequestHandler):
    def do_GET(self):
        if self.server.is_up:
            super().do_GET()

    def log_message(self, *_):
        pass


@pytest.fixture(scope="module")
def server(tmp_path_factory):
    """Serves the site two folders down, with no special headers."""
    folder = tmp_path_factory.mktemp("host")
    command = [sys.executable, ROOT / "docs/make_site.py", folder / "a class/site", "life"]
    subprocess.run(command, check=True)
    with ThreadingHTTPServer(("127.0.0.1", 0), partial(_Files, directory=folder)) as server:
        server.is_up, server.site = True, f"http://127.0.0.1:{server.server_port}/a%20class/site/"
        threading.Thread(target=server.serve_forever).start()
        yield server
        server.shutdown()


@pytest.fixture(scope="module")
def context(server):
    """One browser for all the tests. Its worlds start paused, as for those who want less motion."""
    with sync_playwright() as playwright:
        browser = playwright.chromium.launch(executable_path=shutil.which("chromium"), args=QUIET)
        context = browser.new_context(reduced_motion="reduce")
        context.faults = faults = []
        context.on("weberror", lambda thrown: faults.append(thrown.error))
        own = server.site, "file:", "blob:"
        context.on("request", lambda asked: asked.url.startswith(own) or faults.append(asked.url))
        yield context


@pytest.fixture(scope="module")
def _tab(context, server):
    """Loading the compiler is slow, so the tests share a tab."""
    author = Author(context.new_page())
    author.page.goto(f"{server.site}playground/")
    author.sees("status", "running")
    return author


@pytest.fixture
def author(context, _tab):
    _tab.page.set_viewport_size({"width": 1300, "height": 900})
    _tab.go("blank=again")  # so that any address is a new one
    context.faults.clear()
    yield _tab
    assert not context.faults


@pytest.fixture
def new_tab(context, author):
    def open_tab(address):
        (page := context.new_page()).goto(address)
        return Author(page)

    yield open_tab
    for page in context.pages:
        if page is not author.page:
            page.close()
