"""The images of a rule under `mirror`, `flip` and `rotate`.

Which image a draw picks depends on their number and order, so a seed's frames fix both for ever.
"""

from collections import Counter
from collections.abc import Collection, Hashable, Sequence
from dataclasses import replace
from functools import lru_cache
from typing import TypeAlias, assert_never

from rulec import ir
from rulec.front.check.names.scope import Scope

Turn: TypeAlias = tuple[int, int, int, int]  # (dx, dy) becomes (a*dx + b*dy, c*dx + d*dy)

_MIRROR: Turn = (-1, 0, 0, 1)
_FLIP: Turn = (1, 0, 0, -1)
_HALF_TURN: Turn = (-1, 0, 0, -1)
_QUARTER_TURNS: list[Turn] = [(0, -1, 1, 0), (0, 1, -1, 0)]  # clockwise, then anticlockwise
_DIAGONALS: list[Turn] = [(0, 1, 1, 0), (0, -1, -1, 0)]
# A hexagon's centre lies `x - y / 2` cells to the right, so these mix the two axes.
_HEX_MIRROR: Turn = (-1, 1, 0, 1)
_HEX_FLIP: Turn = (1, -1, 0, -1)
_SIXTH_TURNS: list[Turn] = [(1, -1, 1, 0), (0, -1, 1, -1), (-1, 1, -1, 0), (0, 1, -1, 1)]
_HEX_DIAGONALS: list[Turn] = [*_DIAGONALS, (1, 0, 1, -1), (-1, 0, -1, 1)]


def images(written: ir.Image, symmetries: Collection[str], scope: Scope) -> tuple[ir.Image, ...]:
    """The distinct images, the written one first.

    Every distinct image turns up equally often among the turns, so merging the equal ones
    changes no probability. It only saves work.
    """
    if not symmetries:
        return (written,)
    distinct = {_identity(written): written}
    for turn in _turns(symmetries, scope.is_hex):
        image = _Turning(turn, scope.quantities).image(written)
        distinct.setdefault(_identity(image), image)
    return tuple(distinct.values())


def send_images(
    offset: ir.Offset, amount: ir.Node, symmetries: Collection[str], scope: Scope
) -> tuple[tuple[ir.Offset, ir.Node], ...]:
    distinct = {(offset, _unordered(amount)): (offset, amount)}
    for turn in _turns(symmetries, scope.is_hex) if symmetries else ():
        image = _turned_offset(offset, turn), _Turning(turn, scope.quantities).node(amount)
        distinct.setdefault((image[0], _unordered(image[1])), image)
    return tuple(distinct.values())


def _turns(symmetries: Collection[str], is_hex: bool) -> list[Turn]:
    mirror, flip, rotate = (word in symmetries for word in ("mirror", "flip", "rotate"))
    mirrored, flipped = (_HEX_MIRROR, _HEX_FLIP) if is_hex else (_MIRROR, _FLIP)
    turned, diagonals = (_SIXTH_TURNS, _HEX_DIAGONALS) if is_hex else (_QUARTER_TURNS, _DIAGONALS)
    if rotate and (mirror or flip):
        return [mirrored, flipped, _HALF_TURN, *turned, *diagonals]
    if rotate:
        return [_HALF_TURN, *turned]
    if mirror and flip:
        return [mirrored, flipped, _HALF_TURN]
    return [mirrored if mirror else flipped]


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
        self._turn, (a, b, c, d) = turn, turn
        sign = a * d - b * c
        # The rows of the turn, and those of its inverse.
        self._onward, self._back = ((a, b), (c, d)), ((sign * d, -sign * b), (-sign * c, sign * a))
        # For each component of a vector: the vector, and which of the two it is.
        self._vectors = {
            each.name: ([quantities[n] for n in each.vector], each.vector.index(each.number))
            for each in quantities
            if each.vector
        }
        # By identity, so that what is shared stays shared. The node is kept, to keep its identity.
        self._done: dict[int, tuple[ir.Node, ir.Node]] = {}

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
            self._assignments(change.assignments, ir.HERE, change.result),
            self._assignments(change.other_assignments, change.offset, change.other),
            tuple(sorted(map(self._target, change.picture), key=lambda cell: cell.offset[::-1])),
            change.event,
            frozenset(_turned_offset(at, self._turn) for at in change.renewed),
        )

    def _target(self, target: ir.Target) -> ir.Target:
        offset, result, assignments = target
        return ir.Target(
            _turned_offset(offset, self._turn),
            result and self.node(result),
            self._assignments(assignments, offset, result),
        )

    def _assignments(
        self, written: tuple[ir.Assignment, ...], offset: ir.Offset, result: ir.Node | None
    ) -> tuple[ir.Assignment, ...]:
        """They are for the cell at `offset`, which turns into `result`."""
        values = dict(written)
        turned = {q: self.node(value) for q, value in written if q.name not in self._vectors}
        for quantity in values.keys() - turned.keys():
            vector, axis = self._vectors[quantity.name]
            parts = [self.node(values.get(q) or _kept(q, offset, result)) for q in vector]
            for along, row in zip(vector, self._onward, strict=True):
                if row[axis]:
                    turned[along] = _combined(row, parts)
        return tuple(ir.Assignment(q, turned[q]) for q in sorted(turned, key=lambda q: q.number))

    def node(self, node: ir.Node) -> ir.Node:
        if id(node) not in self._done:
            self._done[id(node)] = node, self._turned(ir.with_children(node, self.node))
        return self._done[id(node)][1]

    def _turned(self, node: ir.Node) -> ir.Node:
        """Turns one node, whose children have been turned already."""
        match node:
            case ir.Read() | ir.Is() | ir.Inside():
                return replace(node, offset=_turned_offset(node.offset, self._turn))
            case ir.Stored(quantity, offset):
                offset = _turned_offset(offset, self._turn)
                if quantity.name not in self._vectors:
                    return ir.Stored(quantity, offset)
                vector, axis = self._vectors[quantity.name]
                return _combined(self._back[axis], [ir.Stored(each, offset) for each in vector])
            case ir.Lookup(name, _, state, is_data=True) if name in self._vectors:
                # A starting value of `new` must not turn, so this undoes its assignment's turn.
                vector, axis = self._vectors[name]
                return _combined(self._back[axis], [ir.start_of(each, state) for each in vector])
            case ir.Variable("dx" | "dy" as name):
                return _combined(self._back[name == "dy"], [ir.Variable("dx"), ir.Variable("dy")])
            case ir.Count() | ir.CountLike() | ir.Over():
                return replace(node, area=_turned_area(node.area, self._turn))
            case ir.Choice(area=area):
                return replace(node, area=tuple(_turned_offset(at, self._turn) for at in area))
            case ir.Apply("-", (ir.Apply("-", (operand,)),)):
                return operand
            case ir.Constant() | ir.Real() | ir.Datum() | ir.Variable() | ir.Lookup() | ir.Apply():
                return node
            case ir.Chance() | ir.Roll() | ir.Noise() | ir.Moved() | ir.Emitted():
                return node
            case ir.Own() | ir.Region() | ir.Total():
                return node
        assert_never(node)


def _combined(signs: Sequence[int], parts: Sequence[ir.Node]) -> ir.Node:
    """The sum of the parts, each times -1, 0 or 1."""
    pairs = zip(signs, parts, strict=True)
    terms = [part if sign > 0 else ir.negated(part) for sign, part in pairs if sign]
    return terms[0] if len(terms) == 1 else ir.added(terms)


def _kept(quantity: ir.Quantity, offset: ir.Offset, result: ir.Node | None) -> ir.Node:
    """The value that a change leaves in a quantity that it does not assign."""
    stored = ir.Stored(quantity, offset)
    if quantity.kind == "layer" or result is None:
        return stored
    return ir.apply("if", ir.Is(offset, ir.ONLY_EMPTY), ir.start_of(quantity, result), stored)


def _identity(image: ir.Image) -> Hashable:
    """A key that is equal for images that differ only in the order of conditions and terms.

    The order of changes does count. Whether two could trade places depends on their weights,
    and the shape of a program never depends on a weight.
    """
    conditions = frozenset(map(_unordered, image.conditions))
    changes = tuple(
        (
            tuple((case.kind, case.offset) for case in change.cases),
            tuple(_outline(target) for case in change.cases for target in case.written),
            tuple(map(_unordered, change.values)),
        )
        for change in image.changes
    )
    return image.picture, conditions, changes, tuple(map(_unordered, image.odds))


def _outline(target: ir.Target) -> Hashable:
    """Which cell is written, and what of it."""
    return target.offset, target.result is None, *(each for each, _ in target.assignments)


def _unordered(node: ir.Node | None) -> Hashable:
    if node is None or not (inner := ir.children(node)):
        return node
    parts = tuple([_unordered(child) for child in inner])
    if isinstance(node, ir.Apply) and node.operator in ir.JOINS:
        return node.operator, frozenset(Counter(parts).items())
    return ir.with_children(node, lambda _: ir.TRUE), parts
