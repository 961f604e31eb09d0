"""From a decision diagram to a short list of transitions that mean the same."""

from collections import Counter
from collections.abc import Callable, Iterator, Sequence
from contextlib import suppress
from functools import cache, partial, reduce
from itertools import islice
from operator import add, eq, ne

from rulec import ir
from rulec.formats.golly import lines
from rulec.formats.golly.diagrams import LEAF, ORDER, Cube, Diagrams, Node, TooComplex
from rulec.formats.golly.lines import Line

_SEARCH = 3_000_000  # the search may do this much work, which takes about a second
_MOST_LINES = 1000
_members = cache(ir.members)


def short_cover(diagrams: Diagrams, root: Node) -> list[Line] | None:
    """A short list of transitions for the diagram, or None if none is found quickly."""
    diagrams.budget = _SEARCH
    with suppress(TooComplex):
        found = list(islice(cover(diagrams, root), _MOST_LINES + 1))
        if len(found) <= _MOST_LINES:
            return found
    return None


def _area_read(diagrams: Diagrams, root: Node) -> ir.Area:
    """The named area whose cells are just those that are read, if there is one."""
    read = diagrams.cells_read(root) - {ir.HERE}
    return next((area for area in lines.AREA_NAMES if set(area) == read), ())


def cover(diagrams: Diagrams, root: Node) -> Iterator[Line]:
    """A greedy cover: first the exceptions, each grown, and last each state's commonest result."""
    every = (1 << diagrams.states) - 1
    usual = list(_commonest(diagrams, root))
    by_default = diagrams.apply(usual.__getitem__, diagrams.cell(ir.HERE))
    left = diagrams.apply(ne, root, by_default)
    area = _area_read(diagrams, root)
    gives = cache(lambda result: diagrams.apply(partial(eq, result), root))
    counts = cache(partial(_count, diagrams))
    while left != diagrams.false:
        point = _some_point(diagrams, left)
        result = diagrams.value(root, point)
        cube = _grown(diagrams, gives(result), tuple(1 << state for state in point))
        if area:
            line = Line(cube, result, shuffled=area)
            covered = _matching(diagrams, line, counts)
            if diagrams.both(covered, gives(result)) == covered:
                left = diagrams.choose(covered, diagrams.false, left)
                yield line
                continue
            area = ()  # the rule depends on where the neighbours are
        line = Line(cube, result, _widest_symmetry(diagrams, gives(result), cube))
        left = diagrams.choose(_matching(diagrams, line, counts), diagrams.false, left)
        yield line
    for result in sorted(set(usual)):
        if own := sum(1 << s for s, to in enumerate(usual) if to == result != s):
            yield Line((*[every] * 8, own), result)


def by_counts(found: Sequence[Line], states: int) -> list[Line] | None:
    """A small table of arrangements as a few lines that only count neighbours, if possible."""
    if len(found) > 200 or any(line.shuffled or line.ties for line in found):
        return None
    diagrams = Diagrams(states, budget=300_000)
    counted: list[Line] = []
    with suppress(TooComplex):
        for line in cover(diagrams, table_diagram(diagrams, found)):
            pictured = not line.shuffled and set(line.cube[:-1]) != {(1 << states) - 1}
            counted.append(line)
            if pictured or len(counted) > len(found) + 2:
                return None
        return counted
    return None


def table_diagram(diagrams: Diagrams, found: Sequence[Line]) -> Node:
    counts = cache(partial(_count, diagrams))
    root = diagrams.cell(ir.HERE)
    for line in reversed(found):
        to = line.result
        result = diagrams.constant(to) if isinstance(to, int) else diagrams.cell(to)
        root = diagrams.choose(_matching(diagrams, line, counts), result, root)
    return root


def _matching(
    diagrams: Diagrams, line: Line, counts: Callable[[ir.StateSet, ir.Area], Node]
) -> Node:
    if not line.shuffled:
        cubes = map(diagrams.cube, lines.images(line.cube, line.symmetry))
        return reduce(lambda either, cube: diagrams.choose(cube, diagrams.true, either), cubes)
    every = (1 << diagrams.states) - 1
    matches = diagrams.cube((*[every] * 8, line.cube[-1]))
    for states, least, most in lines.demands(line, every):
        enough = diagrams.apply(range(least, most + 1).__contains__, counts(states, line.shuffled))
        matches = diagrams.both(matches, enough)
    return matches


def _commonest(diagrams: Diagrams, root: Node) -> Iterator[int]:
    """For each state of the own cell, the result that most neighbourhoods give."""
    shares: Counter[Node] = Counter({root: 1})
    for depth in range(LEAF - 1):
        above, shares = shares, Counter()
        diagrams.spend(len(above) * diagrams.states)
        for node, share in above.items():
            for branch, times in Counter(diagrams.row(node, depth)).items():
                shares[branch] += share * times
    for own in range(diagrams.states):
        diagrams.spend(len(shares))
        results: Counter[int] = Counter()
        for node, share in shares.items():
            results[diagrams.value(node, [own] * LEAF)] += share
        yield max(results, key=lambda result: (results[result], result == own))


def _count(diagrams: Diagrams, states: ir.StateSet, area: ir.Area) -> Node:
    total = diagrams.false
    for offset in area:
        held = diagrams.apply(lambda state: states >> state & 1, diagrams.cell(offset))
        total = diagrams.apply(add, total, held)
    return total


def _some_point(diagrams: Diagrams, node: Node) -> list[int]:
    point = []
    for depth in range(LEAF):
        row = diagrams.row(node, depth)
        point.append(next(s for s, branch in enumerate(row) if branch != diagrams.false))
        node = row[point[-1]]
    return point


def _reached(diagrams: Diagrams, nodes: set[Node], cube: Cube, depths: range) -> set[Node]:
    """The nodes that the cube's states lead to at these depths. It stops early at `false`."""
    for depth in depths:
        if diagrams.false in nodes:
            break
        states = _members(cube[depth])
        diagrams.spend(len(nodes) * len(states) // 4 + 2)
        rows = [diagrams.row(node, depth) for node in nodes]
        nodes = {row[state] for row in rows for state in states}
    return nodes


def _grown(diagrams: Diagrams, region: Node, cube: Cube) -> Cube:
    """`cube`, widened a cell at a time for as long as it stays inside `region`."""
    nodes = {region}
    for depth in range(LEAF):
        rows = [diagrams.row(node, depth) for node in nodes]
        diagrams.spend(len(nodes) * diagrams.states)
        below = range(depth + 1, LEAF)
        columns = [frozenset(column) for column in zip(*rows, strict=True)]
        inside = {
            column: diagrams.false not in _reached(diagrams, set(column), cube, below)
            for column in set(columns)
        }
        states = sum(inside[column] << state for state, column in enumerate(columns))
        cube = (*cube[:depth], states, *cube[depth + 1 :])
        nodes = _reached(diagrams, nodes, cube, range(depth, depth + 1))
    return cube


def _widest_symmetry(diagrams: Diagrams, region: Node, cube: Cube) -> str:
    @cache
    def inside(image: Cube) -> bool:
        return diagrams.false not in _reached(diagrams, {region}, image, range(len(ORDER)))

    choices = {symmetry: lines.images(cube, symmetry) for symmetry in lines.SYMMETRIES}
    valid = [symmetry for symmetry, images in choices.items() if all(map(inside, images))]
    return max(valid, key=lambda symmetry: len(choices[symmetry]))
