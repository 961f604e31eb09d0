"""A world as a GeoTIFF: a band of states, and a band for each field and layer."""

import warnings

import numpy as np

from rulec import ir
from rulec.formats.maps.codes import STATE_BAND, STATES_TAG
from rulec.formats.maps.place import Place
from rulec.session.simulation import Simulation


def geotiff(
    simulation: Simulation, quantities: dict[str, ir.Quantity], place: Place | None
) -> bytes:
    import rasterio
    from rasterio.crs import CRS

    program = simulation.program
    # All bands have one type, so it is the narrowest that holds every value exactly.
    kind = np.result_type(*(simulation.read_values(q) for q in quantities.values()), np.uint8)
    profile = {"width": program.size[0], "height": program.size[1], "count": 1 + len(quantities)}
    options: dict[str, object] = {
        "compress": "deflate",
        "interleave": "band",
        "bigtiff": "if_safer",
    }
    if place:
        options["transform"] = rasterio.Affine(*place.transform)
        options["crs"] = CRS.from_wkt(place.system) if place.system else None
    options["photometric"] = "minisblack" if quantities else "palette"
    with warnings.catch_warnings(action="ignore"), rasterio.MemoryFile() as file:
        with file.open(driver="GTiff", dtype=kind, **profile, **options) as dataset:
            dataset.descriptions = (STATE_BAND, *quantities)
            dataset.update_tags(1, **{STATES_TAG: " ".join(s.name for s in program.states)})
            if not quantities:
                colours = (state.colours[0].to_bytes(3, "little") for state in program.states)
                dataset.write_colormap(1, dict(enumerate(map(tuple, colours))))
            dataset.write(simulation.read().astype(kind), 1)
            for band, quantity in enumerate(quantities.values(), 2):
                dataset.write(simulation.read_values(quantity).astype(kind), band)
        return file.read()
