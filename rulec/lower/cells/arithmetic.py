"""Operators as straight-line vector code.

Each whole number is computed in the narrowest lanes that hold every value that it can take.
"""

from abc import ABC, abstractmethod
from collections.abc import Iterable, Mapping
from math import isfinite

from rulec import ir
from rulec.analysis.intervals import Knowledge
from rulec.kernels import numbers
from rulec.kir import language
from rulec.kir.build import call, where
from rulec.kir.expressions import BITS, Expression, Number, cast, is_vector, operand, operation
from rulec.kir.operations import Op, Type
from rulec.kir.statements import Body

_FLOATS: dict[str, Type] = {"real": "f32", "double": "f64"}
_RING = ("+", "-", "*")  # the low bits of their results need only the low bits of their operands
_FUNCTIONS = {"abs": abs, "min": min, "max": max, "sqrt": language.sqrt, "down": language.floor}
_EXACT_DIVISORS = {2.0**n for n in range(-32, 33)}  # which give what their reciprocals do
_DEEPEST = 25  # operators inside each other, each of which takes several of Python's frames
_LONGEST_CHAIN = 64  # operands in one line, since Python compiles a chain by recursion


def _as(type: Type, value: Expression) -> Expression:
    """A number that all cells share stays one number."""
    return cast(type, value) if is_vector(value) else value


def _parts(node: ir.Node) -> tuple[ir.Node, ...]:
    return () if isinstance(node, ir.Nested) else ir.children(node)


def real_constant(node: ir.Real) -> Expression:
    if isfinite(node.value) and node.text != (-0.0).hex():
        return Number(node.value, type="float")
    bits = cast("i32", ir.operate("bits", node.value))
    return cast(_FLOATS[node.kind], call(language.as_real, bits))


class Arithmetic(ABC):
    """Writes the assignments that a value needs, once, and gives the name that holds it."""

    def __init__(self, body: Body, known: Knowledge, given: Mapping[ir.Node, Expression]) -> None:
        self.body, self.known, self._values = body, known, dict(given)
        self._depth = 0
        self._low_bits: dict[tuple[ir.Node, Type], Expression] = {}

    @abstractmethod
    def _work_out(self, node: ir.Node) -> Expression: ...

    def __contains__(self, node: object) -> bool:
        """Whether it has been worked out."""
        return node in self._values

    def value(self, node: ir.Node) -> Expression:
        if node not in self._values:
            kind = ir.kind_of(node)
            if kind not in _FLOATS and len(ends := set(self.known.bounds(node))) == 1:
                self._values[node] = operand((bool if kind == "truth" else int)(ends.pop()))
            else:
                self._depth += 1
                for part in self._innermost_first(node) if self._depth == _DEEPEST else ():
                    self.value(part)
                self._values[node] = self.body.let(self._work_out(node))
                self._depth -= 1
        return self._values[node]

    def _innermost_first(self, node: ir.Node) -> list[ir.Node]:
        """Its parts at this cell. Working them out in this order needs no deep recursion."""
        found: dict[ir.Node, None] = {}
        pending = [(part, False) for part in _parts(node)]
        while pending:
            part, ready = pending.pop()
            if ready:
                found[part] = None
            elif part not in found and part not in self._values:
                pending += [(part, True), *((inner, False) for inner in _parts(part))]
        return list(found)

    def type_for(self, *nodes: ir.Node) -> Type:
        """One that holds them all. Numbers among them are of one kind."""
        if (kind := ir.kind_of(nodes[-1])) != "whole":
            return _FLOATS.get(kind, "mask")
        return ir.narrowest(*(end for node in nodes for end in self.known.bounds(node)))

    def joined(self, op: Op, truths: Iterable[Expression]) -> Expression:
        """Any number of them, joined by AND or by OR."""
        neutral = operand(op == Op.AND)
        parts = [truth for truth in dict.fromkeys(truths) if truth != neutral]
        return self._chain(op, parts or [neutral])

    def _chain(self, op: Op, parts: list[Expression]) -> Expression:
        while len(parts) > _LONGEST_CHAIN:
            parts[:_LONGEST_CHAIN] = [self._chain(op, parts[:_LONGEST_CHAIN])]
        return self.body.let(operation(op, *parts) if len(parts) > 1 else parts[0])

    def fitted(self, node: ir.Node, type: Type) -> Expression:
        """A real, or as many of a whole number's low bits as the type holds."""
        if (node, type) not in self._low_bits:
            ring = isinstance(node, ir.Apply) and node.operator in _RING and node.kind == "whole"
            if isinstance(node, ir.Apply) and ring and BITS[self.type_for(node)] > BITS[type]:
                value = self._ring(node, type)
            else:
                value = _as(type, self.value(node))
            self._low_bits[node, type] = self.body.let(value)
        return self._low_bits[node, type]

    def _ring(self, node: ir.Apply, type: Type) -> Expression:
        parts = [self.fitted(each, type) for each in node.operands]
        return -parts[0] if node.operator == "-" else self._chain(Op(node.operator), parts)

    def _apply(self, node: ir.Apply) -> Expression:
        name, operands = node.operator, node.operands
        if name in ir.DERIVED:
            return self.value(ir.expanded(node))
        if name in ("and", "or"):
            return self.joined(Op.AND if name == "and" else Op.OR, map(self.value, operands))
        if name == "not":
            return ~self.value(operands[0])
        if name == "if":
            return self._choice(node)
        if ir.kind_of(operands[0]) in _FLOATS:
            return self._of_reals(node)
        return self._of_whole_numbers(node)

    def _choice(self, node: ir.Apply) -> Expression:
        condition, *branches = node.operands
        if (truth := self.known.truth(condition)) is not None:
            return self.value(branches[not truth])
        type, test = self.type_for(node), self.value(condition)
        then, otherwise = (_as(type, self.value(branch)) for branch in branches)
        if then == otherwise or isinstance(test, Number):
            return otherwise if test == operand(False) else then
        if not is_vector(otherwise) and (is_vector(test) or node.kind in _FLOATS):
            then = cast(type, then)
        return where(test, then, otherwise)

    def _of_reals(self, node: ir.Apply) -> Expression:
        match node.operator, node.operands:
            case "/", (number, ir.Real() as by) if by.value in _EXACT_DIVISORS:
                return self.value(ir.apply("*", number, ir.real(1 / by.value, by.kind)))
        name, values = node.operator, [self.value(each) for each in node.operands]
        if not any(map(is_vector, values[:2])):
            values[0] = cast(self.type_for(node.operands[0]), values[0])
        if name in _FUNCTIONS:
            return call(_FUNCTIONS[name], *values)
        if name in _FLOATS:
            return cast(_FLOATS[name], values[0])
        if name in ("whole", "bits"):
            function = numbers.saturated if name == "whole" else language.as_bits
            return call(function, *values)
        return -values[0] if name == "-" else self._chain(Op(name), values)

    def _of_whole_numbers(self, node: ir.Apply) -> Expression:
        name, operands = node.operator, node.operands
        if name in _RING:
            return self._ring(node, self.type_for(node))
        if name in _FLOATS:
            value = self.value(operands[0])
            wide = self.type_for(*operands) == "i64"
            return cast(_FLOATS[name], cast("f64", value) if wide else value)
        if name == "from_bits":
            return call(language.as_real, cast("i32", self.fitted(operands[0], "i32")))
        if name in ("/", "%"):
            return self._divide(node)
        if name == "bit":
            return self._bit(*operands)
        if name in ir.COMPARISONS:
            type = self.type_for(*operands)
            if type in ("u8", "u16"):  # x86 compares only signed lanes
                signed = self.type_for(*operands, ir.Constant(-1))
                type = signed if BITS[signed] == BITS[type] else type
            return operation(Op(name), *(_as(type, self.value(each)) for each in operands))
        if name in ("min", "max"):
            for kept, other in (operands, operands[::-1]):
                if self.known.truth(ir.apply("<=" if name == "min" else ">=", kept, other)):
                    return self.value(kept)
        type = self.type_for(node, *operands)
        return call(_FUNCTIONS[name], *(_as(type, self.value(each)) for each in operands))

    def _divide(self, node: ir.Apply) -> Expression:
        number, (divisor, most) = node.operands[0], self.known.bounds(node.operands[1])
        if divisor != most or divisor in (0, -1):
            return self._divide_with_care(node)
        power_of_two = divisor > 0 and divisor & divisor - 1 == 0
        if node.operator == "%" and power_of_two:
            return self.fitted(number, ir.narrowest(0, divisor - 1)) & divisor - 1
        value, shift = self.value(number), divisor.bit_length() - 1
        if power_of_two and shift < BITS.get(value.type, 64):
            return value >> shift
        value = _as(self.type_for(node, *node.operands), value)
        least, greatest = self.known.bounds(number)
        if node.operator == "%" and 0 <= least <= greatest < 2 * divisor:  # as round a cycle
            return where(value >= divisor, value - divisor, value)
        return operation(Op.REMAINDER if node.operator == "%" else Op.QUOTIENT, value, divisor)

    def _divide_with_care(self, node: ir.Apply) -> Expression:
        """Processors divide integers one by one, and floats are exact for all but the widest."""
        type = self.type_for(ir.Apply("/", node.operands), *node.operands, ir.Constant(-1))
        number, divisor = (self.fitted(each, type) for each in node.operands)
        if is_vector(number) or is_vector(divisor):
            number, divisor = cast(type, number), cast(type, divisor)
        if type == "i64" or not is_vector(number):
            result = call(numbers.quotient, number, divisor)
        else:
            real: Type = "f64" if type == "i32" else "f32"
            exact = operation(
                Op.DIVIDE, cast(real, number), cast(real, where(divisor.eq(0), 1, divisor))
            )
            result = cast(type, cast("i32", call(language.floor, exact)))
        return where(
            divisor.eq(0), 0, number - result * divisor if node.operator == "%" else result
        )

    def _bit(self, number: ir.Node, place: ir.Node) -> Expression:
        type = self.type_for(number, ir.Constant(-1))
        shift = ir.call("clamp", place, ir.ZERO, ir.Constant(BITS[type] - 1))
        exists = self.value(ir.call("in", place, ir.ZERO, ir.Constant(63)))
        shifted = self.fitted(number, type) >> self.fitted(shift, type)
        return where(exists, shifted & 1, 0)
