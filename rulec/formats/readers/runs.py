"""The body of an RLE or MCell file, decoded a piece at a time with NumPy."""

import re
from dataclasses import dataclass
from itertools import pairwise
from typing import NoReturn

import numpy as np

from rulec.base.errors import RulecError
from rulec.formats.readers.canvas import Canvas, Integers, Runs, TooLarge
from rulec.formats.text import decoded
from rulec.world.grid import Cells

_SPACE = b" \t\n\f\v"
_PIECE = 1 << 17
_MOST_DIGITS = 18
_LONG_COUNT = f"a run count has more than {_MOST_DIGITS} digits"
_FARTHEST = 1 << 61
_LETTERS = b"ABCDEFGHIJKLMNOPQRSTUVWX"
_PREFIXES = b"pqrstuvwxy"
_TOKEN_END = re.compile(rb"[bo.$A-X]")
_FEW_TOKENS = re.compile(rb"(?:\s*+(?:[0-9]\s*+){0,19}+(?:[p-y]\s*+[A-X]|\S)?+){1,9999}+")
_STRAY = re.compile(rb"[^0-9bo.$A-Xp-y \t\n\f\v]")
_STATES = bytes(
    _LETTERS.find(code) + 1 if code in _LETTERS else code in b"o" + _PREFIXES for code in range(256)
)


@dataclass
class Decoder:
    """Reads `text`, which starts on line `line` of the file `name`, onto the canvas."""

    text: bytes
    name: str
    line: int
    canvas: Canvas
    x: int = 0
    y: int = 0
    _start: int = 0  # where the current piece starts
    _stop: int = 0

    def decode(self) -> None:
        while self._start < len(self.text):
            self._stop = self._piece_end()
            piece = self.text[self._start : self._stop].translate(None, _SPACE)
            if piece.translate(None, b"0123456789bo.$" + _LETTERS + _PREFIXES):
                self._refuse_stray()
            if piece:
                self._decode_piece(np.frombuffer(piece, np.uint8))
            self._start = self._stop

    def _piece_end(self) -> int:
        """Where the piece ends: after a row if one ends soon, and otherwise after a token."""
        least = self._start + _PIECE
        if least >= len(self.text):
            return len(self.text)
        if (row_end := self.text.find(b"$", least, least + _PIECE)) >= 0:
            return row_end + 1
        if token := _TOKEN_END.search(self.text, least, least + _PIECE):
            return token.end()
        # Only white space, digits or lone prefixes go on for so long. Take a few tokens of it.
        padded = _FEW_TOKENS.match(self.text, self._start)
        assert padded
        return padded.end()

    def _decode_piece(self, codes: Cells) -> None:
        states = np.frombuffer(codes.tobytes().translate(_STATES), np.uint8).copy()
        is_digit = codes - np.uint8(ord("0")) < 10
        is_token = ~is_digit
        prefixes = np.flatnonzero(codes[:-1] >= ord("p"))
        prefixes = prefixes[codes[prefixes + 1] - np.uint8(ord("A")) < 24]
        wide = (codes[prefixes].astype(np.int64) - ord("o")) * 24 + states[prefixes + 1]
        if (wide > 255).any():
            self._fail(int(prefixes[np.argmax(wide > 255)]), "the last state is `yO`, number 255")
        states[prefixes] = wide
        is_token[prefixes + 1] = False

        tokens = np.flatnonzero(is_token)
        counts = self._counts(codes, is_digit, tokens)
        if is_digit[-1] and self._stop < len(self.text) and is_digit[-_MOST_DIGITS:].all():
            self._fail(len(codes) - 1, _LONG_COUNT)
        if is_digit[-1]:
            self._fail(len(codes) - 1, "the cells end with a count and no state; is it cut short?")
        try:
            self._place(counts, states[tokens], np.flatnonzero(codes[tokens] == ord("$")))
        except TooLarge:
            longest = int(np.argmax(np.where(states[tokens] > 0, counts, 0)))
            cause = "the pattern is too large to hold in memory"
            if counts[longest] > 9999:
                cause = f"a run of {counts[longest]:,} cells makes it too large to hold in memory"
            self._fail(int(tokens[longest]), cause)

    def _counts(self, codes: Cells, is_digit: np.ndarray, tokens: Integers) -> Integers:
        """The number before each token, read from its last digit backwards."""
        counts = np.zeros(len(tokens), np.int64)
        # Shifted by one, so that `[token]` is about the byte before the token.
        digit_before = np.concatenate(([False], is_digit))
        counted = np.flatnonzero(digit_before[tokens])
        at, scale = tokens[counted] - 1, 1
        while len(counted):
            if scale == 10**_MOST_DIGITS:
                self._fail(int(at[0]), _LONG_COUNT)
            counts[counted] += (codes[at].astype(np.int64) - ord("0")) * scale
            more = np.flatnonzero(digit_before[at])
            counted, at, scale = counted[more], at[more] - 1, scale * 10
        if max(self.x, self.y) + counts.sum(dtype=np.float64) > _FARTHEST:
            self._fail(int(tokens[np.argmax(counts)]), "the run counts reach past 2^61 cells")
        return np.maximum(counts, 1, out=counts)

    def _place(self, counts: Integers, states: Cells, breaks: Integers) -> None:
        row_y = self.y + np.concatenate(([0], np.cumsum(counts[breaks])))
        ends = np.cumsum(counts)
        row_start = np.concatenate(([-self.x], ends[breaks]))
        live = np.flatnonzero(states)
        cuts = np.concatenate(([0], np.searchsorted(live, breaks), [len(live)]))
        lengths, in_row = counts[live], np.diff(cuts)
        x = ends[live] - lengths - np.repeat(row_start, in_row)
        runs = Runs(x, np.repeat(row_y, in_row), lengths, states[live])
        # A row that two pieces share stands apart, or their blocks would overlap.
        parts = {0, len(live)}
        if self.x:
            parts.add(int(cuts[1]))
        if self._stop < len(self.text):
            parts.add(int(cuts[-2]))
        for start, stop in pairwise(sorted(parts)):
            self.canvas.add(runs.part(start, stop))
        self.x, self.y = int(ends[-1] - row_start[-1]), int(row_y[-1])

    def _refuse_stray(self) -> NoReturn:
        stray = _STRAY.search(self.text, self._start)
        assert stray
        at = stray.start()
        shown = self.text[at : at + 4].decode(errors="ignore")[:1] if self.text[at] > 0xC1 else ""
        shown = shown or decoded(stray[0])
        self._fail_at(at, f"`{shown}` has no meaning among the cells")

    def _fail(self, index: int, cause: str) -> NoReturn:
        """`index` counts the bytes of the piece that are not white space."""
        raw = np.frombuffer(self.text[self._start : self._stop], np.uint8)
        self._fail_at(self._start + int(np.flatnonzero(raw > ord(" "))[index]), cause)

    def _fail_at(self, offset: int, cause: str) -> NoReturn:
        line = self.line + self.text.count(b"\n", 0, offset)
        raise RulecError(f"{self.name}:{line}: {cause}")
