"""Warnings about other programs' files, for mistakes that leave the meaning clear."""

from collections.abc import Callable, Iterable, Iterator
from contextlib import contextmanager
from typing import TypeAlias

from rulec.base.errors import RulecError, printable

Warn: TypeAlias = Callable[[str], None]

_MOST_SHOWN = 10


def ignore(warning: str) -> None:
    """The `Warn` of a caller that has nobody to tell."""


def placed(warn: Warn, place: str) -> Warn:
    return lambda warning: warn(f"{place}: {warning}")


@contextmanager
def errors_at(place: str | None) -> Iterator[None]:
    """Puts the place, if there is one, before the message of an error that the block raises."""
    try:
        yield
    except RulecError as error:
        if place is None:
            raise
        raise RulecError(f"{place}: {error}") from None


def shown(warnings: Iterable[str]) -> list[str]:
    """The first few distinct warnings, made safe to print, so that they flood no terminal."""
    distinct = list(dict.fromkeys(warnings))
    if len(distinct) > _MOST_SHOWN:
        distinct[_MOST_SHOWN - 1 :] = [f"and {len(distinct) - _MOST_SHOWN + 1:,} more warnings"]
    return [printable(warning) for warning in distinct]
