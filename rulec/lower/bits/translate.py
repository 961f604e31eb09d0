"""A deterministic pass of changes in place, as a circuit for each bit of the next state."""

import operator
from collections import defaultdict
from collections.abc import Callable, Sequence
from functools import reduce
from itertools import groupby, product
from math import inf, prod
from typing import TypeAlias

from rulec import ir
from rulec.lower.bits.circuit import FALSE, TRUE, Circuit, Wire
from rulec.lower.bits.minimise import minimised
from rulec.lower.bits.tabulate import Tabulator

# A number as the values that it can take, each with the wire that says so. A value is a constant,
# or an expression of the position and the time alone.
Cases: TypeAlias = dict[ir.Node, Wire]

_OF_CELLS = (ir.Read, ir.Is, ir.Lookup, ir.Count, ir.CountLike, ir.Moved, ir.Datum)
_TESTS = (*ir.COMPARISONS, "in")
_MOST_VARIABLES = 14
_MOST_CASES = 1 << 14


class TooManyCases(Exception):
    rule = ""


class _TooManyVariables(Exception):
    pass


def state_bits(program: ir.Program) -> int:
    return max(len(program.states) - 1, 1).bit_length()


def translate(
    program: ir.Program, one_pass: ir.Pass, room: float = inf
) -> tuple[Circuit, list[Wire]]:
    whole = _Translator(program, room, piecemeal=False)
    try:
        outputs = whole.next_state(one_pass)
    except _TooManyVariables:
        pieces = _Translator(program, room, piecemeal=True)
        return pieces.circuit, pieces.next_state(one_pass)
    return whole.circuit, whole.table.shrunk(outputs)


class _Translator:
    def __init__(self, program: ir.Program, room: float, piecemeal: bool) -> None:
        """With `piecemeal`, each comparison is minimised, the whole being too big for a table."""
        self.circuit = Circuit(room)
        self._program = program
        self._bits = range(state_bits(program))
        self.table, self._piecemeal = Tabulator(self.circuit), piecemeal
        self._known: dict[object, Wire] = {}
        self._cases: dict[ir.Node, Cases] = {}

    def next_state(self, one_pass: ir.Pass) -> list[Wire]:
        state = self._cell(ir.HERE)
        for rule in reversed(one_pass.rules):
            try:
                for image in rule.images:
                    matches = self.circuit.all_of(map(self._holds, image.demands))
                    result = self._result(image.cases[0].result or ir.Read(ir.HERE))
                    state = [self.circuit.select(matches, result[b], state[b]) for b in self._bits]
            except TooManyCases as error:
                error.rule = rule.name
                raise
        return state

    def _variable(self, wire: Wire) -> Wire:
        self.table.variables[wire.plain()] = None
        if len(self.table.variables) > _MOST_VARIABLES and not self._piecemeal:
            raise _TooManyVariables
        return wire

    def _words(self, across: int) -> list[Wire]:
        return [self.circuit.add("word", detail=(bit, across)) for bit in self._bits]

    def _seen_at(self, offset: ir.Offset, of_words: Callable[[list[Wire]], Wire]) -> Wire:
        """A function of a cell's bits, for the cell at an offset: computed, then shifted."""
        (dx, dy), wire = offset, of_words(self._words(0))
        if dx and wire.gate:
            beyond = of_words(self._words(1 if dx > 0 else -1))
            inputs = (wire.plain(), beyond.plain())
            wire = self.circuit.add("shift", inputs, dx)._replace(inverted=wire.inverted)
        return wire.lowered(dy)

    def _cell(self, offset: ir.Offset) -> list[Wire]:
        bits = [self._variable(self._seen_at(offset, operator.itemgetter(b))) for b in self._bits]
        self.table.cells.update(dict.fromkeys(bits))
        for unused in range(len(self._program.states), 1 << len(bits)):
            self.table.always[~self.circuit.equals(bits, unused)] = None
        return bits

    def _among(self, states: ir.StateSet, bits: list[Wire]) -> Wire:
        if (key := (states, *bits)) not in self._known:
            self._known[key] = minimised(
                self.circuit, bits, states, self._program.every_state & ~states
            )
        return self._known[key]

    def _count(self, node: ir.Count) -> Cases:
        """Row sums, then their sum. The cell itself is put in if that makes the rows alike."""
        circuit, area = self.circuit, list(node.area)
        middle = sorted([0, *(dx for dx, dy in area if dy == 0)])
        filled = any(sorted(dx for dx, dy in area if dy == row) == middle for row in (-1, 1))
        filled &= len(middle) > 1
        rows = []
        for _, row in groupby(
            sorted(area + [ir.HERE] * filled, key=lambda at: at[::-1]), lambda at: at[1]
        ):
            cells = [self._seen_at(at, lambda bits: self._among(node.states, bits)) for at in row]
            if len(self._bits) == 1:
                self.table.cells.update(dict.fromkeys(cell.plain() for cell in cells))
            rows.append(circuit.total([[cell] for cell in cells]))
        total = [self._variable(bit) for bit in circuit.total(rows)]
        itself = self._holds(ir.Is(ir.HERE, node.states)) if filled else FALSE
        cases: Cases = {
            ir.Constant(n): circuit.select(
                itself, circuit.equals(total, n + 1), circuit.equals(total, n)
            )
            for n in range(len(area) + 1)
        }
        self.table.always[circuit.any_of(cases.values())] = None
        return cases

    def _holds(self, node: ir.Node) -> Wire:
        if node not in self._known:
            wire = self._translate_condition(node)
            if self._piecemeal and isinstance(node, ir.Apply) and node.operator in _TESTS:
                [wire] = self.table.shrunk([wire])
            self._known[node] = wire
        return self._known[node]

    def _translate_condition(self, node: ir.Node) -> Wire:
        circuit = self.circuit
        match node:
            case ir.Is(offset, states):
                return self._among(states, self._cell(offset))
            case ir.Moved():
                return FALSE  # nothing moves in such a program
            case ir.Apply("not", (operand,)):
                return ~self._holds(operand)
            case ir.Apply("and", operands):
                return circuit.all_of(map(self._holds, operands))
            case ir.Apply("if", operands):
                return circuit.select(*map(self._holds, operands))
            case ir.Apply("or", operands):
                return circuit.any_of(map(self._holds, operands))
            case ir.Apply(name) if name in ir.DERIVED:
                return self._holds(ir.expanded(node))
        return circuit.any_of(
            circuit.both(wire, self._place(truth)) for truth, wire in self._number(node).items()
        )

    def _place(self, truth: ir.Node) -> Wire:
        if isinstance(truth, ir.Apply) and truth.operator in ir.COMPARISONS:
            truth = ir.apply(truth.operator, *truth.operands)
        if truth in (ir.TRUE, ir.FALSE):
            return TRUE if truth == ir.TRUE else FALSE
        wire = self.circuit.add("place", detail=truth)
        self.table.cells[wire] = None
        return self._variable(wire)

    def _states(self, node: ir.Node) -> dict[int, Wire]:
        """For each state that the node may be, where it is."""
        cases = self._number(node).items()
        return {state.value: wire for state, wire in cases if isinstance(state, ir.Constant)}

    def _result(self, node: ir.Node) -> list[Wire]:
        if isinstance(node, ir.Read):
            return self._cell(node.offset)
        states = self._states(node)
        return [self.circuit.any_of(w for s, w in states.items() if s >> b & 1) for b in self._bits]

    def _number(self, node: ir.Node) -> Cases:
        if node not in self._cases:
            self._cases[node] = self._translate_number(node)
        return self._cases[node]

    def _translate_number(self, node: ir.Node) -> Cases:
        """Anything else is tried on every combination of its operands' values."""
        both, every = self.circuit.both, range(len(self._program.states))
        match node:
            case ir.Datum(_, value):
                return {ir.constant(value, ir.kind_of(node)): TRUE}
            case ir.Apply("if", (condition, *branches)):
                sides = zip((holds := self._holds(condition), ~holds), branches, strict=True)
                return self._merged(
                    [
                        (n, both(side, w))
                        for side, each in sides
                        for n, w in self._number(each).items()
                    ]
                )
            case ir.Read():
                return self._number(ir.Lookup("", tuple(every), node))
            case ir.Lookup(index=ir.Read(offset)):
                holders: dict[ir.Node, ir.StateSet] = defaultdict(int)
                for state in every:  # as nodes, since 0.0 == -0.0 and NaN != NaN
                    holders[ir.constant(node.at(state), ir.kind_of(node))] |= 1 << state
                return {n: self._holds(ir.Is(offset, states)) for n, states in holders.items()}
            case ir.Lookup(_, values, _, first):
                held = node.held_index()
                return self._merged(
                    [
                        (
                            ir.constant(value, ir.kind_of(node)),
                            self._holds(ir.apply("==", held, ir.Constant(at))),
                        )
                        for at, value in enumerate(values, first)
                    ]
                )
            case ir.Count():
                return self._count(node)
            case ir.CountLike(state, area):
                return self._merged(
                    [
                        (n, both(chosen, wire))
                        for sought, chosen in self._states(state).items()
                        for n, wire in self._number(ir.Count((1 << sought + 1) >> 1, area)).items()
                    ]
                )
            case ir.Apply(name) if name in ir.DERIVED:
                numbers = (each for each in ir.expansion(node) if ir.kind_of(each) != "truth")
                return [*map(self._number, numbers)][-1]
            case _ if not any(isinstance(part, _OF_CELLS) for part in ir.walk(node)):
                pass
            case ir.Apply("+", terms):
                return reduce(lambda *pair: self._combined("+", pair), map(self._number, terms))
            case ir.Apply(name, operands):
                return self._combined(name, [self._number(operand) for operand in operands])
        return {node: TRUE}

    def _combined(self, name: str, operands: Sequence[Cases]) -> Cases:
        if prod(map(len, operands)) > _MOST_CASES:
            raise TooManyCases
        cases = []
        for chosen in product(*(operand.items() for operand in operands)):
            values, wires = zip(*chosen, strict=True)
            value = ir.added(values) if name == "+" else ir.apply(name, *values)
            cases.append((value, self.circuit.all_of(wires)))
        return self._merged(cases)

    def _merged(self, cases: list[tuple[ir.Node, Wire]]) -> Cases:
        merged: Cases = {}
        for value, wire in cases:
            if wire != FALSE:
                merged[value] = self.circuit.either(merged.get(value, FALSE), wire)
        return merged
