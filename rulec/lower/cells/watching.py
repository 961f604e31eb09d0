"""The code that writes NaNs, and values beyond their ranges, into a thread's log."""

from rulec import ir
from rulec.analysis.watches import SIDES, Watch, sees_anything
from rulec.kernels.tiles import lanes, log
from rulec.kir.build import any_lane, call, load
from rulec.kir.expressions import Expression, cast
from rulec.kir.language import lane_bits
from rulec.kir.operations import Op
from rulec.kir.statements import Body
from rulec.lower.cells.expressions import Expressions
from rulec.lower.cells.lowering import Lowering
from rulec.lower.loops import COLUMN, JOB, LENGTH, NUMBERS
from rulec.lower.merging import Merged


def note(lowering: Lowering, body: Body, rule: ir.Rule, watch: Watch, cells: Expression) -> None:
    """`cells` are those at which the watch holds, and lanes beyond the world may be among them."""
    with body.when(any_lane(cells := cast("mask", cells))):
        values = Expressions(lowering, body, {})
        within = call(lanes.first_lanes, LENGTH - COLUMN)
        watched = values.value(sees_anything(lowering.program, rule))
        cells = values.joined(Op.AND, [cells, within, watched])
        if watch.mishap == "nan":
            culprits = _culprits(lowering, rule, watch.quantity)
            states, bits = lowering.storage.cells.pointer, call(lane_bits, cells)
            body.let(load(lowering.storage.cells))  # so that the stage is known to use the plane
            body.do(call(log.note_nan, JOB, culprits, states, bits))
        else:
            place = len(SIDES) * watch.quantity.number + SIDES.index(watch.mishap)
            count = call(lanes.count_lanes, cells)
            body.do(call(log.add_held, JOB, place, count))


def _culprits(lowering: Lowering, rule: ir.Rule, quantity: ir.Quantity) -> Expression:
    """For each state, since a merged rule stands for another rule at each."""
    rules = lowering.program.passes[lowering.number].rules
    table = [0] * 256  # so that what follows it keeps its place when a state is added
    for member in rule.members if isinstance(rule, Merged) else [rule]:
        for state in ir.members(member.images[0].own):
            table[state] = rules.index(member) << log.RULE_SHIFT | quantity.number
    return NUMBERS + lowering.reserve(*table)
