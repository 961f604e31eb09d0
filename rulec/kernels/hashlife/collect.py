"""Garbage collection: mark what is held, then slide it together.

Square s has bit `s + leaf_count` of the marks. Squares keep their order, so a new number is a
count of the marks between the old one and square 0.
"""

from rulec.kernels.hashlife.table import CENTRE, LABEL, UNKNOWN, Table, leaf_at, node_at
from rulec.kir.language import Ints32, Words, export, inline, popcount, trailing_zeros


@inline
def _is_marked(marks: Words, bit: int) -> int:
    return marks[bit >> 6] >> (bit & 63) & 1


@export
def mark(table: Table, marks: Words, stack: Ints32, depth: int, links: int, budget: int) -> int:
    """Mark the squares on the stack, and all that their first `links` numbers lead to.

    Gives the depth of the stack when the budget ran out, or 0.
    """
    while depth and budget:
        depth -= 1
        budget -= 1
        square = stack[depth]
        bit = square + table.leaf_count
        if square != UNKNOWN and not _is_marked(marks, bit):
            marks[bit >> 6] |= 1 << (bit & 63)
            if square > 0:
                for link in range(links):
                    stack[depth + link] = node_at(table, square)[link]
                depth += links
    return depth


@inline
def _rank(marks: Words, before: Words, bit: int) -> int:
    return before[bit >> 6] + popcount(marks[bit >> 6] & (1 << (bit & 63)) - 1)


@export
def compact(table: Table, marks: Words, before: Words, held: Ints32, held_count: int) -> None:
    """`before` counts the marks ahead of each word. Results that were not marked are forgotten."""
    origin = table.leaf_count
    leaves = _rank(marks, before, origin)
    for n in range(held_count):
        held[n] = _rank(marks, before, held[n] + origin) - leaves

    kept = 0
    for old in range(1, origin + 1):
        if _is_marked(marks, origin - old):
            kept += 1
            for word in range(table.leaf_words):
                leaf_at(table, -kept)[word] = leaf_at(table, -old)[word]

    kept = 0
    for word in range(origin >> 6, (origin + table.node_count >> 6) + 1):
        bits = marks[word]
        while bits:
            old = word * 64 + trailing_zeros(bits) - origin
            bits &= bits - 1
            if old > 0:
                kept += 1
                source, node = node_at(table, old), node_at(table, kept)
                for link in range(LABEL):
                    bit = source[link] + origin
                    if link < CENTRE or (source[link] != UNKNOWN and _is_marked(marks, bit)):
                        node[link] = _rank(marks, before, bit) - leaves
                    else:
                        node[link] = UNKNOWN
                node[LABEL] = source[LABEL]
    table.node_count, table.leaf_count = kept, leaves
    table.slot_bits = 0  # the index is void
