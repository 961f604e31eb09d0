"""Fields, layers, looks and used files in the window."""

from fractions import Fraction
from pathlib import Path

import numpy as np
import pygame
import pytest

from rulec import ir
from rulec.formats.fields import FieldFile
from rulec.render.painter import Painter
from rulec.render.sliders import Scale
from rulec.tools.window.playing.viewport import Viewport, look, painted
from rulec.tools.window.screen.window import Options
from rulec.world.grid import Box
from tests.quantities import world_of

WARM = """\
size 8 x 6
param rate = 1 in 1..5
field heat in 0..100 = 10
layer wear in 0..100
state air   '.' #101010
state metal 'm' #808080 { heat = 40 }
shade metal by heat in 40..42: #000000 #0000ff
rule warm { [metal] -> heat = heat + rate, wear = wear + 1 }
init { fill metal if y == 0 }
"""


def values(player, x=0, y=0):
    return [plane.item() for plane in player.simulation.read_block(Box(x, y, 1, 1)).values]


def edit(player, name, text):
    before = player.frame
    Path(name).write_text(text)
    player.until(
        lambda: (player.frame.launch, player.frame.errors) != (before.launch, before.errors)
    )
    player.settle()


def test_the_brush_places_new_particles_and_undo_brings_the_old_back(play):
    player = play(WARM)
    player.press("n", "n", "]")
    assert (values(player), player.colour(3, 0)) == ([42, 2], "#0000ff")
    player.stroke((0, 0))
    assert (values(player), values(player, 5), player.colour(0, 0)) == ([40, 2], [42, 2], "#000000")
    player.press("Ctrl+z")
    assert values(player) == [42, 2]


def test_brushes_raise_and_lower_a_quantity_within_its_range(play):
    player = play(WARM)
    player.click("raise heat", "rectangle")
    player.stroke((0, 0), (2, 1))
    assert (values(player, 2), values(player, 3), values(player, 0, 1)) == (
        [41, 0],
        [40, 0],
        [10, 0],
    )
    player.drag(player.spot("strength").center, (5000, 0))
    player.stroke((1, 0))
    player.stroke((2, 0), button=pygame.BUTTON_RIGHT)
    assert [values(player, x)[0] for x in range(3)] == [41, 100, 0]
    player.press("u", "u")
    assert [values(player, x)[0] for x in range(3)] == [41, 41, 41]
    player.click("raise wear", "fill")
    player.stroke((4, 4))
    assert (values(player, 0, 5), values(player), len(player.cells_of("metal"))) == (
        [10, 1],
        [41, 0],
        8,
    )


def test_with_one_state_the_first_stroke_raises_a_layer_that_has_room(play):
    player = play("size 8 x 6\nstate dish black\nlayer u in 0..100 = 100\nlayer v in 0..100\n")
    player.press("l")
    player.stroke((0, 0), (3, 0))
    assert values(player) == [100, 20]


def test_a_long_thick_line_changes_each_cell_once(play):
    player = play(WARM, size=(200, 9))
    player.click("raise wear", "line")
    player.press("]")
    player.stroke((0, 4), (199, 4))
    assert player.simulation.read_block().values[1].sum(axis=0).tolist() == [3] * 200


def test_a_view_has_a_legend_and_the_value_under_the_pointer(play):
    player = play(WARM)
    player.press("n", "n", "v", "v")
    player.point(player.pixel(1, 0))
    player.settle()
    assert (player.colour(0, 0), player.shown("legend")) == ("#fffac8", "wear 2 0 2")
    assert "(1, 0)  metal  heat 42  wear 2" in player.window.status
    player.point(player.pixel(1, 3))
    player.settle()
    assert "(1, 3)  air  wear 0" in player.window.status
    player.click("view wear")
    assert (player.colour(0, 0), player.shown("legend")) == ("#0000ff", "")


def test_a_reload_keeps_quantities_by_name(play):
    player = play(WARM)
    player.press("n", "n")
    edit(player, "sand.rules", "field age in 0..9 = 3\n" + WARM.replace("0..100 = 10", "0..41"))
    assert values(player) == [3, 41, 2]
    edit(player, "sand.rules", WARM)
    assert player.shown("notice").endswith("Now gone from the world: age")


def test_saving_a_used_file_reloads(play):
    Path("warm.rules").write_text(WARM)
    player = play('use "warm.rules"\n')
    edit(player, "warm.rules", WARM.replace("+ rate", "+ 7"))
    player.press("n")
    assert values(player) == [47, 1]
    edit(player, "warm.rules", 'use "later.rules"\n' + WARM)
    assert "there is no file `later.rules`" in player.frame.errors
    edit(player, "later.rules", "param other = 2\n")
    player.press("n")
    assert (player.frame.errors, values(player)) == ("", [48, 2])


def test_a_save_keeps_quantities_and_can_be_dropped_back(play):
    player = play(WARM)
    player.press("n", "s", "n")
    player.drop("sand-1.npz", (3, 3))
    assert (values(player), player.frame.generation) == ([41, 1], 1)


def test_dropped_particles_bring_their_fields_and_leave_the_layers(play):
    world = world_of(WARM, size=(1, 1))
    world.step(5)
    world.save("one.npz")
    player = play(WARM)
    player.drop("one.npz", (3, 3))
    assert values(player, 3, 3) == [45, 0]


def test_a_field_from_a_file_is_the_start_and_is_shown(play):
    np.save("w.npy", np.arange(48).reshape(6, 8))
    player = play(WARM, Options(show="wear"), fields=(FieldFile.read("wear", "w.npy"),))
    assert (player.colour(7, 5), player.shown("legend")) == ("#fffac8", "wear 0 47")
    player.press("n", "p")
    assert values(player, 2) == [41, 3]
    player.press("r")
    assert values(player, 2) == [40, 2]
    edit(player, "sand.rules", WARM.replace("wear", "rust"))
    player.press("r")
    assert (player.colour(7, 5), values(player, 2)) == ("#101010", [40, 0])


@pytest.mark.parametrize("edges", ["wall", "infinite"])
@pytest.mark.parametrize("factor", [2, 8])
def test_shades_show_from_afar(edges, factor):
    world = world_of(WARM, size=(16, 16), edges=edges)
    world.step(2)
    view = Viewport.covering(Box(0, 0, 16, 16), factor)
    colours = painted(Painter(world._simulation), view, look(world._simulation, view))
    assert set(colours[0].tolist()) == {0xFF0000}
    assert set(colours[1:].ravel().tolist()) == {0x101010}


def test_a_slider_covers_the_declared_range_and_no_more():
    low, high = Fraction("2.2001"), Fraction("2.3999")
    param = ir.Param("T", "decimal", Fraction("2.269"), (low, high))
    scale = Scale.around(param)
    along = [scale.value(step / 500) for step in range(501)]
    assert (along[0], along[-1], along[250]) == (low, high, Fraction("2.3"))
    assert along == sorted(along)
    assert len(set(along)) > 100
    assert not scale.suits(ir.Param("T", "decimal", param.value, (low, Fraction(3))))


def test_a_running_world_is_shaded_by_kernels(play, monkeypatch):
    player = play(WARM, engine="auto", size=(64, 64))
    player.until(lambda: not player.frame.compiling)
    player.press("n")
    monkeypatch.setattr("rulec.render.painter.shade", None)  # so that NumPy cannot stand in
    player.press("n")
    assert player.frame.generation == 2
    assert player.frame.colours[:2, 0].tolist() == [0xFF0000, 0x101010]  # blue is the top byte


def test_the_first_nan_is_shown(play):
    player = play("layer u in 0.0..1.0\nstate s black\nrule share { [s] -> u = u / u }\n")
    assert not player.controls.notice
    player.window.runner.order(lambda: player.window.runner.owe(1))
    player.until(lambda: player.controls.notice)
    player.settle()
    said = "sand.rules:3: rule `share` worked out NaN for `u` in generation 1"
    assert player.shown("notice") == said
