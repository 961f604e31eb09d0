"""Conditions and results as the bytecode of `rulec.kernels.bytecode`."""

from collections.abc import Hashable, Iterable
from fractions import Fraction
from typing import Any

from rulec import ir
from rulec.kernels import bytecode as op
from rulec.lower.data import Item, Table
from rulec.world import draws

_OPERATIONS = {
    "not": op.NOT,
    "-": op.NEGATE,
    "abs": op.ABSOLUTE,
    "+": op.ADD,
    "*": op.MULTIPLY,
    "/": op.DIVIDE,
    "%": op.REMAINDER,
    "min": op.MIN,
    "max": op.MAX,
    "<": op.LESS,
    "==": op.EQUAL,
}
_OPPOSITES = {"!=": "==", ">=": "<", "<=": ">"}
_VARIABLES = {"x": op.X, "y": op.Y, "t": op.TIME}


_PLAIN = (ir.Constant, ir.Read, ir.Is, ir.Inside, ir.Count, ir.CountLike, ir.Moved)


def can_take(rule: ir.Rule) -> bool:
    """Bytecode has whole numbers, constant divisors, constant offsets and fixed weights.

    It has no events, and no pictures as results.
    """
    return all(
        not image.odds
        and image.changes == tuple(image.cases)
        and all(case.kind != "picture" and case.event is None for case in image.cases)
        and all(map(_has_code, image.nodes()))
        for image in rule.images
    )


def _has_code(node: ir.Node) -> bool:
    match node:
        case ir.Apply("/" | "%", (_, divisor)):
            return isinstance(divisor, ir.Constant)
        case ir.Apply(name):
            return name in (*_OPERATIONS, *ir.COMPARISONS, "and", "or", "in")
        case ir.Variable(name):
            return name not in ("run", "loop_run")
        case ir.Chance(_, probability):
            return isinstance(probability, Fraction)
        case ir.Inside(of_box=True):
            return False
    return isinstance(node, (*_PLAIN, ir.Lookup)) and ir.kind_of(node) != "real"


class Assembler:
    """Appends code and its data to a table. Nothing is stored twice."""

    def __init__(self, program: ir.Program, table: Table) -> None:
        self._program, self._table = program, table
        self._places: dict[Hashable, int] = {}
        self._code: list[list[Any]] = []
        self.count_slots: dict[ir.Count, int] = {}

    def data(self, words: Iterable[Item]) -> int:
        """The index of these words, newly added."""
        return self._table.add(words)

    def code(self, node: ir.Node | None) -> int:
        """The index of its code, or 0 for none."""
        if node and node not in self._places:
            self._push(node)
            self._places[node] = self._finish()
        return self._places[node] if node else 0

    def _emit(self, operation: int, a: Item = 0, b: Item = 0, c: int = 0) -> list[Any]:
        self._code.append([operation, a, b, c])
        return self._code[-1]

    def _finish(self) -> int:
        self._emit(op.RETURN)
        code, self._code = self._code, []
        for instruction in code:
            if instruction[0] == op.SHORTCUT:
                instruction[1] = len(self._table) + 4 * instruction[1]
        return self.data(word for instruction in code for word in instruction)

    def _shared(self, key: Hashable, words: Iterable[int]) -> int:
        if key not in self._places:
            self._places[key] = self.data(words)
        return self._places[key]

    def _set(self, states: ir.StateSet) -> int:
        return self._shared(states, (ir.wrapped(states >> 64 * word) for word in range(4)))

    def _area(self, area: ir.Area) -> int:
        """Its first word is the index of its end."""
        end = len(self._table) + 1 + 2 * len(area)
        return self._shared(area, (end, *(distance for offset in area for distance in offset)))

    def _push(self, node: ir.Node) -> None:
        match node:
            case ir.Constant() | ir.Datum():
                self._emit(op.CONSTANT, node)
            case ir.Variable("width" | "height" as name):
                self._emit(op.CONSTANT, ir.sides(self._program)[name == "height"])
            case ir.Variable(name):
                self._emit(_VARIABLES[name])
            case ir.Read(offset):
                self._emit(op.STATE, *offset)
            case ir.Is(offset, states):
                self._emit(op.AMONG, *offset, self._set(states))
            case ir.Inside(offset):
                self._push(inside_by_position(self._program, offset))
            case ir.Count(states, area):
                slot = self.count_slots.setdefault(node, len(self.count_slots))
                self._emit(op.COUNT, self._area(area), slot, self._set(states))
            case ir.CountLike(state, area):
                self._push(state)
                self._emit(op.COUNT_STATE, self._area(area))
            case ir.Lookup(_, values, _, first):
                self._push(node.held_index())
                self._emit(op.LOOK_UP, ir.wrapped(self._shared(("list", values), values) - first))
            case ir.Chance(slot, Fraction()):
                self._emit(op.CHANCE, draws.CHANCE + slot, ir.chance_limit(node))
            case ir.Moved(mark):
                self._emit(op.MARKED, mark)
            case ir.Apply():
                self._apply(node)
            case _:
                raise AssertionError(f"there is no bytecode for {node}")

    def _apply(self, node: ir.Apply) -> None:
        name, operands = node.operator, node.operands
        if name in ir.DERIVED:
            self._push(ir.expanded(node))
        elif name in _OPPOSITES:
            self._push(ir.opposite(ir.Apply(_OPPOSITES[name], operands)))
        elif name == ">":
            self._push(ir.Apply("<", operands[::-1]))
        elif not operands:
            self._emit(op.CONSTANT, ir.JOINS[name])
        elif name in ("and", "or"):
            shortcuts = []
            for operand in operands[:-1]:
                self._push(operand)
                shortcuts.append(self._emit(op.SHORTCUT, 0, name == "or"))
            self._push(operands[-1])
            for shortcut in shortcuts:
                shortcut[1] = len(self._code)
        else:
            for number, operand in enumerate(operands):
                self._push(operand)
                if number or len(operands) == 1:
                    self._emit(_OPERATIONS[name])


def inside_by_position(program: ir.Program, offset: ir.Offset) -> ir.Node:
    edges = program.edges
    axes = (ir.Variable("x"), edges.left_right), (ir.Variable("y"), edges.top_bottom)
    tests = (
        ir.apply(
            "<",
            position,
            ir.datum((position, distance), ir.added((length, ir.Constant(-distance)))),
        )
        if distance > 0
        else ir.apply(">=", position, ir.Constant(-distance))
        for (position, wall), distance, length in zip(axes, offset, ir.sides(program), strict=True)
        if distance and wall is not None
    )
    return ir.joined("and", tests)
