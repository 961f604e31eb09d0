"""Running lark's LALR tables over the tokens of one statement."""

from typing import Any

from rulec.base.span import Span
from rulec.front.syntax import limits
from rulec.front.syntax.builders import BUILDERS, NESTING, Refused
from rulec.front.syntax.tables import END, Production, Tables
from rulec.front.syntax.tokens import Token
from rulec.front.syntax.tree import Statement

_TOO_DEEP = f"this is nested deeper than the limit of {limits.NESTING}"


def span_of(first: Token, last: Token) -> Span:
    return Span(first.source, first.line, first.column, last.line, last.column + len(last.text))


class LalrAutomaton:
    def __init__(self, tokens: list[Token], tables: Tables) -> None:
        self._tokens = tokens
        self._actions, self._productions, start, self._accept, _, _ = tables
        self._states = [start]
        # For each state but the first: its value, the place of its first token, its nesting.
        self._values: list[Any] = []
        self._starts: list[int] = []
        self._depths: list[int] = []
        self._brackets = 0

    def feed(self, kind: str, place: int) -> bool:
        """Take the token at `place` as a `kind`. If it cannot come next, change nothing."""
        actions, states = self._actions, self._states
        action = actions[states[-1]].get(kind)
        if action is None or (action < 0 and not self.accepts(kind)):
            return False
        while action < 0:
            self._reduce(self._productions[~action], place)
            if states[-1] == self._accept:
                return True
            action = actions[states[-1]][kind]
        if kind in ("(", "["):
            self._brackets += 1
            if self._brackets > limits.NESTING:
                raise Refused("limit", self._tokens[place].span, _TOO_DEEP)
        elif kind in (")", "]"):
            self._brackets -= 1
        elif kind == "pass" and len(self.open_passes()) >= limits.NESTING:
            raise Refused("limit", self._tokens[place].span, _TOO_DEEP)
        self._push(action, self._tokens[place], place, 0)
        return True

    def accepts(self, *kinds: str) -> bool:
        """Whether these tokens can come next."""
        actions, below = self._actions, self._states
        # The real stack stays as it is: `height` of it is left, with `above` on top.
        height = len(below)
        above: list[int] = []
        for kind in kinds:
            action = actions[above[-1] if above else below[height - 1]].get(kind)
            while action is not None and action < 0:
                production = self._productions[~action]
                left = len(above) - production.length
                if left < 0:
                    height, left = height + left, 0
                del above[left:]
                above.append(actions[above[-1] if left else below[height - 1]][production.origin])
                if kind == END and above[-1] == self._accept:
                    return True
                action = actions[above[-1]].get(kind)
            if action is None:
                return False
            above.append(action)
        return True

    def expected(self) -> set[str]:
        offered = self._actions[self._states[-1]]
        return {kind for kind in offered if not _is_nonterminal(kind) and self.accepts(kind)}

    def open_passes(self) -> list[Token]:
        """The `pass` keywords of the passes that are open, from the outermost inwards."""
        return [value for value in self._values if type(value) is Token and value.kind == "pass"]

    def finish(self, place: int) -> Statement:
        """The statement, which must be complete."""
        self.feed(END, place)
        statement: Statement = self._values[0]
        return statement

    def rewind(self, line: str) -> int | None:
        """Drop the unfinished `line` of a block, and give the place where it began.

        None if the block has not been opened, or has been closed.
        """
        for height in range(len(self._states), 0, -1):
            if line in self._actions[self._states[height - 1]]:
                dropped = self._values[height - 1 :]
                if dropped and isinstance(dropped[0], Token) and dropped[0].kind == "}":
                    return None
                start = self._starts[height - 1] if dropped else len(self._tokens)
                del self._states[height:]
                for stack in (self._values, self._starts, self._depths):
                    del stack[height - 1 :]
                self._brackets = 0
                return start
        return None

    def insert(self, line: str, value: Any, place: int) -> None:
        """Go on as if `value` had been parsed as a `line`."""
        self._push(self._actions[self._states[-1]][line], value, place, 0)

    def close_line(self, keyword: str, place: int) -> None:
        """Complete the line that is under way, as if `keyword` began the next one."""
        while (action := self._actions[self._states[-1]][keyword]) < 0:
            self._reduce(self._productions[~action], place)

    def _push(self, state: int, value: Any, start: int, depth: int) -> None:
        self._states.append(state)
        self._values.append(value)
        self._starts.append(start)
        self._depths.append(depth)

    def _reduce(self, production: Production, place: int) -> None:
        origin, length, builder, kept, spliced = production
        states, values, depths = self._states, self._values, self._depths
        if length == 1 and not builder and not spliced and type(values[-1]) is not list:
            states[-1] = self._actions[states[-2]][origin]
            return
        children: list[Any] = []
        for position in kept:
            child = values[position - length]
            if type(child) is not list:
                children.append(child)
            elif children:
                children += child
            else:
                children = child  # a growing list is not copied, which keeps long ones linear
        depth = max(depths[-length:])
        if builder:
            span = span_of(self._tokens[self._starts[-length]], self._tokens[place - 1])
            depth += builder in NESTING
            if depth > limits.NESTING:
                raise Refused("limit", span, _TOO_DEEP)
            value = BUILDERS[builder](span, *children)
        else:
            value = children if spliced else children[0]
        if length > 1:
            del states[1 - length :], values[1 - length :], depths[1 - length :]
            del self._starts[1 - length :]
        states[-1] = self._actions[states[-2]][origin]
        values[-1], depths[-1] = value, depth


def _is_nonterminal(symbol: str) -> bool:
    return symbol.startswith("<") and symbol.endswith(">")
