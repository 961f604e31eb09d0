"""The check behind `forbid`: no state may be in its set."""

from collections.abc import Sequence

from rulec import ir
from rulec.front.check.expressions.dispatch import Expressions
from rulec.front.check.names.scope import Scope, line_of
from rulec.front.diagnostics.report import quoted
from rulec.front.syntax import tree


def check_forbidden(scope: Scope, statements: Sequence[tree.Statement]) -> None:
    """Each error stands at the last statement about the state, which its author can change."""
    latest = {node.name.text: node.name for node in statements if isinstance(node, tree.State)}
    # A block with a mistake may have been meant to join a class.
    is_sound = not (scope.report.errors or scope.unknown or scope.states.incomplete)
    for node in (node for node in statements if isinstance(node, tree.Forbid)):
        with scope.params.watching(node.span):
            states = Expressions(scope).states(node.states)
        names = (scope.states[state].name.partition("[")[0] for state in ir.members(states or 0))
        for name in dict.fromkeys(names if is_sound else ()):
            span = latest[name].span
            cause = f"{quoted(name)} is forbidden by {line_of(node.span, span)}: {node.reason.text}"
            scope.report.error("forbidden", span, cause)
