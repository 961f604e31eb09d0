"""What can be read off a program without running it. Every fast path rests on one of these."""

from collections.abc import Iterable, Iterator

from rulec import ir

TIME = ir.Variable("t")


def extent(offsets: Iterable[ir.Offset]) -> tuple[int, int]:
    """How far the offsets reach across, and up or down."""
    listed = list(offsets)
    across = max((abs(dx) for dx, _ in listed), default=0)
    return across, max((abs(dy) for _, dy in listed), default=0)


def nodes(rules: Iterable[ir.Rule]) -> Iterator[ir.Node]:
    return (node for rule in rules for image in rule.images for node in ir.image_nodes(image))


def sight(read: Iterable[ir.Node]) -> tuple[int, int]:
    """How far these nodes look."""
    areas = {ir.offsets_read(node) for node in read}
    return extent(offset for area in areas for offset in area)


def changes(rules: Iterable[ir.Rule]) -> Iterator[ir.Change]:
    return (change for rule in rules for image in rule.images for change in image.changes)


def influence(one_pass: ir.Pass) -> tuple[int, int]:
    """How far a changed cell can make itself felt in one run of the pass, chains aside."""
    seen = sight(nodes(one_pass.rules))
    aimed = extent(change.offset for change in changes(one_pass.rules))
    return seen[0] + aimed[0], seen[1] + aimed[1]


def dependence(one_pass: ir.Pass) -> tuple[int, int]:
    """How far away a cell can have a say in what one run of the pass leaves, chains aside.

    It alters a proposal, which displaces a rival move, which refuses a swap, which frees another.
    """
    seen = sight(nodes(one_pass.rules))
    aimed = extent(change.offset for change in changes(one_pass.rules))
    return seen[0] + 4 * aimed[0], seen[1] + 4 * aimed[1]


def draws_change(rule: ir.Rule) -> bool:
    return len(rule.weights) > 1 or rule.percentages


def draws_image(rule: ir.Rule) -> bool:
    """Whether it matters which of the matching images is chosen."""
    return len({image.changes for image in rule.images}) > 1


def uses_chance(rule: ir.Rule) -> bool:
    return any(isinstance(node, ir.Chance) for node in nodes([rule]))


def in_place(rule: ir.Rule) -> bool:
    return all(change.kind == "become" for change in changes([rule]))


def images_exclude_each_other(rule: ir.Rule) -> bool:
    """Whether their pictures prove that images which change differently never both match."""
    pictures = [{cell.offset: cell.states for cell in image.picture} for image in rule.images]
    return all(
        rule.images[a].changes == rule.images[b].changes
        or any(not states & pictures[b].get(at, -1) for at, states in pictures[a].items())
        for a in range(len(pictures))
        for b in range(a)
    )


def is_random(rule: ir.Rule) -> bool:
    """Whether a draw has a say in what the rule proposes."""
    picks_image = draws_image(rule) and not images_exclude_each_other(rule)
    return picks_image or draws_change(rule) or uses_chance(rule)


def is_uncertain(rule: ir.Rule) -> bool:
    """Whether the rule may propose something else next time, though nothing round it changes."""
    return is_random(rule) or TIME in nodes([rule])


def wraps_onto_itself(program: ir.Program, offset: ir.Offset) -> bool:
    (dx, dy), (width, height) = offset, program.size
    return not program.edges.infinite and dx % width == 0 and dy % height == 0


def movers(one_pass: ir.Pass) -> ir.StateSet:
    """The states that may propose a move."""
    states = 0
    for rule in one_pass.rules:
        if any(change.kind == "move" for change in changes([rule])):
            states |= rule.images[0].own
    return states


def may_chain(one_pass: ir.Pass) -> bool:
    """Whether a move may aim at a particle that itself proposes a move."""
    moving = movers(one_pass)
    for rule in one_pass.rules:
        for image in rule.images:
            known = {cell.offset: cell.states for cell in image.picture}
            for condition in image.conditions:
                parts = condition.operands if isinstance(condition, ir.All) else (condition,)
                for part in parts:
                    if isinstance(part, ir.Is):
                        known[part.offset] = known.get(part.offset, -1) & part.states
            if any(c.kind == "move" and known.get(c.offset, -1) & moving for c in image.changes):
                return True
    return False
