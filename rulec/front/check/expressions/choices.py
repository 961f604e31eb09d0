"""Checking `best` and `pick`, which choose one cell of an area."""

from rulec import ir
from rulec.analysis.intervals import Knowledge
from rulec.front.check.expressions.areas import Region, World, area
from rulec.front.check.expressions.checker import Checker
from rulec.front.check.names import places
from rulec.front.diagnostics.report import quoted
from rulec.front.syntax import limits, tree

_HEAVIEST = 2.0**100  # so that a sum of weights is finite
_CONDITIONS = tree.Is | tree.Compare | tree.Within | tree.Not | tree.Logic


def choice(checker: Checker, node: tree.Call, name: str) -> ir.Choice | None:
    if node.span not in checker.scope.choices:
        cause = f"{quoted(name)} gives an offset, which is two numbers"
        fix = f"name them among a rule's conditions: {quoted(f'let (i, j) = {name}(...)')}"
        checker.error("bad-call", node.span, cause, fix)
        return None
    written, *rest = node.arguments
    if len(rest) == 1 and isinstance(rest[0], _CONDITIONS):
        cause = f"the condition of {quoted(name)} comes after an area"
        fix = f"write {quoted(f'{name}({written.span.text}, moore, {rest[0].span.text})')}"
        checker.error("bad-call", rest[0].span, cause, fix)
        return None
    cells = _cells(checker, rest[0] if rest else None, node)
    checker.scope.budget.grow()
    inner = checker.place.over(cells) if cells else places.trial()
    number = checker.within(inner, checker.number, written)
    condition = checker.within(inner, checker.condition, rest[1]) if rest[1:] else ir.TRUE
    if not (cells and number and condition):
        return None
    qualifies = ir.joined("and", (ir.Inside(ir.HERE), condition))
    if name == "best":
        qualifies = _is_greatest(number, qualifies, cells, checker.scope.states.every)
        weight: ir.Node = ir.ONE
    else:  # against NaN, `max` gives its second operand
        weight = ir.call("clamp", ir.converted(number), ir.ZERO, ir.real(_HEAVIEST))
    return ir.Choice(checker.slot(), ir.apply("if", qualifies, weight, ir.ZERO), cells)


def _cells(checker: Checker, written: tree.Argument | None, call: tree.Call) -> ir.Area | None:
    cells, span = area(checker, written, call), (written or call).span
    if cells is None:
        return None
    if isinstance(cells, Region | World) or not cells:
        cause = f"{quoted(span.text)} has no offsets to choose from"
        checker.error("bad-call", span, cause, "write an area such as `moore` or `disc(3)`")
        return None
    if len(cells) > limits.CHOICES:
        cause = f"this is a choice among {len(cells):,} cells, and the limit is {limits.CHOICES}"
        checker.error("limit", span, cause, "make the area smaller")
        return None
    return cells


def _is_greatest(
    number: ir.Node, qualifies: ir.Node, cells: ir.Area, every: ir.StateSet
) -> ir.Node:
    """A condition: the cell qualifies, and no other that does has a greater number."""
    if ir.kind_of(number) == "real":
        least: ir.Node = ir.real(float("-inf"))
        rival = ir.apply("max", number, least)  # which gets rid of NaN
    elif any(isinstance(node, ir.Stored) and node.quantity.vector for node in ir.walk(number)):
        # A vector that is turned by a sixth may leave its range, so no bound holds for every image.
        least, rival = ir.Own(ir.Over("min", number, cells)), number
    else:  # a bound that is tight keeps the lanes of compiled code narrow
        least, rival = ir.Constant(Knowledge(every).over(cells).bounds(number)[0]), number
    greatest = ir.Over("max", ir.apply("if", qualifies, rival, least), cells)
    return ir.joined("and", (qualifies, ir.apply("==", number, ir.Own(greatest))))


def component(chosen: ir.Choice, axis: int) -> ir.Node:
    """The `dx` or the `dy` of the chosen cell, in the rule's own frame."""
    return ir.Lookup("offset", (0, *(offset[axis] for offset in chosen.area)), chosen)
