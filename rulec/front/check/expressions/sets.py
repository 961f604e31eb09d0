"""Checking sets of states, and the members of families."""

from functools import reduce
from operator import and_, or_

from rulec import ir
from rulec.front.check.expressions.checker import Checker
from rulec.front.check.names import values
from rulec.front.check.names.scope import Property, Scope, complete
from rulec.front.check.names.values import Other, StateValue
from rulec.front.diagnostics.report import listed, quoted
from rulec.front.syntax import tree

_VARYING = "may vary only in a result, or alone in a `count` or after `is`"


def states(checker: Checker, written: tree.Argument) -> ir.StateSet | None:
    node, frame = checker.resolved(written)
    if frame is not checker.frame and node:
        return checker.within(frame, states, checker, node)
    scope, budget = checker.scope, checker.scope.budget
    match node:
        case None:
            return None
        case tree.Name() if not _is_worked_out(checker, node):
            named, fix = scope.peek(node.text), ""
            if named and named.kind in ("property", "field", "layer"):
                fix = f"a number is compared in a condition, as in {quoted(f'if {node.text} > 0')}"
            symbol = scope.find(node, ("state", "family", "class"), "state", fix)
            return symbol.states if symbol else None
        case tree.Member():
            return _members(checker, node)
        case tree.AnyState():
            return scope.states.every
        case tree.Complement(_, operand):
            budget.descend()
            inside = states(checker, operand)
            budget.depth -= 1
            return None if inside is None else scope.states.every & ~inside
        case tree.Combined(_, operator, operands):
            budget.descend()
            if frame.use:
                budget.grow(len(operands))
            parts = complete([states(checker, operand) for operand in operands])
            budget.depth -= 1
            return None if parts is None else reduce(or_ if operator == "|" else and_, parts)
    one = checker.constantly(checker.state, node, "this set", f"a state {_VARYING}")
    return as_set(one.sought) if one and isinstance(one.sought, ir.Constant) else None


def as_set(state: ir.Constant) -> ir.StateSet:
    return 1 << state.value if state.value >= 0 else 0


def _is_worked_out(checker: Checker, name: tree.Name) -> bool:
    symbol = checker.scope.peek(name.text)
    if symbol and isinstance(symbol.value, Property) and symbol.value.kind != "state":
        return name.text in checker.frame.names
    return name.text in checker.frame.names or bool(symbol and symbol.kind in ("let", "property"))


def is_state_expression(checker: Checker, node: tree.Argument) -> bool:
    """Whether the node, which is resolved, is to be checked as a value and not as a set."""
    if isinstance(node, tree.Member):
        return not isinstance(node.subscript, tree.Range)
    if isinstance(node, tree.Name):
        return _is_worked_out(checker, node)
    return not isinstance(node, tree.States)


def sought(checker: Checker, written: tree.Argument) -> ir.StateSet | ir.Node | None:
    """The set of a `count`, an `is` or a `span`, which may be a state expression."""
    node, frame = checker.resolved(written)
    if node is None or not checker.within(frame, is_state_expression, checker, node):
        return states(checker, written)
    # The parser does not count a member as a level of nesting, so neither may this.
    one = member(checker, written) if isinstance(written, tree.Member) else checker.state(written)
    if not isinstance(one, StateValue):
        return None
    return as_set(one.sought) if isinstance(one.sought, ir.Constant) else one.sought


def member(checker: Checker, node: tree.Member) -> StateValue | Other | None:
    if isinstance(node.subscript, tree.Range):
        return None if _members(checker, node) is None else Other("set of states")
    name = _family_name(checker, node)
    family = _family(checker, name, node) if name else None
    if family is None:
        symbol = checker.scope.peek(name.text) if name else None
        return values.state(ir.EMPTY) if symbol and symbol.kind == "family" else None
    if (index := checker.whole(node.subscript)) is None:
        return None
    held, exact = (family.member(index, clamped=clamped) for clamped in (True, False))
    if isinstance(index, ir.Constant):
        return StateValue(ir.Constant(held.at(index.value)), ir.Constant(exact.at(index.value)))
    return StateValue(held, exact)


def _family_name(checker: Checker, node: tree.Member) -> tree.Name | None:
    name, frame = checker.resolved(node.family)
    if isinstance(name, tree.Name) and name.text not in frame.names:
        return name
    if name:
        cause = f"{quoted(name.span.text)} has no members, and a family is needed here"
        checker.within(frame, checker.error, "wrong-kind", name.span, cause)
    return None


def _family(checker: Checker, name: tree.Name, node: tree.Member) -> ir.Family | None:
    symbol = checker.scope.find(
        name, ("family",), "family", _index_fix(checker.scope, name.text, node)
    )
    return symbol.value if symbol and isinstance(symbol.value, ir.Family) else None


def _index_fix(scope: Scope, name: str, node: tree.Member) -> str:
    """The fix for an index that follows a name which is not a family's."""
    symbol = scope.peek(name)
    if symbol and symbol.kind in ("property", "field", "layer"):
        return f"to read it at another cell, write {quoted(name + '(dx, dy)')}"
    if symbol is None or symbol.kind not in ("state", "class"):
        return ""
    inner = isinstance(node.subscript, tree.Name) and scope.peek(node.subscript.text)
    if inner and inner.kind in ("state", "family", "class"):
        return f"for two cells of a picture, put a space between them: {quoted(name + ' [')}"
    held = symbol.states or 0
    families = [
        quoted(f"{each.name}[{node.subscript.span.text}]")
        for each in scope.symbols
        if isinstance(each.value, ir.Family) and each.value.states() & held
    ]
    if families:
        return f"name one of its families, with a rule for each: {listed(families[:4], 'or')}"
    return "only a family, such as `state heat[0..7]`, has members with an index"


def _members(checker: Checker, node: tree.Member) -> ir.StateSet | None:
    name, subscript = _family_name(checker, node), node.subscript
    if (family := _family(checker, name, node) if name else None) is None:
        return None
    ends = [subscript.low, subscript.high] if isinstance(subscript, tree.Range) else [subscript]
    indices = complete(
        [checker.constant(end, "this index", f"an index {_VARYING}") for end in ends]
    )
    if indices is None:
        return None
    low, high = indices[0], indices[-1]
    if low > high:
        cause = f"the range {low}..{high} runs backwards"
        checker.error("bad-index", subscript.span, cause, f"write `{high}..{low}`")
    elif low < family.low or high > family.high:
        cause = f"{quoted(family.name)} has no member {low if low < family.low else high}"
        fix = f"its members run from {family.low} to {family.high}"
        checker.error("bad-index", subscript.span, cause, fix)
    else:
        return family.states(low, high)
    return None
