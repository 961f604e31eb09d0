"""Text that is valid, but does not do what it seems to say.

The `lost_in_*` functions find values given to the fields of empty cells, which have no fields.
"""

from collections.abc import Collection, Iterator, Sequence

from rulec import ir
from rulec.analysis.intervals import Knowledge
from rulec.base.span import Problem
from rulec.front.check.expressions.areas import built_in_area
from rulec.front.check.names.scope import Scope
from rulec.front.check.statements.pictures import entries_by_offset
from rulec.front.diagnostics.report import quoted
from rulec.front.syntax import tree


def turned_hexagons(rule: ir.Rule, node: tree.Rule) -> Iterator[Problem]:
    """Finds a symmetry on a rule that counts `hex`, which each symmetry turns the wrong way."""
    counts = (n for n in rule.images[0].nodes() if isinstance(n, ir.Count | ir.CountLike | ir.Over))
    if node.symmetries and any(map(_is_hexagon, {count.area for count in counts})):
        word = node.symmetries[0]
        cause = (
            f"`{word.text}` is a symmetry of squares: it turns `hex` into an area that takes in "
            "north-east and south-west, which are no neighbours on a hexagonal grid"
        )
        fix = "write `grid hex`, under which the symmetries are those of hexagons"
        yield Problem("turned-hex", word.span, cause, fix)


def _is_hexagon(area: ir.Area) -> bool:
    radius = max((dx for dx, _ in area), default=0)
    around = tuple(offset for offset in area if offset != ir.HERE)
    return radius > 0 and around == built_in_area("hex", radius)


def blocked_moves(
    program: ir.Program, one_pass: ir.Pass, dependent: Collection[str], skipped: Collection[str]
) -> Iterator[Problem]:
    """Finds moves into particles that never make way. `-D` can change the `dependent` rules."""
    if "overwrite" in (program.conflicts, *(test.conflicts for test in program.tests)):
        return
    anything, free = Knowledge(program.every_state), ir.ONLY_EMPTY
    members = sum(family.states() for family in program.families)
    for rule in () if one_pass.order else one_pass.rules:  # a turn waits for nobody
        image, unsure = rule.images[0], members if rule.name in dependent else 0
        for case in image.cases:
            empties = (anything.outcomes(case.result) | unsure) >> ir.EMPTY & 1
            if case.kind == "move" or (case.kind == "become" and case.result and empties):
                free |= image.own | unsure
    for rule in (rule for rule in one_pass.rules if rule.name not in skipped):
        known = anything.given(rule.images[0].demands)
        for change, span in zip(rule.images[0].changes, rule.change_spans, strict=True):
            if not isinstance(change, ir.Change):  # its offset is computed
                continue
            if change.kind == "move" and not known.held(change.offset) & free:
                first, *others = ir.members(known.held(change.offset))
                blocker = "the particle there" if others else quoted(program.states[first].name)
                where = " in this pass" if len(program.passes) > 1 else ""
                cause = f"this move never happens: no rule{where} clears {blocker} away"
                if one_pass.order:
                    cause = "this move never happens: in a turn, a move needs an empty cell"
                fix = f"to trade places with it, write `swap {change.offset}`"
                yield Problem("blocked-move", span, cause, fix)


def lost_in_declarations(scope: Scope) -> Iterator[Problem]:
    if len(scope.states) > 1:
        return
    fields = {each.statement: each for each in reversed(scope.symbols) if each.kind == "field"}
    for symbol in fields.values():
        cause = (
            f"{quoted(symbol.name)} can never change: a field belongs to a particle, "
            f"and the only state is the empty one, {quoted(scope.states[ir.EMPTY].name)}"
        )
        yield Problem("no-effect", symbol.span, cause, "write `layer` in place of `field`")


def lost_in_change(
    scope: Scope, known: Knowledge, change: ir.Change, node: tree.Change, picture: tree.Picture
) -> Iterator[Problem]:
    sides = [(change.result, ir.HERE, node.assignments)]
    if node.action and change.kind == "set":
        sides.append((change.other, change.offset, node.action.assignments))
    if entries := node.rewrite and entries_by_offset(scope, node.rewrite, picture):
        sides = [(state, at, entries[at].assignments) for at, state, _ in change.written]
    for result, offset, written in sides:
        if (known.outcomes(result) if result else known.held(offset)) == ir.ONLY_EMPTY:
            yield from _dropped(scope, written, "this cell is empty afterwards")


def lost_in_fill(
    scope: Scope, so_far: Sequence[ir.SceneLine], node: tree.Fill
) -> Iterator[Problem]:
    """`so_far` are the lines of the fill's scene, up to and including the fill."""
    places = (
        not isinstance(line, ir.Fill) or line.states & ~ir.ONLY_EMPTY or line.result
        for line in so_far
    )
    if not any(places):
        yield from _dropped(scope, node.assignments, "no particle has been placed yet")


def _dropped(scope: Scope, written: Sequence[tree.Assignment], reason: str) -> Iterator[Problem]:
    for name in (assignment.name for assignment in written):
        symbol = scope.peek(name.text)
        if symbol and symbol.kind == "field" and len(scope.states) > 1:
            cause = f"the value for {quoted(name.text)} is dropped, as {reason}"
            fix = "only particles have fields; a number that belongs to the place is a `layer`"
            yield Problem("no-effect", name.span, cause, fix)
            return
