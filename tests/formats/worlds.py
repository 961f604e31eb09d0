"""Patterns and worlds as plain Python values, for the tests of the formats."""

from pathlib import Path

import numpy as np

from rulec.engines import quadtrees
from rulec.formats.patterns import parse_pattern, read_pattern
from rulec.formats.rules import rules_for
from rulec.formats.starts import start_from
from rulec.front.pipeline import compile_source
from rulec.session.simulation import Simulation
from rulec.world.grid import Quadtree

GLIDER = {(1, 0): 1, (2, 1): 1, (0, 2): 1, (1, 2): 1, (2, 2): 1}
LIFE = """
state dead '.' black
state alive 'o' white
rule birth { [dead] if count(alive) == 3 -> alive }
rule death { [alive] if count(alive) not in 2..3 -> dead }
"""


def live(content):
    """{(x, y): state}, from blocks that must not overlap, or from a quadtree."""
    blocks = list(quadtrees.expand(content) if isinstance(content, Quadtree) else content)
    if len(blocks) < 100:
        assert not any(a.box.overlap(b.box) for n, a in enumerate(blocks) for b in blocks[:n])
    return {
        (x + int(column), y + int(row)): int(cells[row, column])
        for x, y, cells, _ in blocks
        for row, column in np.argwhere(cells)
    }


def shifted(cells, dx, dy):
    return {(x + dx, y + dy): state for (x, y), state in cells.items()}


def parsed(text, program=None):
    return parse_pattern(text if isinstance(text, bytes) else text.encode(), "in", program)


def cells_of(text):
    return live(parsed(text).content)


def running(source, rule_dirs=()):
    """The world that `rulec run` makes of a pattern's file, or of its text."""
    path = source if isinstance(source, Path) else None
    pattern = read_pattern(path) if path else parsed(source)
    program = compile_source(rules_for(pattern, path, rule_dirs).text, pattern.name)
    return Simulation(program, start_from(pattern, program, False), engine="reference")


def after(source, generations, rule_dirs=()):
    world = running(source, rule_dirs)
    world.step(generations)
    return live(world.blocks())
