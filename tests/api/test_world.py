import io
import pickle
from dataclasses import replace

import numpy as np
import pytest
from PIL import Image

import rulec
from rulec.api.launch import Launch
from tests.worlds import DRIFT, LIFE, write_samples


def world(text=LIFE, **options):
    return rulec.loads(text).world(**{"engine": "reference", "seed": 1, **options})


def blank(width=5, height=4, **options):
    return world(init=np.zeros((height, width), int), **options)


def test_positions_are_x_y_and_arrays_are_y_x():
    w = blank()
    w[3, 1] = "alive"
    assert (w.size, w[3, 1], w[1, 3]) == ((5, 4), "alive", "dead")
    assert np.argwhere(w.cells).tolist() == [[1, 3]]
    assert w.rgb().shape == (4, 5, 3)
    assert w.rgb()[1, 3].tolist() == [255, 255, 255]
    assert list(w.counts().items()) == [("dead", 19), ("alive", 1)]


def test_a_blinker_turns():
    w = blank(5, 5)
    w[1:4, 2] = "alive"
    w.step()
    assert w.generation == 1
    assert w[2, :].tolist() == [0, 1, 1, 1, 0]
    assert w.counts()["alive"] == 3


def test_slices_take_names_numbers_and_arrays():
    w = blank()
    w[::2, 0] = 1
    w[0:2, 2:] = [["alive", "dead"], ["dead", "alive"]]
    w[4, 1:3] = np.array([True, False])
    w[2:2, :] = 1
    assert w.cells.tolist() == [[1, 0, 1, 0, 1], [0, 0, 0, 0, 1], [1, 0, 0, 0, 0], [0, 1, 0, 0, 0]]


def test_cells_is_a_read_only_copy():
    w = blank()
    before = w.cells
    with pytest.raises(ValueError, match="read-only"):
        before[0, 0] = 1
    w[0, 0] = "alive"
    assert not before.any()


def test_the_plane_has_negative_coordinates_and_no_empty_count():
    w = blank(edges="infinite")
    w[-(10**9) : 3 - 10**9, -7] = "alive"
    w.step()
    assert w.counts() == {"alive": 3}
    assert w[1 - 10**9, -8] == "alive"


def test_a_seed_repeats_a_run_however_it_is_cut_and_watched():
    first = world(DRIFT, seed=None)
    second = world(DRIFT, seed=first.seed)
    first.step(4)
    for _ in range(4):
        second.queue(), second.rgb()
        second.step()
    assert np.array_equal(first.rgb(), second.rgb())


def test_params():
    full = rulec.loads(LIFE, params={"density": 1.0}).world(engine="reference")
    assert full.counts() == {"dead": 0, "alive": 120}
    none = rulec.loads(LIFE, params={"density": "0%"}).world(engine="reference")
    assert none.counts()["alive"] == 0


def test_the_queue_lists_pending_changes():
    w = blank()
    w[2, 1] = "alive"
    assert [(p.x, p.y, p.rule, p.to) for p in w.queue()] == [(2, 1, "death", "dead")]
    assert (w.generation, w[2, 1]) == (0, "alive")


def test_rules_match_where_they_fire_also_across_the_edges():
    ruleset = rulec.loads(LIFE)
    w = ruleset.world(seed=3, engine="reference")
    cells = [(x, y) for y in range(10) for x in range(12)]
    matched = {(x, y, r.name) for x, y in cells for r in ruleset.rules if r.matches(w, x, y)}
    assert matched == {(p.x, p.y, p.rule) for p in w.queue()}
    assert any(x == 0 for x, _, _ in matched)


def test_changes():
    ruleset = rulec.loads(
        "state a red\nstate b blue\n"
        "rule r { [b] -> 3: a -> 1: move (0, 1) -> 2: b set (-1, 0) a -> stay }"
    )
    assert [(c.weight, c.kind, c.to, c.dx, c.dy, c.other) for c in ruleset.rules[0].changes] == [
        (3, "become", "a", 0, 0, None),
        (1, "move", None, 0, 1, None),
        (2, "set", "b", -1, 0, "a"),
        (1, "stay", None, 0, 0, None),
    ]


def test_files(tmp_path, monkeypatch):
    write_samples(tmp_path)
    monkeypatch.chdir(tmp_path)
    assert rulec.load("life").states == rulec.load("life.rules").states == ["dead", "alive"]
    assert sum(rulec.load("glider.rle").world(engine="reference").counts().values()) == 5
    assert world(init=tmp_path / "glider.rle").counts()["alive"] == 5
    whole = world(DRIFT)
    whole.step(3)
    whole.save("half.rle")
    resumed = world(DRIFT, init="half.rle", seed=None)
    whole.step(3), resumed.step(3)
    assert resumed.generation == 6
    assert np.array_equal(resumed.rgb(), whole.rgb())


def test_a_launch_travels_without_its_files(tmp_path):
    write_samples(tmp_path)
    launch = Launch.open(str(tmp_path / "l.rules"), init=str(tmp_path / "glider.rle"))
    parcel = pickle.dumps(replace(launch, size=(6, 6), engine="reference"))
    for file in tmp_path.iterdir():
        file.unlink()
    assert pickle.loads(parcel).simulation(seed=4).counts() == [31, 5]


def test_mistakes_in_a_file_are_diagnostics():
    with pytest.raises(rulec.RulesError) as caught:
        rulec.loads("state a red\nrule r { [a] -> b }")
    assert [(d.line, d.column) for d in caught.value.diagnostics] == [(2, 17)]


def test_a_policy_that_breaks_a_promise_warns():
    with pytest.warns(UserWarning, match="overwrite"):
        world(DRIFT, conflicts="overwrite")


@pytest.mark.parametrize(
    ("misuse", "message"),
    [
        (lambda: rulec.load(3), "name of a file"),
        (lambda: rulec.load(LIFE), "use rulec.loads"),
        (lambda: rulec.load("absent.rules"), "no such file"),
        (lambda: rulec.loads(None), "text of a rule file"),
        (lambda: rulec.loads(LIFE, params=[1]), "must be a dict"),
        (lambda: rulec.loads(LIFE, params={"densty": 1}), "did you mean `density`"),
        (lambda: rulec.loads(LIFE, params={"density": [1]}), "takes a percentage"),
        (lambda: rulec.Ruleset("life"), "rulec.load"),
        (lambda: world(size=5), "width, height"),
        (lambda: world(size=(0, 4)), "0"),
        (lambda: world(seed=1.5), "whole number"),
        (lambda: world(seed=2**64), "2\\^64"),
        (lambda: world(engine="fast"), "no engine is named"),
        (lambda: world(threads=0), "at least 1"),
        (lambda: world(conflicts="flo"), "did you mean `flow`"),
        (lambda: world(init="glidr"), "did you mean `glider`"),
        (lambda: world(init=[0, 1]), "shape"),
        (lambda: world(init=[[0, 1], [0]]), "one length"),
        (lambda: world(init=[[0, 256]]), "no state 256"),
        (lambda: world(init=[[0.5]]), "whole number"),
        (lambda: world(init=[[np.nan]]), "whole number"),
        (lambda: world(init=[[0, 1]], size=(1, 2)), "2 wide and 1 high"),
        (lambda: blank()[5, 0], "outside the 5x4 world"),
        (lambda: blank()[-1, 0], "outside the 5x4 world"),
        (lambda: blank()[:-1, 0], "does not count from the end"),
        (lambda: blank()[0], "two numbers"),
        (lambda: blank()[0.5, 0], "whole number"),
        (lambda: blank().__setitem__((0, 0), "alve"), "did you mean `alive`"),
        (lambda: blank().__setitem__((0, 0), "o"), "is a glyph"),
        (lambda: blank().__setitem__((0, 0), -1), "no state -1"),
        (lambda: blank().__setitem__((0, 0), None), "name or the number"),
        (lambda: blank().__setitem__(np.s_[:, :], np.zeros((5, 4))), "does not fit"),
        (lambda: blank().step(-1), "at least 0"),
        (lambda: blank().step("3"), "whole number"),
        (lambda: blank().animate(0), "at least 1"),
        (lambda: blank().animate(2, fps=0), "fps"),
        (lambda: rulec.loads(LIFE).rules[0].matches(blank(), 9, 9), "outside"),
        (lambda: rulec.loads(DRIFT).rules[0].matches(blank(), 0, 0), "other states"),
    ],
)
def test_misuse(misuse, message):
    with pytest.raises(rulec.RulecError, match=message):
        misuse()


def test_a_large_world_is_shrunk_for_the_notebook():
    picture = Image.open(io.BytesIO(world(init=np.ones((10, 5000), int))._repr_png_()))
    assert picture.size == (1667, 4)
    assert np.asarray(picture).min() == 255
