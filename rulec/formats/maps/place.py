"""Where on the earth a map lies."""

import re
from math import hypot
from typing import NamedTuple

from rulec.base.errors import RulecError

_CLOSE_ENOUGH = 0.05  # of a cell; text formats round their corners


class Place(NamedTuple):
    path: str  # of the map, as shown in messages
    size: tuple[int, int]
    transform: tuple[float, ...]  # a to f, where east = a x + b y + c and north = d x + e y + f
    system: str  # of the coordinates, as WKT; empty if the map does not say

    def at(self, x: int, y: int) -> tuple[float, float]:
        a, b, c, d, e, f = self.transform
        return a * x + b * y + c, d * x + e * y + f

    def joined(self, other: "Place") -> "Place":
        """The place of both maps. Raises RulecError unless their cells lie on one another."""
        from rasterio.crs import CRS

        (a, b, _, d, e, _), (width, height) = self.transform, self.size
        slack = _CLOSE_ENOUGH * min(hypot(a, d), hypot(b, e))
        corners = {"top-left": (0, 0), "top-right": (width, 0), "bottom-left": (0, height)}
        cause = ""
        if self.size != other.size:
            cause = "it is {}x{}, and not {}x{}".format(*other.size, *self.size)
        for name, corner in corners.items():
            (x, y), (u, v) = self.at(*corner), other.at(*corner)
            if not cause and not hypot(x - u, y - v) <= slack:
                cause = f"its {name} corner is ({u:.10g}, {v:.10g}), and not ({x:.10g}, {y:.10g})"
        if not cause and self.system and other.system:
            ours, theirs = (CRS.from_wkt(each.system) for each in (self, other))
            if ours != theirs and _projection(self.system) != _projection(other.system):
                cause = "it has another coordinate system"
        if cause:
            raise RulecError(
                f"{other.path} does not line up with {self.path}: {cause}; "
                "resample one onto the other's grid, as `rio warp --like` does"
            )
        return self if self.system else other


def _projection(system: str) -> set[str]:
    """Its numbers. Programs give one system different names, orders of axes and vertical parts."""
    own = system.partition("TARGETCRS")[0]
    numbers = re.findall(r'(?:PARAMETER|ELLIPSOID)\["[^"]*",([-+.\deE]+)', own)
    return {f"{float(number):.6g}" for number in numbers}
