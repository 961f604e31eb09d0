"""Which sets of states are present in a column of a strip, so that other rules can be skipped.

One look-up tells a cell's membership of eight sets, a bit for each, and `|` joins many cells.
"""

from collections.abc import Callable, Iterable, Sequence

from rulec import ir
from rulec.kernels.tiles import lanes
from rulec.kir import language
from rulec.kir.build import STRIDE, call, joined, load
from rulec.kir.expressions import Expression, Variable, cast
from rulec.kir.operations import Op
from rulec.kir.statements import Body
from rulec.lower.cells.lookups import byte_tables
from rulec.lower.cells.lowering import Lowering
from rulec.lower.loops import COLUMN, ROW, ROWS, SUMS

PRESENT = Variable("present")

_MOST_GATES = 32


def _memberships(
    lowering: Lowering, sets: Sequence[ir.StateSet]
) -> Callable[[Expression], Expression]:
    states = range(len(lowering.program.states))
    return byte_tables(
        lowering, [sum((each >> state & 1) << n for n, each in enumerate(sets)) for state in states]
    )


def gates(lowering: Lowering, body: Body, sets: Iterable[ir.StateSet]) -> dict[ir.StateSet, int]:
    """For each set, a bit of PRESENT that is 0 only if this column of the strip has no member.

    It is the same on every row, so the processor foresees a branch on it, which it cannot do for
    a branch on the cells of one vector.
    """
    bits = {states: n % _MOST_GATES for n, states in enumerate(dict.fromkeys(sets))}
    shared = [0] * min(len(bits), _MOST_GATES)
    for states, bit in bits.items():
        shared[bit] |= states
    kept = body.new("kept", call(language.Words, SUMS + STRIDE * lowering.sum_rows + COLUMN))
    lowering.sum_rows += 1
    with body.when(ROW.eq(0)):
        found = {n: body.new(f"found_{n}", cast("u8", 0)) for n in range(0, len(shared), 8)}
        with body.loop(below := Variable("below"), ROWS):
            cells = body.let(load(lowering.storage.cells, 0, below, (0, 0)))
            for n, each in found.items():
                body.set(each, each | _memberships(lowering, shared[n : n + 8])(cells))
        words = (call(language.or_lanes, each) << n for n, each in found.items())
        body.do(call(lanes.keep, kept, joined(Op.OR, words)))
    body.set(PRESENT, kept[0])
    return {states: 1 << bit for states, bit in bits.items()}
