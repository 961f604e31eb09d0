"""A rule file, and a place in one."""

from dataclasses import dataclass, field
from functools import cached_property
from typing import NamedTuple


@dataclass(frozen=True, order=True)
class Source:
    path: str  # as shown in messages
    text: str = field(default="", repr=False)  # decoded, with LF line ends

    @cached_property
    def lines(self) -> list[str]:
        return self.text.split("\n")

    @property
    def start(self) -> "Span":
        return Span(self, 1, 1, 1, 1)


@dataclass(frozen=True, slots=True, order=True)
class Span:
    """Lines and columns count from 1, in characters. `end_column` is just past the last one."""

    source: Source
    line: int
    column: int
    end_line: int
    end_column: int

    @property
    def text(self) -> str:
        lines = self.source.lines[self.line - 1 : self.end_line]
        lines[-1] = lines[-1][: self.end_column - 1]
        lines[0] = lines[0][self.column - 1 :]
        return "\n".join(lines)

    def to(self, last: "Span") -> "Span":
        return Span(self.source, self.line, self.column, last.end_line, last.end_column)


class Problem(NamedTuple):
    """An error or a warning that has been found in a rule file, and is yet to be reported."""

    code: str
    span: Span
    cause: str
    fix: str = ""
