"""Giving every distinct square of cells one number.

Square 0 is empty, whatever its size. Leaves, which hold cells, count down from -1. Nodes, which
hold four smaller squares, count up from 1. Both live in one arena, and fill it from its two ends.
A slot of the index holds a square's number above a few bits of its hash, so a probe seldom has
to look at a square that is not the one it wants.
"""

from rulec.kir.language import Ints32, Record, Words, export, inline, prefetch, shift_right

# A node is eight 32-bit numbers: nw, ne, sw, se, its middle half at three times, and a label.
NODE_INTS = 8
CENTRE = 4  # the middle as it is now
FULL = 5  # as far ahead as the node's own cells decide
PARTIAL = 6  # some nearer time,
LABEL = 7  # which this names; 0 for none
UNKNOWN = -(2**31)

_LOW = 2**32 - 1
_ODD_A, _ODD_B, _ODD_C = 0x2545F4914F6CDD1D, 0x5851F42D4C957F2D, 0x1B03738712FAD5C9
_AHEAD = 16  # how many squares ahead the rebuilding of the index fetches slots


class Table(Record):
    nodes: Ints32  # node 0
    leaves: Words  # leaf 0
    leaf_words: int
    node_count: int  # without square 0
    leaf_count: int
    slots: Ints32
    slot_bits: int
    nodes_indexed: int
    leaves_indexed: int
    spare: int  # how many more squares are sure to fit


@inline
def node_at(table: Table, node: int) -> Ints32:
    return table.nodes + node * NODE_INTS


@inline
def leaf_at(table: Table, leaf: int) -> Words:
    return table.leaves + leaf * table.leaf_words


@inline
def pair(west: int, east: int) -> int:
    """Two squares side by side, as they lie in a node."""
    return west & _LOW | east << 32


@inline
def node_hash(north: int, south: int) -> int:
    mixed = north * _ODD_A + south * _ODD_B
    return shift_right((mixed ^ shift_right(mixed, 32)) * _ODD_C, 32)


@inline
def leaf_hash(table: Table, cells: Words) -> int:
    even = odd = 0
    for word in range(0, table.leaf_words, 2):
        even = (even ^ shift_right(even, 29) ^ cells[word]) * _ODD_A
        odd = (odd ^ shift_right(odd, 29) ^ cells[word + 1]) * _ODD_B
    return node_hash(even ^ shift_right(even, 32), odd ^ shift_right(odd, 32))


@inline
def fetch_slot(table: Table, hashed: int) -> None:
    prefetch(table.slots + (hashed >> 32 - table.slot_bits))


@inline
def join(table: Table, north: int, south: int) -> int:
    """The square made of two pairs."""
    if north | south == 0:
        return 0
    hashed, shift = node_hash(north, south), 32 - table.slot_bits
    place, mask = hashed >> shift, (1 << shift) - 1
    while table.slots[place]:
        slot = table.slots[place]
        if (slot ^ hashed) & mask == 0 and slot > 0:
            known = Words(node_at(table, slot >> shift))
            if (known[0] ^ north) | (known[1] ^ south) == 0:
                return slot >> shift
        place = place + 1 & (1 << table.slot_bits) - 1
    node = table.node_count + 1
    table.node_count = table.nodes_indexed = node
    table.spare -= 1
    table.slots[place] = node << shift | hashed & mask
    fresh = Words(node_at(table, node))
    fresh[0], fresh[1], fresh[2], fresh[3] = north, south, pair(UNKNOWN, UNKNOWN), pair(UNKNOWN, 0)
    return node


@inline
def find_leaf(table: Table, cells: Words, hashed: int) -> int:
    """The leaf that holds `cells`."""
    occupied = 0
    for word in range(table.leaf_words):
        occupied |= cells[word]
    if not occupied:
        return 0
    shift = 32 - table.slot_bits
    place, mask = hashed >> shift, (1 << shift) - 1
    while table.slots[place]:
        slot = table.slots[place]
        if (slot ^ hashed) & mask == 0 and slot < 0:
            known, difference = leaf_at(table, slot >> shift), 0
            for word in range(table.leaf_words):
                difference |= known[word] ^ cells[word]
            if not difference:
                return slot >> shift
        place = place + 1 & (1 << table.slot_bits) - 1
    leaf = -table.leaf_count - 1
    table.leaf_count = table.leaves_indexed = -leaf
    table.spare -= 1
    table.slots[place] = leaf << shift | hashed & mask
    fresh = leaf_at(table, leaf)
    for word in range(table.leaf_words):
        fresh[word] = cells[word]
    return leaf


@export
def add_nodes(table: Table, fours: Words, found: Ints32, count: int) -> None:
    for n in range(count):
        found[n] = join(table, fours[2 * n], fours[2 * n + 1])


@export
def add_leaves(table: Table, leaves: Words, found: Ints32, count: int) -> None:
    for n in range(count):
        cells = leaves + n * table.leaf_words
        found[n] = find_leaf(table, cells, leaf_hash(table, cells))


def _hash_of(table: Table, square: int) -> int:
    if square < 0:
        return leaf_hash(table, leaf_at(table, square))
    node = Words(node_at(table, square))
    return node_hash(node[0], node[1])


def _index_run(table: Table, sign: int, first: int, last: int, hashes: Words) -> None:
    shift = 32 - table.slot_bits
    for start in range(first, last + 1, _AHEAD):
        count = min(_AHEAD, last + 1 - start)
        for n in range(count):
            hashes[n] = _hash_of(table, sign * (start + n))
            fetch_slot(table, hashes[n])
        for n in range(count):
            place = hashes[n] >> shift
            while table.slots[place]:
                place = place + 1 & (1 << table.slot_bits) - 1
            table.slots[place] = sign * (start + n) << shift | hashes[n] & (1 << shift) - 1


@export
def index_more(table: Table, words: int, scratch: Words) -> int:
    """Enter some of the squares that the index lacks, about `words` in size. 1 if any are left."""
    nodes = min(table.node_count, table.nodes_indexed + words // 4)
    leaves = min(table.leaf_count, table.leaves_indexed + words // table.leaf_words + 1)
    _index_run(table, 1, table.nodes_indexed + 1, nodes, scratch)
    _index_run(table, -1, table.leaves_indexed + 1, leaves, scratch)
    table.nodes_indexed, table.leaves_indexed = nodes, leaves
    return nodes < table.node_count or leaves < table.leaf_count
