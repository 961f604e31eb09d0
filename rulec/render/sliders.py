"""The values along a param's slider. Where the file gives no range, one is guessed."""

from __future__ import annotations

from dataclasses import dataclass
from fractions import Fraction
from itertools import chain, count
from math import floor, log, log10

from rulec import ir

_ROUND = (10, 20, 50, 100, 255, 1000)


@dataclass(frozen=True)
class Scale:
    kind: str
    low: Fraction | int
    high: Fraction | int
    power: float = 1  # above 1, small values get more of the track
    declared: bool = False

    @classmethod
    def around(cls, param: ir.Param) -> Scale:
        if param.bounds:
            return cls(param.kind, *param.bounds, declared=True)
        size = abs(param.value)
        if param.kind != "integer" and 0 <= param.value <= 1:
            # A rare event, such as 0.001%, starts a quarter of the way along.
            rare = 0 < size < Fraction(1, 20)
            return cls(param.kind, 0, 1, log(max(float(size), 1e-30), 0.25) if rare else 1)
        tops = chain(_ROUND, (10**power for power in count(4)))
        high = min(next(top for top in tops if top >= 4 * size), 2**63 - 1)
        return cls(param.kind, -high if param.value < 0 else 0, high)

    def suits(self, param: ir.Param) -> bool:
        if param.bounds or self.declared:
            return self == self.around(param)
        return param.kind == self.kind and self.low <= param.value <= self.high

    def position(self, value: Fraction) -> float:
        """From 0 to 1."""
        share = float((value - self.low) / (self.high - self.low or 1))
        return min(max(share, 0), 1) ** (1 / self.power)

    def value(self, position: float) -> Fraction:
        """Rounded to what a person would write in the file."""
        exact = self.low + (self.high - self.low) * min(max(position, 0), 1) ** self.power
        if self.kind == "integer":
            value = Fraction(round(exact))
        elif not self.declared:
            value = Fraction(f"{exact:.2g}")
        elif 0 < position < 1 and self.low < self.high:  # in 100 steps or more
            value = round(Fraction(exact), 2 - floor(log10(self.high - self.low)))
        else:
            value = Fraction(self.high if position > 0 else self.low)
        return Fraction(min(max(value, self.low), self.high))
