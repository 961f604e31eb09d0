"""`rulec list`."""

import sys

import click

from rulec.base.files import bundled, bundled_rulesets


@click.command("list")
def command() -> None:
    """List the bundled rulesets.

    Every command takes one of these names in place of a file, as in `rulec run sand`.
    """
    rulesets = bundled_rulesets()
    width = max(map(len, rulesets), default=0)
    for name, path in rulesets.items():
        opening = path.read_text(encoding="utf-8").partition("\n")[0]
        summary = opening.removeprefix("//").strip() if opening.startswith("//") else ""
        click.echo(f"{name:{width}}  {summary}".rstrip())
    if sys.stdout.isatty():
        click.echo(f"\nTheir files, to read and copy, are in {bundled('rulesets')}")
