"""Checking areas: the built-in ones, neighbourhoods and regions."""

from functools import cache, lru_cache
from typing import NamedTuple

from rulec import ir
from rulec.analysis.effects import changes_unseen
from rulec.analysis.intervals import Knowledge
from rulec.analysis.reach import extent
from rulec.front.check.expressions import sets
from rulec.front.check.expressions.cells import constant_offset, within_reach
from rulec.front.check.expressions.checker import Checker
from rulec.front.check.expressions.mismatches import report_arguments
from rulec.front.check.names.built_ins import AREAS, FORMS
from rulec.front.diagnostics.report import quoted
from rulec.front.syntax import limits, tree


class Region(NamedTuple):
    states: ir.StateSet
    alike: bool = False
    key: ir.Node | None = None


class World:
    """Every cell."""


@cache
def built_in_area(name: str, radius: int) -> ir.Area:
    side = range(-radius, radius + 1)
    return tuple(
        (dx, dy)
        for dx in side
        for dy in side
        if (dx, dy) != ir.HERE
        and (name != "vonneumann" or abs(dx) + abs(dy) <= radius)
        and (name != "hex" or abs(dx - dy) <= radius)
        and (name != "disc" or dx * dx + dy * dy <= radius * radius)
    )


def default_area(is_hex: bool) -> ir.Area:
    return built_in_area("hex" if is_hex else "moore", 1)


def neighbourhood(checker: Checker, node: tree.Neighbourhood) -> ir.Area | None:
    offsets: set[ir.Offset] = set()
    for written in node.offsets:
        offset = constant_offset(checker, written)
        if offset in offsets:
            cause = f"the offset {offset} is already in this neighbourhood"
            checker.error("duplicate", written.span, cause, "remove one of them")
        elif offset:
            offsets.add(offset)
    return tuple(sorted(offsets)) if len(offsets) == len(node.offsets) else None


def area(
    checker: Checker, written: tree.Argument | None, call: tree.Argument
) -> ir.Area | Region | World | None:
    """The area of the call, which is the cell's neighbours on its grid unless one is written."""
    found: ir.Area | Region | World | None = default_area(checker.scope.is_hex)
    if written:
        node, frame = checker.resolved(written)
        found = checker.within(frame, _area, checker, node) if node else None
    if (
        found is None
        or isinstance(found, Region | World)
        or min(checker.place.room) >= limits.REACH
    ):
        return found
    return (
        found if within_reach(checker, extent(found), (written or call).span, "this area") else None
    )


def _area(checker: Checker, node: tree.Argument) -> ir.Area | Region | World | None:
    written = node.function if isinstance(node, tree.Call) else node
    name, frame = checker.resolved(written)
    if name is None:
        return None
    if not isinstance(name, tree.Name) or name.text in frame.names:
        cause = f"{quoted(name.span.text)} is not an area"
        fix = "write one such as `moore(2)`, `vonneumann` or `disc(5)`"
        checker.within(frame, checker.error, "type-mismatch", name.span, cause, fix)
        return None
    given = node.arguments if isinstance(node, tree.Call) else None
    if name.text == "world" and given is None and not _is_neighbourhood(checker, name):
        return World()
    if name.text in AREAS and not checker.scope.declared(name):
        form = FORMS.get(name.text)
        if (given is None and form) or (given is not None and len(given) != 1):
            assert isinstance(node, tree.Name | tree.Call)
            report_arguments(checker, node, 1, form or f"{name.text}(r)")
            return None
        if given and name.text == "region":
            return _region(checker, given[0])
        radius = checker.constant(given[0], "a radius") if given else 1
        if radius is not None and not 0 <= radius <= limits.REACH:
            cause = f"this radius is {radius:,}, and the limit is 0 to {limits.REACH}"
            checker.error("limit", node.span, cause)
            return None
        return None if radius is None else built_in_area(name.text, radius)
    fix = "to count several states, join them with `|`"
    if name.text in AREAS:
        fix = f"it hides the built-in {quoted(name.text)}, so give it another name"
    symbol = checker.scope.find(name, ("neighbourhood",), "neighbourhood", fix)
    if symbol and given is not None:
        cause = f"{quoted(symbol.name)} is a list of offsets, and takes no radius"
        checker.error(
            "wrong-kind", node.span, cause, "only `moore`, `vonneumann`, `hex` and `disc` do"
        )
        return None
    return symbol.value if symbol and isinstance(symbol.value, tuple) else None


def _is_neighbourhood(checker: Checker, name: tree.Name) -> bool:
    symbol = checker.scope.peek(name.text)
    return symbol is not None and symbol.kind == "neighbourhood"


def _region(checker: Checker, written: tree.Argument) -> Region | None:
    node, frame = checker.resolved(written)
    symbol = checker.scope.peek(node.text) if isinstance(node, tree.Name) else None
    is_quantity = symbol is not None and symbol.kind in ("field", "layer")
    if is_quantity or (node and checker.within(frame, sets.is_state_expression, checker, node)):
        place = checker.place.anywhere("a region", checker.scope.states.every)
        value = checker.within(place, checker.value, written)
        if value is None or isinstance(value, ir.Node):
            return None if value is None else _keyed_region(checker, value, written)
    sought, known = sets.sought(checker, written), checker.place.known
    if sought is None or isinstance(sought, int):
        return None if sought is None else Region(sought)
    if sought == ir.Read(ir.HERE):
        # Only the regions of the states that the cell can hold need be found.
        states = known.held(ir.HERE) if known else checker.scope.states.every
        return Region(states, alike=states.bit_count() > 1)
    cause = "a region is of a constant set, of the cell's own state, or of a number"
    checker.error("not-constant", written.span, cause, "name a set, or write `region(at(0, 0))`")
    return None


def _keyed_region(checker: Checker, key: ir.Node, written: tree.Argument) -> Region | None:
    if ir.kind_of(key) != "whole":
        cause = (
            f"a region is of a set or of a whole number, and {quoted(written.span.text)} is neither"
        )
        fix = "use `round` for a real, and `if C then 1 else 0` for a condition"
        checker.error("type-mismatch", written.span, cause, fix)
        return None
    found = _region_by(key, checker.scope.states.every)
    if isinstance(found, Region):
        return found
    code, cause, fix = found
    checker.error(code, written.span, cause, fix)
    return None


@lru_cache(maxsize=64)  # a `let` brings the same key to many places
def _region_by(key: ir.Node, every: ir.StateSet) -> Region | tuple[str, str, str]:
    """The region, or else the code, the cause and the fix of an error."""
    # All passes share the regions of one number, and find them again only where cells change.
    if any(changes_unseen(node) or isinstance(node, ir.Global) for node in ir.walk(key)):
        cause = "a region's number cannot use `t`, `run`, `moved`, a total or another region"
        return "not-available", cause, "store it in a layer first"
    low, high = Knowledge(every).bounds(key)
    if low < 0 or high > 255:
        cause = f"a region's number must be in 0..255, and this one may be in {low}..{high}"
        return "bad-range", cause, "hold it there with `clamp`"
    members = (1 << state for state in ir.members(every))
    states = sum(
        one for one in members if Knowledge(every).narrowed([(ir.HERE, one)]).bounds(key)[1]
    )
    return Region(states, key=key)
