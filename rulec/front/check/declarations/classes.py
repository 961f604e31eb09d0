"""Checking classes: the open ones, which states join, and those that name a set."""

from collections.abc import Iterator

from rulec import ir
from rulec.front.check.declarations.blocks import Blocks
from rulec.front.check.expressions.dispatch import Expressions
from rulec.front.check.names.scope import Scope, Symbol, line_of
from rulec.front.diagnostics.report import quoted
from rulec.front.syntax import tree


def define_classes(scope: Scope, classes: list[tuple[tree.Class, Symbol]], blocks: Blocks) -> None:
    closed = {symbol: node.states for node, symbol in classes if node.states}
    for symbol, written in blocks.joins:
        if symbol in closed:
            place = line_of(symbol.span, written.span)
            cause = f"no state can join {quoted(symbol.name)}, as {place} lists its members"
            fix = f"name the state there, or declare it open: {quoted('class ' + symbol.name)}"
            scope.error_once("wrong-kind", written.span, cause, fix)
    for _, symbol in classes:
        if symbol not in closed:
            symbol.value = blocks.members(symbol)
            symbol.is_empty_class = not symbol.value
    for symbol in list(closed):
        empty_uses = scope.empty_uses
        with scope.params.watching(symbol.statement):
            symbol.value = _class(scope, symbol, closed)
        symbol.is_empty_class = scope.empty_uses > empty_uses
        del closed[symbol]


def _class(scope: Scope, symbol: Symbol, to_come: dict[Symbol, tree.States]) -> ir.StateSet | None:
    for name in _names_in(to_come[symbol]):
        used = scope.peek(name.text)
        if used and used in to_come:
            if used is symbol:
                cause, fix = f"the class {quoted(name.text)} uses itself", ""
            else:
                cause = f"a class may only use classes above it, and {quoted(name.text)} is below"
                fix = f"move {line_of(used.span, name.span)} above this one"
            scope.report.error("class-order", name.span, cause, fix)
            break
    return Expressions(scope).states(to_come[symbol])


def _names_in(node: tree.States) -> Iterator[tree.Name]:
    pending = [node]
    while pending:
        match pending.pop():
            case tree.Name() as name:
                yield name
            case tree.Complement(_, inner) | tree.SetGroup(_, inner):
                pending.append(inner)
            case tree.Combined(_, _, operands):
                pending += reversed(operands)
