"""What commands say on stderr, and whether what they print is coloured."""

from __future__ import annotations

import os
import sys
from collections.abc import Iterable, Sequence
from typing import TYPE_CHECKING, TextIO

import click

from rulec.base.errors import printable

if TYPE_CHECKING:
    from rulec.front.diagnostics.record import Diagnostic


def wants_colour(stream: TextIO) -> bool:
    return stream.isatty() and not os.environ.get("NO_COLOR") and os.environ.get("TERM") != "dumb"


def say(message: str) -> None:
    click.echo(printable(message), err=True)


def say_file_warnings(messages: Iterable[str]) -> None:
    for message in messages:
        say(f"warning: {message}")


def say_warnings(warnings: Sequence[Diagnostic]) -> None:
    if warnings:
        from rulec.front.diagnostics.text import render

        click.echo(render(warnings, wants_colour(sys.stderr)), err=True)
