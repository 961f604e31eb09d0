"""From text to a tree, statement by statement, so that one mistake does not hide the next."""

from itertools import pairwise

from rulec.base.span import Source
from rulec.front.diagnostics.report import Report, closest, quoted
from rulec.front.syntax import limits, tree
from rulec.front.syntax.automaton import LalrAutomaton, span_of
from rulec.front.syntax.builders import Refused
from rulec.front.syntax.colours import colour_value
from rulec.front.syntax.readings import Readings
from rulec.front.syntax.tables import END, Tables
from rulec.front.syntax.tokens import (
    DECLARING,
    LINE_WORDS,
    RESERVED,
    SETTINGS,
    STATEMENTS,
    Token,
    tokenise,
)

# For each kind of block: the grammar's name for its lines, and the words that start them.
_BLOCKS = {
    "pass": ("<pass_line>", frozenset({"rule", "send", "pass"})),
    "init": ("<scene_line>", frozenset({"fill", "draw", "pass"})),
    "test": ("<test_line>", SETTINGS | {"param", "given", "fill", "after", "within"}),
}


def parse(source: Source, tables: Tables, report: Report) -> tree.File:
    """What does not parse is reported, and stands in the tree as `Broken`."""
    tokens, comments = tokenise(source, tables, report)
    return tree.File(source, tuple(_Parser(tokens, tables, report).statements()), tokens, comments)


def _never_closed(tokens: list[Token]) -> set[Token]:
    """The first token of each line that has a `{` with no `}`."""
    opened: list[Token] = []
    leader = tokens[0]
    for token in tokens:
        leader = token if token.starts_line else leader
        if token.kind == "{":
            opened.append(leader)
        elif token.kind == "}":
            del opened[-1:]
    return set(opened)


class _Parser:
    def __init__(self, tokens: list[Token], tables: Tables, report: Report) -> None:
        self._tables = tables
        self._tokens = tokens
        self._report = report
        self._readings = Readings(tokens, tables)
        self._never_closed = _never_closed(tokens)
        self._place = 0
        self._first = tokens[0]  # of the statement that is being read
        self._resumed = 0  # where parsing last went on, after a mistake inside a block
        self._abandoned = 0  # blocks that a mistake has left open, with their rest still to come
        self._misnamed = self._report_reserved_names()

    def _report_reserved_names(self) -> set[str]:
        """Reports reserved words that are declared as names, so that their uses need not be."""
        words = set()
        for keyword, name in pairwise(self._tokens):
            named = keyword.starts_line and (keyword.kind in DECLARING or keyword.kind == "init")
            if named and name.kind.endswith("NAME") and name.text in RESERVED:
                kind = "scene" if keyword.kind == "init" else keyword.kind
                cause = f"`{name.text}` is a reserved word, so it cannot name a {kind}"
                self._report.error("reserved-name", name.span, cause, "choose another name")
                words.add(name.text)
        return words

    def statements(self) -> list[tree.Statement]:
        found = []
        while self._tokens[self._place].kind != END:
            self._mend_keyword()
            found.append(self._statement())
        return found

    def _statement(self) -> tree.Statement:
        tokens, start = self._tokens, self._place
        automaton = LalrAutomaton(tokens, self._tables)
        self._first = self._readings.settle(automaton, start)
        while True:
            try:
                self._advance(automaton, start)
                if automaton.accepts(END) and self._ends_here(start):
                    return automaton.finish(self._place)
                self._explain(automaton, start)
            except Refused as refusal:
                self._report.error(*refusal.args)
                too_deep = len(automaton.open_passes()) >= limits.NESTING
                if too_deep or not self._resume(automaton, start, whole_lines=False):
                    break
            else:
                if not self._resume(automaton, start, whole_lines=True):
                    break
            if automaton.accepts(END):
                return automaton.finish(self._place)
        self._place = self._next_statement(max(self._place, start + 1), start)
        if tokens[start].kind not in STATEMENTS:
            kinds = [token.kind for token in tokens[start : self._place]]
            self._abandoned = max(0, self._abandoned + kinds.count("{") - kinds.count("}"))
        return self._broken(start, self._place)

    def _advance(self, automaton: LalrAutomaton, start: int) -> None:
        """Feed tokens for as long as they fit."""
        tokens, open_ended = self._tokens, self._first.kind in ("state", "edges", "shade")
        while (token := tokens[self._place]).kind != END:
            if token.starts_line and self._place > start:
                if open_ended and not self._continues(automaton):
                    return
                if token.kind == "pass" and self._ends_a_pass(token):
                    return
            if not automaton.feed(self._readings.settle(automaton, self._place).kind, self._place):
                return
            self._place += 1

    def _continues(self, automaton: LalrAutomaton) -> bool:
        """Whether the word that starts a line continues the statement, as a colour does."""
        token, following = self._tokens[self._place : self._place + 2]
        if token.kind not in {"NAME"} | LINE_WORDS or not automaton.accepts(END):
            return True
        if self._first.kind == "edges":
            return token.kind == "NAME" and (following.starts_line or following.kind == ",")
        return colour_value(token.text) is not None or token.text in ("grainy", "own")

    def _ends_a_pass(self, token: Token) -> bool:
        """Whether this `pass` follows one that lacks its `}`. If it is indented, it is nested."""
        return self._first in self._never_closed and token.column <= self._first.column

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
        if token.text == "grid" and self._tokens[self._place + 1].kind == "INTEGER":
            cause = "`grid` gives the shape of the cells, as in `grid hex`"
            self._report.error("unknown-keyword", token.span, cause, "did you mean `size`?")
            self._tokens[self._place] = token._replace(kind="size")
        elif token.text not in STATEMENTS and (meant := self._meant_keyword(self._place)):
            cause = f"no statement starts with {quoted(token.text)}"
            self._report.error("unknown-keyword", token.span, cause, f"did you mean `{meant}`?")
            self._tokens[self._place] = token._replace(kind=meant)

    def _meant_keyword(self, place: int) -> str | None:
        token = self._tokens[place]
        if token.kind == "NAME" and token.text in STATEMENTS:
            return token.text
        if token.kind != "NAME" or self._tokens[place + 1].kind in ("GLYPHS", "HEX_COLOUR", "="):
            return None
        from rulec.front.syntax.mistakes.wording import SYNONYMS

        meant = SYNONYMS.get(token.text.lower()) or closest(token.text, sorted(STATEMENTS))
        fits = meant == "init" or self._tokens[place + 1].kind != "{"
        return meant if meant in STATEMENTS and fits else None

    def _explain(self, automaton: LalrAutomaton, start: int) -> None:
        from rulec.front.syntax.mistakes.explain import explain
        from rulec.front.syntax.mistakes.stop import Stop

        tokens, place = self._tokens, self._place
        first = tokens[start]
        if first.kind in STATEMENTS and first.kind != first.text:
            return  # its keyword was guessed, perhaps wrongly
        if any(token.text in self._misnamed for token in tokens[max(start, place - 1) : place + 1]):
            return
        if place == start and self._abandoned:
            return  # the rest of a block whose mistake is already reported
        read = tokens[start:place]
        if self._resumed > start:
            brace = next(at for at, token in enumerate(read) if token.kind == "{")
            read = read[: brace + 1] + tokens[self._resumed : place]
        stop = Stop(read, tokens, place, automaton)
        mistake = explain(stop)
        self._report.error(*mistake)
        self._abandoned += stop.at_next_statement and bool(stop.unclosed) and stop.closed_later

    def _resume(self, automaton: LalrAutomaton, start: int, whole_lines: bool) -> bool:
        """After a mistake inside a block, go on at its next line, or else close it."""
        if self._tokens[start].kind not in _BLOCKS:
            return False
        line, keywords = _BLOCKS[self._tokens[start].kind]
        keyword = min(keywords - {"pass"})
        if self._first.kind == "init" and automaton.open_passes():
            line, keyword, keywords = "<pass_line>", "rule", keywords | _BLOCKS["pass"][1]
        if whole_lines and self._tokens[self._place].starts_line and automaton.accepts(keyword):
            try:
                automaton.close_line(keyword, self._place)
            except Refused:
                return False
        began = automaton.rewind(line)
        if began is None:
            return False
        began = min(began, self._place)
        place = self._place
        if began == place or not self._tokens[place].starts_line:
            place += self._is_junk(place)
        place = self._skip(place, start, keywords)
        began = min(began, place - 1)
        automaton.insert(line, self._broken(began, place), began)
        self._place = self._resumed = place
        following = self._tokens[place]
        if not self._is_line(place, keywords):
            while automaton.feed("}", place - 1):
                pass
        else:  # the braces that were skipped cannot be trusted, so indents say what they closed
            keeps_one = self._first.kind == "pass" or following.kind in ("rule", "send")
            for inner in automaton.open_passes()[keeps_one:]:
                if inner.column >= following.column or following.kind in ("fill", "draw"):
                    automaton.feed("}", place - 1)
        return True

    def _is_junk(self, place: int) -> bool:
        token = self._tokens[place]
        if token.kind == "let" and token.column > self._first.column:
            return True  # an indented `let` belongs to a rule
        return token.kind != END and not (token.starts_line and token.kind in STATEMENTS)

    def _is_line(self, place: int, keywords: frozenset[str]) -> bool:
        """Whether a line of the block starts here. A setting after a `}` is the file's own."""
        token = self._tokens[place]
        if token.kind == "pass":
            return token.kind in keywords and token.column > self._first.column
        outside = token.kind in SETTINGS | {"param"} and self._tokens[place - 1].kind == "}"
        return token.kind in keywords and not outside

    def _skip(self, place: int, start: int, keywords: frozenset[str] = frozenset()) -> int:
        """The next line of a block, or the next statement, even one with a misspelt keyword."""
        tokens = self._tokens
        braced = tokens[start].kind not in STATEMENTS - {"rule", *_BLOCKS}
        while self._is_junk(place) and not self._is_line(place, keywords):
            may_start = tokens[place].starts_line and (not braced or tokens[place - 1].kind == "}")
            if may_start and self._meant_keyword(place) not in (None, *keywords):
                break
            place += 1
        return place

    def _next_statement(self, place: int, start: int) -> int:
        """Where the next statement starts, past the lines of a block whose heading is broken."""
        _, inner = _BLOCKS.get(self._tokens[start].kind, ("", frozenset()))
        while self._is_line(place := self._skip(place, start, inner), inner):
            place += 1
        return place

    def _broken(self, start: int, end: int) -> tree.Broken:
        tokens = self._tokens[start:end]
        return tree.Broken(span_of(tokens[0], tokens[-1]), tuple(tokens))
