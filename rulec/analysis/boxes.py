"""What keeps a program, or a scene, from being worked out in one box of the world alone."""

from collections.abc import Iterable

from rulec import ir
from rulec.analysis import effects, reach


def _far_reading(nodes: Iterable[ir.Node]) -> str | None:
    for node in nodes:
        if isinstance(node, ir.Region):
            return "reads a region, which may reach any distance"
        if isinstance(node, ir.Total):
            return "reads the whole world"
    return None


def obstacle_to_stepping(program: ir.Program) -> str | None:
    """The whole error, if a box cannot be stepped."""
    causes = [
        f"the pass `{each.name}` has an `order`, whose turns are drawn over the whole world"
        for each in program.passes
        if each.order
    ]
    if program.edges.infinite:
        causes.append("the plane is infinite; a large finite world takes no more memory")
    readers = [(f"rule `{r.name}` (line {r.span.line})", effects.nodes([r])) for r in program.rules]
    for send in (send for each in program.passes for send in each.sends):
        amounts = (amount for _, amount in send.images)
        readers.append((f"the send on line {send.span.line}", ir.walk(*amounts)))
    for reader, nodes in readers:
        for node in nodes:
            if isinstance(node, ir.Total):
                causes.append(f"{reader} reads the whole world")
            if isinstance(node, ir.Region) and node.alike and node.states.bit_count() == 256:
                causes.append(
                    f"{reader} has regions of all 256 states, which leaves none to end them"
                )
    return f"a box cannot be stepped alone, since {causes[0]}" if causes else None


def obstacle_to_cutting(scene: ir.Scene) -> str | None:
    """The whole error, if the scene cannot be laid out in a box."""
    for line in scene.lines:
        cause = _far_reading(ir.walk(*line.expressions)) if isinstance(line, ir.Fill) else None
        if isinstance(line, ir.ScenePass):
            cause = "is a pass, whose changes may reach any distance"
        if cause:
            return f"this scene cannot be laid out in a box, since line {line.span.line} {cause}"
    return None


def margin(scene: ir.Scene) -> reach.Reach:
    """How far from a box there may be cells that have a say in it."""
    sights = [reach.extent(reach.seen(fill.expressions)) for fill in scene.fills]
    return sum(across for across, _ in sights), sum(down for _, down in sights)


def needs_every_cell(program: ir.Program) -> bool:
    """Whether stepping or drawing any box of the world may read all of it."""
    shaded = (node for each in program.shades for node in (each.value, each.condition) if node)
    return bool(obstacle_to_stepping(program) or _far_reading(ir.walk(*shaded)))
