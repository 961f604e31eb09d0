"""HashLife's base case for leaves of bits: a program's circuits, on 32 by 32 cells in registers.

Each bit of the state is four vectors of eight rows. Vector k holds the rows k, k + 4, k + 8 and so
on, so the row above is mostly in the same lane of another vector. What spills from one row into
the next lands in the border, which is spoilt anyway.
"""

import typing
from collections.abc import Callable
from itertools import groupby

from rulec import ir
from rulec.kir.build import call
from rulec.kir.expressions import Expression, Number, Variable, cast, operand
from rulec.kir.language import Words, load, shuffle, store
from rulec.kir.printer import identifier, module_text
from rulec.kir.statements import Body, Function
from rulec.lower.bits.circuit import Circuit, Wire
from rulec.lower.bits.translate import state_bits, translate

SIDE = 16
_VECTORS = range(4)
_WEST = Number(0x0000FFFF0000FFFF, "WEST")  # half of each row
_NW, _NE, _SW, _SE, _RESULT = (Variable(n, Words) for n in ("nw", "ne", "sw", "se", "result"))
_PHASE = Variable("phase")


def _cells(bit: int, k: int) -> Variable:
    return Variable(f"cells_{bit}_{k}", "words")


def bit_case_source(program: ir.Program, phases: Callable[[ir.Node], int], period: int) -> str:
    """`phases` gives a bit for each `t % period` at which a condition on the time holds."""
    bits, body = range(state_bits(program)), Body()
    context, generations, t, now = map(Variable, ("context", "generations", "t", "now"))
    for bit in bits:
        _gather(body, bit)
    with body.loop(now, t, t + generations):
        body.set(_PHASE, now % period)
        steps = [
            _Gates(phases, *translate(program, each)).function(
                identifier("step", number, each.name)
            )
            for number, each in enumerate(program.passes)
        ]
        for number, runs in groupby(run.number for run in program.runs):
            with body.loop(Variable("_"), len(list(runs))):
                cells = (_cells(bit, k) for bit in bits for k in _VECTORS)
                body.do(call(steps[number]), *cells)
    for bit in bits:
        halves = (_cells(bit, k) >> 8 & _WEST | _cells(bit, k + 1) << 8 & ~_WEST for k in (0, 2))
        middle = call(shuffle, *halves, 2, 3, 4, 5, 10, 11, 12, 13)
        body.do(call(store, _RESULT + 4 * bit, middle))
    given = context, _NW, _NE, _SW, _SE, _RESULT, generations, t
    function = Function("base_case", body.statements, given, linkage="export")
    return module_text(f"{program.path}, for HashLife.", [function])


def _gather(body: Body, bit: int) -> None:
    """From the order of `BitLeaves`, in which a lane holds the rows of two vectors."""
    for k, lanes in ((0, (0, 1, 2, 3, 8, 9, 10, 11)), (2, (4, 5, 6, 7, 12, 13, 14, 15))):
        west, east = (
            body.let(call(shuffle, *(call(load, q + 4 * bit) for q in half), *lanes))
            for half in ((_NW, _SW), (_NE, _SE))
        )
        body.set(_cells(bit, k), west & _WEST | east << 16 & ~_WEST)
        body.set(_cells(bit, k + 1), west >> 16 & _WEST | east & ~_WEST)


class _Gates:
    def __init__(
        self, phases: Callable[[ir.Node], int], circuit: Circuit, outputs: list[Wire]
    ) -> None:
        self._phases, self._circuit, self._outputs = phases, circuit, outputs

    def function(self, name: str) -> Function:
        body = Body()
        for number in self._circuit.cone(self._outputs):
            for k in _VECTORS:
                body.new(f"g{number}_{k}", self._gate(number, k))
        values = (self._wire(wire, k) for wire in self._outputs for k in _VECTORS)
        results = [body.new(f"new_{number}", value) for number, value in enumerate(values)]
        return Function(name, body.statements, results=results)

    def _wire(self, wire: Wire, k: int) -> Expression:
        lanes, k = divmod(k + wire.down, 4)
        value = Variable(f"g{wire.gate}_{k}", "words") if wire.gate else cast("words", 0)
        if lanes and wire.gate:
            value = call(shuffle, value, value, *((lane + lanes) % 8 for lane in range(8)))
        return ~value if wire.inverted else value

    def _gate(self, number: int, k: int) -> Expression:
        gate = self._circuit.gates[number]
        inputs = [self._wire(wire, k) for wire in gate.inputs]
        if gate.kind in ("and", "xor"):
            return inputs[0] & inputs[1] if gate.kind == "and" else inputs[0] ^ inputs[1]
        if gate.kind == "word":  # the words to either side only ever reach the border
            return _cells(typing.cast(tuple[int, int], gate.detail)[0], k)
        if gate.kind == "shift":
            dx = typing.cast(int, gate.detail)
            return inputs[0] >> dx if dx > 0 else inputs[0] << -dx
        phases = operand(self._phases(typing.cast(ir.Node, gate.detail)))
        return cast("words", -(phases >> _PHASE & 1))
