"""`rulec play`."""

from dataclasses import replace
from typing import Any

import click

from rulec.base.errors import RulecError
from rulec.tools.cli import values
from rulec.tools.cli.messages import say
from rulec.tools.cli.options import (
    check_view,
    follow_option,
    launch_from,
    origin_option,
    show_option,
    taken,
    world_options,
)


@click.command("play", short_help="Paint in a running world, and edit its rules as it runs.")
@click.option(
    "--fps",
    type=values.RATE,
    help="Steps a second, to begin with.  [default: 60 if particles move, otherwise 30]",
)
@click.option(
    "--every",
    type=values.whole_number(1, 2**512),
    default=1,
    metavar="K",
    help="Generations in a step.  [default: 1]",
)
@click.option(
    "--from", "first", type=values.whole_number(0), metavar="G", help="Hurry to this generation."
)
@click.option(
    "--scale",
    type=values.whole_number(1, 64),
    help="Pixels a cell, to begin with.  [default: what fits the window]",
)
@show_option
@origin_option
@follow_option
@world_options()
def command(**flags: Any) -> None:
    """Play with FILE in a window: a .rules file, a bundled ruleset, or a pattern.

    Each time you save the file, its new rules take over the running world. Press ? for the keys.

    \b
    Examples:
      rulec play alchemy
      rulec play sand.rules --size 320x200
      rulec play gun.rle
    """
    from rulec.tools.window.screen.window import Options, Window

    options, launch = taken(Options, flags), launch_from(**flags)
    check_view(launch, options.origin, options.follow)
    if options.show is not None:
        from rulec.formats.fields import quantity_named

        options = replace(options, show=quantity_named(options.show, launch.program).name)
    window = Window(launch, options)
    try:
        with window:
            window.run()
    finally:
        for path in window.runner.written:
            say(f"saved {path}")
    if window.runner.failure:
        raise window.runner.failure
    # A recording is finished as the window closes, too late to show that it failed.
    errors = [text for tone, text in window.runner.messages if tone == "error"]
    if errors:
        raise RulecError(errors[-1])
