"""Warnings about other programs' files, where a slip in one leaves its meaning plain."""

from collections.abc import Callable, Iterable
from typing import TypeAlias

from rulec.base.errors import printable

Warn: TypeAlias = Callable[[str], None]

_MOST_SHOWN = 10


def ignore(doubt: str) -> None:
    """The `Warn` of a caller that has nobody to tell."""


def placed(warn: Warn, place: str) -> Warn:
    return lambda doubt: warn(f"{place}: {doubt}")


def shown(doubts: Iterable[str]) -> list[str]:
    """Each once, and fit for a terminal. One slip on every line of a table does not flood it."""
    distinct = list(dict.fromkeys(doubts))
    if len(distinct) > _MOST_SHOWN:
        distinct[_MOST_SHOWN - 1 :] = [f"and {len(distinct) - _MOST_SHOWN + 1:,} more warnings"]
    return [printable(doubt) for doubt in distinct]
