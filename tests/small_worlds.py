"""Small worlds from text, on the reference engine."""

import numpy as np

from rulec.front.pipeline import compile_source
from rulec.session.simulation import Simulation
from rulec.session.start import Start
from rulec.world.grid import Block


def world(source, *rows, seed=0):
    """Rows of glyphs set the size; without any, the first scene is the start."""
    program, start = compile_source(source, "t.rules"), None
    if rows:
        glyphs = [state.glyph for state in program.states]
        cells = np.array([[glyphs.index(glyph) for glyph in row] for row in rows], np.uint8)
        start = Start([Block(0, 0, cells)], size=(len(rows[0]), len(rows)))
    return Simulation(program, start, seed=seed, engine="reference")


def rows_of(simulation):
    glyphs = [state.glyph for state in simulation.program.states]
    return ["".join(glyphs[state] for state in row) for row in simulation.read()]
