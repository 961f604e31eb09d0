"""Proving that conditions on whole numbers cannot all hold, by linear inequalities.

Whatever is not linear is an unknown within its interval. `min`, `max`, `abs` and `if` are taken
case by case, and each case is refuted by Fourier-Motzkin elimination.
"""

from collections import Counter
from collections.abc import Iterable, Iterator
from math import gcd
from typing import TypeAlias

from rulec import ir
from rulec.analysis.intervals import Knowledge

Form: TypeAlias = dict[int, int]  # the factor of each unknown, by its number

_UNIT = -1  # the "unknown" whose factor is the constant term
_EFFORT = 30_000  # past this many steps, nothing is proved
_DEEPEST = 100  # the most case splits that may be nested
_OPPOSITES = {"<": ">=", "<=": ">", ">": "<=", ">=": "<", "==": "!=", "!=": "=="}


def is_impossible(known: Knowledge, conditions: Iterable[ir.Node]) -> bool:
    """Whether the conditions cannot all hold. Put first those that matter most, to save work."""
    return _Prover(known).refutes(list(conditions), [], set())


def _combined(*terms: tuple[int, Form]) -> Form:
    total: Counter[int] = Counter()
    for factor, form in terms:
        total.update({unknown: factor * value for unknown, value in form.items()})
    return {unknown: value for unknown, value in total.items() if value}


class _Prover:
    def __init__(self, known: Knowledge) -> None:
        self._known, self._effort = known, 0
        self._unknowns: list[ir.Node] = []
        self._forms: dict[ir.Node, Form] = {}

    def refutes(
        self, pending: list[ir.Node], facts: list[Form], defined: set[int], depth: int = 0
    ) -> bool:
        """Whether the conditions contradict the facts, which are forms that are at least 0."""
        choices = []
        for condition in pending:  # the loop appends to this list
            self._effort += 1
            if (truth := self._known.truth(condition)) is False:
                return True
            match None if truth else self._plain(condition):
                case ir.Apply("and", parts):
                    pending += parts
                case ir.Apply("or") as choice:
                    choices.append(choice)
                case dict() as fact:
                    facts.append(fact)
                    for unknown in fact.keys() - defined - {_UNIT}:
                        defined.add(unknown)
                        facts += self._limits(unknown)
                        pending += self._meaning(self._unknowns[unknown])
        if self._contradict(facts):
            return True
        if not choices or self._effort > _EFFORT or depth > _DEEPEST:
            return False
        return all(
            self.refutes([option, *choices[1:]], [*facts], {*defined}, depth + 1)
            for option in choices[0].operands
        )

    def _plain(self, condition: ir.Node, holds: bool = True) -> ir.Apply | Form:
        """The condition, or its negation, as an `and`, an `or`, or a form that is at least 0."""
        match condition:
            case ir.Apply("not", (inner,)):
                return self._plain(inner, not holds)
            case ir.Apply("and" | "or" as name, parts):
                dual = "or" if name == "and" else "and"
                return condition if holds else ir.Apply(dual, tuple(map(ir.opposite, parts)))
            case ir.Apply("in"):
                return self._plain(ir.expanded(condition), holds)
            case ir.Apply(name, (a, b)) if name in _OPPOSITES and ir.kind_of(a) == "whole":
                name = name if holds else _OPPOSITES[name]
                if name in ("==", "!="):
                    join, signs = ("and", ("<=", ">=")) if name == "==" else ("or", ("<", ">"))
                    return ir.Apply(join, tuple(ir.Apply(sign, (a, b)) for sign in signs))
                up = 1 if ">" in name else -1
                gap = {_UNIT: 0 if "=" in name else 1}
                return _combined((up, self._form(a)), (-up, self._form(b)), (-1, gap))
        value = self._form(condition)
        return _combined((1, value), (-1, {_UNIT: 1})) if holds else _combined((-1, value))

    def _form(self, node: ir.Node) -> Form:
        if node not in self._forms:
            form = self._linear(node)
            if form is None:
                form = {len(self._unknowns): 1}
                self._unknowns.append(node)
            self._forms[node] = form
        return self._forms[node]

    def _linear(self, node: ir.Node) -> Form | None:
        known = self._known
        low, high = known.bounds(node)
        if low == high:
            return {_UNIT: low}
        if (low, high) == (ir.LOWEST, ir.HIGHEST):
            return None  # it may have wrapped round
        match node:
            case ir.Apply("+", terms):
                return _combined(*((1, self._form(term)) for term in terms))
            case ir.Apply("-", (operand,)):
                return _combined((-1, self._form(operand)))
            case ir.Apply("*", (a, b)):
                for factor, other in ((a, b), (b, a)):
                    if (ends := known.bounds(factor))[0] == ends[1]:
                        return _combined((ends[0], self._form(other)))
            case ir.Apply("%", (a, b)) if 0 < (ends := known.bounds(b))[0] == ends[1]:
                quotient = self._form(ir.Apply("/", (a, b)))
                return _combined((1, self._form(a)), (-ends[0], quotient))
            case ir.Apply(name) if name in ir.DERIVED and node.kind == "whole":
                return self._form(ir.expanded(node))
        return None

    def _limits(self, unknown: int) -> Iterator[Form]:
        low, high = self._known.bounds(self._unknowns[unknown])
        yield {unknown: 1, _UNIT: -low}
        yield {unknown: -1, _UNIT: high}

    def _meaning(self, node: ir.Node) -> list[ir.Node]:
        """The conditions that define an unknown, besides its interval."""

        def either(test: ir.Node, then: ir.Node, otherwise: ir.Node) -> list[ir.Node]:
            cases = (test, then), (ir.opposite(test), otherwise)
            options = (ir.Apply("and", (when, ir.apply("==", node, it))) for when, it in cases)
            return [ir.joined("or", options)]

        match node if ir.kind_of(node) == "whole" else None:
            case ir.Apply("if", (test, then, otherwise)):
                return either(test, then, otherwise)
            case ir.Apply("min" | "max" as name, (a, b)):
                beyond = [ir.apply("<=" if name == "min" else ">=", node, it) for it in (a, b)]
                return [*beyond, ir.joined("or", (ir.apply("==", node, it) for it in (a, b)))]
            case ir.Apply("abs", (a,)):
                return either(ir.apply(">=", a, ir.ZERO), a, ir.Apply("-", (a,)))
            case ir.Apply("/", (a, b)) if 0 < (ends := self._known.bounds(b))[0] == ends[1]:
                below = ir.apply("*", node, b)
                if self._known.bounds(above := ir.apply("+", below, b))[1] < ir.HIGHEST:
                    return [ir.apply("<=", below, a), ir.apply("<", a, above)]
            case ir.Apply("/", (a, b)) if min(*self._known.bounds(a), *self._known.bounds(b)) >= 0:
                return [ir.apply("<=", node, a)]
        return []

    def _contradict(self, facts: list[Form]) -> bool:
        while self._effort <= _EFFORT:
            tightest: dict[tuple[tuple[int, int], ...], int] = {}
            for fact in facts:
                factors = sorted(term for term in fact.items() if term[0] != _UNIT)
                constant, shared = fact.get(_UNIT, 0), gcd(*(value for _, value in factors))
                if factors:
                    key = tuple((unknown, value // shared) for unknown, value in factors)
                    tightest[key] = min(constant // shared, tightest.get(key, constant // shared))
                elif constant < 0:
                    return True
            if not tightest:
                break
            uses = Counter((unknown, value > 0) for key in tightest for unknown, value in key)
            cost, gone = min((uses[each, True] * uses[each, False], each) for each, _ in uses)
            self._effort += cost + len(tightest) // 4
            if self._effort > _EFFORT:
                break
            forms = [dict(key) | {_UNIT: constant} for key, constant in tightest.items()]
            lower = [form for form in forms if form.get(gone, 0) > 0]
            upper = [form for form in forms if form.get(gone, 0) < 0]
            facts = [form for form in forms if gone not in form]
            facts += [_combined((-b[gone], a), (a[gone], b)) for a in lower for b in upper]
        return False
