"""Writing colours as decimal numbers, for the frame stream."""

from rulec.kir.language import Bytes, Ints32, Words, export, inline, outline

SLOT_BITS = 12
SPACE, NEWLINE, ZERO = b" \n0"


@export
def spell_rows(colours: Ints32, width: int, height: int, memo: Words, text: Bytes) -> int:
    """Returns the length of the text, which needs room for nine bytes a cell and one a row.

    `memo` is a hash table of the colours that were spelt last. It starts with every word at -1.
    A slot has two words: the colour times 16 plus the length of its text, and then its digits.
    """
    end = 0
    for y in range(height):
        row = colours + y * width
        for x in range(width):
            colour = row[x]
            slot = memo + 2 * (colour * 0x9E3779B1 >> 24 & (1 << SLOT_BITS) - 1)
            if slot[0] >> 4 != colour:
                _spell(colour, slot)
            end += _copy(slot, text + end)
        text[end] = NEWLINE
        end += 1
    return end


@export
def spell_states(
    cells: Bytes, width: int, height: int, memo: Words, text: Bytes, colours: Ints32, states: int
) -> int:
    """The same, for states that have one colour each. They need no drawing and no hashing."""
    for state in range(states):
        _spell(colours[state], memo + 2 * state)
    end = 0
    for y in range(height):
        row = cells + y * width
        for x in range(width):
            end += _copy(memo + 2 * row[x], text + end)
        text[end] = NEWLINE
        end += 1
    return end


@inline
def _copy(slot: Words, text: Bytes) -> int:
    """Nine bytes are always written, and the next number overwrites the spare ones."""
    length = slot[0] & 15
    Words(text)[0], text[8] = slot[1], SPACE
    return length


@outline
def _spell(colour: int, slot: Words) -> None:
    digits, length, rest = SPACE << 8 | ZERO + colour % 10, 2, colour // 10
    while rest:
        digits, length, rest = digits << 8 | ZERO + rest % 10, length + 1, rest // 10
    slot[0], slot[1] = colour << 4 | length, digits
