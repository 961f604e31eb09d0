"""The flags that every command which starts a world shares.

@click.command()
@world_options(without=["memory"])
def command(own_flag: int, **flags: Any) -> None:
    launch = launch_from(**flags)
    simulation = launch.simulation()
"""

from __future__ import annotations

import os
from collections.abc import Callable, Collection, Mapping, Sequence
from typing import TYPE_CHECKING, Any, TypeVar

import click

from rulec.tools.cli import values
from rulec.tools.cli.messages import say_file_warnings, say_warnings

if TYPE_CHECKING:
    from rulec.api.launch import Launch
    from rulec.front.diagnostics.record import Diagnostic

Command = TypeVar("Command", bound=Callable[..., Any])
_Record = TypeVar("_Record")

# Spelt out here, because the modules that define them are slow to import.
ENGINES = ("auto", "reference", "bytes", "bits", "hashlife")
POLICIES = ("overwrite", "exclusive", "flow", "maxflow")

_FLAGS: dict[str, Callable[[Any], Any]] = {
    "file": click.argument("file"),
    "seed": click.option(
        "-s", "--seed", type=values.SEED, help="Seed of every random draw.  [default: a new one]"
    ),
    "size": click.option(
        "--size",
        type=values.SIZE,
        metavar="WxH",
        help="Size of the world, or of the window on the infinite plane.",
    ),
    "edges": click.option(
        "--edges",
        metavar="EDGES",
        help="wrap, wall, 'wall STATE', extend, a pair such as 'wrap, wall', or infinite.",
    ),
    "conflicts": click.option(
        "--conflicts", type=click.Choice(POLICIES), help="How rival moves are settled."
    ),
    "defines": click.option(
        "-D", "defines", type=values.DEFINE, multiple=True, help="Give a param another value."
    ),
    "init": click.option(
        "--init", metavar="SCENE|FILE", help="Start from this scene, pattern, map or saved world."
    ),
    "fields": click.option(
        "--field",
        "fields",
        type=values.FIELD,
        multiple=True,
        help="Load a field or a layer from a .npy file, a grey PNG, a GeoTIFF or an .asc grid.",
    ),
    "codes": click.option(
        "--codes",
        metavar="TABLE",
        help="The states of the --init map's codes: a CSV file, or 11=water,41..43=forest.",
    ),
    "nodata": click.option(
        "--nodata",
        type=values.NODATA,
        multiple=True,
        help="The value of a --field where its map has no data.",
    ),
    "rule_dirs": click.option(
        "--rule-dir",
        "rule_dirs",
        metavar="DIR",
        multiple=True,
        help="Also look here for the rule that a pattern names.",
    ),
    "engine": click.option(
        "--engine",
        type=click.Choice(ENGINES),
        default="auto",
        help="All give the same frames; auto, the default, picks the fastest.",
    ),
    "threads": click.option(
        "--threads",
        type=values.whole_number(1, 256),
        help="Use at most this many threads.  [default: every core]",
    ),
    "memory": click.option(
        "--memory", type=values.BYTES, help="Cap on HashLife's node table, such as 500M or 4G."
    ),
}

show_option = click.option("--show", metavar="NAME", help="Draw this field or layer as a heat map.")
origin_option = click.option(
    "--origin", type=values.POINT, help="The top-left cell to show on the plane."
)
follow_option = click.option(
    "--follow", is_flag=True, help="Move the view with the pattern on the plane."
)


def world_options(without: Collection[str] = ()) -> Callable[[Command], Command]:
    """Adds FILE and the shared flags, except those named."""

    def decorate(command: Command) -> Command:
        for name in reversed(_FLAGS):
            command = command if name in without else _FLAGS[name](command)
        return command

    return decorate


def files_read(flags: Mapping[str, Any]) -> list[str]:
    """The names among the shared flags that may be those of files."""
    named = filter(None, (flags["file"], flags["init"], flags["codes"]))
    return [*named, *(path for _, path in flags["fields"])]


def launch_from(file: str, fields: Sequence[tuple[str, str]] = (), **flags: Any) -> Launch:
    """Read and check what the shared flags name. Warnings go to stderr."""
    from rulec.api.launch import Launch
    from rulec.formats.fields import read_fields
    from rulec.front.pipeline import run_warnings
    from rulec.tools.cli.rule_files import note_namesake

    note_namesake(file)
    # A shell leaves a `~` after `=` alone.
    paths = {name: os.path.expanduser(path) for name, path in fields}
    flags["fields"] = read_fields(paths, dict(flags.pop("nodata", ())))
    flags["defines"] = dict(flags.get("defines", ()))
    launch = Launch.open(file, **flags)
    say_file_warnings(launch.pattern_warnings)
    say_warnings([*run_warnings(launch.program), *launch.warnings])
    return launch


def say_lints(launch: Launch, more: Sequence[Diagnostic] = ()) -> None:
    """Before a long run, say `more`, and each warning of `check` that has not been said yet."""
    from rulec.front.pipeline import analyse, run_warnings

    found = (
        analyse(launch.source, launch.path, launch.used).diagnostics if launch.rules_file else []
    )
    said = {each.identity for each in (*run_warnings(launch.program), *more)}
    say_warnings([*more, *(d for d in found if d.severity == "warning" and d.identity not in said)])


def check_view(launch: Launch, origin: tuple[int, int] | None, follow: bool) -> None:
    if (origin or follow) and not launch.program.edges.infinite:
        flag = "--follow" if follow else "--origin"
        raise click.UsageError(f"{flag} moves the view on the infinite plane; add --edges infinite")


def taken(record: type[_Record], flags: dict[str, Any]) -> _Record:
    """Make a dataclass of the flags that are named like its fields, and remove those flags."""
    return record(*map(flags.pop, record.__annotations__))
