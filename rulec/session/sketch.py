"""Small grids and sets of states as text, for the reports of `rulec test` and `rulec explain`."""

import sys
from collections.abc import Iterable
from itertools import groupby

from rich.cells import cell_len

from rulec import ir
from rulec.base.span import Span
from rulec.session.glyphs import glyphs


class Glyphs:
    """A symbol for each of the states shown, all equally wide. None is `*`."""

    def __init__(self, program: ir.Program, shown: Iterable[int | None]) -> None:
        self._states = program.states
        # Chosen for all states, so that a symbol means the same in every picture of a report.
        symbols = glyphs(self._states, _shows)
        self._symbols = {s: symbols[s] for s in sorted({s for s in shown if s is not None})}
        self.width = max(map(cell_len, self._symbols.values()), default=1)

    def __getitem__(self, state: int | None) -> str:
        symbol = "*" if state is None else self._symbols[state]
        return symbol + " " * (self.width - cell_len(symbol))

    def legend(self) -> str:
        return "   ".join(f"{glyph} {self._states[s].name}" for s, glyph in self._symbols.items())


def _shows(glyph: str) -> bool:
    """One that the output's encoding lacks would be spelt out, and break up the picture."""
    encoding = getattr(sys.stdout, "encoding", None) or "utf-8"
    return bool(cell_len(glyph) and glyph.encode(encoding, "ignore"))


def name_states(program: ir.Program, states: ir.StateSet) -> str:
    """A set as a rule could spell it."""
    others = program.every_state & ~states
    if not others:
        return "*"
    listed, excluded = _names(program, states), _names(program, others)
    if listed and len(listed) <= len(excluded) + (len(excluded) > 1):
        return " | ".join(listed)
    return f"!{excluded[0]}" if len(excluded) == 1 else f"!({' | '.join(excluded)})"


def _names(program: ir.Program, states: ir.StateSet) -> list[str]:
    """With each run of a family's members as one name."""
    owners = {f.first + n: f for f in program.families for n in range(f.high - f.low + 1)}
    runs = groupby(enumerate(ir.members(states)), lambda s: (owners.get(s[1]), s[1] - s[0]))
    names = []
    for (family, _), run in runs:
        found = [program.states[state] for _, state in run]
        low, high = found[0].level, found[-1].level
        if family is None or len(found) == 1:
            names += [state.name for state in found]
        elif (low, high) == (family.low, family.high):
            names.append(family.name)
        else:
            names.append(f"{family.name}[{low}..{high}]")
    return names


def line_of(program: ir.Program, span: Span) -> str:
    """With the file, if that is not the one that was asked for."""
    path = span.source.path
    return f"line {span.line}" + ("" if path == program.path else f" of {path}")


def counted(number: int, noun: str) -> str:
    return f"{number:,} {noun}{'' if number == 1 else 's'}"
