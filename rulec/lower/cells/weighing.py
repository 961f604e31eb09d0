"""A wide sum of a quantity times weights, for two rows at once.

Each cell is loaded once for both, and each row still adds its terms in the written order.
"""

from collections.abc import Iterable
from typing import NamedTuple

from rulec import ir
from rulec.analysis.reach import extent
from rulec.analysis.uniform import is_uniform
from rulec.kernels.tiles import lanes
from rulec.kir import language
from rulec.kir.build import STRIDE, call, load
from rulec.kir.expressions import Expression, cast
from rulec.kir.statements import Body
from rulec.lower.cells.arithmetic import real_constant
from rulec.lower.cells.lowering import Lowering
from rulec.lower.data import entry, packed
from rulec.lower.loops import COLUMN, ROW, ROWS, SUMS

_TOGETHER = 2  # rows. The totals of more would not fit the registers of AVX2
_NARROWEST = 40  # cells of an area


class _Product(NamedTuple):
    quantity: ir.Quantity
    weight: ir.Node


def _product(node: ir.Node) -> _Product | None:
    """A row gives the weight -0.0 to cells outside its area, so no value may be negative."""
    match node:
        case ir.Over("+", ir.Apply("*", (a, b)) as body, area) if body.kind == "real":
            value, weight = (b, a) if is_uniform(a) else (a, b)
            match value:
                case ir.Stored(quantity, ir.HERE) | ir.Apply(
                    "real", (ir.Stored(quantity, ir.HERE),)
                ):
                    never_negative = quantity.low >= 0 and not ir.givens(ir.bounds_of(quantity)[0])
                    if is_uniform(weight) and never_negative and len(area) >= _NARROWEST:
                        return _Product(quantity, weight)
    return None


def _first_row(room: int) -> Expression:
    """Where a column keeps the first of the rows whose totals it has."""
    return call(language.Words, SUMS + STRIDE * room + COLUMN)


def make_room(lowering: Lowering, body: Body, nodes: Iterable[ir.Node]) -> None:
    """For those of the nodes that are such sums. They are worked out when a rule first asks."""
    for node in filter(_product, dict.fromkeys(nodes)):
        lowering.weighed[node] = room = lowering.sum_rows
        lowering.sum_rows += 1 + 4 * _TOGETHER
        with body.when(ROW.eq(0)):
            body.do(call(lanes.keep, _first_row(room), -_TOGETHER))


def weighed_sum(lowering: Lowering, body: Body, node: ir.Over) -> Expression:
    product, room, reach = _product(node), lowering.weighed[node], extent(node.area)
    assert product
    weights = {(dy, dx): entry(product.weight, {ir.DX: dx, ir.DY: dy}) for dx, dy in node.area}
    places = sorted({(dy + n, dx) for dy, dx in weights for n in range(_TOGETHER)})
    table = [
        (dx, dy, *(weights.get((dy - n, dx), packed(-0.0, "real")) for n in range(_TOGETHER)))
        for dy, dx in places
    ]
    name = body.fresh_name("weighed")
    first = body.new(f"{name}_from", _first_row(room))
    kept = body.new(name, call(language.Floats, SUMS + STRIDE * (room + 1)) + COLUMN)
    with body.when(ROW - first[0] >= _TOGETHER):
        body.do(call(lanes.keep, first, ROW))
        zero = cast("f32", real_constant(ir.real(-0.0)))
        totals = [body.new(f"{name}_total_{n}", zero) for n in range(_TOGETHER)]
        names = [f"{name}_{each}" for each in ("dx", "dy", *range(_TOGETHER))]
        for dx, dy, *row in lowering.rows(body, table, *names, unrolled=0):
            within = call(min, dy, ROWS - 1 - ROW + reach[1])  # rows below the strip go unused
            plane = lowering.storage.of(product.quantity)
            value = body.let(cast("f32", load(plane, dx, within, reach)))
            for total, weight in zip(totals, row, strict=True):
                body.set(total, total + value * lowering.unpacked(weight, True))
        for n, total in enumerate(totals):
            body.do(call(language.store, kept + STRIDE * n, total))
    return call(language.load, kept + STRIDE * (ROW - first[0]))
