"""Gosper's recursion, on an explicit stack so that it can pause at any point.

A node's future comes from two rounds on squares of half its side: nine that overlap, and then
four made of their results. Level 1 is a node of four leaves, which the base case works out.
"""

from rulec.kernels.hashlife.table import (
    CENTRE,
    LABEL,
    PARTIAL,
    UNKNOWN,
    Table,
    fetch_slot,
    find_leaf,
    join,
    leaf_at,
    leaf_hash,
    node_at,
    node_hash,
    pair,
)
from rulec.kir.language import (
    Ints32,
    Record,
    Words,
    call,
    export,
    inline,
    prefetch,
    shift_right,
    where,
)

# The squares that a frame holds. Each of the nine and the four is replaced by its result.
HELD = 16
NINE, REGROUP, FOUR, DONE, OWN = 0, 9, 10, 14, 15
FRESH = -1
MOST_ADDED = 24  # squares, between two chances to pause


class Frame(Record):
    """The work on one level."""

    wanted: int  # CENTRE, FULL or PARTIAL
    position: int  # FRESH, or the first of its squares that is yet to be replaced
    first: int  # what a PARTIAL wants of the nine,
    second: int  # and of the four
    label: int  # of this level's PARTIAL


class Jump(Record):
    frames: Frame  # by level
    held: Ints32  # by level
    level: int
    top: int  # its result lands in the first square held by the level above
    base_case: int  # (context, nw, ne, sw, se, result, generations, t)
    context: int
    base_cost: int  # in frames
    full_generations: int  # of the base case
    partial_generations: int
    t: int
    results: Words  # room for nine leaves
    hashes: Words  # and their hashes


@inline
def _between(west: int, east: int) -> int:
    """The pair that straddles two pairs."""
    return shift_right(west, 32) | east << 32


def _join(table: Table, north: int, south: int) -> int:
    return join(table, north, south)


@inline
def _split(table: Table, node: Ints32, held: Ints32) -> None:
    nw, ne = Words(node_at(table, node[0])), Words(node_at(table, node[1]))
    sw, se = Words(node_at(table, node[2])), Words(node_at(table, node[3]))
    top, upper = _between(nw[0], ne[0]), _between(nw[1], ne[1])
    lower, bottom = _between(sw[0], se[0]), _between(sw[1], se[1])
    fetch_slot(table, node_hash(top, upper))
    fetch_slot(table, node_hash(nw[1], sw[0]))
    fetch_slot(table, node_hash(upper, lower))
    fetch_slot(table, node_hash(ne[1], se[0]))
    fetch_slot(table, node_hash(lower, bottom))
    held[0], held[2], held[6], held[8] = node[0], node[1], node[2], node[3]
    held[1] = _join(table, top, upper)
    held[3] = _join(table, nw[1], sw[0])
    held[4] = _join(table, upper, lower)
    held[5] = _join(table, ne[1], se[0])
    held[7] = _join(table, lower, bottom)


@inline
def _regroup(table: Table, held: Ints32) -> None:
    top_west, top_east = pair(held[0], held[1]), pair(held[1], held[2])
    west, east = pair(held[3], held[4]), pair(held[4], held[5])
    bottom_west, bottom_east = pair(held[6], held[7]), pair(held[7], held[8])
    fetch_slot(table, node_hash(top_west, west))
    fetch_slot(table, node_hash(top_east, east))
    fetch_slot(table, node_hash(west, bottom_west))
    fetch_slot(table, node_hash(east, bottom_east))
    held[FOUR] = _join(table, top_west, west)
    held[FOUR + 1] = _join(table, top_east, east)
    held[FOUR + 2] = _join(table, west, bottom_west)
    held[FOUR + 3] = _join(table, east, bottom_east)


@inline
def _recall(table: Table, square: int, wanted: int, label: int) -> int:
    node = node_at(table, square)
    if wanted == PARTIAL and square != 0 and node[LABEL] != label:
        return UNKNOWN
    return node[wanted]


@inline
def _remember(table: Table, square: int, wanted: int, label: int, result: int) -> None:
    node = node_at(table, square)
    node[wanted] = result
    if wanted == PARTIAL:
        node[LABEL] = label


def _run_base_cases(table: Table, jump: Jump, held: Ints32, count: int, wanted: int) -> int:
    """Replace nodes of level 1 by their results. Gives the number that were not known.

    In three sweeps, so that the memory which each needs is on its way while others are worked on.
    """
    label, missing = jump.frames[1].label, 0
    for n in range(count):
        known = _recall(table, held[n], wanted, label)
        if known == UNKNOWN:
            missing |= 1 << n
            for corner in range(4):
                prefetch(leaf_at(table, node_at(table, held[n])[corner]))
        else:
            held[n] = known
    if not missing:
        return 0
    generations = jump.partial_generations if wanted == PARTIAL else jump.full_generations
    generations = 0 if wanted == CENTRE else generations
    for n in range(count):
        if missing >> n & 1:
            node, cells = node_at(table, held[n]), jump.results + n * table.leaf_words
            nw, ne = leaf_at(table, node[0]), leaf_at(table, node[1])
            sw, se = leaf_at(table, node[2]), leaf_at(table, node[3])
            call(jump.base_case, jump.context, nw, ne, sw, se, cells, generations, jump.t)
            jump.hashes[n] = leaf_hash(table, cells)
            fetch_slot(table, jump.hashes[n])
    worked = 0
    for n in range(count):
        if missing >> n & 1:
            leaf = find_leaf(table, jump.results + n * table.leaf_words, jump.hashes[n])
            _remember(table, held[n], wanted, label, leaf)
            held[n] = leaf
            worked += 1
    return worked


@export
def advance(table: Table, jump: Jump, budget: int) -> int:
    """Work until the jump is done, which gives 1, or the budget or the table runs out."""
    level = jump.level
    while level <= jump.top and budget > 0 and table.spare >= MOST_ADDED:
        budget -= 1
        frame, held = jump.frames[level], jump.held + level * HELD
        position, wanted = frame.position, frame.wanted
        if position == FRESH:
            node = node_at(table, held[OWN])
            if wanted == CENTRE:
                for corner in range(4):
                    held[FOUR + corner] = node_at(table, node[corner])[3 - corner]
            else:
                _split(table, node, held)
            position = where(wanted == CENTRE, DONE, NINE)

        below, asked = jump.frames[level - 1], wanted
        while position != DONE:
            if position == REGROUP:
                _regroup(table, held)
                position += 1
            end = where(position < REGROUP, REGROUP, DONE)
            if wanted == PARTIAL:
                asked = frame.first if position < REGROUP else frame.second
            if level == 2:
                worked = _run_base_cases(table, jump, held + position, end - position, asked)
                budget -= worked * jump.base_cost
                position = end
            while position < end:
                known = _recall(table, held[position], asked, below.label)
                if known == UNKNOWN:
                    break
                held[position] = known
                position += 1
            if position < end:
                break

        if position == DONE:
            north, south = pair(held[FOUR], held[FOUR + 1]), pair(held[FOUR + 2], held[FOUR + 3])
            result = _join(table, north, south)
            _remember(table, held[OWN], wanted, frame.label, result)
            level += 1
            above = jump.frames[level]
            held[HELD + above.position] = result
            above.position += 1
        else:
            frame.position = position
            below.wanted, below.position = asked, FRESH
            held[OWN - HELD] = held[position]
            level -= 1
    jump.level = level
    return level > jump.top
