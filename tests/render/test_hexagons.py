"""Pictures of `grid hex`, and the shapes that are painted on it."""

from functools import partial
from itertools import pairwise
from pathlib import Path

import numpy as np
import pytest
from click.testing import CliRunner
from PIL import Image

import rulec
from rulec.tools.cli.commands.run import command
from rulec.world.hexagons import OUTSIDE, Hexagons

RULES = """\
grid hex
size 21 x 21
state air black
state ice white
init { fill ice if x == 10 and y == 10 }
"""
SIDES = {(1, 0), (1, 1), (0, 1), (-1, 0), (-1, -1), (0, -1)}


def ice(world):
    return {(int(x), int(y)) for y, x in np.argwhere(world.cells)}


@pytest.mark.parametrize("wraps", [False, True])
def test_a_pixel_belongs_to_the_nearest_centre(wraps):
    hexagons = Hexagons(4, 5, wraps)
    indices, (left, top) = hexagons.whole(13), map(float, hexagons.centre(0, 0))
    ys, xs = (each.ravel() for each in np.mgrid[-1:6, -4:8])
    down, across = ((np.indices(indices.shape) + 0.5) / 13)[..., None]
    distances = np.hypot(left + xs - ys / 2 - across, top + ys * 0.75**0.5 - down)
    x, y = (each[distances.argmin(axis=2)] for each in (xs % 4 if wraps else xs, ys))
    expected = np.where((x >= 0) & (x < 4) & (y >= 0) & (y < 5), 4 * y + x, OUTSIDE)
    is_clear = np.diff(np.sort(distances)[..., :2])[..., 0] > 1e-4
    assert np.array_equal(indices[is_clear], expected[is_clear])
    assert set(indices.flat) == {*range(20), *[OUTSIDE] * (not wraps)}


@pytest.mark.parametrize("name", ["a.png", "a.gif", "a.webp"])
@pytest.mark.parametrize("edges", ["wrap", "wall"])
def test_the_middle_cell_is_a_hexagon_at_the_middle(tmp_path, monkeypatch, name, edges):
    monkeypatch.chdir(tmp_path)
    Path("a.rules").write_text(RULES)
    line = f"a.rules --engine reference --edges {edges} -m 1 --scale 30 -o {name}"
    assert CliRunner().invoke(command, line).exit_code == 0
    pixels = np.asarray(Image.open(name).convert("RGBA"))
    white = np.argwhere(pixels[..., 0] > 127)
    assert np.allclose(white.mean(axis=0) + 0.5, np.divide(pixels.shape[:2], 2), atol=1)
    assert len(white) == pytest.approx(30 * 30 * 0.866, rel=0.02)
    assert np.allclose(np.ptp(white, axis=0) + 1, (34, 30), atol=1)
    assert (pixels[0, 0, 3] == 0) == ((name, edges) == ("a.png", "wall"))


@pytest.mark.parametrize("radius", [1, 2.5, 7])
def test_a_brush_is_round(radius):
    world = rulec.loads(RULES).world(engine="reference")
    world.paint(10, 10, radius, "ice")
    offsets = [(dx, dy) for dx in range(-10, 11) for dy in range(-10, 11)]
    near = [(dx, dy) for dx, dy in offsets if (dx - dy / 2) ** 2 + 0.75 * dy**2 <= radius**2]
    assert ice(world) == {(10 + dx, 10 + dy) for dx, dy in near}


@pytest.mark.parametrize(("x", "y"), [(17, 6), (3, 19), (19, 14), (8, 1), (400, -300)])
def test_a_thin_line_is_joined_through_sides(x, y):
    world = rulec.loads(RULES).world(engine="reference")
    world.paint_line(10, 10, x, y, 0, "ice")
    path = sorted(ice(world), key=lambda cell: abs(cell[0] - 10) + abs(cell[1] - 10))
    assert all((b[0] - a[0], b[1] - a[1]) in SIDES for a, b in pairwise(path))
    assert path[-1] == (x, y) or path[-1][0] == 20


def test_a_flood_crosses_six_sides_and_the_corner_of_a_torus():
    world = rulec.loads(RULES).world(engine="reference")
    for cell in [(0, 0), (1, 1), (20, 20), (2, 0)]:
        world[cell] = "ice"
    world.flood(1, 1, "air")
    assert ice(world) == {(2, 0), (10, 10)}


@pytest.mark.parametrize("scale", [3, 4, 9])
@pytest.mark.parametrize("edges", ["wrap", "wall"])
def test_a_picture_serves_as_a_start(tmp_path, monkeypatch, scale, edges):
    monkeypatch.chdir(tmp_path)
    Path("a.rules").write_text(RULES.replace("ice if x == 10 and y == 10", "50% ice"))
    line = f"a.rules --engine reference --edges {edges} --size 13x10 -s 1 -m 1 -o a.png --scale"
    start = partial(rulec.load("a.rules").world, size=(13, 10), edges=edges, engine="reference")
    assert CliRunner().invoke(command, f"{line} {scale}").exit_code == 0
    assert ice(start(init="a.png")) == ice(start(seed=1))
    assert CliRunner().invoke(command, f"{line} 2").exit_code == 0
    with pytest.raises(rulec.RulecError, match="too small to tell apart"):
        start(init="a.png")
