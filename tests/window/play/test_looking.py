from pathlib import Path
from random import Random
from types import SimpleNamespace

import numpy as np
import pygame
import pytest

from rulec.engines import quadtrees
from rulec.front.pipeline import compile_source
from rulec.session.simulation import Simulation
from rulec.session.start import Start
from rulec.tools.window.playing.viewport import Viewport, look
from rulec.tools.window.screen.window import Options
from rulec.world.grid import Block, Box


def test_the_wheel_zooms_about_the_pointer(play):
    player = play()
    player.stroke((7, 9))
    pointer, scale = player.pixel(7, 9), player.controls.camera.scale
    player.scroll(pointer, 2)
    assert player.controls.camera.scale > scale
    assert player.window.screen.get_surface().get_at(pointer)[:3] == (255, 204, 0)
    player.click("fit")
    assert player.pixel(7, 9) == pointer


def test_panning_and_painting_far_out_on_the_plane(play):
    far = -(10**17)
    player = play("life", Options(origin=(far, far), scale=8), edges="infinite", init="glider")
    x, y = player.pixel(far + 64, far + 48)
    player.drag((x, y), (x + 80, y - 16), button=pygame.BUTTON_MIDDLE)
    player.drag((x, y))
    assert (far + 54, far + 50) in player.cells_of("alive")
    assert player.colour(far + 54, far + 50) == "#ffffff"
    player.press("f")
    assert player.controls.camera.visible().overlap(Box(62, 46, 3, 3))
    assert np.count_nonzero(player.frame.seen.cells) == 2
    player.drag((x, y))
    assert player.shown("notice") == "Zoom in to paint"


def test_a_pattern_file_opens_in_view_and_can_be_followed(play):
    Path("glider.rle").write_text("#CXRLE Pos=5000,-7000\nx = 3, y = 3\nbo$2bo$3o!")
    player = play("glider.rle", Options(follow=True, every=200))
    assert {player.colour(*cell) for cell in player.cells_of("alive")} == {"#ffffff"}
    player.press("n")
    player.until(lambda: player.frame.generation == 200)
    player.settle()
    assert (5051, -6950) in player.cells_of("alive")
    assert player.colour(5051, -6950) == "#ffffff"


def test_a_resized_window_refits_the_world(play):
    player = play(init="floor")
    player.window.screen.size = (1500, 972)
    player.settle()
    assert (player.controls.camera.scale, player.colour(39, 29)) == (30, "#8080ff")


@pytest.mark.parametrize("kind", ["finite", "blocks", "tree"])
@pytest.mark.parametrize("factor", [1, 2, 4, 8, 32, 1024])
def test_from_afar_each_square_shows_its_highest_state(kind, factor):
    random, corner = Random(factor), 0 if kind == "finite" else -77
    cells = np.zeros((150, 201), np.uint8)
    for _ in range(60):
        cells[random.randrange(150), random.randrange(201)] = random.randint(1, 3)
    edges = "wrap" if kind == "finite" else "infinite"
    program = compile_source(f"size 201x150\nedges {edges}\nstate s[0..3] black white")
    world = Simulation(program, Start([Block(corner, corner, cells)]), engine="reference")
    if kind == "tree":
        tree = quadtrees.build([Block(0, 0, cells)])
        tree = type(tree)(tree.leaves, tree.levels, tree.x + corner, tree.y + corner)
        engine = SimpleNamespace(holds_tree=True)
        world = SimpleNamespace(program=program, read=world.read, engine=engine)
        world.quadtree = lambda: tree
    view = Viewport.covering(Box(corner + 19, corner - 5, 160, 120), factor)
    expected = np.zeros((view.squares.height, view.squares.width), np.uint8)
    for y, x in np.argwhere(cells).tolist():
        square = Box((x + corner) // factor, (y + corner) // factor, 1, 1)
        if square.overlap(view.squares):
            place = square.within(view.squares)
            expected[place] = np.maximum(expected[place], cells[y, x])
    seen = look(world, view).cells
    if kind == "tree" and factor >= 8:
        # A node is not split to find its square, so a state may show one square early.
        grown = np.pad(seen, ((1, 0), (1, 0)))
        near = np.maximum.reduce([seen, grown[1:, :-1], grown[:-1, 1:], grown[:-1, :-1]])
        assert (near[1:, 1:] >= expected[1:, 1:]).all()
        assert 0 < np.count_nonzero(seen) <= 60
    else:
        assert (seen == expected).all()


@pytest.mark.parametrize("density", [1.5, 2])
def test_a_dense_screen_gets_the_same_layout_in_more_pixels(play, monkeypatch, density):
    class Dense(pygame.Window):
        def __init__(self, title, size, **flags):
            super().__init__(title, size, **flags)
            scale = density if flags.get("allow_high_dpi") else 1
            self.pixels = pygame.Surface([side * scale for side in size])

        def get_surface(self):
            super().get_surface()
            return self.pixels

    monkeypatch.setattr(pygame, "Window", Dense)
    player = play(init="floor")
    player.stroke((39, 3))
    assert player.cells_of("sand") == {(39, 3)}
    player.point((0, 0))
    surface, ui = player.window.screen.get_surface(), player.window.ui
    for cell, colour in (((39, 3), "ffcc00"), ((0, 29), "8080ff"), ((38, 3), "101010")):
        pixel = [int(side * density) for side in player.pixel(*cell)]
        assert bytes(surface.get_at(pixel)[:3]).hex() == colour
    label = ui.label("Sharp text", (0, 0, 0), "plain")
    assert label.width == pytest.approx(density * ui.width_of("Sharp text"), abs=1)
    assert 50 < ui.width_of("Sharp text") < 85
