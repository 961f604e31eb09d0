"""Diagnostics for people: the place, the cause, the line with its span underlined, and a fix."""

import unicodedata
from collections.abc import Iterable

from rulec.base.errors import RulecError, printable
from rulec.front.diagnostics.record import Diagnostic

_WINDOW = 120  # characters shown of a long line
_STYLES = {"error": "1;31", "warning": "1;33", "margin": "34", "help": "1;36", "strong": "1"}


class RulesError(RulecError):
    """The mistakes in a rule file."""

    def __init__(self, diagnostics: Iterable[Diagnostic]) -> None:
        self.diagnostics = list(diagnostics)
        super().__init__(self.diagnostics)

    def render(self, colour: bool) -> str:
        return render(self.diagnostics, colour)

    def __str__(self) -> str:
        return self.render(colour=False)


def render(diagnostics: Iterable[Diagnostic], colour: bool) -> str:
    return "\n\n".join(_one(diagnostic, colour) for diagnostic in diagnostics)


def _one(diagnostic: Diagnostic, colour: bool) -> str:
    def paint(style: str, text: str) -> str:
        return f"\x1b[{_STYLES[style]}m{text}\x1b[0m" if colour else text

    file = printable(diagnostic.file).replace("\n", "\\n")
    label = paint(diagnostic.severity, f"{diagnostic.severity}[{diagnostic.code}]")
    cause = paint("strong", diagnostic.cause)
    shown = [f"{file}:{diagnostic.line}:{diagnostic.column}: {label}: {cause}"]
    number = f"{diagnostic.line:>4}"
    blank = " " * len(number)
    if diagnostic._source_line.strip():
        source, underline = _excerpt(diagnostic, diagnostic._source_line)
        shown.append(f"{paint('margin', f'{number} |')} {source}")
        shown.append(f"{paint('margin', f'{blank} |')} {paint(diagnostic.severity, underline)}")
    if diagnostic.fix:
        shown.append(f"{paint('margin', f'{blank} =')} {paint('help', 'help')}: {diagnostic.fix}")
    return "\n".join(shown)


def _excerpt(diagnostic: Diagnostic, line: str) -> tuple[str, str]:
    """The line, or the part of it around the span, and the carets to go under it."""
    start = diagnostic.column - 1
    end = diagnostic.end_column - 1 if diagnostic.end_line == diagnostic.line else len(line)
    left = max(0, start - _WINDOW // 3) if len(line) > _WINDOW else 0
    right = left + _WINDOW
    end = min(end, right)
    before = ("..." if left else "") + _visible(line[left:start])
    marked = _visible(line[start:end])
    after = _visible(line[end:right]) + ("..." if right < len(line) else "")
    underline = " " * _width(before) + "^" * max(1, _width(marked.rstrip()))
    return (before + marked + after).rstrip(), underline


def _visible(text: str) -> str:
    spaced = (" " if unicodedata.category(c) == "Zs" else c for c in text.replace("\t", "    "))
    return printable("".join(spaced))


def _width(text: str) -> int:
    """The width of the text, in columns of a terminal."""
    return sum(
        2 if unicodedata.east_asian_width(c) in "WF" else 1
        for c in text
        if unicodedata.category(c) not in ("Mn", "Me")
    )
