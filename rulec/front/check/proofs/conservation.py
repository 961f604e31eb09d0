"""The proof behind `conserve`.

Conflicts aside, each change rewrites a few cells, and no cell twice in a pass. So a count or a
sum is kept if every change keeps it, whatever the cells that it may meet hold. A send always does.
"""

from collections import Counter
from collections.abc import Callable, Iterator
from functools import partial

from rulec import ir
from rulec.analysis.arithmetic import is_impossible
from rulec.analysis.intervals import Knowledge
from rulec.analysis.proposals import Proposal, proposals
from rulec.base.span import Problem, Span
from rulec.front.check.names.scope import line_of
from rulec.front.diagnostics.report import quoted

_MOST_SITUATIONS = 1024  # the most combinations of states that one change is tried in
_FIXES = {
    "count": "if one state turns into another, conserve them together, as in `water | ice`",
    "range": "make sure that there is room, with an `if` or with `min`; or use `send`",
    "particles": "a particle's fields come and go with it, so what one loses another must gain",
    "unknown": "for so large a picture, say which of its cells are empty and which are not",
    "sum": "what one cell loses another must gain, in the same `set`; or use `send`",
}


def broken_by_changes(program: ir.Program) -> list[Problem]:
    """The changes that may break a promise under any policy, each once."""
    found: dict[Span, Problem] = {}
    for rule, span, proposal in _proposals(program):
        for promise in program.conserved:
            if span not in found and (harm := _harm(proposal, promise.counted)):
                cause = (
                    f"{quoted(span.text)} in the rule {quoted(rule.name)} "
                    f"can {harm[0]} {_promised(promise, span)}"
                )
                found[span] = Problem("not-conserved", span, cause, _FIXES[harm[1]])
    return list(found.values())


def broken_by_policy(program: ir.Program, policy: ir.Policy) -> Problem | None:
    """Under `overwrite`, a move is harmless only if it neither carries nor hits what is counted."""
    if policy != "overwrite":
        return None
    for rule, span, (_, change, _, known) in _proposals(program):
        for promise in program.conserved if change.kind == "move" else ():
            if isinstance(counted := promise.counted, ir.Quantity):
                matter, amount = (~ir.ONLY_EMPTY if counted.kind == "field" else 0), "sum"
            else:
                # A set is conserved exactly if the rest is: take the side without the empty state.
                matter, amount = (~counted if counted & ir.ONLY_EMPTY else counted), "count"
            if (known.held(ir.HERE) | known.held(change.offset)) & matter:
                cause = (
                    f"under `overwrite`, {quoted(span.text)} in the rule {quoted(rule.name)} "
                    f"can lose particles, and so change the {amount} of {_promised(promise, span)}"
                )
                return Problem(
                    "not-conserved", span, cause, "`exclusive`, `flow` and `maxflow` lose nothing"
                )
    return None


def _promised(promise: ir.Conserved, beside: Span) -> str:
    return f"{quoted(promise.span.text)}, which {line_of(promise.span, beside)} conserves"


def _proposals(program: ir.Program) -> Iterator[tuple[ir.Rule, Span, Proposal]]:
    anything = Knowledge(program.every_state, sees_data=True)
    for rule in program.rules if program.conserved else ():
        for image in rule.images:
            for proposal in proposals(image, anything):
                yield rule, rule.change_spans[proposal.index_], proposal


def _harm(proposal: Proposal, counted: ir.StateSet | ir.Quantity) -> tuple[str, str] | None:
    """How the change may break the promise, in words, and the key of the fix in `_FIXES`."""
    if not proposal.change.values:
        return None
    if isinstance(counted, ir.Quantity):
        sides = ir.ONLY_EMPTY if counted.kind == "field" else 0
        return next(_failures(proposal, sides, partial(_sum_harm, proposal, counted)), None)
    verbs = set(_failures(proposal, counted, partial(_count_harm, proposal, counted)))
    return (" or ".join(sorted({verb for verb, _ in verbs})), "count") if verbs else None


def _failures(
    proposal: Proposal, sides: ir.StateSet, harms: Callable[[Knowledge], list[tuple[str, str]]]
) -> Iterator[tuple[str, str]]:
    """Tries each rewritten cell inside `sides` and outside it, and if need be state by state."""
    cells = [offset for offset, _, _ in proposal.written]
    situations = [proposal.known]
    for cell in cells:
        if len(situations) > _MOST_SITUATIONS:
            break  # of the other cells of so large a picture, less is then known
        situations = [
            known.narrowed([(cell, side)])
            for known in situations
            for side in (sides, ~sides)
            if known.held(cell) & side
        ]

    def refined(known: Knowledge, cells: list[ir.Offset], room: int) -> Iterator[tuple[str, str]]:
        if not (found := harms(known)) or not known.allows(proposal.demands):
            return
        # Levels and properties are exact once a cell's state is.
        read = {*ir.walk(*proposal.demands, *proposal.change.values)}
        cells = [cell for cell in cells if ir.Read(cell) in read]
        if not cells or len(states := ir.members(known.held(cells[0]))) > room:
            yield from found
            return
        for state in states:
            narrower = known.narrowed([(cells[0], 1 << state)])
            yield from refined(narrower, cells[1:], room // len(states))

    for known in situations:
        yield from refined(known, cells, _MOST_SITUATIONS // max(len(situations) // 4, 1))


def _count_harm(
    proposal: Proposal, counted: ir.StateSet, known: Knowledge
) -> list[tuple[str, str]]:
    def counts(states: ir.StateSet) -> list[int]:
        return [count for count, side in enumerate((~counted, counted)) if states & side]

    # A state that is only carried from one rewritten cell to another cancels out.
    balance: Counter[ir.Node] = Counter(state for _, state, _ in proposal.written)
    balance.subtract(ir.Read(offset) for offset, _, _ in proposal.written)
    gains = {0}
    for state, times in balance.items():
        gains = {gain + times * n for gain in gains for n in counts(known.outcomes(state))}
    return [("create" if gain > 0 else "destroy", "count") for gain in gains if gain]


def _sum_harm(proposal: Proposal, quantity: ir.Quantity, known: Knowledge) -> list[tuple[str, str]]:
    def may(condition: ir.Node) -> bool:
        return not is_impossible(known, [condition, *proposal.demands])

    before, after, overflows, fix = [], [], [], "sum"
    for offset, state, assignments in proposal.written:
        stored: ir.Node = ir.Stored(quantity, offset)
        value, remains = dict(assignments).get(quantity), ir.TRUE
        if quantity.kind == "field":
            if known.truth(ir.Is(offset, ir.ONLY_EMPTY)) is None:
                return [("change the sum of", "unknown")]
            remains = ir.Apply("not", (ir.Apply("==", (state, ir.Constant(ir.EMPTY))),))
            if (was_empty := known.held(offset) == ir.ONLY_EMPTY) and value is None:
                value = ir.start_of(quantity, state)
            if known.truth(remains) != (not was_empty):
                fix = "particles"
            stored = ir.ZERO if was_empty else stored
        before.append(stored)
        after.append(ir.apply("if", remains, value or stored, ir.ZERO))
        if value:
            ends = ir.Constant(quantity.low), ir.Constant(quantity.high)
            outside = ir.joined("or", map(ir.Apply, "<>", ((value, end) for end in ends)))
            overflows.append(ir.Apply("and", (outside, remains)))
    if may(ir.apply("!=", ir.added(before), ir.added(after))):
        return [("change the sum of", fix)]
    return [("pass an end of the range of", "range")] if any(map(may, overflows)) else []
