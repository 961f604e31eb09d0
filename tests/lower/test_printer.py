"""Printed kernel IR means what its tree means."""

import operator

import pytest

from rulec.backends.numba.cache import execute
from rulec.kir.expressions import Variable
from rulec.kir.printer import module_text
from rulec.kir.statements import Body, Function

OPERATORS = [operator.add, operator.sub, operator.mul, operator.mod, operator.xor, operator.and_]


def nestings(outer, inner, a, b, c):
    return outer(inner(a, b), c), outer(a, inner(b, c)), -inner(a, b), ~inner(a, b)


@pytest.mark.parametrize("outer", OPERATORS)
@pytest.mark.parametrize("inner", OPERATORS)
def test_operands_keep_their_grouping(outer, inner):
    body, given = Body(), [Variable(name) for name in "abc"]
    values = nestings(outer, inner, *given)
    results = [body.new(f"r{number}", value) for number, value in enumerate(values)]
    printed = execute(module_text("", [Function("f", body.statements, given, results)]))["f"]
    assert printed(1009, 87, 13) == nestings(outer, inner, 1009, 87, 13)
