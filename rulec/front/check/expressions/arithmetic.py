"""Checking sums, products, choices and the functions of numbers."""

from rulec import ir
from rulec.front.check.expressions import carried
from rulec.front.check.expressions.checker import Checker
from rulec.front.check.names.scope import complete
from rulec.front.check.names.values import StateValue, Value, sort_of
from rulec.front.syntax import tree


def added(checker: Checker, node: tree.Sum) -> ir.Node | None:
    terms = complete([checker.number(term) for term in node.terms])
    if terms is None:
        return None
    signed = list(zip(node.signs, terms, strict=True))
    sides: dict[bool, list[ir.Node]] = {False: [], True: []}  # by whether they are subtracted
    for sign, term in signed:
        is_negated = isinstance(term, ir.Apply) and term.operator == "-"  # as in `-v + heat`
        sides[(sign == "-") != is_negated].append(ir.negated(term) if is_negated else term)
    carried.compared(checker, node.span, sides[False], sides[True])
    return ir.added(ir.negated(term) if sign == "-" else term for sign, term in signed)


def product(checker: Checker, node: tree.Product) -> ir.Node | None:
    mark, operator = len(checker.divisions), node.operator
    left = checker.number(node.left)
    needs = checker.needs
    right = checker.number(node.right)
    # A divisor of 0 is no error if it comes from an argument, or an `if` may guard against it.
    certain = checker.needs == needs and not (checker.frame.use or checker.branches)
    if operator != "*" and right == ir.ZERO and certain and "level" not in checker.place.settled:
        checker.error("division-by-zero", node.right.span, "this divisor is 0")
        return None
    if left is None or right is None:
        return None
    if operator == "*":
        return ir.apply("*", left, right)
    carried.compared(checker, node.span, [left], [right])
    if ir.kind_of(left) == ir.kind_of(right) == "whole":
        del checker.divisions[mark:]
        if operator == "/":
            use = checker.frame.use
            checker.divisions.append(
                use.span if use and use.span.source != node.span.source else node.span
            )
        return ir.apply(operator, left, right)
    if ir.kind_of(right) == "whole" and (right == ir.ZERO or not isinstance(right, ir.Constant)):
        return ir.call("quotient" if operator == "/" else "remainder", left, right)
    return ir.apply("/", left, right) if operator == "/" else ir.call("modulo", left, right)


def settle_divisions(checker: Checker, mark: int, found: Value) -> None:
    """Warns of the whole divisions since `mark` if `found` is real. If it is whole, they wait."""
    kind = ir.kind_of(found) if isinstance(found, ir.Node) else None
    if kind == "real" and not checker.floors:
        checker.scope.warn_of_divisions(checker.divisions[mark:], "among real numbers")
    if kind != "whole":
        del checker.divisions[mark:]


def conditional(checker: Checker, node: tree.Conditional) -> ir.Node | None:
    condition = checker.condition(node.condition)
    checker.branches += 1
    then, otherwise = checker.value(node.then), checker.value(node.otherwise)
    checker.branches -= 1
    if isinstance(then, StateValue) or isinstance(otherwise, StateValue):
        cause = "`if ... then ... else` chooses between numbers or truths, not states"
        checker.error("type-mismatch", node.span, cause, "write a rule for each state")
    if not (condition and isinstance(then, ir.Node) and isinstance(otherwise, ir.Node)):
        return None
    if sort_of(then) != sort_of(otherwise):
        cause = f"this is a {sort_of(otherwise)}, but what follows `then` is a {sort_of(then)}"
        checker.error(
            "type-mismatch", node.otherwise.span, cause, "make them both one or the other"
        )
        return None
    return ir.apply("if", _decided(condition), then, otherwise)


def _decided(condition: ir.Node) -> ir.Node:
    """Folds a constant condition. Any other stays as it is written, for the lints."""
    if all(isinstance(part, ir.Apply | ir.Constant | ir.Real) for part in ir.walk(condition)):
        return ir.constant(ir.worked_out(condition, {}), "truth")
    return condition


def function(checker: Checker, node: tree.Call, name: str) -> ir.Node | None:
    mark = len(checker.divisions)
    checker.floors += name == "floor"
    check = checker.whole if name == "bit" else checker.number
    operands = complete([check(argument) for argument in node.arguments])
    checker.floors -= name == "floor"
    if name in ("floor", "round", "sign"):
        del checker.divisions[mark:]
    if operands is None:
        return None
    if name in ("min", "max"):
        carried.compared(checker, node.span, operands[:1], operands[1:])
    if name == "pow":
        return ir.raised(*operands)
    if name == "sqrt":
        return ir.apply(name, ir.converted(operands[0]))
    return ir.apply(name, *operands) if name in ir.OPERATORS else ir.call(name, *operands)
