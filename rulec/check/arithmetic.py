"""Building numbers of the IR, with constants folded as the engines would compute them."""

from collections.abc import Iterable
from typing import Literal

from rulec import ir
from rulec.ir import wrapped
from rulec.operators import OPERATIONS

LOWEST, HIGHEST = -(2**63), 2**63 - 1


def negated(number: ir.Number) -> ir.Number:
    match number:
        case ir.Constant(value):
            return ir.Constant(wrapped(-value))
        case ir.Unary("-", operand):
            return operand
        case ir.Sum(terms):
            return ir.Sum(tuple(map(negated, terms)))
    return ir.Unary("-", number)


def absolute(number: ir.Number) -> ir.Number:
    if isinstance(number, ir.Constant):
        return ir.Constant(wrapped(abs(number.value)))
    return ir.Unary("abs", number)


def added(numbers: Iterable[ir.Number]) -> ir.Number:
    """One flat sum, whose constants are merged into its last term."""
    terms: list[ir.Number] = []
    constant = 0
    for number in numbers:
        for term in number.terms if isinstance(number, ir.Sum) else (number,):
            if isinstance(term, ir.Constant):
                constant = wrapped(constant + term.value)
            else:
                terms.append(term)
    if constant or not terms:
        terms.append(ir.Constant(constant))
    return terms[0] if len(terms) == 1 else ir.Sum(tuple(terms))


def combined(
    operation: Literal["*", "/", "%", "min", "max"], left: ir.Number, right: ir.Number
) -> ir.Number:
    if isinstance(left, ir.Constant) and isinstance(right, ir.Constant):
        return ir.Constant(wrapped(OPERATIONS[operation](left.value, right.value)))
    return ir.Binary(operation, left, right)
