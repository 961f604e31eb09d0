"""The files that a build copies from its host, and those that it may replace."""

import posixpath
import re
from collections.abc import Sequence
from importlib.resources import files
from pathlib import Path

from rulec.base.errors import RulecError

_MARK = b"built by rulec"  # in the first line of the header and of the types
_IMPORT = re.compile(r'^import \{[^}]*\} from "([\w./]+)";\n', re.MULTILINE)
_EXPORT = re.compile(r"^export ", re.MULTILINE)


def scripts(path: str, seen: set[str]) -> list[str]:
    """A module of `rulec/tools`, after those that it imports and that have not been `seen`.

    They are to share one scope, so their names must differ.
    """
    if path in seen:
        return []
    seen.add(path)
    text = files("rulec.tools").joinpath(path).read_text("utf-8")
    others = (posixpath.normpath(f"{path}/../{each}") for each in _IMPORT.findall(text))
    imported = [script for other in others for script in scripts(other, seen)]
    return [*imported, _EXPORT.sub("", _IMPORT.sub("", text))]


def host_file(name: str) -> str:
    return (files("rulec.tools.building") / "host" / name).read_text("utf-8")


def require_replaceable(*paths: Path, marks: Sequence[bytes] = ()) -> None:
    """The user did not name these outputs, and may have written files of those names.

    An earlier build's text says so in its first line. Its binary file holds all of the `marks`.
    """
    for path in filter(Path.is_file, paths):
        with path.open("rb") as file:
            start = file.read(1 << 16) if marks else file.readline(100)
            if not all(mark in start for mark in marks or [_MARK]):
                cause = "it is there already, and rulec did not write it"
                raise RulecError(f"cannot write {path}: {cause}; move it, or choose another -o")
