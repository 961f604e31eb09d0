"""What a game's own loop calls."""

from collections import defaultdict
from unittest.mock import Mock

import numpy as np
import pygame
import pytest

import rulec
from tests.commands import ROOT
from tests.test_docs import examples

CAVE = """
param deep = 3 in 1..9
field heat in 0..100 = 20
state air black
state stone grainy gray white { heat = 5 }
state water[1..deep] blue cyan
class solid = stone
class wet = water
class powder
shade stone by heat in 0..100 if x == 0: own red
"""
ROW = [["air", "stone", "water[1]", "water[2]", "water[3]"]]


def cave(cells=ROW * 2, **options):
    return rulec.loads(CAVE).world(init=cells, **{"engine": "reference", "seed": 1, **options})


def test_classes_name_their_states():
    classes = list(rulec.loads(CAVE).classes.items())
    assert classes == [("solid", ["stone"]), ("wet", ROW[0][2:]), ("powder", [])]


@pytest.mark.parametrize(
    ("states", "picked"),
    [
        ("solid", [1]),
        ("water", [2, 3, 4]),
        ("water[2]", [3]),
        ("water[2..deep]", [3, 4]),
        ("!air & !(water[1] | solid)", [3, 4]),
        (" * ", [0, 1, 2, 3, 4]),
        ("powder", []),
        (["air", 3, "solid", "stone"], [0, 1, 3]),
        (np.uint8(4), [4]),
        ([], []),
    ],
)
def test_a_mask_takes_any_set(states, picked):
    mask = cave().mask(states)
    assert mask.dtype == bool and mask.tolist() == [[x in picked for x in range(5)]] * 2


def test_sets_and_names_follow_a_param():
    world = cave([["air", "water[2]"]])
    assert not world.mask("water[deep]").any()
    world.params["deep"] = 2
    assert world.mask("water[deep]").tolist() == [[False, True]] and len(world.counts()) == 4


def test_a_mask_knows_all_256_states():
    world = rulec.loads("state n[0..255] red blue").world(init=[range(256)], engine="reference")
    assert np.flatnonzero(world.mask("n[7] | n[254..255]")).tolist() == [7, 254, 255]


def test_assigning_through_a_mask_keeps_the_values_of_the_rest():
    world = cave()
    world.fields["heat"] = 70
    world[world.mask("solid | water[3]")] = "stone"
    assert world.cells.tolist() == [[0, 1, 2, 3, 1]] * 2
    assert world.fields["heat"].tolist() == [[20, 70, 70, 70, 5]] * 2
    wet = world.mask("wet")
    world[wet] = world[wet][::-1]
    world[world.mask("powder")] = []
    assert world.cells.tolist() == [[0, 1, 3, 2, 1]] * 2


@pytest.mark.parametrize("edges", ["wrap", "wall"])
@pytest.mark.parametrize(
    ("x", "y", "radius"),
    [
        (4, 3, 0),
        (4, 3, 2),
        (0.9, 6.2, 2.3),
        (-0.5, -2, 3),
        (10, 3, 1),
        (-(10**30), 0, 5),
        (0, 0, 1e9),
    ],
)
def test_paint_is_a_disc_clipped_at_the_edges(x, y, radius, edges):
    cells = np.random.default_rng(1).integers(0, 3, (7, 9))
    world = cave(cells, edges=edges)
    world.paint(x, y, radius, "water[3]", only="!solid")
    for row, column in np.ndindex(7, 9):
        if (column - x // 1) ** 2 + (row - y // 1) ** 2 <= radius**2 and cells[row, column] != 1:
            cells[row, column] = 4
    assert world.cells.tolist() == cells.tolist()


def test_paint_reaches_anywhere_on_the_plane():
    world = cave([["air"]], edges="infinite")
    world.paint(-(2**55) - 1, 7, 1, "stone")
    assert world.counts()["stone"] == 5 and world[-(2**55), 7] == "stone"


def test_painting_wakes_a_sleeping_world():
    worlds = [
        rulec.load("sand").world(init=np.zeros((150, 300), int), seed=1, engine=engine)
        for engine in ("auto", "reference")
    ]
    for world in worlds:
        world.step(3)
        world.paint(255, 63, 3, "sand")
        world[np.eye(150, 300, 200, bool)] = "water"
        world.step(3)
    np.testing.assert_array_equal(*worlds)


@pytest.mark.parametrize(
    "make",
    [
        lambda channels: np.zeros((2, 5, channels), np.uint8),
        lambda channels: np.zeros((5, 4, channels), np.uint8)[:, 1:3].swapaxes(0, 1),
        lambda channels: np.zeros(20 * channels, np.uint8)[::2],
        lambda channels: bytearray(10 * channels),
    ],
)
@pytest.mark.parametrize("channels", [3, 4])
def test_rgb_fills_a_buffer(make, channels):
    world, out = cave(), make(channels)
    wanted = np.dstack([world.rgb(), np.full((2, 5), 255)])[..., :channels]
    np.testing.assert_array_equal(world.rgb(out=out), wanted)
    assert np.ravel(out).tolist() == wanted.ravel().tolist()


@pytest.mark.parametrize(
    ("slip", "message"),
    [
        ("w.mask('soild')", "did you mean `solid`"),
        ("w.mask('stone or air')", "is not a set of states"),
        ("w.mask('')", "is not a set of states"),
        ("w.mask('air\\nstate x red')", "is not a set of states"),
        ("w.mask('!' * 9999 + 'air')", "is not a set of states"),
        ("w.mask('water[7]')", "its members run from 1 to 3"),
        ("w.mask('deep')", "`deep` is a param"),
        ("w.mask('heat')", "`heat` is a field"),
        ("w.paint(1, 1, 1, 'heat')", "`heat` is a field"),
        ("w.mask(9)", "there is no state 9"),
        ("w.paint(1, 1, 1, 'water')", "`water` is a family of states"),
        ("w[0, 0] = 'water'", "`water` is a family of states"),
        ("cave(edges='wall water')", "`water` is a family of states"),
        ("w.paint(1, 1, 1, 'solid')", "`solid` is a class"),
        ("w.paint(1, 1, 1, 'powder')", "`powder` is a class"),
        ("w.paint(1, 1, -1, 'air')", "the radius must be from 0"),
        ("w.paint(1, 1, 'air', 2)", "the radius must be a number"),
        ("w.paint(np.nan, 1, 1, 'air')", "x must be a number"),
        ("w.paint(99, 99, 1, 'air', only='ari')", "did you mean `air`"),
        ("w[w.cells] = 'air'", "a mask holds True and False"),
        ("w[w.mask('air').T] = 'air'", r"shape \(2, 5\), not \(5, 2\)"),
        ("w[w.mask('air')] = [1, 1, 1]", "picks 2 cells"),
        ("w.rgb(out=np.zeros((5, 2, 3), np.uint8))", r"indexed \[y, x\]"),
        ("w.rgb(out=np.zeros((2, 5, 3)))", "holds float64"),
        ("w.rgb(out=bytes(30))", "read-only"),
        ("w.rgb(out=bytearray(31))", "takes 30 as RGB or 40 as RGBA"),
        ("w.rgb(out=[])", "takes an array or a bytearray"),
    ],
)
def test_a_slip_is_named_and_changes_nothing(slip, message):
    world = cave()
    with pytest.raises(rulec.RulecError, match=message):
        exec(slip, {"w": world, "np": np, "cave": cave})
    np.testing.assert_array_equal(world, cave())


def test_the_manuals_game_can_be_won(monkeypatch):
    game, shots, captions = {}, [], []

    def events():
        return [pygame.Event(pygame.QUIT)] if captions or game["world"].generation > 600 else []

    def flip():
        shots[:] = [pygame.surfarray.array3d(game["screen"])] if captions else []

    monkeypatch.setattr(pygame.event, "get", events)
    monkeypatch.setattr(pygame.mouse, "get_pos", lambda: (700, 50))
    monkeypatch.setattr(pygame.mouse, "get_pressed", lambda: (True, False, False))
    held = {pygame.K_RIGHT: True}
    monkeypatch.setattr(pygame.key, "get_pressed", lambda: defaultdict(bool, held))
    monkeypatch.setattr(pygame.display, "set_caption", captions.append)
    monkeypatch.setattr(pygame.display, "flip", flip)
    monkeypatch.setattr(pygame.time, "Clock", Mock)
    manual = examples((ROOT / "docs/python.md").read_text("utf-8"), "python.md")
    exec(next(each for each in manual if each.options.get("file") == "game.py").text, game)

    world, seen = game["world"], shots[0][::5, ::5].swapaxes(0, 1)
    assert captions == ["You win"] and world[140, 10] == "water"
    player = (seen == (255, 0, 0)).all(axis=2)
    assert player.sum() == 3 and player[game["y"], game["x"]]
    np.testing.assert_array_equal(seen[~player], world.rgb()[~player])
