"""What can be written at the cursor. The grammar is asked about the text before it, so the rest
of the file need not parse."""

import unicodedata
from collections.abc import Iterator

from lsprotocol import types
from lsprotocol.types import CompletionItemKind as Icon

from rulec.base.files import bundled_libraries
from rulec.base.span import Source
from rulec.front.diagnostics.report import Report, TooManyErrors
from rulec.front.grammar import tables
from rulec.front.syntax.automaton import LalrAutomaton
from rulec.front.syntax.builders import Refused
from rulec.front.syntax.colours import COLOUR_NAMES
from rulec.front.syntax.readings import Readings
from rulec.front.syntax.tables import END
from rulec.front.syntax.tokens import DECLARING, SETTINGS, STATEMENTS, Token, tokenise
from rulec.tools.lsp import glossary
from rulec.tools.lsp.document import Document

_LINES_OF = {
    "pass": {"rule", "send", "pass"},
    "init": {"fill", "draw", "pass"},
    "test": {*SETTINGS, "param", "given", "fill", "after", "within"},
}
_QUANTITIES = {"field", "layer"}
_NUMBERS = {"param", "let", "property", "measure", "function", *_QUANTITIES}
_COMPUTED_STATES = {"let", "property"}
_SETS = {"state", "family", "class"}
_ONLY_KIND = {
    "state": "colour",
    "shade": "colour",
    "conflicts": "policy",
    "given": "scene",
    "grid": "grid",
}
_ICONS = {
    "state": Icon.EnumMember,
    "family": Icon.Enum,
    "class": Icon.Class,
    "param": Icon.Constant,
    "property": Icon.Property,
    "field": Icon.Field,
    "layer": Icon.Field,
    "let": Icon.Variable,
    "measure": Icon.Variable,
    "event": Icon.Event,
    "neighbourhood": Icon.Struct,
    "pass": Icon.Module,
    "scene": Icon.Module,
}
_BUILT_IN = {
    "edge": glossary.EDGES,
    "grid": glossary.GRIDS,
    "order": glossary.ORDERS,
    "until": glossary.ENDS,
    "policy": glossary.POLICIES,
    "neighbourhood": glossary.AREAS,
    "function": glossary.FUNCTIONS,
}


def complete(document: Document, position: types.Position) -> list[types.CompletionItem]:
    line, column = document.place(position)
    before = _without_last_word(document.lines[line - 1][: column - 1])
    if before.endswith("#") or document.lines[line - 1][len(before) : column - 1][:1].isdigit():
        return []
    try:
        source = Source("", "\n".join([*document.lines[: line - 1], before]))
        tokens, comments = tokenise(source, tables(), Report())
    except TooManyErrors:
        return []
    Readings(tokens, tables())  # marks the unreserved words that open a line
    *tokens, end = tokens
    last = tokens[-1] if tokens and tokens[-1].line == line else None
    in_comment = comments and comments[-1].line + comments[-1].text.count("\n") == line
    if in_comment or (last and last.kind == "OPEN_QUOTE"):
        return []
    if last and last.starts_line and last.text == "use":
        return [types.CompletionItem(name, kind=Icon.Module) for name in bundled_libraries()]
    heading, current = _under_way(tokens)
    keywords, kinds = _expected(heading, current, end, new_line=last is None)
    return list(_items(document, keywords, kinds, line))


def _without_last_word(text: str) -> str:
    end = len(text)
    while end and (text[end - 1] == "_" or unicodedata.category(text[end - 1])[0] in "LMN"):
        end -= 1
    return text[:end]


def _under_way(tokens: list[Token]) -> tuple[list[Token], list[Token]]:
    """The headings of the passes, scene or test that are open, and the last statement or line."""
    headings: list[list[Token]] = []
    current: list[Token] = []
    depth = 0
    for token in tokens:
        if headings and token.kind in _LINES_OF[headings[-1][0].kind]:
            current, depth = [token], 0
        elif token.starts_line and token.kind in STATEMENTS and not (depth and token.kind == "let"):
            headings, current, depth = [], [token], 0
        elif token.kind == "{" and current and current[0].kind in _LINES_OF:
            headings, current = [*headings, [*current, token]], []
        elif token.kind == "}" and depth <= 1 - bool(headings):
            headings, current, depth = headings[:-1], [], 0
        else:
            current.append(token)
            depth += (token.kind == "{") - (token.kind == "}")
    return [token for heading in headings for token in heading], current


def _expected(
    heading: list[Token], line: list[Token], end: Token, new_line: bool
) -> tuple[set[str], set[str]]:
    """The keywords, and the kinds of name, that can come next."""
    tokens = heading + line
    statements = set(STATEMENTS) if new_line else set()
    if not tokens:
        return statements, set()
    count = len(tokens)
    tokens.append(end)
    readings, automaton = Readings(tokens, tables()), LalrAutomaton(tokens, tables())
    try:
        fits = all(automaton.feed(readings.settle(automaton, n).kind, n) for n in range(count))
    except Refused:
        fits = False
    if not fits:
        return set(glossary.KEYWORDS), _SETS | _NUMBERS
    if new_line and automaton.accepts(END):
        return statements, set()
    keywords = automaton.expected() & glossary.KEYWORDS.keys()
    if tokens[0].kind in ("init", "shade"):
        keywords.discard("total")
    takes_name = line and automaton.accepts("NAME")
    return keywords, _kinds(automaton, tokens[len(heading) : count]) if takes_name else set()


def _kinds(automaton: LalrAutomaton, line: list[Token]) -> set[str]:
    """The kinds of name that fit here, judged by what the grammar would accept after one."""
    keyword, previous = line[0].kind, line[-1].kind
    if keyword == "pass" and previous in ("order", "until"):
        return {previous}
    if previous in DECLARING or previous in _LINES_OF or previous == "rule":
        return set()  # a new name
    if previous == "emit":
        return {"event"}
    if [token.kind for token in line[-2:]] == ["total", "("]:
        return _NUMBERS | _SETS | {"event"}
    if automaton.accepts("NAME", "+"):
        if automaton.accepts("NAME", "|"):  # an argument, which may be anything
            return _NUMBERS | _SETS | ({"neighbourhood"} if previous == "," else set())
        may_be_state = previous == "=" and keyword in ("state", "property", "let")
        return _NUMBERS | ({"state", "family"} if may_be_state else set())
    if automaton.accepts("NAME", "|"):
        extra = {"fill": {"param", *_COMPUTED_STATES}, "is": _COMPUTED_STATES}
        return _SETS | (_QUANTITIES if keyword == "conserve" else extra.get(previous, set()))
    if keyword == "state" and any(token.kind == "{" for token in line):
        if automaton.accepts("NAME", "="):
            return {"property", "field"}
        return {"state", "family"} if previous == "like" else {"class"}
    if previous == "send" or (previous != "->" and automaton.accepts("NAME", "=")):
        return _QUANTITIES | ({"state", "family"} if previous == ":" else set())
    if keyword == "edges":
        is_wall = line[-1].text == "wall"
        return {"edge"} if previous != "NAME" else {"state", "family"} if is_wall else set()
    if keyword in _ONLY_KIND:
        return {_ONLY_KIND[keyword]}
    if previous == "(":
        return {"pass" if line[-2].kind == "moved" else "param"}
    if previous == ",":
        return {"neighbourhood"}
    if previous in ("after", "within"):
        return {"param"}
    numbers = {"param", *_QUANTITIES} if previous == "->" else set()
    return {"state", "family", *_COMPUTED_STATES, *numbers}


def _items(
    document: Document, keywords: set[str], kinds: set[str], line: int
) -> Iterator[types.CompletionItem]:
    for symbol in dict.fromkeys(document.symbols.values()):
        if symbol.kind in kinds and document.may_name(symbol, line):
            yield types.CompletionItem(symbol.name, kind=_ICONS[symbol.kind], detail=symbol.kind)
    for kind in sorted(kinds & _BUILT_IN.keys()):
        for word, meaning in _BUILT_IN[kind].items():
            yield _explained(word, Icon.Value, meaning)
    for word in sorted(keywords):
        yield _explained(word, Icon.Keyword, glossary.KEYWORDS[word])
    if "colour" in kinds:
        for name, digits in COLOUR_NAMES.items():
            # Editors paint a swatch when the documentation is a colour.
            yield types.CompletionItem(name, kind=Icon.Color, documentation=f"#{digits}")


def _explained(word: str, icon: Icon, meaning: str) -> types.CompletionItem:
    text = types.MarkupContent(types.MarkupKind.Markdown, meaning)
    return types.CompletionItem(word, kind=icon, documentation=text)
