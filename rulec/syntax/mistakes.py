"""Saying what is wrong where the parser stopped, in the author's words."""

from rulec.diagnostics.report import listed, quoted
from rulec.span import Span
from rulec.syntax.automaton import Automaton
from rulec.syntax.tokens import Token


def explain(
    tokens: list[Token], start: int, place: int, automaton: Automaton
) -> tuple[str, Span, str, str]:
    expected = listed([f"`{kind}`" for kind in sorted(automaton.expected())], "or")
    return (
        "syntax",
        tokens[place].span,
        f"expected {expected}, not {quoted(tokens[place].text)}",
        "",
    )
