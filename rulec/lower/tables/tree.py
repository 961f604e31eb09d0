"""The decision tree of a pass, as `rulec.kernels.decision` reads it.

Each level looks at one cell, and narrows the images that may match. Those are a bit set, in rule
order, and nodes with the same set are one node. Where the tree would grow too big it stops short,
and bytecode tests the rest.
"""

from collections import Counter
from dataclasses import dataclass
from functools import cache

import numpy as np

from rulec import ir
from rulec.analysis import effects
from rulec.analysis.matches import within_walls
from rulec.analysis.writes import leaves_its_cell
from rulec.kernels.decision import KEEP, MOST_LEVELS
from rulec.lower.data import Table
from rulec.lower.tables.assembler import Assembler, inside_by_position

_MOST_BRANCHES = 400_000  # that are worked out
_MOST_WORDS = 2_000_000  # in the nodes, and again in the leaves' lists


@dataclass(frozen=True)
class DecisionTable:
    table: Table
    count_slots: int


def decision_table(
    program: ir.Program, one_pass: ir.Pass, codes: dict[tuple[str, ir.Offset], int]
) -> DecisionTable:
    return _Builder(program, one_pass, codes).build()


def _bit_set(truths: list[bool]) -> int:
    return (
        int.from_bytes(np.packbits(truths, bitorder="little").tobytes(), "little") if truths else 0
    )


class _Builder:
    def __init__(
        self, program: ir.Program, one_pass: ir.Pass, codes: dict[tuple[str, ir.Offset], int]
    ) -> None:
        self._program, self._codes, self._states = program, codes, len(program.states)
        self._rules = one_pass.rules
        self._images = [(n, image) for n, rule in enumerate(self._rules) for image in rule.images]
        self._rule_ends = np.cumsum([len(rule.images) for rule in self._rules]).tolist()
        self._pictures = [
            {ir.HERE: image.own} | {cell.offset: cell.states for cell in image.picture}
            for _, image in self._images
        ]
        self._table = Table([0] * (2 + 2 * MOST_LEVELS))
        self._words, self._assembler = self._table.words, Assembler(program, self._table)
        self._levels: list[ir.Offset] = []
        self._leaves: dict[int, int] = {}  # for each verdict, a node that leads only to itself
        self._image_records: dict[int, int] = {}
        self._rule_records: dict[int, int] = {}
        self._is_uncertain = cache(lambda number: effects.is_uncertain(self._rules[number]))

    def build(self) -> DecisionTable:
        uses = Counter(offset for picture in self._pictures for offset in picture)
        # Each open node's candidates, with the words that are to point to it.
        frontier = {(1 << len(self._images)) - 1: [0]}
        branches = 0
        for offset, _ in uses.most_common(MOST_LEVELS):
            classes = self._classes(offset)
            branches += len(frontier) * len(classes)
            if (
                branches > _MOST_BRANCHES
                or len(self._words) + len(frontier) * self._states > _MOST_WORDS
            ):
                break
            if (deeper := self._add_level(frontier, offset, classes)) is None:
                break
            frontier = deeper
        for candidates, pointers in frontier.items():
            self._point(pointers, self._assembler.data([-self._list(candidates)]) + 1)
        self._words[1] = len(self._levels)
        self._words[2 : 2 + 2 * len(self._levels)] = [d for offset in self._levels for d in offset]
        return DecisionTable(self._table, len(self._assembler.count_slots))

    def _point(self, pointers: list[int], node: int) -> None:
        for pointer in pointers:
            self._words[pointer] = node

    def _classes(self, offset: ir.Offset) -> dict[int, list[int]]:
        """The states, grouped by the images that accept them at this offset."""
        by_set: dict[ir.StateSet, int] = {}
        for number, picture in enumerate(self._pictures):
            states = picture.get(offset, self._program.every_state)
            by_set[states] = by_set.get(states, 0) | 1 << number
        accepting = [0] * self._states
        for states, images in by_set.items():
            for state in ir.members(states):
                accepting[state] |= images
        classes: dict[int, list[int]] = {}
        for state, images in enumerate(accepting):
            classes.setdefault(images, []).append(state)
        return classes

    def _add_level(
        self, frontier: dict[int, list[int]], offset: ir.Offset, classes: dict[int, list[int]]
    ) -> dict[int, list[int]] | None:
        """The next frontier; or None, with nothing changed, if its lists would be too long."""
        tested = {offset, *self._levels}
        certain = _bit_set(
            [
                picture.keys() <= tested and self._beyond_picture(image) == ir.TRUE
                for picture, (_, image) in zip(self._pictures, self._images, strict=True)
            ]
        )
        children = [
            [self._narrow(node & images, certain) for images in classes] for node in frontier
        ]
        if sum(child.bit_count() for child in {c for row in children for c in row}) > _MOST_WORDS:
            return None
        self._levels.append(offset)
        deeper: dict[int, list[int]] = {}
        for pointers, row in zip(frontier.values(), children, strict=True):
            node = self._assembler.data([0] * self._states)
            self._point(pointers, node)
            for child, states in zip(row, classes.values(), strict=True):
                deeper.setdefault(child, []).extend(node + state for state in states)
        for child in list(deeper):
            if (verdict := self._verdict(child, certain)) is not None:
                self._point(deeper.pop(child), self._leaf(verdict))
        return deeper

    def _first_rule(self, images: int) -> int:
        return self._images[(images & -images).bit_length() - 1][0]

    def _narrow(self, candidates: int, certain: int) -> int:
        """No rule is tried after one that is sure to match."""
        if not (sure := candidates & certain):
            return candidates
        return candidates & (1 << self._rule_ends[self._first_rule(sure)]) - 1

    def _verdict(self, candidates: int, certain: int) -> int | None:
        """The cell's next state, if nothing more needs to be looked at."""
        if not candidates:
            return KEEP
        number = self._first_rule(candidates)
        if not candidates & certain or self._first_rule(candidates & certain) != number:
            return None
        rule = self._rules[number]
        match rule.images[0].changes:
            case [ir.Change("become", ir.Constant() | None as result)] if not rule.percentages:
                return result.value if result else KEEP
        return None

    def _leaf(self, verdict: int) -> int:
        if verdict not in self._leaves:
            node = self._leaves[verdict] = len(self._words) + 1
            self._assembler.data([verdict, *[node] * self._states])
        return self._leaves[verdict]

    def _list(self, candidates: int) -> int:
        packed = np.frombuffer(candidates.to_bytes(len(self._images) // 8 + 1, "little"), np.uint8)
        numbers = np.flatnonzero(np.unpackbits(packed, bitorder="little").view(bool)).tolist()
        return self._assembler.data([*map(self._image_record, numbers), 0])

    def _image_record(self, number: int) -> int:
        if number not in self._image_records:
            (rule_number, image), assembler = self._images[number], self._assembler
            rule = self._rules[rule_number]
            if rule_number not in self._rule_records:
                thresholds = ir.change_limits(rule)
                self._rule_records[rule_number] = assembler.data([*thresholds, 2**32])
            untested = [
                ir.Is(*cell)
                for cell in self._pictures[number].items()
                if cell[0] not in self._levels
            ]
            matches = ir.joined("and", (*untested, self._beyond_picture(image)))
            changes = [word for change in image.cases for word in self._change_record(change)]
            record = [
                self._rule_records[rule_number],
                assembler.code(matches),
                assembler.code(effects.without_draws(matches))
                if self._is_uncertain(rule_number)
                else 0,
                assembler.data([*changes, 0, 0, 0, 0]),
            ]
            self._image_records[number] = assembler.data(record)
        return self._image_records[number]

    def _change_record(self, change: ir.Change) -> list[int]:
        allowed = inside_by_position(self._program, change.offset)
        if change.kind != "become":
            allowed = ir.joined("and", (allowed, leaves_its_cell(self._program, change.offset)))
        other = change.other or (ir.Read(change.offset) if change.kind == "set" else None)
        parts = None if allowed == ir.TRUE else allowed, change.result, other
        return [self._codes.get((change.kind, change.offset), 0), *map(self._assembler.code, parts)]

    def _beyond_picture(self, image: ir.Image) -> ir.Node:
        return ir.joined("and", (*image.conditions, within_walls(image)))
