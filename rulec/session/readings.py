"""What an expression finds in the world, in words, for `rulec explain` and `rulec test`."""

from collections.abc import Iterable, Iterator, Mapping
from fractions import Fraction
from itertools import groupby

from rulec import ir
from rulec.base.span import Span
from rulec.engines.reference.view import View
from rulec.front.check.expressions.areas import default_area
from rulec.session.measures import plain

MOST_READINGS = 8

_JOINS = {"+": "sum", "min": "least", "max": "most"}


def wrapped(program: ir.Program, x: int, y: int) -> tuple[int, int]:
    """Bring a position inside a world that wraps. A position beyond a wall stays outside."""
    (across, down), (width, height) = program.edges.wraps, program.size
    return x % width if across else x, y % height if down else y


def line_of(program: ir.Program, span: Span) -> str:
    """Name a line, and its file too if that is a used one."""
    path = span.source.path
    return f"line {span.line}" + ("" if path == program.path else f" of {path}")


def name_states(program: ir.Program, states: ir.StateSet) -> str:
    """Spell a set of states as a rule could."""
    others = program.every_state & ~states
    if not others:
        return "*"
    listed, excluded = _names(program, states), _names(program, others)
    if listed and len(listed) <= len(excluded) + (len(excluded) > 1):
        return " | ".join(listed)
    return f"!{excluded[0]}" if len(excluded) == 1 else f"!({' | '.join(excluded)})"


def _names(program: ir.Program, states: ir.StateSet) -> list[str]:
    """The names of the states. Consecutive members of a family share one, such as `heat[2..5]`."""
    owners = {f.first + n: f for f in program.families for n in range(f.high - f.low + 1)}
    runs = groupby(enumerate(ir.members(states)), lambda s: (owners.get(s[1]), s[1] - s[0]))
    names = []
    for (family, _), run in runs:
        found = [program.states[state] for _, state in run]
        low, high = found[0].level, found[-1].level
        if family is None or len(found) == 1:
            names += [state.name for state in found]
        elif (low, high) == (family.low, family.high):
            names.append(family.name)
        else:
            names.append(f"{family.name}[{low}..{high}]")
    return names


def percent(share: Fraction | float) -> str:
    return f"{float(share) * 100:.4g}%"


def probability(view: View, node: ir.Node) -> float:
    """The value of a computed probability, held between 0 and 1."""
    value = view.value(node).item()
    return min(value, 1.0) if value > 0 else 0.0


def culprit(view: View, condition: ir.Node) -> ir.Node:
    """The first false part of a false condition, looking inside each `and`."""
    while isinstance(condition, ir.Apply) and condition.operator == "and":
        condition = next(part for part in condition.operands if not view.value(part).item())
    return condition


def holding(view: View, offset: ir.Offset) -> str:
    state = view.program.states[view.states(offset).item()].name
    if offset == ir.HERE:
        return f"this cell is {state}"
    place = wrapped(view.program, view.box.x + offset[0], view.box.y + offset[1])
    if view.beyond_wall(offset).item():
        return f"the wall at {place} reads as {state}"
    return f"{place} is {state}"


def readings(
    view: View, nodes: Iterable[ir.Node], names: Mapping[ir.Node, str] | None = None
) -> list[str]:
    """What the nodes read at one cell, in the order written. `names` replace whole expressions."""
    found: dict[str, None] = {}
    seen, pending = set(), list(nodes)[::-1]
    while pending and len(found) <= MOST_READINGS:
        if (node := pending.pop()) in seen:
            continue
        seen.add(node)
        if names and node in names:
            found[f"{names[node]} is {plain(view.value(node))}"] = None
            continue
        found |= dict.fromkeys(_reading(view, node))
        pending += reversed(_deciding(view, node))
    return [*found][:MOST_READINGS] + ["..."] * (len(found) > MOST_READINGS)


def _deciding(view: View, node: ir.Node) -> tuple[ir.Node, ...]:
    """The parts of a node that decide its value at this cell, and are numbers or truths."""
    match node:
        case ir.Apply("if", (condition, then, otherwise)):
            return condition, then if view.value(condition).item() else otherwise
        case ir.Apply("pick", (index, *options)):
            return index, options[view.value(index).clip(0, len(options) - 1).item()]
        case ir.Apply("streak" | "normal"):
            return ()
        case ir.CountLike(ir.Lookup(index=index)) | ir.Apply(
            "==", (ir.Read(), ir.Lookup(index=index))
        ):
            return (index,)
    return () if isinstance(node, ir.Nested) else ir.children(node)


def _reading(view: View, node: ir.Node) -> Iterator[str]:
    """What one node reads from the world. A node that only computes yields nothing."""
    program = view.program
    match node:
        case ir.Is(offset) | ir.Apply("==", (ir.Read(offset), _)):
            yield holding(view, offset)
        case ir.Chance(_, odds):
            share = odds if isinstance(odds, Fraction) else probability(view, odds)
            verdict = "came up" if view.value(node).item() else "did not come up"
            yield f"the {percent(share)} chance {verdict}"
        case ir.Apply("normal"):
            yield f"`normal` drew {plain(view.value(node))}"
        case ir.Roll():
            share = view.value(node).item() / 2**32
            yield f"`random` drew {percent(share)} of the way up its range"
        case ir.Choice(_, body, area):
            place, name = view.value(node).item(), "pick" if ir.kind_of(body) == "real" else "best"
            yield f"`{name}` chose {area[place - 1]}" if place else f"`{name}` found no cell"
        case ir.Moved(mark):
            verb = "has" if view.value(node).item() else "has not"
            yield f"it {verb} moved in pass {program.marks[mark]}"
        case ir.CountLike(state, area):
            yield f"count({_state(view, state)}{_area(program, area)}) is {view.value(node).item()}"
        case _ if (text := _spelt(program, node)) is not None:
            yield f"{text} is {plain(view.value(node))}"


def _state(view: View, state: ir.Node) -> str:
    if isinstance(state, ir.Lookup) and any(f.name == state.name for f in view.program.families):
        return f"{state.name}[{view.value(state.index).item()}]"
    return view.program.states[view.value(state).item()].name


def _area(program: ir.Program, area: ir.Area) -> str:
    return "" if area == default_area(program.is_hex) else ", ..."


def _spelt(program: ir.Program, node: ir.Node) -> str | None:
    """Spell a number that is read from the world, much as a rule does."""
    match node:
        case ir.Variable(name):
            return "run" if node == ir.LOOP_RUN else name
        case ir.Stored(ir.Quantity(name=name, kind="field" | "layer"), offset):
            return f"{name}{'' if offset == ir.HERE else offset}"
        case ir.Lookup(name, _, ir.Read(offset)):
            return f"{name}{'' if offset == ir.HERE else offset}"
        case ir.Count(states, area):
            return f"count({name_states(program, states)}{_area(program, area)})"
        case ir.Apply("streak"):
            return "span(...)"
        case ir.Emitted(event):
            return f"total({program.events[event]})"
        case ir.Over(_, body, (offset,)):  # as a `let` is read at an offset
            return f"{_spelt(program, body) or 'the value'} at the offset {offset}"
        case ir.Over(operator, body, area):
            inside = _body(program, body)
            return f"{_JOINS[operator]}({inside}{'' if inside == '...' else _area(program, area)})"
        case ir.Region(operator, body, states, alike):
            function = "count" if operator == "+" and _counted(body) else _JOINS[operator]
            cells = "at(0, 0)" if alike else name_states(program, states)
            cells = _body(program, node.key) if node.key else cells
            return f"{function}({_body(program, body)}, region({cells}))"
        case ir.Total(body, "+"):
            return f"total({_body(program, body)})"
        case ir.Total(body, operator):
            return f"{_JOINS[operator]}({_body(program, body)}, world)"
    return None


def _counted(body: ir.Node) -> ir.Is | None:
    match body:
        case ir.Apply("if", (ir.Is(ir.HERE) as cell, ir.Constant(1), ir.Constant(0))):
            return cell
    return body if isinstance(body, ir.Is) and body.offset == ir.HERE else None


def _body(program: ir.Program, body: ir.Node) -> str:
    if cell := _counted(body):
        return name_states(program, cell.states)
    match body:
        case ir.Constant(value):
            return str(value)
        case ir.Apply("if", (ir.Is(ir.HERE, states), ir.Stored() as field, _)):
            if states == program.every_state - 1:  # a bare field is added over particles
                body = field
    return _spelt(program, body) or "..."
