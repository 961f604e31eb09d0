"""Which sets of states are present: round a cell, and in a column of a strip.

One look-up tells a cell's membership of eight sets, a bit for each, and `|` joins many cells.
"""

from collections import defaultdict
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

_WIDEST = 24  # cells of an area; a wider count keeps a running sum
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


def _compared_count(node: ir.Node) -> tuple[ir.Count, list[bool]] | None:
    """For a comparison of a count with constants, whether it holds at each value of the count."""
    if not isinstance(node, ir.Apply) or node.kind != "truth" or not node.operands:
        return None
    count, *others = sorted(node.operands, key=lambda each: isinstance(each, ir.Constant))
    if not isinstance(count, ir.Count) or len(count.area) > _WIDEST:
        return None
    if not all(isinstance(each, ir.Constant) for each in others):
        return None
    return count, [bool(ir.worked_out(node, {count: n})) for n in range(len(count.area) + 1)]


class Nearby:
    """Answers `count(SET) > 0` for many sets at once, without counting."""

    def __init__(self, lowering: Lowering, body: Body, nodes: Iterable[ir.Node]) -> None:
        compared = {node: found for node in nodes if (found := _compared_count(node))}
        wanted: dict[ir.Area, dict[ir.StateSet, None]] = defaultdict(dict)
        for count, (_, *some) in compared.values():
            if len(set(some)) == 1:
                wanted[count.area][count.states] = None
        self._any: dict[ir.Count, Expression] = {}
        for area, sets in wanted.items():
            for first in range(0, len(sets), 8):
                self._look_round(lowering, body, area, list(sets)[first : first + 8])
        self.answers: dict[ir.Node, Expression] = {}
        self._needs: dict[ir.Node, Expression] = {}
        for node, (count, (at_zero, *some)) in compared.items():
            if count in self._any and set(some) == {not at_zero}:
                self.answers[node] = self._any[count].eq(0) if at_zero else self._any[count].ne(0)
            if count in self._any and not at_zero:
                self._needs[node] = self._any[count].ne(0)

    def _look_round(
        self, lowering: Lowering, body: Body, area: ir.Area, sets: list[ir.StateSet]
    ) -> None:
        # A look-up costs about as much as one test for each sixteen states.
        if 16 * (len(sets) - 1) >= len(lowering.program.states):
            look_up = _memberships(lowering, sets)
            found = joined(Op.OR, (look_up(load(lowering.storage.cells, *at)) for at in area))
            nearby = body.new(body.fresh_name("nearby"), found)
            self._any |= {ir.Count(states, area): nearby & 1 << n for n, states in enumerate(sets)}

    def watches(self, count: ir.Count) -> bool:
        return count in self._any

    def needed_by(self, condition: ir.Node) -> Expression | None:
        """A mask that costs next to nothing, and holds wherever the condition does."""
        if not isinstance(condition, ir.Apply) or condition.operator not in ("and", "or"):
            return self._needs.get(condition)
        parts = [found for found in map(self.needed_by, condition.operands) if found is not None]
        if condition.operator == "or":
            return joined(Op.OR, parts) if len(parts) == len(condition.operands) else None
        return joined(Op.AND, parts) if parts else None
