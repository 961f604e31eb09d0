"""Cutting text into the grammar's terminals.

Habits from other languages and from word processors (`#` comments, curly quotes) are reported
here and then read as they were meant, so that they cause no further errors.
"""

import re
import unicodedata
from decimal import Decimal
from typing import NamedTuple

from rulec.base.span import Source, Span
from rulec.front.diagnostics.report import Report, TooManyErrors
from rulec.front.syntax import limits
from rulec.front.syntax.tables import END, Tables

_DECLARING = frozenset({"state", "param", "class", "neighbourhood", "neighborhood"})
_NAMING = _DECLARING | {"rule", "pass", "init"}
SETTINGS = frozenset({"size", "edges", "conflicts"})
# This list never grows. Any other word of the grammar is a keyword only where it is not a name.
RESERVED = (_NAMING | SETTINGS).union(
    "abs after and at chance conserve count draw fill flip given height if in is level max min "  # noqa: SIM905
    "mirror move moved not or repeat rotate set stay steady swap t test total width x y".split()
)
DECLARING = _DECLARING | {"let", "property", "field", "layer", "measure"}
NAMING = DECLARING | _NAMING
STATEMENTS = NAMING | SETTINGS | {"use", "grid", "conserve", "forbid", "shade", "test"}
LINE_WORDS = STATEMENTS | {"send", "fill", "draw", "given", "after", "within", "if", "->"}

_LONGEST_RESCAN = 200  # of a word with stray characters in it; a longer one is a single token
_MISTYPED = {
    "CURLY_GLYPHS": "[‘’`´][^\\s'‘’`´]*['‘’`´]|'[^\\s'‘’]+[‘’](?![^\\s']*')",
    "CURLY_STRING": '[“”„][^\\n"“”„]*["“”]|"[^\\n"“”]*[“”](?![^\\n"]*")',
    "BLOCK_COMMENT": r"/\*(?s:.*?)(?:\*/|\Z)",
    "FOREIGN_COMMENT": r"\#(?!\w)[^\n]*",
    "DIGIT_WORD": r"[0-9]+(?!x[0-9]+\b|x\b|[eE][-+]?[0-9]+\b)[^\W\d]\w*",
}
# A block of such comments is one mistake, and one token.
_COMMENTS_BELOW = {
    "BLOCK_COMMENT": re.compile(rf"(?:[^\S\n]*+\n?[^\S\n]*+{_MISTYPED['BLOCK_COMMENT']})*+"),
    "FOREIGN_COMMENT": re.compile(r"(?:\n[^\S\n]*+\#(?![0-9a-fA-F]{3,}\b|\w*\d)[^\n]*)*+"),
}


class Token(NamedTuple):
    kind: str  # a keyword's or a mark's own text, or else a terminal such as NAME
    text: str  # as written
    line: int
    column: int
    starts_line: bool
    source: Source

    @property
    def span(self) -> Span:
        return Span(self.source, self.line, self.column, self.line, self.column + len(self.text))


def _scanner(tables: Tables) -> re.Pattern[str]:
    marks = sorted((mark for mark in tables.literals if not mark.isalpha()), key=len, reverse=True)
    patterns = _MISTYPED | tables.patterns | {"MARK": "|".join(map(re.escape, marks))}
    del patterns["SPACE"]
    patterns |= {"NEWLINE": r"\n(?:\s*\n)?", "OPEN_QUOTE": "[\"'][^\\n]*", "STRAY": r"\S"}
    choices = "|".join(f"(?P<{kind}>{pattern})" for kind, pattern in patterns.items())
    return re.compile(rf"[^\S\n]*+(?:{choices})")


def tokenise(source: Source, tables: Tables, report: Report) -> tuple[list[Token], list[Token]]:
    """The tokens, ending with one of kind END, and the comments."""
    text, scan = source.text, _scanner(tables).match
    tokens: list[Token] = []
    comments: list[Token] = []
    part = 0  # the token that starts the statement, condition or change that is being read
    position, line, line_start, leader = 0, 1, 0, ""
    while found := scan(text, position):
        kind = found.lastgroup or ""
        start, position = found.span(kind)
        if kind == "NEWLINE":
            line, line_start, leader = line + text.count("\n", start, position), position, ""
            continue
        word = text[start:position]
        if kind == "MARK":
            kind = word
        elif kind in ("NAME", "INDEXED_NAME"):
            if word in RESERVED:
                kind = _reserved_kind(word, kind, tokens, bool(leader), text, position)
            elif not word.isascii():
                kind, word = _sifted(kind, word)
                if position - start - len(word) > _LONGEST_RESCAN:
                    kind, word = "STRAY", text[start + len(word) : position]
                    start = position - len(word)
        elif kind == "DIGIT_WORD" and word.lstrip("0123456789") in RESERVED:
            kind, word = "INTEGER", word.rstrip("abcdefghijklmnopqrstuvwxyz")
        elif kind == "HEX_COLOUR" and _is_prose(word, leader, tokens):
            kind, word = "FOREIGN_COMMENT", _rest_of_line(text, start)
        elif kind == "FOREIGN_COMMENT" and leader == "state" and _awaits_colour(tokens):
            kind, word = "STRAY", "#"
        if kind in _COMMENTS_BELOW and (
            more := _COMMENTS_BELOW[kind].match(text, start + len(word))
        ):
            word += more[0]
        position = start + len(word)
        token = Token(kind, word, line, start - line_start + 1, not leader, source)
        if kind in _MISTYPED:
            token = _repaired(token, report)
        if token.kind != "COMMENT":
            part = len(tokens) if word in LINE_WORDS else part
            tokens.append(token)
            leader = leader or kind
            if len(tokens) - part > limits.TOKENS:
                cause = f"this is longer than the limit of {limits.TOKENS:,} words and marks"
                report.error("limit", tokens[part].span, cause)
                raise TooManyErrors
            continue
        comments.append(token)
        if "\n" in word:
            line, line_start, leader = line + word.count("\n"), start + word.rfind("\n") + 1, ""
    tokens.append(Token(END, "", line, len(text) - line_start + 1, True, source))
    return tokens, comments


def limit_passed(number: Token, is_whole: bool) -> str | None:
    """The limit that a number passes, in words. Python itself refuses thousands of digits."""
    digits, _, exponent = number.text.lower().partition("e")
    if len(exponent.lstrip("+-0")) > 4:
        exponent = "-9999" if "-" in exponent else "9999"
    if len(digits.partition(".")[2]) - Decimal(exponent or 0) > limits.DECIMAL_PLACES:
        return f"a number has at most {limits.DECIMAL_PLACES} decimal places"
    return limits.size_passed(Decimal(f"{digits}e{exponent or 0}"), is_whole)


def _reserved_kind(
    word: str, kind: str, before: list[Token], mid_line: bool, text: str, end: int
) -> str:
    """A reserved word is a name where only a name can stand. The checker says if it may be one."""
    previous = before[-1].kind if before else ""
    if previous in _NAMING and mid_line:
        return kind
    if previous in ("rule", "pass") and (
        word not in STATEMENTS
        or re.match(r"\s*(\{|mirror|flip|rotate|repeat)", text[end : end + 99])
    ):
        return kind
    if previous == "(" and len(before) > 1 and before[-2].kind == "moved":
        return kind
    return word


def _sifted(kind: str, word: str) -> tuple[str, str]:
    """A name ends at the first character that is not a letter, an accent, a digit or `_`."""
    for place, character in enumerate(word):
        category = unicodedata.category(character)
        if category[0] not in "LM" and category != "Nd" and character != "_":
            name = word[:place]
            if not name:
                return "STRAY", character
            return (name if name in RESERVED else "NAME"), name
    return kind, word


def _rest_of_line(text: str, start: int) -> str:
    end = text.find("\n", start)
    return text[start : end if end >= 0 else len(text)]


def _is_prose(word: str, leader: str, before: list[Token]) -> bool:
    """Whether `#word` starts a comment, and is not an attempt at a colour."""
    if re.fullmatch("#[0-9a-fA-F]{3,}", word) or any(c.isdigit() for c in word):
        return False
    return not leader or (leader != "state" and before[-1].kind != "HEX_COLOUR")


def _awaits_colour(before: list[Token]) -> bool:
    """Whether a colour is due. A lone `#` is then probably a glyph or a colour, not a comment."""
    return before[-1].kind in ("GLYPHS", "steady", "]") or before[-2:][0].kind == "state"


def _repaired(token: Token, report: Report) -> Token:
    if token.kind == "DIGIT_WORD":
        return token
    if token.kind.endswith("COMMENT"):
        opener = "/*" if token.kind == "BLOCK_COMMENT" else "#"
        cause = f"`{opener}` does not start a comment"
        report.error("bad-comment", token._replace(text=opener).span, cause, "write `//`")
        return token._replace(kind="COMMENT")
    kind, quote = ("GLYPHS", "'") if token.kind == "CURLY_GLYPHS" else ("STRING", '"')
    straight = quote + token.text[1:-1] + quote
    shape = "slanted" if token.text[0] in "`´" else "curly"
    fix = f"use straight ones: {straight if len(straight) < 40 else quote}"
    report.error("bad-quotes", token.span, f"these quotes are {shape}", fix)
    return token._replace(kind=kind, text=straight)
