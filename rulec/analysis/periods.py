"""Passes that act only now and then, because each of their rules asks for the same `t % N == K`."""

from dataclasses import replace
from typing import NamedTuple

from rulec import ir
from rulec.analysis.effects import looped_passes

_LONGEST = 64  # generations, for which a tile then stays awake


class Period(NamedTuple):
    length: int = 1
    phase: int = 0


def without_periods(program: ir.Program) -> tuple[ir.Program, list[Period]]:
    """The program with those conditions left out, and the period of each pass."""
    looped, passes, periods = looped_passes(program), [], []
    for number, one_pass in enumerate(program.passes):
        is_plain = not (one_pass.order or number in looped or program.edges.infinite)
        found = _shared_period(one_pass) if is_plain else None
        passes.append(_without(one_pass, found[0]) if found else one_pass)
        periods.append(found[1] if found else Period())
    return replace(program, passes=tuple(passes)), periods


def _shared_period(one_pass: ir.Pass) -> tuple[ir.Node, Period] | None:
    parts = [ir.parts("and", image.conditions) for rule in one_pass.rules for image in rule.images]
    for part in parts[0] if parts else ():
        match part:
            case ir.Apply("==", (ir.Apply("%", (ir.TIME, ir.Constant(n))), ir.Constant(phase))):
                if 0 <= phase < n <= _LONGEST and all(part in each for each in parts):
                    return part, Period(n, phase)
    return None


def _without(one_pass: ir.Pass, part: ir.Node) -> ir.Pass:
    def of_image(image: ir.Image) -> ir.Image:
        kept = ((p for p in ir.parts("and", [each]) if p != part) for each in image.conditions)
        return replace(image, conditions=tuple(ir.joined("and", each) for each in kept))

    rules = (replace(rule, images=tuple(map(of_image, rule.images))) for rule in one_pass.rules)
    return replace(one_pass, rules=tuple(rules))
