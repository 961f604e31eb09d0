"""Checking what takes in many cells: `count`, `sum`, `least`, `most` and `total`."""

from typing import Literal

from rulec import ir
from rulec.front.check.expressions import carried, sets
from rulec.front.check.expressions.areas import Region, World, area
from rulec.front.check.expressions.checker import Checker
from rulec.front.check.names import places
from rulec.front.check.names.values import StateValue, Value
from rulec.front.diagnostics.report import quoted
from rulec.front.syntax import tree

_OPERATORS: dict[str, Literal["+", "min", "max"]] = {"sum": "+", "least": "min", "most": "max"}


def count(checker: Checker, node: tree.Count) -> ir.Node | None:
    if not checker.may_use("cell", "count", node.span):
        return None
    sought, cells = sets.sought(checker, node.states), area(checker, node.area, node)
    if sought is None or cells is None:
        return None
    if isinstance(cells, World):
        return _not_of_the_world(checker, node, node.states)
    if not isinstance(cells, Region):
        return ir.Count(sought, cells) if isinstance(sought, int) else ir.CountLike(sought, cells)
    if isinstance(sought, int):
        return ir.Region("+", ir.apply("if", ir.Is(ir.HERE, sought), ir.ONE, ir.ZERO), *cells)
    if sought == ir.Read(ir.HERE) and (cells.alike or cells.states.bit_count() == 1):
        return ir.Region("+", ir.ONE, *cells)
    cause = "over a region, what is counted must be a constant set"
    checker.error("not-constant", node.states.span, cause, "name a state or a class")
    return None


def over(checker: Checker, node: tree.Call, name: str) -> ir.Node | None:
    written, *rest = node.arguments
    operator, place = _OPERATORS[name], checker.place
    cells = area(checker, rest[0] if rest else None, node)
    if isinstance(cells, World):
        if name == "sum":
            return _not_of_the_world(checker, node, written)
        if not checker.may_use("world", f"{name}(..., world)", node.span):
            return None
        inner = place.anywhere(f"a `{name}` of the world", checker.scope.states.every)
        body = checker.within(inner, checker.number, written)
        return body and ir.Total(body, operator)
    if name != "sum" and not rest and "world" in place.offers and "cell" not in place.offers:
        cause = f"in {place.name}, {quoted(name)} has no neighbours to look at"
        fix = f"for all the cells, write {quoted(f'{name}({written.span.text}, world)')}"
        checker.error("not-available", node.span, cause, fix)
        return None
    if not checker.may_use("cell", name, node.span):
        return None
    if isinstance(cells, Region):
        inner = place.anywhere("a sum over a region", checker.scope.states.every)
        if name == "sum":
            why = "; a region adds whole numbers only"
            body = checker.within(inner, checker.whole, written, why)
        else:
            body = checker.within(inner, checker.number, written)
        return body and ir.Region(operator, body, *cells)
    checker.scope.budget.grow()
    inner = places.trial() if cells is None else place.over(cells or (ir.HERE,))
    body = checker.within(inner, checker.number, written)
    if body is None or cells is None:
        return None
    if cells:
        return ir.Over(operator, body, cells)
    if name != "sum":
        cause = f"this area has no cells, so there is no {name}"
        checker.error("bad-call", rest[0].span, cause, "give it a radius of 1 or more")
        return None
    return ir.constant(0, ir.kind_of(body))


def _not_of_the_world(
    checker: Checker, node: tree.Argument, operand: tree.Argument
) -> ir.Node | None:
    cause = "only `least` and `most` take `world`"
    checker.error("bad-call", node.span, cause, f"write {quoted(f'total({operand.span.text})')}")
    return None


def own(checker: Checker, node: tree.Call, _: str) -> Value | None:
    return carried.owned(checker.within(checker.place.own(), checker.value, node.arguments[0]))


def _event_named(checker: Checker, node: tree.Argument) -> str | None:
    name, frame = checker.resolved(node)
    if not isinstance(name, tree.Name) or name.text in frame.names:
        return None
    symbol = checker.scope.declared(name)
    if not symbol or symbol.kind != "event":
        return None
    checker.scope.note_use(symbol, name)
    return symbol.name


def total(checker: Checker, node: tree.Total) -> ir.Node | None:
    if event := _event_named(checker, node.operand):
        if not checker.may_use("events", node.span.text, node.span):
            return None
        return ir.Emitted(checker.scope.events[event])
    if not checker.may_use("world", "total", node.span):
        return None
    every = checker.scope.states.every
    written, frame = checker.resolved(node.operand)
    if written is None:
        return None
    named = checker.scope.peek(written.text) if isinstance(written, tree.Name) else None
    is_set = isinstance(written, tree.States)
    if isinstance(written, tree.Name) and written.text not in frame.names:
        is_set = named.kind in ("state", "family", "class") if named else False
    elif isinstance(written, tree.Name):
        is_set = False
    if is_set:
        states = checker.states(node.operand)
        return None if states is None else ir.Total(ir.Is(ir.HERE, states))
    inner = checker.place.anywhere("a `total`", every)
    body = checker.within(inner, checker.value, node.operand)
    if isinstance(body, StateValue) and isinstance(body.sought, ir.Constant):
        return ir.Total(ir.Is(ir.HERE, sets.as_set(body.sought)))
    if isinstance(body, StateValue) or (isinstance(body, ir.Node) and ir.kind_of(body) == "truth"):
        text = written.span.text
        noun = "a state that varies" if isinstance(body, StateValue) else "true or false"
        test = f"at(0, 0) is {text}" if isinstance(body, StateValue) else text
        cause = f"`total` takes a set or a number, but {quoted(text)} is {noun}"
        fix = f"to count cells, write {quoted(f'total(if {test} then 1 else 0)')}"
        checker.error("type-mismatch", node.operand.span, cause, fix)
        return None
    match written, body:
        case tree.Name(), ir.Stored(ir.Quantity(kind="field"), ir.HERE) as field:
            body = ir.apply("if", ir.Is(ir.HERE, every & ~ir.ONLY_EMPTY), field, ir.ZERO)
    return ir.Total(body) if isinstance(body, ir.Node) else None
