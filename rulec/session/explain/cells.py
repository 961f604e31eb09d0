"""Why a cell does what it does, and what every cell is about to ask for, as plain text."""

from collections.abc import Iterator
from itertools import groupby
from typing import NamedTuple

from rulec import ir
from rulec.analysis import effects, reach
from rulec.base.errors import printable
from rulec.front.diagnostics.report import counted
from rulec.session.explain.closeup import SHOWN, Closeup, Spot, closeups
from rulec.session.explain.conflicts import explain_conflicts, request
from rulec.session.explain.rules import explain_rules
from rulec.session.explain.sends import explain_sends
from rulec.session.glyphs import Glyphs
from rulec.session.measures import plain
from rulec.session.queue import queue
from rulec.session.readings import wrapped
from rulec.session.simulation import Simulation
from rulec.world.grid import Block, Box
from rulec.world.values import visible

_MISSED = {
    "shuffled": "no rule is about what is here when a turn comes",
    "sampled": "no turn is drawn here while it holds what a rule is about",
    "one": "the turn goes to another cell, or to none",
}


class _Account(NamedTuple):
    """What happens at the cell in one run of a pass."""

    one_pass: ir.Pass
    place: int  # in `Program.runs`
    repeat: int
    picture: list[str]
    story: list[str]
    state: str  # what the cell holds afterwards
    values: list[str]


def explain_cell(simulation: Simulation, x: int, y: int) -> str:
    """Say what the next generation does at (x, y), and why. The world does not change."""
    program = simulation.program
    state, values = _contents(program, simulation.read_block(Box(x, y, 1, 1)), (0, 0))
    lines = [f"({x}, {y}) is {state} in {_moment(simulation)}", *values]
    picture: list[str] = []
    accounts = closeups(simulation, x, y, _account)
    _add_missed_turns(program, accounts, state, values)
    for _, group in groupby(accounts, lambda a: (a.one_pass.name, a.story, a.state)):
        alike = list(group)
        first = alike[0]
        lines += ["", _title(program, first.one_pass.name, first.repeat, alike[-1].repeat)]
        if first.picture and first.picture != picture:
            picture = first.picture
            lines += [f"  {line}" for line in (*picture, "")]
        lines += [f"  {line}" for line in first.story]
        state, values = first.state, alike[-1].values
    lines += ["", f"({x}, {y}) is {state} in generation {simulation.generation + 1}", *values]
    return printable("\n".join(line.rstrip() for line in lines))


def _add_missed_turns(
    program: ir.Program, accounts: list[_Account], state: str, values: list[str]
) -> None:
    """Add one for each pass of turns that passes the cell by. It starts with those contents."""
    for place, run in enumerate(program.runs):
        one_pass = program.passes[run.number]
        if one_pass.order and all(each.one_pass is not one_pass for each in accounts):
            index = next((n for n, e in enumerate(accounts) if e.place > place), len(accounts))
            held = accounts[index - 1][-2:] if index else (state, values)
            story = [f"{_MISSED[one_pass.order]}, and no other cell's turn aims here"]
            accounts.insert(index, _Account(one_pass, place, -1, [], story, *held))


def explain_queue(simulation: Simulation) -> Iterator[str]:
    """List the next generation's proposals, line by line. The world does not change."""
    program, proposals = simulation.program, queue(simulation)
    refused = sum(not proposal.granted for proposal in proposals)
    yield f"{_moment(simulation)}: {counted(len(proposals), 'proposal')}, {refused:,} refused"
    places = max((len(str((p.x, p.y))) for p in proposals), default=0)
    names = max((len(p.rule) for p in proposals), default=0)
    for (name, repeat), group in groupby(proposals, lambda p: (p.pass_name, p.repeat)):
        yield from ("", _title(program, name, repeat, repeat))
        for p in group:
            target = wrapped(program, p.x + p.dx, p.y + p.dy)
            values = p.values, p.other_values
            wish = request(p.kind, target, p.to, p.other, values, p.picture, p.event)
            fate = "" if p.granted else "  (refused)"
            yield f"  {(p.x, p.y)!s:{places}}  {p.rule:{names}}  {wish}{fate}"


def _moment(simulation: Simulation) -> str:
    return f"generation {simulation.generation}, seed {simulation.seed}"


def _title(program: ir.Program, name: str, first: int, last: int) -> str:
    title = f"pass {name}" if name else "the rules"
    runs_of_it = [run.number for run in program.runs if program.passes[run.number].name == name]
    if order := program.passes[runs_of_it[0]].order:
        title += f", order {order}"
    if len(runs_of_it) == 1 or first < 0:
        return title
    runs = f"run {first + 1}" if first == last else f"runs {first + 1} to {last + 1}"
    is_open = runs_of_it[0] in effects.looped_passes(program)
    return f"{title}, {runs}" + ("" if is_open else f" of {len(runs_of_it)}")


def _contents(program: ir.Program, block: Block, spot: Spot) -> tuple[str, list[str]]:
    """The name of the cell's state, and the lines that list its values."""
    values = (
        f"{q.name} = {plain(block.values[q.number][spot])}" for q in visible(program.quantities)
    )
    listed = ", ".join(values)
    return program.states[block.cells[spot]].name, [f"  with {listed}"] if listed else []


def _account(closeup: Closeup) -> _Account:
    run = closeup.run
    if run.one_pass.sends:
        story = [*explain_sends(closeup)]
    elif run.turn and run.turn != closeup.place(closeup.here):
        story = [*explain_conflicts(closeup)]
    else:
        story = [*explain_rules(closeup), *explain_conflicts(closeup)]
    contents = _contents(closeup.program, run.outcome.block, closeup.here)
    return _Account(run.one_pass, run.place, run.repeat, list(_picture(closeup)), story, *contents)


def _picture(closeup: Closeup) -> Iterator[str]:
    """The neighbourhood with its coordinates, and the cell itself in brackets."""
    rules = closeup.run.one_pass.rules
    seen = reach.sight(rules)
    aimed = reach.extent([reach.aim(rules), *(transfer.offset for transfer in closeup.run.sent)])
    across, down = (min(max(1, *reach), SHOWN) for reach in zip(seen, aimed, strict=True))
    rows = closeup.around(across, down).tolist()
    glyphs = Glyphs(closeup.program, (state for row in rows for state in row))
    xs = [str(closeup.place(closeup.here, (dx, 0))[0]) for dx in range(-across, across + 1)]
    ys = [str(closeup.place(closeup.here, (0, dy))[1]) for dy in range(-down, down + 1)]
    column, margin = max(glyphs.width, *map(len, xs)), max(map(len, ys))
    padding = " " * (column - glyphs.width)
    yield " " * (margin + 1) + "".join(f" {x:>{column}} " for x in xs)
    for dy, (y, row) in enumerate(zip(ys, rows, strict=True), -down):
        cells = [f" {glyphs[state]} " for state in row]
        if dy == 0:
            cells[across] = f"[{glyphs[row[across]]}]"
        legend = f"    {glyphs.legend()}" if dy == -down else ""
        yield f"{y:>{margin}} " + "".join(padding + cell for cell in cells) + legend
