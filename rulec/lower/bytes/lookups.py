"""Tables: levels, properties, starting values and the members of families."""

from collections.abc import Callable, Iterator

from rulec import ir
from rulec.analysis.intervals import Knowledge
from rulec.analysis.uniform import worked_out
from rulec.ir.functions import ELEMENTARY
from rulec.kir.build import call, where
from rulec.kir.expressions import cast
from rulec.kir.expressions import BITS, Expression, Number
from rulec.kir.operations import Type
from rulec.lower.bytes.arithmetic import Arithmetic
from rulec.lower.bytes.lowering import Lowering, packed
from rulec.lower.bytes.stage import NUMBERS
from rulec.native import language

_MOST_STRETCHES = 5
_MOST_TABULATED = 64  # values. Looking up among more costs as much as `exp`


def table_words(entries: list[int]) -> list[int]:
    """The low bytes of the entries, sixteen to a pair of words, as `lookup` takes them."""
    starts = range(0, -(-len(entries) // 16) * 16, 8)
    words = ([e % 256 * 256**n for n, e in enumerate(entries[at : at + 8])] for at in starts)
    return [ir.operate("+", sum(word), 0) for word in words]  # which wraps, and keeps a trace


def byte_table(
    lowering: Lowering, entries: list[int], *, is_data: bool = False
) -> Callable[[Expression], Expression]:
    """Looks up the low bytes of the entries."""
    if len(entries) <= 16:
        halves = list(map(lowering.datum if is_data else Number, table_words(entries)))
        return lambda index: call(language.lookup, *halves, index)
    size = min(size for size in language.LOOKUPS if size >= len(entries))
    table = NUMBERS + lowering.reserve(*table_words(entries + [0] * (size - len(entries))))
    return lambda index: call(language.LOOKUPS[size], table, index)


def look_up(lowering: Lowering, values: Arithmetic, node: ir.Lookup) -> Expression:
    index, type = node.held_index(), values.type_for(node)
    low, high = values.known.bounds(index)
    if low == high:
        return lowering.datum(node.at(low))
    few_bytes = high - low < 16 and BITS[type] == 8
    if not node.is_data and type != "f32":
        # Stretches over which the value stays the same, or rises with the index.
        stretches: list[tuple[int, int]] = []
        for at in range(low, high + 1):
            if not stretches or node.at(at) != node.at(at - 1) + stretches[-1][1]:
                stretches.append((at, node.at(at + 1) == node.at(at) + 1))
        if len(stretches) <= (1 if few_bytes else _MOST_STRETCHES) or high - low > 255:
            return _by_stretches(values, node, type, stretches)
    nth = values.fitted(ir.added((index, ir.Constant(ir.wrapped(-low)))), "u8")
    tables = lowering.shared(
        (node.name, node.values, node.first, low, high, type),
        lambda: _byte_tables(lowering, node, range(low, high + 1), BITS[type]),
    )
    parts = [table(cast("u8", nth)) for table in tables]
    while len(parts) > 1:
        pairs = zip(parts[::2], parts[1::2], strict=True)
        parts = [call(language.paired, *pair) for pair in pairs]
    return lowering.unpacked(parts[0], True) if type == "f32" else cast(type, parts[0])


def _byte_tables(
    lowering: Lowering, node: ir.Lookup, indices: range, bits: int
) -> list[Callable[[Expression], Expression]]:
    entries = [packed(node.at(at)) for at in indices]
    return [
        byte_table(lowering, [entry >> shift for entry in entries], is_data=node.is_data)
        for shift in range(0, bits, 8)
    ]


def _inputs(node: ir.Node) -> Iterator[ir.Node]:
    """The whole numbers and the stored reals that a real is worked out from."""
    if isinstance(node, ir.Apply | ir.Lookup) and ir.kind_of(node) != "whole":
        for child in ir.children(node):
            yield from _inputs(child)
    elif not isinstance(node, ir.Uniform):
        yield node


def tabulated(node: ir.Apply, known: Knowledge, name: str) -> ir.Lookup | None:
    """A table for a costly function of a small whole number, such as `exp(count(up) / T)`."""
    if node.operator not in ELEMENTARY or node.kind != "real":
        return None
    inputs = list(set(_inputs(node)))
    if len(inputs) != 1 or ir.kind_of(inputs[0]) != "whole":
        return None
    low, high = known.bounds(inputs[0])
    if high - low >= _MOST_TABULATED:
        return None
    values = tuple(worked_out(node, {inputs[0]: each}) for each in range(low, high + 1))
    return ir.Lookup(name, values, inputs[0], low, is_data=True)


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
