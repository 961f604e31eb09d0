"""`world.fields`, and the argument `fields=`."""

import os
from collections.abc import Iterator, Mapping
from numbers import Real
from typing import Any

import numpy as np

from rulec import ir
from rulec.api.arguments import NoSuchKey, array_of, path_of, real, shown
from rulec.base.errors import RulecError
from rulec.base.memory import require_memory
from rulec.formats.fields import FieldFile, checked, named_quantities, quantity_named, read_fields
from rulec.session.shapes import Given
from rulec.session.simulation import Simulation
from rulec.world.grid import Box, Values


class Fields(Mapping[str, Values]):
    """The fields and layers of a world by name, as read-only arrays indexed [y, x].

    Assign an array or a number to change one.
    """

    __slots__ = ("_box", "_simulation")

    def __init__(self, simulation: Simulation, box: Box) -> None:
        self._simulation, self._box = simulation, box

    def __getitem__(self, name: str) -> Values:
        try:
            quantity = quantity_named(str(name), self._simulation.outline)
        except RulecError as error:
            raise NoSuchKey(str(error)) from None
        require_memory(12 * self._box.width * self._box.height, f"an array of `{name}`")
        values = self._simulation.read_values(quantity, self._box)
        if not quantity.is_real:  # in the narrow type that is stored, 50 - 60 would be 246
            values = values.astype(np.int64)
        values.flags.writeable = False
        return values

    def __setitem__(self, name: str, value: Any) -> None:
        program = self._simulation.program
        quantity, shape = quantity_named(str(name), program), (self._box.height, self._box.width)
        is_plain = type(value) is int or (type(value) is float and quantity.is_real)
        if is_plain and quantity.low <= value <= quantity.high:  # NumPy's checks take far longer
            self._simulation.write_values(quantity, np.array(float(value)), self._box)
            return
        numbers = array_of(value, f"an array for `{name}`")
        if numbers.dtype.kind not in "biuf":
            raise RulecError(f"`{name}` takes a number or an array of numbers, not {shown(value)}")
        if numbers.shape not in ((), shape):
            raise RulecError(
                f"`{name}` takes a number or an array of shape {shape}, not {numbers.shape}; "
                "arrays are indexed [y, x]"
            )
        self._simulation.write_values(quantity, checked(quantity, numbers), self._box)

    def __iter__(self) -> Iterator[str]:
        return iter(named_quantities(self._simulation.outline))

    def __len__(self) -> int:
        return len(named_quantities(self._simulation.outline))

    def __repr__(self) -> str:
        return f"<Fields: {', '.join(self) or 'none'}>"


def given_values(values: Any, program: ir.Program) -> Given:
    """Check the argument `values=` of a brush."""
    if not isinstance(values, Mapping):
        raise RulecError(f"values must be a dict such as {{'vx': 2}}, not {shown(values)}")
    given = []
    for name, value in values.items():
        quantity = quantity_named(str(name), program)
        number = np.array(float(max(min(real(value, f"`{name}`"), 1e300), -1e300)))
        given.append((quantity, float(checked(quantity, number))))
    return given


def field_files(fields: Any, nodata: Any) -> tuple[FieldFile, ...]:
    """Check and read the arguments `fields=` and `nodata=`."""
    if not isinstance(fields, Mapping | None):
        raise RulecError(f"fields must be a dict such as {{'h': 'h.tif'}}, not {shown(fields)}")
    nodata = {} if nodata is None else nodata
    if not isinstance(nodata, Mapping) or not all(isinstance(n, Real) for n in nodata.values()):
        raise RulecError(f"nodata must be a dict such as {{'h': 0}}, not {shown(nodata)}")
    sources = {str(name): _source(name, value) for name, value in (fields or {}).items()}
    return read_fields(sources, nodata)


def _source(name: str, value: Any) -> Values | str:
    if isinstance(value, str | os.PathLike):
        return path_of(value, f"`{name}`")
    numbers = array_of(value, f"an array for `{name}`")
    if numbers.dtype.kind not in "biuf" or numbers.ndim != 2:
        raise RulecError(f"`{name}` takes a file or rows of numbers, not {shown(value)}")
    return numbers
