"""Larger than Life: its three spellings, and its neighbourhoods."""

from __future__ import annotations

import re
from collections.abc import Callable
from dataclasses import dataclass, replace

from rulec import ir
from rulec.base.errors import RulecError
from rulec.formats.file_warnings import Warn, ignore
from rulec.formats.golly.lifelike import checked_states
from rulec.formats.golly.lines import ranges
from rulec.front.syntax import limits

# For each of Golly's letters: its name here, and whether (x, y) is in it at range r.
SHAPES: dict[str, tuple[str, Callable[[int, int, int], bool]]] = {
    "M": ("moore", lambda x, y, r: True),
    "N": ("vonneumann", lambda x, y, r: abs(x) + abs(y) <= r),
    "C": ("disc", lambda x, y, r: x * x + y * y <= r * r + r),
    "H": ("hex", lambda x, y, r: abs(x - y) <= r),
    "2": ("circle", lambda x, y, r: x * x + y * y <= r * r),
    "B": ("checkerboard", lambda x, y, r: (x + y) % 2 == 1),
    "+": ("cross", lambda x, y, r: x * y == 0),
    "X": ("saltire", lambda x, y, r: abs(x) == abs(y)),
    "*": ("star", lambda x, y, r: x * y == 0 or abs(x) == abs(y)),
    "#": ("hash", lambda x, y, r: 1 in (abs(x), abs(y))),
}
_UNSUPPORTED = {
    "3": "tripod",
    "@": "custom",
    "A": "asterisk",
    "D": "aligned checkerboard",
    "G": "Gaussian",
    "L": "triangular",
    "W": "weighted",
}
_NUMBER = r"[0-9]{1,9}"
_SPAN = rf"{_NUMBER}(?:(?:\.\.|-){_NUMBER})?"
_LIST = rf"((?:{_SPAN}(?:,{_SPAN})*)?)"
_RULE = re.compile(rf"R({_NUMBER}),C({_NUMBER}),(?:M([01]),)?S{_LIST},B{_LIST}(?:,N(.)(.*)|,)?")
_FOREIGN_FIELD = re.compile(r",(?![CMSBN])([A-Z]{1,2})(?=[0-9,]|$)")
_FIVE_NUMBERS = re.compile(",".join([f"({_NUMBER})"] * 5))


@dataclass(frozen=True)
class Larger:
    radius: int
    shape: str
    states: int
    birth: tuple[int, ...]
    survival: tuple[int, ...]  # the cell itself is never counted here

    @property
    def neighbours(self) -> int:
        return len(area(self.shape, self.radius))

    @property
    def wakes(self) -> bool:
        """Whether empty space comes alive, as under B0."""
        return 0 in self.birth

    @property
    def strobes(self) -> bool:
        """Whether empty space comes alive and dies again, for ever."""
        return self.wakes and self.neighbours not in self.survival

    def writing_inverted(self) -> Larger:
        every = set(range(self.neighbours + 1))
        birth, survival = (tuple(sorted(every - set(c))) for c in (self.birth, self.survival))
        return replace(self, birth=birth, survival=survival)

    def reading_inverted(self) -> Larger:
        most = self.neighbours
        birth, survival = (tuple(most - n for n in c[::-1]) for c in (self.survival, self.birth))
        return replace(self, birth=birth, survival=survival)


def area(shape: str, radius: int) -> ir.Area:
    side = range(-radius, radius + 1)
    return tuple((x, y) for x in side for y in side if (x or y) and SHAPES[shape][1](x, y, radius))


def parse(rule: str, warn: Warn = ignore) -> Larger | None:
    """None if `rule` is no rule string of this family."""
    text = "".join(rule.upper().split())
    if five := _FIVE_NUMBERS.fullmatch(text):
        text = five.expand(r"R\1,C0,M1,S\4..\5,B\2..\3,NM")
    match = _RULE.fullmatch(text)
    if not match:
        if re.match(r"R[0-9]+,", text):
            if foreign := _FOREIGN_FIELD.search(text):
                raise RulecError(
                    f"`{rule[:80]}` belongs to a family of rules that rulec does not run: "
                    f"Larger than Life has no `{foreign[1]}` part"
                )
            raise RulecError(
                f"`{rule[:80]}` is not spelt like `R5,C0,M1,S34..58,B34..45,NM` "
                "or `R5,C2,S33-57,B34-45`"
            )
        return None
    radius, shape = int(match[1]), match[6] or "M"
    if not 1 <= radius <= limits.REACH:
        raise RulecError(
            f"`{rule}` has a range of {radius}, "
            f"and the limit is a reach of 1 to {limits.REACH} cells"
        )
    if shape not in SHAPES or match[7]:
        kind = _UNSUPPORTED.get(shape, "unknown")
        raise RulecError(f"rulec does not support the {kind} neighbourhood `N{shape}` of `{rule}`")
    most, middle = len(area(shape, radius)), int(match[3] or 0)
    survival = [count - middle for count in _counts(match[4], most + middle, rule)]
    found = Larger(
        radius,
        shape,
        checked_states(max(int(match[2]), 2), rule),
        tuple(count for count in _counts(match[5], most + middle, rule) if count <= most),
        tuple(count for count in survival if count >= 0),
    )
    if middle and found.wakes and found.states == 2:
        warn(
            f"`{rule}` has B0 and counts the middle cell, which Golly gets wrong by one; "
            f"it runs here as Golly runs the same rule spelt `{spelling(found)}`"
        )
    return found


def _counts(listed: str, most: int, rule: str) -> list[int]:
    spans = set()
    for span in filter(None, listed.split(",")):
        ends = [int(end) for end in re.split(r"\.\.|-", span)]
        if ends[0] > ends[-1]:
            raise RulecError(f"in `{rule}`, the range {span} runs backwards")
        # Golly lets a range go one past the end, as if the cell itself counted.
        if ends[-1] > most + 1:
            raise RulecError(f"`{rule}` counts {ends[-1]} cells, and its neighbourhood has {most}")
        spans.add((ends[0], min(ends[-1], most)))
    return sorted({count for low, high in spans for count in range(low, high + 1)})


def spelling(rule: Larger) -> str:
    """The rule string, in the old form that every Golly reads if that can express it.

    Golly 5 refuses an empty survival list in that form, and miscounts under B0.
    """
    start = f"R{rule.radius},C{rule.states if rule.states > 2 else 0}"
    survival, birth = ranges(rule.survival), ranges(rule.birth)
    if rule.shape in "MNC" and len(survival) == len(birth) == 1 and not rule.wakes:
        low, high = survival[0]
        return f"{start},M1,S{low + 1}..{high + 1},B{birth[0][0]}..{birth[0][1]},N{rule.shape}"
    lists = [
        ",".join(str(low) if low == high else f"{low}-{high}" for low, high in spans)
        for spans in (survival, birth)
    ]
    return f"{start},S{lists[0]},B{lists[1]},N{rule.shape}"
