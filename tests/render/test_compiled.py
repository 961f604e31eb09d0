"""Kernels paint the scenes and the colours that NumPy does, and only where they pay."""

import numpy as np
import pytest

from rulec.backends.numba import cache
from rulec.base.errors import RulecError
from rulec.base.tuning import Effort, Tuning
from rulec.engines.tiled import binding
from rulec.front.pipeline import compile_source, override
from rulec.render import painter
from rulec.render.painter import Painter
from rulec.render.pixels import Palette, unpack
from rulec.session.simulation import Simulation
from rulec.world.grid import Block, Box
from tests.engines.agreement import assert_same_world
from tests.looks import LOOKS

PROGRAM, HASTY = compile_source(LOOKS), Tuning(worth_compiling=0)


SLICED = """
edges wall rock
state air black
state rock gray
state moss 'm' green
rule grow { [air] if count(moss) == 3 -> moss }
init {
    fill 30% rock | moss
    draw at (width - 1, 0) "m"
    fill at(-2, 0) if x % 3 == 0
}
"""


@pytest.mark.parametrize(
    ("text", "engine", "size"),
    [(LOOKS, "bytes", size) for size in ((75, 21), (300, 70), (7, 3))]
    + [(SLICED, "bits", size) for size in ((300, 70), (1, 1), (1, 9), (65, 1))]
    + [(SLICED.replace("at(-2, 0) if", "moss if at(0, 0) is rock and"), "bits", (131, 9))],
    ids=lambda given: str(given)[:9].strip(),
)
def test_a_compiled_scene_has_the_same_cells_and_values(monkeypatch, text, engine, size):
    program, _ = override(compile_source(text), size=size)
    expected = Simulation(program, seed=2**64 - 1, engine="reference")
    monkeypatch.setattr(Simulation, "_painted", None)  # so that NumPy cannot stand in
    found = Simulation(program, seed=2**64 - 1, engine=engine, tuning=HASTY)
    for _ in range(2):
        assert_same_world(found, expected)
        found.step(), expected.step()


@pytest.mark.parametrize("box", [Box(0, 0, 75, 21), Box(9, 2, 64, 17)])
def test_compiled_shades_have_the_same_colours(monkeypatch, box):
    world = Simulation(PROGRAM, seed=5)
    world.step(3)
    expected = Painter(world).packed(box)
    alpha = 255 - (Painter(world).packed(box, transparency=True) >> 24)
    monkeypatch.setattr(painter, "shade", None)  # so that NumPy cannot stand in
    compiled = Painter(world, tuning=HASTY)
    assert np.array_equal(compiled.packed(box), expected)
    assert np.array_equal(compiled.pixels(box), unpack(expected))
    rgba = compiled.pixels(box, np.zeros((box.height, box.width, 4), np.uint8))
    assert np.array_equal(rgba[..., :3], unpack(expected))
    assert np.array_equal(rgba[..., 3], alpha) and len(np.unique(alpha)) > 3


@pytest.mark.parametrize("width", [1, 32, 64, 65, 200])
@pytest.mark.parametrize("repeats", [1, 11])  # the second has more than 256 colours
def test_the_kernel_draws_any_block_and_stays_inside_its_buffer(width, repeats):
    states = PROGRAM.states[:4] * 6 * repeats
    states, rng = states[:256], np.random.default_rng(1)
    cells = rng.integers(0, len(states), (3, width), np.uint8)
    grains, block = rng.integers(0, 256, cells.shape, np.uint8), Block(2**70 - 9, -2, cells)
    palette = Palette(states, 2**64 - 1)
    memory = np.full(3 * cells.size + 2, 77, np.uint8)
    palette.draw(block, 2**80, memory[1:-1].reshape(3, width, 3), 255, grains)
    expected = unpack(palette.packed(block, 2**80, grains))
    assert memory.tolist() == [77, *expected.ravel().tolist(), 77]


@pytest.mark.parametrize(("engine", "size"), [("reference", (1024, 512)), ("auto", (75, 21))])
def test_small_worlds_and_the_reference_engine_compile_nothing_to_draw(monkeypatch, engine, size):
    program, _ = override(PROGRAM, size=size)
    monkeypatch.setattr(binding.Binding, "attach", None)
    world = Simulation(program, seed=1, engine=engine)
    monkeypatch.setattr(cache, "load", None)
    drawing = Painter(world)
    assert len({drawing.pixels(world.window).tobytes() for _ in range(4)}) == 1


def test_kernels_take_over_once_enough_cells_have_been_done():
    effort = Effort(Tuning(worth_compiling=1_000_000))
    assert [effort.repays(400_000) for _ in range(4)] == [False, False, True, True]
    assert Effort().repays(1, times=10_000) and not Effort().repays(10_000)


def test_numpy_paints_what_kernels_have_no_memory_for(monkeypatch):
    program, _ = override(PROGRAM, size=(512, 256))
    world, refusals = Simulation(program, seed=5), []
    expected = Painter(world).packed(world.window)

    def refuse(needed, what):
        if needed > 512 * 256 * 2:  # more than a segment takes
            refusals.append(what)
            raise RulecError(f"{what} needs too much memory")

    monkeypatch.setattr(binding, "require_memory", refuse)
    assert np.array_equal(Painter(world, tuning=HASTY).packed(world.window), expected)
    assert len(refusals) == 1
    assert world.engine.reset(program.scenes[0]) == (False, {}) and len(refusals) == 2


@pytest.mark.parametrize(("frames", "by_numpy"), [(2, 1), (1000, 0)])
def test_a_long_film_is_drawn_by_kernels_from_its_first_frame(frames, by_numpy, monkeypatch):
    world, shaded, shade = Simulation(PROGRAM, seed=5), [], painter.shade
    monkeypatch.setattr(painter, "shade", lambda *given: shaded.append(1) or shade(*given))
    drawing = Painter(world)
    drawing.expect(frames)
    drawing.packed(world.window)
    assert len(shaded) == by_numpy
