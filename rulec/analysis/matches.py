"""What a match proves about the cells around it, and what follows for rules that meet."""

from collections.abc import Iterable, Iterator
from functools import reduce
from itertools import combinations
from operator import or_

from rulec import ir
from rulec.analysis.intervals import Knowledge

_ANYTHING = Knowledge((1 << 256) - 1)


def proved(image: ir.Image) -> Knowledge:
    return _ANYTHING.given(image.demands)


def may_meet(one: Knowledge, other: Knowledge, offset: ir.Offset = ir.HERE) -> bool:
    """Whether both can be true at once, if the own cell of `other` is at the offset."""
    dx, dy = offset
    return all(states & one.held((x + dx, y + dy)) for (x, y), states in other.cells.items())


def within_walls(image: ir.Image) -> ir.Node:
    """A condition: some change aims inside the walls. Otherwise the image does not match."""
    if any(change.kind == "become" for change in image.changes if isinstance(change, ir.Change)):
        return ir.TRUE
    return ir.joined("or", dict.fromkeys(map(_aims_inside, image.changes)))


def _aims_inside(change: ir.Change | ir.Aimed) -> ir.Node:
    offsets = tuple(case.offset for case in change.cases)
    if isinstance(change.which, ir.Choice) and offsets == (ir.HERE, *change.which.area):
        return ir.TRUE  # a cell beyond a wall is never chosen
    tests = [ir.joined("and", map(ir.Inside, case.aims)) for case in change.cases]
    return ir.call("pick", change.which, *tests) if isinstance(change, ir.Aimed) else tests[0]


def images_exclude_each_other(rule: ir.Rule) -> bool:
    """Whether images which change differently never both match."""
    known = [((image.changes, image.odds), proved(image)) for image in rule.images]
    return all(
        a == b or not may_meet(one, other) for (a, one), (b, other) in combinations(known, 2)
    )


def moving_images(rules: Iterable[ir.Rule]) -> Iterator[tuple[ir.Rule, ir.Image]]:
    for rule in rules:
        if any(change.kind == "move" for change in rule.images[0].cases):
            yield from ((rule, image) for image in rule.images)


def movers(one_pass: ir.Pass) -> ir.StateSet:
    """The states that may propose a move."""
    return reduce(or_, (image.own for _, image in moving_images(one_pass.rules)), 0)


def owners(one_pass: ir.Pass) -> ir.StateSet:
    """The states that a rule may match. An integer param can switch one off."""
    images = (image for rule in one_pass.rules for image in rule.images)
    return reduce(or_, (i.own for i in images if _ANYTHING.matches(i) is not False), 0)


def may_chain(one_pass: ir.Pass) -> bool:
    """Whether a move may aim at a particle that itself proposes a move."""
    moving = movers(one_pass)
    return any(
        change.kind == "move" and proved(image).held(change.offset) & moving
        for _, image in moving_images(one_pass.rules)
        for change in image.cases
    )
