"""A built world has the reference engine's cells, quantities and colours.

`make pins` builds every sample for every host, where `make test` builds a few.
"""

import os
import subprocess
from dataclasses import replace
from random import Random

import numpy as np
import pytest

from rulec.analysis import effects
from rulec.base.tuning import TUNING
from rulec.formats.fields import FieldFile
from rulec.formats.saving import save_world
from rulec.tools.building import javascript
from rulec.tools.building.contents import Contents
from tests import fuzz
from tests.building.hosts import MARKS, Script, assert_node_agrees, built, workout
from tests.building.samples import SAMPLES, TUNED, bundled
from tests.commands import needs
from tests.sampling import either
from tests.worlds import GLIDER_RLE

ALWAYS = {
    "node": """tuned events looks states/60 states/256 bundled/sand bundled/life bundled/gray-scott
        bundled/percolation hexagons surveys turns widths any/0 quiet/0 quantities/0""",
    "c": "tuned events hexagons states/256 bundled/life",
    "arm64": "tuned states/256 bundled/life movers/0",
}
# The processors that take the other versions of an x86-64 library's kernels.
OLDER = ("Haswell", "Nehalem")


def builds():
    for host, some in ALWAYS.items():
        marks = [*MARKS[host], *([needs("qemu-x86_64")] if host == "c" else [])]
        for name in SAMPLES if os.environ.get("PINS") == "all" else some.split():
            yield pytest.param(name, host, marks=marks)


@pytest.mark.parametrize(("name", "host"), list(builds()))
def test_the_same_frames(name, host, tmp_path):
    launch = SAMPLES[name]()
    width, height = launch.program.size
    own = min(width, 320), min(height, 180)
    sizes = [(1, 1), (5, 3), (1088, 4), (131, 70), own][:: 1 if width > 131 else -1]
    program = launch.program
    own_programs = (line.within(program) for scene in program.scenes for line in scene.passes)
    if any(map(effects.named_schedule, (program, *own_programs))):
        sizes = [(1, 1), (5, 3), (35, 5)]  # the reference engine is slow at turns
    script = workout(launch, sizes)
    script.check(command := built(launch, host, tmp_path))
    for processor in OLDER if host == "c" else ():
        script.check(["qemu-x86_64", "-cpu", processor, *command])


@needs("node")
def test_a_pass_that_is_a_decision_tree(tmp_path):
    launch, tuning = bundled("forest-fire"), replace(TUNING, most_inline=0)
    assert Contents(launch, 16, tuning).blueprint.plan.table_room
    command = built(launch, "node", tmp_path)
    command[-1].write_text(javascript.module_text(launch, tuning))
    workout(launch, [(1, 1), (131, 70)]).check(command)


@needs("node")
@pytest.mark.parametrize("seed", range(either(6, 300)))
def test_generated_programs(seed):
    rng = Random(seed)
    while (case := fuzz.invented(rng))[1].engine != "node":
        pass
    assert_node_agrees(case[0], seed, case[1].steps)


@needs("node")
@pytest.mark.parametrize("name", ["life", "sand"])
def test_tiles_that_sleep_are_woken_by_edits(name, tmp_path):
    launch = bundled(name)
    script = Script(launch)
    script.new(1100, 130, 3)
    script.edit(None, 0, 0, np.zeros((130, 1100), int))
    for x, y in (0, 0), (511, 63), (1099, 129), (512, 64):
        script.step(5)
        script.edit(None, max(x - 2, 0), y, np.ones((1, 3), int))
        script.step(7)
        script.dump()
    script.check(built(launch, "node", tmp_path))


@needs("node")
def test_a_pattern_is_the_first_scene_and_stays_centred(tmp_path):
    (tmp_path / "glider.rle").write_text(GLIDER_RLE)
    launch = replace(bundled("life"), size=(40, 30)).starting_from(tmp_path / "glider.rle")
    workout(launch, [(40, 30), (71, 9)]).check(built(launch, "node", tmp_path))


@needs("node")
def test_a_saved_world_carries_on(tmp_path):
    world = replace(TUNED, defines={"slip": "70%"}).simulation(seed=9)
    world.step(4)
    save_world(tmp_path / "saved.npz", world)
    launch = replace(TUNED, seed=None).starting_from(tmp_path / "saved.npz")
    workout(launch, [(75, 21)]).check(built(launch, "node", tmp_path))
    code = "const w = await (await import('./w.mjs')).World.create();"
    code += "console.log(w.seed, w.generation, w.param('slip'), w.scene)"
    printed = subprocess.check_output(["node", "--input-type=module", "-e", code], cwd=tmp_path)
    assert printed == b"9 4 0.7 init\n"


@needs("node")
def test_a_field_is_laid_over_the_scene_that_was_asked_for(tmp_path):
    heat = FieldFile("heat", "heat.npy", np.arange(75 * 21).reshape(21, 75) % 80, None)
    for scene in ("heap", "bare"):
        launch = replace(TUNED, scene=scene, fields=(heat,))
        workout(launch, [(75, 21)]).check(built(launch, "node", tmp_path))


@needs("node")
def test_a_wrong_frame_is_caught(tmp_path):
    script = workout(TUNED, [(9, 9)])
    script.lines.insert(1, "step 1")
    with pytest.raises(AssertionError, match="differ"):
        script.check(built(TUNED, "node", tmp_path))
