"""`rulec view`, which is also installed as `sdl`."""

import os
import sys
from functools import partial

import click

from rulec.tools.cli import values


@click.command(
    "view",
    short_help="Play a frame stream in a window (also called sdl).",
    context_settings={"help_option_names": ["-h", "--help"]},
)
@click.option(
    "-f",
    "delay",
    type=values.whole_number(0, 2**31),
    default=50,
    metavar="DELAY",
    help="Milliseconds between frames.  [default: 50]",
)
@click.option(
    "-w",
    "width",
    type=values.whole_number(1, 16384),
    default=640,
    metavar="WIDTH",
    help="Width of the window, in pixels.  [default: 640]",
)
@click.option("-m", "at_end", is_flag=True, help="Keyboard control once the run ends.")
@click.option("-M", "always", is_flag=True, help="Keyboard control from the start.")
def command(delay: int, width: int, at_end: bool, always: bool) -> None:
    """Play the frame stream on standard input, as in `rulec run life -m 30 | sdl`.

    Keys: Right, l or n for the next frame; Left, h or p for the previous; q or Esc to quit.
    """
    if sys.stdin.isatty():
        raise click.UsageError("pipe a frame stream in, as in: rulec run life -m 30 | sdl")

    from rulec.formats.stream import read_frames
    from rulec.tools.window.stream_window import Control, play

    # Unbuffered: a thread that waits inside sys.stdin would stop Python from exiting.
    chunks = iter(partial(os.read, sys.stdin.fileno(), 1 << 18), b"")
    control: Control = "always" if always else "at end" if at_end else "never"
    if not play(read_frames(chunks, "<stdin>"), delay / 1000, width, control):
        click.echo("the stream has no frames", err=True)
