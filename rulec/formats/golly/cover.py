"""From a decision diagram to a short list of transitions that mean the same."""

from collections import Counter
from collections.abc import Callable, Iterator, Sequence
from contextlib import suppress
from functools import cache, partial, reduce
from itertools import combinations_with_replacement, islice, pairwise
from math import comb
from operator import add, eq, ne

from rulec import ir
from rulec.formats.golly import lines
from rulec.formats.golly.diagrams import LEAF, ORDER, Cube, Diagrams, Node, TooIntricate
from rulec.formats.golly.lines import Line
from rulec.front.syntax import limits


def tree_cover(diagrams: Diagrams, root: Node) -> list[Line]:
    """A short list where one is found soon, and else one that goes through every case."""
    with suppress(TooIntricate):
        found = list(islice(cover(diagrams, root), limits.IMPORTED_RULES + 1))
        if len(found) <= limits.IMPORTED_RULES:
            return found
    area = _area_read(diagrams, root)
    if area and _only_counts(diagrams, root, area):
        return _tallies(diagrams, root, area)
    return _paths(diagrams, root)


def _area_read(diagrams: Diagrams, root: Node) -> ir.Area:
    """The named area whose cells are just those that are read, if there is one."""
    read = diagrams.cells_read(root) - {ir.HERE}
    return next((area for area in lines.AREA_NAMES if set(area) == read), ())


def _only_counts(diagrams: Diagrams, root: Node, area: ir.Area) -> bool:
    """Whether each cell of the area can trade states with the next, and change nothing."""
    nodes = {root}
    for depth, below in pairwise(sorted(map(ORDER.index, area))):
        for node in nodes:
            square = [diagrams.row(branch, below) for branch in diagrams.row(node, depth)]
            if square != list(zip(*square, strict=True)):
                return False
        nodes = {branch for node in nodes for branch in diagrams.row(node, depth)}
    return True


def _tallies(diagrams: Diagrams, root: Node, area: ir.Area) -> list[Line]:
    """A line for each tally of the neighbours' states, and each result that it can have."""
    states, found = range(diagrams.states), []
    if comb(len(states) + len(area) - 1, len(area)) > limits.IMPORTED_RULES:
        raise TooIntricate
    for tally in combinations_with_replacement(states, len(area)):
        held = dict(zip(area, tally, strict=True))
        ring = [1 << held[at] if at in held else (1 << len(states)) - 1 for at in ORDER[:-1]]
        cells = [held.get(at, 0) for at in ORDER[:-1]]
        owns: Counter[int] = Counter()
        for own in states:
            owns[diagrams.value(root, [*cells, own])] += 1 << own
        made = (Line((*ring, own), result, shuffled=area) for result, own in owns.items())
        found += [line for line in made if not line.stays]
        if len(found) > limits.IMPORTED_RULES:
            raise TooIntricate
    return found


def _paths(diagrams: Diagrams, root: Node) -> list[Line]:
    """A line for each way through the diagram that changes the cell."""

    @cache
    def forks(node: Node, depth: int) -> dict[Node, ir.StateSet]:
        found: dict[Node, ir.StateSet] = {}
        for state, branch in enumerate(diagrams.row(node, depth)):
            if depth < LEAF - 1 or diagrams.branches[branch] != (state,):
                found[branch] = found.get(branch, 0) | 1 << state
        return found

    @cache
    def count(node: Node, depth: int) -> int:
        return 1 if depth == LEAF else sum(count(to, depth + 1) for to in forks(node, depth))

    def walk(node: Node, cube: Cube) -> Iterator[Line]:
        if len(cube) == LEAF:
            yield Line(cube, diagrams.branches[node][0])
        elif count(node, len(cube)):
            for branch, states in forks(node, len(cube)).items():
                yield from walk(branch, (*cube, states))

    if count(root, 0) > limits.IMPORTED_RULES:
        raise TooIntricate
    return list(walk(root, ()))


def cover(diagrams: Diagrams, root: Node) -> Iterator[Line]:
    """Each state's commonest result goes last, and the exceptions, grown greedily, before it."""
    every = (1 << diagrams.states) - 1
    usual = [_commonest(diagrams, root, own) for own in range(diagrams.states)]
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
            area = ()  # the rule minds where its neighbours are
        line = Line(cube, result, _widest_symmetry(diagrams, gives(result), cube))
        left = diagrams.choose(_matching(diagrams, line, counts), diagrams.false, left)
        yield line
    for result in sorted(set(usual)):
        if own := sum(1 << s for s, to in enumerate(usual) if to == result != s):
            yield Line((*[every] * 8, own), result)


def by_counts(found: Sequence[Line], states: int) -> list[Line] | None:
    """A small table that spells out arrangements, as a few lines that only count neighbours."""
    if len(found) > 200 or any(line.shuffled or line.ties for line in found):
        return None
    diagrams = Diagrams(states, budget=300_000)
    counted: list[Line] = []
    with suppress(TooIntricate):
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


def _commonest(diagrams: Diagrams, root: Node, own: int) -> int:
    shares: Counter[Node] = Counter({root: 1})
    for depth in range(LEAF - 1):
        above, shares = shares, Counter()
        for node, share in above.items():
            for branch, times in Counter(diagrams.row(node, depth)).items():
                shares[branch] += share * times
    results: Counter[int] = Counter()
    for node, share in shares.items():
        results[diagrams.value(node, [own] * LEAF)] += share
    return max(results, key=lambda result: (results[result], result == own))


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
    """Where `nodes` lead, over the cube's states at these depths; it gives up at `false`."""
    for depth in depths:
        if diagrams.false in nodes:
            break
        states = _members(cube[depth])
        rows = [diagrams.row(node, depth) for node in nodes]
        nodes = {row[state] for row in rows for state in states}
    return nodes


@cache
def _members(states: ir.StateSet) -> list[int]:
    return ir.members(states)


def _grown(diagrams: Diagrams, region: Node, cube: Cube) -> Cube:
    """`cube`, widened a cell at a time for as long as it stays inside `region`."""
    nodes = {region}
    for depth in range(LEAF):
        rows = [diagrams.row(node, depth) for node in nodes]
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
