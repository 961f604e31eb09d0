"""Painting a scene with NumPy. This is the definition that the runtime's `reset` matches."""

from collections.abc import Iterable
from unicodedata import normalize

import numpy as np

from rulec import ir
from rulec.analysis import reach
from rulec.analysis.effects import is_drawn
from rulec.analysis.watches import watches
from rulec.base.errors import RulecError, unknown
from rulec.engines.canvas import blank_canvas
from rulec.engines.reference.assign import assigned
from rulec.engines.reference.engine import ReferenceEngine
from rulec.engines.reference.moment import Moment, Store
from rulec.engines.reference.view import Truths, View
from rulec.lower.scenes import fills_as_passes
from rulec.session.nans import FirstNan, of_fill, of_line
from rulec.world import draws
from rulec.world.grid import Block, Box, Cells


def find_scene(program: ir.Program, name: str) -> ir.Scene:
    named = {scene.name: scene for scene in program.scenes if scene.name}
    if scene := named.get(normalize("NFC", name)):
        return scene
    raise unknown("scene", name, named)


def is_random(line: ir.SceneLine) -> bool:
    """Whether the seed affects anything that the line paints, apart from grains."""
    if not isinstance(line, ir.Fill):
        return isinstance(line, ir.ScenePass)
    draws_within = any(map(is_drawn, ir.walk(*line.expressions)))
    return draws_within or line.probability < 1 or line.states.bit_count() > 1


def paint(
    program: ir.Program, scene: ir.Scene, seed: int, *, nans: list[FirstNan] | None = None
) -> list[Block]:
    """The blocks of a new world. If `nans` is an empty list, the first NaN is added to it."""
    canvas = blank_canvas(program)
    for number, line in enumerate(scene.lines):
        if isinstance(line, ir.ScenePass):
            engine = ReferenceEngine(line.within(program), draws.scene_seed(seed, number))
            for block in canvas.blocks():
                engine.write(block)
            engine.step(1)
            canvas = blank_canvas(program)
            for block in engine.blocks():
                canvas.write(block)
            if engine.first_nan and nans == []:
                nans.append(of_line(program, line, engine.first_nan))
            continue
        moment = _moment(program, canvas, seed, number)
        if isinstance(line, ir.Fill) and nans == []:
            nans += _nan_of(moment, line)
        for block in _filled(moment, line) if isinstance(line, ir.Fill) else [_drawn(moment, line)]:
            canvas.write(block)
    return list(canvas.blocks())


def _nan_of(moment: Moment, line: ir.Fill) -> list[FirstNan]:
    """A list of the line's first NaN, which is empty if it has none."""
    program, found = moment.program, []
    (image,) = fills_as_passes(program, [line]).rules[0].images
    for _, quantity, condition in watches(program.every_state, image.cases[0], ("nan",)):
        test = ir.joined("and", (*image.conditions, condition))
        if any(View(moment, box).value(test).any() for box in Box(0, 0, *program.size).bands()):
            found.append(of_fill(line, quantity))
    return found[:1]


def _moment(program: ir.Program, store: Store, seed: int, line: int) -> Moment:
    return Moment(program, store, 0, draws.Dice.of(seed, 0, draws.scene_occasion(line)))


def _filled(moment: Moment, line: ir.Fill) -> Iterable[Block]:
    """Fill the window band by band, so that a huge world needs little more than its cells."""
    bands = (_band(View(moment, box), line) for box in Box(0, 0, *moment.program.size).bands())
    blocks, expressions = filter(None, bands), line.expressions
    # If a band reads other rows, none may be written until all have been worked out.
    _, down = reach.extent(reach.seen(expressions))
    has_region = any(isinstance(node, ir.Region) for node in ir.walk(*expressions))
    return list(blocks) if down or has_region else blocks


def _band(view: View, line: ir.Fill) -> Block | None:
    chosen = view.value(line.condition or ir.TRUE)
    if not chosen.any():
        return None
    if line.probability < 1:
        chosen = chosen & (view.draws(draws.IMAGE) < ir.threshold(line.probability))
    if not line.states:
        new = line.result is not None
        return _placed(view, chosen, view.result(line.result), line.assignments, new=new)
    states = np.array(ir.members(line.states), np.uint8)
    nth = draws.choose(view.draws(draws.CHANGE), len(states)) if len(states) > 1 else [0]
    return _placed(view, chosen, states[nth], line.assignments, new=True)


def _placed(
    view: View, chosen: Truths, states: Cells, assignments: Iterable[ir.Assignment], *, new: bool
) -> Block:
    planes = states, *assigned(view, states, assignments, new=new)
    cells, *values = (
        np.where(chosen, *pair) for pair in zip(planes, view.block().planes, strict=True)
    )
    return Block(view.box.x, view.box.y, cells, tuple(values))


def _drawn(moment: Moment, line: ir.Draw) -> Block:
    rows = np.array([[-1 if state is None else state for state in row] for row in line.rows])
    program = moment.program
    (height, width), window = rows.shape, Box(0, 0, *program.size)
    x, y = (window.width - width) // 2, (window.height - height) // 2
    if line.position:
        x, y = (View(moment, Box(0, 0, 1, 1)).value(axis).item() for axis in line.position)
    box = Box(x, y, width, height)
    if not program.edges.infinite and window.overlap(box) != box:
        raise RulecError(
            f"{line.span.source.path}:{line.span.line}:{line.span.column}: this {width}x{height} "
            f"drawing at ({x}, {y}) does not fit in a {window.width}x{window.height} world"
        )
    return _placed(View(moment, box), rows >= 0, rows.clip(0).astype(np.uint8), (), new=True)
