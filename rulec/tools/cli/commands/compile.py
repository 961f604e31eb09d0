"""`rulec compile`: show the code that a rule file becomes."""

from typing import Any

import click

from rulec.tools.cli.options import launch_from, world_options


@click.command("compile")
@world_options(without=["seed", "init", "fields", "codes", "nodata", "engine", "threads", "memory"])
@click.option(
    "--engine",
    type=click.Choice(["auto", "bytes", "bits"]),
    default="auto",
    help="Whose code to show.  [default: the one that `run` would pick]",
)
def command(engine: str, **flags: Any) -> None:
    """Print the numba source generated for FILE."""
    from rulec.engines.choice import make_plan

    plan, _ = make_plan(engine, launch_from(**flags).program)
    click.echo(plan.source, nl=False)
