"""One script of steps and edits, followed by Python's `World` and by built worlds."""

import platform
import subprocess
import warnings
from dataclasses import replace
from itertools import chain
from pathlib import Path
from random import Random
from tempfile import TemporaryDirectory

import numpy as np
import pytest

import rulec
from rulec.api.launch import Launch
from rulec.base.tuning import TUNING
from rulec.formats.fields import nearest
from rulec.session.start import Start
from rulec.tools.building import javascript, library, platforms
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


def built(launch, host, folder, tuning=TUNING):
    """The command that follows a script."""
    if host == "node":
        write(javascript.module_files(launch, folder / "w.mjs", tuning))
        return ["node", HERE / "driver.mjs", folder / "w.mjs"]
    system = platforms.library_platform(".so", "arm64" if host == "arm64" else "x86-64")
    write(library.library_files(launch, folder / "libw.so", system, tuning))
    if host == "arm64":
        return [*_ARM, c_program(HERE / "driver.c", folder, "aarch64-linux-gnu-gcc")]
    return [c_program(HERE / "driver.c", folder)]


def _scratch(cells, program):
    """A world of three states, with the program's grid, on which a brush leaves its shape."""
    grid = "hex" if program.is_hex else "square"
    ruleset = rulec.loads(f"grid {grid}\nstate a black\nstate b gray\nstate c white")
    edges = ", ".join("wrap" if wraps else "wall" for wraps in program.edges.wraps)
    return ruleset.world(init=cells.astype(np.uint8), edges=edges, seed=0, engine="reference")


class Script:
    """Each order is written down, and done at once by a World on the reference engine.

    What the World refuses, the host has to refuse too.
    """

    def __init__(self, launch):
        self._first, self.program = replace(launch, engine="reference"), launch.program
        names = sorted((each.name for each in self.program.scenes), key=lambda n: n != launch.scene)
        self.scenes = [None] * isinstance(launch.start, Start) + names
        self.has_fields = bool(launch.fields)  # which a build adds to its first scene
        self.lines, self.expected = [], []
        self._folder, self._saved = TemporaryDirectory(prefix="rulec-"), []

    def _note(self, *words):
        self.lines.append(" ".join(map(str, words)))

    def _expect(self, what, values, is_script_only=False):
        self.expected.append((f"{what} after line {len(self.lines)}", values, is_script_only))

    def new(self, width, height, seed):
        """Whether the first scene fits. If not, the last world stays in use."""
        launch = replace(self._first, size=(width, height), seed=seed)
        try:
            self.world, self._launch = rulec.World(launch), launch
        except rulec.RulecError:
            self._note("refuse new", width, height, seed)
            return False
        self._note("new", width, height, seed)
        return True

    def reset(self, number):
        scene = self.scenes[number] if number else self._launch.scene
        try:
            self.world = rulec.World(replace(self._launch, scene=scene, fields=()))
            for quantity, values in () if number else self._first.field_values:
                self._put(quantity, 0, 0, values)
        except rulec.RulecError:
            self._note("refuse")
        self._note("reset", number)

    def clear(self):
        self.world = rulec.World(self._launch.resumed(Start([], seed=self.world.seed)))
        self._note("clear")

    def step(self, count):
        self.world.step(count)
        self._note("step", count)

    def param(self, number, value):
        name, launch = self.program.params[number].name, self._launch
        try:
            self.world.params[name] = value
            self._launch = replace(launch, defines={**launch.defines, name: str(value)})
        except rulec.RulecError:
            self._note("refuse")
        self._note("param", number, value)

    def brush(self, name, *numbers):
        """`paint`, `paint_line` or `flood`."""
        getattr(self.world, name)(*numbers)
        self._note(name, *numbers)

    def _attempt(self, act, *words):
        """The result is whether the World took it."""
        try:
            act()
        except rulec.RulecError:
            self._note("refuse", *words)
            return False
        self._note(*words)
        return True

    def step_box(self, count, box):
        self._attempt(lambda: self.world.step(count, box=box), "step_box", count, *box)

    def generate(self, number, box):
        self._attempt(
            lambda: self.world.generate(self.scenes[number], box), "generate", number, *box
        )

    def paint_with(self, line, state, only, quantity):
        """The new particles get the top of the quantity's range."""
        known = self.world._simulation.program.quantities
        given = [(quantity.number, known[quantity.number].high)] if quantity else []
        values = {known[number].name: value for number, value in given}
        self.world.paint_line(*line, state, only=only, values=values)
        self._note("paint_with", *line, state, *given[0] if given else (-1, 0), *only)

    def place(self, x, y, sprite, displace):
        box = x, y, *sprite.shape[::-1]
        words = "place", *box, *sprite.ravel().tolist(), *displace
        self._attempt(lambda: self.world.place(sprite, box, displace=displace), *words)

    def view(self, box, states):
        """All that can be read of a box."""
        view = self.world.view(box)
        self._note("view", *box, *states)
        self._expect("a box's cells", view.cells)
        self._expect("its colours", view.rgb(np.empty((box[3], box[2], 4), np.uint8)))
        self._expect("its mask", view.mask(states))
        self._expect("its pieces", labels := self.world.pieces(states, box))
        self._expect("its counts", np.array([labels.max(), *view.counts().values()], float))

    def resting(self):
        self._note("resting")
        self._expect("resting", np.array([self.world.resting]))

    def describe(self):
        """The classes and the properties."""
        program, numbers = self.program, {s.name: n for n, s in enumerate(self.program.states)}
        self._note("describe")
        for name, states in program.classes:
            self._expect(name, np.array([states >> n & 1 for n in numbers.values()], np.uint8))
        for name, values in self.world.properties.items():
            self._expect(name, np.array([numbers.get(v, v) for v in values.values()], float))

    def exchange(self, edit=None):
        """Python and the host each save the world, and the host goes on from Python's file.

        `check` opens the host's file in Python. `edit` gives new arrays for some of Python's.
        """
        number = len(self._saved)
        self._save(number, edit)
        self._saved.append(self.world.copy())
        self._note("save", number)
        self._note("load", number)

    def refuse_save(self):
        self._note("refuse save", len(self._saved))

    def refuse_load(self, edit=None):
        self._save(number := len(self.lines) + 100, edit)
        self._note("refuse load", number)

    def _save(self, number, edit):
        self.world.save(path := Path(self._folder.name, f"python-{number}.npz"))
        if edit:
            with np.load(path) as file:
                arrays = dict(file)
            np.savez(path, **arrays | edit(arrays))

    def line_mask(self, *line):
        """Only JavaScript has masks."""
        scratch = _scratch(np.zeros_like(self.world.cells), self.program)
        scratch.paint_line(*line, "c")
        self._note("line_mask", *line)
        self._expect("the line's cells", scratch.mask("c"), is_script_only=True)

    def flood_mask(self, x, y, states):
        scratch = _scratch(np.isin(self.world.cells, states), self.program)
        scratch[x, y] = "b"
        scratch.flood(x, y, "c")
        self._note("flood_mask", x, y, *states)
        self._expect("the flood's cells", scratch.mask("c"), is_script_only=True)

    def _put(self, quantity, x, y, values):
        """Python refuses a value that is out of range, where a host takes the nearest."""
        plane, (height, width) = self.world.fields[quantity.name].copy(), values.shape
        bounded = self.world._simulation.program.quantities[quantity.number]  # by today's params
        plane[y : y + height, x : x + width] = nearest(bounded, values)
        self.world.fields[quantity.name] = plane

    def edit(self, quantity, x, y, values):
        height, width = values.shape
        if quantity:
            self._put(quantity, x, y, values)
        else:
            self.world[x : x + width, y : y + height] = values
        number = quantity.number if quantity else -1
        self._note("edit", number, x, y, width, height, *values.ravel().tolist())

    def dump(self):
        world = self.world
        self._expect("cells", world.cells)
        planes = world._simulation.read_block().values  # `fields` leaves out the grain
        for quantity, plane in zip(self.program.quantities, planes, strict=True):
            self._expect(quantity.name, plane.astype(np.float64))
        self._expect("colours", world.rgb(np.empty((*world.size[::-1], 4), np.uint8)))
        measures = (np.float32(v) if isinstance(v, float) else v for v in world.measures().values())
        numbers = [world.generation, *world.params.values(), *measures]
        self._expect("generation, params and measures", np.array([*map(float, numbers)]))
        names, counts = self.program.events, list(world.event_counts().values())
        rows = [(e.generation, e.y, e.x, names.index(e.name)) for e in world.events()]
        self._expect("events", np.array([*counts, *chain(*rows)], np.int64))
        self._note("dump")

    def check(self, command):
        text = "\n".join(self.lines).encode()
        done = subprocess.run(
            command, input=text, capture_output=True, timeout=300, cwd=self._folder.name
        )
        output, orders = memoryview(done.stdout), [line[:40] for line in self.lines]
        assert done.returncode == 0, f"{done.stderr.decode()[-2000:]}: {orders}"
        for what, expected, is_script_only in self.expected:
            if command[0] == "node" or not is_script_only:
                found = np.frombuffer(output[: expected.nbytes], expected.dtype)
                found, output = found.reshape(expected.shape), output[expected.nbytes :]
                bits, both_nan = f"u{found.itemsize}", np.isnan(found) & np.isnan(expected)
                wrong = np.argwhere((found.view(bits) != expected.view(bits)) & ~both_nan)
                for first in map(tuple, wrong[:1].tolist()):
                    sample = f"{found[first]} for {expected[first]} at {first}"
                    raise AssertionError(f"{what} differ in {len(wrong)}, {sample}: {orders}")
        assert not output
        for number, world in enumerate(self._saved):
            launch = replace(self._first, size=None, seed=None, defines={}, fields=(), cells=None)
            opened = rulec.World(
                launch.starting_from(Path(self._folder.name, f"host-{number}.npz"))
            )
            assert (opened.generation, opened.seed) == (world.generation, world.seed)
            assert dict(opened.params) == dict(world.params)
            for planes in zip(
                *(each._simulation.read_block().planes for each in (opened, world)), strict=True
            ):
                assert np.array_equal(*planes)


def workout(launch, sizes, steps=(1, 6)):
    """Every scene, edits of every kind and other params, at each size that the first scene fits."""
    script, rng = Script(launch), Random(f"{launch.path} {launch.seed}")
    with warnings.catch_warnings(action="ignore"):  # of sums that give NaN
        for size in sizes:
            if script.new(*size, rng.getrandbits(64)):
                script.dump()
                for count in steps:
                    script.step(count)
                    script.dump()
                _edit(script, rng)
                _set_params(script, rng)
                play(script, rng)
                script.step(steps[-1])
                script.dump()
        assert script.expected, "no size fits"
        for number in range(len(script.scenes)):
            script.reset(number)
            script.step(1)
            script.dump()
        script.clear()
        script.dump()
    return script


def assert_node_agrees(text, seed, steps=(1, 3)):
    """At the program's own size, and at one that it was not built for."""
    launch = Launch(text, "<string>", seed=seed)
    width, height = launch.program.size
    script = workout(launch, [(width + 17, height + 1), (width, height)], steps)
    with TemporaryDirectory(prefix="rulec-") as folder:
        script.check(built(launch, "node", Path(folder)))


def play(script, rng):
    """What a game does, each in a box of its own."""
    (width, height), states = script.world.size, range(len(script.program.states))
    numbers = np.random.default_rng(rng.getrandbits(32))

    def box(most_across=width, most_down=height):
        across, down = (
            rng.randint(1, min(most_across, width)),
            rng.randint(1, min(most_down, height)),
        )
        return rng.randint(0, width - across), rng.randint(0, height - down), across, down

    def some():
        return rng.sample(states, (len(states) + 1) // 2)

    script.describe()
    scene = rng.randrange(len(script.scenes))
    if script.scenes[scene] is not None and not (scene == 0 and script.has_fields):
        script.generate(scene, box())
    for count in (3, 1):
        script.step_box(count, box(200, 100))
    quantities = [each for each in script.program.quantities if each.kind != "grain"]
    line = *box()[:2], *box()[:2], 2
    script.paint_with(line, rng.choice(states), some(), rng.choice(quantities or [None]))
    x, y, across, down = box(5, 4)
    script.place(x, y, numbers.integers(0, len(states), (down, across)), some())
    script.view(box(200, 100), some())
    script.dump()


def _set_params(script, rng):
    """Some of the values are beyond a param's range, or do not suit the other params."""
    program = script.program
    numbers = [n for n, each in enumerate(program.params) if each.name in program.settable]
    for number in rng.sample(numbers, min(len(numbers), 4)):
        param = program.params[number]
        is_bounded = param.bounds or param.kind == "percentage"
        ends = param.range if is_bounded else sorted((0, 2 * param.value or 1))
        low, high = map(float, ends)
        for value in (2 * high - low, rng.uniform(low, high)):
            script.param(number, float(f"{value:.3g}"))
    script.dump()


def _edit(script, rng):
    program, numbers = script.program, np.random.default_rng(rng.getrandbits(32))
    (width, height), states = script.world.size, range(len(program.states))
    inside = rng.randrange(width), rng.randrange(height)
    line = rng.randint(-9, width + 9), rng.choice((-4, height + 1)), *inside, rng.randrange(3)
    script.line_mask(*line)
    script.flood_mask(*inside, rng.sample(states, (len(states) + 1) // 2))
    script.brush("flood", *inside, rng.choice(states))
    script.brush("paint_line", *line, rng.choice(states))
    centre = rng.choice((-1, width // 2)), rng.choice((0, height))
    script.brush("paint", *centre, 3, rng.choice(states))
    shape = min(height, 5), min(width, 11)
    x, y = width - shape[1], rng.randint(0, height - shape[0])
    script.edit(None, x, y, numbers.integers(0, len(states), shape))
    for quantity in program.quantities:
        if quantity.kind != "grain":
            beyond = (quantity.high - quantity.low) / 8
            values = numbers.uniform(quantity.low - beyond, quantity.high + beyond, shape)
            script.edit(quantity, x, y, values)
    script.dump()
