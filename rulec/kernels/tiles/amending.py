"""Room for the changes to planes that have only one buffer, until no cell needs their old values.

A stage lists the *amendments* of each row. It carries them out as soon as it has gone `down` rows
further, which is as far as it looks. Other strips read the rows at a strip's top and bottom, its
*rim*, so those lists wait until every strip is done. The stage is then called again, to finish.
"""

from rulec.kernels.tiles.layout import Job, Strip
from rulec.kir.language import Bytes, Record, address, inline


class Amendment(Record):
    """For one vector of cells. It takes a byte for each, and the new values follow."""

    planes: int  # a bit for each that has new values. Without any, the list ends here
    place: int  # of the cells, within their strip


@inline
def list_of(job: Job, strip: Strip, row: int, down: int, size: int) -> Bytes:
    """The amendments of one row, which take `size` bytes for each cell."""
    grid = job.grid
    if down <= row < strip.height - down:
        return job.amendments + row % (down + 1) * size * job.stride
    rim = row if row < down else row - strip.height + 2 * down
    corner = address(strip.activity) - address(grid.activity)
    return grid.rims + (rim * grid.tile_rows * job.stride + corner) * size


@inline
def is_ripe(job: Job, strip: Strip, row: int, down: int) -> bool:
    """Whether this call of the stage is the one to carry out that row's."""
    return row >= 0 and (down <= row < strip.height - down) != (job.finishing != 0)


@inline
def label(amendment: Amendment, planes: int, place: int) -> None:
    amendment.planes, amendment.place = planes, place
