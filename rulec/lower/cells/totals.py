"""The stage that adds up the totals of a program's measures."""

from rulec import ir
from rulec.kernels.tiles import lanes, totals
from rulec.kir.build import call
from rulec.kir.expressions import cast
from rulec.kir.statements import Body
from rulec.lower.cells.expressions import Expressions
from rulec.lower.cells.lowering import Lowering
from rulec.lower.cells.regions import region_stages
from rulec.lower.data import Table
from rulec.lower.loops import INSIDE, JOB, SPARE, CellWork, X
from rulec.lower.plan import PassPlan, Plan, Stage


def summed(program: ir.Program) -> tuple[list[ir.Total], list[ir.Total]]:
    """The whole totals and the real ones, apart from those that only count states."""
    nodes = ir.walk(*(each.value for each in program.measures))
    found = dict.fromkeys(n for n in nodes if isinstance(n, ir.Total) and n.counted is None)
    reals = [total for total in found if ir.kind_of(total) == "real"]
    return [total for total in found if total not in reals], reals


def plan_totals(program: ir.Program) -> Plan:
    """For a program of one empty pass. The last stage adds each total to its words of its table."""
    wholes, reals = ([total.body for total in kind] for kind in summed(program))
    lowering = Lowering(program)
    lowering.begin(0)
    stages = region_stages(lowering, lowering.shapes[0], ir.walk(*wholes, *reals))
    body, sums = Body(), JOB.dot("table")
    values = Expressions(lowering, body, {})
    inside = body.let(call(lanes.inside_at, INSIDE, X))
    for place, node in enumerate(wholes):
        numbers = cast(values.type_for(node), values.value(node))
        body.do(call(totals.add_wholes, sums + place, numbers, inside))
    for number, node in enumerate(reals):
        total = sums + (len(wholes) + number * totals.REAL_WORDS)
        numbers = cast("f32", values.value(node))
        body.do(call(totals.add_reals, total, SPARE, numbers, inside))
    room = Table([0] * (len(wholes) + len(reals) * totals.REAL_WORDS))
    stages.append(Stage(CellWork("totals", "Each cell adds its part.", body), table=room))
    planned = PassPlan(tuple(stages), proposal=len(stages) - 1, numbers=lowering.numbers)
    return Plan("bytes", "Totals.", lowering.storage.contents, (planned,), (0, 0))
