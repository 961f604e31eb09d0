"""What users do in the playground. It is one module, so that the site is built and loaded once."""

import io
import re
import zipfile
from pathlib import Path

import numpy as np
import pytest
from PIL import Image
from playwright.sync_api import expect

import rulec
from rulec.base.files import bundled_rulesets
from tests.commands import needs
from tests.page.visitor import SAND, STONE, Visitor
from tests.playground.author import PATIENCE, Author, link
from tests.sampling import EVERYTHING

pytestmark = [needs("chromium"), needs("npm")]

STORED = Path(__file__).with_name("stored")
TANK = """\
size 20 x 10
edges wall
param slip = 100%
state air   '.' #101010
state sand  's' #ffcc00
state stone '#' #8080ff
measure low = total(sand) * 2
rule fall { [sand]; air if chance(slip) -> move (0, 1) }
init { fill stone if y == 9 }
"""
FLOOR = {(x, 9) for x in range(20)}


def draw(author, world, *cells):
    """And wait until the drawing is stored."""
    world.stroke(*cells)
    author.page.wait_for_url(re.compile("#work="))


def test_the_gallery_leads_to_a_world_that_runs_before_the_compiler_has_come(context, server):
    page = context.browser.new_page(reduced_motion="reduce")
    page.route("**/worker.js", lambda route: None)  # which is never answered
    page.goto(server.site)
    assert page.locator("img").evaluate("async (it) => (await it.decode(), it.naturalWidth)")
    page.get_by_role("link", name="life").click()
    page.get_by_role("link", name="Edit").click()
    author = Author(page)
    author.sees("status", "Loading the compiler")
    expect(author.editor.locator(".keyword").first).to_be_visible()
    world = author.world
    world.canvas.press("c")
    world.stroke((10, 10), (12, 10))
    world.click("Step")
    pixels = world.pixels()
    alive = np.argwhere((pixels != pixels[0, 0]).any(axis=2)).tolist()
    assert alive == [[9, 11], [10, 11], [11, 11]]
    page.close()


@pytest.mark.parametrize("name", bundled_rulesets() if EVERYTHING else ["sand", "gray-scott"])
def test_the_frames_are_those_of_a_run(author, name):
    text = bundled_rulesets()[name].read_text("utf-8")
    world = author.open(text, main=f"{name}.rules")
    python = rulec.load(name).world(seed=7, engine="reference")

    def frame():
        """Hexagons are drawn to fit the screen, so they are compared through a saved world."""
        if "\ngrid hex" not in text:
            return world.pixels()
        saved = Path(author.download("The world").path())
        return rulec.load(name).world(init=saved, engine="reference").rgb()

    assert np.array_equal(frame(), python.rgb())
    world.click("Step", "Step", "Step")
    python.step(3)
    assert np.array_equal(frame(), python.rgb())
    if EVERYTHING:  # NumPy's default integer has only 32 bits under Pyodide
        author.click("Test")
        author.sees("tally", re.compile(r"^\d+ passed$|no tests"))


def test_the_world_takes_new_rules_and_keeps_its_cells_and_an_error_leaves_the_old(author):
    world = author.open(TANK)
    world.stroke((5, 2))
    # Another state comes before sand, which now rises.
    rising = TANK.replace("state sand ", "state mud red\nstate sand ").replace(
        "[sand]; air if chance(slip) -> move (0, 1)", "air; [sand] if chance(slip) -> move (0, -1)"
    )
    author.write(rising)
    world.control("radio", "mud").wait_for()
    world.click("Step")
    assert world.cells_of(SAND) == {(5, 1)} and world.cells_of(STONE) == FLOOR
    author.write("rule set { [snad] -> stone }", after=True)
    author.sees("status", "The old rules run on")
    expect(author.editor.locator(".cm-lintRange-error")).to_have_text("snad")
    world.click("Step")
    assert world.cells_of(SAND) == {(5, 0)}
    author.click("Write sand")
    author.sees("status", "running")
    world.click("Step")
    assert world.cells_of(STONE) == FLOOR | {(5, 0)}
    world.click("Undo")  # to before the stroke, which was made under other rules
    assert world.cells_of(STONE) == FLOOR
    author.write(rising.replace("y == 9", "y == 0"))  # with no drawing, a new start shows at once
    author.page.wait_for_function("() => frames[0].stage.state().edit")
    assert world.cells_of(STONE) == {(x, 0) for x in range(20)}


def test_undo_brings_back_a_drawing_whose_state_was_deleted_for_a_while(author):
    world = author.open(TANK + "state mud #00ff00")
    world.click("mud")
    world.stroke((5, 2))
    for text, state in ((TANK, "detached"), (TANK + "state mud #00ff00", "visible")):
        author.write(text)
        world.control("radio", "mud").wait_for(state=state)
    world.click("Undo")
    assert world.cells_of("#00ff00") == {(5, 2)}


def test_lines_typed_at_once_far_down_a_file_change_nothing_else(author):
    text = TANK + "// more\n" * 200
    author.open(text)
    author.write("// one\n// two", after=True)
    assert Path(author.download("The rules").path()).read_text() == text + "// one\n// two"


def test_a_reset_is_not_lost_while_long_scenes_are_still_being_compiled(author):
    long = TANK.replace("fill stone if y == 9", "\nfill stone if y == 9" * 20)
    world = author.open(long)
    world.stroke((5, 2))
    world.frame.evaluate("""() => new MutationObserver((_, observer) => {
        observer.disconnect();
        document.getElementById("reset").click();
    }).observe(document.getElementById("shelves"), { childList: true })""")
    author.write("state mud red", after=True)
    world.control("radio", "mud").wait_for()
    author.page.locator("#pane-problems[aria-busy=false]").wait_for()
    world.settle(20)
    assert world.cells_of(SAND) == set() and world.cells_of(STONE) == FLOOR


def test_the_editor_knows_the_language(author):
    world = author.open(TANK)
    author.point_at("slip")
    expect(author.page.locator(".cm-tooltip")).to_contain_text("param slip = 100%")
    author.page.mouse.click(*author.point_at("stone"))
    author.press("F12")
    expect(author.page.locator(".cm-activeLine")).to_contain_text("state stone")
    author.press("F2")
    author.answer("rock")
    author.sees("editor", "fill rock")
    world.control("radio", "rock").wait_for()
    author.editor.get_by_label("Colour").last.fill("#00ff00")
    author.sees("editor", "#00ff00")
    expect(world.frame.locator(".chip i").last).to_have_attribute("style", re.compile("0, 255, 0"))
    assert world.cells_of("#00ff00") == FLOOR
    author.write("conserve    s", after=True)
    author.page.keyboard.type("a")
    author.page.get_by_role("option", name="sand").click()
    author.click("Format")
    expect(author.editor.locator(".cm-line").nth(9)).to_have_text(re.compile("^conserve sand$"))
    author.press("Control+End")
    author.page.keyboard.type("pass p {\n// inside\n}")
    assert author.editor.locator(".cm-line").all_text_contents()[-2:] == ["    // inside", "}"]


def test_tests_explaining_and_the_plot(author):
    tests = 'test "falls" { given "s" "." after 1 "." "s" }\n'
    world = author.open(TANK + tests + 'test "floats" { given "s" "." after 1 "s" "." }')
    author.click("Test")
    author.sees("tally", "1 passed, 1 failed")
    author.sees("results", re.compile(r"floats.*expected +actual.*\n +s +\. +X", re.DOTALL))
    world.click("Plot", "Step")
    world.stroke((5, 2), (6, 2))
    world.settle()
    world.click("Step")
    world.settle()
    rows = Path(world.download("Download CSV").path()).read_text().splitlines()
    assert rows[0] == "generation,low,air,sand,stone"
    assert rows[-2:] == ["1,4,178,2,20", "2,4,178,2,20"]
    world.click("Why")
    world.stroke((5, 3))
    author.sees("explanation", re.compile(r"\(5, 3\) is sand in generation 2.*fall.*MATCH", re.S))


def test_files_are_added_and_a_library_is_read_and_copied(author):
    author.open("use shapes\n" + TANK)
    author.click("Add a file")
    author.answer("more")
    author.sees("files", "more.rules")
    author.write("state mud red")
    author.click("own.rules")
    author.write('use shapes\nuse "more.rules"\n' + TANK)
    author.world.control("radio", "air").wait_for()  # since mud is now the empty state
    author.click("Open", "shapes.rules")
    author.write("nothing, since it cannot be changed")
    author.click("Copy it to change it")
    author.write("let broken = nowhere\n", after=True)
    author.sees("problems", re.compile(r"shapes.rules:\d+.*nowhere"))
    zipped = Path(author.download("The rules").path())
    with zipfile.ZipFile(zipped) as files:
        assert files.namelist() == ["own.rules", "more.rules", "shapes.rules"]
        assert files.read("own.rules").startswith(b'use "shapes.rules"\n')
        assert b"nothing, since" not in files.read("shapes.rules")
    author.leaving(lambda: author.drop("own.zip", zipped.read_bytes()))
    expect(author.page.locator("#files .runs")).to_have_text("own.rules")
    author.sees("files", "more.rulesshapes.rules")
    with zipfile.ZipFile(folder := io.BytesIO(), "w") as files:
        files.writestr("my work/parts/tank.rules", TANK)
        files.writestr("my work/top.rules", 'use "parts/tank.rules"')
    author.leaving(lambda: author.drop("my work.zip", folder.getvalue()))
    expect(author.page.locator("#files")).to_have_text("parts/tank.rulestop.rules")
    expect(author.page.locator("#files .runs")).to_have_text("top.rules")


def test_the_tutorial_leads_to_rules_that_pass_their_tests(author):
    author.leaving(lambda: author.click("Tutorial"))
    author.sees("step-title", "1 of")
    author.sees("status", "running")
    for step in (2, 3):
        for button in author.page.locator("#step button").all():
            button.click()
        author.click("Next")
        author.sees("step-title", f"{step} of")
    author.click("Test")
    author.sees("tally", re.compile(r"^\d+ passed$"))
    author.world.control("radio", "sand").wait_for()
    author.write("// my own", after=True)
    author.page.get_by_role("radio", name="Tutorial").click()
    author.click("Put this in world.rules")
    author.sees("question", "Replace what you have written")
    author.press("Escape")
    author.sees("editor", "my own")


def test_a_link_holds_the_work_and_opening_it_replaces_nothing(author):
    world = author.open(TANK)
    world.click("settings")
    world.slide("slip", "Home")
    draw(author, world, (5, 2))
    first, shared = author.page.url, author.shared()
    author.write("// later\n", after=True)
    author.go(f"{shared}),")  # as copied from a sentence
    author.sees("status", "running")
    expect(author.editor).not_to_contain_text("later")
    world = author.world
    world.click("Step", "settings")
    assert world.cells_of(SAND) == {(5, 2)} and world.reading("slip") == "0%"
    author.write("// another\n", after=True)
    assert author.page.url != first
    author.go(first.partition("#")[2])
    author.sees("editor", "later")


def test_a_link_and_stored_work_of_version_1_still_open(author):
    work = (STORED / "work-v1.json").read_text()
    author.page.evaluate("(work) => localStorage.setItem('rulec.work.old', work)", work)
    for address, sand in (
        ((STORED / "link-v1.txt").read_text().strip(), {(5, 2)}),
        ("work=old", set()),
    ):
        author.go(address)
        author.sees("status", "running")
        world = author.world
        world.click("settings")
        assert world.cells_of(STONE) == FLOOR and world.cells_of(SAND) == sand
        assert world.reading("slip") == "0%"
        assert author.page.evaluate("frames[0].stage.state().seed") == "7"


def test_a_bad_link_gets_a_message_and_a_stranger_s_text_stays_text(author):
    for address, message in (
        (link(TANK)[:-9], "damaged or cut short"),
        (link(TANK, main="../../lib/own.rules"), "damaged"),
        (link(TANK, version=2), "newer playground"),
        (link("//" * 3_000_000), "too big"),
        ("work=theirs", "press Share"),
    ):
        author.go(address)
        author.sees("notice", message)
    markup = "<img src=x onerror=alert(1)>"
    author.open(f'// {markup}\n{TANK}test "{markup}" {{ given "s" after 1 "s" }}')
    author.click("Test")
    author.sees("results", markup)
    assert not any(frame.locator("img[src=x]").count() for frame in author.page.frames)


def test_downloads_open_in_rulec_and_here(author, new_tab, tmp_path):
    world = author.open(TANK)
    world.stroke((5, 2))
    for name in ("The rules", "A page", "A picture", "The world"):
        file = author.download(name)
        file.save_as(tmp_path / file.suggested_filename)
    python = rulec.load(tmp_path / "own.rules").world(init=tmp_path / "own.npz", engine="reference")
    assert np.array_equal(python.rgb(), world.pixels())
    picture = Image.open(tmp_path / "own.png").convert("RGB").resize((20, 10), Image.NEAREST)
    assert np.array_equal(picture, python.rgb())
    page = Visitor(new_tab((tmp_path / "own.html").as_uri()).page)
    page.click("Step")
    assert page.cells_of(SAND) == {(5, 3)}

    author.leaving(lambda: author.drop("my tank!.rules", TANK.encode("utf-16")))
    author.sees("files", "my_tank_.rules")
    author.sees("status", "running")
    author.drop("own.npz", (tmp_path / "own.npz").read_bytes())
    author.sees("notice", "Opened own.npz")
    assert author.world.cells_of(SAND) == {(5, 2)}
    author.drop("cut.npz", (tmp_path / "own.npz").read_bytes()[:300])
    author.sees("notice", "Cannot open cut.npz")
    author.leaving(lambda: author.drop("blinker.rle", b"x = 3, y = 1, rule = B3/S23\n3o!"))
    author.sees("status", "running")
    author.world.click("Step")
    pixels = author.world.pixels()
    assert np.ptp(np.argwhere((pixels != pixels[0, 0]).any(axis=2)), axis=0).tolist() == [2, 0]


def test_work_is_kept_across_tabs_and_without_a_connection(author, new_tab, server):
    draw(author, author.open(TANK), (5, 2))
    author.write("// from the first\n", after=True)
    author.page.evaluate("navigator.serviceWorker.ready")
    server.is_up = False
    try:
        other = new_tab(f"{server.site}playground/")
        other.sees("editor", "from the first")
        other.write("state mud red\n", after=True)
        for each in (author, other):
            each.world.control("radio", "mud").wait_for()
            assert each.world.cells_of(SAND) == {(5, 2)}
        edit = author.page.evaluate_handle("frames[0].stage.state().edit")
        other.world.stroke((7, 2))
        author.page.wait_for_function("(edit) => frames[0].stage.state().edit !== edit", arg=edit)
        assert author.world.cells_of(SAND) == {(5, 2), (7, 2)}
    finally:
        server.is_up = True


def test_work_for_which_the_browser_has_no_room_lasts_as_long_as_the_tab(author):
    author.page.evaluate("""() => {
        for (let size = 1 << 23; size; size >>= 1) {
            try { localStorage.setItem(`filler ${size}`, "x".repeat(size)); } catch {}
        }
    }""")
    author.leaving(lambda: author.drop("tank.rules", TANK.encode()))
    author.write("// with no room", after=True)
    author.sees("notice", "no room")
    address = author.page.url.partition("#")[2]
    author.go("blank")
    author.go(address)
    author.sees("editor", "with no room")
    leave = "() => dispatchEvent(new Event('beforeunload', { cancelable: true }))"
    assert not author.page.evaluate(leave)
    author.page.evaluate("localStorage.clear()")
    author.write(" any more", after=True)
    assert author.page.evaluate(leave)


def test_on_a_phone_the_editor_and_the_world_take_turns(author):
    author.page.set_viewport_size({"width": 360, "height": 640})
    author.go(link(TANK))
    for side, shown, hidden in (("Rules", "#editor", "#frame"), ("World", "#frame", "#editor")):
        author.page.get_by_role("radio", name=side).click()
        assert author.page.locator(shown).bounding_box()["width"] == 360
        expect(author.page.locator(hidden)).to_be_hidden()
    expect(author.page.get_by_role("button", name="Share")).to_be_in_viewport(ratio=1)


def test_rules_that_take_too_long_are_stopped_and_the_editor_answers(author):
    costly = "sum(sin(x * dx + dy), moore(9)) < random()"
    slow = f"pass all repeat 64 {{ rule r {{ [*] if {costly} -> sand }} }}"
    fast = TANK[: TANK.index("rule fall")]
    world = author.open(fast.replace("20 x 10", "700 x 700") + slow)
    world.click("Step")
    author.sees("cover", "so it was stopped")
    author.write(fast + slow + '\ntest "endless" { given "s" after 1000000 "s" }')
    expect(author.page.locator("#cover")).to_be_hidden(timeout=PATIENCE)
    author.click("Test")
    author.page.get_by_role("button", name="Stop").wait_for()
    author.write("// typed meanwhile", after=True)
    author.sees("editor", "typed meanwhile")
    author.click("Stop")
    author.sees("tally", "Stopped")
    author.write(TANK + "state mud red")
    world.control("radio", "mud").wait_for()
