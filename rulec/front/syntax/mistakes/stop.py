"""The place where the parser stopped, and what can be said of it."""

from itertools import accumulate

from rulec.base.span import Problem, Span
from rulec.front.syntax.automaton import LalrAutomaton
from rulec.front.syntax.tables import END
from rulec.front.syntax.tokens import LINE_WORDS, STATEMENTS, Token

CLOSERS = {"{": "}", "(": ")", "[": "]"}
CONDITION_WORDS = ("count", "chance", "at", "not", "moved", "level", "x", "y", "t")
COMPARATORS = ("==", "!=", "<", "<=", ">", ">=")
_BEFORE_VALUES = {"=", ":", "(", ",", "+", "-", "/", "if", "then", "else", *COMPARATORS}


class Stop:
    """The place where the parser stopped."""

    def __init__(
        self, read: list[Token], tokens: list[Token], place: int, automaton: LalrAutomaton
    ) -> None:
        self.read = read  # the statement so far, without the lines of its block that were broken
        self.found = tokens[place]
        self.following = tokens[min(place + 1, len(tokens) - 1)]
        self.previous = read[-1] if read else Token("", "", 0, 0, True, self.found.source)
        self.ahead = tokens[place : place + 200]
        self.accepts = automaton.accepts
        self.expected = automaton.expected()
        # The word that began the part being read, such as `state`, `if` or `->`.
        self._opener = next((at for at in reversed(range(len(read))) if _opens_part(read, at)), -1)
        self.part = read[self._opener].kind if self._opener >= 0 else ""
        self.unclosed: list[Token] = []
        self.callers: list[str] = []  # the word before each of them
        for before, token in zip([self.found, *self.read], self.read, strict=False):
            if token.kind in CLOSERS:
                self.unclosed.append(token)
                self.callers.append(before.kind)
            elif token.kind in CLOSERS.values():
                del self.unclosed[-1], self.callers[-1]

    @property
    def caller(self) -> str:
        return self.callers[-1] if self.callers else ""

    @property
    def in_picture(self) -> bool:
        return self.part == "rule" and any(token.kind == "{" for token in self.own_tokens)

    @property
    def in_expression(self) -> bool:
        """Whether a number may start here, or has just ended."""
        return not self.expected.isdisjoint(("+", "count"))

    @property
    def spellings(self) -> list[tuple[str, Token, Token]]:
        """The operators that the token found may be part of, each with its first and last token."""
        pairs = [(self.previous, self.found), (self.found, self.following)]
        joined = [(a.text + b.text, a, b) for a, b in pairs if self.touching(a, b)]
        return [*joined, (self.found.text, self.found, self.found)]

    @property
    def at_next_statement(self) -> bool:
        return self.found.kind == END or (self.found.starts_line and self.found.kind in STATEMENTS)

    @property
    def closed_later(self) -> bool:
        """Whether the statement found is inside the block, going by the braces that follow it."""
        if self.found.kind == "rule" and self.read[0].kind == "pass":
            return False
        depths = accumulate((token.kind == "{") - (token.kind == "}") for token in self.ahead)
        return any(depth < 0 for depth in depths)

    @property
    def gap(self) -> Span:
        """Where something is missing: on the line that lacks it, not on the next."""
        if not self.found.starts_line:
            return self.found.span
        end = self.previous.span
        return Span(end.source, end.line, end.end_column, end.line, end.end_column + 1)

    def here(self, cause: str, fix: str = "", code: str = "syntax") -> Problem:
        return Problem(code, self.found.span, cause, fix)

    def missing(self, cause: str, fix: str = "") -> Problem:
        return Problem("syntax", self.gap, cause, fix)

    def touching(self, first: Token, second: Token) -> bool:
        return (first.line, first.column + len(first.text)) == (second.line, second.column)

    @property
    def own_tokens(self) -> list[Token]:
        """The tokens after the word that began the part."""
        return self.read[self._opener + 1 :]


def _opens_part(tokens: list[Token], place: int) -> bool:
    """Whether the token begins a part. An `if` in place of a value is a choice, and does not."""
    kind = tokens[place].kind
    return kind in LINE_WORDS and not (kind == "if" and tokens[place - 1].kind in _BEFORE_VALUES)
