"""What `rulec check` and `rulec fmt` say about a document, in the editor's terms."""

import re
from collections.abc import Iterator

from lsprotocol import types

from rulec.base.span import Span
from rulec.front.diagnostics.record import Diagnostic
from rulec.front.diagnostics.text import RulesError
from rulec.front.pipeline import format_source
from rulec.front.syntax.source import saved_like
from rulec.tools.lsp.document import Document

_SEVERITIES = {"error": types.DiagnosticSeverity.Error, "warning": types.DiagnosticSeverity.Warning}
_SUGGESTION = re.compile(r"(?:did you mean|write) `([^`]+)`\??$")


def diagnostic(document: Document, found: Diagnostic) -> types.Diagnostic:
    return types.Diagnostic(
        document.range(found),
        found.message,
        _SEVERITIES[found.severity],
        found.code,
        source="rulec",
        tags=[types.DiagnosticTag.Unnecessary] if found.code.startswith("unused-") else None,
    )


def fixes(document: Document, lines: range) -> Iterator[tuple[str, types.TextEdit]]:
    """Titles and edits, for the findings that start in these lines and suggest some text.

    A suggestion is written for people, so it is only offered where it proves to mend the text.
    """
    for found in document.analysis.diagnostics:
        is_here = found.file == document.path and found.line - 1 in lines
        if not (is_here and found.line == found.end_line and (m := _SUGGESTION.search(found.fix))):
            continue
        text, start, end = document.lines[found.line - 1], found.column - 1, found.end_column - 1
        with_previous = len(re.sub(r"\w*\s*$", "", text[:start], count=1))
        for first, last in dict.fromkeys([(start, end), (with_previous, end), (start, start)]):
            mended = document.with_line(found.line, text[:first] + m[1] + text[last:])
            if _is_mended(found, document, mended, range(first + 1, first + 1 + len(m[1]))):
                span = Span(document.file.source, found.line, first + 1, found.line, last + 1)
                yield f"Write {m[1]}", types.TextEdit(document.range(span), m[1])
                break


def _is_mended(found: Diagnostic, before: Document, after: Document, written: range) -> bool:
    """Mending one mistake may bring to light another, but not in the columns just `written`."""
    place = found.file, found.line
    old, new = (
        [each for each in document.analysis.diagnostics if (each.file, each.line) == place]
        for document in (before, after)
    )

    def count(findings: list[Diagnostic], code: str) -> int:
        return sum(each.code == code for each in findings)

    return (
        count(new, found.code) < count(old, found.code)
        and count(new, "syntax") <= count(old, "syntax")
        and not any(each.column in written and each.severity == "error" for each in new)
    )


def formatting(document: Document) -> list[types.TextEdit]:
    """One edit, from the first line that changes to the last; none if the file does not parse."""
    try:
        new = format_source(document.source).split("\n")
    except RulesError:
        return []
    old = document.lines
    if new == old:
        return []
    # The last piece of each has no line end after it, so it is never part of the common start.
    same = _in_common(old[:-1], new[:-1])
    tail = _in_common(old[:same:-1], new[:same:-1])
    last = len(old) - tail
    span = Span(document.file.source, same + 1, 1, last, len(old[last - 1]) + 1)
    text = "\n".join(new[same : len(new) - tail])
    return [
        types.TextEdit(document.range(span), saved_like(document.source.lstrip("\ufeff"), text))
    ]


def _in_common(old: list[str], new: list[str]) -> int:
    pairs = enumerate(zip(old, new, strict=False))
    return next((number for number, (a, b) in pairs if a != b), min(len(old), len(new)))
