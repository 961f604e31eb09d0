"""Compiled modules on disk, named by the hash of all that went into them.

The cache is only ever a help: if it cannot be read, written or locked, the module is compiled.
"""

import hashlib
import re
import sys
from collections.abc import Callable, Iterator, Mapping, Sequence
from contextlib import AbstractContextManager, ExitStack, contextmanager, suppress
from functools import cache
from importlib import import_module
from pathlib import Path
from typing import Any, NamedTuple

import llvmlite

from rulec.backends.numba.machine import Library, Target, host
from rulec.base.errors import RulecError
from rulec.base.files import cache_folder, replacing
from rulec.base.signals import interrupts_deferred

SIZE_LIMIT = 64 << 20
_LOCK_PATIENCE = 30  # seconds to wait for another process that is compiling the same module
_MOST_LOADED = 256
# In lines of generated source, of which a thousand take about two seconds to compile.
_LINES_OF_A_MODULE = 250
_LINES_WORTH_SHARING = 450

# Each is entered around a compilation, with the name of what is compiled.
on_compile: list[Callable[[str], AbstractContextManager[object]]] = []
_reading = True
_loaded: dict[object, Library] = {}  # the most recently used come last


class Unit(NamedTuple):
    """What is compiled and cached as one: a module of `rulec.kernels`, or a generated one."""

    name: str  # for people
    text: str  # the module's name, or its source
    target: Target

    def namespace(self) -> Mapping[str, Any]:
        return execute(self.text) if "\n" in self.text else vars(import_module(self.text))

    def entry(self) -> Path:
        return cache_folder("kernels") / f"{fingerprint(f'{self.target}{self.text}')}.o"

    def prefix(self) -> str:
        """Of its exports, for a linker."""
        return f"rulec_{self.entry().stem[:16]}_" if self.target.linked else ""


def fingerprint(text: str) -> str:
    return hashlib.sha256(_toolchain() + text.encode()).hexdigest()


def module_unit(name: str, target: Target | None = None) -> Unit:
    return Unit(name.rpartition(".")[2], name, target or host())


def source_unit(name: str, source: str, target: Target | None = None) -> Unit:
    """Whole-line comments are dropped, so that they never force a compile."""
    return Unit(name, re.sub(r"\n *#.*", "", f"\n{source}"), target or host())


def holds(units: Sequence[Unit]) -> bool:
    """Whether loading these would compile nothing."""
    return all(unit[1:] in _loaded or _read(unit.entry()) for unit in units)


def load_module(name: str, target: Target | None = None) -> Library:
    return load([module_unit(name, target)])[0]


def load_source(name: str, source: str) -> Library:
    return load([source_unit(name, source)])[0]


def load(units: Sequence[Unit], *, in_parallel: bool = False) -> list[Library]:
    """With `in_parallel`, a long compilation is shared with another process."""
    found = {unit: _loaded.get(unit[1:]) for unit in units}
    codes = objects([unit for unit in found if not found[unit]], in_parallel=in_parallel)
    return [_remembered(unit, found[unit] or codes[unit]) for unit in units]


def objects(units: Sequence[Unit], *, in_parallel: bool = False) -> dict[Unit, bytes]:
    found = {unit: code for unit in units if (code := _read(unit.entry()))}
    if missing := [unit for unit in dict.fromkeys(units) if unit not in found]:
        with ExitStack() as stack:
            for announce in on_compile:
                stack.enter_context(announce(missing[0].name))
            if in_parallel and _reading and sum(map(_lines, missing[1:])) > _LINES_WORTH_SHARING:
                # The two meet at the smallest, so neither waits long for the other.
                missing.sort(key=_lines, reverse=True)
                missing = missing[::2] + missing[1::2][::-1]
                stack.enter_context(_helped_with(missing[:0:-1]))
            found |= {unit: _compiled(unit) for unit in missing}
    return found


def _lines(unit: Unit) -> int:
    return unit.text.count("\n") or _LINES_OF_A_MODULE


def _remembered(unit: Unit, code: Library | bytes) -> Library:
    _loaded.pop(unit[1:], None)
    library = _loaded[unit[1:]] = code if isinstance(code, Library) else Library(code)
    for oldest in list(_loaded)[:-_MOST_LOADED]:
        _loaded.pop(oldest, None)
    return library


@contextmanager
def _helped_with(units: list[Unit]) -> Iterator[None]:
    """The helper only fills the cache. Whatever it has not done when it is needed is done here."""
    import pickle
    import subprocess
    import tempfile

    with ExitStack() as stack:
        with suppress(OSError), tempfile.TemporaryFile() as order:
            pickle.dump([tuple(unit) for unit in units], order)
            order.seek(0)
            command, quiet = [sys.executable, "-P", "-m", __name__], subprocess.DEVNULL
            helper = subprocess.Popen(command, stdin=order, stdout=quiet, stderr=quiet)
            stack.callback(helper.wait)
            stack.callback(helper.kill)
        yield


def execute(source: str) -> dict[str, Any]:
    """The namespace of a generated module."""
    namespace: dict[str, Any] = {"__name__": "generated"}
    exec(compile(source, "<generated>", "exec"), namespace)
    return namespace


@contextmanager
def bypassed() -> Iterator[None]:
    """What is not yet loaded in this process is compiled afresh, so that it can be timed."""
    global _reading
    _reading = False
    try:
        yield
    finally:
        _reading = True


@cache
def _toolchain() -> bytes:
    """All besides its own text and its target that decides a module's machine code."""
    package = Path(__file__).parents[2]
    patterns = "backends/numba/*.py", "kir/language.py", "kernels/**/*.py"
    sources = sorted(source for pattern in patterns for source in package.glob(pattern))
    digest = hashlib.sha256(llvmlite.__version__.encode())
    for source in sources:
        digest.update(source.read_bytes())
    return digest.digest()


def _compiled(unit: Unit) -> bytes:
    with _locked(entry := unit.entry()):
        if not (code := _read(entry)):
            with interrupts_deferred():  # half imported, numba could never be imported again
                from rulec.backends.numba.compiler import object_code

            _write(entry, code := object_code(unit.namespace(), unit.target, unit.prefix()))
    return code


def _seal(entry: Path, code: bytes) -> bytes:
    return hashlib.sha256(entry.name.encode() + code).digest()


def _read(entry: Path) -> bytes | None:
    if not _reading:
        return None
    try:
        data = entry.read_bytes()
    except OSError:
        return None
    seal, code = data[:32], data[32:]
    if seal != _seal(entry, code):
        return None
    with suppress(OSError):
        entry.touch()  # the least recently used goes first
    return code


@contextmanager
def _locked(entry: Path) -> Iterator[None]:
    """Saves a second process the work. Writes are atomic, so nothing else rests on it."""
    from filelock import FileLock

    with ExitStack() as stack:
        with suppress(OSError, NotImplementedError):
            entry.parent.mkdir(mode=0o700, parents=True, exist_ok=True)
            # 256 locks serve all entries, so that they do not pile up.
            lock = FileLock(entry.with_name(f"{entry.name[:2]}.lock"), timeout=_LOCK_PATIENCE)
            stack.enter_context(lock)
        yield


def _write(entry: Path, code: bytes) -> None:
    with suppress(OSError, RulecError):
        with replacing(entry) as draft:
            draft.write_bytes(_seal(entry, code) + code)
        entries = [(path.stat(), path) for path in entry.parent.glob("*.o")]
        size = 0
        for status, path in sorted(entries, key=lambda pair: -pair[0].st_mtime):
            size += status.st_size
            if size > SIZE_LIMIT:
                path.unlink()


if __name__ == "__main__":
    import pickle

    for fields in pickle.load(sys.stdin.buffer):
        _compiled(Unit(*fields))
