"""The characters that stand for states wherever a world is shown as text."""

from collections.abc import Callable, Sequence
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
