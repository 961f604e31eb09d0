"""Checking what Python callers pass, so that a slip gets a message and not a wrong world."""

import operator
import os
from collections.abc import Mapping
from fractions import Fraction
from functools import lru_cache, partial
from math import floor, isfinite
from numbers import Real
from typing import Any
from unicodedata import normalize

import numpy as np
from numpy.typing import NDArray

from rulec import ir
from rulec.base.errors import RulecError
from rulec.front.pipeline import compile_set
from rulec.ir.materials import state_named
from rulec.kernels.runtime.shapes import FARTHEST
from rulec.world.grid import Box, Cells


class NoSuchKey(RulecError, KeyError):
    """It is a KeyError too, so that a mapping's `in` and `get` work."""

    __str__ = RulecError.__str__


def shown(value: object) -> str:
    text = repr(value) if not isinstance(value, int) or abs(value) < 10**60 else "a huge number"
    return text if len(text) <= 60 and "\n" not in text else f"a {type(value).__name__}"


def array_of(value: Any, what: str) -> NDArray[Any]:
    """Convert to an array, but refuse masked values, whose mask `np.asarray` would drop."""
    try:
        array = np.ma.asanyarray(value)
    except ValueError:
        raise RulecError(f"the rows of {what} must all have one length") from None
    if array.dtype.names is None and np.ma.is_masked(array):
        masked = np.count_nonzero(np.ma.getmask(array))
        raise RulecError(
            f"{what} cannot have masked values, and this has {masked:,}; "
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
    """Check that the value is a finite number. A whole number stays exact."""
    if isinstance(value, int | np.integer):
        return int(value)
    if not isinstance(value, Real) or not isfinite(value):
        raise RulecError(f"{what} must be a number, not {shown(value)}")
    return float(value)


def cell_of(x: Any, y: Any) -> tuple[int, int]:
    return floor(real(x, "x")), floor(real(y, "y"))


def box_of(given: Any) -> Box:
    try:
        x, y, width, height = [] if type(given) in (str, dict) else given
    except (TypeError, ValueError):
        raise RulecError(f"a box is (x, y, width, height), not {shown(given)}") from None
    if type(x) is type(y) is type(width) is type(height) is int and width >= 0 and height >= 0:
        return Box(x, y, width, height)
    sides = whole(width, "a box's width", 0), whole(height, "a box's height", 0)
    return Box(whole(x, "a box's x"), whole(y, "a box's y"), *sides)


def radius_of(given: Any) -> float:
    if not 0 <= (radius := real(given, "the radius")) <= FARTHEST:
        raise RulecError(f"the radius must be from 0 to 2^30, not {shown(radius)}")
    return radius


def mask_of(index: NDArray[Any], size: tuple[int, int]) -> NDArray[np.bool_]:
    if index.dtype != np.bool_:
        raise RulecError(
            f"a mask holds True and False, and this holds {index.dtype}; "
            "compare it with something, as in `array > 0`"
        )
    if index.shape != size[::-1]:
        raise RulecError(
            f"a mask must have the shape {size[::-1]}, not {index.shape}; arrays are indexed [y, x]"
        )
    return array_of(index, "a mask")


def pixels_in(buffer: Any, size: tuple[int, int]) -> NDArray[np.uint8]:
    """A view of the buffer that `world.rgb(out=...)` fills, indexed [y, x, channel]."""
    width, height = size
    try:
        array = buffer if isinstance(buffer, np.ndarray) else np.asarray(memoryview(buffer))
    except (TypeError, ValueError):
        raise RulecError(f"out takes an array or a bytearray, not {shown(buffer)}") from None
    if array.dtype != np.uint8:
        raise RulecError(f"out must hold uint8, and this holds {array.dtype}")
    if not array.flags.writeable:
        raise RulecError("out is read-only; give an array or a bytearray that can be written")
    if array.shape in ((3 * width * height,), (4 * width * height,)):
        return array.reshape(height, width, -1)
    if array.ndim == 1:
        raise RulecError(
            f"out has {array.size:,} bytes, and a {width}x{height} world takes "
            f"{3 * width * height:,} as RGB or {4 * width * height:,} as RGBA"
        )
    if array.shape not in ((height, width, 3), (height, width, 4)):
        raise RulecError(
            f"out must have the shape ({height}, {width}, 3) or ({height}, {width}, 4), not "
            f"{array.shape}; arrays are indexed [y, x]"
        )
    return array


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


class StateNames:
    """Turns arguments into states. It remembers its look-ups, so calls in a loop stay cheap."""

    def __init__(self, program: ir.Program) -> None:
        self.program = program
        self.numbers = {state.name: number for number, state in enumerate(program.states)}
        self._compile_set = lru_cache(partial(compile_set, program=program))

    def state(self, value: Any) -> int:
        """The number of the one state that the value names or numbers."""
        if isinstance(value, str):
            known = self.numbers.get(value)
            return state_named(value, self.program) if known is None else known
        if isinstance(value, int) and 0 <= value < len(self.numbers):
            return int(value)
        if (state := states_of(value, self.program)).ndim:
            raise RulecError(f"this takes the name or the number of one state, not {shown(value)}")
        return int(state)

    def set(self, value: Any) -> ir.StateSet:
        """The value is a set as the language writes it, a state's number, or a list of either."""
        states = 0
        for part in value if isinstance(value, list | tuple | set | frozenset) else [value]:
            if part is None or isinstance(part, bool):
                raise RulecError(
                    f'a set of states is needed, such as "water", "!air" or "*" for all, not {part}'
                )
            states |= self._compile_set(part) if isinstance(part, str) else 1 << self.state(part)
        return states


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
