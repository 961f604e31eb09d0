"""A compiled world takes a real param as it runs. The reference engine reads the text again."""

from contextlib import suppress

import numpy as np
import pytest

import rulec
from rulec.base.files import bundled_rulesets
from rulec.base.tuning import Effort, Tuning
from rulec.render.painter import Painter
from tests.engines.agreement import assert_same_world
from tests.looks import LOOKS

STILL = """
size 40 x 9
param early = 0.0 in 0..1
param late = 0.0 in 0..1
param top = 1.0 in 0..9
param unread = 0.5
layer u in 0.0..top
layer v in 0.0..1.0
state air black
pass first { rule a { [*] if early > 0.9 -> u = 1 } }
pass second { rule b { [*] if late > 0.9 -> v = 1 } }
measure m = unread
"""


def pair(ruleset, **options):
    compiled, reference = (
        ruleset.world(seed=3, engine=e, **options) for e in ("auto", "reference")
    )
    compiled._simulation.measuring = Effort(hasty := Tuning(worth_compiling=0))
    compiled._painter = Painter(compiled._simulation, tuning=hasty)
    return compiled, reference


def assert_alike(compiled, reference):
    """It steps before it draws, since loading more kernels works out every formula again."""
    assert_same_world(compiled._simulation, reference._simulation)
    for _ in range(2):
        compiled.step(), reference.step()
        assert_same_world(compiled._simulation, reference._simulation)
        assert np.array_equal(compiled.rgb(), reference.rgb())
        assert repr(compiled.measures()) == repr(reference.measures())


@pytest.mark.filterwarnings("ignore:.*NaN")
@pytest.mark.parametrize("name", bundled_rulesets())
def test_every_real_param_of_a_bundled_ruleset(name):
    ruleset, rng = rulec.load(name), np.random.default_rng(1)
    program = ruleset.world(init=[[0]], engine="reference")._simulation.program
    params = [each for each in program.params if each.name in program.settable]
    if not params:
        pytest.skip("it has none")
    cells = rng.integers(0, len(program.states), (20, 40))
    compiled, reference = pair(
        ruleset, init=cells, edges="wrap" if program.edges.infinite else None
    )
    engine = compiled._simulation.engine
    for _ in range(2):  # before the kernels of shades and measures are loaded, and after
        for param in params:
            value = np.clip(
                float(param.value or 0.1) * rng.uniform(0.6, 1.4), *map(float, param.range)
            )
            with suppress(rulec.RulecError):  # a value may not go with the others
                compiled.params[param.name] = value
        assert dict(compiled.params) != dict(reference.params)
        reference.params.update(compiled.params)
        assert_alike(compiled, reference)
    assert_alike(compiled.copy(), reference.copy())
    assert compiled._simulation.engine is engine or program.conserved


@pytest.mark.filterwarnings("ignore:.*NaN")
def test_bounds_starting_values_and_walls_follow():
    compiled, reference = pair(rulec.loads(LOOKS.replace("wall rock", "wall sand")))
    engine = compiled._simulation.engine
    for glow in (2.5, 400.25, 3):
        for world in (compiled, reference):
            world.params["glow"] = glow
            world[3, 4:9] = "sand"
            world.fields["heat"] = 10 * glow
        assert_alike(compiled, reference)
    assert compiled._simulation.engine is engine


@pytest.mark.parametrize("top", [-1, 1e-20, 1e-50])
def test_what_the_text_would_refuse_is_refused(top):
    world = rulec.loads(STILL.replace("1.0 in 0..9", "1.0")).world()
    with pytest.raises(rulec.RulecError, match="bad-range"):
        world.params["top"] = top
    assert world.params["top"] == 1


@pytest.mark.parametrize(
    ("name", "value", "woken"),
    [
        ("early", 0.5, [0]),
        ("late", 0.5, [1]),
        ("late", 0, []),
        ("unread", 1, []),
        ("top", 2, [0, 1]),
    ],
)
def test_only_the_passes_that_read_a_param_wake(name, value, woken):
    world = rulec.loads(STILL).world()
    engine = world._simulation.engine
    engine.time_passes()
    world.step(9)
    world.params[name] = value / 4  # by now, the waking at the start is long past
    world.step(9)
    before = engine.pass_times()
    world.params[name] = value
    world.step(9)
    assert [n for n, (_, cells) in engine.pass_times().items() if cells > before[n][1]] == woken
