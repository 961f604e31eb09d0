"""`// allow: CODE` comments, which silence warnings."""

import re
from bisect import bisect_right
from collections import defaultdict
from collections.abc import Iterable, Iterator
from math import inf
from typing import Any

from rulec.base.span import Span
from rulec.front.diagnostics.codes import ERRORS, WARNINGS
from rulec.front.diagnostics.report import Report, quoted, suggestion
from rulec.front.syntax import tree

# Codes are separated by commas, and whatever follows them is the author's reason.
_ALLOW = re.compile(r"//\s*allow:\s*([\w-]+(?:\s*,\s*[\w-]+)*)")


def nested(statements: Iterable[Any]) -> Iterator[Any]:
    """The statements, and the lines of the passes and scenes among them."""
    for node in statements:
        yield node
        if isinstance(node, tree.Pass | tree.Scene):
            yield from nested(node.lines)


class Allowances:
    """A comment covers its own line or, alone on a line, the next line of code.

    If a statement starts on that line, it covers the whole statement.
    """

    def __init__(self, file: tree.File, report: Report) -> None:
        # For each code and line, the column at which the cover ends.
        self._covered: dict[str, dict[int, float]] = defaultdict(dict)
        self._report = report
        comments = [(c, found) for c in file.comments if (found := _ALLOW.search(c.text))]
        if not comments:
            return
        lines = [token.line for token in file.tokens if token.starts_line]
        spans = [node.span for node in nested(file.statements)]
        ends = dict(sorted((span.line, (span.end_line, span.end_column)) for span in spans))
        seen = set()
        for comment, found in comments:
            line = comment.line
            if comment.starts_line:
                line = lines[min(bisect_right(lines, line), len(lines) - 1)]
            for code in re.split(r"\s*,\s*", found[1]):
                if code not in WARNINGS:
                    self._report_unknown(code, comment.span)
                elif (code, line) not in seen:
                    seen.add((code, line))
                    covered, (last, column) = self._covered[code], ends.get(line, (line, 0))
                    covered.update(dict.fromkeys([line, *range(line, last)], inf))
                    covered[last] = max(column, covered.get(last, 0))

    def covers(self, code: str, span: Span) -> bool:
        return span.column < self._covered[code].get(span.line, 0)

    def _report_unknown(self, code: str, span: Span) -> None:
        if code in ERRORS:
            cause, fix = f"`{code}` is an error, and only warnings can be allowed", ""
        else:
            cause, fix = f"no warning has the code {quoted(code)}", suggestion(code, WARNINGS)
        self._report.warning("unknown-allow", span, cause, fix)
