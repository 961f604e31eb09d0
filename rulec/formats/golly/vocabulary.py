"""The names, glyphs and colours of an imported rule's states, classes and neighbourhoods."""

import re
import string
import textwrap
import unicodedata
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field

from rulec import ir
from rulec.front.check.names import built_ins
from rulec.front.syntax.tokens import RESERVED

# No state may have these names. The last three are used by the text of imported rules.
_TAKEN = RESERVED.union(built_ins.TAKEN, ("beside", "unknown", "lookup"))
# Golly's letters first, so that a drawing reads like its RLE.
GLYPHS = "." + string.ascii_uppercase + string.ascii_lowercase + string.digits
GLYPHS += "".join(map(chr, range(0x400, 0x482))) + "".join(map(chr, range(0x100, 0x140)))
BACKGROUND = 0x303030


@dataclass
class Vocabulary:
    states: list[str]
    declarations: list[str]
    _classes: dict[ir.StateSet, str] = field(default_factory=dict)
    _extras: dict[str, str] = field(default_factory=dict)

    @property
    def every(self) -> ir.StateSet:
        return (1 << len(self.states)) - 1

    def set_text(self, states: ir.StateSet) -> str:
        """The set as one word. A class is declared for it if need be."""
        if states in self._classes:
            return self._classes[states]
        inside, outside = ir.members(states), ir.members(self.every & ~states)
        if not outside:
            return "*"
        if len(inside) == 1:
            return self.states[inside[0]]
        if len(outside) == 1:
            return "!" + self.states[outside[0]]
        few = inside if len(inside) <= len(outside) else outside
        union = " | ".join(self.states[state] for state in few)
        name = ("one_of_" if few is inside else "none_of_") + "_".join(map(str, few))
        name = name if len(few) <= 4 else f"group{len(self._classes) + 1}"
        self._classes[states] = name = unused(name, self.states)
        self._declare(name, f"class {name} = {union if few is inside else f'!({union})'}")
        return name

    def declare_area(self, name: str, area: Sequence[ir.Offset]) -> None:
        self._declare(name, f"neighbourhood {name} = " + " ".join(f"({x},{y})" for x, y in area))

    def _declare(self, name: str, statement: str) -> None:
        self._extras[name] = textwrap.fill(statement, 100, subsequent_indent="    ")

    def paragraphs(self) -> list[str]:
        return ["\n".join(self.declarations), "\n".join(self._extras.values())]


def colour_text(colour: int) -> str:
    return "#" + colour.to_bytes(3, "little").hex()


def gradient(first: int, last: int, states: int) -> dict[int, int]:
    """Colours for the states from 1 on."""
    ends = list(zip(first.to_bytes(3, "little"), last.to_bytes(3, "little"), strict=True))
    steps = max(states - 2, 1)
    return {
        state: int.from_bytes(bytes(a + (b - a) * (state - 1) // steps for a, b in ends), "little")
        for state in range(1, states)
    }


def default_colours(states: int) -> dict[int, int]:
    return {0: BACKGROUND, **gradient(0x0000FF, 0x00FFFF, states)}


def numbered(states: int, names: Mapping[int, str], colours: Mapping[int, int]) -> Vocabulary:
    """The states of a table or a tree, under the names that its author gave them."""
    chosen: list[str] = []
    for state in range(states):
        plain = unicodedata.normalize("NFKD", names.get(state, "")).encode("ascii", "ignore")
        name = "_".join(re.findall(r"[A-Za-z0-9_]+", plain.decode()))[:32].rstrip("_")
        if not name or name[0].isdigit():
            name = f"s{state}" if state else "empty"
        chosen.append(unused(name if name not in chosen else f"{name}_{state}", chosen))
    colours = {**default_colours(states), **colours}
    width = max(map(len, chosen))
    return Vocabulary(
        chosen,
        [
            f"state {name:{width}} '{GLYPHS[state]}' {colour_text(colours[state])}"
            for state, name in enumerate(chosen)
        ],
    )


def generations(states: int, colours: Sequence[int] = ()) -> Vocabulary:
    """`dead`, `alive`, and as many dying states as are left."""
    if states == 2:
        dead, alive = map(colour_text, colours) if len(colours) == 2 else ("black", "white")
        return Vocabulary(
            ["dead", "alive"], [f"state dead  '.' {dead}", f"state alive 'o' {alive}"]
        )
    shades = default_colours(states)
    declarations = [f"state dead  '.' {colour_text(BACKGROUND)}", "state alive 'A' red"]
    if states == 3:
        return Vocabulary(["dead", "alive", "dying"], [*declarations, "state dying 'B' yellow"])
    family = f"state dying[2..{states - 1}] '{GLYPHS[2:states]}' {colour_text(shades[2])} yellow"
    names = ["dead", "alive", *(f"dying[{state}]" for state in range(2, states))]
    return Vocabulary(names, [*declarations, family])


def unused(name: str, others: Sequence[str]) -> str:
    while name in _TAKEN or name in others:
        name += "_"
    return name
