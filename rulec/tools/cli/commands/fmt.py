"""`rulec fmt`: lay out rule files in the house style."""

import os
import re
import sys
from collections.abc import Iterator
from pathlib import Path

import click
import webencodings

from rulec.base.errors import RulecError, printable
from rulec.base.files import replacing
from rulec.tools.cli.messages import wants_colour

_DIFF_COLOURS = {"+": "green", "-": "red", "@": "cyan"}


@click.command("fmt")
@click.argument("paths", nargs=-1, type=click.Path(readable=False))
@click.option("--check", is_flag=True, help="Write nothing; fail if a file would change.")
@click.option("--diff", is_flag=True, help="As --check, and print the changes as a patch.")
def command(paths: tuple[str, ...], check: bool, diff: bool) -> None:
    """Format rule files in place.

    PATHS are files, or folders to search for .rules files; the default is the current folder.
    A file that does not parse is reported and left as it is.
    """
    from rulec.front.diagnostics.report import counted
    from rulec.front.diagnostics.text import RulesError
    from rulec.front.pipeline import format_source
    from rulec.front.syntax.source import saved_like
    from rulec.tools.cli.rule_files import expand, read

    files = expand(paths, bundled=False)
    dry = check or diff
    changed = failed = 0
    for path in files:
        try:
            data = read(path)
            text = format_source(data, str(path))
            encoding = webencodings.decode(data, "utf-8")[1].name
            old = data.decode(encoding)  # with its byte-order mark, if it has one
            new = saved_like(old, text)
            if new == old:
                continue
            if not dry:
                _write(path, new.encode(encoding))
        except RulecError as error:
            failed += 1
            gap = "\n" if isinstance(error, RulesError) else ""
            click.echo(error.render(wants_colour(sys.stderr)) + gap, err=True)
            continue
        changed += 1
        if diff:
            _print_patch(path, old, new)
        else:
            click.echo(f"{'would format' if dry else 'formatted'} {_name(path)}")
    outcomes = {
        "would be formatted" if dry else "formatted": changed,
        "already formatted": len(files) - changed - failed,
        "could not be formatted": failed,
    }
    told = (f"{counted(number, 'file')} {what}" for what, number in outcomes.items() if number)
    click.echo(", ".join(told), err=True)
    if failed or (dry and changed):
        raise click.exceptions.Exit(1)


def _write(path: Path, data: bytes) -> None:
    from rulec.front.syntax.limits import source_bytes

    if not path.is_file():
        raise RulecError(f"{path}: only a regular file can be formatted in place; try --diff")
    # Replacing a file needs only the folder's permission, so the file's own is asked here.
    if not os.access(path, os.W_OK):
        raise RulecError(f"{path}: left as it is: the file is read-only")
    if len(data) > (limit := source_bytes(data)):
        raise RulecError(
            f"{path}: left as it is: formatted, it would pass the limit of {limit >> 20} MiB"
        )
    with replacing(path) as draft:
        draft.write_bytes(data)


def _name(path: Path) -> str:
    return printable(str(path)).replace("\n", "\\n")


def _print_patch(path: Path, old: str, new: str) -> None:
    """In a pipe the patch is exact, for `patch` to apply. On a terminal it is made printable."""
    if not sys.stdout.isatty():
        click.echo("".join(_patch(path, old, new)).encode(), nl=False)
        return
    for line in _patch(path, old, new):
        shown = printable(line.expandtabs(4).removesuffix("\n").removesuffix("\r"))
        click.secho(shown, fg=_DIFF_COLOURS.get(line[0]), color=wants_colour(sys.stdout))


def _patch(path: Path, old: str, new: str) -> Iterator[str]:
    from difflib import unified_diff

    before, after = (re.findall(r"[^\n]*\n|[^\n]+", text) for text in (old, new))
    # A tab ends a name that has spaces in it.
    name = _name(path) + "\t" * (" " in str(path))
    for line in unified_diff(before, after, name, name):
        if line.endswith("\n"):
            yield line
        else:
            yield from (line + "\n", "\\ No newline at end of file\n")
