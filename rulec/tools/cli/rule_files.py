"""Finding and reading the rule files that a command is given, and writing converted ones."""

import os
from collections.abc import Iterable, Iterator, Sequence
from contextlib import suppress
from pathlib import Path

import click

from rulec.base.errors import RulecError, printable
from rulec.base.files import bundled_rulesets, locate, replacing
from rulec.base.suffixes import misnaming
from rulec.front.syntax.limits import IMPORTED_BYTES
from rulec.tools.cli.messages import say

_SKIPPED_FOLDERS = ("node_modules", "site-packages", "__pycache__")


def expand(arguments: Iterable[str], *, bundled: bool = True) -> list[Path]:
    """Each file, and the `.rules` files under each folder, once. No arguments means `.`.

    With `bundled`, a name such as `life` stands for that ruleset where no such file exists.
    A file that is absent stays in the list, so that `read` can say so and the rest still run.
    """
    found: dict[str, Path] = {}
    for argument in list(arguments) or ["."]:
        paths = list(_under(argument)) if os.path.isdir(argument) else [Path(argument)]
        if bundled and not os.path.lexists(argument):
            with suppress(RulecError):
                paths = [locate(argument)]
            note_namesake(argument)
        if not paths:
            raise RulecError(f"{argument}: there is no .rules file in this folder")
        for path in paths:
            found.setdefault(os.path.realpath(path), path)
    return list(found.values())


def is_mere_part(path: Path, files: Sequence[Path]) -> bool:
    """Whether the file cannot stand alone, and is sound as part of another."""
    from rulec.front.parts import among_users
    from rulec.front.pipeline import analyse

    found = among_users(analyse(read(path), str(path)), files).diagnostics
    return not any(each.severity == "error" for each in found)


def note_namesake(name: str) -> None:
    """Say that `sand` is the bundled ruleset, if there is a `sand.rules` that may be meant."""
    own = f"{name}.rules"
    if os.path.isfile(own) and not os.path.isfile(name):
        shipped = bundled_rulesets().get(name)
        if shipped and not shipped.samefile(own):
            say(f"note: `{name}` is the bundled ruleset; for the file here, write {own}")


def read(path: Path) -> bytes:
    """The file's bytes. An oversized file is cut off just past the compiler's limit."""
    try:
        with open(path, "rb") as file:
            return file.read(IMPORTED_BYTES + 1)
    except FileNotFoundError:
        locate(path)  # which suggests a file or a bundled ruleset with a similar name
        raise RulecError(f"{path}: no such file") from None
    except OSError as error:
        raise RulecError(f"{path}: {(error.strerror or str(error)).lower()}") from error


def write_text(
    text: str, output: Path | None, source: str | Path, content: str, suffix: str
) -> None:
    """Write to `output` or to stdout. `content` says what the text is, and `suffix` suits it."""
    if output is None or str(output) == "-":
        click.echo(text.encode(), nl=False)
    elif os.path.isfile(output) and os.path.isfile(source) and output.samefile(source):
        raise click.UsageError(f"-o would write over {printable(str(source))}; choose another name")
    else:
        if warning := misnaming(output, content, suffix):
            say(warning)
        with replacing(output) as draft:
            draft.write_bytes(text.encode())


def _under(folder: str) -> Iterator[Path]:
    """Hidden files and folders are left out, and so are pipes and devices."""

    def refuse(error: OSError) -> None:
        raise RulecError(f"{error.filename}: {(error.strerror or str(error)).lower()}")

    for parent, folders, names in os.walk(folder, onerror=refuse):
        folders[:] = sorted(f for f in folders if f[0] != "." and f not in _SKIPPED_FOLDERS)
        for name in sorted(names):
            path = Path(parent, name)
            wanted = name.lower().endswith(".rules") and name[0] != "."
            if wanted and (os.path.isfile(path) or not os.path.exists(path)):
                yield path
