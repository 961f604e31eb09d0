"""Expressions. A whole number has 64 bits and wraps on overflow. A state is its number."""

from __future__ import annotations

from collections.abc import Callable, Hashable, Iterator
from dataclasses import field, replace
from fractions import Fraction
from functools import lru_cache
from math import inf
from operator import attrgetter
from typing import Any, ClassVar, Literal, TypeAlias, assert_never

from rulec.base.immutable import immutable
from rulec.ir.operators import HIGHEST, KINDS, LOWEST, Kind, WholeType, narrowest

StateSet: TypeAlias = int  # bit s is set if state s is a member
Offset: TypeAlias = tuple[int, int]  # (dx, dy)
Area: TypeAlias = tuple[Offset, ...]  # sorted, so that equal areas compare equal

HERE: Offset = (0, 0)
EMPTY = 0
ONLY_EMPTY: StateSet = 1 << EMPTY


def members(states: StateSet) -> list[int]:
    return [*_members(states)]


@lru_cache(maxsize=4096)
def _members(states: StateSet) -> list[int]:
    return [state for state in range(states.bit_length()) if states >> state & 1]


def threshold(probability: Fraction) -> int:
    """A draw is below this number, from 0 to 2^32, with that probability."""
    return round(probability * 2**32)


def formulas_field() -> Any:
    """A field with a formula for each of the holder's numbers, if any depends on a real param."""
    return field(default=(), kw_only=True, hash=False, repr=False)


@immutable
class Quantity:
    """A number on every cell. Its bounds and starts are floats if it is real.

    A grain is the hidden field, from 0 to 255, by which a `grainy` particle keeps its colour.
    """

    number: int  # its place among the program's
    name: str
    kind: Literal["field", "layer", "grain"]
    low: Any
    high: Any
    starts: tuple[Any, ...]  # for each state, within the range; a layer's are all the same
    vector: tuple[int, int] | None = None  # the numbers of the two components, if it is one
    formulas: tuple[Node, ...] = formulas_field()  # of `low`, `high` and the `starts`
    # In Python 2 == 2.0, so without this a cache could mix up a whole and a real quantity.
    is_real: bool = field(init=False, repr=False)

    def __post_init__(self) -> None:
        self.is_real = isinstance(self.low, float)  # type: ignore[misc]

    def __hash__(self) -> int:
        return self.number

    @property
    def type(self) -> WholeType | Literal["f32"]:
        """The type in which it is stored."""
        return "f32" if self.is_real else narrowest(self.low, self.high)


class _Whole:
    __slots__ = ()
    kind: ClassVar[Kind] = "whole"


class _Truth:
    __slots__ = ()
    kind: ClassVar[Kind] = "truth"


class _AsItsBody:
    __slots__ = ()

    @property
    def kind(self: Any) -> Kind:
        return self.body.kind


@immutable
class Constant(_Whole):
    value: int


@immutable
class Real:
    """A real constant. Make one with `build.real`."""

    text: str  # of `float.hex`, which tells 0.0 from -0.0, and makes NaN equal to itself
    kind: Kind = "real"

    @property
    def value(self) -> float:
        return float.fromhex(self.text)


@immutable
class Datum:
    """A number that kernels are handed as they run, such as a real param. No code depends on it."""

    name: Hashable
    value: Any  # a float for a real
    formula: Node | None = field(default=None, hash=False)  # if a world can change the value
    kind: Kind = field(init=False, repr=False)  # which keeps 2 and 2.0 apart, as for `Quantity`

    def __post_init__(self) -> None:
        of_floats: Kind = "double" if isinstance(self, Given) else "real"
        kind: Kind = of_floats if isinstance(self.value, float) else "whole"
        self.kind = kind_of(self.formula) if self.formula else kind  # type: ignore[misc]


@immutable
class Given(Datum):
    """An input of a formula: a real param, as a double, or the whole `width` or `height`."""

    bounds: tuple[float, float] = field(default=(-inf, inf), kw_only=True)  # of all its values


@immutable
class Variable(_Whole):
    """Inside `Over`, `dx` and `dy` are the offset in the world's frame, not in the rule's."""

    name: Literal["x", "y", "t", "width", "height", "run", "loop_run", "dx", "dy"]


@immutable
class Read(_Whole):
    """The state of a cell."""

    offset: Offset


@immutable
class Stored:
    """The value of a quantity at a cell."""

    quantity: Quantity
    offset: Offset

    @property
    def kind(self) -> Kind:
        return "real" if self.quantity.is_real else "whole"


@immutable
class Is(_Truth):
    offset: Offset
    states: StateSet


@immutable
class Inside(_Truth):
    """Whether the cell at the offset is on this side of every wall."""

    offset: Offset
    of_box: bool = False  # and in the box that is stepped


@immutable
class Count(_Whole):
    states: StateSet
    area: Area


@immutable
class CountLike(_Whole):
    """The cells of the area that hold one state, which is worked out at the own cell."""

    state: Node  # -1 is no state
    area: Area


@immutable
class Over(_AsItsBody):
    """The body at each cell of the area, as if that were the own cell, joined from the left.

    The cells are taken in the order of `dy`, then `dx`. There is at least one. Nothing draws.
    """

    operator: Literal["+", "min", "max"]
    body: Node
    area: Area


@immutable
class Choice(_Whole):
    """A cell of the area, drawn with the body as its weight: its place from 1, or 0 for none.

    The body is worked out as in `Over`, and is never negative or NaN. Of the cells whose weight
    is above 0, the last wins for which the weights before it add up to at most `choice_mark`.
    """

    slot: int
    body: Node
    area: tuple[Offset, ...]  # an image turns each offset, and keeps the order


@immutable
class Own(_AsItsBody):
    """The body at the cell that asks the innermost `Over`. `dx` and `dy` are the outer sum's."""

    body: Node


@immutable
class Region(_AsItsBody):
    """The body at each cell of the own cell's region, joined. It is 0 beyond a wall.

    Only whole numbers are added. In `min` and `max`, NaN and -0.0 count as 0.0.
    """

    operator: Literal["+", "min", "max"]
    body: Node  # without `dx`, `dy` and `Own`, except inside an `Over` of its own
    states: StateSet
    alike: bool = False  # then cells join only if they hold the same state
    key: Node | None = None  # from 0 to 255: cells join only if it is the same, and is not 0


@immutable
class Lookup:
    """`values[index - first]`, or the nearer end: a level, a property or a member of a family."""

    name: str  # as the author writes it
    values: tuple[Any, ...]  # all whole, or all real
    index: Node
    first: int = 0
    is_data: bool = False  # then no code depends on the values, but only on their type
    formulas: tuple[Node, ...] = formulas_field()
    is_real: bool = field(init=False, repr=False)  # as for `Quantity`

    def __post_init__(self) -> None:
        self.is_real = isinstance(self.values[0], float)  # type: ignore[misc]

    @property
    def kind(self) -> Kind:
        return "real" if self.is_real else "whole"

    def place(self, index: int) -> int:
        return min(max(index - self.first, 0), len(self.values) - 1)

    def at(self, index: int) -> Any:
        return self.values[self.place(index)]

    def held_index(self) -> Node:
        """The index, held within the table."""
        if isinstance(self.index, Read):
            return self.index  # a table of states has them all
        low, high = max(self.first, LOWEST), min(self.first + len(self.values) - 1, HIGHEST)
        return Apply("min", (Apply("max", (self.index, Constant(low))), Constant(high)))


@immutable
class Chance(_Truth):
    """`slot` numbers the draws that are written in one pass, or one scene line, from 0.

    A computed probability is a real p. It holds if the draw is below p * 2^32, rounded half up.
    """

    slot: int
    probability: Fraction | Node
    by_state: tuple[Chance, ...] = ()  # for merged rules, the chance of each own state
    formulas: tuple[Node, ...] = formulas_field()  # of a probability that is a Fraction


@immutable
class Roll(_Whole):
    """The draw of a slot, from 0 to 2^32 - 1."""

    slot: int


@immutable
class Noise:
    """Smooth random noise. Only a scene may use it."""

    slot: int
    scale: Node  # real
    kind: ClassVar[Kind] = "real"


@immutable
class Moved(_Truth):
    mark: int  # its bit in the `marks` of the passes that the name stands for


@immutable
class Total:
    """The body at every cell, joined. A truth counts as 1. `min` and `max` are a `Region`'s."""

    body: Node
    operator: Literal["+", "min", "max"] = "+"

    @property
    def kind(self) -> Kind:
        return "real" if self.body.kind == "real" else "whole"

    @property
    def counted(self) -> StateSet | None:
        """The states, if it only counts the cells that hold them."""
        return self.body.states if isinstance(self.body, Is) and self.body.offset == HERE else None


@immutable
class Emitted(_Whole):
    """How often an event happened in the last generation. Only in a measure or a test."""

    event: int


@immutable
class Apply:
    """One of `operators.OPERATORS`, or one of `functions.DERIVED`.

    Sums are flat, so that a long one is not a deep tree. `a - b` is `a + (-b)`.
    """

    operator: str
    operands: tuple[Node, ...]
    # These are kept, or each look-up would walk the whole tree.
    kind: Kind = field(init=False, repr=False, compare=False)
    _hash: int = field(init=False, repr=False, compare=False)

    def __post_init__(self) -> None:
        self.kind = KINDS.get(self.operator) or self.operands[-1].kind  # type: ignore[misc]
        self._hash = hash((self.operator, self.operands))  # type: ignore[misc]

    def __hash__(self) -> int:
        return self._hash

    def __reduce__(self) -> tuple[type, tuple[object, ...]]:
        return Apply, (self.operator, self.operands)  # hashes differ between processes


Uniform: TypeAlias = Constant | Real | Datum  # the same at every cell and time
Leaf: TypeAlias = Uniform | Variable | Read | Stored | Is | Inside | Count | Roll | Moved | Emitted
Global: TypeAlias = Region | Total  # a cell at any distance may have a say in them
Nested: TypeAlias = Over | Choice | Own | Global  # their bodies are worked out at other cells
Node: TypeAlias = Leaf | Nested | CountLike | Lookup | Chance | Noise | Apply

TIME = Variable("t")
LOOP_RUN = Variable("loop_run")  # `run` inside a loop, where it has no small bound
CLOCKS = TIME, LOOP_RUN  # these may have new values though nothing nearby has changed
TRUE, FALSE = Apply("and", ()), Apply("or", ())
# What a particle's grain is when a rule makes it in an empty cell. It is drawn at the rule's cell.
GRAIN_SLOT = -5


kind_of: Callable[[Node], Kind] = attrgetter("kind")


def children(node: Node) -> tuple[Node, ...]:
    if isinstance(node, Apply):
        return node.operands
    if isinstance(node, Leaf):
        return ()
    match node:
        case Lookup(index=inner) | CountLike(inner) | Noise(_, inner):
            return (inner,)
        case Chance(_, probability):
            return () if isinstance(probability, Fraction) else (probability,)
        case Region(key=key) if key:
            return node.body, key
        case Over() | Choice() | Own() | Region() | Total():
            return (node.body,)
    assert_never(node)


def with_children(node: Node, change: Callable[[Node], Node]) -> Node:
    """The node, with each child changed."""
    match node:
        case Apply(operator, operands):
            return Apply(operator, tuple([change(operand) for operand in operands]))
        case Lookup():
            return replace(node, index=change(node.index))
        case CountLike(state, area):
            return CountLike(change(state), area)
        case Noise(slot, scale):
            return Noise(slot, change(scale))
        case Chance(slot, probability):
            return node if isinstance(probability, Fraction) else Chance(slot, change(probability))
        case Region(key=key) if key:
            return replace(node, body=change(node.body), key=change(key))
        case Over() | Choice() | Own() | Region() | Total():
            return replace(node, body=change(node.body))
        case _ if isinstance(node, Leaf):
            return node
    assert_never(node)


def offsets_read(node: Node) -> Area:
    """The cells that this node itself looks at, from wherever it is worked out."""
    match node:
        case Apply() | Constant():
            return ()
        case Read(offset) | Is(offset) | Stored(_, offset) | Inside(offset, of_box=True):
            return (offset,)
        case Count(_, area) | CountLike(_, area) | Over(_, _, area) | Choice(_, _, area):
            return area
        case Real() | Datum() | Variable() | Inside() | Chance() | Roll() | Noise():
            return ()
        case Moved() | Emitted() | Own() | Region() | Total() | Lookup():
            return ()
    assert_never(node)


def walk(*nodes: Node) -> Iterator[Node]:
    """The nodes, and everything inside them. An object that stands in several places comes once."""
    pending, seen = list(reversed(nodes)), set()
    while pending:
        if id(node := pending.pop()) not in seen:
            seen.add(id(node))
            yield node
            pending += children(node)[::-1]
