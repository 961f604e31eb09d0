"""Which programs HashLife runs. A square's future must follow from the cells in and near it."""

from collections.abc import Iterator
from itertools import product
from math import lcm
from typing import NamedTuple

from rulec import facts, ir
from rulec.engines.protocol import Unsupported

MOST_REACH = 64  # cells, in one period
MOST_JUMP_BITS = 4096


def check(program: ir.Program) -> None:
    if obstacle := next(_obstacles(program), None):
        raise Unsupported(f"{program.path}{obstacle}")


def reach(program: ir.Program) -> int:
    """How far away a cell can have a say in what another holds one generation later."""
    return max(1, sum(_pass_reach(each) * each.repeat for each in program.passes))


def period(program: ir.Program) -> int:
    """After how many generations the rules repeat, if they read the time only as `t % N`."""
    return lcm(*(abs(divisor) for divisor in _clocks(program.rules)))


def _pass_reach(one_pass: ir.Pass) -> int:
    """A proposal travels to its target, and the verdict back; once for moves, once for the rest."""
    changes = set(facts.changes(one_pass.rules))
    moved = facts.extent(change.offset for change in changes if change.kind == "move")
    traded = facts.extent(change.offset for change in changes if change.kind != "move")
    return max(facts.sight(facts.nodes(one_pass.rules))) + 2 * max(moved) + 2 * max(traded)


def _clocks(rules: list[ir.Rule]) -> Iterator[int]:
    for node in facts.nodes(rules):
        match node:
            case ir.Binary("%", ir.Variable("t"), ir.Constant(divisor)):
                yield divisor


def _obstacles(program: ir.Program) -> Iterator[str]:
    if not program.edges.infinite:
        yield ": HashLife runs only on the infinite plane, and this world lacks `edges infinite`"
    for one_pass in program.passes:
        for rule in one_pass.rules:
            if cause := _fault(rule):
                yield _blame(rule, cause)
        yield from _conflicts(one_pass, program.conflicts)
    cells, turns = reach(program), period(program)
    if cells > MOST_REACH:
        rule = max(program.rules, key=lambda rule: _pass_reach(ir.Pass("", 1, (rule,))))
        cause = f"with it the passes reach {cells} cells a generation"
        yield _blame(rule, f"{cause}, and the limit is {MOST_REACH}")
    if cells * turns > MOST_REACH:
        rule = max(program.rules, key=lambda rule: max(map(abs, _clocks([rule])), default=0))
        cause = f"with it the rules repeat only every {turns} generations"
        yield _blame(rule, f"{cause}, and at their reach the limit is {MOST_REACH // cells}")


def _blame(rule: ir.Rule, cause: str) -> str:
    place = f":{rule.span.line}:{rule.span.column}"
    return f"{place}: HashLife cannot run the rule `{rule.name}`: {cause}"


def _fault(rule: ir.Rule) -> str | None:
    if facts.uses_chance(rule) or facts.draws_change(rule):
        return "it leaves something to chance"
    if facts.is_random(rule):
        return "two of its images may both match, and one is then chosen at random"
    names = [node.name for node in facts.nodes([rule]) if isinstance(node, ir.Variable)]
    if axis := next((name for name in names if name in ("x", "y")), None):
        return f"it reads `{axis}`, so equal squares in different places may differ"
    if names.count("t") > len(list(_clocks([rule]))):
        return "it reads `t`, and not only as `t % N`"
    return None


class _Claim(NamedTuple):
    """A move, swap or set, and what is known of the cells round the one that proposes it."""

    rule: ir.Rule
    known: dict[ir.Offset, ir.StateSet]

    def may_meet(self, other: "_Claim", dx: int, dy: int) -> bool:
        """Whether `other` can be proposed too, at this offset."""
        shifted = (((x + dx, y + dy), states) for (x, y), states in other.known.items())
        return all(states & self.known.get(at, -1) for at, states in shifted)


def _claims(one_pass: ir.Pass, *kinds: str) -> dict[ir.Offset, list[_Claim]]:
    claims: dict[ir.Offset, list[_Claim]] = {}
    for rule in one_pass.rules:
        for image in rule.images:
            if (change := image.changes[0]).kind in kinds:
                known = {ir.HERE: image.own}
                for node in (*image.picture, *image.conditions):
                    for part in node.operands if isinstance(node, ir.All) else (node,):
                        if isinstance(part, ir.Is):
                            known[part.offset] = known.get(part.offset, -1) & part.states
                claims.setdefault(change.offset, []).append(_Claim(rule, known))
    return claims


def _conflicts(one_pass: ir.Pass, policy: ir.Policy) -> Iterator[str]:
    """Rivals are chosen among at random, so the pictures must prove that there are none."""
    if policy in ("flow", "maxflow") and facts.may_chain(one_pass):
        alone = (rule for rule in one_pass.rules if facts.movers(ir.Pass("", 1, (rule,))))
        cause = f"under `conflicts {policy}` its moves can form a chain of any length"
        yield _blame(next(alone), cause)
    moves = {} if policy == "overwrite" else _claims(one_pass, "move")
    trades = _claims(one_pass, "swap", "set")
    for claims in (moves, trades):
        for (dx, dy), (other_dx, other_dy) in product(claims, repeat=2):
            places = {(dx - other_dx, dy - other_dy), *[(dx, dy)] * (claims is trades)} - {ir.HERE}
            for place, one, other in product(places, claims[dx, dy], claims[other_dx, other_dy]):
                if one.may_meet(other, *place):
                    rival = "itself" if one.rule is other.rule else f"`{other.rule.name}`"
                    cause = f"it may compete with {rival} for a cell, and the winner is random"
                    yield _blame(one.rule, cause)
