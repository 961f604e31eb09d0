"""A program's shades, as one pass that finds each cell's step on their gradients."""

from dataclasses import replace
from fractions import Fraction

from rulec import ir
from rulec.lower.scenes import with_passes

STEPS = 256  # from one stop of a gradient to the next


class Shading(ir.Rule):
    """Its own states grow whenever a new one is `like` any of them."""


def shades_as_a_pass(program: ir.Program) -> ir.Program:
    """It has one more layer, for the result.

    That counts the steps of all the gradients in turn, from 1. It is 0 where no shade applies.
    """
    starts = (0,) * len(program.states)
    layer = ir.Quantity(len(program.quantities), "step", "layer", 0, 2**31 - 1, starts)

    def rule(states: ir.StateSet, condition: ir.Node | None, step: ir.Node) -> ir.Rule:
        change = replace(ir.STAY, assignments=(ir.Assignment(layer, step),))
        image = ir.Image(states, (), (condition,) if condition else (), (change,))
        return Shading("shade", program.sources[0].start, (image,), (Fraction(1),), False, (), ())

    rules: list[ir.Rule] = []
    first = 1
    for shade in program.shades:
        last = (len(shade.stops) - 1) * STEPS
        step = ir.added((_step(shade, last, len(rules)), ir.Constant(first)))
        rules += [rule(shade.states, shade.condition, step)] if shade.states else []
        first += last + 1
    rules.append(rule(program.every_state, None, ir.ZERO))
    return replace(with_passes(program, [rules]), quantities=(*program.quantities, layer))


def _step(shade: ir.Shade, last: int, number: int) -> ir.Node:
    """As `render.shades.gradient` rounds it."""
    ends = shade.formulas or [ir.real(end, "double") for end in (shade.low, shade.high)]
    low, high = (_end(end, (number, side)) for side, end in enumerate(ends))
    above, length = (ir.apply("+", end, ir.negated(low)) for end in (shade.value, high))
    along = ir.apply("*", ir.apply("/", above, length), ir.Constant(last))
    along = ir.apply("+", along, ir.real(0.5))
    return ir.apply("whole", ir.call("clamp", along, ir.ZERO, ir.Constant(last)))


def _end(end: ir.Node, name: object) -> ir.Node:
    """A real may come from a param, and so is data. A whole number may be too long for a real."""
    if isinstance(end, ir.Real) and ir.rounded(end.value) != end.value:
        return end
    return ir.converted(ir.datum(("shade", name), ir.converted(end)), "double")
