"""The infinite plane is a world too large to reach the edge of."""

from dataclasses import replace

import numpy as np
from hypothesis import given, settings

from rulec import ir
from rulec.front.pipeline import compile_source
from rulec.session.simulation import Simulation
from rulec.session.start import Start
from rulec.world.grid import Block
from tests.programs import programs


def assert_like_a_large_torus(source, generations):
    program = compile_source(source)
    rng = np.random.default_rng(0)
    blobs = rng.integers(0, len(program.states), (2, 5, 5), np.uint8)
    start = Start([Block(57, 58, blobs[0]), Block(68, 66, blobs[1])], size=(128, 128))
    plane, torus = (
        Simulation(replace(program, edges=edges), start, seed=1, engine="reference")
        for edges in (program.edges, ir.Edges())
    )
    for _ in range(generations):
        plane.step()
        torus.step()
        assert (plane.read() == torus.read()).all()
        assert plane.counts()[1:] == torus.counts()[1:]


@settings(max_examples=15)
@given(programs(infinite=True))
def test_islands_step_as_the_whole_would(source):
    assert_like_a_large_torus(source, 2)


def test_swaps_in_empty_space_still_outrank_others():
    rules = "edges infinite\nstate air black\nstate sand red\nrule r rotate { [*] -> swap (1, 0) }"
    assert_like_a_large_torus(rules, 30)
