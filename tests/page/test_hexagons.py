"""A built page on `grid hex`, and with colours that have an alpha."""

import numpy as np
import pytest

from rulec.world.hexagons import Hexagons
from tests.commands import needs
from tests.page.visitor import Visitor

pytestmark = needs("chromium")

RULES = """\
grid hex
size 20 x 20
state air '.' #101010
state ice '#' #ffcc0040
init { fill ice if x == 7 and y == 3 or x == 8 and y == 4 or x == 8 and y == 2 }
"""


def drawn(visitor, hexagons):
    """The cells of ice, which must be drawn where Python's pictures have them."""
    is_ice = (visitor.pixels() == (255, 204, 0)).all(axis=2)
    indices = hexagons.whole(is_ice.shape[1] / hexagons.extent[0])
    rows = min(len(indices), len(is_ice))
    is_ice, indices = is_ice[:rows], indices[:rows]
    shares = {int(n): is_ice[indices == n].mean() for n in np.unique(indices[is_ice])}
    assert all(share < 0.06 or share > 0.94 for share in shares.values())
    return {(n % 20, n // 20) for n, share in shares.items() if share > 0.5}


def drag(visitor, hexagons, *cells):
    box, mouse = visitor.canvas.bounding_box(), visitor.page.mouse
    scale = box["width"] / hexagons.extent[0]
    for cell in cells:
        x, y = map(float, hexagons.centre(*cell))
        mouse.move(box["x"] + x % hexagons.extent[0] * scale, box["y"] + y * scale)
        if cell == cells[0]:
            mouse.down()
    mouse.up()


@pytest.mark.parametrize("edges", ["wrap", "wall"])
def test_tools_hit_the_hexagons_that_are_drawn(tab, page_of, edges):
    visitor = Visitor(tab(page_of(RULES, "--edges", edges)))
    hexagons = Hexagons(20, 20, edges == "wrap")
    assert drawn(visitor, hexagons) == {(7, 3), (8, 4), (8, 2)}
    drag(visitor, hexagons, (18, 18), (1, 18))
    row = {(x, 18) for x in ((18, 19, 0, 1) if hexagons.wraps else range(1, 19))}
    assert drawn(visitor, hexagons) == {(7, 3), (8, 4), (8, 2), *row}
    visitor.press("]")
    drag(visitor, hexagons, (0, 14))
    disc = {(0, 13), (0, 14), (1, 14), (0, 15), (1, 15), *[(19, 13), (19, 14)] * hexagons.wraps}
    assert drawn(visitor, hexagons) == {(7, 3), (8, 4), (8, 2), *row, *disc}
