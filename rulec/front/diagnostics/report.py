"""Collecting the diagnostics of one program, and the wording that messages share."""

from collections.abc import Iterable, Sequence
from dataclasses import replace
from typing import Literal

from rulec.base.errors import printable
from rulec.base.span import Span
from rulec.front.diagnostics.codes import SUMMARIES
from rulec.front.diagnostics.record import Diagnostic

MAX_ERRORS = 500
_LONGEST_QUOTE = 60


class TooManyErrors(Exception):
    """The file is hardly a rule file, and reading on would only take time."""


class Report:
    def __init__(self) -> None:
        self.errors = 0
        self._found: list[Diagnostic] = []

    def error(self, code: str, span: Span, cause: str, fix: str = "") -> None:
        self.errors += 1
        if self.errors > MAX_ERRORS:
            self._add("error", "limit", span, f"stopped at the limit of {MAX_ERRORS} errors", "")
            raise TooManyErrors
        self._add("error", code, span, cause, fix)

    def warning(self, code: str, span: Span, cause: str, fix: str = "") -> None:
        self._add("warning", code, span, cause, fix)

    def adopt(self, other: "Report", note: str, plain: Sequence[Span]) -> None:
        """Takes the errors of `other` at new places. Those outside `plain` get the note added."""
        known = {(found.file, found.line, found.column) for found in self._found}
        for found in other._found:
            if (found.file, found.line, found.column) not in known:
                inside = any(
                    s.source.path == found.file and s.line <= found.line <= s.end_line
                    for s in plain
                )
                self._found.append(found if inside else replace(found, cause=found.cause + note))
                self.errors += 1

    @property
    def diagnostics(self) -> list[Diagnostic]:
        """In file order."""
        return sorted(self._found, key=lambda found: (found.file, found.line, found.column))

    def _add(
        self, severity: Literal["error", "warning"], code: str, span: Span, cause: str, fix: str
    ) -> None:
        assert code in SUMMARIES, code
        place = (span.source.path, span.line, span.column, span.end_line, span.end_column)
        line = "".join(span.source.lines[span.line - 1 : span.line])
        found = Diagnostic(*place, severity, code, printable(cause), printable(fix), line)
        self._found.append(found)


def quoted(text: str) -> str:
    """The author's text in backticks, on one short line."""
    if len(text) > _LONGEST_QUOTE or "\n" in text:
        text = " ".join(text[: 10 * _LONGEST_QUOTE].split())
    if len(text) > _LONGEST_QUOTE:
        text = text[: _LONGEST_QUOTE - 3] + "..."
    return f"`{text}`"


def counted(number: int, noun: str) -> str:
    return f"{number:,} {noun}" + ("" if number == 1 else "s")


def with_article(noun: str) -> str:
    return "a `let`" if noun == "let" else f"{'an' if noun[0] in 'aeiou' else 'a'} {noun}"


def listed(items: Sequence[str], joiner: str) -> str:
    """The items as a phrase, such as `a, b or c`."""
    return f"{', '.join(items[:-1])} {joiner} {items[-1]}" if len(items) > 1 else "".join(items)


def closest(word: str, known: Iterable[str]) -> str | None:
    """The word of `known` that `word` is probably a misspelling of."""
    from difflib import get_close_matches

    if len(word) > _LONGEST_QUOTE:
        return None
    by_lower_case = {name.lower(): name for name in known if name != word}
    word = word.lower()
    for name, spelling in by_lower_case.items():
        if len(name) == len(word) and sorted(name) == sorted(word):
            return by_lower_case.get(word, spelling)
    close = get_close_matches(word, by_lower_case, n=1, cutoff=0.66)
    return by_lower_case[close[0]] if close else None


def suggestion(word: str, known: Iterable[str]) -> str:
    """A fix that offers the closest of `known`, or nothing."""
    close = closest(word, known)
    return f"did you mean {quoted(close)}?" if close else ""
