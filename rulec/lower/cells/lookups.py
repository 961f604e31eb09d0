"""Tables: levels, properties, starting values and the members of families."""

from collections.abc import Callable, Iterator, Sequence
from dataclasses import replace

from rulec import ir
from rulec.ir.functions import ELEMENTARY
from rulec.kir import language
from rulec.kir.build import call, where
from rulec.kir.expressions import BITS, Expression, cast
from rulec.kir.operations import Type
from rulec.lower.cells.arithmetic import Arithmetic
from rulec.lower.cells.lowering import Lowering
from rulec.lower.data import Item, entry
from rulec.lower.loops import NUMBERS

_MOST_STRETCHES = 5
_MOST_TABULATED = 64  # values. Looking up among more costs as much as `exp`


def byte_tables(
    lowering: Lowering, items: Sequence[Item], size: int = 1
) -> Callable[[Expression], Expression]:
    """Looks up the low `size` bytes of the items, which are data."""
    length = min(length for length in language.LOOKUPS if length >= len(items))
    first = lowering.numbers.add_bytes(items, length, size)

    def look_up_all(index: Expression) -> Expression:
        starts = (NUMBERS + (first + byte * length // 8) for byte in range(size))
        parts = [call(language.LOOKUPS[length], start, index) for start in starts]
        while len(parts) > 1:
            parts = [
                call(language.paired, *pair) for pair in zip(parts[::2], parts[1::2], strict=True)
            ]
        return parts[0]

    return look_up_all


def _padded(node: ir.Lookup) -> ir.Lookup:
    """To a length that an instruction takes, so that the code is the same with one more state."""
    more = min(n for n in language.LOOKUPS if n >= len(node.values)) - len(node.values)
    values, formulas = (each + each[-1:] * more for each in (node.values, node.formulas))
    return replace(node, values=values, formulas=formulas)


def _rows(entries: int) -> int:
    """Of sixteen bytes, which is what most processors look up in one instruction."""
    return min(n for n in language.LOOKUPS if n >= entries) // 16


def _wide_table(
    lowering: Lowering, items: Sequence[ir.Node], size: int, wanted: Sequence[int]
) -> Callable[[Expression], Expression]:
    """Where few of the wanted items differ, it is quicker to look up which of those it is."""
    places = {item: n for n, item in enumerate(dict.fromkeys(items[at] for at in wanted))}
    if _rows(len(items)) + size * _rows(len(places)) >= size * _rows(len(items)):
        return byte_tables(lowering, items, size)
    place_of = byte_tables(lowering, [places.get(item, 0) for item in items])
    item_at = byte_tables(lowering, [*places], size)
    return lambda index: item_at(place_of(index))


def look_up(
    lowering: Lowering, values: Arithmetic, node: ir.Lookup, own: ir.StateSet
) -> Expression:
    """It has to be right only where the own cell holds one of those states."""
    if node.is_data and isinstance(node.index, ir.Lookup) and len(node.values) <= 256:
        node = _padded(node)
    index, type = node.held_index(), values.type_for(node)
    low, high = values.known.bounds(index)
    if low == high:
        return lowering.datum(ir.entry(node, low))
    few_bytes = high - low < 16 and BITS[type] == 8
    if not node.is_data and type != "f32":
        # Stretches over which the value stays the same, or rises with the index.
        stretches: list[tuple[int, int]] = []
        for at in range(low, high + 1):
            if not stretches or node.at(at) != node.at(at - 1) + stretches[-1][1]:
                stretches.append((at, node.at(at + 1) == node.at(at) + 1))
        if len(stretches) <= (1 if few_bytes else _MOST_STRETCHES) or high - low > 255:
            return _by_stretches(values, node, type, stretches)
    items = [ir.entry(node, at) for at in range(low, high + 1)]
    is_own = node.index == ir.Read(ir.HERE)
    wanted = tuple(n for n in range(len(items)) if not is_own or own >> low + n & 1)
    table = lowering.shared(
        (node.name, node.values, node.formulas, node.first, low, high, str(type), wanted),
        lambda: _wide_table(lowering, items, BITS[type] // 8, wanted),
    )
    found = table(_counted_from(values, index, low))
    return lowering.unpacked(found, True) if type == "f32" else cast(type, found)


def _counted_from(values: Arithmetic, index: ir.Node, low: int) -> Expression:
    return cast("u8", values.fitted(ir.added((index, ir.Constant(ir.wrapped(-low)))), "u8"))


def _inputs(node: ir.Node) -> Iterator[ir.Node]:
    """The whole numbers and the stored reals that a real is worked out from."""
    if isinstance(node, ir.Apply | ir.Lookup) and ir.kind_of(node) != "whole":
        for child in ir.children(node):
            yield from _inputs(child)
    elif not isinstance(node, ir.Uniform):
        yield node


def tabulated(lowering: Lowering, values: Arithmetic, node: ir.Apply) -> Expression | None:
    """A costly function of a small whole number, such as `exp(count(up) / T)`, from a table."""
    if node.operator not in ELEMENTARY or node.kind != "real":
        return None
    inputs = list(set(_inputs(node)))
    if len(inputs) != 1 or ir.kind_of(inputs[0]) != "whole":
        return None
    low, high = values.known.bounds(inputs[0])
    if high - low >= _MOST_TABULATED:
        return None
    table = byte_tables(lowering, [entry(node, {inputs[0]: n}) for n in range(low, high + 1)], 4)
    return lowering.unpacked(table(_counted_from(values, inputs[0], low)), True)


def _by_stretches(
    values: Arithmetic, node: ir.Lookup, type: Type, stretches: list[tuple[int, int]]
) -> Expression:
    index, result = node.held_index(), None
    for start, rises in stretches:
        value = cast(type, ir.wrapped(node.at(start) - start * rises))
        value = value + values.fitted(index, type) if rises else value
        if result is not None:
            value = where(values.value(ir.apply(">=", index, ir.Constant(start))), value, result)
        result = values.body.let(value)
    assert result is not None
    return result
