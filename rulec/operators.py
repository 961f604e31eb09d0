"""The language's operators on Python's integers. A result still has to be `ir.wrapped`."""

import operator
from collections.abc import Callable
from typing import Any

# These work on NumPy's arrays too.
COMPARISONS: dict[str, Callable[[Any, Any], Any]] = {
    "==": operator.eq,
    "!=": operator.ne,
    "<": operator.lt,
    "<=": operator.le,
    ">": operator.gt,
    ">=": operator.ge,
}
OPERATIONS: dict[str, Callable[..., int]] = {
    "+": operator.add,
    "*": operator.mul,
    "/": operator.floordiv,
    "%": operator.mod,
    "min": min,
    "max": max,
    "-": operator.neg,
    "abs": abs,
    **COMPARISONS,
}
