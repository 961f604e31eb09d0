"""What a release did, every later one does. If these fail, the code is wrong, not they,
unless CHANGELOG.md has a step for the difference.

Each folder of `stored` was written by the release of that commit, and is never edited. A sample of
the cases runs on each engine. `make pins` runs each on every engine that took it.
"""

import ctypes
import re
import shutil
import sqlite3
import zlib
from contextlib import closing
from dataclasses import replace

import numpy as np
import pytest

import rulec
from rulec.api.ruleset import started
from rulec.base.files import bundled_rulesets
from tests import commands
from tests.building.hosts import Script, built, on_x86_linux
from tests.pins import observe
from tests.pins.observe import STORED, frames, stored_cases
from tests.pins.upgrading import loaded
from tests.sampling import EVERYTHING, sampled

RELEASES = ("94ed63b", "a6304e9")
CASES = {release: {case["name"]: case for case in stored_cases(release)} for release in RELEASES}
ALWAYS_COMPILED = {
    ("94ed63b", "bytes"): """bundled/sand draws/overwrite draws/exclusive draws/flow draws/maxflow
        flow/0 movers/0 saved/sand.rle ties/0""",
    ("94ed63b", "bits"): "bundled/wireworld bundled/life/infinite bitwise/0 bitwise-infinite/0",
    ("94ed63b", "hashlife"): "bundled/life/infinite bitwise-infinite/1 saved/life.mc",
    ("a6304e9", "bytes"): "bundled/gray-scott saved/embers.npz flow/5",
    ("a6304e9", "bits"): "bitwise/1",
    ("a6304e9", "hashlife"): "saved/life-tree.npz",
}
# Each has a starting value that was too small to be stored.
REFUSED = {("a6304e9", name) for name in ("overwrite/8", "flow/8", "movers/2")}
# These give other frames now. Their old text still gives the old ones, with the old library.
CHANGED = {"sandbox"}
SWEEPS = {
    "94ed63b": """epidemic.rules --size 24x16 -D infection=10%..40%:10% --generations 150 --every 50
        --until extinct:infected""",
    "a6304e9": """study.rules --field soot=soot.npy -D cooling=0.1..0.4:0.1 --generations 30
        --every 10""",
}

each_release = pytest.mark.parametrize("release", RELEASES)


def runs():
    for release, cases in CASES.items():
        written = [name for name in cases if name.startswith(("bundled/", "saved/", "draws/"))]
        for name in written + sampled((name for name in cases if name not in written), 3):
            if (release, name) not in REFUSED:
                engines = cases[name]["engines"] if EVERYTHING else ["reference"]
                yield from ((release, name, engine) for engine in engines)
    for (release, engine), names in () if EVERYTHING else ALWAYS_COMPILED.items():
        yield from ((release, name, engine) for name in names.split())


def lost(release, name, facts):
    return set((STORED / release / name).read_text("utf-8").splitlines()) - set(facts)


# Generated programs are full of rules that never fire, and of sums that give NaN.
@pytest.mark.filterwarnings("ignore:<string>")
@pytest.mark.parametrize(("release", "name", "engine"), list(runs()))
def test_the_frames_of_a_seed(release, name, engine, monkeypatch):
    monkeypatch.chdir(STORED / release / "files")
    case = CASES[release][name]
    seen = frames(loaded(case["text"]), case["options"], case["steps"], engine)
    assert seen == case["frames"], f"{case['options']}\n{case['text']}"


def builds():
    cases = ((release, name) for release in RELEASES for name in CASES[release])
    return sampled((each for each in cases if each not in REFUSED), 60)


@commands.needs("node")
@pytest.mark.filterwarnings("ignore")
@pytest.mark.parametrize(("release", "name"), builds())
def test_the_frames_of_a_seed_under_node(release, name, monkeypatch, tmp_path):
    monkeypatch.chdir(STORED / release / "files")
    case = CASES[release][name]
    options = dict(case["options"])
    start = options.pop("init", None)
    launch = started(replace(loaded(case["text"])._launch, **options), start)
    if launch.program.edges.infinite:
        pytest.skip("the infinite plane cannot be built")
    script, (width, height) = Script(launch), launch.world_size
    script.new(width, height, rulec.World(replace(launch, engine="reference")).seed)
    for number, generations in enumerate([0, *case["steps"]], -1):
        script.step(generations)
        assert observe.frame(script.world) == case["frames"][number + 1]
        script.dump()
        if number > 0 and number % 2:  # as `frames` does
            state = np.array([[number % len(launch.program.states)]])
            script.edit(None, 7 * number % width, 5 * number % height, state)
    script.check(built(launch, "node", tmp_path))


@pytest.mark.parametrize(("release", "name"), sorted(REFUSED))
def test_what_no_longer_runs_says_what_to_do(release, name):
    with pytest.raises(rulec.RulesError, match="change the units"):
        rulec.loads(CASES[release][name]["text"])


@each_release
def test_the_bundled_rulesets_give_their_frames_however_their_text_is_edited(release):
    for case in (case for name, case in CASES[release].items() if name.startswith("bundled/")):
        name = case["name"].split("/")[1]
        if name not in CHANGED and bundled_rulesets()[name].read_text("utf-8") != case["text"]:
            seen = frames(rulec.load(name), case["options"], case["steps"], "reference")
            assert seen == case["frames"], case["name"]


@pytest.mark.filterwarnings("error")
def test_a_world_saved_with_the_old_physics_opens_whole_with_the_new():
    path = STORED / "a6304e9/files/physics.npz"
    old, new = (
        rules.world(init=path, engine="reference")
        for rules in (loaded("use physics"), rulec.load("sandbox"))
    )
    for name in (name for name, count in old.counts().items() if count):
        assert (old.mask(name) == new.mask(name)).all()
    for name in old.fields:
        assert (old.fields[name] == new.fields[name]).all()


@each_release
def test_no_command_flag_or_signature_is_removed_or_changed(release):
    # A long test now moves to a compiled engine. All engines give one verdict and one report.
    unseen = {"rulec test --engine defaults to 'reference'"}
    assert lost(release, "interface.txt", observe.interface()) <= unseen


def build(path):
    rules = STORED / "a6304e9/files/embers.rules"
    done = commands.rulec("build", rules, "--seed", 7, "-o", path, timeout=600)
    assert done.returncode == 0, done.stderr


@on_x86_linux
def test_a_library_keeps_its_constants_types_and_functions(tmp_path):
    build(tmp_path / "libembers.so")
    facts = list(observe.header((tmp_path / "embers.h").read_text("utf-8")))
    assert not lost("a6304e9", "header.txt", facts)
    library = ctypes.CDLL(tmp_path / "libembers.so")
    for function in (fact.partition("(")[0] for fact in facts if fact.startswith("RULEC_API")):
        assert hasattr(library, function.split()[-1].lstrip("*"))


def test_a_module_keeps_its_types(tmp_path):
    build(tmp_path / "embers.mjs")
    for name in ("embers.d.ts", "embers.d.mts"):
        # A result that is narrower, or an argument that takes more, suits every old caller.
        text = re.sub(r"\): Fresh<(.*)>;", r"): \1;", (tmp_path / name).read_text("utf-8"))
        text = text.replace("reset(scene?: string | null)", "reset(scene?: string)")
        assert re.search(r"type Cells = .*\| ArrayLike<number> ", text)
        text = text.replace("setCells(cells: Cells", "setCells(cells: ArrayLike<number>")
        assert not lost("a6304e9", "types.txt", observe.types(text))


@each_release
def test_a_half_finished_sweep_is_finished_and_its_runs_are_kept(release, tmp_path):
    shutil.copytree(STORED / release / "files", tmp_path, dirs_exist_ok=True)
    # A count that no run gives shows that the stored rows were used, and not made again.
    with closing(sqlite3.connect(tmp_path / "half.csv.resume")) as journal, journal:
        count, rows = journal.execute("SELECT runs, rows FROM batches WHERE first = 0").fetchone()
        marked = rows.replace(b"\n", b"999\n", 1)
        crc = zlib.crc32(f"0,{count}\n".encode() + marked)
        journal.execute("UPDATE batches SET rows = ?, crc = ? WHERE first = 0", (marked, crc))
    sweep = f"sweep {SWEEPS[release]} --seeds 6 --engine reference --workers 1 -o half.csv"
    assert commands.rulec(*sweep.split(), cwd=tmp_path).returncode == 0
    whole = (tmp_path / "sweep.csv").read_bytes()
    assert (tmp_path / "half.csv").read_bytes() == whole.replace(rows, marked, 1) != whole
    assert not (tmp_path / "half.csv.resume").exists()
