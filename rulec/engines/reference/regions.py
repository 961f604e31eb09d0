"""Finding regions, and joining a number over each."""

import numpy as np
from numpy.typing import NDArray

from rulec import ir
from rulec.world.grid import Values

_JOINS = {"+": np.add, "min": np.minimum, "max": np.maximum}


def over_regions(operator: str, values: Values, keys: Values, program: ir.Program) -> Values:
    """For each cell, the values of its region, joined. Equal keys join, unless negative."""
    labels, values = _labels(keys, program), values.ravel()
    joined = np.zeros(labels.max() + 1, values.dtype)
    if operator != "+":
        joined[labels] = values
    _JOINS[operator].at(joined, labels, values)
    return joined[labels].reshape(keys.shape)


def _labels(keys: Values, program: ir.Program) -> NDArray[np.int64]:
    """A number for each cell, by row and then column, that only its region has."""
    wraps, members = program.edges.wraps, keys >= 0
    to_left, to_above = (members & (keys == np.roll(keys, 1, axis)) for axis in (1, 0))
    to_left[:, 0] &= wraps[0]
    to_above[0] &= wraps[1]
    # Each stretch of a row starts with a number of its own.
    begins = ~to_left
    begins[:, 0] = True
    stretch = begins.cumsum().reshape(members.shape) - 1
    seam = to_left[:, 0]
    one = np.concatenate((stretch[to_above], stretch[seam, 0]))
    other = np.concatenate((np.roll(stretch, 1, 0)[to_above], stretch[seam, -1]))
    if program.is_hex:
        to_corner = members & (keys == np.roll(keys, (1, 1), (0, 1)))
        to_corner[:, 0] &= wraps[0]
        to_corner[0] &= wraps[1]
        one = np.concatenate((one, stretch[to_corner]))
        other = np.concatenate((other, np.roll(stretch, (1, 1), (0, 1))[to_corner]))
    root = np.arange(stretch[-1, -1] + 1)
    while (apart := one != other).any():
        one, other = one[apart], other[apart]
        np.minimum.at(root, np.maximum(one, other), np.minimum(one, other))
        while not np.array_equal(higher := root[root], root):
            root = higher
        one, other = root[one], root[other]
    return root[stretch.ravel()]
