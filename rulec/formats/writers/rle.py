"""The body of an RLE file, encoded a band of rows at a time with NumPy."""

import re
from collections.abc import Iterator, Sequence

import numpy as np

from rulec.formats.readers.canvas import Integers, Runs
from rulec.world.grid import Block

_BAND_CELLS = 1 << 19
_ROW_END = 256  # a symbol beside the states
_LINE = re.compile(rb".{0,69}[bo.A-X$!]")  # as much as fits in 70 columns and ends with a token
_POWERS = 10 ** np.arange(1, 19, dtype=np.int64)


def body(blocks: Sequence[Block], states: int) -> Iterator[bytes]:
    """Whole lines of text, for disjoint blocks placed relative to the top-left corner."""
    prefixes, letters = _alphabet(states)
    x = y = 0
    unfinished = b""
    for runs in _bands(blocks):
        counts, symbols = _tokens(runs, x, y)
        text = unfinished + _text(counts, prefixes[symbols], letters[symbols])
        *lines, unfinished = _LINE.findall(text)
        yield b"\n".join([*lines, b""])
        x, y = int(runs.x[-1] + runs.length[-1]), int(runs.y[-1])
    yield b"\n".join([*_LINE.findall(unfinished + b"!"), b""])


def _alphabet(states: int) -> tuple[np.ndarray, np.ndarray]:
    """Each symbol's prefix, or 0, and its letter."""
    high, low = np.divmod(np.arange(_ROW_END + 1) - 1, 24)
    prefixes, letters = np.where(high > 0, ord("o") + high, 0), ord("A") + low
    letters[:2] = list(b"bo" if states <= 2 else b".A")
    prefixes[_ROW_END], letters[_ROW_END] = 0, ord("$")
    return prefixes.astype(np.uint8), letters.astype(np.uint8)


def _bands(blocks: Sequence[Block]) -> Iterator[Runs]:
    waiting = sorted(blocks, key=lambda block: -block.y)
    active: list[Block] = []
    top = 0
    while waiting or active:
        top = top if active else waiting[-1].y
        while waiting and waiting[-1].y == top:
            active.append(waiting.pop())
        rows = max(1, _BAND_CELLS // sum(block.cells.shape[1] for block in active))
        bottom = top + min(rows, 64) if waiting else top + rows
        while waiting and waiting[-1].y < bottom:
            active.append(waiting.pop())
        parts = [_runs(block, top, bottom) for block in active]
        runs = Runs(*map(np.concatenate, zip(*parts, strict=True)))
        if len(runs.x):
            yield _joined(runs) if len(parts) > 1 else runs
        active = [block for block in active if block.y + len(block.cells) > bottom]
        top = bottom


def _runs(block: Block, top: int, bottom: int) -> Runs:
    first = max(top - block.y, 0)
    rows = block.cells[first : bottom - block.y]
    stride = rows.shape[1] + 1
    flat = np.zeros(len(rows) * stride + 1, np.uint8)  # an empty cell on each side of each row
    flat[1:].reshape(-1, stride)[:, :-1] = rows
    edges = np.flatnonzero(flat[1:] != flat[:-1])
    states = flat[1:][edges]
    live = np.flatnonzero(states)
    starts = edges[live]
    y, x = np.divmod(starts, stride)
    return Runs(x + block.x, y + (block.y + first), edges[live + 1] - starts, states[live])


def _joined(runs: Runs) -> Runs:
    """In reading order, with the runs that blocks' edges cut made whole."""
    order = np.lexsort((runs.x, runs.y))
    x, y, length, state = runs.x[order], runs.y[order], runs.length[order], runs.state[order]
    goes_on = (x[1:] == (x + length)[:-1]) & (y[1:] == y[:-1]) & (state[1:] == state[:-1])
    firsts = np.flatnonzero(np.concatenate(([True], ~goes_on)))
    return Runs(x[firsts], y[firsts], np.add.reduceat(length, firsts), state[firsts])


def _tokens(runs: Runs, x: int, y: int) -> tuple[Integers, np.ndarray]:
    """The counts and symbols for the runs and the gaps before them, starting at (x, y)."""
    counts = np.empty((len(runs.x), 3), np.int64)
    counts[:, 0] = down = np.diff(runs.y, prepend=y)
    ends = np.concatenate(([x], (runs.x + runs.length)[:-1]))
    counts[:, 1] = runs.x - ends * (down == 0)
    counts[:, 2] = runs.length
    symbols = np.zeros(counts.shape, np.int16)
    symbols[:, 0], symbols[:, 2] = _ROW_END, runs.state
    needed = np.flatnonzero(counts > 0)
    return counts.ravel()[needed], symbols.ravel()[needed]


def _text(counts: Integers, prefixes: np.ndarray, letters: np.ndarray) -> bytes:
    counted, prefixed = np.flatnonzero(counts > 1), prefixes > 0
    left = counts[counted]
    lengths = prefixed + np.int64(1)
    lengths[counted] += np.searchsorted(_POWERS, left, side="right") + 1
    lasts = np.cumsum(lengths) - 1
    text = np.empty(lasts[-1] + 1, np.uint8)
    text[lasts] = letters
    text[lasts[prefixed] - 1] = prefixes[prefixed]
    at = lasts[counted] - 1 - prefixed[counted]
    while len(at):
        left, digit = np.divmod(left, 10)
        text[at] = digit + ord("0")
        more = np.flatnonzero(left)
        left, at = left[more], at[more] - 1
    return text.tobytes()
