"""What the word under the cursor stands for, and what hovering says of it."""

import re
from unicodedata import normalize

from lsprotocol import types

from rulec import ir
from rulec.base.span import Span
from rulec.front.check.names.scope import Symbol
from rulec.front.diagnostics.report import counted
from rulec.front.syntax import tree
from rulec.front.syntax.tokens import Token
from rulec.tools.lsp import glossary
from rulec.tools.lsp.document import Document

_LINES_SHOWN = 20
_STATES_SHOWN = 24


def symbol_at(document: Document, position: types.Position) -> Symbol | None:
    found = _symbol_at(document, *document.place(position))
    return found[0] if found else None


def definition(document: Document, position: types.Position) -> Span | None:
    """The declaration of a name, or the start of the file that a `use` names."""
    token, files = document.token_at(*document.place(position)), document.analysis.files
    if token and files and (used := files.named.get(token.span)):
        return used.start
    symbol = symbol_at(document, position)
    return symbol.span if symbol else None


def hover(document: Document, position: types.Position) -> types.Hover | None:
    place = document.place(position)
    if found := _symbol_at(document, *place):
        text, span = _describe(document, found[0]), found[1]
    elif (token := document.token_at(*place)) and (text := _meaning(document, token)):
        span = token.span
    else:
        return None
    return types.Hover(types.MarkupContent(types.MarkupKind.Markdown, text), document.range(span))


def _symbol_at(document: Document, line: int, column: int) -> tuple[Symbol, Span] | None:
    token = document.token_at(line, column)
    if token is None:
        return None
    if token.kind == "STRING":
        return _owner_of_glyph(document, token, column)
    symbol = document.symbols.get(token.span)
    unresolved = symbol is None and token.kind.endswith("NAME")
    if unresolved and isinstance(_line_of(document, token), tree.Broken):  # the checker skips it
        name = normalize("NFC", token.text)
        namesakes = [symbol for symbol in document.analysis.symbols if symbol.name == name]
        symbol = min(namesakes, key=lambda s: s.kind in ("rule", "pass", "scene"), default=None)
    return (symbol, token.span) if symbol else None


def _line_of(document: Document, token: Token) -> object:
    """The statement that holds the token, or the line of it if it is a block."""
    found = None
    nodes = document.file.statements
    place = (token.line, token.column)
    while holders := [n for n in nodes if _holds(n.span, place)]:
        found = holders[0]
        nodes = getattr(found, "lines", ())
    return found


def _holds(span: Span, place: tuple[int, int]) -> bool:
    return (span.line, span.column) <= place < (span.end_line, span.end_column)


def _owner_of_glyph(document: Document, row: Token, column: int) -> tuple[Symbol, Span] | None:
    if isinstance(_line_of(document, row), tree.Test):  # its title
        return None
    glyph = row.text[1:-1][column - row.column - 1 :][:1] if column > row.column else ""
    files = document.analysis.files
    for node in files.statements if files else ():
        if glyph and isinstance(node, tree.State) and node.glyphs and glyph in node.glyphs.text:
            symbol = document.symbols.get(node.name.span)
            span = Span(row.source, row.line, column, row.line, column + 1)
            return (symbol, span) if symbol else None
    return None


def _meaning(document: Document, token: Token) -> str:
    if token.kind != "NAME":
        return glossary.KEYWORDS.get(token.kind, "")
    match _line_of(document, token):
        case tree.Edges():
            return glossary.EDGES.get(token.text, "")
        case tree.Pass() if token.kind == "NAME":
            return (glossary.ORDERS | glossary.ENDS).get(token.text, "")
        case tree.Grid():
            return glossary.GRIDS.get(token.text, "")
        case tree.Conflicts():
            return glossary.POLICIES.get(token.text, "")
    return (glossary.AREAS | glossary.FUNCTIONS | glossary.KEYWORDS).get(token.text, "")


def _describe(document: Document, symbol: Symbol) -> str:
    """The declaration with the comment above it, and what it comes to."""
    first, last = symbol.statement.line - 1, symbol.statement.end_line
    top, text = first, symbol.statement.source.lines
    while top > max(0, first - _LINES_SHOWN) and text[top - 1].lstrip().startswith("//"):
        top -= 1
    lines = text[top : min(last, first + _LINES_SHOWN)]
    indent = min(len(line) - len(line.lstrip()) for line in lines if line.strip())
    code = "\n".join([line[indent:] for line in lines] + ["..."] * (last > first + _LINES_SHOWN))
    # A fence longer than any in the author's text keeps that text from being read as Markdown.
    fence = "`" * max(3, *(len(run) + 1 for run in re.findall("`*", code)))
    return f"{fence}rulec\n{code}\n{fence}\n\n{_summary(document, symbol)}".rstrip()


def _summary(document: Document, symbol: Symbol) -> str:
    match symbol.kind, symbol.value:
        case "state", 1:
            return "State 0, the empty state."
        case "state", int(states):
            return f"State {states.bit_length() - 1}."
        case "family", ir.Family(_, first, low, high):
            return f"States {first} to {first + high - low}, with the levels {low} to {high}."
        case "class", int(states):
            known = _state_names(document)
            names = [f"`{known.get(state, '?')}`" for state in ir.members(states)]
            shown = names[:_STATES_SHOWN] + ["..."] * (len(names) > _STATES_SHOWN)
            return f"{counted(len(names), 'state')}: {', '.join(shown) or 'none'}."
        case "neighbourhood", tuple(area):
            return f"{counted(len(area), 'cell')}."
    return ""


def _state_names(document: Document) -> dict[int, str]:
    """The names come from the symbols, because a file with a mistake in it has no program."""
    names = {}
    for symbol in document.analysis.symbols:
        match symbol.kind, symbol.value:
            case "state", int(states):
                names[states.bit_length() - 1] = symbol.name
            case "family", ir.Family(name, first, low, high):
                names |= {first + n - low: f"{name}[{n}]" for n in range(low, high + 1)}
    return names
