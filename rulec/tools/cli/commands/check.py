"""`rulec check`: find the mistakes in rule files, without running them."""

from __future__ import annotations

import os
import sys
from pathlib import Path
from typing import TYPE_CHECKING

import click

from rulec.base.errors import RulecError
from rulec.tools.cli.messages import wants_colour

if TYPE_CHECKING:
    from rulec.front.diagnostics.record import Diagnostic


@click.command("check")
@click.argument("paths", nargs=-1, metavar="[FILE|FOLDER]...")
@click.option("--strict", is_flag=True, help="Fail on warnings too.")
@click.option(
    "--format",
    "form",
    type=click.Choice(["text", "json", "github", "sarif"]),
    default="text",
    show_default=True,
    help="For people, for scripts, as GitHub annotations, or as SARIF 2.1.0.",
)
@click.pass_context
def command(context: click.Context, paths: tuple[str, ...], strict: bool, form: str) -> None:
    """Find the mistakes in rule files, without running them.

    A folder stands for every .rules file under it, and the default is the current folder.
    The exit code is 1 if there is an error, or with --strict a warning.
    """
    from rulec.front.diagnostics.text import render
    from rulec.tools.cli.rule_files import expand

    colour = wants_colour(sys.stdout)
    files = expand(paths)
    everything: list[Diagnostic] = []
    told = set()  # so that a mistake in a used file counts once, however many files use it
    for path in files:
        diagnostics = [found for found in _check(path, files) if _identity(found) not in told]
        told |= set(map(_identity, diagnostics))
        everything += diagnostics
        if form == "text" and diagnostics:
            print(render(diagnostics, colour), end="\n\n")
    errors = sum(found.severity == "error" for found in everything)
    if form == "text":
        print(_summary(len(files), errors, len(everything) - errors))
    else:
        from rulec.front.diagnostics.machine import as_github, as_json, as_sarif

        print({"json": as_json, "github": as_github, "sarif": as_sarif}[form](everything), end="")
    context.exit(1 if errors or (strict and everything) else 0)


def _identity(found: Diagnostic) -> tuple[str, int, int, str]:
    return os.path.realpath(found.file), found.line, found.column, found.message


def _check(path: Path, files: list[Path]) -> list[Diagnostic]:
    from rulec.base.span import Source
    from rulec.front.diagnostics.report import Report
    from rulec.front.parts import among_users
    from rulec.front.pipeline import analyse
    from rulec.tools.cli.rule_files import read

    try:
        return among_users(analyse(read(path), str(path)), files).diagnostics
    except RulecError as error:
        report, start = Report(), Source(str(path)).start
        report.error("unreadable-file", start, str(error).removeprefix(f"{path}: "))
        return report.diagnostics


def _summary(files: int, errors: int, warnings: int) -> str:
    from rulec.front.diagnostics.report import counted

    found = [counted(n, noun) for n, noun in ((errors, "error"), (warnings, "warning")) if n]
    return f"checked {counted(files, 'file')}: {' and '.join(found) or 'no problems'}"
