"""Sleeping, long chains, the pool of the infinite plane, and Ctrl-C."""

import gc
import os
import signal
import threading
import weakref
from concurrent.futures import ThreadPoolExecutor

import numpy as np
import pytest

from rulec.base.errors import RulecError
from rulec.engines.tiled.threads import ThreadPool
from rulec.front.pipeline import compile_source
from rulec.session.simulation import Simulation
from rulec.session.start import Start
from rulec.world.grid import Block, Box
from tests.engines.agreement import SMALL_TILES, assert_same_world

LIFE = """
    state dead black
    state alive white
    rule birth { [dead] if count(alive) == 3 -> alive }
    rule death { [alive] if count(alive) not in 2..3 -> dead }
"""
FALL = """
    state air black
    state sand yellow
    state stone gray
    rule fall { [sand] -> move (0, 1) }
"""
GLIDER = np.array([[0, 1, 0], [0, 0, 1], [1, 1, 1]], np.uint8)


def world(text, engine, *blocks, **options):
    start = Start(blocks) if blocks else None
    return Simulation(compile_source(text), start, engine=engine, **{"seed": 1, **options})


def awake(simulation):
    return simulation.engine.awake_cells()


def test_a_pile_sleeps_and_falls_as_one_when_its_floor_goes():
    scene = "init { fill sand if y < 190\nfill stone if y == 190 }"
    pile = world(f"size 512 x 200\nedges wall\n{FALL}\n{scene}", "bytes")
    pile.step(3)
    assert awake(pile) == 0
    pile.write(Block(300, 190, np.zeros((1, 1), np.uint8)))
    pile.step(1)
    assert pile.read(Box(300, 0, 1, 200)).ravel().tolist() == [0] + [1] * 190 + [0] * 9
    assert 0 < awake(pile) <= 128 * 200


def test_only_the_tile_where_a_chance_could_fire_stays_awake():
    text = """
        size 512 x 128
        state air '.' black
        state seed 's' green
        rule sprout { [seed] if chance(0.0001%) -> air }
        init { draw at (200, 40) "s" }
    """
    field = world(text, "bytes")
    field.step(50)
    assert awake(field) == 128 * 32


def test_a_chance_under_not_keeps_its_tile_awake():
    text = """
        state air '.' black
        state seed 's' green
        rule wither { [seed] if not chance(99%) -> air }
        init { draw "s" }
    """
    field = world(text, "bytes")
    field.step(3)
    assert field.counts()[1] == 1
    field.step(3000)
    assert field.counts()[1] == 0


@pytest.mark.parametrize("edges", ["wrap", "infinite"])
def test_a_blinker_sleeps_and_keeps_its_phase(edges):
    blinker = world(f"edges {edges}{LIFE}", "bits", Block(5, 5, np.ones((1, 3), np.uint8)))
    blinker.step(10**15 + 1)
    assert (awake(blinker), blinker.bounds()) == (0, Box(6, 4, 1, 3))
    blinker.step(10**15 + 1)
    assert (blinker.generation, blinker.bounds()) == (2 * 10**15 + 2, Box(5, 5, 3, 1))


@pytest.mark.parametrize("conflicts", ["flow", "maxflow"])
@pytest.mark.parametrize("gap", [0, 1], ids=["cycle", "chain"])
def test_a_chain_or_cycle_of_a_million_cells_advances(conflicts, gap):
    text = f"""
        conflicts {conflicts}
        size 1000000 x 1
        state air black
        state car[1..2] red blue
        state wrong_way green
        rule drive {{ [car] -> move (1, 0) }}
        rule meet {{ [wrong_way] -> move (-1, 0) }}
        init {{ fill car if x >= {gap} }}
    """
    road = world(text, "bytes")
    before = road.read()
    road.step(2)
    assert np.array_equal(road.read(), np.roll(before, 2))


@pytest.mark.parametrize("engine", ["bytes", "bits"])
def test_two_gliders_a_billion_cells_apart_cost_two_tiles(engine):
    far = -(10**9) // 256 * 256
    sky = world(
        f"edges infinite{LIFE}", engine, Block(20, 20, GLIDER), Block(far + 20, far + 20, GLIDER)
    )
    assert sky.engine.tile_count == 2
    sky.step(4 * 2560)
    assert sky.engine.tile_count == 2
    assert np.array_equal(sky.read(Box(far + 2580, far + 2580, 3, 3)), GLIDER)
    assert sky.counts() == [0, 10]


def test_the_pool_shrinks_when_a_pattern_dies():
    dots = [
        Block(300 * x, 100 * y, np.ones((1, 1), np.uint8)) for x in range(20) for y in range(20)
    ]
    sky = world(f"edges infinite{LIFE}", "bits", Block(-50, -50, GLIDER), *dots)
    assert len(sky.engine.tiles) >= 400
    sky.step(8)
    assert len(sky.engine.tiles) == 16
    assert np.array_equal(sky.read(Box(-48, -48, 3, 3)), GLIDER)


def test_a_chance_in_empty_space_does_not_fill_the_plane_with_tiles():
    text = """
        edges infinite
        state air black
        state rock gray
        rule wait { [air] if chance(50%) -> stay }
        rule crust { [air] rock if x > 3 -> rock }
    """
    plane = world(text, "bytes", Block(10, 10, np.ones((1, 1), np.uint8)))
    plane.step(200)
    assert (plane.engine.tile_count, plane.bounds()) == (1, Box(4, 10, 7, 1))


@pytest.mark.parametrize(
    "rules",
    [
        "rule mix rotate { [*] -> swap (3, 0) }",
        "pass mix repeat 5 { rule mix rotate { [*] if not moved(mix) -> 30%: swap (2, 0) } }",
    ],
    ids=["rivals", "marks"],
)
def test_empty_cells_that_swap_compete_with_particles_and_do_not_fill_the_plane(rules):
    text = f"edges infinite\nstate air black\nstate dye red\n{rules}"
    drop = Block(3, 3, np.ones((2, 2), np.uint8))
    for seed in range(24):
        compiled = world(text, "bytes", drop, seed=seed, threads=1, tuning=SMALL_TILES)
        reference = world(text, "reference", drop, seed=seed)
        compiled.step(2)
        reference.step(2)
        assert_same_world(compiled, reference)
    compiled.step(30)
    assert compiled.engine.tile_count < 50


def test_threads_that_step_one_world_take_turns():
    shared, alone = (world(f"size 200 x 200\nedges infinite{LIFE}", "bits") for _ in range(2))
    with ThreadPoolExecutor(2) as pool:
        list(pool.map(shared.step, [5] * 200))
    alone.step(1000)
    assert_same_world(shared, alone)


def test_ctrl_c_does_not_wait_for_a_slow_generation_but_reading_does(monkeypatch):
    text, run = f"size 2048 x 2048\n{FALL}", ThreadPool.run
    falling = world(text, "bytes", Block(0, 0, np.ones((1, 1), np.uint8)), threads=1)
    interrupted, waits = threading.Event(), []

    def dawdle(*arguments):
        signal.pthread_kill(threading.main_thread().ident, signal.SIGINT)
        waits.append(interrupted.wait(5))
        run(*arguments)

    monkeypatch.setattr(ThreadPool, "run", dawdle)
    with pytest.raises(KeyboardInterrupt):
        falling.step(10)
    assert falling.generation == 1
    threading.Timer(0.05, interrupted.set).start()
    assert falling.read(Box(0, 0, 1, 3)).ravel().tolist() == [0, 1, 0]
    assert waits == [True]


@pytest.mark.parametrize("threads", [1, 2])
def test_ctrl_c_stops_an_endless_step_and_leaves_the_world_whole(threads):
    text = f"size 1024 x 256\n{FALL}\ninit {{ fill 40% sand }}"
    falling = world(text, "bytes", threads=threads)
    threading.Timer(0.2, os.kill, (os.getpid(), signal.SIGINT)).start()
    with pytest.raises(KeyboardInterrupt):
        falling.step(10**12)
    again = world(text, "bytes", threads=1)
    again.step(falling.generation)
    assert_same_world(falling, again)


@pytest.mark.parametrize("number", [signal.SIGTERM, signal.SIGHUP, signal.SIGALRM])
def test_other_signals_stop_a_plane_that_keeps_making_tiles(number):
    gliders = [Block(300 * x, 7 * x, GLIDER) for x in range(100)]
    sky = world(f"edges infinite{LIFE}", "bits", *gliders, threads=1)
    previous = signal.signal(number, signal.default_int_handler)
    try:
        threading.Timer(0.1, os.kill, (os.getpid(), number)).start()
        with pytest.raises(KeyboardInterrupt):
            sky.step(10**6)
    finally:
        signal.signal(number, previous)
    sky.step(1)
    assert sky.counts() == [0, 500]


def test_a_world_too_big_for_memory_is_refused_by_size(monkeypatch):
    monkeypatch.setattr("rulec.base.memory.memory_limit", lambda: 2**30)
    with pytest.raises(RulecError, match=r"a 60000x60000 world needs about 4\.3 GiB"):
        world(f"size 60000 x 60000{LIFE}", "auto")


@pytest.mark.parametrize("edges", ["wrap", "infinite"])
def test_a_dropped_world_frees_its_memory_at_once(edges):
    sky = world(f"edges {edges}{LIFE}", "bits", Block(0, 0, GLIDER))
    sky.engine.record(3, 1)
    heap = weakref.ref(sky.engine._runtime.heap)
    gc.disable()
    try:
        del sky
        assert heap() is None
    finally:
        gc.enable()
