"""`rulec bench`: how fast a rule file runs on this machine."""

from __future__ import annotations

from collections.abc import Iterator, Sequence
from typing import TYPE_CHECKING, Any

import click

from rulec.base.errors import printable
from rulec.tools.cli import values
from rulec.tools.cli.options import launch_from, world_options

if TYPE_CHECKING:
    from rulec.tools.cli.benchmark import PassTime


@click.command("bench")
@world_options()
@click.option(
    "--generations",
    type=values.whole_number(1),
    help="How many to time.  [default: the first 1,024, or about a second of them]",
)
def command(generations: int | None, **flags: Any) -> None:
    """Report compile time, speed and memory for FILE, and where the time goes.

    Cells at rest cost no time and still count, so a world gets faster as it settles.
    A pass is "awake" in the cells that it has to look at.
    """
    from rulec.tools.cli.benchmark import measure

    launch = launch_from(**flags)
    found = measure(launch, generations)
    (width, height), infinite = launch.program.size, launch.program.edges.infinite
    rate = found.generations / found.step_seconds
    speed, memory = f"{rate:,.0f} generations a second", f"{found.memory / 2**20:,.1f} MiB"
    if not infinite:
        speed = f"{rate * width * height / 1e6:,.0f} million cells a second, {speed}"
        memory += f", {found.memory / (width * height):.2f} bytes a cell"
    lines = {
        "engine": f"{found.engine}: {found.reason}",
        "world": f"{'infinite' if infinite else f'{width}x{height}'}, seed {found.seed}",
        "compile": f"{found.compile_seconds:.2f} s with nothing cached",
        "timed": f"{found.generations:,} generations in {found.step_seconds:.3f} s",
        "speed": speed,
        "memory": memory,
    }
    passes = _pass_lines(found.passes, None if infinite else width * height)
    for label, text in (*lines.items(), *(("pass", line) for line in passes)):
        click.echo(f"{label:<8} {printable(text)}")


def _pass_lines(passes: Sequence[PassTime], cells: int | None) -> Iterator[str]:
    names = [each.name + f" x{each.repeats}" * (each.repeats > 1) for each in passes]
    total = sum(each.seconds for each in passes) or 1
    for name, each in zip(names, passes, strict=True):
        awake = f"{each.awake_cells / cells:6.1%} of the" if cells else f"{each.awake_cells:,.0f}"
        yield (
            f"{name:<{max(map(len, names))}} {each.seconds / total:4.0%} of the time, "
            f"{1000 * each.seconds:7.3f} ms a generation, {awake} cells awake"
        )
