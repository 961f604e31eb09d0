"""Drawing large frames: choosing colours, and spelling them for the frame stream."""

from rulec.kernels.draws import fork
from rulec.kir.language import Bytes, Ints32, Shorts, Words, export, shift_right, where
from rulec.world.draws import COLUMN_STEP, SCRAMBLE

SCRAMBLE_A, SCRAMBLE_B = SCRAMBLE
LOW_HALF = 0xFFFFFFFF
SPACE, NEWLINE = 32, 10


@export
def choose_entries(
    cells: Bytes,
    width: int,
    height: int,
    left: int,
    steady_key: int,
    flicker_key: int,
    layout: Ints32,
    entries: Shorts,
) -> None:
    """`render.pixels.Palette.entries`. The keys are those of the first row, before mixing."""
    for y in range(height):
        steady, flicker = fork(steady_key, y), fork(flicker_key, y)
        row, chosen = cells + y * width, entries + y * width
        for x in range(width):
            palette = layout[row[x]] & LOW_HALF
            key = where(palette & 1 == 1, steady, flicker)
            value = ((left + x) * COLUMN_STEP + key) & LOW_HALF
            value = (value ^ value >> 16) * SCRAMBLE_A & LOW_HALF
            value = (value ^ value >> 15 ^ shift_right(key, 32)) * SCRAMBLE_B & LOW_HALF
            value ^= value >> 15
            chosen[x] = (palette >> 16) + ((value >> 8) * (palette >> 1 & 511) >> 24)


@export
def spell_rows(
    entries: Shorts, width: int, height: int, digits: Words, lengths: Bytes, text: Bytes
) -> int:
    """Gives the length of the text, which needs room for nine bytes a cell and one a row."""
    end = 0
    for y in range(height):
        row = entries + y * width
        for x in range(width):
            # Always nine bytes, padded with spaces: the next number overwrites what is too much.
            entry = row[x]
            length = lengths[entry]
            Words(text + end)[0] = digits[entry]
            text[end + 8] = SPACE
            end += length
        text[end] = NEWLINE
        end += 1
    return end
