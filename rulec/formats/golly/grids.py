"""Golly's bounded grids: the `:T100,80` at the end of a rule."""

import re
from dataclasses import dataclass

from rulec import ir
from rulec.base.errors import RulecError
from rulec.formats.file_warnings import Warn, ignore
from rulec.formats.text import excerpt

_LONGEST = 2000
_UNSUPPORTED = {"K": "a Klein bottle", "C": "a cross-surface", "S": "a sphere"}
_SIDE = r"([0-9]{0,18})(?:([-+])([0-9]{0,18}))?"  # its length, and a shift along it
_SIDES = re.compile(rf"{_SIDE}(?:,(?=.){_SIDE}|,)?")


@dataclass(frozen=True)
class Grid:
    """A torus, or a plane with walls. A side of length 0 is infinite."""

    wraps: bool = False
    width: int = 0
    height: int = 0

    @property
    def finite(self) -> bool:
        return bool(self.width and self.height)

    @property
    def infinite(self) -> bool:
        return not (self.width or self.height)

    @property
    def suffix(self) -> str:
        return "" if self.infinite else f":{'T' if self.wraps else 'P'}{self.width},{self.height}"


def split_rule(rule: str, warn: Warn = ignore) -> tuple[str, Grid]:
    """The rule without its suffix, and the grid that the suffix names."""
    if len(rule) > _LONGEST:
        raise RulecError(f"the rule {excerpt(rule)} is past the limit of {_LONGEST:,} characters")
    proper, _, suffix = (part.strip() for part in rule.partition(":"))
    if not suffix:
        return proper, Grid()
    kind, written = suffix[0].upper(), excerpt(":" + suffix)
    if len(suffix) == 1 and kind in ("T", "P", *_UNSUPPORTED):
        warn(f"the grid {written} has no size, so the world is the infinite plane")
        return proper, Grid()
    if kind in _UNSUPPORTED:
        raise _unsupported(written, _UNSUPPORTED[kind])
    size = _SIDES.fullmatch("".join(suffix[1:].split()))
    if kind not in "TP" or not size or (kind == "P" and (size[2] or size[5])):
        raise RulecError(f"expected a grid like `:T100,80` or `:P100,80`, not {written}")
    grid = Grid(kind == "T", int(size[1] or 0), int(size[4] or size[1] or 0))
    for side, shift in ((grid.width, size[3]), (grid.height, size[6])):
        if shift and (not side or int(shift) % side):
            raise _unsupported(written, "a shifted torus")
    if max(grid.width, 1) * max(grid.height, 1) > ir.MAX_CELLS:
        raise RulecError(f"the grid {written} is past the limit of 2^32 cells")
    if not size[1] or size[2] or size[5]:
        warn(f"the grid {written} is read as `{grid.suffix or ':T0,0'}`")
    return proper, grid


def _unsupported(written: str, kind: str) -> RulecError:
    return RulecError(
        f"{written} is {kind}, which rulec does not support; it runs tori (`:T`) and planes (`:P`)"
    )
