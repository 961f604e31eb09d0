"""Values going in and out: `world.fields` and `--field`."""

from pathlib import Path

import numpy as np
import pytest
from click.testing import CliRunner
from PIL import Image

from rulec import RulecError
from rulec.tools.cli.commands import explain, run
from tests.quantities import everything, world_of

BAR = """\
size 3 x 2
field heat in 0.1..0.7 = 0.5
layer depth in -100..100
state air   '.' black
state metal 'm' gray { heat = 0.25 }
rule deep { [metal] if depth > 50 -> air }
init { fill metal if x < 2 }
"""


@pytest.fixture(autouse=True)
def folder(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    Path("bar.rules").write_text(BAR)


def test_fields_are_read_only_arrays_by_name():
    fields = world_of(BAR).fields
    assert list(fields) == ["heat", "depth"]
    assert fields["heat"].tolist() == [[0.25, 0.25, 0.5]] * 2
    assert "haet" not in fields
    assert list(world_of().fields) == ["heat", "age", "soot"]  # and no grain
    with pytest.raises(ValueError, match="read-only"):
        fields["heat"][0, 0] = 0.3
    with pytest.raises(
        RulecError, match=r"^no field or layer is named `haet`; did you mean `heat`"
    ):
        fields["haet"]


def test_a_number_or_an_array_is_assigned_and_empty_cells_have_no_fields():
    fields = world_of(BAR).fields
    fields["depth"] = -100
    fields["heat"] = [[0.1, 0.7, 0.1], [0.2, 0.3, 0.1]]
    assert fields["depth"].tolist() == [[-100] * 3] * 2
    assert (fields["heat"] == np.float32([[0.1, 0.7, 0.5], [0.2, 0.3, 0.5]])).all()


@pytest.mark.parametrize(
    ("name", "value", "message"),
    [
        ("heat", 0.8, "`heat` holds numbers from 0.1 to 0.7, not 0.8"),
        ("heat", np.nan, "not nan"),
        ("heat", 1e300, r"not 1e\+300"),
        ("depth", [[0, 0, 0], [0, 0, 156]], r"the cell at \(2, 1\) would be 156"),
        ("depth", 0.5, "holds whole numbers, not 0.5"),
        ("depth", np.zeros((3, 2)), r"shape \(2, 3\), not \(3, 2\)"),
        ("depth", [1, 2, 3], r"not \(3,\)"),
        ("depth", [[1], [2, 3]], "one length"),
        ("depth", "3", "takes a number or an array of numbers, not '3'"),
        ("width", 3, "no field or layer"),
    ],
)
def test_a_bad_value_is_named_and_changes_nothing(name, value, message):
    world = world_of(BAR)
    before = everything(world)
    with pytest.raises(RulecError, match=message):
        world.fields[name] = value
    assert everything(world) == before


def test_an_assigned_state_is_a_new_particle_on_the_same_layer():
    world = world_of(BAR)
    world.fields["heat"], world.fields["depth"] = 0.125, 7
    world[2, 0] = "metal"
    assert world.fields["heat"][0].tolist() == [0.125, 0.125, 0.25]
    assert (world.fields["depth"] == 7).all()


def loaded(name, file, *flags):
    line = f"bar.rules --engine reference -m 0 --format none --save w.npz --field {name}={file}"
    CliRunner().invoke(run.command, [*line.split(), *flags], catch_exceptions=False)
    return np.load("w.npz")[f"field.{name}"]


GREYS = np.uint8([[0, 51, 128], [255, 204, 1]])


@pytest.mark.parametrize("mode", ["L", "LA", "P", "RGB", "RGBA"])
def test_a_grey_picture_is_spread_over_the_range(mode):
    Image.fromarray(GREYS).convert(mode).save("d.png")
    assert loaded("depth", "d.png").tolist() == [[-100, -60, 0], [100, 60, -99]]


def test_a_picture_of_16_bits_keeps_them():
    Image.fromarray(np.uint16([[0, 1, 9], [65535, 32768, 9]])).save("h.png")
    expected = [[0.1, 0.1 + 0.6 / 65535, 0.5], [0.7, 0.1 + 0.6 * 32768 / 65535, 0.5]]
    np.testing.assert_allclose(loaded("heat", "h.png"), expected, rtol=2e-7)


@pytest.mark.parametrize("kind", ["<i8", ">i2", "<f8", "<f2"])
def test_an_array_is_taken_as_it_is(kind):
    np.save("d.npy", np.array([[1, -4], [2, 5], [3, 6]], kind).T)
    assert loaded("depth", "d.npy").tolist() == [[1, 2, 3], [-4, 5, 6]]


def test_explain_sees_the_field():
    np.save("d.npy", [[0, 99, 0], [0, 0, 0]])
    told = CliRunner().invoke(explain.command, "bar.rules --field depth=d.npy --at 1,0").stdout
    assert "MATCHES" in told


@pytest.mark.parametrize(
    ("name", "content", "message"),
    [
        ("depth", np.zeros((3, 2)), "2 wide and 3 high, and the world is 3x2; its rows and col"),
        ("depth", np.zeros((4, 5)), "give --size 5x4"),
        ("depth", np.zeros(6), r"has the shape \(height, width\)"),
        ("depth", np.full((2, 3), 101), r"f: `depth` holds numbers from -100 to 100, and the cell"),
        ("dept", np.zeros((2, 3)), "did you mean `depth`"),
        ("depth", Image.new("RGB", (3, 2), "red"), r"the pixel at \(0, 0\) is in colour"),
        ("depth", Image.new("LA", (3, 2)), "is transparent"),
        ("depth", b"1,2,3\n4,5,6\n", "this is neither"),
    ],
)
def test_a_bad_file_is_named_and_nothing_is_written(name, content, message):
    with open("f", "wb") as file:
        if isinstance(content, np.ndarray):
            np.save(file, content)
        elif isinstance(content, bytes):
            file.write(content)
        else:
            content.save(file, "PNG")
    with pytest.raises(RulecError, match=message):
        loaded(name, "f")
    assert not Path("w.npz").exists()


def test_frames_are_not_written_over_a_field():
    Image.fromarray(GREYS).save("d.png")
    result = CliRunner().invoke(run.command, "bar.rules --field depth=d.png -o d.png")
    assert "would write frames over d.png" in result.stderr
