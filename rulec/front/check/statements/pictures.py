"""Checking the pictures of rules."""

from collections import Counter
from collections.abc import Sequence

from rulec import ir
from rulec.base.span import Span
from rulec.front.check.expressions.dispatch import Expressions
from rulec.front.check.names.scope import Scope, complete
from rulec.front.diagnostics.report import counted
from rulec.front.syntax import limits, tree


def rectangular(scope: Scope, rows: Sequence[tuple[Span, int]], fix: str) -> bool:
    """Whether rows, each given as its span and its length, are equally long."""
    lengths = [length for _, length in rows]
    if len(set(lengths)) == 1:
        return True
    usual = Counter(lengths).most_common(1)[0][0]
    span, length = next(row for row in rows if row[1] != usual)
    others = "the other has" if len(rows) == 2 else f"row {lengths.index(usual) + 1} has"
    cause = f"this row has {counted(length, 'cell')}, but {others} {usual:,}"
    scope.report.error("ragged", span, cause, fix)
    return False


def _row_span(row: Sequence[tree.Cell | tree.Entry]) -> Span:
    return row[0].span.to(row[-1].span)


def entries_by_offset(
    scope: Scope, node: tree.Rewrite, picture: tree.Picture
) -> dict[ir.Offset, tree.Entry] | None:
    """The cells of a result, if it has the shape of the rule's picture."""
    own = [(x, y) for y, row in enumerate(picture.rows) for x, c in enumerate(row) if c.own]
    if len(own) != 1 or len({len(row) for row in picture.rows}) > 1:
        return None  # `check_picture` has reported it
    fix = "a result has the shape of the rule's picture; write `*` for a cell that is left alone"
    if any(entry.assignments for row in node.rows for entry in row):
        fix += ". Beside a `*`, an entry with values needs brackets, as in `[fire with heat = 9] *`"
    width, height = len(picture.rows[0]), len(picture.rows)
    if len(node.rows) != height:
        cause = f"this has {counted(len(node.rows), 'row')}, but the rule's picture has {height:,}"
        scope.report.error("ragged", node.span, cause, fix)
        return None
    if row := next((row for row in node.rows if len(row) != width), None):
        cause = f"this row has {counted(len(row), 'cell')}, but the rule's picture has {width:,}"
        scope.report.error("ragged", _row_span(row), cause, fix)
        return None
    (left, top), rows = own[0], enumerate(node.rows)
    return {(x - left, y - top): entry for y, row in rows for x, entry in enumerate(row)}


def check_picture(
    checker: Expressions, node: tree.Picture
) -> tuple[ir.StateSet, tuple[ir.Is, ...]] | None:
    scope = checker.scope
    cells = {(x, y): cell for y, row in enumerate(node.rows) for x, cell in enumerate(row)}
    sets = complete([checker.states(cell.states) for cell in cells.values()])
    own = [place for place, cell in cells.items() if cell.own]
    if sets is None and any(isinstance(cell.states, tree.Member) for cell in cells.values()):
        return None  # `air[sand]` for `air [sand]` spoils the shape too
    fix = "a picture is a rectangle; write `*` for a cell that may hold anything"
    shaped = rectangular(scope, [(_row_span(row), len(row)) for row in node.rows], fix)
    if not own:
        fix = "put square brackets round the cell that the rule is about, as in `[sand]`"
        scope.report.error("own-cell", node.span, "this picture has no own cell", fix)
    elif len(own) > 1:
        cause = f"this picture has {len(own):,} cells in square brackets"
        fix = "only the cell that the rule is about has them"
        scope.report.error("own-cell", cells[own[1]].span, cause, fix)
    if not shaped or len(own) != 1:
        return None
    offsets = [(x - own[0][0], y - own[0][1]) for x, y in cells]
    if (reach := max(map(abs, (*offsets[0], *offsets[-1])))) > limits.REACH:
        cause = f"this picture reaches {reach:,} cells, and the limit is {limits.REACH}"
        scope.report.error("limit", node.span, cause)
        return None
    if sets is None:
        return None
    held = dict(zip(offsets, sets, strict=True))
    own_states, anything = held.pop(ir.HERE), scope.states.every
    return own_states, tuple(ir.Is(*cell) for cell in held.items() if cell[1] != anything)
