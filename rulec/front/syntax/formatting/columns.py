"""Lining up the columns of consecutive lines: states, one-line rules, pictures and comments."""

import sys
from collections import defaultdict
from collections.abc import Iterable
from dataclasses import dataclass, field
from typing import NamedTuple

# A longer field takes its line out of the table, rather than pushing all the others aside.
WIDEST_FIELD = 100


class TabStop(NamedTuple):
    """A column at which text is lined up. A line's stops come in the order of their ranks."""

    rank: int
    on_request: bool = False  # lined up only where the author has started to
    strict: bool = False  # lined up through the whole table, whatever the author did


COMMENT_STOP = TabStop(sys.maxsize)


@dataclass(slots=True)
class Aligned:
    """The text from one stop to the next."""

    stop: TabStop | None  # None for the first of a line
    gap: int  # spaces before it
    written_at: int = 0  # the column where the author put it
    padded: bool = False  # the author put more than one space before it
    pieces: list[str] = field(default_factory=list)
    width: int = 0

    def add(self, text: str) -> None:
        self.pieces.append(text)
        self.width += width_of(text)


@dataclass(slots=True)
class TableLine:
    fields: list[Aligned]
    end: int = 0  # of the fields that have been placed


class _Entry(NamedTuple):
    line: TableLine
    field: Aligned


def width_of(text: str) -> int:
    """The width in an editor, where an accent takes no column and a Chinese character two."""
    if text.isascii():
        return len(text)
    from rich.cells import cell_len

    return cell_len(text)


def align(table: Iterable[TableLine]) -> None:
    """Widen the gaps of these lines' fields."""
    columns: dict[TabStop, list[_Entry]] = defaultdict(list)
    for line in table:
        previous, *rest = line.fields
        line.end = previous.gap + previous.width
        for part in rest:
            if previous.width > WIDEST_FIELD or part.stop is None:
                break
            columns[part.stop].append(_Entry(line, part))
            previous = part
    for stop, entries in sorted(columns.items()):
        for group in _groups(stop, entries):
            column = max(line.end + part.gap for line, part in group)
            for line, part in group:
                part.gap, line.end = column - line.end, column + part.width


def _groups(stop: TabStop, entries: list[_Entry]) -> list[list[_Entry]]:
    """The lines that share this column: all of them, unless the author has tidy groups."""
    if stop.strict:
        return [entries]
    if not any(entry.field.padded for entry in entries):
        return [[entry] for entry in entries] if stop.on_request else [entries]
    as_written: dict[int, list[_Entry]] = defaultdict(list)
    for entry in entries:
        as_written[entry.field.written_at].append(entry)
    groups = list(as_written.values())
    if any(len(group) == 1 and group[0].field.padded for group in groups):
        return [entries]
    any_padding = any(len({line.end for line, _ in group}) > 1 for group in groups)
    return groups if any_padding or stop.on_request else [entries]
