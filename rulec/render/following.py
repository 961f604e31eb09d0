"""Keeping a pattern in view on the infinite plane."""

from rulec.session.simulation import Simulation
from rulec.world.grid import Block, Box


def following(window: Box, simulation: Simulation) -> Box:
    """The window, moved as little as keeps the pattern clear of its sides."""
    bounds = simulation.bounds()
    if bounds is None:
        return window
    moved = _around(window, bounds)
    if moved.overlap(bounds) == bounds or simulation.read(moved).any():
        return moved
    # The pattern has come apart, with nothing in its middle: stay with one piece of it.
    nearby = simulation.read(window)
    for block in [Block(window.x, window.y, nearby)] if nearby.any() else simulation.blocks():
        if piece := block.trimmed():
            return _around(window, piece.box)
    return moved


def _around(window: Box, box: Box) -> Box:
    x = _slid(window.x, window.width, box.x, box.width)
    return window._replace(x=x, y=_slid(window.y, window.height, box.y, box.height))


def _slid(start: int, length: int, first: int, extent: int) -> int:
    slack = length - extent
    if slack < 0:
        return first - slack // 2
    margin = (slack + 2) // 4
    return min(max(start, first - slack + margin), first - margin)
