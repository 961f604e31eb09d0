"""The `fill` lines of scenes, as passes that change cells in place."""

from collections.abc import Sequence
from dataclasses import replace
from fractions import Fraction

from rulec import ir
from rulec.analysis.writes import new_value
from rulec.world.draws import CHANCE, CHANGE, IMAGE

# A fill has no changes or images to choose among, and puts those draws to other use.
_WHETHER, _WHICH = IMAGE - CHANCE, CHANGE - CHANCE


def with_passes(program: ir.Program, passes: Sequence[Sequence[ir.Rule]]) -> ir.Program:
    """The same states, quantities and edges, under these rules alone."""
    return replace(
        program,
        passes=tuple(ir.Pass("", tuple(rules)) for rules in passes),
        runs=tuple(ir.ScheduledRun(number, 0) for number in range(len(passes))),
        loops=(),
        marks=(),
    )


def pass_as_program(program: ir.Program, line: ir.ScenePass) -> ir.Program:
    """Without its events, which a scene drops."""

    def silent(change: ir.Change | ir.Aimed) -> ir.Change | ir.Aimed:
        cases = tuple(replace(case, event=None) for case in change.cases)
        return replace(change, cases=cases) if isinstance(change, ir.Aimed) else cases[0]

    def of_rule(rule: ir.Rule) -> ir.Rule:
        images = (replace(i, changes=tuple(map(silent, i.changes))) for i in rule.images)
        return replace(rule, images=tuple(images))

    passes = (replace(each, rules=tuple(map(of_rule, each.rules))) for each in line.passes)
    return replace(line.within(program), passes=tuple(passes), events=())


def fills_as_passes(program: ir.Program, fills: Sequence[ir.Fill]) -> ir.Program:
    return with_passes(program, [[_rule(program, fill)] for fill in fills])


def _rule(program: ir.Program, fill: ir.Fill) -> ir.Rule:
    conditions = [fill.condition] if fill.condition else []
    if fill.probability < 1 or fill.formulas:
        conditions.append(ir.Chance(_WHETHER, fill.probability, formulas=fill.formulas))
    result, values = _one_of(fill.states) if fill.states else fill.result, {}
    if result:
        values = {q: new_value(q, result) for q in program.quantities if q.kind != "layer"}
    values |= dict(fill.assignments)
    assignments = tuple(ir.Assignment(q, values[q]) for q in program.quantities if q in values)
    change = ir.Change("become", result, assignments=assignments)
    image = ir.Image(program.every_state, (), tuple(conditions), (change,))
    return ir.Rule("fill", fill.span, (image,), (Fraction(1),), False, (), ())


def _one_of(states: ir.StateSet) -> ir.Node:
    members = ir.members(states)
    if len(members) == 1:
        return ir.Constant(members[0])
    nth = ir.uniform_whole(_WHICH, ir.ZERO, ir.Constant(len(members) - 1))
    return ir.Lookup("fill", tuple(members), nth)
