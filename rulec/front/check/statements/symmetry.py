"""The images of a rule under `mirror`, `flip` and `rotate`.

Which image a draw picks depends on their number and order, so a seed's frames fix both for ever.
"""

from collections import Counter
from collections.abc import Collection, Hashable, Sequence
from dataclasses import replace
from functools import lru_cache
from typing import TypeAlias, assert_never

from rulec import ir

Turn: TypeAlias = tuple[int, int, int, int]  # (dx, dy) becomes (a*dx + b*dy, c*dx + d*dy)

_MIRROR: Turn = (-1, 0, 0, 1)
_FLIP: Turn = (1, 0, 0, -1)
_HALF_TURN: Turn = (-1, 0, 0, -1)
_QUARTER_TURNS: list[Turn] = [(0, -1, 1, 0), (0, 1, -1, 0)]  # clockwise, then anticlockwise
_DIAGONALS: list[Turn] = [(0, 1, 1, 0), (0, -1, -1, 0)]


def images(
    written: ir.Image, symmetries: Collection[str], quantities: Sequence[ir.Quantity]
) -> tuple[ir.Image, ...]:
    """The distinct images, the written one first.

    Every distinct image turns up equally often among the turns, so merging the equal ones
    changes no probability. It only saves work.
    """
    if not symmetries:
        return (written,)
    distinct = {_identity(written): written}
    for turn in _turns(symmetries):
        image = _Turning(turn, quantities).image(written)
        distinct.setdefault(_identity(image), image)
    return tuple(distinct.values())


def send_images(
    offset: ir.Offset,
    amount: ir.Node,
    symmetries: Collection[str],
    quantities: Sequence[ir.Quantity],
) -> tuple[tuple[ir.Offset, ir.Node], ...]:
    distinct = {(offset, _unordered(amount)): (offset, amount)}
    for turn in _turns(symmetries) if symmetries else ():
        image = _turned_offset(offset, turn), _Turning(turn, quantities).node(amount)
        distinct.setdefault((image[0], _unordered(image[1])), image)
    return tuple(distinct.values())


def _turns(symmetries: Collection[str]) -> list[Turn]:
    mirror, flip, rotate = (word in symmetries for word in ("mirror", "flip", "rotate"))
    if rotate and (mirror or flip):
        return [_MIRROR, _FLIP, _HALF_TURN, *_QUARTER_TURNS, *_DIAGONALS]
    if rotate:
        return [_HALF_TURN, *_QUARTER_TURNS]
    if mirror and flip:
        return [_MIRROR, _FLIP, _HALF_TURN]
    return [_MIRROR if mirror else _FLIP]


def _turned_offset(offset: ir.Offset, turn: Turn) -> ir.Offset:
    (dx, dy), (a, b, c, d) = offset, turn
    return a * dx + b * dy, c * dx + d * dy


@lru_cache(maxsize=256)
def _turned_area(area: ir.Area, turn: Turn) -> ir.Area:
    turned = tuple(sorted(_turned_offset(offset, turn) for offset in area))
    return area if turned == area else turned


class _Turning:
    """Turns offsets and vectors from the rule's own axes to those of the world."""

    def __init__(self, turn: Turn, quantities: Sequence[ir.Quantity]) -> None:
        self._turn = turn
        # For each component of a vector: the component that it becomes, and whether negated.
        self._along: dict[str, tuple[ir.Quantity, bool]] = {}
        for quantity in quantities:
            if quantity.vector:
                axis, against = self._axis(quantity.vector.index(quantity.number))
                self._along[quantity.name] = quantities[quantity.vector[axis]], against
        self._done: dict[int, ir.Node] = {}  # by identity, so that what is shared stays shared

    def _axis(self, axis: int) -> tuple[int, bool]:
        dx, dy = _turned_offset((1 - axis, axis), self._turn)
        return abs(dy), dx + dy < 0

    def image(self, image: ir.Image) -> ir.Image:
        picture = [ir.Is(_turned_offset(c.offset, self._turn), c.states) for c in image.picture]
        return ir.Image(
            image.own,
            tuple(sorted(picture, key=lambda cell: cell.offset[::-1])),
            tuple(map(self.node, image.conditions)),
            tuple(
                ir.Aimed(tuple(map(self._change, change.cases)), self.node(change.which))
                if isinstance(change, ir.Aimed)
                else self._change(change)
                for change in image.changes
            ),
            tuple(map(self.node, image.odds)),
        )

    def _change(self, change: ir.Change) -> ir.Change:
        return ir.Change(
            change.kind,
            change.result and self.node(change.result),
            _turned_offset(change.offset, self._turn),
            change.other and self.node(change.other),
            self._assignments(change.assignments),
            self._assignments(change.other_assignments),
        )

    def _assignments(self, written: tuple[ir.Assignment, ...]) -> tuple[ir.Assignment, ...]:
        turned = []
        for quantity, value in written:
            along, against = self._along.get(quantity.name, (quantity, False))
            turned.append(ir.Assignment(along, _signed(self.node(value), against)))
        return tuple(sorted(turned, key=lambda assignment: assignment.quantity.number))

    def node(self, node: ir.Node) -> ir.Node:
        if id(node) not in self._done:
            self._done[id(node)] = self._turned(ir.with_children(node, self.node))
        return self._done[id(node)]

    def _turned(self, node: ir.Node) -> ir.Node:
        """Turns one node, whose children have been turned already."""
        match node:
            case ir.Read() | ir.Is() | ir.Inside():
                return replace(node, offset=_turned_offset(node.offset, self._turn))
            case ir.Stored(quantity, offset):
                along, against = self._along.get(quantity.name, (quantity, False))
                return _signed(ir.Stored(along, _turned_offset(offset, self._turn)), against)
            case ir.Lookup(name, _, state, is_data=True) if name in self._along:
                # A starting value of `new` must not turn, so this undoes its assignment's turn.
                along, against = self._along[name]
                return _signed(ir.start_of(along, state), against)
            case ir.Variable("dx" | "dy" as name):
                axis, against = self._axis(name == "dy")
                return _signed(ir.Variable("dy" if axis else "dx"), against)
            case ir.Count() | ir.CountLike() | ir.Over():
                return replace(node, area=_turned_area(node.area, self._turn))
            case ir.Apply("-", (ir.Apply("-", (operand,)),)):
                return operand
            case ir.Constant() | ir.Real() | ir.Datum() | ir.Variable() | ir.Lookup() | ir.Apply():
                return node
            case ir.Chance() | ir.Roll() | ir.Noise() | ir.Moved():
                return node
            case ir.Own() | ir.Region() | ir.Total():
                return node
        assert_never(node)


def _signed(number: ir.Node, against: bool) -> ir.Node:
    return ir.negated(number) if against else number


def _identity(image: ir.Image) -> Hashable:
    """A key that is equal for images that differ only in the order of conditions and terms.

    The order of changes does count. Whether two could trade places depends on their weights,
    and the shape of a program never depends on a weight.
    """
    conditions = frozenset(map(_unordered, image.conditions))
    changes = tuple(
        (
            tuple((case.kind, case.offset) for case in change.cases),
            tuple(tuple(quantity for quantity, _ in each) for each in _assigned(change)),
            tuple(map(_unordered, change.values)),
        )
        for change in image.changes
    )
    return image.picture, conditions, changes, tuple(map(_unordered, image.odds))


def _assigned(change: ir.Change | ir.Aimed) -> list[tuple[ir.Assignment, ...]]:
    return [each for case in change.cases for each in (case.assignments, case.other_assignments)]


def _unordered(node: ir.Node | None) -> Hashable:
    if node is None or not (inner := ir.children(node)):
        return node
    parts = tuple([_unordered(child) for child in inner])
    if isinstance(node, ir.Apply) and node.operator in ir.JOINS:
        return node.operator, frozenset(Counter(parts).items())
    return ir.with_children(node, lambda _: ir.TRUE), parts
