"""Checking the changes of a rule, and the assignments that scenes have too."""

from collections.abc import Sequence
from dataclasses import replace
from typing import NamedTuple

from rulec import ir
from rulec.front.check.declarations.events import event_number
from rulec.front.check.expressions import cells
from rulec.front.check.expressions.dispatch import Expressions
from rulec.front.check.names.scope import complete
from rulec.front.check.statements.pictures import entries_by_offset
from rulec.front.diagnostics.report import quoted
from rulec.front.syntax import tree

_ANOTHER = tree.New | tree.At  # results that take an occupant's place, and do not just alter it


class Occupant(NamedTuple):
    """What is written to one cell."""

    state: ir.Node | None
    assignments: tuple[ir.Assignment, ...]


def check_change(
    checker: Expressions, node: tree.Change, picture: tree.Picture
) -> ir.Change | ir.Aimed | None:
    event = event_number(checker.scope, node.emit) if node.emit else None
    if node.rewrite:
        change = _rewrite(checker, node.rewrite, picture)
        return change and replace(change, event=event)
    action, own = node.action, occupant(checker, node.result, node.assignments)
    in_place = own and ir.Change("become", own.state, assignments=own.assignments, event=event)
    if action is None:
        return in_place
    aim = cells.aim(checker, action.offset)
    other = occupant(checker, action.other, action.assignments)
    if aim and aim.which is None and aim.offsets == (ir.HERE,):
        cause = f"a `{action.kind}` needs another cell, but (0, 0) is the rule's own"
        fix = "to change in place, write only the new state; to do nothing, write `stay`"
        checker.error("bad-change", action.offset.span, cause, fix)
        return None
    if not (own and in_place and aim and other):
        return None
    at_home = ir.STAY if action.kind == "set" else in_place
    away = replace(
        in_place, kind=action.kind, other=other.state, other_assignments=other.assignments
    )
    is_new = isinstance(action.other, _ANOTHER)
    cases = tuple(
        at_home if at == ir.HERE else replace(away, offset=at, renewed=frozenset([at] * is_new))
        for at in aim.offsets
    )
    return ir.Aimed(cases, aim.which) if aim.which and len(cases) > 1 else cases[0]


def _rewrite(checker: Expressions, node: tree.Rewrite, picture: tree.Picture) -> ir.Change | None:
    entries = entries_by_offset(checker.scope, node, picture)
    if entries is None:
        return None
    cells = complete([occupant(checker, e.result, e.assignments) for e in entries.values()])
    if cells is None:
        return None
    written = dict(zip(entries, cells, strict=True))
    own = written.pop(ir.HERE)
    others = tuple(ir.Target(at, *cell) for at, cell in written.items() if any(cell))
    new = frozenset(at for at in written if isinstance(entries[at].result, _ANOTHER))
    if len(others) == 1:  # which is just what a `set` does
        offset, state, assignments = others[0]
        return ir.Change("set", own.state, offset, state, own.assignments, assignments, renewed=new)
    return ir.Change("picture", own.state, assignments=own.assignments, picture=others, renewed=new)


def occupant(
    checker: Expressions,
    result: tree.Argument | tree.New | None,
    written: Sequence[tree.Assignment],
) -> Occupant | None:
    state = (
        checker.state(result.state if isinstance(result, tree.New) else result) if result else None
    )
    assigned = _assignments(checker, written)
    if assigned is None or (result and not state):
        return None
    values: dict[ir.Quantity, ir.Node] = {}
    for quantity in checker.scope.quantities:
        if state and quantity.kind == "field":
            if isinstance(result, tree.New):
                values[quantity] = ir.start_of(quantity, state.result)
            elif state.cell:
                values[quantity] = cells.stored(quantity, state.cell)
    ordered = sorted((values | assigned).items(), key=lambda pair: pair[0].number)
    return Occupant(
        state.result if state else None, tuple(ir.Assignment(*pair) for pair in ordered)
    )


def _assignments(
    checker: Expressions, written: Sequence[tree.Assignment]
) -> dict[ir.Quantity, ir.Node] | None:
    names = set()
    for node in written:
        if node.name.text in names:
            cause = f"{quoted(node.name.text)} is assigned twice"
            fix = "all assignments happen at once, so join the two into one"
            checker.error("duplicate", node.name.span, cause, fix)
        names.add(node.name.text)
    pairs = complete([_assignment(checker, node) for node in written])
    return None if pairs is None or len(names) < len(written) else dict(pairs)


def _assignment(checker: Expressions, node: tree.Assignment) -> ir.Assignment | None:
    quantity = changeable(checker, node.name)
    if quantity is None:
        checker.value(node.value, "anything")
        return None
    if quantity.is_real:
        value = checker.real(node.value)
    else:
        value = checker.whole(node.value, f", or give {quoted(quantity.name)} a real range")
    return ir.Assignment(quantity, value) if value else None


def changeable(checker: Expressions, name: tree.Name) -> ir.Quantity | None:
    """The field or the layer of this name."""
    named, fix = checker.scope.peek(name.text), ""
    declaration = quoted(f"field {name.text} in 0..100")
    if name.text in checker.frame.names:
        cause = f"{quoted(name.text)} is a `let`, which cannot change"
        checker.error("wrong-kind", name.span, cause, f"declare a field, as in {declaration}")
        return None
    if named and named.kind in ("property", "param", "let"):
        fix = f"a number that changes is declared as in {declaration}"
    symbol = checker.scope.find(name, ("field", "layer"), "field or layer", fix)
    return symbol.value if symbol and isinstance(symbol.value, ir.Quantity) else None
