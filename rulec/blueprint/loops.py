"""The records by which `kernels.tiles.loops` follows a generation that has loops or turns."""

from rulec import ir
from rulec.analysis import effects, turns
from rulec.blueprint.segment import Address, Kernel, Segment, Word
from rulec.kernels.tiles import loops
from rulec.kernels.tiles.layout import Loop, Progress
from rulec.lower.plan import PassPlan, Plan

_EVER = 1 << 60  # ticks


def course(
    segment: Segment, program: ir.Program, plan: Plan
) -> tuple[dict[str, Word], list[dict[str, Word]]]:
    """Fields of the Grid, and of each Run. Other programs need none."""
    if not effects.named_schedule(program):
        return {}, [{} for _ in program.runs]
    innermost: list[Address | int] = [0] * len(program.runs)
    for start, again, stop, most, until_still, _ in program.loops:
        ends: dict[str, Word] = {"again": again, "stop": stop, "outer": innermost[start]}
        loop = segment.records(Loop, {**ends, "most": most or 0, "until_still": until_still})
        innermost[start:stop] = [loop] * (stop - start)
    progress = [
        segment.records(Progress, {"lag": _lag(each), "compares": _compares(planned)})
        for each, planned in zip(program.passes, plan.passes, strict=True)
    ]
    of_runs = zip(program.runs, innermost, strict=True)
    return (
        {"begin_run": Kernel(loops.begin_run), "end_run": Kernel(loops.end_run)},
        [{"progress": progress[run.number], "loop": loop} for run, loop in of_runs],
    )


def _compares(planned: PassPlan) -> int:
    stages = planned.stages[sum(len(survey.stages) for survey in planned.surveys) :]
    return next((n for n, stage in enumerate(stages, 1) if stage.work is loops.remember), 0)


def _lag(one_pass: ir.Pass) -> int:
    if one_pass.order == "one":
        # It follows up its own changes, unless they may alter regions.
        return 0 if turns.regions(one_pass) else -1
    amounts = (amount for send in one_pass.sends for _, amount in send.images)
    nodes = (*effects.nodes(one_pass.rules), *ir.walk(*amounts))
    # Clearing a mark changes no cell, and nor does counting the runs.
    return _EVER * any(isinstance(n, ir.Moved) or n == ir.Variable("run") for n in nodes)
