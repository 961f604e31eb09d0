"""Kernels paint the scenes and the colours that NumPy does, and only where they pay."""

import numpy as np
import pytest

from rulec.backends.numba import cache, ledger
from rulec.base.errors import RulecError
from rulec.base.tuning import Tuning
from rulec.engines.tiled import planes
from rulec.front.pipeline import compile_source, override
from rulec.render import painter
from rulec.render.painter import Painter
from rulec.render.pixels import Palette, unpack
from rulec.session import scenes
from rulec.session.simulation import Simulation
from rulec.world.grid import Block, Box
from tests.looks import LOOKS

PROGRAM = compile_source(LOOKS)


@pytest.mark.parametrize("size", [(75, 21), (300, 70), (7, 3)])
def test_a_compiled_scene_has_the_same_cells_and_values(size):
    program, _ = override(PROGRAM, size=size)
    (expected,) = scenes.paint(program, program.scenes[0], 2**64 - 1)
    found = scenes.paint_compiled(program, program.scenes[0], 2**64 - 1)
    assert [plane.tobytes() for plane in found.planes] == [p.tobytes() for p in expected.planes]


@pytest.mark.parametrize("box", [Box(0, 0, 75, 21), Box(9, 2, 64, 17)])
def test_compiled_shades_have_the_same_colours(monkeypatch, box):
    world = Simulation(PROGRAM, seed=5)
    world.step(3)
    expected = Painter(world).packed(box)
    monkeypatch.setattr(painter, "shade", None)  # so that NumPy cannot stand in
    compiled = Painter(world, tuning=Tuning(cells_to_draw=(0, 0), compile_seconds=0))
    assert np.array_equal(compiled.packed(box), expected)
    assert np.array_equal(compiled.pixels(box), unpack(expected))
    rgba = compiled.pixels(box, np.zeros((box.height, box.width, 4), np.uint8))
    assert np.array_equal(rgba[..., :3], unpack(expected))
    assert (rgba[..., 3] == 255).all()


@pytest.mark.parametrize("width", [1, 32, 64, 65, 200])
@pytest.mark.parametrize("repeats", [1, 11])  # the second has more than 256 colours
def test_the_kernel_draws_any_block_and_stays_inside_its_buffer(width, repeats):
    states = PROGRAM.states[:4] * 6 * repeats
    states, rng = states[:256], np.random.default_rng(1)
    cells = rng.integers(0, len(states), (3, width), np.uint8)
    grains, block = rng.integers(0, 256, cells.shape, np.uint8), Block(2**70 - 9, -2, cells)
    palette = Palette(states, 2**64 - 1)
    memory = np.full(3 * cells.size + 2, 77, np.uint8)
    palette.drawer.draw(block, 2**80, memory[1:-1].reshape(3, width, 3), 255, grains)
    expected = unpack(palette.packed(block, 2**80, grains))
    assert memory.tolist() == [77, *expected.ravel().tolist(), 77]


@pytest.mark.parametrize(("engine", "size"), [("reference", (1024, 512)), ("auto", (75, 21))])
def test_small_worlds_and_the_reference_engine_compile_nothing_to_draw(monkeypatch, engine, size):
    program, _ = override(PROGRAM, size=size)
    monkeypatch.setattr(ledger, "repays", lambda *_: True)
    monkeypatch.setattr(scenes, "paint_compiled", None)
    world = Simulation(program, seed=1, engine=engine)
    monkeypatch.setattr(cache, "load", None)
    drawing = Painter(world)
    assert len({drawing.pixels(world.window).tobytes() for _ in range(4)}) == 1


def test_a_scene_is_compiled_once_that_would_have_paid(monkeypatch, tmp_path):
    monkeypatch.setenv("RULEC_CACHE_DIR", str(tmp_path))
    assert [ledger.repays("one", 0.4, 1) for _ in range(4)] == [False, False, True, True]
    assert not ledger.repays("another", 0.4, 1)
    assert ledger.repays("a huge one", 2, 1)
    for page in tmp_path.rglob("*.saving"):
        page.write_bytes(b"\xff")
    assert not ledger.repays("one", 0.4, 1)


def test_numpy_paints_what_kernels_have_no_memory_for(monkeypatch):
    world, refusals = Simulation(PROGRAM, seed=5), []
    expected = Painter(world).packed(world.window)

    def refuse(needed, what):
        refusals.append(what)
        raise RulecError(f"{what} needs too much memory")

    monkeypatch.setattr(planes, "require_memory", refuse)
    compiled = Painter(world, tuning=Tuning(cells_to_draw=(0, 0), compile_seconds=0))
    for _ in range(2):
        assert np.array_equal(compiled.packed(world.window), expected)
    assert len(refusals) == 1

    monkeypatch.setattr(scenes, "_repays_compiling", lambda *_: True)
    (found,) = scenes.paint(PROGRAM, PROGRAM.scenes[0], 5, may_compile=True)
    assert np.array_equal(found.cells, world.read(world.window))
    assert len(refusals) == 2
