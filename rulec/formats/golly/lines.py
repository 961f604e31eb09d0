"""Transitions, which both tables and trees are turned into, and their text as rules."""

from collections import Counter
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from functools import reduce
from itertools import combinations
from operator import or_

from rulec import ir
from rulec.formats.golly.diagrams import NE, NW, ORDER, SE, SW, Cube, E, N, S, W
from rulec.formats.golly.vocabulary import Vocabulary

# Each clockwise, as the columns of a table are.
MOORE = (N, NE, E, SE, S, SW, W, NW)
VON_NEUMANN = (N, E, S, W)
HEX = (N, E, SE, S, W, NW)
LINE = (W, E)
AREA_NAMES: dict[ir.Area, str] = {
    MOORE: "moore",
    VON_NEUMANN: "vonneumann",
    HEX: "hex",
    LINE: "beside",
}

SYMMETRIES = ("", "mirror", "flip", "rotate", "rotate mirror")
_TURNS = {
    "mirror": [ORDER.index((-x, y)) for x, y in ORDER],
    "flip": [ORDER.index((x, -y)) for x, y in ORDER],
    "rotate": [ORDER.index((y, -x)) for x, y in ORDER],
}


@dataclass(frozen=True)
class Line:
    cube: Cube
    result: int | ir.Offset  # a state, or the cell whose state is copied
    symmetry: str = ""
    shuffled: ir.Area = ()  # cells whose order does not matter, only how many hold what
    ties: tuple[ir.Area, ...] = ()  # groups of cells that must hold one and the same state

    @property
    def stays(self) -> bool:
        own = self.cube[-1]
        return self.result == ir.HERE or (isinstance(self.result, int) and own == 1 << self.result)


def images(cube: Cube, symmetry: str) -> set[Cube]:
    found, pending = {cube}, [cube]
    while pending:
        last = pending.pop()
        fresh = {tuple(last[i] for i in _TURNS[word]) for word in symmetry.split()} - found
        found |= fresh
        pending += fresh
    return found


def demands(line: Line, every: ir.StateSet) -> list[tuple[ir.StateSet, int, int]]:
    """The counts, as (states, least, most), under which the shuffled cells can match.

    By Hall's theorem they can if each group of columns has enough cells to choose from.
    """
    wanted = Counter(line.cube[ORDER.index(cell)] for cell in line.shuffled)
    total = len(line.shuffled)
    unions = {
        reduce(or_, group)
        for size in range(1, len(wanted) + 1)
        for group in combinations(wanted, size)
        if _connected(group)
    }
    found = []
    for union in sorted(unions - {every}, key=lambda states: (states.bit_count(), states)):
        least = sum(n for states, n in wanted.items() if not states & ~union)
        alone = all(not states & union or not states & ~union for states in wanted)
        found.append((union, least, least if alone else total))
    exact = [demand for demand in found if demand[1] == demand[2]]
    if len(exact) > 1 and reduce(or_, wanted) == every:
        found.remove(exact[-1])  # the others leave just that many cells for it
    return found


def _connected(group: Sequence[ir.StateSet]) -> bool:
    """Whether the sets overlap in one chain. If not, the demands of the parts are enough."""
    union = group[0]
    for _ in group:
        union = reduce(or_, (states for states in group if states & union))
    return all(states & union for states in group)


def rule_text(name: str, line: Line, words: Vocabulary, conditions: Sequence[str] = ()) -> str:
    if line.stays:
        change = "stay"
    elif isinstance(line.result, int):
        change = words.states[line.result]
    else:
        change = f"at{line.result}"
    cells = dict(zip(ORDER, line.cube, strict=True))
    counts = [_count_text(*demand, line, words) for demand in demands(line, words.every)]
    ties = [test for tie in line.ties for test in _tie_texts(tie, cells[tie[0]], words)]
    tests = [*conditions, *counts, *ties]
    tail = [f"if {' and '.join(tests)}"] * bool(tests) + [f"-> {change}"]
    drawn = [at for at in ORDER if cells[at] != words.every and at not in line.shuffled]
    rows = _picture(cells, [*drawn, ir.HERE], words)
    if len(rows) == 1:
        body = " ".join([*rows, *tail])
    else:
        body = "".join(f"\n    {row}" for row in [*rows, *tail])
    symmetry = line.symmetry if line.ties or len(images(line.cube, line.symmetry)) > 1 else ""
    head = " ".join(filter(None, ["rule", name, symmetry]))
    return f"{head} {{ {body} }}" if len(rows) == 1 else f"{head} {{{body}\n}}"


def _tie_texts(tie: ir.Area, states: ir.StateSet, words: Vocabulary) -> Iterator[str]:
    """Conditions that the cells hold the same state, tested one bit of its rank at a time."""
    members = ir.members(states)
    for bit in range((len(members) - 1).bit_length()):
        half = sum(1 << state for rank, state in enumerate(members) if rank >> bit & 1)
        sides = (words.set_text(side) for side in (states & ~half, half))
        yield "({} or {})".format(*(" and ".join(f"at{at} is {s}" for at in tie) for s in sides))


def _picture(
    cells: dict[ir.Offset, ir.StateSet], drawn: list[ir.Offset], words: Vocabulary
) -> list[str]:
    xs, ys = (range(min(axis), max(axis) + 1) for axis in zip(*drawn, strict=True))
    texts = {at: words.set_text(cells[at]) for at in drawn}
    texts[ir.HERE] = f"[{texts[ir.HERE]}]"
    widths = {x: max(len(texts.get((x, y), "*")) for y in ys) for x in xs}
    return [" ".join(texts.get((x, y), "*").ljust(widths[x]) for x in xs).rstrip() for y in ys]


def _count_text(states: ir.StateSet, least: int, most: int, line: Line, words: Vocabulary) -> str:
    total, comparison = len(line.shuffled), "==" if least == most else ">="
    others = words.every & ~states
    if others.bit_count() < states.bit_count():
        states, least, comparison = others, total - least, comparison.replace(">", "<")
    return f"{count_of(words.set_text(states), line.shuffled, words)} {comparison} {least}"


def count_of(states: str, area: ir.Area, words: Vocabulary) -> str:
    if area == LINE:
        words.declare_area(AREA_NAMES[LINE], LINE)
    return f"count({states})" if area == MOORE else f"count({states}, {AREA_NAMES[area]})"


def within(counts: Sequence[int], *, negated: bool = False) -> str:
    """`== 3`, `in 2..3` or `not in {1, 4..6}`, for sorted counts."""
    if len(counts) == 1:
        return f"{'!=' if negated else '=='} {counts[0]}"
    parts = [str(low) if low == high else f"{low}..{high}" for low, high in ranges(counts)]
    listed = parts[0] if len(parts) == 1 else "{" + ", ".join(parts) + "}"
    return f"not in {listed}" if negated else f"in {listed}"


def ranges(numbers: Sequence[int]) -> list[tuple[int, int]]:
    present = set(numbers)
    lows = [n for n in numbers if n - 1 not in present]
    return list(zip(lows, [n for n in numbers if n + 1 not in present], strict=True))
