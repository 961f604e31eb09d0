"""The events of a step, as every engine gives them."""

from typing import NamedTuple

from rulec.world.grid import Values

MOST_LISTED = 1 << 16  # later ones are only counted


class Events(NamedTuple):
    # The first of them, in order. The columns are how many generations ago it happened, with 0 for
    # the last, then y, x and the event's number.
    rows: Values
    counts: list[int]  # of each event, listed or not
