"""How far rules read and write, and so how far one cell affects others. Chains are ignored."""

from collections.abc import Iterable, Sequence
from functools import lru_cache
from itertools import zip_longest
from typing import TypeAlias

from rulec import ir
from rulec.analysis import effects

Reach: TypeAlias = tuple[int, int]  # across, and up or down


def extent(offsets: Iterable[ir.Offset]) -> Reach:
    listed = list(offsets)
    across = max((abs(dx) for dx, _ in listed), default=0)
    return across, max((abs(dy) for _, dy in listed), default=0)


def seen(expressions: Iterable[ir.Node]) -> set[ir.Offset]:
    """The offsets that the expressions read. For a region, only those that its body reads."""
    return {ir.HERE}.union(*(levels[0] for node in expressions if (levels := _seen(node))))


@lru_cache(maxsize=1 << 14)
def _seen(node: ir.Node) -> tuple[frozenset[ir.Offset], ...]:
    """The offsets read, by level: from this cell, from the cell of the sum around it, and so on."""
    inner = [_seen(child) for child in ir.children(node)]
    if isinstance(node, ir.Own):
        return frozenset(), *inner[0]
    if isinstance(node, ir.Over | ir.Choice):
        own, *outer = inner[0]
        inner = [(frozenset((x + dx, y + dy) for x, y in own for dx, dy in node.area),), (*outer,)]
    levels = zip_longest((frozenset(ir.offsets_read(node)),), *inner, fillvalue=frozenset())
    return tuple(frozenset().union(*level) for level in levels)


def sight(rules: Iterable[ir.Rule]) -> Reach:
    return extent(seen(e for rule in rules for image in rule.images for e in image.expressions))


def aim(rules: Iterable[ir.Rule], kinds: Sequence[str] = ("move", *effects.TRADES)) -> Reach:
    """How far apart the cells of one change may lie."""
    changes = (change for change in effects.changes(rules) if change.kind in kinds)
    return extent(gap for change in changes for gap in change.gaps)


def _added(*reaches: Reach) -> Reach:
    return sum(across for across, _ in reaches), sum(down for _, down in reaches)


def influence(rules: Sequence[ir.Rule]) -> Reach:
    """How far from a changed cell another can be proposed a change, in one run."""
    return _added(sight(rules), aim(rules))


def dependence(rules: Sequence[ir.Rule]) -> Reach:
    """How far away a cell can affect the outcome of one run.

    A proposal travels to its target, and the verdict back: once for moves, once for the rest.
    """
    moves, trades = aim(rules, ["move"]), aim(rules, effects.TRADES)
    return _added(sight(rules), moves, moves, trades, trades)


def sending(one_pass: ir.Pass) -> Reach:
    """How far away a cell can affect the outcome of a pass of sends."""
    images = [image for send in one_pass.sends for image in send.images]
    offsets = [offset for offset, _ in images]
    return _added(extent(seen(amount for _, amount in images).union(offsets)), extent(offsets))


def spread(program: ir.Program) -> Reach:
    """How far away a cell can affect the outcome of a generation. Regions are ignored."""
    of_passes = [_added(dependence(each.rules), sending(each)) for each in program.passes]
    return _added(*(of_passes[run.number] for run in program.runs))
