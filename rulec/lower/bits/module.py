"""The module that runs a program's circuits, down one column of vectors after another."""

import typing
from collections import defaultdict
from dataclasses import replace
from math import inf
from typing import Literal, TypeAlias

from rulec import ir
from rulec.analysis import effects, reach
from rulec.kernels import slices
from rulec.kernels.tiles import lanes
from rulec.kir import language
from rulec.kir.build import STRIDE, any_lane, call, joined, load
from rulec.kir.expressions import Expression, Operand, Plane, Variable, cast, is_vector
from rulec.kir.operations import Op
from rulec.kir.printer import identifier
from rulec.kir.statements import Body, Function
from rulec.lower.bits.circuit import Circuit, Wire
from rulec.lower.bits.translate import state_bits, translate
from rulec.lower.cells.expressions import Expressions
from rulec.lower.cells.lowering import Lowering
from rulec.lower.loops import COLUMN, INVARIANTS, JOB, LANES, ROW, STRIP, X, Y, defined, origin
from rulec.lower.plan import PassPlan, Plan, Stage, quoted_rule

# When a tile may sleep: once it stops changing; once it repeats the generation before last; or,
# where the time has a say, only in an empty stretch of the plane.
Rest: TypeAlias = Literal["still", "blinks", "timed"]

_ROWS, _WORDS = Variable("rows"), LANES >> 3  # in a vector


def _all(word: Operand) -> Expression:
    return call(language.slices, word)


_NOTHING = _all(0)


def plan_bits(program: ir.Program, room: float = inf) -> Plan:
    """Gives up with TooManyGates once the circuits, drafts included, have more than `room`."""
    planes = [
        Plane(2 * bit, f"cells_{bit}", "slices", "state") for bit in range(state_bits(program))
    ]
    timed = ir.TIME in effects.nodes(program.rules)
    # With one flip a generation, the buffer about to be overwritten holds the generation before
    # last. A tile that matches it is still or blinks, and the flips alone keep it right.
    blinks = len(program.runs) == 1 and not timed
    rest: Rest = "timed" if timed else "blinks" if blinks else "still"
    lowering, passes, gates, sight = Lowering(program), [], 0, reach.sight(program.rules)
    for number, one_pass in enumerate(program.passes):
        circuit, outputs = translate(program, one_pass, room)
        room -= len(circuit.gates)
        lowering.begin(number)
        step = _Step(lowering, number, planes, circuit, outputs)
        passes.append(PassPlan((Stage(step.function(rest, sight[1])),), numbers=lowering.numbers))
        gates += len(step.gates) * sum(run.number == number for run in program.runs)
    title = f"{program.path}, bit-sliced."
    # The tiles of the infinite plane are one vector wide.
    lanes = (32, 32) if program.edges.infinite else (16, language.MOST_LANES)
    plan = Plan(
        "bits", title, tuple(planes), tuple(passes), sight, blinks=blinks, gates=gates, lanes=lanes
    )
    return replace(plan, wires_params=any(map(ir.givens, effects.nodes(program.rules))))


def _words(pointer: Expression, index: Operand) -> Expression:
    return call(language.Slices, pointer) + index


def _fetch(pointer: Expression) -> Expression:
    return call(language.load, pointer)


class _Step:
    """Each gate is computed once a row, for the lowest row that needs it, and then kept."""

    def __init__(
        self,
        lowering: Lowering,
        number: int,
        planes: list[Plane],
        circuit: Circuit,
        new: list[Wire],
    ) -> None:
        self._lowering, self._number, self._planes = lowering, number, planes
        self._circuit, self._new, self._body = circuit, new, Body()
        self._buffers = [*planes, *(plane.next for plane in planes)]
        self._pass = lowering.program.passes[number]
        self._sight = reach.sight(self._pass.rules)
        self.gates = circuit.cone(new)
        self._negated: set[int] = set()  # gates whose variable holds their complement
        self._rows: dict[int, set[int]] = defaultdict(set)  # in which each gate is needed
        for wire in new:
            self._rows[wire.gate].add(wire.down)
        for gate in reversed(self.gates):
            for wire in self._inputs(gate):
                self._rows[wire.gate].add(wire.down)
        waits = {0: 0}  # the rows that must go by before a gate is right
        for gate in self.gates:
            waits[gate] = max((waits[w.gate] + self._age(w) for w in self._inputs(gate)), default=0)
        self._warm_up = max(waits[wire.gate] + self._age(wire) for wire in new)
        self._expressions = {gate: self._expression(gate) for gate in self.gates}

    def _row(self, gate: int) -> int:
        return max(self._rows[gate])

    def _inputs(self, gate: int) -> list[Wire]:
        return [wire.lowered(self._row(gate)) for wire in self._circuit.gates[gate].inputs]

    def _age(self, wire: Wire) -> int:
        """How many rows ago its gate had this value."""
        return self._row(wire.gate) - wire.down

    def _reads_inverted(self, wire: Wire) -> bool:
        return wire.inverted != (wire.gate in self._negated)

    def _variable(self, wire: Wire) -> Variable:
        age = self._age(wire)
        return Variable(f"g{wire.gate}{f'_up{age}' if age else ''}", "slices")

    def _value(self, wire: Wire) -> Expression:
        plain = self._variable(wire) if wire.gate else _NOTHING
        return ~plain if self._reads_inverted(wire) else plain

    def _expression(self, number: int) -> Expression:
        """Processors have and, and-not, or and xor. Any other gate keeps its complement."""
        gate, wires, row = self._circuit.gates[number], self._inputs(number), self._row(number)
        inputs = [self._variable(wire) for wire in wires]
        inverted = [self._reads_inverted(wire) for wire in wires]
        if gate.kind == "and" and not all(inverted):
            return self._value(wires[0]) & self._value(wires[1])
        if inverted[0] != inverted[1] if gate.kind == "xor" else any(inverted):
            self._negated.add(number)
        if gate.kind in ("and", "xor"):
            return inputs[0] | inputs[1] if gate.kind == "and" else inputs[0] ^ inputs[1]
        if gate.kind == "word":
            bit, across = typing.cast(tuple[int, int], gate.detail)
            return load(self._planes[bit], across, row, self._sight)
        if gate.kind == "shift":
            dx = typing.cast(int, gate.detail)
            return call(slices.from_right if dx > 0 else slices.from_left, *inputs, abs(dx))
        place = self._place_function(number, typing.cast(ir.Node, gate.detail))
        return call(place, STRIP.dot("x") + COLUMN * 64, STRIP.dot("y") + ROW + row)

    def _place_function(self, gate: int, condition: ir.Node) -> Function:
        """A condition on the position and the time, for a vector of words."""
        body, left, part = Body(), Variable("left"), Variable("part")
        values, result = Expressions(self._lowering, body, {}), Variable("result", "slices")
        if ir.Variable("x") in ir.walk(condition):
            with body.loop(part, 8):
                body.set(X, left + part * LANES)
                body.do(call(slices.keep_part, JOB, part, cast("mask", values.value(condition))))
            body.set(result, _fetch(_words(JOB.dot("spare"), 0)))
        else:
            holds = values.value(condition)  # reals are vectors, even where all lanes agree
            body.set(result, _all(-(any_lane(holds) if is_vector(holds) else holds)))
        return Function(f"place_{self._number}_{gate}", body.statements, (left, Y), [result])

    def function(self, rest: Rest, depth: int) -> Function:
        """`depth` is how many rows at the top and the bottom matter to the next tile."""
        body = self._body
        body.set(STRIDE, JOB.dot("stride") >> 6)
        for plane in self._buffers:
            body.new(f"{plane.name}_plane", origin(plane, STRIP.dot("at") >> 6))
        with body.loop(COLUMN, 0, STRIP.dot("width") + 63 >> 6, _WORDS):
            self._write_column(rest, depth)
        name = identifier("step", self._number, self._pass.name)
        comment = "\n".join(map(quoted_rule, self._pass.rules))
        statements = defined(INVARIANTS, body.statements)
        return Function(name, statements, (JOB, STRIP), (), comment, "export")

    def _write_column(self, rest: Rest, depth: int) -> None:
        body = self._body
        kept = [Wire(n, row) for n in self.gates for row in range(min(self._rows[n]), self._row(n))]
        early = body.new("early", _words(JOB.dot("spare"), _WORDS * 2))
        for wire in kept:
            body.set(self._variable(wire), _NOTHING)
        if kept:
            with body.loop(ROW, -self._warm_up, 0):
                self._write_gates(self._circuit.cone(kept))
                self._age_gates(kept)
        changed, last, before_last = (
            body.new(name, _NOTHING) for name in ("changed", "last", "before_last")
        )
        with body.loop(ROW, _ROWS):
            self._write_gates(self.gates)
            differences = []
            for plane, wire in zip(self._planes, self._new, strict=True):
                body.do(call(language.prefetch, plane.pointer + (STRIDE * depth + _WORDS * 2)))
                body.do(call(language.prefetch, plane.next.pointer + _WORDS * 2))
                new, old = self._value(wire), load(plane.next if rest == "blinks" else plane)
                differences.append(new | old if rest == "timed" else new ^ old)
            body.set(before_last, last)
            body.set(last, joined(Op.OR, differences))
            body.set(changed, changed | last)
            body.do(call(language.store, early + call(min, ROW, depth) * _WORDS, changed))
            for plane, wire in zip(self._planes, self._new, strict=True):
                body.store(plane.next, self._value(wire))
            self._age_gates(kept)
        top = _fetch(early + (call(min, _ROWS, depth) - 1) * _WORDS) if depth else _NOTHING
        bottom, inside = (_NOTHING, last, last | before_last)[depth], _all(-1)
        if not self._lowering.program.edges.infinite:
            body.set(changed, inside if rest == "timed" else changed)
            inside = _fetch(_words(JOB.dot("grid").dot("inside"), (STRIP.dot("x") >> 6) + COLUMN))
        activity = call(slices.activity_of_words, inside, changed, top, bottom)
        body.do(call(lanes.report, STRIP.dot("activity") + COLUMN * 8, activity))

    def _write_gates(self, gates: list[int]) -> None:
        place = self._body.new("place", ROW * STRIDE + COLUMN)
        for plane in self._buffers:
            self._body.set(
                plane.pointer, Variable(f"{plane.name}_plane", plane.pointer.type) + place
            )
        for gate in gates:
            self._body.new(f"g{gate}", self._expressions[gate])

    def _age_gates(self, kept: list[Wire]) -> None:
        for wire in kept:
            self._body.set(self._variable(wire), self._variable(wire.lowered(1)))
