import os
import shutil
import sqlite3
import time
from contextlib import closing
from pathlib import Path

import pytest

from rulec import RulecError
from rulec.tools.sweeps.journal import Journal, opened
from rulec.tools.sweeps.settings import settings_of
from tests.sweeps.studies import lines_of, serial, study

# The sweep that journal-1.resume is part of. Neither may ever change.
RULES = """\
size 8 x 8
edges wrap, wall
param decay = 10%
param spread = 50%
state ash '.' black
state ember 'o' red
state coal 'c' gray
rule cool { [ember] -> decay: ash }
rule catch { [ash] if count(ember) > 2 and chance(spread) -> ember }
"""
PATTERN = "x = 3, y = 2\n3A$A.B!\n"
STORED = Path(__file__).with_name("journal-1.resume")


def embers(folder, rules=RULES, pattern=PATTERN, **changes):
    (folder / "embers.rules").write_text(rules)
    (folder / "embers.rle").write_text(pattern)
    options = {"params": {"decay": "10%..30%:10%"}, "seeds": 2, "every": 5, "until": "still"}
    return study(str(folder / "embers.rules"), init=str(folder / "embers.rle"), **options | changes)


@pytest.fixture
def stored(tmp_path):
    return Path(shutil.copy(STORED, tmp_path / "out.csv.resume"))


def alter(path, statement):
    with closing(sqlite3.connect(path)) as database, database:
        database.execute(statement)


def test_a_journal_of_format_1_resumes(stored, tmp_path):
    one = embers(tmp_path)
    with opened(str(tmp_path / "out.csv"), settings_of(one)) as journal:
        assert journal.missing(one.runs) == [range(2, 3), range(5, 6)]
        for runs in journal.missing(one.runs):
            journal.add(runs.start, len(runs), lines_of(one, runs))
        assert b"".join(journal.batches()).decode() == serial(one).partition("\n")[2]
    assert not stored.exists()


@pytest.mark.parametrize(
    ("changes", "message"),
    [
        ({"rules": RULES.replace("> 2", "> 1")}, "other rules"),
        ({"pattern": PATTERN.replace("A.B", "B.A")}, "another start"),
        ({"params": {"decay": "10%,20%"}}, "decay = 0.1,0.2,0.3, not 0.1,0.2"),
        ({"params": {"decay": "10%,20%,30%", "spread": "1%"}}, "spread = 0.5, not 0.01"),
        ({"seeds": 3}, "seeds = 2, not 3"),
        ({"generations": 11}, "generations = 10, not 11"),
        ({"every": None}, "every = 5, not none"),
        ({"until": None}, "until = still, not none"),
        ({"size": (8, 9)}, "size = 8x8, not 8x9"),
        ({"edges": "wrap"}, "edges = wrap, wall ash, not wrap, wrap"),
        ({"conflicts": "exclusive"}, "conflicts = flow, not exclusive"),
    ],
)
def test_other_settings_are_refused_and_nothing_is_lost(stored, tmp_path, changes, message):
    with pytest.raises(RulecError, match=f"4 finished runs of a sweep with .*{message}"):
        Journal(stored, settings_of(embers(tmp_path, **changes)))
    assert stored.read_bytes() == STORED.read_bytes()


def test_what_does_not_change_the_rows_may_change(tmp_path):
    before = settings_of(embers(tmp_path))
    windows = "\ufeff" + RULES.replace("\n", "\r\n")
    params = {"decay": [0.1, 0.2, 0.3], "spread": "0.5"}
    assert settings_of(embers(tmp_path, windows, params=params, engine="bytes")) == before


def test_a_damaged_batch_is_run_again(stored, tmp_path):
    alter(stored, "UPDATE batches SET rows = CAST(replace(rows, '0.1', '0.7') AS BLOB)")
    with opened(str(tmp_path / "out.csv"), settings_of(embers(tmp_path))) as journal:
        assert journal.missing(6) == [range(3), range(5, 6)]


@pytest.mark.parametrize(
    ("damage", "message"),
    [
        (lambda path: alter(path, "PRAGMA user_version = 2"), "needs a newer rulec"),
        (lambda path: alter(path, "PRAGMA application_id = 7"), "not the journal"),
        (lambda path: path.write_text("my curriculum vitae\n" * 50), "not the journal"),
        (lambda path: path.write_bytes(STORED.read_bytes()[:5000]), "damaged"),
    ],
)
def test_a_file_that_cannot_be_resumed_is_left_alone(stored, tmp_path, damage, message):
    damage(stored)
    before = stored.read_bytes()
    with pytest.raises(RulecError, match=message):
        Journal(stored, settings_of(embers(tmp_path)))
    assert stored.read_bytes() == before


def test_two_sweeps_cannot_write_one_output(tmp_path):
    with opened(str(tmp_path / "out.csv"), {}), pytest.raises(RulecError, match="in use"):
        Journal(tmp_path / "out.csv.resume", {})


def test_with_no_output_a_journal_is_found_by_its_settings(tmp_path):
    settings = {"rules": str(tmp_path)}
    with pytest.raises(KeyboardInterrupt), opened(None, settings) as journal:
        journal.add(0, 1, "0,0,1\n")
        raise KeyboardInterrupt
    with opened(None, {"rules": "others"}) as other, opened(None, settings) as journal:
        assert (other.finished, journal.finished) == (0, 1)
        with opened(None, settings) as twin:
            assert twin.finished == 0


def test_abandoned_journals_leave_the_cache_but_an_old_one_resumes(tmp_path, monkeypatch):
    monkeypatch.setenv("RULEC_CACHE_DIR", str(tmp_path))
    paths = {}
    for name in ("abandoned", "recent", "resumed"):
        with pytest.raises(KeyboardInterrupt), opened(None, {"name": name}) as journal:
            journal.add(0, 1, "0\n")
            raise KeyboardInterrupt
        paths[name] = journal.path
    for name, days in (("abandoned", 31), ("recent", 29), ("resumed", 400)):
        os.utime(paths[name], (time.time() - days * 86400,) * 2)
    with opened(None, {"name": "resumed"}) as journal:
        assert journal.finished == 1
    assert list((tmp_path / "sweeps").iterdir()) == [paths["recent"]]
