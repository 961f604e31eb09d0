"""Golly's rule tables, read into transitions with the same first match."""

import re
from collections import Counter
from collections.abc import Iterable, Iterator
from dataclasses import dataclass, field, replace
from itertools import product
from math import prod

from rulec import ir
from rulec.base.errors import RulecError, unknown
from rulec.formats.file_warnings import Warn, ignore, placed
from rulec.formats.golly import lines
from rulec.formats.golly.diagrams import ORDER, Cube
from rulec.formats.golly.lines import Line
from rulec.formats.text import excerpt
from rulec.front.syntax import limits

_MOST_SPELT_OUT = 4096  # lines for the values of bound variables; past it, conditions bind them
_RINGS = {
    "vonNeumann": lines.VON_NEUMANN,
    "Moore": lines.MOORE,
    "hexagonal": lines.HEX,
    "oneDimensional": lines.LINE,
}
_SQUARE = {
    "rotate4": (1, False, "rotate"),
    "rotate4reflect": (1, False, "rotate mirror"),
    "reflect_horizontal": (1, False, "mirror"),
}
# (copies shifted round the ring, whether each is also reversed, the words that do the rest)
_SYMMETRIES: dict[ir.Area, dict[str, tuple[int, bool, str]]] = {
    lines.VON_NEUMANN: _SQUARE,
    lines.MOORE: {
        **_SQUARE,
        "rotate8": (2, False, "rotate"),
        "rotate8reflect": (2, False, "rotate mirror"),
    },
    lines.HEX: {
        "rotate2": (2, False, ""),
        "rotate3": (3, False, ""),
        "rotate6": (6, False, ""),
        "rotate6reflect": (6, True, ""),
    },
    lines.LINE: {"reflect": (1, False, "mirror")},
}
_SETTING = re.compile(r"(n_states|neighbou?rhood|symmetries)\s*[:=]\s*(\w*)\s*(.*)", re.IGNORECASE)


@dataclass(frozen=True)
class _Row:
    """A transition as it is written."""

    number: int
    tokens: list[str]  # the result is last
    values: dict[str, list[int]]  # of each token

    @property
    def bound(self) -> list[str]:
        """The variables that are used more than once. The one that changes fastest is first."""
        uses = Counter(self.tokens)
        return sorted(name for name in uses if uses[name] > 1 and len(self.values[name]) > 1)


@dataclass
class _Table:
    states: int = 0
    ring: ir.Area = ()
    symmetry: str = ""
    variables: dict[str, list[int]] = field(default_factory=dict)
    warn: Warn = field(default=ignore, compare=False)  # warns about the current line

    def set(self, key: str, value: str) -> None:
        if key == "n_states":
            states = self._number(value)
            if states is None or not 2 <= states <= 256:
                raise RulecError(f"`n_states` is from 2 to 256, not {excerpt(value)}")
            self.states = states
        elif key == "symmetries":
            self.symmetry = value
        elif ring := next((r for n, r in _RINGS.items() if n.lower() == value.lower()), None):
            self.ring = ring
        else:
            raise unknown("supported neighborhood", value[:40], _RINGS)
        known = ["none", *_SYMMETRIES.get(self.ring, ()), "permute"]
        if self.ring and self.symmetry and self.symmetry not in known:
            raise unknown("symmetry of this neighborhood", self.symmetry[:40], known)

    def require_settings(self) -> None:
        given = {"n_states": self.states, "neighborhood": self.ring, "symmetries": self.symmetry}
        if missing := [key for key, value in given.items() if not value]:
            raise RulecError(f"the table must first give its `{missing[0]}:`")

    def _number(self, token: str) -> int | None:
        number = re.match(r"\+?([0-9]{1,9})(?![0-9])", token)
        if number and number[1] != token:
            self.warn(f"{excerpt(token)} is read as {number[1]}")
        return int(number[1]) if number else None

    def values(self, token: str) -> list[int]:
        if token in self.variables:
            return self.variables[token]
        if (state := self._number(token)) is None:
            raise RulecError(f"{excerpt(token)} is neither a state nor a variable declared above")
        if state >= self.states:
            raise RulecError(f"there is no state {token}: `n_states` is {self.states}")
        return [state]

    def declare(self, text: str) -> None:
        tokens = re.findall(r"[^\s=,{}]+", text)
        if len(tokens) < 3:
            raise RulecError(f"expected a variable like `var a={{0,1}}`, not {excerpt(text)}")
        if text.count("{") != text.count("}"):
            self.warn(f"the braces of {excerpt(text)} do not pair up")
        values = [value for token in tokens[2:] for value in self.values(token)]
        self.variables[tokens[1]] = list(dict.fromkeys(values))

    def row(self, number: int, text: str) -> _Row:
        tokens, columns = re.findall(r"[^\s,]+", text), len(self.ring) + 2
        if "," not in text and self.states <= 10 and text[0].isdigit():
            if re.match(f"[0-9]{{{columns}}}", text):
                tokens = [*text[:columns], *text[columns:].split()]
            elif len(tokens) < columns:
                tokens = list("".join(tokens))
        if len(tokens) < columns:
            raise RulecError(
                f"a transition of this neighborhood has {columns} entries, "
                f"and {excerpt(text)} has {len(tokens)}"
            )
        tokens, stray = tokens[:columns], " ".join(tokens[columns:])
        if stray:
            self.warn(f"{excerpt(stray)} is ignored, since it follows all {columns} entries")
        values = {token: self.values(token) for token in tokens}
        if len(values[tokens[-1]]) > 1 and tokens[-1] not in tokens[:-1]:
            raise RulecError(f"the result `{tokens[-1]}` is a variable that the line does not bind")
        return _Row(number, tokens, values)

    def _copies(self, row: _Row) -> bool:
        """Whether the result can be copied from an input cell, which no symmetry may then move."""
        own, *_, output = row.tokens
        return output in row.bound and (own == output or self.symmetry == "none")

    def spelt_out(self, row: _Row, *, tying: bool) -> list[str]:
        """The variables that get a line for each of their values."""
        output, copies = row.tokens[-1], self._copies(row)
        bound = [n for n in row.bound if not (copies and n == output and row.tokens.count(n) == 2)]
        if not tying or self.symmetry == "permute":
            return bound
        # Where images disagree, the order of the result's values decides, and of slower ones.
        return bound[bound.index(output) :] if output in bound and not copies else []

    def transitions(self, row: _Row, spelt_out: list[str]) -> Iterator[Line]:
        *inputs, output = row.tokens
        cells = dict(zip((ir.HERE, *self.ring), inputs, strict=True))
        sets = {token: sum(1 << value for value in held) for token, held in row.values.items()}
        tied = [n for n in row.bound if n not in spelt_out and inputs.count(n) > 1]
        copied = self._copies(row) and output not in spelt_out
        for values in product(*(row.values[name] for name in reversed(spelt_out))):
            sets.update(zip(reversed(spelt_out), (1 << value for value in values), strict=True))
            result: int | ir.Offset = sets[output].bit_length() - 1
            if copied:
                result = next(at for at, token in cells.items() if token == output)
            yield from self._turned(inputs, sets, tied, result)

    def _turned(
        self,
        inputs: list[str],
        sets: dict[str, ir.StateSet],
        tied: list[str],
        result: int | ir.Offset,
    ) -> Iterator[Line]:
        own, *ring = inputs
        if self.symmetry == "permute":
            cube = self._cube(sets[own], sorted(sets[token] for token in ring))
            yield Line(cube, result, shuffled=self.ring)
            return
        copies, reverse, words = _SYMMETRIES[self.ring].get(self.symmetry, (1, False, ""))
        step = len(ring) // copies if self.ring == lines.HEX else 1
        seen: set[Cube] = set()
        for order in [ring, ring[::-1]][: 1 + reverse]:
            for shift in range(0, copies * step, step):
                turned = order[shift:] + order[:shift]
                cube = self._cube(sets[own], [sets[token] for token in turned])
                cells = list(zip((ir.HERE, *self.ring), (own, *turned), strict=True))
                ties = tuple(tuple(at for at, token in cells if token == name) for name in tied)
                if ties or cube not in seen:
                    seen |= lines.images(cube, words) if copies > 1 else set()
                    yield Line(cube, result, words, ties=ties)

    def _cube(self, own: ir.StateSet, ring: list[ir.StateSet]) -> Cube:
        cells = {ir.HERE: own, **dict(zip(self.ring, ring, strict=True))}
        return tuple(cells.get(at, (1 << self.states) - 1) for at in ORDER)


def read_table(
    text: Iterable[tuple[int, str]], name: str, warn: Warn
) -> tuple[int, list[tuple[int, Line]]]:
    """The number of states, and the transitions in order, each with its line in the file."""
    table, rows = _parsed(text, name, warn)

    def size(row: _Row, *, tying: bool) -> int:
        return prod(len(row.values[each]) for each in table.spelt_out(row, tying=tying))

    tying = sum(size(row, tying=False) - 1 for row in rows) > _MOST_SPELT_OUT
    found: list[tuple[int, Line]] = []
    seen: set[Line] = set()  # a transition never matches a second time
    made = 0
    for row in rows:
        # Merging and dropping repeats may save some lines, but not this many.
        if (made := made + size(row, tying=tying)) > 4 * limits.IMPORTED_RULES:
            raise RulecError(
                f"{name}:{row.number}: the values of the bound variables go far past the limit "
                f"of {limits.IMPORTED_RULES:,} rules"
            )
        for line in table.transitions(row, table.spelt_out(row, tying=tying)):
            if line not in seen:
                seen.add(line)
                _append(found, row.number, line)
    return table.states, _without_idle(found)


def _parsed(text: Iterable[tuple[int, str]], name: str, warn: Warn) -> tuple[_Table, list[_Row]]:
    table, number = _Table(), 1
    rows: list[_Row] = []
    try:
        for number, whole in text:
            line = whole.partition("#")[0].strip()
            table.warn = placed(warn, f"{name}:{number}")
            if setting := _SETTING.fullmatch(line):
                before = replace(table)
                table.set(setting[1].lower(), setting[2] or setting[3])
                if setting[3]:
                    table.warn(f"the stray {excerpt(setting[3])} is ignored")
                if (rows or table.variables) and table != before:
                    if table.ring != before.ring or table.states < before.states:
                        raise RulecError(f"`{setting[1]}` cannot change in the middle of a table")
                    table.warn(f"as in Golly, this `{setting[1]}` holds for the lines above it too")
            elif line:
                table.require_settings()
                if re.match(r"var\s", line, re.IGNORECASE):
                    table.declare(line)
                else:
                    rows.append(table.row(number, line))
        table.require_settings()
    except RulecError as error:
        raise RulecError(f"{name}:{number}: {error}") from None
    return table, rows


def _append(found: list[tuple[int, Line]], number: int, line: Line) -> None:
    """Neighbouring transitions that differ in one cell only become one."""
    while found and not (line.shuffled or line.ties or found[-1][1].ties):
        earlier_number, earlier = found[-1]
        pairs = list(zip(earlier.cube, line.cube, strict=True))
        if earlier.result != line.result or sum(a != b for a, b in pairs) > 1:
            break
        found.pop()
        number, line = earlier_number, replace(line, cube=tuple(a | b for a, b in pairs))
    found.append((number, line))


def _without_idle(found: list[tuple[int, Line]]) -> list[tuple[int, Line]]:
    """A transition that changes nothing matters only if it keeps a later one from matching."""
    kept, changing = [], 0
    for number, line in reversed(found):
        if not line.stays:
            changing |= line.cube[-1]
        if line.cube[-1] & changing:
            kept.append((number, line))
    return kept[::-1]
