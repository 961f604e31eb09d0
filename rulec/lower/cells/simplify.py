"""Conditions in forms that mean the same, and that vectors work out with fewer instructions."""

from collections.abc import Callable
from dataclasses import replace

from rulec import ir

_DEEPEST = 5  # choices inside each other that a comparison is carried through


def simplified(edges: ir.Edges, node: ir.Apply) -> ir.Node:
    """Only the node itself is looked at, so a caller goes on to its parts."""
    match node.operator, node.operands:
        case "and", parts if any(isinstance(part, ir.Inside) for part in parts):
            if any(edges.extends):  # the outside may then read as any state
                return node
            walls = set(edges.states)
            # A cell that holds no wall's state is within the walls.
            proved = [
                ir.Inside(part.offset)
                for part in parts
                if isinstance(part, ir.Is) and walls.isdisjoint(ir.members(part.states))
            ]
            return ir.joined("and", (part for part in parts if part not in proved))
        case sign, (number, ir.Constant(limit)) if sign in ir.COMPARISONS and (
            choice := _where(number, lambda n: ir.operate(sign, n, limit), _DEEPEST)
        ):
            return choice
        case sign, (ir.Lookup() as table, other) if sign in ir.COMPARISONS and _is_wide(table):
            return _in_bytes(sign, table, other) or node
    return node


def _where(number: ir.Node, holds: Callable[[int], object], depth: int) -> ir.Node | None:
    """The condition under which a choice among constants gives one that passes a test."""
    match number:
        case ir.Constant(value):
            return ir.TRUE if holds(value) else ir.FALSE
        case ir.Apply("+", (inner, ir.Constant(more))) if depth:
            return _where(inner, lambda n: holds(ir.wrapped(n + more)), depth - 1)
        case ir.Apply("sign" | "streak" | "pick") if depth:
            return _where(ir.expanded(number), holds, depth - 1)
        case ir.Apply("if", (condition, first, second)) if depth:
            then, otherwise = (_where(each, holds, depth - 1) for each in (first, second))
            return then and otherwise and _chosen(condition, then, otherwise)
    return None


def _chosen(condition: ir.Node, then: ir.Node, otherwise: ir.Node) -> ir.Node:
    if then == otherwise:
        return then
    for test, sure, rest in (condition, then, otherwise), (ir.opposite(condition), otherwise, then):
        if sure == ir.TRUE:
            return ir.joined("or", (test, rest))
        if rest == ir.FALSE:
            return ir.joined("and", (test, sure))
    return ir.apply("if", condition, then, otherwise)


def _is_wide(table: ir.Lookup) -> bool:
    """Whether it is a property that takes more than one look-up, each of which gives a byte."""
    if not (table.is_data and isinstance(table.index, ir.Read)):
        return False
    return table.is_real or ir.narrowest(*table.values) not in ("u8", "i8")


def _in_bytes(sign: str, table: ir.Lookup, other: ir.Node) -> ir.Node | None:
    """A table of the answers, or of the ranks where a property is compared between two cells."""
    if isinstance(other, ir.Uniform):
        states = range(len(table.values))
        answers = [ir.datum("", ir.apply(sign, ir.entry(table, n), other)) for n in states]
        found = ir.by_own_state(answers, f"{table.name} {sign} {other}")
        return ir.apply("!=", replace(found, index=table.index), ir.ZERO)
    if isinstance(other, ir.Lookup) and not table.formulas and _is_wide(other):
        order = sorted(set(table.values))
        if other.values == table.values and not other.formulas and all(n == n for n in order):
            ranks = replace(table, values=tuple(map(order.index, table.values)))
            return ir.apply(sign, ranks, replace(ranks, index=other.index))
    return None
