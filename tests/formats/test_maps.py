"""GeoTIFF and ESRI grids: as fields, as starts and as saves."""

import gzip
import pickle
import socket
from pathlib import Path

import numpy as np
import pytest
import rasterio
from click.testing import CliRunner
from rasterio.crs import CRS

import rulec
from rulec.tools.cli.main import group

pytestmark = pytest.mark.filterwarnings("ignore::rasterio.errors.NotGeoreferencedWarning")

STATES = "state bare black\nstate water blue\nstate forest #102030\n"
LAND = STATES + "layer h in -100.0..9000.0\nmeasure top = total(h)\n"
UTM = CRS.from_epsg(32633)
CORNER = rasterio.Affine(30, 0, 500000, 0, -30, 4000060)
HEIGHTS = np.array([[1, 2, 3], [4, 5, 6]])
COVER = np.array([[11, 41, 42], [43, 255, 11]], np.uint8)
HEADER = "ncols 3\nnrows 2\nxllcorner 500000\nyllcorner 4000000\ncellsize 30\n"
GRID = HEADER + "NODATA_value -9999\n1 2 3\n4 5 6\n"


@pytest.fixture(autouse=True)
def scratch(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)


def tiff(name, numbers, change=lambda file: None, **options):
    bands = numbers.reshape(-1, 2, 3)
    options = {"crs": UTM, "transform": CORNER, "dtype": numbers.dtype, **options}
    with rasterio.open(name, "w", "GTiff", 3, 2, len(bands), **options) as file:
        file.write(bands)
        change(file)
    return name


def grid(text, name="h.asc"):
    Path(name).write_bytes(text if isinstance(text, bytes) else text.encode())
    return name


def world(rules=LAND, **options):
    return rulec.loads(rules).world(engine="reference", **options)


def heights(name, **options):
    return world(fields={"h": name}, **options).fields["h"].tolist()


def place_of(world):
    world.save("out.tif")
    with rasterio.open("out.tif") as file:
        return file.transform, file.crs


@pytest.mark.parametrize(
    "options",
    [
        {"dtype": "int16", "compress": "lzw", "predictor": 2, "nodata": -32768},
        {"dtype": "float32", "compress": "deflate", "tiled": True, "nodata": np.nan},
        {"dtype": "float64", "bigtiff": "yes", "endianness": "big", "compress": "zstd"},
        {"dtype": "uint8", "nbits": 4, "change": lambda file: file.build_overviews([2])},
    ],
)
def test_a_geotiff_gives_its_numbers_its_size_and_its_place(options):
    name = tiff("h.tif", HEIGHTS, **options)
    assert heights(name) == HEIGHTS.tolist()
    assert place_of(world(fields={"h": name})) == (CORNER, UTM)


def test_a_map_is_scaled_and_turned_north_up():
    def scaled(file):
        file.scales, file.offsets = [0.5], [10]

    upward = rasterio.Affine(30, 0, 500000, 0, 30, 4000000)
    name = tiff("h.tif", HEIGHTS[::-1].astype("i2"), scaled, transform=upward)
    assert heights(name) == (HEIGHTS / 2 + 10).tolist()
    assert place_of(world(fields={"h": name})) == (CORNER, UTM)


@pytest.mark.parametrize(
    "text",
    [
        GRID.upper().replace("\n", " \r\n").replace(" ", "\t"),
        GRID.encode("utf-16"),
        gzip.compress(GRID.encode(), mtime=0),
        HEADER + " 1,0 2,0 3,0 4,0\n5,0 6e0",
        GRID.replace("corner 500000", "center 500015").replace("corner 4000000", "center 4000015"),
        GRID.replace("cellsize 30", "dx 30\ndy 30"),
    ],
)
def test_a_grid_is_read_however_it_is_written(text):
    Path("h.prj").write_text(UTM.to_wkt(version="WKT1_ESRI"))
    assert heights(grid(text)) == HEIGHTS.tolist()
    transform, system = place_of(world(fields={"h": "h.asc"}))
    assert (transform, system.to_epsg()) == (CORNER, 32633)


@pytest.mark.parametrize("system", ["EPSG:2193", "EPSG:3857", "EPSG:32633+5773"])
def test_maps_line_up_though_they_spell_their_system_differently(system):
    flat = CRS.from_string(system.partition("+")[0])
    Path("h.prj").write_text(flat.to_wkt(version="WKT1_ESRI"))
    start = tiff("c.tif", COVER, crs=system)
    assert heights(grid(GRID), init=start, codes="0..255=bare") == HEIGHTS.tolist()


def test_a_world_file_places_a_plain_tiff():
    tiff("h.tif", HEIGHTS.astype("u1"), crs=None, transform=None)
    Path("h.tfw").write_text("30\n0\n0\n-30\n500015\n4000045\n")
    assert place_of(world(fields={"h": "h.tif"})) == (CORNER, None)


@pytest.mark.parametrize(
    "make",
    [
        lambda: grid(GRID.replace(" 2 ", " -9999 ")),
        lambda: grid(GRID.replace(" 2 ", " nan ").replace("-9999", "nan")),
        lambda: grid(GRID.replace(" 2 ", " -3.40282e+38 ").replace("-9999", "-3.4028234664e+38")),
        lambda: tiff("h.tif", HEIGHTS.astype("u1"), nodata=2),
        lambda: tiff("h.tif", np.where(HEIGHTS == 2, np.nan, HEIGHTS)),
        lambda: tiff("h.tif", HEIGHTS.astype("u1"), lambda file: file.write_mask(HEIGHTS != 2)),
    ],
)
def test_no_data_needs_a_value(make):
    name = make()
    with pytest.raises(rulec.RulecError, match=r"no data for 1 of the cells, the first at \(1, 0"):
        heights(name)
    assert heights(name, nodata={"h": -0.5}) == [[1, -0.5, 3], [4, 5, 6]]


@pytest.mark.parametrize(
    ("make", "cause"),
    [
        (lambda: grid(GRID.replace(" 5 ", " five ")), "h.asc:8: a number is needed at `five 6`"),
        (lambda: grid("UTM?", "h.prj") and grid(GRID), "holds no coordinate system"),
        (lambda: grid(GRID + "7"), "which is 6 numbers, and the file has 7"),
        (lambda: grid(GRID[:-3]), "which is 6 numbers, and the file has 5"),
        (lambda: grid(GRID.replace("cellsize 30\n", "")), "header needs"),
        (lambda: grid(GRID.replace(" 6", " 9001")), r"the cell at \(2, 1\) would be 9001"),
        (lambda: grid(Path(tiff("h.tif", HEIGHTS * 1.0)).read_bytes()[:-9]), "cut short"),
        (lambda: tiff("h.tif", np.zeros((3, 2, 3), "u1")), "has 3 bands"),
    ],
)
def test_a_bad_map_is_refused(make, cause):
    with pytest.raises(rulec.RulecError, match=cause):
        heights(make())


@pytest.mark.parametrize(
    "table",
    [
        {11: "water", "41..43": "forest", "nodata": "bare"},
        "11=water, 41..43=forest,nodata=bare",
        "Cover\r\nlabel;State;Code\r\nOpen, wet;water;11\r\n\r\n;forest;41..43\r\n;bare;NoData",
    ],
)
def test_a_table_gives_each_code_its_state(table):
    codes = grid(table, "codes.csv") if "\n" in table else table
    start = world(init=tiff("c.tif", COVER, nodata=255), codes=codes)
    assert start.cells.tolist() == [[1, 2, 2], [2, 0, 1]]


@pytest.mark.parametrize(
    ("options", "cause"),
    [
        ({}, "no state goes with these codes: 11, 41, 42, 43"),
        ({"codes": "0..99=water"}, "no data for 1 of the cells"),
        ({"codes": "0..99=water,41=forest"}, "the code 41 already has another state"),
        ({"codes": "11:water"}, "no such file; the codes are pairs"),
        ({"codes": "11=watr"}, "did you mean `water`"),
        ({"codes": "0..99=water,nodata=bare", "size": (9, 9)}, "leave the size out"),
        ({"codes": "0..99=water,nodata=bare", "fields": {"h": "h.asc"}}, "does not line up"),
        ({"codes": "0..99=water,nodata=bare", "fields": {"h": "h.tif"}}, "another coordinate"),
        ({"codes": "0..99=water,nodata=bare", "fields": {"h": "ed50.tif"}}, "another coordinate"),
        ({"codes": "11=water", "init": None}, "give one as --init"),
    ],
)
def test_a_start_that_is_unclear_is_refused(options, cause):
    grid(GRID.replace("500000", "500030"))
    tiff("h.tif", COVER, crs=CRS.from_epsg(32634))
    tiff("ed50.tif", COVER, crs=CRS.from_epsg(23033))  # the same zone, on another ellipsoid
    with pytest.raises(rulec.RulecError, match=cause):
        world(**{"init": tiff("c.tif", COVER, nodata=255), **options})


def test_a_run_saves_its_states_and_layers_in_the_place_of_its_map():
    Path("land.rules").write_text(LAND + "rule flood { [bare] if h < 6 -> water with h = h / 4 }")
    tiff("c.tif", COVER, nodata=255)
    flags = f"--init c.tif --codes 11=water,41..43=forest,nodata=bare --field h={grid(GRID)}"
    command = f"run land.rules {flags} --nodata h=0 -m 1 --engine reference --save out.tif"
    assert CliRunner().invoke(group, command, catch_exceptions=False).exit_code == 0
    with rasterio.open("out.tif") as file:
        assert (file.transform, file.crs, file.descriptions) == (CORNER, UTM, ("state", "h"))
        assert file.read().tolist() == [[[1, 2, 2], [2, 1, 1]], [[1, 2, 3], [4, 1.25, 6]]]
    reordered = "state forest red\nstate water blue\nlayer h in 0.0..9.0"
    again = world(reordered, init="out.tif", fields={"h": "out.tif"})
    assert (again[1, 1], again.fields["h"][1, 1]) == ("water", 1.25)
    assert place_of(pickle.loads(pickle.dumps(again))) == (CORNER, UTM)


def test_states_alone_are_saved_with_their_colours():
    with pytest.warns(UserWarning, match="no place on the earth"):
        world(STATES).save("out.tif")
    with rasterio.open("out.tif") as file:
        assert file.colormap(1)[2] == (0x10, 0x20, 0x30, 255)


def test_a_sweep_takes_maps():
    options = {"generations": 1, "workers": 1, "engine": "reference", "nodata": {"h": 10}}
    fields = {"h": grid(GRID.replace(" 2 ", " -9999 "))}
    assert rulec.sweep(rulec.loads(LAND), fields=fields, **options)["top"].tolist() == [29]


def test_a_map_cannot_name_another_file_or_an_address(monkeypatch):
    monkeypatch.setenv("GDAL_HTTP_TIMEOUT", "1")
    other = Path(tiff("other.tif", COVER)).absolute()
    with socket.create_server(("127.0.0.1", 0)) as server:
        address = f"/vsicurl/http://127.0.0.1:{server.getsockname()[1]}/h.tif"
        for target in (other, address):
            band = f"<SimpleSource><SourceFilename>{target}</SourceFilename></SimpleSource>"
            virtual = f'<VRTDataset rasterXSize="3" rasterYSize="2"><VRTRasterBand>{band}'
            virtual += "</VRTRasterBand></VRTDataset>"
            tags = {"ns": "OVERVIEWS", "OVERVIEW_FILE": target}
            Path("system.prj").write_text(f'PROJCS["a",EXTENSION["PROJ4","+init={target}:1"]]')
            for name in (
                grid(virtual, "virtual.tif"),
                grid(GRID + virtual),
                grid(b"II*\0" + virtual.encode(), "both.tif"),
                grid(GRID, "system.asc"),
                tiff("h.tif", COVER, lambda file, tags=tags: file.update_tags(**tags)),
                address,
            ):
                with pytest.raises(rulec.RulecError):
                    heights(name)
        server.setblocking(False)
        with pytest.raises(BlockingIOError):
            server.accept()
