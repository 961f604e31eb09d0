"""The finished runs of a sweep, on disk, from which it resumes. See docs/formats.md."""

import hashlib
import os
import sqlite3
import tempfile
import zlib
from collections.abc import Iterable, Iterator, Mapping
from contextlib import ExitStack, contextmanager, suppress
from pathlib import Path

from rulec.base.errors import RulecError
from rulec.base.files import cache_folder, prune

FORMAT = 1

_APPLICATION = int.from_bytes(b"rlsw")
_ABANDONED_DAYS = 30
_SHOWN = 40  # characters of a setting that a message can quote


@contextmanager
def opened(output: str | None, settings: Mapping[str, str]) -> Iterator["Journal"]:
    """The journal of a sweep. It is deleted if the block succeeds, or if it holds no run."""
    with ExitStack() as stack:
        if output is not None and (os.path.isfile(output) or not os.path.exists(output)):
            journal = Journal(Path(f"{output}.resume"), settings)
        else:
            journal = _in_cache(settings, stack)
        try:
            yield journal
        except BaseException:
            journal.close(keep=journal.finished > 0)
            raise
        journal.close(keep=False)


def _in_cache(settings: Mapping[str, str], stack: ExitStack) -> "Journal":
    """With no output file to stand beside, a journal is found again by its settings."""
    name = hashlib.sha256(repr(sorted(settings.items())).encode()).hexdigest()[:32] + ".resume"
    folder = cache_folder("sweeps")
    try:
        folder.mkdir(mode=0o700, parents=True, exist_ok=True)
        for own in folder.glob(f"{name}*"):  # with SQLite's rollback file
            os.utime(own)  # a sweep that is resumed is not abandoned, however old
        prune(folder, "*.resume*", _ABANDONED_DAYS)
        return Journal(folder / name, settings)
    except (OSError, RulecError):  # no cache, or the same sweep is running twice
        scratch = stack.enter_context(tempfile.TemporaryDirectory(prefix="rulec-"))
        journal = Journal(Path(scratch, name), settings)
        journal.lasting = False
        return journal


class Journal:
    def __init__(self, path: Path, settings: Mapping[str, str]) -> None:
        self.path, self.finished, self.lasting = path, 0, True
        with self._explained(), ExitStack() as undo:
            # An absolute path is never taken for one of SQLite's special names.
            self._database = sqlite3.connect(path.absolute(), timeout=0, isolation_level=None)
            undo.callback(self._database.close)
            self._database.execute("PRAGMA locking_mode = EXCLUSIVE")
            self._database.execute("BEGIN EXCLUSIVE")
            self._adopt(settings)
            self._database.execute("COMMIT")
            undo.pop_all()

    def _adopt(self, settings: Mapping[str, str]) -> None:
        execute = self._database.execute
        if not self._one("SELECT count(*) FROM sqlite_master"):
            execute(f"PRAGMA application_id = {_APPLICATION}")
            execute(f"PRAGMA user_version = {FORMAT}")
            execute("CREATE TABLE settings (name TEXT PRIMARY KEY, value TEXT)")
            execute(
                "CREATE TABLE batches "
                "(first INTEGER PRIMARY KEY, runs INTEGER, rows BLOB, crc INTEGER)"
            )
        if self._one("PRAGMA application_id") != _APPLICATION:
            raise self._refusal("this is not the journal of a sweep")
        if (found := self._one("PRAGMA user_version")) != FORMAT:
            raise self._refusal(f"this journal has format {found}, which needs a newer rulec")
        execute("CREATE TABLE IF NOT EXISTS nans (run INTEGER PRIMARY KEY, message TEXT)")
        # A damaged batch is simply run again.
        self._database.create_function("checksum", 3, _checksum)
        execute("DELETE FROM batches WHERE crc IS NOT checksum(first, runs, CAST(rows AS BLOB))")
        self.finished = self._one("SELECT coalesce(sum(runs), 0) FROM batches")
        if not self.finished:
            execute("DELETE FROM nans")
            execute("DELETE FROM settings")
            self._database.executemany("INSERT INTO settings VALUES (?, ?)", settings.items())
        stored = dict(execute("SELECT name, value FROM settings"))
        for name in [*settings, *stored]:
            if stored.get(name) != settings.get(name):
                change = _change(name, str(stored.get(name)), str(settings.get(name)))
                raise RulecError(
                    f"{self.path} holds {self.finished:,} finished runs of a sweep with {change}; "
                    "to resume, go back to that; to start afresh, delete that file"
                )

    def _one(self, query: str) -> int:
        return self._database.execute(query).fetchone()[0]

    def _refusal(self, cause: str) -> RulecError:
        return RulecError(f"{self.path}: {cause}; delete it, or write the output elsewhere")

    @contextmanager
    def _explained(self) -> Iterator[None]:
        try:
            yield
        except sqlite3.Error as error:
            code = getattr(error, "sqlite_errorname", "")
            if code.startswith("SQLITE_BUSY"):
                raise RulecError(f"{self.path} is in use by another sweep") from None
            if code.startswith(("SQLITE_NOTADB", "SQLITE_CORRUPT", "SQLITE_ERROR")) or not code:
                raise self._refusal("this is damaged, or not the journal of a sweep") from None
            raise RulecError(f"cannot write {self.path}: {error}") from None

    def missing(self, runs: int) -> list[range]:
        """The runs that are yet to be done."""
        gaps, reached = [], 0
        with self._explained():
            batches = self._database.execute("SELECT first, runs FROM batches ORDER BY first")
            for first, count in batches:
                if first > reached:
                    gaps.append(range(reached, first))
                reached = first + count
        return [*gaps, range(reached, runs)] if reached < runs else gaps

    def add(self, first: int, runs: int, lines: str, nans: Iterable[tuple[int, str]] = ()) -> None:
        """`nans` has the number of each run that worked out a NaN, and a message about it."""
        rows = lines.encode()
        with self._explained(), self._database as database:
            database.execute("BEGIN")
            database.executemany("INSERT OR REPLACE INTO nans VALUES (?, ?)", nans)
            batch = first, runs, rows, _checksum(first, runs, rows)
            database.execute("INSERT INTO batches VALUES (?, ?, ?, ?)", batch)
        self.finished += runs

    def nans(self) -> dict[int, str]:
        with self._explained():
            return dict(self._database.execute("SELECT run, message FROM nans ORDER BY run"))

    def batches(self) -> Iterator[bytes]:
        """Whole lines of CSV, in the order of the runs."""
        with self._explained():
            for (rows,) in self._database.execute("SELECT rows FROM batches ORDER BY first"):
                yield rows

    def records(self) -> Iterator[list[bytes]]:
        return (line.split(b",") for batch in self.batches() for line in batch.splitlines())

    def close(self, keep: bool) -> None:
        self._database.close()
        if not keep:
            with suppress(OSError):
                self.path.unlink()


def _checksum(first: object, runs: object, rows: bytes | None) -> int:
    return zlib.crc32(f"{first},{runs}\n".encode() + (rows or b""))


def _change(name: str, before: str, now: str) -> str:
    if name == "rules":
        return "other rules: the file has been edited"
    if name == "used files":
        return "other rules: a file that they use has been edited"
    if name.startswith("field "):
        return f"other values for --{name}"
    if name == "start":
        return "another start"
    if max(len(before), len(now)) > _SHOWN:
        return "other columns" if name == "columns" else f"other values of {name}"
    return f"{name} = {before}, not {now}"
