"""The cells that a brush or a flood covers, as a mask: a byte for each cell of a box, set to 1.

They need no world, so every engine has the same shapes.
"""

from rulec.kernels.runtime.records import TOO_THICK
from rulec.kir.language import Bytes, export, fill_bytes, sqrt

FARTHEST = 1 << 30  # that a line's ends may be from (0, 0), and a radius's length
THICKEST = 1024  # the radius of a line that is longer than this, since it draws every disc
WRAPS_ACROSS, WRAPS_DOWN, HEXAGONS = 1, 2, 4  # the bits of a `lattice`
_WAYS, _FIRST = 2, 8  # in the mask of a flood: the first of the six ways back, and none


@export
def cover_line(
    mask: Bytes,
    width: int,
    height: int,
    x: int,
    y: int,
    across: int,
    down: int,
    squared: int,
    lattice: int,
) -> int:
    """A disc at every cell from (x, y) to (x + across, y + down), counted from the box's corner.

    A disc is the cells whose distance from its centre, squared, is at most `squared`. Between
    hexagons, that square is dx * dx - dx * dy + dy * dy.
    """
    if is_too_thick(across, down, squared):
        return TOO_THICK
    slant, quarters = +(lattice & HEXAGONS != 0), 4 * min(squared, FARTHEST * FARTHEST)
    steps, radius = max(abs(across), abs(down)), _root(quarters // (4 - slant))
    # Along its longest axis the line moves a cell a step, so the steps near the box are known.
    start, way, side = x, across, width
    if abs(across) < steps:
        start, way, side = y, down, height
    third = slant * (abs(across - down) > steps)  # hexagons have one more axis, x - y
    if third:
        start, way, side = x - y + height - 1, across - down, width + height - 1
        steps = abs(way)
    before = -start if way >= 0 else start - side + 1
    for step in range(max(before - radius, 0), min(before + side + radius, steps + 1)):
        column, row = x + _part(across, step, steps), y + _part(down, step, steps)
        if third:
            row = y + column - x - _part(way, step, steps)
        for line in range(max(row - radius, 0), min(row + radius + 1, height)):
            # These two are in halves of a cell.
            middle = 2 * column + slant * (line - row)
            half = _root(quarters - (4 - slant) * (line - row) * (line - row))
            left, right = max(middle - half + 1 >> 1, 0), min((middle + half >> 1) + 1, width)
            if left < right:
                fill_bytes(mask + line * width + left, 1, right - left)
    return 0


def is_too_thick(across: int, down: int, squared: int) -> bool:
    return max(abs(across), abs(down)) > THICKEST and squared > THICKEST * THICKEST


def _part(distance: int, step: int, steps: int) -> int:
    """Rounded to the nearest cell."""
    return (distance * step + (steps >> 1)) // max(steps, 1)


def _root(number: int) -> int:
    """Rounded down. A double may be one out, either way."""
    root = int(sqrt(float(number))) + 1
    while root * root > number:
        root -= 1
    return root


@export
def cover_flood(
    mask: Bytes, width: int, height: int, x: int, y: int, cells: Bytes, alike: Bytes, lattice: int
) -> None:
    """The cells that are joined to (x, y) through edges, by states for which `alike` is not 0.

    While a cell is on the path from the first, its byte has the way back, so the search needs no
    other memory.
    """
    mask[y * width + x], side = _FIRST, 0
    while True:
        leaves = side == (6 if lattice & HEXAGONS else 4)
        if leaves:
            side, mask[y * width + x] = mask[y * width + x] - _WAYS, 1
            if side == _FIRST - _WAYS:
                return
        # Sides 0 and 1 are right and left, 2 and 3 are down and up, and 4 and 5 are both at once.
        step = 1 - 2 * (side & 1)
        column, row = x + step * (side >> 1 != 1), y + step * (side >> 1 != 0)
        if not 0 <= column < width and lattice & WRAPS_ACROSS:
            column -= step * width
        if not 0 <= row < height and lattice & WRAPS_DOWN:
            row -= step * height
        at = row * width + column
        if leaves:
            x, y, side = column, row, (side ^ 1) + 1
        elif 0 <= column < width and 0 <= row < height and not mask[at] and alike[cells[at]]:
            x, y, mask[at], side = column, row, _WAYS + (side ^ 1), 0
        else:
            side += 1
