"""Writing to the planes that have only one buffer.

Where a stage reads such a plane only at its own cells, it writes straight to it. Otherwise the new
values wait in a list, as `kernels.tiles.amending` describes. Cells that keep theirs cost nothing.
"""

from collections.abc import Iterable, Mapping
from itertools import accumulate

from rulec.analysis.reach import Reach
from rulec.kernels.tiles.amending import Amendment, label
from rulec.kir import language
from rulec.kir.build import call, where
from rulec.kir.expressions import BITS, Expression, Plane, Variable, cast
from rulec.kir.statements import Body, While

AMENDED = Variable("amended")  # a bit for each plane that has new values at the cells at hand
ENTRY = Variable("amendment", language.Bytes)  # the place in the list for those cells
_LANES = call(language.lanes)


def bits_of(planes: Iterable[Plane]) -> int:
    return sum(1 << plane.number // 2 for plane in planes)


def slot(plane: Plane) -> Variable:
    """Where the new values of the cells at hand go."""
    return Variable(f"slot_{plane.name}", plane.pointer.type)


def amend(body: Body, values: Mapping[Plane, Expression]) -> None:
    for plane, value in values.items():
        body.do(call(language.store, slot(plane), value))
    if values:
        body.set(AMENDED, AMENDED | bits_of(values))


def latest(plane: Plane) -> Expression:
    """What the cells at hand hold, with the amendments so far."""
    places = (cast("int", each) for each in (slot(plane), plane.pointer))
    place = where((AMENDED & bits_of([plane])).ne(0), *places)
    return cast(plane.type, call(language.load, cast(plane.pointer.type, place)))


class Amendments:
    """The lists of one stage, from the planes that it amends and how far it reads each."""

    def __init__(self, amended: Iterable[Plane], halos: Mapping[Plane, Reach]) -> None:
        planes = sorted(amended, key=lambda plane: plane.number)
        listed = [plane for plane in planes if plane in halos]
        *offsets, self.size = accumulate((BITS[plane.type] // 8 for plane in listed), initial=1)
        self.offsets = dict(zip(listed, offsets, strict=True))
        self.down = max((halos[plane][1] for plane in listed), default=0)
        self.slots = {slot(plane): self._slot(plane) for plane in planes}

    def _slot(self, plane: Plane) -> Expression:
        if plane not in self.offsets:
            return plane.pointer
        return cast(plane.pointer.type, ENTRY + _LANES * self.offsets[plane])

    def add(self, body: Body, place: Expression) -> None:
        """After the work on a vector. Without amendments, the next one takes over its entry."""
        planes = body.let(AMENDED & bits_of(self.offsets), "listed")
        body.do(call(label, cast(Amendment, ENTRY), planes, place))
        body.set(ENTRY, ENTRY + where(planes.ne(0), _LANES * self.size, 0))

    def end(self, body: Body) -> None:
        body.do(call(label, cast(Amendment, ENTRY), 0, 0))

    def carry_out(self, body: Body, starts: Mapping[Plane, Expression]) -> None:
        """The list at ENTRY. `starts` has the strip's first cell in each plane."""
        head = cast(Amendment, ENTRY)
        body.statements.append(loop := While(head.dot("planes").ne(0), []))
        with body.inside(loop.body):
            planes, place = (body.new(f"amended_{n}", head.dot(n)) for n in ("planes", "place"))
            for plane in self.offsets:
                with body.when((planes & bits_of([plane])).ne(0)):
                    values = call(language.load, self._slot(plane))
                    body.do(call(language.store, starts[plane] + place, values))
            body.set(ENTRY, ENTRY + _LANES * self.size)
