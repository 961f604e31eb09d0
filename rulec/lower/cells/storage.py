"""The planes that a program's stages may use. Only those that they do use are given memory."""

from functools import cached_property
from typing import Any

from rulec import ir
from rulec.kir.expressions import Plane
from rulec.kir.operations import Type
from rulec.kir.printer import identifier


class Storage:
    def __init__(self, program: ir.Program, codes: Type) -> None:
        self._count = 0
        self._copies: dict[Plane, Plane] = {}
        self._carriers: dict[str, Plane] = {}
        self.cells = self.add("cells", "u8", role="state")
        self.marks = self.add("marks", "u8", role="marks")
        self.code = self.add("code", codes, role="cleared")  # of the action that a cell proposes
        self.pick = self.add("pick", codes, role="cleared")  # of the one that it admits
        self.status = self.add("status", codes, role="cleared")  # of its move, in a chain
        self.waiting = self.add("waiting", "u16")  # under `maxflow`: movers yet to be measured
        self.behind = self.add("behind", "i32")  # and the longest chain
        self.quantities = {
            quantity: self.add(
                identifier(quantity.kind, quantity.number, quantity.name),
                quantity.type,
                role="quantity",
            )
            for quantity in program.quantities
        }
        self.contents = (self.cells, *self.quantities.values())
        self.layers = [plane for each, plane in self.quantities.items() if each.kind == "layer"]
        # A proposal carries what its occupant and its place turn into, and what its `set` writes.
        self.held = {p: self.add(f"held_{p.name}", p.type) for p in self.contents}
        self.other = {p: self.add(f"other_{p.name}", p.type) for p in self.contents}
        # Whether it writes that layer at all, since the target may have changed it meanwhile.
        self.assigns = {p: self.add(f"assigns_{p.name}", "u8") for p in self.layers}

    @cached_property
    def event(self) -> Plane:
        """That of a cell's proposal, counted from 1."""
        return self.add("event", "u8")

    def carrier(self, plane: Plane, number: int) -> Plane:
        """For one of the values that a cell's picture writes to that plane."""
        if (name := f"picture_{number}_{plane.name}") not in self._carriers:
            self._carriers[name] = self.add(name, plane.type)
        return self._carriers[name]

    def add(self, name: str, type: Type, **details: Any) -> Plane:
        self._count += 2
        return Plane(self._count - 2, name, type, **details)

    def copy_of(self, plane: Plane) -> Plane:
        """Where a run in a loop remembers what it found."""
        if plane not in self._copies:
            self._copies[plane] = self.add(f"copy_of_{plane.name}", plane.type)
        return self._copies[plane]

    @cached_property
    def queue(self) -> list[Plane]:
        """Those of `kernels.turns.queue.Queue`, in its order."""
        names = "keys", "places", "waiting", "found", "buckets"
        roles = (("temporary" if name == "waiting" else "array") for name in names)
        return [self.add(f"queue_{n}", "i64", role=r) for n, r in zip(names, roles, strict=True)]

    def of(self, quantity: ir.Quantity | None) -> Plane:
        return self.quantities[quantity] if quantity else self.cells
