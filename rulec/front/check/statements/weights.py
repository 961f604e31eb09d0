"""Checking the weights by which one of a rule's changes is drawn."""

from collections.abc import Iterable, Sequence
from fractions import Fraction
from itertools import accumulate, pairwise
from math import inf
from typing import NamedTuple

from rulec import ir
from rulec.base.span import Span
from rulec.front.check.expressions import calls, chances
from rulec.front.check.expressions.dispatch import Expressions
from rulec.front.check.names.defines import shown_amount
from rulec.front.check.names.scope import complete
from rulec.front.diagnostics.report import quoted
from rulec.front.syntax import tree

_HEAVIEST = 2.0**100  # so that a sum of weights is finite
_ALL = ir.real(1 + 1e-12, "double")  # a running world adds percentages as doubles, which round
_NEGLIGIBLE = 0.00075  # beside a weight of 1, a weight this small equals its chance to 3 digits


class Weights(NamedTuple):
    exact: tuple[Fraction, ...]
    percentages: bool
    odds: tuple[ir.Node, ...] = ()
    formulas: tuple[ir.Node, ...] = ()


class _Weight(NamedTuple):
    span: Span
    is_share: bool  # a percentage or a `chance`
    number: ir.Node
    amount: ir.Param | None = None  # if it is a literal or a param
    is_bare: bool = False  # with no brackets round it

    @property
    def value(self) -> Fraction | None:
        """The weight, if it is a literal or a param."""
        return max(Fraction(self.amount.value), Fraction(0)) if self.amount else None

    @property
    def bare(self) -> ir.Param | None:
        return self.amount if self.is_bare else None


def _formulas(weights: Iterable[_Weight]) -> list[ir.Node]:
    return [ir.apply("max", each.amount.formula, ir.ZERO) for each in weights if each.amount]


def check_weights(checker: Expressions, changes: Sequence[tree.Change]) -> Weights | None:
    if len(changes) == 1 and changes[0].weight is None:
        return Weights((Fraction(1),), False)
    if (weights := complete([_weight(checker, change) for change in changes])) is None:
        return None
    if problem := _problem(checker, changes, weights):
        checker.error("bad-weight", *problem)
        return None
    shares = weights[0].is_share
    if not shares and (problem := _ambiguity(checker, changes, weights)):
        checker.error("relative-weight", *problem)
        return None
    if (values := complete(weight.value for weight in weights)) is None:
        odds = checker.limited(weights[0].span, _odds, checker, weights)
        return Weights((Fraction(1),) * len(weights), False, odds) if odds else None
    formulas, params = _formulas(weights), checker.scope.params
    if shares:
        totals = pairwise(
            min(total, Fraction(1)) for total in accumulate(values, initial=Fraction(0))
        )
        values = tuple(after - before for before, after in totals)
    elif any(values):
        params.demand(ir.apply(">", ir.added(formulas), ir.ZERO), "every weight of a rule is 0")
    else:
        params.compile_in(*formulas)
    return Weights(values, shares or not any(values), formulas=ir.formulas_of(formulas))


def bare_amount(checker: Expressions, node: tree.Amount, code: str, fix: str) -> ir.Param | None:
    """Checks a number that must be a literal or a param. `fix` says how to write any other."""
    if isinstance(node, tree.Number):
        return chances.literal(node)
    named = checker.scope.peek(node.text)
    if node.text in checker.frame.names or (
        named and named.kind in ("let", "property", "field", "layer")
    ):
        cause = (
            f"only a literal or a param can stand here alone, and {quoted(node.text)} is neither"
        )
        checker.error(code, node.span, cause, fix)
        return None
    symbol = checker.scope.find(node, ("param",), "number")
    return symbol.value if symbol and isinstance(symbol.value, ir.Param) else None


def _weight(checker: Expressions, change: tree.Change) -> _Weight | None:
    match node := change.weight:
        case None:
            return _Weight(change.span, False, ir.ONE, ir.Param("", "integer", Fraction(1)), True)
        case tree.Chance(span):
            share = chances.probability(checker, node)
            if isinstance(share, ir.Param):
                return _Weight(span, True, _number(checker, share), share)
            return _Weight(span, True, share) if share else None
        case tree.Group(span):
            if (number := checker.number(node)) is None:
                return None
            return _Weight(span, False, number, chances.exact(checker, node))
    name = node.span.text
    fix = f"write {quoted(f'chance({name})')}, or {quoted(f'({name})')} for a relative weight"
    if (amount := bare_amount(checker, node, "bad-weight", fix)) is None:
        return None
    is_share = amount.kind == "percentage"
    return _Weight(node.span, is_share, _number(checker, amount), amount, True)


def _number(checker: Expressions, amount: ir.Param) -> ir.Node:
    return calls.param(checker, amount) if amount.name else ir.real(float(amount.value))


def _odds(checker: Expressions, weights: Sequence[_Weight]) -> tuple[ir.Node, ...]:
    checker.scope.budget.grow(len(weights) ** 2)
    # Against NaN, `max` gives its second operand.
    amounts = [ir.apply("max", ir.converted(weight.number), ir.ZERO) for weight in weights]
    if not weights[0].is_share:
        amounts = [ir.apply("min", amount, ir.real(_HEAVIEST)) for amount in amounts]
    totals = [amounts[0], *(ir.added(amounts[: n + 1]) for n in range(1, len(amounts)))]
    # If all are 0, this is NaN, which never holds.
    return tuple(totals if weights[0].is_share else (ir.apply("/", t, totals[-1]) for t in totals))


def _problem(
    checker: Expressions, changes: Sequence[tree.Change], weights: Sequence[_Weight]
) -> tuple[Span, str, str] | None:
    shares, demand = [weight for weight in weights if weight.is_share], checker.scope.params.demand
    for change, weight in zip(changes, weights, strict=True):
        cause = "a weight cannot be negative"
        if weight.bare and not demand(ir.apply(">=", weight.bare.formula, ir.ZERO), cause):
            return weight.span, cause, ""
        if shares and not weight.is_share:
            lack = "this one is not" if change.weight else "this change has none"
            other = "a percentage" if shares[0].bare else "a `chance`"
            cause = f"another weight of this rule is {other}, but {lack}"
            are_bare = all(each.bare for each in weights)
            what = "a percentage" if are_bare else "a percentage or a `chance(...)`"
            return weight.span, cause, f"give every change {what}; what is left over is `stay`"
    bare = [weight.bare for weight in weights if weight.bare]
    total = sum((amount.value for amount in bare), Fraction(0))
    if shares:
        is_within = ir.apply("<=", ir.added(amount.formula for amount in bare), _ALL)
        demand(is_within, "the weights of a rule add up to more than 100%")
        cause = f"the weights of this rule add up to {shown_amount(total, True)}, more than 100%"
        return (weights[-1].span, cause, "") if total > 1 else None
    if len(changes) == 1:
        cause = "a relative weight on a rule's only change would make it happen every time"
        meant = _as_chance(weights[0])
        if bare and 1 < total <= 100:
            share = f"{bare[0].name} / 100.0" if bare[0].name else f"{weights[0].span.text}%"
            meant = quoted(f"chance({share}):")
        return weights[0].span, cause, f"for a probability, write {meant}"
    if len(bare) == len(weights) and total == 0:
        return weights[0].span, "every weight of this rule is 0, so no change can be drawn", ""
    return None


def _ambiguity(
    checker: Expressions, changes: Sequence[tree.Change], weights: Sequence[_Weight]
) -> tuple[Span, str, str] | None:
    """Beside a change without a weight, weights that add up to less than 1 look like chances."""
    written = [weight for change, weight in zip(changes, weights, strict=True) if change.weight]
    if not 0 < (unweighted := len(weights) - len(written)) < len(weights):
        return None
    harmless = _NEGLIGIBLE if unweighted == 1 else 0
    why = "weights are relative, and a change without one has weight 1"
    if values := complete(weight.value for weight in written):
        total = sum(values)
        ends = (ir.real(end, "double") for end in (-1, harmless, 1 - 1e-12, inf))
        is_plain = ir.call("in", ir.added(_formulas(written)), *ends)
        if checker.scope.params.demand(
            is_plain, f"weights that add up to less than 1 are ambiguous: {why}"
        ):
            return None
        first, value = next(pair for pair in zip(written, values, strict=True) if pair[1])
        actual = f"{float(100 * value / (total + unweighted)):.3g}%"
        cause = f"this weight would give a chance of {actual}, not {shown_amount(value, True)}"
    else:
        assert checker.place.known
        bounds = [checker.place.known.bounds(weight.number) for weight in written]
        low, high = (sum(max(end, 0) for end in ends) for ends in zip(*bounds, strict=True))
        reals = [weight for weight in written if ir.kind_of(weight.number) == "real"]
        if not reals or low >= 1 or high <= harmless:
            return None
        first, cause = reals[0], "this weight may be less than 1, and looks like a chance"
    rest = "give every change a chance, as what is left over is `stay`"
    if len(written) == 1 and not any(
        c.result or c.action or c.assignments or c.rewrite or c.emit
        for c in changes
        if not c.weight
    ):
        rest = "leave out `-> stay`"
    fix = (
        f"for a chance, write {_as_chance(first)} and {rest}; "
        "for a relative weight, write `1:` before each change that has none"
    )
    return first.span, f"{cause}: {why}", fix


def _as_chance(weight: _Weight) -> str:
    text = weight.span.text
    return quoted(f"chance({text}):" if weight.bare else f"chance{text}:")
