"""How a program's cells are joined, as the kernels of shapes take it."""

from rulec import ir
from rulec.kernels.runtime.shapes import HEXAGONS, WRAPS_ACROSS, WRAPS_DOWN


def lattice_of(program: ir.Program) -> int:
    across, down = program.edges.wraps
    return across * WRAPS_ACROSS | down * WRAPS_DOWN | program.is_hex * HEXAGONS
