"""Checking `shade` statements, and the order in which they are tried."""

from collections.abc import Iterator
from dataclasses import replace
from functools import reduce
from operator import and_, or_

from rulec import ir
from rulec.front.check.declarations.colours import are_sound
from rulec.front.check.declarations.quantities import constant_range
from rulec.front.check.expressions.dispatch import Expressions
from rulec.front.check.names import places
from rulec.front.check.names.scope import Scope
from rulec.front.syntax import tree
from rulec.front.syntax.colours import colour_value
from rulec.front.syntax.loading import Files


def check_shades(scope: Scope, files: Files) -> tuple[ir.Shade, ...]:
    """A file's shades come before those of the files that it uses."""
    found: list[ir.Shade] = []
    for file in files.parsed:
        nodes = [node for node in file.statements if isinstance(node, tree.Shade)]
        used = (n for n, each in enumerate(found) if scope.uses_file(file.source.start, each.span))
        place = next(used, len(found))
        found[place:place] = _shared(scope, [(n, s) for n in nodes if (s := _shade(scope, n))])
    return tuple(found)


def _shade(scope: Scope, node: tree.Shade) -> ir.Shade | None:
    checker = Expressions(scope, places.shade(scope.states.every))
    states, value = checker.states(node.states), checker.number(node.value)
    bounds = constant_range(scope, node.bounds)
    condition = checker.condition(node.condition) if node.condition else None
    # `own` is no colour, so it becomes None.
    stops = tuple(colour_value(w.text) for w in node.colours) if are_sound(scope, node) else None
    cause = "a gradient needs a range with two different ends"
    if bounds and not scope.params.demand(ir.apply("!=", *bounds), cause):
        scope.report.error("bad-range", node.bounds.span, cause, "widen it")
        return None
    if states is None or not (value and bounds and stops) or (node.condition and not condition):
        return None
    low, high = (float(end.value) for end in bounds)
    formulas = ir.formulas_of(ir.converted(end, "double") for end in bounds)
    value = ir.converted(value)
    return ir.Shade(states, value, low, high, condition, stops, node.span, formulas=formulas)


def _shared(scope: Scope, written: list[tuple[tree.Shade, ir.Shade]]) -> Iterator[ir.Shade]:
    """One file's shades, which also hold for the states that are `like` those that they name.

    Where a later shade tells such a state from its model, that one is tried first.
    """
    sets = [_with_likes(scope, node.states) for node, _ in written]
    last = []
    for number, (_, shade) in enumerate(written):
        waiting = sum(
            1 << state
            for state in ir.members(sets[number] & ~shade.states)
            if any(
                later >> state & 1 and not later & shade.states & scope.states.models[state]
                for later in sets[number + 1 :]
            )
        )
        yield replace(shade, states=sets[number] & ~waiting)
        last += [replace(shade, states=waiting)] if waiting else []
    yield from last


def _with_likes(scope: Scope, node: tree.States) -> ir.StateSet:
    """A class, or a set after `!`, does not name its states, so it stays as it is."""
    if isinstance(node, tree.SetGroup):
        return _with_likes(scope, node.inner)
    if isinstance(node, tree.Combined):
        parts = (_with_likes(scope, operand) for operand in node.operands)
        return reduce(or_ if node.operator == "|" else and_, parts)
    states = Expressions(scope).states(node) or 0
    symbol = scope.peek(node.text) if isinstance(node, tree.Name) else None
    if isinstance(node, tree.Complement) or (symbol and symbol.kind == "class"):
        return states
    return states | sum(1 << n for n, models in scope.states.models.items() if models & states)
