"""The checked program: names resolved, params folded, sets as masks, symmetries expanded.

Probabilities and weights are data: nothing is folded on their values, so that changing one
compiles nothing.
"""

from __future__ import annotations

from collections.abc import Callable, Iterator
from dataclasses import dataclass, field, replace
from fractions import Fraction
from functools import cached_property
from itertools import combinations
from math import inf
from typing import Literal, NamedTuple, TypeAlias

from rulec.base.immutable import immutable
from rulec.base.span import Problem, Source, Span
from rulec.ir.build import real
from rulec.ir.nodes import (
    HERE,
    Constant,
    Given,
    Is,
    Lookup,
    Node,
    Offset,
    Quantity,
    StateSet,
    formulas_field,
    walk,
)
from rulec.ir.operators import HIGHEST, LOWEST

Policy: TypeAlias = Literal["overwrite", "exclusive", "flow", "maxflow"]
Order: TypeAlias = Literal["shuffled", "sampled", "one"]
ParamKind: TypeAlias = Literal["integer", "decimal", "percentage"]

POLICIES: tuple[Policy, ...] = ("overwrite", "exclusive", "flow", "maxflow")
ORDERS: tuple[Order, ...] = ("shuffled", "sampled", "one")
MAX_CELLS = 2**32
REPEATS_A_CELL = 16  # the most of an `until still` that has no `repeat`
EXTEND = -1  # in place of a wall's state: the outside reads as the nearest cell inside


@dataclass(frozen=True, slots=True)
class State:
    name: str  # `sand`, or `heat[3]`
    glyph: str | None
    palette: tuple[int, ...]  # at least one of R + 256*G + 65536*B + 2^24*(255 - alpha)
    steady: bool
    level: int
    grainy: bool = False

    @property
    def colours(self) -> tuple[int, ...]:
        """The palette, without its alpha."""
        return tuple(colour & 0xFFFFFF for colour in self.palette)


@dataclass(frozen=True, slots=True)
class Family:
    name: str
    first: int  # the number of the state `name[low]`
    low: int
    high: int

    def states(self, low: int = LOWEST, high: int = HIGHEST) -> StateSet:
        """The members from `low` to `high`, as far as they exist."""
        low, high = max(low, self.low), min(high, self.high)
        return (1 << high - low + 1) - 1 << self.first + low - self.low if low <= high else 0

    def member(self, index: Node, *, clamped: bool) -> Lookup:
        """An index outside the family gives the nearer end, or else -1, which no cell holds."""
        states = tuple(range(self.first, self.first + self.high - self.low + 1))
        if clamped:
            return Lookup(self.name, states, index, self.low)
        return Lookup(self.name, (-1, *states, -1), index, self.low - 1)


class Property(NamedTuple):
    name: str
    holds_states: bool
    table: Lookup  # its value for the state of a cell


class Class(NamedTuple):
    name: str
    states: StateSet


@dataclass(frozen=True, slots=True)
class Param:
    name: str
    kind: ParamKind
    value: Fraction  # 35% is 7/20
    bounds: tuple[Fraction, Fraction] | None = None

    @property
    def range(self) -> tuple[float, float]:
        """The lowest and the highest value that it may be given."""
        low, high = map(float, self.bounds or (-inf, inf))
        return (max(low, 0.0), min(high, 1.0)) if self.kind == "percentage" else (low, high)

    @property
    def formula(self) -> Node:
        """Its value as a double, which is an input if it is a real param. A literal has no name."""
        if self.name and self.kind != "integer":
            return Given(self.name, float(self.value), bounds=self.range)
        return real(float(self.value), "double")


class Demand(NamedTuple):
    """A world refuses the values of its params that would make this false."""

    condition: Node
    complaint: str


@dataclass(frozen=True, slots=True)
class Edges:
    """For each pair of sides, the state that its wall reads as, `EXTEND`, or None if it wraps."""

    left_right: int | None = None
    top_bottom: int | None = None
    infinite: bool = False  # then both of the above are None, and mean nothing

    @property
    def wraps(self) -> tuple[bool, bool]:
        """Whether the world wraps from left to right, and from top to bottom."""
        finite = not self.infinite
        return finite and self.left_right is None, finite and self.top_bottom is None

    @property
    def extends(self) -> tuple[bool, bool]:
        return self.left_right == EXTEND, self.top_bottom == EXTEND

    @property
    def states(self) -> list[int]:
        """Those that its walls are made of."""
        walls = self.left_right, self.top_bottom
        return [wall for wall in walls if wall is not None and wall != EXTEND]

    def spelt(self, wall: Callable[[int], str]) -> list[str]:
        """The two pairs of sides in words, or else `infinite`. `wall` spells a wall of a state."""
        sides = self.left_right, self.top_bottom
        words = ["wrap" if s is None else "extend" if s == EXTEND else wall(s) for s in sides]
        return ["infinite"] if self.infinite else words


class Assignment(NamedTuple):
    quantity: Quantity
    value: Node  # of the quantity's kind, and not yet held within its range


class Target(NamedTuple):
    """What a change writes to one cell."""

    offset: Offset
    result: Node | None  # None leaves the state
    assignments: tuple[Assignment, ...]


@immutable
class Change:
    """One change of a rule. `new` and `at` have become assignments to every field.

    A field that is not assigned keeps its value, or has the new state's starting value if the
    cell was empty. The fields of a cell that ends up empty are always the empty state's.
    """

    kind: Literal["become", "move", "swap", "set", "picture"]
    result: Node | None = None  # what this cell's occupant turns into; None leaves it as it is
    offset: Offset = HERE  # HERE only for `become` and `picture`
    other: Node | None = None  # what a `set` writes at the offset; None leaves the state
    assignments: tuple[Assignment, ...] = ()  # by quantity: the occupant's, and this place's
    other_assignments: tuple[Assignment, ...] = ()  # those of a `set`'s target
    picture: tuple[Target, ...] = ()  # the other cells that a `picture` writes
    event: int | None = None  # its place in `Program.events`, if the change emits one
    renewed: frozenset[Offset] = (
        frozenset()
    )  # the targets of `new` and `at`, which lose their turns

    @property
    def targets(self) -> tuple[Target, ...]:
        """What it writes to cells other than its own."""
        if self.kind == "set":
            return (Target(self.offset, self.other, self.other_assignments),)
        return self.picture

    @property
    def written(self) -> tuple[Target, ...]:
        """What it writes to its own cell, and then to the others."""
        return Target(HERE, self.result, self.assignments), *self.targets

    @property
    def aims(self) -> list[Offset]:
        """The cells that have to lie within the walls."""
        return [target.offset for target in self.picture] or [self.offset]

    @property
    def gaps(self) -> list[Offset]:
        """The steps from each cell that it needs to each other one. None may wrap round to 0."""
        cells = dict.fromkeys((HERE, *self.aims))
        return sorted({(x - a, y - b) for (a, b), (x, y) in combinations(cells, 2)})

    @property
    def cases(self) -> tuple[Change, ...]:
        return (self,)

    @property
    def which(self) -> Node:
        return Constant(0)

    @property
    def values(self) -> list[Node]:
        written = self.written
        assigned = (value for target in written for _, value in target.assignments)
        return [*(target.result for target in written if target.result), *assigned]


STAY = Change("become")


@dataclass(frozen=True, slots=True)
class Aimed:
    """A change with a computed offset: a case for each offset that it may come out as.

    At (0, 0), the case of a move or a swap is a change in place, and that of a set is `STAY`.
    """

    cases: tuple[Change, ...]
    which: Node  # the index of the case

    @property
    def kind(self) -> str:
        """The kind of change that the rule's text names."""
        return next((case.kind for case in self.cases if case.kind != "become"), "become")

    @property
    def values(self) -> list[Node]:
        return [self.which, *dict.fromkeys(value for case in self.cases for value in case.values)]


@dataclass(frozen=True)
class Image:
    """One orientation of a rule. Conditions and changes line up with those of its Rule."""

    own: StateSet
    picture: tuple[Is, ...]  # the other cells, by row and then column, without those that are `*`
    conditions: tuple[Node, ...]
    changes: tuple[Change | Aimed, ...]
    # Where weights are computed: for each change, the real probability that it or an earlier
    # one is drawn. The first for which the draw holds, as for a `Chance`, is taken, or else `stay`.
    odds: tuple[Node, ...] = ()

    @property
    def cases(self) -> list[Change]:
        return [case for change in self.changes for case in change.cases]

    @property
    def demands(self) -> tuple[Node, ...]:
        """All that has to hold for a match, walls aside."""
        return Is(HERE, self.own), *self.picture, *self.conditions

    def nodes(self) -> Iterator[Node]:
        """Everything that it reads, apart from its own cell."""
        return iter(self._nodes)

    @cached_property
    def _nodes(self) -> dict[Node, None]:
        return dict.fromkeys(walk(*self.expressions))

    @property
    def expressions(self) -> list[Node]:
        values = [value for change in self.changes for value in change.values]
        return [*self.picture, *self.conditions, *values, *self.odds]


@dataclass(frozen=True, slots=True)
class Rule:
    name: str
    span: Span  # the whole statement
    images: tuple[Image, ...]  # distinct, the one written first; a seed's frames fix the order
    weights: tuple[Fraction, ...]  # one for each change; 1 if the images have `odds`
    percentages: bool  # the weights are probabilities, and what they leave over is `stay`
    condition_spans: tuple[Span, ...]
    change_spans: tuple[Span, ...]
    formulas: tuple[Node, ...] = formulas_field()  # of the weights, as doubles


@dataclass(frozen=True, slots=True)
class Send:
    quantity: Quantity
    span: Span
    # Each image's offset, and its amount: of the quantity's kind, and 0 where its `if` fails.
    images: tuple[tuple[Offset, Node], ...]


@dataclass(frozen=True, slots=True)
class Pass:
    """A pass of rules, or of sends. A pass of passes shows only in `Program.runs`."""

    name: str  # empty for rules at top level
    rules: tuple[Rule, ...]
    marks: int = 0  # the bits that its moves and swaps set: its own, and those of passes around it
    sends: tuple[Send, ...] = ()
    order: Order | None = None  # in which cells take turns, or None if all go together
    span: Span | None = field(default=None, compare=False)  # of its name


class ScheduledRun(NamedTuple):
    """One repeat of one pass."""

    number: int  # of the pass
    repeat: int  # how often it has run before in this generation
    cleared: int = 0  # the marks that are cleared first, as a pass around theirs starts a repeat


class Loop(NamedTuple):
    """A pass with `until still`, or with `order one` and `repeat`, as places in `Program.runs`.

    Its runs are listed twice, since only the later repeats can find its own marks.
    """

    start: int  # of the first repeat
    again: int  # the start of every later one
    stop: int
    most: int | None  # repeats, or None for `REPEATS_A_CELL` times the cells
    until_still: bool
    span: Span


# Scenes and tests.

Rows: TypeAlias = tuple[tuple[int | None, ...], ...]  # a rectangle of states; None is `*`


@dataclass(frozen=True, slots=True)
class Fill:
    """A `fill` line. It places new particles or, if it names no states, only assigns."""

    states: StateSet  # 0 if it names none, or a `result`
    probability: Fraction
    condition: Node | None
    span: Span
    result: Node | None = None
    assignments: tuple[Assignment, ...] = ()
    formulas: tuple[Node, ...] = formulas_field()  # of the probability

    @property
    def expressions(self) -> list[Node]:
        assigned = (value for _, value in self.assignments)
        return [*filter(None, (self.condition, self.result)), *assigned]


@dataclass(frozen=True, slots=True)
class Draw:
    rows: Rows
    position: tuple[Node, Node] | None  # may use `width` and `height`; None centres it
    span: Span


@dataclass(frozen=True, slots=True)
class ScenePass:
    """A pass that is a line of a scene. It runs as generation 0 of a program of its own."""

    passes: tuple[Pass, ...]
    runs: tuple[ScheduledRun, ...]
    loops: tuple[Loop, ...]
    span: Span

    def within(self, program: Program) -> Program:
        """That program, which has the states, quantities and settings of the scene's."""
        own = replace(program, passes=self.passes, runs=self.runs, loops=self.loops)
        return replace(own, scenes=(), conserved=(), tests=(), measures=(), shades=())


SceneLine: TypeAlias = Fill | Draw | ScenePass


@dataclass(frozen=True, slots=True)
class Scene:
    name: str  # empty for the unnamed one
    lines: tuple[SceneLine, ...]

    @property
    def passes(self) -> list[ScenePass]:
        return [line for line in self.lines if isinstance(line, ScenePass)]

    @property
    def fills(self) -> list[Fill]:
        return [line for line in self.lines if isinstance(line, Fill)]


@dataclass(frozen=True, slots=True)
class Expectation:
    generation: int
    alternatives: tuple[Rows, ...]  # empty when there is a condition
    condition: Node | None  # its own cell is (0, 0)
    span: Span
    within: bool = False  # at some generation from the last line's up to this one
    measures: tuple[Measure, ...] = ()  # that the condition uses, with the test's size and time


@dataclass(frozen=True, slots=True)
class Test:
    """A test, with its final settings: the file's, overridden by its own and by given rows."""

    name: str
    span: Span
    size: tuple[int, int]
    edges: Edges
    conflicts: Policy
    given: Scene  # given rows are a scene of one Draw at (0, 0); its own fills follow
    expectations: tuple[Expectation, ...]
    program: Program | None = None  # under its own params, if it has any; without tests


@dataclass(frozen=True, slots=True)
class Conserved:
    counted: StateSet | Quantity
    span: Span


@dataclass(frozen=True, slots=True)
class Measure:
    name: str
    value: Node  # of the whole world: cells are read only inside a `Total`
    span: Span


@dataclass(frozen=True, slots=True)
class Shade:
    states: StateSet
    value: Node  # real
    low: float
    high: float
    condition: Node | None
    stops: tuple[int | None, ...]  # as in a state's palette; None is `own`
    span: Span
    formulas: tuple[Node, ...] = formulas_field()  # of `low` and `high`


@dataclass(frozen=True, slots=True)
class Program:
    sources: tuple[Source, ...]  # the first is the file that was asked for
    size: tuple[int, int]
    edges: Edges
    conflicts: Policy
    states: tuple[State, ...]
    families: tuple[Family, ...]
    params: tuple[Param, ...]
    passes: tuple[Pass, ...]
    scenes: tuple[Scene, ...]  # the first is the default; `fill *` if the file has none
    conserved: tuple[Conserved, ...]
    tests: tuple[Test, ...]
    runs: tuple[ScheduledRun, ...]  # of one generation, in order
    loops: tuple[Loop, ...] = ()  # each comes before those inside it
    marks: tuple[str, ...] = ()  # the name of the pass that each mark stands for
    quantities: tuple[Quantity, ...] = ()  # a grain comes last
    measures: tuple[Measure, ...] = ()
    shades: tuple[Shade, ...] = ()
    classes: tuple[Class, ...] = ()  # in the order that they are declared
    is_hex: bool = False  # `grid hex`: (1, 1) and (-1, -1) share a side with a cell too
    events: tuple[str, ...] = ()  # their names, in the order in which rules first emit them
    properties: tuple[Property, ...] = field(default=(), compare=False)  # for hosts to read
    settable: frozenset[str] = frozenset()  # the params that are data. Others shape the code
    demands: tuple[Demand, ...] = field(default=(), compare=False)
    pitfalls: tuple[Problem, ...] = field(default=(), compare=False)  # warnings that runs show

    @property
    def path(self) -> str:
        return self.sources[0].path

    @property
    def text(self) -> str:
        return self.sources[0].text

    @property
    def rules(self) -> list[Rule]:
        return [rule for one_pass in self.passes for rule in one_pass.rules]

    @property
    def every_state(self) -> StateSet:
        return (1 << len(self.states)) - 1
