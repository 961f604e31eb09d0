"""The characters that stand for states wherever a world is shown as text."""

import sys
from collections.abc import Callable, Iterable, Sequence
from itertools import chain, count
from string import ascii_letters, digits

from rulec import ir


def glyphs(states: Sequence[ir.State], shows: Callable[[str], bool] = bool) -> list[str]:
    """A distinct character for each state: its glyph, or else one that suggests it."""
    own = [g if (g := s.glyph) and g.isprintable() and shows(g) else None for s in states]
    taken, chosen = set(own), []
    for number, (state, glyph) in enumerate(zip(states, own, strict=True)):
        hint = str(state.level) if "[" in state.name else state.name[0]
        liked = ["." if number == ir.EMPTY else hint, hint.upper()]
        spare = chain(filter(shows, liked), ascii_letters, digits, map(chr, count(0xC0)))
        chosen.append(glyph or next(c for c in spare if len(c) == 1 and c not in taken))
        taken.add(chosen[-1])
    return chosen


class Glyphs:
    """Symbols of one width for the states in a report's picture. None is shown as `*`."""

    def __init__(self, program: ir.Program, shown: Iterable[int | None]) -> None:
        self._states = program.states
        # They are chosen for all states, so that a symbol means the same throughout a report.
        symbols = glyphs(self._states, _can_print)
        self._symbols = {s: symbols[s] for s in sorted({s for s in shown if s is not None})}
        self.width = max(map(_columns, self._symbols.values()), default=1)

    def __getitem__(self, state: int | None) -> str:
        symbol = "*" if state is None else self._symbols[state]
        return symbol + " " * (self.width - _columns(symbol))

    def legend(self) -> str:
        return "   ".join(f"{glyph} {self._states[s].name}" for s, glyph in self._symbols.items())


def _columns(text: str) -> int:
    from rich.cells import cell_len  # which is slow to import, and a run to a pipe never needs

    return cell_len(text)


def _can_print(glyph: str) -> bool:
    """A glyph that the output's encoding lacks would be escaped, and break up the picture."""
    encoding = getattr(sys.stdout, "encoding", None) or "utf-8"
    return bool(_columns(glyph) and glyph.encode(encoding, "ignore"))
