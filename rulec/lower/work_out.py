"""The function by which a built world works its formulas out. It is lowered like other code."""

from collections.abc import Callable, Iterable, Mapping

from rulec import ir
from rulec.analysis.intervals import Knowledge
from rulec.kernels.numbers import put_bytes
from rulec.kernels.runtime.records import World
from rulec.kir import language
from rulec.kir.build import call, where
from rulec.kir.expressions import Expression, Variable, cast, operand
from rulec.kir.language import Bytes, Doubles, Floats, Ints32, Longs, Words
from rulec.kir.statements import Body, Function
from rulec.lower.cells.arithmetic import Arithmetic, real_constant
from rulec.lower.data import Formula, Formulas

WORLD = Variable("world", World)


def word_at(place: Expression | int) -> Expression:
    """A pointer to a place, in bytes from the world's record."""
    return cast(Words, cast(Bytes, WORLD) + place)


def work_out_function(
    name: str,
    program: ir.Program,
    formulas: Formulas,
    inputs: Mapping[ir.Node, Expression],
    add_table: Callable[[Iterable[int]], int],
) -> Function:
    """Places are in bytes from the world's record, as is what `add_table` gives."""
    body, known = Body(), Knowledge(program.every_state)
    scratch = word_at(add_table([0] * language.MOST_LANES))
    for formula, rows in formulas.items():
        table, width = word_at(add_table(n for row in rows for n in row)), len(rows[0])
        with body.loop(row := Variable("row"), 0, width * len(rows), width):
            own = {node: body.let(table[row + n]) for n, node in enumerate(formula.inputs, 1)}
            values = _Uniforms(body, known, {**inputs, **own}, add_table)
            bits = _bits(body, formula, values.value(formula.node), scratch)
            body.do(
                call(put_bytes, cast(Bytes, WORLD) + table[row], formula.size, formula.step, bits)
            )
    return Function(name, body.statements, [WORLD], linkage="export")


def _bits(body: Body, formula: Formula, value: Expression, scratch: Expression) -> Expression:
    """Arithmetic gives vectors, in which every lane holds the one number."""
    stored, read = {"real": (Floats, Ints32), "double": (Doubles, Longs)}.get(
        ir.kind_of(formula.node), (Longs, Longs)
    )
    body.do(call(language.store, cast(stored, scratch), value))
    return cast(read, scratch)[0]


class _Uniforms(Arithmetic):
    def __init__(
        self,
        body: Body,
        known: Knowledge,
        inputs: Mapping[ir.Node, Expression],
        add_table: Callable[[Iterable[int]], int],
    ) -> None:
        super().__init__(body, known, inputs)
        self._inputs, self._add_table = inputs, add_table

    def _work_out(self, node: ir.Node) -> Expression:
        match node:
            case ir.Apply():
                return self._apply(node)
            case ir.Datum(formula=formula) if formula:
                return self.value(formula)
            case ir.Constant() | ir.Real() | ir.Datum():
                number = ir.constant(node.value, ir.kind_of(node))
                return real_constant(number) if isinstance(number, ir.Real) else operand(node.value)
            case ir.Lookup(_, values, index, first):
                entries = (ir.entry(node, first + place) for place in range(len(values)))
                return self.value(ir.call("pick", ir.added((index, ir.Constant(-first))), *entries))
            case ir.Over():
                return self._over(node)
        raise AssertionError(f"{node} belongs in no formula")

    def _over(self, node: ir.Over) -> Expression:
        body, type, area = (
            self.body,
            self.type_for(node),
            sorted(node.area, key=lambda at: at[::-1]),
        )
        steps = word_at(self._add_table(step for offset in area for step in offset))
        total = body.new(body.fresh_name("total"), cast(type, 0))
        with body.loop(place := Variable(body.fresh_name("place")), 0, 2 * len(area), 2):
            inputs = {
                **self._inputs,
                ir.DX: body.let(steps[place]),
                ir.DY: body.let(steps[place + 1]),
            }
            inner = _Uniforms(body, self.known.over(node.area), inputs, self._add_table)
            term = body.let(cast(type, inner.fitted(node.body, type)))
            join = {"min": min, "max": max}.get(node.operator)
            body.set(
                total, where(place.eq(0), term, call(join, total, term) if join else total + term)
            )
        return total
