"""Every random draw, as a pure function. This file fixes what a seed means: never change it.

A draw is a 32-bit number. Its four bytes come from four hashes, and each hash serves four
neighbouring cells. The top byte nearly always settles a choice, so compiled code seldom computes
the other three.
"""

from dataclasses import dataclass
from typing import TypeAlias

import numpy as np
from numpy.typing import NDArray

from rulec.world.grid import Box

Draws: TypeAlias = NDArray[np.uint32]

# What a draw is for. The chance in slot n has the purpose CHANCE + n.
CHANGE, IMAGE, ADMIT, RANK, CHANCE = range(5)

GOLDEN = 0x9E3779B97F4A7C15
MIX = (0xBF58476D1CE4E5B9, 0x94D049BB133111EB)  # SplitMix64's multipliers
COLUMN_STEP = 0x9E3779B1
SCRAMBLE = (0x21F0AAAD, 0x735A2D97)  # from the Hash Prospector search for 32-bit mixers
LONG_REPEAT_SHIFT = 32
_WORD = 2**64 - 1


def pass_occasion(pass_number: int, repeat: int) -> int:
    """Only a loop repeats more than 64 times."""
    return 64 * pass_number + repeat % 64 + 1 + (repeat // 64 << LONG_REPEAT_SHIFT)


def scene_occasion(line: int) -> int:
    return 8192 + line


def scene_seed(seed: int, line: int) -> int:
    """A pass in a scene draws as generation 0 of a world with this seed."""
    return fork(seed, scene_occasion(line))


COLOUR_OCCASION = 0


def fork(key: int, branch: int) -> int:
    """An independent 64-bit key for each branch of a key."""
    value = (key + branch * GOLDEN) & _WORD
    value = (value ^ value >> 30) * MIX[0] & _WORD
    value = (value ^ value >> 27) * MIX[1] & _WORD
    return value ^ value >> 31


def _fork_rows(key: int, box: Box) -> NDArray[np.uint64]:
    return _forks((key + box.y * GOLDEN) & _WORD, np.arange(box.height, dtype=np.uint64)[:, None])


def _forks(key: int | NDArray[np.uint64], branches: NDArray[np.uint64]) -> NDArray[np.uint64]:
    value = branches * np.uint64(GOLDEN) + np.asarray(key, np.uint64)
    value = (value ^ value >> np.uint64(30)) * np.uint64(MIX[0])
    value = (value ^ value >> np.uint64(27)) * np.uint64(MIX[1])
    return value ^ value >> np.uint64(31)


def _hash_columns(row_keys: NDArray[np.uint64], first: int, count: int) -> Draws:
    return _hashes(row_keys, np.arange(count, dtype=np.uint32) + np.uint32(first & 0xFFFFFFFF))


def _hashes(row_keys: NDArray[np.uint64], columns: NDArray[np.uint32]) -> Draws:
    value = columns * np.uint32(COLUMN_STEP) + row_keys.astype(np.uint32)
    value = (value ^ value >> np.uint32(16)) * np.uint32(SCRAMBLE[0])
    # Without the key's other half, every row would be a shifted copy of every other.
    value ^= value >> np.uint32(15) ^ (row_keys >> np.uint64(32)).astype(np.uint32)
    value *= np.uint32(SCRAMBLE[1])
    return value ^ value >> np.uint32(15)


@dataclass(frozen=True)
class Dice:
    """The draws of one run of a pass, one line of a scene, or one frame's colours."""

    key: int

    @classmethod
    def of(cls, seed: int, generation: int, occasion: int) -> "Dice":
        return cls(fork(fork(fork(seed, 1), generation), occasion))

    def draws(self, purpose: int, box: Box) -> Draws:
        skipped = box.x % 4
        hashes = (skipped + box.width + 3) // 4
        digits = np.empty((box.height, box.width, 4), np.uint8)
        for byte in range(4):
            rows = _fork_rows(fork(self.key, 4 * purpose + byte), box)
            shared = _hash_columns(rows, box.x // 4, hashes).astype("<u4", copy=False)
            digits[..., 3 - byte] = shared.view(np.uint8)[:, skipped : skipped + box.width]
        return digits.view("<u4")[..., 0]

    def ranks(self, box: Box) -> Draws:
        """A whole hash for each cell, so that a swap can look up the rank of any rival."""
        return _hash_columns(_fork_rows(fork(self.key, 4 * RANK), box), box.x, box.width)

    def at(self, purpose: int, x: NDArray[np.int64], y: NDArray[np.int64]) -> Draws:
        """One whole hash for each point, wherever it lies."""
        return _hashes(
            _forks(fork(self.key, 4 * purpose), y.astype(np.uint64)), x.astype(np.uint32)
        )


def turn_keys(key: int, count: int) -> NDArray[np.uint64]:
    """Of the turns of a run, by number. No two are the same."""
    return _forks(key, np.arange(1, count + 1, dtype=np.uint64))


@dataclass(frozen=True)
class TurnDice(Dice):
    """The draws of turns. Each is the high half of a fork of the turn's key."""

    keys: NDArray[np.uint64]  # of one turn, or of a turn at each cell of the world

    def draws(self, purpose: int, box: Box) -> Draws:
        keys = self.keys if self.keys.size == 1 else self.keys[box.within(Box(0, 0, 0, 0))]
        drawn = (_forks(keys, np.full((1, 1), purpose % 2**64, np.uint64)) >> 32).astype(np.uint32)
        return np.broadcast_to(drawn, (box.height, box.width))


def choose(draws: Draws, count: int | NDArray[np.int64]) -> NDArray[np.int64]:
    """A uniform choice from 0 to count - 1."""
    return draws.astype(np.int64) * count >> 32
