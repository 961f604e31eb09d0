"""Rough costs: of compiling a rule, and of running a part of one for a vector of cells."""

from collections.abc import Container, Iterable, Iterator
from functools import partial

from rulec import ir
from rulec.analysis import effects

DRAW = 14  # instructions
WORTH_SKIPPING = 25  # which is about what a mispredicted branch costs
_REGION = 80
_SIEVES = 6, 24, 96  # the most instructions of a condition that each takes in


def cost(rule: ir.Rule) -> int:
    """Roughly, the operations in the rule's match function."""
    distinct = set(effects.nodes([rule]))
    counted = sum(min(len(ir.offsets_read(node)), 24) for node in distinct)
    parts = sum(1 + len(image.picture) + 2 * len(image.cases) for image in rule.images)
    sums = [
        node.operands for node in distinct if isinstance(node, ir.Apply) and node.operator == "+"
    ]
    # A vector picks among 256 entries at most, so a longer list takes a comparison for each.
    tables = (n.values for n in distinct if isinstance(n, ir.Lookup) and n.name == "lookup")
    parts += sum(40 * len(values) for values in tables if len(values) > 256)
    return 4 + len(distinct) + counted + parts + sum(len(s) - len(set(s)) for s in sums)


def work(nodes: Iterable[ir.Node], known: Container[ir.Node] = ()) -> int:
    """Roughly, the instructions that these take for a vector."""
    pending, seen, total = list(nodes), set(), 0
    while pending:
        if (node := pending.pop()) in seen or node in known:
            continue
        seen.add(node)
        lanes = 4 if ir.kind_of(node) == "real" else 1
        match node:
            case ir.Apply(operator) if operator in ir.DERIVED:
                pending.append(ir.expanded(node))
                continue
            case ir.Region():
                total += _REGION
            case ir.Over(_, body, area) | ir.Choice(_, body, area):
                total += min(len(area), 24) * (lanes + work([body]))
            case ir.Chance() | ir.Roll():
                total += DRAW
            case ir.Lookup(values=values):
                total += lanes * (3 if len(values) <= 32 else 16)
            case ir.Count(_, area) | ir.CountLike(_, area):
                total += 3 * min(len(area), 24)
            case _ if not isinstance(node, ir.Uniform):
                total += 3 if isinstance(node, ir.Is) else lanes
        pending += () if isinstance(node, ir.Nested) else ir.children(node)
    return total


def _exceeds(most: int, known: Container[ir.Node], node: ir.Node) -> bool:
    return work([node], known) > most


def sieves(condition: ir.Node, known: Container[ir.Node]) -> Iterator[ir.Node]:
    """Conditions that it implies, each stricter and costlier than the last, and then itself."""
    last: ir.Node = ir.TRUE
    for most in _SIEVES:
        sieve = effects.loosened(condition, partial(_exceeds, most, known))
        if sieve != last and work([condition], known) - work([sieve], known) >= WORTH_SKIPPING:
            yield (last := sieve)
    yield condition
