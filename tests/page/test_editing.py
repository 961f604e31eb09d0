"""Erasing in a built page, and taking things back."""

import pytest

from tests.commands import needs
from tests.page.visitor import PHONE, SAND, Visitor

pytestmark = needs("chromium")

DISH = """\
size 12 x 8
param top = 100.0 in 10..1000
param base = 5.0 in 0..10
layer heat in 0.0..top = base
layer depth in 0..9
state dish black
rule warm { [*] -> heat = heat + depth }
init { fill with heat = 80, depth = 3 }
"""
WOODS = """\
size 12 x 8
layer hill in 0..9
state forest 'T' #00aa00
state fire   'f' #ff0000
state ash    '.' #808080
shade fire by hill in 0..9: #ff0000 #ffff00
rule burn { [fire] -> ash }
init { fill with hill = 4 }
"""


def cell(visitor, x, y):
    visitor.page.mouse.move(*visitor.point(x, y))
    return " ".join(visitor.text("probe").split())


def test_a_click_toggles_a_cell_and_a_drag_from_it_paints(visit):
    visitor = visit()
    visitor.stroke((5, 5))
    visitor.stroke((5, 5), (7, 5))
    assert visitor.cells_of(SAND) == {(5, 5), (6, 5), (7, 5)}
    visitor.stroke((6, 5))
    assert visitor.cells_of(SAND) == {(5, 5), (7, 5)}


@pytest.mark.parametrize("tool", ["Paint", "Line"])
@pytest.mark.parametrize("keys", [["Escape"], ["Control+z"], ["Control+z", "Escape"]], ids=str)
def test_cancelling_a_stroke_leaves_the_one_before_and_redo(visit, tool, keys):
    visitor = visit()
    visitor.stroke((1, 1))
    visitor.stroke((2, 2))
    visitor.click("Undo", tool)
    visitor.page.mouse.move(*visitor.point(9, 9))
    visitor.page.mouse.down()
    visitor.press(*keys)
    visitor.page.mouse.move(*visitor.point(12, 9))
    visitor.page.mouse.up()
    assert visitor.cells_of(SAND) == {(1, 1)}
    visitor.click("Redo")
    assert visitor.cells_of(SAND) == {(1, 1), (2, 2)}


def test_a_pinch_leaves_redo(visit):
    visitor = visit(**PHONE)
    visitor.touch([visitor.point(15, 10)])
    visitor.click("Undo")
    visitor.touch([(150, 200)], [(150, 200), (210, 200)], [(120, 200), (240, 200)])
    visitor.click("Redo")
    assert visitor.cells_of(SAND) == {(15, 10)}


def test_one_undo_takes_back_a_drag_of_a_slider_and_what_it_did(tab, page_of):
    visitor = Visitor(tab(page_of(DISH)))
    box, mouse = visitor.frame.get_by_role("slider", name="top").bounding_box(), visitor.page.mouse
    mouse.move(box["x"] + box["width"] - 2, box["y"] + 9)
    mouse.down()
    mouse.move(box["x"], box["y"] + 9, steps=5)
    mouse.up()
    assert (visitor.reading("top"), cell(visitor, 1, 1)) == ("10", "dish heat 10 depth 3")
    visitor.click("Undo")
    assert (visitor.reading("top"), cell(visitor, 1, 1)) == ("100", "dish heat 80 depth 3")
    assert visitor.control("button", "Undo").is_disabled()


def test_a_brush_reaches_the_range_that_the_sliders_give(tab, page_of):
    visitor = Visitor(tab(page_of(DISH)))
    visitor.slide("top", "End")
    visitor.click("Line")
    visitor.slide("Strength", "End")
    visitor.stroke((1, 1))
    assert cell(visitor, 1, 1) == "dish heat 180 depth 3"


def test_erasing_restores_what_the_rules_change_to_the_start_that_the_sliders_give(tab, page_of):
    visitor = Visitor(tab(page_of(DISH)))
    visitor.slide("base", "End")
    visitor.click("Erase")
    visitor.stroke((1, 1))
    assert [cell(visitor, x, 1) for x in (1, 2)] == ["dish heat 10 depth 3", "dish heat 80 depth 3"]
    visitor.click("Clear")
    assert cell(visitor, 2, 1) == "dish heat 10 depth 0"


def test_where_the_first_state_is_a_thing_it_is_painted_and_not_left_by_erasing(tab, page_of):
    visitor = Visitor(tab(page_of(WOODS)))
    visitor.click("Erase")
    visitor.stroke((1, 1), (2, 1))
    visitor.click("forest")
    visitor.stroke((2, 1))
    assert [cell(visitor, x, 1) for x in (1, 2)] == ["ash hill 4", "forest hill 4"]
