import os
import random
import re
import sys
import threading
from dataclasses import replace
from fractions import Fraction
from pathlib import Path

import numpy as np
import pytest

from rulec.api.launch import Launch
from rulec.backends.numba import cache
from rulec.base.tuning import Tuning
from rulec.front import pipeline
from rulec.front.pipeline import compile_source
from rulec.ir import Edges
from rulec.render.painter import Painter
from rulec.session.start import Start
from rulec.tools.window.playing import reloading
from rulec.tools.window.playing.compiling import Precompiler, units_of
from rulec.tools.window.playing.history import Snapshot
from rulec.world.grid import Quadtree
from tests.window.play.player import SAND

RISING = SAND.replace("[sand]; air", "air; [sand]").replace("(0, 1)", "(0, -1)")


def in_place(text):
    Path("sand.rules").write_text(text)


def by_renaming(text):
    Path("draft").write_text(text)
    os.replace("draft", "sand.rules")


def as_windows_would(text):
    Path("sand.rules").write_bytes(text.replace("\n", "\r\n").encode("utf-16"))


def reload(player, text, save=in_place):
    before = player.frame
    save(text)
    player.until(
        lambda: (player.frame.launch, player.frame.errors) != (before.launch, before.errors)
    )
    player.settle()


@pytest.mark.parametrize("save", [in_place, by_renaming, as_windows_would])
def test_saving_changes_the_rules_and_keeps_the_world(play, save):
    player = play()
    player.stroke((5, 5))
    player.press("n")
    reload(player, RISING, save)
    assert player.shown("notice") == "Reloaded sand.rules"
    player.press("n", "n")
    assert (player.cells_of("sand"), player.frame.generation) == ({(5, 4)}, 3)


def test_a_file_that_is_away_for_a_while_is_waited_for(play):
    player = play()
    os.rename("sand.rules", "sand.rules~")
    player.window._watch._due = 0
    player.settle()
    reload(player, RISING)
    assert player.frame.program.text == RISING


def test_states_are_matched_by_name(play):
    player = play(init="floor")
    player.stroke((5, 5))
    lines = SAND.replace("#ffcc00", "red").split("\n")
    lines[3:6] = [lines[5], "state water blue", lines[3], lines[4]]
    reload(player, "\n".join(lines))
    assert (player.cells_of("sand"), player.colour(5, 5)) == ({(5, 5)}, "#ff0000")
    assert player.frame.counts == [40, 0, 1159, 1]
    assert player.controls.tools.state == 3


def test_cells_of_a_removed_state_come_back_with_it_on_undo(play):
    player = play(init="floor")
    reload(player, SAND.replace("stone", "rock"))
    assert "gone from the world: stone" in player.shown("notice")
    assert player.cells_of("rock") == set()
    reload(player, SAND)
    player.press("u")
    assert len(player.cells_of("stone")) == 40


def test_errors_show_while_the_old_rules_run(play):
    player = play()
    player.stroke((5, 5))
    reload(player, RISING.replace("[sand]", "[snad]"))
    assert "sand.rules:7:" in player.shown("problems")
    assert "did you mean `sand`?" in player.shown("problems")
    player.press("n")
    assert player.cells_of("sand") == {(5, 6)}
    reload(player, RISING)
    player.press("n")
    assert (player.cells_of("sand"), player.shown("problems")) == ({(5, 5)}, "")


def test_warnings_show_until_closed(play):
    player = play()
    reload(player, SAND + "param idle = 3\n")
    assert "warning[" in player.shown("problems")
    player.click("close problems")
    assert player.shown("problems") == ""


def test_a_warning_of_wrong_results_shows_at_once_and_leaves_the_floor_in_view(play):
    player = play(SAND + "rule idle { [air] if count(sand) > 8 -> sand }\n")
    assert "warning[never-true]" in player.shown("problems")
    width, height = player.frame.program.size
    floor = [player.colour(x, height - 1) for x in range(width)]
    player.click("close problems")
    assert floor == [player.colour(x, height - 1) for x in range(width)]


def test_a_larger_world_keeps_its_floor_and_the_plane_keeps_its_cells(play):
    player = play(init="floor")
    reload(player, SAND.replace("40 x 30", "60 x 50"))
    floor = {(x, 49) for x in range(10, 50)}
    assert (player.cells_of("stone"), player.colour(10, 49)) == (floor, "#8080ff")
    reload(player, SAND.replace("edges wall", "edges infinite"))
    assert player.cells_of("stone") == floor


def test_overrides_last_until_the_file_changes_the_same_thing(play):
    player = play(defines={"slip": "10%"}, conflicts="maxflow", init="floor")
    reload(player, RISING)
    program = player.frame.program
    assert (program.params[0].value, program.conflicts) == (Fraction(1, 10), "maxflow")
    reload(player, RISING.replace("100%", "50%") + "conflicts exclusive\n")
    program = player.frame.program
    assert (program.params[0].value, program.conflicts) == (Fraction(1, 2), "exclusive")
    reload(player, RISING.replace("slip", "grip").replace("floor", "ground"))
    assert (player.frame.errors, player.controls.scene) == ("", "empty")


def test_an_edited_scene_says_how_to_see_it(play):
    player = play()
    reload(player, SAND.replace("init empty {}", "init empty { fill sand }"))
    assert "Press R" in player.shown("notice")
    player.press("r")
    assert player.frame.counts[1] == 1200


@pytest.fixture
def compiler(monkeypatch):
    """Nothing compiles in this process, and the other seems busy until the event is set."""
    done, finished = threading.Event(), Precompiler.finished.fget
    monkeypatch.setattr(
        "rulec.backends.numba.compiler.object_code", lambda *_: sys.exit("compiled here")
    )
    monkeypatch.setattr(Precompiler, "finished", property(lambda p: done.is_set() and finished(p)))
    return done


def uncached(text):
    return text.replace("chance(slip)", f"chance(slip) and x != {random.randrange(2000, 2**30)}")


def test_the_world_runs_while_another_process_compiles(play, compiler):
    scenes = "init floor { fill stone if y == height - 1\n fill sand if y == 9 and x == 5 }"
    falling, rising = (re.sub("init floor.*", scenes, uncached(text)) for text in (SAND, RISING))
    player = play(falling, engine="auto")
    player.stroke((5, 5))
    player.press("n")
    assert (player.frame.engine, player.cells_of("sand")) == ("reference", {(5, 6)})
    compiler.set()
    player.until(lambda: player.frame.engine == "bytes")

    # After an edit the old kernels go on, and whatever is chosen meanwhile carries over.
    compiler.clear()
    in_place(rising)
    player.until(lambda: player.frame.coming)
    player.press("n")
    assert (player.frame.engine, player.cells_of("sand")) == ("bytes", {(5, 7)})
    assert "compiling… the old rules still apply" in player.window.status
    player.press("Shift+m")
    player.drag(player.spot("param slip").center)
    half = player.controls.settings.params[0].value
    assert (0 < half < 1, player.frame.program.params[0].value) == (True, 1)
    player.controls.set_param("slip", "100%")
    compiler.set()
    player.until(lambda: not player.frame.coming)
    player.press("n")
    assert (player.cells_of("sand"), player.controls.scene) == ({(5, 8)}, "floor")
    assert player.shown("notice") == "Reloaded sand.rules"

    # Taking an edit back needs no compiling, and stops that of the edit.
    compiler.clear()
    in_place(uncached(SAND))
    player.until(lambda: player.frame.coming)
    reload(player, falling)
    assert (player.frame.compiling, player.frame.program.text) == (False, falling)


def test_the_world_runs_while_an_edit_is_checked(play, monkeypatch):
    player, checking, go_on = play(), threading.Event(), threading.Event()
    edited = reloading.edited
    monkeypatch.setattr(
        reloading, "edited", lambda *a: (checking.set(), go_on.wait(60), edited(*a))[2]
    )
    player.press("space")
    in_place(RISING)
    player.until(checking.is_set)
    later = player.frame.generation + 3
    player.until(lambda: player.frame.generation > later)
    assert player.frame.program.text == SAND
    go_on.set()
    player.until(lambda: player.frame.program.text == RISING)


def test_a_world_too_large_to_run_without_kernels_says_that_it_waits(play, compiler):
    player = play(uncached(SAND), engine="auto", size=(1000, 700))
    player.press("space")
    assert (player.frame.generation, player.window.status[1]) == (0, "waiting")
    compilation = player.window.runner.session.compilation
    player.window.close()
    compiler.set()
    assert compilation.finished


@pytest.mark.parametrize(
    "flags", [{}, {"edges": "infinite"}, {"edges": "infinite", "engine": "hashlife"}]
)
def test_the_kernels_that_are_asked_after_are_those_that_get_loaded(flags, monkeypatch):
    launch, loaded, load = Launch.open("life", size=(65, 64), **flags), set(), cache.load
    monkeypatch.setattr(cache, "load", lambda units, **_: loaded.update(units) or load(units))
    simulation = launch.simulation()
    simulation.step(1)
    simulation.counts()
    Painter(simulation, tuning=Tuning(worth_compiling=0)).packed(simulation.window)
    assert loaded
    assert loaded <= set(units_of(launch))


def test_a_finite_world_takes_its_part_of_a_vast_pattern():
    leaves = np.zeros((2, 8, 8), np.uint8)
    leaves[1, 2, 3] = 1
    everywhere = Quadtree(leaves, (np.array([[0] * 4, [1] * 4]),) * 40, -(2**42), -(2**42))
    plane = compile_source("size 16x8\nedges infinite\nstate a black\nstate b white")
    snapshot = Snapshot(Start(everywhere), plane, [0, 4**40])
    (block,) = snapshot.carried_to(replace(plane, edges=Edges())).content
    assert np.argwhere(block.cells).tolist() == [[2, 3], [2, 11]]


def test_an_edit_is_checked_once_and_a_drawing_that_does_not_fit_is_shown(play, monkeypatch):
    player, checks, check = play(), [], pipeline.check
    monkeypatch.setattr(pipeline, "check", lambda *given: checks.append(1) or check(*given))
    reload(player, SAND + 'init far { draw at (900, 0) "*" }\n')
    player.until(lambda: "does not fit" in player.frame.warnings)
    assert len(checks) == 1
