"""Handing each node of an expression to the module that checks it."""

from __future__ import annotations

from typing import assert_never

from rulec import ir
from rulec.front.check.expressions import arithmetic, calls, cells, chances, conditions, sets, sums
from rulec.front.check.expressions.checker import Checker
from rulec.front.check.expressions.mismatches import report_mismatch
from rulec.front.check.names.values import Other, Value, Wanted, sort_of
from rulec.front.syntax import tree

_NAMED = (tree.Name, tree.Call)
_LEAVES = (tree.Name, tree.Number, tree.Variable)


class Expressions(Checker):
    def states(self, node: tree.Argument) -> ir.StateSet | None:
        return self.limited(node.span, sets.states, self, node)

    def value(self, node: tree.Argument, wanted: Wanted = "value") -> Value | None:
        budget = self.scope.budget
        if not budget.open:
            return self.limited(node.span, self.value, node, wanted)
        while isinstance(node, tree.Group):
            node = node.inner
        mark, levels = len(self.divisions), not isinstance(node, _LEAVES)
        budget.parts += 1
        budget.descend(levels)
        found = calls.named(self, node, wanted) if isinstance(node, _NAMED) else self._value(node)
        budget.depth -= levels
        if found is None:
            return None
        sort = sort_of(found)
        if len(self.divisions) > mark:
            arithmetic.settle_divisions(self, mark, found)
        if wanted in (sort, "anything") or (wanted == "value" and not isinstance(found, Other)):
            return found
        written, frame = self.resolved(node)
        self.within(frame, report_mismatch, self, written, found, wanted)
        return None

    def _value(self, node: tree.Argument) -> Value | None:
        match node:
            case tree.Number(_, kind, value):
                return ir.Constant(int(value)) if kind == "integer" else ir.real(float(value))
            case tree.Variable(span, name):
                return cells.variable(self, name, span)
            case tree.Count():
                return sums.count(self, node)
            case tree.Compare():
                return conditions.compare(self, node)
            case tree.Is():
                return conditions.is_(self, node)
            case tree.Logic():
                return conditions.logic(self, node)
            case tree.Not(_, operand):
                inner = self.condition(operand)
                return inner and ir.Apply("not", (inner,))
            case tree.Within():
                return conditions.within(self, node)
            case tree.Moved():
                return conditions.moved(self, node)
            case tree.Chance():
                return chances.chance(self, node)
            case tree.Negative(_, operand):
                inner = self.number(operand)
                return inner and ir.negated(inner)
            case tree.Sum():
                return arithmetic.added(self, node)
            case tree.Product():
                return arithmetic.product(self, node)
            case tree.Conditional():
                return arithmetic.conditional(self, node)
            case tree.Level():
                return cells.level(self, node)
            case tree.At():
                return cells.at(self, node)
            case tree.Total():
                return sums.total(self, node)
            case tree.Member():
                return sets.member(self, node)
            case tree.AnyState() | tree.Complement() | tree.Combined() | tree.SetGroup():
                return None if self.states(node) is None else Other("set of states")
            case tree.Range():
                return Other("range")
            case tree.Offset():
                return Other("offset")
            case tree.Quoted():
                return Other("quoted text")
            case tree.Name() | tree.Call() | tree.Group():
                raise AssertionError(node)
        assert_never(node)
