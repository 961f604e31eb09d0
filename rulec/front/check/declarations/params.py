"""Checking params: their ranges, and the values that other files, tests and `-D` give them."""

from collections.abc import Iterable, Mapping
from dataclasses import replace
from fractions import Fraction
from functools import partial
from unicodedata import normalize

from rulec import ir
from rulec.base.errors import unknown
from rulec.front.check.expressions.chances import exact
from rulec.front.check.expressions.dispatch import Expressions
from rulec.front.check.names.defines import Defines, overridden, shown_range
from rulec.front.check.names.scope import Scope, Symbol, complete
from rulec.front.diagnostics.report import quoted
from rulec.front.syntax import limits, tree


def define_params(
    scope: Scope,
    written: Mapping[Symbol, list[tree.Param]],
    defines: Defines,
    own: Iterable[ir.Param],
) -> None:
    """`written` lists each param's declaration and its overrides. `own` are a test's params."""
    given = {normalize("NFC", str(name)): value for name, value in defines.items()}
    scope.params.overridden.update(given)
    of_test = {param.name: param.value for param in own}
    for symbol, nodes in written.items():
        param = ir.Param(symbol.name, _kind(nodes[0]), Fraction(nodes[-1].value.value))
        if param.name in given:
            param = overridden(param, given[param.name])
        symbol.value = replace(param, value=of_test.get(param.name, param.value))
        if param.kind == "integer":
            scope.params.dependents.add(symbol.statement)
    # A range may use other params, which have their values by now.
    for symbol, nodes in written.items():
        assert isinstance(symbol.value, ir.Param)
        param = symbol.value
        written_ranges = [node.bounds for node in nodes if node.bounds]
        ranges = [
            _bounds(scope, each, param if each is written_ranges[-1] else None)
            for each in written_ranges
        ]
        param = replace(param, bounds=ranges[-1] if ranges else None)
        if symbol.name in given and symbol.name not in of_test:
            overridden(param, given[symbol.name])
        elif symbol.name not in of_test and not fits(scope, param, nodes[-1]):
            symbol.value = None
            continue
        symbol.value = param
    names = [symbol.name for symbol in written]
    for name in given:
        if name not in names and not scope.report.errors:
            raise unknown("param", name, names)


def fits(scope: Scope, param: ir.Param, node: tree.Param) -> bool:
    """Whether the param can take the value that is written. If not, that is reported."""
    value, span, name = node.value.value, node.value.span, quoted(param.name)
    if param.kind == "integer" and (value.denominator != 1 or node.value.kind == "percentage"):
        cause = f"the param {name} is a whole number, and {quoted(span.text)} is not"
        fix = "to make it real, write its first declaration with a decimal point"
        scope.report.error("type-mismatch", span, cause, fix)
    elif limit := limits.size_passed(abs(Fraction(value)), param.kind == "integer"):
        scope.report.error("limit", span, f"the value for {name} is past the limit: {limit}")
    elif param.bounds and not param.bounds[0] <= value <= param.bounds[1]:
        cause = f"{quoted(span.text)} is outside the range of {name}, {shown_range(param)}"
        scope.report.error("bad-range", span, cause, "change the value, or widen the range")
    else:
        return True
    return False


def _kind(node: tree.Param) -> ir.ParamKind:
    """A whole number with a real bound, as in `T = 2 in 0.1..5`, is real."""
    ends = (node.bounds.low, node.bounds.high) if node.bounds else ()
    literals = [end.operand if isinstance(end, tree.Negative) else end for end in ends]
    is_real = any(isinstance(end, tree.Number) and end.kind != "integer" for end in literals)
    return "decimal" if is_real and node.value.kind == "integer" else node.value.kind


def _bounds(
    scope: Scope, node: tree.Range, param: ir.Param | None
) -> tuple[Fraction, Fraction] | None:
    """Checks a range. If `param` is given, a running world must keep it within the range."""
    checker, written = Expressions(scope), (node.low, node.high)
    if not (numbers := complete([checker.finite_constant(end, "a bound") for end in written])):
        return None
    low, high = map(partial(_end, checker), written, numbers)
    if low > high:
        report_backwards(scope, node)
        return None
    if param and ir.formulas_of(numbers):
        inside = ir.call("in", ir.converted(param.formula), *numbers)
        scope.params.demand(
            inside, f"the param {quoted(param.name)} takes a value in {quoted(node.span.text)}"
        )
    return low, high


def report_backwards(scope: Scope, node: tree.Range) -> None:
    fix = f"write {quoted(f'{node.high.span.text}..{node.low.span.text}')}"
    scope.report.error("bad-range", node.span, f"{quoted(node.span.text)} runs backwards", fix)


def _end(checker: Expressions, node: tree.Expression, number: ir.Uniform) -> Fraction:
    negative = isinstance(node, tree.Negative)
    amount = exact(checker, node.operand if isinstance(node, tree.Negative) else node)
    return Fraction(number.value) if amount is None else -amount.value if negative else amount.value
