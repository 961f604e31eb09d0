"""Mistakes of nesting: brackets, braces, and what may stand between them."""

from rulec.base.span import Problem
from rulec.front.diagnostics.report import quoted
from rulec.front.syntax.mistakes.stop import CLOSERS, Stop
from rulec.front.syntax.tables import END
from rulec.front.syntax.tokens import STATEMENTS, Token


def about_brackets(stop: Stop) -> Problem | None:
    found = stop.found
    if not stop.unclosed:
        return None
    opener = stop.unclosed[-1]
    closer = CLOSERS[opener.kind]
    if closer not in stop.expected:
        if "," in stop.expected and stop.caller in ("move", "swap", "set", "at", "level"):
            cause = "an offset is two numbers with a comma between them"
            return stop.here(cause, "as in `(0, 1)`, for the cell below")
        return None
    if closer == "}" and stop.caller != "in":
        if not stop.at_next_statement or stop.closed_later:
            return None
        opener = _likely_unclosed(stop)
        where = "at the end" if found.kind == END else f"before line {found.line}"
        return Problem("unclosed", opener.span, "this `{` is never closed", f"add a `}}` {where}")
    if found.kind in CLOSERS.values() and not (found.kind == "}" and len(stop.unclosed) > 1):
        return stop.here(
            f"`{opener.kind}` is closed by `{closer}`, not by `{found.kind}`", code="unclosed"
        )
    rest = [token.kind for token in stop.ahead if token.line == found.line]
    if found.starts_line or rest.count(closer) <= rest.count(opener.kind):
        return Problem(
            "unclosed", opener.span, f"this `{opener.kind}` is never closed", f"add a `{closer}`"
        )
    return None


def _likely_unclosed(stop: Stop) -> Token:
    """The `{` that lacks its `}`, going by indents, since an inner block takes the outer's `}`."""
    opened: list[tuple[Token, int]] = []  # each with the indent of its line
    indent = 0
    for token in stop.read:
        indent = token.column if token.starts_line else indent
        if token.kind == "{":
            opened.append((token, indent))
        elif token.kind == "}":
            brace, its_indent = opened.pop()
            if token.starts_line and opened and token.column == opened[-1][1] != its_indent:
                return brace
    return stop.unclosed[-1]


def about_order(stop: Stop) -> Problem | None:
    found = stop.found
    if found.kind == "rule" and stop.read[0].kind == "init" and len(stop.unclosed) == 1:
        return stop.here("in a scene, a rule stands in a pass", "as in `pass dig { rule ... }`")
    if found.kind in STATEMENTS and found.starts_line and "}" in stop.expected:
        cause = f"`{found.text}` cannot stand inside the braces of `{stop.read[0].kind}`"
        return stop.here(cause, "move it out of them")
    if found.kind in ("mirror", "flip", "rotate") and stop.unclosed:
        return stop.here(
            f"`{found.text}` follows a rule's name", f"as in `rule slide {found.text} {{`"
        )
    if found.kind == "repeat" and stop.part == "rule":
        return stop.here("only a pass can repeat", "as in `pass spread repeat 4 { rule ... }`")
    if (
        "{" in stop.expected
        and "stay" not in stop.expected
        and "}" not in stop.expected
        and stop.previous.kind != "in"
    ):
        return stop.missing(f"a `{{` is missing after {quoted(stop.previous.text)}")
    return None
