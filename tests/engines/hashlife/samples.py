"""Programs and patterns for the tests of HashLife."""

from functools import cache

import numpy as np

from rulec.engines.hashlife.engine import HashLifeEngine
from rulec.engines.reference.engine import ReferenceEngine
from rulec.front.pipeline import compile_source
from rulec.world.grid import Block, Quadtree

LIFE = """
edges infinite
state dead black
state alive white
rule birth { [dead]  if count(alive) == 3        -> alive }
rule death { [alive] if count(alive) not in 2..3 -> dead }
"""

GLIDER = ".o. ..o ooo"
BLINKER = "ooo"
R_PENTOMINO = ".oo oo. .o."
ACORN = ".o..... ...o... oo..ooo"

compiled = cache(compile_source)


def drawn(rows, x=0, y=0):
    return Block(x, y, np.array([[c == "o" for c in row] for row in rows.split()], np.uint8))


def soup(side, states=2, seed=0, x=0, y=0):
    return Block(x, y, np.random.default_rng(seed).integers(0, states, (side, side), np.uint8))


def hashlife(block, source=LIFE, memory=None, **options):
    engine = HashLifeEngine(compiled(source), memory, **options)
    engine.write(block)
    return engine


def reference(block, source=LIFE):
    engine = ReferenceEngine(compiled(source), seed=1)
    engine.write(block)
    return engine


def particles(engine):
    return {
        (x + int(column), y + int(row)): int(cells[row, column])
        for x, y, cells, _ in engine.blocks()
        for row, column in np.argwhere(cells)
    }


def lattice(rows, levels, x=0, y=0):
    """4^levels copies of a small pattern, 8 cells apart."""
    leaves, cells = np.zeros((2, 8, 8), np.uint8), drawn(rows).cells
    leaves[1, 2 : 2 + cells.shape[0], 2 : 2 + cells.shape[1]] = cells
    return Quadtree(leaves, (np.array([[0] * 4, [1] * 4]),) * levels, x, y)
