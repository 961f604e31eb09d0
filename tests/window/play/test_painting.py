import pygame
import pytest

from rulec.render.brushes import SIZES
from tests.window.play.player import SAND


def test_a_click_paints_the_chosen_state_in_the_world_and_on_the_screen(play):
    player = play()
    player.click("material stone")
    player.stroke((5, 7))
    assert player.cells_of("stone") == {(5, 7)}
    assert (player.colour(5, 7), player.colour(6, 7)) == ("#8080ff", "#101010")


def test_a_fast_stroke_is_unbroken_and_one_undo_takes_it_back(play):
    player = play()
    player.stroke((1, 1), (21, 21), (35, 21))
    line = {(i, i) for i in range(1, 22)} | {(x, 21) for x in range(21, 36)}
    assert player.cells_of("sand") == line
    player.press("Ctrl+Z")
    assert player.cells_of("sand") == set()
    player.click("redo")
    assert player.cells_of("sand") == line


def test_a_stroke_may_leave_the_world(play):
    player = play()
    player.drag(player.pixel(37, 3), (5000, player.pixel(37, 3)[1]))
    assert player.cells_of("sand") == {(37, 3), (38, 3), (39, 3)}


def test_the_brush_is_round_and_both_erasers_erase(play):
    player = play()
    player.press("]", "]")
    player.stroke((10, 10))
    disc = {(10 + x, 10 + y) for x in range(-2, 3) for y in range(-2, 3) if abs(x * y) < 4}
    assert player.cells_of("sand") == disc
    player.drag(player.spot("brush").midleft)
    player.stroke((10, 10), button=pygame.BUTTON_RIGHT)
    player.click("erase")
    player.stroke((11, 10))
    assert player.cells_of("sand") == disc - {(10, 10), (11, 10)}
    player.drag(player.spot("brush").center, (5000, 0))
    assert player.controls.tools.brush == SIZES[-1]


def test_cells_of_life_toggle(play):
    player = play("life", init="glider", size=(9, 9))
    glider = player.cells_of("alive")
    player.stroke((0, 0))
    player.stroke((4, 3))
    assert player.cells_of("alive") == glider - {(4, 3)} | {(0, 0)}


def test_a_drag_from_a_live_cell_paints(play):
    player = play("life", init="glider", size=(9, 9))
    glider = player.cells_of("alive")
    player.stroke((4, 3), (4, 0))
    assert player.cells_of("alive") == glider | {(4, 2), (4, 1), (4, 0)}


def test_erasing_wipes_a_dish_and_cuts_a_firebreak(play):
    dish = play("gray-scott", size=(40, 40))
    assert dish.simulation.read_block().values[1].any()
    dish.click("erase")
    dish.controls.tools.brush = SIZES[-1]
    dish.stroke((20, 20))
    assert not dish.simulation.read_block().values[1].any()
    dish.window.close()

    forest = play("wildfire", size=(40, 40))
    hills = forest.simulation.read_block().values[0]
    forest.click("erase")
    forest.stroke((5, 5), (9, 5))
    assert forest.cells_of("ash") >= {(x, 5) for x in range(5, 10)}
    assert hills.any() and (forest.simulation.read_block().values[0] == hills).all()


def test_a_brush_held_still_pours(play):
    player = play()
    player.press("space")
    player.post(pygame.MOUSEBUTTONDOWN, pos=player.pixel(5, 0), button=1)
    player.until(lambda: player.frame.counts[1] >= 5)
    player.post(pygame.WINDOWFOCUSLOST)
    player.press("space")
    assert {x for x, _ in player.cells_of("sand")} == {5}
    assert player.controls.tools.stroke is None


def test_paint_shows_while_the_world_is_busy(play):
    player = play()
    release = player.stall()
    player.stroke((3, 3), (9, 3), settle=False)
    assert (player.colour(6, 3), player.cells_of("sand")) == ("#ffcc00", set())
    release.set()
    player.settle()
    assert player.cells_of("sand") == {(x, 3) for x in range(3, 10)}


def test_states_are_chosen_by_key_and_picked_from_the_world(play):
    player = play(init="floor")
    player.press("2", "9")
    assert player.controls.tools.state == 2
    player.press("tab", "tab")
    assert player.controls.tools.state == 1
    pygame.key.set_mods(pygame.KMOD_CTRL)
    player.stroke((4, 29))
    pygame.key.set_mods(0)
    assert (player.controls.tools.state, player.cells_of("sand")) == (2, set())


def test_a_family_is_one_button_with_a_slider_for_its_level(play):
    player = play("state hue[0..255] black red\ninit {}\n")
    buttons = [spot.name for spot in player.window.ui.spots if spot.name.startswith("material")]
    assert buttons == ["material hue"]
    player.stroke((2, 2))
    player.drag(player.spot("level").midleft)
    player.press("}", "}", "}", "{")
    player.stroke((9, 9))
    assert (player.cells_of("hue[255]"), player.cells_of("hue[2]")) == ({(2, 2)}, {(9, 9)})
    assert "hue 2" in player.window.status


def test_materials_stand_in_the_order_of_their_classes(play):
    player = play(SAND + "class still = stone\nclass loose = sand\nclass both = still | loose\n")
    tops = [player.spot(f"material {name}").y for name in ("stone", "sand", "air")]
    assert tops == sorted(tops)
    player.press("tab")
    assert player.controls.tools.material.name == "air"


def test_a_line_shows_as_it_is_dragged_and_is_drawn_when_let_go(play):
    player = play()
    player.press("l")
    player.post(pygame.MOUSEBUTTONDOWN, pos=player.pixel(2, 2), button=1)
    player.point(player.pixel(2, 20))
    player.settle()
    assert (player.colour(2, 9) != "#101010", player.cells_of("sand")) == (True, set())
    player.press("escape")
    player.post(pygame.MOUSEBUTTONUP, pos=player.pixel(2, 20), button=1)
    player.stroke((2, 2), (30, 20), (9, 9))
    assert player.cells_of("sand") == {(i, i) for i in range(2, 10)}


def test_a_rectangle_is_solid_and_clipped_and_the_right_button_cuts_one_out(play):
    player = play()
    player.click("rectangle")
    player.drag(player.pixel(37, 3), (5000, player.pixel(0, 1)[1]))
    player.stroke((38, 2), (39, 3), button=pygame.BUTTON_RIGHT)
    assert player.cells_of("sand") == {(37, 1), (38, 1), (39, 1), (37, 2), (37, 3)}


def test_a_fill_takes_in_a_family_and_does_not_leak_through_corners(play):
    rules = "state ice[1..2] white\ninit pond { fill stone if x + y == 3\n fill ice if x > 29 }\n"
    player = play(SAND + rules, init="pond")
    player.click("fill")
    player.stroke((0, 0))
    corner = {(x, y) for x in range(3) for y in range(3 - x)}
    assert player.cells_of("sand") == corner
    player.stroke((35, 5))
    assert len(player.cells_of("sand")) == 306
    player.press("u")
    assert player.cells_of("sand") == corner


def test_a_fill_on_the_plane_stops_at_the_edge_of_the_view(play):
    player = play(edges="infinite")
    player.press("k")
    player.stroke((5, 5))
    view = player.controls.camera.visible()
    assert (player.simulation.bounds(), player.frame.counts[1]) == (view, view.width * view.height)


def test_a_spray_thickens_while_it_is_held(play):
    player = play()
    player.press("a", *"]]]]]")
    player.stroke((20, 15))
    assert 0 < len(player.cells_of("sand")) < 40
    player.post(pygame.MOUSEBUTTONDOWN, pos=player.pixel(20, 15), button=1)
    player.until(lambda: player.frame.counts[1] > 80)
    player.post(pygame.WINDOWFOCUSLOST)
    player.settle()
    assert max((x - 20) ** 2 + (y - 15) ** 2 for x, y in player.cells_of("sand")) <= 6.5**2


def test_the_picker_takes_a_material_and_hands_back_the_tool(play):
    player = play(init="floor")
    player.click("line", "pick")
    player.stroke((4, 29))
    tools = player.controls.tools
    assert (tools.material.name, tools.tool, player.frame.can_undo) == ("stone", "line", False)


@pytest.mark.parametrize("header", ["", "#CXRLE Pos=-900,4000 Gen=7\n"])
def test_a_dropped_pattern_lands_under_the_pointer_and_inside_the_world(play, tmp_path, header):
    (tmp_path / "glider.rle").write_text(header + "x = 3, y = 3\nbo$2bo$3o!")
    player = play(init="floor")
    player.drop("glider.rle", (10, 10))
    assert player.cells_of("sand") == {(10, 9), (11, 10), (9, 11), (10, 11), (11, 11)}
    player.press("u")
    player.drop("glider.rle", (0, 0))
    assert player.cells_of("sand") == {(1, 0), (2, 1), (0, 2), (1, 2), (2, 2)}
    assert (len(player.cells_of("stone")), player.frame.generation) == (40, 0)


@pytest.mark.parametrize(
    ("text", "complaint"),
    [
        ("Dear diary", "starts no pattern"),
        ("x = 90, y = 1\n90o!", "does not fit"),
        ("x = 1, y = 1\nF!", "has only 3 states"),
        ("x = 0, y = 0\n!", "no cells"),
        (SAND, "is a .rules file"),
    ],
)
def test_a_bad_drop_says_why_and_changes_nothing(play, tmp_path, text, complaint):
    (tmp_path / "dropped").write_text(text)
    player = play()
    player.drop("dropped", (10, 10))
    assert complaint in player.shown("notice")
    assert (player.cells_of("sand"), player.frame.can_undo) == (set(), False)
