"""Values given to the fields of empty cells, which have none. Usually a layer is meant."""

from collections.abc import Iterator, Sequence

from rulec import ir
from rulec.analysis.intervals import Knowledge
from rulec.front.check.names.scope import Scope
from rulec.front.diagnostics.report import quoted
from rulec.front.syntax import tree
from rulec.ir import Pitfall

_EMPTY = 1 << ir.EMPTY


def in_declarations(scope: Scope) -> Iterator[Pitfall]:
    if len(scope.states) > 1:
        return
    fields = {each.statement: each for each in reversed(scope.symbols) if each.kind == "field"}
    for symbol in fields.values():
        cause = (
            f"{quoted(symbol.name)} can never change: a field belongs to a particle, "
            f"and the only state is the empty one, {quoted(scope.states[ir.EMPTY].name)}"
        )
        yield Pitfall("no-effect", symbol.span, cause, "write `layer` in place of `field`")


def in_change(
    scope: Scope, known: Knowledge, change: ir.Change, node: tree.Change
) -> Iterator[Pitfall]:
    sides = [(change.result, ir.HERE, node.assignments)]
    if node.action and change.kind == "set":
        sides.append((change.other, change.offset, node.action.assignments))
    for result, offset, written in sides:
        if (known.outcomes(result) if result else known.held(offset)) == _EMPTY:
            yield from _dropped(scope, written, "this cell is empty afterwards")


def in_fill(
    scope: Scope, so_far: Sequence[ir.Fill | ir.Draw], node: tree.Fill
) -> Iterator[Pitfall]:
    """`so_far` are the lines of its scene, up to this one."""
    places = (
        not isinstance(line, ir.Fill) or line.states & ~_EMPTY or line.result for line in so_far
    )
    if not any(places):
        yield from _dropped(scope, node.assignments, "no particle has been placed yet")


def _dropped(scope: Scope, written: Sequence[tree.Assignment], reason: str) -> Iterator[Pitfall]:
    for name in (assignment.name for assignment in written):
        symbol = scope.peek(name.text)
        if symbol and symbol.kind == "field" and len(scope.states) > 1:
            cause = f"the value for {quoted(name.text)} is dropped, as {reason}"
            fix = "only particles have fields; a number that belongs to the place is a `layer`"
            yield Pitfall("no-effect", name.span, cause, fix)
            return
