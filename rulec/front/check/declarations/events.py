"""Events, which are declared by being emitted."""

from rulec.front.check.names.scope import Scope, line_of
from rulec.front.diagnostics.report import quoted
from rulec.front.syntax import limits, tree


def event_number(scope: Scope, node: tree.Emit) -> int | None:
    """The event's place among the program's. The first `emit` of a name declares it."""
    name, symbol = node.name, scope.peek(node.name.text)
    if symbol and symbol.kind != "event":
        cause = f"{quoted(name.text)} is already the {symbol.kind} on "
        fix = "an event needs a name of its own, by which `total(...)` counts it"
        scope.error_once("duplicate", name.span, cause + line_of(symbol.span, name.span), fix)
    elif symbol:
        symbol.uses += [name.span] * (name.span != symbol.span)
    elif name.text not in scope.unknown.suppressed:
        if len(scope.events) == limits.EVENTS:
            cause = f"this program has more events than the limit of {limits.EVENTS}"
            scope.too_large(name.span, cause, "")
        elif scope.declare(name, "event", node.span) is scope.peek(name.text):
            scope.events[name.text] = len(scope.events)
    return scope.events.get(name.text)
