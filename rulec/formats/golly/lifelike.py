"""Rules of the 3x3 square in which a neighbour is alive or is not, and their rule strings.

B/S, Generations, Hensel's letters, MAP and Wolfram's numbers all come down to one table.
"""

from __future__ import annotations

import base64
import re
from collections.abc import Iterator
from dataclasses import dataclass
from functools import cache

from rulec import ir
from rulec.base.errors import RulecError
from rulec.formats.file_warnings import Warn, ignore
from rulec.formats.golly import lines
from rulec.formats.golly.diagrams import LEAF, NE, NW, ORDER, SE, SW, Diagrams, E, N, Node, S, W

# A table's index has a bit for each cell, in reading order from the highest.
BIT = {(x, y): 1 << 4 - 3 * y - x for y in (-1, 0, 1) for x in (-1, 0, 1)}
CENTRE = BIT[ir.HERE]
SUFFIXES: dict[str, ir.Area] = {"": lines.MOORE, "V": lines.VON_NEUMANN, "H": lines.HEX}

_HENSEL: dict[int, dict[str, ir.Area]] = {
    1: {"c": (NE,), "e": (N,)},
    2: {"a": (N, NE), "c": (NE, SE), "e": (N, E), "i": (N, S), "k": (N, SE), "n": (NE, SW)},
    3: {
        "a": (N, NE, E), "c": (NE, SE, SW), "e": (N, E, S), "i": (N, NE, NW), "j": (N, NE, W),
        "k": (N, E, SW), "n": (N, NE, SE), "q": (N, NE, SW), "r": (N, NE, S), "y": (N, SE, SW),
    },
    4: {
        "a": (N, NE, E, SE), "c": (NE, SE, SW, NW), "e": (N, E, S, W), "i": (N, NE, SE, S),
        "j": (N, NE, S, W), "k": (N, NE, SE, W), "n": (N, NE, SE, NW), "q": (N, NE, E, SW),
        "r": (N, NE, E, S), "t": (N, NE, S, NW), "w": (N, NE, SW, W), "y": (N, NE, SE, SW),
        "z": (N, NE, S, SW),
    },
}  # fmt: skip
_ONLY = "_"  # the one class of 0 or 8 neighbours, which has no letter
_LIST = r"((?:[0-9]-?[aceijknqrtwyzmop]*)*)"
_STATES = r"(?:/[cg]?|[cg])([0-9]{1,9})"
_SPELLINGS = [  # each with whether birth comes first
    (re.compile(rf"b{_LIST}(?:[/_]?s|[/_]){_LIST}(?:{_STATES})?"), True),
    (re.compile(rf"(?:s{_LIST}(?:[/_]?b|[/_]))(?:{_LIST})(?:{_STATES})?"), False),
    (re.compile(rf"{_LIST}[/_]b?{_LIST}(?:{_STATES})?"), False),
    (re.compile(rf"{_LIST}[/_]s{_LIST}(?:{_STATES})?"), True),
    (re.compile(rf"b{_LIST}()(?:/[cg]([0-9]{{1,9}}))?"), True),
    (re.compile(rf"s{_LIST}()(?:/[cg]([0-9]{{1,9}}))?"), False),
]
_ODD_SPELLINGS = [  # of two states only
    (re.compile(rf"{_LIST}s{_LIST}()"), True),
    (re.compile(rf"{_LIST}b{_LIST}()"), False),
    (re.compile(rf"{_LIST}b[/_]{_LIST}s()"), True),
    (re.compile(rf"{_LIST}s[/_]{_LIST}b()"), False),
]
_MAP = re.compile(
    r"(?i:MAP)([A-Za-z0-9+/]{86}|[A-Za-z0-9+/]{22}|[A-Za-z0-9+/]{6})(?:==)?(?:/([0-9]{1,9}))?"
)
# A minus with no letters, or a count that has letters and comes twice.
_ODD_LIST = re.compile(r"-(?![a-z])|([0-9])[-a-z][^/]*\1|([0-9])[^/]*\2[-a-z]")
_MAP_AREAS = {86: lines.MOORE, 6: lines.VON_NEUMANN}


@dataclass(frozen=True)
class LifeLike:
    table: tuple[bool, ...]  # for each index, whether the cell is alive next
    states: int = 2

    @property
    def wakes(self) -> bool:
        """Whether empty space comes alive, as under B0."""
        return self.table[0]

    @property
    def strobes(self) -> bool:
        """Whether empty space comes alive and dies again, for ever."""
        return self.wakes and not self.table[-1]

    def writing_inverted(self) -> LifeLike:
        return LifeLike(tuple(not alive for alive in self.table))

    def reading_inverted(self) -> LifeLike:
        return LifeLike(self.table[::-1])


def mask(area: ir.Area) -> int:
    return sum(BIT[offset] for offset in area)


@cache
def classes(count: int) -> dict[str, frozenset[int]]:
    """Hensel's letters for this many neighbours, each with the indices that it stands for."""
    ring = mask(lines.MOORE)
    if count > 4:
        return {key: frozenset(ring ^ i for i in held) for key, held in classes(8 - count).items()}
    found = {}
    for letter, example in _HENSEL.get(count, {_ONLY: ()}).items():
        turned = lines.images(tuple(at in example for at in ORDER), "rotate mirror")
        found[letter] = frozenset(
            sum(BIT[at] * live for at, live in zip(ORDER, image, strict=True)) for image in turned
        )
    return found


def parse(rule: str, warn: Warn = ignore) -> LifeLike | None:
    """None if `rule` is no rule string of this family."""
    if mapped := _MAP.fullmatch(rule):
        return LifeLike(_map_table(mapped[1]), checked_states(int(mapped[2] or 2), rule))
    text = "".join(rule.lower().split())
    if wolfram := re.fullmatch(r"w([0-9]{1,9})", text):
        return _wolfram(int(wolfram[1]), rule)
    if prefixed := re.fullmatch(r"g([0-9]+)(b.*s[^vh]*)([vh]?)", text):  # as apgsearch spells it
        text = f"{prefixed[2]}/{prefixed[1]}{prefixed[3]}"
    suffixed = re.fullmatch(r"(.*?)([vh]?)((?:/[cg]?[0-9]+)?)", text)
    assert suffixed
    area = SUFFIXES[suffixed[2].upper()]
    for form in (*_SPELLINGS, *_ODD_SPELLINGS):
        pattern, birth_first = form
        if match := pattern.fullmatch(suffixed[1] + suffixed[3]):
            first, second = _listed(match[1], area, rule), _listed(match[2], area, rule)
            birth, survival = (first, second) if birth_first else (second, first)
            table = [i & mask(area) in (survival if i & CENTRE else birth) for i in range(512)]
            found = LifeLike(tuple(table), checked_states(int(match[3] or 2), rule))
            if form in _ODD_SPELLINGS or _ODD_LIST.search(f"{match[1]}/{match[2]}"):
                warn(f"`{rule}` is read as `{spelling(found)}`")
            return found
    return None


def checked_states(states: int, rule: str) -> int:
    if not 2 <= states <= 256:
        raise RulecError(f"`{rule}` has {states} states, and the limit is from 2 to 256")
    return states


def _listed(text: str, area: ir.Area, rule: str) -> set[int]:
    """The arrangements of neighbours that one side of a rule string names.

    Only a count's first mention brings in all of its letters. Later ones add or remove their own.
    """
    found: set[int] = set()
    mentioned = set()
    for digit, minus, letters in re.findall(r"([0-9])(-?)([a-z]*)", text):
        count = int(digit)
        if count > len(area):
            raise RulecError(f"`{rule}` counts {count} neighbours, and a cell has {len(area)}")
        if letters and area != lines.MOORE:
            kind = "hexagonal" if area == lines.HEX else "von Neumann"
            raise RulecError(f"`{rule}` is a non-totalistic {kind} rule; rulec does not support it")
        known = classes(count)
        if unknown := sorted(set(letters) - set(known)):
            choice = f"its letters are {''.join(known)}" if 0 < count < 8 else "it takes none"
            raise RulecError(f"in `{rule}`, {count} has no letter `{unknown[0]}`; {choice}")
        if count not in mentioned and (minus or not letters):
            found = found.union(*known.values())
        named = [known[letter] for letter in letters]
        found = found.difference(*named) if minus else found.union(*named)
        mentioned.add(count)
    return found


def _map_table(code: str) -> tuple[bool, ...]:
    if len(code) not in _MAP_AREAS:  # Golly's algorithms do not agree on the order of its bits
        raise RulecError(f"`MAP{code}` is a hexagonal MAP rule; rulec does not support it")
    bits = "".join(f"{byte:08b}" for byte in base64.b64decode(code + "=="))
    read = [bit for at, bit in BIT.items() if at in (*_MAP_AREAS[len(code)], ir.HERE)]
    indices = (sum(bool(i & bit) << n for n, bit in enumerate(read[::-1])) for i in range(512))
    return tuple(bits[index] == "1" for index in indices)


def _wolfram(number: int, rule: str = "") -> LifeLike:
    if number > 254 or number % 2:
        raise RulecError(
            f"`{rule}` is not supported: Wolfram's rules run on the plane only if they are "
            "even, from W0 to W254"
        )
    return LifeLike(tuple(bool(i & CENTRE or number >> (i >> 6) & 1) for i in range(512)))


def totalistic_area(rule: LifeLike) -> ir.Area | None:
    """The area whose count alone decides, if there is one."""
    for area in SUFFIXES.values():
        seen: dict[tuple[int, int], bool] = {}
        keys = ((i & CENTRE, (i & mask(area)).bit_count()) for i in range(512))
        if all(seen.setdefault(key, on) == on for key, on in zip(keys, rule.table, strict=True)):
            return area
    return None


def counts(rule: LifeLike, area: ir.Area, own: int) -> list[int]:
    """The counts with which a dead (0) or live (1) cell of a totalistic rule is alive next."""
    return [n for n in range(len(area) + 1) if rule.table[mask(area[:n]) | own * CENTRE]]


def is_isotropic(rule: LifeLike) -> bool:
    return all(
        len({rule.table[index | own] for index in indices}) == 1
        for own in (0, CENTRE)
        for count in range(9)
        for indices in classes(count).values()
    )


def letters(rule: LifeLike, count: int, own: int) -> tuple[str, str]:
    """The letters of an isotropic rule with which the cell is alive next, and the others."""
    alive = {key: rule.table[min(held) | own * CENTRE] for key, held in classes(count).items()}
    return "".join(k for k in alive if alive[k]), "".join(k for k in alive if not alive[k])


def spelling(rule: LifeLike) -> str:
    """The rule string, as every Golly since 3.0 reads it."""
    area = totalistic_area(rule)
    if area is None and not is_isotropic(rule):
        number = sum(rule.table[above << 6] << above for above in range(8))
        if number % 2 == 0 and rule == _wolfram(number):
            return f"W{number}"
        bits = sum(alive << 511 - index for index, alive in enumerate(rule.table))
        code = base64.b64encode(bits.to_bytes(64)).decode().rstrip("=")
        return f"MAP{code}" + (f"/{rule.states}" if rule.states > 2 else "")
    birth, survival = (
        "".join(map(str, counts(rule, area, own)) if area else _hensel_parts(rule, own))
        for own in (0, 1)
    )
    suffix = next((suffix for suffix, known in SUFFIXES.items() if known == area), "")
    proper = f"B{birth}/S{survival}" if rule.states == 2 else f"{survival}/{birth}/{rule.states}"
    return proper + suffix


def _hensel_parts(rule: LifeLike, own: int) -> Iterator[str]:
    for count in range(9):
        some, others = letters(rule, count, own)
        if not others:
            yield str(count)
        elif some:
            yield f"{count}{some}" if len(some) <= len(others) else f"{count}-{others}"


def diagram(rule: LifeLike, diagrams: Diagrams, *, ageing: bool = True) -> Node:
    states = rule.states
    dying = [diagrams.constant((state + ageing) % states) for state in range(2, states)]

    def build(depth: int, index: int) -> Node:
        if depth == LEAF - 1:
            born = diagrams.constant(rule.table[index])
            survivor = diagrams.constant(1 if rule.table[index | CENTRE] else 2 % states)
            return diagrams.branch(depth, [born, survivor, *dying])
        off, on = build(depth + 1, index), build(depth + 1, index | BIT[ORDER[depth]])
        return diagrams.branch(depth, [off, on, *[off] * len(dying)])

    return build(0, 0)


def recognised(diagrams: Diagrams, root: Node) -> LifeLike | None:
    """The Life-like rule that equals the diagram, if there is one."""
    cells = ([bool(index & BIT[at]) for at in ORDER] for index in range(512))
    rule = LifeLike(tuple(diagrams.value(root, each) == 1 for each in cells), diagrams.states)
    return rule if diagram(rule, diagrams) == root else None
