"""The formatter: the same tokens and comments, with the white space between them put in order."""

from collections.abc import Iterator
from contextlib import suppress
from dataclasses import dataclass
from itertools import zip_longest
from typing import Any

from rulec.base.errors import RulecError
from rulec.base.span import Span
from rulec.front.diagnostics.report import Report, TooManyErrors
from rulec.front.diagnostics.text import RulesError
from rulec.front.syntax import tree
from rulec.front.syntax.formatting import columns
from rulec.front.syntax.formatting.columns import Aligned, TableLine, TabStop
from rulec.front.syntax.formatting.plan import INDENT, Slot, plan
from rulec.front.syntax.parser import parse
from rulec.front.syntax.source import decode
from rulec.front.syntax.tables import Tables
from rulec.front.syntax.tokens import Token


def formatted(data: str | bytes, path: str, tables: Tables) -> str:
    before = _parsed(data, path, tables)
    text = _Printer(before).text()
    if text == before.source.text:
        return text
    # Formatting overwrites people's work, so the result is read back before anyone gets it.
    try:
        after = _parsed(text, path, tables)
    except RulesError as error:
        cause = f"once formatted, {error.diagnostics[0].cause}"
        raise RulecError(f"{path}: left as it is: {cause}") from error
    if any(old != new for old, new in zip_longest(_content(before), _content(after))):
        raise RulecError(f"{path}: left as it is: a fault in rulec would change its meaning")
    return text


def _parsed(data: str | bytes, path: str, tables: Tables) -> tree.File:
    report = Report()
    with suppress(TooManyErrors):
        source = decode(data, path, report)
        file = source and parse(source, tables, report)
        if file and not report.errors:
            return file
    raise RulesError(report.diagnostics)


def _content(file: tree.File) -> Iterator[Any]:
    """The file's comments and tree without their positions, for comparing two layouts."""
    yield [comment.text.rstrip() for comment in file.comments]
    pending: list[Any] = [file.statements]
    while pending:
        node = pending.pop()
        if isinstance(node, tuple):
            yield type(node), len(node)
            pending += node
        elif not isinstance(node, Span):
            yield node


@dataclass(slots=True)
class _Row:
    """A line of the output."""

    line: TableLine
    slot: Slot  # says how far it is indented
    table: object = None
    blank_above: bool = False


class _Printer:
    def __init__(self, file: tree.File) -> None:
        self._file = file
        self._source = file.source.lines
        self._slots = plan(file)
        self._rows: list[_Row] = []
        self._anchors = {slot.under for slot in self._slots}
        self._places: dict[int, tuple[TableLine, int, int]] = {}  # line, field, and offset in it
        self._measured = (0, 0, 0)  # in the source: a line, a column, and the width up to it

    def text(self) -> str:
        self._fill_rows()
        table: list[_Row] = []
        current = None
        for row in self._rows:
            if row.blank_above or row.table not in (None, current):
                self._place(table)
                table, current = [], row.table
            table.append(row)
        self._place(table)
        return "".join(
            "\n" * row.blank_above
            + "".join(" " * part.gap + "".join(part.pieces) for part in row.line.fields)
            + "\n"
            for row in self._rows
        )

    def _fill_rows(self) -> None:
        comments = self._file.comments[::-1]
        last_line, last_kind = 0, "{"  # no blank line opens a file or a block
        for place, (token, slot) in enumerate(zip(self._file.tokens, self._slots, strict=True)):
            if slot.dropped:
                last_line = max(last_line, token.line * (token.line == last_line + 1))
                continue
            while comments and comments[-1].line < token.line + (not token.text):
                comment = comments.pop()
                text = comment.text.rstrip()
                if last_kind != "COMMENT" and not comment.starts_line and self._rows:
                    self._open_field(comment, columns.COMMENT_STOP, 1).add(text)
                    last_kind = "{" if last_kind == "{" else "COMMENT"
                else:
                    inner = Slot(indent=slot.indent + INDENT) if token.kind == "}" else slot
                    blank = comment.line > last_line + 1 and last_kind != "{"
                    self._open_row(inner, None, blank).add(text)
                    last_kind = "COMMENT"
                last_line = comment.line
            if token.text:
                blank = slot.apart and token.line > last_line + 1 and last_kind != "{"
                self._add_token(place, blank)
                last_line, last_kind = token.line, token.kind

    def _add_token(self, place: int, blank_above: bool) -> None:
        token, slot = self._file.tokens[place], self._slots[place]
        part = self._rows[-1].line.fields[-1] if self._rows else None
        if part is None or slot.breaks or part.pieces[-1].startswith("//"):
            part = self._open_row(slot, slot.table, blank_above)
        elif slot.stop and (part.stop is None or part.stop < slot.stop):
            part = self._open_field(token, slot.stop, slot.gap)
        else:
            part.add(" " * slot.gap)
        if place in self._anchors:
            line = self._rows[-1].line
            self._places[place] = (line, len(line.fields) - 1, part.width)
        part.add(token.text)

    def _open_row(self, slot: Slot, table: object, blank_above: bool) -> Aligned:
        part = Aligned(None, slot.indent)
        self._rows.append(_Row(TableLine([part]), slot, table, blank_above))
        return part

    def _open_field(self, token: Token, stop: TabStop, gap: int) -> Aligned:
        source, column = self._source[token.line - 1], token.column - 1
        line, measured, width = self._measured
        if line != token.line:
            measured = width = 0
        for number, piece in enumerate(source[measured:column].split("\t")):
            width += (INDENT - width % INDENT if number else 0) + columns.width_of(piece)
        self._measured = (token.line, column, width)
        space = source[max(0, column - 2) : column]
        padded = not token.starts_line and (space.isspace() or space.endswith("\t"))
        part = Aligned(stop, gap, width, padded)
        self._rows[-1].line.fields.append(part)
        return part

    def _place(self, table: list[_Row]) -> None:
        """Lays out a table: first its columns, then its hanging lines, and last its comments."""
        comments = [
            (row.line, row.line.fields.pop())
            for row in table
            if row.line.fields[-1].stop == columns.COMMENT_STOP
        ]
        columns.align(row.line for row in table if row.table is not None)
        for row in table:
            if row.slot.under in self._places:
                line, number, offset = self._places[row.slot.under]
                column = _extent(line.fields[:number]) + line.fields[number].gap + offset
                if column <= columns.WIDEST_FIELD:
                    row.line.fields[0].gap = max(0, column - row.slot.hang)
        columns.align(
            TableLine([Aligned(None, 0, width=_extent(line.fields)), note])
            for line, note in comments
        )
        for line, note in comments:
            line.fields.append(note)


def _extent(fields: list[Aligned]) -> int:
    return sum(part.gap + part.width for part in fields)
