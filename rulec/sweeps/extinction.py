"""Proving that states which have died out stay so, which saves looking at every generation."""

from rulec import ir


def stays_extinct(program: ir.Program, states: ir.StateSet) -> bool:
    """Whether every rule that makes one of the states needs one to be there."""
    walls = (program.edges.left_right, program.edges.top_bottom)
    if any(state is not None and states >> state & 1 for state in (ir.EMPTY, *walls)):
        return False
    return all(
        _needs(ir.All((ir.Is(ir.HERE, image.own), *image.picture, *image.conditions)), states)
        for rule in program.rules
        for image in rule.images
        if any(
            _made(change.result) & states or _made(change.other) & states
            for change in image.changes
        )
    )


def _made(result: ir.Result | None) -> ir.StateSet:
    match result:
        case ir.Fixed(state):
            return 1 << state
        case ir.Member(family):
            return ((2 << family.high - family.low) - 1) << family.first
    return 0  # a state that some cell holds already


def _needs(condition: ir.Condition, states: ir.StateSet) -> bool:
    """Whether the condition is surely false in a world without the states."""
    match condition:
        case ir.Is(states=wanted):
            return not wanted & ~states
        case ir.All(operands):
            return any(_needs(operand, states) for operand in operands)
        case ir.AnyOf(operands):
            return all(_needs(operand, states) for operand in operands)
        case ir.Compare(sign, ir.Count(counted), ir.Constant(n)) if not counted & ~states:
            return {">": n >= 0, ">=": n > 0, "==": n != 0, "!=": n == 0}.get(sign, False)
        case ir.Within(ir.Count(counted), ranges) if not counted & ~states:
            return all(isinstance(low, ir.Constant) and low.value > 0 for low, _ in ranges)
    return False
