"""The kinds of value that flags take. A wrong one is a usage error that shows a right one."""

import math
import re
from collections.abc import Callable
from functools import partial
from typing import Any

import click

from rulec.base.errors import printable

_WHOLE = r"[0-9][0-9_]{0,400}"
_LARGEST_POWER_BITS = 4096


class _Value(click.ParamType):  # type: ignore[type-arg,unused-ignore]
    """`read` gives None for text that is not `wanted`."""

    def __init__(self, name: str, wanted: str, read: Callable[[str], object]) -> None:
        self.name, self._wanted, self._read = name, wanted, read

    def convert(self, value: Any, param: click.Parameter | None, ctx: click.Context | None) -> Any:
        if not isinstance(value, str):
            return value
        if (result := self._read(value.strip())) is None:
            text = printable(value if len(value) <= 40 else value[:40] + "...")
            self.fail(f"expected {self._wanted}, not `{text}`", param, ctx)
        return result


def _count(text: str) -> int | None:
    if found := re.fullmatch(rf"({_WHOLE})\s*(?:\^|\*\*)\s*([0-9]{{1,4}})", text):
        base, exponent = int(found[1].replace("_", "")), int(found[2])
        return base**exponent if (base.bit_length() - 1) * exponent <= _LARGEST_POWER_BITS else None
    return int(text.replace("_", "")) if re.fullmatch(_WHOLE, text) else None


def whole_number(least: int, most: int | None = None, example: str = "") -> _Value:
    """Written in digits, or as a power like `2^40`."""

    def read(text: str) -> int | None:
        number = _count(text)
        fits = number is not None and number >= least and (most is None or number <= most)
        return number if fits else None

    largest = "2^64 - 1" if most == 2**64 - 1 else most
    reach = f"of at least {least}" if most is None else f"from {least} to {largest}"
    return _Value("N", f"a whole number {reach}{example}", read)


def _size(text: str) -> tuple[int, int] | None:
    found = re.fullmatch(r"([0-9]{1,30})\s*[xX×]\s*([0-9]{1,30})", text)
    return (int(found[1]), int(found[2])) if found and int(found[1]) and int(found[2]) else None


def _point(text: str) -> tuple[int, int] | None:
    found = re.fullmatch(r"\(?([-+]?[0-9]{1,400})\s*,\s*([-+]?[0-9]{1,400})\)?", text)
    return (int(found[1]), int(found[2])) if found else None


def _define(text: str) -> tuple[str, str] | None:
    name, _, value = (part.strip() for part in text.partition("="))
    return (name, value) if name and value else None


def _named_number(text: str) -> tuple[str, float] | None:
    name, value = _define(text) or ("", "")
    number = _between(-math.inf, math.inf, value)
    return None if number is None else (name, number)


def _bytes(text: str) -> int | None:
    found = re.fullmatch(r"([0-9]{1,15}(?:\.[0-9]{1,15})?)\s*(?:([KMGT])(?:I?B)?)?", text.upper())
    if not found:
        return None
    return int(float(found[1]) * 1024 ** " KMGT".index(found[2] or "M")) or None


def _between(least: float, most: float, text: str) -> float | None:
    try:
        number = float(text)
    except ValueError:
        return None
    return number if least <= number <= most else None


SIZE = _Value("WxH", "a width and a height of at least 1, such as 160x120", _size)
POINT = _Value("X,Y", "two whole numbers, such as -20,10", _point)
DEFINE = _Value("NAME=VALUE", "NAME=VALUE, such as density=20%", _define)
FIELD = _Value("NAME=FILE", "NAME=FILE, such as elevation=hills.png", _define)
NODATA = _Value("NAME=VALUE", "a field and a number, such as elevation=0", _named_number)
BYTES = _Value("SIZE", "an amount of memory, such as 500M or 4G", _bytes)
RATE = _Value("N", "a number from 0.01 to 1000", partial(_between, 0.01, 1000))
SECONDS = _Value("SECONDS", "a number of seconds, such as 2.5", partial(_between, 0, math.inf))
SEED = whole_number(0, 2**64 - 1)
