"""Deciding what stands before each token: nothing, a space, a line break or a column's start.

The author chooses whether a block takes one line or several, and where a long list or
expression wraps. Everything else follows from the tree.
"""

import re
from bisect import bisect_left
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field
from typing import Any

from rulec.base.span import Span
from rulec.front.syntax import tree
from rulec.front.syntax.formatting.columns import TabStop

INDENT = 4

_HUGS_NEXT = frozenset({"(", "[", "!", "INDEXED_NAME"})
_HUGS_PREVIOUS = frozenset({")", "]", ",", ":", ";"})
_FUNCTIONS = frozenset({"count", "total", "chance", "moved", "level", "at"})
_SHARED_TABLES = {
    **dict.fromkeys((tree.Edges, tree.Conflicts, tree.Grid), tree.Size),
    tree.Given: tree.After,
}
_ALLOW = re.compile(r"//\s*allow\b")


@dataclass(slots=True)
class Slot:
    """The place of one token."""

    gap: int = 1  # spaces before it, where it does not start a line
    breaks: bool = False  # it starts a line
    indent: int = 0  # if it starts a line, which a comment before it can force
    under: int | None = None  # the earlier token that it stands under, in place of an indent
    hang: int = 0  # how far left of that token
    table: object = None  # consecutive lines that start with the same one share their columns
    stop: TabStop | None = None
    apart: bool = False  # a blank line before it is kept
    dropped: bool = False


@dataclass(slots=True)
class _Planner:
    file: tree.File
    slots: list[Slot] = field(default_factory=list)
    _starts: list[tuple[int, int]] = field(default_factory=list)
    _pinned: set[int] = field(default_factory=set)

    def plan(self) -> list[Slot]:
        tokens = self.file.tokens
        self.slots = [Slot() for _ in tokens]
        self._starts = [(token.line, token.column) for token in tokens]
        self._pinned = set(self._allowed_lines())
        for place in range(1, len(tokens)):
            if tokens[place - 1].line in self._pinned or tokens[place].line in self._pinned:
                self._keep_break(place)
            before, kind = tokens[place - 1].kind, tokens[place].kind
            call = kind == "(" and before in _FUNCTIONS
            if call or before in _HUGS_NEXT or kind in _HUGS_PREVIOUS or before + kind == "{}":
                self.slots[place].gap = 0
        for statement in self.file.statements:
            for node in _walk(statement):
                self._space(node)
            self._statement(statement, 0)
        self.slots[-1] = Slot(breaks=True, apart=True)
        return self.slots

    def _allowed_lines(self) -> Iterator[int]:
        """An `allow` comment speaks for one line, which is therefore neither split nor joined."""
        for comment in self.file.comments:
            if _ALLOW.search(comment.text):
                following = self.file.tokens[self._first(comment.span)]
                yield following.line if comment.starts_line else comment.line

    def _first(self, span: Span) -> int:
        return bisect_left(self._starts, (span.line, span.column))

    def _last(self, span: Span) -> int:
        return bisect_left(self._starts, (span.end_line, span.end_column)) - 1

    def _space(self, node: Any) -> None:
        """Sets the spaces and line breaks that depend on the node, and not only on two tokens."""
        tokens, slots = self.file.tokens, self.slots
        match node:
            case tree.Number(span):
                for place in range(self._first(span), self._last(span)):
                    slots[place + 1].gap = 0
            case tree.Negative(span):
                slots[self._first(span) + 1].gap = 0
            case tree.Call(span, _, arguments):
                slots[self._first(span) + 1].gap = 0
                self._may_wrap(arguments)
            case tree.Let(_, name, parameters, value, second):
                slots[self._first(name.span) + 1].gap = int(not (parameters or second))
                self._keep_break(self._first(value.span))
            case tree.Measure(value=value) | tree.Assignment(value=value):
                self._keep_break(self._first(value.span))
            case tree.Conditional(_, condition, then, otherwise):
                self._may_wrap((condition, then, otherwise))
            case tree.Send(amount=amount):
                self._keep_break(self._first(amount.span))
            case tree.Draw(_, tree.Offset(span)):
                slots[self._first(span)].gap = 1
            case tree.Range(_, low, high):
                dots = self._last(low.span) + 1
                # `1..width - 2` and `2 .. height / 3` both read well.
                compound = any(isinstance(end, tree.Sum | tree.Product) for end in (low, high))
                point = tokens[dots + 1].text[0] == "."  # which would make three dots
                touching = (
                    low.span.end_column == tokens[dots].column
                    and tokens[dots].column + 2 == high.span.column
                )
                slots[dots].gap = slots[dots + 1].gap = int((compound and not touching) or point)
            case tree.Within(span, _, _, choices):
                if tokens[self._last(span)].kind == "}":
                    slots[self._first(choices[0].span)].gap = slots[self._last(span)].gap = 0
                self._may_wrap(choices)
            case tree.Logic(_, _, parts) | tree.Combined(_, _, parts) | tree.Sum(_, _, parts):
                self._may_wrap(parts)
            case tree.Conserve(_, sets):
                self._may_wrap(sets)
            case tree.Product(_, _, left, right) | tree.Compare(_, _, left, right):
                self._may_wrap((left, right))
            case tree.Change(action=tree.Action(span), assignments=[_, *_]):
                self._keep_break(self._first(span))
        if isinstance(node, tree.Fill | tree.Send | tree.Shade) and node.condition:
            self._keep_break(self._first(node.condition.span) - 1)
        if isinstance(node, tree.Fill | tree.Change | tree.Action) and node.assignments:
            if tokens[word := self._first(node.assignments[0].span) - 1].kind == "with":
                self._keep_break(word)
            self._stack(node.assignments, always=False)

    def _may_wrap(self, parts: Sequence[Any]) -> None:
        """A line may end after the mark between two parts, or before it if it is an operator."""
        for part in parts[1:]:
            place = self._first(part.span)
            self._keep_break(place)
            if self.file.tokens[place - 1].kind != ",":
                self._keep_break(place - 1)

    def _keep_break(self, place: int) -> None:
        tokens = self.file.tokens
        self.slots[place].breaks |= tokens[place].line > tokens[place - 1].line

    def _break(self, place: int) -> bool:
        token = self.file.tokens[place]
        self.slots[place].breaks = token.starts_line or token.line not in self._pinned
        return self.slots[place].breaks

    def _line(self, first: int, last: int, indent: int, table: object) -> None:
        """Puts the tokens from `first` to `last` on a line of their own."""
        for place in range(first, last + 1):
            self.slots[place].indent = indent + INDENT
        self._break(first)
        slot = self.slots[first]
        slot.indent, slot.table, slot.apart = indent, table, True

    def _statement(self, node: Any, indent: int) -> None:
        first, last = self._first(node.span), self._last(node.span)
        self._line(first, last, indent, _SHARED_TABLES.get(type(node), type(node)))
        slots = self.slots
        match node:
            case tree.Rule(picture=picture):
                self._block(node, [picture], first, last, indent)
            case tree.Pass() | tree.Scene() | tree.Test():
                self._block(node, node.lines, first, last, indent)
            case tree.State(_, name, bounds, glyphs, colours=colours, items=items):
                after_name = self._last(bounds.span) + 2 if bounds else self._last(name.span) + 1
                if after_name <= last:
                    slots[after_name].stop = TabStop(1)
                if glyphs and after_name < last:
                    slots[after_name + 1].stop = TabStop(2, on_request=True)
                self._stack(colours, always=False)
                if items is not None:
                    self._block(node, items, first, last, indent)
            case tree.Shade(colours=colours):
                self._keep_break(self._first(colours[0].span))
                self._stack(colours, always=False)
            case tree.Assignment():
                slots[first + 1].stop = TabStop(1)
            case tree.Let(value=value) | tree.Measure(value=value):
                slots[self._first(value.span) - 1].stop = TabStop(1, on_request=True)
            case tree.Quantity(bounds=bounds):
                slots[self._first(bounds.span) - 1].stop = TabStop(1, on_request=True)
            case tree.Class(states=None):
                pass
            case tree.Param() | tree.Property() | tree.Class() | tree.Neighbourhood():
                slots[first + 1].stop = TabStop(1, on_request=True)
                slots[first + 2].stop = TabStop(2)
                if isinstance(node, tree.Param) and node.bounds:
                    slots[self._first(node.bounds.span) - 1].stop = TabStop(3, on_request=True)
                if isinstance(node, tree.Neighbourhood):
                    self._stack(node.offsets, always=False)
            case tree.Fill(condition=condition) if condition is not None:
                slots[self._first(condition.span) - 1].stop = TabStop(1)
            case tree.Draw(_, _, rows):
                self._stack(rows.rows)
            case tree.Given(_, tree.Rows(_, rows)):
                slots[first + 1].stop = TabStop(1)
                self._stack(rows)
            case tree.After(alternatives=alternatives):
                slots[first + 2].stop = TabStop(1)
                self._stack([row for rows in alternatives for row in rows.rows])
                for rows in alternatives[1:]:
                    place = self._first(rows.span)
                    self._break(place - 1)
                    slots[place - 1].under, slots[place - 1].hang = first + 2, len("or ")
                    slots[place].breaks = False

    def _stack(self, parts: Sequence[Any], always: bool = True) -> None:
        """Lines up the parts that start a line under the first part."""
        for part in parts[1:]:
            place = self._first(part.span)
            self.slots[place].under = self._first(parts[0].span)
            (self._break if always else self._keep_break)(place)

    def _block(self, node: Any, inside: Sequence[Any], first: int, last: int, indent: int) -> None:
        tokens, slots = self.file.tokens, self.slots
        opening = (self._first(inside[0].span) if inside else last) - 1
        while tokens[opening].kind == ";":
            opening -= 1
        if tokens[opening].line == tokens[last].line:
            slots[opening].stop = TabStop(3 if isinstance(node, tree.State) else 2)
            if isinstance(node, tree.Rule):
                self._short_rule(node, first)
            return
        slots[first].table = slots[last].table = node.span
        slots[opening].indent = slots[last].indent = indent
        self._break(last)
        if isinstance(node, tree.Rule):
            self._tall_rule(node, indent + INDENT)
            return
        for line in inside:
            self._statement(line, indent + INDENT)
            if isinstance(node, tree.Test) and isinstance(line, tree.Fill | tree.Param):
                slots[self._first(line.span)].table = None  # the rows around it share their columns
        if isinstance(node, tree.State):
            self._drop_separators(opening, last)

    def _short_rule(self, rule: tree.Rule, first: int) -> None:
        if rule.symmetries:
            self.slots[first + 2].stop = TabStop(1, on_request=True)
        if rule.conditions:
            self.slots[self._first(rule.conditions[0].span) - 1].stop = TabStop(3, on_request=True)
        self.slots[self._first(rule.changes[0].span)].stop = TabStop(4, on_request=True)

    def _tall_rule(self, rule: tree.Rule, indent: int) -> None:
        table = rule.picture.span
        self._rows(rule.picture, indent)
        for span in (condition.span for condition in rule.conditions):
            self._line(self._first(span) - 1, self._last(span), indent, table)
        for let in rule.lets:
            self._statement(let, indent)
        for span in (change.span for change in rule.changes):
            self._line(self._first(span), self._last(span), indent, table)
        self._drop_separators(self._first(table), self._last(table))
        for rewrite in (change.rewrite for change in rule.changes):
            if rewrite and rewrite.span.line < rewrite.span.end_line:
                first, last = self._first(rewrite.span), self._last(rewrite.span)
                self._rows(rewrite, indent + INDENT)
                self._line(last, last, indent, None)
                self._drop_separators(first, last)

    def _rows(self, picture: tree.Picture | tree.Rewrite, indent: int) -> None:
        """Puts each row on a line, with the cells in columns."""
        rows: Sequence[Sequence[tree.Cell | tree.Entry]] = picture.rows
        for row in rows:
            self._line(self._first(row[0].span), self._last(row[-1].span), indent, picture.span)
            for number, cell in enumerate(row[1:], 1):
                slot = self.slots[self._first(cell.span)]
                slot.gap, slot.stop = 2, TabStop(number, strict=True)
        for row in rows[1:]:
            self.slots[self._first(row[0].span)].apart = False

    def _drop_separators(self, first: int, last: int) -> None:
        """Drops each `;` that a line break follows, since that does the same."""
        for place in range(last, first, -1):
            if self.file.tokens[place].kind == ";":
                following = self.slots[place + 1]
                self.slots[place].dropped = following.breaks or following.dropped


def plan(file: tree.File) -> list[Slot]:
    """A slot for each of the tokens of a file that parsed."""
    return _Planner(file).plan()


def _walk(statement: tree.Statement) -> Iterator[Any]:
    pending: list[Any] = [statement]
    while pending:
        node = pending.pop()
        yield node
        pending += (child for child in node if isinstance(child, tuple))
