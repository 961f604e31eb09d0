"""Checking a file that is part of a larger program, together with the files that use it."""

import os
from collections.abc import Iterable, Iterator
from contextlib import suppress
from pathlib import Path

from rulec.base.errors import RulecError
from rulec.base.files import read_used
from rulec.front.diagnostics.record import Diagnostic
from rulec.front.pipeline import Analysis, analyse
from rulec.front.syntax import limits, tree
from rulec.front.syntax.loading import Reader


def among_users(
    alone: Analysis, others: Iterable[str | Path] = (), read: Reader = read_used
) -> Analysis:
    """The analysis `alone`, without the diagnostics that the file's users prove wrong.

    They are sought among `others`, beside the file and in the folder above. A file that cannot
    stand alone gets the analysis of a user, with only the diagnostics that lie in the file.
    """
    if not (file := alone.tree):
        return alone
    is_part = any(_lacks_context(found, file) for found in alone.diagnostics)
    kept = [found for found in alone.diagnostics if not found.code.startswith("unused-")]
    if not is_part and kept == alone.diagnostics:
        return alone
    path = os.path.realpath(file.source.path)
    if not (users := list(_users(path, others, read))):
        return alone
    if not is_part:
        return alone._replace(diagnostics=kept)
    whole = max(users, key=lambda user: (user.program is not None, len(_paths(user))))
    inside = [found for found in whole.diagnostics if os.path.realpath(found.file) == path]
    return whole._replace(diagnostics=inside)


def _lacks_context(found: Diagnostic, file: tree.File) -> bool:
    """Whether a file that uses this one might mend the error. It cannot in scenes and tests."""
    if found.code != "unknown-name" or found.file != file.source.path:
        return found.code in ("no-states", "unknown-name")
    left_out = (node.span for node in file.statements if isinstance(node, tree.Scene | tree.Test))
    return not any(span.line <= found.line <= span.end_line for span in left_out)


def _users(path: str, others: Iterable[str | Path], read: Reader) -> Iterator[Analysis]:
    """The files that use `path`, directly or not. Only those that mention it are analysed."""
    texts, wanted = dict(_near(path, others, read)), [path]
    while wanted:
        used = Path(wanted.pop())
        names = [used.name.encode(codec, "replace") for codec in ("utf-8", "utf-16-le")]
        names.append(f"use {used.stem}".encode(errors="replace"))
        for user in [user for user, text in texts.items() if any(name in text for name in names)]:
            analysis = analyse(texts.pop(user), user, read)
            if path in _paths(analysis):
                wanted.append(user)
                yield analysis


def _paths(analysis: Analysis) -> set[str]:
    files = analysis.files.parsed if analysis.files else []
    return {os.path.realpath(file.source.path) for file in files}


def _near(path: str, others: Iterable[str | Path], read: Reader) -> Iterator[tuple[str, bytes]]:
    paths = list(others)
    for folder in Path(path).parents[:2]:
        with suppress(OSError):
            paths += folder.glob("*.rules")
    for other in sorted(set(map(os.path.realpath, paths)) - {path}):
        with suppress(RulecError):
            yield read(path, other, limits.SOURCE_BYTES + 1)
