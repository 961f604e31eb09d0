"""From text to a tree, statement by statement, so that one mistake does not hide the next."""

from rulec.diagnostics.report import Report, closest, quoted
from rulec.syntax import tree
from rulec.syntax.automaton import Automaton, span_of
from rulec.syntax.builders import PastLimit
from rulec.syntax.colours import colour_value
from rulec.syntax.tables import END
from rulec.syntax.tokens import DECLARING, SETTINGS, STATEMENTS, Token, reserved_words, tokenise

# For each kind of block: the grammar's name for its lines, and the words that start them.
_BLOCKS = {
    "pass": ("<pass_line>", frozenset({"rule"})),
    "init": ("<scene_line>", frozenset({"fill", "draw"})),
    "test": ("<test_line>", SETTINGS | {"given", "after"}),
}


def parse(text: str, report: Report) -> tree.File:
    """What does not parse is reported, and stands in the tree as `Broken`."""
    tokens, comments = tokenise(text, report)
    return tree.File(text, tuple(_Parser(tokens, report).statements()), tokens, comments)


class _Parser:
    def __init__(self, tokens: list[Token], report: Report) -> None:
        self._tokens = tokens
        self._report = report
        self._place = 0
        # The checker refuses these names where they are declared; their uses are no new mistake.
        self._misnamed = {
            tokens[place + 1].text
            for place, token in enumerate(tokens)
            if token.kind in DECLARING | {"init"}
            and tokens[place + 1].kind.endswith("NAME")
            and tokens[place + 1].text in reserved_words()
        }

    def statements(self) -> list[tree.Statement]:
        found = []
        while self._tokens[self._place].kind != END:
            self._mend_keyword()
            found.append(self._statement())
        return found

    def _statement(self) -> tree.Statement:
        tokens, start = self._tokens, self._place
        automaton = Automaton(tokens)
        while True:
            try:
                self._advance(automaton, start)
                if automaton.accepts(END) and self._ends_here(start):
                    return automaton.finish(self._place)
                self._explain(automaton, start)
            except PastLimit as limit:
                self._report.error("limit", limit.span, limit.cause)
                if not self._resume(automaton, start, whole_lines=False):
                    break
            else:
                if not self._resume(automaton, start, whole_lines=True):
                    break
            if automaton.accepts(END):
                return automaton.finish(self._place)
        self._place = self._next_statement(max(self._place, start + 1), start)
        return self._broken(start, self._place)

    def _advance(self, automaton: Automaton, start: int) -> None:
        """Feed tokens for as long as they fit."""
        tokens, feed = self._tokens, automaton.feed
        open_ended = tokens[start].kind in ("state", "edges")
        while (token := tokens[self._place]).kind != END:
            if open_ended and token.starts_line and not self._continues(automaton, start):
                return
            if not feed(token.kind, self._place):
                return
            self._place += 1

    def _continues(self, automaton: Automaton, start: int) -> bool:
        """A name that starts a line may be one more colour, or else a misspelt keyword."""
        token, following = self._tokens[self._place : self._place + 2]
        if token.kind != "NAME" or not automaton.accepts(END):
            return True
        if self._tokens[start].kind == "edges":
            return following.starts_line or following.kind == ","
        return colour_value(token.text) is not None

    def _ends_here(self, start: int) -> bool:
        token = self._tokens[self._place]
        if token.starts_line:
            return True
        if token.kind in STATEMENTS and not self._tokens[self._place + 1].starts_line:
            cause = f"`{token.text}` starts a statement, so it must start a line"
            self._report.error("syntax", token.span, cause, "break the line before it")
            return True
        return False

    def _mend_keyword(self) -> None:
        """Report a misspelt keyword, and read the statement as it was meant."""
        token = self._tokens[self._place]
        if token.kind == "NAME" and (meant := closest(token.text, sorted(STATEMENTS))):
            cause = f"no statement starts with {quoted(token.text)}"
            self._report.error("unknown-keyword", token.span, cause, f"did you mean `{meant}`?")
            self._tokens[self._place] = token._replace(kind=meant)

    def _explain(self, automaton: Automaton, start: int) -> None:
        from rulec.syntax.mistakes import explain

        first = self._tokens[start]
        mended = first.kind in STATEMENTS and first.kind != first.text
        nearby = self._tokens[max(start, self._place - 1) : self._place + 1]
        if not mended and not any(token.kind in self._misnamed for token in nearby):
            self._report.error(*explain(self._tokens, start, self._place, automaton))

    def _resume(self, automaton: Automaton, start: int, whole_lines: bool) -> bool:
        """After a mistake inside a block, go on at its next line, or else close it."""
        if self._tokens[start].kind not in _BLOCKS:
            return False
        line, keywords = _BLOCKS[self._tokens[start].kind]
        keyword = min(keywords)
        if whole_lines and self._tokens[self._place].starts_line and automaton.accepts(keyword):
            try:
                automaton.close_line(keyword, self._place)
            except PastLimit:
                return False
        began = automaton.rewind(line)
        if began is None:
            return False
        began = min(began, self._place)
        place = self._place if began < self._place else self._place + self._is_junk(self._place)
        while self._tokens[place].kind not in keywords and self._is_junk(place):
            place += 1
        automaton.insert(line, self._broken(min(began, place - 1), place), min(began, place - 1))
        self._place = place
        if self._tokens[place].kind not in keywords:
            automaton.feed("}", place - 1)
        return True

    def _is_junk(self, place: int) -> bool:
        token = self._tokens[place]
        return token.kind != END and not (token.starts_line and token.kind in STATEMENTS)

    def _next_statement(self, place: int, start: int) -> int:
        """The lines of a block whose heading is broken are not statements of their own."""
        _, inner = _BLOCKS.get(self._tokens[start].kind, ("", frozenset()))
        while self._is_junk(place) or self._tokens[place].kind in inner:
            place += 1
        return place

    def _broken(self, start: int, end: int) -> tree.Broken:
        tokens = self._tokens[start:end]
        return tree.Broken(span_of(tokens[0], tokens[-1]), tuple(tokens))
