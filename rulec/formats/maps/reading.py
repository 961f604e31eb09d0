"""Reading a map's numbers and its place.

GDAL can be told by a file, or by a file's name, to open other files and to fetch addresses. So it
never sees a name. It gets bytes in a private folder in memory, and the one driver that suits them.
"""

import os
import re
import warnings
from collections.abc import Iterator
from contextlib import ExitStack, contextmanager
from pathlib import Path
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from rulec.base.errors import RulecError, require_extra
from rulec.base.memory import require_memory
from rulec.formats.maps.place import Place
from rulec.formats.text import excerpt, normalised

_TIFF = (b"II*\0", b"MM\0*", b"II+\0", b"MM\0+")
_KEY = rb"(?:ncols|nrows|[xy]ll(?:corner|center)|cellsize|d[xy]|nodata_value)"
_GRID = re.compile(rb"\s*(?:" + _KEY + rb"[ \t]+\S+\s+){3}", re.IGNORECASE)
_NUMBER = rb"[-+]?+(?:(?:\d++[.,]?+\d*+|[.,]\d++)(?:e[-+]?+\d++)?+|nan)(?!\S)"
_HEADER = re.compile(rb"(?:\s*+" + _KEY + rb"[ \t]++" + _NUMBER + rb")*+", re.IGNORECASE)
_NUMBERS = re.compile(rb"(?:\s*+" + _NUMBER + rb")*+\s*+", re.IGNORECASE)
# These parts of a coordinate system name a file, which PROJ would look for.
_NAMES_A_FILE = re.compile(
    rb"(?:init|file|grids|model)\s*=(?!@null[\s\"])|parameterfile|geoidmodel|_grids", re.IGNORECASE
)
_SYSTEM_IN_TIFF = re.compile(rb"ESRI PE String[^\0]*")
# For each driver: the suffix of a map, and that of the companion which may hold its place.
_SUFFIXES = {"GTiff": (".tif", ".tfw"), "AAIGrid": (".asc", ".prj")}
_MOST_BESIDE = 1 << 16  # bytes
_MOST_CELLS = 1 << 28


class Map(NamedTuple):
    numbers: NDArray[Any]  # indexed [y, x], with north at the top
    missing: NDArray[np.bool_]  # the cells that have no data
    place: Place | None
    tags: dict[str, str]

    def refuse_missing(self, name: str, fix: str) -> None:
        if count := np.count_nonzero(self.missing):
            y, x = np.unravel_index(np.argmax(self.missing), self.missing.shape)
            raise RulecError(
                f"{name}: there is no data for {count:,} of the cells, the first at ({x}, {y}); "
                f"say what they stand for, {fix}"
            )


def is_map(data: bytes) -> bool:
    return data.startswith(_TIFF) or _GRID.match(normalised(data[:1024])) is not None


def read_map(data: bytes, name: str, band: str) -> Map:
    """`band` is the description of the band to take, if there are several."""
    require_extra("gis", "rasterio", feature="maps")
    driver = "GTiff" if data.startswith(_TIFF) else "AAIGrid"
    data = data if driver == "GTiff" else normalised(data).lstrip()
    count = None if driver == "GTiff" else _count_numbers(data, name)
    with _opened(data, name, driver) as dataset:
        size = width, height = dataset.width, dataset.height
        if count not in (None, width * height):
            raise RulecError(
                f"{name}: the header gives {width} columns and {height} rows, which is "
                f"{width * height:,} numbers, and the file has {count:,}"
            )
        index = _band(dataset, name, band)
        rows, columns = dataset.block_shapes[index]
        if max(width * height, rows * columns * dataset.count) > _MOST_CELLS:
            raise RulecError(f"{name}: this {width}x{height} map is past the limit of 2^28 cells")
        require_memory(32 * width * height, f"{name}, at {width}x{height},")
        if "complex" in dataset.dtypes[index]:
            raise RulecError(f"{name}: this map holds complex numbers")
        numbers = dataset.read(index + 1)
        missing = (dataset.read_masks(index + 1) == 0) | np.isnan(numbers)
        with np.errstate(all="ignore"):
            if dataset.nodata is not None and abs(dataset.nodata) > 1e38:
                # The largest real is a usual mark, and programs round it in different ways.
                missing |= numbers / dataset.nodata > 0.9999
            if (dataset.scales[index], dataset.offsets[index]) != (1, 0):
                numbers = numbers.astype(float) * dataset.scales[index] + dataset.offsets[index]
        place = None
        if not (transform := dataset.transform).is_identity:
            a, b, c, d, e, f = transform[:6]
            if e > 0 and not (b or d):  # The rows run from south to north.
                numbers, missing, e, f = numbers[::-1], missing[::-1], -e, f + e * height
            system = dataset.crs.to_wkt(version="WKT2_2019") if dataset.crs else ""
            place = Place(name, size, (a, b, c, d, e, f), system)
        return Map(numbers, missing, place, dataset.tags(index + 1))


@contextmanager
def _opened(data: bytes, name: str, driver: str) -> Iterator[Any]:
    import rasterio
    from rasterio._err import CPLE_BaseError

    folder, (own, suffix) = os.urandom(16).hex(), _SUFFIXES[driver]
    beside = _companion(name, suffix)
    if any(map(_NAMES_A_FILE.search, [beside, *_SYSTEM_IN_TIFF.findall(data)])):
        raise RulecError(
            f"{name}: its coordinate system names another file, which rulec never opens; "
            "give the map an EPSG code instead"
        )
    try:
        with ExitStack() as stack:
            stack.enter_context(warnings.catch_warnings(action="ignore"))
            # Without the second setting, GDAL would round a grid's numbers to 32 bits.
            stack.enter_context(rasterio.Env(GDAL_PAM_ENABLED=False, AAIGRID_DATATYPE="Float64"))
            if beside:
                stack.enter_context(rasterio.MemoryFile(beside, folder, f"map{suffix}"))
            file = stack.enter_context(rasterio.MemoryFile(data, folder, f"map{own}"))
            dataset = stack.enter_context(file.open(driver=driver))
            # GDAL would follow this name, with any driver, as soon as it is asked for the mask.
            if dataset.get_tag_item("OVERVIEW_FILE", "OVERVIEWS") is not None:
                raise RulecError(
                    f"{name}: this names another file for its overviews, which rulec never opens; "
                    "export the map again without overviews"
                )
            if beside and driver == "AAIGrid" and not dataset.crs:
                raise RulecError(
                    f"{name}: the .prj file beside it holds no coordinate system that is known; "
                    "write it again as WKT, or remove it"
                )
            yield dataset
    except (rasterio.errors.RasterioError, CPLE_BaseError, ValueError) as error:
        cause = re.sub(rf"(/vsimem/{folder}/)?map{own}", "the file", str(error.__cause__ or error))
        if driver == "AAIGrid" and "not recognized" in cause:
            cause = "its header needs ncols, nrows, xllcorner, yllcorner and cellsize"
        raise RulecError(f"{name}: this map is damaged or cut short ({cause})") from None


def _companion(name: str, suffix: str) -> bytes:
    """The file that has the map's own name with this suffix, or nothing."""
    stem = Path(name.removesuffix(".gz"))
    for path in (stem.with_suffix(suffix), stem.with_suffix(suffix.upper())):
        if os.path.isfile(path):
            try:
                with path.open("rb") as file:
                    return normalised(file.read(_MOST_BESIDE)).strip()
            except OSError as error:
                raise RulecError(f"cannot read {path}: {error.strerror or error}") from error
    return b""


def _count_numbers(grid: bytes, name: str) -> int:
    """How many follow the header. GDAL reads a typing slip as 0, and ignores extra numbers."""
    start = found.end() if (found := _HEADER.match(grid)) else 0
    end = found.end() if (found := _NUMBERS.match(grid, start)) else start
    if end < len(grid):
        line, text = grid.count(b"\n", 0, end) + 1, grid[end : end + 200].partition(b"\n")[0]
        raise RulecError(f"{name}:{line}: a number is needed at {excerpt(text)}")
    blank = np.frombuffer(grid, np.uint8)[start:] <= ord(" ")
    return int(np.count_nonzero(blank[:-1] & ~blank[1:]))


def _band(dataset: Any, name: str, wanted: str) -> int:
    if wanted in dataset.descriptions:
        return dataset.descriptions.index(wanted)
    bands = [n for n, use in enumerate(dataset.colorinterp) if use.name != "alpha"]
    if len(bands) != 1:
        raise RulecError(
            f"{name}: this has {len(bands)} bands, and none is named `{wanted}`; "
            "export the one that you want, as values and not as a rendered image"
        )
    return bands[0]
