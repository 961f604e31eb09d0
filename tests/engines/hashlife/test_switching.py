import pytest

from rulec.base.errors import RulecError
from rulec.engines.hashlife import engine as hashlife_engine
from rulec.engines.hashlife import switching
from rulec.engines.hashlife.engine import HashLifeEngine
from rulec.session.simulation import Simulation
from rulec.session.start import Start
from rulec.world.grid import Box
from tests.engines.hashlife.samples import (
    ACORN,
    BLINKER,
    GLIDER,
    LIFE,
    compiled,
    drawn,
    hashlife,
    lattice,
    particles,
    soup,
)

RANDOM = LIFE + "rule decay { [alive] if chance(1%) -> dead }"


def auto(content, source=LIFE, **options):
    return Simulation(compiled(source), Start(content), seed=0, **options)


class Clock:
    """Time that passes only in engines, at so many seconds a generation."""

    def __init__(self, monkeypatch, tiles):
        self.now, self.on_tiles, self.on_hashlife = 0.0, 0.0, 0.0
        for module in (switching, hashlife_engine):
            monkeypatch.setattr(module, "perf_counter", lambda: self.now)
        step, jump = type(tiles).step, HashLifeEngine._jump

        def timed_step(engine, generations):
            self.now += self.on_tiles * generations
            step(engine, generations)

        def timed_jump(engine, generations, *limits):
            self.now += self.on_hashlife * generations
            jump(engine, generations, *limits)

        monkeypatch.setattr(type(tiles), "step", timed_step)
        monkeypatch.setattr(HashLifeEngine, "_jump", timed_jump)


def test_a_huge_step_goes_to_hashlife():
    world = auto([drawn(GLIDER)])
    world.step(4)
    assert world.engine.name != "hashlife"
    world.step(2**40)
    assert (world.engine.name, world.generation) == ("hashlife", 2**40 + 4)
    assert "long" in world.reason
    assert world.bounds() == Box(2**38 + 1, 2**38 + 1, 3, 3)


@pytest.mark.parametrize(
    ("on_tiles", "on_hashlife", "moves"),
    [(1e-3, 1e-5, True), (1e-3, 1e-2, False), (1e-6, 0, False)],
)
def test_the_quicker_engine_keeps_a_long_step(monkeypatch, on_tiles, on_hashlife, moves):
    world, expected = auto([drawn(ACORN)]), hashlife(drawn(ACORN))
    expected.step(switching.LONG_STEP)
    clock = Clock(monkeypatch, world.engine)
    clock.on_tiles, clock.on_hashlife = on_tiles, on_hashlife
    world.step(switching.LONG_STEP)
    assert (world.engine.name == "hashlife") == moves
    assert clock.now < 1.25 * on_tiles * switching.LONG_STEP
    assert (world.generation, particles(world)) == (expected.generation, particles(expected))


@pytest.mark.parametrize(("generations", "steps"), [(1, 100), (100_000, 1)])
def test_the_world_returns_to_tiles_when_they_are_quicker(monkeypatch, generations, steps):
    world, expected = auto([drawn(GLIDER)]), hashlife(drawn(GLIDER))
    clock = Clock(monkeypatch, world.engine)
    world.step(2**30)
    clock.on_tiles, clock.on_hashlife = 1e-6, 1e-2
    world.engine._stride = 64
    for _ in range(steps):
        world.step(generations)
    assert world.engine.name != "hashlife"
    expected.step(world.generation)
    assert particles(world) == particles(expected)


def test_a_trial_that_does_not_fit_leaves_the_world_on_tiles(monkeypatch):
    world = auto([soup(300)], memory=16 << 10)
    Clock(monkeypatch, world.engine).on_tiles = 1e-3
    world.step(switching.LONG_STEP)
    assert (world.engine.name != "hashlife", world.generation) == (True, switching.LONG_STEP)
    with pytest.raises(RulecError, match="does not fit in the 16 KiB"):
        world.step(2**40)
    assert world.generation == switching.LONG_STEP


def test_a_vast_start_is_never_expanded():
    world = auto(lattice(BLINKER, 50))
    world.step(1)
    assert (world.engine.name, world.reason) == ("hashlife", "the pattern is too large to expand")
    copy = Simulation(world.program, world.snapshot())
    copy.step(1)
    assert (copy.generation, copy.counts()) == (2, [0, 3 * 4**50])
    assert copy.bounds() == Box(2, 2, (8 << 50) - 5, (8 << 50) - 7)


def test_a_vast_world_that_outgrows_its_cap_is_not_expanded():
    world = auto(lattice(BLINKER, 11), memory=64 << 10)
    world.write(soup(256))
    with pytest.raises(RulecError, match="does not fit"):
        world.step(switching.LONG_STEP)


def test_a_small_tree_goes_to_tiles_unless_it_is_far_out():
    assert auto(lattice(BLINKER, 3)).engine.name != "hashlife"
    assert auto(lattice(BLINKER, 3, x=2**70)).engine.name == "hashlife"


@pytest.mark.parametrize(("source", "engine"), [(RANDOM, "auto"), (LIFE, "reference")])
def test_a_vast_start_without_hashlife_is_refused(source, engine):
    with pytest.raises(RulecError, match="without HashLife, this pattern needs"):
        auto(lattice(BLINKER, 50), source, engine=engine)
