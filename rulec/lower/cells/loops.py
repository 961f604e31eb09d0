"""The stage that lets a loop tell whether a run has changed anything."""

from collections.abc import Sequence

from rulec.kernels.tiles import loops
from rulec.kernels.tiles.layout import SERIAL
from rulec.lower.cells.storage import Storage
from rulec.lower.data import Table
from rulec.lower.plan import Stage


def remembering(storage: Storage, stages: Sequence[Stage]) -> Stage:
    """It comes before these stages, and copies the planes of the world that they write."""
    written = {number for stage in stages for number in stage.rewrites}
    copies = {
        plane: storage.copy_of(plane) for plane in storage.contents if plane.number in written
    }
    table = Table([*(plane.number for pair in copies.items() for plane in pair), -1])
    return Stage(loops.remember, SERIAL, table, dict.fromkeys(copies.values(), (0, 0)))
