"""The page and Python are given the same files, and must make the same of each."""

import gzip
import io
import re
import warnings
import zipfile

import numpy as np
import pytest

import rulec
from tests.commands import needs
from tests.page.visitor import Visitor

pytestmark = needs("chromium")

RULES = """\
size 12 x 6
edges wall stone
param top = 100.0 in 10..1000
param p = 10%
param rate = 1
param base = 5.0 in 0..10
layer heat in 0.0..top = base
field age in 0..200 = 7
state air black
state sand grainy gold orange
state stone gray
rule warm { [*] if chance(p) -> heat = heat + rate }
init { fill 50% sand with age = x + 12 * y }
"""
HEAT = np.arange(72, dtype="f4").reshape(6, 12) * 10.5  # up to 745.5


def saved(folder, rules=RULES, **params):
    (folder / "other.rules").write_text(rules)
    world = rulec.load(folder / "other.rules", params=params).world(seed=3, engine="reference")
    world.step(2)
    world.save(folder / "base.npz")
    return dict(np.load(folder / "base.npz"))


def packed(arrays, method=zipfile.ZIP_STORED, version=None):
    with zipfile.ZipFile(data := io.BytesIO(), "w", method) as archive:
        for key, array in arrays.items():
            if array is not None:
                with archive.open(f"{key}.npy", "w") as file:
                    np.lib.format.write_array(file, np.asarray(array), version)
    return data.getvalue()


def files(folder):
    """What is whole, what opens with a loss, and what cannot be opened."""
    good = saved(folder, top=1000, base=9, p="35%") | {"field.heat": HEAT}
    plain, cells = packed(good), good["cells"]

    def having(key, array):
        return packed(good | {key: array})

    def noting(old, new):
        assert old in str(good["notes"])
        return having("notes", str(good["notes"]).replace(old, new))

    def each(change):
        return packed({key: change(array) for key, array in good.items()})

    with pytest.MonkeyPatch.context() as patch:
        patch.setattr(zipfile, "ZIP64_LIMIT", 500)
        patch.setattr(zipfile.ZipFile, "open", with_zip64(zipfile.ZipFile.open))
        wide = packed(good)
    name = plain.rindex(b"field.age")
    deflated = packed(good, zipfile.ZIP_DEFLATED)

    def listing(place, byte):
        at = deflated.index(b"PK\1\2") + place
        return deflated[:at] + bytes([byte]) + deflated[at + 1 :]

    whole = {
        "moved-range": deflated,
        "defaults": packed(saved(folder)),
        "gzipped": gzip.compress(plain),
        "zip64": wide,
        "fortran": each(lambda array: array.copy(order="F")),
        "big-endian": each(lambda array: array.astype(array.dtype.newbyteorder(">"))),
        "header-2": packed(good, version=(2, 0)),
        "wide-cells": having("cells", cells.astype("i8")),
        "halves": having("field.heat", HEAT.astype("f2")),
        "padded-text": having("generation", np.array("1,200", "U20")),
        "unknown-array": having("mine", np.array([{}], object)),
        "no-layer": having("field.heat", None),
        "no-field": having("field.age", None),
        "no-grain": having("grain", None),
        "unknown-note": noting("seed 3", "seed 3\nmood fine"),
        "renamed-air": noting("air", "void"),
        "more-states": packed(
            saved(folder, RULES.replace("state sand", "state ice red\nstate sand"))
        ),
    }
    lossy = {
        "too-hot": noting("top=1000", "top=500"),
        "fractions": having("field.age", np.where(cells, HEAT, 7)),
        "not-a-number": having("field.heat", np.where(cells, np.nan, HEAT)),
        "dropped-field": having("field.soot", cells),
        "renamed-param": noting("base=", "floor="),
        "layer-to-field": having("field.age", cells + 20),
    }
    refused = {
        "checksum": plain.replace(HEAT.tobytes()[:40], bytes(40)),
        "renamed-entry": plain[:name] + b"x" + plain[name + 1 :],
        "hidden-entry": plain[: name - 46] + plain[name + len("field.age.npy") :],
        "encrypted": listing(8, 1),
        "overstated-size": listing(26, 1),
        "cut-short": plain[:-30],
        "bzip2": packed(good, zipfile.ZIP_BZIP2),
        "no-cells": having("cells", None),
        "real-cells": having("cells", cells.astype("f4")),
        "negative-cells": having("cells", -cells.astype("i2")),
        "unnamed-state": having("cells", cells + 2),
        "turned-field": having("field.heat", HEAT.T),
        "true-or-false": having("field.heat", HEAT > 0),
        "version-0": having("version", 0),
        "generation": having("generation", "-1"),
        "other-size": noting("12x6", "6x12"),
        "no-seed": noting("seed 3", ""),
        "negative-seed": noting("seed 3", "seed -3"),
        "format-2": noting("format 1", "format 2"),
        "lost-state": noting("sand", "grit"),
        "lost-wall": noting("stone", "rock"),
        "param-range": noting("top=1000", "top=2000"),
        "param-text": noting("top=1000", "top=0x20"),
    }
    return {"whole": whole, "lossy": lossy, "refused": refused}


def with_zip64(open_entry):
    return lambda *arguments: open_entry(*arguments, force_zip64=True)


def in_python(rules, path):
    """The verdict, the names that its warnings give, and the world a generation later."""
    with warnings.catch_warnings(record=True, action="always") as caught:
        try:
            world = rules.world(init=path, engine="reference")
        except rulec.RulecError:
            return "refused", set(), None
    world.step(1)
    world.save(path.with_name("python.npz"))
    names = set(re.findall(r"`(\w+)`", " ".join(str(each.message) for each in caught)))
    return "lossy" if caught else "whole", names, contents(path.with_name("python.npz"))


def in_page(visitor, path):
    said = visitor.open(path)
    if said.startswith("Cannot open"):
        return "refused", set(), None
    visitor.click("Step")
    again = contents(visitor.download("Menu", "Save the world").path())
    return "lossy" if ", but " in said else "whole", set(re.findall(r"“(\w+)”", said)), again


def contents(path):
    arrays = {key: array.tolist() for key, array in np.load(path).items()}
    return arrays | {"notes": sorted(arrays["notes"].split("\n"))}


@pytest.mark.parametrize("verdict", ["whole", "lossy", "refused"])
def test_the_page_agrees_with_python(tab, page_of, verdict, tmp_path):
    page = page_of(RULES)
    visitor, rules = Visitor(tab(page)), rulec.load(page.with_suffix(".rules"))
    for name, data in files(tmp_path)[verdict].items():
        (path := tmp_path / f"{name}.npz").write_bytes(data)
        expected = in_python(rules, path)
        assert expected[0] == verdict, name
        assert in_page(visitor, path) == expected, name


def test_a_save_has_the_file_s_defaults_and_not_those_of_the_build(tab, page_of, tmp_path):
    flags = "-D", "rate=2", "-D", "top=50", "--edges", "wrap"
    visitor = Visitor(tab(page_of(RULES, *flags)))
    saved(tmp_path)
    assert visitor.open(tmp_path / "base.npz") == (
        "Opened base.npz, but this page keeps its own edges, “rate” of 2 (saved as 1)"
    )
    assert visitor.reading("top") == "100"
