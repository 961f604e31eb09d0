"""From a pattern to the start of a world: its place, its states, and what a saved run had set."""

from __future__ import annotations

from collections.abc import Iterator, Sequence
from contextlib import suppress
from dataclasses import replace

import numpy as np

from rulec import ir
from rulec.base.errors import RulecError
from rulec.formats.carrying import carried, losses
from rulec.formats.golly import rulestrings
from rulec.formats.golly.grids import Grid
from rulec.formats.golly.larger import Larger
from rulec.formats.golly.lifelike import LifeLike
from rulec.formats.golly.naming import naming
from rulec.formats.golly.source import HEADING
from rulec.formats.readers.arrays import dense_pattern, shrunk
from rulec.formats.record import Pattern
from rulec.formats.saved import Saved
from rulec.front.check.names.defines import overridden, spelt
from rulec.session.start import Start
from rulec.world.grid import Block, Box, Cells, Quadtree
from rulec.world.hexagons import Hexagons

_LEAST_HEXAGON = 3  # pixels wide, so that the middle one has no colour of a neighbour


def saved_settings(pattern: Pattern, program: ir.Program) -> Saved:
    """A saved run's settings, in the program's terms. The user's own choices override them."""
    saved = pattern.saved
    assert saved
    walls = (saved.edges.left_right, saved.edges.top_bottom)
    numbers = _by_name(pattern, program, saved.edges.states)
    sides = [int(numbers[wall]) if wall in saved.edges.states else wall for wall in walls]
    known = {param.name for param in program.params}
    params = {name: value for name, value in saved.params.items() if name in known}
    return replace(saved, params=params, edges=ir.Edges(sides[0], sides[1], saved.edges.infinite))


def start_from(pattern: Pattern, program: ir.Program, size_given: bool) -> Start:
    """`program` has the size and the edges that the user asked for, if any."""
    pattern, size = _sized(pattern, program, size_given)
    world = None if program.edges.infinite else Box(0, 0, *size)
    content = _moved(pattern.content, *_shift(pattern, size, finite=world is not None))
    numbers, seed = _numbers(pattern, program), pattern.saved.seed if pattern.saved else None
    if world is None and numbers[ir.EMPTY] != ir.EMPTY:
        raise RulecError(
            f"{pattern.name}: on the infinite plane, the saved empty state must be the first"
        )
    if world and not isinstance(content, Quadtree):  # only empty cells are cut off
        content = [block.part(inner) for block in content if (inner := block.box.overlap(world))]
    start = Start(content, pattern.generation, None if size == program.size else size, seed)
    return carried(start, numbers, pattern.quantities, program)


def window_origin(pattern: Pattern, program: ir.Program) -> tuple[int, int]:
    """Where a window on the infinite plane shows the pattern, if the user names no place.

    A pattern that keeps its own position may be far from (0, 0). A saved run's window is there.
    """
    if not (program.edges.infinite and pattern.positioned and pattern.box) or pattern.saved:
        return 0, 0
    window = Box(0, 0, *program.size)
    if window.union(pattern.box) == window:
        return 0, 0
    dx, dy = _centring(pattern.box, program.size)
    return -dx, -dy


def _sized(
    pattern: Pattern, program: ir.Program, size_given: bool
) -> tuple[Pattern, tuple[int, int]]:
    if not size_given and pattern.saved:
        return pattern, pattern.saved.size
    if pattern.colours and not isinstance(pattern.content, Quadtree):
        cells = _drawn_world(pattern.content[0].cells, pattern.name, program)
        pattern = pattern if cells is None else dense_pattern(cells, pattern.name)
    if not size_given and pattern.whole_world and pattern.frame:
        return pattern, (pattern.frame.width, pattern.frame.height)
    return pattern, program.size


def _drawn_world(pixels: Cells, name: str, program: ir.Program) -> Cells | None:
    """The cells, if the picture shows the program's world as rulec draws it."""
    hexagons, size = Hexagons.of(program, program.size), (pixels.shape[1], pixels.shape[0])
    if not hexagons or size == program.size or not (scale := hexagons.scale_of(size)):
        return shrunk(pixels, *program.size)
    if scale < _LEAST_HEXAGON:
        raise RulecError(
            f"{name}: the hexagons of this picture are too small to tell apart; draw it with "
            f"--scale {_LEAST_HEXAGON} or more, or save the world as .npz"
        )
    return hexagons.middles(pixels, scale)


def _stated(pattern: Pattern) -> tuple[LifeLike | Larger | None, Grid]:
    """The rule and the grid that the pattern states, or neither if rulec cannot run them."""
    for reading in rulestrings.readings(pattern.rule or ""):
        with suppress(RulecError):
            return rulestrings.split(reading)[1:]
    return None, Grid()


def _golly_offset(pattern: Pattern, box: Box, grid: Grid) -> tuple[int, int]:
    """The offset from the file's coordinates to Golly's, whose origin is the grid's middle."""
    if pattern.positioned or pattern.placing == "origin" or not pattern.frame:
        return 0, 0
    left, top = -(grid.width // 2), -(grid.height // 2)
    if pattern.placing == "mcell":
        return left + (grid.width + 1 - box.width) // 2, top + (grid.height + 1 - box.height) // 2
    _, _, width, height = pattern.frame
    fits = 0 < width <= (grid.width or width) and 0 < height <= (grid.height or height)
    return (-(width // 2), -(height // 2)) if fits else (left, top)


def start_warnings(pattern: Pattern, program: ir.Program) -> list[str]:
    causes = list(_param_warnings(pattern.saved, program)) if pattern.saved else []
    if pattern.quantities and not isinstance(pattern.content, Quadtree):
        causes += losses(pattern.content, _numbers(pattern, program), pattern.quantities, program)
    return [*_placing_warnings(pattern), *(f"{pattern.name}: {cause}" for cause in causes)]


def _param_warnings(saved: Saved, program: ir.Program) -> Iterator[str]:
    known = {param.name: param for param in program.params}
    for name, value in saved.params.items():
        subject = f"the saved param `{name}` = {value}"
        if not (param := known.get(name)):
            yield f"{subject} is left out, since {program.path} does not have it"
            continue
        with suppress(RulecError):  # the saved value may be one that the param no longer takes
            if overridden(param, value) == param:
                continue
        yield f"{subject} is overridden, and is now {spelt(param.kind, param.value)}"


def _placing_warnings(pattern: Pattern) -> list[str]:
    box, grid = pattern.box, _stated(pattern)[1]
    if not box or pattern.positioned or not grid.finite:
        return []
    dx, dy = _golly_offset(pattern, box, grid)
    inside = Box(-(grid.width // 2) - dx, -(grid.height // 2) - dy, grid.width, grid.height)
    if inside.union(box) == inside or box.width > grid.width or box.height > grid.height:
        return []
    return [f"{pattern.name}: Golly puts part of this pattern outside its grid; here it is centred"]


def _centring(box: Box, size: tuple[int, int]) -> tuple[int, int]:
    return (size[0] - box.width) // 2 - box.x, (size[1] - box.height) // 2 - box.y


def _shift(pattern: Pattern, size: tuple[int, int], *, finite: bool) -> tuple[int, int]:
    """The offset from the file's coordinates to the world's."""
    box, saved, grid = pattern.box, pattern.saved, _stated(pattern)[1]
    middle = (0, 0) if not saved or saved.edges.infinite else size if finite else saved.size
    dx, dy = middle[0] // 2, middle[1] // 2
    if box is None:
        return dx, dy
    if not saved:
        frame = pattern.frame if pattern.frame and all(pattern.frame[2:]) else box
        dx, dy = _centring(frame.union(box), size)
        if not finite:
            return (0, 0) if pattern.positioned else (dx, dy)
        x, y = _golly_offset(pattern, box, grid)
        dx, dy = size[0] // 2 + x if grid.width else dx, size[1] // 2 + y if grid.height else dy
    world = Box(0, 0, *size)
    if not finite or world.union(box._replace(x=box.x + dx, y=box.y + dy)) == world:
        return dx, dy
    if box.width > world.width or box.height > world.height:
        if pattern.whole_world and pattern.frame:
            raise RulecError(
                f"{pattern.name}: this is {pattern.frame.width}x{pattern.frame.height}, and does "
                f"not fit the {world.width}x{world.height} world; leave the size out"
            )
        raise RulecError(
            f"{pattern.name}: the pattern is {box.width}x{box.height}, and does not fit the "
            f"{world.width}x{world.height} world; give a larger size, or infinite edges"
        )
    if pattern.positioned and (grid.width, grid.height) == size:
        raise RulecError(
            f"{pattern.name}: the {box.width}x{box.height} pattern at ({box.x}, {box.y}) lies "
            f"outside its {world.width}x{world.height} grid, whose top-left cell is "
            f"({-(world.width // 2)}, {-(world.height // 2)})"
        )
    return _centring(box, size)


def _moved(content: Sequence[Block] | Quadtree, dx: int, dy: int) -> Sequence[Block] | Quadtree:
    if isinstance(content, Quadtree):
        return replace(content, x=content.x + dx, y=content.y + dy)
    return [block._replace(x=block.x + dx, y=block.y + dy) for block in content]


def _arrays(pattern: Pattern) -> list[Cells]:
    content = pattern.content
    return [content.leaves] if isinstance(content, Quadtree) else [b.cells for b in content]


def _numbers(pattern: Pattern, program: ir.Program) -> Cells:
    """For each state of the file, the number of the program's state."""
    numbers = np.arange(256, dtype=np.uint8)
    highest = max((int(cells.max()) for cells in _arrays(pattern)), default=0)
    if saved := pattern.saved:
        if highest >= len(saved.states):
            raise RulecError(
                f"{pattern.name}: a cell holds state {highest}, "
                f"and the file names only {len(saved.states)} states"
            )
        if saved.states == tuple(state.name for state in program.states):
            return numbers
        used = {int(state) for cells in _arrays(pattern) for state in np.unique(cells)}
        return _by_name(pattern, program, sorted(used))
    if highest >= len(program.states):
        whose = "its rule" if program.path == pattern.name else program.path
        raise RulecError(
            f"{pattern.name}: a cell holds state {highest}, and {whose} has only "
            f"{len(program.states)} states, numbered from 0"
        )
    if pattern.generation % 2 and _stored_inverted(pattern, program):
        numbers[:2] = 1, 0
    return numbers


def _by_name(pattern: Pattern, program: ir.Program, needed: list[int]) -> Cells:
    assert pattern.saved
    names, rule = pattern.saved.states, pattern.saved.rule
    known = {state.name: number for number, state in enumerate(program.states)}
    numbers = np.arange(256, dtype=np.uint8)
    missing = [names[state] for state in needed if state and names[state] not in known]
    if rule and not set(names) <= set(known):
        ours = naming(program)
        if ours.rule and ours.inverted == pattern.saved.inverted and _same_rule(ours.rule, rule):
            return numbers  # one rule, under other names
    if missing:
        raise RulecError(
            f"{pattern.name}: this world was saved with the state `{missing[0]}`, "
            f"which {program.path} does not have"
        )
    numbers[: len(names)] = [known.get(name, ir.EMPTY) for name in names]
    return numbers


def _same_rule(*rules: str) -> bool:
    """Whether the rules are the same, whatever their grids and their spellings."""
    names = [rule.partition(":")[0] for rule in rules]
    with suppress(RulecError):
        return len({rulestrings.parse(name) or name for name in names}) == 1
    return False


def _stored_inverted(pattern: Pattern, program: ir.Program) -> bool:
    """Whether Golly stored odd generations inverted, for a B0 rule that rulec runs as written."""
    rule, grid = _stated(pattern)
    if not (rule and rule.states == 2 and rulestrings.runs_literally(rule, grid)):
        return False
    # A Larger than Life rule of range 1 is recognised under its Life-like name.
    heading = HEADING.match(program.text) if program.path == pattern.name else None
    ours = heading[1] if heading else naming(program).rule or ""
    return ours.startswith(rulestrings.spelling(rule) + ":T")
