"""Finding the rules that can never fire, because earlier ones take all of their cells."""

from collections.abc import Collection, Iterator
from typing import NamedTuple

from rulec import ir
from rulec.check.bounds import Knowledge, conjuncts
from rulec.check.facts import Facts, opposite

# Every rule is compared with every earlier one. In a generated file of thousands, the search
# stops after looking at this many parts of conditions: a missed warning is no false alarm.
_EFFORT = 150_000


class _Earlier(NamedTuple):
    rule: ir.Rule
    image: ir.Image
    demands: list[ir.Condition]
    effort: int


def _demands(image: ir.Image) -> list[ir.Condition]:
    return [ir.Is(ir.HERE, image.own), *image.picture, *conjuncts(image.conditions)]


def shadowed(
    program: ir.Program, skipped: Collection[str]
) -> Iterator[tuple[ir.Rule, list[ir.Rule]]]:
    """Each such rule, with those that shadow it. The `skipped` ones play neither part."""
    search = _Search(program)
    for one_pass in program.passes:
        earlier: list[_Earlier] = []
        for rule in one_pass.rules:
            if rule.name in skipped or search.effort > _EFFORT:
                continue
            own = rule.images[0].own
            search.effort += len(earlier) // 50
            rivals = [rival for rival in earlier if rival.image.own & own]
            if takers := search.takers(rule, rivals):
                yield rule, takers
                continue
            nodes = ir.image_nodes(rule.images[0])
            effort = 1 + sum(1 + len(ir.offsets_read(node)) // 8 for node in nodes)
            earlier += [_Earlier(rule, image, _demands(image), effort) for image in rule.images]


class _Search:
    def __init__(self, program: ir.Program) -> None:
        self.effort = 0
        self._anything = Knowledge(program.states)
        edges = [program.edges, *(test.edges for test in program.tests)]
        self._walled = (
            any(side.left_right is not None for side in edges),
            any(side.top_bottom is not None for side in edges),
        )

    def takers(self, rule: ir.Rule, rivals: list[_Earlier]) -> list[ir.Rule]:
        found: dict[str, ir.Rule] = {}
        for image in rule.images:
            takers = self._image_takers(image, rivals) if rivals else []
            if not takers:
                return []
            found |= {taker.name: taker for taker in takers}
        return sorted(found.values(), key=lambda taker: taker.span)

    def _image_takers(self, image: ir.Image, rivals: list[_Earlier]) -> list[ir.Rule]:
        """Suppose that the image is reached and matches, and look for a contradiction."""
        facts = Facts(self._anything.where_matched(image))
        for condition in conjuncts(image.conditions):
            facts.assume(condition)
        takers: list[ir.Rule] = []
        for rival in rivals:
            self.effort += rival.effort
            if self.effort > _EFFORT:
                break
            doubts = _doubts(facts, rival.demands)
            if doubts is None or not self._clear_of_walls(rival.image, image):
                continue
            if not doubts:
                alone = Facts(self._anything.where_matched(image))
                return (
                    [rival.rule] if _doubts(alone, rival.demands) == [] else [*takers, rival.rule]
                )
            # The rival did not match, and this is the only way in which it could fail.
            facts.assume(opposite(doubts[0]))
            if not any(isinstance(node, ir.Chance) for node in ir.walk(doubts[0])):
                takers.append(rival.rule)
        return []

    def _clear_of_walls(self, earlier: ir.Image, later: ir.Image) -> bool:
        """Whether `earlier` aims inside the walls wherever `later` does."""
        return all(
            any(self._nearer(first.offset, second.offset) for first in earlier.changes)
            for second in later.changes
        )

    def _nearer(self, first: ir.Offset, second: ir.Offset) -> bool:
        return all(
            not walled or min(0, far) <= near <= max(0, far)
            for walled, near, far in zip(self._walled, first, second, strict=True)
        )


def _doubts(facts: Facts, demands: list[ir.Condition]) -> list[ir.Condition] | None:
    """The one demand that may fail, or none. None if one surely fails, or several may."""
    doubts: list[ir.Condition] = []
    for demand in demands:
        truth = facts.truth(demand)
        if truth is False or (truth is None and doubts):
            return None
        if truth is None:
            doubts.append(demand)
    return doubts
