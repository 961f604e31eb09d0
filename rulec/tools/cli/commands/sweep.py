"""`rulec sweep`: run a file for many values of its params and many seeds."""

import sys
from typing import Any

import click

from rulec.tools.cli import values
from rulec.tools.cli.interrupts import Interrupts
from rulec.tools.cli.options import files_read, launch_from, say_lints, world_options


@click.command("sweep", short_help="Run many params and seeds, here or on a cluster.")
@click.option(
    "-D",
    "params",
    type=values.DEFINE,
    multiple=True,
    metavar="NAME=VALUES",
    help="A value, a list such as 1,2,5, or a range such as 0.5..0.7:0.01.",
)
@click.option(
    "--seeds",
    type=values.whole_number(1),
    default=1,
    help="Run each point with the seeds 0 to N - 1.  [default: 1]",
)
@click.option(
    "--generations", type=values.whole_number(0), required=True, help="The length of a run."
)
@click.option(
    "--every",
    type=values.whole_number(1),
    metavar="K",
    help="Write a row every K generations, and not only at the end.",
)
@click.option(
    "--until",
    multiple=True,
    metavar="still|extinct:STATE",
    help="End a run early: when it can change no more, or when STATE has died out.",
)
@click.option(
    "--average-from",
    type=values.whole_number(0),
    metavar="G",
    help="Give a run one row: the mean of each count and measure from generation G on.",
)
@click.option("-o", "output", metavar="FILE", help="Write the CSV here.  [default: stdout]")
@click.option("--plot", metavar="FILE", help="Draw the results as .png, .svg or .pdf.")
@click.option(
    "--workers", type=values.whole_number(1), help="Local processes.  [default: one a core]"
)
@click.option("--scheduler", metavar="ADDRESS", help="Use this running Dask cluster instead.")
@world_options(without=["seed", "defines", "threads"])
def command(
    params: tuple[tuple[str, str], ...],
    seeds: int,
    generations: int,
    every: int | None,
    until: tuple[str, ...],
    average_from: int | None,
    output: str | None,
    plot: str | None,
    workers: int | None,
    scheduler: str | None,
    **flags: Any,
) -> None:
    """Run FILE for every combination of the values given, and write a CSV of counts and measures.

    After Ctrl-C or a crash, the same command resumes from the finished runs.

    \b
    Example:
      rulec sweep percolation -D p=0.50..0.70:0.01 --seeds 100 \\
          --generations 2000 --until still -o out.csv --plot out.png
    """
    if workers and scheduler is not None:
        raise click.UsageError("give --workers or --scheduler, not both")
    if len(until) > 1:
        raise click.UsageError("give --until once")
    output = None if output == "-" else output

    from rulec.tools.sweeps.running import Workers, running_sweep, write_csv
    from rulec.tools.sweeps.study import design

    launch = launch_from(**flags)
    ending = until[0] if until else None
    study = design(launch, params, seeds, generations, every, ending, average_from)
    say_lints(launch, study.warnings)
    chosen, inputs = Workers(workers, scheduler), files_read(flags)
    with Interrupts(), running_sweep(study, chosen, output, plot, inputs) as journal:
        if output is None:
            write_csv(study, journal, sys.stdout.buffer)
