"""Overriding params from outside the file, as `-D name=value` does."""

import re
from collections.abc import Mapping
from dataclasses import replace
from decimal import Context
from fractions import Fraction
from numbers import Rational, Real
from typing import TypeAlias

from rulec import ir
from rulec.base.errors import RulecError
from rulec.front.diagnostics.report import quoted
from rulec.front.syntax import limits

Defines: TypeAlias = Mapping[str, str | int | float | Fraction]

_NUMBER = r"([-+]?(?:[0-9]{1,100}\.?[0-9]{0,100}|\.[0-9]{1,100})(?:[eE][-+]?[0-9]{1,3})?)\s*(%?)"
_EXAMPLES = {
    "integer": "a whole number, such as 3",
    "decimal": "a number, such as 0.2",
    "percentage": "a percentage from 0 to 100%, such as 20% or 0.2",
}


def overridden(param: ir.Param, given: object) -> ir.Param:
    """The param with another value, and the same kind."""
    value = _value(given, param)
    if value and (limit := limits.size_passed(abs(value), param.kind == "integer")):
        raise RulecError(f"the value for {quoted(param.name)} is past the limit: {limit}")
    if (
        value is None
        or (param.kind == "integer" and value.denominator != 1)
        or (param.kind == "percentage" and not 0 <= value <= 1)
    ):
        wanted = _EXAMPLES[param.kind]
        raise RulecError(f"the param {quoted(param.name)} takes {wanted}, not {quoted(str(given))}")
    if param.bounds and not param.bounds[0] <= value <= param.bounds[1]:
        raise RulecError(
            f"the param {quoted(param.name)} takes a value in {shown_range(param)}, "
            f"not {quoted(str(given))}"
        )
    return replace(param, value=value)


def shown_amount(value: Fraction | float, percentage: bool = False) -> str:
    return f"{float(value * 100):.10g}%" if percentage else f"{float(value):.10g}"


def shown_range(param: ir.Param) -> str:
    return "..".join(shown_amount(end, param.kind == "percentage") for end in param.bounds or ())


def _value(given: object, param: ir.Param) -> Fraction | None:
    if isinstance(given, bool):
        return None
    if isinstance(given, Rational):
        return Fraction(int(given.numerator), int(given.denominator))
    # A float is read as it prints, so that 0.2 and "0.2" give the same frames.
    found = re.fullmatch(_NUMBER, str(given).strip()) if isinstance(given, str | Real) else None
    if found is None or (found[2] and param.kind == "integer"):
        return None
    return Fraction(found[1]) / (100 if found[2] else 1)


def spelt(kind: str, value: Fraction) -> str:
    """A param's value, written as a file or `-D` would give it."""
    value, sign = (value * 100, "%") if kind == "percentage" else (value, "")
    return f"{Context(prec=400).divide(value.numerator, value.denominator):f}{sign}"
