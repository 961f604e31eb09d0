"""The frame stream: `W H`, then for each frame a `#` line and H lines of W colours."""

import re
from collections.abc import Iterable, Iterator
from itertools import islice
from typing import IO, Any, NoReturn

import numpy as np
import webencodings
from numpy.typing import NDArray

from rulec import ir
from rulec.base.errors import RulecError
from rulec.base.memory import require_memory
from rulec.base.tuning import TUNING, Effort, Tuning
from rulec.formats.text import excerpt
from rulec.kernels import frames

_SPACES = b" \t\n\r\v\f"
_LARGEST = 2**32 - 1
_LONGEST_WORD = 64
_WORD = re.compile(rb"\S+")
_PYTHON_COST = 4  # Python spells a number about this many times slower than NumPy handles a cell
_MARK = -2  # stands for `#` among the numbers


class StreamWriter:
    def __init__(self, file: IO[bytes], size: tuple[int, int], tuning: Tuning = TUNING) -> None:
        self._file, self._effort = file, Effort(tuning)
        self._memo = np.full(2 << frames.SLOT_BITS, -1, np.int64)
        self._text = np.empty(0, np.uint8)
        file.write(b"%d %d\n" % size)

    def begin_frame(self) -> None:
        self._file.write(b"#\n")

    def write_rows(self, rows: NDArray[Any], palette: NDArray[np.uint32] | None = None) -> None:
        """The rows hold colours or, with a `palette`, states."""
        height, width = rows.shape
        if not self._effort.repays(_PYTHON_COST * rows.size):
            colours = rows if palette is None else palette.take(rows)
            self._file.write((b"%d " * width + b"\n") * height % tuple(colours.ravel().tolist()))
            return
        from rulec.backends.numba.cache import load_module

        if len(self._text) < (room := height * (9 * width + 1)):
            self._text = np.empty(room, np.uint8)
        call = load_module(frames.__name__).call
        arguments = np.ascontiguousarray(rows), width, height, self._memo, self._text
        if palette is None:
            length = call("spell_rows", *arguments)
        else:
            length = call("spell_states", *arguments, palette, len(palette))
        self._file.write(self._text[:length].data)


def read_frames(chunks: Iterable[bytes], name: str) -> Iterator[NDArray[np.uint32]]:
    """Each frame's colours, indexed [y, x], as soon as the chunks so far complete it.

    Like the C viewer, this goes by white space alone: `#` lines and line ends are optional.
    """
    reader = _Reader(name)
    text, _ = webencodings.iter_decode(chunks, "utf-8")  # PowerShell's `>` writes UTF-16
    for piece in _whole_words(map(str.encode, text)):
        yield from reader.read(piece)
    reader.finish()


def _whole_words(chunks: Iterable[bytes]) -> Iterator[bytes]:
    """The same text, cut only at white space, or inside a word that is too long to be right."""
    rest = b""
    for chunk in chunks:
        text = rest + chunk
        cut = max(map(text.rfind, _SPACES)) + 1
        cut = cut if len(text) - cut <= _LONGEST_WORD else len(text)
        yield text[:cut]
        rest = text[cut:]
    yield rest


class _Reader:
    def __init__(self, name: str) -> None:
        self._name = name
        self._header: list[int] = []
        self._frame = np.empty(0, np.uint32)
        self._filled, self._number, self._begun = 0, 1, False
        self._piece, self._line, self._column = b"", 1, 1  # and where that piece starts

    def read(self, piece: bytes) -> Iterator[NDArray[np.uint32]]:
        self._line, self._column = self._place(len(self._piece))
        self._piece = piece
        numbers, sound = _numbers(piece)
        taken = 0
        while len(self._header) < 2 and taken < len(numbers):
            self._read_side(int(numbers[taken]), taken)
            taken += 1
        for mark in [*np.flatnonzero(numbers == _MARK).tolist(), len(numbers)]:
            yield from self._fill(numbers[taken:mark])
            if mark < len(numbers):
                if self._filled:
                    self._fail(mark, f"a new frame starts here, but {self._shortfall()}")
                self._begun = True
            taken = mark + 1
        if not sound:
            self._refuse(len(numbers))

    def finish(self) -> None:
        place = "{}:{}:{}".format(self._name, *self._place(len(self._piece)))
        if len(self._header) < 2:
            raise RulecError(f"{place}: there is no frame stream here; one starts with `W H`")
        if self._filled or self._begun:
            raise RulecError(f"{place}: the stream is cut short: {self._shortfall()}")

    def _read_side(self, side: int, word: int) -> None:
        if side < 1:
            self._refuse(word)
        self._header.append(side)
        if len(self._header) == 2:
            width, height = self._header
            if width * height > ir.MAX_CELLS:
                self._fail(word, f"a frame of {width}x{height} is past the limit of 2^32 cells")
            require_memory(16 * width * height, f"{self._name}: a frame of {width}x{height}")
            self._frame = np.empty(width * height, np.uint32)

    def _fill(self, colours: NDArray[np.int64]) -> Iterator[NDArray[np.uint32]]:
        while colours.size:
            count = min(colours.size, self._frame.size - self._filled)
            self._frame[self._filled : self._filled + count] = colours[:count] & 0xFFFFFF
            self._filled, colours = self._filled + count, colours[count:]
            if self._filled == self._frame.size:
                yield self._frame.reshape(self._header[::-1])
                self._frame = np.empty_like(self._frame)
                self._filled, self._number, self._begun = 0, self._number + 1, False

    def _shortfall(self) -> str:
        return f"frame {self._number} has only {self._filled} of its {self._frame.size} colours"

    def _refuse(self, word: int) -> NoReturn:
        wanted = f"a colour from 0 to {_LARGEST}"
        if len(self._header) < 2:
            wanted = "the `W H` that starts a frame stream, two numbers of at least 1"
        self._fail(word, f"expected {wanted}, not {excerpt(self._word(word)[0])}")

    def _fail(self, word: int, cause: str) -> NoReturn:
        line, column = self._place(self._word(word).start())
        raise RulecError(f"{self._name}:{line}:{column}: {cause}")

    def _word(self, index: int) -> re.Match[bytes]:
        return next(islice(_WORD.finditer(self._piece), index, None))

    def _place(self, offset: int) -> tuple[int, int]:
        last = self._piece.rfind(b"\n", 0, offset)
        line = self._line + self._piece.count(b"\n", 0, offset)
        return line, offset - last if last >= 0 else self._column + offset


def _numbers(piece: bytes) -> tuple[NDArray[np.int64], bool]:
    """One for each word up to the first bad one, and whether there is no such word."""
    if piece.strip() and not piece.translate(None, b"0123456789#" + _SPACES):
        parts = piece.split(b"#")
        padded = [b" " + parts[0], *parts[1:-1], parts[-1] + b" "] if len(parts) > 1 else []
        if all(p[-1:].isspace() for p in padded[:-1]) and all(p[:1].isspace() for p in padded[1:]):
            numbers = np.fromstring((b"%d" % _MARK).join(parts), np.int64, sep=" ")
            if numbers.max() <= _LARGEST:
                return numbers, True
    found = []
    for word in piece.split():
        if word in (b"#", b"-1"):  # C prints 4294967295 as -1 with %d
            found.append(_MARK if word == b"#" else -1)
        elif word.isdigit() and len(word) <= _LONGEST_WORD and int(word) <= _LARGEST:
            found.append(int(word))
        else:
            return np.array(found, np.int64), False
    return np.array(found, np.int64), True
