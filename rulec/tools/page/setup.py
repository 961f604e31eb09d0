"""What the page needs to know of the rules, beyond what the built world tells it."""

from itertools import chain, takewhile
from pathlib import Path
from typing import Any

from rulec import ir
from rulec.analysis import effects
from rulec.api.launch import Launch
from rulec.base.errors import printable
from rulec.formats.fields import label
from rulec.front.check.names.defines import spelt
from rulec.ir.materials import groups
from rulec.lower.plan import Plan
from rulec.render import brushes
from rulec.render.shades import HEAT_MAP
from rulec.render.sliders import Scale
from rulec.tools.building.saves import archive, as_written

_STOPS = 200  # along a param's slider


def title(launch: Launch) -> str:
    return printable(Path(launch.path).stem)


def description(text: str) -> str:
    """The comment with which a rule file opens."""
    opening = takewhile(lambda line: line.startswith("//"), text.splitlines())
    return "\n".join(line.removeprefix("//").strip() for line in opening)


def setup(launch: Launch, plan: Plan) -> dict[str, Any]:
    program, written = launch.program, as_written(launch)
    restarting = _only_in_scenes(program, plan)
    colours = chain(*(s.palette for s in program.states), *(s.stops for s in program.shades))
    return {
        "title": title(launch),
        "description": description(program.text),
        "groups": [
            {
                "name": name,
                "materials": [
                    {"name": each.name, "first": each.numbers[0], "last": each.numbers[-1]}
                    for each in members
                ],
            }
            for name, members in groups(program)
        ],
        "levels": [state.level for state in program.states],
        "state": brushes.first_state(program),
        "blank": brushes.blank_state(program),
        "erased": [each.name for each in brushes.erased_layers(program)],
        "sizes": brushes.SIZES,
        "size": brushes.first_size(program),
        "sprayed": brushes.SPRAYED,
        "speed": brushes.first_speed(program),
        "hexagons": {"wraps": program.edges.wraps[0]} if program.is_hex else None,
        "translucent": any(colour >> 24 for colour in colours if colour),
        "heatMap": HEAT_MAP,
        "quantities": [_quantity(program, each) for each in program.quantities],
        "params": [_param(each, written, each.name in restarting) for each in program.params],
        "writtenPolicy": (written or program).conflicts,
        "archive": archive(launch),
    }


def _quantity(program: ir.Program, quantity: ir.Quantity) -> dict[str, Any]:
    return {
        "name": quantity.name,
        "kind": quantity.kind,
        "real": quantity.is_real,
        "low": quantity.low,
        "high": quantity.high,
        "raisedFirst": quantity is brushes.first_quantity(program),
        "label": label(quantity),
        "strengths": brushes.strengths(quantity),
        "strength": brushes.first_strength(program, quantity),
    }


def _param(param: ir.Param, written: ir.Program | None, restarts: bool) -> dict[str, Any]:
    defaults = (
        {each.name: spelt(each.kind, each.value) for each in written.params} if written else {}
    )
    scale = Scale.around(param)
    stops = sorted({param.value, *(scale.value(stop / _STOPS) for stop in range(_STOPS + 1))})
    return {
        "name": param.name,
        "text": spelt(param.kind, param.value),
        "written": defaults.get(param.name),
        "stops": [] if param.kind == "integer" else [spelt(param.kind, stop) for stop in stops],
        "restarts": restarts,
    }


def _only_in_scenes(program: ir.Program, plan: Plan) -> set[object]:
    """The params whose sliders would seem to do nothing, unless they started the scene again."""
    nodes: list[ir.Node] = []
    for line in (line for scene in program.scenes for line in scene.lines):
        if isinstance(line, ir.Fill):
            nodes += (*line.expressions, *line.formulas)
        elif isinstance(line, ir.Draw):
            nodes += line.position or ()
        else:
            own = line.within(program)
            nodes += (*effects.all_nodes(own), *(f for rule in own.rules for f in rule.formulas))
    in_scenes = {given.name for node in nodes for given in ir.givens(node)}
    return in_scenes.difference(*(each.params for each in plan.passes))
