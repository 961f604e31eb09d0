"""The playground in Chromium, served on loopback: how soon it shows a frame, and its size."""

import gzip
import tempfile
import threading
from collections.abc import Callable, Iterator
from contextlib import contextmanager, suppress
from functools import partial
from http.server import SimpleHTTPRequestHandler, ThreadingHTTPServer
from itertools import count
from pathlib import Path

from playwright.sync_api import Browser, Page, sync_playwright

from benchmarks.harness import HERE, Result, cost, in_turns, require
from benchmarks.startup import import_numba
from rulec.base.files import bundled_rulesets, locate
from rulec.tools.playground.site import build_playground

# The player makes its palette anew for new rules, and draws them in the next frame.
_TIME_THE_EDIT = """() => {
    const { document: world, requestAnimationFrame: atFrame } = frames[0];
    let began;
    const begin = () => { began = performance.now(); };
    addEventListener("beforeinput", begin, { once: true, capture: true });
    window.taken = new Promise((resolve) => {
        const drawn = () => atFrame(() => resolve((performance.now() - began) / 1000));
        new MutationObserver(drawn).observe(world.getElementById("shelves"), { childList: true });
    });
}"""
_NOTE_THE_FIRST_FRAME = """new MutationObserver(() => {
    if (document.getElementById("generation")?.textContent) top.first ??= top.performance.now();
}).observe(document, { childList: true, subtree: true })"""


def edited_sand(text: str, number: int) -> str:
    return text.replace("<= count(water, right)", f"<= count(water, right) - {number}")


def with_material(text: str, number: int) -> str:
    return text + "".join(f"state clay{n} #a0522d {{ like sand }}\n" for n in range(number))


class _Files(SimpleHTTPRequestHandler):
    def handle(self) -> None:
        with suppress(ConnectionError):  # a tab may close in the middle of a download
            super().handle()

    def log_message(self, *_: object) -> None:
        pass


@contextmanager
def served(folder: Path) -> Iterator[str]:
    with ThreadingHTTPServer(("127.0.0.1", 0), partial(_Files, directory=folder)) as server:
        threading.Thread(target=server.serve_forever).start()
        try:
            yield f"http://127.0.0.1:{server.server_port}/"
        finally:
            server.shutdown()


def first_frame(browser: Browser, address: str, fetched: set[str]) -> float:
    """With nothing cached. `fetched` gains every file that was asked for before that frame."""
    page = browser.new_page()
    page.add_init_script(_NOTE_THE_FIRST_FRAME)
    page.goto(address)
    taken = page.wait_for_function("() => window.first").json_value()
    asked = """[top, frames[0]].flatMap(({ performance: it }) => it.getEntriesByType("resource")
        .filter((each) => it.timeOrigin + each.startTime < performance.timeOrigin + first)
        .map((each) => each.name))"""
    fetched |= {"index.html", *(name.removeprefix(address) for name in page.evaluate(asked))}
    page.close()
    return taken / 1000


def editing(page: Page, name: str, change: Callable[[str, int], str]) -> Callable[[], float]:
    """Each call makes an edit that is new, to a world that is running."""
    text, numbers = locate(name).read_text("utf-8"), count(1)

    def edit() -> float:
        page.locator("#status.good").wait_for(timeout=120_000)
        page.locator("#pane-problems[aria-busy=false]").wait_for(timeout=120_000)
        page.get_by_role("textbox", name="Rules").press("Control+a")
        page.evaluate(_TIME_THE_EDIT)
        page.keyboard.insert_text(change(text, next(numbers)))
        return page.evaluate("taken")

    return edit


def megabytes(work: str, files: list[Path], most: float) -> Result:
    size = sum(len(gzip.compress(file.read_bytes(), 6)) for file in files if file.is_file())
    return Result(work, f"{size:,} bytes", "a fixed limit", size / 1e6, most, " MB", at_most=True)


def measure() -> Iterator[Result]:
    chromium, _ = require("chromium", "Debian's chromium"), require("npm", "Node.js")
    with tempfile.TemporaryDirectory() as name, sync_playwright() as playwright:
        site, numba = Path(name, "site"), partial(import_numba, Path(name))
        tutorial = (HERE.parent / "docs/tutorial.md").read_text("utf-8")
        build_playground(site, tutorial, HERE.parent / "build", bundled_rulesets())
        browser, fetched = playwright.chromium.launch(executable_path=chromium), set()
        with served(site) as address:
            ours, theirs = in_turns(partial(first_frame, browser, address, fetched), numba)
            yield cost("Playground: from opening to a frame", ours, "`import numba`", theirs, 2)
            for ruleset, change, work, most in (
                ("sand", edited_sand, "an edit of `sand`", 1),
                ("sandbox", with_material, "a new material in `sandbox`", 4),
            ):
                page = browser.new_page(service_workers="block")
                page.goto(f"{address}#example={ruleset}")
                ours, theirs = in_turns(editing(page, ruleset, change), numba)
                page.close()
                work = f"Playground: from {work} to a frame"
                yield cost(work, ours, "`import numba`", theirs, most)
        yield megabytes("Playground: all of it, compressed", [*site.rglob("*")], 15)
        yield megabytes("Playground: before the first frame", [site / f for f in fetched], 0.6)
