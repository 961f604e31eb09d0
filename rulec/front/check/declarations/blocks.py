"""The blocks of states: which items hold for each state, once `like` and amendments are applied."""

from typing import NamedTuple

from rulec import ir
from rulec.front.check.declarations.states import recolour
from rulec.front.check.expressions.dispatch import Expressions
from rulec.front.check.names import places
from rulec.front.check.names.scope import Scope, Symbol
from rulec.front.diagnostics.report import quoted
from rulec.front.syntax import tree


class Item(NamedTuple):
    value: tree.Expression
    level: int  # of the state in whose block it stands


class _Block(NamedTuple):
    likes: list[tuple[tree.Like, int]]  # each with the state that it names
    values: dict[Symbol, Item]
    classes: set[Symbol]


class Blocks:
    def __init__(self, scope: Scope, states: list[tuple[tree.State, Symbol]]) -> None:
        self.joins: list[tuple[Symbol, tree.Name]] = []
        self._scope = scope
        self._written: list[list[_Block]] = [[] for _ in scope.states]
        for node, symbol in states:
            if node.colours and symbol.statement != node.span:
                recolour(scope, node, self._states(node, symbol), symbol.kind == "family")
            if node.items:
                self._read(node, symbol)
        self._merged: dict[int, _Block] = {}
        for state in range(len(scope.states)):
            self._merge(state)

    def members(self, open_class: Symbol) -> ir.StateSet:
        return sum(1 << s for s, block in self._merged.items() if open_class in block.classes)

    def items(self, symbol: Symbol) -> list[Item | None]:
        """For each state, the value that its block gives to the property or the field."""
        return [self._merged[state].values.get(symbol) for state in range(len(self._written))]

    def hidden(self, symbol: Symbol) -> list[Item]:
        """The items that a later amendment replaces. They must still be checked."""
        blocks = (block for written in self._written for block in written[:-1])
        return [block.values[symbol] for block in blocks if symbol in block.values]

    def _read(self, node: tree.State, symbol: Symbol) -> None:
        scope = self._scope
        values: dict[Symbol, tree.Assignment] = {}
        classes, likes = set(), []
        for item in node.items or ():
            if isinstance(item, tree.Like):
                likes.append(item)
            elif isinstance(item, tree.Joins):
                for name in item.classes:
                    if joined := scope.find(name, ("class",), "class"):
                        classes.add(joined)
                        self.joins.append((joined, name))
            elif target := self._target(item.name):
                if target in values:
                    cause = f"this block already gives {quoted(target.name)} a value"
                    scope.report.error("duplicate", item.name.span, cause, "remove one of them")
                values[target] = item
        for state in ir.members(self._states(node, symbol)):
            level = scope.states[state].level
            checker = Expressions(scope, places.constant(level))
            models = [(like, checker.constant_state(like.state, "this state")) for like in likes]
            items = {target: Item(item.value, level) for target, item in values.items()}
            found = [(like, model) for like, model in models if model is not None]
            self._written[state].append(_Block(found, items, classes))

    def _target(self, name: tree.Name) -> Symbol | None:
        named, fix = self._scope.peek(name.text), ""
        if named and named.kind == "layer":
            fix = "a layer belongs to the place, so its declaration gives its starting value"
        elif named and named.kind == "class":
            fix = f"to join it, write {quoted('in ' + name.text)}"
        return self._scope.find(name, ("property", "field"), "property or field", fix)

    def _states(self, node: tree.State, symbol: Symbol) -> ir.StateSet:
        if node.bounds and symbol.statement != node.span:  # it amends some members of a family
            members = tree.Member(node.span, node.name, node.bounds)
            return Expressions(self._scope).states(members) or 0
        return symbol.states or 0

    def _merge(self, state: int, under_way: tuple[int, ...] = ()) -> _Block:
        if state not in self._merged:
            merged, models = _Block([], {}, set()), self._scope.states.models
            for block in self._written[state]:
                for like, model in block.likes:
                    if model not in (*under_way, state):
                        _lay_over(merged, self._merge(model, (*under_way, state)))
                        models[state] = models.get(state, 0) | 1 << model | models.get(model, 0)
                    elif not self._scope.states.incomplete:
                        cause = f"this makes {quoted(self._scope.states[state].name)} like itself"
                        fix = "give one of the states its own items"
                        self._scope.error_once("circular", like.span, cause, fix)
                _lay_over(merged, block)
            self._merged[state] = merged
        return self._merged[state]


def _lay_over(merged: _Block, block: _Block) -> None:
    merged.values.update(block.values)
    merged.classes.update(block.classes)
