"""Which programs HashLife runs. A square's future must follow from the cells in and near it."""

from collections.abc import Iterator
from itertools import product
from math import lcm
from typing import NamedTuple

from rulec import ir
from rulec.analysis import effects, matches
from rulec.analysis.intervals import Knowledge
from rulec.analysis.reach import dependence, spread
from rulec.engines.protocol import Unsupported

MOST_REACH = 64  # the cells that an influence may travel in one period
MOST_JUMP_BITS = 4096


def check(program: ir.Program) -> None:
    if obstacle := next(_obstacles(program), None):
        raise Unsupported(f"{program.path}{obstacle}")


def allows(program: ir.Program) -> bool:
    return not any(_obstacles(program))


def reach(program: ir.Program) -> int:
    """How far away a cell can have a say in what another holds one generation later."""
    return max(1, *spread(program))


def period(program: ir.Program) -> int:
    """After how many generations the rules repeat, if they read the time only as `t % N`."""
    return lcm(*_clocks(program.rules))


def _clocks(rules: list[ir.Rule]) -> Iterator[int]:
    return filter(None, map(_clock, effects.nodes(rules)))


def _clock(node: ir.Node) -> int:
    """The N of `t % N`, or else 0."""
    match node:
        case ir.Apply("%", (ir.TIME, ir.Constant(divisor))):
            return abs(divisor)
    return 0


def _obstacles(program: ir.Program) -> Iterator[str]:
    if not program.edges.infinite:
        yield ": HashLife runs only on the infinite plane, and this world lacks `edges infinite`"
    if quantity := effects.named_quantity(program):
        yield f": HashLife holds only states, and this world has {quantity}"
    for one_pass in program.passes:
        for rule in one_pass.rules:
            if cause := _fault(rule):
                yield _blame(rule, cause)
        yield from _conflicts(one_pass, program.conflicts)
    cells, turns = reach(program), period(program)
    if cells > MOST_REACH:
        rule = max(program.rules, key=lambda rule: max(dependence([rule])))
        cause = f"with it the passes reach {cells} cells a generation"
        yield _blame(rule, f"{cause}, and the limit is {MOST_REACH}")
    if cells * turns > MOST_REACH:
        rule = max(program.rules, key=lambda rule: max(_clocks([rule]), default=0))
        cause = f"with it the rules repeat only every {turns} generations"
        yield _blame(rule, f"{cause}, and at their reach the limit is {MOST_REACH // cells}")


def _blame(rule: ir.Rule, cause: str) -> str:
    place = f":{rule.span.line}:{rule.span.column}"
    return f"{place}: HashLife cannot run the rule `{rule.name}`: {cause}"


def _fault(rule: ir.Rule) -> str | None:
    if effects.emits([rule]):
        return "it emits an event, and a jump skips the generations in which those happen"
    if any(change.kind == "picture" for change in effects.changes([rule])):
        return "its result is a picture, and rival pictures are chosen among at random"
    if effects.uses_chance(rule) or effects.draws_change(rule):
        return "it leaves something to chance"
    if effects.is_random(rule):
        return "two of its images may both match, and one is then chosen at random"
    if any(isinstance(node, ir.Region) for node in effects.nodes([rule])):
        return "a `region` may reach any distance"
    if any(isinstance(node, ir.Total) for node in effects.nodes([rule])):
        return "it reads a `total`, or another number of the whole world"
    names = [node.name for node in effects.nodes([rule]) if isinstance(node, ir.Variable)]
    if axis := next((name for name in names if name in ("x", "y")), None):
        return f"it reads `{axis}`, so equal squares in different places may differ"
    others = (node for node in effects.nodes([rule]) if not _clock(node))
    roots = (each for image in rule.images for each in image.expressions)
    if ir.TIME in roots or any(ir.TIME in ir.children(node) for node in others):
        return "it reads `t`, and not only as `t % N`"
    return None


class _Claim(NamedTuple):
    """A move, swap or set, and what is known of the cells round the one that proposes it."""

    rule: ir.Rule
    known: Knowledge


def _claims(one_pass: ir.Pass, *kinds: str) -> dict[ir.Offset, list[_Claim]]:
    claims: dict[ir.Offset, list[_Claim]] = {}
    for rule in one_pass.rules:
        for image in rule.images:
            for change in (case for case in image.cases if case.kind in kinds):
                claims.setdefault(change.offset, []).append(_Claim(rule, matches.proved(image)))
    return claims


def _conflicts(one_pass: ir.Pass, policy: ir.Policy) -> Iterator[str]:
    """Rivals are chosen among at random, so the pictures must prove that there are none."""
    if policy in ("flow", "maxflow") and matches.may_chain(one_pass):
        cause = f"under `conflicts {policy}` its moves can form a chain of any length"
        yield _blame(next(matches.moving_images(one_pass.rules))[0], cause)
    moves = {} if policy == "overwrite" else _claims(one_pass, "move")
    trades = _claims(one_pass, "swap", "set")
    for claims in (moves, trades):
        for (dx, dy), (other_dx, other_dy) in product(claims, repeat=2):
            places = {(dx - other_dx, dy - other_dy), *[(dx, dy)] * (claims is trades)} - {ir.HERE}
            for place, one, other in product(places, claims[dx, dy], claims[other_dx, other_dy]):
                if matches.may_meet(one.known, other.known, place):
                    rival = "itself" if one.rule is other.rule else f"`{other.rule.name}`"
                    cause = f"it may compete with {rival} for a cell, and the winner is random"
                    yield _blame(one.rule, cause)
