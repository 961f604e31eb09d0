"""Fields and layers from outside: arrays, `.npy` files, grey pictures and maps."""

from __future__ import annotations

import os
from collections.abc import Mapping
from typing import Any, NamedTuple
from unicodedata import normalize

import numpy as np
from numpy.typing import NDArray

from rulec import ir
from rulec.base.errors import RulecError, unknown
from rulec.formats.file_warnings import errors_at
from rulec.formats.maps.place import Place
from rulec.formats.text import read_file, unpacked
from rulec.world.grid import DTYPES, Values
from rulec.world.values import held


class FieldFile(NamedTuple):
    quantity: str
    path: str  # as shown in messages
    numbers: NDArray[Any]  # indexed [y, x]
    white: int | None  # for a picture, the grey that stands for the top of the range
    is_map: bool = False
    place: Place | None = None

    @classmethod
    def read(
        cls, quantity: str, path: str | os.PathLike[str], nodata: float | None = None
    ) -> FieldFile:
        """`nodata` is the value for the cells of a map that have none."""
        from rulec.formats.maps.reading import is_map, read_map
        from rulec.formats.readers import arrays, pictures, png

        name = os.fspath(path)
        data = unpacked(read_file(path), name)
        if is_map(data):
            found = read_map(data, name, normalize("NFC", quantity))
            if nodata is None:
                found.refuse_missing(name, f"as in --nodata {quantity}=0 (in Python, `nodata=`)")
                return cls(quantity, name, found.numbers, None, True, found.place)
            numbers = np.where(found.missing, np.float64(nodata), found.numbers)
            return cls(quantity, name, numbers, None, True, found.place)
        if data.startswith(png.PNG):
            return cls(quantity, name, *pictures.read_greys(data, name))
        if data.startswith(arrays.NPY):
            return cls(quantity, name, arrays.read_rows(data, name, "a field", "numbers"), None)
        raise RulecError(
            f"{name}: a field is read from an array (.npy or a grey PNG) or a map (GeoTIFF "
            "or .asc); this is neither"
        )

    def values(self, program: ir.Program, size: tuple[int, int]) -> tuple[ir.Quantity, Values]:
        quantity, numbers = quantity_named(self.quantity, program), self.numbers
        if numbers.shape != size[::-1]:
            height, width = numbers.shape
            fix = "its rows and columns may be swapped, or " * (numbers.shape == size)
            raise RulecError(
                f"{self.path}: this is {width} wide and {height} high, and the world is "
                f"{size[0]}x{size[1]}; {fix}give --size {width}x{height}"
            )
        if self.white:
            share = numbers / self.white
            spread = quantity.low * (1 - share) + quantity.high * share
            return quantity, nearest(quantity, spread)
        with errors_at(self.path):
            return quantity, checked(quantity, numbers)


def read_fields(sources: Mapping[str, Any], nodata: Mapping[str, float]) -> tuple[FieldFile, ...]:
    """`sources` has a file's name or an array for each quantity."""
    files = tuple(
        FieldFile(name, f"the array for `{name}`", source, None)
        if isinstance(source, np.ndarray)
        else FieldFile.read(name, source, nodata.get(name))
        for name, source in sources.items()
    )
    for name in nodata:
        if not any(file.is_map and file.quantity == name for file in files):
            raise RulecError(
                f"a value for no data is given for `{name}`, which is not read from a map; "
                "for a map of states, put `nodata=STATE` among its codes"
            )
    return files


def named_quantities(program: ir.Program) -> dict[str, ir.Quantity]:
    return {each.name: each for each in program.quantities if each.kind != "grain"}


def quantity_named(name: str, program: ir.Program) -> ir.Quantity:
    known = named_quantities(program)
    if found := known.get(normalize("NFC", name)):
        return found
    raise unknown("field or layer", name, known)


def label(quantity: ir.Quantity) -> str:
    """The name under which a quantity is saved, and matched with another program's."""
    return "grain" if quantity.kind == "grain" else f"field.{quantity.name}"


def checked(quantity: ir.Quantity, numbers: NDArray[Any]) -> Values:
    """The numbers in the quantity's stored type. Raises RulecError if one does not fit."""
    with np.errstate(all="ignore"):
        # The ends of a real range are 32-bit numbers, so 0.1 has to be one too.
        given = numbers.astype(np.float32 if quantity.is_real else np.float64)
    wrong = ~((given >= quantity.low) & (given <= quantity.high))
    cause = f"holds numbers from {spelt(quantity.low)} to {spelt(quantity.high)}"
    if not wrong.any() and not quantity.is_real:
        wrong, cause = given != np.floor(given), "holds whole numbers"
    if wrong.any():
        at = np.unravel_index(np.argmax(wrong), wrong.shape)
        culprit = f"the cell at ({at[1]}, {at[0]}) would be" if at else "not"
        joint = "and " if at else ""
        raise RulecError(f"`{quantity.name}` {cause}, {joint}{culprit} {numbers[at]!s}")
    return nearest(quantity, given)


def nearest(quantity: ir.Quantity, numbers: NDArray[Any]) -> Values:
    """The nearest values that the quantity can hold. NaN counts as 0."""
    if not quantity.is_real and numbers.dtype != DTYPES[quantity.type]:
        rounded = np.floor(np.nan_to_num(numbers.astype(np.float64)) + 0.5)
        numbers = np.clip(rounded, quantity.low, quantity.high)
    with np.errstate(over="ignore"):
        return held(quantity, numbers)


def spelt(value: float) -> str:
    """A real with the fewest digits that give it back in 32 bits."""
    return str(np.float32(value) if isinstance(value, float) else value)
