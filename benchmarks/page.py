"""The page that `rulec build` makes of the sandbox: how long that takes, its size and speed."""

import tempfile
from functools import partial
from pathlib import Path

from playwright.sync_api import sync_playwright

from benchmarks.harness import Result, cost, in_turns, require, span
from benchmarks.startup import RULEC, import_numba, timed

# The seconds for a frame, over 600 generations from when the volcano has set things alight.
_TIME_THE_FRAMES = """async () => {
    const label = document.getElementById("generation");
    const shown = () => Number(label.textContent.replace(/\\D/g, ""));
    const reach = async (generation) => {
        while (shown() < generation) await new Promise(requestAnimationFrame);
        return [performance.now(), shown()];
    };
    const [began, first] = await reach(200);
    let frames = 0;
    for (; shown() < first + 600; frames++) await reach(shown() + 1);
    return (performance.now() - began) / frames / 1000;
}"""


def frame_rate(page: Path) -> Result:
    """Only frames that show a new generation count. The browser draws 60 a second at most."""
    with sync_playwright() as playwright:
        chromium = require("chromium", "Debian's chromium")
        tab = playwright.chromium.launch(executable_path=chromium).new_page()

        def time_a_frame() -> float:
            tab.goto(page.as_uri())
            return tab.evaluate(_TIME_THE_FRAMES)

        rounds = [round(1 / each) for each in in_turns(time_a_frame)[0]]
    ours = span(rounds, " frames a second")
    work = "`sandbox.html` in Chromium, drawing included"
    return Result(work, ours, "the screen", max(rounds), 60, " fps", rounds=rounds)


def measure() -> list[Result]:
    with tempfile.TemporaryDirectory() as folder:
        cache, page = Path(folder, "cache"), Path(folder, "sandbox.html")
        timed(cache, *RULEC, "check", "life")  # which stores the parser's tables
        build = partial(timed, cache, *RULEC, "build", "sandbox", "-o", page)
        ours, numba = in_turns(build, partial(import_numba, cache))
        size, playing = page.stat().st_size, frame_rate(page)
    work = "`sandbox.html`, its size"
    return [
        cost("Building `sandbox.html`", ours, "`import numba`", numba, 6),
        Result(work, f"{size:,} bytes", "a fixed limit", size / 1e6, 1, " MB", at_most=True),
        playing,
    ]
