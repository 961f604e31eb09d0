"""What rules may do: which changes they make, and whether they depend on draws or the time."""

from collections.abc import Callable, Iterable, Iterator
from fractions import Fraction
from itertools import chain, pairwise
from typing import assert_never

from rulec import ir
from rulec.analysis.matches import images_exclude_each_other

TRADES = ("swap", "set", "picture")  # the kinds of change that are settled last, by rank
LEAST_CHANCE = 2.0**-33  # a computed probability below this rounds to 0


def nodes(rules: Iterable[ir.Rule]) -> Iterator[ir.Node]:
    return chain.from_iterable(image.nodes() for rule in rules for image in rule.images)


def all_nodes(program: ir.Program) -> Iterator[ir.Node]:
    """Those of its rules and its sends."""
    sends = (send for each in program.passes for send in each.sends)
    yield from nodes(program.rules)
    yield from ir.walk(*(amount for send in sends for _, amount in send.images))


def changes(rules: Iterable[ir.Rule]) -> Iterator[ir.Change]:
    return (change for rule in rules for image in rule.images for change in image.cases)


def possible_changes(rule: ir.Rule, image: ir.Image) -> list[ir.Change]:
    """The changes with a weight above 0, and the `stay` that percentages leave over."""
    weighted = zip(image.changes, rule.weights, strict=True)
    cases = [case for change, weight in weighted if weight for case in change.cases]
    return (
        [*cases, ir.STAY] if image.odds or (rule.percentages and sum(rule.weights) < 1) else cases
    )


def draws_change(rule: ir.Rule) -> bool:
    return len(rule.weights) > 1 or rule.percentages or bool(rule.images[0].odds)


def draws_image(rule: ir.Rule) -> bool:
    """Whether it matters which of the matching images is chosen."""
    return len({(image.changes, image.odds) for image in rule.images}) > 1


def picks_image(rule: ir.Rule) -> bool:
    """Whether images with different changes can match at once, so that one must be drawn."""
    return draws_image(rule) and not images_exclude_each_other(rule)


def is_drawn(node: ir.Node) -> bool:
    """Whether the node itself makes a random draw. Its children are not looked at."""
    match node:
        case ir.Apply() | ir.Constant() | ir.Real() | ir.Datum() | ir.Variable() | ir.Lookup():
            return False
        case ir.Chance() | ir.Roll() | ir.Noise() | ir.Choice():
            return True
        case ir.Read() | ir.Stored() | ir.Is() | ir.Inside() | ir.Moved() | ir.Count():
            return False
        case ir.CountLike() | ir.Emitted() | ir.Over() | ir.Own() | ir.Region() | ir.Total():
            return False
    assert_never(node)


def uses_chance(rule: ir.Rule) -> bool:
    return any(map(is_drawn, nodes([rule])))


def in_place(rule: ir.Rule) -> bool:
    return all(change.kind == "become" for change in changes([rule]))


def emits(rules: Iterable[ir.Rule]) -> bool:
    return any(change.event is not None for change in changes(rules))


def is_random(rule: ir.Rule) -> bool:
    """Whether what the rule proposes depends on a random draw."""
    return picks_image(rule) or draws_change(rule) or uses_chance(rule)


def is_uncertain(rule: ir.Rule) -> bool:
    """Whether the rule may propose something else next time, though nothing round it changes."""
    return is_random(rule) or any(node in ir.CLOCKS for node in nodes([rule]))


def varies(*nodes: ir.Node) -> bool:
    """Whether any of the expressions depends on a random draw or on the time."""
    return any(node in ir.CLOCKS or is_drawn(node) for node in ir.walk(*nodes))


def changes_unseen(node: ir.Node) -> bool:
    """Whether this one node may differ from run to run, though no cell has changed."""
    return node in (*ir.CLOCKS, ir.Variable("run")) or isinstance(node, ir.Moved)


def reaches(chance: ir.Chance, least: int) -> ir.Node:
    """A condition: the threshold of a constant probability is at least `least`."""
    tests = [
        ir.apply(">=", ir.chance_limit(each), ir.Constant(least))
        for each in chance.by_state or [chance]
    ]
    data = [ir.datum((chance.slot, least), test) for test in tests]
    found = ir.by_own_state(data, f"{chance.slot} {least}") if chance.by_state else data[0]
    return ir.apply("!=", found, ir.ZERO)


def without_draws(condition: ir.Node, optimistic: bool = True) -> ir.Node:
    """Whether the condition holds for some draw and time or, unless `optimistic`, for all."""
    match condition:
        case ir.Chance(_, Fraction()):
            return reaches(condition, 1 if optimistic else 2**32)
        case ir.Chance(_, probability) if not isinstance(probability, Fraction):
            if not varies(probability):
                return ir.apply(">=", probability, ir.real(LEAST_CHANCE if optimistic else 1))
        case ir.Apply("not" | "and" | "or" as operator):
            return ir.with_children(
                condition, lambda part: without_draws(part, optimistic != (operator == "not"))
            )
    if varies(condition):
        return ir.TRUE if optimistic else ir.FALSE
    return condition


def loosened(
    condition: ir.Node, is_left_out: Callable[[ir.Node], bool], optimistic: bool = True
) -> ir.Node:
    """Whether it holds for some truth of the parts that are left out, or else for every one."""
    match condition:
        case ir.Apply("not", (inner,)):
            found = loosened(inner, is_left_out, not optimistic)
            is_known = found in (ir.TRUE, ir.FALSE)
            return ir.constant(found == ir.FALSE, "truth") if is_known else ir.opposite(found)
        case ir.Apply("and" | "or" as operator, operands):
            parts = [loosened(part, is_left_out, optimistic) for part in operands]
            settles = ir.FALSE if operator == "and" else ir.TRUE
            return settles if settles in parts else ir.joined(operator, parts)
    return ir.constant(optimistic, "truth") if is_left_out(condition) else condition


def wraps_onto_itself(program: ir.Program, offset: ir.Offset) -> ir.Datum:
    """1 if the world is so small that the offset wraps round to its own cell, and otherwise 0."""
    steps = zip(offset, ir.sides(program), strict=True)
    rests = (ir.apply("%", ir.Constant(step), side) for step, side in steps)
    wraps = ir.apply("==", ir.apply("max", *rests), ir.ZERO)
    return ir.datum(offset, ir.FALSE if program.edges.infinite else wraps)


def may_act(image: ir.Image, demand: ir.Node) -> ir.Node:
    """A condition: the image may change something, for some draw and time."""
    if not image.odds or varies(demand, *image.odds):
        return without_draws(demand)
    steps = zip(image.changes, pairwise((ir.real(0), *image.odds)), strict=True)
    drawn = (ir.apply(">", high, low) for change, (low, high) in steps if change != ir.STAY)
    return ir.joined("and", (demand, ir.joined("or", drawn)))


def marks_in_force(program: ir.Program) -> list[int]:
    """For each run, the marks that earlier runs of the generation may have left."""
    made = [
        each.marks if any(c.kind in ("move", "swap") for c in changes(each.rules)) else 0
        for each in program.passes
        if program.marks
    ]
    marked, found = 0, []
    for run in program.runs:
        found.append(marked := marked & ~run.cleared)
        marked |= made[run.number] if made else 0
    return found


def named_quantity(program: ir.Program) -> str | None:
    """Names the program's first quantity, for the refusal of an engine that holds only states."""
    for each in program.quantities:
        return "a `grainy` state" if each.kind == "grain" else f"the {each.kind} `{each.name}`"
    return None


def named_schedule(program: ir.Program) -> str | None:
    """Names the first `order` or `until still`, for the refusal of an engine that has neither."""
    orders = (f"`order {each.order}`" for each in program.passes if each.order)
    return next(orders, "`until still`" if program.loops else None)


def looped_passes(program: ir.Program) -> set[int]:
    """The numbers of those that are in any loop."""
    return {run.number for loop in program.loops for run in program.runs[loop.start : loop.stop]}


def lookbacks(program: ir.Program) -> list[int]:
    """For each run, how many runs must pass with no change nearby before it can be skipped."""
    runs, count, found = program.runs, len(program.runs), []
    read = [set(nodes(each.rules)) if count > 1 else set() for each in program.passes]
    reads_marks = [any(isinstance(node, ir.Moved) for node in each) for each in read]
    latest = {run.number: index - count for index, run in enumerate(runs)}
    for index, run in enumerate(runs):
        before = index - count if ir.Variable("run") in read[run.number] else latest[run.number]
        # Clearing a mark changes no cell, so look back to the move that may have set it.
        cleared = before < 0 or any(each.cleared for each in runs[before + 1 : index + 1])
        found.append(index + count if reads_marks[run.number] and cleared else index - before)
        latest[run.number] = index
    return found
