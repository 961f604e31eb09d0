"""The planes that a pass rewrites. Settling says who goes where, and these say what that means."""

from collections.abc import Callable, Container, Iterator, Sequence
from contextlib import contextmanager, nullcontext
from dataclasses import dataclass
from typing import TypeAlias

from rulec import ir
from rulec.analysis.writes import in_empty_space
from rulec.kir.build import any_lane, load, where
from rulec.kir.expressions import Expression, Number, Plane, Variable, cast
from rulec.kir.statements import Body
from rulec.lower.amending import amend
from rulec.lower.cells.lowering import Lowering
from rulec.lower.cells.shape import PassShape
from rulec.lower.loops import MARKED

Place: TypeAlias = Callable[[Plane], Expression]  # loads from one cell: `load`, or an aim's end


@dataclass(frozen=True)
class Cargo:
    plane: Plane
    empty: Expression  # what a move leaves behind, and empty space holds
    travels: bool = True  # with the cell's occupant
    held: Plane | None = None  # what proposals turn it into, if any do
    other: Plane | None = None  # what sets write into it, if any do
    assigns: Plane | None = None  # whether a set does, if not all do
    valid: Expression | None = None  # the bits of it that count, if not all do
    is_amended: bool = False  # rather than flipped
    stamp: int = 0  # the bits that being carried sets

    def found(self, place: Place = load) -> Expression:
        return place(self.plane) if self.valid is None else place(self.plane) & self.valid

    def offered(self, place: Place = load) -> Expression:
        """As the cell's proposal has it."""
        return place(self.held) if self.held else self.found(place)

    def carried(self, value: Expression) -> Expression:
        return value | self.stamp if self.stamp else value

    def after_changes_in_place(self, code: Expression) -> Expression:
        return where(code.eq(0), self.offered(), self.found()) if self.held else self.found()


def cargo_of(lowering: Lowering, shape: PassShape, quantity: ir.Quantity | None) -> Cargo:
    storage, plane = lowering.storage, lowering.storage.of(quantity)
    is_set = quantity in shape.others
    return Cargo(
        plane,
        travels=plane not in storage.layers,
        is_amended=plane in lowering.amended,
        empty=lowering.datum(in_empty_space(quantity)) if quantity else Number(ir.EMPTY),
        held=storage.held[plane] if quantity in shape.holds else None,
        other=storage.other[plane] if is_set else None,
        assigns=storage.assigns.get(plane) if is_set else None,
    )


def cargoes(
    lowering: Lowering,
    shape: PassShape,
    rewritten: Container[ir.Quantity | None],
    *,
    carries: bool = False,
    marked: int = 0,
) -> list[Cargo]:
    """For a stage that rewrites some planes, and perhaps `carries` occupants.

    `marked` has the marks that an earlier stage of this run has made.
    """
    found = [
        cargo_of(lowering, shape, each)
        for each in (None, *lowering.program.quantities)
        if each in rewritten or (carries and not (each and each.kind == "layer"))
    ]
    if carries and shape.carries_marks:
        valid = cast("u8", MARKED | marked if shape.finds_marks else marked)
        found.append(
            Cargo(lowering.storage.marks, Number(0), valid=valid, stamp=shape.one_pass.marks)
        )
    return found


def amended(carried: Sequence[Cargo]) -> tuple[Plane, ...]:
    return tuple(cargo.plane for cargo in carried if cargo.is_amended)


@contextmanager
def rewriting(
    body: Body, starts: dict[Cargo, Expression], among: Expression | None
) -> Iterator[dict[Cargo, Variable]]:
    """Gives a variable for each cargo's new value, and stores them afterwards.

    What is written inside runs only if a cell is `among` those that may change.
    """

    def begun(is_amended: bool) -> dict[Cargo, Variable]:
        wanted = (cargo for cargo in starts if cargo.is_amended == is_amended)
        return {cargo: body.new(f"new_{cargo.plane.name}", starts[cargo]) for cargo in wanted}

    flipped = begun(False)
    with body.when(any_lane(among)) if among else nullcontext():
        others = begun(True)
        yield flipped | others
        amend(body, {cargo.plane: value for cargo, value in others.items()})
    for cargo, value in flipped.items():
        body.store(cargo.plane.next, value)
