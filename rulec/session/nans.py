"""The first NaN of a run, with the names and the place that a warning gives."""

from typing import NamedTuple

from rulec import ir
from rulec.base.span import Span
from rulec.engines.protocol import Nan


class FirstNan(NamedTuple):
    generation: int  # the one that was being worked out, or 0 for a scene
    rule: str | None  # None for a `fill` or a `send`
    quantity: str
    place: str  # the file and the line

    @property
    def summary(self) -> str:
        what = f"rule `{self.rule}`" if self.rule else "this line"
        when = f"generation {self.generation}" if self.generation else "the scene"
        return f"{self.place}: {what} worked out NaN for `{self.quantity}` in {when}"

    def __str__(self) -> str:
        return (
            f"{self.summary}. A number took its place, so the results may look right "
            "and be wrong. Look for 0 / 0, an overflow, or the root or log of a negative number."
        )


def of_rules(program: ir.Program, nan: Nan) -> FirstNan:
    one_pass = program.passes[program.runs[nan.run].number]
    quantity = program.quantities[nan.quantity]
    if one_pass.sends:
        span = next(send.span for send in one_pass.sends if send.quantity == quantity)
        return FirstNan(nan.generation, None, quantity.name, _place(span))
    rule = one_pass.rules[nan.rule]
    return FirstNan(nan.generation, rule.name, quantity.name, _place(rule.span))


def of_line(program: ir.Program, line: ir.SceneLine, nan: Nan) -> FirstNan:
    if isinstance(line, ir.ScenePass):
        return of_rules(line.within(program), nan._replace(generation=0))
    assert isinstance(line, ir.Fill)
    return of_fill(line, program.quantities[nan.quantity])


def of_fill(fill: ir.Fill, quantity: ir.Quantity) -> FirstNan:
    return FirstNan(0, None, quantity.name, _place(fill.span))


def _place(span: Span) -> str:
    return f"{span.source.path}:{span.line}"
