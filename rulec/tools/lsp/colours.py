"""Swatches beside the colours of states, and highlighting for editors with no TextMate grammars."""

from collections.abc import Iterator
from heapq import merge

from lsprotocol import types

from rulec.front.syntax import tree
from rulec.front.syntax.colours import COLOUR_NAMES, colour_value
from rulec.front.syntax.tokens import Token
from rulec.tools.lsp import glossary
from rulec.tools.lsp.document import Document

_TOKEN_STYLES = {
    "COMMENT": "comment",
    "STRING": "string",
    "GLYPHS": "string",
    "INTEGER": "number",
    "DECIMAL": "number",
    "HEX_COLOUR": "number",
    "->": "keyword",
}
_SYMBOL_STYLES = {
    "state": "enumMember",
    "family": "enumMember",
    "class": "type",
    "neighbourhood": "type",
    "param": "parameter",
    "property": "property",
    "field": "property",
    "layer": "property",
    "let": "variable",
    "measure": "variable",
    "event": "variable",
    "rule": "function",
    "pass": "function",
    "scene": "function",
}
STYLES = sorted({*_TOKEN_STYLES.values(), *_SYMBOL_STYLES.values()})


def swatches(document: Document) -> list[types.ColorInformation]:
    found = []
    for word in _colour_words(document.file):
        if (value := colour_value(word.text)) is not None:
            red, green, blue, clear = (channel / 255 for channel in value.to_bytes(4, "little"))
            colour = types.Color(red, green, blue, 1 - clear)
            found.append(types.ColorInformation(document.range(word.span), colour))
    return found


def _colour_words(file: tree.File) -> Iterator[tree.Word | Token]:
    for node in file.statements:
        if isinstance(node, tree.State | tree.Shade):
            yield from node.colours
        elif isinstance(node, tree.Broken):
            yield from (token for token in node.tokens if token.kind == "HEX_COLOUR")


def spellings(colour: types.Color) -> list[types.ColorPresentation]:
    """The ways to write a colour that was picked."""
    channels = (colour.red, colour.green, colour.blue, colour.alpha)
    digits = bytes(round(255 * min(1, max(0, channel))) for channel in channels).hex()
    digits = digits.removesuffix("ff")
    names = [name for name, value in COLOUR_NAMES.items() if value == digits]
    return [types.ColorPresentation(label) for label in (f"#{digits}", *names)]


def highlights(document: Document) -> types.SemanticTokens:
    """Five numbers a token, each placed relative to the one before."""
    data: list[int] = []
    previous = types.Position(0, 0)
    file = document.file
    for token in merge(file.tokens, file.comments, key=lambda token: (token.line, token.column)):
        style = "keyword" if token.kind in glossary.KEYWORDS else _TOKEN_STYLES.get(token.kind)
        if symbol := document.symbols.get(token.span):
            style = _SYMBOL_STYLES[symbol.kind]
        if style:
            where = document.range(token.span)
            start, down = where.start, where.start.line - previous.line
            across = start.character - (0 if down else previous.character)
            data += (down, across, where.end.character - start.character, STYLES.index(style), 0)
            previous = start
    return types.SemanticTokens(data)
