"""The limits of the language."""

from decimal import Decimal
from fractions import Fraction

SOURCE_BYTES = 4 * 2**20  # of a file and all that it uses
FILES = 100
STATES = 256
COLOURS = 256
RULES = 4096
PASSES = 64
MARKED_PASSES = 8
REPEAT = 64
LONG_REPEAT = 2**31  # with `order one` or `until still`
LOOP_DEPTH = 4  # of such passes inside each other
REACH = 64
QUANTITIES = 32
EVENTS = 255  # different names
CHOICES = 255  # cells in the area of a `best` or a `pick`
VARIANTS = 256  # different sets of params that tests give
OFFSETS = 256  # the most values that a computed offset may have
PARTS = 20_000  # of one expression, once its `let`s and computed offsets are written out
PROGRAM_PARTS = 1_000_000  # of all such expressions together
NESTING = 100
TOKENS = 500_000  # of one statement, condition or change
TERMS = 10_000
WHOLE = 2**63  # the first whole number that is too large
REAL = 2**128 - 2**104  # the largest real
DECIMAL_PLACES = 100

# A rule that comes from Golly is as long as its table makes it.
IMPORTED = "// Golly's rule "  # how such a file starts
IMPORTED_BYTES = 64 * 2**20
IMPORTED_RULES = 2**18


def size_passed(size: Fraction | Decimal, is_whole: bool) -> str | None:
    """The limit in words, if a literal or a param is too large, and otherwise None."""
    if is_whole:
        return "whole numbers stay below 2^63" if size >= WHOLE else None
    return "reals stay within about 3.4e38 of 0" if size > REAL else None


def source_bytes(source: str | bytes) -> int:
    return IMPORTED_BYTES if is_imported(source) else SOURCE_BYTES


def rules(text: str) -> int:
    return IMPORTED_RULES if is_imported(text) else RULES


def is_imported(source: str | bytes) -> bool:
    start = source[:64] if isinstance(source, str) else source[:64].decode(errors="replace")
    return start.lstrip("\ufeff").startswith(IMPORTED)


def displaced_heading(source: str | bytes) -> str:
    """A fix, if something was put above the line that gives an imported file its limits."""
    heading = f"\n{IMPORTED}"
    found = heading in source if isinstance(source, str) else heading.encode() in source
    if not found or is_imported(source):
        return ""
    return f"an imported file has higher limits while `{IMPORTED}...` is its first line"
