"""A pass of sends, as one rule that changes cells in place."""

from dataclasses import replace
from fractions import Fraction

from rulec import ir
from rulec.analysis.writes import ends, leaves_its_cell


def sends_as_rules(program: ir.Program) -> ir.Program:
    """The same program, in which each cell works out what it sends, and also what it is sent."""
    passes = [
        replace(each, rules=(exchange(program, each),), sends=()) if each.sends else each
        for each in program.passes
    ]
    return replace(program, passes=tuple(passes))


def exchange(program: ir.Program, one_pass: ir.Pass) -> ir.Rule:
    assignments = []
    for quantity in dict.fromkeys(send.quantity for send in one_pass.sends):
        images = [i for send in one_pass.sends if send.quantity == quantity for i in send.images]
        sent = [(at, _amount(program, quantity, at, wish, len(images))) for at, wish in images]
        given = [ir.negated(_through(at, amount)) for at, amount in sent]
        taken = [
            _through((-dx, -dy), ir.Over("+", amount, ((-dx, -dy),))) for (dx, dy), amount in sent
        ]
        value = ir.added((ir.Stored(quantity, ir.HERE), *given, *taken))
        assignments.append(ir.Assignment(quantity, value))
    image = ir.Image(
        program.every_state, (), (), (replace(ir.STAY, assignments=tuple(assignments)),)
    )
    span = one_pass.sends[0].span
    return ir.Rule(one_pass.name, span, (image,), (Fraction(1),), False, (), (span,))


def _through(offset: ir.Offset, amount: ir.Node) -> ir.Node:
    """Nothing passes a wall, or a side of the box that is stepped."""
    return ir.apply("if", ir.Inside(offset, of_box=True), amount, ir.ZERO)


def _amount(
    program: ir.Program, quantity: ir.Quantity, offset: ir.Offset, wish: ir.Node, images: int
) -> ir.Node:
    (low, high), amount = ends(quantity), ir.apply("max", wish, ir.ZERO)
    here, there = ir.Stored(quantity, ir.HERE), ir.Stored(quantity, offset)
    for more, less in ((here, low), (high, there)):
        share = ir.apply("/", ir.added((more, ir.negated(less))), ir.Constant(images))
        amount = ir.apply("min", amount, share)
    tests = [leaves_its_cell(program, offset)]
    if quantity.kind != "layer":
        tests += [ir.Is(at, program.every_state & ~(1 << ir.EMPTY)) for at in (ir.HERE, offset)]
    return ir.apply("if", ir.joined("and", tests), amount, ir.ZERO)
