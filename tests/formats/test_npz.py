import io
import warnings
import zipfile
from contextlib import suppress
from pathlib import Path

import numpy as np
import pytest

import rulec
from rulec import RulecError
from rulec.formats.patterns import parse_pattern
from tests.commands import rulec as command
from tests.quantities import EMBERS, everything, world_of
from tests.worlds import GLIDER_RLE

STORED = Path(__file__).parent / "data" / "version-1.npz"  # which may never change


@pytest.fixture(autouse=True)
def folder(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)


def saved(text=EMBERS, name="w.npz", **options):
    world = world_of(text, **options)
    world.step(5)
    world.save(name)
    return world


@pytest.mark.parametrize("edges", ["wall", "wrap", "extend, wall", "infinite"])
@pytest.mark.parametrize("name", ["w.npz", "w.npz.gz"])
def test_a_resumed_run_equals_an_unbroken_one(edges, name):
    unbroken = saved(name=name, edges=edges)
    resumed = world_of(init=name, seed=None)
    assert everything(resumed) == everything(unbroken)
    unbroken.step(20)
    resumed.step(20)
    assert everything(resumed) == everything(unbroken)
    unbroken.save("a.npz")
    resumed.save("b.npz")
    assert Path("a.npz").read_bytes() == Path("b.npz").read_bytes()


def test_only_memory_limits_the_size_of_a_save(monkeypatch):
    monkeypatch.setattr("rulec.formats.text._MOST_READ", 0)
    assert everything(saved()) == everything(world_of(init="w.npz", seed=None))


def test_numpy_opens_it_without_pickle():
    world = saved()
    with np.load("w.npz", allow_pickle=False) as arrays:
        assert (arrays["version"], arrays["generation"]) == (1, "5")
        assert "size 12x8" in arrays["notes"].item().split("\n")
        assert arrays["cells"].tolist() == world.cells.tolist()
        for name, kind in (("heat", np.float32), ("age", np.int16), ("soot", np.uint8)):
            assert arrays[f"field.{name}"].dtype == kind
            assert arrays[f"field.{name}"].tolist() == world.fields[name].tolist()
        assert len(np.unique(arrays["grain"])) > 5


def test_a_file_of_version_1_opens():
    rules = """
        field heat in -10.0..100.0
        layer soot in 0..9
        state air black
        state ember grainy red lime blue white
    """
    world = world_of(rules, init=STORED, seed=None)
    assert (world.generation, world.seed, world.size) == (2, 7, (3, 2))
    assert world.cells.tolist() == [[1, 1, 0], [0, 1, 1]]
    assert world.fields["heat"].tolist() == [[-10, 0.5, 0], [0, 99.25, 100]]
    assert world.fields["soot"].tolist() == [[1, 2, 3], [4, 5, 9]]
    assert world.rgb()[world.cells == 1].tolist() == [
        [255, 0, 0],
        [0, 255, 0],
        [0, 0, 255],
        [255] * 3,
    ]


def test_the_command_finds_the_rules_what_they_use_and_the_params():
    Path("sub").mkdir()
    Path("sub/embers.rules").write_text(EMBERS)
    Path("sub/main.rules").write_text('use "embers.rules"\n')
    first = ["run", "sub/main.rules", "-s", 1, "-D", "cooling=0.5", "--engine", "reference"]
    command(*first, "-m", 3, "--format", "none", "--save", "sub/w.npz", check=True)
    last = ["--from", 9, "-m", 1, "--format", "csv"]
    resumed = command("run", "sub/w.npz", "--engine", "reference", *last, check=True)
    assert resumed.stdout == command(*first, *last).stdout


def test_layers_far_from_any_particle_are_kept_on_the_plane():
    world = world_of(EMBERS.replace("30%", "0%"), edges="infinite", size=(200, 3))
    soot = np.zeros((3, 200), int)
    soot[1, 150] = 7
    world.fields["soot"] = soot
    world.save("w.npz")
    assert np.load("w.npz")["corners"].tolist() == [[128, 0]]
    assert world_of(init="w.npz").fields["soot"].tolist() == soot.tolist()


def test_a_world_of_layers_alone_is_centred_in_another_size():
    rules = "size 2 x 1\nlayer u in 0..9 = 1\nstate dish black"
    world = world_of(rules)
    world.fields["u"] = [[5, 6]]
    world.save("w.npz")
    assert world_of(rules, init="w.npz").fields["u"].tolist() == [[5, 6]]
    assert world_of(rules, init="w.npz", size=(4, 1)).fields["u"].tolist() == [[1, 5, 6, 1]]


@pytest.mark.parametrize(("engine", "far"), [("reference", 4), ("hashlife", 2**70)])
def test_a_plane_without_quantities_is_kept_too(engine, far):
    Path("g.rle").write_text(GLIDER_RLE)
    world = rulec.load("g.rle").world(engine=engine)
    world.step(far)
    world.save("w.npz")
    world.save("unbroken.rle")
    rulec.load("w.npz").world(engine=engine).save("resumed.rle")
    assert Path("resumed.rle").read_text() == Path("unbroken.rle").read_text()


def test_an_empty_plane_is_kept():
    saved(EMBERS.replace("30%", "0%"), edges="infinite")
    assert world_of(init="w.npz").counts() == {"ember": 0, "stone": 0}


def test_states_and_quantities_are_matched_by_name():
    old = saved()
    changed = """
        layer damp in 0..5 = 2
        field size_ in 0..5 = 1
        layer soot in 0..9
        field heat in 0..89
        state air black
        state water blue
        state ember grainy #ff0000 #00ff00 #0000ff #ffffff { size_ = 4 }
    """
    with pytest.warns(UserWarning, match="w.npz") as warned:
        new = world_of(changed, init="w.npz")
    assert [str(each.message) for each in warned] == [
        "w.npz: `heat` holds whole numbers from 0 to 89, so other saved values become the "
        "nearest of those",
        "w.npz: `heat` is a field, which an empty cell does not have, so the values saved in empty "
        "cells become 0",
        "w.npz: the saved `age` is left out, since <string> does not have it",
    ]
    embers = old.cells == 1
    assert (new.cells == 2 * embers).all()
    assert (new.fields["soot"] == old.fields["soot"]).all()
    assert (new.fields["heat"] == 89 * embers).all()
    assert (new.fields["damp"] == 2).all()
    assert (new.fields["size_"] == 1 + 3 * embers).all()
    assert (new.rgb()[embers] == old.rgb()[embers]).all()


def warnings_of(opening):
    with warnings.catch_warnings(record=True, action="always") as caught:
        opening()
    return [str(each.message) for each in caught]


@pytest.mark.parametrize("name", ["w.npz", "w.rle"])
@pytest.mark.parametrize(
    ("declared", "params", "message"),
    [
        ("top = 1.0", {}, None),
        ("top = 1.0", {"top": "25%"}, None),
        ("top = 1%", {}, None),
        ("peak = 1.0", {}, "is left out, since <string> does not have it"),
        ("top = 1.0", {"top": 3}, "is overridden, and is now 3"),
        ("top = 1", {"top": 3}, "is overridden, and is now 3"),
    ],
)
def test_a_saved_param_that_does_not_hold_is_named(name, declared, params, message):
    rulec.loads("param top = 1.0\nstate a black\nmeasure m = top", {"top": 0.25}).world(
        engine="reference"
    ).save(name)
    rules = rulec.loads(f"param {declared} // allow: unused-param\nstate a black", params)
    expected = [f"{name}: the saved param `top` = 0.25 {message}"] if message else []
    assert warnings_of(lambda: rules.world(init=name, engine="reference")) == expected


def test_the_command_names_a_saved_param_that_a_flag_overrides():
    Path("e.rules").write_text(EMBERS)
    rulec.load("e.rules", {"cooling": 0.5}).world(engine="reference").save("w.npz")
    done = command("run", "w.npz", "-D", "cooling=0.2", "-m", 0, "--engine", "reference")
    assert "warning: w.npz: the saved param `cooling` = 0.5 is overridden" in done.stderr


@pytest.mark.parametrize("edges", ["wall", "infinite"])
def test_values_that_empty_cells_lose_are_named(edges):
    rules = "size 2 x 1\nlayer h in 0..9\nstate air black\nstate rock gray"
    world = world_of(rules, edges=edges)
    world[:, :] = [["rock", "air"]]
    lost = (
        "w.npz: `h` is a field, which an empty cell does not have, so the values saved in empty "
        "cells become 0"
    )
    for values, expected in (([[5, 0]], []), ([[5, 6]], [lost])):
        world.fields["h"] = values
        world.save("w.npz")
        assert (
            warnings_of(lambda: world_of(rules.replace("layer", "field"), init="w.npz")) == expected
        )


def test_no_damage_to_the_directory_changes_the_world():
    saved()
    whole = Path("w.npz").read_bytes()
    for at in range(whole.index(b"PK\1\2"), len(whole)):
        for bit in (1, 128):
            with suppress(RulecError):
                data = whole[:at] + bytes([whole[at] ^ bit]) + whole[at + 1 :]
                assert len(parse_pattern(data, "w.npz").quantities) == 4


def test_an_archive_that_was_written_to_a_pipe_opens():
    class Pipe(io.BytesIO):
        def seek(self, *_):
            raise OSError

    world = saved()
    np.savez(pipe := Pipe(), **np.load("w.npz"), remark="an array that rulec does not know")
    Path("w.npz").write_bytes(pipe.getvalue())
    assert everything(world_of(init="w.npz")) == everything(world)


@pytest.mark.parametrize("name", ["w.rle", "w.mc", "w.rle.gz"])
def test_formats_of_states_refuse_quantities_before_the_run(name):
    Path("e.rules").write_text(EMBERS)
    done = command("run", "e.rules", "--forever", "--save", name)
    assert (done.returncode, done.stdout) == (1, "")
    assert "would lose `heat`; save it as .npz" in done.stderr
    with pytest.raises(RulecError, match=r"\.npz"):
        world_of().save(name)
    assert not Path(name).exists()


@pytest.mark.parametrize("name", ["w.npy", "w.cells"])
def test_arrays_of_states_say_what_they_leave_out(name):
    Path("r.rules").write_text(
        "layer u in 0..1\nlayer v in 0..1\nstate a black\nmeasure m = total(u + v)"
    )
    lost = f"{name} holds only states, and leaves out `u`, `v`; a .npz file keeps all"
    world = rulec.load("r.rules").world(engine="reference")
    assert warnings_of(lambda: world.save(name)) == [lost]
    assert warnings_of(lambda: world.save("w.npz")) == []
    done = command("run", "r.rules", "-m", 0, "--engine", "reference", "--save", name, check=True)
    assert done.stderr.count(f"warning: {lost}") == 1


def test_grains_alone_may_be_saved_as_states():
    rules = "size 9 x 9\nstate air black\nstate sand grainy red blue\ninit { fill sand }"
    world = saved(rules, "w.rle")
    loaded = world_of(rules, init="w.rle")
    assert loaded.counts() == world.counts()
    assert len(np.unique(loaded.rgb().reshape(-1, 3), axis=0)) == 2


@pytest.mark.parametrize(
    ("changes", "message"),
    [
        ({"version": 2}, "saved in format `2`, and this rulec reads format 1; upgrade"),
        ({"version": None, "notes": None}, "not a world that rulec saved"),
        ({"cells": None}, "`cells` is missing"),
        ({"cells": np.zeros((8, 11), int)}, r"shape \(8, 11\), and should have \(8, 12\)"),
        ({"cells": np.full((8, 12), 256)}, "not from 0 to 255"),
        ({"cells": np.full((8, 12), 9)}, "holds state 9"),
        ({"cells": np.zeros((4000, 4000), np.uint8)}, "too many for this world"),
        ({"field.heat": np.full((8, 12), "a")}, "wrong type"),
        ({"field.heat": np.full((8, 12), None)}, "never unpickles"),
        ({"generation": "soon"}, "must be a whole number"),
        ({"notes": "format 1\nsize 0x0"}, "`size` is damaged"),
        ({"notes": "hello"}, "does not start with `format`"),
    ],
)
def test_a_damaged_array_is_named(changes, message):
    saved()
    arrays = {**np.load("w.npz"), **changes}
    np.savez_compressed("w.npz", **{key: a for key, a in arrays.items() if a is not None})
    with pytest.raises(RulecError, match=message):
        world_of(init="w.npz")


def test_a_world_past_memory_is_refused_before_it_is_unpacked(monkeypatch):
    saved()
    with zipfile.ZipFile("w.npz", "a", zipfile.ZIP_DEFLATED) as file:
        file.writestr("field.vast.npy", bytes(1 << 24))
    monkeypatch.setattr("rulec.base.memory.memory_limit", lambda: 1 << 24)
    with pytest.raises(RulecError, match=r"w\.npz needs about"):
        world_of(init="w.npz")


def test_a_tree_that_points_outside_itself_is_refused():
    saved(edges="infinite")
    tree = {"leaves": np.zeros((1, 8, 8), int), "level.0": [[0, 0, 0, 0], [0, 1, 0, 0]]}
    np.savez("w.npz", **{**np.load("w.npz"), **tree})
    with pytest.raises(RulecError, match="does not fit the level below"):
        world_of(init="w.npz")


@pytest.mark.parametrize("edges", ["wall", "infinite"])
def test_any_damage_gives_a_message_or_a_world(edges):
    saved(edges=edges)
    whole, random, refused = Path("w.npz").read_bytes(), np.random.default_rng(1), 0
    for at in random.integers(len(whole), size=200):
        for data in (whole[:at], whole[:at] + random.bytes(1) + whole[at + 1 :]):
            try:
                parse_pattern(data, "w.npz")
            except RulecError:
                refused += 1
    assert refused > 250
