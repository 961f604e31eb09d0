"""The stage that adds up the totals of a program's measures."""

from collections.abc import Sequence
from dataclasses import replace

from rulec import ir
from rulec.kernels.tiles import lanes, totals
from rulec.kir.build import call
from rulec.kir.expressions import cast
from rulec.kir.statements import Body
from rulec.lower.bytes.expressions import Expressions
from rulec.lower.bytes.lowering import Lowering
from rulec.lower.bytes.stage import INSIDE, JOB, SPARE, X, stage_function
from rulec.lower.plan import PassPlan, Stage


def plan_totals(
    program: ir.Program, wholes: Sequence[ir.Node], reals: Sequence[ir.Node]
) -> PassPlan:
    """It adds each expression to its sum in `job.table`: the whole ones, and then the real."""
    lowering = Lowering(replace(program, passes=(ir.Pass("", ()),), runs=()))
    lowering.begin(0)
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
    function = stage_function("totals", lowering.shapes[0], "Each cell adds its part.", body)
    return PassPlan((Stage(function),), numbers=tuple(lowering.numbers))
