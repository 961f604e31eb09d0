"""Finding rulec's own files and its cache, and writing users' files without ever damaging one."""

import os
import stat
import time
from collections.abc import Iterable, Iterator
from contextlib import ExitStack, contextmanager, suppress
from functools import cache
from itertools import islice
from pathlib import Path

from rulec.base.errors import RulecError, unknown

_DRAFT = ".rulec-"  # and twelve hexadecimal digits
_DRAFT_DAYS = 7


def bundled(folder: str) -> Path:
    """Find a folder such as `rulesets`: inside the package in a wheel, beside it in a checkout."""
    package = Path(__file__).parent.parent
    return package / folder if (package / folder).is_dir() else package.parent / folder


def bundled_rulesets() -> dict[str, Path]:
    return {path.stem: path for path in sorted(bundled("rulesets").glob("*.rules"))}


def cache_folder(name: str) -> Path:
    """One of the folders of rulec's cache. It may not exist, and may not be writable."""
    if chosen := os.environ.get("RULEC_CACHE_DIR"):
        return Path(chosen, name)
    from platformdirs import user_cache_path

    return user_cache_path("rulec") / name


def locate(name: str | os.PathLike[str]) -> Path:
    """The file `name`, or else the bundled ruleset that `life` or `life.rules` stands for."""
    path = Path(name)
    if os.path.exists(path) and not path.is_dir():
        return path
    rulesets = bundled_rulesets()
    stem = os.fspath(name).removesuffix(".rules")
    if stem in rulesets:
        return rulesets[stem]
    if os.path.isdir(path):
        raise RulecError(f"{path}: this is a folder, not a file")
    raise RulecError(f"{path}: no such file{_likely_file(path, rulesets)}")


def _likely_file(path: Path, rulesets: Iterable[str]) -> str:
    from difflib import get_close_matches

    beside: dict[str, Path] = {}
    with suppress(OSError, ValueError):
        for other in islice(path.parent.iterdir(), 10_000):
            if other.suffix in (".rules", path.suffix) and other.is_file():
                beside[other.stem.lower()] = other
    if close := get_close_matches(path.stem.lower(), beside, n=1, cutoff=0.75):
        return f"; did you mean `{beside[close[0]]}`?"
    close = get_close_matches(str(path).removesuffix(".rules"), rulesets, n=1)
    return f"; did you mean the bundled ruleset `{close[0]}`?" if close else ""


def _folder_of(path: str) -> Path:
    """Rules that come through a pipe are in no folder, and count as being in the current one."""
    piped = path.startswith(("/dev/stdin", "/dev/fd/", "/proc/self/fd/"))
    return Path() if piped else Path(path).parent


def bundled_libraries() -> dict[str, Path]:
    return {path.stem: path for path in sorted(bundled("libraries").glob("*.rules"))}


def read_used(user: str, name: str, most: int) -> tuple[str, bytes]:
    """Read up to `most` bytes of what the file `user` names in a `use`, and give its path too."""
    if name.endswith(".rules"):
        path = _folder_of(user) / name
    else:
        libraries = bundled_libraries()
        if name not in libraries:
            if os.path.isfile(_folder_of(user) / f"{name}.rules"):
                cause = f"no bundled library is named `{name}`"
                raise RulecError(
                    f'{cause}; for the file beside this one, write `use "{name}.rules"`'
                )
            raise unknown("bundled library", name, libraries)
        path = libraries[name]
    if not os.path.exists(path):
        raise RulecError(f"there is no file `{path}`{_likely_file(path, ())}")
    if not os.path.isfile(path):  # a pipe or a device might never answer
        raise RulecError(f"`{path}` is not a regular file")
    real = Path(os.path.realpath(path))
    if not path.is_absolute() and real.is_relative_to(Path.cwd()):
        real = real.relative_to(Path.cwd())
    try:
        with open(path, "rb") as file:
            return str(real), file.read(most)
    except OSError as error:
        raise RulecError(
            f"cannot read `{path}`: {(error.strerror or str(error)).lower()}"
        ) from error


def check_writable(name: str, inputs: Iterable[object]) -> None:
    """Refuse an output that cannot be written or would replace an input, before any long work."""
    read = {os.path.realpath(each) for each in inputs if isinstance(each, str | os.PathLike)}
    if not name:
        raise RulecError("the name of a file to write is empty")
    target = os.path.realpath(name)
    folder = os.path.dirname(target)
    if os.path.isdir(target) or name.endswith(os.sep):
        cause = "it is a folder"
    elif name.endswith(".rules") or (target in read and os.path.isfile(target)):
        cause = "that would put results in place of rules or a pattern"
    elif os.path.exists(name) and not os.path.isfile(name):
        return  # a device or a pipe
    elif not os.path.isdir(folder):
        cause = "there is no such folder"
    elif not os.access(folder, os.W_OK):
        cause = "Permission denied"
    else:
        return
    raise RulecError(f"cannot write {name}: {cause}")


@contextmanager
def replacing(path: str | os.PathLike[str]) -> Iterator[Path]:
    """A temporary path to write to, which takes the place of `path` if the block succeeds.

    A device or a pipe cannot be replaced, and is written directly.
    """
    try:
        if os.path.exists(path) and not os.path.isfile(path):
            yield Path(path)
            return
        target = Path(os.path.realpath(path))
        _prune_drafts(target.parent)
        with _draft(target) as draft:
            yield draft
            with suppress(FileNotFoundError):
                draft.chmod(stat.S_IMODE(target.stat().st_mode))
    except BrokenPipeError:
        raise
    except OSError as error:
        raise RulecError(f"cannot write {os.fspath(path)}: {error.strerror or error}") from error


@contextmanager
def _draft(target: Path) -> Iterator[Path]:
    """A temporary file. On Linux it has no name until it is whole, so a kill leaves nothing."""
    hidden = target.with_name(_DRAFT + os.urandom(6).hex())
    with ExitStack() as stack:
        stack.callback(_remove, hidden)
        if nameless := _nameless_file(target.parent, stack):
            yield nameless
            # Python follows the link in /proc only if it is given some descriptor.
            os.link(nameless, hidden, src_dir_fd=int(nameless.name))
        else:
            hidden.touch(exist_ok=False)
            yield hidden
        os.replace(hidden, target)


def _nameless_file(folder: Path, stack: ExitStack) -> Path | None:
    """A path that other processes, such as ffmpeg, can open too. Only Linux has such files."""
    with suppress(AttributeError, OSError):
        descriptor = os.open(folder, os.O_TMPFILE | os.O_RDWR, 0o666)
        stack.callback(os.close, descriptor)
        return Path("/proc/self/fd").resolve(strict=True) / str(descriptor)
    return None


@cache  # once for each folder, however many files are written to it
def _prune_drafts(folder: Path) -> None:
    prune(folder, _DRAFT + "[0-9a-f]" * 12 + "*", _DRAFT_DAYS)


def prune(folder: Path, pattern: str, days: int) -> None:
    """Delete the matching files that have not been written for so many days. Errors are ignored."""
    oldest = time.time() - days * 24 * 3600
    with suppress(OSError):
        for path in folder.glob(pattern):
            with suppress(OSError):
                if path.lstat().st_mtime < oldest:
                    path.unlink()


def _remove(path: Path) -> None:
    with suppress(OSError):
        path.unlink()
