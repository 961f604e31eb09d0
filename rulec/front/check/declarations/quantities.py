"""Checking properties, fields and layers: their kinds, their ranges and each state's value."""

from collections.abc import Callable
from functools import partial
from itertools import groupby
from typing import Any

from rulec import ir
from rulec.base.span import Span
from rulec.front.check.declarations.blocks import Blocks
from rulec.front.check.declarations.params import report_backwards
from rulec.front.check.expressions import chances
from rulec.front.check.expressions.dispatch import Expressions
from rulec.front.check.names import places
from rulec.front.check.names.param_uses import as_data
from rulec.front.check.names.scope import Property, Scope, Symbol, complete
from rulec.front.check.names.values import StateValue
from rulec.front.diagnostics.report import quoted
from rulec.front.syntax import limits, tree


def define_property(
    scope: Scope, node: tree.Property, symbol: Symbol, blocks: Blocks
) -> Property | None:
    checker, name = Expressions(scope), node.name.text
    default = checker.constantly(checker.value, node.default, "a property's default", is_data=True)
    if isinstance(default, StateValue):  # a state is not data, so check it with params folded
        default = checker.constantly(checker.value, node.default, "a property's default")
    if isinstance(default, StateValue) and isinstance(default.result, ir.Constant):
        check = partial(Expressions.constant_state, what="a property's value")
        values = _for_each_state(scope, symbol, blocks, default.result.value, check)
        return Property(name, "state", values) if values else None
    if number := as_data(scope.params, default):
        is_real = isinstance(number.value, float)
        of_state = partial(_number, is_real, f"property {name} = {number.value}.0")
        if not (numbers := _for_each_state(scope, symbol, blocks, number, of_state)):
            return None
        values = tuple(each.value for each in numbers)
        return Property(name, "real" if is_real else "whole", values, ir.formulas_of(numbers))
    if default:
        cause = "a property is a number or a state, but this is true or false"
        fix = f"for a yes or a no, declare {quoted('class ' + name)}, which states join with `in`"
        scope.report.error("type-mismatch", node.default.span, cause, fix)
    return None


def _for_each_state(
    scope: Scope,
    symbol: Symbol,
    blocks: Blocks,
    default: Any,
    check: Callable[[Expressions, tree.Expression], Any],
) -> tuple[Any, ...] | None:
    items = blocks.items(symbol)
    values = [
        check(Expressions(scope, places.constant(item.level)), item.value) if item else default
        for item in (*items, *blocks.hidden(symbol))
    ]
    return complete(values[: len(items)])


def _number(
    is_real: bool, as_real: str, checker: Expressions, node: tree.Expression
) -> ir.Uniform | None:
    """`as_real` is the declaration that would make the property or the quantity real."""
    mark = len(checker.divisions)
    number = checker.finite_constant(node, "this value")
    if is_real:
        checker.scope.warn_of_divisions(checker.divisions[mark:], "for a real number")
    if number and isinstance(number.value, float) and not is_real:
        cause = f"{quoted(node.span.text)} is a real number, but a whole number is needed here"
        fix = f"use `floor` or `round`, or declare {quoted(as_real)}"
        checker.error("type-mismatch", node.span, cause, fix)
        return None
    return ir.settled(ir.converted(number)) if is_real and number else number


def define_quantities(
    scope: Scope, declared: list[tuple[tree.Quantity, Symbol]], blocks: Blocks
) -> None:
    if len(declared) > limits.QUANTITIES:
        cause = (
            f"there are {len(declared):,} fields and layers, and the limit is {limits.QUANTITIES}"
        )
        fix = "a vector counts as two, and a number that never changes can be a `property`"
        scope.report.error("limit", declared[limits.QUANTITIES][1].span, cause, fix)
        return
    for _, group in groupby(declared, key=lambda pair: id(pair[0])):
        pairs = list(group)
        with scope.params.watching(pairs[0][0].span):
            _define(scope, pairs[0][0], [symbol for _, symbol in pairs], blocks)
    if any(state.grainy for state in scope.states):
        starts = (0,) * len(scope.states)
        scope.quantities.append(
            ir.Quantity(len(scope.quantities), "grain", "grain", 0, 255, starts)
        )


def _define(scope: Scope, node: tree.Quantity, symbols: list[Symbol], blocks: Blocks) -> None:
    if (bounds := _bounds(scope, node)) is None:
        return
    low, high = bounds
    check = partial(_start, node, low, high)
    start = check(Expressions(scope), node.start) if node.start else _nearest_zero(low, high)
    starts = complete([_for_each_state(scope, symbol, blocks, start, check) for symbol in symbols])
    first = len(scope.quantities)
    vector = (first, first + 1) if len(symbols) == 2 else None
    for symbol, numbers in zip(symbols, starts or (), strict=False):
        head = len(scope.quantities), symbol.name, node.kind, low.value, high.value
        values = tuple(each.value for each in numbers)
        formulas = ir.formulas_of((*bounds, *numbers))
        symbol.value = ir.Quantity(*head, values, vector, formulas=formulas)
        scope.quantities.append(symbol.value)


def _nearest_zero(low: ir.Node, high: ir.Node) -> ir.Uniform:
    return ir.settled(ir.apply("min", high, ir.apply("max", low, ir.ZERO)))


def _plain(number: ir.Node) -> ir.Uniform:
    """The number, with -0.0 turned into 0.0."""
    return ir.settled(ir.apply("+", number, ir.ZERO))


def constant_range(scope: Scope, node: tree.Range) -> tuple[ir.Uniform, ir.Uniform] | None:
    """The two ends of a constant range. If one is real, both are."""
    checker = Expressions(scope)
    ends = complete([checker.finite_constant(end, "a bound") for end in (node.low, node.high)])
    if ends is None:
        return None
    low, high = ir.alike(*ends)
    if not scope.params.demand(
        ir.apply("<=", low, high), f"{quoted(node.span.text)} runs backwards"
    ):
        report_backwards(scope, node)
        return None
    return _plain(low), _plain(high)


def _bounds(scope: Scope, node: tree.Quantity) -> tuple[ir.Uniform, ir.Uniform] | None:
    if (bounds := constant_range(scope, node.bounds)) is None:
        return None
    low, high = (end.value for end in bounds)
    least, most = ir.RANGES["i32"]
    if isinstance(low, int) and (low < least or high > most):
        cause = f"a whole {node.kind} stays within the limit of 32 bits, {least}..{most}"
        scope.report.error("limit", node.bounds.span, cause, "narrow the range, or make it real")
    elif _is_too_narrow(Expressions(scope), node.bounds, *bounds):
        report_too_small(Expressions(scope), node.bounds.span, "much of this range")
    elif len(node.names) == 2 and not scope.params.demand(
        ir.apply("==", bounds[0], ir.negated(bounds[1])), "a vector's range is lopsided"
    ):
        end = (node.bounds.high if high > -low else node.bounds.low).span.text.lstrip("-")
        cause = "a vector turns with a rule, so its range is the same on both sides of 0"
        scope.report.error(
            "bad-range", node.bounds.span, cause, f"write {quoted(f'-{end}..{end}')}"
        )
    else:
        return bounds
    return None


def _start(
    quantity: tree.Quantity,
    low: ir.Uniform,
    high: ir.Uniform,
    checker: Expressions,
    node: tree.Expression,
) -> ir.Uniform | None:
    names = ", ".join(name.text for name in quantity.names)
    names = f"({names})" if len(quantity.names) == 2 else names
    as_real = f"{quantity.kind} {names} in {low.value}.0..{high.value}.0"
    if (number := _number(isinstance(low.value, float), as_real, checker, node)) is None:
        return None
    inside, value = ir.call("in", number, low, high), number.value
    if not checker.scope.params.demand(
        inside, f"a starting value is outside the range of {quoted(names)}"
    ):
        shown = f"{value:.7g}" if isinstance(value, float) else value
        cause = (
            f"{shown} is outside the range of {quoted(names)}, {quoted(quantity.bounds.span.text)}"
        )
        if checker.scope.is_first(quantity.bounds.span):  # the range may be the one mistake
            checker.error("bad-range", node.span, cause, "change the value, or widen the range")
        return None
    # What is too small is stored as the value of the range that is nearest to 0.
    if is_too_small(checker, node, number, _nearest_zero(low, high)):
        report_too_small(checker, node.span, "this starting value")
        return None
    return _plain(number)


def _is_too_narrow(
    checker: Expressions, node: tree.Range, low: ir.Uniform, high: ir.Uniform
) -> bool:
    """Whether values that cannot be stored make up more than a tenth of the range."""
    if not isinstance(low.value, float) or abs(_nearest_zero(low, high).value) >= ir.TINIEST:
        return False
    tenth = ir.settled(ir.apply("/", ir.apply("max", ir.negated(low), high), ir.real(10, "double")))
    return any(is_too_small(checker, end, tenth) for end in (node.high, node.low))


def is_too_small(
    checker: Expressions, node: tree.Argument, number: ir.Uniform, kept: ir.Node = ir.ZERO
) -> bool:
    """Whether the constant is so near 0 that `kept` would be stored in its place."""
    if not isinstance(value := number.value, float):
        return False
    written = chances.exact(checker, node.operand if isinstance(node, tree.Negative) else node)
    if written and written.value and not value:  # it has already been rounded to 0
        return True
    is_large = ir.apply(">=", ir.apply("abs", number), ir.real(ir.TINIEST))
    is_kept = ir.joined("or", (is_large, ir.apply("==", number, kept)))
    if written:  # a param may be given a value that rounds to 0
        same = ir.apply("==", written.formula, ir.ZERO), ir.apply("!=", number, ir.ZERO)
        is_kept = ir.joined("and", (is_kept, ir.joined("or", same)))
    complaint = f"{quoted(node.span.text)} is too near 0 to be stored"
    return not checker.scope.params.demand(is_kept, complaint)


def report_too_small(checker: Expressions, span: Span, what: str) -> None:
    cause = f"{what} would be lost: a real nearer to 0 than {ir.TINIEST:.2g} is stored as 0"
    fix = "change the units, as from moles to picomoles, so that the numbers are nearer to 1"
    checker.error("bad-range", span, cause, fix)
