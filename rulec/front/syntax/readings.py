"""Tokens that can be read in two ways, above all the keywords that may be names as well.

The reading that lets the parser get further wins. If both get as far, a word that the file
declares is that name, so that no word of the grammar can change the meaning of a file.
"""

from itertools import pairwise

from rulec.front.syntax.automaton import LalrAutomaton
from rulec.front.syntax.tables import END, Tables
from rulec.front.syntax.tokens import DECLARING, LINE_WORDS, RESERVED, STATEMENTS, Token

_HORIZON = 8  # tokens that are looked at
_VARIABLES = frozenset({"x", "y", "t", "width", "height", "level"})


class Readings:
    def __init__(self, tokens: list[Token], tables: Tables) -> None:
        """Marks the words in `tokens` that seem to open a line, which recovery looks for."""
        self._tokens = tokens
        declared = {name.text for word, name in pairwise(tokens) if word.text in DECLARING}
        words = {word for word in tables.literals if word.isalpha()} - RESERVED
        self._keywords = words - declared
        self._kinds = {w: (w, "NAME") if w in self._keywords else ("NAME", w) for w in words}
        self._kinds["grainy"] = ("grainy", "NAME")  # among colours, where no declared name stands
        openers = self._keywords & LINE_WORDS
        for place, token in enumerate(tokens):
            if token.starts_line and token.kind == "NAME" and token.text in openers:
                tokens[place] = token._replace(kind=token.text)
        _hide_variables(tokens)

    def settle(self, automaton: LalrAutomaton, place: int) -> Token:
        """The token at `place`, with the kind that it has after what `automaton` has read."""
        token, kinds = self._tokens[place], self._of(place)
        if len(kinds) > 1 and (possible := [kind for kind in kinds if automaton.accepts(kind)]):
            if len(possible) > 1:
                possible.sort(key=lambda kind: -self._reach(automaton, place, (kind,)))
            token = self._tokens[place] = token._replace(kind=possible[0])
        return token

    def _of(self, place: int) -> tuple[str, ...]:
        """The kinds that a token may have, the likelier first."""
        token = self._tokens[place]
        if token.text == "%":
            following = self._tokens[place + 1].text
            ends = following == "if" or following in self._keywords
            return ("PERCENT_SIGN", "%") if ends else ("%", "PERCENT_SIGN")
        if token.kind == "in" and token.starts_line:
            return "_JOINS", "in"
        if token.kind in ("NAME", token.text) and token.text in self._kinds:
            return self._kinds[token.text]
        return (token.kind,)

    def _reach(self, automaton: LalrAutomaton, start: int, kinds: tuple[str, ...]) -> int:
        """How many tokens from `start` on can be read, if the first are of these kinds."""
        if not automaton.accepts(*kinds):
            return len(kinds) - 1
        place = start + len(kinds)
        if len(kinds) == _HORIZON:
            return _HORIZON
        if self._tokens[place].starts_line and automaton.accepts(*kinds, END):
            return _HORIZON
        return max(self._reach(automaton, start, (*kinds, kind)) for kind in self._of(place))


def _hide_variables(tokens: list[Token]) -> None:
    """In `let square(x) = x * x`, `x` is a name like any other."""
    hidden: set[str] = set()
    in_heading = False
    for place, token in enumerate(tokens):
        if token.starts_line and token.kind != "NAME" and token.text in STATEMENTS:
            hidden, in_heading = set(), False
        elif token.kind == "(" and place >= 2:
            keyword, name = tokens[place - 2 : place]
            in_heading = keyword.starts_line and (keyword.text, name.kind) == ("let", "NAME")
        elif token.kind not in {"NAME", ",", *_VARIABLES}:
            in_heading = False
        elif token.kind in _VARIABLES and (in_heading or token.text in hidden):
            hidden.add(token.text)
            tokens[place] = token._replace(kind="NAME")
