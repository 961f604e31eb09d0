"""Scenes as lines that the runtime follows, in a world of any size."""

from collections.abc import Iterator
from pathlib import PurePath
from typing import NamedTuple

import numpy as np

from rulec import ir
from rulec.analysis import boxes
from rulec.kernels.runtime.records import DRAWING, FILL, PASS
from rulec.lower.scenes import pass_as_program
from rulec.world import draws
from rulec.world.grid import Values


class Line(NamedTuple):
    kind: int
    number: int  # the occasion of its draws, or the number of a quantity
    fill: ir.Fill | None = None
    corner: tuple[ir.Node, ...] = ()
    cells: Values | None = None  # as `records.Line` has them
    misfit: str = ""  # the error, in a world that is too small
    own: ir.Program | None = None  # of which a pass is one generation


class Scene(NamedTuple):
    name: str
    lines: list[Line]
    generation: int = 0
    obstacle: str | None = None  # to laying it out in a box alone
    margin: tuple[int, int] = 0, 0  # that such a box needs


def file_name(path: str) -> str:
    """A built world is given away, so it says nothing of the folders that it came from."""
    return PurePath(path).name


def scene_of(program: ir.Program, scene: ir.Scene) -> Scene:
    lines = list(_lines(program, scene))
    return Scene(scene.name, lines, 0, boxes.obstacle_to_cutting(scene), boxes.margin(scene))


def _lines(program: ir.Program, scene: ir.Scene) -> Iterator[Line]:
    sides: dict[ir.Node, ir.Node] = {ir.Variable(side.name): side for side in ir.sides(program)}  # type: ignore[arg-type]

    def formula(node: ir.Node) -> ir.Node:
        return sides.get(node) or ir.with_children(node, formula)

    for number, line in enumerate(scene.lines):
        occasion, span = draws.scene_occasion(number), line.span
        if isinstance(line, ir.Fill):
            yield Line(FILL, occasion, line)
            continue
        if isinstance(line, ir.ScenePass):
            yield Line(PASS, occasion, own=pass_as_program(program, line))
            continue
        rows = [[0 if state is None else state + 1 for state in row] for row in line.rows]
        what = f"{file_name(span.source.path)}:{span.line}:{span.column}: this {{}} drawing"
        corner = map(formula, line.position or ())
        yield placed(program, DRAWING, occasion, np.array(rows, "<u2"), what, *corner)


def placed(
    program: ir.Program, kind: int, number: int, cells: Values, what: str, *corner: ir.Node
) -> Line:
    """Centred, unless `corner` says where. `what` has `{}` in place of the size."""
    height, width = cells.shape
    spare = (
        ir.added((side, ir.Constant(-n)))
        for side, n in zip(ir.sides(program), (width, height), strict=True)
    )
    corner = corner or tuple(ir.apply("/", each, ir.Constant(2)) for each in spare)
    named = f"{width}x{height}".join(what.rsplit("{}", 1))
    return Line(kind, number, None, corner, cells, f"{named} does not fit in a world of this size")
