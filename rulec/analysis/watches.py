"""What a run watches for in the values that rules assign: NaN, and numbers beyond a range.

A watch is a condition, so every engine works it out as it does any other. One that is proved never
to hold is left out. That proof holds for every value that a real param may be given.
"""

from functools import cache, lru_cache
from math import inf
from typing import Literal, NamedTuple, TypeAlias

from rulec import ir
from rulec.analysis import reach
from rulec.analysis.intervals import ANY_REAL, Knowledge
from rulec.analysis.writes import ends, in_empty_space
from rulec.base.tuning import Tuning

Mishap: TypeAlias = Literal["nan", "low", "high"]
SIDES: tuple[Mishap, ...] = ("low", "high")

# These give a number for a first operand that is NaN, so the NaN never reaches the assignment.
_HIDING = ("min", "max", "clamp", "floor", "round", "sign")


def mishaps_for(tuning: Tuning) -> tuple[Mishap, ...]:
    return ("nan", *SIDES) if tuning.counts_held else ("nan",)


class Watch(NamedTuple):
    mishap: Mishap
    quantity: ir.Quantity
    condition: ir.Node


@lru_cache(maxsize=1024)
def watches(states: ir.StateSet, change: ir.Change, mishaps: tuple[Mishap, ...]) -> list[Watch]:
    """The watches that a change needs, in a program with these states."""
    known, found = Knowledge(states, sees_data=True, any_params=True), []
    for offset, result, assignments in change.written:
        filled = ir.apply("!=", result or ir.Read(offset), ir.Constant(ir.EMPTY))
        for quantity, value in assignments:
            kept = [] if quantity.kind == "layer" else [filled]  # an empty cell stores no field
            for mishap in mishaps:
                test = _nan(known, value) if mishap == "nan" else _beyond(quantity, value, mishap)
                if known.allows(parts := [test, *kept]):
                    found.append(Watch(mishap, quantity, ir.joined("and", parts)))
    return found


def _beyond(quantity: ir.Quantity, value: ir.Node, side: Mishap) -> ir.Node:
    low, high = ends(quantity)
    if quantity.is_real:  # NaN and tiny reals are stored as 0, which is not held at a bound
        value = ir.held(quantity, value, ir.real(-inf), ir.real(inf))
    return ir.apply("<", value, low) if side == "low" else ir.apply(">", value, high)


def _nan(known: Knowledge, value: ir.Node) -> ir.Node:
    """A condition: the value is NaN, or a NaN is lost in it. Branches not taken do not count."""

    @cache
    def tests(node: ir.Node, itself: bool) -> list[ir.Node]:
        is_open = itself and known.bounds(node) == ANY_REAL
        found: list[ir.Node] = [ir.Apply("!=", (node, node))] if is_open else []
        match node:
            case ir.Apply("pick"):
                found += tests(ir.expanded(node), False)
            case ir.Apply("if", (condition, *branches)):
                for taken, branch in zip(
                    (condition, ir.opposite(condition)), branches, strict=True
                ):
                    if inner := tests(branch, False):
                        found.append(ir.Apply("and", (taken, ir.joined("or", inner))))
            case ir.Apply(operator, operands) if node.kind != "truth":
                for place, operand in enumerate(operands):
                    found += tests(operand, place == 0 and operator in _HIDING)
        return list(dict.fromkeys(found))

    return ir.joined("or", tests(value, True) or [ir.FALSE])


def sees_anything(program: ir.Program, rule: ir.Rule) -> ir.Node:
    """A condition: the rule is watched here. The endless empty part of the plane is left out."""
    if not program.edges.infinite or not rule.images[0].own & ir.ONLY_EMPTY:
        return ir.TRUE
    seen = reach.seen(each for image in rule.images for each in image.expressions)
    return anything_at(program, tuple(sorted(seen)))


def anything_at(program: ir.Program, area: ir.Area) -> ir.Node:
    """Whether the area differs from empty space."""
    traces: list[ir.Node] = [ir.Count(program.every_state & ~ir.ONLY_EMPTY, area)]
    for layer in (each for each in program.quantities if each.kind == "layer"):
        differs = ir.apply("!=", ir.Stored(layer, ir.HERE), in_empty_space(layer))
        traces.append(ir.Over("max", ir.apply("if", differs, ir.ONE, ir.ZERO), area))
    return ir.joined("or", (ir.apply(">", trace, ir.ZERO) for trace in traces))
