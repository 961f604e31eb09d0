"""The cells under a stroke of the brush."""

from typing import Literal, NamedTuple

import numpy as np

from rulec.render.brushes import SPRAYED
from rulec.session.shapes import Shape, line
from rulec.world.grid import Box


class Ink(NamedTuple):
    """It goes by name, since a reload may renumber things while a dab waits."""

    name: str  # of a state, or of a quantity
    change: float = 0  # what is added to that quantity; 0 for a state


class Dab(NamedTuple):
    """A straight piece of a stroke, or the rectangle between two corners."""

    start: tuple[int, int]
    end: tuple[int, int]
    size: int
    ink: Ink
    shape: Literal["line", "spray", "rectangle"] = "line"
    puff: int = 0  # the seed of a spray

    @property
    def corners(self) -> Box:
        return Box(*self.start, 1, 1).union(Box(*self.end, 1, 1))

    def masks(self, within: Box | None) -> Shape:
        if self.shape == "rectangle":
            shared = self.corners.overlap(within or self.corners)
            for band in shared.bands() if shared else ():
                yield band, np.ones((band.height, band.width), np.bool_)
            return
        for number, (box, mask) in enumerate(line(self.start, self.end, self.size / 2, within)):
            if self.shape == "spray":
                share = max(SPRAYED, 0.5 / self.size**2)  # a small spray must still give some
                mask &= np.random.default_rng([self.puff, number]).random(mask.shape) < share
            yield box, mask


def under(cell: tuple[int, int], size: int) -> Box:
    """The square that a brush held over this cell covers."""
    return Box(cell[0] - (size - 1) // 2, cell[1] - (size - 1) // 2, size, size)
