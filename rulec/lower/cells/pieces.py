"""Reading regions. What follows from them alone is worked out once for each piece."""

from collections.abc import Container, Iterator
from contextlib import contextmanager
from functools import lru_cache

from rulec import ir
from rulec.kir import language
from rulec.kir.build import call, where
from rulec.kir.expressions import Expression, Load, cast
from rulec.kir.statements import Body, While
from rulec.lower.cells.lowering import Lowering
from rulec.lower.loops import NUMBERS


@lru_cache(maxsize=4096)
def regions_in(node: ir.Node) -> tuple[ir.Region, ...] | None:
    """Those that it is made of, if they are of one set and all else is the same at every cell."""
    match node:
        case ir.Region():
            return (node,)
        case ir.Apply() | ir.Lookup():
            found: dict[ir.Region, None] = {}
            for child in ir.children(node):
                if (regions := regions_in(child)) is None:
                    return None
                found |= dict.fromkeys(regions)
            return (*found,) if len({(r.states, r.alike, r.key) for r in found}) < 2 else None
        case ir.Variable(name):
            return None if name in ("x", "y", "dx", "dy") else ()
    return () if isinstance(node, ir.Uniform | ir.Total) else None


def is_member(region: ir.Region, own: ir.StateSet, facts: Container[ir.Node]) -> bool:
    """Whether a cell is sure to be in the set, if it is one of `own` and the facts hold there."""
    has_key = not region.key or ir.apply(">", region.key, ir.ZERO) in facts
    return has_key and not own & ~region.states


@contextmanager
def each_piece(body: Body, pieces: Load, cells: Expression) -> Iterator[tuple[Expression, ...]]:
    """What is written inside runs for each piece among the cells: it gets its number and mask."""
    left = body.new(body.fresh_name("left"), call(language.lane_bits, cells))
    body.statements.append(loop := While(left.ne(0), []))
    with body.inside(loop.body):
        piece = body.new(
            body.fresh_name("piece"), pieces.address[call(language.trailing_zeros, left)]
        )
        yield piece, (same := body.let(pieces.eq(piece)))
        body.set(left, left & ~call(language.lane_bits, same))


def answer(lowering: Lowering, body: Body, region: ir.Region, piece: Expression) -> Expression:
    """A survey leaves a real as a whole number with the same order."""
    address, place, count = lowering.answers[region]
    number = body.let(cast(language.Longs, NUMBERS[address])[piece * (2 * count) + place])
    if ir.kind_of(region) != "real":
        return number
    size = body.let(call(language.as_real, cast("i32", call(abs, number))))
    return body.let(where(number < 0, -size, size))
