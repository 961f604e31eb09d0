"""The whole module for a program, and the plan that runs it."""

from collections.abc import Iterable
from itertools import accumulate

from rulec import ir
from rulec.analysis import effects, reach
from rulec.analysis.watches import Mishap
from rulec.lower.cells import void
from rulec.lower.cells.costs import cost
from rulec.lower.cells.loops import remembering
from rulec.lower.cells.lowering import Lowering
from rulec.lower.cells.moves import move_stages
from rulec.lower.cells.propose import propose
from rulec.lower.cells.shape import PassShape
from rulec.lower.cells.surveys import plan_surveys
from rulec.lower.cells.trades import trade_stages
from rulec.lower.cells.turns.orders import turn_stages
from rulec.lower.plan import PassPlan, Plan
from rulec.lower.sends import sends_as_rules
from rulec.lower.tables.assembler import can_take

_MOST_INLINE_PICTURES = 600  # past this, a tree is also quicker to run where it settles everything


def _too_big_to_inline(lowering: Lowering, most_inline: int) -> set[int]:
    """The passes to run from decision trees: the biggest, until the rest is small enough."""
    costs, tabled = {}, set()
    for shape in lowering.shapes:
        number, one_pass = shape.number, shape.one_pass
        if one_pass.order:
            continue
        if any(shape.holds | shape.others) or not all(map(can_take, one_pass.rules)):
            continue
        rules = one_pass.rules
        if all(map(_is_plain_picture, rules)) and _costs_more(rules, _MOST_INLINE_PICTURES):
            tabled.add(number)
        else:
            costs[number] = sum(map(cost, shape.merged))
    while sum(costs.values()) > most_inline:
        tabled.add(biggest := max(costs, key=costs.__getitem__))
        del costs[biggest]
    return tabled


def _costs_more(rules: Iterable[ir.Rule], limit: int) -> bool:
    return any(total > limit for total in accumulate(map(cost, rules)))


def _is_plain_picture(rule: ir.Rule) -> bool:
    return (
        effects.in_place(rule) and not rule.images[0].conditions and not effects.draws_change(rule)
    )


def _in_turns(lowering: Lowering, shape: PassShape) -> PassPlan:
    surveys = plan_surveys(lowering, shape, effects.nodes(shape.one_pass.rules))
    stages = [*(stage for each in surveys for stage in each.stages), *turn_stages(lowering, shape)]
    return PassPlan(tuple(stages), (), len(stages) - 1, lowering.numbers, surveys)


def plan_bytes(program: ir.Program, most_inline: int, mishaps: tuple[Mishap, ...] = ()) -> Plan:
    """The stages log those `mishaps`."""
    lowering = Lowering(program := sends_as_rules(program), mishaps)
    passes, tabled = [], _too_big_to_inline(lowering, most_inline)
    sum_rows, looped = 0, effects.looped_passes(program)
    for shape in lowering.shapes:
        lowering.begin(shape.number)
        if shape.one_pass.order:
            passes.append(_in_turns(lowering, shape))
            continue
        # These come first, so that the places of their numbers do not depend on the rules.
        settling = move_stages(lowering, shape) if shape.applies else []
        settling += trade_stages(lowering, shape) if shape.trades else []
        surveys = plan_surveys(lowering, shape, effects.nodes(shape.one_pass.rules))
        stages = [stage for survey in surveys for stage in survey.stages]
        proposing = propose(lowering, shape, by_table=shape.number in tabled)
        if shape.number in looped:  # just before the first stage that can change the world
            remember = remembering(lowering.storage, [proposing, *settling])
            stages, settling = (
                (stages, [remember, *settling]) if settling else ([*stages, remember], [])
            )
        proposal = len(stages)
        stages += [proposing, *settling]
        chains = tuple(move.offset for move in shape.moves) if shape.chains else ()
        sum_rows = max(sum_rows, lowering.sum_rows)
        passes.append(PassPlan(tuple(stages), chains, proposal, lowering.numbers, surveys))
    influence = reach.extent(reach.influence(each.rules) for each in program.passes)
    return Plan(
        engine="bytes",
        title=f"{program.path}, a byte a cell.",
        contents=lowering.storage.contents,
        passes=tuple(passes),
        reach=void.wakefulness(program) if lowering.busy_void else influence,
        sum_rows=sum_rows,
        table_room=lowering.table_room,
        logs=lowering.logs,
        coarse=lowering.busy_void,
    )
