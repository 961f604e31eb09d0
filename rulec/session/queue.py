"""The queue of a step as a list, built only for someone who asks to see it."""

from dataclasses import dataclass, field
from typing import NamedTuple, TypeAlias

import numpy as np

from rulec.engines.reference.propose import KINDS, SET, STAY
from rulec.engines.reference.runs import Run
from rulec.session.measures import plain
from rulec.session.readings import wrapped
from rulec.session.simulation import Simulation
from rulec.world.values import visible

Named: TypeAlias = dict[str, int | float]  # by the name of a field or a layer


class Written(NamedTuple):
    """What a picture would put in one other cell."""

    x: int
    y: int
    to: str
    values: Named  # what changes


@dataclass(frozen=True)
class Proposal:
    """One pending change. `to` is the state that the occupant of (x, y) would have."""

    x: int
    y: int
    rule: str  # empty for a send
    kind: str  # "become", "move", "swap", "set", "picture" or "send", or "stay" with an event
    to: str
    dx: int
    dy: int
    other: str | None  # what a set writes at (x + dx, y + dy)
    granted: bool  # False if a wall or a conflict will refuse it
    pass_name: str
    repeat: int
    values: Named = field(default_factory=dict, hash=False)  # what changes, or what is sent
    other_values: Named = field(default_factory=dict, hash=False)  # those of a set's target
    picture: tuple[Written, ...] = field(default=(), hash=False)
    event: str | None = None


def queue(simulation: Simulation) -> list[Proposal]:
    """The proposals of the next generation: by run or by turn, then by row and by column."""
    # On the infinite plane, each island has runs of its own.
    is_split, listed = simulation.program.edges.infinite, []
    for number, run in enumerate(simulation.preview()):
        listed += [(run.place if is_split else number, p) for p in (*_changes(run), *_sends(run))]
    return [p for _, p in sorted(listed, key=lambda pair: (pair[0], pair[1].y, pair[1].x))]


def new_values(run: Run, spot: tuple[int, int]) -> tuple[Named, Named]:
    """What the proposal at (row, column) would change: at its own cell, and at a set's target."""
    asked, own, other = run.proposals, {}, {}
    for quantity in visible(run.view.program.quantities):
        number, name = quantity.number, quantity.name
        if (value := asked.values[number][spot]) != run.view.stored(quantity)[spot]:
            own[name] = plain(value)
        if asked.kind[spot] == SET:
            there = run.view.stored(quantity, (int(asked.dx[spot]), int(asked.dy[spot])))
            if (value := asked.other_values[number][spot]) != there[spot]:
                other[name] = plain(value)
    return own, other


def picture_at(run: Run, spot: tuple[int, int]) -> tuple[Written, ...]:
    view, program, found = run.view, run.view.program, []
    for writing, place in run.proposals.writings_of(spot):
        values = {
            quantity.name: plain(written[place])
            for quantity, written in writing.values.items()
            if quantity.kind != "grain"
            and written[place] != view.stored(quantity, writing.offset)[spot]
        }
        dx, dy = writing.offset
        x, y = wrapped(program, view.box.x + spot[1] + dx, view.box.y + spot[0] + dy)
        found.append(Written(x, y, program.states[writing.states[place]].name, values))
    return tuple(found)


def event_at(run: Run, spot: tuple[int, int]) -> str | None:
    event = run.proposals.event[spot]
    return run.view.program.events[event] if event >= 0 else None


def _changes(run: Run) -> list[Proposal]:
    asked, box = run.proposals, run.view.box
    names = [state.name for state in run.view.program.states]
    return [
        Proposal(
            x=box.x + x,
            y=box.y + y,
            rule=run.one_pass.rules[asked.rule[y, x]].name,
            kind=KINDS[asked.kind[y, x]],
            to=names[asked.result[y, x]],
            dx=int(asked.dx[y, x]),
            dy=int(asked.dy[y, x]),
            other=names[asked.other[y, x]] if asked.kind[y, x] == SET else None,
            granted=bool(run.outcome.granted[y, x] or asked.kind[y, x] == STAY),
            pass_name=run.one_pass.name,
            repeat=run.repeat,
            values=values,
            other_values=other_values,
            picture=picture_at(run, (y, x)),
            event=event_at(run, (y, x)),
        )
        for y, x in np.argwhere((asked.kind != STAY) | (asked.event >= 0)).tolist()
        for values, other_values in [new_values(run, (y, x))]
    ]


def _sends(run: Run) -> list[Proposal]:
    box, states, cells = run.view.box, run.view.program.states, run.view.states()
    return [
        Proposal(
            x=box.x + x,
            y=box.y + y,
            rule="",
            kind="send",
            to=states[cells[y, x]].name,
            dx=transfer.offset[0],
            dy=transfer.offset[1],
            other=None,
            granted=True,
            pass_name=run.one_pass.name,
            repeat=run.repeat,
            values={transfer.send.quantity.name: plain(transfer.amount[y, x])},
        )
        for transfer in run.sent
        for y, x in np.argwhere(transfer.amount).tolist()
    ]
