from fractions import Fraction

import numpy as np
import pytest

from rulec import RulecError, ir
from rulec.front.check.names.defines import overridden
from rulec.tools.sweeps.axes import numeral, read_axis


def param(kind):
    return ir.Param("p", kind, Fraction(0))


@pytest.mark.parametrize(
    ("kind", "given", "values"),
    [
        ("decimal", "0.1..0.3:0.1", "0.1 0.2 0.3"),
        ("decimal", " -1 .. 1 : .5 ", "-1 -0.5 0 0.5 1"),
        ("decimal", "0.5..0.5:1", "0.5"),
        ("decimal", "3, 1e-3,0.5..0.6:0.1", "3 0.001 0.5 0.6"),
        ("percentage", "0..50%:25%", "0 0.25 0.5"),
        ("percentage", "10%,0.5", "0.1 0.5"),
        ("integer", "2..4", "2 3 4"),
        ("integer", "0..200:100", "0 100 200"),
        ("integer", range(1, 3), "1 2"),
        ("integer", {3, 1}, "1 3"),
        ("decimal", np.array([0.1, 0.25], np.float32), "0.1 0.25"),
        ("decimal", [Fraction(1, 8), "50%"], "0.125 0.5"),
    ],
)
def test_lists_and_ranges(kind, given, values):
    assert " ".join(map(numeral, read_axis(param(kind), given).values)) == values


@pytest.mark.parametrize("given", ["0.25", "25%", 0.25, np.float64(0.25), np.array(0.25)])
def test_a_lone_value_is_not_swept(given):
    assert read_axis(param("decimal"), given) == Fraction(1, 4)


@pytest.mark.parametrize("text", ["100", "1e-300", "0.30000000000000004", "-7.5e17"])
def test_a_value_is_written_so_that_it_reads_back(text):
    assert overridden(param("decimal"), numeral(Fraction(text))).value == Fraction(text)


@pytest.mark.parametrize(
    ("kind", "given", "message"),
    [
        ("decimal", "0.5..0.7", "needs a step"),
        ("integer", "1..3:", "needs a step"),
        ("decimal", "0.7..0.5:0.1", "backwards"),
        ("decimal", "0..1:0", "above 0"),
        ("percentage", "0..1:-0.5", "above 0"),
        ("decimal", "0..1:0.3", "end at 0.9 or 1.2"),
        ("percentage", "0%..50%:20%", "end at 40% or 60%"),
        ("decimal", "10..50%:10%", "% on all three"),
        ("decimal", "0..1:1e-300", "limit of 100,000"),
        ("decimal", "0:1:0.1", "FIRST..LAST:STEP"),
        ("decimal", "1...5:1", "FIRST..LAST:STEP"),
        ("decimal", "..5:1", "FIRST..LAST:STEP"),
        ("decimal", "1,,2", "missing"),
        ("decimal", "0.5,0.50", "0.5 twice"),
        ("decimal", "a,b", "takes a number"),
        ("integer", "1..2:0.5", "whole number"),
        ("percentage", "50%..150%:50%", "from 0 to 100%"),
        ("decimal", [], "empty"),
        ("decimal", [float("nan")], "takes a number"),
        ("integer", [True], "whole number"),
        ("decimal", [Fraction(1, 3)], "round it"),
    ],
)
def test_mistakes(kind, given, message):
    with pytest.raises(RulecError, match=message):
        read_axis(param(kind), given)
