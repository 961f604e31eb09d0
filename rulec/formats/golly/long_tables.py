"""A long table as a decision diagram, which starts far sooner than a rule for each line does."""

from collections.abc import Sequence
from contextlib import suppress
from functools import cache
from itertools import permutations

from rulec import ir
from rulec.formats.golly import lines
from rulec.formats.golly.diagrams import LEAF, ORDER, Cube, Diagrams, Node, TooComplex
from rulec.formats.golly.lines import Line

_LONG = 8192  # lines. Fewer start within seconds as rules, which can be read and run faster
_BRANCHES_A_LINE = 500  # with more, the diagram would start no sooner
_MOST_SHUFFLED = 4  # the most cells of a `permute` line, since all their orders are listed


def tree_of_long_table(found: Sequence[Line], states: int) -> tuple[Diagrams, Node] | None:
    """None if the table is short enough as rules, or if its diagram would be vast."""
    if len(found) <= _LONG or any(
        line.ties or len(line.shuffled) > _MOST_SHUFFLED for line in found
    ):
        return None
    diagrams = Diagrams(states, _BRANCHES_A_LINE * len(found))
    cases = [(cube, line.result) for line in found for cube in _arrangements(line)]
    cases.append((((1 << states) - 1,) * LEAF, ir.HERE))
    if any(result != ir.HERE and not isinstance(result, int) for _, result in cases):
        return None
    members = cache(ir.members)

    @cache
    def node(depth: int, live: tuple[int, ...]) -> Node:
        """`live` are the cases that fit the cells before this depth, in order."""
        fitting: list[list[int]] = [[] for _ in range(states)]
        for case in live:
            for state in members(cases[case][0][depth]):
                fitting[state].append(case)
        diagrams.spend(sum(map(len, fitting)) // 4)
        if depth < LEAF - 1:
            return diagrams.branch(depth, (node(depth + 1, tuple(each)) for each in fitting))
        results = (cases[each[0]][1] for each in fitting)
        leaves = (to if isinstance(to, int) else state for state, to in enumerate(results))
        return diagrams.branch(depth, map(diagrams.constant, leaves))

    with suppress(TooComplex):
        return diagrams, node(0, tuple(range(len(cases))))
    return None


def _arrangements(line: Line) -> set[Cube]:
    if not line.shuffled:
        return lines.images(line.cube, line.symmetry)
    cells = dict(zip(ORDER, line.cube, strict=True))
    orders = set(permutations(cells[at] for at in line.shuffled))
    return {
        tuple((cells | dict(zip(line.shuffled, order, strict=True))).values()) for order in orders
    }
