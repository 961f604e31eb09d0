"""Numbers that are the same at every cell, and the formulas of those that a world can change.

Real params and the size are data: no code depends on them. So whatever is worked out from one
keeps its formula beside its value. A formula is an expression whose leaves are `Given`s.
"""

from collections.abc import Iterable, Mapping, Sequence
from dataclasses import fields, is_dataclass, replace
from fractions import Fraction
from functools import lru_cache, partial, reduce
from itertools import accumulate
from typing import Any

from rulec.base.span import Source, Span
from rulec.ir.build import added, apply, constant, negated, real
from rulec.ir.functions import DERIVED, ONE, ZERO, expansion
from rulec.ir.nodes import (
    HERE,
    Apply,
    Chance,
    Constant,
    Datum,
    Given,
    Lookup,
    Node,
    Over,
    Quantity,
    Read,
    Uniform,
    Variable,
    children,
    kind_of,
    threshold,
)
from rulec.ir.operators import operate
from rulec.ir.program import Fill, Program, Rule, Shade

DX, DY = Variable("dx"), Variable("dy")


def worked_out(node: Node, given: Mapping[Node, Any], found: dict[Node, Any] | None = None) -> Any:
    """The value of a uniform node. Calls with the same `given` may share the cache `found`."""
    known = {} if found is None else found
    known.update(given)

    def value(node: Node) -> Any:
        if node not in known:
            match node:
                case Apply(name) if name in DERIVED:
                    *_, known[node] = map(value, expansion(node))
                case Apply(name, operands):
                    known[node] = operate(name, *map(value, operands), real=node.kind == "real")
                case Over(name, body, area):
                    places = sorted(area, key=lambda offset: offset[::-1])
                    terms = [worked_out(body, {**given, DX: dx, DY: dy}) for dx, dy in places]
                    known[node] = reduce(
                        partial(operate, name, real=kind_of(node) == "real"), terms
                    )
                case Lookup():
                    index = value(node.index)
                    known[node] = value(entry(node, index)) if node.formulas else node.at(index)
                case Datum(formula=formula) if formula and given:
                    known[node] = value(formula)
                case _:
                    assert isinstance(node, Uniform)
                    return node.value
        return known[node]

    return value(node)


@lru_cache(maxsize=1 << 14)
def givens(node: Node) -> frozenset[Given]:
    """The params, and the sides of the world, that an expression's numbers follow from."""
    if isinstance(node, Given):
        return frozenset([node])
    formulas = [node.formula] if isinstance(node, Datum) else getattr(node, "formulas", ())
    return frozenset().union(*map(givens, filter(None, (*children(node), *formulas))))


def datum(name: object, formula: Node) -> Datum:
    """A named datum with the formula's value. A truth becomes 0 or 1."""
    if kind_of(formula) == "truth":
        formula = apply("if", formula, ONE, ZERO)
    return Datum(name, worked_out(formula, {}), formula if givens(formula) else None)


def settled(formula: Node) -> Uniform:
    """The formula's value: a constant, or a datum if it depends on a param or the size."""
    if isinstance(formula, Uniform):
        return formula
    found = datum("", formula)
    return found if found.formula else constant(found.value, kind_of(found))  # type: ignore[return-value]


def formulas_of(numbers: Iterable[Node]) -> tuple[Node, ...]:
    """The numbers as the `formulas` of their holder, or nothing if none of them can change."""
    numbers = tuple(numbers)
    return numbers if any(map(givens, numbers)) else ()


def entry(table: Lookup, index: int) -> Node:
    if table.formulas:
        return table.formulas[table.place(index)]
    return constant(table.at(index), kind_of(table))


def by_own_state(numbers: Sequence[Uniform], name: str) -> Lookup:
    """A table indexed by the own state. Equal names share a table, so each needs its own name."""
    values = tuple(each.value for each in numbers)
    return Lookup(name, values, Read(HERE), is_data=True, formulas=formulas_of(numbers))


def bounds_of(quantity: Quantity) -> Sequence[Node]:
    kind = "real" if quantity.is_real else "whole"
    return quantity.formulas[:2] or [constant(end, kind) for end in (quantity.low, quantity.high)]  # type: ignore[arg-type]


def sides(program: Program) -> tuple[Given, Given]:
    return Given("width", program.size[0]), Given("height", program.size[1])


def _threshold(probability: Node) -> Node:
    """`threshold` as an expression. Adding 2^52 rounds, and `whole` takes 32 bits at a time."""
    huge, half = real(2**52, "double"), real(2**16, "double")
    nearest = apply("+", apply("*", probability, real(2**32, "double")), huge, negated(huge))
    upper = apply("down", apply("/", nearest, half))
    lower = apply("+", nearest, negated(apply("*", upper, half)))
    return added((apply("*", apply("whole", upper), Constant(2**16)), apply("whole", lower)))


def chance_limit(chance: Chance) -> Uniform:
    """The threshold of a probability that is not computed at each cell."""
    assert isinstance(chance.probability, Fraction)
    if chance.formulas:
        return settled(_threshold(*chance.formulas))
    return Constant(threshold(chance.probability))


def change_limits(rule: Rule) -> list[Uniform]:
    """A draw picks the first change whose threshold it is below; past the last it is `stay`."""
    if not rule.formulas:
        shares = list(accumulate(rule.weights))
        return [Constant(threshold(s / (1 if rule.percentages else shares[-1]))) for s in shares]
    sums = list(accumulate(rule.formulas, partial(apply, "+")))
    whole = (apply("min", s, ONE) if rule.percentages else apply("/", s, sums[-1]) for s in sums)
    return [settled(_threshold(share)) for share in whole]


def retuned(program: Program) -> Program:
    """The program with every number worked out again, after its `params` have changed."""
    values = {param.name: float(param.value) for param in program.params}
    done: dict[int, Any] = {}

    def again(part: Any) -> Any:
        if isinstance(part, int | float | str | Span | Source):
            return part
        if id(part) not in done:
            done[id(part)] = part
            if isinstance(part, Given):
                done[id(part)] = replace(part, value=values[str(part.name)])
            elif isinstance(part, tuple):
                items = [*map(again, part)]
                if any(new is not old for new, old in zip(items, part, strict=True)):
                    done[id(part)] = getattr(part, "_make", tuple)(items)
            elif is_dataclass(part) and not isinstance(part, type):
                pairs = ((f.name, getattr(part, f.name)) for f in fields(part) if f.init)
                if changed := {name: new for name, old in pairs if (new := again(old)) is not old}:
                    done[id(part)] = _refreshed(replace(part, **changed))
        return done[id(part)]

    return again(replace(program, tests=()))


def _refreshed(holder: Any) -> Any:
    """The holder, with the values that its formulas now give."""
    if isinstance(holder, Datum) and holder.formula:
        return replace(holder, value=worked_out(holder.formula, {}))
    if not (values := [worked_out(each, {}) for each in getattr(holder, "formulas", ())]):
        return holder
    match holder:
        case Lookup():
            return replace(holder, values=tuple(values))
        case Quantity():
            return replace(holder, low=values[0], high=values[1], starts=tuple(values[2:]))
        case Shade():
            return replace(holder, low=values[0], high=values[1])
        case Chance() | Fill():
            return replace(holder, probability=Fraction(*values))
    return replace(holder, weights=tuple(Fraction(repr(each)) for each in values))
