"""Proving that states which have died out stay so, which saves looking at every generation."""

from rulec import ir
from rulec.analysis.intervals import Knowledge
from rulec.analysis.proposals import proposals


def stays_extinct(program: ir.Program, states: ir.StateSet) -> bool:
    """Whether every rule that makes one of the states needs one to be there."""
    walls = (program.edges.left_right, program.edges.top_bottom)
    if any(state is not None and states >> state & 1 for state in (ir.EMPTY, *walls)):
        return False
    without = Knowledge(program.every_state & ~states, sees_data=True)
    return not any(
        proposal.known.outcomes(state) & states
        for rule in program.rules
        for image in rule.images
        for proposal in proposals(image, without)
        for _, state, _ in proposal.written
    )
