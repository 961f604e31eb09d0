"""Why each rule did or did not match a cell, and which change was drawn."""

from collections.abc import Iterator
from itertools import accumulate, pairwise
from textwrap import shorten

from rulec import ir
from rulec.analysis import effects
from rulec.base.span import Span
from rulec.engines.reference.propose import cases, walled_in
from rulec.engines.reference.view import View
from rulec.front.diagnostics.report import counted
from rulec.session.explain.closeup import Closeup
from rulec.session.measures import plain
from rulec.session.readings import (
    culprit,
    holding,
    line_of,
    name_states,
    percent,
    probability,
    readings,
)
from rulec.world.values import held

_MOST_RULES = 12  # past this, the rules about other states share one line


def explain_rules(closeup: Closeup) -> Iterator[str]:
    view, program, rules = closeup.view(), closeup.program, closeup.run.one_pass.rules
    state = view.states().item()
    matched = int(closeup.run.proposals.rule[closeup.here])
    tried = rules[:matched] if matched >= 0 else rules
    if len(tried) > _MOST_RULES:
        relevant = tuple(rule for rule in tried if rule.images[0].own >> state & 1)
        if others := len(tried) - len(relevant):
            yield f"{counted(others, 'rule')} not about {program.states[state].name}: passed over"
        tried = relevant
    for rule in tried:
        reasons = [_mismatch(view, rule, image) for image in rule.images]
        if len(set(reasons)) == 1:
            yield f"{_heading(program, rule)}: {reasons[0]}"
            continue
        yield f"{_heading(program, rule)}: none of its {len(reasons)} images matches"
        for number, reason in enumerate(reasons):
            yield f"  {_image_name(number)}: {reason}"
    if matched < 0:
        yield "no rule matches"
    else:
        yield from _match(closeup, view, rules[matched])


def _heading(program: ir.Program, rule: ir.Rule) -> str:
    return f"rule {rule.name} ({line_of(program, rule.span)})"


def _image_name(number: int) -> str:
    return f"image {number + 1}" if number else "as written"


def _quote(span: Span) -> str:
    lines = (line.partition("//")[0] for line in span.text.split("\n"))
    return shorten(" ".join(lines), 200, placeholder=" ...")


def _match(closeup: Closeup, view: View, rule: ir.Rule) -> Iterator[str]:
    asked = closeup.run.proposals
    number, drawn = int(asked.image[closeup.here]), int(asked.change[closeup.here])
    image = rule.images[number]
    yield f"{_heading(view.program, rule)}: MATCHES"
    if effects.draws_image(rule):
        matching = sum(not _mismatch(view, rule, each) for each in rule.images)
        how = f"drawn from the {matching} that match" if matching > 1 else "the only one to match"
        yield f"  {_image_name(number)}, {how}"
    shares = _shares(view, rule, image)
    if drawn < 0:
        yield f"  drew stay, which has the {percent(1 - sum(shares))} left over"
        yield from _read(view, [*image.conditions, *image.odds])
        return
    text, change = _quote(rule.change_spans[drawn]), image.changes[drawn]
    if effects.draws_change(rule):
        yield f"  drew `{text}`, which has a chance of {percent(shares[drawn])}"
    else:
        yield f"  its change is `{text}`"
    case, _ = next(cases(view, change))
    assignments = [each for target in case.written for each in target.assignments]
    values = [value for _, value in assignments]
    yield from _read(view, [*image.conditions, *image.odds, change.which, *values])
    if isinstance(change, ir.Aimed):
        refusal = ", so the set is refused" * (change.kind == "set" and case == ir.STAY)
        yield f"  its offset comes out as {case.offset}{refusal}"
    for quantity, node in assignments:
        value = view.value(node)
        if (stored := held(quantity, value)) != value:
            yield f"  {quantity.name} comes out as {plain(value)}, and is held at {plain(stored)}"


def _shares(view: View, rule: ir.Rule, image: ir.Image) -> list[float]:
    """The probability of each change."""
    if image.odds:
        so_far = accumulate((probability(view, odds) for odds in image.odds), max, initial=0.0)
        return [after - before for before, after in pairwise(so_far)]
    whole = 1 if rule.percentages else sum(rule.weights)
    return [float(weight / whole) for weight in rule.weights]


def _read(view: View, nodes: list[ir.Node]) -> Iterator[str]:
    """The values behind a match, unless the picture of the cells shows all that there is."""
    if any(map(_is_hidden, ir.walk(*nodes))) and (found := readings(view, nodes)):
        yield f"  here {', '.join(found)}"


def _is_hidden(node: ir.Node) -> bool:
    is_property = isinstance(node, ir.Lookup) and node.is_data
    return is_property or isinstance(node, ir.Stored | ir.Over | ir.Choice | ir.Global | ir.Roll)


def _mismatch(view: View, rule: ir.Rule, image: ir.Image) -> str:
    """Describe the first thing that fails. The text is empty if the image matches."""
    for cell in (ir.Is(ir.HERE, image.own), *image.picture):
        if not view.value(cell).item():
            return f"{holding(view, cell.offset)}, not {name_states(view.program, cell.states)}"
    for condition, span in zip(image.conditions, rule.condition_spans, strict=True):
        if not view.value(condition).item():
            found = ", ".join(readings(view, [culprit(view, condition)]))
            return f"`{_quote(span)}` is false" + (f": {found}" if found else "")
    return "every change in it aims beyond the wall" if walled_in(view, image).item() else ""
