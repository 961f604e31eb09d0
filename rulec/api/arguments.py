"""Checking what Python callers pass, so that a slip gets a message and not a wrong world."""

import operator
import os
from collections.abc import Mapping
from fractions import Fraction
from math import isfinite
from numbers import Real
from typing import Any
from unicodedata import normalize

import numpy as np
from numpy.typing import NDArray

from rulec import ir
from rulec.base.errors import RulecError
from rulec.ir.materials import state_named
from rulec.world.grid import Cells


class NoSuchKey(RulecError, KeyError):
    """A KeyError too, which a mapping's `in` and `get` go by."""

    __str__ = RulecError.__str__


def shown(value: object) -> str:
    text = repr(value) if not isinstance(value, int) or abs(value) < 10**60 else "a huge number"
    return text if len(text) <= 60 and "\n" not in text else f"a {type(value).__name__}"


def array_of(value: Any, what: str) -> NDArray[Any]:
    """`np.asarray` alone would drop a mask, and bring out whatever lies under it."""
    try:
        array = np.ma.asanyarray(value)
    except ValueError:
        raise RulecError(f"the rows of {what} must all have one length") from None
    if array.dtype.names is None and np.ma.is_masked(array):
        raise RulecError(
            f"{what} cannot have masked values, and this has {np.count_nonzero(array.mask):,}; "
            "say what they stand for, as in `array.filled(0)`"
        )
    return np.asarray(array)


def whole(value: Any, what: str, least: int | None = None) -> int:
    try:
        number = operator.index(array_of(value, what) if isinstance(value, np.ndarray) else value)
    except TypeError:
        raise RulecError(f"{what} must be a whole number, not {shown(value)}") from None
    if least is not None and number < least:
        raise RulecError(f"{what} must be at least {least}, not {shown(number)}")
    return number


def real(value: Any, what: str) -> float:
    """A whole number stays exact."""
    if isinstance(value, int | np.integer):
        return int(value)
    if not isinstance(value, Real) or not isfinite(value):
        raise RulecError(f"{what} must be a number, not {shown(value)}")
    return float(value)


def defines_of(params: Any) -> dict[str, Any]:
    if params is not None and not isinstance(params, Mapping):
        raise RulecError(f"params must be a dict such as {{'density': 0.2}}, not {shown(params)}")
    return {
        normalize("NFC", str(name)): value if type(value) in (int, Fraction) else str(value)
        for name, value in (params or {}).items()
    }


def path_of(value: Any, what: str) -> str:
    if not isinstance(value, str | os.PathLike) or "\0" in os.fsdecode(value):
        raise RulecError(f"{what} takes the name of a file, not {shown(value)}")
    return os.fsdecode(value)


def state_of(value: Any, program: ir.Program) -> int:
    """One state's name or number."""
    if isinstance(value, str):
        return state_named(value, program)
    if isinstance(value, int) and 0 <= value < len(program.states):
        return int(value)
    if (state := states_of(value, program)).ndim:
        raise RulecError(f"this takes the name or the number of one state, not {shown(value)}")
    return int(state)


def states_of(value: Any, program: ir.Program) -> Cells:
    """A state's name or number, or an array of either, as state numbers."""
    given = array_of(value, "an array of cells")
    if given.dtype.kind == "U":
        names, positions = np.unique(given, return_inverse=True)
        numbers = np.array([state_named(str(name), program) for name in names], np.uint8)
        return np.asarray(numbers[positions]).reshape(given.shape)
    if given.dtype.kind not in "biuf":
        raise RulecError(f"a cell takes the name or the number of a state, not {shown(value)}")
    last = len(program.states) - 1
    if given.dtype.kind == "f":
        wrong = given[given != np.floor(given)]
        if wrong.size:
            raise RulecError(f"the number of a state is a whole number, not {wrong[0]}")
    if given.size and not 0 <= given.min() <= given.max() <= last:
        culprit = given.min() if given.min() < 0 else given.max()
        raise RulecError(f"there is no state {culprit}; the states are numbered 0 to {last}")
    return given.astype(np.uint8)
