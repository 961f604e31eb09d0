"""Running a compiled engine beside the reference engine, with edits between the steps."""

from functools import reduce
from math import prod
from random import Random

import numpy as np

from rulec.base.tuning import TUNING, Tuning
from rulec.engines.canvas import occupied_boxes
from rulec.front.pipeline import compile_source
from rulec.session.simulation import Simulation
from rulec.world.grid import DTYPES, Block, Box

# So that even a small world has many tiles, sleeps in parts, and is shared among threads.
SMALL_TILES = Tuning(
    byte_tiles=((32, 3), (32, 4)),
    bit_tiles=((256, 3), (256, 4)),
    share_of_a_run=1,
    share_of_a_batch=1,
    long_absence=float("inf"),
)


def assert_same_world(compiled, reference):
    assert compiled.generation == reference.generation
    program, box = reference.program, reference.window
    if program.edges.infinite:
        boxes = [*occupied_boxes(reference.engine.blocks(), program.quantities)]
        if program.quantities:  # counts would not show a stray value in a layer
            boxes += occupied_boxes(compiled.engine.blocks(), program.quantities)
        box = reduce(Box.union, boxes or [box])
    names = ["the state", *(quantity.name for quantity in program.quantities)]
    planes = compiled.read_block(box).planes, reference.read_block(box).planes
    for name, found, expected in zip(names, *planes, strict=True):
        assert found.dtype == expected.dtype
        bits = f"u{found.itemsize}"
        for y, x in np.argwhere(found.view(bits) != expected.view(bits))[:1]:
            place = f"generation {reference.generation}, at ({box.x + x}, {box.y + y})"
            raise AssertionError(f"{place}: {name} is {found[y, x]}, not {expected[y, x]}")
    assert compiled.counts() == reference.counts()
    assert compiled.emitted() == reference.emitted()
    assert compiled.events().counts == reference.events().counts
    assert compiled.events().rows.tolist() == reference.events().rows.tolist()
    assert compiled.first_nan == reference.first_nan
    assert compiled.held_counts() == reference.held_counts()


def _values(rng, quantity, shape):
    low, high = quantity.low, quantity.high
    choices = [
        low,
        high,
        *((rng.uniform if quantity.is_real else rng.randint)(low, high) for _ in "ab"),
    ]
    return np.array(rng.choices(choices, k=prod(shape)), DTYPES[quantity.type]).reshape(shape)


def assert_agrees(text, name, *, seed=0, threads=1, steps=(1, 1, 2, 5, 3), tuning=TUNING):
    """The result is the compiled Simulation."""
    program, rng = compile_source(text), Random(seed)
    reference = Simulation(program, seed=seed, engine="reference", tuning=tuning)
    compiled = Simulation(program, seed=seed, engine=name, threads=threads, tuning=tuning)
    width, height = program.size
    for generations in steps:
        reference.step(generations)
        compiled.step(generations)
        assert_same_world(compiled, reference)
        if rng.random() < 0.6:
            across, down = rng.randint(1, min(width, 4)), rng.randint(1, min(height, 4))
            states = rng.choices([0, rng.randrange(len(program.states))], k=across * down)
            x, y = rng.randint(0, width - across), rng.randint(0, height - down)
            edit = Block(x, y, np.array(states, np.uint8).reshape(down, across))
            if program.quantities and rng.random() < 0.7:
                values = (_values(rng, each, (down, across)) for each in program.quantities)
                edit = edit._replace(values=tuple(values))
            reference.write(edit)
            compiled.write(edit)
    return compiled
