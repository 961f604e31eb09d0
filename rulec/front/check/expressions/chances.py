"""Checking what draws: `chance`, `random`, `normal` and `noise`."""

from fractions import Fraction

from rulec import ir
from rulec.base.span import Span
from rulec.front.check.expressions.checker import Checker
from rulec.front.check.names.bindings import Let
from rulec.front.check.names.defines import shown_amount
from rulec.front.diagnostics.report import quoted
from rulec.front.syntax import tree

_LONGEST_RANGE = 2**47


def literal(node: tree.Number) -> ir.Param:
    """A literal is treated as a param that has no name."""
    return ir.Param("", node.kind, Fraction(node.value))


def exact(checker: Checker, written: tree.Argument) -> ir.Param | None:
    """The literal or the param that a checked number stands for, or None if it is computed."""
    node, frame = checker.resolved(written)
    if isinstance(node, tree.Number):
        return literal(node)
    if not isinstance(node, tree.Name):
        return None
    symbol = checker.scope.declared(node)
    value = frame.names.get(node.text) or (symbol.value if symbol else None)
    if isinstance(value, Let):
        return checker.within(value.home, exact, checker, value.node.value)
    return value if isinstance(value, ir.Param) else None


def probability(checker: Checker, node: tree.Chance) -> ir.Param | ir.Node | None:
    """The probability as a literal or a param if it is one, and otherwise as a real."""
    mark, written = len(checker.divisions), node.probability
    if (number := checker.number(written)) is None:
        return None
    checker.scope.warn_of_divisions(checker.divisions[mark:], "as a probability")
    if (amount := exact(checker, written)) is None:
        return ir.converted(number)
    if amount.value > 1 and (amount.name or isinstance(written, tree.Number)):
        cause = f"{quoted(node.span.text)} always holds: {_out_of_range(amount)}"
        checker.scope.warn("sure-chance", written.span, cause, _meant(checker, amount))
    return amount


def held_probability(amount: ir.Param) -> tuple[Fraction, tuple[ir.Node, ...]]:
    """The probability clamped to 0..1, and its formulas. A param is rounded to a double first."""
    formulas = ir.formulas_of([ir.call("clamp", amount.formula, ir.ZERO, ir.ONE)])
    value = Fraction(float(amount.value)) if formulas else amount.value
    return min(max(value, Fraction(0)), Fraction(1)), formulas


def chance(checker: Checker, node: tree.Chance) -> ir.Node | None:
    if not checker.may_use("draw", "chance", node.span):
        return None
    written = node.probability
    if isinstance(written, tree.Number) and written.value > 1:
        report_improbable(checker, written.span, literal(written))
        return None
    found = probability(checker, node)
    if isinstance(found, ir.Param):
        odds, formulas = held_probability(found)
        return ir.Chance(checker.slot(), odds, formulas=formulas)
    return found and ir.Chance(checker.slot(), found)


def report_improbable(checker: Checker, span: Span, amount: ir.Param) -> None:
    checker.error("bad-probability", span, _out_of_range(amount), _meant(checker, amount))


def _out_of_range(amount: ir.Param) -> str:
    shown = shown_amount(amount.value, amount.kind == "percentage")
    subject = quoted(amount.name) if amount.name else "this"
    return f"a probability lies between 0 and 100%, but {subject} is {shown}"


def _meant(checker: Checker, amount: ir.Param) -> str:
    if amount.name in checker.scope.params.overridden:
        return "in place of the file's value, give one from 0 to 1"
    if amount.kind == "percentage" or not 1 < amount.value <= 100:
        return ""
    percentage = f"{shown_amount(amount.value)}%"
    meant = f"param {amount.name} = {percentage}" if amount.name else percentage
    return f"did you mean {quoted(meant)}?"


def random(checker: Checker, node: tree.Call, _: str) -> ir.Node | None:
    if not node.arguments:
        return ir.uniform_real(checker.slot())
    ends, frame = checker.resolved(node.arguments[0])
    if not isinstance(ends, tree.Range):
        if ends:
            cause = "`random` takes a range of whole numbers, or nothing"
            fix = "write `random(1..6)` or `random()`"
            if isinstance(ends, tree.Number) and ends.kind != "integer":
                fix = f"did you mean {quoted(f'chance({ends.span.text})')}?"
            checker.error("bad-call", node.span, cause, fix)
        return None
    scaled = "; for a real, scale `random()`"
    low = checker.within(frame, checker.whole, ends.low, scaled)
    high = checker.within(frame, checker.whole if low else checker.number, ends.high)
    if low is None or high is None:
        return None
    if not isinstance(low, ir.Constant) or not isinstance(high, ir.Constant):
        checker.scope.budget.grow()
    elif high.value - low.value >= _LONGEST_RANGE:
        checker.error("limit", ends.span, "this range is longer than the limit of 2^47")
        return None
    return ir.uniform_whole(checker.slot(), low, high)


def normal(checker: Checker, _node: tree.Call, _: str) -> ir.Node:
    return ir.call("normal", ir.Roll(checker.slot()), ir.Roll(checker.slot()))


def noise(checker: Checker, node: tree.Call, _: str) -> ir.Node | None:
    mark = len(checker.divisions)
    scale = checker.number(node.arguments[0])
    del checker.divisions[mark:]
    if isinstance(scale, ir.Constant | ir.Real) and not scale.value > 0:
        cause = "the scale of `noise` is the width of its hills, so it is above 0"
        checker.error("bad-call", node.arguments[0].span, cause, "try `noise(16)`")
        return None
    return scale and ir.Noise(checker.slot(), ir.converted(scale))
