"""Keeping track of what depends on the values of params.

A warning must not, since `-D` can change them. A running world can change a real param, unless
code depends on it, and refuses values that the checker would have refused.
"""

from collections.abc import Iterator
from contextlib import contextmanager
from math import nan

from rulec import ir
from rulec.analysis.intervals import Knowledge
from rulec.analysis.uniform import is_uniform
from rulec.base.span import Span


class ParamUses:
    def __init__(self) -> None:
        self.uses = 0  # counts the uses of names whose meaning `-D` can change
        self.dependents: set[Span] = set()  # the statements whose meaning `-D` can change
        self.overridden: set[str] = set()  # the params that `-D` has changed
        self.compiled_in: set[object] = set()  # the real params that generated code depends on
        self.demands: dict[ir.Demand, None] = {}

    def compile_in(self, *formulas: ir.Node) -> None:
        self.compiled_in.update(given.name for each in formulas for given in ir.givens(each))

    def demand(self, condition: ir.Node, complaint: str) -> bool:
        """Whether the condition holds now. A world will refuse params that make it false."""
        if ir.givens(condition):
            self.demands[ir.Demand(condition, complaint)] = None
        return bool(ir.worked_out(condition, {}))

    @contextmanager
    def watching(self, statement: Span) -> Iterator[None]:
        """Marks the statement as dependent if the block uses such a name, probabilities aside."""
        before = self.uses
        yield
        if self.uses > before:
            self.dependents.add(statement)


def as_data(params: ParamUses, node: object) -> ir.Uniform | None:
    """The node as a constant in which real params stay data, or None if it is no constant."""
    if not isinstance(node, ir.Node) or ir.kind_of(node) == "truth" or not is_uniform(node):
        return None
    number = ir.settled(_with_small_powers(node))
    if ir.kind_of(number) == "whole":  # its size decides the type that holds it
        params.compile_in(number)
        return ir.Constant(int(number.value))
    is_finite = ir.apply("<=", ir.apply("abs", number), ir.real(ir.LARGEST_REAL))
    params.demand(is_finite, "a constant is not finite")
    return number


def _with_small_powers(node: ir.Node) -> ir.Node:
    """Makes `pow` with a param as its exponent round just as it does with a literal."""
    node = ir.with_children(node, _with_small_powers)
    if isinstance(node, ir.Apply) and node.operator == "pow":
        base, exponent = node.operands
        for power in map(ir.Constant, ir.SMALL_POWERS):
            node = ir.apply("if", ir.apply("==", exponent, power), ir.raised(base, power), node)
    return node


def note_bounds(params: ParamUses, known: Knowledge, node: ir.Node) -> None:
    """Records that code depends on the node's bounds, and so on the params that set them."""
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
        params.compile_in(*formulas)
