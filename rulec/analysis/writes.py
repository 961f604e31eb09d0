"""All that a change writes, with nothing left implied: a whole expression for each quantity."""

from functools import lru_cache
from typing import TypeAlias

from rulec import ir
from rulec.analysis.effects import wraps_onto_itself
from rulec.analysis.intervals import Knowledge

Writes: TypeAlias = dict[ir.Quantity | None, ir.Node]  # None stands for the state


def read(quantity: ir.Quantity | None, offset: ir.Offset) -> ir.Node:
    return ir.Stored(quantity, offset) if quantity else ir.Read(offset)


def ends(quantity: ir.Quantity) -> tuple[ir.Node, ir.Node]:
    """The quantity's bounds. Real ones may come from params, so they are data."""
    low, high = ir.bounds_of(quantity)
    if quantity.is_real:
        return ir.datum((quantity.number, 0), low), ir.datum((quantity.number, 1), high)
    return low, high


def in_empty_space(quantity: ir.Quantity) -> ir.Node:
    return ir.start_of(quantity, ir.Constant(ir.EMPTY))


def own_writes(program: ir.Program, known: Knowledge, change: ir.Change) -> Writes:
    """What the change writes to the rule's own cell. `known` is what the match proves."""
    return target_writes(program, known, change.written[0])


def other_writes(program: ir.Program, known: Knowledge, change: ir.Change) -> Writes:
    """What a `set` writes to its target."""
    return target_writes(program, known, *change.targets) if change.kind == "set" else {}


def target_writes(program: ir.Program, known: Knowledge, target: ir.Target) -> Writes:
    offset, result, _ = target
    if not program.quantities:
        return {None: result} if result else {}
    was_empty = _settled(known, ir.Is(offset, ir.ONLY_EMPTY))
    is_empty = _settled(known, ir.apply("==", result, ir.ZERO)) if result else was_empty
    return dict(_writes(program.quantities, target, was_empty, is_empty))


@lru_cache(maxsize=1024)
def _writes(
    quantities: tuple[ir.Quantity, ...], target: ir.Target, was_empty: ir.Node, is_empty: ir.Node
) -> Writes:
    offset, result, assignments = target
    writes: Writes = {None: result} if result else {}
    for quantity in quantities:
        kept = value = read(quantity, offset)
        if quantity in (assigned := dict(assignments)):
            value = _held(quantity, assigned[quantity])
        elif result and quantity.kind != "layer":
            value = ir.apply("if", was_empty, new_value(quantity, result), kept)
        if quantity.kind != "layer" and (result or value != kept):
            value = ir.apply("if", is_empty, in_empty_space(quantity), value)
        if value != kept:
            writes[quantity] = value
    return writes


def _held(quantity: ir.Quantity, value: ir.Node) -> ir.Node:
    low, high = ends(quantity)
    if quantity.is_real and quantity.low == 0 and not ir.givens(low):
        # With a lower bound of 0, one comparison catches NaN, tiny and negative values.
        positive = ir.apply(">=", value, ir.real(ir.TINIEST))
        return ir.apply("min", ir.apply("if", positive, value, ir.ZERO), high)
    return ir.held(quantity, value, low, high)


def _settled(known: Knowledge, condition: ir.Node) -> ir.Node:
    truth = known.truth(condition)
    return condition if truth is None else ir.constant(truth, "truth")


def new_value(quantity: ir.Quantity, state: ir.Node) -> ir.Node:
    """The value that a field or a grain has in a new particle."""
    if quantity.kind == "grain":
        return ir.apply("/", ir.Roll(ir.GRAIN_SLOT), ir.Constant(2**24))
    return ir.start_of(quantity, state)


def leaves_its_cell(program: ir.Program, offset: ir.Offset) -> ir.Node:
    """A condition: the offset is another cell. On a small torus it may wrap onto its own."""
    (dx, dy), edges = offset, program.edges
    walled = (dx and edges.left_right is not None) or (dy and edges.top_bottom is not None)
    if edges.infinite or walled:
        return ir.TRUE
    return ir.apply("==", wraps_onto_itself(program, offset), ir.ZERO)
