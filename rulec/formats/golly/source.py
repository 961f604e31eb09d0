"""An imported rule, put in a world and written out as a whole `.rules` file.

If only a name stands for the rule, the file gets a checksum, to tell whether it has been edited.
"""

import re
import zlib
from collections.abc import Iterable
from dataclasses import dataclass

from rulec.base.errors import RulecError, printable
from rulec.formats.golly.grids import Grid
from rulec.formats.golly.vocabulary import Vocabulary
from rulec.front.syntax import limits

WINDOW = (128, 96)
TUBE_RULES = 3  # a tube is a grid that is infinite one way; these rules guard its ends
TUBE_STATE = "unknown"  # the state of the cells that a tube's ends could have affected
_TUBE_ROOM = 1024
# Saving reads these lines back, to name the rule in the header, and to carry it along.
EMBEDDED = "// It came inside its pattern."
RENAMED = "// Its file has a name that Golly cannot look for."
_FILELESS = EMBEDDED, RENAMED
HEADING = re.compile(rf"{limits.IMPORTED}(\S+), with ([0-9]+) states\.\n")
_CHECKSUM = "// Checksum of its rules, by which a saved world knows whether they were edited: "
_CHECKSUM_LINE = re.compile(rf"^{_CHECKSUM}([0-9a-f]{{8}})$", re.MULTILINE)
_DEFINITION = re.compile(r"^[ \t]*(?:class|neighbou?rhood) .*(?:\n[ \t]+\S.*)*", re.MULTILINE)
_LAYOUT = re.compile(r"//.*|\s+")


@dataclass(frozen=True)
class Automaton:
    name: str
    words: Vocabulary
    rules: list[str]
    reach: int = 1
    note: str = ""
    scene: str = ""
    wakes: bool = False  # it brings empty space to life
    named: bool = False  # its name does not spell out its rules


def source(
    automaton: Automaton, grid: Grid, window: tuple[int, int] = WINDOW, written: str = ""
) -> str:
    """`window` is what is shown along a side that the grid leaves infinite.

    `written` is the rule as the user gave it, without its grid, for errors to quote.
    """
    name = printable(automaton.name).replace("\n", " ")
    written = written or name
    if automaton.wakes and not grid.finite:
        raise RulecError(
            f"`{written}` brings empty space to life, so it needs a bounded grid, "
            f"as in `{written}:T100,100`"
        )
    guards = [] if grid.finite or grid.infinite else _tube_guards(automaton, grid)
    if len(automaton.rules) + TUBE_RULES * bool(guards) > limits.IMPORTED_RULES:
        raise RulecError(f"`{written}` would be past the limit of {limits.IMPORTED_RULES:,} rules")
    states = [*automaton.words.states, TUBE_STATE] if guards else automaton.words.states
    heading = f"{limits.IMPORTED}{name}{grid.suffix}, with {len(states)} states."
    comments, declarations = [heading, *automaton.note.splitlines()], automaton.words.paragraphs()
    # A rule that has no file is saved along with its world, edits and all.
    if automaton.named and not automaton.note.startswith(_FILELESS):
        comments.append(checksum_line(states, "\n".join(declarations), automaton.rules))
    paragraphs = [
        "\n".join(comments),
        "\n".join(settings(grid, window)),
        *declarations,
        *guards,
        _joined(automaton.rules),
        automaton.scene,
    ]
    text = "\n\n".join(filter(None, paragraphs)) + "\n"
    if len(text.encode()) > limits.IMPORTED_BYTES:
        raise RulecError(
            f"`{written}` would be past the limit of {limits.IMPORTED_BYTES >> 20} MiB"
        )
    return text


def fileless_name(text: str) -> str | None:
    """The name of an imported rule, if no file can be found by it."""
    heading = HEADING.match(text)
    fileless = heading and text.startswith(_FILELESS, heading.end())
    return heading[1].partition(":")[0] if heading and fileless else None


def settings(grid: Grid, window: tuple[int, int]) -> list[str]:
    if grid.infinite:
        return [f"size {window[0]} x {window[1]}", "edges infinite"]
    sides = ["wrap" if grid.wraps and side else "wall" for side in (grid.width, grid.height)]
    width, height = grid.width or window[0] + _TUBE_ROOM, grid.height or window[1] + _TUBE_ROOM
    return [f"size {width} x {height}", "edges " + ", ".join(dict.fromkeys(sides))]


def _tube_guards(automaton: Automaton, grid: Grid) -> list[str]:
    """Rules for a tube. It runs as a long finite world, and marks the cells its ends affect."""
    if len(automaton.words.states) == 256:
        raise RulecError(f"the grid `{grid.suffix}` needs a state of its own, and all 256 are used")
    axis, length = ("y", "height") if grid.width else ("x", "width")
    reach, empty = automaton.reach, automaton.words.states[0]
    near, area = f"({axis} < {reach} or {axis} >= {length} - {reach})", f"moore({reach})"
    return [
        "// Golly's grid is endless, and this one is only long. Every cell that its ends could\n"
        "// have affected turns `unknown`; if you see any, make the world longer.\n"
        f"state {TUBE_STATE} '?' magenta",
        f"rule stay_unknown {{ [{TUBE_STATE}] -> stay }}\n"
        f"rule reach_an_end {{ [*] if {near} and count(!{empty}, {area}) > 0 -> {TUBE_STATE} }}\n"
        f"rule spread_doubt {{ [*] if count({TUBE_STATE}, {area}) > 0 -> {TUBE_STATE} }}",
    ]


def _joined(rules: list[str]) -> str:
    """One-line rules stand together; the others have an empty line around them."""
    text = "\n".join(f"\n{rule}\n" if "\n" in rule else rule for rule in rules)
    return text.replace("\n\n\n", "\n\n").strip()


def checksum_line(states: Iterable[str], declarations: str, rules: Iterable[str]) -> str:
    """The comment with the checksum. It ignores colours, glyphs, comments and layout."""
    meaning = "\n".join([*states, *_DEFINITION.findall(declarations), *rules])
    return f"{_CHECKSUM}{zlib.crc32(_LAYOUT.sub('', meaning).encode()):08x}"


def is_edited(text: str, states: Iterable[str], rules: Iterable[str]) -> bool:
    """Whether the rules differ from the checksum. A file without one counts as unedited."""
    found = _CHECKSUM_LINE.search(text)
    return found is not None and found[0] != checksum_line(states, text, rules)
