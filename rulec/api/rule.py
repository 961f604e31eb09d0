"""A rule, as Python programs inspect it."""

from collections.abc import Iterable
from dataclasses import dataclass

import numpy as np

from rulec import ir
from rulec.api.arguments import shown, whole
from rulec.api.world import World
from rulec.base.errors import RulecError
from rulec.engines.reference.moment import Moment
from rulec.engines.reference.propose import image_matches
from rulec.engines.reference.view import View
from rulec.world import draws
from rulec.world.grid import Box
from rulec.world.values import visible


@dataclass(frozen=True)
class Change:
    """One `->` of a rule, as written, before any mirror, flip or rotation."""

    weight: float | None  # a percentage is given as a probability; None if it is computed
    kind: str  # "stay", "become", "move", "swap", "set" or "picture"
    to: str | None  # what the cell's occupant becomes; None if it stays as it is
    dx: int | None  # None if it is computed
    dy: int | None
    other: str | None  # what a set writes at (dx, dy)
    assigns: tuple[str, ...] = ()  # the names of fields and layers
    other_assigns: tuple[str, ...] = ()  # those of a set's target
    event: str | None = None


class Rule:
    __slots__ = ("_pass_number", "_program", "_rule")

    def __init__(self, program: ir.Program, pass_number: int, rule: ir.Rule) -> None:
        self._program, self._pass_number, self._rule = program, pass_number, rule

    @property
    def name(self) -> str:
        return self._rule.name

    @property
    def changes(self) -> list[Change]:
        written = self._rule.images[0]
        weights = [None if written.odds else float(weight) for weight in self._rule.weights]
        return list(map(self._described, weights, written.changes))

    def _described(self, weight: float | None, change: ir.Change | ir.Aimed) -> Change:
        case = next(case for case in change.cases if case.kind == change.kind)
        axes = zip(*(each.offset for each in change.cases), strict=True)
        dx, dy = (axis[0] if len(set(axis)) == 1 else None for axis in axes)
        return Change(
            weight=weight,
            kind="stay" if change.kind == "become" and not case.values else change.kind,
            to=self._spelt(case.result),
            dx=dx,
            dy=dy,
            other=self._spelt(case.other),
            assigns=_names(dict(case.assignments)),
            other_assigns=_names(dict(case.other_assignments)),
            event=None if case.event is None else self._program.events[case.event],
        )

    def _spelt(self, result: ir.Node | None) -> str | None:
        match result:
            case ir.Constant(state):
                return self._program.states[state].name
            case ir.Lookup(name):
                return name
            case ir.Read((dx, dy)):
                return f"at({dx}, {dy})"
        return None if result is None else "..."

    def matches(self, world: World, x: int, y: int) -> bool:
        """Whether the rule matches that cell of the world as it is, whatever earlier rules do."""
        if not isinstance(world, World):
            raise RulecError(f"matches takes (world, x, y), and {shown(world)} is not a world")
        simulation, cell = world._simulation, Box(whole(x, "x"), whole(y, "y"), 1, 1)
        program = simulation.program
        if [s.name for s in program.states] != [s.name for s in self._program.states]:
            raise RulecError(f"the rule `{self.name}` is from a ruleset with other states")
        if _layout(program) != _layout(self._program):
            raise RulecError(
                f"the rule `{self.name}` is from a ruleset with other fields or layers"
            )
        with simulation.lock:
            simulation.read(cell)  # refuses a cell outside the world
            generation, occasion = simulation.generation, draws.pass_occasion(self._pass_number, 0)
            dice = draws.Dice.of(simulation.seed, generation, occasion)
            view = View(Moment(program, simulation, generation, dice), cell)
            anywhere = np.full((1, 1), True)
            return any(image_matches(view, image, anywhere).item() for image in self._rule.images)

    def __repr__(self) -> str:
        return f"<Rule {self.name}>"


def _names(quantities: Iterable[ir.Quantity]) -> tuple[str, ...]:
    return tuple(quantity.name for quantity in visible(list(quantities)))


def _layout(program: ir.Program) -> list[tuple[str, bool]]:
    return [(quantity.name, quantity.is_real) for quantity in visible(program.quantities)]
