"""One script of steps and edits, followed by the reference engine and by built worlds."""

import platform
import subprocess
from contextlib import suppress
from dataclasses import replace
from pathlib import Path
from random import Random

import numpy as np
import pytest
from rulec.tools.building.scenes import Scenes
from rulec.tools.building.subject import Subject, input_of, param_range

from rulec.base.errors import RulecError
from rulec.formats.carrying import continued
from rulec.formats.fields import nearest
from rulec.render.painter import Painter
from rulec.tools.building import javascript, library, platforms
from rulec.world.grid import Block, Box
from tests.commands import needs

HERE = Path(__file__).parent
_ARM = ["qemu-aarch64", "-L", "/usr/aarch64-linux-gnu"]

on_x86_linux = pytest.mark.skipif(
    (platform.system(), platform.machine()) != ("Linux", "x86_64"), reason="it needs x86-64 Linux"
)
MARKS = {
    "node": [needs("node")],
    "c": [on_x86_linux, needs("cc")],
    "arm64": [on_x86_linux, needs("qemu-aarch64"), needs("aarch64-linux-gnu-gcc")],
}


def write(files):
    for path, content in files.items():
        path.write_bytes(content)


def c_program(source, folder, compiler="cc"):
    """Linked with the folder's `libw.so`."""
    flags = ["-std=c99", "-Wall", "-Wextra", "-Werror", "-pedantic", f"-I{folder}", f"-L{folder}"]
    binary = folder / source.stem
    subprocess.run(
        [compiler, *flags, source, HERE / "fence.c", "-lw", f"-Wl,-rpath,{folder}", "-o", binary],
        check=True,
    )
    return binary


def built(launch, host, folder):
    """The command that follows a script."""
    if host == "node":
        write(javascript.module_files(launch, folder / "w.mjs"))
        return ["node", HERE / "driver.mjs", folder / "w.mjs"]
    system = platforms.library_platform(".so", "arm64" if host == "arm64" else "x86-64")
    write(library.library_files(launch, folder / "libw.so", system))
    if host == "arm64":
        return [*_ARM, c_program(HERE / "driver.c", folder, "aarch64-linux-gnu-gcc")]
    return [c_program(HERE / "driver.c", folder)]


def other_value(param, rng):
    low, high = param_range(param) or sorted((0.0, 2 * float(param.value) or 1.0))
    return min(max(float(f"{rng.uniform(low, high):.3g}"), low), high)


class Script:
    """Each order is written down, and done at once by the reference engine."""

    def __init__(self, launch):
        self._first, subject = replace(launch, engine="reference"), Subject.of(launch)
        self.scenes = [each.name for each in Scenes(subject).all]
        self.dials = [n for n, each in enumerate(subject.program.params) if input_of(each)]
        self.lines, self.expected = [], []

    def _note(self, *words):
        self.lines.append(" ".join(map(str, words)))

    def new(self, width, height, seed):
        launch = replace(self._first, size=(width, height), seed=seed)
        self.world = launch.simulation()
        self._launch = launch  # only now, as a size that is refused leaves the last world in use
        self._note("new", width, height, seed)
        self._note("reset", 0)

    def reset(self, number):
        launch = self._launch
        launch = replace(launch, scene=self.scenes[number], fields=()) if number else launch
        self.world = launch.simulation()
        self._note("reset", number)

    def step(self, count):
        self.world.step(count)
        self._note("step", count)

    def param(self, number, value):
        name = self.world.program.params[number].name
        launch = replace(self._launch, defines={**self._launch.defines, name: str(value)})
        self.world = launch.resumed(continued(self.world, launch.program)).simulation()
        self._launch = launch
        self._note("param", number, value)

    def paint(self, x, y, radius, state):
        cells = self.world.read()
        down, across = np.indices(cells.shape)
        cells[(across - x) ** 2 + (down - y) ** 2 < (radius + 0.5) ** 2] = state
        self.world.write(Block(0, 0, cells))
        self._note("paint", x, y, radius, state)

    def edit(self, quantity, x, y, values):
        box = Box(x, y, *values.shape[::-1])
        if quantity:
            block = self.world.read_block(box).copy()
            block.values[quantity.number][...] = nearest(quantity, values)
        self.world.write(block if quantity else Block(x, y, values.astype(np.uint8)))
        self._note("edit", quantity.number if quantity else -1, *box, *values.ravel().tolist())

    def dump(self):
        block, window = self.world.read_block(), self.world.window
        pixels = Painter(self.world).pixels(window, np.empty((*block.cells.shape, 4), np.uint8))
        values = zip(self.world.program.quantities, block.values, strict=True)
        planes = {"cells": block.cells, **{q.name: v.astype(np.float64) for q, v in values}}
        for name, plane in (*planes.items(), ("colours", pixels)):
            self.expected.append((f"{name} after line {len(self.lines)}", plane))
        self._note("dump")

    def check(self, command):
        text = "\n".join(self.lines).encode()
        done = subprocess.run(command, input=text, capture_output=True, timeout=300)
        assert done.returncode == 0, done.stderr.decode()[-2000:]
        output, orders = memoryview(done.stdout), [line[:40] for line in self.lines]
        for what, plane in self.expected:
            found, output = output[: plane.nbytes], output[plane.nbytes :]
            bits = f"u{plane.itemsize}"
            wrong = np.argwhere(np.frombuffer(found, bits).reshape(plane.shape) != plane.view(bits))
            assert not len(wrong), f"{what} differ at {len(wrong)}, from {wrong[0]}: {orders}"
        assert not output


def workout(launch, sizes, steps=(1, 6)):
    """Every scene, edits of every kind and other params, at each size that the first scene fits."""
    script, rng = Script(launch), Random(launch.path)
    for size in sizes:
        try:
            script.new(*size, rng.getrandbits(64))
        except RulecError:
            continue
        script.dump()
        for count in steps:
            script.step(count)
            script.dump()
        _edit(script, rng)
        for number in rng.sample(script.dials, min(len(script.dials), 4)):
            _attempt(script.param, number, other_value(script.world.program.params[number], rng))
        script.step(steps[-1])
        script.dump()
    assert script.lines, "no size fits"
    for number in range(len(script.scenes)):
        _attempt(script.reset, number)
        script.step(1)
        script.dump()
    return script


def _attempt(order, *arguments):
    """What Python refuses is left out."""
    with suppress(RulecError):
        order(*arguments)


def _edit(script, rng):
    program, numbers = script.world.program, np.random.default_rng(rng.getrandbits(32))
    (width, height), states = program.size, len(program.states)
    script.paint(rng.choice((-1, width // 2)), rng.choice((0, height)), 3, rng.randrange(states))
    shape = min(height, 5), min(width, 11)
    x, y = width - shape[1], rng.randint(0, height - shape[0])
    script.edit(None, x, y, numbers.integers(0, states, shape))
    for quantity in program.quantities:
        if quantity.kind != "grain":
            beyond = (quantity.high - quantity.low) / 8
            values = numbers.uniform(quantity.low - beyond, quantity.high + beyond, shape)
            script.edit(quantity, x, y, values)
    script.dump()
