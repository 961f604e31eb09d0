"""One version of an open file, and the way between the editor's positions and rulec's."""

import os
import re
from bisect import bisect_right
from collections.abc import Callable, Iterable, Iterator
from functools import cached_property
from unicodedata import normalize

from lsprotocol import types

from rulec.base.files import read_used
from rulec.base.span import Source, Span
from rulec.front.check.names.scope import Symbol
from rulec.front.diagnostics.record import Diagnostic
from rulec.front.parts import among_users
from rulec.front.pipeline import Analysis, analyse
from rulec.front.syntax import tree
from rulec.front.syntax.loading import Reader
from rulec.front.syntax.tokens import Token

# For each way in which an editor may count columns: a codec, and the bytes in one column.
_UNITS = {"utf-8": ("utf-8", 1), "utf-16": ("utf-16-le", 2), "utf-32": ("utf-32-le", 4)}


class Document:
    """It converts positions itself, since pygls also ends a line at a form feed or U+2028."""

    def __init__(
        self,
        source: str,
        encoding: str = "utf-16",
        path: str = "<string>",
        read: Reader = read_used,
        others: Callable[[], Iterable[str]] = tuple,
    ) -> None:
        """`others` lists files that may use this one, besides those near it."""
        self.source, self.path, self._read, self._others = source, path, read, others
        self.may_be_used = False  # whether what is known of it rests on which files use it
        self.may_use_files = re.search(r"\buse\b", source) is not None
        text = source.lstrip("\ufeff")
        self.lines = re.split(r"\r\n?|\n", text)
        self._mark = source[: len(source) - len(text)]  # rulec's columns start after it
        self._codec, self._unit = _UNITS[encoding]

    def with_line(self, number: int, text: str) -> "Document":
        """The same file with one line changed, to see what checking it would then find."""
        source = "\n".join([*self.lines[: number - 1], text, *self.lines[number:]])
        return Document(source, path=self.path, read=self._read, others=self._others)

    @cached_property
    def analysis(self) -> Analysis:
        alone = analyse(self.source, self.path, self._read)
        self.may_be_used = bool(alone.diagnostics) and os.path.isabs(self.path)
        return among_users(alone, self._others(), self._read) if self.may_be_used else alone

    @cached_property
    def sources(self) -> dict[str, Source]:
        """Its own source and those of the files that it is checked with, by path."""
        return {file.source.path: file.source for file in self._files}

    @property
    def _files(self) -> list[tree.File]:
        return self.analysis.files.parsed if self.analysis.files else []

    @property
    def file(self) -> tree.File:
        own = (file for file in self._files if file.source.path == self.path)
        return next(own, None) or tree.File(Source(""), (), [], [])

    @cached_property
    def symbols(self) -> dict[Span, Symbol]:
        """The symbol at each place where one is declared or used."""
        arguments = (each for file in self._files for each in _arguments(file))
        found = [*self.analysis.symbols, *arguments]
        return {span: symbol for symbol in found for span in (symbol.span, *symbol.uses)}

    def may_name(self, symbol: Symbol, line: int) -> bool:
        """An argument belongs to its `let`, and a rule's `let` to that rule."""
        if symbol.kind != "let" or symbol.span in self._top_lets:
            return True
        around = (node.span for node in self.file.statements)
        return symbol.span.source == self.file.source and any(
            span.line <= symbol.span.line <= line <= span.end_line for span in around
        )

    @cached_property
    def _top_lets(self) -> set[Span]:
        nodes = (node for file in self._files for node in file.statements)
        return {node.name.span for node in nodes if isinstance(node, tree.Let)}

    def position(self, line: int, column: int) -> types.Position:
        text = "".join(self.lines[line - 1 : line])
        before = (self._mark if line == 1 else "") + text[: column - 1]
        return types.Position(line - 1, len(self._encoded(before)) // self._unit)

    def range(self, span: Span | Diagnostic) -> types.Range:
        start = self.position(span.line, span.column)
        return types.Range(start, self.position(span.end_line, span.end_column))

    def place(self, position: types.Position) -> tuple[int, int]:
        """The line and the column. A position past the end of either stands for that end."""
        if position.line >= len(self.lines):
            return len(self.lines), len(self.lines[-1]) + 1
        mark = "" if position.line else self._mark
        data = self._encoded(mark + self.lines[position.line])
        before = data[: position.character * self._unit].decode(self._codec, errors="ignore")
        return position.line + 1, max(0, len(before) - len(mark)) + 1

    def token_at(self, line: int, column: int) -> Token | None:
        """The token under the cursor, or else the word that ends there."""
        tokens = self.file.tokens
        after = bisect_right(tokens, (line, column), key=_start)
        touching = [
            token
            for token in tokens[max(0, after - 2) : after]
            if token.line == line and token.text and column <= token.span.end_column
        ]
        words = [token for token in touching if token.text[0].isalpha() or token.text[0] == "_"]
        return (words or touching)[-1] if touching else None

    def _encoded(self, text: str) -> bytes:
        return text.encode(self._codec, errors="surrogatepass")


def _arguments(file: tree.File) -> Iterator[Symbol]:
    """The arguments of `let`s. Each hides other names, so every word that spells it is a use."""
    for node in file.statements:
        if isinstance(node, tree.Let) and node.parameters:
            value = node.value.span
            start = bisect_right(file.tokens, (value.line, value.column - 1), key=_start)
            end = bisect_right(file.tokens, (value.end_line, value.end_column - 1), key=_start)
            for name in node.parameters:
                words = file.tokens[start:end]
                uses = [word.span for word in words if normalize("NFC", word.text) == name.text]
                yield Symbol(name.text, "let", name.span, node.span, uses=uses)


def _start(token: Token) -> tuple[int, int]:
    return token.line, token.column
