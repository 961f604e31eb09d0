"""The stages that work out a pass's regions, before its rules are tried."""

from collections.abc import Iterable

from rulec import ir
from rulec.kernels.tiles import regions
from rulec.kernels.tiles.layout import SERIAL
from rulec.kir.expressions import cast
from rulec.kir.statements import Body
from rulec.lower.cells.expressions import Expressions, plain_value
from rulec.lower.cells.lowering import Lowering
from rulec.lower.cells.shape import PassShape
from rulec.lower.data import Table
from rulec.lower.loops import CellWork
from rulec.lower.plan import Stage

_OPERATORS = {"+": regions.ADD, "min": regions.LEAST, "max": regions.MOST}


def region_stages(lowering: Lowering, shape: PassShape, nodes: Iterable[ir.Node]) -> list[Stage]:
    """Passes share their planes. A region inside another comes first."""
    storage, stages = lowering.storage, []
    found = [node for node in nodes if isinstance(node, ir.Region)]
    spare = lowering.region_planes
    for number, node in enumerate(dict.fromkeys(reversed(found))):
        if number == len(spare):
            spare.append(storage.add(f"region_{number}", "i64"))
        body, plane = Body(), spare[number]
        values = Expressions(lowering, body, {})
        body.store(storage.members, cast("u8", values.value(ir.Is(ir.HERE, node.states))))
        body.store(plane, cast("i64", values.value(_sortable(node.body))))
        summary = "Each cell works out its part in its region."
        table = (
            storage.members.number,
            storage.parents.number,
            plane.number,
            _OPERATORS[node.operator],
            lowering.program.is_hex,
        )
        stages += [
            Stage(CellWork(shape.named(f"region_{number}"), summary, body)),
            Stage(regions.join, SERIAL, Table(table), {storage.parents: (0, 0)}),
        ]
        lowering.regions[node] = plane
    return stages


def _sortable(node: ir.Node) -> ir.Node:
    """A real as a whole number with the same order: the bits of its size, with its sign."""
    if ir.kind_of(node) != "real":
        return node
    size = ir.apply("bits", ir.apply("abs", plain_value(node)))
    return ir.apply("if", ir.apply("<", node, ir.ZERO), ir.negated(size), size)
