"""The tool and the ink that the player holds, and the strokes that are made with them."""

from dataclasses import dataclass
from functools import partial
from itertools import count
from typing import Literal, TypeAlias

from rulec import ir
from rulec.formats.fields import named_quantities
from rulec.ir.materials import Material, groups
from rulec.render import brushes
from rulec.tools.window.playing.brush import Dab, Ink, under
from rulec.tools.window.playing.runner import Frame, Runner
from rulec.tools.window.screen.camera import Point
from rulec.world.grid import Box
from rulec.world.hexagons import Hexagons

Shape: TypeAlias = Literal["paint", "line", "rectangle", "fill", "spray"]
Tool: TypeAlias = Literal[Shape, "erase", "pick", "pan", "inspect"]

SHAPES: tuple[Shape, ...] = ("paint", "line", "rectangle", "fill", "spray")
_FILLED_SIDE = 2048  # in a world of more cells than such a square, a fill stops at the view's edge
_LARGEST_RECTANGLE = 1 << 24  # cells


@dataclass(frozen=True)
class QuantityBrush:
    """A brush that raises or lowers a quantity."""

    quantity: ir.Quantity
    sign: int


class Toolbox:
    def __init__(self, runner: Runner) -> None:
        self._runner, self.frame = runner, runner.frame
        program = self.frame.program
        self.tool: Tool = "paint"
        self.state, self.brush = brushes.first_state(program), brushes.first_size(program)
        raised = brushes.first_quantity(program)
        self.nudge = QuantityBrush(raised, 1) if raised else None  # in place of the state
        self.strengths: dict[str, float] = {}  # those that the player has set, by quantity
        self.queued: list[tuple[int, Dab]] = []  # dabs that are queued, and not yet in a frame
        self.stroke: Dab | None = None  # the latest piece, while the button is down
        self.preview: Dab | None = None  # a line or a rectangle, until the button is let go
        self._shape: Shape = "paint"  # the last that was used
        self._seeds = count()
        self._toggles = False  # whether the stroke is so far a click that erases its cell
        self._adopt(program, program)

    def take(self, frame: Frame) -> None:
        before, self.frame = self.frame, frame
        if frame.program is not before.program:
            self._adopt(before.program, frame.program)
        self.queued = [(order, dab) for order, dab in self.queued if order > frame.orders_done]

    def _adopt(self, old: ir.Program, new: ir.Program) -> None:
        self.groups, self._blank = groups(new), brushes.blank_state(new)
        self.materials = [each for group in self.groups for each in group.materials]
        self.numbers = {state.name: number for number, state in enumerate(new.states)}
        self.state = self.numbers.get(old.states[self.state].name, brushes.first_state(new))
        if self.nudge:
            quantity = named_quantities(new).get(self.nudge.quantity.name)
            self.nudge = QuantityBrush(quantity, self.nudge.sign) if quantity else None

    # Choosing.

    @property
    def material(self) -> Material:
        return next(each for each in self.materials if self.state in each.numbers)

    def count_of(self, material: Material) -> int:
        """The cells of a material. A family's count leaves out the empty state."""
        numbers = material.numbers
        first = numbers.start + (len(numbers) > 1 and ir.EMPTY in numbers)
        return sum(self.frame.counts[first : numbers.stop])

    def use(self, tool: Tool) -> None:
        self.tool = tool
        if tool in SHAPES:
            self._shape = tool

    def choose(self, state: int) -> None:
        if state < len(self.frame.program.states):
            self.state, self.nudge, self.tool = state, None, self._shape

    def choose_material(self, material: Material) -> None:
        """A family starts at its highest level."""
        self.choose(self.state if self.state in material.numbers else material.numbers[-1])

    def choose_next(self, by: int) -> None:
        index = self.materials.index(self.material) + by
        self.choose_material(self.materials[index % len(self.materials)])

    def change_level(self, by: int) -> None:
        if self.state + by in self.material.numbers:
            self.choose(self.state + by)

    def choose_nudge(self, quantity: ir.Quantity, sign: int) -> None:
        self.nudge, self.tool = QuantityBrush(quantity, sign), self._shape

    def strength(self, quantity: ir.Quantity) -> float:
        chosen = self.strengths.get(quantity.name, 0)
        is_offered = chosen in brushes.strengths(quantity)
        return chosen if is_offered else brushes.first_strength(self.frame.program, quantity)

    def change_brush(self, larger: bool) -> None:
        index = brushes.SIZES.index(self.brush) + (1 if larger else -1)
        self.brush = brushes.SIZES[min(max(index, 0), len(brushes.SIZES) - 1)]

    def state_at(self, cell: Point) -> int | None:
        """The cell's state as last drawn, or None if the frame does not show it by itself."""
        seen, probe = self.frame.seen, self.frame.probe
        if self.frame.view.factor > 1 or not seen.box.overlap(Box(*cell, 1, 1)):
            return probe.cells.item() if probe and (probe.x, probe.y) == cell else None
        for _, dab in reversed(self.queued):
            state = self.state_of(dab.ink)
            if state is not None and any(mask.any() for _, mask in dab.masks(Box(*cell, 1, 1))):
                return state
        return int(seen.cells[cell[1] - seen.y, cell[0] - seen.x])

    def state_of(self, ink: Ink) -> int | None:
        return None if ink.change else self.numbers.get(ink.name)

    def pick(self, cell: Point) -> None:
        if (state := self.state_at(cell)) is not None:
            self.choose(state)

    # Strokes.

    def _ink(self, opposite: bool) -> Ink:
        if self.nudge and self.tool != "erase":
            quantity, sign = self.nudge.quantity, self.nudge.sign
            return Ink(quantity.name, self.strength(quantity) * (-sign if opposite else sign))
        states = self.frame.program.states
        if opposite or self.tool == "erase":
            return Ink(states[self._blank].name, erases=True)
        return Ink(states[self.state].name)

    def begin(self, cell: Point, opposite: bool, visible: Box) -> None:
        """The opposite of painting is erasing, and that of raising is lowering."""
        runner, session, program = self._runner, self._runner.session, self.frame.program
        hexagons = Hexagons.of(program, program.size)
        dab = Dab(cell, cell, self.brush, self._ink(opposite), hexagons=hexagons)
        is_single = self.tool == "paint" and self.brush == 1 and not (opposite or self.nudge)
        self._toggles = is_single and self.state_at(cell) == self.state
        if self.tool == "line" or self.tool == "rectangle":
            self.preview = dab._replace(shape=self.tool)
        elif self.tool == "fill":
            box: Box | None = Box(0, 0, *program.size)
            if program.edges.infinite or program.size[0] * program.size[1] > _FILLED_SIDE**2:
                box = visible.overlap(under(cell, _FILLED_SIDE))
            if box and box.overlap(Box(*cell, 1, 1)):
                runner.order(session.remember)
                runner.order(partial(session.fill, cell, box, dab.ink))
        else:
            runner.order(session.remember)
            self.stroke = dab._replace(shape="spray") if self.tool == "spray" else dab
            self._send(self.stroke)

    def extend(self, cell: Point, running: bool) -> None:
        """Carry the stroke on to the cell. A brush held still goes on while that has an effect."""
        if self.preview:
            self.preview = self.preview._replace(end=cell)
        elif last := self.stroke:
            goes_on = running or last.shape == "spray" or last.ink.change
            self._toggles &= cell == last.end
            if cell != last.end or (goes_on and len(self.queued) < 3):
                self.stroke = last._replace(start=last.end, end=cell, size=self.brush)
                self._send(self.stroke)

    def finish(self) -> None:
        if dab := self.preview:
            _, _, width, height = dab.corners
            if dab.shape == "rectangle" and width * height > _LARGEST_RECTANGLE:
                self._runner.say("news", "That rectangle is too large. Zoom in to draw one")
            else:
                self._runner.order(self._runner.session.remember)
                self._send(dab)
        elif self.stroke and self._toggles:
            self._send(self.stroke._replace(ink=Ink(self.frame.program.states[self._blank].name)))
        self.cancel()

    def cancel(self) -> None:
        self.stroke = self.preview = None

    def _send(self, dab: Dab) -> None:
        dab = dab._replace(seed=next(self._seeds))
        self.queued.append((self._runner.order(partial(self._runner.session.paint, dab)), dab))
