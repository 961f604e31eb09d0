"""Values that are written at one cell, and used inside a sum, which works at other cells.

A rule's `let` keeps the value of the rule's own cell. An argument is worked out anew at each cell.
"""

from collections.abc import Iterator, Sequence

from rulec import ir
from rulec.analysis.uniform import is_uniform
from rulec.base.span import Span
from rulec.front.check.expressions.checker import Checker
from rulec.front.check.names.values import StateValue, Value
from rulec.front.diagnostics.report import quoted
from rulec.front.syntax import tree

_PLACELESS = {ir.Variable(name) for name in ("t", "width", "height", "run", "loop_run")}


def owned(value: Value | None) -> Value | None:
    """The value at the asking cell, as it is read from inside one more sum."""
    if isinstance(value, StateValue):
        return StateValue(_owned(value.result), _owned(value.sought))
    return _owned(value) if isinstance(value, ir.Node) else None


def _owned(node: ir.Node) -> ir.Node:
    return node if isinstance(node, ir.Uniform) else ir.Own(node)


def from_own_cell(checker: Checker, name: tree.Name, value: Value | None) -> Value | None:
    """The value of a rule's `let`, at the place where it is used."""
    if not any(_readings(value)):
        return value
    if checker.place.in_region:
        cause = (
            f"{quoted(name.text)} is a value of the rule's own cell, "
            "and a sum over a region or the world is the same for all its cells"
        )
        fix = "use it outside the brackets, or move the `let` out of the rule to read each cell"
        checker.error("not-available", name.span, cause, fix)
        return None
    for _ in range(checker.place.depth):
        value = owned(value)
    return value


def note(checker: Checker, name: tree.Name, value: Value | None) -> None:
    """Remembers what an argument reads, once it has been carried into a sum."""
    for reading in _readings(value):
        checker.carried[id(reading)] = reading, name


def compared(
    checker: Checker,
    span: Span,
    left: Sequence[ir.Node],
    right: Sequence[ir.Node],
    *,
    scaled: bool = False,
) -> None:
    """Reports a term that stands on both sides only because an argument was carried into a sum.

    With `scaled`, constant factors make no difference, as in `heat > 2 * v`.
    """
    if not checker.carried:
        return
    terms = {term: term for side in left for term in _terms(side, scaled)}
    for term in (term for side in right for term in _terms(side, scaled) if term in terms):
        # If the same name stands on both sides, as in `v * v > v`, the author means it.
        here, there = _carriers(checker, term), _carriers(checker, terms[term])
        if names := sorted(here | there if left == right else here ^ there):
            cause = (
                f"{quoted(span.text)} compares a value with itself, "
                f"as the argument {quoted(names[0])} is worked out anew at each cell of the sum"
            )
            fix = f"for its value at the cell that asks, write {quoted(f'own({names[0]})')}"
            if checker.place.in_region:
                fix = "over a region there is no `own(...)`, so compare outside the brackets"
            checker.error("self-comparison", span, cause, fix)
            return


def _terms(node: ir.Node, scaled: bool) -> list[ir.Node]:
    match node:
        case ir.Apply("+" | "real", operands):
            return [term for operand in operands for term in _terms(operand, scaled)]
        case ir.Apply("*" | "/", (a, b)) if scaled and isinstance(b, ir.Uniform):
            return _terms(a, scaled)
        case ir.Apply("*", (a, b)) if scaled and isinstance(a, ir.Uniform):
            return _terms(b, scaled)
    return [node]


def _carriers(checker: Checker, node: ir.Node) -> set[str]:
    found = (checker.carried.get(id(part)) for part in ir.walk(node))
    return {each[1].text for each in found if each}


def _readings(value: Value | None) -> Iterator[ir.Node]:
    """The parts that may differ from cell to cell."""
    node = value.sought if isinstance(value, StateValue) else value
    if isinstance(node, ir.Apply | ir.Lookup):
        for child in ir.children(node):
            yield from _readings(child)
    elif isinstance(node, ir.Node) and node not in _PLACELESS:
        yield from [node] if node in (ir.DX, ir.DY) or not is_uniform(node) else []
