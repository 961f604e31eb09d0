"""Painting in a built page and running it, with a mouse, fingers and keys."""

import time

import numpy as np
import pytest
from playwright.sync_api import expect

import rulec
from tests.commands import needs
from tests.commands import rulec as command
from tests.page.visitor import AIR, NAME, PHONE, SAND, STONE, Visitor

pytestmark = needs("chromium")

FLOOR = {(x, 29) for x in range(40)}


def test_the_page_shows_the_frames_of_a_run(visit, built):
    visitor = visit()
    visitor.control("combobox", "Scene").select_option("storm")
    world = rulec.load(built.with_name(f"{NAME}.rules")).world(
        init="storm", seed=7, engine="reference"
    )
    first = world.rgb().copy()
    assert np.array_equal(visitor.pixels(), first)
    visitor.click("Step", "Step", "Step")
    world.step(3)
    assert np.array_equal(visitor.pixels(), world.rgb()) and visitor.generation == 3
    visitor.click("Reset")
    assert np.array_equal(visitor.pixels(), first) and visitor.generation == 0
    visitor.click("Menu", "Start with a new seed")
    assert not np.array_equal(visitor.pixels(), first)
    visitor.click("Clear")
    assert len(visitor.cells_of(AIR)) == 40 * 30


def test_a_stroke_is_unbroken_and_falls_and_can_be_undone(visit):
    visitor, row = visit(), {(x, 4) for x in range(5, 31)}
    visitor.click("sand")
    visitor.stroke((5, 4), (30, 4))
    assert visitor.cells_of(SAND) == row
    visitor.click("Undo")
    assert visitor.cells_of(SAND) == set()
    visitor.click("Redo", "Step")
    assert visitor.cells_of(SAND) == {(x, 5) for x, _ in row}
    visitor.click("Erase")
    visitor.stroke((5, 5), (19, 5))
    visitor.click("sand")
    visitor.stroke((21, 5), (30, 5), button="right")
    assert visitor.cells_of(SAND) == {(20, 5)}


def test_the_tools(visit, built):
    visitor = visit()
    visitor.click("Pick")
    visitor.stroke((3, 29))
    visitor.click("Line")
    visitor.stroke((0, 9), (20, 20), (9, 0))
    wall = {(x, 9 - x) for x in range(10)}
    assert visitor.cells_of(STONE) == FLOOR | wall
    visitor.click("sand", "Fill")
    visitor.stroke((1, 1))
    corner = {(x, y) for x in range(9) for y in range(9 - x)}
    assert visitor.cells_of(SAND) == corner
    visitor.click("Box")
    visitor.frame.get_by_label("Paint only in empty cells").check()
    visitor.stroke((38, 27), (43, 29))
    assert visitor.cells_of(SAND) - corner == {(38, 27), (39, 27), (38, 28), (39, 28)}
    visitor.click("Clear", "Paint")
    visitor.press("]", "]")
    visitor.stroke((20, 10))
    python = rulec.load(built.with_name(f"{NAME}.rules")).world()
    python.paint(20, 10, 2.5, "sand")
    assert visitor.cells_of(SAND) == {(x, y) for y, x in np.argwhere(python.mask("sand"))}
    visitor.click("Clear", "Spray")
    visitor.slide("Brush", "End")
    visitor.stroke((20, 10))
    assert 0 < len(visitor.cells_of(SAND)) < 40 * 30


def test_the_palette_is_named_and_grouped_and_a_family_has_levels(visit):
    visitor = visit()
    for group, names in (("powder", ["sand", "chaff"]), ("solid", ["stone"]), ("other", ["ember"])):
        assert visitor.control("group", group).locator(".chip").all_text_contents() == names
    visitor.click("ember")
    visitor.slide("Level", "ArrowLeft")
    visitor.stroke((3, 3))
    assert visitor.text("probe").split() == ["ember[2]", "heat", "10", "wear", "0"]


def test_a_quantity_can_be_raised_and_viewed(visit):
    visitor = visit()
    visitor.click("Raise heat", "Line")
    visitor.slide("Strength", "End")
    visitor.stroke((0, 29), (3, 29))
    visitor.control("combobox", "View").select_option("heat")
    hottest = visitor.text("legend-high")
    assert (visitor.text("legend-low"), visitor.text("legend-value")) == ("40", hottest)
    floor = visitor.pixels()[29].sum(axis=1)
    assert floor[0] == floor[3] > floor[4] == floor[39] > 0
    visitor.click("Undo")
    assert len(set(visitor.pixels()[29].sum(axis=1))) == 1


def test_sliders_set_params(visit):
    visitor = visit()
    assert not visitor.frame.get_by_role("slider", name="rate").count()
    visitor.slide("slip", "Home")
    visitor.click("sand")
    visitor.stroke((5, 5))
    visitor.click("Step")
    assert visitor.cells_of(SAND) == {(5, 5)}
    visitor.control("combobox", "Scene").select_option("storm")
    visitor.slide("cover", "End")  # only the scene uses it, so that starts again
    assert len(visitor.cells_of(AIR)) == 40 * 9


def test_the_keyboard_alone_paints_and_every_stop_has_a_name_and_a_ring(visit):
    visitor = visit()
    visitor.control("radio", "stone").press("Space")
    visitor.canvas.press("ArrowUp")
    visitor.page.keyboard.down("Enter")
    visitor.press("ArrowRight", "ArrowRight")
    visitor.page.keyboard.up("Enter")
    (x, y), *others = sorted(visitor.cells_of(STONE) - FLOOR)
    assert others == [(x + 1, y), (x + 2, y)]
    visitor.press("Control+z")
    assert visitor.cells_of(STONE) == FLOOR
    visitor.control("button", "Play").focus()
    for _ in range(15):
        visitor.press("Tab")
        focused = visitor.frame.locator(":focus")
        assert focused.evaluate("(it) => getComputedStyle(it).outlineStyle") == "solid"
    tree = visitor.page.context.new_cdp_session(visitor.page).send("Accessibility.getFullAXTree")
    roles = {"button", "radio", "slider", "combobox", "checkbox", "Canvas"}
    controls = [node for node in tree["nodes"] if node["role"]["value"] in roles]
    assert len(controls) > 25 and all(node["name"]["value"] for node in controls)


def test_a_list_keeps_its_keys_and_other_layouts_have_the_shortcuts(visit):
    visitor = visit()
    scene = visitor.control("combobox", "Scene")
    scene.press("s")
    assert scene.input_value() == "storm"
    scene.press("c")  # which elsewhere clears the world
    assert visitor.cells_of(STONE) == FLOOR
    for keys, brush in (
        ({"key": "]", "altKey": True}, "3"),  # Option
        ({"key": "]", "altKey": True, "ctrlKey": True}, "5"),  # AltGr
        ({"key": "]", "ctrlKey": True}, "5"),
        ({"key": "c", "altKey": True}, "5"),
    ):
        visitor.canvas.dispatch_event("keydown", keys)
        assert visitor.reading("Brush") == brush and visitor.cells_of(STONE) == FLOOR
    visitor.canvas.dispatch_event("keydown", {"key": "я", "code": "KeyZ", "ctrlKey": True})
    assert visitor.cells_of(SAND) == set() and scene.input_value() == "floor"


def test_a_tap_just_after_a_quick_stroke_counts(visit):
    visitor = visit(**PHONE)
    box = visitor.control("radio", "Erase").bounding_box()
    device = visitor.page.context.new_cdp_session(visitor.page)
    stroke = [("Move" if n else "Start", 40 + 30 * n, 200) for n in range(9)]
    for kind, *at in [*stroke, ["End"], ("Start", box["x"] + 9, box["y"] + 9), ["End"]]:
        touches = [{"x": at[0], "y": at[1]}] if at else []
        event = {"type": f"touch{kind}", "touchPoints": touches, "timestamp": time.time()}
        device.send("Input.dispatchTouchEvent", event)
    expect(visitor.control("radio", "Erase")).to_be_checked()


def test_cells_have_lines_between_them_once_zoomed_in(visit):
    visitor = visit()

    def lines():
        """On the screen, between the middles of two cells that are three apart."""
        (left, y), (right, _) = visitor.point(18, 15), visitor.point(21, 15)
        row = np.array(visitor.screenshot())[int(y), int(left) : int(right), 0]
        return (np.flatnonzero(row != row[0]) + int(left)).tolist()

    assert lines() == []
    visitor.press("+")
    borders = [visitor.point(x + 0.5, 0)[0] for x in (18, 19, 20)]
    assert lines() == pytest.approx(borders, abs=1.5)


def test_one_finger_paints_and_two_zoom(visit):
    visitor = visit(**PHONE)
    visitor.control("radio", "solid").tap()
    visitor.control("radio", "stone").tap()
    visitor.touch([visitor.point(15, 10)], [visitor.point(18, 10)])
    painted = FLOOR | {(x, 10) for x in range(15, 19)}
    assert visitor.cells_of(STONE) == painted
    width = visitor.canvas.bounding_box()["width"]
    visitor.touch([(150, 200)], [(150, 200), (210, 200)], [(120, 200), (240, 200)])
    assert visitor.cells_of(STONE) == painted
    assert visitor.canvas.bounding_box()["width"] == pytest.approx(2 * width, abs=1)


@pytest.mark.parametrize("size", [(320, 568), (740, 340), (1280, 720)])
def test_the_world_fills_the_screen_with_crisp_cells_and_the_controls_fit(visit, size):
    visitor = visit(**{**PHONE, "viewport": dict(zip(("width", "height"), size, strict=True))})
    stage, world = visitor.frame.locator("main").bounding_box(), visitor.canvas.bounding_box()
    assert stage["width"] * stage["height"] > 0.45 * size[0] * size[1]
    assert max(world[side] / stage[side] for side in ("width", "height")) > 0.93
    across_the_floor = [*map(int, visitor.point(15, 27)), *map(int, visitor.point(25, 29))]
    colours = visitor.screenshot().crop(across_the_floor).getcolors()
    assert {"#" + bytes(colour).hex() for _, colour in colours} == {AIR, STONE}
    for role, name in (("button", "Play"), ("button", "Menu"), ("radio", "Pick")):
        box = visitor.control(role, name).bounding_box()
        assert box["x"] + box["width"] <= size[0] and box["y"] + box["height"] <= size[1]
        assert min(box["width"], box["height"]) >= 36
    expect(visitor.frame.locator("#generation")).to_be_in_viewport(ratio=1)
    assert visitor.frame.locator("#generation").is_visible()


def test_no_label_is_cut_on_the_narrowest_phone(tab, page_of):
    rules = """
        size 9 x 9
        param evaporation_by_day = 0.5
        layer elevation in 0.0..1.0
        layer groundwater in 0.0..1.0
        state air black
        rule dry { [air] -> groundwater = groundwater * evaporation_by_day }
        init flooded_valley { fill with groundwater = 1 }
        init hills { fill with elevation = 1 }
    """
    visitor = Visitor(tab(page_of(rules), **{**PHONE, "viewport": {"width": 320, "height": 568}}))
    cut = """(all) => all.filter((it) => {
        const [room, hidden] = [it.clientWidth, it.scrollWidth > it.clientWidth];
        if (it.tagName !== "SELECT" || !room) return hidden;
        const free = document.body.appendChild(it.cloneNode(true));
        Object.assign(free.style, { position: "fixed", width: "auto", maxWidth: "none" });
        const needed = free.clientWidth;
        free.remove();
        return needed > room;
    }).map((it) => it.textContent)"""
    for way_in in (["values"], ["settings"], ["Menu", "Show the rules"]):
        visitor.click(*way_in)
        visitor.settle()
        assert visitor.frame.locator("span, select, small").evaluate_all(cut) == []


def test_a_wide_world_starts_zoomed_in_only_where_its_cells_would_be_tiny(tab, built, tmp_path):
    wide = tmp_path / "wide.html"
    command("build", built.with_name(f"{NAME}.rules"), "--size", "300x120", "-o", wide)
    assert Visitor(tab(wide)).canvas.bounding_box()["x"] >= 0
    visitor = Visitor(tab(wide, **PHONE))
    assert visitor.canvas.bounding_box()["width"] > 600
    visitor.click("Show all, or fill the screen")
    assert visitor.canvas.bounding_box()["width"] == 360


def test_it_runs_at_once_and_stops_when_paused_or_hidden(visit):
    visitor = visit(reduced_motion="no-preference")

    def runs():
        before = visitor.generation
        visitor.settle(8)
        return visitor.generation > before

    # A headless browser never hides a tab, so it is only told that it has.
    hide = """(value) => {
        Object.defineProperty(document, "hidden", { value, configurable: true });
        document.dispatchEvent(new Event("visibilitychange"));
    }"""
    assert runs()
    visitor.frame.evaluate(hide, True)
    assert not runs()
    visitor.frame.evaluate(hide, False)
    assert runs()
    visitor.press("Space")
    assert not runs()


def test_it_works_in_a_frame_that_may_only_run_scripts(tab, built):
    outer = built.with_name("blog.html")
    outer.write_text('<iframe src="tank.html" sandbox="allow-scripts" width=900 height=600>')
    page = tab(outer)
    visitor = Visitor(page, page.frames[1])
    visitor.click("sand")
    visitor.stroke((5, 5))
    visitor.click("Step")
    assert visitor.cells_of(SAND) == {(5, 6)}
    for way_in in (["Menu"], ["Menu", "Show the rules"]):
        visitor.click(*way_in, "Close")
        assert not visitor.frame.locator("dialog[open]").count()
