"""`rulec run`: its flags, and the checks on them that need no file."""

import os
import sys
from pathlib import Path
from typing import Any

import click

from rulec.base.errors import printable
from rulec.base.suffixes import misnaming
from rulec.tools.cli import options, values
from rulec.tools.cli.messages import say, wants_colour
from rulec.tools.cli.options import (
    files_read,
    follow_option,
    launch_from,
    origin_option,
    show_option,
    world_options,
)

_PICTURES = (".gif", ".png", ".webp", ".mp4")
_OTHER_PICTURES = (".jpg", ".jpeg", ".bmp", ".svg", ".apng", ".tiff", ".webm", ".mov", ".avi")
_WORLDS = (".npz", ".rle", ".mc", ".cells", ".npy", ".tif", ".tiff")
_CONTENTS = {"stream": "the frame stream", "term": "terminal codes", "text": "text", "csv": "CSV"}
_POWER = ", such as 100 or 2^40"
_FRAMES, _TIMELINE = 10, 200


@click.command("run", short_help="Run a world: frames, counts, pictures or video.")
@click.option(
    "-m",
    "frames",
    type=values.whole_number(0),
    help=f"The number of frames.  [default: {_FRAMES}; for a plot or --spacetime, {_TIMELINE}]",
)
@click.option("--forever", is_flag=True, help="Run until Ctrl-C, or until the pipe closes.")
@click.option(
    "--every",
    type=values.whole_number(1, example=_POWER),
    default=1,
    metavar="K",
    help="Generations between frames, such as 10 or 2^40.  [default: 1]",
)
@click.option(
    "--from",
    "first",
    type=values.whole_number(0, example=_POWER),
    metavar="G",
    help="The first frame's generation; 0 shows the start.  [default: K after the start]",
)
@click.option(
    "--format",
    "form",
    type=click.Choice(["stream", "term", "text", "csv", "none"]),
    help="[default: term on a terminal, otherwise stream]",
)
@click.option(
    "-o",
    "output",
    metavar="FILE",
    help="Write here. A name in .gif, .png, .webp, .mp4 or .csv sets the format.",
)
@click.option(
    "--plot",
    metavar="FILE",
    help="Draw the measures, or else the counts, against time, as .png, .svg or .pdf.",
)
@click.option(
    "--spacetime",
    is_flag=True,
    help="Stack the generations of a world that is one cell high, in the .png that -o names.",
)
@click.option(
    "--save", metavar="FILE", help="Save the last world as .npz, .rle, .mc, .cells, .npy or .tif."
)
@click.option(
    "--fps",
    type=values.RATE,
    default=20.0,
    help="Frames a second, on a terminal and in animations.  [default: 20]",
)
@click.option(
    "--scale",
    type=values.whole_number(1, 65535),
    help="Pixels a cell in pictures.  [default: what fits 640 pixels]",
)
@show_option
@origin_option
@follow_option
@world_options()
@click.option(
    "-v",
    "--verbose",
    is_flag=True,
    help="Say which engine runs and why, and how often each quantity is held at its bounds.",
)
def command(forever: bool, **flags: Any) -> None:
    """Run FILE: a .rules file, a bundled ruleset, or a pattern such as gun.rle.

    \b
    Examples:
      rulec run life -m 300
      rulec run life --forever | sdl
      rulec run sand -m 200 -o sand.gif
      rulec run epidemic -m 300 --plot sir.png
      rulec run gun.rle --from 2^40 -m 1 --format csv
    """
    from rulec.tools.cli.run_loop import RunOptions, run

    plan = options.taken(RunOptions, flags)
    if forever and plan.frames is not None:
        raise click.UsageError("give -m or --forever, not both")
    if plan.plot is not None and plan.output is None and plan.form is None:
        plan.form = "none"
    if plan.frames is None and not forever:
        plan.frames = _TIMELINE if plan.spacetime or plan.plot else _FRAMES
    plan.output = None if plan.output == "-" else plan.output
    _check_names(plan.output, plan.save, files_read(flags))
    if plan.plot is not None:
        _check_plot(plan.plot, plan.frames, (plan.output, plan.save), files_read(flags))
    if plan.spacetime:
        if forever or Path(plan.output or "").suffix.lower() != ".png":
            fix = "leave --forever out" if forever else "give -o NAME.png"
            raise click.UsageError(f"--spacetime draws one picture of -m rows; {fix}")
        plan.first = plan.first or 0
    plan.form = _format(plan.form, plan.output)
    if plan.form == "picture" and plan.frames == 0:
        raise click.UsageError("a picture needs a frame; for the start, give --from 0 -m 1")
    if plan.form != "picture" and plan.scale is not None:
        raise click.UsageError("--scale is for pictures, as in -o out.png")
    if plan.show is not None and plan.form in ("text", "csv", "none"):
        raise click.UsageError(f"--show draws colours, and the format `{plan.form}` has none")
    launch, output, form = launch_from(**flags), plan.output, plan.form
    if output and form != "picture" and (warning := misnaming(output, _CONTENTS[form], f".{form}")):
        say(f"{warning}; for a picture, use {', '.join(_PICTURES)}")
    if plan.plot:
        options.say_lints(launch)
    run(launch, plan)


def _format(form: str | None, output: str | None) -> str:
    suffix = Path(output or "").suffix.lower()
    if suffix in _PICTURES:
        if form:
            raise click.UsageError(f"-o writes a {suffix} picture here, so leave --format out")
        return "picture"
    if form == "none" and output:
        raise click.UsageError("--format none writes nothing, so leave -o out")
    if form:
        return form
    if suffix in _OTHER_PICTURES:
        raise click.UsageError(f"-o cannot write {suffix}; it writes {', '.join(_PICTURES)}")
    if suffix in _WORLDS:
        raise click.UsageError(f"-o writes frames; to write a {suffix} file, use --save")
    if output or not sys.stdout.isatty():
        return "csv" if suffix == ".csv" else "stream"
    return "term" if wants_colour(sys.stdout) else "text"


def _check_plot(
    plot: str, frames: int | None, written: tuple[str | None, ...], inputs: list[str]
) -> None:
    from rulec.render.plots import check_plot

    if frames == 0:
        raise click.UsageError("a plot needs a frame; give -m 1 or more")
    if os.path.realpath(plot) in (os.path.realpath(name) for name in written if name):
        raise click.UsageError(f"--plot and another flag both name {printable(plot)}")
    check_plot(plot, inputs)


def _check_names(output: str | None, save: str | None, inputs: list[str]) -> None:
    if "" in (output, save):
        raise click.UsageError(f"{'-o' if output == '' else '--save'} needs the name of a file")
    if output is None:
        return
    target, name = os.path.realpath(output), printable(output)
    if save and os.path.realpath(save) == target:
        raise click.UsageError(f"-o and --save both name {name}")
    is_input = os.path.isfile(target) and target in map(os.path.realpath, inputs)
    if is_input or output.endswith(".rules"):
        raise click.UsageError(f"-o would write frames over {name}; choose another name")
