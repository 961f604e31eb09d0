"""`shade`, `grainy` and `--show`."""

import io
from pathlib import Path

import numpy as np
import pytest
from click.testing import CliRunner
from PIL import Image

import rulec
from rulec.formats.stream import read_frames
from rulec.front.pipeline import compile_source
from rulec.render.painter import Painter
from rulec.render.pixels import unpack
from rulec.tools.cli.commands.run import command
from tests.quantities import EMBERS, world_of

SHADED = EMBERS + "shade air by soot in 0..2 if soot > 0: own #102030 yellow\n"


@pytest.fixture(autouse=True)
def folder(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    Path("e.rules").write_text(SHADED)


def run(line):
    return CliRunner().invoke(command, f"e.rules -s 3 --engine reference {line}")


def row(shades, values):
    rules = f"size {len(values)} x 1\nlayer v in -9.0..9.0\nstate dish #0a141e\n{shades}"
    world = world_of(rules)
    world.fields["v"] = [values]
    return ["#" + bytes(colour).hex() for colour in world.rgb()[0]]


def test_a_gradient_has_even_stops_and_holds_its_ends():
    assert row("shade dish by v in 0..4: #000000 #ff0000 #ffff03", [-9, 0, 1, 2, 3, 4, 9]) == [
        *("#000000", "#000000", "#800000", "#ff0000", "#ff8002", "#ffff03", "#ffff03")
    ]


def test_the_rounding_is_as_documented():
    values = np.linspace(-0.1, 1.1, 997, dtype=np.float32).tolist()
    expected = []
    for value in values:
        step = min(max(int(value * 256 + 0.5), 0), 256)
        mixed = zip((10, 20, 30), (255, 1, 200), strict=True)
        expected.append(
            "#" + bytes((a * (256 - step) + b * step + 128) // 256 for a, b in mixed).hex()
        )
    assert row("shade dish by v in 0..1: own #ff01c8", values) == expected
    assert row("shade dish by v in 0..1: #0a141e #ff01c8", values) == expected


def test_the_first_shade_that_applies_wins_and_nan_takes_the_first_stop():
    shades = """
        shade dish by sqrt(v) in 0..1 if v < 2: #111111 #222222
        shade dish by v(-1, 0) in 0..1 if v < 4: #333333 #444444
    """
    assert row(shades, [-1, 1, 3, 5]) == ["#111111", "#222222", "#444444", "#0a141e"]


def test_a_grainy_particle_keeps_its_colour_as_it_moves():
    world = world_of("""
        size 400 x 2
        state air black
        state sand grainy #010000 #020000 #030000 #040000
        rule slide { [sand] air -> move (1, 0) }
        init { fill sand if x % 2 == 0 }
    """)
    before = world.rgb()[..., 0]
    world.step(3)
    assert (world.rgb()[..., 0] == np.roll(before, 3, axis=1)).all()
    assert all(70 < count < 130 for count in np.bincount(before.ravel())[1:])


def test_grains_leave_the_colours_of_other_states_alone():
    rules = "state a red blue\nstate b steady red blue\nstate c {} red blue\ninit {{ fill a | b }}"
    assert (world_of(rules.format("grainy")).rgb() == world_of(rules.format("")).rgb()).all()


@pytest.mark.parametrize("show", [None, "heat", "soot"])
def test_every_format_has_the_same_colours(show):
    world = world_of(SHADED)
    world.step(4)
    expected = unpack(Painter(world._simulation, show).packed(world._simulation.window))
    assert (expected == world.rgb()).all() == (show is None)
    flags = "--from 4 -m 1" + (f" --show {show}" if show else "")
    (frame,) = read_frames([run(flags).stdout_bytes], "out")
    assert (unpack(frame) == expected).all()
    for name in ("p.png", "p.gif", "p.webp"):
        run(f"{flags} --scale 1 -o {name}")
        assert (np.asarray(Image.open(name).convert("RGB")) == expected).all()
    drawn = run(f"{flags} --format term").stdout
    assert all("2;{};{};{}m".format(*colour) in drawn for colour in expected.reshape(-1, 3))


def test_a_notebook_shows_the_shades():
    world = world_of(SHADED)
    film = world.animate(1, every=4, scale=1).gif
    assert (np.asarray(Image.open(io.BytesIO(film)).convert("RGB")) == world.rgb()).all()
    still = Image.open(io.BytesIO(world._repr_png_())).resize(world.size, Image.Resampling.NEAREST)
    assert (np.asarray(still) == world.rgb()).all()


def test_a_heat_map_grows_lighter_over_the_values_in_the_frame():
    world = world_of(EMBERS.replace("30%", "100%"), size=(6, 1))
    world[0, 0] = "air"
    world.fields["heat"] = [[20, 1, 1.25, 1.5, 1.75, 2]]
    painter = Painter(world._simulation, "heat")
    colours = unpack(painter.packed(world._simulation.window))[0]
    lightness = (colours @ [0.3, 0.59, 0.11]).tolist()
    assert lightness[0] == 0
    assert lightness == sorted(set(lightness))
    assert (colours[-1].tolist(), painter.ends) == ([255, 250, 200], (1, 2))
    world.fields["heat"] = 100
    assert unpack(painter.packed(world._simulation.window))[0, 1].tolist() == [255, 250, 200]
    assert painter.ends == (-10, 100)


def test_show_names_its_mistakes():
    assert "did you mean `heat`" in str(run("--show haet").exception)
    assert "the format `csv` has none" in run("--show heat --format csv").stderr


def test_measures_are_further_columns():
    world = world_of(SHADED)
    world.step(2)
    header, line = run("--from 2 -m 1 --format csv").stdout.split()
    assert header == "generation,air,ember,stone,warmth,marks"
    *_, warmth, marks = line.split(",")
    assert float(warmth) == pytest.approx(world.fields["heat"][world.cells > 0].sum())
    assert marks == str(world.fields["soot"].sum())


LIBRARY = """
layer v in 0..9 = 9
state air   black
state water steady #000080 #000090
state brine #008080 { like water }
state heat[0..3] black white
shade water by v in 0..9 if x == 0: black #111111
"""


def looks(lines, *states):
    """The colours of a row of these states, under a file that uses `LIBRARY`."""
    Path("library.rules").write_text(LIBRARY)
    Path("user.rules").write_text(f'use "library.rules"\nsize {len(states)} x 1\n{lines}')
    world = rulec.load("user.rules").world(engine="reference")
    for x, state in enumerate(states):
        world[x, 0] = state
    return [bytes(colour).hex() for colour in world.rgb()[0]]


def test_a_file_gives_new_colours_to_used_states():
    lines = "state water #20c0a0\nstate air red { like water }\nstate heat[1..3] #000 #0000fe"
    found = looks(lines, "heat[0]", "heat[2]", "water", "air", "brine")
    assert found == ["000000", "00007f", "20c0a0", "ff0000", "008080"]
    assert compile_source(Path("user.rules").read_text(), "user.rules").states[1].steady


@pytest.mark.parametrize(
    ("sets", "expected"),
    [
        ([], "111111 008080"),
        (["water"], "000001 000001"),
        (["water", "brine"], "000002 000002"),
        (["water", "!air"], "000001 000001"),
        (["(water | air) & !brine"], "111111 008080"),
        (["!water"], "000001 000001"),
    ],
)
def test_shades_of_the_using_file_come_first_and_pass_to_like_states(sets, expected):
    lines = [f"shade {each} by v in 0..9: black #00000{n}" for n, each in enumerate(sets, 1)]
    assert looks("\n".join(lines), "brine", "brine") == expected.split()


def test_alpha_reaches_rgba_and_png_and_nothing_else():
    Path("e.rules").write_text(
        "size 2 x 1\nstate glass #10203040\nshade glass by x in 0..2: own #102030c0"
    )
    pixels = rulec.load("e.rules").world(engine="reference").rgb(np.zeros((1, 2, 4), np.uint8))
    assert pixels.tolist() == [[[16, 32, 48, 64], [16, 32, 48, 128]]]
    for name in ("a.png", "a.gif", "a.txt --format stream"):
        assert run(f"-m 1 -o {name}" + " --scale 1" * ("txt" not in name)).exit_code == 0
    assert np.array_equal(Image.open("a.png"), pixels)
    assert Image.open("a.gif").convert("RGBA").getpixel((0, 0)) == (16, 32, 48, 255)
    assert Path("a.txt").read_text().split()[-2:] == [str(0x302010)] * 2
