"""Checking the `fill` lines of scenes and tests."""

from fractions import Fraction

from rulec import ir
from rulec.analysis.uniform import is_uniform
from rulec.front.check.declarations.quantities import is_too_small, report_too_small
from rulec.front.check.expressions import sets
from rulec.front.check.expressions.chances import held_probability, report_improbable
from rulec.front.check.expressions.dispatch import Expressions
from rulec.front.check.names import places
from rulec.front.check.names.scope import Scope
from rulec.front.check.statements.changes import occupant
from rulec.front.check.statements.weights import bare_amount
from rulec.front.diagnostics.report import quoted
from rulec.front.syntax import tree


def check_fill(scope: Scope, node: tree.Fill) -> ir.Fill | None:
    """The fill, or None if it has an error or needs a class that has no members."""
    checker = Expressions(scope, places.fill(scope.states.every))
    share, written = node.probability, node.states
    if share is None and node.assignments and isinstance(written, tree.Name):
        named = scope.peek(written.text)
        share, written = (written, None) if named and named.kind == "param" else (None, written)
    first = scope.peek(share.text) if isinstance(share, tree.Name) else None
    if first and first.kind in ("state", "family", "class"):
        cause = f"{quoted(first.name)} is a {first.kind}, and stands where a probability belongs"
        fix = "the probability comes first, and several states are joined with `|`"
        checker.error("wrong-kind", node.span, cause, fix)
        return None
    probability = _probability(checker, share) if share else ir.Param("", "integer", Fraction(1))
    empty_uses = scope.empty_uses
    result = written if written and _is_one_state(checker, written) else None
    states = checker.states(written) if written and not result else 0
    if written and not result and states == 0:
        if not scope.states.incomplete and scope.empty_uses == empty_uses:
            cause = f"{quoted(written.span.text)} holds no state to fill with"
            checker.error("bad-scene", written.span, cause)
        states = None
    with scope.params.watching(node.span):
        condition = checker.condition(node.condition) if node.condition else None
    placed = occupant(checker, result, node.assignments)
    is_broken = node.condition and not condition
    if probability is None or states is None or placed is None or is_broken:
        return None
    _check_sizes(checker, node, placed.assignments)
    if isinstance(placed.state, ir.Constant):
        states, placed = 1 << placed.state.value, placed._replace(state=None)
    odds, formulas = held_probability(probability)
    return ir.Fill(states, odds, condition, node.span, *placed, formulas=formulas)


def _check_sizes(checker: Expressions, node: tree.Fill, given: tuple[ir.Assignment, ...]) -> None:
    """Refuses constants that are too small to be stored, as for starting values."""
    written = {each.name.text: each.value for each in node.assignments}
    for quantity, value in given:
        text = written.get(quantity.name)
        # Where the range leaves out 0, a value that is too small is only held within it.
        holds_zero = quantity.is_real and quantity.low <= 0 <= quantity.high
        is_constant = holds_zero and is_uniform(value)
        if text and is_constant and is_too_small(checker, text, ir.settled(value)):
            report_too_small(checker, text.span, "this starting value")


def _is_one_state(checker: Expressions, written: tree.Argument) -> bool:
    """Whether this is one state, not a set. `heat[3]` counts as a set, so that it must exist."""
    node, _ = checker.resolved(written)
    if isinstance(node, tree.Member) and not isinstance(node.subscript, tree.Range):
        return checker.varies(node.subscript)
    return node is not None and sets.is_state_expression(checker, node)


def _probability(checker: Expressions, node: tree.Amount) -> ir.Param | None:
    scope = checker.scope
    fix = f"write {quoted(f'if chance({node.span.text})')} at the end of the line"
    amount = bare_amount(checker, node, "bad-probability", fix)
    if amount is None:
        return None
    inside = ir.call("in", amount.formula, ir.ZERO, ir.ONE)
    if scope.params.demand(inside, "a probability lies between 0 and 100%") and amount.value <= 1:
        return amount
    report_improbable(checker, node.span, amount)
    if amount.name and (symbol := scope.peek(amount.name)):
        symbol.value = None
    return None
