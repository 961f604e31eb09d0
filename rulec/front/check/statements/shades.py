"""Checking `shade` statements."""

from rulec import ir
from rulec.front.check.declarations.colours import shade_stops
from rulec.front.check.declarations.quantities import constant_range
from rulec.front.check.expressions.dispatch import Expressions
from rulec.front.check.names import places
from rulec.front.check.names.scope import Scope
from rulec.front.syntax import tree


def check_shade(scope: Scope, node: tree.Shade) -> ir.Shade | None:
    checker = Expressions(scope, places.shade(scope.states.every))
    states, value = checker.states(node.states), checker.number(node.value)
    bounds = constant_range(scope, node.bounds)
    condition = checker.condition(node.condition) if node.condition else None
    stops = shade_stops(scope, node)
    cause = "a gradient needs a range with two different ends"
    if bounds and not scope.tuning.demand(ir.apply("!=", *bounds), cause):
        scope.report.error("bad-range", node.bounds.span, cause, "widen it")
        return None
    if states is None or not (value and bounds and stops) or (node.condition and not condition):
        return None
    (low, high), formulas = (
        (float(end.value) for end in bounds),
        ir.formulas_of(ir.converted(end, "double") for end in bounds),
    )
    return ir.Shade(
        states, ir.converted(value), low, high, condition, stops, node.span, formulas=formulas
    )
