"""`rulec explain`."""

from dataclasses import replace
from typing import Any

import click

from rulec.base.errors import RulecError
from rulec.base.tuning import Effort
from rulec.tools.cli import values
from rulec.tools.cli.messages import say
from rulec.tools.cli.options import launch_from, world_options


@click.command("explain")
@click.option(
    "--at",
    type=values.POINT,
    metavar="X,Y",
    help="The cell to explain.  [default: list what every cell proposes]",
)
@click.option(
    "--generation",
    type=values.whole_number(0),
    metavar="G",
    help="Explain the step from generation G to G + 1.  [default: the start]",
)
@world_options(without=["engine", "threads", "memory"])
def command(at: tuple[int, int] | None, generation: int | None, **flags: Any) -> None:
    """Say why a cell does what it does.

    Shows its neighbourhood, what failed in each rule that did not match, the rule that matched,
    the change drawn, and who won any conflict.
    """
    from rulec.session.explain.cells import explain_cell, explain_queue
    from rulec.world.grid import Box

    launch = launch_from(**flags)
    (width, height), steps = launch.program.size, (generation or 0) + 1
    if not launch.pattern and not Effort().repays(width * height, steps):
        launch = replace(launch, engine="reference")
    simulation = launch.simulation()
    if at:
        simulation.read(Box(*at, 1, 1))  # refuses a cell outside the world before a long run
    if generation is not None:
        if generation < simulation.generation:
            raise RulecError(
                f"this world starts at generation {simulation.generation}, after {generation}"
            )
        simulation.step(generation - simulation.generation)
    if nan := simulation.first_nan:
        say(f"warning: {nan}")
    for line in [explain_cell(simulation, *at)] if at else explain_queue(simulation):
        print(line)
