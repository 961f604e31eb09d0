import os
import pickle
import subprocess
import sys
from contextlib import nullcontext

import pytest

import rulec
from rulec.backends.numba import cache

SOURCE = """
from rulec.kir.language import export

@export
def answer(n: int) -> int:
    return n * {} // 4 % 1000
"""
CHILD = """
import sys
from rulec.backends.numba import cache
{}
print(cache.load_source("child", {!r}).call("answer", -3), "numba" in sys.modules)
"""


@pytest.fixture
def folder(tmp_path, monkeypatch):
    monkeypatch.setenv("RULEC_CACHE_DIR", str(tmp_path))
    cache._loaded.clear()
    return tmp_path / "kernels"


@pytest.fixture
def compiled(monkeypatch):
    names = []
    monkeypatch.setattr(cache, "on_compile", [lambda name: nullcontext(names.append(name))])
    return names


def answer(factor=7):
    cache._loaded.clear()
    return cache.load_source("test", SOURCE.format(factor)).call("answer", -3)


def child(preamble=""):
    script = CHILD.format(preamble, SOURCE.format(7))
    return subprocess.Popen([sys.executable, "-c", script], stdout=subprocess.PIPE, text=True)


def test_the_second_process_of_a_long_compilation_fills_the_cache(folder):
    units = [cache.source_unit("test", SOURCE.format(7))]
    assert not cache.holds(units)
    order = pickle.dumps([tuple(unit) for unit in units])
    subprocess.run([sys.executable, "-m", cache.__name__], input=order, check=True)
    assert cache.holds(units)


def test_two_processes_at_once_share_an_entry_that_loads_without_numba(folder):
    rivals = [child(), child()]
    assert sorted(rival.communicate()[0] for rival in rivals) == ["994 False\n", "994 True\n"]
    assert len(list(folder.glob("*.o"))) == 1


def test_a_kill_during_a_write_does_no_harm(folder):
    killed = child("import os; os.replace = lambda *_: os.kill(os.getpid(), 9)")
    assert (killed.communicate()[0], killed.returncode) == ("", -9)
    assert answer() == 994


@pytest.mark.parametrize(
    "damage",
    [lambda data: b"", lambda data: data[:-9], lambda data: data[:99] + b"?" + data[100:]],
    ids=["empty", "cut short", "one byte"],
)
def test_a_damaged_entry_is_replaced(folder, compiled, damage):
    answer()
    [entry] = folder.glob("*.o")
    entry.write_bytes(damage(entry.read_bytes()))
    assert (answer(), answer(), len(compiled)) == (994, 994, 2)


def test_a_cache_that_cannot_be_written_is_done_without(folder, monkeypatch):
    # A file in the way stops even root, whom permissions do not.
    folder.write_text("")
    monkeypatch.setenv("RULEC_CACHE_DIR", str(folder / "below"))
    assert answer() == 994


def test_the_least_recently_used_entry_goes_when_the_cache_is_full(folder, compiled):
    for factor in (7, 9):
        answer(factor)
    entries = list(folder.glob("*.o"))
    for entry in entries:
        os.utime(entry, (1, 1))
    with (folder / "ballast.o").open("wb") as ballast:
        ballast.truncate(cache.SIZE_LIMIT - sum(entry.stat().st_size for entry in entries) - 200)
    answer(7), answer(11), answer(7)
    assert (len(compiled), len(list(folder.glob("*.o")))) == (3, 3)


def test_another_size_seed_colour_or_probability_compiles_nothing(compiled):
    text = """{}
        state air {}
        state sand yellow
        rule fall {{ [sand] if chance({}) -> {}: move (0, 1) -> 1: move (1, 0) }}
    """
    rulec.loads(text.format("", "black", "50%", 3)).world(seed=1).step(1)
    compiled.clear()
    for size, *words in [((1, 1), "// hi\n", "red", "0%", 0), ((900, 70), "", "tan", "100%", 0.5)]:
        rulec.loads(text.format(*words)).world(size=size, seed=2).step(1)
    assert compiled == []


def test_another_real_param_property_or_starting_value_compiles_nothing(compiled):
    text = """
        param rate = {}
        property weight = 0
        property becomes = air
        field heat in -9.0..{} = {}
        state air black
        state sand yellow {{ weight = {}; becomes = {} }}
        state ash gray {{ weight = 7 }}
        rule sink {{ [!air] if weight(0, 1) < weight -> swap (0, 1) with heat = heat * rate + 1 }}
        rule burn {{ [!air] if chance(rate * rate) -> new becomes }}
    """
    rulec.loads(text.format(0.5, 99.0, 1, 3, "ash")).world(seed=1).step(1)
    compiled.clear()
    for words in [(0.0, 50.5, 0, 7, "air"), (1.0, 1.0, -2, 255, "sand")]:
        rulec.loads(text.format(*words)).world(seed=1).step(1)
    assert compiled == []


def test_an_edit_compiles_only_its_own_pass(folder):
    text = """
        state air black
        state sand yellow
        pass grow {{ rule grow {{ [air] if count(sand) > {} -> 5%: sand }} }}
        pass fall {{ rule fall {{ [sand]; air if chance(90%) -> move (0, 1) }} }}
    """
    rulec.loads(text.format(2)).world(seed=1, threads=1)
    before = set(folder.glob("*.o"))
    rulec.loads(text.format("3 and chance(9%)")).world(seed=1, threads=1)
    assert len(set(folder.glob("*.o")) - before) == 1
