"""A released seed means the same frames for ever. If these fail, the code is wrong, not they."""

import hashlib
from pathlib import Path

import pytest

from rulec.pipeline import compile_source, override
from rulec.runtime.simulation import Simulation

DIGESTS = {
    ("overwrite", 0): "1a7f5f6843a59e0e",
    ("exclusive", 156): "4cf2e2d87f3ece9f",
    ("flow", 1): "044e7cf23d0f88c3",
    ("maxflow", 18446744073709551615): "59f41c551a8f9264",
}


def digest(conflicts, seed, engine):
    program = compile_source(Path(__file__).with_name("golden.rules").read_bytes())
    world = Simulation(override(program, conflicts=conflicts)[0], seed=seed, engine=engine)
    frames = hashlib.sha256(world.read().tobytes())
    for generations in (1, 4, 15):
        world.step(generations)
        frames.update(world.read().tobytes())
    return frames.hexdigest()[:16]


@pytest.mark.parametrize("engine", ["reference", "bytes"])
@pytest.mark.parametrize(("conflicts", "seed"), DIGESTS)
def test_the_frames_of_a_seed(conflicts, seed, engine):
    assert digest(conflicts, seed, engine) == DIGESTS[conflicts, seed]
