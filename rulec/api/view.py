"""`world.view(box)`."""

from __future__ import annotations

from typing import TYPE_CHECKING, Any

from rulec.api.fields import Fields
from rulec.render.pixels import Rgb
from rulec.session import shapes
from rulec.world.grid import Box, Cells

if TYPE_CHECKING:
    from rulec.api.world import World


class View:
    """A box of a world, which follows its changes. Arrays are indexed [y, x] from its corner."""

    __slots__ = ("_box", "_world")

    def __init__(self, world: World, box: Box) -> None:
        self._world, self._box = world, box

    @property
    def box(self) -> tuple[int, int, int, int]:
        """(x, y, width, height)."""
        return self._box[:]

    @property
    def cells(self) -> Cells:
        """A read-only copy of the state numbers. Assign a state, or an array of states."""
        return self._world._read(self._box)

    @cells.setter
    def cells(self, states: Any) -> None:
        self._world._assign(self._box, ..., states)

    @property
    def fields(self) -> Fields:
        """`fields["heat"]` is a read-only array. Assign an array or a number."""
        return Fields(self._world._simulation, self._box)

    def rgb(self, out: Any = None) -> Rgb:
        """As `World.rgb`."""
        return self._world._draw(self._box, out)

    def mask(self, states: Any) -> shapes.Mask:
        """Which cells hold one of a set of states, such as "solid" or "!air"."""
        with self._world._simulation.lock:
            return shapes.holding(self.cells, self._world._names.set(states))

    def counts(self) -> dict[str, int]:
        """The number of cells in each state, the empty one included."""
        with (simulation := self._world._simulation).lock:
            return dict(zip(self._world._names.numbers, simulation.counts(self._box), strict=True))

    def __repr__(self) -> str:
        return "<View of {2}x{3} cells at ({0}, {1})>".format(*self._box)
