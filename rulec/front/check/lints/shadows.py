"""Finding the rules that can never fire, because earlier ones take all of their cells."""

from collections.abc import Collection, Iterator
from typing import NamedTuple

from rulec import ir
from rulec.analysis.assumptions import Assumptions, Certainty
from rulec.analysis.effects import is_drawn

# Every rule is compared with every earlier one. In a generated file of thousands, the search
# stops after looking at this many parts of conditions. That can only lose a warning.
_EFFORT = 150_000


class _Earlier(NamedTuple):
    rule: ir.Rule
    image: ir.Image
    demands: list[ir.Node]
    effort: int


def shadowed(
    program: ir.Program, skipped: Collection[str]
) -> Iterator[tuple[ir.Rule, list[ir.Rule]]]:
    """Each shadowed rule, with the rules that shadow it. The `skipped` rules are ignored."""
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
            nodes = rule.images[0].nodes()
            effort = 1 + sum(1 + len(ir.offsets_read(node)) // 8 for node in nodes)
            for image in rule.images:
                earlier.append(_Earlier(rule, image, ir.parts("and", image.demands), effort))


class _Search:
    def __init__(self, program: ir.Program) -> None:
        self.effort = 0
        self._anything = Certainty(program.every_state)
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
        facts = Assumptions(self._anything.given(image.demands))
        for condition in ir.parts("and", image.conditions):
            facts.assume(condition)
        takers: list[ir.Rule] = []
        for rival in rivals:
            self.effort += rival.effort
            if self.effort > _EFFORT:
                break
            undecided = _undecided(facts, rival.demands)
            if undecided is None or not self._clear_of_walls(rival.image, image):
                continue
            if not undecided:
                alone = Assumptions(self._anything.given(image.demands))
                return (
                    [rival.rule]
                    if _undecided(alone, rival.demands) == []
                    else [*takers, rival.rule]
                )
            # The rival did not match, and this is the only way in which it could fail.
            facts.assume(ir.opposite(undecided[0]))
            if not any(map(is_drawn, ir.walk(undecided[0]))):
                takers.append(rival.rule)
        return []

    def _clear_of_walls(self, earlier: ir.Image, later: ir.Image) -> bool:
        """Whether `earlier` aims inside the walls wherever `later` does."""
        return all(
            any(
                all(self._covers(second, aim) for first in change.cases for aim in first.aims)
                for change in earlier.changes
            )
            for second in later.cases
        )

    def _covers(self, change: ir.Change, offset: ir.Offset) -> bool:
        return any(self._nearer(offset, aim) for aim in change.aims)

    def _nearer(self, first: ir.Offset, second: ir.Offset) -> bool:
        return all(
            not walled or min(0, far) <= near <= max(0, far)
            for walled, near, far in zip(self._walled, first, second, strict=True)
        )


def _undecided(facts: Assumptions, demands: list[ir.Node]) -> list[ir.Node] | None:
    """A list of the one demand that may fail, if any. None if one must fail, or several may."""
    undecided: list[ir.Node] = []
    for demand in demands:
        truth = facts.truth(demand)
        if truth is False or (truth is None and undecided):
            return None
        if truth is None:
            undecided.append(demand)
    return undecided
