"""What `rulec check` and `rulec fmt` say about a document, in the editor's terms."""

from lsprotocol import types

from rulec.base.span import Span
from rulec.front.diagnostics.record import Diagnostic
from rulec.front.diagnostics.text import RulesError
from rulec.front.pipeline import format_source
from rulec.front.syntax.source import saved_like
from rulec.tools.lsp.document import Document

_SEVERITIES = {"error": types.DiagnosticSeverity.Error, "warning": types.DiagnosticSeverity.Warning}


def diagnostic(document: Document, found: Diagnostic) -> types.Diagnostic:
    return types.Diagnostic(
        document.range(found),
        found.message,
        _SEVERITIES[found.severity],
        found.code,
        source="rulec",
        tags=[types.DiagnosticTag.Unnecessary] if found.code.startswith("unused-") else None,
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
