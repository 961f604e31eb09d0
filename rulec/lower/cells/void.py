"""Programs in which the empty plane is busy: its cells swap with each other, or set each other.

That changes no cell, but it competes with the swaps and sets that do. So there every particle is
hot and nothing else is, and the world is awake as far out as a rival can have a say.
"""

from rulec import ir
from rulec.analysis import effects, reach
from rulec.analysis.intervals import Knowledge


def _trades_in_the_void(program: ir.Program) -> list[tuple[ir.Pass, ir.Change]]:
    if not program.edges.infinite:
        return []
    void = Knowledge(1 << ir.EMPTY, sees_data=True, pristine=True)
    return [
        (one_pass, change)
        for one_pass in program.passes
        for rule in one_pass.rules
        for image in rule.images
        for change in image.cases
        if change.kind in effects.TRADES and void.matches(image) is not False
    ]


def is_busy(program: ir.Program) -> bool:
    return bool(_trades_in_the_void(program))


def wakefulness(program: ir.Program) -> tuple[int, int]:
    """How far from a particle the world has to be awake."""
    trades = _trades_in_the_void(program)
    if any(one_pass.marks and change.kind == "swap" for one_pass, change in trades):
        # Empty cells carry marks, and with them a say from one run to the next.
        return reach.spread(program)
    return reach.extent([(1, 1), *(reach.dependence(each.rules) for each in program.passes)])
