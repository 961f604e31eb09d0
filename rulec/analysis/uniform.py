"""Expressions that are the same at every cell and time, which are worked out before kernels run."""

from collections.abc import Iterator
from functools import lru_cache

from rulec import ir


@lru_cache(maxsize=1 << 14)
def is_uniform(node: ir.Node) -> bool:
    """Whether the node is the same at every cell and time. It may use `dx` and `dy`."""
    if isinstance(node, ir.Apply | ir.Lookup | ir.Over):
        return all(map(is_uniform, ir.children(node)))
    return isinstance(node, ir.Uniform) or node in (ir.DX, ir.DY)


def uniform_reals(node: ir.Node) -> Iterator[ir.Node]:
    """The largest uniform parts of the node that are real, leaving out those in nested sums."""
    if is_uniform(node) and ir.kind_of(node) == "real":
        yield from [node] if ir.children(node) else []
    elif not isinstance(node, ir.Nested):
        for child in ir.children(node):
            yield from uniform_reals(child)
