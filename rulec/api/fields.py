"""`world.fields`, and the argument `fields=`."""

import os
from collections.abc import Iterator, Mapping
from numbers import Real
from typing import Any

import numpy as np

from rulec.api.arguments import NoSuchKey, array_of, path_of, shown
from rulec.base.errors import RulecError
from rulec.formats.fields import FieldFile, checked, named_quantities, quantity_named, read_fields
from rulec.session.simulation import Simulation
from rulec.world.grid import Values


class Fields(Mapping[str, Values]):
    """The fields and layers of a world by name, as read-only arrays indexed [y, x].

    Assign an array or a number to change one.
    """

    __slots__ = ("_simulation",)

    def __init__(self, simulation: Simulation) -> None:
        self._simulation = simulation

    def __getitem__(self, name: str) -> Values:
        try:
            quantity = quantity_named(str(name), self._simulation.outline)
        except RulecError as error:
            raise NoSuchKey(str(error)) from None
        values = self._simulation.read_values(quantity)
        if not quantity.is_real:  # in the narrow type that is stored, 50 - 60 would be 246
            values = values.astype(np.int64)
        values.flags.writeable = False
        return values

    def __setitem__(self, name: str, value: Any) -> None:
        program = self._simulation.program
        quantity, shape = quantity_named(str(name), program), program.size[::-1]
        numbers = array_of(value, f"an array for `{name}`")
        if numbers.dtype.kind not in "biuf":
            raise RulecError(f"`{name}` takes a number or an array of numbers, not {shown(value)}")
        if numbers.shape not in ((), shape):
            raise RulecError(
                f"`{name}` takes a number or an array of shape {shape}, not {numbers.shape}; "
                "arrays are indexed [y, x]"
            )
        self._simulation.write_values(quantity, checked(quantity, numbers))

    def __iter__(self) -> Iterator[str]:
        return iter(named_quantities(self._simulation.outline))

    def __len__(self) -> int:
        return len(named_quantities(self._simulation.outline))

    def __repr__(self) -> str:
        return f"<Fields: {', '.join(self) or 'none'}>"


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
