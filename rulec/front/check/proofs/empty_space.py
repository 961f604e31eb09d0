"""Proving that empty space stays as it is, without which `edges infinite` cannot be run."""

from collections.abc import Iterable, Iterator

from rulec import ir
from rulec.analysis.intervals import Knowledge
from rulec.analysis.proposals import Proposal, proposals
from rulec.base.span import Problem, Span
from rulec.front.diagnostics.report import quoted

_FORBIDDEN = "which `edges infinite` forbids"
_NEED_A_PARTICLE = "make it need a particle nearby, as with `if count(...) > 0`"


def leaks(program: ir.Program) -> list[Problem]:
    """Every reason why the program cannot run on the infinite plane. Its tests are left out."""
    found = [*_of_passes(program)]
    for measure in program.measures:
        found += _endless(measure.span, [measure.value])
    for shade in program.shades:
        found += _endless(shade.span, filter(None, (shade.value, shade.condition)))
    return found + [leak for scene in program.scenes for leak in _of_scene(program, scene)]


def leaks_in_test(program: ir.Program, test: ir.Test) -> list[Problem]:
    found = [*_of_passes(test.program or program), *_of_scene(test.program or program, test.given)]
    for line in test.expectations:
        found += _endless(line.span, filter(None, [line.condition]), counts=True)
    return found


def _empty_space(marks: int = 0) -> Knowledge:
    return Knowledge(ir.ONLY_EMPTY, ir.members(marks), sees_data=True, pristine=True)


def _of_scene(program: ir.Program, scene: ir.Scene) -> Iterator[Problem]:
    for line in scene.passes:
        yield from _of_passes(line.within(program))
    for fill in scene.fills:
        yield from _endless(fill.span, fill.expressions)


def _endless(span: Span, expressions: Iterable[ir.Node], counts: bool = False) -> Iterator[Problem]:
    """The first region or total that would take in all of empty space.

    With `counts`, as in a test, a total of a set is the simulation's count of those states.
    """
    for node in ir.walk(*expressions):
        if isinstance(node, ir.Total) and node.operator != "+":
            cause = f"the least or the most of the whole world has no end, {_FORBIDDEN}"
            yield Problem("fills-the-plane", span, cause, "take it over an area or a region")
            return
        if counts and isinstance(node, ir.Total) and isinstance(node.body, ir.Is):
            continue
        if isinstance(node, ir.Region) and node.states & ir.ONLY_EMPTY:
            cause = f"a region whose set holds the empty state has no end, {_FORBIDDEN}"
            fix = "leave the empty state out of the " + ("rule's own cell" if node.alike else "set")
            if node.key:
                fix = "make its number 0 there, as in `if at(0, 0) is !air then n else 0`"
            yield Problem("fills-the-plane", span, cause, fix)
            return
        if isinstance(node, ir.Total) and _empty_space().bounds(node.body) != (0, 0):
            cause = f"this adds up something that is not 0 in empty space, {_FORBIDDEN}"
            yield Problem(
                "fills-the-plane",
                span,
                cause,
                "leave out empty cells, or subtract the starting value",
            )
            return


def _of_passes(program: ir.Program) -> Iterable[Problem]:
    """The rules and sends that can change empty space, each with its first such change."""
    found: dict[object, Problem] = {}
    words = {loop.span: "until still" for loop in program.loops}
    words |= {e.span: f"order {e.order}" for e in program.passes if e.order and e.span}
    for span, word in words.items():
        cause = f"`{word}` needs a world with a number of cells, {_FORBIDDEN}"
        found[span] = Problem("fills-the-plane", span, cause, "use `edges wrap` or `edges wall`")
    for one_pass in program.passes:
        # All images hold the same regions.
        written = [(rule.span, rule.images[0].expressions) for rule in one_pass.rules]
        written += [(send.span, [send.images[0][1]]) for send in one_pass.sends]
        found |= {span: leak for span, nodes in written for leak in _endless(span, nodes)}
    marks, swapping = 0, dict[tuple[int, int], bool]()
    for number, _, cleared in program.runs:
        one_pass, marks = program.passes[number], marks & ~cleared
        if (number, marks) not in swapping:
            known, swapping[number, marks] = _empty_space(marks), False
            for rule, proposal in _proposals(one_pass, known):
                # Swapping two empty cells changes neither, but it does mark them.
                swapping[number, marks] |= proposal.change.kind == "swap"
                if changed := _changed(proposal):
                    cause = f"the rule {quoted(rule.name)} can {changed}, {_FORBIDDEN}"
                    span = rule.change_spans[proposal.index_]
                    found.setdefault(
                        (rule.name, rule.span),
                        Problem("fills-the-plane", span, cause, _NEED_A_PARTICLE),
                    )
            found = {leak.span: leak for leak in _of_sends(one_pass, known)} | found
        if swapping[number, marks]:
            marks |= one_pass.marks
    return found.values()


def _proposals(one_pass: ir.Pass, known: Knowledge) -> Iterator[tuple[ir.Rule, Proposal]]:
    for rule in one_pass.rules:
        truths = [known.matches(image) for image in rule.images]
        for image, truth in zip(rule.images, truths, strict=True):
            if truth is not False:
                yield from ((rule, proposal) for proposal in proposals(image, known))
        if True in truths:
            return


def _changed(proposal: Proposal) -> str | None:
    known = proposal.known
    if proposal.change.event is not None:
        return "emit an event in a wholly empty region"
    for _, state, assignments in proposal.written:
        if known.outcomes(state) != ir.ONLY_EMPTY:
            return "change a wholly empty region"
        for quantity, value in assignments:
            if quantity.kind == "layer" and not _is_start(known, quantity, value):
                return f"change {quoted(quantity.name)} in a wholly empty region"
    return None


def _is_start(known: Knowledge, layer: ir.Quantity, value: ir.Node) -> bool:
    stored = ir.held(layer, value, *ir.bounds_of(layer))
    return known.bounds(stored) == (layer.starts[ir.EMPTY],) * 2


def _of_sends(one_pass: ir.Pass, known: Knowledge) -> Iterator[Problem]:
    """Finds sends that change empty space. Each cell gets back what it sends, but for rounding."""
    for layer in dict.fromkeys(s.quantity for s in one_pass.sends if s.quantity.kind == "layer"):
        images = [(s, wish) for s in one_pass.sends if s.quantity == layer for _, wish in s.images]
        value, (low, high) = ir.Stored(layer, ir.HERE), ir.bounds_of(layer)
        room = ir.apply(
            "min", *(ir.added((a, ir.negated(b))) for a, b in ((value, low), (high, value)))
        )
        most = ir.apply("/", room, ir.Constant(len(images)))
        amounts = [ir.apply("min", ir.apply("max", wish, ir.ZERO), most) for _, wish in images]
        if not _is_start(known, layer, ir.added((value, *map(ir.negated, amounts), *amounts))):
            pairs = zip(images, amounts, strict=True)
            send = next(send for (send, _), amount in pairs if known.bounds(amount)[1])
            cause = f"this can change {quoted(layer.name)} in a wholly empty region, {_FORBIDDEN}"
            yield Problem(
                "fills-the-plane",
                send.span,
                cause,
                "send a difference between cells, which is 0 there",
            )
