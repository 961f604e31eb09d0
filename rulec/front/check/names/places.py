"""Where an expression stands, and so what it may use."""

from __future__ import annotations

from collections.abc import Mapping
from dataclasses import dataclass, field, replace
from typing import Literal, TypeAlias, get_args

from rulec import ir
from rulec.analysis.intervals import Knowledge
from rulec.analysis.reach import Reach, extent
from rulec.front.syntax import limits

# `cell` is whatever differs from cell to cell, `asker` is `dx`, `dy` and `own`, and `world` is
# `total` and the measures.
Need: TypeAlias = Literal["cell", "t", "size", "draw", "pass", "noise", "asker", "world", "events"]

_OF_A_CELL: frozenset[Need] = frozenset({"cell", "t", "size"})
_FIXES: dict[Need, str] = {
    "pass": "it is only for rules and sends",
    "events": "events are counted only in measures and tests; a rule can leave a mark in a layer",
    "noise": "it is only for a scene's `fill`; a rule has `random()`",
    "asker": "it is for the inside of `sum`, `least` and `most`, as in `sum(dx * heat)`",
    "world": "it is for rules, measures and tests",
}


@dataclass(frozen=True, eq=False)
class Place:
    name: str  # what messages call this place
    offers: frozenset[Need]
    fixes: Mapping[Need, str] = field(default_factory=dict)
    settled: Mapping[str, int] = field(default_factory=dict)  # variables that have one value here
    folds: bool = False  # real params stand for their values, and are not data
    known: Knowledge | None = None  # None while a `let` is checked on its own
    room: Reach = (limits.REACH, limits.REACH)  # how far an offset may reach from here
    asker: Place | None = None
    adds_cells: bool = False  # inside `sum`, `total` and their kind
    home: Place | None = None  # the place outside all enclosing sums
    depth: int = 0  # how many sums lie between this place and `home`
    in_region: bool = False  # inside a region or a `total`, where `home` cannot be read

    @property
    def is_constant(self) -> bool:
        return not self.offers

    @property
    def has_offsets(self) -> bool:
        """Whether this is within an area, where `dx` and `dy` are built in."""
        return self.asker is not None and "asker" in self.offers

    def fix(self, need: Need) -> str:
        return self.fixes.get(need) or _FIXES.get(need, "")

    def over(self, area: ir.Area) -> Place:
        across, down = extent(area)
        return replace(
            self._undrawn("a sum over an area", more={"asker"}),
            known=self.known and self.known.over(area),
            room=(self.room[0] - across, self.room[1] - down),
            asker=self,
            depth=self.depth + 1,
        )

    def shifted(self, offsets: ir.Area) -> Place:
        """The place inside a `let` that is read at one of the offsets."""
        inner = self.over(offsets)
        return replace(inner, name="a `let` at an offset", offers=inner.offers - {"asker"})

    def own(self) -> Place:
        return (self.asker or self)._undrawn("a sum over an area")

    def anywhere(self, name: str, every: ir.StateSet) -> Place:
        """The place inside a sum over a region, or over the world."""
        inner = self._undrawn(name, more={"cell"})
        return replace(
            inner,
            offers=inner.offers - {"asker", "world"},
            fixes={
                **inner.fixes,
                "asker": "the cells of a region or a world have no offset",
                "world": "work it out apart, outside the brackets",
            },
            known=self.known and anything(every),
            room=(min(self.room[0], limits.REACH), min(self.room[1], limits.REACH))
            if self.known
            else self.room,
            asker=None,
            depth=self.depth + 1,
            in_region=True,
        )

    def _undrawn(self, name: str, more: set[Need] | None = None) -> Place:
        fix = "keep what is drawn in a field or a layer, and read that"
        return replace(
            self,
            name=name,
            adds_cells=True,
            home=self.home or self,
            offers=self.offers.union(more or ()) - {"draw", "noise"},
            fixes={**self.fixes, "draw": fix, "noise": fix},
        )


def anything(every: ir.StateSet) -> Knowledge:
    return Knowledge(every, sees_data=True)


def constant(level: int | None = None) -> Place:
    return Place("a constant", frozenset(), {}, {} if level is None else {"level": level}, True)


def trial() -> Place:
    """The place for checking a `let` on its own. It offers everything that any place does."""
    return Place("a `let`", frozenset(get_args(Need)), room=(ir.HIGHEST, ir.HIGHEST))


def rule(known: Knowledge, name: str = "a rule") -> Place:
    return Place(name, _OF_A_CELL | {"draw", "pass", "world"}, known=known)


def fill(every: ir.StateSet) -> Place:
    return Place("a scene", _OF_A_CELL | {"draw", "noise"}, {}, {"t": 0}, known=anything(every))


def position() -> Place:
    fixes = dict.fromkeys(get_args(Need), "use `width` and `height`")
    return Place("a drawing's position", frozenset({"size"}), fixes, folds=True)


def shade(every: ir.StateSet) -> Place:
    fix = "for colours that vary, give the state several, and `grainy`"
    return Place("a shade", _OF_A_CELL, {"draw": fix}, known=anything(every))


def measure(every: ir.StateSet) -> Place:
    fix = "a measure is of the whole world, so add up the cells with `total(...)`"
    offers: frozenset[Need] = frozenset({"t", "size", "world", "events"})
    return Place("a measure", offers, {"cell": fix}, known=anything(every))


def expectation(every: ir.StateSet, size: tuple[int, int], generation: int | None) -> Place:
    """The place of a test's condition. Its offsets are positions, and may span the world."""
    settled = {"width": size[0], "height": size[1]}
    return Place(
        "a test's condition",
        _OF_A_CELL | {"world", "events"},
        {"draw": "a test is run with several seeds, and its condition holds for all"},
        settled if generation is None else {**settled, "t": generation},
        known=anything(every),
        room=(max(size[0], limits.REACH), max(size[1], limits.REACH)),
    )
