"""Finding what a class has handed in. Nothing that a student gave is passed over in silence."""

import os
from collections.abc import Collection, Iterator
from pathlib import Path

# Zip programs and file managers leave these behind.
_LITTER = ("__macosx", "thumbs.db", "desktop.ini")


def submissions(argument: str, left_out: Collection[str]) -> Iterator[list[Path]]:
    """For each entry of a folder, its rule files, or the entry itself if it has none.

    `left_out` are files that may lie in the folder and are nobody's work, such as the spec.
    """
    if not os.path.isdir(argument):
        yield [Path(argument)]
        return
    others = set(map(os.path.abspath, left_out))
    for name in sorted(filter(_is_work, os.listdir(argument)), key=str.casefold):
        if os.path.abspath(entry := Path(argument, name)) not in others:
            yield sorted(_rule_files(entry)) or [entry]


def is_rule_file(name: str) -> bool:
    """Notepad adds `.txt` to a name without saying so."""
    return name.lower().removesuffix(".txt").endswith(".rules")


def _is_work(name: str) -> bool:
    return not name.startswith(".") and name.lower() not in _LITTER


def _rule_files(folder: Path) -> Iterator[Path]:
    for parent, folders, names in os.walk(folder):
        folders[:] = filter(_is_work, folders)
        yield from (Path(parent, name) for name in names if _is_work(name) and is_rule_file(name))
