"""A compiled program: its generated functions, and what the scheduler needs to run them."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass, field
from functools import cached_property
from textwrap import dedent
from typing import Any, NamedTuple

from rulec import ir
from rulec.analysis.periods import Period
from rulec.analysis.reach import Reach, extent
from rulec.kernels.tiles.layout import CHANGED, MAP, RESTLESS
from rulec.kir.expressions import Load, Plane
from rulec.kir.language import MOST_LANES
from rulec.kir.printer import module_text
from rulec.kir.statements import Function, Store, accesses
from rulec.lower.amending import Amendments
from rulec.lower.data import Table
from rulec.lower.loops import CellWork, halos_of, row_by_row


@dataclass(frozen=True)
class Stage:
    """What happens at a cell, or else a whole function, which may be a hand-written export."""

    work: CellWork | Function | Callable[..., Any]
    kind: int = MAP
    table: Table = field(default_factory=Table)
    # What a hand-written kernel in it uses, and how far beyond its own cells it reads each.
    also_uses: dict[Plane, Reach] = field(default_factory=dict)

    @property
    def is_generated(self) -> bool:
        return isinstance(self.work, CellWork | Function)

    @cached_property
    def function(self) -> Any:
        return row_by_row(self.work) if isinstance(self.work, CellWork) else self.work

    @cached_property
    def _accesses(self) -> set[Load | Store]:
        if isinstance(self.work, CellWork):
            return self.work.accesses
        return accesses(self.work.body) if isinstance(self.work, Function) else set()

    @property
    def planes(self) -> set[Plane]:
        return {access.plane for access in self._accesses} | self.also_uses.keys() | self.amends

    @property
    def stored(self) -> set[Plane]:
        return {access.plane for access in self._accesses if isinstance(access, Store)}

    @cached_property
    def halos(self) -> dict[Plane, Reach]:
        """The planes that it reads beyond its own cells, and how far."""
        halos = halos_of(self._accesses)
        for plane, reach in self.also_uses.items():
            halos[plane] = extent((reach, halos.get(plane, (0, 0))))
        planes = sorted(halos, key=lambda plane: plane.number)
        return {plane: halos[plane] for plane in planes if any(halos[plane])}

    @property
    def flips(self) -> list[int]:
        """The planes whose `next` it writes."""
        return sorted(plane.number - 1 for plane in self.stored if plane.number % 2)

    @property
    def amends(self) -> set[Plane]:
        return {*self.work.amends} if isinstance(self.work, CellWork) else set()

    @property
    def amendments(self) -> Amendments:
        return self.work.amendments if isinstance(self.work, CellWork) else Amendments((), {})

    @property
    def rewrites(self) -> set[int]:
        """The planes of the world that it may change."""
        return {*self.flips, *(plane.number for plane in self.amends)}


@dataclass(frozen=True, eq=False)
class Part:
    """Stages that are compiled together."""

    stages: tuple[Stage, ...]

    @cached_property
    def source(self) -> str:
        return _source("", self.stages)


class Membership(NamedTuple):
    """The set of some regions, and the planes that `kernels.tiles.labels` keeps for it."""

    states: ir.StateSet
    alike: bool
    key: ir.Node | None
    outsider: int
    keys: Plane
    pieces: Plane


class Surveyed(NamedTuple):
    """Fields of a `kernels.tiles.surveys.Value`. The answer is a place among the pass's numbers."""

    operator: int
    is_real: bool
    answer: int
    place: int


@dataclass(frozen=True)
class Survey:
    """As `kernels.tiles.layout.Survey`. One of totals has no `members`."""

    stages: tuple[Stage, ...]
    values: tuple[Surveyed, ...]
    words: int
    members: Membership | None
    is_volatile: bool
    is_nested: bool


@dataclass(frozen=True)
class PassPlan:
    stages: tuple[Stage, ...]  # those of its surveys come first
    chain_offsets: tuple[ir.Offset, ...] = ()  # the moves that can form chains
    proposal: int = 0  # the index of the stage that proposes
    numbers: Table = field(default_factory=Table)  # what may change without compiling
    surveys: tuple[Survey, ...] = ()

    @cached_property
    def flips(self) -> frozenset[int]:
        return frozenset(number for stage in self.stages for number in stage.flips)

    @cached_property
    def rewrites(self) -> frozenset[int]:
        return frozenset(number for stage in self.stages for number in stage.rewrites)

    @cached_property
    def parts(self) -> list[Part]:
        """Compiled apart: most edits change how one pass proposes, and not how it settles."""
        proposing, settling = self.stages[: self.proposal + 1], self.stages[self.proposal + 1 :]
        return [Part(stages) for stages in (proposing, settling) if stages]

    @cached_property
    def params(self) -> set[object]:
        """The names of those that its numbers follow from."""
        tables = self.numbers, *(stage.table for stage in self.stages)
        nodes = {formula.node for table in tables for formula in table.formulas}
        return {given.name for node in nodes for given in ir.givens(node) if given.kind == "double"}


@dataclass(frozen=True)
class Plan:
    engine: str
    title: str
    contents: tuple[Plane, ...]  # that hold the world, whether or not a stage reads them
    passes: tuple[PassPlan, ...]
    reach: Reach  # how far from a hot cell the world has to be awake
    sum_rows: int = 0  # a thread's room for running sums, in rows of a byte a cell
    table_room: int = 0  # and its bytes for walking a decision tree; 0 if no pass has one
    coarse: bool = False  # every tile that is awake takes part in every stage
    blinks: bool = False  # a sleeping tile may differ between the two buffers
    logs: bool = False  # some stage writes to `Job.log`
    wires_params: bool = False  # its circuits have the values of real params built in
    gates: int = 0  # in the circuits of one generation
    periods: Sequence[Period] = ()  # of the passes, if their conditions leave those out
    lanes: tuple[int, int] = 1, MOST_LANES  # the fewest and the most that its stages can use

    def lanes_within(self, wanted: int) -> int:
        return min(max(wanted, self.lanes[0]), self.lanes[1])

    @property
    def vigil(self) -> int:
        """The generations in which every pass has acted."""
        return max((each.length for each in self.periods), default=1)

    @property
    def stages(self) -> list[Stage]:
        return [stage for one_pass in self.passes for stage in one_pass.stages]

    @cached_property
    def source(self) -> str:
        return _source(self.title, self.stages)

    @cached_property
    def _own_stamps(self) -> dict[frozenset[int], int]:
        """For each set of quantities that some pass changes, with nothing else."""
        quantities = {plane.number for plane in self.contents if plane.role == "quantity"}
        changed = dict.fromkeys(e.rewrites for e in self.passes if e.rewrites <= quantities)
        return {planes: n for n, planes in enumerate(changed, RESTLESS + len(self.passes))}

    @property
    def stamp_count(self) -> int:
        return RESTLESS + len(self.passes) + len(self._own_stamps)

    def changes(self, number: int) -> int:
        """The stamp that a pass leaves where it changes something."""
        return self._own_stamps.get(self.passes[number].rewrites, CHANGED)

    def watches(self, number: int) -> list[int]:
        """The stamps of all that can make a pass propose something else."""
        return [RESTLESS + number, *self.changes_to(self.passes[number].parts[0].stages)]

    def changes_to(self, stages: Sequence[Stage]) -> list[int]:
        """The stamps that are left where something changes that these stages read."""
        read = {plane.number for stage in stages for plane in stage.planes}
        return [CHANGED, *(stamp for planes, stamp in self._own_stamps.items() if planes & read)]

    @cached_property
    def planes(self) -> list[Plane]:
        """All that need memory, by number."""
        used = set(self.contents).union(*(stage.planes for stage in self.stages))
        return sorted(used, key=lambda plane: plane.number)


def _source(title: str, stages: Sequence[Stage]) -> str:
    return module_text(title, (stage.function for stage in stages if stage.is_generated))


def quoted_rule(rule: ir.Rule) -> str:
    """Its place and its text, for a comment."""
    text = " " * (rule.span.column - 1) + rule.span.text
    return f"{rule.span.source.path}:{rule.span.line}\n{dedent(text.expandtabs(4))}"
