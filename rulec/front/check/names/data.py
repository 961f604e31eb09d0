"""Constants in which real params stay data, so that a running world can take other values."""

from math import nan

from rulec import ir
from rulec.analysis.intervals import Knowledge
from rulec.analysis.uniform import is_uniform
from rulec.front.check.names.tuning import Tunables

_LARGEST_REAL = ir.real(3.4028234663852886e38)


def as_data(tuning: Tunables, node: object) -> ir.Uniform | None:
    """A constant number, or None if the node is not one."""
    if not isinstance(node, ir.Node) or ir.kind_of(node) == "truth" or not is_uniform(node):
        return None
    number = ir.settled(_with_small_powers(node))
    if ir.kind_of(number) == "whole":  # its size decides the type that holds it
        tuning.compile_in(number)
        return ir.Constant(int(number.value))
    tuning.demand(
        ir.apply("<=", ir.apply("abs", number), _LARGEST_REAL), "a constant is not finite"
    )
    return number


def _with_small_powers(node: ir.Node) -> ir.Node:
    """Had the exponent been folded, `ir.raised` would have chosen by its value."""
    node = ir.with_children(node, _with_small_powers)
    if isinstance(node, ir.Apply) and node.operator == "pow":
        base, exponent = node.operands
        for power in map(ir.Constant, ir.SMALL_POWERS):
            node = ir.apply("if", ir.apply("==", exponent, power), ir.raised(base, power), node)
    return node


def note_bounds(tuning: Tunables, known: Knowledge, node: ir.Node) -> None:
    """Code is about to rest on the bounds of the node, and so on any param that sets them."""
    formulas: list[ir.Node] = []

    def blinded(part: ir.Node) -> ir.Node:
        own = [part] if isinstance(part, ir.Datum) else getattr(part, "formulas", ())
        if isinstance(part, ir.Stored):  # its bounds, and a field's value in empty space
            own = part.quantity.formulas[: 3 if part.quantity.kind == "field" else 2]
        if not any(map(ir.givens, own)) or ir.kind_of(part) == "truth":
            return ir.with_children(part, blinded)
        formulas.extend(own)
        return ir.Datum("", nan)

    blind = blinded(node)
    if formulas and known.bounds(blind) != known.bounds(node):
        tuning.compile_in(*formulas)
