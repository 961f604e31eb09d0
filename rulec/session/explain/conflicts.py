"""What became of a cell's proposal, and of those that aimed at the cell."""

from collections.abc import Iterable, Iterator

from rulec import ir
from rulec.engines.reference.propose import BECOME, KINDS, MOVE, PICTURE, STAY, SWAP
from rulec.session.explain.closeup import Closeup, Spot
from rulec.session.queue import Named, Written, event_at, new_values, picture_at


def explain_conflicts(closeup: Closeup) -> Iterator[str]:
    asked, here = closeup.run.proposals, closeup.here
    if asked.kind[here] != STAY:
        yield f"it asks to {_request(closeup, here)}"
        yield f"  {_verdict(closeup, here)}"
    elif asked.rule[here] >= 0:
        event = event_at(closeup.run, here)
        yield "it stays as it is" + (f", and emits {event}" if event else "")
    for spot in closeup.aiming_at(here):
        rule = closeup.run.one_pass.rules[asked.rule[spot]].name
        yield f"{_who(closeup, spot)} asks to {_request(closeup, spot)}, by rule {rule}"
        yield f"  {_verdict(closeup, spot)}"


def request(
    kind: str,
    target: tuple[int, int],
    result: str | None,
    other: str | None,
    values: tuple[Named, Named],
    picture: Iterable[Written] = (),
    event: str | None = None,
) -> str:
    """A proposal in words. `result` is None if the occupant remains what it is."""
    if event:
        wish = "" if kind == "stay" else request(kind, target, result, other, values, picture)
        return f"{wish}, and emit {event}" if wish else f"emit {event}"
    if kind == "picture":
        wishes = [request("become", target, result, None, values)] if result or values[0] else []
        wishes += [request("set", (c.x, c.y), None, c.to, ({}, c.values)) for c in picture]
        return ", and ".join(wishes) or "keep its cell as it is"
    if kind == "send":
        ((name, amount),) = values[0].items()
        return f"send {amount} of {name} to {target}"
    own, others = (", ".join(f"{name} = {n}" for name, n in each.items()) for each in values)
    with_own, with_others = (f" with {text}" if text else "" for text in (own, others))
    in_place = f"become {result}{with_own}" if result else f"assign {own}"
    if kind == "become":
        return in_place
    if kind == "set":
        return f"set {target} to {other}{with_others}" + (
            f" and {in_place}" if result or own else ""
        )
    aim = f"move to {target}" if kind == "move" else f"swap with {target}"
    return aim + (f" as {result}" if result else "") + with_own


def _request(closeup: Closeup, spot: Spot) -> str:
    asked, states = closeup.run.proposals, closeup.program.states
    return request(
        KINDS[asked.kind[spot]],
        closeup.place(spot, (int(asked.dx[spot]), int(asked.dy[spot]))),
        states[asked.result[spot]].name if _changes_state(closeup, spot) else None,
        states[asked.other[spot]].name,
        new_values(closeup.run, spot),
        picture_at(closeup.run, spot),
        event_at(closeup.run, spot),
    )


def _changes_state(closeup: Closeup, spot: Spot) -> bool:
    return bool(closeup.run.proposals.result[spot] != closeup.run.view.states()[spot])


def _who(closeup: Closeup, spot: Spot) -> str:
    state = closeup.program.states[closeup.run.view.states()[spot]]
    return f"the {state.name} at {closeup.place(spot)}"


def _places(closeup: Closeup, spots: Iterable[Spot]) -> str:
    return " and ".join(str(closeup.place(spot)) for spot in spots)


def _verdict(closeup: Closeup, spot: Spot) -> str:
    asked = closeup.run.proposals
    if asked.astray[spot] and asked.kind[spot] == PICTURE:
        offsets = [each.offset for each, _ in asked.writings_of(spot)]
        if any(closeup.view(spot).beyond_wall(offset).item() for offset in offsets):
            return "refused: one of its cells is beyond the wall"
        return "refused: the picture wraps round onto itself"
    if asked.astray[spot]:
        aim = closeup.place(spot, (int(asked.dx[spot]), int(asked.dy[spot])))
        home = aim == closeup.place(spot)
        return f"refused: {'that wraps round onto itself' if home else 'that is beyond the wall'}"
    if asked.kind[spot] >= SWAP:
        return _trade(closeup, spot)
    if closeup.program.conflicts == "overwrite" and not asked.only_layers[spot]:
        return _overwrite(closeup, spot)
    return "granted" if asked.kind[spot] == BECOME else _move(closeup, spot)


def _entrants(closeup: Closeup, target: Spot) -> list[Spot]:
    return [spot for spot in closeup.aiming_at(target) if closeup.run.proposals.kind[spot] == MOVE]


def _overwrite(closeup: Closeup, spot: Spot) -> str:
    asked, target = closeup.run.proposals, closeup.target(spot)
    writers = _entrants(closeup, target)
    idle = asked.astray[target] or asked.only_layers[target]
    writers += [target] if asked.kind[target] in (BECOME, MOVE) and not idle else []
    last = max(writers, key=lambda writer: closeup.place(writer)[::-1])
    if last != spot:
        return (
            f"granted, but under `overwrite` the last write to {closeup.place(target)} wins, "
            f"and {_who(closeup, last)} comes later in the queue"
        )
    if earlier := [writer for writer in writers if writer not in (spot, target)]:
        return f"granted, overwriting what came from {_places(closeup, earlier)}"
    if target not in writers and closeup.run.view.states()[target] != ir.EMPTY:
        return f"granted, overwriting {_who(closeup, target)}"
    return "granted"


def _move(closeup: Closeup, spot: Spot) -> str:
    granted, target = closeup.run.outcome.granted, closeup.target(spot)
    entrants = _entrants(closeup, target)
    winner = next((entrant for entrant in entrants if granted[entrant]), None)
    if winner is None:
        return f"refused: {_obstacle(closeup, target)}"
    if _on_cycle(closeup, winner):
        if winner == spot:
            return "granted: it is part of a cycle, which advances as one"
        return f"refused: {_who(closeup, winner)} gets there, as part of a cycle"
    maxflow = closeup.program.conflicts == "maxflow"
    contest = "the draw among the longest chains" if maxflow else "the draw"
    if winner != spot:
        return f"refused: {_who(closeup, winner)} won {contest}"
    if losers := [entrant for entrant in entrants if entrant != spot]:
        return f"granted: it won {contest} against {_places(closeup, losers)}"
    if closeup.run.proposals.kind[target] == MOVE:
        return f"granted: {_who(closeup, target)} moves on"
    return "granted"


def _obstacle(closeup: Closeup, target: Spot) -> str:
    """Why a cell admits nobody."""
    asked, blocker = closeup.run.proposals, _who(closeup, target)
    if closeup.run.turn:
        return f"{blocker} is in the way"
    if asked.kind[target] == BECOME and _changes_state(closeup, target):
        state = closeup.program.states[asked.result[target]].name
        return f"{blocker} becomes {state} first, which is in the way"
    if asked.kind[target] != MOVE:
        return f"{blocker} is in the way, and asks for no move"
    if closeup.program.conflicts == "exclusive":
        return f"{blocker} is in the way, and under `exclusive` nothing follows a move at once"
    return f"{blocker} is in the way, and its own move is refused"


def _on_cycle(closeup: Closeup, start: Spot) -> bool:
    """Whether a granted move is part of a cycle. If not, its chain ends at a free cell."""
    spot = closeup.target(start)
    while spot != start and closeup.run.proposals.kind[spot] == MOVE:
        spot = closeup.target(spot)
    return spot == start


def _trade(closeup: Closeup, spot: Spot) -> str:
    asked, outcome = closeup.run.proposals, closeup.run.outcome
    cells = closeup.needed(spot)
    for cell in cells:
        if outcome.touched[cell]:
            in_place = asked.kind[cell] == BECOME and not asked.only_layers[cell]
            cause = "a change in place" if in_place else "a move"
            return f"refused: {cause} came first at {closeup.place(cell)}"
    rivals = [
        rival
        for rival in dict.fromkeys(r for cell in cells for r in (cell, *closeup.aiming_at(cell)))
        if rival != spot and asked.kind[rival] >= SWAP and not asked.astray[rival]
        if not any(outcome.touched[cell] for cell in closeup.needed(rival))
    ]
    if not outcome.granted[spot]:
        best = max(rivals, key=closeup.run.view.ranks().__getitem__)
        return f"refused: {_who(closeup, best)} wants one of the same cells, and drew a higher rank"
    return f"granted: it outranked {_places(closeup, rivals)}" if rivals else "granted"
