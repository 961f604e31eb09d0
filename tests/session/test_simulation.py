import numpy as np
import pytest

from rulec.base.errors import RulecError
from rulec.session.queue import Proposal, queue
from rulec.session.scenes import find_scene
from rulec.session.simulation import Simulation
from rulec.world.grid import Block, Box
from tests.small_worlds import rows_of, world

STATES = "state air '.' black\nstate sand 's' yellow\nstate stone '#' gray\n"
WANDER = STATES + "rule wander rotate { [sand] -> move (1, 0) }\n"


@pytest.mark.parametrize("edges", ["wrap", "infinite"])
def test_a_snapshot_carries_on_exactly(edges):
    first = world(f"{WANDER}edges {edges}", seed=7)
    first.step(3)
    second = Simulation(first.program, first.snapshot(), engine="reference")
    first.step(4)
    second.step(4)
    assert second.generation == 7 and second.bounds() == first.bounds()
    assert (second.read(first.bounds()) == first.read(first.bounds())).all()


def test_an_interrupted_step_leaves_a_whole_generation():
    rules = STATES + "pass p repeat 2 { rule r { [sand] -> move (1, 0) } }"
    simulation = world(rules, "s......")

    def interrupt(run):
        if (run.view.moment.generation, run.repeat) == (1, 0):
            raise KeyboardInterrupt

    simulation.engine.observer = interrupt
    with pytest.raises(KeyboardInterrupt):
        simulation.step(3)
    assert (simulation.generation, rows_of(simulation)) == (1, ["..s...."])


def test_the_queue_is_in_order_and_changes_nothing():
    rules = """
        pass a { rule r { [sand] -> move (1, 0) } }
        pass b { rule s { [stone] -> set (1, 0) sand } }
    """
    simulation = world(STATES + rules, "s#.", ".s.")
    assert queue(simulation) == [
        Proposal(0, 0, "r", "move", "sand", 1, 0, None, False, "a", 0),
        Proposal(1, 1, "r", "move", "sand", 1, 0, None, True, "a", 0),
        Proposal(1, 0, "s", "set", "stone", 1, 0, "sand", True, "b", 0),
    ]
    assert (simulation.generation, rows_of(simulation)) == (0, ["s#.", ".s."])


def test_the_queue_of_far_islands_is_by_row():
    simulation = world(f"{WANDER}edges infinite", "s")
    simulation.write(Block(10**12, -(10**9), np.ones((1, 1), np.uint8)))
    assert [(p.x, p.y) for p in queue(simulation)] == [(10**12, -(10**9)), (0, 0)]


def test_a_fill_reads_the_world_as_it_found_it_across_bands():
    scene = "init { fill sand if y == 0\nfill sand if at(0, -1) is sand }"
    simulation = world(f"{WANDER}size 300000 x 4\n{scene}")
    assert simulation.read().sum(axis=1).tolist() == [300000, 300000, 0, 0]


@pytest.mark.parametrize(
    ("mistake", "message"),
    [
        (lambda s: s.step(-1), "cannot step backwards"),
        (lambda s: s.read(Box(1, 0, 2, 1)), r"2x1 cells at \(1, 0\): outside the 2x1 world"),
        (lambda s: s.write(Block(-1, 0, np.ones((1, 1), np.uint8))), "outside the 2x1 world"),
        (lambda s: Simulation(s.program, seed=2**64), "a seed is a whole number"),
        (lambda s: find_scene(s.program, "dune"), "did you mean `dunes`"),
        (lambda s: world(f"{WANDER}size 60000 x 60000"), "GiB of memory"),
    ],
)
def test_mistakes_are_named(mistake, message):
    with pytest.raises(RulecError, match=message):
        mistake(world(WANDER + "init dunes { fill sand }", "s."))
