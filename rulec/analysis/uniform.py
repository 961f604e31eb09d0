"""Expressions that are the same at every cell and time, which are worked out before kernels run."""

from collections.abc import Iterator, Mapping
from functools import lru_cache, partial, reduce
from typing import Any

from rulec import ir
from rulec.ir.tracing import trace_of

DX, DY = ir.Variable("dx"), ir.Variable("dy")


@lru_cache(maxsize=1 << 14)
def is_uniform(node: ir.Node) -> bool:
    """Apart from `dx` and `dy`."""
    if isinstance(node, ir.Apply | ir.Lookup | ir.Over):
        return all(map(is_uniform, ir.children(node)))
    return isinstance(node, ir.Uniform) or node in (DX, DY)


def uniform_reals(node: ir.Node) -> Iterator[ir.Node]:
    """The largest such parts that are real, outside any further sum."""
    if is_uniform(node) and ir.kind_of(node) == "real":
        yield from [node] if ir.children(node) else []
    elif not isinstance(node, ir.Nested):
        for child in ir.children(node):
            yield from uniform_reals(child)


def worked_out(node: ir.Node, given: Mapping[ir.Node, Any]) -> Any:
    found = dict(given)

    def value(node: ir.Node) -> Any:
        if node not in found:
            match node:
                case ir.Apply(name) if name in ir.DERIVED:
                    *_, found[node] = map(value, ir.expansion(node))
                case ir.Apply(name, operands):
                    found[node] = ir.operate(name, *map(value, operands), real=node.kind == "real")
                case ir.Over(name, body, area):
                    places = sorted(area, key=lambda offset: offset[::-1])
                    terms = [worked_out(body, {DX: dx, DY: dy}) for dx, dy in places]
                    real = ir.kind_of(node) == "real"
                    found[node] = reduce(partial(ir.operate, name, real=real), terms)
                case ir.Lookup():
                    found[node] = _entry(node, value(node.index))
                case _:
                    assert isinstance(node, ir.Uniform)
                    return node.value
        return found[node]

    return value(node)


def _entry(table: ir.Lookup, index: int) -> Any:
    if not trace_of(index):
        return table.at(index)
    found = table.values[0]
    for at, entry in enumerate(table.values, table.first):
        found = ir.operate("if", ir.operate(">=", index, at), entry, found)
    return found
