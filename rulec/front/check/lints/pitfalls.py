"""Rules that are valid, but do not do what they seem to say."""

from collections.abc import Collection, Iterator

from rulec import ir
from rulec.analysis.intervals import Knowledge
from rulec.front.check.expressions.areas import built_in_area
from rulec.front.diagnostics.report import quoted
from rulec.front.syntax import tree
from rulec.ir import Pitfall


def turned_hexagons(rule: ir.Rule, node: tree.Rule) -> Iterator[Pitfall]:
    """Each of the three symmetries has an image in which `hex` leans the other way."""
    counts = (n for n in rule.images[0].nodes() if isinstance(n, ir.Count | ir.CountLike | ir.Over))
    if node.symmetries and any(map(_is_hexagon, {count.area for count in counts})):
        word = node.symmetries[0]
        cause = (
            f"`{word.text}` is a symmetry of squares: it turns `hex` into an area that takes in "
            "north-east and south-west, which are no neighbours on a hexagonal grid"
        )
        fix = "`hex` counts all six directions already; for a picture, write a rule for each"
        yield Pitfall("turned-hex", word.span, cause, fix)


def _is_hexagon(area: ir.Area) -> bool:
    radius = max((dx for dx, _ in area), default=0)
    around = tuple(offset for offset in area if offset != ir.HERE)
    return radius > 0 and around == built_in_area("hex", radius)


def blocked_moves(
    program: ir.Program, one_pass: ir.Pass, tunable: Collection[str], skipped: Collection[str]
) -> Iterator[Pitfall]:
    """Moves into particles that never make way. `-D` can change the rules named in `tunable`."""
    if "overwrite" in (program.conflicts, *(test.conflicts for test in program.tests)):
        return
    anything, free = Knowledge(program.every_state), 1 << ir.EMPTY
    members = sum(family.states() for family in program.families)
    for rule in one_pass.rules:
        image, doubt = rule.images[0], members if rule.name in tunable else 0
        for case in image.cases:
            empties = (anything.outcomes(case.result) | doubt) >> ir.EMPTY & 1
            if case.kind == "move" or (case.kind == "become" and case.result and empties):
                free |= image.own | doubt
    for rule in (rule for rule in one_pass.rules if rule.name not in skipped):
        known = anything.given(rule.images[0].demands)
        for change, span in zip(rule.images[0].changes, rule.change_spans, strict=True):
            if not isinstance(change, ir.Change):  # its offset is computed
                continue
            if change.kind == "move" and not known.held(change.offset) & free:
                first, *others = ir.members(known.held(change.offset))
                blocker = "the particle there" if others else quoted(program.states[first].name)
                where = " in this pass" if len(program.passes) > 1 else ""
                cause = f"this move never happens: no rule{where} clears {blocker} away"
                fix = f"to trade places with it, write `swap {change.offset}`"
                yield Pitfall("blocked-move", span, cause, fix)
