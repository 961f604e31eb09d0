"""Building expressions: whole numbers become real beside a real, and constants are folded."""

from collections.abc import Iterable

from rulec.ir.nodes import FALSE, TRUE, Apply, Constant, Node, Real, kind_of
from rulec.ir.operators import OPERATORS, Kind, operate, rounded, wrapped


def real(value: float, kind: Kind = "real") -> Real:
    return Real((rounded(value) if kind == "real" else float(value)).hex(), kind)


def constant(value: float, kind: Kind) -> Node:
    if kind == "truth":
        return TRUE if value else FALSE
    return Constant(int(value)) if kind == "whole" else real(value, kind)


def converted(number: Node, kind: Kind = "real") -> Node:
    """The number as a real, or as a double."""
    return number if kind_of(number) == kind else apply(kind, number)


def alike(*nodes: Node) -> tuple[Node, ...]:
    """The nodes, with their numbers converted to the widest kind among them."""
    kinds = set(map(kind_of, nodes))
    if len(kinds) < 2 or kinds.isdisjoint(("real", "double")):
        return nodes
    widest: Kind = "double" if "double" in kinds else "real"
    return tuple(node if kind_of(node) == "truth" else converted(node, widest) for node in nodes)


def apply(operator: str, *operands: Node) -> Node:
    """Applies a primitive operator, and folds constants. `functions.call` is for derived ones."""
    operands = alike(*operands)
    if operator == "if" and operands[0] in (TRUE, FALSE):
        return operands[1 if operands[0] == TRUE else 2]
    node = Apply(operator, operands)
    values = [operand.value for operand in operands if isinstance(operand, (Constant, Real))]
    if len(values) < len(operands) or operator not in OPERATORS:
        return node
    return constant(operate(operator, *values, real=node.kind == "real"), node.kind)


def parts(operator: str, nodes: Iterable[Node]) -> list[Node]:
    """The nodes, with each use of the operator among them taken apart."""
    found: list[Node] = []
    for node in nodes:
        found += node.operands if isinstance(node, Apply) and node.operator == operator else [node]
    return found


def joined(operator: str, nodes: Iterable[Node]) -> Node:
    flat = parts(operator, nodes)
    return flat[0] if len(flat) == 1 else Apply(operator, tuple(flat))


def negated(number: Node) -> Node:
    match number:
        case Apply("-", (operand,)):
            return operand
        case Apply("+", terms) if number.kind == "whole":
            return Apply("+", tuple(map(negated, terms)))
    return apply("-", number)


def added(numbers: Iterable[Node]) -> Node:
    """The sum, added from the left. Whole numbers make one flat sum, with the constant last."""
    numbers = list(numbers)
    whole = next((n for n, term in enumerate(numbers) if kind_of(term) != "whole"), len(numbers))
    if whole < len(numbers):
        return apply("+", *[added(numbers[:whole])][:whole], *numbers[whole:])
    every = parts("+", numbers)
    terms: list[Node] = [term for term in every if not isinstance(term, Constant)]
    total = wrapped(sum(term.value for term in every if isinstance(term, Constant)))
    return joined("+", [*terms, Constant(total)] if total or not terms else terms)


def opposite(condition: Node) -> Node:
    if isinstance(condition, Apply) and condition.operator == "not":
        return condition.operands[0]
    return Apply("not", (condition,))
