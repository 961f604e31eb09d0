"""Checking `shade` statements."""

from rulec import ir
from rulec.check import places
from rulec.check.colours import shade_stops
from rulec.check.expressions import Expressions
from rulec.check.quantities import constant_range
from rulec.check.scope import Scope
from rulec.syntax import tree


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
