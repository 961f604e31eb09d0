from fractions import Fraction

import pytest

from rulec.api.launch import Launch
from rulec.session.explain.cells import explain_cell
from rulec.tools.window.screen.keys import BY_KEY, LISTED
from rulec.tools.window.screen.window import Options
from tests.window.play.player import SAND


@pytest.mark.parametrize(
    ("how", "step", "run", "faster", "clear", "reset"),
    [("press", "n", "space", ".", "c", "r"), ("click", "step", "run", "faster", "clear", "reset")],
)
def test_time_has_buttons_and_keys(play, how, step, run, faster, clear, reset):
    player = play("life", size=(16, 16))
    use, start = getattr(player, how), player.cells_of("alive")
    use(step)
    assert player.frame.generation == 1
    use(faster, run)
    assert player.controls.speed == 60
    player.until(lambda: player.frame.generation > 5)
    use(run)
    plain = Launch.open("life", size=(16, 16), seed=1, engine="reference").simulation()
    plain.step(player.frame.generation)
    assert (player.simulation.read() == plain.read()).all()
    use(clear)
    assert (player.cells_of("alive"), player.frame.counts) == (set(), [256, 0])
    use(reset)
    assert (player.cells_of("alive"), player.frame.generation) == (start, 0)
    player.press("Shift+R")
    assert player.cells_of("alive") != start
    player.press("u", "u", "u")
    assert (player.frame.generation, player.frame.seed) == (plain.generation, 1)
    assert (player.simulation.read() == plain.read()).all()


def test_every_and_from(play):
    player = play(options=Options(every=5, first=20))
    player.until(lambda: player.frame.generation == 20)
    player.press("n")
    player.until(lambda: not player.window.runner.pace.pending)
    assert player.simulation.generation == 25


def test_the_menu_opens_a_scene_and_reset_returns_to_it(play):
    player = play()
    player.click("scenes", "scene floor")
    player.press("c", "r")
    assert player.cells_of("stone") == {(x, 29) for x in range(40)}
    player.press("m")
    player.stroke((30, 20))  # which only closes the menu
    assert (player.controls.popup, player.cells_of("sand")) == (None, set())
    player.press("Shift+M")
    assert player.cells_of("stone") == set()


def test_a_slider_changes_the_rules_and_keeps_the_world(play):
    player = play()
    player.stroke((5, 5))
    track = player.spot("param slip")
    player.drag(track.center, track.midleft)
    player.press("n")
    assert player.cells_of("sand") == {(5, 5)}
    player.drag(track.midleft, (900, 0))
    player.press("n")
    assert (player.cells_of("sand"), player.frame.generation) == ({(5, 6)}, 2)


def test_a_param_of_the_scene_alone_starts_it_again(play):
    player = play("life", size=(16, 16))
    soup, track = player.cells_of("alive"), player.spot("param density")
    player.drag(track.center, (900, 0))
    assert player.frame.counts == [0, 256]
    player.press("u")
    assert player.cells_of("alive") == soup


def test_a_value_can_be_typed_and_a_bad_one_is_refused(play):
    player = play()
    player.click("value slip")
    player.press(*"12.55", "backspace", "%", "return")
    assert player.frame.program.params[0].value == Fraction(1, 8)
    player.click("value slip")
    player.press(*"q", "return")
    assert "takes a percentage" in player.shown("notice")
    assert player.frame.program.params[0].value == Fraction(1, 8)
    assert not player.controls.quitting


def test_the_policy_switch(play):
    player = play(SAND.replace("[sand]; air if chance(slip)", "[sand]") + "conserve sand\n")
    player.stroke((5, 5), (5, 6))
    player.click("exclusive", "step")
    assert player.cells_of("sand") == {(5, 5), (5, 7)}
    player.press("p")
    assert player.frame.program.conflicts == "flow"
    player.click("overwrite")
    assert "overwrite" in player.shown("notice")


def test_inspecting_pauses_and_shows_what_explain_says(play):
    player = play()
    player.stroke((5, 29))
    player.press("space")
    player.point(player.pixel(5, 29))
    player.press("i")
    said = explain_cell(player.simulation, 5, 29).replace(", seed 1", "")
    assert player.shown("explanation") == " ".join(said.split())
    player.stroke((2, 2))
    player.press("n")
    generation = player.simulation.generation
    assert player.shown("explanation").startswith(f"(2, 2) is air in generation {generation} ")
    player.press("escape")
    assert (player.shown("explanation"), player.controls.tools.tool) == ("", "paint")


def test_the_question_mark_lists_the_keys_and_each_of_them_works(play):
    player = play("life", size=(16, 16))
    player.press("?")
    assert player.window.panels.lines["keys"] == [f"{key} {meaning}" for key, meaning in LISTED]
    player.press(*(key for key in BY_KEY if "Q" not in key and "W" not in key))
    assert not player.controls.quitting
    player.press("q")
    assert player.controls.quitting


@pytest.mark.parametrize("size", [(1, 1), (260, 90), (500, 360), (2000, 300)])
def test_any_size_of_window_can_be_drawn(play, size):
    player = play(init="floor")
    player.window.screen.size = size
    player.controls.inspect((1, 1))
    player.press("?", "m", "+", "escape", "escape", "f")
    player.window.screen.size = (800, 600)
    player.settle()
    assert (player.colour(0, 29), player.colour(39, 29)) == ("#8080ff", "#8080ff")


def test_what_does_not_fit_in_the_sidebar_scrolls_into_view(play):
    player = play(SAND + "".join(f"param p{number} = 1\n" for number in range(30)))
    assert "maxflow" not in [spot.name for spot in player.window.ui.spots]
    player.scroll((5, 300), -100)
    player.click("maxflow")
    assert player.frame.program.conflicts == "maxflow"
