"""`rulec new`."""

import os
import shlex
from pathlib import Path

import click

from rulec.base.errors import RulecError, printable

_STARTER = Path(__file__).with_name("starter.rules")


@click.command("new")
@click.argument("name")
def command(name: str) -> None:
    """Write NAME.rules, a small working file with a test.

    Nothing is ever overwritten.
    """
    path = name if name.lower().endswith(".rules") else f"{name}.rules"
    if os.path.basename(path).lower() in (".rules", "..rules", "...rules"):
        raise click.UsageError("NAME must end in the name of a file, as in `rulec new dunes`")
    _create(path)
    quoted = printable(shlex.quote(os.path.join(".", path) if path[0] == "-" else path))
    click.echo(f"wrote {printable(path)}; next, try")
    click.echo(f"  rulec run {quoted} --forever\n  rulec test {quoted}")


def _create(path: str) -> None:
    created = False
    try:
        with open(path, "x", encoding="utf-8", newline="\n") as file:
            created = True
            file.write(_STARTER.read_text("utf-8"))
    except FileExistsError:
        raise RulecError(f"{path} already exists, and is left as it is") from None
    except OSError as error:
        if created:
            os.unlink(path)
        raise RulecError(f"cannot write {path}: {error.strerror or error}") from error
