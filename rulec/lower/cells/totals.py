"""The plan that works out the totals of a program's measures."""

from rulec import ir
from rulec.lower.cells.lowering import Lowering
from rulec.lower.cells.surveys import plan_surveys
from rulec.lower.plan import PassPlan, Plan


def summed(program: ir.Program) -> tuple[list[ir.Total], list[ir.Total]]:
    """The whole totals and the real ones, apart from those that only count states."""
    nodes = ir.walk(*(each.value for each in program.measures))
    found = dict.fromkeys(n for n in nodes if isinstance(n, ir.Total) and n.counted is None)
    reals = [total for total in found if ir.kind_of(total) == "real"]
    return [total for total in found if total not in reals], reals


def plan_totals(program: ir.Program) -> Plan:
    """For a program of one empty pass, whose first numbers are the totals."""
    totals, lowering = [total for kind in summed(program) for total in kind], Lowering(program)
    lowering.begin(0)
    for total in totals:
        lowering.answer(total)
    surveys = plan_surveys(lowering, lowering.shapes[0], ir.walk(*totals))
    stages = tuple(stage for survey in surveys for stage in survey.stages)
    planned = PassPlan(stages, (), len(stages), lowering.numbers, surveys)
    return Plan("bytes", "Totals.", lowering.storage.contents, (planned,), (0, 0))
