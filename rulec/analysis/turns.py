"""What can be proved of a pass in which cells take turns."""

from itertools import product

from rulec import ir
from rulec.analysis import effects, reach
from rulec.analysis.matches import proved
from rulec.analysis.writes import own_writes, read, target_writes

_MOST_PAIRS = 1 << 16  # of offsets. Past it, a whole box is quicker to list


def wanted(one_pass: ir.Pass) -> ir.StateSet:
    """The states of the occupants that a rule may match by the time that their turn comes."""
    states = 0
    for image in (image for rule in one_pass.rules for image in rule.images):
        states, known = states | image.own, proved(image)
        for case in image.cases:
            for offset, result, _ in case.targets:
                states |= known.held(offset) if result and offset not in case.renewed else 0
    return states


def is_settled(condition: ir.Node) -> bool:
    """Whether it keeps its truth for as long as the cells that it reads are unchanged."""
    fleeting = (effects.changes_unseen(n) or isinstance(n, ir.Total) for n in ir.walk(condition))
    return not (effects.varies(condition) or any(fleeting))


def is_placeless(node: ir.Node) -> bool:
    """Whether it is the same at every cell in any one run."""
    if isinstance(node, ir.Apply | ir.Lookup):
        return all(map(is_placeless, ir.children(node)))
    if isinstance(node, ir.Variable):
        return node.name not in ("x", "y")
    return isinstance(node, ir.Uniform | ir.Total)


def settled_part(condition: ir.Node) -> ir.Node:
    """The part of a condition that `is_settled`. It holds wherever the whole may hold."""
    hope = effects.without_draws(condition)
    return ir.joined("and", filter(is_settled, ir.parts("and", [hope])))


def affected(one_pass: ir.Pass) -> list[ir.Offset]:
    """The cells, from that of a turn, at which the turn can alter whether a rule matches."""
    images = [image for rule in one_pass.rules for image in rule.images]
    seen = reach.seen(e for image in images for e in image.expressions)
    written = {ir.HERE, *(at for image in images for case in image.cases for at in case.aims)}
    across, down = reach.influence(one_pass.rules)
    if len(seen) * len(written) * max(across, 1) * max(down, 1) > _MOST_PAIRS:
        return list(product(range(-across, across + 1), range(-down, down + 1)))
    # Under `edges extend`, an offset that leads beyond the edge reads a nearer cell.
    seen = {at for dx, dy in seen for at in product(_up_to(dx), _up_to(dy))}
    return sorted({(x - dx, y - dy) for x, y in written for dx, dy in seen})


def _up_to(step: int) -> range:
    return range(min(step, 0), max(step, 0) + 1)


def may_do_anything(program: ir.Program, one_pass: ir.Pass, image: ir.Image) -> ir.Node:
    """A condition: for some draw and time, the image matches and its change has an effect."""
    cases = (
        ir.joined("and", (_is_case(change, number), _has_effect(program, one_pass, image, case)))
        for change in image.changes
        for number, case in enumerate(change.cases)
    )
    effect = effects.without_draws(ir.joined("or", dict.fromkeys(cases)))
    return ir.joined("and", (effects.may_act(image, ir.joined("and", image.demands)), effect))


def _is_case(change: ir.Change | ir.Aimed, number: int) -> ir.Node:
    return ir.apply("==", change.which, ir.Constant(number))


def _has_effect(
    program: ir.Program, one_pass: ir.Pass, image: ir.Image, change: ir.Change
) -> ir.Node:
    inside, known = [ir.Inside(at) for at in change.aims], proved(image)
    if change.kind == "move" and program.conflicts != "overwrite":
        return ir.joined("and", (*inside, ir.Is(change.offset, ir.ONLY_EMPTY)))
    leaves_marks = change.kind == "swap" and one_pass.marks
    if change.kind == "move" or change.event is not None or leaves_marks:
        return ir.joined("and", inside)
    pairs = [(new, read(q, ir.HERE)) for q, new in own_writes(program, known, change).items()]
    for target in change.targets:
        writes = target_writes(program, known, target)
        pairs += [(new, read(q, target.offset)) for q, new in writes.items()]
    if change.kind == "swap":
        carried = [None, *(each for each in program.quantities if each.kind != "layer")]
        pairs += [(read(q, ir.HERE), read(q, change.offset)) for q in carried]
    return ir.joined("and", (*inside, ir.joined("or", (ir.apply("!=", *pair) for pair in pairs))))


def regions(one_pass: ir.Pass) -> list[ir.Node]:
    """The values over regions that its rules read, without those inside others or in totals."""

    def within(node: ir.Node) -> list[ir.Node]:
        if isinstance(node, ir.Global):
            return [node] if isinstance(node, ir.Region) else []
        return [found for child in ir.children(node) for found in within(child)]

    nodes = (e for rule in one_pass.rules for image in rule.images for e in image.expressions)
    return list(dict.fromkeys(found for node in nodes for found in within(node)))
